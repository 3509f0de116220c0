//! Holds a report against an earlier one.

use std::collections::BTreeSet;
use std::path::Path;

use clipwright_harness::{Error, Result};

use super::{AgentResult, Report};
use crate::scores::Metric;
use crate::{TestSet, read_json};

/// Time and tokens vary with the machine and the provider, so they are shown and not held to.
const GATED_METRICS: [Metric; 4] =
    [Metric::StepEfficiency, Metric::ToolAccuracy, Metric::PlanQuality, Metric::MomentScore];
/// What adding the same numbers in another order can change.
const ROUNDING: f64 = 1e-9;

pub struct Baseline(pub(super) Report);

impl Baseline {
    /// Refuses a report that these agents and cases cannot be held against.
    pub fn read(path: &Path, agents: &[&str], set: &TestSet) -> Result<Self> {
        let refuse = |why: String| Error::BadInput(format!("{}: {why}", path.display()));
        let report = serde_json::from_value(read_json(path)?);
        let baseline =
            Self(report.map_err(|error| refuse(format!("it is not the JSON report of an evaluation ({error})")))?);
        let ids: BTreeSet<_> = set.cases.iter().map(|case| case.id.as_str()).collect();
        for name in agents {
            let earlier =
                baseline.agent(name, agents.len()).ok_or_else(|| refuse(format!("it has no agent {name}")))?;
            if !earlier.cases.iter().any(|case| case.completion().is_some() && ids.contains(case.id.as_str())) {
                return Err(refuse(format!("it has a result of {name} for none of these cases")));
            }
        }
        Ok(baseline)
    }

    /// The baseline's result for this agent. If both reports have one agent, the names need not match.
    fn agent(&self, name: &str, agents_now: usize) -> Option<&AgentResult> {
        match &self.0.agents[..] {
            [only] if agents_now == 1 => Some(only),
            agents => agents.iter().find(|agent| agent.name == name),
        }
    }
}

impl Report {
    /// Notes each drop of more than `tolerance`, on the cases of both.
    pub fn compare_with_baseline(&mut self, baseline: &Baseline, tolerance: f64) {
        for agent in &self.agents {
            let Some(earlier) = baseline.agent(&agent.name, self.agents.len()) else { continue };
            let (name, pairs) = (&agent.name, earlier.paired_with(agent));
            // A case that was fixed does not make up for one that broke, and one that no longer runs is lost.
            let losses = pairs
                .iter()
                .map(|(then, now)| (&now.id, then.completion().unwrap_or(0.0) - now.completion().unwrap_or(0.0)));
            let (ids, losses): (Vec<_>, Vec<_>) =
                losses.filter(|(_, loss)| *loss > 0.0).map(|(id, loss)| (id.as_str(), loss)).unzip();
            if losses.iter().sum::<f64>() / pairs.len() as f64 > tolerance + ROUNDING {
                self.shortfalls.push(format!("{name} does worse than the baseline on {}", ids.join(", ")));
            }
            for metric in GATED_METRICS {
                if let Some(change) = metric.difference(&pairs).value().filter(|change| -change > tolerance + ROUNDING)
                {
                    let (label, points) = (metric.label().to_lowercase(), -change * 100.0);
                    self.shortfalls.push(format!("the {label} of {name} is {points:.1} points under the baseline"));
                }
            }
        }
    }
}
