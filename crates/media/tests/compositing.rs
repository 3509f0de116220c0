//! The picture of a render: dissolves, held frames and fades.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod kit;

use std::process::Command;

use clipwright_media::footage::common_format;
use clipwright_media::render::{ExportTarget, Rendered, Text};
use clipwright_media::{Job, Media};
use clipwright_timeline::{Asset, Clip, Corner, Dissolve, Look, Mark, Preset, Sequence, Watermark};
use kit::Kit;

fn sequence_of(files: &[Media], clips: Vec<Clip>) -> Sequence {
    let format = common_format(files);
    Sequence { clips, ..Sequence::of(format, files.iter().map(|media| media.as_source(format.rate)).collect()) }
}

/// The mean luma of each frame of the render, which must pass its checks.
#[track_caller]
fn lumas(kit: &Kit, sequence: &Sequence) -> Vec<u8> {
    let (folder, text) = (tempfile::tempdir().unwrap(), Text::of(sequence).unwrap());
    let target = ExportTarget::new(sequence, Preset::Standard, None).unwrap();
    let Rendered { path, verdict, .. } =
        kit.engine().render(sequence, &text, target, None, folder.path(), &Job::unwatched()).unwrap();
    assert!(verdict.checks.iter().all(|check| check.passed), "{verdict:?}");
    let reduce = ["-vf", "scale=2:2:flags=area", "-f", "rawvideo", "-"];
    let frames = Command::new("ffmpeg").arg("-i").arg(path).args(reduce).output().unwrap().stdout;
    frames.into_iter().step_by(6).collect()
}

#[test]
fn layers_are_blended_by_their_opacity() {
    let kit = Kit::new();
    // Frame n has the luma 20 + 5n.
    let ramp = kit.ffmpeg("-f lavfi -i color=s=64x36:r=10:d=4,geq=20+5*N:128:128 -colorspace bt709 -qp 0 ramp.mp4");
    let mut sequence = sequence_of(&[ramp], [0..4, 6..8, 30..36, 10..16].map(|frames| Clip::new(0, frames)).into());
    sequence.clips[2].dissolve = Some(Dissolve { before: 0, after: 3, holds: true });
    sequence.clips[3].dissolve = Some(Dissolve { before: 1, after: 2, holds: false });
    sequence.effects.fade_out = 0.2;
    let (found, wanted) =
        (lumas(&kit, &sequence), [20, 25, 30, 35, 50, 55, 84, 115, 149, 185, 190, 163, 135, 108, 80, 85, 53, 16]);
    assert!(found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= 2), "{found:?}");
}

/// In the last dissolve of this render, a decoder that skips the loop filter drifts further than the check allows.
#[test]
fn a_render_with_every_kind_of_layer_passes_its_checks() {
    let kit = Kit::new();
    let files = [
        "-f lavfi -i testsrc2=480x270:25:d=9 -preset ultrafast a.mp4",
        "-f lavfi -i mandelbrot=320x240:30 -t 4 -preset ultrafast -pix_fmt yuv420p b.mp4",
        "-f lavfi -i smptebars=400x300 -frames:v 1 photo.png",
        "-f lavfi -i sine=d=1 sound.wav",
    ];
    let files = files.map(|arguments| kit.ffmpeg(arguments));
    let clips = [
        (0, 10..40, 1.0),
        (0, 50..70, 1.0),
        (0, 70..90, 1.0),
        (1, 5..80, 1.7),
        (2, 0..20, 1.0),
        (3, 0..15, 1.0),
        (0, 100..110, 0.5),
    ];
    let mut sequence =
        sequence_of(&files, clips.map(|(source, frames, speed)| Clip { speed, ..Clip::new(source, frames) }).into());
    sequence.clips = sequence.dissolved();
    (sequence.effects.fade_in, sequence.effects.fade_out, sequence.effects.look) = (1.3, 0.77, Look::Warm);
    let lut = kit.folder.path().join("lut.cube");
    std::fs::write(&lut, "LUT_1D_SIZE 2\n0.1 0 0\n1 0.9 0.8\n").unwrap();
    sequence.effects.lut = Some(Asset { path: lut, digest: "lut".to_owned() });
    let image = Asset { path: files[2].input.path.clone(), digest: files[2].input.digest.clone() };
    sequence.set_watermark(Some(Watermark { mark: Mark::Image(image), corner: Corner::BottomLeft }));
    assert_eq!(lumas(&kit, &sequence).len(), 169);
}
