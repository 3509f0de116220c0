//! The tools, tried on real processes and on listeners of the tests' own.
#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

#[cfg(unix)]
mod arguments;
mod cassette;
#[cfg(target_os = "linux")]
mod command;
#[cfg(target_os = "linux")]
mod confinement;
#[cfg(target_os = "linux")]
mod copies;
mod fetch;
#[cfg(target_os = "linux")]
mod files;
mod git_secrets;
mod http;
#[cfg(target_os = "linux")]
mod lifetime;
mod params;
#[cfg(target_os = "linux")]
mod project;
mod server;
#[cfg(target_os = "linux")]
mod shell;
mod sql;
mod utilities;

use std::path::PathBuf;

use clipwright_harness::{Attachment, ErrorKind, Request, Tool, ToolContext, ToolResult};
use clipwright_tools::{CommandTool, Function, HttpTool};
use serde_json::{Value, json};

/// Cargo sets it, and a test cannot safely set a variable of its own.
const SECRET_VARIABLE: &str = "CARGO_PKG_DESCRIPTION";
const SECRET: &str = env!("CARGO_PKG_DESCRIPTION");
const ENFORCING_LEVELS: [&str; 2] = ["confined", "container"];

/// A folder with an agent file's folder, a session, an attachment and a private file in it.
struct Workdir {
    root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Workdir {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let workdir = Self { root: folder.path().canonicalize().unwrap(), _folder: folder };
        for name in ["agent/data/table", "agent/out/old", "agent/private", "session/note", "attached", "private"] {
            workdir.write(name, name);
        }
        workdir
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    fn context(&self) -> ToolContext {
        let files = vec![Attachment::new(&self.path("attached")).unwrap()];
        let request =
            Request { user: "小明 100%".to_owned(), files, folder: self.root.clone(), ..Request::default() };
        ToolContext::detached(request, &self.path("session"), "s1-7")
    }

    fn command(&self, params: Value) -> CommandTool {
        CommandTool::new(serde_json::from_value(named(params)).unwrap(), &self.path("agent")).unwrap()
    }

    async fn run(&self, params: Value, args: Value) -> ToolResult {
        self.command(params).call(args, self.context()).await
    }

    async fn bash(&self, script: &str, safety: &Value) -> ToolResult {
        self.run(json!({"command": ["bash", "-c", script], "safety": safety}), json!({})).await
    }

    async fn post(&self, params: Value, args: Value) -> ToolResult {
        let tool = HttpTool::new(serde_json::from_value(named(params)).unwrap()).unwrap();
        tool.based_in(&self.path("agent")).call(args, self.context()).await
    }
}

async fn call_one(tools: &[Function], name: &str, args: Value, context: ToolContext) -> ToolResult {
    tools.iter().find(|tool| tool.spec().name == name).unwrap().call(args, context).await
}

fn named(mut params: Value) -> Value {
    params.as_object_mut().unwrap().entry("name").or_insert("work".into());
    params
}

#[track_caller]
fn data(result: ToolResult) -> Value {
    assert_eq!(result.error, None);
    result.data
}

#[track_caller]
fn assert_error(result: &ToolResult, kind: ErrorKind, part: &str) {
    let is_expected = result.error.as_ref().is_some_and(|error| error.kind == kind && error.message.contains(part));
    assert!(is_expected, "expected {kind:?} with {part:?}, found {:.2000}", format!("{result:?}"));
}

/// Runs one test of this program in a process of its own, which can have another environment or be killed.
fn own_process(test: &str) -> std::process::Command {
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", test]).env("IN_OWN_PROCESS", "1");
    command
}

fn is_in_own_process() -> bool {
    std::env::var_os("IN_OWN_PROCESS").is_some()
}

#[track_caller]
fn assert_passes(test: &mut std::process::Command) {
    let printed = String::from_utf8(test.output().unwrap().stdout).unwrap();
    assert!(printed.contains("ok. 1 passed"), "{printed}");
}
