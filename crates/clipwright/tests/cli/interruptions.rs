//! Ctrl-C and `kill -9` in the middle of a render.
#![cfg(target_os = "linux")]

use std::fs;
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::workdir::{Ran, Workdir};

/// Waits for at most two minutes, which only a hang takes.
#[track_caller]
fn wait_until(is_so: impl Fn() -> bool) {
    assert!((0..12_000).any(|_| is_so() || (std::thread::sleep(Duration::from_millis(10)), false).1));
}

fn start_rendering(workdir: &Workdir) -> Child {
    workdir.ffmpeg("-f lavfi -i testsrc2=1280x720:30:d=24 -preset ultrafast vlog.mp4");
    let args = ["run", "a 12 second highlight with music", "vlog.mp4", "-o", "out/cut.mp4", "--session", "s"];
    let child = workdir.command(&args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| workdir.path("home/sessions/s/files/.tmp-render/0/picture.mp4").exists());
    child
}

/// How many live processes have a file of this folder in their arguments or as their folder.
fn processes_at(workdir: &Workdir) -> usize {
    let root = workdir.path("").display().to_string();
    let is_ours = |entry: &fs::DirEntry| {
        fs::read_link(entry.path().join("cwd")).is_ok_and(|folder| folder.starts_with(&root))
            || fs::read_to_string(entry.path().join("cmdline")).is_ok_and(|line| line.contains(&root))
    };
    fs::read_dir("/proc").unwrap().flatten().filter(is_ours).count()
}

#[track_caller]
fn assert_resumes_without_analysing(workdir: &Workdir) {
    assert_eq!(workdir.list("out"), [""; 0]);
    fs::remove_dir_all(workdir.path("home/analyses")).unwrap();
    workdir.ok(&["resume", "s"]);
    assert_eq!(workdir.list("out"), ["cut.mp4", "cut.music.wav", "cut.otio"]);
    assert!((workdir.seconds("out/cut.mp4") - 12.0).abs() <= 0.5);
    let analyses = workdir.list("home/analyses");
    assert!(analyses.iter().all(|name| name.starts_with("probe")), "{analyses:?}");
    assert!(!workdir.path("home/sessions/s/files/.tmp-render").exists());
    assert!(workdir.ok(&["replay", "s"]).contains("identical ("));
}

#[test]
fn ctrl_c_leaves_a_session_that_resumes_and_no_partial_file() {
    let workdir = Workdir::new();
    let child = start_rendering(&workdir);
    workdir.run(&["resume", "s"]).refused(1, &["in use by another process"]);
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert!(ran.code == Some(130) && ran.err.contains("clipwright resume s"), "{ran:?}");
    assert_resumes_without_analysing(&workdir);
}

#[test]
fn after_kill_9_the_children_die_and_the_session_resumes() {
    let workdir = Workdir::new();
    let mut child = start_rendering(&workdir);
    // Stopped children cannot end by themselves when their pipes close.
    kill_process(Pid::from_child(&child), Signal::STOP).unwrap();
    let threads = fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().flatten();
    let children: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    for id in children.split_whitespace() {
        kill_process(Pid::from_raw(id.parse().unwrap()).unwrap(), Signal::STOP).unwrap();
    }
    assert!(processes_at(&workdir) >= 2);
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until(|| processes_at(&workdir) == 0);
    assert!(workdir.ok(&["sessions", "list"]).contains("unfinished"));
    assert_resumes_without_analysing(&workdir);
}
