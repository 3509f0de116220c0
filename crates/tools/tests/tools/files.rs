//! The file tools of a workspace.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::sync::atomic::{AtomicBool, Ordering};

use clipwright_harness::ErrorKind::{BadInput, Denied};
use clipwright_harness::{Effect, Tool};
use serde_json::{Value, json};

use crate::project::{PRIVATE, Project};
use crate::{assert_error, data};

fn every_call_on(path: &str) -> [(&'static str, Value); 5] {
    [
        ("write", json!({"path": path, "content": "x"})),
        ("edit", json!({"path": path, "old": "c", "new": "x"})),
        ("read", json!({"path": path})),
        ("grep", json!({"path": path, "pattern": "."})),
        ("glob", json!({"path": path, "pattern": "*"})),
    ]
}

#[tokio::test]
async fn no_path_leads_out_or_into_what_is_protected() {
    let project = Project::new();
    let (before, absolute) = (project.everything(), project.workdir.path("outside/key").display().to_string());
    let (all, opening, changing) = (5, 4, 2);
    for (path, calls, kind, why) in [
        ("..", all, Denied, "leads out"),
        ("../outside/key", all, Denied, "leads out"),
        ("src/../../outside/key", all, Denied, "leads out"),
        ("missing/../../outside/new/file", all, Denied, "leads out"),
        ("../work-beside/file", all, Denied, "leads out"),
        (&absolute, all, Denied, "leads out"),
        ("up/key", all, Denied, "leads out"),
        ("up/new/file", all, Denied, "leads out"),
        ("up/../private", all, Denied, "leads out"),
        ("absolute", all, Denied, "leads out"),
        ("dangling", all, Denied, "leads out"),
        ("loop", all, BadInput, "loop"),
        ("state/home/log", all, Denied, "home"),
        ("state/home/new", all, Denied, "home"),
        ("to-home/log", all, Denied, "home"),
        ("hard", opening, Denied, "hard link"),
        ("pipe", opening, BadInput, "no regular file"),
        ("a\0b", all, BadInput, ""),
        (".git/config", changing, Denied, ".git"),
        (".git/hooks/pre-commit", changing, Denied, ".git"),
        (".GIT/config", changing, Denied, ".git"),
        ("to-hooks/pre-commit", changing, Denied, ".git"),
        ("vendor/.git/config", changing, Denied, ".git"),
        ("src/.git", changing, Denied, ".git"),
    ] {
        for (tool, args) in every_call_on(path).into_iter().take(calls) {
            assert_error(&project.call(tool, args).await, kind, why);
        }
    }
    assert_error(&project.call("glob", json!({"pattern": "../*"})).await, Denied, "cannot leave");
    assert_eq!(data(project.call("grep", json!({"pattern": PRIVATE})).await), "");
    assert_eq!(data(project.call("glob", json!({"pattern": "{key,log}"})).await), "");
    assert_eq!(project.everything(), before);

    let in_home = Project::with(json!({"root": "../work/state/home/session"}));
    assert_error(&in_home.call("glob", json!({"pattern": "*"})).await, Denied, "home");
}

#[tokio::test]
async fn a_link_that_is_swapped_in_meanwhile_leads_nowhere() {
    for (target, name) in [("../outside", "key"), ("state/home", "log")] {
        let project = Project::new();
        project.write(&format!("folder/{name}"), "public");
        symlink(target, project.path("link")).unwrap();
        let [folder, link, door] = ["folder", "link", "door"].map(|name| project.path(name));
        let is_done = std::sync::Arc::new(AtomicBool::new(false));
        let swapper = std::thread::spawn({
            let is_done = is_done.clone();
            move || {
                for each in [folder, link].iter().cycle().take_while(|_| !is_done.load(Ordering::Relaxed)) {
                    // A write may have made a folder in the gap.
                    if fs::rename(each, &door).is_err() || fs::rename(&door, each).is_err() {
                        let _ = fs::remove_dir_all(&door);
                    }
                }
            }
        });
        let mut seen = String::new();
        for _ in 0..150 {
            for (tool, args) in every_call_on(&format!("door/{name}")).into_iter().skip(1) {
                seen += &project.call(tool, args).await.text();
            }
        }
        is_done.store(true, Ordering::Relaxed);
        swapper.join().unwrap();
        assert!(!seen.contains(PRIVATE));
        assert_eq!(project.text(&format!("{target}/{name}")).trim(), PRIVATE);
    }
}

#[tokio::test]
async fn an_edit_changes_only_its_piece() {
    let project = Project::new();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let gbk = |text: &str| encoding_rs::GBK.encode(text).0.into_owned();
    let plain = |text: &str| text.as_bytes().to_vec();
    for (before, after) in [
        (plain("a\nb\nc"), plain("a\nB\n+\nC")),
        (plain("\u{feff}a\r\nb\r\nc\r\n"), plain("\u{feff}a\r\nB\r\n+\r\nC\r\n")),
        (plain("a\r\na\nb\r\nc\nd\r\n"), plain("a\r\na\nB\r\n+\r\nC\nd\r\n")),
        (plain("a\rb\rc\r"), plain("a\rB\r+\rC\r")),
        (utf16("\u{feff}你好\r\nb\r\nc"), utf16("\u{feff}你好\r\nB\r\n+\r\nC")),
        (gbk("这是一个中文的文件\nb\nc"), gbk("这是一个中文的文件\nB\n+\nC")),
        (b"un caf\xe9\nb\nc".to_vec(), b"un caf\xe9\nB\n+\nC".to_vec()),
    ] {
        fs::write(project.path("file"), before).unwrap();
        fs::set_permissions(project.path("file"), fs::Permissions::from_mode(0o767)).unwrap();
        data(project.call("edit", json!({"path": "file", "old": "b\nc", "new": "B\n+\nC"})).await);
        assert_eq!(fs::read(project.path("file")).unwrap(), after);
        assert_eq!(project.path("file").metadata().unwrap().permissions().mode() & 0o777, 0o767);
    }
    project.write("file", "\u{feff}old\r\n");
    data(project.call("write", json!({"path": "file", "content": "x\ny\n"})).await);
    assert_eq!(project.text("file"), "\u{feff}x\r\ny\r\n");
    data(project.call("write", json!({"path": project.path("new/深/file"), "content": "x\n"})).await);
    assert_eq!(project.text("new/深/file"), "x\n");
    data(project.call("edit", json!({"path": "to-a", "old": "one", "new": "1"})).await);
    assert!(project.path("to-a").is_symlink() && project.text("src/a.txt") == "1\ntwo\n");

    let linked = Project::with(json!({"hard_links": true}));
    data(linked.call("edit", json!({"path": "hard", "old": PRIVATE, "new": "x"})).await);
    assert_eq!([linked.text("hard"), linked.text("../outside/shared")], ["x\n", "classified\n"]);
}

#[tokio::test]
async fn a_call_that_cannot_be_served_says_why_and_changes_nothing() {
    let project = Project::new();
    project.write("twice", "aaa\nb\n");
    project.write("binary", "PNG\0\0");
    project.write("locked", "a");
    project.write("large", &"a".repeat((16 << 20) + 1));
    fs::set_permissions(project.path("locked"), fs::Permissions::from_mode(0o444)).unwrap();
    fs::write(project.path("latin"), b"un caf\xe9 noir").unwrap();
    fs::write(project.path("damaged"), b"\xef\xbb\xbfa\xff").unwrap();
    let (before, edit) = (project.everything(), |path: &str, old: &str| json!({"path": path, "old": old, "new": "字"}));
    for (tool, args, kind, why) in [
        ("edit", edit("twice", "aa"), BadInput, "more than once"),
        ("edit", edit("twice", "c"), BadInput, "is not in"),
        ("edit", edit("twice", ""), BadInput, "must hold"),
        ("edit", edit("locked", "a"), Denied, "read-only"),
        ("edit", edit("latin", "noir"), BadInput, "lacks"),
        ("edit", edit("damaged", "a"), BadInput, "not valid UTF-8"),
        ("edit", edit("new/file", "a"), BadInput, "does not exist"),
        ("write", json!({"path": "binary", "content": ""}), BadInput, "binary"),
        ("write", json!({"path": "src", "content": ""}), BadInput, "folder"),
        ("read", json!({"path": "binary"}), BadInput, "binary"),
        ("read", json!({"path": "large"}), BadInput, "16 MiB"),
        ("read", json!({"path": "twice", "start_line": 3}), BadInput, "lines 1 to 2"),
        ("grep", json!({"pattern": "("}), BadInput, "unclosed group"),
        ("glob", json!({"pattern": "["}), BadInput, "no glob"),
    ] {
        assert_error(&project.call(tool, args).await, kind, why);
    }
    assert!(project.everything() == before);
}

#[tokio::test]
async fn reading_and_searching_are_ordered_and_bounded() {
    let project = Project::new();
    project.write("src/deep/b.txt", &format!("Two\r\n{}two", "字".repeat(3000)));
    project.write("many", &"line\n".repeat(2500));
    for name in ["node_modules/c.txt", "target/d.txt", "target/CACHEDIR.TAG"] {
        project.write(name, "two");
    }
    for (tool, args, part) in [
        ("read", json!({"path": "src/a.txt", "start_line": 2, "end_line": 9}), "lines 2 to 2 of 2\n2\ttwo\n"),
        ("read", json!({"path": "many"}), "lines 1 to 2000 of 2500; go on with start_line 2001\n"),
        ("read", json!({"path": "src/deep/b.txt"}), "字… [1003 more characters]\n"),
        ("glob", json!({"pattern": "*.txt"}), "2 path(s)\nsrc/a.txt\nsrc/deep/b.txt\n"),
        ("glob", json!({"pattern": "./*.txt", "path": "src"}), "1 path(s)\nsrc/a.txt\n"),
        ("glob", json!({"pattern": "node*"}), "1 path(s)\nnode_modules/\n"),
        ("grep", json!({"pattern": "^two$", "ignore_case": true}), "\nsrc/a.txt:2:two\nsrc/deep/b.txt:1:Two\n"),
        ("grep", json!({"pattern": "two", "glob": "b.*"}), "字two\n"),
        ("grep", json!({"pattern": "two"}), "2 matching line(s); 1 file(s) were not searched, such as hard"),
        ("grep", json!({"pattern": "two", "path": "node_modules"}), "\nnode_modules/c.txt:1:two\n"),
        ("grep", json!({"pattern": "line", "path": "many"}), "200 matching line(s), and there are more"),
    ] {
        let text = project.call(tool, args).await.text();
        assert!(text.contains(part), "{text:.500} lacks {part}");
    }
}

#[test]
fn only_calls_that_change_nothing_count_as_reading() {
    let effects = |params, args: Value| {
        let tools = Project::with(params).tools;
        let reading = tools.iter().filter(|tool| tool.effect(&args) == Effect::Reads).map(|tool| tool.spec().name);
        (reading.collect::<Vec<_>>().join(" "), tools.len())
    };
    assert_eq!(effects(json!({}), json!({})), ("read glob grep shell".to_owned(), 7));
    assert_eq!(effects(json!({}), json!({"write": true})).0, "read glob grep");
    assert_eq!(effects(json!({}), json!({"network": true})).0, "read glob grep");
    assert_eq!(effects(json!({"read_only": true, "shell": {"enabled": false}}), json!({})).1, 3);
}
