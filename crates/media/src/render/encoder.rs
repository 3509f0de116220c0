//! The FFmpeg calls that write a render's files.

use std::fs;
use std::path::{Path, PathBuf};

use clipwright_timeline::subtitles::FileFormat;
use clipwright_timeline::{Asset, Corner, Format};

use super::sound::Codec;
use super::{Container, MADE_WITH, Render, verify};
use crate::ffmpeg::Call;
use crate::{Error, Input, Job, Result};

const PICTURE_FILE: &str = "picture.mp4";
const MARK_FILE: &str = "mark.png";
/// A little more than a decoder starts before its first frame.
const SEEK_LEAD_SECONDS: f64 = 0.25;
/// A GIF counts in hundredths of a second, and each frame lasts 8 of them.
const GIF_RATE: f64 = 12.5;
/// The mark's largest size, as shares of the picture's shorter side.
const MARK_WIDTH: f64 = 0.26;
const MARK_HEIGHT: f64 = 0.14;

/// Encodes raw frames, with the text and the mark over them.
pub(super) fn picture(render: Render<'_>, format: Format, job: &Job) -> Result<Call> {
    let rate = format.rate;
    let encoder = render.engine.encoder.set_up(format, render.target.preset, job)?;
    let (mut call, graph) = drawing_over(render, format, "", job)?;
    // The check seeks to these places, and would otherwise decode up to ten seconds to reach each.
    let places = verify::compared(render.plan, format).into_iter().skip(1);
    let keys: Vec<_> =
        places.map(|frames| format!("{:.3}", rate.time_of(frames.start - 1) - SEEK_LEAD_SECONDS)).collect();
    if !keys.is_empty() {
        call = call.args(["-force_key_frames", &keys.join(",")]);
    }
    let colour = ["-color_range", "tv", "-color_primaries", "bt709", "-color_trc", "bt709", "-colorspace", "bt709"];
    Ok(encoder.encode(call, &graph).args(colour).args(["-map_metadata", "-1", PICTURE_FILE]))
}

/// A call that reads raw frames, and the filters that draw the text and the mark over them. `timing` comes first in these.
pub(super) fn drawing_over(render: Render<'_>, format: Format, timing: &str, job: &Job) -> Result<(Call, String)> {
    let Format { width, height, rate } = format;
    let call = Call::ffmpeg()?.works_in(render.folder).args(["-v", "warning", "-f", "rawvideo", "-pix_fmt", "yuv420p"]);
    let call =
        call.args(["-video_size", &format!("{width}x{height}"), "-framerate", &rate.to_string(), "-i", "pipe:0"]);
    let (mut call, burn) = render.text.burn(render.plan, call, render.folder)?;
    let mut graph =
        format!("[0]{timing}setsar=1,setparams=range=tv:color_primaries=bt709:color_trc=bt709:colorspace=bt709");
    if let Some((image, corner, opacity)) = render.plan.image_overlay() {
        write_mark(image, opacity, render, format, job)?;
        call = call.args(["-i", MARK_FILE]);
        graph += &overlay(format, corner);
    }
    graph.extend(burn.map(|filter| format!(",{filter}")));
    Ok((call, graph))
}

/// Puts the encoded picture, the encoded sound and any subtitle track in one file.
pub(super) fn mux(render: Render<'_>, sound: Option<Codec>, job: &Job) -> Result<PathBuf> {
    let Render { plan, text, target, folder, .. } = render;
    let container = if target.container == Container::Gif { Container::Mp4 } else { target.container };
    let picture = render.same_picture.map_or(folder.join(PICTURE_FILE), Path::to_owned);
    let files = [(target.has_picture.then_some(picture), 'v'), (sound.map(|codec| folder.join(codec.file())), 'a')];
    let (files, mut kinds): (Vec<_>, Vec<_>) = files.into_iter().filter_map(|(file, kind)| Some((file?, kind))).unzip();
    let mut call = files.iter().fold(Call::ffmpeg()?.works_in(folder), |call, file| call.input(file));
    if plan.has_subtitle_track && target.container.is_movie() && !text.cues.is_empty() {
        fs::write(folder.join("track.vtt"), text.file(FileFormat::Vtt)).map_err(Error::at(folder))?;
        let language = format!("language={}", text.language().unwrap_or("und"));
        call = call.args(["-f", "webvtt", "-i", "track.vtt", "-c:s", "mov_text", "-metadata:s:s", &language]);
        kinds.push('s');
    }
    for (input, kind) in kinds.into_iter().enumerate() {
        call = call.args(["-map", &format!("{input}:{kind}")]);
    }
    let name = format!("render.{}", container.extension());
    let fast_start =
        ["-movflags", "+faststart"].into_iter().filter(|_| container.is_movie() || container == Container::M4a);
    let large = ["-rf64", "auto"].into_iter().filter(|_| container == Container::Wav);
    call = call.args(["-c:v", "copy", "-c:a", "copy", "-metadata", &format!("comment={MADE_WITH}")]);
    call.args(fast_start.chain(large)).args([&name]).start(job)?.finish()?;
    Ok(folder.join(name))
}

/// Makes the GIF in two passes, so that the frames need not wait in memory for their palette.
pub(super) fn gif(render: Render<'_>, job: &Job) -> Result<PathBuf> {
    let start = || Ok::<_, Error>(Call::ffmpeg()?.works_in(render.folder).input(&render.folder.join(PICTURE_FILE)));
    let frames = format!("fps={GIF_RATE}:eof_action=pass,scale=in_color_matrix=bt709:in_range=tv,format=bgra");
    start()?.args(["-vf", &format!("{frames},palettegen"), "-update", "1", "palette.png"]).start(job)?.finish()?;
    let graph = format!("[0]{frames}[frames];[frames][1]paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle");
    start()?.args(["-i", "palette.png", "-filter_complex", &graph, "render.gif"]).start(job)?.finish()?;
    Ok(render.folder.join("render.gif"))
}

/// Writes the image at its size in the picture. Of a moving image it takes the first frame.
fn write_mark(image: &Asset, opacity: f64, render: Render<'_>, format: Format, job: &Job) -> Result<()> {
    let media = render.engine.open(&Input { path: image.path.clone(), digest: image.digest.clone() }, job)?;
    let unit = f64::from(format.width.min(format.height));
    let [width, height] = [MARK_WIDTH, MARK_HEIGHT].map(|share| (unit * share).round().max(2.0));
    let filters = format!(
        "scale={width}:{height}:force_original_aspect_ratio=decrease:force_divisible_by=2,format=rgba,colorchannelmixer=aa={opacity}"
    );
    let call = Call::ffmpeg()?.works_in(render.folder);
    let call = match media.photo {
        Some(photo) => photo.decode_as_it_is(call, &image.path, &filters),
        None => call.input(&image.path).args(["-vf", &filters, "-frames:v", "1"]),
    };
    call.args(["-update", "1", MARK_FILE]).start(job)?.finish()
}

/// Goes on from the picture's filters, with the second input as the mark.
fn overlay(format: Format, corner: Corner) -> String {
    let [top, side, bottom] = format.margins();
    let x = if matches!(corner, Corner::TopLeft | Corner::BottomLeft) {
        format!("{side:.0}")
    } else {
        format!("W-w-{side:.0}")
    };
    let y = if matches!(corner, Corner::TopLeft | Corner::TopRight) {
        format!("{top:.0}")
    } else {
        format!("H-h-{bottom:.0}")
    };
    format!(
        "[picture];[1:v]scale=out_color_matrix=bt709:out_range=tv,format=yuva420p[mark];[picture][mark]overlay={x}:{y}"
    )
}
