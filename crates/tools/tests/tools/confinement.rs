use std::net::TcpListener;

use clipwright_harness::ErrorKind::{Failed, Unavailable};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use serde_json::json;

use crate::{ENFORCING_LEVELS, Workdir, assert_error, assert_passes, data, is_in_own_process, own_process};

#[tokio::test]
async fn reads_only_its_paths() {
    let workdir = Workdir::new();
    std::os::unix::fs::symlink("../private", workdir.path("agent/data/link")).unwrap();
    for level in ENFORCING_LEVELS {
        let safety = json!({"level": level, "read": ["data"]});
        let allowed = workdir.bash("cat data/table ../attached ../session/note", &safety).await;
        assert_eq!(data(allowed), "agent/data/tableattachedsession/note");
        for script in ["cat ../private", "cat private", "cat data/link"] {
            assert_error(&workdir.bash(script, &safety).await, Failed, "`safety.read`");
            data(workdir.bash(script, &json!({"level": "checked"})).await);
        }
    }
}

#[tokio::test]
async fn is_confined_by_default() {
    assert_error(&Workdir::new().bash("cat private", &json!({})).await, Failed, "Permission denied");
}

#[tokio::test]
async fn writes_only_its_paths() {
    for level in ENFORCING_LEVELS {
        let (workdir, safety) = (Workdir::new(), json!({"level": level, "read": [".", "out/old"], "write": ["out"]}));
        data(workdir.bash("echo draft > $TMPDIR/new && cp $TMPDIR/new out/new && cp out/new out/old", &safety).await);
        assert_eq!(std::fs::read_to_string(workdir.path("agent/out/new")).unwrap(), "draft\n");
        for name in ["data/table", "new", "../attached", "../session/note", "../new"] {
            assert_error(&workdir.bash(&format!("echo spoiled > {name}"), &safety).await, Failed, "`safety.write`");
        }
    }
}

#[tokio::test]
async fn reaches_a_listener_only_with_the_network() {
    let (workdir, listener) = (Workdir::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    listener.set_nonblocking(true).unwrap();
    let script = format!("exec 3<>/dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    for level in ENFORCING_LEVELS {
        assert_error(&workdir.bash(&script, &json!({"level": level})).await, Failed, "`safety.network`");
        assert!(listener.accept().is_err());
        data(workdir.bash(&script, &json!({"level": level, "network": true})).await);
        assert!(listener.accept().is_ok());
    }
}

#[tokio::test]
async fn the_network_does_not_include_local_sockets() {
    let workdir = Workdir::new();
    let _listener = std::os::unix::net::UnixListener::bind(workdir.path("agent/out/service")).unwrap();
    let script = "socket(S, AF_UNIX, SOCK_STREAM, 0) && connect(S, pack_sockaddr_un('out/service')) or die $!";
    let connect = |level| {
        let safety = json!({"level": level, "network": true, "write": ["out"]});
        workdir.run(json!({"command": ["perl", "-MSocket", "-e", script], "safety": safety}), json!({}))
    };
    data(connect("checked").await);
    for level in ENFORCING_LEVELS {
        assert_error(&connect(level).await, Failed, "Permission denied");
    }
}

#[tokio::test]
async fn cannot_pass_or_raise_its_cpu_limit() {
    for level in ENFORCING_LEVELS {
        let safety = json!({"level": level, "cpu_time": "1s"});
        let spin = "ulimit -t unlimited; while ((SECONDS < 60)); do :; done";
        assert_error(&Workdir::new().bash(spin, &safety).await, Failed, "stopped after 1s (`safety.cpu_time`)");
    }
}

#[tokio::test]
async fn cannot_pass_or_raise_its_memory_limit() {
    let (workdir, script) = (Workdir::new(), "ulimit -d unlimited; dd if=/dev/zero of=/dev/null bs=64M count=1");
    for level in ENFORCING_LEVELS {
        data(workdir.bash(script, &json!({"level": level, "memory": "128MiB"})).await);
        let result = workdir.bash(script, &json!({"level": level, "memory": "32MiB"})).await;
        assert_error(&result, Failed, "`safety.memory` is 32MiB");
    }
}

async fn assert_refused(level: &str, remedy: &str) {
    let workdir = Workdir::new();
    let params = json!({"command": ["/bin/sh", "-c", ": > out/ran"], "safety": {"level": level, "write": ["out"]}});
    assert_error(&workdir.run(params, json!({})).await, Unavailable, remedy);
    assert!(!workdir.path("agent/out/ran").exists());
}

#[tokio::test]
async fn refuses_to_run_without_landlock() {
    // To this thread and those that it starts, the kernel now seems to lack it.
    let absent = SeccompAction::Errno(libc::ENOSYS.cast_unsigned());
    let calls = [(libc::SYS_landlock_create_ruleset, Vec::new())].into();
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, absent, std::env::consts::ARCH.try_into().unwrap());
    seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
    assert_refused("confined", "Landlock is not available").await;
}

#[tokio::test]
async fn refuses_to_run_without_a_working_bubblewrap() {
    if is_in_own_process() {
        assert_refused("container", "install bubblewrap").await;
        assert!(!clipwright_sandbox::container_protection().in_force);
        let folder = std::path::PathBuf::from(std::env::var_os("PATH").unwrap());
        std::os::unix::fs::symlink("/bin/false", folder.join("bwrap")).unwrap();
        return assert_refused("container", "user namespaces").await;
    }
    assert!(clipwright_sandbox::container_protection().in_force);
    let empty = tempfile::tempdir().unwrap();
    assert_passes(own_process("confinement::refuses_to_run_without_a_working_bubblewrap").env("PATH", empty.path()));
}
