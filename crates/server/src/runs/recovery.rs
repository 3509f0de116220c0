//! Takes up runs that nobody is asking for: those that a restart cut off, and those whose callback has come.

use clipwright_harness::{Report, Status};

use super::work::Launch;
use crate::Service;
use crate::ledger::Mark;
use crate::problem::Result;

/// Whether a marked run goes on although its turn has an end. `has_logged` is whether that end may be the run's own.
pub(crate) fn was_cut_off(last: &Report, has_logged: bool) -> bool {
    last.callback_due.is_some() || has_logged && last.status == Status::Paused
}

impl Service {
    /// One session's fault holds up no other.
    pub(crate) async fn recover(&self) -> Result<()> {
        for mark in self.ledger.marks().await? {
            if let Err(problem) = self.take_up(mark.clone()).await {
                tracing::error!(session_id = %mark.session, "the run cannot go on: {}", problem.detail);
                self.ledger.unmark(&mark, None).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn go_on_after_callbacks(&self) -> Result<()> {
        for (user, session, approve_all) in self.ledger.called_back().await? {
            let account = self.users.named(&user)?;
            let Some(slot) = self.reserve(&account, &session).ok().filter(|_| !self.tasks.is_closed()) else {
                continue;
            };
            let (agent, history) = (self.agent_of(&account).await?, account.history(&session).await.ok());
            let mark = slot.mark(history.as_ref(), approve_all);
            self.ledger.mark(&mark, None).await?;
            // The command line may have moved the session on.
            let last = history.as_ref().and_then(|history| history.turns().pop());
            match last.is_some_and(|turn| turn.outcome().is_some_and(|outcome| outcome.callback_due.is_some())) {
                true => slot.carry_out(agent, Launch::Resume { answer: None }, history, mark),
                false => self.ledger.unmark(&mark, None).await?,
            }
        }
        Ok(())
    }

    async fn take_up(&self, mark: Mark) -> Result<()> {
        let account = self.users.named(&mark.user)?;
        let history = account.history(&mark.session).await.ok();
        let has_logged = history.as_ref().is_some_and(|history| history.events.len() as u64 > mark.first_seq);
        if !has_logged {
            self.ledger.release_key(&mark).await?;
        }
        let Some((turn, history)) = history.and_then(|history| Some((history.turns().pop()?, history))) else {
            return Ok(self.ledger.unmark(&mark, None).await?);
        };
        let report = account.store.report_of(&history, &turn);
        if report.as_ref().is_none_or(|report| was_cut_off(report, has_logged)) {
            let (slot, agent) = (self.reserve(&account, &mark.session)?, self.agent_of(&account).await?);
            slot.carry_out(agent, Launch::Resume { answer: None }, Some(history), mark);
        } else {
            let service = self.clone();
            self.tasks.spawn(async move { service.settle(mark, report.as_ref().filter(|_| has_logged)).await });
        }
        Ok(())
    }
}
