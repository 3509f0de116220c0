//! Follows an agent's live runs. A hook receives their events; the log's lock shows when they begin and end.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clipwright_harness::store::{Contents, LogWriter, Logs, Record, Store};
use clipwright_harness::{Agent, Event, Hook, Payload, Registry, Result, SessionId, async_trait};

use crate::fold::Fold;
use crate::metrics::UNKNOWN;
use crate::span::{STATUS, STEP, Span, THREAD, TOOL};
use crate::{Sinks, logs};

/// The hook that folds live events. It is shown the log's events, so whatever it sends on is masked.
#[derive(Clone)]
struct Watcher {
    sinks: Arc<Sinks>,
    tools: Arc<Registry>,
    /// The agent's own store, which this one wraps.
    store: Store,
    /// Each run's fold. They are boxed, since a map makes room for several and a service's agent has one.
    runs: Arc<Mutex<HashMap<SessionId, Box<Fold>>>>,
}

/// Lives exactly as long as its run, however that ends.
struct WatchedWriter {
    writer: Box<dyn LogWriter>,
    session: SessionId,
    watcher: Watcher,
}

pub(crate) fn attach(sinks: Arc<Sinks>, agent: &mut Agent) {
    sinks.metrics.expect(agent);
    let (tools, store) = (Arc::new(agent.tools.clone()), agent.store.clone());
    let watcher = Arc::new(Watcher { sinks, tools, store, runs: Arc::default() });
    agent.store.logs = watcher.clone();
    agent.hooks.push(watcher);
}

impl Watcher {
    fn runs(&self) -> MutexGuard<'_, HashMap<SessionId, Box<Fold>>> {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A model can call a tool by any name. One that has answered is real, though a policy may be behind it.
    fn without_made_up_names(&self, mut spans: Vec<Span>, fold: &Fold) -> Vec<Span> {
        let is_made_up = |tool: &str| !fold.listed.contains(tool) && self.tools.spec(tool).is_err();
        for span in &mut spans {
            let has_answered = !span.is_error && span.text(STATUS).is_none();
            if !has_answered && span.text(TOOL).is_some_and(is_made_up) {
                span.name = format!("tool.{UNKNOWN}");
                span.set(TOOL, UNKNOWN);
            }
        }
        spans
    }

    fn emit(&self, session: &SessionId, spans: Vec<Span>, cause: Option<&Payload>) {
        for mut span in spans {
            if !self.sinks.captures_content {
                span.attributes.retain(|key, _| ![STEP, THREAD].contains(key));
            }
            self.sinks.metrics.count_span(&span, cause);
            logs::log_end(session, &span);
            if let Some(exporter) = &self.sinks.exporter {
                exporter.send(session, span);
            }
        }
    }
}

impl Hook for Watcher {
    fn on_earlier_events(&self, session: &SessionId, events: &[Event]) {
        // Other runs must not wait while a long turn is folded.
        let mut fold = Box::new(Fold::new(session.clone(), self.sinks.captures_content));
        fold.catch_up(events);
        self.runs().entry(session.clone()).and_modify(|kept| *kept = fold);
    }

    fn on_event(&self, session: &SessionId, event: &Event) {
        let opens_run = matches!(event.payload, Payload::UserMessage(_) | Payload::SessionResumed { .. });
        let take = |fold: &mut Box<Fold>| {
            let mut ended = fold.take(event);
            // What a fork cuts short is its parent's.
            ended.retain(|_| !matches!(event.payload, Payload::SessionForked(_)));
            if event.payload.answers().is_some() {
                fold.forget_past();
            }
            (self.without_made_up_names(ended, fold), opens_run.then(|| fold.trace_id.clone()))
        };
        let Some((ended, opened_trace)) = self.runs().get_mut(session).map(take) else { return };
        self.sinks.metrics.count_event(&event.payload);
        self.emit(session, ended, Some(&event.payload));
        opened_trace.inspect(|trace_id| logs::log_start(session, trace_id, event));
    }
}

#[async_trait]
impl Logs for Watcher {
    async fn lock(&self, session: &SessionId) -> Result<Box<dyn LogWriter>> {
        let writer = self.store.logs.lock(session).await?;
        self.runs().insert(session.clone(), Box::new(Fold::new(session.clone(), self.sinks.captures_content)));
        self.sinks.metrics.count_active(1.0);
        Ok(Box::new(WatchedWriter { writer, session: session.clone(), watcher: self.clone() }))
    }

    async fn read(&self, session: &SessionId) -> Result<Option<Contents>> {
        self.store.logs.read(session).await
    }

    async fn read_masks(&self, session: &SessionId) -> Result<Vec<u8>> {
        self.store.logs.read_masks(session).await
    }

    async fn list(&self) -> Result<Vec<SessionId>> {
        self.store.logs.list().await
    }

    async fn remove(&self, session: &SessionId) -> Result<()> {
        self.store.logs.remove(session).await
    }
}

#[async_trait]
impl LogWriter for WatchedWriter {
    async fn append(&mut self, records: &[Record]) -> Result<()> {
        self.writer.append(records).await
    }

    async fn append_masks(&mut self, lines: &[u8]) -> Result<()> {
        self.writer.append_masks(lines).await
    }
}

impl Drop for WatchedWriter {
    fn drop(&mut self) {
        let fold = self.watcher.runs().remove(&self.session);
        if let Some(mut fold) = fold {
            let ended = fold.interrupt();
            self.watcher.emit(&self.session, self.watcher.without_made_up_names(ended, &fold), None);
        }
        self.watcher.sinks.metrics.count_active(-1.0);
    }
}
