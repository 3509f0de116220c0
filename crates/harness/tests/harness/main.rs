//! The harness, through its public interface, on a real disk.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod approvals;
mod branches;
mod context;
mod crashes;
mod crew;
mod files;
mod guardrails;
mod log;
mod masking;
mod planning;
mod plans;
mod react;
mod redaction;
mod resume;
mod routines;
mod script;
mod shop;
mod sources;
mod teams;
mod travel;
