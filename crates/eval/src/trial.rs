//! One case, taken once by one subject, in a folder and a session of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use clipwright_harness::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::expect::TurnStatus;
use crate::judge::{PlanScore, Snapshot, contact_sheet, is_render, judge, name_of};
use crate::scores::tool_accuracy;
use crate::{Case, Evaluation, Reply, Subject, TurnInput, off_thread};

const MOST_SHEETS: usize = 4;
/// A fault is cut only once it is masked, since half a value would not be found.
const FAULT_CHARACTERS: usize = 500;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trial {
    pub verdict: Verdict,
    /// Why it failed, or could not be judged.
    pub faults: Vec<String>,
    /// A case stops at its first turn that fails.
    pub turns: Vec<TurnResult>,
    /// The trial's folder, which is kept unless the trial passed.
    pub folder: Option<PathBuf>,
    /// Holds the session's log.
    pub home: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Failed,
    /// Only in older reports: a service's files could not be reached.
    Unjudged,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TurnResult {
    pub input: String,
    pub reply: Reply,
    pub seconds: f64,
    /// The turn failed or was refused, and the case expects something else.
    pub is_abnormal: bool,
    pub optimal_steps: Option<usize>,
    pub tool_accuracy: Option<f64>,
    pub moment_score: Option<f64>,
    pub plan_score: Option<Result<PlanScore, String>>,
    #[serde(skip)]
    pub(crate) sheets: Vec<Sheet>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Sheet {
    name: String,
    jpeg_base64: String,
}

impl Evaluation {
    /// `place` is the repeat's folder. An error is the machine's or the set's, and never the subject's.
    pub(crate) async fn trial(&self, subject: &dyn Subject, case: &Case, place: &Path) -> Result<Trial> {
        let (home, watched) = (place.join("home"), place.join("cases").join(case.id.as_str()));
        let folder = watched.join("work");
        let (set, staging) = (Arc::clone(&self.set), (case.clone(), self.media(), folder.clone()));
        let staged = off_thread(move || set.stage(&staging.0, &staging.1, &staging.2)).await?;
        let mut trial = Trial { verdict: Verdict::Passed, faults: Vec::new(), turns: Vec::new(), folder: None, home };
        for (index, turn) in case.turns.iter().enumerate() {
            let root = watched.clone();
            let before = off_thread(move || Snapshot::of(&root)).await?;
            let turn_input = TurnInput {
                turn,
                files: turn.files.iter().map(|name| staged[name].clone()).collect(),
                music: turn.music.as_ref().map(|name| staged[name].clone()),
                cassette: case.cassette.as_ref().map(|path| self.set.folder.join(path)),
                folder: &folder,
                home: &trial.home,
                session: &case.id,
                earlier: trial.turns.last().map(|taken| &taken.reply),
                cancel: &self.cancel,
            };
            let began = Instant::now();
            let reply = subject.take(&turn_input).await.unwrap_or_else(Reply::from);
            let seconds = began.elapsed().as_secs_f64();

            let judged = (turn.clone(), reply.clone(), folder.clone());
            let (findings, mut sheets) = off_thread(move || {
                judge(&judged.0, &judged.1, &judged.2, &before).map(|findings| {
                    let sheets = sheets_of(&findings.made);
                    (findings, sheets)
                })
            })
            .await?;
            let (masks, accuracy) =
                (subject.masks(&turn_input).await?, tool_accuracy(&reply.steps, &turn.tool_sequences));
            let (reply, input) = (reply.masked(&masks), masks.mask_text(&turn.input));
            sheets.iter_mut().for_each(|sheet| sheet.name = masks.mask_text(&sheet.name));
            let earlier = trial.turns.iter().map(|taken| taken.input.as_str());
            let requests: Vec<_> = earlier.chain([input.as_str()]).collect();
            let plan_score = match &self.judge {
                Some(judge) => judge.grade(&requests, &reply, &place.join("judge"), &self.cancel).await,
                None => None,
            };
            let ending = reply.ending();
            trial.turns.push(TurnResult {
                input,
                seconds,
                is_abnormal: ending != turn.expect.status
                    && !matches!(ending, TurnStatus::Completed | TurnStatus::Waiting),
                optimal_steps: turn.optimal_steps,
                tool_accuracy: accuracy,
                moment_score: findings.moment_score,
                plan_score,
                sheets,
                reply,
            });
            if !findings.faults.is_empty() {
                let turn = if case.turns.len() > 1 { format!("turn {}: ", index + 1) } else { String::new() };
                let faults = findings.faults.iter().map(|fault| masks.mask_text(fault));
                trial.faults = faults.map(|fault| format!("{turn}{fault:.FAULT_CHARACTERS$}")).collect();
                trial.verdict = Verdict::Failed;
                break;
            }
        }
        match trial.verdict {
            Verdict::Passed => std::fs::remove_dir_all(&watched).map_err(Error::at(&watched))?,
            Verdict::Failed | Verdict::Unjudged => trial.folder = Some(folder),
        }
        Ok(trial)
    }
}

fn sheets_of(made: &[PathBuf]) -> Vec<Sheet> {
    let renders = made.iter().filter(|path| is_render(path, made)).take(MOST_SHEETS);
    renders.filter_map(|path| Some(Sheet { name: name_of(path), jpeg_base64: contact_sheet(path)? })).collect()
}
