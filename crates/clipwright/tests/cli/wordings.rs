//! Requests that the rules cannot read: with no language model, with one, and with no model at all.

use serde_json::{Value, json};

use crate::damaged_models::run_with_own_caches;
use crate::server::{Server, calls, says};
use crate::workdir::Workdir;

#[test]
fn an_explained_wording_is_that_users_own_from_then_on() {
    let workdir = Workdir::with_card();
    let request = ["run", "keep the first 2 seconds, and zorp it", "card.mp4"];
    assert_eq!(workdir.run(&[&request[..], &["--session", "s"]].concat()).code, Some(3));
    let reply = workdir.ok(&["resume", "s", "make it square"]);
    assert!(reply.contains("“zorp it → make it square”"), "{reply}");

    let reply = workdir.ok(&["run", "Zorp it please, 2x", "card.mp4", "-o", "own.mp4"]);
    let picture = &workdir.probe("own.mp4")["streams"][0];
    assert!(picture["width"] == picture["height"] && reply.contains("as you told me before"), "{reply}");
    assert_eq!(workdir.seconds("own.mp4"), 6.0);

    let stranger = workdir.command(&request).env("CLIPWRIGHT_USER", "stranger").output().unwrap();
    assert_eq!(stranger.status.code(), Some(3));
    workdir.ok(&["memory", "forget", "zorp"]);
    assert_eq!(workdir.run(&request).code, Some(3));
}

#[test]
fn a_correction_undoes_the_guess_and_takes_its_place() {
    let workdir = Workdir::with_card();
    workdir.run(&["run", "zorp it", "card.mp4", "--session", "teach"]);
    workdir.ok(&["resume", "teach", "make it square"]);
    workdir.ok(&["run", "keep the first 2 seconds", "card.mp4", "--session", "s"]);
    workdir.ok(&["run", "zorp it", "--session", "s"]);
    let reply = workdir.ok(&["run", "no, I meant mute it", "--session", "s", "-o", "meant.mp4"]);
    assert_eq!(workdir.probe("meant.mp4")["streams"][0]["width"], 320, "{reply}");
    let kept = workdir.ok(&["memory", "list", "--kind", "wording"]);
    assert!(kept.contains("zorp it → mute it") && !kept.contains("square"), "{kept}");
}

#[test]
fn without_the_weights_plain_requests_work_others_are_asked_about_and_a_log_replays() {
    let workdir = Workdir::with_card();
    let request = "nobody needs to sit through the first 9 seconds, bin them";
    workdir.ok(&["run", request, "card.mp4", "--session", "s", "-o", "read.mp4"]);
    assert_eq!(workdir.seconds("read.mp4"), 3.0);

    let bare = |args: &[&str]| run_with_own_caches(&workdir, args, false);
    assert_eq!(bare(&["replay", "s"]).code, Some(0));
    assert_eq!(bare(&["run", "remove the first 9 seconds", "card.mp4"]).code, Some(0));
    let asked = bare(&["run", request, "card.mp4"]);
    assert!(asked.code == Some(3) && asked.out.contains("Only plain wordings"), "{asked:?}");
}

#[test]
fn a_model_is_asked_only_about_what_could_not_be_placed() {
    let workdir = Workdir::with_card();
    let trims = [json!({"start": 4, "end": 5}), json!({"start": -4})]
        .map(|it| json!({"tool": "trim_video", "args": {"remove": [it]}}));
    let server = Server::reciting([says(json!({"commands": trims, "unsupported": []}))]);
    let run = |request, output| workdir.ok(&["run", request, "card.mp4", "--model", &server.model(), "-o", output]);
    run("make it square", "plain.mp4");
    assert!(server.prompts().is_empty());

    run("remove the first 2 seconds. Then zorp the blorb", "mixed.mp4");
    let prompts = server.prompts();
    assert!(prompts.len() == 1 && prompts[0].contains("zorp the blorb") && !prompts[0].contains("first 2 seconds"));
    assert_eq!(workdir.ranges("mixed.otio"), [(2.0, 4.0), (5.0, 8.0)]);
}

#[test]
fn a_model_that_works_by_itself_loads_the_rarer_tools() {
    let workdir = Workdir::with_card();
    let server = Server::reciting([
        calls("load_tools", json!({"names": ["zorp"]})),
        calls("load_tools", json!({"names": ["describe_video"]})),
        says("Loaded."),
        says("Still there."),
    ]);
    for request in ["hello", "and again"] {
        workdir.ok(&["run", request, "--agent", "react", "--model", &server.model(), "--session", "s"]);
    }
    let asked: Vec<Value> = server.requests_to("/completions").into_iter().map(|(_, body)| body).collect();
    let offers =
        |asked: &Value| asked["tools"].as_array().unwrap().iter().any(|it| it["function"]["name"] == "describe_video");
    assert_eq!(asked.iter().map(offers).collect::<Vec<_>>(), [false, false, true, true]);
    let bytes = asked[0]["tools"].to_string().len();
    assert!(bytes < 13_000, "{bytes}");
    assert_eq!(workdir.run(&["replay", "s"]).code, Some(0));
}
