//! A turn keeps its trace, whichever process takes it up and whatever came between.

use std::sync::Arc;

use clipwright::{Agent, Catalogue, Config, Controls, Request, SessionId};
use clipwright_harness::{
    Effect, ListedTool, Tool, ToolContext, ToolError, ToolResult, ToolSource, ToolSpec, async_trait,
};
use clipwright_telemetry::{LogFormat, Telemetry, spans_of};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::trees::drawn;
use super::{RUN, assert_has, collector, exporting_to, received, run_with, shop};
use crate::server::{Server, calls, says};
use crate::workdir::Workdir;

/// Names the home in which the test, as a second process, plays the server.
const SERVER_HOME: &str = "ACCEPTING_HOME";

fn watched(workdir: &Workdir, tools: impl FnOnce(&mut Agent)) -> (Agent, Telemetry) {
    let mut agent =
        Catalogue::new(workdir.path("home")).build(&Config::read(&workdir.path("agent.yaml")).unwrap()).unwrap();
    let telemetry = Telemetry::default();
    tools(&mut agent);
    telemetry.watch(&mut agent);
    (agent, telemetry)
}

#[tokio::test]
async fn a_request_logged_by_one_process_and_run_by_another_is_one_trace() {
    let session: SessionId = "s".parse().unwrap();
    if let Some(home) = std::env::var_os(SERVER_HOME) {
        let (since, telemetry) = (Timestamp::now(), Telemetry::from_environment(LogFormat::Off).unwrap());
        let history = Catalogue::new(std::path::PathBuf::from(home)).store().history(&session).await.unwrap();
        assert_eq!(telemetry.note_accepted(&session, &history.events[..1], since), None);
        telemetry.note_accepted(&session, &history.events, since).unwrap();
        return telemetry.finish();
    }
    let (model, collector) = (Server::answering(|_| Some(says("Done."))), collector());
    let (workdir, variables) = (shop(&model.url, ""), exporting_to(&collector.url));
    workdir.ok(&RUN);
    let day = workdir.path("home/logs").read_dir().unwrap().next().unwrap().unwrap().path();
    let log = std::fs::read_to_string(day.join("s.session.jsonl")).unwrap();
    std::fs::write(day.join("s.session.jsonl"), log.split_inclusive('\n').take(2).collect::<String>()).unwrap();

    let mut server = std::process::Command::new(std::env::current_exe().unwrap());
    server.arg("a_request_logged_by_one_process").env(SERVER_HOME, workdir.path("home")).envs(variables.clone());
    assert!(server.output().unwrap().status.success());
    assert_eq!(run_with(&workdir, &["resume", "s"], &variables).code, Some(0));

    let history = Catalogue::new(workdir.path("home")).store().history(&session).await.unwrap();
    let (sent, stored) = (received(&collector), spans_of(&history));
    assert_eq!(drawn(&stored), "run completed(summarize(chat))");
    assert_eq!((&sent[0]["name"], sent.len()), (&json!("agent.accept"), stored.len() + 1));
    assert!(sent.iter().all(|span| span["traceId"] == stored[0].trace_id));
    assert!(stored.iter().all(|span| sent.iter().any(|sent| sent["spanId"] == span.span_id)));
    assert!(history.events.iter().all(|event| event.ts.subsec_nanosecond() % 1000 == 0), "a database would round it");
}

#[tokio::test]
async fn a_turn_resumed_after_a_later_one_was_undone_keeps_its_own_trace() {
    let model = Server::reciting([calls("refund", json!({})), says("Hello."), says("Refunded.")]);
    let (workdir, session) = (shop(&model.url, ""), SessionId::random());
    let (agent, telemetry) = watched(&workdir, |_| {});
    for text in ["Refund it.", "Hello."] {
        agent.run(&session, Request::new(text), Controls::default()).await.unwrap();
    }
    agent.undo(&session).await.unwrap();
    agent.resume(&session, Controls { approve_all: true, ..Controls::default() }).await.unwrap();

    let spans = spans_of(&agent.store.history(&session).await.unwrap());
    assert!(drawn(&spans).ends_with("run completed(execute_step(refund) summarize(chat))"), "{}", drawn(&spans));
    assert!(spans.iter().all(|span| (span.trace_id == spans[0].trace_id) == (span.turn == 1)));
    assert_has(&telemetry.metrics(), &["tool_calls_total{tool=\"refund\",status=\"success\"} 1"]);
}

#[tokio::test]
async fn a_listed_tool_that_fails_is_counted_under_its_name() {
    struct Weather;
    #[async_trait]
    impl ToolSource for Weather {
        fn name(&self) -> &str {
            "weather"
        }

        async fn list(&self) -> Result<Vec<ListedTool>, String> {
            Ok(vec![ListedTool { spec: self.spec(), claimed_effect: Effect::Reads }])
        }

        fn tool(&self, _: &ListedTool) -> Option<Arc<dyn Tool>> {
            Some(Arc::new(Self))
        }
    }
    #[async_trait]
    impl Tool for Weather {
        fn spec(&self) -> ToolSpec {
            ToolSpec { name: "forecast".to_owned(), description: String::new(), parameters: json!({}) }
        }

        async fn call(&self, _: Value, _: ToolContext) -> ToolResult {
            ToolError::failed("no data").into()
        }
    }
    let model = Server::reciting([calls("forecast", json!({})), says("No idea.")]);
    let workdir = shop(&model.url, "");
    let (agent, telemetry) = watched(&workdir, |agent| agent.tools.add_source(Weather).unwrap());
    let controls = Controls { approve_all: true, ..Controls::default() };
    agent.run(&SessionId::random(), Request::new("Will it rain?"), controls).await.unwrap();
    assert_has(&telemetry.metrics(), &["tool_errors_total{tool=\"forecast\"} 1"]);
}
