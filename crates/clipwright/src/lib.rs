//! An agent harness, with a video editor as its first application.
//!
//! The harness's types stand at the top of this crate. A [`Catalogue`] builds an [`Agent`] from a [`Config`], which
//! [`Agent::run`], [`Agent::stream`] and [`Agent::chat`] then put to work.
//!
//! ```no_run
//! use clipwright::{Catalogue, Config, Controls, Request, SessionId};
//!
//! # async fn ask() -> clipwright::Result<()> {
//! let agent = Catalogue::new("/srv/clipwright".into()).build(&Config::read("agent.yaml".as_ref())?)?;
//! let report = agent.run(&SessionId::random(), Request::new("Where is order 17?"), Controls::default()).await?;
//! println!("{}", report.output);
//! # Ok(())
//! # }
//! ```

mod config;
#[cfg(feature = "video")]
mod outputs;
#[cfg(feature = "server")]
pub mod server;
#[cfg(feature = "server")]
mod studio;
#[cfg(feature = "video")]
pub mod video;
#[cfg(feature = "video")]
mod video_host;

#[cfg(feature = "cluster")]
pub use clipwright_cluster as cluster;
pub use clipwright_harness::*;
#[cfg(feature = "memory")]
pub use clipwright_memory as memory;
#[cfg(feature = "memory")]
pub use config::long_term::memory_failure;
pub use config::{AgentConfig, BuildContext, Catalogue, Config, Plugin, PluginRegistry, Toolset};
#[cfg(feature = "video")]
pub use outputs::new_outputs;
