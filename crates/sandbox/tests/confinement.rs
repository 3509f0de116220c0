//! What a confined child can and cannot do, tried with a real shell.
#![cfg(target_os = "linux")]

use std::io::{self, Read};
use std::net::TcpListener;
use std::path::Path;

use clipwright_sandbox::{Confined, Limits, protections};

fn bash(script: &str) -> Confined {
    let mut command = Confined::new(Path::new("/bin/bash"));
    command.args(["-c", script]);
    command
}

/// Whether the child succeeded, and what it printed.
fn run(command: Confined) -> io::Result<(bool, String)> {
    let mut child = command.spawn()?;
    let mut printed = String::new();
    if let Some(mut stdout) = child.stdout.take() {
        stdout.read_to_string(&mut printed)?;
    }
    Ok((child.wait()?.success(), printed.trim().to_owned()))
}

fn in_force(name: &str) -> bool {
    protections().iter().any(|protection| protection.name == name && protection.in_force)
}

#[test]
fn reaches_only_the_paths_it_was_given() -> io::Result<()> {
    let (outside, work) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let (named, private) = (outside.path().join("named"), outside.path().join("private"));
    std::fs::write(&named, "footage")?;
    std::fs::write(&private, "diary")?;
    let attempt = |script: &str| {
        let mut command = bash(script);
        command.reads(&named).works_in(work.path()).env("NAMED", &named).env("PRIVATE", &private);
        run(command)
    };
    assert_eq!(attempt(r#"cat "$NAMED" > copy && cat copy"#)?, (true, "footage".to_owned()));
    // The report must be true either way.
    assert_eq!(attempt(r#"cat "$PRIVATE""#)?.0, !in_force("files"));
    assert_eq!(attempt(r#"echo spoiled > "$NAMED""#)?.0, !in_force("files"));
    Ok(())
}

#[test]
fn cannot_reach_a_listener() -> io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let script = format!("exec 3<>/dev/tcp/127.0.0.1/{}", listener.local_addr()?.port());
    assert!(std::process::Command::new("/bin/bash").args(["-c", &script]).status()?.success());
    assert_eq!(run(bash(&script))?.0, !in_force("network"));
    Ok(())
}

#[test]
fn has_limits_and_none_of_the_parents_variables() -> io::Result<()> {
    assert!(std::env::var_os("CARGO_PKG_NAME").is_some());
    let mut command = bash("echo $(ulimit -d) $(ulimit -n) $(ulimit -c) ${CARGO_PKG_NAME:-unset}");
    command.limits(Limits { memory_bytes: 64 << 20, open_files: 32 });
    assert_eq!(run(command)?.1, "65536 32 0 unset");
    Ok(())
}

#[test]
fn gives_way_to_its_parent() -> io::Result<()> {
    let own = rustix::process::getpriority_process(None)?;
    assert_eq!(run(bash("nice"))?.1, (own + 10).min(19).to_string());
    Ok(())
}

#[test]
fn is_killed_from_another_thread() -> io::Result<()> {
    let mut child = bash("exec sleep 600").spawn()?;
    let killer = child.killer();
    std::thread::spawn(move || killer.kill());
    assert_eq!(child.wait()?.code(), None);
    Ok(())
}
