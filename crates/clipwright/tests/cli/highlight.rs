//! The headline job.

use crate::workdir::{Workdir, corpus};

const LINES: [&str; 4] = [
    "Welcome to the mountain village.",
    "The village market sells wonderful bread.",
    "A river runs through the village.",
    "Finally we reached the top of the mountain.",
];
/// Black, out of focus and frozen, each under loud noise.
const SPOILED: [(f64, f64); 3] = [(0.0, 5.0), (22.0, 27.0), (44.0, 49.0)];

/// A minute with a line spoken at 8, 16, 33 and 53 s.
fn vlog(workdir: &Workdir) {
    let during = |(start, end): (f64, f64)| format!("enable=between(t\\,{start}\\,{end})");
    let [black, blurred, frozen] = SPOILED.map(during);
    let mut graph = format!(
        "testsrc2=640x360:25:d=60,hue=H=t/5,drawbox=c=black:t=fill:{black},gblur=sigma=9:{blurred}[moving];\
         smptebars=640x360:25:d=60[still];[moving][still]overlay={frozen};\
         anoisesrc=d=60:c=brown:a=0.6:seed=1,volume=between(t\\,0\\,5)+between(t\\,22\\,27)+between(t\\,44\\,49):eval=frame[noise];"
    );
    let mut inputs = String::new();
    for (index, (line, at)) in LINES.into_iter().zip([8000, 16_000, 33_000, 53_000]).enumerate() {
        workdir.say(&format!("{index}.wav"), line);
        inputs += &format!("-i {index}.wav ");
        graph += &format!("[{index}]adelay={at}:all=1[v{index}];");
    }
    workdir.ffmpeg(&format!(
        "{inputs} -filter_complex {graph}[noise][v0][v1][v2][v3]amix=5:normalize=0 -preset ultrafast vlog.mp4"
    ));
}

#[test]
fn a_vlog_becomes_a_subtitled_highlight_that_replays_without_it() {
    let workdir = Workdir::new();
    vlog(&workdir);
    let ran = workdir.run(&[
        "run",
        "Cut this into a 15-second highlight with subtitles and upbeat music",
        "vlog.mp4",
        "-o",
        "cut.mp4",
        "--json",
    ]);
    let report = ran.json();
    assert_eq!((ran.code, &report["status"]), (Some(0), &"completed".into()), "{ran:?}");
    let kinds: Vec<_> =
        report["artifacts"].as_array().unwrap().iter().map(|artifact| artifact["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["video", "subtitles", "timeline", "music"]);

    let (loudness, peak) = workdir.loudness("cut.mp4");
    assert!((workdir.seconds("cut.mp4") - 15.0).abs() <= 0.5 && (loudness + 14.0).abs() <= 1.0 && peak <= -1.0);
    let ranges = workdir.ranges("cut.otio");
    for (start, end) in &ranges {
        assert!(SPOILED.iter().all(|(from, to)| end <= from || start >= to), "{ranges:?}");
    }
    let (srt, reply) = (
        workdir.read("cut.srt").replace('\n', " ").replace(',', "").to_lowercase(),
        report["output"].as_str().unwrap(),
    );
    let whole_lines = LINES.iter().filter(|line| srt.contains(line.to_lowercase().trim_end_matches('.'))).count();
    assert!(whole_lines >= 3, "{srt}");
    for part in [
        "a whole thought",
        "(black)",
        "(out of focus)",
        "composed a royalty-free upbeat bed",
        &format!("\n{}. ", ranges.len()),
    ] {
        assert!(reply.contains(part), "{reply}");
    }

    // A follow-up needs no file, and the picture that it leaves out shows that the subtitles were drawn.
    let session = report["session_id"].as_str().unwrap();
    let reply = workdir.ok(&["run", "去掉字幕", "--continue", "-o", "plain.mp4"]);
    assert!(reply.starts_with("改好了") && !workdir.path("plain.srt").exists(), "{reply}");
    assert_eq!(workdir.ranges("plain.otio"), ranges);
    let [with, without] = ["cut.mp4", "plain.mp4"].map(|name| workdir.greys(name, "fps=2,crop=iw:ih/4:0:3*ih/4"));
    assert!(with.iter().zip(&without).filter(|(a, b)| a.abs_diff(**b) > 60).count() > 5000);

    workdir.ok(&["run", "keep the first second", "vlog.mp4", "-o", "cut.mp4", "--overwrite"]);
    assert!(!workdir.path("cut.srt").exists(), "the subtitles of the replaced render go with it");

    std::fs::remove_file(workdir.path("vlog.mp4")).unwrap();
    let replayed = workdir.command(&["replay", session]).env("PATH", "").output().unwrap();
    assert!(
        replayed.status.success() && String::from_utf8_lossy(&replayed.stdout).contains("identical (2 turn(s)"),
        "{replayed:?}"
    );
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn mandarin_gets_simplified_subtitles_and_the_library_track_that_fits() {
    let workdir = Workdir::new();
    workdir.ffmpeg(&format!(
        "-f lavfi -i testsrc2=360x640:25 -i {} -t 45 -preset ultrafast vlog.mp4",
        corpus("speech/zh-aishell-speaker-0150.flac")
    ));
    let reply = workdir.ok(&[
        "run",
        "剪成15秒的精华版，加上字幕和轻快的背景音乐",
        "vlog.mp4",
        "--music",
        &corpus("music"),
        "-o",
        "cut.mp4",
    ]);
    assert!(reply.contains("音乐：upbeat-") && (workdir.seconds("cut.mp4") - 15.0).abs() <= 0.5, "{reply}");
    let truth = std::fs::read_to_string(corpus("speech/zh-aishell-speaker-0150.txt")).unwrap();
    let written: Vec<_> =
        workdir.read("cut.srt").chars().filter(|character| ('\u{4e00}'..='\u{9fff}').contains(character)).collect();
    let right = written.iter().filter(|character| truth.contains(**character)).count();
    assert!(written.len() >= 20 && right * 10 >= written.len() * 9, "{}", workdir.read("cut.srt"));
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn a_brief_quiet_remark_at_the_end_is_subtitled() {
    let (workdir, speech) = (Workdir::new(), corpus("speech/en-spontaneous-fillers-1.wav"));
    workdir.ffmpeg(&format!("-f lavfi -i testsrc2=320x180:10 -i {speech} -shortest talk.mp4"));
    workdir.ok(&["run", "keep everything after 0:19 and add subtitles", "talk.mp4", "-o", "cut.mp4"]);
    assert!(workdir.read("cut.srt").contains("that should be all"), "{}", workdir.read("cut.srt"));
}
