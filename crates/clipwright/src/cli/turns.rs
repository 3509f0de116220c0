//! The commands that run a turn: `run`, `tool` and `resume`.

use std::io::IsTerminal;
use std::path::PathBuf;

use clipwright::video::Job;
use clipwright::{Agent, Attachment, CancellationToken, Decision, Error, ErrorKind, Report, Request, Result};
use clipwright::{Event, History, Payload, SessionId, Status, ToolCall, ToolError, ToolResult};
use serde_json::json;

use super::args::{Run, Turn};
use super::choices::Choices;
use super::runner::SessionRunner;
use super::view::TerminalView;
use super::{App, Exit, local_user, note, print_error, say};

/// What a request is made from.
pub(super) enum UserInput {
    Words { text: String, files: Vec<PathBuf>, music: Option<PathBuf> },
    Call(ToolCall),
}

impl App {
    pub(super) async fn run(&self, run: Run) -> Result<Exit> {
        let runner = self.runner(&run.choices, &run.turn, run.yes, TerminalView::default()).await?;
        let asked = UserInput::Words { text: run.ask.request, files: run.ask.files, music: run.ask.music };
        let cancel = cancel_on_signal();
        let Some(request) = self.request(&runner.agent, asked, &run.turn, &cancel).await? else {
            return Ok(Exit::Cancelled);
        };
        let report = runner.run(Request { dry_run: run.dry_run, ..request }, cancel).await?;
        self.finish(&runner, report).await
    }

    pub(super) async fn tool(&self, tool: String, args: &str, turn: &Turn, choices: &Choices) -> Result<Exit> {
        let attempt = async {
            let args = serde_json::from_str(args)
                .map_err(|error| Error::BadInput(format!("the arguments are not JSON: {error}")))?;
            let (runner, cancel) =
                (self.runner(choices, turn, false, TerminalView::default()).await?, cancel_on_signal());
            match self.request(&runner.agent, UserInput::Call(ToolCall { tool, args }), turn, &cancel).await? {
                Some(request) => runner.run(request, cancel).await.map(Some),
                None => Ok(None),
            }
        };
        let (result, exit) = match attempt.await {
            Ok(None) => return Ok(Exit::Cancelled),
            Ok(Some(mut report)) => {
                // Any later steps are the parts of a composite tool.
                let result = report.steps.first_mut().and_then(|step| step.result.take());
                (result.unwrap_or_else(|| ToolError::failed(&report.output).into()), exit_of(&report))
            }
            Err(Error::BadInput(message)) => (ToolError::bad_input(message).into(), Exit::BadInput),
            Err(error) => (ToolError::failed(error).into(), Exit::Failed),
        };
        let ToolResult { content, data, error, .. } = result;
        error.iter().for_each(print_error);
        say(format_args!("{:#}", json!({"content": content, "data": data, "error": error})));
        Ok(exit)
    }

    pub(super) async fn resume(
        &self,
        session: SessionId,
        answer: Option<String>,
        approval_hash: Option<String>,
        yes: bool,
        choices: &Choices,
    ) -> Result<Exit> {
        let choices = &choices.resuming();
        let runner = self
            .runner(choices, &Turn { session: Some(session), ..Turn::default() }, yes, TerminalView::default())
            .await?;
        let report = runner.decide(answer, approval_hash).await?;
        self.finish(&runner, report).await
    }

    pub(super) async fn runner(
        &self,
        choices: &Choices,
        turn: &Turn,
        approve_all: bool,
        view: TerminalView,
    ) -> Result<SessionRunner> {
        let session = self.named_session(turn).await?;
        let agent = self.agent(choices, session.as_ref()).await?;
        Ok(SessionRunner::new(agent, session, approve_all, view))
    }

    /// Reads the files whole. `None` if it was cancelled meanwhile.
    pub(super) async fn request(
        &self,
        agent: &Agent,
        asked: UserInput,
        turn: &Turn,
        cancel: &CancellationToken,
    ) -> Result<Option<Request>> {
        let job = Job {
            folder: self.folder.clone(),
            output: turn.output.clone(),
            overwrite: turn.overwrite,
            ..Job::default()
        };
        let edits_video = agent.tools.spec("export_video").is_ok();
        let asked = match asked {
            UserInput::Call(call) => UserInput::Call(agent.tools.coerced(call)),
            words @ UserInput::Words { .. } => words,
        };
        let make = move || match asked {
            UserInput::Words { text, files, music } if edits_video => {
                Job { footage: files, music, ..job }.request(&text)
            }
            UserInput::Call(call) if edits_video => job.call(call),
            _ if job.output.is_some() => {
                Err(Error::BadInput("--output is for an agent that has the video tools".to_owned()))
            }
            UserInput::Words { text, files, music } => {
                let files = files.iter().chain(&music).map(|path| Attachment::new(path)).collect::<Result<_>>()?;
                Ok(Request { files, folder: job.folder, ..Request::new(text) })
            }
            UserInput::Call(call) => {
                let text = format!("{} {}", call.tool, call.args);
                Ok(Request { call: Some(call), folder: job.folder, ..Request::new(text) })
            }
        };
        let Some(made) = cancel.run_until_cancelled(tokio::task::spawn_blocking(make)).await else { return Ok(None) };
        let request = made.unwrap_or_else(|crash| std::panic::resume_unwind(crash.into_panic()))?;
        Ok(Some(Request { user: local_user(), ..request }))
    }

    /// The session that `--session` or `--continue` names, if either does.
    async fn named_session(&self, turn: &Turn) -> Result<Option<SessionId>> {
        if !turn.continues {
            return Ok(turn.session.clone());
        }
        let (store, mut idle) = (self.catalogue.store(), None);
        for session in store.logs.list().await? {
            let history = self.unmasked(store.history(&session).await?).await;
            if history.turns().last().is_some_and(|turn| turn.request.folder == self.folder) {
                if !has_done_nothing(&history) {
                    return Ok(Some(session));
                }
                idle.get_or_insert(session);
            }
        }
        let none = || Error::BadInput("no session was run from this folder; leave out --continue".to_owned());
        idle.map(Some).ok_or_else(none)
    }

    /// Takes approvals at a terminal, and shows how the turn ended.
    pub(super) async fn finish(&self, runner: &SessionRunner, report: Report) -> Result<Exit> {
        Ok(self.show(&self.take_approvals(runner, report).await?))
    }

    pub(super) async fn take_approvals(&self, runner: &SessionRunner, mut report: Report) -> Result<Report> {
        while report.asks_approval && !self.json && std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
            note(&report.output);
            let answer = rustyline::DefaultEditor::new().and_then(|mut editor| editor.readline("> "));
            let Ok(answer) = answer else { break };
            let approval = report.approval.as_deref();
            if approval.is_some_and(|approval| approval.call.is_some()) && Decision::of(&answer).is_none() {
                print_error("that is neither yes nor no; answer \"yes\", \"no\", or \"no, \" and what to do instead");
                continue;
            }
            report = runner.decide(Some(answer), approval.map(|approval| approval.hash.clone())).await?;
        }
        Ok(report)
    }

    pub(super) fn show(&self, report: &Report) -> Exit {
        match report.status {
            _ if self.json => say(json!(report)),
            Status::Completed | Status::Waiting => say(&report.output),
            Status::Failed | Status::Cancelled | Status::Paused => {}
        }
        self.advise(report)
    }

    /// Says what went wrong, or how to go on.
    pub(super) fn advise(&self, report: &Report) -> Exit {
        let resume = format!("clipwright resume {}", report.session_id);
        match (report.status, report.error_kind) {
            (Status::Completed, _) => {}
            (Status::Waiting, _) if report.callback_due.is_some() => {
                note("The service that ran it goes on when the tool calls back.")
            }
            (Status::Waiting, _) if report.asks_approval => note(format_args!("Answer with: {resume} yes")),
            (Status::Waiting, _) => note(format_args!("Answer with: {resume} \"your answer\"")),
            (Status::Cancelled | Status::Paused, _) => note(format_args!("Stopped. Go on with: {resume}")),
            (Status::Failed, Some(ErrorKind::Unavailable | ErrorKind::OverBudget)) => {
                print_error(format_args!("{}; then run: {resume}", report.output));
            }
            (Status::Failed, _) => print_error(&report.output),
        }
        exit_of(report)
    }
}

fn exit_of(report: &Report) -> Exit {
    match report.status {
        Status::Completed => Exit::Done,
        Status::Failed if report.error_kind == Some(ErrorKind::BadInput) => Exit::BadInput,
        Status::Failed => Exit::Failed,
        Status::Waiting | Status::Paused => Exit::Waiting,
        Status::Cancelled => Exit::Cancelled,
    }
}

/// A token that is cancelled by Ctrl-C, and on Unix by `kill` too.
pub(super) fn cancel_on_signal() -> CancellationToken {
    let cancel = CancellationToken::new();
    #[cfg(unix)]
    let signals = {
        use tokio::signal::unix::{SignalKind, signal};
        [SignalKind::interrupt(), SignalKind::terminate()].map(signal)
    };
    #[cfg(windows)]
    let signals = [tokio::signal::windows::ctrl_c()];
    for mut signal in signals.into_iter().flatten() {
        let cancel = cancel.clone();
        tokio::spawn(async move { signal.recv().await.map(|()| cancel.cancel()) });
    }
    cancel
}

/// Whether the session did no work, as with a dry run or a preference stated between two edits.
fn has_done_nothing(history: &History) -> bool {
    let is_work = |event: &Event| matches!(event.payload, Payload::ToolCall { .. } | Payload::ModelRequest { .. });
    history.turns().iter().all(|turn| turn.request.dry_run || turn.is_completed() && !turn.events.iter().any(is_work))
}
