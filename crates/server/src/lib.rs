//! Serves any agent over HTTP, SSE and MCP.
//!
//! A [`Host`] says which agent. [`Service::open`] takes up what an earlier process left, [`Service::router`] can be
//! mounted in any axum application, and [`Service::serve`] listens by itself.

mod access;
mod api;
pub mod cluster;
mod files;
mod host;
mod keys;
pub mod ledger;
pub mod mcp;
mod page;
mod problem;
mod registry;
mod runs;
mod service;
mod settings;
mod upkeep;
mod users;
mod views;

pub use files::Reach;
pub use host::{Asked, Host, Order};
pub use keys::ServiceFolder;
pub use page::Page;
pub use service::Service;
pub use settings::Settings;
pub use users::{OWNER, home_of};
