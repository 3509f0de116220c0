//! Shots and flaws, in footage that is made with known ones.

mod kit;

use clipwright_media::{Job, Media};
use clipwright_timeline::{Flaw, Picture, Span, Transition};
use kit::{Kit, corpus};

const SOURCES: &str =
    "-f lavfi -i testsrc2=320x180:25 -f lavfi -i mandelbrot=320x180:25 -f lavfi -i smptebars=320x180:25";

fn examine(kit: &Kit, media: &Media) -> Picture {
    kit.engine().examine(media, &[Span::new(0.0, media.duration)], &Job::unwatched()).expect("it is examined")
}

#[track_caller]
fn check_changes(graph: &str, expected: &[(f64, Transition)]) {
    let kit = Kit::new();
    let media = kit.ffmpeg(&format!("{SOURCES} -filter_complex {graph},format=yuv420p -t 8 -preset ultrafast a.mp4"));
    let found = examine(&kit, &media).changes;
    assert_eq!(found.len(), expected.len(), "{found:?}");
    for (change, (at, transition)) in found.iter().zip(expected) {
        let tolerance = if *transition == Transition::Cut { 0.001 } else { 0.3 };
        assert!((change.at - at).abs() <= tolerance && change.transition == *transition, "{found:?}");
    }
}

/// The flaw in the middle of each part of this length.
fn flaws_of(picture: &Picture, seconds: f64, count: u32) -> Vec<Option<Flaw>> {
    let at = |time: f64| picture.flaws.iter().find(|flawed| flawed.span.contains(time)).map(|flawed| flawed.flaw);
    (0..count).map(|part| at((f64::from(part) + 0.5) * seconds)).collect()
}

#[test]
fn finds_cuts_to_the_frame() {
    let graph = "[0]trim=end=2.04[a];[1]trim=end=3[b];[a][b][2]concat=3";
    check_changes(graph, &[(2.04, Transition::Cut), (5.04, Transition::Cut)]);
}

#[test]
fn finds_fades_and_dissolves() {
    let graph = "[0]trim=end=2.5,fade=out:st=1.8:d=0.7[a];[1]fade=in:d=0.7[b];[b][2]xfade=fade:1:2.5[c];[a][c]concat";
    check_changes(graph, &[(2.5, Transition::Fade), (5.5, Transition::Dissolve)]);
}

#[test]
fn takes_no_flash_pan_or_change_of_light_for_a_cut() {
    let graph = "[1]scale=960:540,crop=320:180:80*t:180,eq=brightness=0.2*gt(t\\,5):eval=frame,\
                 drawbox=c=white:t=fill:enable=between(n\\,50\\,51)";
    check_changes(graph, &[]);
}

#[test]
fn tells_flaws_from_good_footage() {
    let kit = Kit::new();
    let parts = [
        ("null", None),
        ("gblur=sigma=4", Some(Flaw::OutOfFocus)),
        ("scale=960:540,crop=480:270:100*t:100", None),
        ("scale=600:338,crop=480:270:60+25*sin(31*t):34+20*sin(23*t)", Some(Flaw::Shaken)),
        ("lutyuv=y=16+(val-16)*0.35", None),
        ("lutyuv=y=16+(val-16)*0.05:u=128:v=128", Some(Flaw::Black)),
        ("trim=end_frame=1,tpad=stop=-1:stop_mode=clone,noise=c0s=4:c0f=t", Some(Flaw::Frozen)),
    ];
    let chains: String = (0..)
        .zip(parts)
        .map(|(n, (filter, _))| format!("testsrc2=480x270:25,{filter},trim=end=3,setsar=1[p{n}];"))
        .collect();
    let labels: String = (0..parts.len()).map(|n| format!("[p{n}]")).collect();
    let media = kit.ffmpeg(&format!("-filter_complex {chains}{labels}concat={} -preset ultrafast a.mp4", parts.len()));
    assert_eq!(flaws_of(&examine(&kit, &media), 3.0, parts.len() as u32), parts.map(|(_, flaw)| flaw));
}

#[test]
fn a_large_video_is_surveyed_from_few_frames_however_far_apart_its_key_frames_lie() {
    let kit = Kit::new();
    let graph =
        "testsrc2=480x270:30:d=10,drawbox=c=black:t=fill:enable=between(t\\,3.5\\,6.5),scale=3840:2160:flags=neighbor";
    for (name, interval) in [("often", 30), ("seldom", 300)] {
        let media = kit.ffmpeg(&format!("-f lavfi -i {graph} -preset ultrafast -g {interval} {name}.mp4"));
        let picture = kit.engine().survey(&media, &Job::unwatched()).unwrap();
        assert_eq!(flaws_of(&picture, 10.0 / 3.0, 3), [None, Some(Flaw::Black), None], "{name}");
        assert!(picture.examined.is_empty() && (10..=12).contains(&picture.features.len()), "{name}");
    }
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn real_footage_has_its_cuts_and_no_others() {
    let kit = Kit::new();
    let cuts = |file: &str| {
        examine(&kit, &kit.open(&corpus(file)))
            .changes
            .iter()
            .map(|change| format!("{:.1}", change.at))
            .collect::<Vec<_>>()
    };
    assert_eq!(cuts("footage/edited-big-buck-bunny-first-30s.webm"), ["11.8", "15.7", "23.0"]);
    assert_eq!(cuts("footage/outdoor-dashcam-highway.mp4"), [""; 0]);
    assert_eq!(cuts("footage/indoor-people-one-by-one.mp4"), [""; 0]);
}

#[test]
fn passing_over_steady_stretches_loses_no_shake_and_no_cut_even_one_that_is_undone_before_the_next_key_frame() {
    let kit = Kit::new();
    let shake = "crop=1280:720:20+between(t\\,55\\,63)*18*sin(31*t):20+between(t\\,55\\,63)*18*sin(23*t)";
    let still = format!("smptebars=1320x760:30:d=72,drawbox=99:99:64:64:red:fill:enable=mod(floor(t)\\,2),{shake}");
    let inserts = "overlay=enable=between(n\\,605\\,622)+between(n\\,1210\\,1299)";
    let media = kit.ffmpeg(&format!(
        "-filter_complex {still}[a];testsrc2=1280x720:30:d=44[b];[a][b]{inserts} -preset ultrafast -g 30 a.mp4"
    ));
    let found = kit.engine().shots(&media, &Job::unwatched()).unwrap();
    let frames: Vec<_> = found.changes.iter().map(|change| (change.at * 30.0).round() as i64).collect();
    assert_eq!(frames, [605, 623, 1210, 1300]);
    assert!(found.flaws.iter().any(|it| it.flaw == Flaw::Shaken && it.span.overlap(Span::new(55.0, 63.0)) > 7.0));
    assert!(found.examined.iter().map(|span| span.length()).sum::<f64>() < 36.0, "{:?}", found.examined);
}
