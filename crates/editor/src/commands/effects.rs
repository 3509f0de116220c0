//! `add_effects`.

use std::path::{Path, PathBuf};

use clipwright_harness::Output;
use clipwright_media::render::{Text, check_lut};
use clipwright_messages::{Message, message};
use clipwright_timeline::{Asset, Clock, Corner, Effects, LONGEST_HOURS, checked_title};
use clipwright_timeline::{Look, Mark, NewTitle, Sequence, Span, TimeRange, Timeline, Title, Watermark, file_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Edit, ExportVideo, Reply, Result, Stage};
use crate::defaults::chooses;
use crate::limits::{FASTEST, SLOWEST};
use crate::reply::{place_in, quote, tenths};
use crate::target::{Target, locate_range};

/// Sets the speed, fades, a colour look or LUT, titles and a watermark. What is left out stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AddEffects {
    /// The pitch stays. A factor of 1 goes back to the recorded speed.
    #[schemars(length(max = 100))]
    pub(crate) speed: Vec<Speed>,
    /// What the ranges of `speed` count in.
    pub(crate) clock: Clock,
    /// Seconds, of picture and sound; 0 takes it off.
    #[schemars(range(min = 0))]
    pub(crate) fade_in: Option<f64>,
    #[schemars(range(min = 0))]
    pub(crate) fade_out: Option<f64>,
    pub(crate) look: Option<Look>,
    /// A .cube or .3dl file.
    pub(crate) lut_path: Option<PathBuf>,
    /// False takes the LUT off.
    pub(crate) lut: Option<bool>,
    /// They take the place of any before them.
    #[schemars(length(max = 100))]
    pub(crate) titles: Option<Vec<NewTitle>>,
    /// Keep the earlier titles, but for any with the same text or time as a new one.
    pub(crate) keep_titles: bool,
    pub(crate) watermark_text: Option<String>,
    /// An image.
    pub(crate) watermark_path: Option<PathBuf>,
    pub(crate) watermark_corner: Option<Corner>,
    /// False takes the watermark off.
    pub(crate) watermark: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Speed {
    /// 2 is twice as fast.
    #[schemars(range(min = SLOWEST, max = FASTEST))]
    pub(crate) factor: f64,
    /// Without a range or a target, everything.
    pub(crate) range: Option<TimeRange>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) target: Option<Target>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct AppliedEffects {
    effects: AllEffects,
}

#[derive(Serialize, Deserialize)]
struct AllEffects {
    #[serde(flatten)]
    picture: Effects,
    titles: Vec<Title>,
    watermark: Option<Watermark>,
}

impl Speed {
    pub(crate) fn is_overall(&self) -> bool {
        self.range.is_none() && self.target.is_none()
    }
}

impl Command for AddEffects {
    const NAME: &'static str = "add_effects";
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Picture;
    type Data = AppliedEffects;

    /// A length that is asked for is the result's, so the choice of moments has to know the overall speed.
    fn stage(&self) -> Stage {
        let is_speed_alone = *self == Self { speed: self.speed.clone(), clock: self.clock, ..Self::default() };
        if is_speed_alone && self.speed.iter().all(Speed::is_overall) { Stage::Prepare } else { Self::STAGE }
    }

    fn is_work(&self) -> bool {
        [self.fade_in, self.fade_out].iter().flatten().any(|seconds| *seconds > 0.0)
            || [self.lut, self.watermark].contains(&Some(true))
            || self.look.is_some_and(|look| look != Look::Natural)
            || self.titles.as_ref().is_some_and(|titles| !titles.is_empty())
            || self.watermark_text.is_some()
            || !self.speed.is_empty()
    }

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<AppliedEffects>> {
        let timeline = edit.timeline()?;
        self.retime(timeline, context)?;
        let lut = self.lut(timeline.first().effects.lut.clone(), context)?;
        let watermark = self.watermark(timeline.first().watermark().cloned(), context)?;
        let titles = self.titles_as_seen(timeline, context)?;
        for (sequence, titles) in timeline.sequences.iter_mut().zip(titles) {
            let (before, longest_fade) = (&sequence.effects, sequence.seconds() / 2.0);
            sequence.effects = Effects {
                fade_in: self.fade_in.map_or(before.fade_in, |seconds| seconds.min(longest_fade)),
                fade_out: self.fade_out.map_or(before.fade_out, |seconds| seconds.min(longest_fade)),
                look: self.look.unwrap_or(before.look),
                lut: lut.clone(),
            };
            sequence.set_watermark(watermark.clone());
            if self.titles.as_ref().is_some_and(|asked| asked.is_empty() == titles.is_empty()) {
                sequence.place_titles(&titles, self.keep_titles)?;
            }
            // A missing font is told now, and not after the rest of the work.
            Text::of(&Sequence { shows_subtitles: None, ..sequence.clone() })?;
        }
        let (picture, titles) = (timeline.first().effects.clone(), timeline.first().titles());
        Ok(Output::new("", AppliedEffects { effects: AllEffects { picture, titles, watermark } }))
    }

    /// Only what this request asked for.
    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let AllEffects { picture, titles, watermark } = AppliedEffects::deserialize(data)?.effects;
        let speed = |it: &Speed| {
            if it.is_overall() {
                message!("effect.speed", factor = it.factor)
            } else {
                message!("effect.speed.part", factor = it.factor)
            }
        };
        let mut parts: Vec<_> = self.speed.iter().map(speed).collect();
        let [fade_in, fade_out] = [(self.fade_in, picture.fade_in), (self.fade_out, picture.fade_out)]
            .map(|(asked, seconds)| asked.filter(|_| seconds > 0.0).map(|_| tenths(seconds)));
        parts.extend(fade_in.map(|seconds| message!("effect.fade_in", seconds)));
        parts.extend(fade_out.map(|seconds| message!("effect.fade_out", seconds)));

        let mut seen = Vec::from_iter(self.look.map(|look| Message::of_variant("look", &look)));
        seen.extend(self.lut.and(picture.lut).map(|lut| message!("effect.lut", name = file_name(lut.path))));
        let is_new = |title: &&Title| self.titles.iter().flatten().any(|new| new.text.trim() == title.text);
        seen.extend(
            titles
                .iter()
                .filter(is_new)
                .map(|it| message!("effect.title", quote = quote(&it.text), time = place_in(None, it.span))),
        );
        let asks_for_mark =
            self.watermark.is_some() || self.watermark_text.is_some() || self.watermark_corner.is_some();
        seen.extend(watermark.filter(|_| asks_for_mark).map(|watermark| match watermark.mark {
            Mark::Text(text) => message!("effect.watermark", mark = quote(&text)),
            Mark::Image(image) => message!("effect.watermark", mark = file_name(image.path)),
        }));
        if !reply.data::<ExportVideo>().is_some_and(|exported| exported.is_sound_alone()) {
            parts.append(&mut seen);
        }
        reply.say_list("effects", parts);
        reply.say_list("effects.no_picture", seen);
        if self.titles.as_ref().is_some_and(Vec::is_empty) {
            reply.say(message!("effects.no_titles"));
        }
        if self.watermark == Some(false) {
            reply.say(message!("effects.no_watermark"));
        }
        Ok(())
    }
}

impl AddEffects {
    fn retime(&self, timeline: &mut Timeline, context: &Context) -> Result<()> {
        // "Twice as fast, but 0:10 to 0:12 slowed down", in either order.
        let (overall, partial): (Vec<_>, Vec<_>) = self.speed.iter().partition(|speed| speed.is_overall());
        let mut stretches =
            vec![Vec::from_iter(overall.iter().map(|it| (0..i64::MAX, it.factor))); timeline.sequences.len()];
        let mut parts = Vec::new();
        for Speed { factor, range, target } in partial {
            let part = match range {
                Some(range) => locate_range(*range, self.clock, timeline, context)?,
                None => target.clone().unwrap_or_default().in_the_cut(timeline, context)?,
            };
            if let Some(range) = range.filter(|_| part.is_empty()) {
                let Span { start, end } = range.resolved(timeline.seconds());
                return Err(message!("speed.not_in_cut", start = tenths(start), end = tenths(end)).into());
            }
            stretches
                .iter_mut()
                .zip(part.frames)
                .for_each(|(own, all)| own.extend(all.into_iter().map(|it| (it, *factor))));
            parts.extend(part.footage.iter().filter(|_| *factor != 1.0));
        }
        let (parts, is_generated) = (parts.into_iter().collect(), timeline.generator.is_some());
        for (sequence, own) in timeline.sequences.iter_mut().zip(stretches).filter(|(_, own)| !own.is_empty()) {
            sequence.clips = sequence.retimed(&own);
            // A generator that runs again gives all that it chooses one speed.
            sequence.pin(&if is_generated { sequence.frames_showing(&parts) } else { Vec::new() });
        }
        if timeline.longest_seconds() > LONGEST_HOURS * 3600.0 {
            return Err(message!("speed.too_long", hours = LONGEST_HOURS).into());
        }
        Ok(())
    }

    /// For each sequence. A follow-up's times are those of the video that the user has just watched.
    fn titles_as_seen(&self, timeline: &Timeline, context: &Context) -> Result<Vec<Vec<NewTitle>>> {
        let follows_up = context.planned.as_ref().is_some_and(|it| it.earlier.is_some() && !chooses(&it.commands));
        let (mut each, time) = (vec![Vec::new(); timeline.sequences.len()], |frame| timeline.rate().time_of(frame));
        for title in self.titles.iter().flatten() {
            let Some(range) = title.range.filter(|range| follows_up && range.start > 0.0) else {
                each.iter_mut().for_each(|own| own.push(title.clone()));
                continue;
            };
            let located = Target::Range { range, clock: Clock::Request }.in_the_cut(timeline, context)?;
            for (own, frames) in each.iter_mut().zip(located.frames) {
                let ends = frames.first().zip(frames.last());
                let range = ends.map(|(first, last)| TimeRange { start: time(first.start), end: Some(time(last.end)) });
                own.extend(range.map(|range| NewTitle { range: Some(range), ..title.clone() }));
            }
        }
        Ok(each)
    }

    fn lut(&self, before: Option<Asset>, context: &Context) -> Result<Option<Asset>> {
        let given = self
            .lut_path
            .as_deref()
            .filter(|_| self.lut != Some(false))
            .map(|path| asset(path, context))
            .transpose()?;
        given.as_ref().map(|lut| check_lut(&lut.path, &context.job)).transpose()?;
        match (self.lut, given.or(before)) {
            (Some(false), _) => Ok(None),
            (Some(true), None) => Err(message!("lut.missing").into()),
            (_, lut) => Ok(lut),
        }
    }

    fn watermark(&self, before: Option<Watermark>, context: &Context) -> Result<Option<Watermark>> {
        let corner = self.watermark_corner.or(before.as_ref().map(|before| before.corner)).unwrap_or_default();
        let mark = match (&self.watermark_text, &self.watermark_path, before) {
            _ if self.watermark == Some(false) => return Ok(None),
            (Some(_), Some(_), _) => return Err(message!("watermark.both").into()),
            (Some(text), None, _) => Mark::Text(checked_title(text)?),
            (None, Some(path), _) => {
                context.open(path)?.picture()?;
                Mark::Image(asset(path, context)?)
            }
            (None, None, Some(before)) => before.mark,
            (None, None, None) if self.watermark.is_none() && self.watermark_corner.is_none() => return Ok(None),
            (None, None, None) => return Err(message!("watermark.missing").into()),
        };
        Ok(Some(Watermark { mark, corner }))
    }
}

fn asset(path: &Path, context: &Context) -> Result<Asset> {
    context.input(path).map(|input| Asset { path: input.path, digest: input.digest })
}
