//! Presets and kinds of file.

use std::fs;

use crate::workdir::Workdir;

/// Each stream's codec, and its size if it has one.
fn streams(workdir: &Workdir, name: &str) -> String {
    let describe = |stream: &serde_json::Value| {
        let size = stream["width"].as_u64().map(|width| format!(" {width}x{}", stream["height"]));
        format!("{}{}", stream["codec_name"].as_str().unwrap(), size.unwrap_or_default())
    };
    workdir.probe(name)["streams"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>().join(", ")
}

#[test]
fn each_preset_writes_its_kind_of_file() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i testsrc2=960x540:10:d=2 -f lavfi -i sine=d=2 -preset ultrafast clip.mp4");
    for (index, (request, extension, expected, loudness)) in [
        ("export it for YouTube", "mp4", "h264 960x540, aac", Some(-14.0)),
        ("发抖音", "mp4", "h264 1080x1920, aac", Some(-14.0)),
        ("导出成B站的格式", "mp4", "h264 960x540, aac", Some(-14.0)),
        ("export as a podcast", "mp3", "mp3", Some(-16.0)),
        ("只要音频", "m4a", "aac", None),
        ("make a GIF", "gif", "gif 480x270", None),
        ("give me a quick preview", "mp4", "h264 640x360, aac", None),
    ]
    .into_iter()
    .enumerate()
    {
        workdir.ok(&["run", request, "clip.mp4", "-o", &format!("{index}/")]);
        let files = workdir.list(&index.to_string());
        assert!(
            files.len() == 2 && files[0].ends_with(extension) && files[1].ends_with(".otio"),
            "{request}: {files:?}"
        );
        let file = format!("{index}/{}", files[0]);
        assert_eq!(streams(&workdir, &file), expected, "{request}");
        assert!((workdir.seconds(&file) - 2.0).abs() < 0.09, "{request}");
        assert!(loudness.is_none_or(|target| (workdir.loudness(&file).0 - target).abs() <= 1.0), "{request}");
    }
}

#[test]
fn the_name_of_the_output_chooses_its_kind() {
    let workdir = Workdir::with_card();
    for (name, expected) in
        [("a.MOV", "h264 320x180, aac"), ("b.gif", "gif 320x180"), ("c.wav", "pcm_s16le"), ("d.flac", "flac")]
    {
        workdir.ok(&["run", "keep 1s to 3s", "card.mp4", "-o", name]);
        assert_eq!(streams(&workdir, name), expected);
    }
    workdir.ok(&["run", "keep 1s to 3s", "card.mp4", "-o", "only/e.fcpxml"]);
    assert_eq!(workdir.list("only"), ["e.fcpxml", "e.otio"]);
    workdir.run(&["run", "keep 1s to 3s", "card.mp4", "-o", "f.doc"]).refused(2, &["f.doc", ".mp4", ".wav"]);
}

#[test]
fn a_recording_with_no_picture_stays_one() {
    let workdir = Workdir::new();
    workdir.card("30", 6, "-map 1 voice.wav");
    workdir.ok(&["run", "remove the first 2 seconds", "voice.wav"]);
    let file = format!("output/{}", workdir.list("output")[0]);
    assert_eq!((streams(&workdir, &file), workdir.seconds(&file)), ("aac".to_owned(), 4.0));
    workdir.run(&["run", "make a GIF", "voice.wav"]).refused(2, &["no picture"]);
    workdir.card("30", 2, "-map 0 mute.mp4");
    workdir.run(&["run", "export as a podcast", "mute.mp4"]).refused(2, &["no sound"]);
}

#[test]
fn after_100_cuts_sound_and_subtitles_are_with_the_picture() {
    let workdir = Workdir::new();
    workdir.card("30000/1001", 101, "-s 160x90 -preset ultrafast card.mp4");
    let cue = |second: u32| {
        let stamp = format!("00:{:02}:{:02}", second / 60, second % 60);
        format!("{second}\n{stamp},000 --> {stamp},400\nBeep {second}\n\n")
    };
    fs::write(workdir.path("card.srt"), (1..=100).map(cue).collect::<String>()).unwrap();
    let gaps: Vec<_> = (0..100).map(|second| format!("{second}.61s to {second}.74s")).collect();
    let request = format!("remove {}, and add the subtitles as a track", gaps.join(" and "));
    workdir.ok(&["run", &request, "card.mp4", "card.srt", "-o", "cut.mp4"]);

    assert_eq!(
        (workdir.ranges("cut.otio").len(), streams(&workdir, "cut.mp4").as_str()),
        (101, "h264 160x90, aac, mov_text")
    );
    let (flashes, beeps) = workdir.marks("cut.mp4");
    let track = String::from_utf8(workdir.ffmpeg("-i cut.mp4 -map 0:s -f srt -").stdout).unwrap();
    let last_cue = track.trim_end().lines().rev().take(2).collect::<Vec<_>>();
    let shown = 60.0 + last_cue[1][6..12].replace(',', ".").parse::<f64>().unwrap();
    assert!(
        flashes.len() == 100 && beeps.len() == 100 && last_cue[0] == "Beep 100",
        "{flashes:?} {beeps:?} {last_cue:?}"
    );
    assert!(
        (flashes[99] - beeps[99]).abs() <= 0.045 && (flashes[99] - shown).abs() <= 0.045,
        "{} {} {shown}",
        flashes[99],
        beeps[99]
    );
}

#[test]
fn a_change_of_music_encodes_no_picture_unless_the_earlier_video_has_changed() {
    let workdir = Workdir::with_card();
    let encodes_picture = |args: &[&str]| {
        let (ffmpeg, bin) = (which::which("ffmpeg").unwrap(), workdir.path("bin"));
        let refusing =
            format!("#!/bin/sh\ncase \"$*\" in *libx264*) exit 1;; esac\nexec {} \"$@\"\n", ffmpeg.display());
        fs::create_dir_all(&bin).unwrap();
        fs::write(bin.join("ffmpeg"), refusing).unwrap();
        fs::set_permissions(bin.join("ffmpeg"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
        !workdir
            .command(&[&["run", "--session", "s"], args].concat())
            .env("PATH", path)
            .output()
            .unwrap()
            .status
            .success()
    };
    workdir.ok(&["run", "a 4-second highlight with upbeat music", "card.mp4", "--session", "s", "-o", "a.mp4"]);
    assert!(!encodes_picture(&["use calm music instead", "-o", "b.mp4"]));
    let stream = |name: &str, kind: &str| workdir.ffmpeg(&format!("-i {name} -map 0:{kind} -c copy -f md5 -")).stdout;
    assert_eq!((stream("a.mp4", "v"), workdir.ranges("a.otio")), (stream("b.mp4", "v"), workdir.ranges("b.otio")));
    assert_ne!(stream("a.mp4", "a"), stream("b.mp4", "a"));

    assert!(!encodes_picture(&["export it", "-o", "b.mp4", "--overwrite"]));
    assert!(encodes_picture(&["make it black and white", "-o", "c.mp4"]));
    workdir.card("30", 4, "b.mp4");
    assert!(encodes_picture(&["no music", "-o", "d.mp4"]));
}

#[test]
fn a_highlight_keeps_its_cuts_without_its_track_and_prefers_them_at_a_new_length() {
    let workdir = Workdir::with_card();
    workdir.ffmpeg("-f lavfi -i aevalsrc=sin(900*t)*exp(-20*mod(t\\,0.55)):d=20 old.wav");
    workdir.ok(&["run", "a 4-second highlight", "card.mp4", "--music", "old.wav", "--session", "s", "-o", "a.mp4"]);
    fs::remove_file(workdir.path("old.wav")).unwrap();
    workdir.ok(&["run", "no music", "--session", "s", "-o", "b.mp4"]);
    assert_eq!(workdir.ranges("a.otio"), workdir.ranges("b.otio"));

    let report = workdir.run(&["run", "make it 3 seconds", "--session", "s", "-o", "c.mp4", "--json"]).json();
    let seen = workdir.ranges("b.otio");
    let was_seen = |(start, end): &(f64, f64)| seen.iter().any(|(from, to)| from - 1e-3 <= *start && *end <= to + 1e-3);
    assert!(workdir.ranges("c.otio").iter().all(was_seen), "{report}");
    assert!(!report["output"].as_str().unwrap().contains("model"), "{report}");
}

#[test]
fn doctor_checks_the_agent_file_and_a_run_names_an_encoder_that_cannot_work() {
    let workdir = Workdir::with_card();
    workdir.run(&["doctor", "--config", "absent.yaml"]).refused(2, &["absent.yaml"]);
    let elsewhere = if cfg!(target_os = "macos") { "vaapi" } else { "videotoolbox" };
    assert!(workdir.run(&["doctor", "--encoder", elsewhere]).out.contains(&format!("MISSING {elsewhere}")));
    let ran = workdir.run(&["run", "keep the first 2 seconds", "card.mp4", "--encoder", elsewhere, "-o", "cut.mp4"]);
    ran.refused(1, &[elsewhere, "choose x264"]);
    assert!(!workdir.path("cut.mp4").exists());
}
