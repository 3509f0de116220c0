//! Runs an agent on one session, and shows its progress at the terminal.

use std::sync::Arc;

use clipwright::{Agent, CancellationToken, Controls, Report, Request, Result, SessionId};

use super::turns::cancel_on_signal;
use super::view::TerminalView;

pub(super) struct SessionRunner {
    pub(super) agent: Agent,
    pub(super) session: SessionId,
    pub(super) view: Arc<TerminalView>,
    approve_all: bool,
}

impl SessionRunner {
    pub(super) fn new(mut agent: Agent, session: Option<SessionId>, approve_all: bool, view: TerminalView) -> Self {
        let view = Arc::new(view.watching(&agent));
        agent.hooks.push(view.clone());
        super::observe(&mut agent);
        Self { agent, session: session.unwrap_or_else(SessionId::random), view, approve_all }
    }

    pub(super) async fn run(&self, request: Request, cancel: CancellationToken) -> Result<Report> {
        let controls = Controls { cancel, approve_all: self.approve_all, ..Controls::default() };
        self.watch(self.agent.run(&self.session, request, controls)).await
    }

    pub(super) async fn resume(&self, answer: Option<String>) -> Result<Report> {
        self.decide(answer, None).await
    }

    /// Answers the waiting session. With a hash, the answer counts only for that approval.
    pub(super) async fn decide(&self, answer: Option<String>, approval_hash: Option<String>) -> Result<Report> {
        self.watch(self.agent.resume(&self.session, Controls { answer, approval_hash, ..self.controls() })).await
    }

    /// Awaits the work, and leaves the terminal clear however it ends.
    pub(super) async fn watch(&self, work: impl Future<Output = Result<Report>>) -> Result<Report> {
        let report = work.await;
        self.view.clear();
        // A chat may stay open for hours.
        super::TELEMETRY.get().inspect(|telemetry| telemetry.save_metrics());
        report
    }

    pub(super) fn controls(&self) -> Controls {
        Controls { cancel: cancel_on_signal(), approve_all: self.approve_all, ..Controls::default() }
    }
}
