//! Team members' copies of a workspace, and their adoption.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use clipwright_harness::{ErrorKind, ToolResult};
use serde_json::{Value, json};

use crate::project::{PRIVATE, Project};
use crate::{assert_error, call_one, data};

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
