//! Follows an agent's live runs. A hook is told of their events; the log's lock tells when they begin and end.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clipwright_harness::store::{Contents, LogWriter, Logs, Record, Store};
use clipwright_harness::{Agent, Event, Hook, Payload, Registry, Result, SessionId, async_trait};

use crate::fold::{Fold, INTERRUPTED};
use crate::metrics::UNKNOWN;
use crate::span::{STATUS, STEP, Span, THREAD, TOOL};
use crate::{Sinks, logs};

/// It is shown the log's events, so whatever it sends on is masked.
#[derive(Clone)]
struct Watcher {
    sinks: Arc<Sinks>,
    tools: Arc<Registry>,
    /// The agent's own.
    store: Store,
    runs: Arc<Mutex<HashMap<SessionId, Fold>>>,
}

/// Lives exactly as long as its run, however that ends.
struct WatchedWriter {
    writer: Box<dyn LogWriter>,
    session: SessionId,
    watcher: Watcher,
    has_written: bool,
}

pub(crate) fn attach(sinks: Arc<Sinks>, agent: &mut Agent) {
    sinks.metrics.expect(agent);
    let (tools, store) = (Arc::new(agent.tools.clone()), agent.store.clone());
    let watcher = Arc::new(Watcher { sinks, tools, store, runs: Arc::default() });
    agent.store.logs = watcher.clone();
    agent.hooks.push(watcher);
}

impl Watcher {
    fn runs(&self) -> MutexGuard<'_, HashMap<SessionId, Fold>> {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tell(&self, session: &SessionId, spans: Vec<Span>, cause: Option<&Payload>) {
        for mut span in spans {
            // A model can call a tool by any name. One that has answered is real, though a policy may be behind it.
            let has_answered = !span.is_error && span.text(STATUS).is_none();
            if span.text(TOOL).is_some_and(|tool| !has_answered && self.tools.specs().all(|spec| spec.name != tool)) {
                span.name = format!("tool.{UNKNOWN}");
                span.set(TOOL, UNKNOWN);
            }
            if !self.sinks.captures_content {
                span.attributes.retain(|key, _| ![STEP, THREAD].contains(key));
            }
            self.sinks.metrics.count_span(&span, cause);
            logs::tell_end(session, &span);
            if let Some(exporter) = &self.sinks.exporter {
                exporter.send(session, span);
            }
        }
    }
}

impl Hook for Watcher {
    fn on_event(&self, session: &SessionId, event: &Event) {
        let opens_run = matches!(event.payload, Payload::UserMessage(_) | Payload::SessionResumed { .. });
        let take = |fold: &mut Fold| (fold.take(event), opens_run.then(|| fold.trace_id.clone()));
        let Some((ended, opened_trace)) = self.runs().get_mut(session).map(take) else { return };
        self.sinks.metrics.count_event(&event.payload);
        self.tell(session, ended, Some(&event.payload));
        opened_trace.inspect(|trace_id| logs::tell_start(session, trace_id, event));
    }
}

#[async_trait]
impl Logs for Watcher {
    async fn lock(&self, session: &SessionId) -> Result<Box<dyn LogWriter>> {
        let writer = self.store.logs.lock(session).await?;
        self.runs().insert(session.clone(), Fold::new(session.clone(), self.sinks.captures_content));
        self.sinks.metrics.count_active(1.0);
        Ok(Box::new(WatchedWriter { writer, session: session.clone(), watcher: self.clone(), has_written: false }))
    }

    async fn read(&self, session: &SessionId) -> Result<Option<Contents>> {
        self.store.logs.read(session).await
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
    /// Hooks are told after this, and only of what is new. So what a resume or a fork builds on is read here.
    async fn append(&mut self, records: &[Record]) -> Result<()> {
        self.writer.append(records).await?;
        if std::mem::replace(&mut self.has_written, true) {
            return Ok(());
        }
        let first_new = records.iter().rfind(|record| record.kind == "session_forked").or(records.first());
        if let Some(news) = first_new.map(|record| record.seq).filter(|seq| *seq > 0)
            && let Ok(history) = self.watcher.store.history(&self.session).await
        {
            let mut fold = Fold::new(self.session.clone(), self.watcher.sinks.captures_content);
            fold.catch_up(&history.events[..history.events.partition_point(|event| event.seq < news)]);
            self.watcher.runs().insert(self.session.clone(), fold);
        }
        Ok(())
    }
}

impl Drop for WatchedWriter {
    fn drop(&mut self) {
        let fold = self.watcher.runs().remove(&self.session);
        self.watcher.tell(&self.session, fold.map(|mut fold| fold.cut_short(INTERRUPTED)).unwrap_or_default(), None);
        self.watcher.sinks.metrics.count_active(-1.0);
    }
}
