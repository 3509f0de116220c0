//! What a running tool may know and reach.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::{Attachment, Callback, ErrorKind, Hook, Masks, Progress, Request, ToolError};

#[derive(Clone)]
pub struct ToolContext {
    pub(crate) request: Arc<Request>,
    /// The files of this turn and of all before it.
    pub(crate) attachments: Arc<[Attachment]>,
    pub(crate) operations: Arc<Vec<Value>>,
    pub(crate) turn_ends: Arc<[usize]>,
    pub(crate) brief: Option<Arc<Value>>,
    pub(crate) branch: Option<String>,
    pub(crate) folder: PathBuf,
    pub(crate) hooks: Arc<[Arc<dyn Hook>]>,
    pub(crate) masks: Masks,
    pub(crate) cancel: CancellationToken,
    pub(crate) idempotency_key: String,
    pub(crate) callback: Option<Callback>,
    pub(crate) callback_due: Arc<OnceLock<Timestamp>>,
}

impl ToolContext {
    /// A context for calling a tool outside any session, as its tests do.
    pub fn detached(request: Request, folder: &Path, idempotency_key: &str) -> Self {
        Self {
            attachments: request.files.as_slice().into(),
            request: Arc::new(request),
            operations: Arc::default(),
            turn_ends: Arc::default(),
            brief: None,
            branch: None,
            folder: folder.to_owned(),
            hooks: Arc::default(),
            masks: Masks::default(),
            cancel: CancellationToken::new(),
            idempotency_key: idempotency_key.to_owned(),
            callback: None,
            callback_due: Arc::default(),
        }
    }

    /// Puts a detached context on a branch.
    #[must_use]
    pub fn on_branch(self, branch: &str) -> Self {
        Self { branch: Some(branch.to_owned()), ..self }
    }

    /// The branch that the call works on, such as a team member's; `None` is the trunk. It is safe as a file name.
    pub fn branch(&self) -> Option<&str> {
        self.branch.as_deref()
    }

    /// Names this call among all calls of all sessions. It stays the same when the call is tried again.
    pub fn idempotency_key(&self) -> &str {
        &self.idempotency_key
    }

    /// Where the result can be sent later. `None` unless a service runs the turn.
    pub fn callback(&self) -> Option<&Callback> {
        self.callback.as_ref()
    }

    /// Says that the real result will come by [`Self::callback`], in at most this long. The one returned now is dropped.
    pub fn defer(&self, patience: Duration) {
        self.callback_due.get_or_init(|| Timestamp::now().checked_add(patience).unwrap_or(Timestamp::MAX));
    }

    pub fn request(&self) -> &Request {
        &self.request
    }

    /// What a template made of the request, if one serves this turn. Masked values are still placeholders in it.
    pub fn brief(&self) -> Option<&Value> {
        self.brief.as_deref()
    }

    pub fn attachments(&self) -> &[Attachment] {
        &self.attachments
    }

    /// The operations of all earlier results in the session that count on this branch, in log order.
    pub fn operations(&self) -> &[Value] {
        &self.operations
    }

    /// For each earlier turn, how many of [`Self::operations`] had been made by its end.
    pub fn turn_ends(&self) -> &[usize] {
        &self.turn_ends
    }

    /// The session's own folder: private, and removed with the session.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Resolves `path`, links too, if it is something that the user named or lies in the session's folder.
    pub fn readable(&self, path: &Path) -> Result<PathBuf, ToolError> {
        let shown = path.display();
        let real = self.request.folder.join(path).canonicalize().map_err(|error| {
            ToolError::bad_input(format!("{shown} cannot be opened ({error}); check the name and the folder"))
        })?;
        let mut allowed = self.attachments.iter().map(|attachment| &attachment.path).chain([&self.folder]);
        if allowed.any(|root| real.starts_with(root)) {
            return Ok(real);
        }
        Err(ToolError::new(ErrorKind::Denied, format!("{shown} is not among the files that were given")))
    }

    /// Declares which lines of a text the tool shows; they count from 1 and ascend. If they are rows of a table, the
    /// values of its masked columns stay out of the log, although the result lacks the header.
    pub fn mask_rows(&self, text: &str, lines: &[usize]) {
        if !lines.is_empty() {
            self.masks.learn_rows(text, lines);
        }
    }

    /// Whether the values of a column of this name are kept out of the log.
    pub fn is_masked_column(&self, name: &str) -> bool {
        self.masks.has_column(name)
    }

    /// Whether the call was cancelled. If so, the tool should return soon; its result is then dropped.
    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    pub fn report(&self, progress: Progress<'_>) {
        self.hooks.iter().for_each(|hook| hook.on_progress(progress));
    }
}
