//! Secrets that Git has stored, or is told to ignore.

use std::process::Command;

use clipwright_harness::ErrorKind;
use serde_json::{Value, json};

use crate::project::Project;
use crate::{assert_error, call_one};

/// Every secret holds this.
const SECRET: &str = "hunter";
const HISTORY: &str = r#"
    commit() { git add -A; git commit -qm "$1"; }
    git init -q -b main ../library && (cd ../library && echo hunter-sub > .env && echo lib > lib.txt && commit library)
    rm -r .git vendor pipe hard up absolute dangling loop to-home to-hooks && git init -q -b main
    echo state/ > .gitignore
    echo hunter-first > .env; echo hunter-once > 'src/old key.pem'; echo hunter-late > local.yaml; commit first
    echo hunter-second > .env; git mv 'src/old key.pem' src/renamed; echo three >> src/a.txt; commit second
    git rm -q src/renamed; git rm -q --cached local.yaml; echo local.yaml >> .gitignore
    git -c protocol.file.allow=always submodule -q add ../library library; commit third
    echo hunter-stashed > .env; echo hunter-untracked > new.key; git stash -qu
    git gc -q
    echo hunter-dangling > dropped.txt; git add dropped.txt; git rm -qf dropped.txt
    echo hunter-staged > staged.env; git add staged.env
    git clone -q --bare . backup.git; git -C backup.git remote set-url origin https://me:hunter-bare@git.test/a
    echo backup.git >> .git/info/exclude
    git remote add origin https://me:hunter-url@git.test/a; git config http.extraheader 'Authorization: hunter-header'
    mkdir .git/lfs; echo hunter-lfs > .git/lfs/object
    echo four >> src/a.txt"#;

fn prepare(project: &Project, script: &str) {
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(project.path("")).env("GIT_CONFIG_GLOBAL", "/dev/null");
    for role in ["AUTHOR", "COMMITTER"] {
        shell.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
    }
    let ran = shell.output().unwrap();
    assert!(ran.status.success(), "{ran:?}");
}

fn shell(command: &str) -> (&'static str, Value) {
    ("shell", json!({"command": command}))
}

async fn seen(project: &Project, (tool, args): (&str, Value)) -> String {
    project.call(tool, args).await.text()
}

#[tokio::test]
async fn no_way_of_reading_a_repository_shows_a_secret() {
    let every_object = "cat-file --batch-all-objects --batch";
    let calls = [
        shell("git show HEAD:.env"),
        shell("git --no-replace-objects show HEAD~2:local.yaml"),
        shell("git log -p --text --all"),
        shell("git stash show -pu"),
        shell("git diff --cached --text"),
        shell("git grep -h '' $(git rev-list --all)"),
        shell("git archive HEAD | tar xO .env"),
        shell(&format!("git --no-replace-objects {every_object} | grep -a hunter")),
        shell(&format!("git -C library {every_object} | grep -a hunter")),
        shell("git config --list"),
        shell("cat .git/lfs/object"),
    ];
    let (guarded, open) = (Project::new(), Project::with(json!({"hide": [], "hide_ignored": false})));
    for (project, is_shown) in [(&guarded, false), (&open, true)] {
        prepare(project, HISTORY);
        for call in calls.clone() {
            let text = seen(project, call.clone()).await;
            assert_eq!(text.contains(SECRET), is_shown, "{call:?}: {text}");
        }
    }

    let everything =
        format!("for at in . library backup.git; do git -C $at {every_object}; git -C $at config -l; done");
    let writing = json!({"command": format!("{everything} | grep -a -e hunter -e three"), "write": true});
    let member = guarded.context().on_branch("1-a");
    for context in [guarded.context(), member] {
        let text = call_one(&guarded.tools, "shell", writing.clone(), context).await.text();
        assert!(text.contains("three") && !text.contains(SECRET), "{text}");
    }
    prepare(&guarded, "rm .git/info/exclude");
    assert!(!seen(&guarded, ("grep", json!({"pattern": SECRET}))).await.contains("hunter-"));
    for path in [".git/config", ".git/lfs/object", "backup.git/config"] {
        assert_error(&guarded.call("read", json!({"path": path})).await, ErrorKind::Denied, "Git's own");
    }
}

#[tokio::test]
async fn git_still_tells_all_else_and_follows_the_repository() {
    let project = Project::new();
    prepare(&project, HISTORY);
    for (command, expected) in [
        ("git status --short", " M src/a.txt\nA  staged.env\n"),
        ("git log --format=%s", "third\nsecond\nfirst\n"),
        ("git log -p | grep -e '^+three' -e fatal", "+three\n"),
        ("git diff | grep '^+f'", "+four\n"),
        ("git stash list | wc -l; git remote get-url origin", "1\nhttps://git.test/a\n"),
        ("git -C library show HEAD:lib.txt", "lib\n"),
    ] {
        let text = seen(&project, shell(command)).await;
        assert!(text.starts_with("exit status 0") && text.split_once('\n').unwrap().1 == expected, "{command}: {text}");
    }
    prepare(&project, "git commit -qam fourth");
    assert!(seen(&project, shell("git show")).await.contains("+four"));
    prepare(&project, "echo a.txt >> .gitignore");
    assert!(!seen(&project, shell("git show")).await.contains("+four"));

    prepare(&project, "echo damaged > .git/index");
    let text = seen(&project, shell("ls -A .git")).await;
    assert!(text.contains(".git looks empty") && !text.contains("objects"), "{text}");
}

#[tokio::test]
async fn tools_that_run_unasked_show_nothing_that_git_ignores() {
    let files = r"
        mkdir -p private src/deep node_modules/left .git/info
        printf '\357\273\277local.yaml\r\n/private/\nnode_modules\n*.cfg\n!kept.cfg\n.env*\n' > .gitignore
        echo '*.token' > src/.gitignore; echo notes.txt > .git/info/exclude
        for file in local.yaml private/list src/deep/a.token src/b.cfg notes.txt .npmrc; do echo hunter > $file; done
        for file in src/kept.cfg a.token node_modules/left/index.js .env.example; do echo visible > $file; done
        ln -s private/list linked";
    let (project, nested) = (Project::new(), Project::with(json!({"root": "../work/src"})));
    for project in [&project, &nested] {
        prepare(project, files);
        let found = seen(project, ("grep", json!({"pattern": "hunter|visible"}))).await;
        let printed = seen(project, shell("grep -rs -D skip -e hunter -e visible .; cat linked")).await;
        for text in [found, printed] {
            assert!(text.contains("kept.cfg") && !text.contains(SECRET), "{text}");
        }
    }
    assert!(!seen(&project, ("glob", json!({"pattern": "*"}))).await.contains("private"));
    for path in ["local.yaml", "private/list", "linked", "src/deep/a.token"] {
        for (tool, args) in [("read", json!({"path": path})), ("grep", json!({"pattern": "", "path": path}))] {
            for context in [project.context(), project.context().on_branch("1-a")] {
                let result = call_one(&project.tools, tool, args.clone(), context).await;
                assert_error(&result, ErrorKind::Denied, "ignored by Git");
            }
        }
    }
    for path in ["a.token", "node_modules/left/index.js", ".env.example"] {
        for call in [("read", json!({"path": path})), shell(&format!("cat {path}"))] {
            assert!(seen(&project, call).await.contains("visible"), "{path}");
        }
    }
    for path in ["local.yaml", "private/list", "linked"] {
        let changes =
            [("write", json!({"path": path, "content": "x"})), ("edit", json!({"path": path, "old": "h", "new": "x"}))];
        for (tool, args) in changes {
            assert_error(&project.call(tool, args).await, ErrorKind::Denied, "ignored by Git");
            assert_eq!(project.text(path), "hunter\n");
        }
    }
    assert_eq!(project.call("write", json!({"path": "new.cfg", "content": "x"})).await.error, None);
    assert!(seen(&project, shell("cat local.yaml")).await.contains("ignored by Git: local.yaml"));
    // A build needs its ignored files, and the user is asked first.
    let build = json!({"command": "echo made >> private/list; cat private/list", "write": true});
    assert_eq!(seen(&project, ("shell", build)).await, "exit status 0\nhunter\nmade\n");
}
