//! Bad input and a machine that lacks something: one line with the remedy, and nothing lost.

mod responses;

use std::fs;
use std::net::TcpListener;
use std::process::Command;

use crate::workdir::{Ran, Workdir};

const TRIM: &str = "keep 00:03 to 00:09";

#[test]
fn what_cannot_be_done_with_the_files_is_refused() {
    let workdir = Workdir::with_card();
    fs::write(workdir.path("notes.mp4"), "shopping list\n".repeat(200)).unwrap();
    workdir.run(&["run", TRIM, "absent.mp4"]).refused(2, &["absent.mp4", "does not exist", "; "]);
    workdir.run(&["run", "keep 0:20 to 0:30", "card.mp4"]).refused(2, &["12.0 s of footage"]);
    workdir.run(&["run", "add music", "card.mp4", "--music", "notes.mp4"]).refused(2, &["notes.mp4"]);
    assert_eq!(workdir.list("output"), [""; 0]);
}

#[test]
fn files_are_replaced_only_when_asked_and_sources_never() {
    let workdir = Workdir::with_card();
    let source = fs::read(workdir.path("card.mp4")).unwrap();
    fs::write(workdir.path("cut.mp4"), "mine").unwrap();
    fs::write(workdir.path("other.music.wav"), "mine").unwrap();
    std::os::unix::fs::symlink("card.mp4", workdir.path("alias.mp4")).unwrap();
    workdir.run(&["run", TRIM, "card.mp4", "-o", "cut.mp4"]).refused(2, &["cut.mp4 already exists", "--overwrite"]);
    workdir.run(&["run", "add music", "card.mp4", "-o", "other.mp4"]).refused(2, &["other.music.wav already exists"]);
    for name in ["card.mp4", "alias.mp4"] {
        workdir.run(&["run", TRIM, "card.mp4", "-o", name, "--overwrite"]).refused(2, &["is a source"]);
    }
    assert_eq!([workdir.read("cut.mp4"), workdir.read("other.music.wav")], ["mine", "mine"]);
    workdir.ok(&["run", TRIM, "card.mp4", "-o", "cut.mp4", "--overwrite"]);
    assert_eq!((workdir.seconds("cut.mp4"), fs::read(workdir.path("card.mp4")).unwrap()), (6.0, source));
}

#[test]
fn without_ffmpeg_the_session_waits_to_be_resumed() {
    let workdir = Workdir::with_card();
    let without = |args: &[&str]| Ran::from(workdir.command(args).env("PATH", "").output().unwrap());
    without(&["run", TRIM, "card.mp4", "-o", "cut.mp4", "--session", "s"])
        .refused(1, &["install FFmpeg", "clipwright resume s"]);
    let doctor = without(&["doctor"]);
    assert!(doctor.code == Some(1) && doctor.out.contains("MISSING ffmpeg"), "{doctor:?}");
    assert!(workdir.ok(&["doctor"]).contains("sandbox: files"));
    workdir.ok(&["resume", "s"]);
    assert_eq!(workdir.seconds("cut.mp4"), 6.0);
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_network_the_first_use_names_the_remedies_and_resumes() {
    let workdir = Workdir::new();
    workdir.say("voice.wav", "The train leaves in the morning.");
    workdir.ffmpeg("-f lavfi -i testsrc2=320x180:25 -i voice.wav -t 3 talk.mp4");
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut first_use = workdir.command(&[
        "run",
        "add subtitles",
        "talk.mp4",
        "-o",
        "cut.mp4",
        "--session",
        "s",
        "--whisper-model",
        "base",
    ]);
    first_use
        .env("XDG_CACHE_HOME", workdir.path("cache"))
        .env("HF_HOME", workdir.path("hub"))
        .env_remove("HF_HUB_CACHE");
    first_use.env("HF_ENDPOINT", format!("http://{closed}")).env("NO_PROXY", "127.0.0.1");
    Ran::from(first_use.output().unwrap())
        .refused(1, &["whisper-base", "HF_ENDPOINT", "--whisper-model", "clipwright resume s"]);
    workdir.ok(&["resume", "s"]);
    assert!(workdir.read("cut.srt").to_lowercase().contains("in the morning"));
}

/// Mounts a small disk, which takes root or user namespaces; where neither is to be had there is nothing to test on.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_loses_nothing() {
    let workdir = Workdir::new();
    workdir.ffmpeg(
        "-f lavfi -i testsrc2=640x360:25:d=10,noise=c0s=30:c0f=t -f lavfi -i sine=d=10 -preset ultrafast noisy.mp4",
    );
    let unshared = || {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c"]).current_dir(workdir.path(""));
        command
    };
    if !unshared().arg("mount -t tmpfs none .").status().is_ok_and(|status| status.success()) {
        return eprintln!("skipped: cannot mount a small disk here");
    }
    for (session, home, output) in [("a", "small/home", "a/cut.mp4"), ("b", "home", "small/out/cut.mp4")] {
        let script = format!(
            "mkdir -p small && mount -t tmpfs -o size=300k none small
             \"$PROGRAM\" run '{TRIM}' noisy.mp4 -o {output} --session {session}; echo failed with $?
             ls -A $(dirname {output})
             mount -o remount,size=200m small && \"$PROGRAM\" resume {session} >/dev/null 2>&1 && ls -A $(dirname {output})"
        );
        let mut command = unshared();
        command.arg(script).env("PROGRAM", env!("CARGO_BIN_EXE_clipwright")).env("CLIPWRIGHT_HOME", home);
        let ran = Ran::from(command.output().unwrap());
        ran.refused(0, &["the disk is full at", "/small/", "free some space", "clipwright resume"]);
        assert_eq!(ran.out, "failed with 1\ncut.mp4\ncut.otio\n");
    }
}
