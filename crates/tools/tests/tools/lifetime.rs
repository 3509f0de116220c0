//! No process of a call outlives it. Each holds a named pipe open, so the pipe's end shows that all have gone.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;

use crate::{ENFORCING_LEVELS, Workdir, data, is_in_own_process, own_process};

/// Only a failing test waits this long. The processes would live longer.
const PATIENCE: Duration = Duration::from_secs(60);
/// A grandchild tries to leave the session, carries on if it cannot, and only then reports.
const START_FAMILY: &str = r#"
    exec 3> "$PIPE"
    sleep 100 &
    (perl -MPOSIX -e 'setsid; setpgid 0, 0; open F, ">", "$ENV{HOME}/up"; POSIX::write 3, "up", 2; sleep 100' &)
    until [ -e ~/up ]; do sleep 0.01; done
"#;

struct Family(pipe::Receiver);

impl Family {
    fn watch(folder: &Path) -> Self {
        assert!(Command::new("mkfifo").arg(folder.join("pipe")).status().unwrap().success());
        Self(pipe::OpenOptions::new().open_receiver(folder.join("pipe")).unwrap())
    }

    async fn started(&mut self) {
        tokio::time::timeout(PATIENCE, self.0.read_exact(&mut [0; 2])).await.unwrap().unwrap();
    }

    async fn ended(&mut self) {
        tokio::time::timeout(PATIENCE, self.0.read_to_end(&mut Vec::new())).await.unwrap().unwrap();
    }
}

fn family(level: &str, folder: &Path, ending: &str) -> Value {
    let script = format!("PIPE='{}/pipe'{START_FAMILY}{ending}", folder.display());
    json!({"command": ["bash", "-c", script], "safety": {"level": level, "write": [folder]}})
}

#[tokio::test]
async fn a_call_that_is_dropped_at_its_time_limit_leaves_nothing() {
    for level in ENFORCING_LEVELS {
        let workdir = Workdir::new();
        let folder = workdir.path("agent/out");
        let mut watched = Family::watch(&folder);
        tokio::select! {
            result = workdir.run(family(level, &folder, "sleep 100"), json!({})) => panic!("{result:?}"),
            () = watched.started() => {}
        }
        watched.ended().await;
    }
}

#[tokio::test]
async fn a_call_that_ends_leaves_nothing() {
    for level in ENFORCING_LEVELS {
        let workdir = Workdir::new();
        let folder = workdir.path("agent/out");
        let mut watched = Family::watch(&folder);
        assert_eq!(data(workdir.run(family(level, &folder, "echo 42"), json!({})).await), 42);
        watched.started().await;
        watched.ended().await;
    }
}

#[tokio::test]
async fn our_own_death_leaves_nothing() {
    if is_in_own_process() {
        let params = serde_json::from_str(&std::env::var("PARAMS").unwrap()).unwrap();
        return drop(Workdir::new().run(params, json!({})).await);
    }
    for level in ENFORCING_LEVELS {
        let workdir = Workdir::new();
        let folder = workdir.path("agent/out");
        let mut watched = Family::watch(&folder);
        let mut harness = own_process("lifetime::our_own_death_leaves_nothing");
        harness.env("PARAMS", family(level, &folder, "sleep 100").to_string()).env("TMPDIR", &workdir.root);
        let mut harness = harness.stdout(Stdio::null()).spawn().unwrap();
        watched.started().await;
        harness.kill().unwrap();
        harness.wait().unwrap();
        watched.ended().await;
    }
}
