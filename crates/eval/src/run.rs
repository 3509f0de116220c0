//! Takes every case to every subject.

use std::path::PathBuf;
use std::sync::Arc;

use clipwright_harness::{CancellationToken, Error, Result};

use crate::report::{AgentResult, CaseResult};
use crate::{Case, PlanJudge, Report, Subject, TestSet, Trial, off_thread};

pub struct Evaluation {
    pub set: Arc<TestSet>,
    pub repeats: usize,
    /// The folder for media, homes and the cases' folders. It is absolute, has no links in it, and holds nothing else.
    pub folder: PathBuf,
    pub judge: Option<PlanJudge>,
    /// Whether the cases that act for real may run.
    pub may_act: bool,
    pub cancel: CancellationToken,
}

impl Evaluation {
    /// Cases run one at a time, so that none slows another. `None` if it was cancelled.
    pub async fn run(
        &self,
        subjects: &[&dyn Subject],
        on_trial: impl Fn(&dyn Subject, &Case, &Trial),
    ) -> Result<Option<Report>> {
        let is_taken = |case: &&Case| subjects.iter().any(|subject| self.why_skip(*subject, case).is_none());
        let taken: Vec<_> = self.set.cases.iter().filter(is_taken).cloned().collect();
        if taken.is_empty() {
            let why = subjects.iter().zip(&self.set.cases).find_map(|(subject, case)| self.why_skip(*subject, case));
            return Err(Error::BadInput(format!("every case would be skipped: {}", why.unwrap_or_default())));
        }
        let (set, media) = (Arc::clone(&self.set), self.media());
        let generated = off_thread(move || taken.iter().try_for_each(|case| set.generate(case, &media)));
        if self.cancel.run_until_cancelled(generated).await.transpose()?.is_none() {
            return Ok(None);
        }
        let mut agents = Vec::new();
        for (number, subject) in (1..).zip(subjects) {
            let unrun = |case: &Case| CaseResult::new(case, self.why_skip(*subject, case));
            let mut results: Vec<_> = self.set.cases.iter().map(unrun).collect();
            for repeat in 1..=self.repeats {
                // No agent and no repeat gains from caches that another has filled.
                let place = self.folder.join(format!("agent-{number}-repeat-{repeat}"));
                for (case, result) in
                    self.set.cases.iter().zip(&mut results).filter(|(_, result)| result.skipped.is_none())
                {
                    let trial = self.trial(*subject, case, &place).await;
                    subject.clean_up().await;
                    if self.cancel.is_cancelled() {
                        return Ok(None);
                    }
                    result.trials.push(trial.inspect(|trial| on_trial(*subject, case, trial))?);
                }
            }
            agents.push(AgentResult::new(subject.name(), results));
        }
        let judge = self.judge.as_ref().map(|judge| judge.0.info().name);
        Ok(Some(Report::new(&self.set.name, self.repeats, judge, agents)))
    }

    /// Where the generated media are kept.
    pub fn media(&self) -> PathBuf {
        self.folder.join("media")
    }

    fn why_skip(&self, subject: &dyn Subject, case: &Case) -> Option<String> {
        let lacks_consent = case.acts_for_real && !self.may_act;
        subject.cannot_take(case).or(lacks_consent.then(|| "acts for real; allow that with --yes".to_owned()))
    }
}
