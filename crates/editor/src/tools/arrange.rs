//! `arrange_clips`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clipwright_harness::Output;
use clipwright_media::Media;
use clipwright_timeline::montage::{Material, best_part};
use clipwright_timeline::{ArrangeError, Arrangement, Clip, Kind, Operation, Span, Timeline, file_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::Fault;
use super::montage::{blur_behind_other_orientations, choose_closely, materials};
use super::{Bench, Result, TimelineView, VideoTool};
use crate::wishes::ClipChange;

/// On the scale where perfect footage scores about 1: another moment of the same source keeps the order of events.
const SAME_SOURCE_BONUS: f64 = 0.3;
/// What was chosen once and then taken off again comes back last.
const REJECTED_WEIGHT: f64 = -3.0;

/// Drops, moves, swaps, reverses and replaces the timeline's clips. A replacement is as long as the clip was, if it can be.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ArrangeClips {
    #[schemars(length(min = 1))]
    changes: Vec<ClipChange>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Arranged {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    /// The numbers, as given, of the clips whose replacement is shorter than they were.
    pub(crate) shortened: Vec<i64>,
}

/// Finds replacements, and keeps the sources that they add.
struct Finder<'a> {
    bench: &'a Bench,
    /// Its clips are all that are taken: those before the changes, and the replacements so far.
    taken: Timeline,
    sources: Vec<Media>,
    /// The clips of each revision of the timeline, the latest first.
    revisions: Vec<Vec<Clip>>,
}

impl VideoTool for ArrangeClips {
    const NAME: &'static str = "arrange_clips";
    type Data = Arranged;

    fn run(self, bench: &Bench) -> Result<Output<Arranged>> {
        let mut edit = bench.edit(None)?;
        let dropped = self.changes.iter().filter_map(|change| match change {
            ClipChange::Drop { clip } => Some(*clip),
            _ => None,
        });
        let mut arrangement = Arrangement::without(&edit.timeline, dropped)?;
        let (mut finder, mut shortened) = (None, Vec::new());
        for change in &self.changes {
            match change {
                ClipChange::Drop { .. } => {}
                ClipChange::Move { clip, to } => arrangement.move_to(*clip, *to)?,
                ClipChange::Swap { clip, with } => arrangement.swap(*clip, *with)?,
                ClipChange::Order { clips } => arrangement.lead_with(clips)?,
                ClipChange::Reverse => arrangement.reverse(),
                ClipChange::Replace { clip, file } => {
                    let old = arrangement.clip(*clip)?;
                    let finder = match &mut finder {
                        Some(finder) => finder,
                        none => none.insert(Finder::new(bench, &edit.timeline)?),
                    };
                    let new = finder.replacement(old, file.as_deref())?;
                    shortened.extend((new.frames() < old.frames()).then_some(*clip));
                    arrangement.replace(*clip, new)?;
                }
            }
        }
        let clips = arrangement.clips();
        if let Some(finder) = finder.as_ref().filter(|finder| finder.taken.sources != edit.timeline.sources) {
            edit.apply(Operation::SetSources { sources: finder.taken.sources.clone() });
        }
        edit.apply(Operation::SetClips { clips });
        if finder.is_some() {
            edit.subtitle_new_footage(bench)?;
        }
        if let Some(finder) = finder.filter(|_| edit.timeline.clips.iter().all(|clip| !clip.reasons.is_empty())) {
            blur_behind_other_orientations(&mut edit, &finder.sources);
        }
        let timeline = TimelineView::of(&edit.timeline);
        edit.output(timeline.summary(), Arranged { timeline, shortened })
    }
}

impl<'a> Finder<'a> {
    fn new(bench: &'a Bench, timeline: &Timeline) -> Result<Self> {
        let operations = bench.context.operations().iter().rev();
        let operations = operations.filter_map(|operation| Operation::deserialize(operation).ok());
        let since_opening = operations.take_while(|operation| !matches!(operation, Operation::Open { .. }));
        let revisions = since_opening.filter_map(|operation| match operation {
            Operation::SetClips { clips } => Some(clips),
            _ => None,
        });
        Ok(Self { bench, taken: timeline.clone(), sources: bench.sources(timeline)?, revisions: revisions.collect() })
    }

    fn replacement(&mut self, old: &Clip, file: Option<&str>) -> Result<Clip> {
        let found = match file {
            Some(file) => {
                let source = self.source_of(file)?;
                // The user named it, so it is shown even if that repeats some of it.
                let fresh = self.best_of(&[(source, self.unused_of(source))], old)?;
                match fresh.filter(|clip| clip.frames() == old.frames()) {
                    None => self.best_of(&[(source, vec![self.whole(source)])], old)?,
                    fresh => fresh,
                }
            }
            None => {
                let has_picture = |source: usize| self.taken.sources[source].kind != Kind::Sound;
                let alike = (0..self.sources.len()).filter(|source| has_picture(*source) == has_picture(old.source));
                let unused = alike.map(|source| (source, self.unused_of(source)));
                let found = self.best_of(&unused.filter(|(_, ranges)| !ranges.is_empty()).collect::<Vec<_>>(), old)?;
                let scrap = (old.frames() / 2).min(self.taken.format.rate.frame_at(1.0));
                found.filter(|clip| clip.frames() >= scrap)
            }
        };
        let mut clip =
            found.ok_or_else(|| Fault::bad_input("all of the footage is in use already; name a file to put there"))?;
        // Among clips that the user placed, it is no chosen one either, and leaves the sound's levels alone.
        clip.reasons.retain(|_| !old.reasons.is_empty());
        self.taken.clips.push(clip.clone());
        Ok(clip)
    }

    fn best_of(&self, offered: &[(usize, Vec<Span>)], old: &Clip) -> Result<Option<Clip>> {
        let (rate, mut materials) = (self.taken.format.rate, materials(self.bench, &self.sources, offered)?);
        for Material { source, footage, .. } in &mut materials {
            let earlier = self.revisions.iter().flatten().filter(|clip| !clip.reasons.is_empty());
            let own = earlier.filter(|clip| clip.source == *source).map(|clip| clip.span(rate));
            footage.favoured = Span::merged(own, 0.0).into_iter().map(|span| (span, REJECTED_WEIGHT)).collect();
            footage.favoured.extend((*source == old.source).then(|| (self.whole(*source), SAME_SOURCE_BONUS)));
        }
        let choose = |materials: &[Material]| best_part(materials, old.frames(), rate).into_iter().collect();
        Ok(choose_closely(self.bench, &self.sources, &mut materials, rate, choose)?.pop())
    }

    /// What the user cut away before the clips were chosen stays away.
    fn cut_away_of(&self, source: usize) -> Vec<Span> {
        let is_chosen = |clips: &&Vec<Clip>| clips.iter().any(|clip| !clip.reasons.is_empty());
        let offered = self.revisions.iter().skip_while(|clips| !is_chosen(clips)).find(|clips| !is_chosen(clips));
        offered.map_or_else(Vec::new, |clips| {
            let own = clips.iter().filter(|clip| clip.source == source);
            self.whole(source).without(own.map(|clip| clip.span(self.taken.format.rate)))
        })
    }

    fn whole(&self, source: usize) -> Span {
        Span::new(0.0, self.taken.format.rate.time_of(self.taken.sources[source].frames))
    }

    /// What is neither shown nor was removed as dead air or a slip. A photo is used up by showing at all.
    fn unused_of(&self, source: usize) -> Vec<Span> {
        let (rate, used) = (self.taken.format.rate, self.taken.used_of(source));
        if self.taken.sources[source].kind == Kind::Photo && !used.is_empty() {
            return Vec::new();
        }
        let removals = self.taken.removals.iter().filter(|removal| removal.clip.source == source);
        let removed = removals.map(|removal| removal.clip.span(rate));
        self.whole(source).without(removed.chain(used).chain(self.cut_away_of(source)))
    }

    /// Its index, for which it is added if it is new.
    fn source_of(&mut self, file: &str) -> Result<usize> {
        let media = self.bench.open(&self.path_of(file)?)?;
        if media.video.is_none() && self.taken.has_picture() {
            media.picture()?;
        }
        Ok(self.sources.iter().position(|known| known.input == media.input).unwrap_or_else(|| {
            self.taken.sources.push(media.as_source(self.taken.format.rate));
            self.sources.push(media);
            self.sources.len() - 1
        }))
    }

    /// A path that may be read stands for itself. Any other may be the name of a file that was given, or is in use.
    fn path_of(&self, file: &str) -> Result<PathBuf> {
        let context = &self.bench.context;
        let given = context.attachments().iter().filter(|file| file.digest.is_some()).map(|file| &file.path);
        let known = given.chain(self.taken.sources.iter().map(|source| &source.path));
        let named: BTreeSet<_> = known.filter(|path| file_name(path).to_lowercase() == file.to_lowercase()).collect();
        match (context.readable(Path::new(file)), Vec::from_iter(named).as_slice()) {
            (Ok(path), _) => Ok(path),
            (Err(_), [only]) => Ok((*only).clone()),
            (Err(error), []) => Err(error.into()),
            (Err(_), _) => Err(Fault::bad_input(format!("several files are named {file}; give its folder too"))),
        }
    }
}

impl From<ArrangeError> for Fault {
    fn from(error: ArrangeError) -> Self {
        Self::bad_input(error.to_string())
    }
}
