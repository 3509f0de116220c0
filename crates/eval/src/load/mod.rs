//! Load runs: many real sessions at once, against a [`ScriptedModel`].

mod script;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use clipwright_harness::{Agent, CancellationToken, Controls, Period, Request, SessionId, Status};
use futures_util::future::join_all;
use serde::Serialize;

pub use script::ScriptedModel;

use crate::scores::percentile;
use script::{TOOL_CALLS, key_of};

const MODEL: &str = "built-in scripted model on loopback";
const MEMORY_SAMPLED_EVERY: Duration = Duration::from_millis(20);
const MOST_KINDS_OF_ERROR: usize = 10;

#[derive(Debug, Clone, Copy)]
pub struct Load {
    /// How many sessions run at once. As one ends, the next begins.
    pub concurrency: usize,
    /// How long new sessions keep being started.
    pub duration: Duration,
    /// The reply delay of the [`ScriptedModel`].
    pub model_delay: Duration,
}

#[derive(Debug, Clone, Serialize)]
pub struct LoadReport {
    pub model: &'static str,
    pub model_delay_ms: u128,
    pub concurrency: usize,
    /// The time until the last session ended.
    pub seconds: f64,
    /// The sessions that gave the right answer. Only they count for throughput and latency.
    pub sessions: usize,
    pub sessions_per_second: f64,
    pub model_calls_per_session: usize,
    pub tool_calls_per_session: usize,
    pub latency_ms: Option<Latency>,
    pub errors: usize,
    /// How often each of the first kinds came.
    pub error_messages: BTreeMap<String, usize>,
    /// The peak memory of the whole process, including the scripted model.
    pub peak_memory_bytes: Option<usize>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Latency {
    pub p50: f64,
    pub p90: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
}

#[derive(Default)]
struct Counters {
    milliseconds: Vec<f64>,
    errors: usize,
    error_messages: BTreeMap<String, usize>,
}

impl Load {
    /// `agent` is the one that [`ScriptedModel::agent`] describes. Once cancelled, it begins no more sessions.
    pub async fn run(self, agent: &Agent, cancel: &CancellationToken) -> LoadReport {
        let (began, counters, peak) = (Instant::now(), RefCell::new(Counters::default()), Cell::new(None));
        let user = async || {
            while began.elapsed() < self.duration && !cancel.is_cancelled() {
                let outcome = session(agent).await;
                counters.borrow_mut().add(outcome);
                // A session that fails at once may never have let the others run.
                tokio::task::yield_now().await;
            }
        };
        let watch_memory = async {
            loop {
                peak.set(peak.get().max(memory_stats::memory_stats().map(|memory| memory.physical_mem)));
                tokio::time::sleep(MEMORY_SAMPLED_EVERY).await;
            }
        };
        tokio::select! {
            _ = join_all((0..self.concurrency).map(|_| user())) => {}
            () = watch_memory => {}
        }
        let (seconds, Counters { milliseconds, errors, error_messages }) =
            (began.elapsed().as_secs_f64(), counters.take());
        let at = |share| percentile(milliseconds.clone(), share);
        let latency = || Some(Latency { p50: at(0.5)?, p90: at(0.9)?, p95: at(0.95)?, p99: at(0.99)?, max: at(1.0)? });
        LoadReport {
            model: MODEL,
            model_delay_ms: self.model_delay.as_millis(),
            concurrency: self.concurrency,
            seconds,
            sessions: milliseconds.len(),
            sessions_per_second: milliseconds.len() as f64 / seconds,
            model_calls_per_session: TOOL_CALLS + 1,
            tool_calls_per_session: TOOL_CALLS,
            latency_ms: latency(),
            errors,
            error_messages,
            peak_memory_bytes: peak.get(),
        }
    }
}

/// The request is the session's id, so an answer that strayed from another session is an error.
async fn session(agent: &Agent) -> Result<Duration, String> {
    let (id, began) = (SessionId::random(), Instant::now());
    let report = agent.run(&id, Request::new(id.as_str()), Controls::default()).await;
    let outcome = report.map_err(|error| error.to_string()).and_then(|report| match report.status {
        Status::Completed if (0..TOOL_CALLS).all(|part| report.output.contains(&key_of(id.as_str(), part))) => Ok(()),
        Status::Completed => Err(format!("a wrong answer: {}", report.output)),
        _ => Err(report.output),
    });
    outcome.map(|()| began.elapsed()).map_err(|message| message.replace(id.as_str(), "ID").replace('\n', " "))
}

impl Counters {
    fn add(&mut self, outcome: Result<Duration, String>) {
        match outcome {
            Ok(took) => self.milliseconds.push(took.as_secs_f64() * 1000.0),
            Err(message) => {
                self.errors += 1;
                if self.error_messages.len() < MOST_KINDS_OF_ERROR || self.error_messages.contains_key(&message) {
                    *self.error_messages.entry(message).or_default() += 1;
                }
            }
        }
    }
}

impl fmt::Display for LoadReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { model, concurrency, seconds, sessions, sessions_per_second, errors, .. } = self;
        let delay = Period(Duration::from_millis(self.model_delay_ms as u64));
        let (model_calls, tool_calls) = (self.model_calls_per_session, self.tool_calls_per_session);
        let latency = self.latency_ms.map(|Latency { p50, p90, p95, p99, max }| {
            format!("p50 {p50:.1} ms, p90 {p90:.1} ms, p95 {p95:.1} ms, p99 {p99:.1} ms, max {max:.1} ms")
        });
        let memory = self.peak_memory_bytes.map(|bytes| format!("{:.1} MB", bytes as f64 / 1e6));
        let [latency, memory] = [latency, memory].map(|shown| shown.unwrap_or("not measured".to_owned()));
        writeln!(formatter, "Model        {model}, {delay} a reply; this measures the harness, not an agent")?;
        writeln!(formatter, "Sessions     {sessions} in {seconds:.1} s, {concurrency} at once")?;
        writeln!(formatter, "Each         {model_calls} model calls, {tool_calls} tool calls and a log on disk")?;
        writeln!(formatter, "Throughput   {sessions_per_second:.1} sessions a second")?;
        writeln!(formatter, "Latency      {latency}")?;
        writeln!(formatter, "Peak memory  {memory}")?;
        write!(formatter, "Errors       {errors}")?;
        self.error_messages.iter().try_for_each(|(message, count)| write!(formatter, "\n  {count} × {message}"))
    }
}
