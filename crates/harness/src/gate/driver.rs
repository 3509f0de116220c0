//! Runs a policy until it is stuck, gives it one answer, and so on to the turn's end.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use tokio::sync::Notify;
use tokio::task;

use super::listing::ToolListRefresher;
use super::live::{LiveRun, cancelled};
use super::{EffectRequest, Gate, Stop, counted_on};
use crate::{Effect, ErrorKind, Outcome, Payload, Result};

#[derive(Default)]
struct WakeSignal {
    is_woken: AtomicBool,
    notify: Notify,
}

/// Runs the turn and records its end. Without `live` it is replayed.
pub(crate) async fn drive(gate: &Gate, mut live: Option<&mut LiveRun>) -> Result<(), Stop> {
    let ended = run_policy(gate, &mut live).await;
    if let Some(live) = &mut live {
        live.stop_tasks().await;
    }
    let closed = match ended {
        Ok(outcome) | Err(Stop::Halt(outcome)) => {
            let state = &mut *gate.state();
            let outcome = state.with_cut_off_calls(outcome);
            state.journal.record(Payload::SessionEnded(outcome)).map(drop)
        }
        Err(stop) => Err(stop),
    };
    // A policy that ends before its log does is rewound like any other that strays from it.
    if let (Ok(()) | Err(Stop::Rewound), Some(live)) = (&closed, live) {
        live.commit(gate).await?;
    }
    closed
}

async fn run_policy(gate: &Gate, live: &mut Option<&mut LiveRun>) -> Result<Outcome, Stop> {
    let wake_signal = Arc::new(WakeSignal::default());
    let (waker, mut policy) = (Waker::from(Arc::clone(&wake_signal)), pin!(gate.run_guarded()));
    let mut refresher = ToolListRefresher::of(gate);
    refresher.catch_up(gate, live).await?;
    loop {
        wake_signal.is_woken.store(false, Ordering::SeqCst);
        let polled = policy.as_mut().poll(&mut Context::from_waker(&waker));
        gate.state().stop.take().map_or(Ok(()), Err)?;
        match polled {
            Poll::Ready(outcome) => return Ok(outcome),
            Poll::Pending if wake_signal.is_woken.load(Ordering::SeqCst) => task::coop::consume_budget().await,
            // It awaits something other than the gate, which is its own risk.
            Poll::Pending if gate.state().open.is_empty() => {
                let cancel = live.as_ref().map(|live| live.controls.cancel.clone()).unwrap_or_default();
                cancel.run_until_cancelled(wake_signal.notify.notified()).await.ok_or_else(cancelled)?;
            }
            Poll::Pending => {
                // A resume comes to the end of its log here.
                refresher.catch_up(gate, live).await?;
                deliver_one(gate, live).await?;
                refresher.catch_up(gate, live).await?;
            }
        }
    }
}

async fn deliver_one(gate: &Gate, live: &mut Option<&mut LiveRun>) -> Result<(), Stop> {
    let logged = {
        let state = &mut *gate.state();
        state.journal.logged_answer(|payload| payload.answers().is_some_and(|id| state.open.contains_key(&id)))?
    };
    let (answer, is_new) = match (logged, live) {
        (Some(answer), _) => (gate.recheck(answer)?, false),
        (None, Some(live)) => match live.next_answer(gate).await? {
            Payload::CallDeferred { id, call, deferral } => return gate.state().defer(id, call, deferral),
            answer => (answer, true),
        },
        (None, None) => return Err(Stop::LogEnded),
    };
    let mut state = gate.state();
    let Some(open) = answer.answers().and_then(|id| state.open.remove(&id)) else { return Ok(()) };
    if is_new {
        state.journal.append(Some(open.seq), answer.clone())?;
    }
    if let (EffectRequest::Tool { call, effect, .. }, Payload::ToolResult { id, result }) = (open.want, &answer) {
        let branch = open.scope.branch.as_deref();
        state.operations.add(branch, result.operations.iter().cloned());
        // A call that failed midway or was cut off may have done a part of its work.
        let has_run = (result.error.as_ref())
            .is_none_or(|error| matches!(error.kind, ErrorKind::Failed | ErrorKind::OutcomeUnknown));
        let has_written = effect != Effect::Reads && has_run;
        state.written_branches.extend(branch.filter(|_| has_written).map(str::to_owned));
        if !is_new {
            state.already_started.retain(|started| (started.id, &started.call) != (*id, &call));
        }
        state.finished.push((*id, call, counted_on(branch, result)));
    }
    // The policy may have lost interest.
    let _ = open.answer.send(answer);
    Ok(())
}

impl Wake for WakeSignal {
    fn wake(self: Arc<Self>) {
        self.is_woken.store(true, Ordering::SeqCst);
        self.notify.notify_one();
    }
}
