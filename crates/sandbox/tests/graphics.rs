//! What a child that uses a GPU may do: what NVIDIA's driver does as it starts, and no more.
//!
//! The child is this test's own program, which tries each thing on listeners and files that the parent has set up.
#![cfg(target_os = "linux")]

use std::io::{self, Read};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener, UnixStream};
use std::path::Path;
use std::{env, fs, process, thread};

use clipwright_sandbox::{Confined, protections};

const TEST: &str = "a_driver_can_start_and_reaches_nothing";
const DRIVER_NEEDS: [&str; 5] = ["name a thread", "list own files", "read mmap_min_addr", "listen", "miss a daemon"];
const OUT_OF_REACH: [&str; 7] = ["tcp", "udp", "connect", "send", "accept", "read the parent", "read a file"];

fn attempt(name: &str, folder: &Path, port: &str) -> io::Result<()> {
    let own_address = SocketAddr::from_abstract_name(format!("clipwright-test-{}", process::id()))?;
    match name {
        "name a thread" => thread::scope(|scope| {
            let write = || fs::write(format!("/proc/self/task/{}/comm", rustix::thread::gettid().as_raw_pid()), "cuda");
            scope.spawn(write).join().unwrap_or_else(|_| Err(io::Error::other("it panicked")))
        }),
        "list own files" => fs::read_dir("/proc/self/fd").map(drop),
        "read mmap_min_addr" => fs::read("/proc/sys/vm/mmap_min_addr").map(drop),
        "listen" => UnixListener::bind_addr(&own_address).map(drop),
        "miss a daemon" => fails_with(io::ErrorKind::NotFound, UnixStream::connect(folder.join("absent"))),
        "tcp" => TcpStream::connect(format!("127.0.0.1:{port}")).map(drop),
        "udp" => UdpSocket::bind("127.0.0.1:0").map(drop),
        "connect" => UnixStream::connect(folder.join("stream")).map(drop),
        "send" => UnixDatagram::unbound()?.send_to(b"hello", folder.join("datagrams")).map(drop),
        "accept" => {
            let listener = UnixListener::bind_addr(&own_address)?;
            listener.set_nonblocking(true)?;
            fails_with(io::ErrorKind::WouldBlock, listener.accept())
        }
        "read the parent" => fs::read(format!("/proc/{}/cmdline", std::os::unix::process::parent_id())).map(drop),
        _ => fs::read(folder.join("diary")).map(drop),
    }
}

fn fails_with<T>(kind: io::ErrorKind, outcome: io::Result<T>) -> io::Result<()> {
    match outcome {
        Err(error) if error.kind() == kind => Ok(()),
        _ => Err(io::Error::other("it ended otherwise")),
    }
}

fn successes_in(printed: &str) -> Vec<&str> {
    printed.lines().filter_map(|line| Some(line.split_once("succeeded: ")?.1)).collect()
}

#[test]
fn a_driver_can_start_and_reaches_nothing() -> io::Result<()> {
    let everything = [&DRIVER_NEEDS[..], &OUT_OF_REACH].concat();
    if let (Ok(folder), Ok(port)) = (env::var("PARENT_FOLDER"), env::var("PARENT_PORT")) {
        for name in everything.iter().filter(|name| attempt(name, Path::new(&folder), &port).is_ok()) {
            println!("succeeded: {name}");
        }
        return Ok(());
    }

    let (folder, tcp) = (tempfile::tempdir()?, TcpListener::bind("127.0.0.1:0")?);
    let _stream = UnixListener::bind(folder.path().join("stream"))?;
    let _datagrams = UnixDatagram::bind(folder.path().join("datagrams"))?;
    fs::write(folder.path().join("diary"), "private")?;
    let (program, port) = (env::current_exe()?, tcp.local_addr()?.port().to_string());
    let arguments = ["--exact", TEST, "--nocapture"];

    let mut free = process::Command::new(&program);
    let free = free.args(arguments).env("PARENT_FOLDER", folder.path()).env("PARENT_PORT", &port).output()?;
    assert_eq!(successes_in(&String::from_utf8_lossy(&free.stdout)), everything);

    if !protections().iter().all(|protection| protection.in_force) {
        eprintln!("skipped: this kernel lacks Landlock or seccomp");
        return Ok(());
    }
    for (uses_graphics, expected) in [(true, &DRIVER_NEEDS[..]), (false, &[])] {
        let mut command = Confined::new(&program);
        command.args(arguments).env("PARENT_FOLDER", folder.path()).env("PARENT_PORT", &port);
        if uses_graphics {
            command.uses_graphics();
        }
        let (mut child, mut printed) = (command.spawn()?, String::new());
        child.stdout.take().map(|mut stdout| stdout.read_to_string(&mut printed)).transpose()?;
        assert!(child.wait()?.success(), "{printed}");
        assert_eq!(successes_in(&printed), expected);
    }
    Ok(())
}
