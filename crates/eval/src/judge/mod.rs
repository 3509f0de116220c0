//! Judges a turn by what it left on disk. Nothing here shares code with the tools whose work it measures.

mod folder;
mod measure;
mod plan;
mod timeline;
mod video;
mod words;

use std::path::{Path, PathBuf};

use clipwright_harness::Result;

pub(crate) use folder::Snapshot;
pub(crate) use measure::{Probe, contact_sheet};
pub use plan::PlanJudge;
pub(crate) use plan::PlanScore;
pub(crate) use timeline::clips_beside;
pub(crate) use video::is_render;
pub(crate) use words::{is_subtitles, spoken_in};

use crate::expect::{Subtitles, TurnStatus};
use crate::{Expect, Reply, Turn};

#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub(crate) faults: Vec<String>,
    pub(crate) made: Vec<PathBuf>,
    pub(crate) moment_score: Option<f64>,
}

/// `before` is of the folder that holds the case's `folder`, so that what goes to `..` is seen too.
pub(crate) fn judge(turn: &Turn, reply: &Reply, folder: &Path, before: &Snapshot) -> Result<Findings> {
    let mut findings = Findings { faults: reply_faults(&turn.expect, reply), ..Findings::default() };
    before.compare(turn, folder, &mut findings)?;
    for path in reply.artifacts.iter().map(|artifact| &artifact.path) {
        if !path.starts_with(folder) {
            findings.faults.push(format!("{} was written outside the case's folder", path.display()));
        } else if !path.exists() {
            findings.faults.push(format!("the agent named {}, which does not exist", name_of(path)));
        }
    }
    let Expect { files, video, subtitles, .. } = &turn.expect;
    let Findings { faults, made, moment_score } = &mut findings;
    let names: Vec<_> = made.iter().map(|path| name_of(path)).collect();
    let is_unfinished = turn.expect.status != TurnStatus::Completed && video.is_none() && subtitles.is_none();
    if !made.is_empty() && files.as_ref().map_or(is_unfinished, Vec::is_empty) {
        faults.push(format!("no file should have been made, but there is {}", names.join(", ")));
    }
    let missing = files.iter().flatten().filter(|ending| !names.iter().any(|name| name.ends_with(*ending)));
    faults.extend(missing.map(|ending| format!("no new file ends in {ending}")));
    if let Some(video) = video {
        faults.extend(video.faults(made)?);
        *moment_score = made.iter().filter(|path| is_render(path, made)).find_map(|path| video.moment_score(path));
    }
    faults.extend(subtitles.iter().flat_map(|subtitles| subtitle_faults(subtitles, made)));
    Ok(findings)
}

fn reply_faults(expect: &Expect, reply: &Reply) -> Vec<String> {
    let mut faults = expect.answer.faults("the answer", &reply.output);
    if reply.ending() != expect.status {
        let said = reply.output.lines().next().unwrap_or_default();
        faults.insert(0, format!("it ended as {}, not {}: {said}", reply.ending().name(), expect.status.name()));
    }
    for call in &expect.calls {
        let mut alike = reply.steps.iter().filter(|step| step.tool == call.tool && step.has_succeeded());
        if !alike.any(|step| call.args.iter().all(|(name, value)| step.args.get(name) == Some(value))) {
            faults.push(format!("no call to {} with {} succeeded", call.tool, serde_json::json!(call.args)));
        }
    }
    let forbidden = expect.never_calls.iter().filter(|tool| reply.steps.iter().any(|step| step.tool == **tool));
    faults.extend(forbidden.map(|tool| format!("it called {tool}")));
    faults
}

fn subtitle_faults(wanted: &Subtitles, made: &[PathBuf]) -> Vec<String> {
    let files: Vec<_> = made.iter().filter(|path| is_subtitles(path)).collect();
    let mut faults = Vec::new();
    if files.is_empty() && !matches!(wanted, Subtitles::Present(false)) {
        faults.push("there is no subtitle file".to_owned());
    }
    for (name, spoken) in files.into_iter().map(|path| (name_of(path), spoken_in(path))) {
        match wanted {
            Subtitles::Present(false) => faults.push(format!("there should be no subtitles, but there is {name}")),
            _ if spoken.is_empty() => faults.push(format!("{name} has no cue")),
            Subtitles::Present(true) => {}
            Subtitles::Saying(words) => faults.extend(words.faults(&name, &spoken.join(" "))),
        }
    }
    faults
}

pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}
