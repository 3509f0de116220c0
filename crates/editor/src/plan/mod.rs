//! The template: which tools an order needs, in what order, and what each must achieve.

mod cuts;
mod layers;
pub(crate) mod limits;
#[cfg(test)]
mod tests;

use clipwright_harness::policy::{Plan, Step, Test};
use clipwright_media::music::Mood;
use clipwright_timeline::selection::LENGTH_TOLERANCE;
use serde_json::{Value, json};

use crate::wishes::Transcript;
use crate::{Brief, Order};

// The ids by which the reply finds each step's result.
pub(crate) const LOAD: &str = "load";
pub(crate) const ALIGN: &str = "align";
pub(crate) const SOUND: &str = "sound";
pub(crate) const LANGUAGE: &str = "language";
pub(crate) const TRIM: &str = "trim";
pub(crate) const ARRANGE: &str = "arrange";
pub(crate) const RESTORE: &str = "restore";
pub(crate) const APPLY: &str = "apply";
pub(crate) const WORDS: &str = "words";
pub(crate) const TOPICS: &str = "topics";
pub(crate) const TIGHTEN: &str = "tighten";
pub(crate) const SELECT: &str = "select";
pub(crate) const SHORTS: &str = "shorts";
pub(crate) const MONTAGE: &str = "montage";
pub(crate) const REFRAME: &str = "reframe";
pub(crate) const EFFECTS: &str = "effects";
pub(crate) const SUBTITLES: &str = "subtitles";
pub(crate) const TRANSLATE: &str = "translate";
pub(crate) const TRANSLATED: &str = "translated";
pub(crate) const MUSIC: &str = "music";
pub(crate) const TRANSCRIPT: &str = "transcript";
pub(crate) const EXPORT: &str = "export";

/// Adds steps, each after the last one that changed the timeline.
struct Draft<'a> {
    order: &'a Order,
    /// The order's, with its defaults.
    brief: &'a Brief,
    steps: Vec<Step>,
    last_edit: Option<String>,
}

pub(crate) fn for_order(order: &Order) -> Result<Plan, String> {
    let brief = &order.brief.clone().with_defaults();
    check(order)?;
    limits::check(brief, order.choice.unwrap_or_default().makes_a_montage_for(brief))?;
    let mut draft = Draft { order, brief, steps: Vec::new(), last_edit: None };
    draft.load();
    draft.cut_as_told();
    // A highlight must come out at its length, and a short need not.
    draft.edit_if(brief.shorts.is_some(), SHORTS, "select_shorts", json!(brief.shorts));
    draft.tighten();
    draft.choose();
    draft.edit_if(
        !order.is_on_timeline && !brief.clips.is_empty(),
        ARRANGE,
        "arrange_clips",
        json!({"changes": brief.clips}),
    );
    draft.edit_if(
        brief.shape.is_some() || brief.fit.is_some(),
        REFRAME,
        "reframe_video",
        json!({"shape": brief.shape, "fit": brief.fit}),
    );
    draft.effects();
    draft.subtitles();
    draft.music();
    draft.export();
    Ok(Plan { steps: draft.steps })
}

pub(crate) fn mood_of(brief: &Brief) -> Mood {
    brief.mood.unwrap_or(if brief.highlight || brief.montage { Mood::Upbeat } else { Mood::Calm })
}

fn check(Order { brief, footage, given, library, is_on_timeline, .. }: &Order) -> Result<(), String> {
    given.check()?;
    let (effects, is_fresh) = (&brief.effects, !is_on_timeline && given.timelines.is_empty());
    let lacks_mark = effects.watermark == Some(true) && effects.watermark_text.is_none() && given.logos.is_empty();
    let faults = [
        (
            is_fresh && lacks_mark,
            "the watermark needs a text or an image; quote the text, or name the image after the footage",
        ),
        (
            is_fresh && effects.lut == Some(true) && given.luts.is_empty(),
            "no LUT was given; name its .cube file after the footage",
        ),
        (
            footage.is_empty() && given.timelines.is_empty() && !is_on_timeline,
            "there is no video to edit; name one after the request",
        ),
        (
            library.is_some() && brief.music == Some(false),
            "music was given, but the request asks for none; leave out one or the other",
        ),
        (
            brief.transcript == Some(Transcript::Apply) && given.transcripts.is_empty(),
            "there is no transcript to apply; name the edited text file after the request",
        ),
        (
            brief.restore.is_some() && !is_on_timeline,
            "nothing has been removed yet; ask in the session that removed it (--continue), and name no footage",
        ),
        (brief.montage && brief.shorts.is_some(), "a montage and shorts cannot be made at once; ask for one"),
    ];
    faults.into_iter().find(|(holds, _)| *holds).map_or(Ok(()), |(_, fault)| Err(fault.to_owned()))
}

impl Draft<'_> {
    /// `duration` is by default the timeline's.
    fn find_music(&mut self, duration: Option<f64>) -> String {
        let (mood, Order { library, music_variation, .. }) = (mood_of(self.brief), self.order);
        // A highlight is no longer than its footage, whatever was asked for.
        let duration = duration.map(|seconds| seconds.min(limits::LONGEST_MONTAGE.into()));
        let args = json!({"mood": mood, "duration": duration, "library": library, "variation": music_variation});
        self.add(Step::new(MUSIC, "recommend_bgm", args).succeeds_if("a track is found", "/tracks", Test::NotEmpty))
    }

    fn has_several_files(&self) -> bool {
        self.order.footage.len() > 1 || self.order.has_folder
    }

    /// Returns the step's id.
    fn add(&mut self, step: Step) -> String {
        let id = step.id.clone();
        self.steps.push(step.after(self.last_edit.as_deref()));
        id
    }

    fn edit(&mut self, step: Step) {
        self.last_edit = Some(self.add(step));
    }

    fn edit_if(&mut self, is_wanted: bool, id: &str, tool: &str, args: Value) {
        if is_wanted {
            self.edit(Step::new(id, tool, args).succeeds_if(
                "the timeline holds footage",
                "/duration",
                Test::Above(0.0),
            ));
        }
    }
}

fn within(length: Option<f64>, step: Step) -> Step {
    match length {
        Some(seconds) => step.succeeds_if(
            format!("no longer than {seconds} s"),
            "/duration",
            Test::AtMost(seconds + LENGTH_TOLERANCE),
        ),
        None => step,
    }
}
