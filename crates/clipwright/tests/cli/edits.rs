//! Plain requests: trims, joins and music.

use crate::workdir::Workdir;

#[track_caller]
pub fn assert_marks(workdir: &Workdir, name: &str, expected: &[f64], tolerance: f64) {
    let (flashes, beeps) = workdir.marks(name);
    assert!(flashes.len() == expected.len() && beeps.len() == expected.len(), "{name}: {flashes:?} {beeps:?}");
    for ((flash, beep), expected) in flashes.iter().zip(&beeps).zip(expected) {
        assert!(
            (flash - expected).abs() <= tolerance && (flash - beep).abs() <= 0.045,
            "{name}: {flashes:?} {beeps:?}"
        );
    }
}

#[test]
fn a_trim_is_exact_leaves_levels_alone_and_drops_the_location() {
    let workdir = Workdir::new();
    let name = "我的 vlog [1]: it's, done;.MP4";
    workdir.card("30", 12, "-ac 2 -metadata location=+10.0000+020.0000/ card.mp4");
    let (before, _) = workdir.loudness("card.mp4");
    std::fs::rename(workdir.path("card.mp4"), workdir.path(name)).unwrap();
    workdir.ok(&["run", "keep 00:03.5 to 00:07.5", name, "-o", "out/cut.mp4"]);

    assert_eq!(workdir.list("out"), ["cut.mp4", "cut.otio"]);
    assert_eq!((workdir.seconds("out/cut.mp4"), workdir.ranges("out/cut.otio")), (4.0, vec![(3.5, 7.5)]));
    assert_marks(&workdir, "out/cut.mp4", &[0.5, 1.5, 2.5, 3.5], 0.006);
    assert!((workdir.loudness("out/cut.mp4").0 - before).abs() < 0.7);
    let probe = workdir.probe("out/cut.mp4");
    let video = &probe["streams"][0];
    let form = ["codec_name", "profile", "pix_fmt", "color_space", "sample_aspect_ratio"]
        .map(|field| video[field].as_str().unwrap());
    assert_eq!(form, ["h264", "High", "yuv420p", "bt709", "1:1"]);
    assert!(!probe.to_string().contains("+10.0000"));
    let bytes = std::fs::read(workdir.path("out/cut.mp4")).unwrap();
    let place = |atom: &[u8]| bytes.windows(4).position(|window| window == atom);
    assert!(place(b"moov") < place(b"mdat"), "it starts playing before it has all arrived");
}

#[test]
fn sound_stays_with_the_picture_after_many_cuts() {
    let workdir = Workdir::new();
    workdir.card("30000/1001", 30, "card.mp4");
    let ranges: Vec<_> = (0..25).map(|second| format!("{second}.7s to {}.4s", second + 1)).collect();
    workdir.ok(&["run", &format!("keep {}", ranges.join(" and ")), "card.mp4", "-o", "cut.mp4"]);
    assert_marks(&workdir, "cut.mp4", &(0..25).map(|index| 0.3 + 0.7 * f64::from(index)).collect::<Vec<_>>(), 0.1);
    assert_eq!(workdir.probe("cut.mp4")["streams"][0]["r_frame_rate"], "30000/1001");
}

#[test]
fn unlike_videos_join_in_the_order_named_with_a_dissolve() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i color=black:320x180:25:d=2 -f lavfi -i sine=d=2 dark.mp4");
    workdir.ffmpeg("-f lavfi -i color=white:200x400:60:d=2 light.mp4");
    workdir.ok(&["run", "join dark.mp4 and light.mp4 with transitions", "light.mp4", "dark.mp4", "-o", "cut.mp4"]);
    let middle = workdir.greys("cut.mp4", "crop=20:20,scale=1:1");
    assert_eq!((middle.len(), middle[49], middle[60]), (100, 0, 255));
    assert!(middle[49..59].is_sorted() && (80..180).contains(&middle[53]), "{middle:?}");
    assert_eq!(workdir.greys("cut.mp4", "crop=20:20:0:80,scale=1:1")[90], 0, "the upright video keeps its shape");
}

#[test]
fn music_dips_under_speech_and_ends_with_the_picture() {
    let workdir = Workdir::new();
    workdir
        .say("voice.wav", "We walked along the river all morning, and then we climbed the hill behind the old town.");
    workdir.ffmpeg("-f lavfi -i testsrc2=320x180:25:d=14 -i voice.wav -af lowpass=3000,lowpass=3000,adelay=4000:all=1,apad -shortest talk.mp4");
    // Far above the voice, so that each can be measured alone; shorter than the video, so that it must repeat.
    workdir.ffmpeg("-f lavfi -i sine=7000:d=6 whistle.wav");
    let reply = workdir.ok(&["run", "加点音乐", "talk.mp4", "--music", "whistle.wav", "-o", "cut.mp4"]);
    assert!(reply.contains("音乐：whistle.wav"), "{reply}");

    let (loudness, peak) = workdir.loudness("cut.mp4");
    assert!((loudness + 14.0).abs() <= 1.0 && peak <= -1.0, "{loudness} {peak}");
    let alone = |name: &str, filter: &str, from: f64, seconds: f64| {
        workdir.ffmpeg(&format!(
            "-i cut.mp4 -vn -af {filter},{filter},{filter},{filter} -ss {from} -t {seconds} {name}.wav"
        ));
        workdir.loudness(&format!("{name}.wav")).0
    };
    let voice = alone("voice", "lowpass=5000", 4.2, 4.5);
    // The filters take about 1.6 dB of the whistle.
    let [before, under, after] = [(1.0, 2.0), (4.2, 4.5), (11.0, 1.0)]
        .map(|(from, seconds)| alone("music", "highpass=4000", from, seconds) + 1.6);
    assert!((17.5..=20.5).contains(&(voice - under)), "voice {voice}, music {under}");
    assert!(before - under > 10.0 && after - under > 10.0, "{before} {under} {after}");
    let levels = workdir.levels("cut.mp4", "anull");
    assert!(levels[14 * 200 - 3] < levels[12 * 200] - 25.0);
}

#[test]
fn silent_footage_gets_composed_music_and_no_subtitles() {
    let workdir = Workdir::new();
    workdir.card("30", 5, "-map 0 mute.mp4");
    let reply = workdir.ok(&["run", "add subtitles and some calm music", "mute.mp4"]);
    assert!(reply.contains("nobody speaks") && reply.contains("composed a royalty-free calm bed"), "{reply}");
    let files = workdir.list("output");
    let stem = files[0].strip_suffix(".mp4").unwrap();
    assert_eq!(files, ["mp4", "music.wav", "otio"].map(|extension| format!("{stem}.{extension}")));
    assert!(workdir.read(&format!("output/{stem}.otio")).contains(&format!("/output/{stem}.music.wav")));
    assert!((workdir.loudness(&format!("output/{stem}.mp4")).0 + 14.0).abs() <= 1.0);
}

#[test]
fn a_source_that_is_too_short_is_not_padded() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i testsrc2=320x180:25:d=6 short.mp4");
    let reply = workdir.ok(&["run", "a 30 second highlight", "short.mp4", "-o", "cut.mp4"]);
    assert!(reply.contains("only 6.0 s of usable footage"), "{reply}");
    assert_eq!(workdir.seconds("cut.mp4"), 6.0);
}
