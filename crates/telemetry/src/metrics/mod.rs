//! Counts spans and events.

mod file;
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use clipwright_harness::{Agent, ErrorKind, Payload, Stage, Verdict};
use serde_json::json;

use crate::fold::INTERRUPTED;
use crate::span::{self, Span};
use table::*;

/// The label for a tool that does not exist, and for any past the limit.
pub(crate) const UNKNOWN: &str = "unknown";
const MOST_TOOLS: usize = 500;
/// A breaker is tried only when called, so one that nobody calls any more would stay open.
const BREAKER_MEMORY: Duration = Duration::from_secs(600);
/// A phrase in the gate's refusal of a call whose breaker is open. It gives no other sign.
const BREAKER_REFUSAL: &str = "times in a row, and is not called for";

pub(crate) struct Metrics(Mutex<State>);

#[derive(Default)]
struct State {
    table: Table,
    tools: BTreeSet<String>,
    /// When each breaker, by kind and name, was last seen open, unless it has closed.
    breakers: BTreeMap<(&'static str, String), Option<Instant>>,
    /// What the file already has of the table.
    saved: Samples,
    has_changed: bool,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut state = State::default();
        let labelled = [
            (RUNS, "status", &["completed", "failed", "waiting", "paused", "cancelled", INTERRUPTED][..]),
            (FAILURES, "kind", &["bad_input", "transient", "unavailable", "denied", "outcome_unknown", "over_budget"]),
            (FAILURES, "kind", &["failed", INTERRUPTED]),
            (TOKENS, "type", &["input", "output"]),
            (MODEL_CALLS, "status", &["success", "error"]),
            (GUARDRAIL_BLOCKS, "stage", &["input", "call", "result", "output", "answer"]),
        ];
        for (metric, label, values) in labelled {
            values.iter().for_each(|value| state.table.add(metric, &[(label, value)], 0.0));
        }
        for metric in [STEPS, RUN_SECONDS, CACHED_TOKENS, COST, LOOPS, ACTIVE, EXPORT_FAILURES] {
            state.table.add(metric, &[], 0.0);
        }
        state.tool_label(UNKNOWN);
        state.table.add(TOOL_SECONDS, &[("tool", UNKNOWN)], 0.0);
        Self(Mutex::new(state))
    }
}

impl Metrics {
    pub(crate) fn text(&self) -> String {
        let samples = self.state().samples();
        text_of(&samples)
    }

    pub(crate) fn add_to_file(&self, path: &Path) -> std::io::Result<()> {
        let mut state = self.state();
        if state.has_changed {
            let now = state.samples();
            file::add(path, &now, &state.saved)?;
            (state.saved, state.has_changed) = (now, false);
        }
        Ok(())
    }

    /// Starts the series of the agent's tools at zero.
    pub(crate) fn expect(&self, agent: &Agent) {
        let mut state = self.state();
        for spec in agent.tools.specs() {
            state.tool_label(&spec.name);
        }
    }

    pub(crate) fn count_active(&self, change: f64) {
        self.table(|table| table.add(ACTIVE, &[], change));
    }

    pub(crate) fn count_export_failure(&self) {
        self.table(|table| table.add(EXPORT_FAILURES, &[], 1.0));
    }

    pub(crate) fn note_model_breaker(&self, model: String, is_open: bool) {
        self.state().breakers.insert(("model", model), is_open.then(Instant::now));
    }

    pub(crate) fn note_sentinels<'a>(&self, cases: impl IntoIterator<Item = (&'a str, bool)>) {
        self.table(|table| {
            for (case, has_passed) in cases {
                table.set(SENTINEL_FAILING, &[("case", case)], f64::from(!has_passed));
            }
            table.set(SENTINEL_TIME, &[], jiff::Timestamp::now().as_second() as f64);
        });
    }

    pub(crate) fn count_event(&self, payload: &Payload) {
        match payload {
            // Only an answer can be sent back for correction. Elsewhere a redo blocks.
            Payload::GuardrailFired { stage: Stage::Completion, .. }
            | Payload::GuardrailFired { stage: Stage::Answer, verdict: Verdict::Redo(_) } => {}
            Payload::GuardrailFired { stage, verdict: Verdict::Block(_) | Verdict::Redo(_) } => {
                let stage = json!(stage);
                self.table(|table| table.add(GUARDRAIL_BLOCKS, &[("stage", stage.as_str().unwrap_or(UNKNOWN))], 1.0));
            }
            Payload::PolicyStateChanged { name, .. } if name == "loop" => {
                self.table(|table| table.add(LOOPS, &[], 1.0))
            }
            _ => {}
        }
    }

    /// `cause` is the event that ended it.
    pub(crate) fn count_span(&self, span: &Span, cause: Option<&Payload>) {
        let (state, outcome) = (&mut *self.state(), if span.is_error { "error" } else { "success" });
        match (span.name.as_str(), span.text(span::STATUS), span.text(span::TOOL)) {
            (span::RUN, Some(status), _) => {
                state.table.add(RUNS, &[("status", status)], 1.0);
                state.table.observe(RUN_SECONDS, &[], span.seconds());
                span.text(span::ERROR_TYPE).inspect(|kind| state.table.add(FAILURES, &[("kind", kind)], 1.0));
            }
            // It was cut short, and counts when a resume has finished it.
            (_, Some(_), _) => {}
            (span::EXECUTE_STEP, ..) => state.table.add(STEPS, &[], 1.0),
            (span::CHAT, ..) => state.count_model_call(span, outcome),
            (_, _, Some(tool)) => state.count_tool_call(span, tool, outcome, cause),
            _ => {}
        }
    }

    fn table(&self, change: impl FnOnce(&mut Table)) {
        let mut state = self.state();
        state.has_changed = true;
        change(&mut state.table);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn samples(&mut self) -> Samples {
        for ((kind, name), seen_open) in &self.breakers {
            let is_open = seen_open.is_some_and(|at| at.elapsed() < BREAKER_MEMORY);
            self.table.set(BREAKER_OPEN, &[("kind", kind), ("name", name)], f64::from(is_open));
        }
        self.table.samples()
    }

    fn count_model_call(&mut self, span: &Span, outcome: &str) {
        let number = |key| span.number(key).unwrap_or(0.0);
        self.table.add(MODEL_CALLS, &[("status", outcome)], 1.0);
        self.table.observe(MODEL_SECONDS, &[("model", span.text(span::MODEL).unwrap_or(UNKNOWN))], span.seconds());
        self.table.add(TOKENS, &[("type", "input")], number(span::INPUT_TOKENS));
        self.table.add(TOKENS, &[("type", "output")], number(span::OUTPUT_TOKENS));
        self.table.add(CACHED_TOKENS, &[], number(span::CACHED_TOKENS));
        self.table.add(COST, &[], number(span::COST));
    }

    fn count_tool_call(&mut self, span: &Span, tool: &str, outcome: &str, cause: Option<&Payload>) {
        let tool = self.tool_label(tool);
        self.table.add(TOOL_CALLS, &[("tool", tool), ("status", outcome)], 1.0);
        self.table.add(TOOL_ERRORS, &[("tool", tool)], f64::from(span.is_error));
        self.table.observe(TOOL_SECONDS, &[("tool", tool)], span.seconds());
        let Some(Payload::ToolResult { result, .. }) = cause else { return };
        let seen_open = match &result.error {
            Some(error) if error.kind == ErrorKind::Unavailable && error.message.contains(BREAKER_REFUSAL) => {
                Some(Instant::now())
            }
            None if !result.simulated => None,
            _ => return,
        };
        self.breakers.insert(("tool", tool.to_owned()), seen_open);
    }

    fn tool_label<'a>(&mut self, tool: &'a str) -> &'a str {
        if self.tools.contains(tool) {
            return tool;
        }
        if self.tools.len() > MOST_TOOLS {
            return UNKNOWN;
        }
        self.tools.insert(tool.to_owned());
        self.table.add(TOOL_ERRORS, &[("tool", tool)], 0.0);
        for status in ["success", "error"] {
            self.table.add(TOOL_CALLS, &[("tool", tool), ("status", status)], 0.0);
        }
        tool
    }
}
