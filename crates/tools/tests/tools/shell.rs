//! The shell of a workspace.

use std::time::Duration;

use clipwright_harness::ErrorKind;
use serde_json::json;
use tokio::io::AsyncReadExt;

use crate::project::{PRIVATE, Project};
use crate::server::{Server, reply};
use crate::{SECRET, assert_error, data};

#[tokio::test]
async fn a_command_reaches_only_what_its_call_allows() {
    let (project, server) = (Project::new(), Server::answering([reply(200, PRIVATE)]).await);
    let connect = format!("exec 3<>/dev/tcp/{}", server.url.trim_start_matches("http://").replace(':', "/"));
    let never = [
        "cat ../outside/key",
        "cat up/key",
        "cat absolute",
        "cat state/home/log",
        "cat to-home/log",
        "echo x > ../new",
        "echo x > dangling",
        "echo x > state/home/new",
        "mv state moved",
        "mv state/home state/moved",
        "echo x >> .git/config",
        "echo x > to-hooks/pre-commit",
        "echo x >> vendor/.git/config",
        "ln .git/config linked",
        "mv .git moved",
        &connect,
    ];
    let only_in_writing =
        ["echo x > new", "echo x >> src/a.txt", "rm src/a.txt", "chmod 0 src/a.txt", "touch src/a.txt"];
    let refused = never.iter().flat_map(|command| [(command, false), (command, true)]);
    let before = project.everything();
    for (command, write) in refused.chain(only_in_writing.iter().map(|command| (command, false))) {
        let text = project.call("shell", json!({"command": command, "write": write})).await.text();
        assert!(text.starts_with("exit status 1\n") && !text.contains(PRIVATE), "{command}: {text}");
        assert!(project.everything() == before, "{command}");
    }
    let allowed = json!({"command": "echo x > new && mv new state/new", "write": true});
    assert_eq!(project.call("shell", allowed.clone()).await.content, "exit status 0");
    assert_eq!(project.text("state/new"), "x\n");

    let online = json!({"command": connect, "network": true});
    assert_error(&project.call("shell", online).await, ErrorKind::Denied, "does not allow");
    assert_error(
        &Project::with(json!({"read_only": true})).call("shell", allowed).await,
        ErrorKind::Denied,
        "not allow",
    );
    let online = json!({"command": format!("{connect}; printf 'GET /\\r\\n\\r\\n' >&3; cat <&3"), "network": true});
    let text = Project::with(json!({"shell": {"network": true}})).call("shell", online).await.text();
    assert!(text.ends_with(PRIVATE), "{text}");
}

#[tokio::test]
async fn the_status_and_the_ends_of_the_output_are_an_observation() {
    let project = Project::with(json!({"shell": {"read": ["data"], "env": {"COLOUR": "no"}}}));
    let command = "cat to-a; echo $COLOUR >&2; cat ../agent/data/table > $TMPDIR/t; cat ~/t; exit 3";
    let result = project.call("shell", json!({"command": command})).await;
    assert_eq!((result.text().as_str(), &result.error), ("exit status 3\none\ntwo\nno\nagent/data/table", &None));

    let text = project.call("shell", json!({"command": "seq 200000"})).await.text();
    assert!(text.len() < 31_000 && text.contains("\n1\n2\n") && text.ends_with("\n200000\n"));
    assert!(text.contains("[1258895 bytes left out]"));
    let text = project.call("shell", json!({"command": "env; cat /proc/*/environ"})).await.text();
    assert!(text.contains("PATH=") && !text.contains(SECRET), "{text}");
}

#[tokio::test]
async fn no_process_outlives_its_command_or_its_time() {
    for (limit, ending, said) in [("2s", "sleep 100", "stopped after 2s"), ("1m", "", "exit status 0")] {
        let project = Project::with(json!({"shell": {"timeout": limit}}));
        // Each process holds the pipe open, so its end shows that all have gone.
        let mut pipe = tokio::net::unix::pipe::OpenOptions::new().open_receiver(project.path("pipe")).unwrap();
        let command = format!("exec 3> pipe; setsid sleep 100 & echo begun; {ending}");
        let result = project.call("shell", json!({"command": command, "write": true})).await;
        assert!(result.content.starts_with(said), "{result:?}");
        assert_eq!(data(result), "begun\n");
        tokio::time::timeout(Duration::from_secs(60), pipe.read_to_end(&mut Vec::new())).await.unwrap().unwrap();
    }
}

#[tokio::test]
async fn no_tool_reads_a_file_of_secrets_unless_the_agent_file_allows_it() {
    for (params, is_read) in [(json!({}), false), (json!({"hide": ["!*.o"]}), false), (json!({"hide": []}), true)] {
        let project = Project::with(params);
        for (name, text) in [("src/.env", "PASS=hunter2"), ("Server.PEM", "PASS=hunter2"), (".env.example", "PASS=x")] {
            project.write(name, text);
        }
        std::os::unix::fs::symlink("src/.env", project.path("settings")).unwrap();
        for (tool, args) in [
            ("read", json!({"path": "settings"})),
            ("grep", json!({"pattern": "PASS"})),
            ("shell", json!({"command": "cat src/.env Server.PEM settings"})),
            ("shell", json!({"command": "mv src moved; cat moved/.env; mv moved src", "write": true})),
        ] {
            assert_eq!(project.call(tool, args.clone()).await.text().contains("hunter2"), is_read, "{args}");
        }
        assert!(project.call("read", json!({"path": ".env.example"})).await.text().contains("PASS=x"));
    }
}

#[tokio::test]
async fn git_diff_works_beside_a_tracked_file_of_secrets_and_does_not_print_it() {
    let project = Project::new();
    project.write("src/my key.pem", "PASS=hunter2");
    let mut git = std::process::Command::new("sh");
    assert!(git.args(["-c", "git init -q && git add ."]).current_dir(project.path("src")).status().unwrap().success());
    project.write("src/a.txt", "changed");
    let diff = project.call("shell", json!({"command": "git -C src diff"})).await.text();
    assert!(diff.contains("+changed") && !diff.contains("hunter2"), "{diff}");
}
