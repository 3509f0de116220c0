//! Spans, metrics and logs of runs, folded from their events.

mod export;
mod fold;
mod logs;
mod metrics;
mod span;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::{Agent, Event, Result, SessionId};
use jiff::Timestamp;

use export::Exporter;
use fold::Fold;
pub use fold::spans_of;
pub use logs::LogFormat;
use logs::{Log, warn};
use metrics::Metrics;
pub use span::Span;

pub const METRICS_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

const METRICS_FILE: &str = "CLIPWRIGHT_METRICS_FILE";
const CAPTURE_CONTENT: &str = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";
/// How long a collector may hold up the exit.
const LAST_EXPORT: Duration = Duration::from_millis(1500);

/// The default keeps metrics and exports nothing. Clones share their state.
#[derive(Clone, Default)]
pub struct Telemetry(Arc<Sinks>);

#[derive(Default)]
struct Sinks {
    metrics: Arc<Metrics>,
    metrics_file: Option<PathBuf>,
    exporter: Option<Exporter>,
    log: Option<Log>,
    captures_content: bool,
}

impl Telemetry {
    /// Follows the `OTEL_*` variables, `CLIPWRIGHT_METRICS_FILE` and `CLIPWRIGHT_LOG`, whose default is `log`. It installs
    /// the process's `tracing` subscriber, unless there is one. A collector that cannot be used is only warned of.
    pub fn from_environment(log: LogFormat) -> Result<Self> {
        let metrics = Arc::<Metrics>::default();
        let log = Log::install(variable("CLIPWRIGHT_LOG").map_or(Ok(log), |name| name.parse())?, Arc::clone(&metrics));
        let exporter = Exporter::from_environment(Arc::clone(&metrics)).unwrap_or_else(|why| {
            warn(format_args!("no spans are exported: {why}"));
            None
        });
        let captures_content = is_set_to(CAPTURE_CONTENT, &["true", "span_only", "span_and_event"]);
        let metrics_file = std::env::var_os(METRICS_FILE).filter(|path| !path.is_empty()).map(PathBuf::from);
        Ok(Self(Arc::new(Sinks { metrics, metrics_file, exporter, log, captures_content })))
    }

    /// Instruments the agent's runs from now on.
    pub fn watch(&self, agent: &mut Agent) {
        watch::attach(Arc::clone(&self.0), agent);
    }

    /// For a process that logs a request, a resume or a fork and leaves it to another to run. Sends an `agent.accept` span,
    /// from `since` until now, in the trace that the runs will have, and returns that trace's id.
    ///
    /// `events` end with what was logged, and reach back at least to the turn's request. Without one, nothing is sent.
    pub fn note_accepted(&self, session: &SessionId, events: &[Event], since: Timestamp) -> Option<String> {
        let mut fold = Fold::new(session.clone(), false);
        fold.catch_up(events);
        let span = Span::accept(&fold.trace_id, events.last().filter(|_| !fold.trace_id.is_empty())?, since);
        logs::log_accepted(session, &span);
        if let Some(exporter) = &self.0.exporter {
            exporter.send(session, span);
        }
        Some(fold.trace_id)
    }

    /// Whether anything is sent or written, as against being there for [`Self::metrics`].
    pub fn has_sink(&self) -> bool {
        self.0.exporter.is_some() || self.0.metrics_file.is_some() || self.0.log.is_some()
    }

    /// The metrics in Prometheus's text format.
    pub fn metrics(&self) -> String {
        self.0.metrics.text()
    }

    /// Notes a round of sentinels: each case, with whether it passed.
    pub fn note_sentinels<'a>(&self, cases: impl IntoIterator<Item = (&'a str, bool)>) {
        self.0.metrics.note_sentinels(cases);
    }

    /// Brings the metrics file up to date, if there is one.
    pub fn save_metrics(&self) {
        if let Some(path) = &self.0.metrics_file
            && let Err(error) = self.0.metrics.add_to_file(path)
        {
            warn(format_args!("no metrics were written to {} ({error}); check {METRICS_FILE}", path.display()));
        }
    }

    /// Sends and writes what is left, before the process exits. It blocks, for 2 s at most.
    pub fn finish(&self) {
        self.0.exporter.iter().for_each(|exporter| exporter.finish(LAST_EXPORT));
        self.save_metrics();
        self.0.log.iter().for_each(Log::flush);
    }
}

/// An empty one counts as unset.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn is_set_to(name: &str, values: &[&str]) -> bool {
    variable(name).is_some_and(|value| values.contains(&value.to_lowercase().as_str()))
}
