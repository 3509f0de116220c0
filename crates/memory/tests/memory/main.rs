#![allow(clippy::unwrap_used)]

mod knowledge;
mod real_model;
mod server;
mod store;
