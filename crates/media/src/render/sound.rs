//! Encodes the sound: as it is for a plain edit, mastered for a new mix.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use clipwright_timeline::plan::AudioGraph;

use super::gain::{ClipGains, fade_ends, sample_range};
use super::master::Mastering;
use super::meter::Contour;
use super::voice::Player;
use super::{Damage, Render, STEREO, mix};
use crate::ffmpeg::Call;
use crate::{Error, Job, Result};

pub(super) const HIGHEST_TRUE_PEAK: f64 = -1.0;
/// Room noise that is quieter than this is not raised to the target.
const FAINTEST_AMBIENCE_LUFS: f64 = -45.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct AudioEncoding {
    pub(super) codec: Codec,
    /// The LUFS to master to, even if the sound is no new mix.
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
pub(super) struct EncodedSound {
    pub(super) codec: Codec,
    pub(super) contour: Contour,
    pub(super) level: Level,
    pub(super) damage: Vec<Damage>,
}

/// What was done to the level of the whole sound.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Level {
    Unchanged,
    /// Only the true peak was held down.
    Limited,
    /// The sound was limited and should have this loudness, in LUFS.
    Mastered(f64),
}

impl Codec {
    /// The file that the sound is written to, in the render's folder.
    pub(super) fn file(self) -> &'static str {
        match self {
            Self::Aac { .. } => "sound.m4a",
            Self::Mp3 => "sound.mp3",
            Self::Wav => "sound.wav",
            Self::Flac => "sound.flac",
        }
    }

    /// The codec's name as FFmpeg reports it.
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

pub(super) fn encode(
    render: Render<'_>,
    graph: &AudioGraph,
    encoding: AudioEncoding,
    job: &Job,
) -> Result<EncodedSound> {
    let (codec, folder) = (encoding.codec, render.folder);
    let mastering = Mastering { codec, folder, job };
    let is_raised = graph.amplitudes().any(|amplitude| amplitude > 1.0);
    let Some(target) = encoding.loudness.or(graph.loudness) else {
        return if is_raised {
            encode_raised(render, graph, &mastering)
        } else {
            encode_plain(render, graph, codec, job)
        };
    };
    let mix = mix::write(render, graph, job)?;
    let loudness = mix.loudness.filter(|loudness| mix.has_subject || *loudness > FAINTEST_AMBIENCE_LUFS);
    let level = match loudness {
        Some(loudness) => Level::Mastered(mastering.master(mix.reference, loudness, target)?),
        None if is_raised => mastering.limit().map(|()| Level::Limited)?,
        None => encoder(mix::FILE, "anull", codec, folder)?.start(job)?.finish().map(|()| Level::Unchanged)?,
    };
    Ok(EncodedSound { codec, contour: mix.contour, level, damage: mix.damage })
}

/// Streams a plain edit to the encoder.
fn encode_plain(render: Render<'_>, graph: &AudioGraph, codec: Codec, job: &Job) -> Result<EncodedSound> {
    let mut encoder = encoder("pipe:0", "anull", codec, render.folder)?.start(job)?;
    let (contour, damage) = play_plain(render, graph, job, |bytes| encoder.feed(bytes))?;
    encoder.finish()?;
    Ok(EncodedSound { codec, contour, level: Level::Unchanged, damage })
}

/// A plain edit with a raised gain goes through a file, since limiting it can take several attempts.
fn encode_raised(render: Render<'_>, graph: &AudioGraph, mastering: &Mastering<'_>) -> Result<EncodedSound> {
    let path = render.folder.join(mix::FILE);
    let io_error = Error::at(&path);
    let mut file = BufWriter::new(File::create(&path).map_err(&io_error)?);
    let (contour, damage) = play_plain(render, graph, mastering.job, |bytes| file.write_all(bytes).map_err(&io_error))?;
    file.flush().map_err(&io_error)?;
    mastering.limit()?;
    Ok(EncodedSound { codec: mastering.codec, contour, level: Level::Limited, damage })
}

/// Hands the clips to `take` as raw samples, with their gains and the fades.
fn play_plain(
    render: Render<'_>,
    graph: &AudioGraph,
    job: &Job,
    mut take: impl FnMut(&[u8]) -> Result<()>,
) -> Result<(Contour, Vec<Damage>)> {
    let rate = render.plan.format.rate;
    let (gains, total) = (ClipGains::of(graph, rate), sample_range(&(0..render.plan.frames), rate).end);
    let (mut player, mut contour) = (Player::new(render, graph, job), Contour::default());
    for clip in &graph.clips {
        player.play(clip, |block, at| {
            gains.apply(block, at);
            fade_ends(block, at, total, graph);
            contour.add(block);
            take(bytemuck::cast_slice(block))
        })?;
    }
    Ok((contour, player.damage))
}

pub(super) fn encoder(input: &str, graph: &str, codec: Codec, folder: &Path) -> Result<Call> {
    Ok(filtered(input, graph, folder)?.args(codec.options().split(' ')).args([codec.file()]))
}

/// A call that runs raw samples through the filter graph, and still needs its output.
pub(super) fn filtered(input: &str, graph: &str, folder: &Path) -> Result<Call> {
    let raw = ["-f", "f32le", "-ar", &STEREO.rate.to_string(), "-ac", &STEREO.channels.to_string(), "-i", input];
    Ok(Call::ffmpeg()?.works_in(folder).args(raw).args(["-af", graph]))
}
