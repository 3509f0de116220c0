//! Plays the music of a mix, repeating it as needed.

use clipwright_messages::message;
use clipwright_timeline::Span;
use clipwright_timeline::plan::MusicTrack;

use super::gain::{JOIN_FADE_SECONDS, ramp, scale, seconds};
use super::meter::Meter;
use super::{BLOCK_FRAMES, STEREO};
use crate::samples::Samples;
use crate::{Error, Input, Job, Media, MediaEngine, Result};

const CLOSING_FADE_SECONDS: f64 = 1.5;

pub(super) struct MusicLoop<'a> {
    media: Media,
    span: Span,
    job: &'a Job,
    samples: Option<Samples>,
    played: usize,
}

impl<'a> MusicLoop<'a> {
    /// Gives the loop and the loudness of the part of it that will play.
    pub(super) fn measured(
        engine: &MediaEngine,
        music: &MusicTrack,
        total: usize,
        job: &'a Job,
    ) -> Result<(Self, f64)> {
        let media = engine.open(&Input { path: music.file.path.clone(), digest: music.file.digest.clone() }, job)?;
        let mut player = Self { media, span: music.span, job, samples: None, played: 0 };
        let (mut meter, mut block) = (Meter::new()?, vec![0.0; BLOCK_FRAMES * STEREO.channels]);
        // The meter needs 0.4 s, however short the cut.
        while player.played < total.min(player.loop_frames()).max(STEREO.rate as usize / 2) {
            player.fill(&mut block)?;
            meter.add(&block)?;
        }
        let silent = || Error::BadInput(message!("render.music_silent", path = &music.file.path));
        Ok((Self { played: 0, samples: None, ..player }, meter.loudness().ok_or_else(silent)?))
    }

    fn loop_frames(&self) -> usize {
        ((self.span.length() * f64::from(STEREO.rate)).round() as usize).max(1)
    }

    /// Music that was made to end with the picture needs no fade.
    pub(super) fn closing_fade(&self, total: usize) -> f64 {
        if seconds(self.loop_frames().abs_diff(total)) < 0.05 {
            JOIN_FADE_SECONDS
        } else {
            CLOSING_FADE_SECONDS.min(seconds(total) / 3.0)
        }
    }

    pub(super) fn fill(&mut self, mut block: &mut [f32]) -> Result<()> {
        let length = self.loop_frames();
        while !block.is_empty() {
            let position = self.played % length;
            let samples = match &mut self.samples {
                Some(samples) if position > 0 => samples,
                spent => {
                    let tracks: Vec<_> = self.media.sounds.iter().take(1).map(|track| track.index).collect();
                    spent.insert(Samples::decode(&self.media, &tracks, self.span, STEREO, self.job)?)
                }
            };
            let (part, rest) = block.split_at_mut(block.len().min((length - position) * STEREO.channels));
            samples.fill(part)?;
            scale(part, position, |frame| ramp(frame.min(length - 1 - frame), JOIN_FADE_SECONDS / 2.0));
            self.played += part.len() / STEREO.channels;
            block = rest;
        }
        Ok(())
    }
}
