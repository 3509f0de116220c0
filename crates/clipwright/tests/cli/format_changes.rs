//! Recordings of broadcasts, calls and streams, whose sound or picture changes its format in mid-file.

use std::fs;

use crate::edits::assert_marks;
use crate::inputs::size_of;
use crate::workdir::Workdir;

/// `joined.ts`: three seconds of the card for each of these sets of options.
fn joined(parts: &[&str]) -> Workdir {
    let (workdir, mut all) = (Workdir::new(), Vec::new());
    for (index, options) in parts.iter().enumerate() {
        let start = 10 + 3 * index;
        workdir.card("25", 3, &format!("-c:v libx264 -bf 0 -c:a ac3 {options} -output_ts_offset {start} part.ts"));
        all.extend(fs::read(workdir.path("part.ts")).unwrap());
    }
    fs::write(workdir.path("joined.ts"), all).unwrap();
    workdir
}

const MARKS: [f64; 8] = [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5];

#[test]
fn sound_that_changes_its_channels_or_its_rate_stays_in_step() {
    for parts in [["-ac 2", "-af pan=5.1|FC=2*c0", "-ac 1"], ["-ac 1 -ar 44100", "-af pan=stereo|c1=2*c0", "-ar 32000"]]
    {
        let workdir = joined(&parts);
        workdir.ok(&["run", "keep 0.5s to 8.5s", "joined.ts", "-o", "cut.mp4"]);
        assert_marks(&workdir, "cut.mp4", &MARKS, 0.045);
    }
}

#[test]
fn a_part_of_another_shape_gets_bars() {
    // As a broadcast turns to 4:3, by the shape of its pixels alone; then upright, and then smaller.
    let workdir = joined(&["", "-vf setsar=3/4", "-vf scale=102:180,setsar=1", "-s 160x90"]);
    workdir.ok(&["run", "keep 0.5s to 11.5s, and make it black and white", "joined.ts", "-o", "cut.mp4"]);
    assert_eq!((size_of(&workdir, "cut.mp4"), workdir.seconds("cut.mp4")), ((320, 180), 11.0));
    let shown_width = |name: &str, second: f64| {
        let row = workdir.greys(name, &format!("select=gte(t\\,{second})*isnan(prev_selected_t),crop=iw:2"));
        row.iter().filter(|grey| **grey > 32).count() / 2
    };
    for (second, width) in [(1.0, 320), (4.0, 240), (7.0, 102), (10.0, 320)] {
        assert!(
            shown_width("cut.mp4", second).abs_diff(width) <= 2,
            "at {second} s: {}",
            shown_width("cut.mp4", second)
        );
    }
    // The frame before each change may be shown one frame early.
    let greys = workdir.greys("cut.mp4", "crop=16:16,scale=1:1");
    let flashes: Vec<_> = (1..greys.len()).filter(|frame| greys[*frame] > 160 && greys[frame - 1] < 160).collect();
    assert!(flashes.len() == 11 && flashes.iter().all(|frame| (11..=12).contains(&(frame % 25))), "{flashes:?}");

    // The upright part is then just what an upright frame shows.
    workdir.ok(&["run", "keep 5.5s to 8.5s and make it vertical", "joined.ts", "-o", "upright.mp4"]);
    let (width, _) = size_of(&workdir, "upright.mp4");
    assert_eq!(shown_width("upright.mp4", 2.0), width as usize);
}

#[test]
fn a_platform_gets_at_most_60_frames_a_second_and_slow_motion_keeps_every_frame() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i color=s=64x36:r=240:d=1,geq=lum=16+mod(N*7\\,200):cb=128:cr=128 -qp 0 fast.mp4");
    workdir.ok(&["run", "0.25x speed, for YouTube", "fast.mp4", "-o", "slow.mp4"]);
    let greys = workdir.greys("slow.mp4", "scale=1:1");
    assert!(greys.len() == 240 && greys.windows(2).all(|pair| pair[0].abs_diff(pair[1]) > 3), "{greys:?}");
    for (rate, request, wanted) in [
        ("120000/1001", "keep 0.5s to 3.5s for TikTok", "60000/1001"),
        ("100", "keep 0.5s to 3.5s for Bilibili", "50/1"),
        ("90", "keep 0.5s to 3.5s for YouTube", "60/1"),
        ("100", "keep 0.5s to 3.5s", "100/1"),
    ] {
        workdir.card(rate, 4, &format!("-r {rate} -preset ultrafast card.mp4"));
        let reply = workdir.ok(&["run", request, "card.mp4", "-o", "cut.mp4", "--overwrite"]);
        assert_eq!(workdir.probe("cut.mp4")["streams"][0]["r_frame_rate"], wanted);
        assert_marks(&workdir, "cut.mp4", &MARKS[..3], 0.03);
        assert_eq!(reply.contains("1080×1920"), request.contains("TikTok"), "{reply}");
    }
}

#[test]
fn recordings_joined_byte_by_byte_are_refused_with_a_remedy_that_works() {
    let workdir = Workdir::new();
    workdir.card("25", 3, "-c:v libx264 part.ts");
    fs::write(workdir.path("twice.ts"), fs::read(workdir.path("part.ts")).unwrap().repeat(2)).unwrap();
    workdir.run(&["run", "mute it", "twice.ts"]).refused(2, &["twice.ts", "ffmpeg -i FILE -c copy whole.ts"]);
    workdir.ffmpeg("-i twice.ts -c copy whole.ts");
    workdir.ok(&["run", "mute it", "whole.ts", "-o", "cut.mp4"]);
    assert!((workdir.seconds("cut.mp4") - 6.0).abs() < 0.2);
}
