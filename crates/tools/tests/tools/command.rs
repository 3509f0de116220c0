use std::fs::{Permissions, set_permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use clipwright_harness::ErrorKind::{Failed, Unavailable};
use serde_json::json;

use crate::{ENFORCING_LEVELS, SECRET_VARIABLE, Workdir, assert_error, data};

#[tokio::test]
async fn large_input_and_output_pass_without_stalling() {
    let args = json!({"text": "茶".repeat(2_000_000)});
    for level in ["checked", "confined", "container"] {
        let script = "head -c 3000000 /dev/zero >&2; cat";
        let params = json!({"command": ["sh", "-c", script], "safety": {"level": level}});
        assert!(data(Workdir::new().run(params, args.clone()).await) == args);
    }
    assert_eq!(data(Workdir::new().run(json!({"command": ["echo", "$HOME; *"]}), args).await), "$HOME; *\n");
}

#[tokio::test]
async fn endless_output_is_stopped() {
    assert_error(&Workdir::new().run(json!({"command": ["yes"]}), json!({})).await, Failed, "over 32 MiB");
}

#[tokio::test]
async fn a_failure_gives_the_end_of_standard_error_without_secrets() {
    let script = format!("seq 200000 >&2; echo bad key ${SECRET_VARIABLE} >&2; exit 3");
    let result =
        Workdir::new().run(json!({"command": ["sh", "-c", script], "env": [SECRET_VARIABLE]}), json!({})).await;
    assert_error(&result, Failed, "exit status: 3");
    assert!(result.content.ends_with("200000 bad key [secret]") && result.content.len() < 1100, "{}", result.content);
}

#[tokio::test]
async fn the_environment_holds_only_what_was_named() {
    for level in ["checked", "confined", "container"] {
        let params = json!({"command": ["env"], "env": [SECRET_VARIABLE], "safety": {"level": level}});
        let printed = data(Workdir::new().run(params, json!({})).await);
        // Bubblewrap adds PWD.
        let mut lines: Vec<_> = printed.as_str().unwrap().lines().filter(|line| !line.starts_with("PWD=")).collect();
        lines.sort_unstable();
        let given = ["CARGO_PKG_DESCRIPTION=[secret]", "CLIPWRIGHT_IDEMPOTENCY_KEY=s1-7", "CLIPWRIGHT_USER=小明 100%"];
        assert_eq!(lines[..3], given);
        let rest: Vec<_> = lines[3..].iter().map(|line| line.split_once('=').unwrap().0).collect();
        assert_eq!(rest, ["HOME", "LANG", "PATH", "TMPDIR"]);
    }
}

#[test]
fn the_home_folder_is_private_and_removed() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let printed = data(runtime.block_on(Workdir::new().bash("touch ~/file && stat --printf '%a %n' ~", &json!({}))));
    drop(runtime);
    let (mode, home) = printed.as_str().unwrap().split_once(' ').unwrap();
    assert_eq!((mode, std::fs::exists(home).unwrap()), ("700", false));
}

#[tokio::test]
async fn what_the_machine_lacks_is_named() {
    let cases = [
        (json!({"command": ["no-such-program"]}), "not on PATH"),
        (json!({"command": ["./private"]}), "not an executable file"),
        (json!({"command": ["true"], "env": ["NO_SUCH_VARIABLE"]}), "NO_SUCH_VARIABLE"),
        (json!({"command": ["true"], "safety": {"write": ["nowhere"]}}), "nowhere"),
    ];
    for (params, part) in cases {
        assert_error(&Workdir::new().run(params, json!({})).await, Unavailable, part);
    }
}

#[tokio::test]
async fn a_script_reaches_its_interpreter_and_the_files_in_its_command() {
    let workdir = Workdir::new();
    workdir.write("installed/lib/greeting", "hello ");
    workdir.write("agent/venv/lib/package", "from ");
    std::fs::create_dir(workdir.path("installed/bin")).unwrap();
    std::fs::create_dir(workdir.path("agent/venv/bin")).unwrap();
    // Another process writes the executables: a fork in another test could inherit our open file and keep them busy.
    let script = format!(
        "#!{}\ncat ../installed/lib/greeting venv/lib/package ${{1#*=}}",
        workdir.path("agent/venv/bin/sh").display()
    );
    workdir.write("agent/source", &script);
    let copy = std::process::Command::new("sh")
        .args(["-c", "cp /bin/sh installed/bin/sh && cp agent/source agent/tool"])
        .current_dir(&workdir.root)
        .status();
    assert!(copy.unwrap().success());
    symlink(workdir.path("installed/bin/sh"), workdir.path("agent/venv/bin/sh")).unwrap();
    set_permissions(workdir.path("agent/tool"), Permissions::from_mode(0o755)).unwrap();
    for level in ENFORCING_LEVELS {
        let params = json!({"command": ["./tool", "--table=data/table"], "safety": {"level": level}});
        assert_eq!(data(workdir.run(params, json!({})).await), "hello from agent/data/table");
    }
}
