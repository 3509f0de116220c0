//! `arrange_clips`.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::evidence::{choose_closely, survey_for_montage};
use clipwright_media::footage::{add_source, blur_behind_other_orientations};
use clipwright_messages::{Message, message};
use clipwright_timeline::montage::{MontageSource, best_part};
use clipwright_timeline::{Arrangement, Clip, Kind, Origin, Sequence, SourceRanges, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Edit, GenerateSubtitles, Reply, Result, Stage};

/// On the scale where perfect footage scores about 1: another moment of the same source keeps the order of events.
const SAME_SOURCE_BONUS: f64 = 0.3;
/// What was chosen once and then taken off again comes back last.
const REJECTED_WEIGHT: f64 = -3.0;

/// Drops, moves, swaps, reverses and replaces the timeline's clips. A replacement is as long as the clip was, if it can be.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ArrangeClips {
    #[schemars(length(min = 1))]
    pub(crate) changes: Vec<ClipChange>,
}

/// Clips count from 1, as they stood before any of the changes. -1 is the last.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "change", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum ClipChange {
    Drop {
        clip: i64,
    },
    /// It then has the place `to`.
    Move {
        clip: i64,
        to: i64,
    },
    Swap {
        clip: i64,
        with: i64,
    },
    /// These come first, in this order.
    Order {
        clips: Vec<i64>,
    },
    Reverse,
    /// With a file, or without one with another moment of the footage.
    Replace {
        clip: i64,
        file: Option<PathBuf>,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Arranged {
    /// The numbers, as given, of the clips whose replacement is shorter than they were.
    shortened: Vec<i64>,
}

impl Command for ArrangeClips {
    const NAME: &'static str = "arrange_clips";
    const IS_QUICK: bool = true;
    const STAGE: Stage = Stage::Arrange;
    type Data = Arranged;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Arranged>> {
        let timeline = edit.timeline()?;
        let mut named = Vec::new();
        for change in &self.changes {
            if let ClipChange::Replace { file: Some(file), .. } = change {
                named.push(context.open(&context.find_file(file, timeline.sources())?)?);
            }
        }
        let sources: Vec<_> = named.iter().map(|media| add_source(media, timeline)).collect::<Result<_, _>>()?;
        let dropped =
            self.changes.iter().filter_map(|it| if let ClipChange::Drop { clip } = it { Some(*clip) } else { None });
        let mut arrangement = Arrangement::without(timeline, dropped)?;
        let (mut taken, mut sources, mut shortened) = (timeline.stringout(), sources.into_iter(), Vec::new());
        for change in &self.changes {
            match change {
                ClipChange::Drop { .. } => {}
                ClipChange::Move { clip, to } => arrangement.move_to(*clip, *to)?,
                ClipChange::Swap { clip, with } => arrangement.swap(*clip, *with)?,
                ClipChange::Order { clips } => arrangement.lead_with(clips)?,
                ClipChange::Reverse => arrangement.reverse(),
                ClipChange::Replace { clip, file } => {
                    let (old, source) = (arrangement.clip(*clip)?, file.as_ref().and_then(|_| sources.next()));
                    let new = replacement(old, source, &taken, timeline, context)?;
                    shortened.extend((new.frames() < old.frames()).then_some(*clip));
                    taken.clips.push(new.clone());
                    arrangement.replace(*clip, new)?;
                }
            }
        }
        timeline.sequences = arrangement.sequences();
        // A replacement that is replaced in its turn must not come straight back.
        let replacements = taken
            .clips
            .iter()
            .map(|clip| taken.used_by(clip))
            .collect::<SourceRanges>()
            .without(timeline.shown().iter());
        timeline.generator.iter_mut().for_each(|it| it.excluded = it.excluded.clone().with(replacements.iter()));
        if timeline.generator.is_some() && self.changes.iter().any(|it| matches!(it, ClipChange::Replace { .. })) {
            blur_behind_other_orientations(timeline, &context.sources(&timeline.stringout())?);
        }
        Ok(Output::new("", Arranged { shortened }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        match reply.cut.is_whole() {
            true => reply.say_clips(
                message!("arranged"),
                &reply.data::<GenerateSubtitles>().map(|it| it.said).unwrap_or_default(),
            ),
            false => reply.say(message!("clips.counted", count = reply.cut.clip_count)),
        }
        reply.say_list("arranged.shortened", Arranged::deserialize(data)?.shortened.into_iter().map(Message::verbatim));
        Ok(())
    }
}

/// From `source`, or else from any footage. `taken` has the clips before the changes, and the replacements so far.
fn replacement(
    old: &Clip,
    source: Option<usize>,
    taken: &Sequence,
    timeline: &Timeline,
    context: &Context,
) -> Result<Clip> {
    let everything = (0..taken.sources.len()).map(|source| taken.whole(source));
    // What the user cut away before the clips were chosen stays away, as do dead air and slips.
    let allowed = timeline.generator.as_ref().map_or_else(|| everything.collect(), |generator| generator.pool.clone());
    let used = taken.clips.iter().chain(taken.removals.iter().map(|it| &it.clip)).map(|clip| taken.used_by(clip));
    let unused = allowed.with(source.map(|source| taken.whole(source))).without(used);
    let best_of = |footage: Vec<Clip>| -> Result<Option<Clip>> {
        let (offered, rate) = (Sequence { clips: footage, removals: Vec::new(), ..taken.clone() }, taken.format.rate);
        let media = context.sources(&offered)?;
        let (mut materials, _) = survey_for_montage(&*context.analyzer, &media, &offered, &context.job)?;
        for MontageSource { source, footage, .. } in &mut materials {
            let rejected = timeline.excluded().spans_of(*source, rate).into_iter().map(|span| (span, REJECTED_WEIGHT));
            let own = (*source == old.source).then(|| (taken.whole(*source).span(rate), SAME_SOURCE_BONUS));
            footage.favoured = rejected.chain(own).collect();
        }
        let choose = |materials: &[MontageSource]| best_part(materials, old.frames(), rate).into_iter().collect();
        Ok(choose_closely(&*context.analyzer, &media, &mut materials, rate, &context.job, choose)?.pop())
    };
    let is_sound = |source: usize| taken.sources[source].kind == Kind::Sound;
    let is_wanted = |own: usize| source.map_or(is_sound(own) == is_sound(old.source), |named| own == named);
    let fresh = best_of(unused.iter().filter(|range| is_wanted(range.source)).map(|range| range.clip()).collect())?;
    let found = match source {
        // The user named it, so it is shown even if that repeats some of it.
        Some(source) if fresh.as_ref().is_none_or(|clip| clip.frames() < old.frames()) => {
            best_of(vec![taken.whole(source).clip()])?
        }
        _ => fresh.filter(|clip| clip.frames() >= (old.frames() / 2).min(taken.format.rate.frame_at(1.0))),
    };
    let clip = Clip { gain: old.gain, ..found.ok_or_else(|| message!("arrange.no_footage"))? };
    // Among clips that the user placed, it is no chosen one either, and leaves the sound's levels alone.
    Ok(if old.origin == Origin::User { clip.chosen_for(Vec::new()) } else { clip })
}
