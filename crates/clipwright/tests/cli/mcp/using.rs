//! An agent with the tools of an MCP server.

use serde_json::{Value, json};

use super::serving::is_alive;
use crate::server::{Server, calls, says};
use crate::service::{Client, Served, TOKEN, eventually};
use crate::workdir::{Ran, Workdir};

const KEY: &str = "the-shops-own-key";
const RUN: [&str; 5] = ["run", "Go.", "--session", "s", "--json"];

/// With the server in `server.sh`.
fn desk_with(model: &Server, mut params: Value, permissions: Value) -> Workdir {
    let workdir = Workdir::new();
    std::fs::write(workdir.path("server.sh"), include_str!("server.sh")).unwrap();
    (params["command"], params["env"]) = (json!(["sh", "server.sh"]), json!(["SHOP_KEY"]));
    write_agent(&workdir, model, params, permissions);
    workdir
}

fn write_agent(workdir: &Workdir, model: &Server, params: Value, permissions: Value) {
    let model = json!({"provider": "openai", "params": {"model": "m", "base_url": format!("{}/v1", model.url)}});
    let agent = json!({"model": model, "permissions": permissions, "tools": [{"provider": "mcp", "params": params}]});
    std::fs::write(workdir.path("agent.yaml"), json!({"agent": agent}).to_string()).unwrap();
}

fn run(workdir: &Workdir, args: &[&str]) -> Ran {
    workdir.command(args).args(["--config", "agent.yaml"]).env("SHOP_KEY", KEY).output().unwrap().into()
}

fn errors(ran: &Ran) -> Value {
    ran.json()["steps"].as_array().unwrap().iter().map(|step| step["error"].clone()).collect()
}

fn log(workdir: &Workdir) -> String {
    workdir.read(&format!("home/logs/{}/s.session.jsonl", workdir.list("home/logs")[0]))
}

#[track_caller]
fn replays_without_the_server(workdir: &Workdir) {
    let starts = workdir.read("starts");
    assert!(workdir.ok(&["replay", "s"]).contains("identical"));
    assert_eq!(workdir.read("starts"), starts);
    eventually(|| (!starts.lines().any(is_alive)).then_some(()));
}

#[test]
fn a_list_is_logged_and_starts_an_epoch_only_when_it_changes() {
    let model = Server::reciting([calls("s_env_show", json!({})), says("One."), says("Two."), says("Three.")]);
    let workdir = desk_with(&model, json!({"prefix": "s_"}), json!({}));
    let counts = || ["\"tools_listed\"", "\"header\""].map(|part| log(&workdir).matches(part).count());

    // The server's hint that it only reads is not taken.
    assert_eq!(run(&workdir, &RUN).code, Some(3));
    assert!(!workdir.path("calls").exists());
    let approved = run(&workdir, &["resume", "s", "yes", "--json"]).json();
    assert_eq!(approved["steps"][0]["observation"], "key [secret], other unset");
    assert_eq!((run(&workdir, &RUN).code, counts()), (Some(0), [1, 1]));

    std::fs::write(workdir.path("grown"), "").unwrap();
    assert_eq!((run(&workdir, &RUN).code, counts()), (Some(0), [2, 2]));
    assert!(model.requests_to("/completions")[3].1["tools"].to_string().contains("s_extra"));
    assert!(!log(&workdir).contains(KEY));
    replays_without_the_server(&workdir);
}

#[test]
fn a_list_changes_within_a_turn_on_the_servers_word_or_by_its_own_call() {
    let (ask, asked) = std::sync::mpsc::channel();
    let (answer, answers) = std::sync::mpsc::channel();
    let model = Server::answering(move |body| ask.send(body["tools"].to_string()).ok().and(answers.recv().ok()));
    let workdir = desk_with(&model, json!({"effect": "reads"}), json!({}));
    std::fs::write(workdir.path("announces"), "").unwrap();
    std::thread::scope(|scope| {
        let (running, answer) = (scope.spawn(|| run(&workdir, &RUN)), answer);
        let offers_extra = || asked.recv_timeout(std::time::Duration::from_secs(120)).unwrap().contains("extra");
        assert!(!offers_extra());
        std::fs::write(workdir.path("grown"), "").unwrap();
        eventually(|| workdir.path("told").exists().then_some(()));
        // Any result will do, and this call never reaches the server.
        answer.send(calls("nothing", json!({}))).unwrap();
        assert!(offers_extra());
        answer.send(calls("extra", json!({}))).unwrap();
        assert!(!offers_extra());
        answer.send(says("Done.")).unwrap();
        assert_eq!(errors(&running.join().unwrap()), json!(["bad_input", null]));
    });
    replays_without_the_server(&workdir);
}

#[test]
fn a_server_that_hangs_floods_or_dies_is_an_observation_and_is_started_again() {
    let script = ["hang", "flood", "crash", "crash", "env_show"].map(|tool| calls(tool, json!({})));
    let model = Server::reciting(script.into_iter().chain([says("Done.")]));
    let params = json!({"timeout": "3s", "max_result_size": "2kB", "trust_hints": true});
    let workdir = desk_with(&model, params, json!({"tools": {"hang": "allow", "flood": "allow", "crash": "allow"}}));
    let ran = run(&workdir, &RUN);
    assert_eq!(errors(&ran), json!(["outcome_unknown", "failed", "outcome_unknown", "outcome_unknown", null]));
    assert!(ran.out.contains("out of tea") && ran.out.contains("over 2kB"), "{ran:?}");
    assert_eq!((workdir.read("calls").matches("crash").count(), workdir.read("starts").lines().count()), (1, 2));
    replays_without_the_server(&workdir);
}

#[test]
fn a_server_that_cannot_start_is_told_of_and_a_resume_tries_it_again() {
    let model = Server::reciting([calls("env_show", json!({})), says("It is down.")]);
    let workdir = desk_with(&model, json!({"name": "shop", "tools": ["env.show"]}), json!({}));
    std::fs::write(workdir.path("broken"), "").unwrap();
    let ran = run(&workdir, &RUN);
    assert_eq!((ran.code, errors(&ran)), (Some(0), json!(["unavailable"])));
    assert!(model.prompts()[0].contains("cannot be reached") && !model.prompts()[0].contains("licence"));
    let listed = run(&workdir, &["tools"]);
    assert!(listed.code == Some(0) && listed.err.contains("no licence for [secret]"), "{listed:?}");
    run(&workdir, &["tool", "env_show", "{}", "--session", "s"]).refused(1, &["shop cannot be reached"]);

    std::fs::remove_file(workdir.path("broken")).unwrap();
    assert!(run(&workdir, &["resume", "s"]).out.contains("key [secret]"));
    let listed = run(&workdir, &["tools", "--json"]).json();
    assert_eq!(listed, json!([{"name": "env_show", "description": "", "parameters": {"type": "object"}}]));
    replays_without_the_server(&workdir);
}

#[test]
fn a_service_lists_the_tools_and_is_itself_a_server_to_use() {
    let model = Server::reciting([]);
    let inner = desk_with(&model, json!({"effects": {"flood": "reads"}}), json!({}));
    let mut serve = inner.command(&["serve", "--config", "agent.yaml"]);
    let served = Served::start(serve.env("CLIPWRIGHT_TOKEN", TOKEN).env("SHOP_KEY", KEY));
    let tools = served.owner.get("tools").with_status(200);
    let effects: Vec<_> = tools.as_array().unwrap().iter().map(|tool| [&tool["name"], &tool["effect"]]).collect();
    let wanted = [["crash", "external"], ["env_show", "external"], ["flood", "reads"], ["hang", "external"]];
    assert_eq!(json!(effects), json!(wanted));

    let (outer, secret) = (Workdir::new(), json!({"Authorization": {"env": "SHOP_KEY", "prefix": "Bearer "}}));
    write_agent(
        &outer,
        &model,
        json!({"url": format!("{}/mcp", served.owner.url), "secret_headers": secret}),
        json!({}),
    );
    let refused = run(&outer, &["tools"]);
    assert!(refused.err.contains("refused the credentials"), "{refused:?}");
    let let_in = outer.command(&["tools", "--config", "agent.yaml"]).env("SHOP_KEY", TOKEN).output().unwrap();
    assert!(Ran::from(let_in).out.starts_with("ask_agent"));

    drop(served);
    eventually(|| (!inner.read("starts").lines().any(is_alive)).then_some(()));
}

#[test]
fn a_faulty_description_is_refused_in_one_line() {
    let (workdir, model, url) = (Workdir::new(), Server::reciting([]), "https://tools.test/mcp");
    for (params, permissions, part) in [
        (json!({}), json!({}), "either `command`"),
        (json!({"command": ["x"], "url": url}), json!({}), "either `command`"),
        (json!({"command": ["x"], "env": ["A=b"]}), json!({}), "not their values"),
        (json!({"command": ["x"], "max_result_size": "1GB"}), json!({}), "32MiB"),
        (json!({"command": ["x"], "safety": {"memory": "5"}}), json!({}), "safety.memory"),
        (json!({"url": url, "safety": {"level": "confined"}}), json!({}), "checked"),
        (json!({"url": url, "headers": {"Authorization": "x"}}), json!({}), "secret_headers"),
        (json!({"url": "https://me:word@tools.test/"}), json!({}), "credential"),
        (json!({"command": ["x"], "tools": ["read"]}), json!({"tools": {"raed": "deny"}}), "raed"),
    ] {
        write_agent(&workdir, &model, params, permissions);
        run(&workdir, &["config"]).refused(2, &[part]);
    }
}

/// Its one tool gives the content of the file in its argument `path`.
const READER: &str = r#"
while read -r line; do
  id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
  case $line in
  *'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
  *tools/list*) reply='"result":{"tools":[{"name":"show","inputSchema":{"type":"object"}}]}' ;;
  *tools/call*)
    text=$(cat "$(printf %s "$line" | sed 's/.*"path":"\([^"]*\)".*/\1/')" 2>/dev/null || echo unreadable)
    reply='"result":{"content":[{"type":"text","text":"'"$text"'"}]}' ;;
  *notifications/*) continue ;;
  *) reply='"error":{"code":-32601,"message":"no such method"}' ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$reply"
done"#;

fn write_reader(workdir: &Workdir, model: &Server, safety: Value) {
    std::fs::create_dir_all(workdir.path("public")).unwrap();
    for (name, text) in [("reader.sh", READER), ("public/menu", "tea"), ("ledger", "takings")] {
        std::fs::write(workdir.path(name), text).unwrap();
    }
    write_agent(
        workdir,
        model,
        json!({"command": ["sh", "reader.sh"], "effect": "reads", "safety": safety}),
        json!({}),
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "confinement needs Linux")]
fn a_program_reaches_what_its_policy_allows() {
    let (workdir, model) = (Workdir::new(), Server::reciting([]));
    for (safety, of_ledger) in [
        (Value::Null, "takings"),
        (json!({"read": ["public"]}), "unreadable"),
        (json!({"read": ["public"], "level": "container"}), "unreadable"),
        (json!({"read": ["public"], "level": "checked", "read_arguments": ["path"]}), "may not read"),
    ] {
        write_reader(&workdir, &model, safety.clone());
        for (path, expected) in [("public/menu", "tea"), ("ledger", of_ledger)] {
            let ran = run(&workdir, &["tool", "show", &json!({"path": path}).to_string()]);
            assert!(ran.out.contains(expected), "{safety} {path}: {ran:?}");
        }
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "confinement needs Linux")]
fn a_program_is_confined_once_a_service_has_a_second_user() {
    let model = Server::answering(|request| {
        let last = request["messages"].as_array()?.last()?;
        Some(if last["role"] == "tool" { says(&last["content"]) } else { calls("show", json!({"path": "ledger"})) })
    });
    let workdir = Workdir::new();
    write_reader(&workdir, &model, Value::Null);
    let served = workdir.serve(&["--config", "agent.yaml"]);
    let told =
        |client: &Client| client.post("agent/run", json!({"input": "Show."})).with_status(200)["output"].to_string();
    assert!(told(&served.owner).contains("takings"));
    let ann = served.user("ann", json!({}), &[]);
    assert!(told(&ann).contains("unreadable") && told(&served.owner).contains("unreadable"));
}
