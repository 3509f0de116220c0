//! Resumes runs that nobody is asking for: those that a restart cut off, and those whose callback has come.

use clipwright_harness::{Report, Status};

use super::work::Launch;
use crate::Service;
use crate::ledger::RunMarker;
use crate::problem::Result;

/// Whether a run with a marker goes on although its turn has an end. `has_logged` is whether that end may be the run's
/// own.
pub(crate) fn was_cut_off(last: &Report, has_logged: bool) -> bool {
    last.callback_due.is_some() || has_logged && last.status == Status::Paused
}

impl Service {
    /// Resumes the interrupted runs. One session's fault holds up no other.
    pub(crate) async fn recover(&self) -> Result<()> {
        for marker in self.ledger.markers().await? {
            if let Err(problem) = self.resume_marked(marker.clone()).await {
                tracing::error!(session_id = %marker.session, "the run cannot go on: {}", problem.detail);
                self.ledger.clear_marker(&marker, None).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn resume_after_callbacks(&self) -> Result<()> {
        for (user, session, approve_all) in self.ledger.called_back().await? {
            let account = self.users.named(&user)?;
            let Some(session_lock) = self.reserve(&account, &session).ok().filter(|_| !self.tasks.is_closed()) else {
                continue;
            };
            let (agent, history) = (self.agent_of(&account).await?, account.history(&session).await.ok());
            let marker = session_lock.marker(history.as_ref(), approve_all);
            self.ledger.set_marker(&marker, None).await?;
            // The command line may have moved the session on.
            let last = history.as_ref().and_then(|history| history.turns().pop());
            match last.is_some_and(|turn| turn.outcome().is_some_and(|outcome| outcome.callback_due.is_some())) {
                true => session_lock.execute(agent, Launch::Resume { answer: None }, history, marker),
                false => self.ledger.clear_marker(&marker, None).await?,
            }
        }
        Ok(())
    }

    async fn resume_marked(&self, marker: RunMarker) -> Result<()> {
        let account = self.users.named(&marker.user)?;
        let history = account.history(&marker.session).await.ok();
        let has_logged = history.as_ref().is_some_and(|history| history.events.len() as u64 > marker.first_seq);
        if !has_logged {
            self.ledger.release_key(&marker).await?;
        }
        let Some((turn, history)) = history.and_then(|history| Some((history.turns().pop()?, history))) else {
            return Ok(self.ledger.clear_marker(&marker, None).await?);
        };
        let report = account.store.report_of(&history, &turn);
        if report.as_ref().is_none_or(|report| was_cut_off(report, has_logged)) {
            let (session_lock, agent) = (self.reserve(&account, &marker.session)?, self.agent_of(&account).await?);
            session_lock.execute(agent, Launch::Resume { answer: None }, Some(history), marker);
        } else {
            let service = self.clone();
            self.tasks.spawn(async move { service.settle(marker, report.as_ref().filter(|_| has_logged)).await });
        }
        Ok(())
    }
}
