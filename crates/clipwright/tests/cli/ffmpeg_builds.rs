//! Builds of FFmpeg that lack something or refuse an option. Each is the real one behind a script.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::workdir::{Ran, Workdir};

/// Puts an `ffmpeg` in `folder` that runs `prelude` and then the real one, which is `$real`.
fn wrap(workdir: &Workdir, folder: &str, prelude: &str) {
    let (real, script) = (which::which("ffmpeg").unwrap(), workdir.path(folder).join("ffmpeg"));
    fs::create_dir_all(workdir.path(folder)).unwrap();
    fs::write(&script, format!("#!/bin/bash\nreal='{}'\n{prelude}\nexec \"$real\" \"$@\"\n", real.display())).unwrap();
    fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
}

/// The real FFmpeg then lists none of `names`, and is asked for something that it lacks in their place.
fn hide(workdir: &Workdir, names: &str) {
    let prelude = format!(
        r#"case ${{@: -1}} in -filters | -encoders) "$real" "$@" | grep -vE ' ({names}) '; exit;; esac
           for name in {}; do set -- "${{@//$name=/no_$name=}}"; done"#,
        names.replace('|', " ")
    );
    wrap(workdir, "bin", &prelude);
}

fn run_wrapped(workdir: &Workdir, args: &[&str]) -> Ran {
    let path = format!("{}:{}", workdir.path("bin").display(), std::env::var("PATH").unwrap());
    workdir.command(args).env("PATH", path).env("HOMEBREW_PREFIX", workdir.path("brew")).output().unwrap().into()
}

fn hdr_clip(workdir: &Workdir) {
    workdir.card(
        "30",
        4,
        "-pix_fmt yuv420p -color_primaries bt2020 -colorspace bt2020nc -color_trc arib-std-b67 hdr.mp4",
    );
}

#[test]
fn a_job_stops_at_its_first_step_if_ffmpeg_lacks_what_it_needs() {
    let workdir = Workdir::with_card();
    hdr_clip(&workdir);
    hide(&workdir, "ass|zscale|libmp3lame");
    for (request, source, output, missing) in [
        ("a 5-second highlight with subtitles", "card.mp4", "a.mp4", "lacks the filter ass ("),
        ("remove the silences and add the title \"Monday\"", "card.mp4", "b.mp4", "lacks the filter ass ("),
        ("a 2-second highlight", "hdr.mp4", "c.gif", "lacks the filter zscale ("),
        ("remove the silences", "card.mp4", "d.mp3", "lacks the encoder libmp3lame ("),
    ] {
        let report = run_wrapped(&workdir, &["run", request, source, "-o", output, "--json"]).json();
        let reply = report["output"].as_str().unwrap();
        assert!(reply.contains(missing) && reply.contains("`brew install ffmpeg-full`"), "{report}");
        assert_eq!(report["tool_calls"], 1, "{report}");
    }
    let title = ["run", "add the title \"Monday\"", "hdr.mp4", "-o", "e.mp4", "--session", "s"];
    run_wrapped(&workdir, &title).refused(1, &["the filter ass", "and the filter zscale", "clipwright resume s"]);
    workdir.ok(&["resume", "s"]);
    assert_eq!(workdir.seconds("e.mp4"), 4.0);
    let from_timeline = ["run", "remove the silences", "e.otio", "-o", "f.mp4", "--json"];
    assert_eq!(run_wrapped(&workdir, &from_timeline).json()["tool_calls"], 1);
    let follow_up = ["run", "make it a 2-second highlight", "--session", "s", "--json"];
    assert_eq!(run_wrapped(&workdir, &follow_up).json()["tool_calls"], 1);
}

#[test]
fn a_job_that_does_not_need_what_is_missing_is_done() {
    let workdir = Workdir::with_card();
    hdr_clip(&workdir);
    fs::write(workdir.path("card.srt"), "1\n00:00:01,000 --> 00:00:02,000\nHello\n").unwrap();
    hide(&workdir, "ass|zscale|libmp3lame");
    for args in [
        &["keep the first 2 seconds", "card.mp4", "-o", "a.mp4"][..],
        &["add soft subtitles", "card.mp4", "card.srt", "-o", "b.mp4"],
        &["add subtitles", "card.mp4", "card.srt", "-o", "c.vtt"],
        &["keep the first 2 seconds", "hdr.mp4", "-o", "d.wav"],
        &["keep the first 2 seconds", "hdr.mp4", "-o", "e.otio"],
    ] {
        let ran = run_wrapped(&workdir, &[&["run"], args].concat());
        assert!(ran.code == Some(0) && workdir.path(args[args.len() - 1]).exists(), "{ran:?}");
    }
}

#[test]
fn doctor_names_what_is_missing_and_the_keg_of_ffmpeg_full_mends_it() {
    let workdir = Workdir::new();
    hide(&workdir, "ass|zscale");
    let doctor = run_wrapped(&workdir, &["doctor"]);
    let line = |start: &str| doctor.out.lines().find(|line| line.starts_with(start)).unwrap_or_default();
    assert!(line("MISSING filters").contains("the filter ass") && doctor.code == Some(1), "{doctor:?}");
    assert!(line("note    HDR").contains("zscale") && line("note    HDR").contains("`brew install ffmpeg-full`"));
    wrap(&workdir, "brew/opt/ffmpeg-full/bin", "");
    assert_eq!(run_wrapped(&workdir, &["doctor"]).code, Some(0));
}

#[test]
fn a_single_tool_that_meets_a_missing_filter_names_it() {
    let workdir = Workdir::new();
    hdr_clip(&workdir);
    hide(&workdir, "zscale");
    let ran =
        run_wrapped(&workdir, &["tool", "export_video", r#"{"video_path": "hdr.mp4", "output_path": "cut.mp4"}"#]);
    let said = format!("{}{}", ran.out, ran.err);
    assert!(ran.code == Some(1) && said.contains("lacks the filter no_zscale; "), "{ran:?}");
    assert!(said.contains("`brew install ffmpeg-full`"), "{ran:?}");
}

/// Lists `codec`, runs `when_used` for a call that names it, and then has x264 stand in for it.
fn offer_encoder(workdir: &Workdir, codec: &str, when_used: &str) {
    let prelude = format!(
        r#"[[ ${{@: -1}} == -encoders ]] && echo ' V..... {codec} '
           if [[ " $* " == *' {codec} '* ]]; then {when_used}; set -- "${{@/{codec}/libx264}}"; fi"#
    );
    wrap(workdir, "bin", &prelude);
}

#[test]
fn videotoolbox_gets_a_bit_rate_where_it_refuses_a_quality() {
    let workdir = Workdir::with_card();
    let as_on_intel = r#"[[ " $* " == *' -q:v '* ]] && echo '-q:v qscale not available for encoder' >&2 && exit 1"#;
    offer_encoder(&workdir, "h264_videotoolbox", as_on_intel);
    let trim = ["run", "keep the first 2 seconds", "card.mp4", "--encoder", "videotoolbox", "-o", "cut.mp4"];
    let ran = run_wrapped(&workdir, &trim);
    assert_eq!((ran.code, workdir.seconds("cut.mp4")), (Some(0), 2.0), "{ran:?}");
    // x264 writes its settings into the stream: 320 x 180 x 30 pixels a second at 0.2 bits are 345 kb/s.
    assert!(String::from_utf8_lossy(&fs::read(workdir.path("cut.mp4")).unwrap()).contains(" bitrate=345 "));
}

#[test]
fn a_refused_encoder_is_given_its_own_cause() {
    let workdir = Workdir::with_card();
    for (complaint, advice) in [
        ("cuInit(0) failed -> CUDA_ERROR_OPERATING_SYSTEM: OS call failed", "sandbox; or choose x264"),
        ("Cannot load libcuda.so.1", "install the driver"),
        ("Width 320 exceeds 256", "256); choose x264"),
    ] {
        let fails =
            format!("echo '[h264_nvenc @ 0x1] {complaint}' >&2; printf 'Task %s failed\\n' 1 2 3 4 >&2; exit 1");
        offer_encoder(&workdir, "h264_nvenc", &fails);
        let ran = run_wrapped(&workdir, &["run", "keep the first 2 seconds", "card.mp4", "--encoder", "nvenc"]);
        ran.refused(1, &[&format!("({complaint})"), advice]);
    }
}
