//! The built program, used as a person uses it, with real FFmpeg and Whisper on generated footage.
#![cfg(all(unix, feature = "video"))]
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod agents;
mod alignment;
mod backend;
mod chat;
mod cookbook;
mod desk;
mod edits;
mod effects;
mod eval;
mod eval_agents;
mod eval_service;
mod exports;
mod faults;
mod fixtures;
mod folders;
mod given;
mod hand_edits;
mod highlight;
mod inputs;
mod interruptions;
mod knowledge;
mod load;
mod mcp;
mod memory;
mod montage;
mod photos;
mod privacy;
mod reframe;
mod server;
mod service;
mod service_access;
mod service_runs;
mod service_waits;
mod sessions;
mod sound;
mod subtitles;
mod teams;
mod telemetry;
mod timelines;
mod tools;
mod transcription;
mod travel;
mod words;
mod workspace;
