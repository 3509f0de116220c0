//! Records the HTTP inside a tool, and plays it back to changed code.

mod recording;
mod redactor;
mod tape;

use std::path::{Path, PathBuf};

use clipwright_harness::{ErrorKind, ToolContext, ToolError};
use http::{Request, Response};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{off_thread, unavailable};
use recording::{RecordedRequest, Recording};
use redactor::{Redactor, is_secret_name};

const PATH_VARIABLE: &str = "CLIPWRIGHT_CASSETTE";
const MODE_VARIABLE: &str = "CLIPWRIGHT_CASSETTE_MODE";
/// Where a request's options name the cassette to play.
const OPTION: &str = "cassette";

/// Where a tool's HTTP is recorded or played back from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CassetteParams {
    /// The file, unless CLIPWRIGHT_CASSETTE or a test case names another.
    pub path: Option<PathBuf>,
    pub mode: CassetteMode,
    /// The request headers that must match too. No others are stored.
    pub headers: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CassetteMode {
    /// Answers from the file, and opens no connection.
    #[default]
    Play,
    /// Sends each request, and adds the exchange to the file.
    Record,
}

/// Stands between a tool and its HTTP client, for one call. With no file named it only passes requests on.
///
/// ```
/// use clipwright_harness::{ToolContext, ToolError};
/// use clipwright_tools::{Cassette, CassetteParams, Request, Response};
///
/// # async fn send(_: Request<Vec<u8>>) -> Result<Response<Vec<u8>>, ToolError> { unimplemented!() }
/// async fn forecast(context: &ToolContext) -> Result<Vec<u8>, ToolError> {
///     let request = Request::get("https://weather.example/today?city=Oslo").body(Vec::new());
///     let cassette = Cassette::for_call(context, &CassetteParams::default())?;
///     Ok(cassette.exchange(request.map_err(ToolError::failed)?, send).await?.into_body())
/// }
/// ```
pub struct Cassette {
    params: CassetteParams,
    session_folder: PathBuf,
    hidden: Vec<String>,
}

impl CassetteParams {
    pub(crate) fn check(&self) -> Result<(), String> {
        match self.headers.iter().find(|name| is_secret_name(name)) {
            Some(name) => Err(format!("the header {name} is a secret and is never stored; remove it from `cassette`")),
            None => Ok(()),
        }
    }
}

impl Cassette {
    /// The cassette that the request names, else the environment's, else the tool's `own`.
    pub fn for_call(context: &ToolContext, own: &CassetteParams) -> Result<Self, ToolError> {
        own.check().map_err(unavailable)?;
        let (path, mode) = match context.request().options[OPTION].as_str() {
            Some(path) => (Some(path.into()), CassetteMode::Play),
            None => {
                let mode = Self::mode_in_environment()?;
                let path = Self::named_by_environment().or(own.path.clone());
                // Whoever asked for playback must not reach the real server by leaving out the file.
                if path.is_none() && mode.is_some() {
                    return Err(unavailable(format!("{MODE_VARIABLE} is set; name the file in {PATH_VARIABLE}")));
                }
                (path, mode.unwrap_or(own.mode))
            }
        };
        let params = CassetteParams { path, mode, headers: own.headers.clone() };
        Ok(Self { params, session_folder: context.folder().to_owned(), hidden: Vec::new() })
    }

    /// Makes every tool of this turn play from `path`, which is absolute.
    pub fn play_in(request: &mut clipwright_harness::Request, path: &Path) {
        request.options[OPTION] = path.to_string_lossy().into();
    }

    pub fn named_by_environment() -> Option<PathBuf> {
        std::env::var_os(PATH_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    pub fn mode_in_environment() -> Result<Option<CassetteMode>, ToolError> {
        match std::env::var_os(MODE_VARIABLE).filter(|mode| !mode.is_empty()) {
            None => Ok(None),
            Some(mode) if mode.eq_ignore_ascii_case("play") => Ok(Some(CassetteMode::Play)),
            Some(mode) if mode.eq_ignore_ascii_case("record") => Ok(Some(CassetteMode::Record)),
            Some(_) => Err(unavailable(format!("set {MODE_VARIABLE} to `play` or `record`"))),
        }
    }

    /// Keeps a secret out of the file that its place does not give away, such as a key in the path.
    pub fn hiding(mut self, secret: &str) -> Self {
        self.hidden.push(secret.to_owned());
        self
    }

    /// The mode; `None` if requests only pass through. A tool that plays needs no keys.
    pub fn mode(&self) -> Option<CassetteMode> {
        self.params.path.as_ref().map(|_| self.params.mode)
    }

    /// `send` is not called in playback. Identical requests get their recordings in order, anew in each session.
    pub async fn exchange<Sent: Future<Output = Result<Response<Vec<u8>>, ToolError>>>(
        &self,
        request: Request<Vec<u8>>,
        send: impl FnOnce(Request<Vec<u8>>) -> Sent,
    ) -> Result<Response<Vec<u8>>, ToolError> {
        let Some(path) = self.params.path.clone() else { return send(request).await };
        let mut redactor = Redactor::new(&self.hidden);
        let asked = RecordedRequest::of(&request, &self.params.headers, &mut redactor);
        if self.params.mode == CassetteMode::Play {
            let (listed, session_folder) = (self.params.headers.clone(), self.session_folder.clone());
            return off_thread(move || tape::play(&path, &asked, &listed, &session_folder)).await;
        }
        // Opened first, so that nothing is sent which cannot be kept.
        let file = off_thread(move || tape::open_to_record(&path)).await?;
        let response = send(request).await?;
        let recording = Recording::of(asked, &response, &mut redactor);
        let unkept = |error| {
            ToolError::new(ErrorKind::OutcomeUnknown, format!("the request was sent, but not recorded: {error}"))
        };
        off_thread(move || tape::append(file, &recording).map_err(unkept)).await?;
        Ok(response)
    }
}
