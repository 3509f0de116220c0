//! Spans, metrics and logs of runs, folded from their events.

use clipwright_harness::{Agent, History};

pub const METRICS_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Clone, Default)]
pub struct Telemetry {}

#[derive(Debug, Clone, serde::Serialize)]
pub struct Span {}

impl Telemetry {
    /// Has the agent's runs watched from now on.
    pub fn watch(&self, _agent: &mut Agent) {}

    pub fn metrics(&self) -> String {
        String::new()
    }
}

pub fn spans_of(_history: &History) -> Vec<Span> {
    Vec::new()
}
