//! Speed, fades, colour, titles and watermarks, seen in the rendered file.

use std::fs;

use crate::workdir::Workdir;

/// The mean colour of the first frame.
fn colour(workdir: &Workdir, name: &str) -> [u8; 3] {
    let filter = "scale=in_color_matrix=bt709,format=rgb24,scale=1:1:flags=area";
    workdir.ffmpeg(&format!("-i {name} -frames:v 1 -vf {filter} -f rawvideo -")).stdout.try_into().unwrap()
}

#[test]
fn a_change_of_speed_keeps_sound_and_picture_together() {
    let workdir = Workdir::with_card();
    for (request, seconds, marks) in [
        ("keep 0.5s to 4.5s at 2x speed", 2.0, vec![0.25, 0.75, 1.25, 1.75]),
        ("保留第4.5秒到第7.5秒，第5.5秒到第6.5秒放慢到0.5倍速", 4.0, vec![0.5, 2.0, 3.5]),
    ] {
        workdir.ok(&["run", request, "card.mp4", "-o", "cut.mp4", "--overwrite"]);
        let (flashes, mut beeps) = workdir.marks("cut.mp4");
        // Stretching repeats the start of a beep.
        beeps.dedup_by(|later, earlier| *later - *earlier < 0.05);
        let is_near =
            |found: &[f64]| found.len() == marks.len() && found.iter().zip(&marks).all(|(a, b)| (a - b).abs() <= 0.045);
        assert!(
            workdir.seconds("cut.mp4") == seconds && is_near(&flashes) && is_near(&beeps),
            "{request}: {flashes:?} {beeps:?}"
        );
    }
    workdir
        .run(&["run", "keep the first 3 seconds, and speed up 5s to 8s", "card.mp4"])
        .refused(2, &["not in the cut"]);
}

#[test]
fn fades_take_the_picture_and_the_sound() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i color=white:320x180:25:d=4 -f lavfi -i sine=d=4 white.mp4");
    workdir.ok(&["run", "fade in and out", "white.mp4", "-o", "cut.mp4"]);
    let (greys, levels) = (workdir.greys("cut.mp4", "scale=1:1"), workdir.levels("cut.mp4", "anull"));
    assert_eq!([greys[0], greys[50], greys[99]], [0, 255, 0]);
    assert!(greys[..26].is_sorted() && (100..150).contains(&greys[12]), "{greys:?}");
    assert!(levels[400] - levels[10] > 15.0 && levels[400] - levels[790] > 15.0);
}

#[test]
fn looks_and_luts_change_the_colours() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i color=0xb08050:320x180:25:d=0.4 tan.mp4");
    let graded = |request: &str, files: &[&str]| {
        workdir.ok(&[&["run", request, "-o", "cut.mp4", "--overwrite", "tan.mp4"], files].concat());
        colour(&workdir, "cut.mp4")
    };
    let [red, green, blue] = graded("make it black and white", &[]);
    assert!(red.abs_diff(blue) <= 2 && (130..145).contains(&green), "{red} {green} {blue}");
    let [red, _, blue] = graded("调成冷色调", &[]);
    assert!(red < 168 && blue > 81, "{red} {blue}");
    for look in ["warm", "vivid", "bright", "cinematic", "vintage"] {
        workdir.ok(&[
            "tool",
            "add_effects",
            &format!(r#"{{"video_path": "tan.mp4", "look": "{look}"}}"#),
            "--session",
            look,
        ]);
        workdir.ok(&["tool", "export_video", "--session", look, "-o", "cut.mp4", "--overwrite"]);
        let change: u8 =
            colour(&workdir, "cut.mp4").iter().zip([176, 128, 80]).map(|(now, was)| now.abs_diff(was)).sum();
        assert!((12..100).contains(&change), "{look}: {change}");
    }

    // It swaps red and blue, and is saved as Notepad would.
    let corners = (0..8).map(|corner| format!("  {} {} {}\r\n", corner >> 2, corner >> 1 & 1, corner & 1));
    let name = "it's: a [lut], 1.CUBE";
    fs::write(
        workdir.path(name),
        format!("\u{feff}TITLE \"swap\"\r\nLUT_3D_SIZE 2\r\n{}", corners.collect::<String>()),
    )
    .unwrap();
    let swapped = graded("apply the LUT", &[name]);
    assert!(swapped.iter().zip([80, 128, 176]).all(|(found, wanted)| found.abs_diff(wanted) <= 4), "{swapped:?}");
    fs::write(workdir.path("bad.cube"), "no table").unwrap();
    workdir.run(&["run", "apply the LUT", "tan.mp4", "bad.cube"]).refused(2, &["bad.cube is not a LUT"]);
    workdir.run(&["run", "apply the LUT", "tan.mp4"]).refused(2, &["no LUT was given"]);
}

#[test]
fn a_title_comes_and_goes_and_a_logo_stays_in_its_corner() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i color=black:640x360:25:d=5 dark.mp4");
    workdir.ffmpeg("-f lavfi -i color=white:200x200 -frames:v 1 mark.png");
    let request = r#"add the title "50% {off}: it's \N here" and my logo as a watermark in the bottom left"#;
    workdir.ok(&["run", request, "dark.mp4", "mark.png", "-o", "cut.mp4"]);
    assert_eq!(workdir.seconds("cut.mp4"), 5.0);
    let lit = |frame: u32| {
        let greys =
            workdir.greys("cut.mp4", &format!("trim=start_frame={frame}:end_frame={},crop=640:280:0:0", frame + 1));
        greys.iter().filter(|grey| **grey > 200).count()
    };
    assert!(lit(35) > 2000 && lit(100) == 0, "{} {}", lit(35), lit(100));
    let [left, right] = [60, 570].map(|x| workdir.greys("cut.mp4", &format!("crop=16:16:{x}:306,scale=1:1")));
    assert!(left.iter().all(|grey| *grey > 200) && right.iter().all(|grey| *grey == 0));
}

#[test]
fn many_jobs_make_one_render() {
    let workdir = Workdir::with_card();
    let request = "keep 2s to 10s, double the speed, make it square with a blurred background, black and white, \
                   fade out, and add calm music";
    let report = workdir.run(&["run", request, "card.mp4", "-o", "cut.mp4", "--json"]).json();
    assert_eq!(report.to_string().matches(r#""tool":"export_video""#).count(), 1, "{report}");
    let video = &workdir.probe("cut.mp4")["streams"][0];
    assert_eq!((&video["width"], &video["height"], workdir.seconds("cut.mp4")), (&180.into(), &180.into(), 4.0));
    assert!((workdir.loudness("cut.mp4").0 + 14.0).abs() <= 1.0);
}
