//! Runs the service on many machines: sessions, users and memory in PostgreSQL, files in an S3 bucket, and one
//! Temporal workflow for each run.
//!
//! A server or a worker [joins](Node::join), and gives [`Node::cluster`] to `Service::in_cluster`. A worker then calls
//! [`Node::work`]. [`move_in`] brings a home of one machine into a cluster that is still empty.

mod coordinator;
mod database;
mod files;
mod ledger;
mod logs;
mod memory;
mod move_in;
mod node;
mod storage;
mod temporal;

pub use database::Database;
pub use files::Bucket;
pub use memory::PostgresStore;
pub use move_in::{Moved, move_in};
pub use node::Node;
pub use storage::Stores;
pub use temporal::{Temporal, TemporalSettings};

/// Installs the TLS provider. If the program has already chosen one, that one stays.
fn choose_tls_provider() {
    #[allow(deprecated, reason = "the provider that the rest of the program uses")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}
