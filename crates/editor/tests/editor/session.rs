//! One user's session with the editor, in a folder of canned footage.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use clipwright_editor::{EditRequest, Editing, Job, Services, log_of, tools};
use clipwright_harness::policy::{Plan, Results, Step, Templates, Workflow};
use clipwright_harness::store::Store;
use clipwright_harness::{Agent, Controls, Gate, MemoryKind, Outcome, Recollection, Registry, Report, Request};
use clipwright_harness::{SessionId, ToolCall, ToolError, Turn, async_trait};
use clipwright_media::{MediaEngine, Settings};
use clipwright_timeline::Timeline;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::canned::{Canned, write_files};

/// Sessions share the tools, whose schemas are slow to compile. Only a render would use the engine.
static TOOLS: LazyLock<Registry> = LazyLock::new(|| {
    let engine =
        MediaEngine::new(Settings { analyses: env!("CARGO_TARGET_TMPDIR").into(), speech: Default::default() });
    tools(&Services { engine: Arc::new(engine), analyzer: Arc::new(Canned), embedder: Arc::new(Canned) }).unwrap()
});

pub(crate) struct Session {
    pub(crate) folder: TempDir,
    pub(crate) preferences: Vec<Recollection>,
    id: SessionId,
}

/// [`Editing`] with these preferences. Its exports write the timelines and subtitles, and render nothing.
struct Unrendered(Vec<Recollection>);

/// `gists` are parted by semicolons.
pub(crate) fn preferences(gists: &str) -> Vec<Recollection> {
    let recall = |gist: &str| Recollection { kind: MemoryKind::Preference, text: gist.into(), gist: gist.into() };
    gists.split("; ").filter(|gist| !gist.is_empty()).map(recall).collect()
}

impl Session {
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        write_files(folder.path());
        Self { folder, preferences: Vec::new(), id: SessionId::random() }
    }

    pub(crate) async fn say(&self, text: &str, files: &[&str]) -> Report {
        self.run(Job { footage: files.iter().map(PathBuf::from).collect(), ..self.job() }.request(text).unwrap()).await
    }

    pub(crate) async fn call(&self, tool: &str, args: Value) -> Report {
        self.run(self.job().call(ToolCall { tool: tool.to_owned(), args }).unwrap()).await
    }

    pub(crate) async fn answer(&self, text: &str) -> Report {
        self.agent().resume(&self.id, Controls { answer: Some(text.to_owned()), ..Controls::default() }).await.unwrap()
    }

    pub(crate) async fn timeline(&self) -> Option<Timeline> {
        log_of(&self.store().history(&self.id).await.unwrap().turns()).timeline().unwrap()
    }

    async fn run(&self, request: Request) -> Report {
        self.agent().run(&self.id, request, Controls::default()).await.unwrap()
    }

    fn agent(&self) -> Agent {
        Agent::new(Arc::new(Workflow(Unrendered(self.preferences.clone()))), TOOLS.clone(), self.store())
    }

    fn job(&self) -> Job {
        Job { folder: self.folder.path().canonicalize().unwrap(), ..Job::default() }
    }

    fn store(&self) -> Store {
        Store::on_disk(&self.job().folder.join("home"))
    }
}

#[async_trait]
impl Templates for Unrendered {
    type Brief = EditRequest;

    fn brief(&self, request: &Request, answers: &[String], earlier: &[Turn]) -> Result<EditRequest, String> {
        let request = Request { recalled: self.0.clone(), ..request.clone() };
        Editing.brief(&request, answers, earlier).map(unrendered)
    }

    async fn read(&self, answers: &[String], gate: &Gate) -> Result<EditRequest, String> {
        // The gate's request has no preferences.
        if !self.0.is_empty() {
            return self.brief(gate.request(), answers, gate.earlier_turns());
        }
        Editing.read(answers, gate).await.map(unrendered)
    }

    async fn clarify(&self, request: EditRequest, gate: &Gate) -> EditRequest {
        unrendered(Editing.clarify(request, gate).await)
    }

    fn plan(&self, request: &EditRequest) -> Result<Plan, String> {
        Editing.plan(request)
    }

    async fn think(
        &self,
        request: &EditRequest,
        step: &Step,
        results: &Results,
        gate: &Gate,
    ) -> Result<Value, Outcome> {
        Editing.think(request, step, results, gate).await
    }

    fn reply(&self, request: &EditRequest, results: &Results, fault: Option<&str>) -> Result<String, ToolError> {
        Editing.reply(request, results, fault)
    }
}

fn unrendered(request: EditRequest) -> EditRequest {
    let mut brief = json!(request);
    let commands = brief["commands"].as_array_mut().unwrap().iter_mut();
    commands.filter(|it| it["tool"] == "export_video").for_each(|export| export["args"]["render"] = false.into());
    serde_json::from_value(brief).unwrap()
}
