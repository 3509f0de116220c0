//! Whisper, run by whisper.cpp in the worker.

mod cores;
#[cfg(vnni_gemm)]
mod gemm;
mod protocol;
mod recogniser;
mod server;
mod weights;

pub(crate) use protocol::Setup;
pub use protocol::{Identification, RATE, Token};
pub use recogniser::{Recogniser, SendRecognisers, is_built_for_gpu, knows_language};
pub(crate) use server::serve;
pub use weights::Model;
