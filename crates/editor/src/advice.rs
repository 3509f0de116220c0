//! What a model adds to the template: it reads the request, and says which moments matter. Code still does the cutting.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::LazyLock;

use clipwright_harness::policy::{Earlier, Filled, Results};
use clipwright_harness::{
    Gate, Hook, Message, Outcome, Request, Role, Stage, Subject, ToolCall, Turn, Verdict, async_trait, fill,
};
use clipwright_timeline::{Span, file_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::order::Draft;
use crate::plan::SUBTITLES;
use crate::preferences::wishes_of;
use crate::request::is_withdrawal;
use crate::tools::ToTranslate;
use crate::translate::translate;
use crate::wording::Wording;
use crate::{Brief, How, Order};

/// Over all files.
const MOST_CANDIDATES: usize = 36;
const MOST_SHEETS: usize = 12;

/// A stretch of a source that should, or should not, be in the highlight.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WeightedRange {
    pub source: PathBuf,
    #[serde(flatten)]
    pub span: Span,
    /// From -1, leave it out, to 1, keep it.
    pub weight: f64,
}

/// Sends a model back, once, that has changed the timeline and calls that done.
#[derive(Debug, Clone, Copy)]
pub struct ExportReminder;

#[derive(Deserialize, JsonSchema)]
struct Form {
    brief: Brief,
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
}

/// What the video agent tells its model.
pub fn system_prompt() -> String {
    prompt("system", &[])
}

pub(crate) async fn fill_order(earlier: Earlier<Order>, gate: &Gate) -> Filled<Order> {
    let draft = Draft::new(gate.request(), earlier);
    let files = draft.files().iter().map(file_name).collect::<Vec<_>>().join(", ");
    let asked = prompt(
        "brief.request",
        &[("files", &files), ("earlier", &json!(draft.earlier_brief())), ("text", &gate.request().text)],
    ) + &beyond_the_rules(gate);
    let accept = |form: Form| {
        let ranges = || form.brief.keep.iter().chain(&form.brief.remove);
        if form.brief.length.is_some_and(|seconds| seconds < 1.0) {
            Err("length is in seconds, and at least 1".to_owned())
        } else if ranges()
            .any(|range| range.end.is_some_and(|end| end <= range.start && (end < 0.0) == (range.start < 0.0)))
        {
            Err("a range must end after it starts".to_owned())
        } else {
            Ok(form)
        }
    };
    let system = prompt("brief.system", &[]);
    match gate.fill_in((Role::Plan, "brief", &system), &mut vec![Message::user(asked)], accept).await {
        Ok(Form { mut brief, unsupported }) if unsupported.is_empty() => {
            brief.highlight |= brief.length.is_some() && !brief.montage;
            brief.music = brief.music.or((brief.mood.is_some() || brief.other_music).then_some(true));
            let Some(mut order) = draft.order(brief) else { return Filled::NoFit };
            let unread = order.preferences.iter_mut().filter(|heeded| heeded.how == How::Unread);
            unread.for_each(|heeded| heeded.how = How::PassedOn);
            Filled::Brief(order)
        }
        Ok(_) => Filled::NoFit,
        Err(fault) => Filled::Fault(fault),
    }
}

/// What the memory recalled, less the preferences that code applies.
fn beyond_the_rules(gate: &Gate) -> String {
    let recalled = gate.request().recalled.iter().filter(|recalled| wishes_of(recalled).is_empty());
    Request { recalled: recalled.cloned().collect(), ..Request::default() }.recalled_for_a_model()
}

/// If anything fails here the rules choose alone, and the plan meets the same failure in its own steps.
pub(crate) async fn rank_moments(order: Order, gate: &Gate) -> Order {
    let is_open = order.brief.clone().with_defaults().highlight && order.favoured.is_empty();
    if !is_open || order.footage.is_empty() || order.footage.len() > MOST_CANDIDATES || order.is_on_timeline {
        return order;
    }
    let shows_sheets =
        order.footage.len() <= MOST_SHEETS && gate.model_info(Role::Plan).is_some_and(|model| model.takes_images);
    let (mut candidates, mut images) = (Vec::new(), Vec::new());
    for source in &order.footage {
        let mut args = json!({"video_path": source, "count": (MOST_CANDIDATES / order.footage.len()).max(2), "contact_sheet": shows_sheets});
        if let Some(language) = &order.brief.spoken_language {
            args["spoken_language"] = json!(language);
        }
        let result = gate.call(ToolCall { tool: "analyze_video".to_owned(), args }).await.value;
        let Ok(found) = Vec::<Candidate>::deserialize(&result.data["highlights"]) else { return order };
        candidates.extend(found.into_iter().map(|candidate| (source, candidate)));
        images.extend(result.images);
    }
    let line = |(number, (source, Candidate { span, said })): (usize, &(&PathBuf, Candidate))| {
        format!(
            "{number}. {} {:.1}-{:.1} s: {}",
            file_name(source),
            span.start,
            span.end,
            if said.is_empty() { "(no words)" } else { said }
        )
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
        Ok(favoured) => Order { favoured, ..order },
        Err(fault) => Order { ranking_fault: Some(fault.output), ..order },
    }
}

/// What the subtitles step left to translate. With no model the user is asked, before anything is rendered.
pub(crate) async fn translations(order: &Order, results: &Results, gate: &Gate) -> Result<Value, Outcome> {
    let found =
        results.get(SUBTITLES).and_then(|result| Vec::<ToTranslate>::deserialize(&result.data["to_translate"]).ok());
    let (wanted, wording) = (found.unwrap_or_default(), Wording::of(order.brief.language));
    if !wanted.is_empty() && gate.model_info(Role::Act).is_none() {
        while !is_withdrawal(&gate.ask(&wording.say("ask.translator", &[])).await) {}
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
