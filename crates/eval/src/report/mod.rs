//! What an evaluation found, and whether that passes.

mod baseline;
mod page;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use baseline::Baseline;

use crate::scores::{Metric, Score, sign_test};
use crate::{Case, Trial, Verdict};

type Scores = BTreeMap<Metric, Score>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Report {
    pub testset: String,
    pub repeats: usize,
    /// The model that graded plans.
    pub judge: Option<String>,
    /// Why the evaluation does not pass; empty if it does.
    pub shortfalls: Vec<String>,
    #[serde(default)]
    pub comparisons: Vec<Comparison>,
    pub agents: Vec<AgentResult>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AgentResult {
    pub name: String,
    pub counts: Counts,
    pub metrics: Scores,
    pub cases: Vec<CaseResult>,
}

/// Counts of cases. A case has passed if all of its repeats have.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub unjudged: usize,
    pub skipped: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CaseResult {
    pub id: String,
    pub tags: Vec<String>,
    /// Why it was not run.
    pub skipped: Option<String>,
    pub trials: Vec<Trial>,
}

/// An agent against the first, on the cases that both were judged on.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Comparison {
    pub agent: String,
    pub against: String,
    pub cases: usize,
    /// The cases that it completed more often, and less often.
    pub better: Vec<String>,
    pub worse: Vec<String>,
    /// The p-value of the sign test on `better` and `worse`.
    pub p_value: f64,
    pub differences: Scores,
}

impl Report {
    pub(crate) fn new(testset: &str, repeats: usize, judge: Option<String>, agents: Vec<AgentResult>) -> Self {
        Self { testset: testset.to_owned(), repeats, judge, shortfalls: Vec::new(), comparisons: Vec::new(), agents }
    }

    /// Each case that ran, with whether all of its repeats passed.
    pub fn verdicts(&self) -> impl Iterator<Item = (&str, bool)> {
        let cases = self.agents.iter().flat_map(|agent| &agent.cases).filter(|case| !case.trials.is_empty());
        cases.map(|case| (case.id.as_str(), case.trials.iter().all(|trial| trial.verdict == Verdict::Passed)))
    }

    pub fn compare_agents(&mut self) {
        let Some((first, others)) = self.agents.split_first() else { return };
        self.comparisons = others.iter().map(|other| Comparison::of(first, other)).collect();
    }

    /// Notes each agent that completes a smaller share of its cases, or none of whose cases could be judged.
    pub fn require(&mut self, pass_rate: f64) {
        let shown = |rate| Metric::CompletionRate.show(rate);
        for AgentResult { name, counts, metrics, .. } in &self.agents {
            match metrics[&Metric::CompletionRate].value() {
                Some(rate) if rate < pass_rate - f64::EPSILON * 8.0 => {
                    self.shortfalls.push(format!(
                        "{name} completed {}, under the {} asked",
                        shown(rate),
                        shown(pass_rate)
                    ));
                }
                None if counts.unjudged > 0 => self.shortfalls.push(format!("no case of {name} could be judged")),
                _ => {}
            }
        }
    }
}

impl AgentResult {
    pub(crate) fn new(name: &str, cases: Vec<CaseResult>) -> Self {
        let mut counts = Counts::default();
        for case in &cases {
            *match case.completion() {
                Some(1.0) => &mut counts.passed,
                Some(_) => &mut counts.failed,
                None if case.skipped.is_some() => &mut counts.skipped,
                None => &mut counts.unjudged,
            } += 1;
        }
        Self {
            name: name.to_owned(),
            counts,
            metrics: Metric::ALL.map(|metric| (metric, metric.score(&cases))).into(),
            cases,
        }
    }

    /// Each of this agent's judged cases, with the other's case of the same id.
    fn paired_with<'a>(&'a self, other: &'a Self) -> Vec<(&'a CaseResult, &'a CaseResult)> {
        let others: BTreeMap<_, _> = other.cases.iter().map(|case| (&case.id, case)).collect();
        let judged = self.cases.iter().filter(|case| case.completion().is_some());
        judged.filter_map(|case| Some((case, *others.get(&case.id)?))).collect()
    }
}

impl CaseResult {
    pub(crate) fn new(case: &Case, skipped: Option<String>) -> Self {
        Self { id: case.id.to_string(), tags: case.tags.clone(), skipped, trials: Vec::new() }
    }

    fn completion(&self) -> Option<f64> {
        Metric::CompletionRate.of_case(self)
    }
}

impl Comparison {
    fn of(first: &AgentResult, other: &AgentResult) -> Self {
        let mut pairs = first.paired_with(other);
        pairs.retain(|(_, case)| case.completion().is_some());
        let ids = |order| {
            let ordered = pairs.iter().filter(|(a, b)| b.completion().partial_cmp(&a.completion()) == Some(order));
            ordered.map(|(case, _)| case.id.clone()).collect::<Vec<_>>()
        };
        let (better, worse) = (ids(std::cmp::Ordering::Greater), ids(std::cmp::Ordering::Less));
        Self {
            agent: other.name.clone(),
            against: first.name.clone(),
            cases: pairs.len(),
            p_value: sign_test(better.len(), worse.len()),
            better,
            worse,
            differences: Metric::ALL.map(|metric| (metric, metric.difference(&pairs))).into(),
        }
    }
}
