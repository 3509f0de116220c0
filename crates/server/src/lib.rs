//! Serves any agent over HTTP, SSE and MCP.
//!
//! A [`Host`] says which agent. [`Service::open`] resumes the runs that an earlier process left, [`Service::router`]
//! can be mounted in any axum application, and [`Service::serve`] listens by itself.

mod access;
mod api;
pub mod cluster;
mod files;
mod host;
pub mod ledger;
mod maintenance;
pub mod mcp;
mod page;
mod problem;
mod registry;
mod runs;
mod service;
mod settings;
mod startup;
mod users;
mod views;

pub use files::FileAccess;
pub use host::{Host, TurnInput, TurnRequest};
pub use page::Page;
pub use service::Service;
pub use settings::Settings;
pub use startup::ServiceFolder;
pub use users::{OWNER, home_of};
