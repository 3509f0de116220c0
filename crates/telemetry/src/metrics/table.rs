//! The metrics, and Prometheus's text format for them. The client crates write OpenMetrics, which renames every counter
//! that lacks `_total`, and is not the format of node_exporter's text files.

use std::collections::BTreeMap;
use std::fmt::Write;

/// Histogram buckets that span from a lookup to a long render.
const BUCKET_SECONDS: [f64; 15] =
    [0.01, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0, 900.0, 3600.0];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Metric {
    pub(super) name: &'static str,
    pub(super) kind: &'static str,
    help: &'static str,
}

/// Each metric's series, as they are written, with their values.
pub(super) type Samples = BTreeMap<Metric, Vec<(String, f64)>>;

/// The values by metric and labels. A histogram has its buckets, count and sum; any other kind has one value.
#[derive(Default)]
pub(super) struct Table(BTreeMap<Metric, BTreeMap<String, Vec<f64>>>);

macro_rules! metrics {
    ($($constant:ident: $kind:ident $name:ident $help:literal,)*) => {
        $(pub(super) const $constant: Metric = Metric { name: stringify!($name), kind: stringify!($kind), help: $help };)*
        pub(super) const ALL: &[Metric] = &[$($constant),*];
    };
}

metrics! {
    RUNS: counter agent_runs_total "Runs that have stopped. A resume is a new run.",
    FAILURES: counter agent_failures_total "Failed runs, by cause.",
    STEPS: counter agent_steps_total "Steps of plans, and rounds of a model's tool calls.",
    RUN_SECONDS: histogram agent_duration_seconds "How long runs took.",
    TOKENS: counter agent_tokens_used "Tokens, as the providers report them.",
    MODEL_CALLS: counter llm_calls_total "Model calls, each with its retries and fallback.",
    MODEL_SECONDS: histogram llm_duration_seconds "How long model calls took.",
    CACHED_TOKENS: counter llm_cached_tokens_total "Input tokens that a provider read from its cache.",
    COST: counter llm_cost_total "In the currency of the configured prices.",
    TOOL_CALLS: counter tool_calls_total "Tool calls that have a result.",
    TOOL_SECONDS: histogram tool_duration_seconds "How long tool calls took.",
    TOOL_ERRORS: counter tool_errors_total "Tool calls that failed or were refused.",
    GUARDRAIL_BLOCKS: counter guardrail_blocks_total "What the guardrails stopped.",
    LOOPS: counter loop_detections_total "Times that a model was found going in a circle.",
    ACTIVE: gauge session_active_count "Sessions with a run at work.",
    BREAKER_OPEN: gauge breaker_open "1 while a model or a tool is left alone after repeated failures.",
    EXPORT_FAILURES: counter span_export_failures_total "Batches of spans that the collector did not take.",
    SENTINEL_FAILING: gauge sentinel_failing "1 if the case failed in the last round of sentinels.",
    SENTINEL_TIME: gauge sentinel_last_round_timestamp_seconds "When the last round of sentinels ended.",
}

impl Table {
    /// Adds to a series. Adding zero makes the series, so that its first rise is seen.
    pub(super) fn add(&mut self, metric: Metric, labels: &[(&str, &str)], more: f64) {
        self.values(metric, labels)[0] += more;
    }

    pub(super) fn set(&mut self, metric: Metric, labels: &[(&str, &str)], value: f64) {
        self.values(metric, labels)[0] = value;
    }

    pub(super) fn observe(&mut self, metric: Metric, labels: &[(&str, &str)], seconds: f64) {
        let rises = BUCKET_SECONDS.iter().map(|bound| f64::from(seconds <= *bound)).chain([1.0, seconds]);
        self.values(metric, labels).iter_mut().zip(rises).for_each(|(value, rise)| *value += rise);
    }

    pub(super) fn samples(&self) -> Samples {
        let of = |metric: &Metric, series: &BTreeMap<String, Vec<f64>>| {
            series.iter().flat_map(|(labels, values)| metric.samples(labels, values)).collect()
        };
        self.0.iter().map(|(metric, series)| (*metric, of(metric, series))).collect()
    }

    fn values(&mut self, metric: Metric, labels: &[(&str, &str)]) -> &mut Vec<f64> {
        let escaped = |value: &str| value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        let labels: String = labels.iter().map(|(name, value)| format!("{name}=\"{}\",", escaped(value))).collect();
        let length = if metric.kind == "histogram" { BUCKET_SECONDS.len() + 2 } else { 1 };
        self.0.entry(metric).or_default().entry(labels).or_insert_with(|| vec![0.0; length])
    }
}

impl Metric {
    /// Each of the labels ends in a comma.
    fn samples(&self, labels: &str, values: &[f64]) -> Vec<(String, f64)> {
        let name = self.name;
        let braced = labels.strip_suffix(',').map(|labels| format!("{{{labels}}}")).unwrap_or_default();
        let [buckets @ .., count, sum] = values else { return vec![(format!("{name}{braced}"), values[0])] };
        let bounds = BUCKET_SECONDS.iter().map(f64::to_string).chain(["+Inf".to_owned()]);
        let buckets = bounds.zip(buckets.iter().chain([count]));
        let buckets = buckets.map(|(bound, value)| (format!("{name}_bucket{{{labels}le=\"{bound}\"}}"), *value));
        buckets.chain([(format!("{name}_sum{braced}"), *sum), (format!("{name}_count{braced}"), *count)]).collect()
    }
}

pub(super) fn text_of(samples: &Samples) -> String {
    let mut text = String::new();
    for (Metric { name, kind, help }, series) in samples {
        let _ = writeln!(text, "# HELP {name} {help}\n# TYPE {name} {kind}");
        text.extend(series.iter().map(|(series, value)| format!("{series} {value}\n")));
    }
    text
}
