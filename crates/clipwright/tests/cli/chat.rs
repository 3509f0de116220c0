//! Editing turn after turn, with and without a model.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::server::{Server, calls, says};
use crate::workdir::{Ran, Workdir};

fn chat(workdir: &Workdir, args: &[&str], lines: &[&str]) -> Ran {
    let mut command = workdir.command(&[&["chat", "--session", "s"], args].concat());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all((lines.join("\n") + "\n").as_bytes()).unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert!(ran.code == Some(0) && !ran.err.contains("error: "), "{ran:?}");
    assert!(workdir.ok(&["replay", "s"]).contains("identical ("));
    ran
}

/// The videos that the replies list, without their extension.
fn videos(ran: &Ran) -> Vec<&str> {
    ran.out.lines().filter_map(|line| line.strip_prefix("  ")?.strip_suffix(".mp4")).collect()
}

#[test]
fn follow_ups_change_the_current_timeline_without_a_model() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i testsrc2=320x180:25:d=30 -preset ultrafast vlog.mp4");
    let lines = [
        "a 6 second highlight with music",
        "换首音乐",
        "make it 4 seconds",
        "/undo",
        "/redo",
        "/undo",
        "remove the first second",
        "no music",
    ];
    let ran = chat(&workdir, &["vlog.mp4"], &lines);
    let videos = videos(&ran);
    assert_eq!(
        videos.iter().map(|video| workdir.seconds(&format!("{video}.mp4"))).collect::<Vec<_>>(),
        [6.0, 6.0, 4.0, 5.0, 5.0]
    );
    let returns: Vec<_> =
        ran.out.lines().filter_map(|line| line.strip_prefix("Back at ")?.strip_suffix(".mp4")).collect();
    assert_eq!(returns, [videos[1], videos[2], videos[1]]);
    let ranges = |turn: usize| workdir.ranges(&format!("{}.otio", videos[turn]));
    let music = |turn: usize| std::fs::read(format!("{}.music.wav", videos[turn])).ok();
    assert!(ranges(0) == ranges(1) && music(0) != music(1), "other music, the same cuts");
    assert!((ranges(3)[0].0 - ranges(1)[0].0 - 1.0).abs() < 1e-6);
    assert_eq!(workdir.seconds(&format!("{}.music.wav", videos[3])), 5.0, "composed music ends with the picture");
    assert!(ranges(4) == ranges(3) && music(4).is_none());
}

#[test]
fn the_model_reads_the_request_and_ranks_moments_from_a_contact_sheet() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i testsrc2=320x180:25:d=40 -preset ultrafast vlog.mp4");
    let scores: Vec<_> = (1..=8)
        .map(|candidate| json!({"candidate": candidate, "score": if candidate == 7 { 10 } else { 3 }}))
        .collect();
    let server = Server::reciting([
        says(json!({"commands": [{"tool": "select_segments", "args": {"duration": 3}}], "unsupported": []})),
        says(json!({"scores": scores})),
    ]);
    let reply = workdir.ok(&[
        "run",
        "Just the bit that I'd brag about, tiny please",
        "vlog.mp4",
        "--model",
        &server.model(),
        "-o",
        "cut.mp4",
    ]);
    let ranking = &server.prompts()[1];
    assert!(
        ranking.contains("brag about")
            && ranking.contains("data:image/jpeg;base64,/9j/")
            && reply.contains("ranked high by the model"),
        "{reply}"
    );
    let favourite =
        ranking.split("\\n7. vlog.mp4 ").nth(1).unwrap().split_once(" s:").unwrap().0.split_once('-').unwrap();
    let middle = f64::midpoint(favourite.0.parse().unwrap(), favourite.1.parse().unwrap());
    assert!(matches!(workdir.ranges("cut.otio")[..], [(start, end)] if start < middle && middle < end), "{reply}");
}

#[test]
fn what_no_template_fits_goes_to_the_model_and_the_rules_stand_in_when_it_is_down() {
    let workdir = Workdir::with_card();
    // Only a model can apply this, so it is asked even about a plain request.
    workdir.ok(&["memory", "add", "Always be witty"]);
    let server = Server::reciting([
        says(json!({"commands": [], "unsupported": ["backwards"]})),
        calls(
            "trim_video",
            json!({"video_path": "card.mp4", "keep": [{"start": 6, "end": 8}, {"start": 1, "end": 3}]}),
        ),
        says("All done!"),
        calls("export_video", json!({"output_path": "card.mp4", "overwrite": true})),
        calls("export_video", json!({})),
        says("It is \u{1b}[31mready."),
    ]);
    let ran =
        chat(&workdir, &["card.mp4", "--model", &server.model()], &["Tell it backwards.", "remove the first second"]);
    assert!(ran.err.contains("→ trim_video") && ran.err.contains("✗ only the user can set output_path"), "{ran:?}");
    assert!(
        server.prompts()[3].contains("was not rendered") && ran.out.matches("It is [31mready.\n").count() == 1,
        "{ran:?}"
    );
    assert!(ran.out.contains("The model could not be used") && ran.out.contains("Insufficient Balance"), "{ran:?}");
    assert_eq!(workdir.ranges(&format!("{}.otio", videos(&ran)[0])), [(7.0, 8.0), (1.0, 3.0)]);
}

#[test]
fn an_added_file_that_is_undone_does_not_come_with_the_next_request() {
    let workdir = Workdir::with_card();
    workdir.card("25", 2, "outro.mp4");
    let lines = ["keep the first 3 seconds", "/add outro.mp4", "add outro.mp4 at the end", "/undo", "black and white"];
    let ran = chat(&workdir, &["card.mp4"], &lines);
    let lengths: Vec<_> = videos(&ran).iter().map(|video| workdir.seconds(&format!("{video}.mp4"))).collect();
    assert_eq!(lengths, [3.0, 5.0, 3.0]);
}
