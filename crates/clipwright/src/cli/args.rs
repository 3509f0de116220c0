//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use clipwright::SessionId;

use super::choices::Choices;
use super::travel_args::{Fork, Replay, Rerun, Sessions};

const EXAMPLES: &str = "\
Examples:
  clipwright run \"Cut this into a 30-second highlight with subtitles and upbeat music\" vlog.mp4
  clipwright chat vlog.mp4 --model ollama:NAME
  clipwright run \"保留第3秒到第9秒，加上字幕\" vlog.mp4 -o cut.mp4

Exit status: 0 done, 1 failed, 2 bad usage or input, 3 waiting for an answer, 130 cancelled.";

/// Edits video from a request in Chinese or English, on your own machine.
#[derive(Debug, Parser)]
#[command(name = "clipwright", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON object or list.
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
    /// Where sessions and analyses are kept [default: the platform's data folder]
    #[arg(long, global = true, env = "CLIPWRIGHT_HOME", value_name = "DIR", display_order = 101)]
    pub home: Option<std::ffi::OsString>,
    /// The most that cached analyses may take, and likewise cached model responses [default: 1GB]
    #[arg(long, global = true, env = "CLIPWRIGHT_CACHE_LIMIT", value_name = "SIZE", display_order = 102)]
    pub cache_limit: Option<bytesize::ByteSize>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Carry out a request.
    Run(Run),
    /// Talk with the agent, turn after turn.
    Chat(Chat),
    /// Show how a request is understood and what would be done, without doing it.
    Plan {
        #[command(flatten)]
        ask: RequestArgs,
        #[command(flatten)]
        choices: Choices,
    },
    /// Run one tool and print its result. In one session, each call works on the timeline of the last.
    Tool {
        name: String,
        /// A JSON object.
        #[arg(default_value = "{}", value_name = "JSON_ARGS")]
        args: String,
        #[command(flatten)]
        turn: Turn,
        #[command(flatten)]
        choices: Choices,
    },
    /// List the tools and their arguments.
    Tools(Choices),
    /// Print the agent's config with every default filled in.
    Config {
        /// Print the JSON Schema of agent files instead.
        #[arg(long)]
        schema: bool,
        #[command(flatten)]
        choices: Choices,
    },
    /// List, show, compare, export or remove sessions.
    #[command(subcommand)]
    Sessions(Sessions),
    /// Go on with a session that was interrupted, failed, or asked a question.
    Resume {
        id: SessionId,
        /// The answer to the session's question.
        answer: Option<String>,
        /// Refuse the answer unless the session waits for this approval: the `approval.hash` that `--json` printed.
        #[arg(long, value_name = "HASH", requires = "answer")]
        approval: Option<String>,
        /// Approve calls that would ask first.
        #[arg(long, short)]
        yes: bool,
        #[command(flatten)]
        choices: Choices,
    },
    /// Run sessions again from their logs alone, and say whether each does the same.
    Replay(Replay),
    /// Go on from any event of a session in a new one, with another request, model or config.
    Fork(Fork),
    /// Run a session's requests again, live, and compare the two runs.
    Rerun(Rerun),
    /// Run a test set, and judge each outcome on the files that it made.
    Eval(Box<super::eval::Eval>),
    /// Measure the harness under load, against a built-in scripted model.
    Bench(super::load::Bench),
    /// List, add to, search or forget what the agent remembers of you.
    Memory(super::memory::Memory),
    /// Index documents and transcripts for the agent to look things up in.
    Knowledge(super::memory::Knowledge),
    /// Serve the HTTP API, the studio and MCP.
    Serve(Box<super::serve::Serve>),
    /// Give the agent's tools to an MCP host.
    Mcp(Box<super::serve::Mcp>),
    /// Work on a cluster's runs. It takes the settings of the cluster's servers.
    Worker(Box<super::cluster_args::Worker>),
    /// Copy this home's users, sessions, files and memory into an empty cluster.
    MoveIn(super::cluster_args::StoreArgs),
    /// Check the agent file, FFmpeg, the encoder, fonts, speech models and the sandbox.
    Doctor(Choices),
    /// Print a shell's completion script.
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Args)]
pub struct RequestArgs {
    /// What to do, in Chinese or English.
    pub request: String,
    /// The footage, in order.
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A track to use, or a folder of tracks to choose from [default: composed for the cut]
    #[arg(long, value_name = "FILE|DIR")]
    pub music: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Run {
    #[command(flatten)]
    pub ask: RequestArgs,
    #[command(flatten)]
    pub turn: Turn,
    /// Record the calls that would change something, and do not run them.
    #[arg(long)]
    pub dry_run: bool,
    /// Approve calls that would ask first.
    #[arg(long, short)]
    pub yes: bool,
    #[command(flatten)]
    pub choices: Choices,
}

#[derive(Debug, Args)]
pub struct Chat {
    /// Attached to the first message.
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A track to use, or a folder of tracks to choose from [default: composed for the cut]
    #[arg(long, value_name = "FILE|DIR")]
    pub music: Option<PathBuf>,
    #[command(flatten)]
    pub turn: Turn,
    /// Approve calls that would ask first.
    #[arg(long, short)]
    pub yes: bool,
    #[command(flatten)]
    pub choices: Choices,
}

/// Where a turn is logged, and where its video goes.
#[derive(Debug, Default, Args)]
pub struct Turn {
    /// The video to write, or a folder for it [default: a new name under ./output]
    #[arg(long, short, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Replace existing files. A source is never replaced.
    #[arg(long)]
    pub overwrite: bool,
    /// Start this session, or add a turn to it.
    #[arg(long, value_name = "ID")]
    pub session: Option<SessionId>,
    /// Add a turn to the latest session of this folder.
    #[arg(long = "continue", conflicts_with = "session")]
    pub continues: bool,
}
