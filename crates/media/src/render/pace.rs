//! Plays sound faster or slower at its own pitch, by splicing short pieces where their waves agree.
//!
//! FFmpeg's `atempo` would need a process for each clip, and does not give an exact length.

use std::ops::Range;

use super::STEREO;
use crate::Result;
use crate::samples::SampleReader;

/// Twenty milliseconds.
pub(super) const HOP_FRAMES: usize = 960;
/// How far a piece may lie from its due place. Both ways together hold a period of the lowest voice.
const LEEWAY_FRAMES: i64 = 480;
/// The search first tries every so many places, on every so many frames.
const COARSE: usize = 6;

#[derive(Default)]
pub(super) struct Wsola {
    /// The source's frame that follows what was last played.
    next: i64,
}

impl Wsola {
    pub(super) fn cut_to(&mut self, frame: i64) {
        self.next = frame;
    }

    /// Fills `block`, which starts `done` frames into a clip of the source's frames `used`. Returns the source's frame
    /// that it was taken from. Each piece is placed from the clip's start, so no error adds up.
    pub(super) fn fill(
        &mut self,
        block: &mut [f32],
        reader: &mut SampleReader,
        used: &Range<i64>,
        speed: f64,
        done: usize,
    ) -> Result<usize> {
        let count = block.len() / STEREO.channels;
        block.copy_from_slice(reader.read(self.next, count)?);
        let mut from = used.start + ((done + count) as f64 * speed).round() as i64 - count as i64;
        if speed != 1.0 {
            // What follows a piece is heard as it fades, and must not be something that was cut.
            let latest = (from + LEEWAY_FRAMES).min(used.end - 2 * count as i64).max(used.start);
            let earliest = (from.min(latest) - LEEWAY_FRAMES).max(used.start);
            let choices = reader.read(earliest, (latest - earliest) as usize + count)?;
            from = earliest + likest(block, choices) as i64;
        }
        if from != self.next {
            let piece = reader.read(from, count)?;
            for (index, (sample, new)) in block.iter_mut().zip(piece).enumerate() {
                let part = (index / STEREO.channels) as f32 / count as f32;
                *sample += (new - *sample) * part * part * (3.0 - 2.0 * part);
            }
        }
        self.next = from + count as i64;
        Ok(from as usize)
    }
}

/// The frame of `choices` from which it is most like `wave`.
fn likest(wave: &[f32], choices: &[f32]) -> usize {
    let mono = |samples: &[f32]| samples.as_chunks().0.iter().map(|[left, right]| left + right).collect::<Vec<f32>>();
    let (wave, choices) = (mono(wave), mono(choices));
    let last = choices.len() - wave.len();
    let best = |places: &mut dyn Iterator<Item = usize>, stride: usize| {
        let likeness = |place: usize| {
            let pairs = wave.iter().zip(&choices[place..]).step_by(stride);
            let (shared, power) = pairs.fold((0.0, 1e-12), |(shared, power), (a, b)| (shared + a * b, power + b * b));
            shared / f32::sqrt(power)
        };
        places.map(|place| (place, likeness(place))).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(place, _)| place)
    };
    let near = best(&mut (0..=last).step_by(COARSE), COARSE);
    best(&mut (near.saturating_sub(COARSE - 1)..=last.min(near + COARSE - 1)), 1)
}
