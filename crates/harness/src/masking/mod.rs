//! Keeps keys and personal data out of the log.
//!
//! Values are hidden where they enter the gate and revealed where they leave it. A policy sees only placeholders, so
//! whatever it cuts, counts or hashes is the same in a replay that has no values at all.

mod columns;
mod config;
mod hide;
mod masks;
mod outside;
pub(crate) mod placeholder;
mod redaction;
mod requester;
mod reveal;
mod rules;
mod table;
mod texts;

pub use masks::Masks;
pub use outside::keys_in;
pub use placeholder::between_placeholders;
pub use redaction::without_personal_data;
pub use requester::Requester;
pub(crate) use reveal::{KeyFilter, Reader};
pub use rules::{Masking, MaskingParams};
pub(crate) use texts::Maskable;
