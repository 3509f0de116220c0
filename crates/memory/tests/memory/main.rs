#![allow(clippy::unwrap_used)]

mod knowledge;
mod server;
mod store;
