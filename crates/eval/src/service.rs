//! A running service as a subject, reached through its HTTP API.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use clipwright_harness::{Error, Result, SessionId, async_trait};
use clipwright_tools::{Clients, MOST_OUTPUT_BYTES, cause_of};
use reqwest::{Method, RequestBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use url::Url;

use crate::judge::name_of;
use crate::{Case, Reply, Subject, TurnInput};

const LONGEST_TURN: Duration = Duration::from_secs(600);
const LONGEST_REMOVAL: Duration = Duration::from_secs(5);
const EXCERPT_CHARACTERS: usize = 300;

pub struct Service {
    url: Url,
    token: String,
    has_model: bool,
    clients: Clients,
    /// The session and the files that the trial has made on the service.
    left: RefCell<Vec<Url>>,
}

#[derive(Deserialize)]
struct Stored {
    id: String,
}

impl Service {
    /// Whether the service has a model cannot be seen from outside, so the caller says.
    pub fn new(url: &str, token: &str, has_model: bool) -> Result<Self> {
        let is_plain = |url: &Url| url.username().is_empty() && url.password().is_none() && url.query().is_none();
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https") && is_plain(url));
        let usage = "name the service as http://HOST:PORT or https://HOST, with no password or query";
        let url = url.ok_or_else(|| Error::BadInput(usage.to_owned()))?;
        if token.trim().is_empty() {
            return Err(Error::BadInput("set CLIPWRIGHT_TOKEN to the service's token".to_owned()));
        }
        Ok(Self {
            url,
            token: token.trim().to_owned(),
            has_model,
            clients: Clients::new(LONGEST_TURN),
            left: RefCell::default(),
        })
    }

    async fn post(&self, turn_input: &TurnInput<'_>) -> Result<Reply, String> {
        let mut uploads = Vec::new();
        for file in &turn_input.files {
            match self.upload(file).await? {
                Ok(id) => uploads.push(id),
                Err(refusal) => return Ok(refusal),
            }
        }
        // Named here, so that it can be removed even if no reply comes.
        let earlier = turn_input.earlier.and_then(|earlier| earlier.session_id.clone());
        let route = if earlier.is_some() { "chat" } else { "run" };
        let session = earlier.unwrap_or_else(|| format!("sentinel-{}", SessionId::random()));
        self.left.borrow_mut().push(self.url_of(["agent", "sessions", &session]));
        let body = json!({"input": turn_input.turn.input, "files": uploads, "session_id": session});
        let request = self.request(Method::POST, self.url_of(["agent", route])).await?;
        let request = request.header("content-type", "application/json").body(body.to_string());
        match self.answer_to::<Reply>(request).await? {
            Ok(reply) => self.with_files(Reply { logged: None, ..reply }, &session, turn_input.folder).await,
            Err(refusal) => Ok(refusal),
        }
    }

    /// Gives the upload's id, or the service's refusal.
    async fn upload(&self, path: &Path) -> Result<Result<String, Reply>, String> {
        let (mut url, unreadable) = (self.url_of(["files"]), |error| format!("{}: {error}", path.display()));
        url.query_pairs_mut().append_pair("name", &name_of(path));
        let file = tokio::fs::File::open(path).await.map_err(unreadable)?;
        let stored = self.answer_to::<Stored>(self.request(Method::POST, url).await?.body(file)).await;
        // A service that refuses the token hangs up in mid-upload, and its reason is lost. Asked with no body, it tells.
        if stored.is_err() {
            let _ = self.answer_to::<Vec<Stored>>(self.request(Method::GET, self.url_of(["files"])).await?).await?;
        }
        let id = stored?.map(|stored| stored.id);
        self.left.borrow_mut().extend(id.iter().map(|id| self.url_of(["files"].into_iter().chain(id.split('/')))));
        Ok(id)
    }

    /// Fetches the artifacts to where an agent of this process would have put them. One that is not given stays missing.
    async fn with_files(&self, mut reply: Reply, session: &str, folder: &Path) -> Result<Reply, String> {
        let id_of = |path: &Path| (path.parent().map(name_of).unwrap_or_default(), name_of(path));
        let ids: Vec<_> = reply.artifacts.iter().map(|artifact| id_of(&artifact.path)).collect();
        self.left.borrow_mut().extend(ids.iter().map(|(folder_id, name)| self.url_of(["files", folder_id, name])));
        for (artifact, (folder_id, name)) in reply.artifacts.iter_mut().zip(ids) {
            let output = folder.join("output").join(folder_id);
            artifact.path = output.join(&name);
            let request = self.request(Method::GET, self.url_of(["agent", "sessions", session, "artifacts", &name]));
            let mut response = request.await?.send().await.map_err(|error| cause_of(&error))?;
            if response.status().is_success() {
                let unwritable = |error| format!("{}: {error}", artifact.path.display());
                let mut file =
                    fs::create_dir_all(output).and_then(|()| File::create(&artifact.path)).map_err(unwritable)?;
                while let Some(chunk) = response.chunk().await.map_err(|error| cause_of(&error))? {
                    file.write_all(&chunk).map_err(unwritable)?;
                }
            }
        }
        Ok(reply)
    }

    /// The inner error is a refusal of what was sent.
    async fn answer_to<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<Result<T, Reply>, String> {
        let (mut response, mut bytes) = (request.send().await.map_err(|error| cause_of(&error))?, Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(|error| cause_of(&error))? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MOST_OUTPUT_BYTES {
                return Err(format!("the reply is over {} MiB", MOST_OUTPUT_BYTES >> 20));
            }
        }
        // What comes back goes into the report.
        let text = String::from_utf8_lossy(&bytes).replace(&self.token, "[secret]");
        match (response.status().as_u16(), serde_json::from_str(&text)) {
            (401 | 403, _) => Err(format!("{}; check the token", response.status())),
            (_, Ok(answer)) => Ok(Ok(answer)),
            (400 | 422, Err(_)) => Ok(Err(Error::BadInput(format!("{text:.EXCERPT_CHARACTERS$}")).into())),
            (_, Err(_)) => Err(format!("{}, and not the API's reply: {text:.EXCERPT_CHARACTERS$}", response.status())),
        }
    }

    async fn request(&self, method: Method, url: Url) -> Result<RequestBuilder, String> {
        let client = self.clients.for_url(&url).await.map_err(|error| error.message)?;
        // A service hangs up after a refusal whose body it did not read, so no connection is used twice.
        Ok(client.request(method, url).header("connection", "close").bearer_auth(&self.token).timeout(LONGEST_TURN))
    }

    fn url_of<'a>(&self, route: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.url.clone();
        url.set_path(&format!("{}/api/v1", self.url.path().trim_end_matches('/').trim_end_matches("/api/v1")));
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.extend(route);
        }
        url
    }
}

#[async_trait(?Send)]
impl Subject for Service {
    fn name(&self) -> &str {
        "service"
    }

    fn cannot_take(&self, case: &Case) -> Option<String> {
        let needs_more =
            case.turns.iter().any(|turn| turn.music.is_some() || turn.output.is_some() || !turn.answers.is_empty());
        if case.needs_model && !self.has_model {
            Some("needs a model".to_owned())
        } else {
            (needs_more || case.cassette.is_some())
                .then(|| "the API takes no music, output, answers or cassette".to_owned())
        }
    }

    async fn take(&self, turn_input: &TurnInput<'_>) -> Result<Reply> {
        let answered =
            turn_input.cancel.run_until_cancelled(self.post(turn_input)).await.unwrap_or(Err("cancelled".to_owned()));
        answered.map_err(|why| Error::Io { path: self.url.as_str().into(), source: io::Error::other(why) })
    }

    async fn clean_up(&self) {
        for url in self.left.take() {
            if let Ok(request) = self.request(Method::DELETE, url).await {
                let _ = request.timeout(LONGEST_REMOVAL).send().await;
            }
        }
    }
}
