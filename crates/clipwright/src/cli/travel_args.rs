//! The command line of the commands that work from a session's log.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use clipwright::SessionId;

use super::choices::Choices;

#[derive(Debug, Subcommand)]
pub enum Sessions {
    /// Latest first.
    List,
    /// Show each turn's request, calls and reply; with --json, every event.
    Show(Show),
    /// Set two sessions side by side: plan, calls, answer, tokens and time.
    Compare {
        #[arg(value_name = "ID|LOG")]
        first: PathBuf,
        #[arg(value_name = "ID|LOG")]
        second: PathBuf,
    },
    /// Write a session as one file that replays anywhere. Keys and auth headers are masked in it; phone numbers, e-mail
    /// addresses and other personal data only if the agent's `masking` named them when it ran.
    Export {
        id: SessionId,
        /// The file, a folder for it, or - for standard output [default: ID.session.jsonl]
        #[arg(long, short, value_name = "PATH")]
        output: Option<PathBuf>,
        /// Replace an existing file.
        #[arg(long)]
        overwrite: bool,
        /// Leave in the e-mail addresses and the phone, ID and card numbers that the log holds.
        #[arg(long)]
        no_mask: bool,
    },
    /// Remove sessions, their private files and what was cached for them. Outputs and forks stay.
    Rm {
        #[arg(required = true)]
        ids: Vec<SessionId>,
    },
}

#[derive(Debug, Args)]
pub struct Show {
    #[arg(value_name = "ID|LOG")]
    pub target: PathBuf,
    /// Print the model request at this event, or the last one before it, whole.
    #[arg(long, value_name = "SEQ", group = "view")]
    pub request: Option<u64>,
    /// Print the session's state once this event had been logged.
    #[arg(long, visible_alias = "at", value_name = "SEQ", group = "view")]
    pub state: Option<u64>,
    /// Say at which requests a model began and ceased to see this text.
    #[arg(long, value_name = "TEXT", group = "view")]
    pub find: Option<String>,
    /// Show masked values, from the session's private file.
    #[arg(long)]
    pub unmask: bool,
}

#[derive(Debug, Args)]
pub struct Replay {
    /// A session's id, a log file, or a folder of logs.
    #[arg(required = true, value_name = "ID|LOG|DIR")]
    pub targets: Vec<PathBuf>,
    /// Replay with this agent file in place of the logged config.
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Replay with this model in place of the logged one.
    #[arg(long, value_name = "PROVIDER:NAME")]
    pub model: Option<String>,
    /// At the first difference, go on live in a new session. It asks before any external call.
    #[arg(long)]
    pub live: bool,
    /// Go through the events one at a time.
    #[arg(long, conflicts_with = "json")]
    pub step: bool,
    /// Also write the results as JUnit XML.
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Fork {
    #[arg(value_name = "ID|LOG")]
    pub target: PathBuf,
    /// The last event to keep, as `sessions show` numbers them.
    #[arg(long, value_name = "SEQ")]
    pub at: u64,
    /// Go on with this request instead.
    pub request: Option<String>,
    /// The video to write, or a folder for it [default: a new name under ./output]
    #[arg(long, short, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// The name of the new session.
    #[arg(long, value_name = "ID")]
    pub session: Option<SessionId>,
    /// Approve calls that would ask first.
    #[arg(long, short)]
    pub yes: bool,
    #[command(flatten)]
    pub choices: Choices,
}

#[derive(Debug, Args)]
pub struct Rerun {
    #[arg(value_name = "ID|LOG")]
    pub target: PathBuf,
    /// The name of the new session, or of a rerun to go on with.
    #[arg(long, value_name = "ID")]
    pub session: Option<SessionId>,
    /// Approve every call, though an external one may then happen a second time.
    #[arg(long, short)]
    pub yes: bool,
    #[command(flatten)]
    pub choices: Choices,
}
