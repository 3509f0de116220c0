//! Evens out the clips and lays the music under them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::File;
use std::io::{Read, Seek, Write};

use clipwright_timeline::Span;
use clipwright_timeline::plan::{AudioClip, AudioGraph, Ducking};

use super::gain::{ClipGains, fade_ends, ramp, sample_range, scale, seconds};
use super::meter::{Contour, Meter};
use super::music::MusicLoop;
use super::voice::{Player, source_span};
use super::{BLOCK_FRAMES, Damage, Render, STEREO};
use crate::samples::amplitude;
use crate::{Error, Job, Result};

pub(super) const FILE: &str = "mix.f32";
/// The mix without the user's gains, where there are any.
const REFERENCE_FILE: &str = "reference.f32";

/// Decibels against the loudness of the speech.
const LOUDEST_WORDLESS_CLIP: f64 = -3.0;
const LARGEST_VOICE_CORRECTION: f64 = 9.0;
/// With no speech the music leads: at this loudness, or a little above the footage's own sound.
const LEADING_MUSIC_LUFS: f64 = -20.0;

pub(super) struct Mix {
    /// The file that holds the mix without the user's gains. It is [`FILE`] if there are none.
    pub(super) reference: &'static str,
    /// The reference's loudness in LUFS; `None` for silence.
    pub(super) loudness: Option<f64>,
    /// Whether the mix holds speech or music, and not just whatever the microphone picked up.
    pub(super) has_subject: bool,
    pub(super) contour: Contour,
    pub(super) damage: Vec<Damage>,
}

/// What was measured in the clips. A loudness is in LUFS, and `None` for silence.
struct Levels {
    /// Each clip's loudness: that of its speech, and that of all its sound.
    clips: Vec<(Option<f64>, Option<f64>)>,
    voice: Option<f64>,
    all_sound: Option<f64>,
    /// Where someone speaks, in the mix's time.
    speech: Vec<Span>,
}

/// Writes [`FILE`]: first the clips, measuring them, and then the mix over it.
pub(super) fn write(render: Render<'_>, graph: &AudioGraph, job: &Job) -> Result<Mix> {
    let (path, rate) = (render.folder.join(FILE), render.plan.format.rate);
    let (io_error, total) = (Error::at(&path), sample_range(&(0..render.plan.frames), rate).end);
    let mut file = File::options().read(true).write(true).create_new(true).open(&path).map_err(&io_error)?;
    let (mut levels, damage) =
        play_clips(render, graph, job, |block| file.write_all(bytemuck::cast_slice(block)).map_err(&io_error))?;
    let mut music = None;
    if let Some(track) = &graph.music {
        levels.speech = Span::merged(levels.speech, track.ducking.shortest_pause);
        music = Some((track, MusicLoop::measured(render.engine, track, total, job)?));
    }
    let (clip_gains, has_gains) = (ClipGains::of(graph, rate), graph.amplitudes().any(|amplitude| amplitude != 1.0));
    let reference_file = has_gains.then(|| File::create(render.folder.join(REFERENCE_FILE)));
    let mut reference_file = reference_file.transpose().map_err(&io_error)?;

    let (mut meter, mut contour) = (Meter::new()?, Contour::default());
    let mut buffers = [0; 3].map(|_| vec![0.0_f32; BLOCK_FRAMES * STEREO.channels]);
    file.rewind().map_err(&io_error)?;
    for (index, clip) in graph.clips.iter().enumerate() {
        let matching = if clip.matches_voice { amplitude(levels.voice_correction(index)) } else { 1.0 };
        let frames = sample_range(&clip.frames, rate);
        for at in frames.clone().step_by(BLOCK_FRAMES) {
            job.check_cancelled()?;
            let count = BLOCK_FRAMES.min(frames.end - at);
            let [block, reference, under] = buffers.each_mut().map(|buffer| &mut buffer[..count * STEREO.channels]);
            file.read_exact(bytemuck::cast_slice_mut(block)).map_err(&io_error)?;
            scale(block, at, |_| matching);
            reference.copy_from_slice(block);
            clip_gains.apply(block, at);
            if let Some((track, (player, loudness))) = &mut music {
                player.fill(under)?;
                let level = |frame: usize| amplitude(levels.of_music(seconds(frame), track.ducking) - *loudness);
                let (from, to, fade) = (level(at), level(at + count), player.closing_fade(total));
                scale(under, 0, |frame| {
                    (from + (to - from) * frame as f64 / count as f64) * ramp(total - 1 - at - frame, fade)
                });
                add(reference, under, 1.0);
                add(block, under, track.amplitude as f32);
            }
            fade_ends(reference, at, total, graph);
            fade_ends(block, at, total, graph);
            meter.add(reference)?;
            contour.add(block);
            if let Some(file) = &mut reference_file {
                file.write_all(bytemuck::cast_slice(reference)).map_err(&io_error)?;
            }
            let bytes: &[u8] = bytemuck::cast_slice(block);
            file.seek_relative(-(bytes.len() as i64)).and_then(|()| file.write_all(bytes)).map_err(&io_error)?;
        }
    }
    let (reference, has_subject) =
        (if has_gains { REFERENCE_FILE } else { FILE }, levels.voice.is_some() || music.is_some());
    Ok(Mix { reference, loudness: meter.loudness(), has_subject, contour, damage })
}

/// Hands the clips' sound to `take`, and measures it.
fn play_clips(
    render: Render<'_>,
    graph: &AudioGraph,
    job: &Job,
    mut take: impl FnMut(&[f32]) -> Result<()>,
) -> Result<(Levels, Vec<Damage>)> {
    let (mut all_speech, mut all_sound) = (Meter::new()?, Meter::new()?);
    let (mut clips, mut speech, mut voice_activity) = (Vec::new(), Vec::new(), BTreeMap::new());
    let mut player = Player::new(render, graph, job).centring_voices();
    for clip in &graph.clips {
        let spoken = speech_in(clip, render, &mut voice_activity, job)?;
        let (mut voice, mut whole) = (Meter::new()?, Meter::new()?);
        player.play(clip, |block, at| {
            if distance_to(&spoken, seconds(at + block.len() / STEREO.channels / 2)) == 0.0 {
                voice.add(block).and(all_speech.add(block))?;
            }
            whole.add(block).and(all_sound.add(block))?;
            take(block)
        })?;
        clips.push((voice.loudness(), whole.loudness()));
        speech.extend(spoken);
    }
    Ok((Levels { clips, voice: all_speech.loudness(), all_sound: all_sound.loudness(), speech }, player.damage))
}

/// Where someone speaks in the clip, in the mix's time. `voice_activity` keeps what has been found in each source.
fn speech_in(
    clip: &AudioClip,
    render: Render<'_>,
    voice_activity: &mut BTreeMap<usize, Vec<Span>>,
    job: &Job,
) -> Result<Vec<Span>> {
    let (media, rate) = (&render.sources[clip.source], render.plan.format.rate);
    if clip.is_muted || !media.has_sound() {
        return Ok(Vec::new());
    }
    let used = source_span(clip, rate);
    // Voice activity takes some noise for speech, so it counts only where the plan does not know.
    let spoken = match (&clip.speech, voice_activity.entry(clip.source)) {
        (Some(known), _) => known.clone(),
        (None, Entry::Occupied(found)) => AudioClip::spans_within(found.get(), used),
        (None, Entry::Vacant(new)) => {
            AudioClip::spans_within(new.insert(render.engine.analyze_audio(media, job)?.voice), used)
        }
    };
    let time = |seconds: f64| rate.time_of(clip.frames.start) + (seconds - used.start) / clip.speed;
    Ok(spoken.into_iter().map(|span| Span::new(time(span.start), time(span.end))).collect())
}

impl Levels {
    /// The decibels that bring a clip's voice to the common level, or keep its noise below the voices.
    fn voice_correction(&self, clip: usize) -> f64 {
        match (self.voice, self.clips[clip]) {
            (Some(common), (Some(voice), _)) => {
                (common - voice).clamp(-LARGEST_VOICE_CORRECTION, LARGEST_VOICE_CORRECTION)
            }
            (Some(common), (None, Some(whole))) => (common + LOUDEST_WORDLESS_CLIP - whole).min(0.0),
            _ => 0.0,
        }
    }

    /// The loudness that the music should have at this second.
    fn of_music(&self, time: f64, ducking: Ducking) -> f64 {
        let Some(voice) = self.voice else {
            return self.all_sound.map_or(LEADING_MUSIC_LUFS, |own| (own + 3.0).max(LEADING_MUSIC_LUFS));
        };
        let rise = (distance_to(&self.speech, time) / ducking.ramp_seconds).min(1.0);
        voice + ducking.under_speech + rise * (ducking.between_speech - ducking.under_speech)
    }
}

fn add(block: &mut [f32], other: &[f32], amplitude: f32) {
    block.iter_mut().zip(other).for_each(|(sample, other)| *sample += other * amplitude);
}

/// Seconds from `time` to the nearest of the spans, which are in order.
fn distance_to(spans: &[Span], time: f64) -> f64 {
    let next = spans.partition_point(|span| span.end < time);
    let near = spans[next.saturating_sub(1)..].iter().take(2);
    near.map(|span| (span.start - time).max(time - span.end).max(0.0)).fold(f64::INFINITY, f64::min)
}
