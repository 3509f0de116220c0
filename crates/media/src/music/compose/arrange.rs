//! Turns a bar into the notes that each part plays.

use super::form::Bar;
use super::harmony::Harmony;
use super::pattern::{STEPS_PER_BAR, STEPS_PER_BEAT, Stroke};
use super::pick;
use super::style::{Part, Role, Style};

/// The most that a note off the beat is played late.
const LOOSENESS_SECONDS: f64 = 0.006;
const VELOCITY_SPREAD: f32 = 0.2;

pub(super) struct Note {
    pub(super) part: &'static Part,
    /// The start and the length are in seconds.
    pub(super) start: f64,
    pub(super) length: f64,
    pub(super) pitch: i32,
    /// The velocity runs from 0 to 1.
    pub(super) velocity: f32,
}

pub(super) struct Arranger {
    style: &'static Style,
    seed: u64,
    harmony: Harmony,
    humanise: fastrand::Rng,
}

impl Arranger {
    pub(super) fn new(style: &'static Style, seed: u64) -> Self {
        let key = *pick(&Vec::from_iter(0..12), seed, "key");
        Self { style, seed, harmony: Harmony::new(key), humanise: fastrand::Rng::with_seed(seed) }
    }

    /// Bars come in order, since each chord is voiced from the one before.
    pub(super) fn notes(&mut self, bar: &Bar) -> Vec<Note> {
        self.harmony.move_to(bar.chord);
        let step_seconds = self.style.beat() / STEPS_PER_BEAT as f64;
        let bar_steps = bar.beats * STEPS_PER_BEAT as f64;
        let mut notes = Vec::new();
        for name in bar.parts {
            let part = &self.style.parts[name];
            for stroke in self.strokes(name, part, bar) {
                let room = bar_steps - stroke.step as f64;
                let steps = if part.pedal || bar.is_ending { room } else { room.min(stroke.steps as f64) };
                // Cuts are timed to the beats, so those stay exact.
                let late =
                    if stroke.step % STEPS_PER_BEAT == 0 { 0.0 } else { self.humanise.f64() * LOOSENESS_SECONDS };
                let start = bar.start * self.style.beat() + stroke.step as f64 * step_seconds + late;
                for (voice, pitch) in self.pitches(part.role, stroke).into_iter().enumerate() {
                    notes.push(Note {
                        part,
                        start: start + voice as f64 * part.strum,
                        length: steps * step_seconds,
                        pitch: pitch + 12 * part.octave,
                        velocity: stroke.velocity * (1.0 - VELOCITY_SPREAD * self.humanise.f32()),
                    });
                }
            }
        }
        notes
    }

    fn strokes(&self, name: &str, part: &Part, bar: &Bar) -> Vec<Stroke> {
        if bar.is_ending {
            return vec![Stroke { step: 0, steps: STEPS_PER_BAR, degree: 0, velocity: 1.0 }];
        }
        let steps = bar.beats as usize * STEPS_PER_BEAT;
        let written = pick(&part.patterns, self.seed, &format!("{name} {}", bar.theme)).bar(bar.index).iter().copied();
        match part.role {
            Role::Entrance if bar.index > 0 => Vec::new(),
            Role::Fill if !bar.closes_section => Vec::new(),
            // A fill leads to the next downbeat, so a short bar keeps its end.
            Role::Fill => written
                .filter_map(|stroke| Some(Stroke { step: (stroke.step + steps).checked_sub(STEPS_PER_BAR)?, ..stroke }))
                .collect(),
            _ => written.filter(|stroke| stroke.step < steps).collect(),
        }
    }

    fn pitches(&self, role: Role, stroke: Stroke) -> Vec<i32> {
        let (harmony, scale) = (&self.harmony, &self.style.scale);
        let is_held = stroke.steps >= STEPS_PER_BEAT || stroke.step.is_multiple_of(2 * STEPS_PER_BEAT);
        match role {
            Role::Drum | Role::Entrance | Role::Fill => vec![-3 * stroke.degree as i32],
            Role::Bass => vec![harmony.bass(stroke.degree)],
            Role::Chord => harmony.voices().to_vec(),
            Role::Arpeggio => vec![harmony.arpeggio(stroke.degree)],
            Role::Melody if is_held => vec![harmony.chord_note(scale, stroke.degree)],
            Role::Melody => vec![harmony.passing_note(scale, stroke.degree)],
        }
    }
}
