//! `eval`: runs a test set on agents of this process or on a service.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use clipwright::video::Job;
use clipwright::{Error, Masks, Period, Result, SessionId, keys_in};
use clipwright_eval::{Baseline, Case, Evaluation, PlanJudge, Report, Service, Subject, TestSet, Trial, Verdict};
use clipwright_tools::Cassette;
use serde_json::json;

use super::choices::Choices;
use super::turns::cancel_on_signal;
use super::{App, Exit, note, print_error, say};

const SHIPPED_SET: &str = include_str!("../../../../eval/testcases/video_editing.json");
/// The tag of the cases that a service is given, unless others are named.
const SENTINEL: &str = "sentinel";

#[derive(Debug, Args)]
// Here `--agent` can be repeated. The one of `Choices` is left to its variable.
#[command(mut_arg("agent", |agent| agent.long("default-agent").hide(true)))]
pub struct Eval {
    /// A test set [default: the video set that comes with Clipwright]
    #[arg(long, value_name = "FILE")]
    testset: Option<PathBuf>,
    /// A policy (auto, workflow, react, plan_execute, team) or an agent file. Repeat it for several.
    #[arg(long = "agent", value_name = "POLICY|FILE")]
    agents: Vec<String>,
    /// Compare each agent with the first, on the cases that both ran.
    #[arg(long)]
    compare: bool,
    /// Run only this case. Repeat it for several.
    #[arg(long = "case", value_name = "ID")]
    cases: Vec<String>,
    /// Run only cases with this tag. With several, a case needs all.
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// How often each case runs.
    #[arg(long, alias = "repeat", default_value = "1", value_name = "N")]
    repeats: NonZeroUsize,
    /// Also run the cases that repeat a session's external calls for real.
    #[arg(long, short)]
    yes: bool,
    /// The model that grades plans.
    #[arg(long, env = "CLIPWRIGHT_JUDGE", value_name = "PROVIDER:NAME")]
    judge: Option<String>,
    /// The JSON report of an earlier run. A drop from it exits 1.
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// The drop that still passes, such as 0.05.
    #[arg(long, requires = "baseline", value_parser = share, value_name = "SHARE")]
    tolerance: Option<f64>,
    /// The least completion rate that passes [default: the set's, or none beside a baseline]
    #[arg(long, value_parser = share, value_name = "SHARE")]
    pass_rate: Option<f64>,
    /// Each run makes a folder here, for its reports and its failures' files [default: evals in the home]
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Run the sentinel cases on the service at this address, with the token in CLIPWRIGHT_TOKEN.
    #[arg(long, conflicts_with_all = ["agents", "compare"], value_name = "URL")]
    service: Option<String>,
    /// Give the service the cases that need a model too.
    #[arg(long, requires = "service")]
    service_has_model: bool,
    /// Run again at this interval, such as 10m, until stopped.
    #[arg(long, value_name = "TIME")]
    every: Option<Period>,
    /// Stop after this many runs.
    #[arg(long, requires = "every", value_name = "N")]
    rounds: Option<NonZeroUsize>,
    /// Run nothing: turn this session into a case, and add it to --testset or print it.
    #[arg(long, conflicts_with_all = ["agents", "service", "baseline", "every"], value_name = "ID")]
    from_session: Option<SessionId>,
    #[command(flatten)]
    choices: Choices,
}

impl App {
    pub(super) async fn eval(&self, eval: Eval) -> Result<Exit> {
        if let Some(session) = &eval.from_session {
            return self.capture(session, eval.testset.as_deref()).await;
        }
        if eval.compare && eval.agents.len() < 2 {
            return Err(Error::BadInput("--compare needs --agent at least twice".to_owned()));
        }
        let set = Arc::new(eval.set(&self.folder)?);
        let token = std::env::var("CLIPWRIGHT_TOKEN").unwrap_or_default();
        let subjects = match &eval.service {
            Some(url) => vec![Box::new(Service::new(url, &token, eval.service_has_model)?) as Box<dyn Subject>],
            None => self.candidates(&eval.agents, &eval.choices).await?,
        };
        let subjects: Vec<_> = subjects.iter().map(AsRef::as_ref).collect();
        let names: Vec<_> = subjects.iter().map(|subject| subject.name()).collect();
        let baseline = eval.baseline.as_ref().map(|path| Baseline::read(path, &names, &set)).transpose()?;
        let judge = eval.judge.as_deref().filter(|name| !name.is_empty()).map(|name| self.judge(name)).transpose()?;

        let (cancel, mut exit, mut last_passed) = (cancel_on_signal(), Exit::Done, None);
        for round in 1.. {
            let next = tokio::time::sleep(eval.every.map(|every| every.0).unwrap_or_default());
            let folder = self.new_folder(&eval)?;
            let (set, judge, cancel) = (Arc::clone(&set), judge.clone().map(PlanJudge), cancel.clone());
            let evaluation = Evaluation { set, repeats: eval.repeats.get(), folder, judge, may_act: eval.yes, cancel };
            let Some(report) = eval.run(&evaluation, &subjects, baseline.as_ref()).await? else {
                return Ok(Exit::Cancelled);
            };
            if eval.service.is_some() {
                self.telemetry.note_sentinels(report.verdicts());
            }
            self.telemetry.save_metrics();
            self.publish(&report, &evaluation.folder, eval.every.is_some())?;
            if !report.shortfalls.is_empty() {
                exit = Exit::Failed;
            } else if let Some(older) = last_passed.replace(evaluation.folder) {
                let _ = std::fs::remove_dir_all(older);
            }
            if eval.every.is_none() || eval.rounds.is_some_and(|rounds| round >= rounds.get()) {
                break;
            }
            if evaluation.cancel.run_until_cancelled(next).await.is_none() {
                return Ok(Exit::Cancelled);
            }
        }
        Ok(exit)
    }

    fn new_folder(&self, eval: &Eval) -> Result<PathBuf> {
        let parent =
            eval.output.as_ref().map_or_else(|| self.catalogue.home.join("evals"), |parent| self.folder.join(parent));
        let name = format!("{}-{:.4}", jiff::Zoned::now().strftime("%Y%m%d-%H%M%S"), SessionId::random());
        let mut builder = std::fs::DirBuilder::new();
        // Reports quote requests and results, as logs do.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let made = builder.recursive(true).create(parent.join(&name)).and_then(|()| parent.join(name).canonicalize());
        made.map_err(|source| Error::Io { path: parent, source })
    }

    fn publish(&self, report: &Report, folder: &Path, is_scheduled: bool) -> Result<()> {
        match (self.json, is_scheduled) {
            (true, _) => say(json!(report)),
            (false, true) => say(format_args!("{:.0} {}", jiff::Timestamp::now(), report.summary())),
            (false, false) => say(report),
        }
        for (name, text) in [("report.json", format!("{:#}\n", json!(report))), ("report.html", report.page()?)] {
            std::fs::write(folder.join(name), text).map_err(|source| Error::Io { path: folder.join(name), source })?;
        }
        note(format_args!("Report: {} (and .json)", folder.join("report.html").display()));
        report.shortfalls.iter().for_each(print_error);
        Ok(())
    }

    async fn capture(&self, session: &SessionId, testset: Option<&Path>) -> Result<Exit> {
        let store = self.catalogue.store();
        let logged = store.history(session).await?;
        let masks = store.masks_of(&logged).await?;
        let history = masks.history_without_keys(&logged);
        let cassette = Cassette::named_by_environment().map(|path| self.folder.join(path));
        let case = clipwright_eval::case_of(&history, cassette.as_deref(), |request| Job::of(request).music)?;
        let written = case.to_string();
        if written.contains(Masks::WITHHELD_KEY) || !keys_in(&written).is_empty() {
            return Err(Error::BadInput(format!(
                "session {session} cannot be a case: it would hold a key; give the tool its key from the environment, \
                 and run the request again without it"
            )));
        }
        if masks.has_personal_value(&written) {
            note("The case holds personal values that the session's log masks. Replace them before you share it.");
        }
        match testset {
            Some(path) => {
                clipwright_eval::add_case(path, case)?;
                note(format_args!("Added the case {session} to {}.", path.display()));
            }
            None => say(format_args!("{:#}", json!({"cases": [case]}))),
        }
        if let Some(file) = history.config().and_then(|config| config["file"].as_str()) {
            note(format_args!("Run it with --config {file}"));
        }
        Ok(Exit::Done)
    }
}

impl Eval {
    fn set(&self, folder: &Path) -> Result<TestSet> {
        let set = match &self.testset {
            Some(path) => TestSet::read(path)?,
            None => TestSet::of(&serde_json::from_str(SHIPPED_SET)?, "", folder.to_owned()).map_err(Error::BadInput)?,
        };
        let sentinel = [SENTINEL.to_owned()];
        let has_sentinels = set.cases.iter().any(|case| case.tags.contains(&sentinel[0]));
        let takes_sentinels = self.service.is_some() && has_sentinels && self.cases.is_empty() && self.tags.is_empty();
        set.narrowed(&self.cases, if takes_sentinels { &sentinel } else { &self.tags })
    }

    /// Runs the evaluation. Returns `None` if it was cancelled.
    async fn run(
        &self,
        evaluation: &Evaluation,
        subjects: &[&dyn Subject],
        baseline: Option<&Baseline>,
    ) -> Result<Option<Report>> {
        let progress = |subject: &dyn Subject, case: &Case, trial: &Trial| {
            let verdict = match trial.verdict {
                _ if self.every.is_some() => return,
                Verdict::Passed => "passed",
                Verdict::Failed => "FAILED",
                Verdict::Unjudged => "not judged",
            };
            note(format_args!("{}: {} {verdict}", subject.name(), case.id));
        };
        let ran = evaluation.run(subjects, progress).await;
        // With no report, nothing points at what is there.
        let is_whole = matches!(ran, Ok(Some(_)));
        let _ = std::fs::remove_dir_all(if is_whole { evaluation.media() } else { evaluation.folder.clone() });
        let Some(mut report) = ran? else { return Ok(None) };
        if self.compare {
            report.compare_agents();
        }
        report.require(self.pass_rate.unwrap_or(if baseline.is_some() { 0.0 } else { evaluation.set.pass_rate }));
        baseline.into_iter().for_each(|baseline| report.compare_with_baseline(baseline, self.tolerance.unwrap_or(0.0)));
        Ok(Some(report))
    }
}

fn share(text: &str) -> Result<f64, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let share =
        number.trim().parse().ok().map(|number: f64| number / whole).filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| "give a share from 0 to 1, or a percentage such as 5%".to_owned())
}
