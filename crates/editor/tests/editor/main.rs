//! The editor between its two neighbours: the real harness above it, and canned analyses in place of FFmpeg below it.

mod canned;
mod conversations;
mod plans;
mod properties;
mod random_commands;
mod session;
mod snapshot;
