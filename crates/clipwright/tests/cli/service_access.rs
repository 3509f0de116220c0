//! Who may reach what through the service.

use std::io::BufRead;
use std::os::unix::fs::{PermissionsExt, symlink};

use clipwright::server::{Service, Settings, Telemetry};
use clipwright::{Catalogue, Config};
use serde_json::{Value, json};

use crate::backend::Backend;
use crate::service::{Client, Served, TOKEN, eventually};
use crate::service_runs::at;
use crate::workdir::Workdir;

const AGENT: [&str; 2] = ["--config", "agent.yaml"];

/// The files under the home whose name or content holds this text.
fn traces(workdir: &Workdir, text: &str) -> Vec<std::path::PathBuf> {
    let paths = walkdir::WalkDir::new(workdir.path("home")).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let holds = |bytes: &[u8]| bytes.windows(text.len()).any(|part| part == text.as_bytes());
    paths
        .filter(|path| holds(path.as_os_str().as_encoded_bytes()) || holds(&std::fs::read(path).unwrap_or_default()))
        .collect()
}

#[test]
fn every_route_but_health_needs_the_token_that_the_first_start_made() {
    let workdir = Workdir::new();
    let mut served = Served::start(&mut workdir.command(&["serve"]));
    let token = (&mut served.out).lines().next().unwrap().unwrap().strip_prefix("Token: ").unwrap().to_owned();
    assert_eq!(workdir.path("home/service/token").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    workdir.run(&["serve", "--listen", "0"]).refused(2, &["another service"]);
    drop(served);

    let mut served = Served::start(&mut workdir.command(&["serve"]));
    assert!(!(&mut served.out).lines().next().unwrap().unwrap().contains(&token));
    let (owner, stranger) = (served.owner.with_token(&token), Client::of(&served.owner.url));
    let document = owner.get("openapi.json").with_status(200);
    let mut routes = vec![("/mcp".to_owned(), "POST".to_owned())];
    for (path, methods) in document["paths"].as_object().unwrap().iter().filter(|(path, _)| !path.ends_with("health")) {
        routes.extend(
            methods.as_object().unwrap().keys().map(|method| (path.replace(['{', '}'], ""), method.to_uppercase())),
        );
    }
    assert!(routes.len() > 30);
    for (path, method) in routes {
        stranger.send(&method, &path, b"").refused(401, "token");
        served.owner.send(&method, &path, b"").refused(401, "token");
    }
    assert_eq!(stranger.get("health").with_status(200)["status"], "ok");
    owner.with("host", "rebound.test").get("me").refused(403, "rebound.test");
    for origin in ["http://other.test", "http://127.0.0.1:1", "null"] {
        owner.with("origin", origin).get("me").refused(403, origin);
    }
    owner.with("origin", &owner.url).get("me").with_status(200);
    owner.get("nothing").refused(404, "not found");
    owner.get("agent/run").refused(405, "not allowed");
    owner.post("agent/run", json!({"input": "x", "file": []})).refused(400, "`file`");
    owner.post("agent/run", json!({"input": "x".repeat(1 << 20)})).refused(413, "1048576");
}

#[test]
fn one_user_cannot_reach_anothers_session_or_file_and_removal_leaves_no_trace() {
    let workdir = Workdir::with_card();
    let served = workdir.serve(&[]);
    let [ann, bob] = ["annabel", "bob"].map(|name| served.user(name, json!({}), &["approve", "inspect"]));
    let upload =
        ann.send("POST", "files?name=holiday.mp4", &std::fs::read(workdir.path("card.mp4")).unwrap()).with_status(201);
    let asked = json!({"input": "keep 1 to 2 seconds", "files": [upload["id"]]});
    let report = ann.with("idempotency-key", "holiday").post("agent/run", asked).with_status(200);
    let (session, video) = (&report["session_id"], &report["artifacts"][0]);

    for other in [&bob, &served.owner] {
        for route in ["", "/events", "/timeline", "/log", "/spans", "/requests/2", "/states/2", "/frame?source=0&at=0"]
        {
            other.get(&at(session, route)).refused(404, "no session");
        }
        for route in ["/pause", "/cancel", "/resume", "/ticket"] {
            other.post(&at(session, route), json!({})).refused(404, "no session");
        }
        other.post(&at(session, "/fork"), json!({"at": 1})).refused(404, "no session");
        other.delete(&at(session, "")).refused(404, "no session");
        other
            .with("last-event-id", &format!("{}:0", session.as_str().unwrap()))
            .post("agent/run/stream", json!({}))
            .refused(404, "no session");
        for url in [&upload["url"], &video["url"]] {
            assert_eq!(other.get(url.as_str().unwrap()).status, 404);
        }
        for file in [&upload["id"], &upload["path"], &video["path"]] {
            other.post("agent/run", json!({"input": "keep 1 to 2 seconds", "files": [file]})).refused(400, "upload it");
        }
        assert_eq!([other.get("agent/sessions").json, other.get("files").json], [json!([]), json!([])]);
    }
    bob.delete("users/annabel").refused(403, "admin");
    served.user("bob", json!({}), &[]).get(&at(session, "/log")).refused(403, "inspect");

    assert!(!traces(&workdir, "holiday").is_empty());
    served.owner.delete("users/annabel").with_status(204);
    ann.get("me").refused(401, "token");
    assert_eq!(["holiday", "annabel", session.as_str().unwrap()].map(|text| traces(&workdir, text).len()), [0; 3]);
}

#[test]
fn only_visible_files_of_the_served_folder_can_be_named() {
    let (workdir, outside) = (Workdir::with_card(), Workdir::with_card());
    let (served, secret) = (workdir.serve(&["--max-upload", "1KB"]), outside.path("card.mp4"));
    symlink(&secret, workdir.path("link.mp4")).unwrap();
    std::fs::copy(&secret, workdir.path(".hidden.mp4")).unwrap();
    let upwards = format!("../{}", secret.strip_prefix(workdir.path("").parent().unwrap()).unwrap().display());
    for file in [secret.to_str().unwrap(), &upwards, "link.mp4", ".hidden.mp4", "home/service/secret", "home", ".", ""]
    {
        served
            .owner
            .post("agent/run", json!({"input": "keep 1 to 2 seconds", "files": [file]}))
            .refused(400, "upload it");
        served
            .owner
            .post("agent/run", json!({"input": "add music", "files": ["card.mp4"], "music": file}))
            .refused(400, "upload it");
        served
            .owner
            .post("agent/sessions/s/calls", json!({"tool": "trim_video", "args": {"video_path": file}}))
            .refused(400, "upload it");
    }
    std::fs::create_dir_all(workdir.path("project/deep")).unwrap();
    std::fs::write(workdir.path("project/deep/.env"), "KEY=1").unwrap();
    served.owner.post("agent/run", json!({"input": "join", "files": ["project"]})).refused(400, "hidden files");
    let export = json!({"tool": "export_video", "args": {"video_path": "card.mp4", "output_path": "card.mkv"}});
    served.owner.post("agent/sessions/s/calls", export).refused(400, "output_path");

    outside.ok(&["tool", "export_video", r#"{"video_path": "card.mp4", "output_path": "cut.otio", "render": false}"#]);
    let timeline = outside.read("cut.otio");
    assert!(timeline.contains(secret.to_str().unwrap()));
    std::fs::remove_file(workdir.path("card.mp4")).unwrap();
    std::fs::write(workdir.path("cut.otio"), timeline).unwrap();
    let opened = served
        .owner
        .post("agent/sessions/s/calls", json!({"tool": "open_timeline", "args": {"timeline_path": "cut.otio"}}));
    assert_eq!(opened.with_status(200)["status"], "failed");

    for name in ["..%2Fa.mp4", ".a", "", "a%00"] {
        served.owner.send("POST", &format!("files?name={name}"), b"x").refused(400, "cannot name a file");
    }
    served.owner.send("POST", "files?name=a.mp4", &[0; 1001]).refused(413, "1000 bytes");
    assert_eq!(workdir.list("home/files"), [""; 0]);
}

#[test]
fn a_home_that_is_also_the_served_folder_keeps_its_data_out_of_reach() {
    let workdir = Workdir::with_card();
    workdir.ok(&["run", "keep 1 to 2 seconds", "card.mp4"]);
    workdir.ok(&["memory", "add", "Always use yellow subtitles"]);
    let served = workdir.serve(&["--folder", "home"]);
    served.user("ann", json!({}), &[]).send("POST", "files?name=a.txt", b"x").with_status(201);
    for own in workdir.list("home") {
        served.owner.post("agent/run", json!({"input": "join", "files": [own]})).refused(400, "upload it");
    }
    std::fs::rename(workdir.path("card.mp4"), workdir.path("home/memory-lane.mp4")).unwrap();
    let call = json!({"tool": "trim_video", "args": {"video_path": "memory-lane.mp4", "end": 1}});
    assert_eq!(served.owner.post("agent/sessions/s/calls", call).json["status"], "completed");
}

#[test]
fn a_token_that_is_taken_back_loses_its_streams() {
    let workdir = Workdir::new();
    Backend::at(&workdir, json!({}));
    let served = workdir.serve(&AGENT);
    let ann = served.user("ann", json!({}), &[]);
    ann.post("agent/run", json!({"input": "hello", "session_id": "s"})).with_status(200);
    let mut frames = ann.stream("agent/sessions/s/events?follow=true", Value::Null);
    frames.find(|frame| frame.name == "done").unwrap();
    let id = served.owner.get("users").json[0]["tokens"][0]["id"].clone();
    served.owner.delete(&format!("users/ann/tokens/{}", id.as_str().unwrap())).with_status(204);
    served.user("ann", json!({}), &[]).post("agent/chat", json!({"input": "more", "session_id": "s"})).with_status(200);
    assert_eq!(frames.next(), None);
    ann.get("me").refused(401, "token");
}

#[test]
fn an_admin_registers_http_tools_that_reach_only_the_allow_list() {
    let workdir = Workdir::new();
    let backend = Backend::at(&workdir, json!({}));
    let tool = |name: &str, more: Value| {
        let mut tool = json!({"name": name, "url": format!("{}/{name}", backend.url), "effect": "reads"});
        tool.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        tool
    };
    let allowing = |hosts: &str| workdir.serve(&[&AGENT[..], &["--tool-host", hosts]].concat());
    let error_of = |client: &Client, input: &str| {
        client.post("agent/run", json!({"input": input})).json["steps"][0]["error"].clone()
    };
    let by_name = || tool("named", json!({"url": backend.url.replace("127.0.0.1", "localhost") + "/named"}));

    let served = allowing("127.0.0.1");
    let user = served.user("ann", json!({}), &["approve"]);
    user.post("tools", tool("new", json!({}))).refused(403, "admin");
    for (params, status, part) in [
        (json!({"provider": "command", "params": {"name": "new", "command": ["id"]}}), 400, "only an http tool"),
        (by_name(), 403, "allow-list"),
        (tool("new", json!({"secret_headers": {"x-key": "OPENAI_API_KEY"}})), 403, "OPENAI_API_KEY"),
        (tool("new", json!({"allow": ["0.0.0.0/0"]})), 400, "agent file"),
        (tool("new", json!({"cassette": {"path": "a"}})), 400, "agent file"),
        (tool("new", json!({"parameters": {"required": 1}})), 400, "schema"),
        (tool("look", json!({})), 409, "already"),
    ] {
        served.owner.post("tools", params).refused(status, part);
    }
    served.owner.post("tools", tool("new", json!({}))).with_status(201);
    served.owner.post("tools", tool("away", json!({"safety": {"domains": ["localhost"]}}))).with_status(201);
    assert_eq!([error_of(&user, "new 1"), error_of(&user, "away 1")], [Value::Null, json!("denied")]);
    served.owner.delete("tools/look").refused(409, "agent file");
    served.owner.delete("tools/away").with_status(204);
    drop(served);

    allowing("localhost,127.0.0.1").owner.post("tools", by_name()).with_status(201);
    let served = allowing("localhost");
    assert_eq!(
        ["new 1", "named 1", "away 1"].map(|input| error_of(&served.owner, input)),
        ["denied", "denied", "bad_input"]
    );
    assert_eq!([backend.requests_to("/new").len(), backend.requests_to("/named").len()], [1, 0]);
}

#[test]
fn each_user_has_a_rate_limit_and_a_quota_that_outlasts_a_restart() {
    let workdir = Workdir::new();
    let (backend, served) = (Backend::at(&workdir, json!({})), workdir.serve(&AGENT));
    let (hasty, hungry) =
        (served.user("a", json!({"runs_per_minute": 1}), &[]), served.user("b", json!({"tokens_per_day": 250}), &[]));
    hasty.post("agent/run", json!({"input": "hello"})).with_status(200);
    let refusal = hasty.post("agent/run", json!({"input": "hello"}));
    refusal.refused(429, "a minute");
    assert!((1..=60).contains(&refusal.headers["retry-after"].to_str().unwrap().parse::<u32>().unwrap()));

    assert_eq!(hungry.post("agent/run", json!({"input": "look 9"})).json["status"], "paused");
    assert_eq!(backend.requests_to("/look").len(), 3);
    served.terminate();
    served.exit_code();
    let served = workdir.serve(&AGENT);
    Client { url: served.owner.url.clone(), ..hungry }
        .post("agent/run", json!({"input": "hello"}))
        .refused(429, "250 tokens");
    served.owner.post("agent/run", json!({"input": "hello"})).with_status(200);
}

#[test]
fn retention_removes_what_the_service_made_and_nothing_else() {
    let workdir = Workdir::new();
    Backend::at(&workdir, json!({}));
    workdir.ok(&["run", "hello", "--config", "agent.yaml", "--session", "by-hand"]);
    let served = workdir.serve(&[&AGENT[..], &["--retention", "3s"]].concat());
    let upload = served.owner.send("POST", "files?name=notes.txt", b"x").with_status(201);
    served.owner.post("agent/run", json!({"input": "hello", "files": [upload["id"]]})).with_status(200);
    eventually(|| (served.owner.get("files").json == json!([])).then_some(()));
    assert_eq!(workdir.list("home/sessions"), ["by-hand"]);
    assert!(traces(&workdir, "notes.txt").is_empty());
}

#[test]
fn a_host_application_mounts_the_router_under_its_own_path() {
    let workdir = Workdir::new();
    Backend::at(
        &workdir,
        json!({"policy": {"provider": "react_loop"}, "model": {"provider": "ollama", "params": {"model": "unused"}}}),
    );
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let url = runtime.block_on(async {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let settings = Settings::new(workdir.path("home"), workdir.path(""), format!("{url}/agent/").parse().unwrap());
        let host = Catalogue::new(workdir.path("home")).host(Config::read(&workdir.path("agent.yaml")).unwrap());
        let service =
            Service::open(host, Settings { token: Some(TOKEN.to_owned()), ..settings }, Telemetry::default()).await;
        tokio::spawn(
            axum::serve(listener, axum::Router::new().nest_service("/agent", service.unwrap().router())).into_future(),
        );
        url
    });
    let client = Client::of(&url).with_token(TOKEN);
    let begun = client
        .post("/agent/api/v1/agent/sessions/s/calls", json!({"tool": "look", "background": true}))
        .with_status(202);
    assert_eq!(
        client.stream(begun["events"].as_str().unwrap(), Value::Null).last().unwrap().data["status"],
        "completed"
    );
}

#[test]
fn the_working_folder_is_the_owners_unless_it_is_named() {
    let workdir = Workdir::with_card();
    let call = json!({"tool": "trim_video", "args": {"video_path": "card.mp4", "end": 1}});
    for (args, status) in [(&[][..], 400), (&["--folder", "."], 200)] {
        let served = workdir.serve(args);
        served.owner.post("agent/sessions/s/calls", call.clone()).with_status(200);
        served.user("ann", json!({}), &[]).post("agent/sessions/s/calls", call.clone()).with_status(status);
    }
}
