//! `memory` and `knowledge`.

use clap::Subcommand;
use clipwright::Result;

use super::{Exit, Shell};

#[derive(Debug, Subcommand)]
pub enum Memory {}

#[derive(Debug, Subcommand)]
pub enum Knowledge {}

impl Shell {
    pub(super) async fn memory(&self, command: Memory) -> Result<Exit> {
        match command {}
    }

    pub(super) async fn knowledge(&self, command: Knowledge) -> Result<Exit> {
        match command {}
    }
}
