//! The hook that fills a run's feed and counts its tokens against its user's quota.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use axum::http::StatusCode;
use clipwright_harness::{CallId, Delta, Event, Hook, Payload, Progress, SessionId};
use serde_json::json;

use super::run::{Item, SessionLock};
use super::{Frame, FrameEncoder, Run};
use crate::Service;
use crate::users::Account;

pub(super) struct FeedHook {
    service: Service,
    account: Arc<Account>,
    run: Arc<Run>,
    /// An answer is logged only after the resume that brings it.
    brings_answer: bool,
    frame_encoder: Mutex<FrameEncoder>,
    /// Estimated input tokens by call, for a model that reports no usage.
    estimates: Mutex<BTreeMap<CallId, u64>>,
}

impl FeedHook {
    pub(super) fn new(session_lock: &SessionLock, frame_encoder: FrameEncoder, brings_answer: bool) -> Self {
        let (service, account, run) =
            (session_lock.service.clone(), Arc::clone(&session_lock.account), Arc::clone(&session_lock.run));
        Self {
            service,
            account,
            run,
            brings_answer,
            frame_encoder: Mutex::new(frame_encoder),
            estimates: Mutex::default(),
        }
    }

    /// A run that is past the quota pauses after the step that it has begun.
    fn count(&self, payload: &Payload) {
        let mut estimates = self.estimates.lock().unwrap_or_else(PoisonError::into_inner);
        match payload {
            Payload::ModelRequest { id, estimated_tokens, .. } => drop(estimates.insert(*id, *estimated_tokens)),
            Payload::ModelResponse { id, reply: Ok(reply) } => {
                let (estimate, mut meter) = (estimates.remove(id), self.account.meter());
                meter.spend(Some(reply.usage.total()).filter(|tokens| *tokens > 0).or(estimate).unwrap_or(0));
                if meter.allowance.tokens_per_day.is_some() {
                    let (service, account, run) = (self.service.clone(), self.account.clone(), self.run.clone());
                    self.service.tasks.spawn(async move {
                        if let Err(problem) = service.check_tokens(&account).await
                            && problem.status == StatusCode::TOO_MANY_REQUESTS
                        {
                            run.pause_because(&problem);
                        }
                    });
                }
                if let Err(problem) = meter.check_tokens() {
                    self.run.pause_because(&problem);
                }
            }
            // A denial is taken from a user who has no tokens left.
            Payload::ApprovalDecided { approved: false, .. } | Payload::UserAnswered { .. } => {
                if let Err(problem) = self.account.meter().check_tokens() {
                    self.run.pause_because(&problem);
                }
            }
            _ => {}
        }
    }
}

impl Hook for FeedHook {
    fn sees_values(&self) -> bool {
        true
    }

    fn on_event(&self, _: &SessionId, event: &Event) {
        self.count(&event.payload);
        let frames = self.frame_encoder.lock().unwrap_or_else(PoisonError::into_inner).encode(event);
        let is_prelude = matches!(event.payload, Payload::SessionResumed { .. } | Payload::ConfigChanged { .. });
        self.run.feed.send_modify(|feed| {
            feed.first_seq.get_or_insert(event.seq);
            feed.next_seq = event.seq + 1;
            feed.is_accepted |= !(self.brings_answer && is_prelude);
            feed.progress = None;
            match event.payload {
                Payload::SessionEnded(_) => feed.held = frames,
                _ => feed.items.extend(frames.into_iter().map(Item::Frame)),
            }
        });
    }

    fn on_progress(&self, Progress { stage, done, total }: Progress<'_>) {
        let percent = (100.0 * done / total.max(f64::MIN_POSITIVE)).clamp(0.0, 100.0).floor();
        let frame = Frame::unlogged("progress", &json!({"stage": stage, "share": percent / 100.0}));
        self.run.feed.send_if_modified(|feed| {
            let is_news = feed.progress.as_ref().is_none_or(|last| last.data != frame.data);
            feed.progress = Some(frame);
            is_news
        });
    }

    fn on_delta(&self, delta: Delta<'_>) {
        self.run.feed.send_modify(|feed| match (delta, feed.items.last_mut()) {
            (Delta::Text(more), Some(Item::Text(text))) => text.push_str(more),
            (Delta::Text(text), _) => feed.items.push(Item::Text(text.to_owned())),
            (Delta::Reset, _) => feed.items.push(Item::Frame(Frame::unlogged("reset", &json!({})))),
            (Delta::Reasoning(_), _) => {}
        });
    }
}
