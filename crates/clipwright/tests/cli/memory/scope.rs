//! What the memory leaves of a request, and who gets to recall what.

use std::fs;

use clipwright::memory::store::{Change, Content, Kind};
use clipwright::memory::{Sqlite, Store};
use clipwright::{Catalogue, Config, Controls, Request, SessionId};
use serde_json::{Value, json};

use crate::server::{Server, calls, says};
use crate::workdir::Workdir;

fn write_agent(workdir: &Workdir, server: &Server, file: &str, name: &str, tools: Value) {
    let model = json!({"provider": "compatible", "params": {"model": "m", "base_url": format!("{}/v1", server.url)}});
    let agent = json!({"name": name, "model": model, "policy": {"provider": "react_loop"}, "tools": tools});
    fs::write(workdir.path(file), json!({"agent": agent}).to_string()).unwrap();
}

fn remembering(reply: &'static str) -> (Workdir, Server) {
    let (workdir, server) = (Workdir::new(), Server::answering(move |_| Some(says(reply))));
    for (file, name) in [("shop.yaml", "shop"), ("moved.yaml", "shop"), ("a.yaml", ""), ("b.yaml", "")] {
        write_agent(&workdir, &server, file, name, json!([{"provider": "memory"}]));
    }
    (workdir, server)
}

#[test]
fn a_model_gets_all_that_the_memory_may_not_have_served() {
    let (workdir, server) = remembering("Done.");
    let requests = [
        "Never phone me again and cancel my order",
        "From now on send the parcels to my office",
        "Remember that I need a new card",
        "Stop using my old card",
    ];
    for request in requests {
        assert!(workdir.ok(&["run", request, "--config", "shop.yaml"]).starts_with("Done."));
        assert!(server.prompts().pop().unwrap().contains(request), "{request}");
    }
    assert!(!workdir.ok(&["memory", "list", "--kind", "preference"]).contains("cancel"));
    let episodes = workdir.ok(&["memory", "list", "--kind", "episode"]);
    assert!(episodes.trim_end().ends_with("  cancel my order → Done.") && episodes.lines().count() == 1, "{episodes}");
    assert!(workdir.ok(&["run", "Forget all my preferences", "--config", "shop.yaml"]).starts_with("Forgotten"));
}

#[test]
fn an_episode_is_masked_and_only_its_own_agent_recalls_it() {
    let (workdir, server) = remembering("The teapot goes to ann@example.com.");
    let recalls = |file: &str| {
        workdir.ok(&["run", "Where did the parcel go last time?", "--config", file]);
        server.prompts().pop().unwrap().contains("teapot")
    };
    workdir.ok(&["run", "Send the parcel, and call 13812345678", "--config", "shop.yaml"]);
    assert!(
        recalls("moved.yaml") && server.prompts().pop().unwrap().contains("call [phone] → The teapot goes to [email]")
    );
    assert_eq!([recalls("a.yaml"), recalls("b.yaml"), recalls("a.yaml")], [false, false, true]);
    let stored = String::from_utf8_lossy(&fs::read(workdir.path("home/memory/memory.db")).unwrap()).into_owned();
    assert!(!stored.contains("13812345678") && !stored.contains("ann@"));
}

#[test]
fn an_episode_that_names_no_agent_is_that_of_its_sessions_agent_and_is_masked_when_recalled() {
    let (workdir, server) = remembering("Yes.");
    workdir.ok(&["run", "Hello", "--config", "shop.yaml", "--session", "earlier"]);
    let episodes = [("earlier", "parcel Teapot → Sent to ann@example.com"), ("gone", "parcel Kettle → Sent")];
    let add = episodes.map(|(source, text)| Content {
        source: source.to_owned(),
        place: "turn 1, with a model".to_owned(),
        ..Content::new(Kind::Episode, text)
    });
    let store = Sqlite(workdir.path("home/memory/memory.db"));
    store.apply("ann", &Change { add: add.into(), ..Change::default() }).unwrap();
    for (flags, is_recalled) in [(["--config", "shop.yaml"], true), (["--model", &server.model()], false)] {
        let mut run = workdir.command(&["run", "the parcel", "--agent", "react"]);
        assert!(run.args(flags).env("CLIPWRIGHT_USER", "ann").output().unwrap().status.success());
        let prompt = server.prompts().pop().unwrap();
        assert_eq!(["Teapot → Sent to [email]", "Kettle"].map(|it| prompt.contains(it)), [is_recalled, false]);
    }
}

#[test]
fn the_video_agents_model_gets_a_statement_that_may_ask_more() {
    let (workdir, server) = remembering("Done.");
    for request in ["Remember that I shoot on a Sony which codec suits", "以后都用中文回答码率是啥"] {
        assert!(workdir.ok(&["run", request, "--model", &server.model()]).starts_with("Done."));
        assert!(server.prompts().pop().unwrap().contains(request), "{request}");
    }
    workdir.run(&["run", "Always add music, weather permitting"]).refused(2, &["unclear which part is the rule"]);
    assert!(!workdir.ok(&["memory", "list", "--kind", "preference"]).contains("music"));
}

#[test]
fn a_rerun_or_a_fork_recalls_no_answer_that_it_could_be_compared_with() {
    let (workdir, server) = remembering("Lisbon.");
    workdir.ok(&["run", "Name a city for the film", "--config", "shop.yaml", "--session", "s"]);
    for again in [&["rerun", "s", "--session", "r"][..], &["rerun", "r"], &["rerun", "s"], &["fork", "s", "--at", "1"]]
    {
        workdir.ok(again);
        assert!(!server.prompts().pop().unwrap().contains("Lisbon"), "{again:?}");
    }
    workdir.ok(&["run", "Name a city for the film", "--config", "shop.yaml"]);
    assert!(server.prompts().pop().unwrap().contains("Lisbon"));
}

#[test]
fn each_end_user_has_a_memory_of_their_own() {
    let (workdir, server) = remembering("The teapot has shipped.");
    let agent = Catalogue::new(workdir.path("home")).build(&Config::read(&workdir.path("shop.yaml")).unwrap()).unwrap();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let prompt_of = |text: &str, end_user: Option<&str>, is_anonymous| {
        let (user, end_user) = ("app".to_owned(), end_user.map(str::to_owned));
        let request = Request { user, end_user, is_anonymous, ..Request::new(text) };
        runtime.block_on(agent.run(&SessionId::random(), request, Controls::default())).unwrap();
        server.prompts().pop().unwrap()
    };
    prompt_of("Where is the parcel? Remember that I live in Oslo.", Some("ann"), false);
    let recalled = |end_user, is_anonymous| {
        let prompt = prompt_of("Where is the parcel?", end_user, is_anonymous);
        ["Oslo", "teapot"].map(|word| prompt.contains(word))
    };
    assert_eq!([recalled(Some("bob"), false), recalled(None, false), recalled(None, true)], [[false; 2]; 3]);
    assert_eq!(recalled(Some("ann"), false), [true; 2]);
    let listed =
        workdir.command(&["memory", "list", "--end-user", "ann"]).env("CLIPWRIGHT_USER", "app").output().unwrap();
    assert!(String::from_utf8_lossy(&listed.stdout).contains("Oslo"));
}

#[test]
fn an_agent_has_its_own_documents_in_eval_too_and_no_handbook_of_another_trade() {
    let workdir = Workdir::new();
    let server = Server::answering(|request| {
        let last = request["messages"].as_array()?.last()?;
        Some(if last["role"] == "tool" {
            says(&last["content"])
        } else {
            calls("rag_query", json!({"query": "refunds"}))
        })
    });
    // The server refuses to embed, so only keywords are compared.
    let params = json!({"embeddings": {"model": "none", "base_url": server.url}});
    write_agent(&workdir, &server, "shop.yaml", "shop", json!([{"provider": "knowledge", "params": params}]));
    fs::write(workdir.path("rules.md"), "Refunds take nine days.").unwrap();
    workdir.ok(&["knowledge", "add", "rules.md", "--config", "shop.yaml"]);
    let (own, videos) =
        (workdir.ok(&["knowledge", "list", "--config", "shop.yaml"]), workdir.ok(&["knowledge", "list"]));
    assert!(own.contains("rules.md") && !own.contains("handbook"), "{own}");
    assert!(videos.contains("handbook") && !videos.contains("rules.md"), "{videos}");

    let case = json!({"id": "refunds", "input": "How long?", "expect": {"answer": {"contains": ["nine days"]}}});
    fs::write(workdir.path("set.json"), json!({"cases": [case]}).to_string()).unwrap();
    workdir.ok(&["eval", "--testset", "set.json", "--config", "shop.yaml"]);
    assert!(server.prompts().pop().unwrap().contains("nine days"));
}

#[test]
fn with_no_model_an_api_run_that_names_nobody_keeps_a_preference_but_no_fact() {
    let workdir = Workdir::new();
    let served = workdir.serve(&[]);
    for input in ["from now on, always use yellow subtitles", "remember that I live at 5 Elm Road"] {
        served.owner.post("agent/run", json!({"input": input}));
    }
    let kept = workdir.ok(&["memory", "list"]);
    assert!(kept.contains("yellow subtitles") && !kept.contains("Elm Road"), "{kept}");
}
