//! `set_volume`.

use clipwright_harness::Output;
use clipwright_messages::{Message, message};
use clipwright_timeline::{Music, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Edit, Reply, Result, Stage};
use crate::target::Target;

/// Decibels. The step is half or twice the amplitude, which everyone hears.
const STEP: f64 = 6.0;
const SILENCE: f64 = -100.0;
const LOUDEST: f64 = 24.0;

/// Makes the music, the footage's own sound or both louder or quieter. 0 dB and 100% are the level that the mix gives it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SetVolume {
    /// True for only the music, and false for only the footage's sound. By default both, unless there is a `target`.
    pub(crate) music: Option<bool>,
    /// The part of the footage; all of it by default. Music has one volume throughout.
    pub(crate) target: Option<Target>,
    /// Change the volume by the amount, or by 6 dB. Without it, the amount is the new volume.
    pub(crate) direction: Option<Direction>,
    pub(crate) decibels: Option<f64>,
    /// Of the amplitude. A volume of 0 is silence.
    #[schemars(range(min = 0))]
    pub(crate) percent: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Direction {
    Up,
    Down,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Volume {
    /// In decibels; of the loudest part that was changed.
    gain: f64,
}

impl Command for SetVolume {
    const NAME: &'static str = "set_volume";
    const TAKES_VIDEO: bool = true;
    const IS_QUICK: bool = true;
    const STAGE: Stage = Stage::Mix;
    type Data = Volume;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Volume>> {
        let (timeline, amount) = (edit.timeline()?, self.amount()?);
        let changed = |gain: f64| match self.direction {
            None => amount,
            // A step up from silence would still be silence.
            Some(Direction::Up) if gain <= SILENCE => 0.0,
            Some(_) => gain + amount,
        };
        let changed = |gain: f64| changed(gain).clamp(SILENCE, LOUDEST);
        let (has_music, is_muted) = (timeline.first().music().is_some(), timeline.first().audio.mute);
        let gain = match self.music.or(self.target.as_ref().map(|_| false)) {
            Some(true) => self.of_music(timeline, changed)?,
            None if has_music && is_muted => self.of_music(timeline, changed)?,
            None if has_music => self.of_music(timeline, changed)?.max(self.of_footage(timeline, changed, context)?),
            Some(false) | None => self.of_footage(timeline, changed, context)?,
        };
        Ok(Output::new(format!("The gain is {gain:+.1} dB."), Volume { gain }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let subject = match (self.music, &self.target) {
            (Some(true), _) => message!("volume.of_music"),
            (None, None) => message!("volume.of_all"),
            (Some(false), None) => message!("volume.of_footage"),
            (_, Some(Target::Clip { clip: clip @ 1.. })) => message!("volume.of_clip", clip = clip.to_string()),
            (_, Some(_)) => message!("volume.of_part"),
        };
        reply.say(match Volume::deserialize(data)?.gain {
            ..=SILENCE => message!("volume.silent", subject),
            gain => {
                let percent = (100.0 * 10f64.powf(gain / 20.0)).round();
                message!("volume", subject, percent, decibels = format!("{gain:+.0}"))
            }
        });
        Ok(())
    }
}

impl SetVolume {
    /// In decibels, and negative if it goes down.
    fn amount(&self) -> Result<f64, Message> {
        let sign = if self.direction == Some(Direction::Down) { -1.0 } else { 1.0 };
        let of_percent = |percent: f64| 20.0 * (percent / 100.0).max(0.0).log10();
        match (self.direction, self.decibels, self.percent) {
            (None, None, None) | (_, Some(_), Some(_)) => Err(message!("volume.no_amount")),
            (None, Some(decibels), _) => Ok(decibels),
            (None, _, Some(percent)) => Ok(of_percent(percent)),
            (Some(_), _, Some(percent)) => Ok(of_percent(100.0 + sign * percent)),
            (Some(_), decibels, _) => Ok(sign * decibels.unwrap_or(STEP).abs()),
        }
    }

    fn of_music(&self, timeline: &mut Timeline, changed: impl Fn(f64) -> f64) -> Result<f64> {
        if self.target.as_ref().is_some_and(|target| *target != Target::Everything) {
            return Err(message!("volume.music_in_part").into());
        }
        let music = timeline.first().music().ok_or_else(|| message!("volume.no_music"))?;
        let music = Music { gain: changed(music.gain), ..music.clone() };
        timeline.sequences.iter_mut().for_each(|sequence| sequence.set_music(Some(music.clone())));
        Ok(music.gain)
    }

    fn of_footage(&self, timeline: &mut Timeline, changed: impl Fn(f64) -> f64, context: &Context) -> Result<f64> {
        let target = self.target.clone().unwrap_or_default();
        // A generator that runs again would otherwise lose a part's own gain.
        let pins = timeline.generator.is_some() && target != Target::Everything;
        let (frames, mut loudest) = (target.in_the_cut(timeline, context)?.frames, SILENCE);
        for (sequence, frames) in timeline.sequences.iter_mut().zip(frames) {
            sequence.edit_within(&frames, |clip| {
                clip.gain = changed(clip.gain);
                loudest = loudest.max(clip.gain);
            });
            sequence.pin(if pins { &frames } else { &[] });
        }
        if loudest > SILENCE && timeline.first().audio.mute {
            return Err(message!("volume.muted").into());
        }
        Ok(loudest)
    }
}
