//! The home of every local model: it fetches, checks, converts and runs them.
//!
//! The models that are given users' footage run in a confined child, the worker. The sentence model runs in the calling
//! process, so that a program that only uses memory needs no worker.

pub mod bert;
#[cfg(feature = "worker")]
pub mod faces;
#[cfg(feature = "worker")]
mod fetching;
pub mod hub;
pub mod logistic;
mod safetensors;
mod transformer;
#[cfg(feature = "worker")]
pub mod vision;
#[cfg(feature = "worker")]
pub mod whisper;
#[cfg(feature = "worker")]
mod worker;

#[cfg(feature = "worker")]
pub use worker::serve_worker;
