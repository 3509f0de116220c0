//! The commands that make a session from another: `fork` and `rerun`.

use std::path::Path;

use clipwright::travel::{Branch, Comparison};
use clipwright::{History, Result, SessionId, Status, new_outputs};
use serde_json::json;

use super::choices::Choices;
use super::comparison::show_comparison;
use super::runner::SessionRunner;
use super::travel_args::{Fork, Rerun};
use super::view::TerminalView;
use super::{App, Exit, say};

impl App {
    pub(super) async fn fork(&self, fork: Fork) -> Result<Exit> {
        let Fork { target, at, request, output, session, yes, choices } = fork;
        let parent = self.history_of(&target).await?;
        let choices = if request.is_none() { choices.resuming() } else { choices };
        let runner = self.runner_after(&parent, at, &choices, session, yes).await?;
        let redirect = new_outputs(&self.unmasked(parent.clone()).await, &self.folder, output);
        let branch = Branch { parent: &parent, session: &runner.session, redirect: &redirect };
        let report = runner.watch(runner.agent.fork(branch, at, request, runner.controls())).await?;
        self.finish(&runner, report).await
    }

    pub(super) async fn rerun(&self, Rerun { target, session, yes, choices }: Rerun) -> Result<Exit> {
        let parent = self.history_of(&target).await?;
        let runner = self.runner_after(&parent, u64::MAX, &choices.resuming(), session, yes).await?;
        let redirect = new_outputs(&parent, &self.folder, None);
        let branch = Branch { parent: &parent, session: &runner.session, redirect: &redirect };
        let report = loop {
            let report = runner.watch(runner.agent.rerun(branch, runner.controls())).await?;
            let was_asked = report.asks_approval;
            let report = self.take_approvals(&runner, report).await?;
            if !was_asked || report.asks_approval || report.status == Status::Cancelled {
                break report;
            }
        };
        let own = self.catalogue.store().history(&runner.session).await?;
        let comparison = Comparison::of(&self.unmasked(parent).await, &self.unmasked(own).await);
        if self.json {
            let mut both = json!(report);
            both["comparison"] = json!(comparison);
            say(both);
        } else {
            show_comparison(&comparison);
        }
        Ok(self.advise(&report))
    }

    pub(super) async fn compare(&self, first: &Path, second: &Path) -> Result<()> {
        let (first, second) = (self.history_of(first).await?, self.history_of(second).await?);
        let comparison = Comparison::of(&self.unmasked(first).await, &self.unmasked(second).await);
        if self.json {
            say(json!(comparison))
        } else {
            show_comparison(&comparison)
        }
        Ok(())
    }

    /// The runner for a new session, with the agent that would continue from this event.
    async fn runner_after(
        &self,
        parent: &History,
        at: u64,
        choices: &Choices,
        session: Option<SessionId>,
        yes: bool,
    ) -> Result<SessionRunner> {
        let masks = self.catalogue.store().masks_of(parent).await?;
        let agent = self.agent_after(choices, parent.config_at(at).map(|config| masks.config(config)).as_ref())?;
        Ok(SessionRunner::new(agent, session, yes, TerminalView::default()))
    }

    /// The history with its real values, or unchanged if they are not on this machine.
    pub(super) async fn unmasked(&self, history: History) -> History {
        self.catalogue.store().masks_of(&history).await.map(|masks| masks.history(&history)).unwrap_or(history)
    }
}
