//! Stands in for `cluster.rs` in a build without that feature.

use clipwright::server::{Service, Settings};
use clipwright::{Catalogue, Config, Error, Result};

use super::cluster_args::{ClusterArgs, DatabaseUrl, StoreArgs, Worker};
use super::{App, Exit};

impl App {
    pub(super) async fn worker(&self, _: Worker) -> Result<Exit> {
        refuse()
    }

    pub(super) async fn move_in(&self, _: &StoreArgs) -> Result<Exit> {
        refuse()
    }

    pub(super) async fn join(&self, _: &ClusterArgs, _: Config, _: Settings) -> Result<(Service, ())> {
        refuse()
    }

    pub(super) async fn catalogue_on(&self, database: &DatabaseUrl) -> Result<Catalogue> {
        database.given().map_or_else(|| Ok(self.catalogue.clone()), |_| refuse())
    }
}

fn refuse<T>() -> Result<T> {
    Err(Error::BadInput("this build cannot join a cluster; install one with `--features cluster`".to_owned()))
}
