//! The editor between its two neighbours: the real harness above it, and canned analyses in place of FFmpeg below it.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod canned;
mod conversations;
mod plans;
mod properties;
mod random_commands;
mod session;
mod snapshot;
