//! Sums notes, and finishes the sound a block at a time. It holds only what is still ringing.

use std::f32::consts::FRAC_PI_2;

use super::arrange::Note;
use super::effects::{Filter, Reverb};
use super::style::Style;
use super::{Frame, frames, gain};

/// The middle of the band that makes speech intelligible, and the share taken out there: about 4 dB.
const VOICE_HERTZ: f32 = 2000.0;
const VOICE_DIP: f32 = 0.37;
const RUMBLE_HERTZ: f32 = 40.0;
/// Peaks above the knee are rounded off towards the ceiling, which is -2 dBFS.
const KNEE: f32 = 0.55;
const CEILING: f32 = 0.79;
const FADE_SECONDS: f64 = 1.3;

pub(super) struct Mixer {
    level_db: f32,
    length: usize,
    /// The frame that `dry` and `to_reverb` begin at.
    position: usize,
    dry: Vec<Frame>,
    to_reverb: Vec<f32>,
    reverb: Reverb,
    rumble: [Filter; 2],
    voice: [Filter; 2],
    random: fastrand::Rng,
}

impl Mixer {
    /// Makes a mixer for a piece of `length` frames.
    pub(super) fn new(style: &Style, length: usize, seed: u64) -> Self {
        Self {
            level_db: style.level_db,
            length,
            position: 0,
            dry: Vec::new(),
            to_reverb: Vec::new(),
            reverb: Reverb::new(style.reverb_seconds),
            rumble: [Filter::new(RUMBLE_HERTZ, 0.7); 2],
            voice: [Filter::new(VOICE_HERTZ, 0.6); 2],
            random: fastrand::Rng::with_seed(!seed),
        }
    }

    /// `note` starts in the part not yet taken.
    pub(super) fn play(&mut self, note: &Note) {
        let part = note.part;
        let sound = part.instrument().play(note.pitch, note.length, note.velocity, &mut self.random);
        let level = gain(self.level_db + part.db) * note.velocity;
        let [left, right] = [1.0 - part.pan, 1.0 + part.pan].map(|share| level * share.sqrt());
        let send = level * part.reverb / 2.0;
        let offset = frames(note.start).saturating_sub(self.position);
        self.reserve(offset + sound.len());
        for ((dry, to_reverb), frame) in self.dry[offset..].iter_mut().zip(&mut self.to_reverb[offset..]).zip(sound) {
            *dry = [dry[0] + left * frame[0], dry[1] + right * frame[1]];
            *to_reverb += send * (frame[0] + frame[1]);
        }
    }

    /// The finished sound from where the last block ended up to frame `end`.
    pub(super) fn take_until(&mut self, end: usize) -> Vec<Frame> {
        let count = end - self.position;
        self.reserve(count);
        let fade_length = frames(FADE_SECONDS).min(self.length / 2).max(1);
        let mut block: Vec<Frame> = self.dry.drain(..count).collect();
        for ((frame, to_reverb), at) in block.iter_mut().zip(self.to_reverb.drain(..count)).zip(self.position..) {
            let room = self.reverb.process(to_reverb);
            let left = self.length - 1 - at;
            let fade =
                if left < fade_length { (FRAC_PI_2 * left as f32 / fade_length as f32).sin().powi(2) } else { 1.0 };
            for side in 0..2 {
                let clean = self.rumble[side].process(frame[side] + room[side]).high;
                frame[side] = fade * soft_clip(clean - VOICE_DIP * self.voice[side].process(clean).band);
            }
        }
        self.position = end;
        block
    }

    fn reserve(&mut self, length: usize) {
        let length = length.max(self.dry.len());
        self.dry.resize(length, [0.0; 2]);
        self.to_reverb.resize(length, 0.0);
    }
}

fn soft_clip(sample: f32) -> f32 {
    let (excess, room) = (sample.abs() - KNEE, CEILING - KNEE);
    if excess > 0.0 { (KNEE + room * (excess / room).tanh()).copysign(sample) } else { sample }
}
