//! Sees a run through, and notes how it ended.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use clipwright_harness::travel::Branch;
use clipwright_harness::{Agent, Callback, Callbacks, Controls, History, Report, Status};

use super::FrameEncoder;
use super::feed_hook::FeedHook;
use super::run::SessionLock;
use super::work::Launch;
use crate::access::{Claim, random_text};
use crate::ledger::RunMarker;
use crate::problem::Result;

impl SessionLock {
    pub(crate) fn marker(&self, history: Option<&History>, approve_all: bool) -> RunMarker {
        let first_seq = history.and_then(|history| history.events.last()).map_or(0, |last| last.seq + 1);
        RunMarker {
            user: self.account.name.clone(),
            session: self.session.clone(),
            run: random_text(8),
            first_seq,
            approve_all,
        }
    }

    pub(super) fn execute(mut self, agent: Agent, launch: Launch, history: Option<History>, marker: RunMarker) {
        let service = self.service.clone();
        service.clone().tasks.spawn(async move {
            let end = self.work(agent, launch, history, marker.approve_all).await.map(Arc::new);
            let is_interrupted = service.interrupt.is_cancelled() && !self.run.is_stopped.load(Ordering::Relaxed);
            if end.is_err() && !self.run.feed.borrow().is_accepted {
                let _ = service.ledger.release_key(&marker).await;
            }
            self.end = Some(end.clone());
            drop(self);
            match end {
                // Its marker stays, for the next start to find.
                Ok(report) if report.status == Status::Paused && is_interrupted => {}
                end => service.settle(marker, end.ok().as_deref()).await,
            }
        });
    }

    /// `history` is the session's so far, with its real values.
    pub(crate) async fn work(
        &self,
        mut agent: Agent,
        launch: Launch,
        history: Option<History>,
        approve_all: bool,
    ) -> Result<Report> {
        let mut frame_encoder = FrameEncoder::new(&self.service, &agent, &self.session);
        history.into_iter().flat_map(|history| history.events).for_each(|event| drop(frame_encoder.encode(&event)));
        let brings_answer = matches!(launch, Launch::Resume { answer: Some(_) });
        agent.hooks.push(Arc::new(FeedHook::new(self, frame_encoder, brings_answer)));
        self.service.telemetry.watch(&mut agent);
        let (cancel, pause) = (self.run.cancel.clone(), self.run.pause.clone());
        let callbacks = self.callbacks(matches!(launch, Launch::Resume { .. })).await?;
        let has_results = callbacks.as_ref().is_some_and(|callbacks| !callbacks.arrived.is_empty());
        let pause_reason = Arc::clone(&self.run.pause_reason);
        let controls = Controls { cancel, pause, pause_reason, approve_all, callbacks, ..Controls::default() };
        let report = self.launch(&agent, launch, controls).await;
        let _ = self.service.tokens_today(&self.account).await;
        if has_results && report.as_ref().is_ok_and(|report| report.status == Status::Completed) {
            let _ = self.service.ledger.forget_callbacks(&self.account.name, &self.session).await;
        }
        report
    }

    /// Logs what is asked, for a worker to go on from.
    pub(crate) async fn open(&self, agent: Agent, launch: Launch) -> Result<()> {
        self.launch(&agent, launch, Controls { hands_over: true, ..Controls::default() }).await.map(drop)
    }

    async fn launch(&self, agent: &Agent, launch: Launch, controls: Controls) -> Result<Report> {
        let session = &self.session;
        // Boxed, so that a run holds only the state of its own kind.
        Ok(match launch {
            Launch::Run(request) => Box::pin(agent.run(session, *request, controls)).await?,
            Launch::Resume { answer } => Box::pin(agent.resume(session, Controls { answer, ..controls })).await?,
            Launch::Cancel => {
                controls.cancel.cancel();
                Box::pin(agent.resume(session, controls)).await?
            }
            Launch::Fork { parent, shown, at, input, is_personal } => {
                let outputs = self.service.outputs_of(&self.account);
                let redirect = |mut request| {
                    super::mark_if_anonymous(&mut request, is_personal);
                    self.service.host.redirect(&shown, request, &outputs)
                };
                Box::pin(agent.fork(Branch { parent: &parent, session, redirect: &redirect }, at, input, controls))
                    .await?
            }
        })
    }

    /// A private service has no address to call back to.
    async fn callbacks(&self, may_have_come: bool) -> Result<Option<Callbacks>> {
        if self.service.is_private {
            return Ok(None);
        }
        let (user, session, signer) = (self.account.name.clone(), self.session.clone(), self.service.signer);
        let arrived = match may_have_come {
            true => self.service.ledger.take_callbacks(&user, &session).await?,
            false => Default::default(),
        };
        let url = self.service.settings.url_of(&["callbacks"]).to_string();
        let address_of = move |key: &str| {
            let claim = Claim::Callback { user: user.clone(), session: session.clone(), key: key.to_owned() };
            Callback { url: url.clone(), token: signer.sign(&claim) }
        };
        Ok(Some(Callbacks { address_of: Arc::new(address_of), arrived }))
    }
}

impl crate::Service {
    /// Records the run's end. The marker is removed after the webhook is notified, so that a crash in between notifies
    /// it again.
    pub(super) async fn settle(&self, marker: RunMarker, report: Option<&Report>) {
        let due = report.and_then(|report| report.callback_due);
        if let Some(asking) = report.filter(|report| report.status == Status::Waiting && due.is_none())
            && self.interrupt.run_until_cancelled(self.notify_webhook(&marker.user, asking)).await.is_none()
        {
            return;
        }
        let _ = self.ledger.clear_marker(&marker, due).await;
        if due.is_some() {
            self.called_back.notify_one();
        }
    }
}
