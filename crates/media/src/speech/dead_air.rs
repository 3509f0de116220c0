//! Where there is nothing to hear: no voice, and on no track more than the room.

use std::f32::consts::PI;
use std::ops::Range;

use clipwright_messages::message;
use clipwright_timeline::Span;
use realfft::RealFftPlanner;

use crate::samples::{Layout, Samples};
use crate::sound::AudioAnalysis;
use crate::sound::{decibels, level_at};
use crate::{Job, Media, MediaEngine, Result};
use clipwright_inference::whisper::RATE;

/// Samples in a step of 50 ms.
const STEP: usize = 800;
const STEP_SECONDS: f64 = STEP as f64 / RATE as f64;
/// The audible spectrum bins, of 20 Hz each. Below them are rumble and mains hum.
const AUDIBLE: Range<usize> = 9..400;
/// Where notes are looked for, in groups over which noise is level.
const NOTES: Range<usize> = 9..201;
const GROUP: usize = 12;
/// How many times its group's median power makes a bin part of a note, and the share of such power in music.
const NOTE_PROMINENCE: f32 = 6.0;
const MUSICAL: f32 = 0.3;
/// A recording that never gets louder than this many dBFS is silent.
const FAINTEST: f32 = -65.0;
/// A sound is the room's up to this many dB above the floor, if that is this far below the recording's level.
const ABOVE_FLOOR: f32 = 6.0;
const LEAST_CONTRAST: f32 = 8.0;
/// The floor follows the room, over this many steps on either side, but not up into rain or applause that goes on.
const SURROUNDINGS: usize = 400;
const MOST_FLOOR_DRIFT: f32 = 8.0;
/// dB below the recording's level from which a sound does not matter: a brief one such as a click, one that is as
/// steady as a fan's whine, any noise, and music.
const BRIEF_BELOW: f32 = 20.0;
const WHINE_BELOW: f32 = 26.0;
const NOISE_BELOW: f32 = 30.0;
const MUSIC_BELOW: f32 = 45.0;
const BRIEF_STEPS: usize = 6;

#[derive(Debug, Clone, Copy)]
struct Step {
    /// The level in dBFS.
    level: f32,
    /// The share of the power that lies in notes.
    tonality: f32,
}

impl MediaEngine {
    /// The spans with nothing to hear, in order. `None` if the file has no sound, or is silent throughout.
    pub fn dead_air(&self, media: &Media, job: &Job) -> Result<Option<Vec<Span>>> {
        self.cache.get_or_compute("dead-air2", &media.sound_key(), || {
            let mut chosen = [media.main_tracks(), self.tracks_to_mix(media, job)?].concat();
            chosen.sort_unstable();
            chosen.dedup();
            // A file with no track of its own may be heard through another recording.
            let each = chosen.chunks(1).chain((chosen.is_empty() && media.has_sound()).then_some(&[][..]));
            let tracks: Vec<_> = each.map(|track| measure(media, track, job)).collect::<Result<_>>()?;
            let level = tracks.iter().map(|steps| usual_level(steps)).fold(AudioAnalysis::SILENCE, f32::max);
            if level < FAINTEST {
                return Ok(None);
            }
            let sounds = tracks.iter().flat_map(|steps| sounds(steps, level));
            Ok(Some(Span::new(0.0, media.duration).without(sounds.chain(self.analyze_audio(media, job)?.voice))))
        })
    }
}

fn measure(media: &Media, track: &[u32], job: &Job) -> Result<Vec<Step>> {
    // Half of the spectrum is left out, and the taper passes 3/8 of the power.
    const SCALE: f32 = 2.0 * 8.0 / 3.0 / (STEP * STEP) as f32;
    // Each channel is measured by itself, because two that are out of phase cancel.
    let layout = Layout { rate: RATE, channels: 2 };
    let mut samples = Samples::decode(media, track, Span::new(0.0, media.duration), layout, job)?;
    let fft = RealFftPlanner::new().plan_fft_forward(STEP);
    let taper: Vec<_> = (0..STEP).map(|index| (PI * (index as f32 + 0.5) / STEP as f32).sin().powi(2)).collect();
    let (mut block, mut spectrum, mut lasting) = (vec![0.0; 2 * STEP], fft.make_output_vec(), [0.0; NOTES.end]);
    let mut steps = Vec::new();
    loop {
        let count = samples.fill(&mut block)?;
        let mut powers = [0.0; AUDIBLE.end];
        for channel in 0..2 {
            let sound = block.iter().skip(channel).step_by(2).zip(&taper);
            let mut tapered: Vec<_> =
                sound.map(|(sample, taper)| if sample.is_finite() { sample * taper } else { 0.0 }).collect();
            fft.process(&mut tapered, &mut spectrum).expect("the buffers have the planned lengths");
            powers.iter_mut().zip(&spectrum).for_each(|(power, bin)| *power += bin.norm_sqr() * SCALE / 2.0);
        }
        // Over a few steps, noise evens out and notes do not. Each step counts alike, so a loud one does not linger.
        let total: f32 = powers[AUDIBLE].iter().sum();
        let shares = powers.iter().map(|power| power / total.max(f32::MIN_POSITIVE));
        lasting.iter_mut().zip(shares).for_each(|(lasting, share)| *lasting += 0.3 * (share.min(1.0) - *lasting));
        steps.push(Step { level: decibels(total), tonality: tonality(&lasting[NOTES]) });
        job.report(
            message!("stage.finding_pauses"),
            media.duration.min(steps.len() as f64 * STEP_SECONDS),
            media.duration,
        );
        if count < block.len() {
            return Ok(steps);
        }
    }
}

fn tonality(shares: &[f32]) -> f32 {
    let in_notes = |group: &[f32]| {
        let prominent = NOTE_PROMINENCE * level_at(group.iter().copied(), 0.4);
        group.iter().filter(|share| **share > prominent).sum::<f32>()
    };
    shares.chunks(GROUP).map(in_notes).sum()
}

/// The level of the loud parts of whatever rises above the floor, however little of the time that takes.
fn usual_level(steps: &[Step]) -> f32 {
    let floor = level_at(levels(steps), 0.1);
    let raised = level_at(levels(steps).filter(|level| *level > floor + LEAST_CONTRAST), 0.9);
    raised.max(level_at(levels(steps), 0.9))
}

/// What is worth hearing on one track of a recording that has this `level`.
fn sounds(steps: &[Step], level: f32) -> Vec<Span> {
    const STEPS_A_FLOOR: usize = 20;
    let around = |index: usize, reach: usize| &steps[index.saturating_sub(reach)..steps.len().min(index + reach + 1)];
    let highest_floor = level_at(levels(steps), 0.1) + MOST_FLOOR_DRIFT;
    let floor = |index| level_at(levels(around(index, SURROUNDINGS)), 0.05).min(highest_floor);
    let floors: Vec<_> = (0..steps.len()).step_by(STEPS_A_FLOOR).map(floor).collect();
    let is_heard = |index: usize| {
        let below = level - steps[index].level;
        let is_room = steps[index].level < floors[index / STEPS_A_FLOOR] + ABOVE_FLOOR;
        let is_music = level_at(around(index, BRIEF_STEPS).iter().map(|step| step.tonality), 0.5) > MUSICAL;
        below
            < match (is_music, is_room) {
                (true, false) => MUSIC_BELOW,
                (true, true) => WHINE_BELOW,
                (false, false) => NOISE_BELOW,
                (false, true) => LEAST_CONTRAST,
            }
    };
    let heard: Vec<_> = (0..steps.len()).filter(|index| is_heard(*index)).collect();
    let runs = heard.chunk_by(|a, b| b - a <= 2).map(|run| run[0]..run[run.len() - 1] + 1);
    let matters = |run: &Range<usize>| {
        run.len() > BRIEF_STEPS || levels(&steps[run.clone()]).any(|own| own > level - BRIEF_BELOW)
    };
    runs.filter(matters).map(|run| Span::new(run.start as f64 * STEP_SECONDS, run.end as f64 * STEP_SECONDS)).collect()
}

fn levels(steps: &[Step]) -> impl Iterator<Item = f32> {
    steps.iter().map(|step| step.level)
}
