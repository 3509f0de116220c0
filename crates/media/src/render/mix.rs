//! Evens out the clips and lays the music under them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;

use clipwright_timeline::{Music, Origin, Sequence, Span};

use super::meter::{Contour, Meter};
use super::voice::{self, JOIN_FADE_SECONDS, Player, Run, ramp, scale, seconds};
use super::{BLOCK_FRAMES, Damage, STEREO};
use crate::samples::{Samples, amplitude};
use crate::{Error, Input, Job, Media, MediaEngine, Result};

pub(super) const FILE: &str = "mix.f32";

// Levels in decibels, against the loudness of the speech.
/// The limiter then takes a decibel or two more from the voice than from the music.
const MUSIC_UNDER_SPEECH: f64 = -20.0;
const MUSIC_BETWEEN_SPEECH: f64 = -6.0;
const LOUDEST_WORDLESS_CLIP: f64 = -3.0;
const LARGEST_VOICE_CORRECTION: f64 = 9.0;
/// With no speech the music leads: at this loudness, or a little above the footage's own sound.
const LEADING_MUSIC_LUFS: f64 = -20.0;
const DUCK_SECONDS: f64 = 0.3;
/// The music stays down through a shorter pause; rising there would pump.
const SHORTEST_RISE_SECONDS: f64 = 1.2;
const MUSIC_FADE_SECONDS: f64 = 1.5;

pub(super) struct Mix {
    /// LUFS; `None` for silence.
    pub(super) loudness: Option<f64>,
    /// Whether it holds speech or music, and not just whatever the microphone picked up.
    pub(super) has_subject: bool,
    pub(super) contour: Contour,
    pub(super) damage: Vec<Damage>,
}

/// Where someone speaks in each source, found when it is first needed.
struct Speakers<'a> {
    engine: &'a MediaEngine,
    sequence: &'a Sequence,
    sources: &'a [Media],
    known: BTreeMap<usize, Vec<Span>>,
}

/// The music, repeating as needed.
struct Bed<'a> {
    media: Media,
    span: Span,
    job: &'a Job,
    samples: Option<Samples>,
    played: usize,
}

/// Writes [`FILE`]: first the clips, measuring them, and then the mix over it.
pub(super) fn write(
    engine: &MediaEngine,
    sequence: &Sequence,
    sources: &[Media],
    folder: &Path,
    job: &Job,
) -> Result<Mix> {
    let path = folder.join(FILE);
    let io_error = Error::at(&path);
    let mut file = File::options().read(true).write(true).create_new(true).open(&path).map_err(&io_error)?;
    let (runs, mut speech) = (voice::runs(sequence), Vec::new());
    let (mut all_speech, mut all_sound, mut levels) = (Meter::new()?, Meter::new()?, Vec::new());
    let mut player = Player::new(engine, sequence, sources, job).centring_voices();
    let mut speakers = Speakers { engine, sequence, sources, known: BTreeMap::new() };
    for run in &runs {
        let spoken = speakers.during(run, job)?;
        let (mut voice, mut whole) = (Meter::new()?, Meter::new()?);
        player.play(run, |block, at| {
            if distance_to(&spoken, seconds(at + block.len() / STEREO.channels / 2)) == 0.0 {
                voice.add(block).and(all_speech.add(block))?;
            }
            whole.add(block).and(all_sound.add(block))?;
            file.write_all(bytemuck::cast_slice(block)).map_err(&io_error)
        })?;
        levels.push((voice.loudness(), whole.loudness()));
        speech.extend(spoken);
    }
    let damage = std::mem::take(&mut player.damage);
    drop(player);

    let voice_level = all_speech.loudness();
    let speech = Span::merged(speech.into_iter().filter(|_| voice_level.is_some()), SHORTEST_RISE_SECONDS);
    let lead = all_sound.loudness().map_or(LEADING_MUSIC_LUFS, |own| (own + 3.0).max(LEADING_MUSIC_LUFS));
    let music_level = |time: f64| {
        let rise = (distance_to(&speech, time) / DUCK_SECONDS).min(1.0);
        voice_level
            .map_or(lead, |voice| voice + MUSIC_UNDER_SPEECH + rise * (MUSIC_BETWEEN_SPEECH - MUSIC_UNDER_SPEECH))
    };
    let total = runs.last().map_or(0, Run::end);
    let mut bed = sequence.music().map(|music| Bed::measured(engine, music, total, job)).transpose()?;

    let (mut meter, mut contour) = (Meter::new()?, Contour::default());
    let mut buffers = [0; 2].map(|_| vec![0.0_f32; BLOCK_FRAMES * STEREO.channels]);
    file.rewind().map_err(&io_error)?;
    for (run, levels) in runs.iter().zip(levels) {
        let gain = if sequence.audio.level { 1.0 } else { amplitude(clip_gain(run, levels, voice_level)) };
        for at in (run.start..run.end()).step_by(BLOCK_FRAMES) {
            job.check_cancelled()?;
            let count = BLOCK_FRAMES.min(run.end() - at);
            let [block, music] = buffers.each_mut().map(|buffer| &mut buffer[..count * STEREO.channels]);
            file.read_exact(bytemuck::cast_slice_mut(block)).map_err(&io_error)?;
            scale(block, at, |_| gain);
            if let Some((bed, loudness)) = &mut bed {
                bed.fill(music)?;
                let [from, to] = [at, at + count].map(|frame| amplitude(music_level(seconds(frame)) - *loudness));
                let fade = bed.closing_fade(total);
                scale(music, 0, |frame| {
                    (from + (to - from) * frame as f64 / count as f64) * ramp(total - 1 - at - frame, fade)
                });
                block.iter_mut().zip(music).for_each(|(sample, music)| *sample += *music);
            }
            voice::fade_ends(block, at, total, sequence);
            meter.add(block)?;
            contour.add(block);
            let bytes: &[u8] = bytemuck::cast_slice(block);
            file.seek_relative(-(bytes.len() as i64)).and_then(|()| file.write_all(bytes)).map_err(&io_error)?;
        }
    }
    Ok(Mix { loudness: meter.loudness(), has_subject: voice_level.is_some() || bed.is_some(), contour, damage })
}

/// Decibels that bring a chosen clip's voice to the common level, or keep its noise below the voices.
fn clip_gain(run: &Run, (voice, whole): (Option<f64>, Option<f64>), voice_level: Option<f64>) -> f64 {
    match (voice_level.filter(|_| run.clip.origin != Origin::User), voice, whole) {
        (Some(common), Some(voice), _) => (common - voice).clamp(-LARGEST_VOICE_CORRECTION, LARGEST_VOICE_CORRECTION),
        (Some(common), None, Some(whole)) => (common + LOUDEST_WORDLESS_CLIP - whole).min(0.0),
        _ => 0.0,
    }
}

/// Seconds from `time` to the nearest of the spans, which are in order.
fn distance_to(spans: &[Span], time: f64) -> f64 {
    let next = spans.partition_point(|span| span.end < time);
    let near = spans[next.saturating_sub(1)..].iter().take(2);
    near.map(|span| (span.start - time).max(time - span.end).max(0.0)).fold(f64::INFINITY, f64::min)
}

impl Speakers<'_> {
    /// In the sequence's time.
    fn during(&mut self, run: &Run, job: &Job) -> Result<Vec<Span>> {
        let (clip, media, rate) = (&run.clip, &self.sources[run.clip.source], self.sequence.format.rate);
        // Voice activity takes some noise for speech, so words count for more where they are known.
        let phrases = self.sequence.subtitles().map(|_| &self.sequence.sources[clip.source].transcript.phrases);
        if self.sequence.audio.mute || !media.has_sound() || (phrases.is_none() && clip.has_speech == Some(false)) {
            return Ok(Vec::new());
        }
        let spoken = match (self.known.entry(clip.source), phrases) {
            (Entry::Occupied(known), _) => known.into_mut(),
            (Entry::Vacant(new), Some(said)) => {
                new.insert(Span::merged(said.iter().map(|phrase| phrase.span).filter(|span| span.length() > 0.0), 0.0))
            }
            (Entry::Vacant(new), None) => new.insert(self.engine.analyze_audio(media, job)?.voice),
        };
        let used = clip.span(rate);
        let within = spoken[spoken.partition_point(|span| span.end <= used.start)..].iter();
        Ok(within.map_while(|span| span.intersection(used)).map(|span| run.placed().when(span, rate)).collect())
    }
}

impl<'a> Bed<'a> {
    /// With the loudness of the part that will play.
    fn measured(engine: &MediaEngine, music: &Music, total: usize, job: &'a Job) -> Result<(Self, f64)> {
        let media = engine.open(&Input { path: music.path.clone(), digest: music.digest.clone() }, job)?;
        let mut bed = Self { media, span: music.span, job, samples: None, played: 0 };
        let (mut meter, mut block) = (Meter::new()?, vec![0.0; BLOCK_FRAMES * STEREO.channels]);
        // The meter needs 0.4 s, however short the cut.
        while bed.played < total.min(bed.loop_frames()).max(STEREO.rate as usize / 2) {
            bed.fill(&mut block)?;
            meter.add(&block)?;
        }
        let silent =
            || Error::bad_input(format!("{} is silent where it would play; choose other music", music.path.display()));
        Ok((Self { played: 0, samples: None, ..bed }, meter.loudness().ok_or_else(silent)?))
    }

    fn loop_frames(&self) -> usize {
        ((self.span.length() * f64::from(STEREO.rate)).round() as usize).max(1)
    }

    /// Music that was made to end with the picture needs no fade.
    fn closing_fade(&self, total: usize) -> f64 {
        if seconds(self.loop_frames().abs_diff(total)) < 0.05 {
            JOIN_FADE_SECONDS
        } else {
            MUSIC_FADE_SECONDS.min(seconds(total) / 3.0)
        }
    }

    fn fill(&mut self, mut block: &mut [f32]) -> Result<()> {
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
