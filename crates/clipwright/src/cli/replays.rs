//! `replay`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clipwright::travel::Branch;
use clipwright::{Agent, Divergence, Error, History, Replayed, Report, Result, new_outputs, replay};
use serde_json::{Value, json};

use super::choices::Choices;
use super::events::step_through;
use super::junit::{Case, Ending, junit};
use super::runner::SessionRunner;
use super::travel_args::Replay;
use super::view::TerminalView;
use super::{App, Exit, print_error, say};

const LOG_SUFFIX: &str = ".jsonl";
/// How much of two differing texts is shown on each side of the first difference.
const EXCERPT_CHARACTERS: usize = 120;

impl App {
    /// Goes on past a session that cannot be replayed; the exit status is the worst.
    pub(super) async fn replay(&self, args: &Replay) -> Result<Exit> {
        let (mut exit, mut verdicts, mut cases) = (Exit::Done, Vec::new(), Vec::new());
        for target in args.targets.iter().map(|target| logs_in(target)).collect::<Result<Vec<_>>>()?.concat() {
            let (began, name) = (Instant::now(), target.display().to_string());
            let ending = match self.replay_one(&target, args).await {
                Ok((replayed, live)) => {
                    let mut verdict = json!(replayed);
                    verdict["identical"] = replayed.divergence.is_none().into();
                    verdict["log"] = name.as_str().into();
                    let strictly = if replayed.divergence.is_none() { Exit::Done } else { Exit::Failed };
                    exit = exit.max(live.as_ref().map_or(strictly, |report| self.show_live(report)));
                    live.into_iter().for_each(|report| verdict["live"] = json!(report));
                    verdicts.push(verdict);
                    replayed.divergence.map_or(Ending::Passed, |divergence| Ending::Failed(explained(&divergence)))
                }
                Err(error) => {
                    print_error(&error);
                    exit = exit.max(Exit::BadInput);
                    verdicts.push(json!({"log": name, "identical": false, "error": error.to_string()}));
                    Ending::Error(error.to_string())
                }
            };
            cases.push(Case { name, took: began.elapsed(), ending });
        }
        if let Some(path) = &args.junit {
            let written = path.parent().map_or(Ok(()), std::fs::create_dir_all);
            written
                .and_then(|()| std::fs::write(path, junit("replay", &cases)))
                .map_err(|source| Error::Io { path: path.clone(), source })?;
        }
        if self.json {
            say(json!(verdicts));
        }
        Ok(exit)
    }

    /// Replays one log. Also returns the report of the session that went live, if one did.
    async fn replay_one(&self, target: &Path, args: &Replay) -> Result<(Replayed, Option<Report>)> {
        let history = self.history_of(target).await?;
        let replayed = replay(&history, |config| self.replaying_agent(config, args)).await?;
        if args.step {
            step_through(&history, replayed.divergence.as_ref().map(|divergence| divergence.seq));
        }
        if !self.json {
            show_replay(&replayed);
        }
        let live = match replayed.divergence.as_ref().filter(|_| args.live) {
            Some(divergence) => Some(self.go_live(&history, divergence, args).await?),
            None => None,
        };
        Ok((replayed, live))
    }

    fn replaying_agent(&self, logged: &Value, Replay { config, model, .. }: &Replay) -> Result<Agent> {
        match (config, model) {
            (None, None) => self.catalogue.rebuild(logged),
            (Some(_), _) => self.agent_after(&Choices::naming(config.clone(), model.clone()), Some(logged)),
            (None, Some(model)) => {
                let mut config: clipwright::Config = serde_json::from_value(logged.clone())?;
                config.set_model(model)?;
                self.catalogue.build(&config)
            }
        }
    }

    async fn go_live(&self, parent: &History, divergence: &Divergence, args: &Replay) -> Result<Report> {
        let masks = self.catalogue.store().masks_of(parent).await?;
        let config = parent.config_at(divergence.seq).map(|config| masks.config(config)).unwrap_or_default();
        let runner = SessionRunner::new(self.replaying_agent(&config, args)?, None, false, TerminalView::default());
        let redirect = new_outputs(parent, &self.folder, None);
        let branch = Branch { parent, session: &runner.session, redirect: &redirect };
        let report = runner.watch(runner.agent.go_live(branch, divergence, runner.controls())).await?;
        self.take_approvals(&runner, report).await
    }

    fn show_live(&self, report: &Report) -> Exit {
        if self.json { self.advise(report) } else { self.show(report) }
    }
}

fn show_replay(Replayed { session_id, turns, events, unfinished, divergence }: &Replayed) {
    let extent = if *unfinished { " as far as the log goes" } else { "" };
    match divergence {
        Some(divergence) => say(format_args!("{session_id}: {}", explained(divergence))),
        None => say(format_args!("{session_id}: identical{extent} ({turns} turn(s), {events} events)")),
    }
}

fn explained(Divergence { seq, at, logged, now }: &Divergence) -> String {
    let shared = logged.chars().zip(now.chars()).take_while(|(logged, now)| logged == now).count();
    let skipped = shared.saturating_sub(EXCERPT_CHARACTERS);
    let excerpt = |text: &str| {
        let shown: String = text.chars().skip(skipped).take(2 * EXCERPT_CHARACTERS).collect();
        let mark = |is_cut: bool| if is_cut { "…" } else { "" };
        let is_longer = text.chars().count() > skipped + 2 * EXCERPT_CHARACTERS;
        format!("{}{}{}", mark(skipped > 0), shown.replace('\n', "\\n"), mark(is_longer))
    };
    format!("differs at event {seq}, in {at}\n  logged: {}\n  now:    {}", excerpt(logged), excerpt(now))
}

/// The logs beneath a folder; anything else is itself.
fn logs_in(target: &Path) -> Result<Vec<PathBuf>> {
    if !target.is_dir() {
        return Ok(vec![target.to_owned()]);
    }
    let entries =
        walkdir::WalkDir::new(target).sort_by_file_name().into_iter().flatten().map(walkdir::DirEntry::into_path);
    let logs: Vec<_> = entries.filter(|path| path.to_string_lossy().ends_with(LOG_SUFFIX)).collect();
    if logs.is_empty() {
        return Err(Error::BadInput(format!("{} holds no session log", target.display())));
    }
    Ok(logs)
}
