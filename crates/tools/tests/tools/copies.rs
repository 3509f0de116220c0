//! Team members' copies of a workspace, and their adoption.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;

use clipwright_harness::{ErrorKind, ToolResult};
use rustix::process::{Resource, Rlimit, setrlimit};
use serde_json::{Value, json};

use crate::project::{PRIVATE, Project};
use crate::{assert_error, call_one, data, is_in_own_process, own_process};

impl Project {
    async fn as_member(&self, branch: &str, tool: &str, args: Value) -> ToolResult {
        call_one(&self.tools, tool, args, self.context().on_branch(branch)).await
    }

    async fn member_runs(&self, branch: &str, command: &str) -> String {
        let result = self.as_member(branch, "shell", json!({"command": command, "write": true})).await;
        assert_eq!(result.content, "exit status 0", "{result:?}");
        result.data.as_str().unwrap().to_owned()
    }

    async fn open(&self, branch: &str, from: Option<&str>) {
        data(self.call("workspace_copy", json!({"action": "open", "branch": branch, "from": from})).await);
    }

    async fn adopt(&self, branch: &str) -> ToolResult {
        self.call("workspace_copy", json!({"action": "adopt", "branch": branch})).await
    }

    fn only_copy(&self) -> PathBuf {
        let copies: Vec<_> = self.path("state/home/session/workspaces").read_dir().unwrap().flatten().collect();
        assert_eq!(copies.len(), 1);
        copies[0].path()
    }
}

#[tokio::test]
async fn only_what_a_member_changed_is_adopted() {
    let project = Project::new();
    ["old/gone", "kept", "run", "node_modules/lent"].iter().for_each(|name| project.write(name, "0\n"));
    let before = project.everything();
    project.open("1-a", None).await;
    data(project.as_member("1-a", "edit", json!({"path": project.path("to-a"), "old": "one", "new": "1"})).await);
    let command = "rm -r old; mkdir new; cp node_modules/lent new/file; chmod +x run; ln -s run link; cat .git/config";
    assert_eq!(project.member_runs("1-a", command).await, "[core]\n");
    project.member_runs("1-a", "mkdir -p state/home new/.git; touch state/home/new new/.git/config").await;
    assert_eq!(project.member_runs("1-a", &format!("! grep -rsD skip {PRIVATE} ..")).await, "");
    for path in ["../origins.json", "up/key", "state/home/log", ".git/config", "node_modules/lent"] {
        assert_error(
            &project.as_member("1-a", "write", json!({"path": path, "content": ""})).await,
            ErrorKind::Denied,
            "",
        );
    }
    assert_eq!(project.everything(), before);

    project.write("kept", "the user's");
    let adopted = "wrote link\nwrote new/file\nremoved old/gone\nwrote run\nwrote src/a.txt";
    assert_eq!(data(project.adopt("1-a").await), adopted);
    assert_eq!(["kept", "src/a.txt", "link"].map(|name| project.text(name)), ["the user's", "1\ntwo\n", "0\n"]);
    assert!(!project.path("old").exists() && project.path("run").metadata().unwrap().permissions().mode() & 0o100 != 0);

    project.write("src/a.txt", "later");
    project.member_runs("1-a", "echo 2 > new/file").await;
    assert_eq!(data(project.adopt("1-a").await), "wrote new/file");
    assert_eq!(project.adopt("1-idle").await.content, "0 file(s) adopted");
}

#[tokio::test]
async fn a_conflict_or_a_protected_path_changes_nothing() {
    for (member, user, kind, named) in [
        ("echo m | tee a > b", "echo u | tee a > b", ErrorKind::Failed, "files: a, b;"),
        ("rm a", "echo u > a", ErrorKind::Failed, "files: a;"),
        ("echo m > a", "rm a", ErrorKind::Failed, "files: a;"),
        ("echo m > src/key", "rm -r src; ln -s ../outside src", ErrorKind::Failed, "files: src/key;"),
        ("rm up; mkdir up; echo m > up/key", "true", ErrorKind::Failed, "files: up/key;"),
        ("mkdir git; echo m > git/config", "mv .git git; ln -s git .git", ErrorKind::Denied, "git/config is in .git"),
    ] {
        let project = Project::new();
        project.write("a", "0");
        project.member_runs("1-a", &format!("echo m > 0-harmless; {member}")).await;
        let changed = std::process::Command::new("sh").args(["-ec", user]).current_dir(project.path("")).status();
        assert!(changed.unwrap().success());
        let before = project.everything();
        assert_error(&project.adopt("1-a").await, kind, named);
        assert_eq!(project.everything(), before);
    }
}

#[tokio::test]
async fn a_copy_of_a_copy_brings_both_members_work_in_either_order() {
    for adopted in [&["1-b"][..], &["1-a", "1-b"]] {
        let project = Project::new();
        project.member_runs("1-a", "echo a | tee first > src/a.txt").await;
        project.open("1-b", Some("1-a")).await;
        project.member_runs("1-b", "echo b >> src/a.txt").await;
        for branch in adopted {
            data(project.adopt(branch).await);
        }
        assert_eq!([project.text("first"), project.text("src/a.txt")], ["a\n", "a\nb\n"]);
    }
}

#[tokio::test]
async fn a_copy_is_limited_and_survives_a_crash_and_a_fork() {
    let (project, read) = (Project::with(json!({"max_copy_size": "1kB"})), json!({"path": "to-a"}));
    project.write("large", &"a".repeat(1001));
    assert_error(
        &project.as_member("1-a", "read", read.clone()).await,
        ErrorKind::Unavailable,
        "1kB (`max_copy_size`)",
    );
    fs::remove_file(project.path("large")).unwrap();

    project.member_runs("1-a", "rm src/a.txt").await;
    let copy = project.only_copy();
    fs::rename(&copy, copy.with_added_extension("partial")).unwrap();
    let (one, other) =
        tokio::join!(project.as_member("1-a", "read", read.clone()), project.as_member("1-a", "read", read.clone()));
    assert_eq!([data(one), data(other)], ["1\tone\n2\ttwo\n"; 2]);

    // A fork copies the session's folder without its links.
    let mut unlink = std::process::Command::new("find");
    assert!(unlink.arg(project.only_copy()).args(["-type", "l", "-delete"]).status().unwrap().success());
    assert_eq!(project.adopt("1-a").await.content, "0 file(s) adopted");

    project.member_runs("1-a", "rm src/a.txt").await;
    project.open("1-a", None).await;
    data(project.as_member("1-a", "read", read).await);
}

#[tokio::test]
async fn a_member_reads_what_was_not_copied_and_cannot_change_it() {
    let project = Project::new();
    for name in ["node_modules/x", "src/node_modules/x", "target/CACHEDIR.TAG", "target/deep/x", "gone/x"] {
        project.write(name, "lent\n");
    }
    fs::create_dir_all(project.path("empty/too")).unwrap();
    std::os::unix::fs::symlink("../src", project.path("node_modules/own")).unwrap();
    std::os::unix::fs::symlink("../../outside", project.path("node_modules/out")).unwrap();
    let command = "rm -r gone; echo mine | tee src/a.txt > target/built; cat src/node_modules/x";
    assert_eq!(project.member_runs("1-a", command).await, "lent\n");

    let read = |path: &str| ("read", json!({"path": path}));
    for ((tool, args), expected) in [
        (read("node_modules/x"), "1\tlent\n"),
        (read("src/node_modules/x"), "1\tlent\n"),
        (read("target/deep/x"), "1\tlent\n"),
        (read("target/built"), "1\tmine\n"),
        (read("node_modules/own/a.txt"), "1\tmine\n"),
        (("glob", json!({"path": "node_modules", "pattern": "x"})), "node_modules/x\n"),
        (("glob", json!({"path": "empty", "pattern": "*"})), ""),
        (("grep", json!({"path": "target/deep", "pattern": "le"})), "target/deep/x:1:lent\n"),
    ] {
        assert_eq!(data(project.as_member("1-a", tool, args).await), expected);
    }
    for ((tool, args), kind, cause) in [
        (read("gone/x"), ErrorKind::BadInput, "does not exist"),
        (read("hard"), ErrorKind::Denied, "hard link"),
        (read("pipe"), ErrorKind::BadInput, "no regular file"),
        (read("node_modules/out/key"), ErrorKind::Denied, "leads out"),
        (("edit", json!({"path": "target/deep/x", "old": "lent", "new": ""})), ErrorKind::Denied, "not copied"),
    ] {
        assert_error(&project.as_member("1-a", tool, args).await, kind, cause);
    }
}

#[tokio::test]
async fn an_adoption_that_dies_within_a_file_leaves_nothing_of_it() {
    if is_in_own_process() {
        let project = Project::new();
        project.member_runs("1-a", "echo a > a; head -c 99999 /dev/zero > b").await;
        // The system kills a process that writes past the limit.
        for (resource, most) in [(Resource::Core, 0), (Resource::Fsize, 50_000)] {
            setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) }).unwrap();
        }
        project.adopt("1-a").await;
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut test = own_process("copies::an_adoption_that_dies_within_a_file_leaves_nothing_of_it");
    assert_eq!(test.env("TMPDIR", folder.path()).output().unwrap().status.signal(), Some(libc::SIGXFSZ));
    let workdir =
        folder.path().read_dir().unwrap().flatten().find(|workdir| workdir.path().join("work/a").exists()).unwrap();
    let names: Vec<_> =
        workdir.path().join("work").read_dir().unwrap().flatten().map(|file| file.file_name()).collect();
    assert!(names.iter().all(|name| name != "b" && !name.to_string_lossy().starts_with(".clip")), "{names:?}");
}

#[tokio::test]
async fn adopting_again_finishes_the_work_and_clears_what_was_left() {
    let project = Project::new();
    project.member_runs("1-a", "echo m | tee a > b").await;
    // As if the process had died just before it renamed the second file.
    let session = blake3::hash(project.context().folder().as_os_str().as_encoded_bytes());
    let leftover = format!(".clipwright-{:.16}", blake3::keyed_hash(session.as_bytes(), b"b").to_hex());
    ["a", &leftover].iter().for_each(|name| project.write(name, "m\n"));
    assert_eq!(data(project.adopt("1-a").await), "wrote b");
    assert!(!project.path(&leftover).exists());
}
