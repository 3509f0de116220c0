//! Each check is shown a render that was spoiled in its way.

use std::process::Command;

use clipwright_timeline::plan::compile;
use clipwright_timeline::selection::Reason;
use clipwright_timeline::{Clip, Preset, Sequence, Source};

use super::*;
use crate::render::{ExportTarget, Render, Text};
use crate::speech::SpeechSettings;
use crate::{MediaEngine, Settings};

fn ffmpeg(folder: &Path, arguments: &str) {
    let mut command = Command::new("ffmpeg");
    assert!(
        command.args(["-v", "error", "-y"]).args(arguments.split(' ')).current_dir(folder).status().unwrap().success()
    );
}

/// Renders these frames of a video whose seconds 6 to 7 are black and whose seconds 8 to 12 stand still, as if they had
/// been chosen, and returns the checks that fail after each way of spoiling the file.
fn failures(frames: Range<i64>, gain: f64, spoilers: &[&str]) -> Vec<Vec<String>> {
    let (folder, job) = (tempfile::tempdir().unwrap(), Job::unwatched());
    let folder = folder.path();
    let picture =
        "testsrc2=320x180:25:d=8,drawbox=c=black:t=fill:enable=between(t\\,6\\,7),tpad=stop=100:stop_mode=clone";
    let sound = "aevalsrc=0.2*sin(2764*t)*lt(mod(t*t\\,0.9)\\,0.5):d=12";
    ffmpeg(folder, &format!("-f lavfi -i {picture} -f lavfi -i {sound} -preset ultrafast -qp 0 source.mp4"));
    let source = Source {
        path: folder.join("source.mp4"),
        digest: "source".to_owned(),
        frames: 300,
        has_sound: true,
        ..Source::default()
    };
    let mut sequence = Sequence::of(Format { width: 320, height: 180, rate: Rate::new(25, 1) }, vec![source]);
    sequence.clips = vec![Clip { gain, ..Clip::new(0, frames) }.chosen_for(vec![Reason::Motion])];
    sequence.audio.loudness = Some(-14.0);
    let engine = MediaEngine::new(Settings { analyses: folder.join("analyses"), speech: SpeechSettings::default() });
    let sources = &[engine.open_source(&sequence.sources[0], &job).unwrap()];
    let target = ExportTarget::new(&sequence, Preset::Standard, None).unwrap();
    let text = &Text::of(&sequence).unwrap();
    let plan = &text.plan(&sequence);
    let render = Render { engine: &engine, plan, text, sources, target, folder, same_picture: None };
    let encoded = Encoded { path: folder.join("spoiled.mp4"), ..render.encode(&job).unwrap() };
    let failed = |spoiler: &&str| {
        ffmpeg(folder, &format!("-i render.mp4 {spoiler} spoiled.mp4"));
        let verdict = check(&encoded, plan, &job).unwrap();
        verdict.checks.into_iter().filter(|check| !check.passed).map(|check| check.name).collect()
    };
    spoilers.iter().map(failed).collect()
}

#[test]
fn each_fault_fails_its_own_check() {
    let cases: [(&str, &[&str]); 7] = [
        ("-c copy", &[]),
        ("-c:a copy -vf scale=160:90", &["format"]),
        ("-c copy -t 3", &["length"]),
        ("-c:v copy -af volume=-3dB -t 5", &["loudness"]),
        ("-c:v copy -af adelay=80:all=1 -t 5", &["sync"]),
        ("-c:a copy -vf drawbox=c=black:t=fill:enable=between(t\\,2\\,2.5)", &["picture"]),
        ("-c:a copy -vf trim=end=1,tpad=stop=100:stop_mode=clone", &["picture"]),
    ];
    assert_eq!(failures(0..125, 0.0, &cases.map(|(spoiler, _)| spoiler)), cases.map(|(_, failed)| failed));
}

#[test]
fn the_loudness_check_expects_the_users_gain() {
    let spoilers = ["-c copy", "-c:v copy -af volume=8dB -t 5"];
    assert_eq!(failures(0..125, -8.0, &spoilers), [&[][..], &["loudness"]]);
}

#[test]
fn choosing_black_or_frozen_footage_is_a_fault() {
    assert_eq!(failures(125..190, 0.0, &["-c copy"]), [["picture"]]);
    assert_eq!(failures(190..300, 0.0, &["-c copy"]), [["picture"]]);
}

#[test]
fn a_large_picture_is_decoded_in_places_that_were_looked_at_and_that_include_both_ends() {
    let compared_in = |width: u32, seconds: i64| {
        let format = Format { width, height: width * 9 / 16, rate: Rate::new(30, 1) };
        let plan = compile(&Sequence::of(format, vec![Source { frames: 30 * seconds, ..Source::default() }]));
        let (places, kept) = (compared(&plan, format), stretches(&plan));
        assert!(places.iter().all(|it| kept.iter().any(|kept| kept.start <= it.start && it.end <= kept.end)));
        places.into_iter().map(|place| (place.start, place.end)).collect::<Vec<_>>()
    };
    assert_eq!(compared_in(320, 30), [(0, 900)]);
    assert_eq!(compared_in(3840, 5), [(0, 150)]);
    assert_eq!(compared_in(1920, 30), [(0, 30), (435, 465), (870, 900)]);
    assert_eq!(compared_in(1920, 600).len(), 8);
}
