//! `select_segments`: chooses, looks closely at the choice, and chooses again until it holds.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::evidence::{of_theme, select_closely, survey_footage};
use clipwright_messages::{Message, message};
use clipwright_timeline::selection::{Footage, Goal, LENGTH_TOLERANCE, Reason};
use clipwright_timeline::{Candidates, Clip, Flawed, GeneratorKind, Kind, Sequence, Span, Timeline, said_in};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Edit, GenerateSubtitles, Reply, Result, Stage};
use crate::reply::{quote, tenths};

pub(crate) const DEFAULT_HIGHLIGHT_SECONDS: f64 = 30.0;
/// A moment that the user has seen beats a like one, but not a clearly better fit. It is too little to be given as a reason.
pub(super) const SEEN_WEIGHT: f64 = 0.25;
/// The weights of footage that suits the theme and of the rest, whose events must not outshine it.
const THEME_WEIGHTS: (f64, f64) = (0.4, -0.95);
const MOST_FLAWS_TO_MENTION: usize = 6;

/// Cuts the timeline down to its best moments: strong, varied, whole thoughts, in order, with a reason for each.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SelectSegments {
    /// Seconds. By default 30, or half of the footage if that is less. More than the timeline has draws on what an
    /// earlier choice passed over.
    #[schemars(range(min = 1))]
    pub(crate) duration: Option<f64>,
    /// Land wordless cuts on beats of this tempo, the first of which falls on the first frame.
    #[schemars(range(min = 20, max = 400))]
    pub(crate) bpm: Option<f64>,
    /// Dissolve at the joins. By default as an earlier choice did, or else true.
    pub(crate) dissolve: Option<bool>,
    /// Stretches to prefer or avoid. The rules of a good cut still hold.
    pub(crate) favour: Vec<WeightedRange>,
    /// What to show more of, such as "the beach". By default as an earlier choice had it. To show nothing else, use
    /// edit_by_sight first.
    pub(crate) theme: Option<String>,
}

/// A stretch of a source that should, or should not, be in the highlight.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct WeightedRange {
    pub(crate) source: PathBuf,
    #[serde(flatten)]
    pub(crate) span: Span,
    /// From -1, leave it out, to 1, keep it.
    pub(crate) weight: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Selected {
    /// For each clip, from the quick speech model.
    said: Vec<String>,
    left_out: Vec<LeftOut>,
    /// Why the frames were not seen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    blindness: Option<String>,
    /// Whether any of the footage shows the theme, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shows_theme: Option<bool>,
}

/// What was found in the footage that was on offer.
#[derive(Default)]
struct Findings {
    by_source: BTreeMap<usize, Footage>,
    blindness: Option<Message>,
    shows_theme: bool,
}

#[derive(Serialize, Deserialize)]
struct LeftOut {
    source: PathBuf,
    #[serde(flatten)]
    flawed: Flawed,
}

impl Command for SelectSegments {
    const NAME: &'static str = "select_segments";
    const IS_COMMON: bool = true;
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Choose;
    type Data = Selected;

    fn run(mut self, edit: &mut Edit, context: &Context) -> Result<Output<Selected>> {
        let timeline = edit.timeline()?;
        let earlier = timeline.generator.clone().filter(|generator| generator.kind == GeneratorKind::Highlight);
        let pooled = timeline.pool().iter().map(|range| range.span(timeline.rate()).length()).sum::<f64>();
        let seconds = self.duration.unwrap_or((pooled / 2.0).round().clamp(1.0, DEFAULT_HIGHLIGHT_SECONDS));
        self.dissolve = self.dissolve.or(earlier.as_ref().map(|generator| generator.dissolves));
        self.bpm = self.bpm.or(earlier.as_ref().and_then(|it| it.bpm).filter(|_| timeline.first().music().is_some()));
        self.theme = self.theme.take().or(earlier.and_then(|generator| generator.theme));

        let candidates = timeline.candidates(GeneratorKind::Highlight, seconds);
        let (offered, had_all) = (candidates.from.clips.iter().map(Clip::source_range), timeline.pool());
        let has_more = !had_all.without(offered.chain(timeline.shown().iter())).is_empty();
        let mut found = Findings::default();
        self.choose(candidates, timeline, &mut found, context)?;
        // Whole thoughts from the clips that there were may not add up to the new length.
        if has_more && timeline.seconds() < seconds - LENGTH_TOLERANCE {
            self.choose(timeline.candidates_to_add(seconds), timeline, &mut found, context)?;
        }
        timeline.generator.iter_mut().for_each(|generator| generator.theme.clone_from(&self.theme));
        let (cut, Findings { by_source: footage, blindness, shows_theme }) = (timeline.first(), found);
        let shows_theme = self.theme.filter(|_| blindness.is_none()).map(|_| shows_theme);
        let blindness = blindness.map(|why| why.in_language(context.language));
        let said = |clip: &Clip| footage.get(&clip.source).map(|own| said_in(&own.phrases, clip.span(cut.format.rate)));
        let said = cut.clips.iter().map(|clip| said(clip).unwrap_or_default()).collect();
        Ok(Output::new("", Selected { said, left_out: left_out(&footage, cut), blindness, shows_theme }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let Selected { said, left_out, blindness, shows_theme } = Selected::deserialize(data)?;
        tell_shortfall(self.duration, reply);
        reply.say_what_is_shown(blindness);
        if let Some((theme, is_shown)) = self.theme.as_deref().map(quote).zip(shows_theme) {
            reply.say(if is_shown { message!("theme", theme) } else { message!("theme.absent", theme) });
        }
        // The subtitles come from the better model.
        let subtitled = reply.data::<GenerateSubtitles>().map(|it| it.said).filter(|own| own.len() == said.len());
        reply.say_clips(message!("moments"), &subtitled.unwrap_or(said));
        let mut flaws: Vec<_> = left_out.iter().enumerate().collect();
        flaws.sort_by(|(_, LeftOut { flawed: a, .. }), (_, LeftOut { flawed: b, .. })| {
            a.flaw.cmp(&b.flaw).then(b.span.length().total_cmp(&a.span.length()))
        });
        flaws.truncate(MOST_FLAWS_TO_MENTION);
        flaws.sort_by_key(|(position, _)| *position);
        let parts = flaws.iter().map(|(_, LeftOut { source, flawed })| {
            message!(
                "remark",
                subject = reply.place(source, flawed.span),
                remark = Message::of_variant("flaw", &flawed.flaw)
            )
        });
        reply.say_list("left_out", parts.collect::<Vec<_>>());
        Ok(())
    }
}

impl SelectSegments {
    fn choose(
        &self,
        candidates: Candidates,
        timeline: &mut Timeline,
        found: &mut Findings,
        context: &Context,
    ) -> Result<()> {
        let (all, rate) = (context.sources(&candidates.from)?, timeline.rate());
        // The choice counts the sources in the order in which the timeline shows them.
        let shown = candidates.from.shown_sources();
        let gather = |index: &usize| {
            let media = &all[*index];
            let (mut footage, sight) =
                survey_footage(&*context.analyzer, media, candidates.from.used_of(*index), &context.job)?;
            if media.kind() != Kind::Video {
                footage.picture.examined.clone_from(&footage.ranges);
            }
            footage.favoured.extend(candidates.seen.spans_of(*index, rate).into_iter().map(|span| (span, SEEN_WEIGHT)));
            for WeightedRange { source, span, weight } in &self.favour {
                let is_own = context.readable(source)? == media.input.path;
                footage.favoured.extend(is_own.then_some((*span, weight.clamp(-1.0, 1.0))));
            }
            Ok((footage, sight))
        };
        let (mut footage, sights): (Vec<_>, Vec<_>) = shown.iter().map(gather).collect::<Result<_>>()?;
        found.blindness = found.blindness.take().or(sights.iter().find_map(|sight| sight.blindness.clone()));
        let media: Vec<_> = shown.iter().map(|index| &all[*index]).collect();
        if let Some(theme) = self.theme.as_deref().filter(|_| found.blindness.is_none()) {
            let suiting = of_theme(&*context.analyzer, theme, &media, &sights, &context.job)?;
            found.shows_theme |= suiting.iter().any(|spans| !spans.is_empty());
            for (footage, spans) in footage.iter_mut().zip(suiting).filter(|_| found.shows_theme) {
                let others = footage.ranges.iter().flat_map(|range| range.without(spans.iter().copied()));
                footage.favoured.extend(others.map(|span| (span, THEME_WEIGHTS.1)));
                footage.favoured.extend(spans.into_iter().map(|span| (span, THEME_WEIGHTS.0)));
            }
        }
        let (bpm, dissolves) = (self.bpm.map(|bpm| candidates.bpm_for(bpm)), self.dissolve.unwrap_or(true));
        let goal = Goal { seconds: candidates.seconds, rate, bpm, dissolves };

        let selection = select_closely(&*context.analyzer, &media, &mut footage, &goal, &context.job)?;
        let clips = selection.clips.into_iter().map(|mut clip| {
            // A theme favours footage too, but no model ranked that.
            clip.reasons
                .retain(|reason| *reason != Reason::Favoured || self.theme.is_none() || !self.favour.is_empty());
            Clip { source: shown[clip.source], ..clip }
        });
        timeline.choose(candidates, clips.collect(), self.bpm, dissolves);
        found.by_source.extend(shown.into_iter().zip(footage));
        for pinned in timeline.sequences[0].clips.iter_mut().filter(|clip| clip.is_pinned && clip.subject.is_none()) {
            pinned.subject = found.by_source.get(&pinned.source).and_then(|own| own.subject_of(pinned.span(rate)));
        }
        Ok(())
    }
}

pub(super) fn tell_shortfall(wanted: Option<f64>, reply: &mut Reply<'_>) {
    let Some(wanted) = wanted.filter(|wanted| reply.cut.duration < wanted - LENGTH_TOLERANCE) else { return };
    let (seconds, wanted) = (tenths(reply.cut.duration), (wanted * 10.0).round() / 10.0);
    reply.say(match reply.request.earlier {
        Some(_) => message!("short.of_the_cut", seconds, wanted),
        None => message!("short", seconds, wanted),
    });
}

/// The flawed stretches that no clip uses.
fn left_out(footage: &BTreeMap<usize, Footage>, cut: &Sequence) -> Vec<LeftOut> {
    let mut parts = Vec::new();
    for (&index, source) in footage {
        let (used, path) = (cut.used_of(index), &cut.sources[index].path);
        parts.extend(source.flaws_outside(&used).into_iter().map(|flawed| LeftOut { source: path.clone(), flawed }));
    }
    parts
}
