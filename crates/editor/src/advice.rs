//! What a model adds to the template: it reads the request, and says which moments matter. Code still does the cutting.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::LazyLock;

use clipwright_harness::policy::{Filled, Results};
use clipwright_harness::{
    Gate, Hook, Message, Outcome, Request, Role, Stage, Subject, ToolCall, Turn, Verdict, async_trait, fill,
};
use clipwright_messages::message;
use clipwright_timeline::{Span, Timeline, file_name};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::EditRequest;
use crate::commands::{
    AnalyzeVideo, Command, Commands, ConcatVideos, GenerateSubtitles, SelectSegments, SetSpokenLanguage,
};
use crate::commands::{ToTranslate, TrimVideo, WeightedRange};
use crate::edit_request::{Session, log_of};
use crate::preferences::{self, settings_in};
use crate::reading::Reader;
use crate::request::is_withdrawal;
use crate::translate::translate;

/// Over all files.
const MOST_CANDIDATES: usize = 36;
const MOST_SHEETS: usize = 12;

/// Sends a model back, once, that has changed the timeline and calls that done.
#[derive(Debug, Clone, Copy)]
pub struct ExportReminder;

#[derive(Deserialize, JsonSchema)]
struct Form {
    commands: Commands,
    unsupported: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Ranking {
    scores: Vec<Score>,
}

#[derive(Deserialize, JsonSchema)]
struct Score {
    candidate: usize,
    score: f64,
}

#[derive(Deserialize)]
struct Candidate {
    #[serde(flatten)]
    span: Span,
    said: String,
    shows: Option<String>,
}

/// What the video agent tells its model.
pub fn system_prompt() -> String {
    prompt("system", &[])
}

/// Local reading goes first. The model is asked only about what that could not place, and about preferences that only a
/// model can apply.
pub(crate) async fn read_request(gate: &Gate) -> Filled<EditRequest> {
    let session = Session::new(gate.request(), gate.earlier_turns());
    let mut reader = Reader::new(&session).before_a_model();
    let mut parsed = reader.read_through(&[], gate).await;
    let local = match reader.finish(&parsed) {
        Ok(local) if local.preferences.iter().all(|it| it.outcome != preferences::Outcome::Unread) => {
            return Filled::Brief(local);
        }
        local => local.map_or(Filled::NoFit, Filled::Brief),
    };
    let (files, cut) = (session.file_names().join(", "), json!(session.timeline.iter().flatten().next().map(describe)));
    let (mut commands, text) = (parsed.commands(), parsed.take_unplaced(&gate.request().text));
    let placed = json!(Vec::from_iter(commands.iter().map(|it| json!({"tool": it.name(), "args": it.args()}))));
    let asked = prompt("commands.request", &[("files", &files), ("cut", &cut), ("placed", &placed), ("text", &text)])
        + &beyond_the_rules(gate);
    let accept = |form: Form| {
        let is_backwards = |it: &clipwright_timeline::TimeRange| {
            it.end.is_some_and(|end| end <= it.start && (end < 0.0) == (it.start < 0.0))
        };
        if form.commands.any(|highlight: &SelectSegments| highlight.duration.is_some_and(|seconds| seconds < 1.0)) {
            Err("duration is in seconds, and at least 1".to_owned())
        } else if form.commands.any(|trim: &TrimVideo| trim.keep.iter().chain(&trim.remove).any(is_backwards)) {
            Err("a range must end after it starts".to_owned())
        } else {
            Ok(form)
        }
    };
    let system = prompt("commands.system", &[]);
    match gate.fill_in((Role::Plan, "brief", &system), &mut vec![Message::user(asked)], accept).await {
        Ok(Form { commands: more, unsupported }) if unsupported.is_empty() => {
            commands.merge(&more);
            let Ok(mut request) = session.request_for(&parsed, commands) else { return Filled::NoFit };
            let unread = request.preferences.iter_mut().filter(|it| it.outcome == preferences::Outcome::Unread);
            unread.for_each(|preference| preference.outcome = preferences::Outcome::PassedOn);
            Filled::Brief(request)
        }
        Ok(_) => local,
        Err(fault) => Filled::Fault(fault),
    }
}

/// Enough for a model to read a follow-up against.
fn describe(timeline: &Timeline) -> Value {
    let cut = timeline.first();
    json!({
        "seconds": timeline.longest_seconds().round(),
        "clips": timeline.clips().count(),
        "made_as": timeline.generator.as_ref().map(|generator| generator.kind),
        "subtitles": cut.subtitles().is_some(),
        "music": cut.music().map(|music| music.choice.as_ref().map_or(json!(true), |choice| json!(choice.mood))),
    })
}

/// What the memory recalled, less the preferences that code applies.
fn beyond_the_rules(gate: &Gate) -> String {
    let recalled = gate.request().recalled.iter().filter(|recalled| settings_in(recalled).is_empty());
    Request { recalled: recalled.cloned().collect(), ..Request::default() }.recalled_for_a_model()
}

/// If anything fails here the rules choose alone, and the plan meets the same failure in its own steps.
pub(crate) async fn rank_moments(mut request: EditRequest, gate: &Gate) -> EditRequest {
    let timeline = request.earlier.and_then(|_| log_of(gate.earlier_turns()).timeline().ok()?);
    let sources = timeline.iter().flat_map(Timeline::sources).map(|source| source.path.clone());
    let footage: Vec<_> =
        request.commands.get::<ConcatVideos>().map_or_else(|| sources.collect(), |it| it.video_paths.clone());
    let is_open =
        request.commands.any(|highlight: &SelectSegments| highlight.favour.is_empty()) && request.refusal.is_none();
    if !is_open || footage.is_empty() || footage.len() > MOST_CANDIDATES {
        return request;
    }
    let shows_sheets =
        footage.len() <= MOST_SHEETS && gate.model_info(Role::Plan).is_some_and(|model| model.takes_images);
    let (mut candidates, mut images) = (Vec::new(), Vec::new());
    for source in &footage {
        let mut args = json!({"video_path": source, "count": (MOST_CANDIDATES / footage.len()).max(2), "contact_sheet": shows_sheets});
        let known = timeline.iter().flat_map(Timeline::sources).find_map(|source| source.language.as_ref());
        if let Some(language) = request.commands.get::<SetSpokenLanguage>().map(|spoken| &spoken.language).or(known) {
            args["spoken_language"] = json!(language);
        }
        let result = gate.call(ToolCall { tool: AnalyzeVideo::NAME.to_owned(), args }).await.value;
        let Ok(found) = Vec::<Candidate>::deserialize(&result.data["highlights"]) else { return request };
        candidates.extend(found.into_iter().map(|candidate| (source, candidate)));
        images.extend(result.images);
    }
    let line = |(number, (source, Candidate { span, said, shows })): (usize, &(&PathBuf, Candidate))| {
        let shows = shows.as_ref().map(|subject| format!("[shows: {subject}] ")).unwrap_or_default();
        let said = if said.is_empty() && shows.is_empty() { "(no words)" } else { said };
        format!("{number}. {} {:.1}-{:.1} s: {shows}{said}", file_name(source), span.start, span.end)
            .trim_end()
            .to_owned()
    };
    let listed = (1..).zip(&candidates).map(line).collect::<Vec<_>>().join("\n");
    let requests: Vec<_> =
        gate.earlier_turns().iter().filter_map(Turn::text).chain([gate.request().text.as_str()]).collect();
    let mut text = prompt(
        "rank.request",
        &[("requests", &requests[requests.len().saturating_sub(5)..].join("\n")), ("candidates", &listed)],
    ) + &beyond_the_rules(gate);
    if !images.is_empty() {
        text += &format!("\n\n{}", prompt("rank.sheets", &[]));
    }
    let favour = |Score { candidate, score }| {
        let (source, found) = candidate
            .checked_sub(1)
            .and_then(|index| candidates.get(index))
            .ok_or(format!("there is no candidate {candidate}"))?;
        Ok(WeightedRange { source: (*source).clone(), span: found.span, weight: (score / 5.0 - 1.0).clamp(-1.0, 1.0) })
    };
    let accept = |ranking: Ranking| ranking.scores.into_iter().map(favour).collect::<Result<Vec<_>, String>>();
    let system = prompt("rank.system", &[]);
    let favoured = match candidates.len() {
        0 | 1 => Ok(Vec::new()),
        _ => gate.fill_in((Role::Plan, "rank", &system), &mut vec![Message::User { text, images }], accept).await,
    };
    match favoured {
        Ok(favoured) => request.commands.entry::<SelectSegments>().favour = favoured,
        Err(fault) => request.ranking_fault = Some(fault.output),
    }
    request
}

/// What the subtitles step left to translate. With no model the user is asked, before anything is rendered.
pub(crate) async fn translations(request: &EditRequest, results: &Results, gate: &Gate) -> Result<Value, Outcome> {
    let found = results
        .get(GenerateSubtitles::NAME)
        .and_then(|result| Vec::<ToTranslate>::deserialize(&result.data["to_translate"]).ok());
    let wanted = found.unwrap_or_default();
    if !wanted.is_empty() && gate.model_info(Role::Act).is_none() {
        while !is_withdrawal(&gate.ask(&message!("ask.translator").in_language(request.language)).await) {}
        return Ok(json!({"translations": null}));
    }
    Ok(json!({"translations": translate(&wanted, gate).await?}))
}

#[async_trait]
impl Hook for ExportReminder {
    fn stages(&self) -> &[Stage] {
        &[Stage::Completion]
    }

    async fn review(&self, _: Subject<'_>, gate: &Gate) -> Verdict {
        const REMINDED: &str = "reminded to export";
        let is_unexported = gate.with_finished(|finished| {
            let mut since_export = finished.iter().rev().take_while(|(_, call, _)| call.tool != "export_video");
            since_export.any(|(.., result)| !result.operations.is_empty())
        });
        let turn = json!(gate.earlier_turns().len());
        if !is_unexported || gate.noted(REMINDED).as_ref() == Some(&turn) {
            return Verdict::Allow;
        }
        gate.note(REMINDED, &turn);
        Verdict::Redo(prompt("unexported", &[]))
    }
}

fn prompt(key: &str, values: &[(&str, &dyn Display)]) -> String {
    static PROMPTS: LazyLock<BTreeMap<String, String>> =
        LazyLock::new(|| serde_saphyr::from_str(include_str!("../data/prompts.yaml")).expect("the prompts are valid"));
    fill(PROMPTS[key].trim_end(), values)
}
