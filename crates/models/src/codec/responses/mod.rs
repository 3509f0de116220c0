//! OpenAI's Responses, with nothing stored on the server.
//!
//! A reply's opaque reasoning is the list of its output items. Reasoning items are whole. Calls are reduced to their
//! `type` and `id`, and messages to those, their `phase` and the `length` in bytes of their part of the text.

pub mod decode;
pub mod encode;

/// The separator between the messages of one reply in its text.
const BETWEEN_MESSAGES: &str = "\n\n";
