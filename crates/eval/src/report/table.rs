//! The report as text.

use std::fmt;

use super::{AgentResult, Comparison, Counts, Report};
use crate::Verdict;
use crate::scores::{Metric, Score};

impl Report {
    /// The headings first. There is a column for each agent, and for each comparison.
    pub(super) fn rows(&self) -> Vec<Vec<String>> {
        let names = self.agents.iter().map(|agent| agent.name.clone());
        let differences =
            self.comparisons.iter().map(|Comparison { agent, against, .. }| format!("{agent} − {against}"));
        let counts = self.agents.iter().map(|agent| agent.counts.to_string());
        let shared = self.comparisons.iter().map(|comparison| format!("{} in common", comparison.cases));
        let row = |label: &str, cells: &mut dyn Iterator<Item = String>| {
            [label.to_owned()].into_iter().chain(cells).collect()
        };
        let mut rows = vec![row("", &mut names.chain(differences)), row("Cases", &mut counts.chain(shared))];
        for metric in Metric::ALL {
            let scores = self.agents.iter().map(|agent| &agent.metrics);
            let scores = scores.chain(self.comparisons.iter().map(|comparison| &comparison.differences));
            rows.push(row(metric.label(), &mut scores.map(|scores| cell(metric, &scores[&metric]))));
        }
        rows
    }

    /// What a reader needs beside the table.
    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes =
            vec![format!("{} repeat(s) of each case. In brackets, 95% intervals over cases.", self.repeats)];
        notes.extend(self.judge.iter().map(|judge| format!("Plans were graded by {judge}.")));
        let turns = self
            .agents
            .iter()
            .flat_map(|agent| &agent.cases)
            .flat_map(|case| &case.trials)
            .flat_map(|trial| &trial.turns);
        let ungraded: Vec<_> = turns.filter_map(|turn| turn.plan_score.as_ref()?.as_ref().err()).collect();
        notes.extend(ungraded.first().map(|why| format!("The judge gave {} plan(s) no grade: {why}", ungraded.len())));
        notes.extend(self.comparisons.iter().filter(|comparison| comparison.cases > 0).map(|Comparison { agent, against, better, worse, p_value, .. }| {
            let (better, worse) = (better.len(), worse.len());
            format!("{agent} completed {better} case(s) more often than {against} and {worse} less often (sign test, p = {p_value:.3}).")
        }));
        notes
    }

    /// A short summary, for a log of scheduled rounds.
    pub fn summary(&self) -> String {
        let agents = self.agents.iter().map(|agent| format!("{}: {}", agent.name, agent.counts));
        agents.chain(self.agents.iter().flat_map(AgentResult::exceptions)).collect::<Vec<_>>().join("\n")
    }
}

impl AgentResult {
    /// A line for each case that did not simply pass, and for each reason to skip.
    fn exceptions(&self) -> Vec<String> {
        let (mut lines, mut skipped) = (Vec::new(), std::collections::BTreeMap::<_, Vec<_>>::new());
        for case in &self.cases {
            case.skipped.iter().for_each(|why| skipped.entry(why).or_default().push(case.id.as_str()));
            for (verdict, word) in [(Verdict::Failed, "Failed"), (Verdict::Unjudged, "Not judged")] {
                let alike: Vec<_> = case.trials.iter().filter(|trial| trial.verdict == verdict).collect();
                let share = format!(" ({} of {})", alike.len(), case.trials.len());
                let share = if case.trials.len() > 1 { &share } else { "" };
                let faults = alike.first().map(|trial| trial.faults.join("; ").replace('\n', " "));
                lines.extend(faults.map(|faults| format!("{word}, {}: {}{share}: {faults}", self.name, case.id)));
            }
        }
        lines.extend(skipped.iter().map(|(why, ids)| match ids.len() == self.cases.len() {
            true => format!("Skipped, {} ({why}): every case", self.name),
            false => format!("Skipped, {} ({why}): {}", self.name, ids.join(", ")),
        }));
        lines
    }
}

fn cell(metric: Metric, score: &Score) -> String {
    match score {
        Score::Measured { value, interval: Some([low, high]), .. } => {
            format!("{} [{}, {}]", metric.show(*value), metric.show(*low), metric.show(*high))
        }
        Score::Measured { value, .. } => metric.show(*value),
        Score::NotMeasured { not_measured } => format!("not measured ({not_measured})"),
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} passed", self.passed)?;
        let others = [(self.failed, "failed"), (self.unjudged, "not judged"), (self.skipped, "skipped")];
        others
            .iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(count, word)| write!(formatter, ", {count} {word}"))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = self.rows();
        rows[0][0].clone_from(&self.testset);
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        for row in &rows {
            let cells = row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}   ", width(column)));
            writeln!(formatter, "{}", cells.collect::<String>().trim_end())?;
        }
        let lines = self.notes().into_iter().chain(self.agents.iter().flat_map(AgentResult::exceptions));
        lines.into_iter().try_for_each(|line| write!(formatter, "\n{line}"))
    }
}
