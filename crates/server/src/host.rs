//! What the service needs of the program that knows the agent and its domain.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clipwright_harness::store::Store;
use clipwright_harness::{
    Agent, Attachment, Error, History, Report, Request, Result, SessionId, ToolCall, async_trait,
};
use clipwright_tools::HttpParams;
use serde_json::Value;

use crate::FileAccess;
use crate::mcp::{Preview, Profile};

/// Methods that are not async may block. Each history has its real values.
#[async_trait]
pub trait Host: Send + Sync {
    /// The agent of the user whose data lies in `home`, with these tools besides its own. The service gives it its store.
    fn agent(&self, home: &Path, registered: &[HttpParams]) -> Result<Agent>;

    /// Like [`Self::agent`], for a service with several users, whom the agent's programs must then keep apart.
    fn agent_among_users(&self, home: &Path, registered: &[HttpParams]) -> Result<Agent> {
        self.agent(home, registered)
    }

    fn request(&self, turn: TurnRequest) -> Result<Request> {
        turn.plain()
    }

    /// The request as a fork of `parent` runs it, writing to the folder `outputs`.
    fn redirect(&self, _parent: &History, request: Request, _outputs: &Path) -> Result<Request> {
        Ok(request)
    }

    /// Removes the sessions with all that was derived from them, but for what they published.
    async fn remove_sessions(&self, _home: &Path, store: &Store, sessions: &[SessionId]) -> Result<()> {
        for session in sessions {
            store.remove(session).await?;
        }
        Ok(())
    }

    /// A tag for each file that the session uses. The names of that file's entries in the home's `analyses` contain it.
    /// A cluster shares those entries between its workers.
    fn analysis_tags(&self, _history: &History) -> BTreeSet<String> {
        BTreeSet::new()
    }

    /// The session's edit as the studio shows it, if it has one.
    fn timeline(&self, _history: &History) -> Result<Option<Value>> {
        Ok(None)
    }

    /// A small JPEG of one of the timeline's sources, at this many seconds.
    fn frame(&self, _home: &Path, _history: &History, _source: usize, _at: f64) -> Result<Vec<u8>> {
        Err(Error::BadInput("this agent edits no video".to_owned()))
    }

    /// How the agent's tools are listed over MCP.
    fn mcp_profile(&self, _agent: &Agent) -> Profile {
        Profile::default()
    }

    /// The call that shows an MCP client what a whole request produced, if there is something to show.
    fn mcp_preview(&self, _agent: &Agent, _report: &Report) -> Option<Preview> {
        None
    }

    /// Whether a call made by hand is mostly light work that a person waits for. Such a call is taken when the service is
    /// full, and in a cluster the server makes it.
    fn is_quick(&self, _call: &ToolCall) -> bool {
        false
    }

    /// How many runs may be active or queued, unless the operator says.
    fn most_runs(&self) -> usize {
        2000
    }

    /// How many runs a worker takes at a time, unless the operator says.
    fn runs_a_worker(&self, cores: usize) -> usize {
        32 * cores
    }
}

/// What a user asks for in one turn.
#[derive(Clone)]
pub struct TurnRequest {
    pub input: TurnInput,
    /// The attached files. Access to them, and to `music`, has been checked.
    pub files: Vec<PathBuf>,
    pub music: Option<PathBuf>,
    /// The folder for what the turn publishes. It may not exist yet.
    pub outputs: PathBuf,
    /// The check for any further file, such as one that a call names.
    pub file_access: FileAccess,
}

#[derive(Debug, Clone)]
pub enum TurnInput {
    Text(String),
    /// A tool call that runs in place of the policy, as an edit by hand does.
    Call(ToolCall),
}

impl TurnRequest {
    /// The request for a general-purpose agent: the input, with the files attached.
    pub fn plain(self) -> Result<Request> {
        let files = self.files.iter().chain(&self.music).map(|path| Attachment::new(path)).collect::<Result<_>>()?;
        let request = match self.input {
            TurnInput::Text(text) => Request::new(text),
            TurnInput::Call(call) => {
                Request { text: format!("{} {}", call.tool, call.args), call: Some(call), ..Request::default() }
            }
        };
        Ok(Request { files, folder: self.file_access.folder().to_owned(), ..request })
    }
}
