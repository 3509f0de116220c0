//! The metrics. The unit of all of them is the case: its repeats are not independent, so they are averaged first.

mod sequences;
mod statistics;

use serde::{Deserialize, Serialize};

pub(crate) use sequences::tool_accuracy;
pub(crate) use statistics::{percentile, sign_test};

use crate::report::CaseResult;
use crate::trial::TurnResult;
use crate::{Trial, Verdict};
use statistics::{bootstrap, mean, wilson};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    CompletionRate,
    StepEfficiency,
    ToolAccuracy,
    PlanQuality,
    MomentScore,
    TokenEfficiency,
    AbnormalExits,
    GuardrailHits,
    Clarifications,
    LatencyP50,
    LatencyP95,
    Cost,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Score {
    Measured {
        value: f64,
        /// 95%. With too few cases there is none.
        interval: Option<[f64; 2]>,
        cases: usize,
    },
    NotMeasured {
        not_measured: String,
    },
}

/// What one case adds to a metric, and its own completion rate.
type Sample = (f64, f64);

impl Metric {
    pub(crate) const ALL: [Self; 12] = [
        Self::CompletionRate,
        Self::StepEfficiency,
        Self::ToolAccuracy,
        Self::PlanQuality,
        Self::MomentScore,
        Self::TokenEfficiency,
        Self::AbnormalExits,
        Self::GuardrailHits,
        Self::Clarifications,
        Self::LatencyP50,
        Self::LatencyP95,
        Self::Cost,
    ];

    /// The metric's label, and why it may go unmeasured.
    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::CompletionRate => ("Completion rate", "no case"),
            Self::StepEfficiency => ("Step efficiency", "no pass with optimal steps"),
            Self::ToolAccuracy => ("Tool accuracy", "no tool sequences"),
            Self::PlanQuality => ("Plan quality", "no judge's grade"),
            Self::MomentScore => ("Choice of moments", "no ratings"),
            Self::TokenEfficiency => ("Token efficiency, per pass", "no tokens or no pass"),
            Self::AbnormalExits => ("Abnormal exits", "no case"),
            Self::GuardrailHits => ("Guardrail hits per case", "no log"),
            Self::Clarifications => ("Clarifications", "no case"),
            Self::LatencyP50 => ("Latency, median", "no case"),
            Self::LatencyP95 => ("Latency, 95th percentile", "no case"),
            Self::Cost => ("Cost per case", "no price"),
        }
    }

    pub(crate) fn label(self) -> &'static str {
        self.wording().0
    }

    pub(crate) fn show(self, value: f64) -> String {
        match self {
            Self::TokenEfficiency => format!("{value:.0}"),
            Self::GuardrailHits | Self::MomentScore => format!("{value:.2}"),
            Self::LatencyP50 | Self::LatencyP95 => format!("{value:.2} s"),
            Self::Cost => format!("{value:.5}"),
            _ => format!("{:.1}%", value * 100.0),
        }
    }

    pub(crate) fn score(self, cases: &[CaseResult]) -> Score {
        let samples: Vec<_> = cases.iter().filter_map(|case| self.sample(case)).collect();
        let Some(value) = self.over(&samples) else { return self.not_measured(cases.iter()) };
        let interval = match self {
            Self::CompletionRate | Self::AbnormalExits | Self::Clarifications => Some(wilson(value, samples.len())),
            _ => bootstrap(&samples, |samples| self.over(samples)),
        };
        Score::Measured { value, interval, cases: samples.len() }
    }

    /// The second of each pair less the first. Cases are drawn in pairs, so what makes a case hard for both cancels.
    pub(crate) fn difference(self, pairs: &[(&CaseResult, &CaseResult)]) -> Score {
        let samples: Vec<_> = pairs.iter().filter_map(|(a, b)| self.sample(a).zip(self.sample(b))).collect();
        let difference = |samples: &[(Sample, Sample)]| {
            let (first, second): (Vec<_>, Vec<_>) = samples.iter().copied().unzip();
            Some(self.over(&second)? - self.over(&first)?)
        };
        let measured =
            |value| Score::Measured { value, interval: bootstrap(&samples, difference), cases: samples.len() };
        difference(&samples).map_or_else(|| self.not_measured(pairs.iter().map(|(_, case)| *case)), measured)
    }

    /// The mean over the case's repeats.
    pub(crate) fn of_case(self, case: &CaseResult) -> Option<f64> {
        mean(
            case.trials
                .iter()
                .filter(|trial| trial.verdict != Verdict::Unjudged)
                .filter_map(|trial| self.of_trial(trial)),
        )
    }

    fn sample(self, case: &CaseResult) -> Option<Sample> {
        self.of_case(case).zip(Self::CompletionRate.of_case(case))
    }

    fn over(self, samples: &[Sample]) -> Option<f64> {
        let values = samples.iter().map(|(value, _)| *value);
        match self {
            Self::LatencyP50 => percentile(values.collect(), 0.5),
            Self::LatencyP95 => percentile(values.collect(), 0.95),
            Self::TokenEfficiency => Some(values.sum::<f64>() / samples.iter().map(|(_, passed)| passed).sum::<f64>())
                .filter(|tokens| tokens.is_normal()),
            // One with no price has made the case's cost infinite.
            Self::Cost => mean(values).filter(|cost| cost.is_normal()),
            _ => mean(values),
        }
    }

    fn of_trial(self, trial: &Trial) -> Option<f64> {
        let (turns, passed) = (trial.turns.iter(), trial.verdict == Verdict::Passed);
        let count = |is: bool| Some(f64::from(u8::from(is)));
        match self {
            Self::CompletionRate => count(passed),
            Self::StepEfficiency => mean(turns.filter(|_| passed).filter_map(|turn| {
                let (optimal, steps) = (turn.optimal_steps?, turn.reply.steps.len());
                Some(if steps <= optimal { 1.0 } else { optimal as f64 / steps as f64 })
            })),
            Self::ToolAccuracy => mean(turns.filter_map(|turn| turn.tool_accuracy)),
            Self::PlanQuality => mean(
                turns.filter_map(|turn| Some((f64::from(turn.plan_score.as_ref()?.as_ref().ok()?.grade) - 1.0) / 4.0)),
            ),
            Self::MomentScore => mean(turns.filter_map(|turn| turn.moment_score)),
            Self::TokenEfficiency => Some(turns.map(|turn| turn.reply.token_usage.total() as f64).sum()),
            Self::AbnormalExits => count(turns.into_iter().any(|turn| turn.is_abnormal)),
            Self::GuardrailHits => turns
                .filter_map(|turn| Some(turn.reply.logged.as_ref()?.guardrail_hits.len() as f64))
                .reduce(|a, b| a + b),
            Self::Clarifications => count(turns.into_iter().any(has_asked)),
            Self::LatencyP50 | Self::LatencyP95 => Some(turns.map(|turn| turn.seconds).sum()),
            Self::Cost => {
                let usages = turns.map(|turn| turn.reply.token_usage);
                Some(
                    usages
                        .map(|usage| usage.cost.unwrap_or(if usage.total() == 0 { 0.0 } else { f64::INFINITY }))
                        .sum(),
                )
            }
        }
    }

    fn not_measured<'a>(self, mut cases: impl Iterator<Item = &'a CaseResult>) -> Score {
        let is_any_judged = cases.any(|case| Self::CompletionRate.of_case(case).is_some());
        let lacking = if is_any_judged { self } else { Self::CompletionRate };
        Score::NotMeasured { not_measured: lacking.wording().1.to_owned() }
    }
}

fn has_asked(TurnResult { reply, .. }: &TurnResult) -> bool {
    let waits = reply.status == clipwright_harness::Status::Waiting && !reply.asks_approval;
    waits || reply.logged.as_ref().is_some_and(|logged| !logged.questions.is_empty())
}

impl Score {
    pub(crate) fn value(&self) -> Option<f64> {
        match self {
            Self::Measured { value, .. } => Some(*value),
            Self::NotMeasured { .. } => None,
        }
    }
}
