//! `add_effects`.

use std::path::{Path, PathBuf};

use clipwright_harness::Output;
use clipwright_media::render::{Text, check_lut};
use clipwright_timeline::{
    Asset, Clock, Corner, Effects, LONGEST_HOURS, LONGEST_TEXT, Look, Mark, Operation, Span, Timeline, Title, Watermark,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::Fault;
use super::{Bench, Result, TimelineView, VideoTool};
use crate::Range;
use crate::wishes::{Speed, TitleWish};

const TITLE_SECONDS: f64 = 3.0;

/// Sets the speed, fades, a colour look or LUT, titles and a watermark. What is left out stays as it is.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct AddEffects {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
    /// The pitch stays. A factor of 1 goes back to the recorded speed.
    #[schemars(length(max = 100))]
    speed: Vec<Speed>,
    /// What the ranges of `speed` count in.
    clock: Clock,
    /// Seconds, of picture and sound; 0 takes it off.
    #[schemars(range(min = 0))]
    fade_in: Option<f64>,
    #[schemars(range(min = 0))]
    fade_out: Option<f64>,
    look: Option<Look>,
    /// A .cube or .3dl file.
    lut_path: Option<PathBuf>,
    /// False takes the LUT off.
    lut: Option<bool>,
    /// They take the place of any before them.
    #[schemars(length(max = 100))]
    titles: Option<Vec<TitleWish>>,
    watermark_text: Option<String>,
    /// An image.
    watermark_path: Option<PathBuf>,
    watermark_corner: Option<Corner>,
    /// False takes the watermark off.
    watermark: Option<bool>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Affected {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    pub(crate) effects: Effects,
}

impl VideoTool for AddEffects {
    const NAME: &'static str = "add_effects";
    type Data = Affected;

    fn run(mut self, bench: &Bench) -> Result<Output<Affected>> {
        let mut edit = bench.edit(self.video_path.take())?;
        if !self.speed.is_empty() {
            let clips = edit.timeline.retimed(&self.stretches(&edit.timeline)?, self.clock);
            edit.apply(Operation::SetClips { clips });
        }
        if edit.timeline.seconds() > LONGEST_HOURS * 3600.0 {
            return Err(Fault::bad_input(format!(
                "at that speed it would last over {LONGEST_HOURS} hours; slow down less of it"
            )));
        }
        let seconds = edit.timeline.video_lengths().fold(f64::INFINITY, f64::min);
        let before = edit.timeline.effects.clone();
        let titles = self.titles.as_deref().map(|wishes| titles(wishes, seconds)).transpose()?;
        let effects = Effects {
            fade_in: self.fade_in.unwrap_or(before.fade_in).min(seconds / 2.0),
            fade_out: self.fade_out.unwrap_or(before.fade_out).min(seconds / 2.0),
            look: self.look.unwrap_or(before.look),
            lut: self.lut(before.lut, bench)?,
            titles: titles.unwrap_or(before.titles),
            watermark: self.watermark(before.watermark, bench)?,
        };
        edit.apply(Operation::SetEffects { effects: effects.clone() });
        // A missing font is told now, and not after the rest of the work.
        Text::of(&edit.timeline)?;
        let timeline = TimelineView::of(&edit.timeline);
        edit.output(timeline.summary(), Affected { timeline, effects })
    }
}

impl AddEffects {
    fn stretches(&self, timeline: &Timeline) -> Result<Vec<(std::ops::Range<i64>, f64)>> {
        let rate = timeline.format.rate;
        let stretch = |Speed { factor, range }: &Speed| {
            let Some(range) = range else { return Ok((0..i64::MAX, *factor)) };
            let span = within(*range, rate.time_of(timeline.frames_by(self.clock)))?;
            let frames = rate.frame_at(span.start)..rate.frame_at(span.end);
            if timeline.retimed(&[(frames.clone(), f64::MAX)], self.clock).iter().all(|clip| clip.speed != f64::MAX) {
                let Span { start, end } = span;
                return Err(Fault::bad_input(format!(
                    "{start:.1} s to {end:.1} s is not in the cut, so its speed cannot change"
                )));
            }
            Ok((frames, *factor))
        };
        let mut speeds = self.speed.clone();
        // "Twice as fast, but 0:10 to 0:12 slowed down", in either order.
        speeds.sort_by_key(|speed| speed.range.is_some());
        speeds.iter().map(stretch).collect()
    }

    fn lut(&self, before: Option<Asset>, bench: &Bench) -> Result<Option<Asset>> {
        let given =
            self.lut_path.as_deref().filter(|_| self.lut != Some(false)).map(|path| asset(path, bench)).transpose()?;
        given.as_ref().map(|lut| check_lut(&lut.path, &bench.job)).transpose()?;
        match (self.lut, given.or(before)) {
            (Some(false), _) => Ok(None),
            (Some(true), None) => Err(Fault::bad_input("no LUT was given; name its .cube file after the footage")),
            (_, lut) => Ok(lut),
        }
    }

    fn watermark(&self, before: Option<Watermark>, bench: &Bench) -> Result<Option<Watermark>> {
        let corner = self.watermark_corner.or(before.as_ref().map(|before| before.corner)).unwrap_or_default();
        let mark = match (&self.watermark_text, &self.watermark_path, before) {
            _ if self.watermark == Some(false) => return Ok(None),
            (Some(_), Some(_), _) => return Err(Fault::bad_input("a watermark is a text or an image; give only one")),
            (Some(text), None, _) => Mark::Text(checked(text)?),
            (None, Some(path), _) => {
                bench.open(path)?.picture()?;
                Mark::Image(asset(path, bench)?)
            }
            (None, None, Some(before)) => before.mark,
            (None, None, None) if self.watermark.is_none() && self.watermark_corner.is_none() => return Ok(None),
            (None, None, None) => return Err(Fault::bad_input("the watermark needs a text or an image; give one")),
        };
        Ok(Some(Watermark { mark, corner }))
    }
}

/// Those with no time follow each other from the start.
fn titles(wishes: &[TitleWish], seconds: f64) -> Result<Vec<Title>> {
    let untimed = wishes.iter().filter(|wish| wish.range.is_none()).count();
    let each = TITLE_SECONDS.min(seconds / untimed as f64);
    let mut slots = (0..).map(|slot| Span::new(0.0, each).shifted(f64::from(slot) * each));
    let title = |TitleWish { text, range }: &TitleWish| {
        let span = range.map(|range| within(range, seconds)).transpose()?.or_else(|| slots.next()).unwrap_or_default();
        Ok(Title { text: checked(text)?, span })
    };
    wishes.iter().map(title).collect()
}

fn within(range: Range, seconds: f64) -> Result<Span> {
    let span @ Span { start, end } = range.resolved(seconds);
    span.intersection(Span::new(0.0, seconds)).ok_or_else(|| {
        Fault::bad_input(format!(
            "nothing lies from {start:.1} s to {end:.1} s of {seconds:.1} s; name times within it"
        ))
    })
}

fn checked(text: &str) -> Result<String> {
    if !(1..=LONGEST_TEXT).contains(&text.trim().chars().count()) {
        return Err(Fault::bad_input(format!(
            "a title or watermark has 1 to {LONGEST_TEXT} characters; change its text"
        )));
    }
    Ok(text.trim().to_owned())
}

fn asset(path: &Path, bench: &Bench) -> Result<Asset> {
    let input = bench.input(path)?;
    Ok(Asset { path: input.path, digest: input.digest })
}
