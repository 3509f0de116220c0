//! Encodes the sound: as it is for a plain edit, mastered for a new mix.

use std::path::Path;

use clipwright_timeline::{PUBLISHING_LUFS, Sequence};

use super::master::master;
use super::meter::Contour;
use super::voice::{self, Player, Run};
use super::{Damage, STEREO, mix};
use crate::ffmpeg::Call;
use crate::{Job, Media, MediaEngine, Result};

pub(super) const HIGHEST_TRUE_PEAK: f64 = -1.0;
/// Room noise that is quieter than this is not raised to the target.
const FAINTEST_AMBIENCE_LUFS: f64 = -45.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct Voicing {
    pub(super) codec: Codec,
    /// LUFS to master to, even if the sound is no new mix.
    pub(super) loudness: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Codec {
    Aac { kbps: u32, coder: &'static str },
    Mp3,
    Wav,
    Flac,
}

/// What the encoder was given, to check the result against.
pub(super) struct Fed {
    pub(super) codec: Codec,
    pub(super) contour: Contour,
    /// LUFS, if it was mastered.
    pub(super) target: Option<f64>,
    pub(super) damage: Vec<Damage>,
}

impl Codec {
    /// What it is written to, in the render's folder.
    pub(super) fn file(self) -> &'static str {
        match self {
            Self::Aac { .. } => "sound.m4a",
            Self::Mp3 => "sound.mp3",
            Self::Wav => "sound.wav",
            Self::Flac => "sound.flac",
        }
    }

    /// As FFmpeg reports it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Aac { .. } => "aac",
            Self::Mp3 => "mp3",
            Self::Wav => "pcm_s16le",
            Self::Flac => "flac",
        }
    }

    fn options(self) -> String {
        match self {
            // Noise substitution can turn a drum hit into a spike several decibels over the limiter.
            Self::Aac { kbps, coder } => format!("-c:a aac -aac_coder {coder} -aac_pns 0 -b:a {kbps}k"),
            Self::Mp3 => "-c:a libmp3lame -b:a 192k".to_owned(),
            Self::Wav => "-c:a pcm_s16le -rf64 auto".to_owned(),
            Self::Flac => "-c:a flac -sample_fmt s16".to_owned(),
        }
    }
}

/// `None` if the sequence has no sound.
pub(super) fn encode(
    engine: &MediaEngine,
    sequence: &Sequence,
    sources: &[Media],
    Voicing { codec, loudness: wanted }: Voicing,
    folder: &Path,
    job: &Job,
) -> Result<Option<Fed>> {
    if !sequence.has_sound() {
        return Ok(None);
    }
    if wanted.is_none() && sequence.loudness_target().is_none() {
        let (mut encoder, mut contour) = (encoder("pipe:0", "anull", codec, folder)?.start(job)?, Contour::default());
        let (runs, mut player) = (voice::runs(sequence), Player::new(engine, sequence, sources, job));
        let total = runs.last().map_or(0, Run::end);
        for run in &runs {
            player.play(run, |block, at| {
                voice::fade_ends(block, at, total, sequence);
                contour.add(block);
                encoder.feed(bytemuck::cast_slice(block))
            })?;
        }
        encoder.finish()?;
        return Ok(Some(Fed { codec, contour, target: None, damage: player.damage }));
    }
    let mix = mix::write(engine, sequence, sources, folder, job)?;
    let loudness = mix.loudness.filter(|loudness| mix.has_subject || *loudness > FAINTEST_AMBIENCE_LUFS);
    let target = wanted.or(sequence.loudness_target()).unwrap_or(PUBLISHING_LUFS);
    match loudness {
        Some(loudness) => master(loudness, target, codec, folder, job)?,
        None => encoder(mix::FILE, "anull", codec, folder)?.start(job)?.finish()?,
    }
    Ok(Some(Fed { codec, contour: mix.contour, target: loudness.map(|_| target), damage: mix.damage }))
}

pub(super) fn encoder(input: &str, graph: &str, codec: Codec, folder: &Path) -> Result<Call> {
    let raw = ["-f", "f32le", "-ar", &STEREO.rate.to_string(), "-ac", &STEREO.channels.to_string(), "-i", input];
    Ok(Call::ffmpeg()?
        .works_in(folder)
        .args(raw)
        .args(["-af", graph])
        .args(codec.options().split(' '))
        .args([codec.file()]))
}
