//! `select_segments`: chooses, looks closely at the choice, and chooses again until it holds.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::Media;
use clipwright_timeline::selection::{Footage, Goal, Selection, select};
use clipwright_timeline::{Clip, Flaw, Flawed, Kind, Offer, Span, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::analyze::gather;
use super::bench::{Edit, Fault};
use super::view::said_in;
use super::{Bench, Result, TimelineView, VideoTool};
use crate::WeightedRange;

pub(crate) const DEFAULT_HIGHLIGHT_SECONDS: f64 = 30.0;
/// If the choice is still changing after this many close looks, all of the footage is examined.
const MOST_LOOKS: usize = 12;
const SHORTEST_FLAW_TO_MENTION: f64 = 3.0;

/// Cuts the timeline down to its best moments: strong, varied, whole thoughts, in order, with a reason for each.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SelectSegments {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
    /// Seconds. By default 30, or half of the footage if that is less. More than the timeline has adds to its clips,
    /// from what an earlier choice passed over.
    #[schemars(range(min = 1))]
    duration: Option<f64>,
    /// Land wordless cuts on beats of this tempo, the first of which falls on the first frame.
    #[schemars(range(min = 20, max = 400))]
    bpm: Option<f64>,
    /// Dissolve at the joins; true by default.
    dissolve: Option<bool>,
    /// Stretches to prefer or avoid. The rules of a good cut still hold.
    #[serde(default)]
    favour: Vec<WeightedRange>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Selected {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    /// For each clip, from the quick speech model.
    pub(crate) said: Vec<String>,
    pub(crate) left_out: Vec<LeftOut>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LeftOut {
    pub(crate) source: PathBuf,
    #[serde(flatten)]
    pub(crate) flawed: Flawed,
}

impl VideoTool for SelectSegments {
    const NAME: &'static str = "select_segments";
    type Data = Selected;

    fn run(self, bench: &Bench) -> Result<Output<Selected>> {
        let mut edit = bench.edit(self.video_path)?;
        if edit.timeline.video_lengths().count() > 1 {
            return Err(Fault::bad_input(
                "the timeline holds shorts, which a new length would join into one video; name the footage again",
            ));
        }
        let (sources, rate) = (bench.sources(&edit.timeline)?, edit.timeline.format.rate);
        let seconds =
            self.duration.unwrap_or((edit.timeline.seconds() / 2.0).round().clamp(1.0, DEFAULT_HIGHLIGHT_SECONDS));
        let offer = edit.timeline.offer_for_highlight(seconds);
        let offered = &offer.from;
        // The choice counts the sources in the order in which the timeline shows them.
        let shown = offered.shown_sources();
        let sources: Vec<_> = shown.iter().map(|index| &sources[*index]).collect();
        let gather = |(media, index): (&&Media, &usize)| {
            let mut footage = gather(bench, media, offered.used_of(*index))?;
            if media.kind() != Kind::Video {
                footage.picture.examined.clone_from(&footage.ranges);
            }
            Ok(footage)
        };
        let mut footage: Vec<_> = sources.iter().zip(&shown).map(gather).collect::<Result<_>>()?;
        let goal = Goal {
            seconds: offer.seconds,
            rate,
            bpm: self.bpm.map(|bpm| offer.bpm_for(bpm)),
            dissolves: self.dissolve.unwrap_or(true),
        };

        for WeightedRange { source, span, weight } in self.favour {
            let path = bench.context.readable(&source)?;
            let named = footage.iter_mut().zip(&sources).filter(|(_, media)| media.input.path == path);
            named.for_each(|(footage, _)| footage.favoured.push((span, weight.clamp(-1.0, 1.0))));
        }

        let mut selection = if footage.is_empty() { Selection::default() } else { select(&footage, &goal) };
        for look in 0..=MOST_LOOKS {
            if selection.to_examine.is_empty() {
                break;
            }
            for (index, (source, media)) in footage.iter_mut().zip(&sources).enumerate() {
                let shortlist = selection.to_examine.iter().filter(|(of, _)| *of == index).map(|(_, span)| *span);
                let everything = source.ranges.iter().flat_map(|range| range.without(source.picture.examined.clone()));
                let spans: Vec<_> = if look < MOST_LOOKS { shortlist.collect() } else { everything.collect() };
                if !spans.is_empty() {
                    source.picture.learn(bench.engine.examine(media, &spans, &bench.job)?);
                }
            }
            selection = select(&footage, &goal);
        }

        let clips = selection.clips.into_iter().map(|clip| Clip { source: shown[clip.source], ..clip }).collect();
        edit.choose(offer, clips, goal.dissolves, bench)?;
        let said = |clip: &Clip| {
            let own = shown.iter().zip(&footage).find(|(source, _)| **source == clip.source);
            own.map(|(_, footage)| said_in(&footage.phrases, clip.span(rate))).unwrap_or_default()
        };
        let said = edit.timeline.clips.iter().map(said).collect();
        let timeline = TimelineView::of(&edit.timeline);
        edit.output(
            timeline.summary(),
            Selected { timeline, said, left_out: left_out(&shown, &footage, &edit.timeline) },
        )
    }
}

impl Edit {
    pub(super) fn choose(&mut self, offer: Offer, chosen: Vec<Clip>, dissolves: bool, bench: &Bench) -> Result<()> {
        let frames_before = self.timeline.frames();
        self.timeline.choosing(offer, chosen, dissolves).into_iter().for_each(|operation| self.apply(operation));
        if self.timeline.frames() > frames_before { self.subtitle_new_footage(bench) } else { Ok(()) }
    }
}

/// The flawed stretches that no clip uses.
fn left_out(shown: &[usize], footage: &[Footage], timeline: &Timeline) -> Vec<LeftOut> {
    let mut parts = Vec::new();
    for (index, source) in shown.iter().copied().zip(footage) {
        let (used, flaws) = (timeline.used_of(index), &source.picture.flaws);
        for Flawed { flaw, span } in flaws.iter().copied() {
            // A still picture under speech is no flaw.
            let spoken = source.phrases.iter().filter(|_| flaw == Flaw::Frozen).map(|phrase| phrase.span);
            // Damage looks frozen or black too, and is named only as what it is.
            let damaged = source.picture.spans_with(Flaw::Damaged).filter(|_| flaw != Flaw::Damaged);
            let unused = span.without(used.iter().copied().chain(spoken).chain(damaged));
            let offered =
                unused.iter().flat_map(|span| source.ranges.iter().filter_map(|range| range.intersection(*span)));
            let long = offered.filter(|span: &Span| flaw == Flaw::Damaged || span.length() >= SHORTEST_FLAW_TO_MENTION);
            parts.extend(
                long.map(|span| LeftOut {
                    source: timeline.sources[index].path.clone(),
                    flawed: Flawed { flaw, span },
                }),
            );
        }
    }
    parts
}
