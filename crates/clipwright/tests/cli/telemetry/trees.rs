//! The shape of each policy's spans.

use std::path::Path;

use clipwright::Catalogue;
use clipwright_telemetry::{Span, spans_of};
use serde_json::json;

use super::{collector, exporting_to, received, run_with, shop};
use crate::server::{Server, calls, says};
use crate::workdir::Workdir;

/// Each span is the end of its name, its step and its status, `!` if it failed, and its children in brackets.
pub fn drawn(spans: &[Span]) -> String {
    fn beneath(parent: Option<&Span>, spans: &[Span]) -> String {
        let draw = |span: &Span| {
            assert!(parent.is_none_or(|parent| parent.start <= span.start && span.end <= parent.end), "{span:?}");
            let notes = ["clipwright.step", "clipwright.status"].map(|key| span.attributes.get(key)?.as_str());
            let words: Vec<_> = span.name.split('.').skip(1).chain(notes.into_iter().flatten()).collect();
            let children = format!("({})", beneath(Some(span), spans));
            format!("{}{}{}", words.join(" "), if span.is_error { "!" } else { "" }, children.replace("()", ""))
        };
        let own = spans.iter().filter(|span| span.parent_id.as_ref() == parent.map(|parent| &parent.span_id));
        own.map(draw).collect::<Vec<_>>().join(" ")
    }
    beneath(None, spans)
}

async fn spans_in(workdir: &Workdir, session: &str) -> Vec<Span> {
    spans_of(&Catalogue::new(workdir.path("home")).store().history(&session.parse().unwrap()).await.unwrap())
}

#[tokio::test]
async fn every_prefix_of_a_stored_log_gives_whole_trees() {
    let (workdir, stored) = (Workdir::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/stored/policies"));
    let store = Catalogue::new(workdir.path("home")).store();
    let mut trees = Vec::new();
    for policy in ["workflow", "react_loop", "plan_execute", "router"] {
        let history = store.history_in_file(&stored.join(format!("{policy}.session.jsonl"))).await.unwrap();
        for event in &history.events {
            let spans = spans_of(&history.until(event.seq).unwrap());
            let tree = drawn(&spans);
            assert_eq!(tree.matches("chat").count(), spans.iter().filter(|span| span.name == "llm.chat").count());
        }
        trees.push(drawn(&spans_of(&history)));
    }
    assert_eq!(
        trees,
        [
            "run completed(plan execute_step concat_videos(concat_videos) execute_step trim_video(trim_video) \
         execute_step recommend_bgm(recommend_bgm) execute_step add_audio(add_audio) \
         execute_step export_video(export_video) summarize) \
         run completed(plan execute_step trim_video(trim_video) execute_step recommend_bgm(recommend_bgm) \
         execute_step add_audio(add_audio) execute_step export_video(export_video) summarize)",
            "run waiting(execute_step(chat look_up) execute_step waiting(chat refund waiting)) \
         run completed(execute_step(refund) summarize(chat)) run completed(summarize(chat))",
            "run waiting(plan(chat) execute_step a(look_up) execute_step b(look_up) execute_step c waiting(refund waiting)) \
         run completed(execute_step c(refund) summarize(chat)) \
         run completed(plan(chat) execute_step c(look_up) summarize(chat))",
            "run waiting(plan(chat) execute_step a(look_up) execute_step b(look_up) execute_step c waiting(refund waiting)) \
         run completed(execute_step c(refund) summarize(chat)) \
         run completed(plan execute_step(chat look_up) summarize(chat))",
        ]
    );
}

#[tokio::test]
async fn parallel_steps_keep_their_own_calls_and_a_fork_is_a_trace_of_its_own() {
    let success = json!([{"goal": "it is there", "pointer": "/key", "test": "not_empty"}]);
    let step =
        |id: &str, needs| json!({"id": id, "tool": "look_up", "args": {"key": id}, "needs": needs, "success": success});
    let think = json!({"id": "think", "goal": "ponder", "tools": ["look_up"], "success": [{"goal": "it is wise"}]});
    let plan = json!({"steps": [step("last", json!(["first", "think"])), step("first", json!([])), think]});
    let mut script = [says(plan), calls("look_up", json!({"key": "last"})), says("Pondered.")].into_iter();
    let verdict = says(json!({"reason": "It is.", "passed": true}));
    let model = Server::answering(move |_| script.next().or(Some(verdict.clone())));
    let (workdir, collector) = (shop(&model.url, ""), collector());
    workdir.ok(&["run", "Look.", "--config", "agent.yaml", "--agent", "plan_execute", "--session", "s"]);
    let spans = spans_in(&workdir, "s").await;
    assert_eq!(
        drawn(&spans),
        "run completed(plan(chat) execute_step first(look_up) execute_step think(chat look_up chat chat) \
         execute_step last(look_up) summarize(chat))"
    );

    let at = spans.iter().rfind(|span| span.name == "tool.look_up").unwrap().first_seq.to_string();
    let ran = run_with(&workdir, &["fork", "s", "--at", &at, "--session", "f"], &exporting_to(&collector.url));
    let (forked, sent) = (spans_in(&workdir, "f").await, received(&collector));
    let own = "last forked(look_up forked)) run completed(execute_step last(look_up) summarize(chat))";
    assert!(drawn(&forked).ends_with(own), "{} {ran:?}", drawn(&forked));
    assert_eq!(sent.len(), 5, "what the fork copied is not sent again");
    assert!(sent.iter().all(|span| span["traceId"] == forked[0].trace_id && span["traceId"] != spans[0].trace_id));
}
