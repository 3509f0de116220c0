//! The flags that name a cluster's parts. Every build takes them, so that one without the feature can say so.

use std::net::SocketAddr;
use std::num::NonZeroUsize;

use clap::Args;
use url::Url;

use super::serve::{ServiceArgs, address, web_url};

#[derive(Debug, Args)]
#[command(next_help_heading = "Cluster")]
pub struct DatabaseUrl {
    /// The cluster's PostgreSQL, as postgres://USER:PASSWORD@HOST/NAME. The variable keeps the password out of sight.
    #[arg(long, global = true, env = "CLIPWRIGHT_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    database_url: Option<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Cluster")]
pub struct StoreArgs {
    #[command(flatten)]
    pub(super) database: DatabaseUrl,
    /// Where files are kept, as s3://BUCKET/PREFIX. The AWS_* variables give the keys, and any other endpoint.
    #[arg(long, env = "CLIPWRIGHT_BUCKET_URL", value_name = "URL")]
    pub(super) bucket_url: Option<Url>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterArgs {
    #[command(flatten)]
    pub(super) stores: StoreArgs,
    /// Temporal's front end, such as http://127.0.0.1:7233, with CLIPWRIGHT_TEMPORAL_API_KEY as its key.
    #[arg(long, env = "CLIPWRIGHT_TEMPORAL_URL", value_parser = web_url, value_name = "URL")]
    pub(super) temporal_url: Option<Url>,
    /// The namespace there.
    #[arg(long, env = "CLIPWRIGHT_TEMPORAL_NAMESPACE", default_value = "default", value_name = "NAME")]
    pub(super) temporal_namespace: String,
    /// The task queue there. Two clusters in one namespace need one each.
    #[arg(long, env = "CLIPWRIGHT_TEMPORAL_QUEUE", default_value = "clipwright", value_name = "NAME")]
    pub(super) temporal_queue: String,
    /// The most that this machine keeps of copies that are not in use.
    #[arg(long, env = "CLIPWRIGHT_DISK_LIMIT", default_value = "20GB", value_name = "SIZE")]
    pub(super) disk_limit: bytesize::ByteSize,
}

#[derive(Debug, Args)]
pub struct Worker {
    /// How many runs to work on at a time [default: one for every four cores with the video tools, else 32 a core]
    #[arg(long, env = "CLIPWRIGHT_RUNS", value_name = "N")]
    pub(super) runs: Option<NonZeroUsize>,
    /// Answer for health and metrics on this address.
    #[arg(long, env = "CLIPWRIGHT_LISTEN", value_parser = address, value_name = "HOST:PORT")]
    pub(super) listen: Option<SocketAddr>,
    #[command(flatten)]
    pub(super) shared: ServiceArgs,
}

impl DatabaseUrl {
    pub(super) fn given(&self) -> Option<&str> {
        self.database_url.as_deref().filter(|url| !url.trim().is_empty())
    }
}

impl ClusterArgs {
    pub(super) fn is_named(&self) -> bool {
        self.stores.database.given().is_some() || self.stores.bucket_url.is_some() || self.temporal_url.is_some()
    }
}
