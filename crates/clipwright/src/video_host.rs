//! What a service needs to know of the video agent.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use clipwright_editor::{Overview, is_hand_edit, thumbnail};
use clipwright_server::mcp::{Preview, Profile, ServerTool};
use clipwright_server::{Host, TurnInput, TurnRequest};
use clipwright_tools::HttpParams;
use serde::Deserialize;
use serde_json::json;

use crate::config::caches::digests_in;
use crate::server::ConfiguredHost;
use crate::store::Store;
use crate::video::{Job, Within};
use crate::{
    Agent, Error, History, Report, Request, Result, SessionId, Status, ToolCall, async_trait, fill, new_outputs,
};

/// Beyond this many, the last in the queue would wait longer than a person does.
const RUNS_PER_CORE: usize = 4;

/// A worker with more would keep runs waiting for its cores that an idle worker could have had.
const CORES_PER_RUN: usize = 4;

const MOST_SHEET_FRAMES: usize = 16;

static MCP_WORDING: LazyLock<McpWording> =
    LazyLock::new(|| serde_json::from_str(include_str!("../data/video_mcp.json")).expect("the wording is valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct McpWording {
    request_tool: ServerTool,
    sheet: String,
    no_sheet: String,
}

pub(crate) struct VideoHost(pub(crate) ConfiguredHost);

#[async_trait]
impl Host for VideoHost {
    fn agent(&self, home: &Path, registered: &[HttpParams]) -> Result<Agent> {
        self.0.agent(home, registered)
    }

    fn agent_among_users(&self, home: &Path, registered: &[HttpParams]) -> Result<Agent> {
        self.0.agent_among_users(home, registered)
    }

    fn request(&self, TurnRequest { input, files, music, outputs, file_access }: TurnRequest) -> Result<Request> {
        let folder = file_access.folder().to_owned();
        let within = Within::new(move |path| file_access.resolve(path).map(drop));
        let job = Job { folder, footage: files, music, output: Some(outputs.join("")), within, ..Job::default() };
        match input {
            TurnInput::Text(text) => job.request(&text),
            TurnInput::Call(call) if !call.args["output_path"].is_null() || call.args["overwrite"] == true => Err(
                Error::BadInput("the service names its outputs; leave out `output_path` and `overwrite`".to_owned()),
            ),
            TurnInput::Call(call) => job.call(call),
        }
    }

    fn redirect(&self, parent: &History, request: Request, outputs: &Path) -> Result<Request> {
        new_outputs(parent, &request.folder.clone(), Some(outputs.join("")))(request)
    }

    async fn remove_sessions(&self, home: &Path, store: &Store, sessions: &[SessionId]) -> Result<()> {
        self.0.remove_sessions(home, store, sessions).await
    }

    fn analysis_tags(&self, history: &History) -> BTreeSet<String> {
        digests_in(history).iter().map(|digest| clipwright_media::analysis_tag(digest)).collect()
    }

    fn timeline(&self, history: &History) -> Result<Option<serde_json::Value>> {
        Ok(Overview::of(history)?.map(|overview| json!(overview)))
    }

    fn frame(&self, home: &Path, history: &History, source: usize, at: f64) -> Result<Vec<u8>> {
        thumbnail(&self.0.catalogue.of_user(home).engine(None, None, home), history, source, at)
    }

    fn mcp_profile(&self, agent: &Agent) -> Profile {
        if !can_render(agent) {
            return Profile::default();
        }
        // The service names its outputs.
        let hidden_arguments = &["output_path", "overwrite"];
        Profile { request_tool: &MCP_WORDING.request_tool, takes_music: true, hidden_arguments }
    }

    /// A contact sheet of the rendered video.
    fn mcp_preview(&self, agent: &Agent, report: &Report) -> Option<Preview> {
        if report.status != Status::Completed || !can_render(agent) {
            return None;
        }
        let video = &report.artifacts.iter().find(|artifact| artifact.kind == "video")?.path;
        let args =
            json!({"video_path": video, "analysis_type": "scene", "contact_sheet": true, "count": MOST_SHEET_FRAMES});
        Some(Preview {
            call: ToolCall { tool: "analyze_video".to_owned(), args },
            caption: fill(&MCP_WORDING.sheet, &[("file", &video.display()), ("most", &MOST_SHEET_FRAMES)]),
            failure_note: MCP_WORDING.no_sheet.clone(),
        })
    }

    fn is_quick(&self, call: &ToolCall) -> bool {
        is_hand_edit(&call.tool)
    }

    fn most_runs(&self) -> usize {
        RUNS_PER_CORE * std::thread::available_parallelism().map_or(1, usize::from)
    }

    fn runs_a_worker(&self, cores: usize) -> usize {
        cores.div_ceil(CORES_PER_RUN)
    }
}

/// An agent file may take only some of the video tools.
fn can_render(agent: &Agent) -> bool {
    agent.tools.spec("export_video").is_ok()
}
