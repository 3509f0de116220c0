//! The gate as a part of the turn sees it: a routine, a sub-agent or a member of a team.

use std::sync::{Arc, Mutex, PoisonError};

use futures_channel::oneshot;
use futures_util::FutureExt;
use futures_util::future::Shared;
use tokio_util::sync::CancellationToken;

use super::Gate;
use crate::Effect;

/// The caller on whose behalf effects are requested. All scopes share one log, one budget and one set of permissions.
#[derive(Clone)]
pub(super) struct CallScope {
    /// The prefix of the scope's thread names. The policy's own scope has none.
    name: Option<String>,
    pub(super) system_prompt: Option<Arc<str>>,
    pub(super) branch: Option<String>,
    /// The strongest effect that its calls may have.
    pub(super) max_effect: Effect,
    /// How many routines it lies within.
    pub(super) depth: usize,
    pub(super) stop: CancellationToken,
    /// The scope's routines that have not ended, and the calls that wait for them.
    queue: Arc<Mutex<Vec<(Effect, Ended)>>>,
}

type Ended = Shared<oneshot::Receiver<()>>;

/// A call's place in its scope's queue, which it leaves when this is dropped.
pub(super) type QueueGuard = Option<oneshot::Sender<()>>;

impl Default for CallScope {
    fn default() -> Self {
        Self {
            name: None,
            system_prompt: None,
            branch: None,
            max_effect: Effect::External,
            depth: 0,
            stop: CancellationToken::new(),
            queue: Arc::default(),
        }
    }
}

impl CallScope {
    pub(super) fn thread(&self, name: &str) -> String {
        self.name.as_ref().map_or_else(|| name.to_owned(), |scope| format!("{scope}/{name}"))
    }

    /// Keeps the order of calls around a routine. The driver cannot, since to it the routine's own calls come later than
    /// those that were asked for after the routine.
    pub(super) async fn wait_in_queue(&self, effect: Effect, is_routine: bool) -> QueueGuard {
        let (ahead, place) = {
            let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
            queue.retain(|(_, ended)| ended.clone().now_or_never().is_none());
            let ahead = queue.iter().filter(|(other, _)| effect.max(*other) != Effect::Reads);
            let ahead: Vec<_> = ahead.map(|(_, ended)| ended.clone()).collect();
            let place = (is_routine || !ahead.is_empty()).then(|| {
                let (place, ended) = oneshot::channel();
                queue.push((effect, ended.shared()));
                place
            });
            (ahead, place)
        };
        for ended in ahead {
            let _ = ended.await;
        }
        place
    }
}

impl Gate {
    /// The same gate for a part of the turn that has threads of its own, and can be stopped by itself.
    #[must_use]
    pub fn scoped(&self, name: &str) -> Self {
        let (name, stop) = (Some(self.scope.thread(name)), self.scope.stop.child_token());
        Self { scope: CallScope { name, stop, queue: Arc::default(), ..self.scope.clone() }, ..self.clone() }
    }

    #[must_use]
    pub fn with_system_prompt(mut self, prompt: &str) -> Self {
        self.scope.system_prompt = Some(prompt.into());
        self
    }

    /// Refuses any call that is stronger than this, or than what was allowed before.
    #[must_use]
    pub fn with_max_effect(mut self, max_effect: Effect) -> Self {
        self.scope.max_effect = self.scope.max_effect.min(max_effect);
        self
    }

    /// Stops new calls of this scope and of those within it. One that runs is cancelled, unless it is `external`. Each
    /// still gets its result, so the log stays whole.
    pub fn stop(&self) {
        self.scope.stop.cancel();
    }

    pub fn is_stopped(&self) -> bool {
        self.scope.stop.is_cancelled()
    }
}
