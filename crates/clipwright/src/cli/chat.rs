//! `chat`: one session, turn after turn.

use std::path::PathBuf;

use clipwright::video::Job;
use clipwright::{Error, ErrorKind, Report, Result, Status, ToolCall};
use clipwright_editor::{is_follow_up, rendered_video};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::args::{Chat, Turn};
use super::runner::SessionRunner;
use super::turns::{UserInput, cancel_on_signal};
use super::view::TerminalView;
use super::{App, Exit, note, print_error, say};

const HELP: &str = "\
Say what you want, or answer a question. Ctrl-C stops a turn.
  /add FILE   attach a file to your next message
  /undo       take back the last turn; files that it wrote stay
  /redo       bring back an edit that /undo took back
  /resume     go on with a turn that was stopped or failed
  /quit       leave, as Ctrl-D does";

struct Conversation<'a> {
    app: &'a App,
    runner: SessionRunner,
    turn: Turn,
    /// For the next request.
    files: Vec<PathBuf>,
    music: Option<PathBuf>,
}

impl App {
    pub(super) async fn chat(&self, chat: Chat) -> Result<Exit> {
        let Chat { files, music, turn, choices, yes } = chat;
        if let Some(missing) = files.iter().chain(&music).find(|path| !path.exists()) {
            return Err(Error::BadInput(format!(
                "{} does not exist; check the name and the folder",
                missing.display()
            )));
        }
        let runner = self
            .runner(&choices, &turn, yes, if self.json { TerminalView::default() } else { TerminalView::for_chat() })
            .await?;
        let terminal = |error: ReadlineError| Error::BadInput(format!("cannot read the terminal: {error}"));
        let mut editor = DefaultEditor::new().map_err(terminal)?;
        note(format_args!("Session {}. /help lists the commands.", runner.session));
        let mut conversation = Conversation { app: self, runner, turn, files, music };
        conversation
            .runner
            .agent
            .chat(conversation.runner.session.clone())
            .question()
            .await?
            .inspect(|question| say(question));
        loop {
            let line = match editor.readline("> ") {
                Ok(line) if ["/quit", "/exit"].contains(&line.trim()) => return Ok(Exit::Done),
                Ok(line) => line,
                Err(ReadlineError::Interrupted) => continue,
                Err(ReadlineError::Eof) => return Ok(Exit::Done),
                Err(error) => return Err(terminal(error)),
            };
            let _ = editor.add_history_entry(&line);
            conversation.take(line.trim()).await.unwrap_or_else(print_error);
        }
    }
}

impl Conversation<'_> {
    async fn take(&mut self, line: &str) -> Result<()> {
        let chat = self.runner.agent.chat(self.runner.session.clone());
        let (command, rest) = line.split_once(' ').unwrap_or((line, ""));
        match command {
            "" => {}
            "/help" => note(HELP),
            "/add" => {
                // A terminal quotes a file that is dropped on it.
                let path = PathBuf::from(rest.trim().trim_matches(['\'', '"']));
                path.exists()
                    .then_some(())
                    .ok_or_else(|| Error::BadInput(format!("{} does not exist", path.display())))?;
                self.files.push(path);
            }
            "/undo" => self.undo(&chat).await?,
            "/redo" => self.move_in_history("redo_edit").await?,
            "/resume" => self.show(&self.runner.resume(None).await?),
            _ if command.starts_with('/') && !command[1..].contains('/') => note(HELP),
            _ if chat.question().await?.is_some() => self.show(&self.runner.resume(Some(line.to_owned())).await?),
            _ => {
                let (asked, cancel) = (
                    UserInput::Words { text: line.to_owned(), files: self.files.clone(), music: self.music.clone() },
                    cancel_on_signal(),
                );
                if let Some(request) = self.app.request(&self.runner.agent, asked, &self.turn, &cancel).await? {
                    (self.files, self.music) = (Vec::new(), None);
                    self.show(&self.runner.run(request, cancel).await?);
                }
            }
        }
        Ok(())
    }

    /// An edit is undone on the timeline, so that it can be redone. Any other turn is taken out of the conversation.
    async fn undo(&mut self, chat: &clipwright::Chat) -> Result<()> {
        if self.runner.agent.tools.spec("undo_edit").is_ok()
            && chat.last_turn().await?.as_ref().is_some_and(is_follow_up)
        {
            return self.move_in_history("undo_edit").await;
        }
        let undone = chat.undo().await?;
        // Its files go with the next message instead.
        (self.files, self.music) = match Job::of(&undone.request) {
            job if job.footage.is_empty() => (std::mem::take(&mut self.files), self.music.take()),
            job => (job.footage, job.music),
        };
        say(format_args!("Took back: {}", undone.request.text));
        self.show_video().await
    }

    async fn move_in_history(&self, tool: &str) -> Result<()> {
        let (call, cancel) = (ToolCall { tool: tool.to_owned(), args: serde_json::json!({}) }, cancel_on_signal());
        let request = self.app.request(&self.runner.agent, UserInput::Call(call), &self.turn, &cancel).await?;
        let Some(request) = request else { return Ok(()) };
        self.show(&self.runner.run(request, cancel).await?);
        self.show_video().await
    }

    async fn show_video(&self) -> Result<()> {
        let turns = self.runner.agent.store.history(&self.runner.session).await?.turns();
        rendered_video(&turns).inspect(|video| say(format_args!("Back at {}", video.display())));
        Ok(())
    }

    fn show(&self, report: &Report) {
        let unseen = self.runner.view.unseen(&report.output);
        match (report.status, report.error_kind) {
            _ if self.app.json => say(serde_json::json!(report)),
            (Status::Completed | Status::Waiting, _) if unseen.is_empty() => {}
            (Status::Completed | Status::Waiting, _) => say(unseen),
            (Status::Cancelled | Status::Paused, _) => note("Stopped. /resume goes on."),
            (Status::Failed, Some(ErrorKind::Unavailable)) => {
                print_error(format_args!("{}; then /resume", report.output))
            }
            (Status::Failed, _) => print_error(&report.output),
        }
    }
}
