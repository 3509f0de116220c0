//! Log lines on standard error. They are written by a thread of their own, so a reader that stalls holds up no run.

use std::fmt::{Debug, Display};
use std::io::{self, Write};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use clipwright_harness::{Error, Event, Payload, SessionId};
use tracing::field::{Field, Visit};
use tracing::{Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::metrics::Metrics;
use crate::span::{ERROR_MESSAGE, ERROR_TYPE, INPUT_TOKENS, OUTPUT_TOKENS, RUN, STATUS, Span};

/// The `tracing` target at which a model's breaker reports its state. The log of a session does not show it if a
/// fallback answers.
const BREAKER: &str = "clipwright_models::breaker";
const MOST_WAITING_LINES: usize = 8192;
const LAST_WRITE: Duration = Duration::from_millis(300);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LogFormat {
    Json,
    Text,
    Off,
}

#[derive(Clone)]
pub(crate) struct Log(SyncSender<Item>);

enum Item {
    Line(Vec<u8>),
    /// Answered once all before it is written.
    Flush(SyncSender<()>),
}

struct BreakerGauge(Arc<Metrics>);

#[derive(Default)]
struct BreakerEvent {
    model: String,
    is_open: bool,
}

impl FromStr for LogFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_lowercase().as_str() {
            "json" => Ok(Self::Json),
            "text" => Ok(Self::Text),
            "off" => Ok(Self::Off),
            _ => Err(Error::BadInput(format!("CLIPWRIGHT_LOG is {name:?}; set it to json, text or off"))),
        }
    }
}

impl Log {
    /// Other crates' events are left out, since they may quote requests.
    pub(crate) fn install(format: LogFormat, metrics: Arc<Metrics>) -> Option<Self> {
        let log = (format != LogFormat::Off).then(Self::start);
        let lines = log.clone().map(|log| {
            let layer = tracing_subscriber::fmt::layer().with_writer(move || log.clone()).with_target(false);
            match format {
                LogFormat::Json => layer.json().flatten_event(true).boxed(),
                _ => layer.boxed(),
            }
        });
        let own = log.iter().map(|_| ("clipwright", Level::INFO));
        let wanted = Targets::new().with_targets(own).with_target(BREAKER, Level::DEBUG);
        let lines = lines.with_filter(tracing::level_filters::LevelFilter::INFO);
        let subscriber = tracing_subscriber::registry().with(lines).with(BreakerGauge(metrics)).with(wanted);
        let _ = tracing::subscriber::set_global_default(subscriber);
        log
    }

    pub(crate) fn flush(&self) {
        let (done, when_done) = sync_channel(1);
        if self.0.try_send(Item::Flush(done)).is_ok() {
            let _ = when_done.recv_timeout(LAST_WRITE);
        }
    }

    fn start() -> Self {
        let (sender, items) = sync_channel(MOST_WAITING_LINES);
        std::thread::spawn(move || {
            for item in items {
                match item {
                    Item::Line(line) => drop(io::stderr().write_all(&line)),
                    Item::Flush(done) => drop(done.send(())),
                }
            }
        });
        Self(sender)
    }
}

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let _ = self.0.try_send(Item::Line(line.to_vec()));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<S: Subscriber> Layer<S> for BreakerGauge {
    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        if event.metadata().target() == BREAKER {
            let mut news = BreakerEvent::default();
            event.record(&mut news);
            self.0.note_model_breaker(news.model, news.is_open);
        }
    }
}

impl Visit for BreakerEvent {
    fn record_str(&mut self, _: &Field, model: &str) {
        model.clone_into(&mut self.model);
    }

    fn record_bool(&mut self, _: &Field, is_open: bool) {
        self.is_open = is_open;
    }

    fn record_debug(&mut self, _: &Field, _: &dyn Debug) {}
}

/// Reports telemetry's own trouble, even when logging is off.
pub(crate) fn warn(message: impl Display) {
    if tracing::event_enabled!(Level::WARN) {
        tracing::warn!("{message}");
    } else {
        let _ = writeln!(io::stderr(), "warning: {message}");
    }
}

pub(crate) fn log_start(session: &SessionId, trace_id: &str, event: &Event) {
    let how = if matches!(event.payload, Payload::UserMessage(_)) { "started" } else { "resumed" };
    tracing::info!(session_id = session.as_str(), trace_id, turn = event.turn, "run {how}");
}

pub(crate) fn log_accepted(session: &SessionId, span: &Span) {
    tracing::info!(session_id = session.as_str(), trace_id = span.trace_id, turn = span.turn, "run accepted");
}

/// Logs the end of a run, or of a call that failed.
pub(crate) fn log_end(session: &SessionId, span: &Span) {
    macro_rules! emit {
        ($level:ident, $message:literal) => {
            tracing::$level!(
                session_id = session.as_str(),
                trace_id = span.trace_id,
                span_id = span.span_id,
                span_name = span.name,
                turn = span.turn,
                status = span.text(STATUS),
                duration_ms = (span.seconds() * 1000.0) as u64,
                input_tokens = span.number(INPUT_TOKENS).map(|tokens| tokens as u64),
                output_tokens = span.number(OUTPUT_TOKENS).map(|tokens| tokens as u64),
                error_type = span.text(ERROR_TYPE),
                error = span.text(ERROR_MESSAGE),
                $message
            )
        };
    }
    match (span.name == RUN, span.text(ERROR_TYPE)) {
        (true, None) => emit!(info, "run ended"),
        (true, Some(_)) => emit!(warn, "run ended"),
        (false, Some(_)) => emit!(warn, "call failed"),
        (false, None) => {}
    }
}
