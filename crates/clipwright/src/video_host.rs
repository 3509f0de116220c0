//! What a service needs to know of the video agent.

use std::collections::BTreeSet;
use std::path::Path;

use clipwright_editor::{Overview, is_hand_edit, thumbnail};
use clipwright_server::{Asked, Host, Order};
use clipwright_tools::HttpParams;

use crate::config::caches::digests_in;
use crate::server::Configured;
use crate::store::Store;
use crate::video::{Job, Within};
use crate::{Agent, Error, History, Request, Result, SessionId, ToolCall, async_trait, new_outputs};

/// Beyond this many, the last in the queue would wait longer than a person does.
const RUNS_A_CORE: usize = 4;

/// A worker with more would keep runs waiting for its cores that an idle worker could have had.
const CORES_A_RUN: usize = 4;

pub(crate) struct VideoHost(pub(crate) Configured);

#[async_trait]
impl Host for VideoHost {
    fn agent(&self, home: &Path, registered: &[HttpParams]) -> Result<Agent> {
        self.0.agent(home, registered)
    }

    fn agent_among_users(&self, home: &Path, registered: &[HttpParams]) -> Result<Agent> {
        self.0.agent_among_users(home, registered)
    }

    fn request(&self, Order { asked, files, music, outputs, reach }: Order) -> Result<Request> {
        let folder = reach.folder().to_owned();
        let within = Within::new(move |path| reach.resolve(path).map(drop));
        let job = Job { folder, footage: files, music, output: Some(outputs.join("")), within, ..Job::default() };
        match asked {
            Asked::Words(text) => job.request(&text),
            Asked::Call(call) if !call.args["output_path"].is_null() || call.args["overwrite"] == true => Err(
                Error::BadInput("the service names its outputs; leave out `output_path` and `overwrite`".to_owned()),
            ),
            Asked::Call(call) => job.call(call),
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

    fn timeline(&self, history: &History) -> Option<serde_json::Value> {
        serde_json::to_value(Overview::of(history)?).ok()
    }

    fn frame(&self, home: &Path, history: &History, source: usize, at: f64) -> Result<Vec<u8>> {
        thumbnail(&self.0.catalogue.of_user(home).engine(None, None, home), history, source, at)
    }

    fn is_quick(&self, call: &ToolCall) -> bool {
        is_hand_edit(&call.tool)
    }

    fn most_runs(&self) -> usize {
        RUNS_A_CORE * std::thread::available_parallelism().map_or(1, usize::from)
    }

    fn runs_a_worker(&self, cores: usize) -> usize {
        cores.div_ceil(CORES_A_RUN)
    }
}
