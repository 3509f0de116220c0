//! Reads the command line, runs the command, and turns its end into an exit status.

mod args;
mod branches;
mod cassette_choice;
mod chat;
mod choices;
#[cfg_attr(not(feature = "cluster"), path = "no_cluster.rs")]
mod cluster;
#[cfg_attr(not(feature = "cluster"), allow(dead_code, reason = "only a cluster reads them"))]
mod cluster_args;
mod comparison;
mod eval;
mod eval_agents;
mod events;
mod inspect;
mod junit;
mod load;
mod memory;
mod progress;
mod replays;
mod runner;
mod serve;
mod sessions;
mod travel_args;
mod turns;
mod view;

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;

use clap::{CommandFactory, Parser};
use clipwright::video::serve_worker;
use clipwright::{Agent, Catalogue, Error, Result};
use clipwright_telemetry::{LogFormat, Telemetry};

use args::{Cli, Command};

/// The process's, as its log and its subscriber are.
static TELEMETRY: OnceLock<Telemetry> = OnceLock::new();

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    Waiting = 3,
    Cancelled = 130,
}

/// The state that every command shares.
struct App {
    catalogue: Catalogue,
    folder: PathBuf,
    json: bool,
    telemetry: Telemetry,
}

pub fn main() -> ExitCode {
    if std::env::args_os().skip(1).eq(["speech-worker"]) {
        return serve_worker();
    }
    let cli = Cli::parse();
    let json = cli.json;
    let exit = run(cli).unwrap_or_else(|error| {
        print_error(&error);
        if json {
            say(serde_json::json!({"status": "failed", "output": error.to_string(), "artifacts": []}));
        }
        match error {
            Error::BadInput(_) | Error::NoSuchSession(_) | Error::Damaged { .. } => Exit::BadInput,
            Error::Busy(_) | Error::Unavailable(_) | Error::DiskFull(_) | Error::Io { .. } | Error::Encoding(_) => {
                Exit::Failed
            }
        }
    });
    ExitCode::from(exit as u8)
}

fn run(cli: Cli) -> Result<Exit> {
    let failure = |path: &'static str| move |source| Error::Io { path: path.into(), source };
    let folder = std::env::current_dir().map_err(failure("the working folder"))?;
    let home = cli
        .home
        .filter(|home| !home.is_empty())
        .map(PathBuf::from)
        .or(dirs::data_dir().map(|data| data.join("clipwright")));
    let home = home.ok_or_else(|| Error::BadInput("there is no data folder; set CLIPWRIGHT_HOME".to_owned()))?;
    let mut catalogue = Catalogue::new(folder.join(home));
    catalogue.speech_worker = Some(std::env::current_exe().map_err(failure("this program's path"))?);
    catalogue.cache_limit_bytes = cli.cache_limit.map_or(catalogue.cache_limit_bytes, |limit| limit.as_u64());
    let (mut runtime, log) = match cli.command {
        Command::Serve(_) | Command::Mcp(_) | Command::Worker(_) => {
            (tokio::runtime::Builder::new_multi_thread(), LogFormat::Json)
        }
        _ => (tokio::runtime::Builder::new_current_thread(), LogFormat::Off),
    };
    let telemetry = Telemetry::from_environment(log)?;
    let shell = App { catalogue, folder, json: cli.json, telemetry: TELEMETRY.get_or_init(|| telemetry).clone() };
    let runtime = runtime.enable_all().build().map_err(failure("a runtime"))?;
    let exit = runtime.block_on(shell.dispatch(cli.command));
    // A tool that ignores cancellation must not hold up the exit; its children die with this process.
    runtime.shutdown_background();
    shell.telemetry.finish();
    exit
}

impl App {
    async fn dispatch(&self, command: Command) -> Result<Exit> {
        match command {
            Command::Run(run) => self.run(run).await,
            Command::Chat(chat) => self.chat(chat).await,
            Command::Plan { ask, choices } => self.plan(ask, choices).await,
            Command::Tool { name, args, turn, choices } => self.tool(name, &args, &turn, &choices).await,
            Command::Resume { id, answer, approval, yes, choices } => {
                self.resume(id, answer, approval, yes, &choices).await
            }
            Command::Tools(choices) => self.tools(&choices).await,
            Command::Config { schema: true, .. } => {
                say(format_args!("{:#}", self.catalogue.schema()));
                Ok(Exit::Done)
            }
            Command::Config { choices, .. } => self.config(&choices).await,
            Command::Sessions(command) => self.sessions(command).await,
            Command::Replay(replay) => self.replay(&replay).await,
            Command::Fork(fork) => self.fork(fork).await,
            Command::Rerun(rerun) => self.rerun(rerun).await,
            Command::Eval(eval) => self.eval(*eval).await,
            Command::Bench(bench) => self.bench(bench).await,
            Command::Memory(command) => self.memory(command).await,
            Command::Knowledge(command) => self.knowledge(command).await,
            Command::Serve(serve) => self.serve(*serve).await,
            Command::Mcp(mcp) => self.mcp(*mcp).await,
            Command::Worker(worker) => self.worker(*worker).await,
            Command::MoveIn(stores) => self.move_in(&stores).await,
            Command::Doctor(choices) => self.doctor(&choices),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "clipwright", &mut script);
                say(String::from_utf8_lossy(&script).trim_end());
                Ok(Exit::Done)
            }
        }
    }
}

/// Lets telemetry follow the agent's runs, if anything would come of it: no one can ask a command for its metrics.
fn observe(agent: &mut Agent) {
    TELEMETRY.get().filter(|telemetry| telemetry.has_sink()).inspect(|telemetry| telemetry.watch(agent));
}

/// Whoever runs the command, as tools and the long-term memory know them.
fn local_user() -> String {
    let named = ["CLIPWRIGHT_USER", "USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
    named.unwrap_or_else(|| "local".to_owned())
}

/// Prints a result. A reader that has gone, such as `head`, is no error.
fn say(text: impl Display) {
    let _ = writeln!(std::io::stdout(), "{}", printable(text));
}

/// Prints a note or a progress line.
fn note(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

/// Text from a model, a tool or a file must not steer the terminal.
fn printable(text: impl Display) -> String {
    text.to_string().replace(|character: char| character.is_control() && !"\n\t".contains(character), "")
}

fn print_error(message: impl Display) {
    note(format_args!("error: {message}"));
}
