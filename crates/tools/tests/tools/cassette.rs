use clipwright_harness::ErrorKind::{Failed, Unavailable};
use clipwright_harness::{ToolContext, ToolError};
use clipwright_tools::{Cassette, CassetteMode, CassetteParams, HttpTool, Request, Response};
use serde_json::{Value, json};

use crate::server::{Server, redirect, reply};
use crate::{
    SECRET, SECRET_VARIABLE, Workdir, assert_error, assert_passes, data, is_in_own_process, named, own_process,
};

fn taped(url: &str, mode: &str) -> Value {
    json!({"url": url, "cassette": {"path": "tape.jsonl", "mode": mode, "headers": ["X-Shop"]}})
}

fn tape(workdir: &Workdir) -> String {
    std::fs::read_to_string(workdir.path("agent/tape.jsonl")).unwrap()
}

#[tokio::test]
async fn identical_requests_play_in_order_with_no_connection() {
    let replies = [reply(200, "1"), redirect(303, "/result"), reply(200, r#"{"done": true}"#), reply(404, "no such")];
    let (workdir, server) = (Workdir::new(), Server::answering(replies.into_iter().chain([reply(200, "live")])).await);
    let (poll, other) = (json!({"job": 7, "deep": {"a": 1, "b": 2}}), json!({"job": 8}));
    let mut recorded = Vec::new();
    for args in [&poll, &poll, &other] {
        recorded.push(workdir.post(taped(&format!("{}/jobs?b=2&a=x%20y", server.url), "record"), args.clone()).await);
    }
    assert_eq!([&recorded[0].data, &recorded[1].data], [&json!(1), &json!({"done": true})]);

    let (player, poll) =
        (taped(&format!("{}/jobs?a=x+y&b=2", server.url), "play"), json!({"deep": {"b": 2, "a": 1}, "job": 7}));
    for (args, index) in [(&other, 2), (&poll, 0), (&poll, 1)] {
        assert_eq!(workdir.post(player.clone(), args.clone()).await, recorded[index]);
    }
    assert_error(
        &workdir.post(player.clone(), poll.clone()).await,
        Failed,
        "recorded 2 time(s), and this is request 3",
    );
    assert_eq!(server.requests().len(), 4);

    let another_session = Workdir::new();
    another_session.write("agent/tape.jsonl", &tape(&workdir));
    assert_eq!(another_session.post(player, poll).await, recorded[0]);
}

#[tokio::test]
async fn a_miss_names_the_nearest_recording_and_the_difference() {
    let (workdir, server) = (Workdir::new(), Server::answering([reply(200, "1"), reply(200, "2")]).await);
    let tool = |path: &str, shop: &str, mode: &str| {
        let mut params = taped(&format!("{}{path}", server.url), mode);
        params["headers"] = json!({"X-Shop": shop, "X-Unlisted": mode});
        params
    };
    let order = json!({"order": {"id": 17}});
    assert_error(&workdir.post(tool("/refunds", "north", "play"), json!({})).await, Unavailable, "record it first");
    data(workdir.post(tool("/refunds", "north", "record"), json!({})).await);
    data(workdir.post(tool("/orders?page=1", "north", "record"), order.clone()).await);
    for (path, shop, args, difference) in [
        ("/orders?page=1", "north", json!({"order": {"id": 18}}), "body /order/id is 18 and was 17"),
        ("/orders?page=1", "south", order.clone(), r#"header X-Shop is "south" and was "north""#),
        ("/orders", "north", order.clone(), r#"query page is missing and was "1""#),
        ("/v2/orders?page=1", "north", order.clone(), "the path is /v2/orders and was /orders"),
    ] {
        let said = format!("the nearest is POST /orders on line 2, but {difference}");
        assert_error(&workdir.post(tool(path, shop, "play"), args).await, Failed, &said);
    }
    assert_eq!(data(workdir.post(tool("/orders?page=1", "north", "play"), order).await), json!(2));
}

#[tokio::test]
async fn secret_headers_are_not_stored_and_not_needed_to_play() {
    let (workdir, server) = (Workdir::new(), Server::answering([reply(200, &format!("you sent {SECRET}"))]).await);
    let tool = |mode: &str, variable: &str| {
        let mut params = taped(&server.url, mode);
        params["secret_headers"] = json!({"X-Shop": {"env": variable, "prefix": "shop-"}});
        params
    };
    let recorded = workdir.post(tool("record", SECRET_VARIABLE), json!({})).await;
    assert!(server.requests()[0].contains(SECRET) && !tape(&workdir).contains("safety policy"), "{}", tape(&workdir));
    assert_eq!(workdir.post(tool("play", "NOT_SET_ANYWHERE"), json!({})).await, recorded);

    let listed = named(json!({"url": server.url, "cassette": {"headers": ["Authorization"]}}));
    assert!(HttpTool::new(serde_json::from_value(listed).unwrap()).unwrap_err().contains("never stored"));
    let spoiling = json!({"url": server.url, "cassette": {"path": "private", "mode": "record"}});
    assert_error(&workdir.post(spoiling, json!({})).await, Unavailable, "is not a cassette");
}

/// A tool written in Rust, with a client of its own.
async fn log_in(
    context: &ToolContext,
    params: &CassetteParams,
    key: &str,
    reply: Option<Vec<u8>>,
) -> Response<Vec<u8>> {
    let request = Request::post(format!("https://shop.example/bot{key}path/login?key={key}query&user=ann"))
        .header("authorization", format!("Bearer {key}header"))
        .header("content-type", "application/x-www-form-urlencoded")
        .body(format!("password={key}form&remember=1").into_bytes());
    let send = |_| async {
        let head =
            Response::builder().header("set-cookie", "id=hunter2cookie").header("x-next", "/a?token=hunter2link");
        head.body(reply.expect("playback sends nothing")).map_err(ToolError::failed)
    };
    let cassette = Cassette::for_call(context, params).unwrap().hiding(&format!("{key}path"));
    cassette.exchange(request.unwrap(), send).await.unwrap()
}

#[tokio::test]
async fn a_rust_tool_records_without_keys_wherever_they_stand() {
    let workdir = Workdir::new();
    let params = |mode| CassetteParams { path: Some(workdir.path("agent/tape.jsonl")), mode, headers: Vec::new() };
    let issued =
        json!({"access_token": "hunter2issued", "next_page_token": "page-two", "echo": "hunter2header hunter2form"});
    let bodies =
        [issued.to_string().into_bytes(), b"{ \"n\": 1.50 }".to_vec(), vec![0xff, 0, 7], b"\xffhunter2query".to_vec()];
    for body in &bodies {
        let live = log_in(&workdir.context(), &params(CassetteMode::Record), "hunter2", Some(body.clone())).await;
        assert_eq!(live.body(), body);
    }
    assert!(!tape(&workdir).contains("hunter2"), "{}", tape(&workdir));

    let masked = json!({"access_token": "[secret]", "next_page_token": "page-two", "echo": "[secret] [secret]"});
    for body in [masked.to_string().as_bytes(), &bodies[1], &bodies[2], "\u{fffd}[secret]".as_bytes()] {
        let played = log_in(&workdir.context(), &params(CassetteMode::Play), "stand-in", None).await;
        assert_eq!(
            (played.body().as_slice(), played.headers()["x-next"].to_str().unwrap()),
            (body, "/a?token=[secret]")
        );
    }
}

#[tokio::test]
async fn the_environment_names_a_cassette_for_a_tool_that_has_none() {
    const NAME: &str = "cassette::the_environment_names_a_cassette_for_a_tool_that_has_none";
    let workdir = Workdir::new();
    if is_in_own_process() {
        let is_recording = std::env::var_os("CLIPWRIGHT_CASSETTE_MODE").is_some();
        let server = Server::answering([reply(200, if is_recording { "recorded" } else { "live" })]).await;
        assert_eq!(data(workdir.post(json!({"url": server.url}), json!({})).await), "recorded");
        return;
    }
    let path = workdir.path("new/tape.jsonl");
    assert_passes(own_process(NAME).env("CLIPWRIGHT_CASSETTE", &path).env("CLIPWRIGHT_CASSETTE_MODE", "record"));
    assert_passes(own_process(NAME).env("CLIPWRIGHT_CASSETTE", &path));
}

#[tokio::test]
async fn what_has_the_shape_of_a_key_is_neither_stored_nor_quoted() {
    let [sent, given, other] = ["a1", "b2", "c3"].map(|pair| format!("sk-{}", pair.repeat(12)));
    let (workdir, server) = (Workdir::new(), Server::answering([reply(200, &format!("take {given}"))]).await);
    data(workdir.post(taped(&server.url, "record"), json!({"note": format!("use {sent}")})).await);
    assert!(!tape(&workdir).contains("sk-"), "{}", tape(&workdir));
    let miss = workdir.post(taped(&server.url, "play"), json!({"note": format!("try {other}")})).await;
    assert_error(&miss, Failed, r#"is "try [secret]" and was "use [secret]""#);
}
