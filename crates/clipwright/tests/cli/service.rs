//! `clipwright serve` in a child process, and a client for it.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use crate::workdir::Workdir;

pub const TOKEN: &str = "the-owners-token";

/// Killed when it is dropped.
pub struct Served {
    child: Child,
    pub owner: Client,
    /// What it prints after its first line.
    pub out: BufReader<std::process::ChildStdout>,
}

#[derive(Clone)]
pub struct Client {
    /// Without a slash at its end.
    pub url: String,
    pub headers: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
    pub json: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    pub id: Option<String>,
    pub name: String,
    pub data: Value,
}

impl Workdir {
    pub fn serve(&self, args: &[&str]) -> Served {
        Served::start(self.command(&[&["serve"], args].concat()).env("CLIPWRIGHT_TOKEN", TOKEN))
    }
}

impl Served {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.env("CLIPWRIGHT_LISTEN", "127.0.0.1:0").stdout(Stdio::piped()).spawn().unwrap();
        let (mut out, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        out.read_line(&mut line).unwrap();
        let url = line.strip_prefix("Listening on ").unwrap().trim_end().trim_end_matches('/');
        Self { child, owner: Client::of(url).with_token(TOKEN), out }
    }

    /// Adds the user if need be, and gives them a new token.
    pub fn user(&self, name: &str, limits: Value, rights: &[&str]) -> Client {
        self.owner.send("PUT", &format!("users/{name}"), limits.to_string().as_bytes()).with_status(200);
        let made =
            self.owner.post(&format!("users/{name}/tokens"), serde_json::json!({"rights": rights})).with_status(201);
        self.owner.with_token(made["token"].as_str().unwrap())
    }

    pub fn terminate(&self) {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
    }

    pub fn exit_code(mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A route that starts with a slash is a whole path. Any other lies under `/api/v1/`.
impl Client {
    pub fn of(url: &str) -> Self {
        Self { url: url.to_owned(), headers: Vec::new() }
    }

    pub fn with(&self, name: &str, value: &str) -> Self {
        let others = self.headers.iter().filter(|(other, _)| other != name).cloned();
        Self { url: self.url.clone(), headers: others.chain([(name.to_owned(), value.to_owned())]).collect() }
    }

    pub fn with_token(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub fn get(&self, route: &str) -> Reply {
        self.send("GET", route, b"")
    }

    pub fn post(&self, route: &str, body: Value) -> Reply {
        self.send("POST", route, body.to_string().as_bytes())
    }

    pub fn delete(&self, route: &str) -> Reply {
        self.send("DELETE", route, b"")
    }

    pub fn send(&self, method: &str, route: &str, body: &[u8]) -> Reply {
        let ((head, body), mut bytes) = (self.open(method, route, body).into_parts(), Vec::new());
        body.into_reader().read_to_end(&mut bytes).unwrap();
        let json = serde_json::from_slice(&bytes).unwrap_or_default();
        Reply { status: head.status.as_u16(), headers: head.headers, json, bytes }
    }

    /// A GET if the body is null. It ends where the connection does.
    pub fn stream(&self, route: &str, body: Value) -> impl Iterator<Item = Frame> + use<> {
        let response = match body {
            Value::Null => self.open("GET", route, b""),
            body => self.open("POST", route, body.to_string().as_bytes()),
        };
        assert_eq!(response.headers()["content-type"], "text/event-stream", "{}", response.status());
        let (mut id, mut name) = (None, String::new());
        BufReader::new(response.into_body().into_reader()).lines().map_while(Result::ok).filter_map(move |line| {
            match line.split_once(": ")? {
                ("id", value) => id = Some(value.to_owned()),
                ("event", value) => value.clone_into(&mut name),
                (_, data) => {
                    return Some(Frame {
                        id: id.take(),
                        name: name.clone(),
                        data: serde_json::from_str(data).unwrap(),
                    });
                }
            }
            None
        })
    }

    /// The session, once it has this status.
    #[track_caller]
    pub fn awaited(&self, session: &Value, status: &str) -> Value {
        let route = format!("agent/sessions/{}", session.as_str().unwrap());
        eventually(|| Some(self.get(&route).json).filter(|view| view["status"] == status))
    }

    fn open(&self, method: &str, route: &str, body: &[u8]) -> ureq::http::Response<ureq::Body> {
        let url = format!("{}{}{route}", self.url, if route.starts_with('/') { "" } else { "/api/v1/" });
        let request = Request::builder().method(method).uri(url);
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(Duration::from_secs(300))).build().new_agent();
        agent.run(request.body(body).unwrap()).unwrap()
    }
}

impl Reply {
    #[track_caller]
    pub fn with_status(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", String::from_utf8_lossy(&self.bytes));
        self.json
    }

    /// It is a problem with this status, whose detail holds `part`.
    #[track_caller]
    pub fn refused(&self, status: u16, part: &str) {
        assert_eq!((self.status, &self.json["status"]), (status, &status.into()), "{}", self.json);
        assert_eq!(self.headers["content-type"], "application/problem+json");
        assert!(self.json["detail"].as_str().unwrap().contains(part), "{}", self.json);
    }
}

#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(120), "it never came about");
        std::thread::sleep(Duration::from_millis(25));
    }
}
