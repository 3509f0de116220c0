//! `eval` on video cases.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::workdir::{Ran, Workdir};

/// The faults of a case's first trial, as one text.
pub fn faults(report: &Value, id: &str) -> String {
    let case = report["agents"][0]["cases"].as_array().unwrap().iter().find(|case| case["id"] == id).unwrap();
    let faults = case["trials"][0]["faults"].as_array().unwrap();
    faults.iter().map(|fault| format!("{}\n", fault.as_str().unwrap())).collect()
}

pub fn write_set(workdir: &Workdir, set: &Value) {
    fs::write(workdir.path("set.json"), set.to_string()).unwrap();
}

#[test]
fn the_workflow_agent_completes_the_shipped_set() {
    let ran = Workdir::new().run(&["eval", "--json"]);
    let agent = &ran.json()["agents"][0];
    let cases = agent["cases"].as_array().unwrap();
    let failed =
        cases.iter().map(|case| (&case["id"], &case["trials"][0]["faults"])).filter(|(_, faults)| !faults[0].is_null());
    let rate = &agent["metrics"]["completion_rate"];
    assert!(ran.code == Some(0) && rate["value"].as_f64() >= Some(0.95), "{rate} {:#?}", failed.collect::<Vec<_>>());
    assert!(rate["cases"].as_u64() >= Some(40) && agent["counts"]["skipped"].as_u64() > Some(0), "{}", agent["counts"]);
}

#[test]
fn a_broken_tool_that_reports_success_fails_the_evaluation() {
    let workdir = Workdir::new();
    let cases = ["eval", "--case", "en-keep-a-range", "--case", "zh-do-something", "--json", "-o", "runs"];
    fs::write(workdir.path("baseline.json"), workdir.ok(&cases)).unwrap();

    // The export's decoder now gives negatives, which its own check then finds faithfully encoded.
    let real = which::which("ffmpeg").unwrap();
    let broken =
        format!("#!/bin/bash\nexec {} \"${{@/:flags=bicubic/,negate,scale=flags=bicubic}}\"\n", real.display());
    fs::create_dir(workdir.path("bin")).unwrap();
    fs::write(workdir.path("bin/ffmpeg"), broken).unwrap();
    fs::set_permissions(workdir.path("bin/ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", workdir.path("bin").display(), std::env::var("PATH").unwrap());
    let run = |more: &[&str]| Ran::from(workdir.command(&[&cases, more].concat()).env("PATH", &path).output().unwrap());

    let ran = run(&[]);
    ran.refused(1, &["workflow completed 50.0%, under the 95.0%"]);
    let (report, found) = (ran.json(), faults(&ran.json(), "en-keep-a-range"));
    let trial = &report["agents"][0]["cases"][0]["trials"][0];
    assert!(trial["turns"][0]["reply"]["status"] == "completed" && found.contains("the colour at 2 s is"), "{found}");
    let run_folder = Path::new(trial["home"].as_str().unwrap()).ancestors().nth(2).unwrap();
    let page = fs::read_to_string(run_folder.join("report.html")).unwrap();
    assert!(
        ["the colour at 2 s is", "<b>trim_video</b>", "data:image/jpeg;base64,"].iter().all(|part| page.contains(part))
    );
    run(&["--baseline", "baseline.json"]).refused(1, &["worse than the baseline on en-keep-a-range"]);
}

#[test]
fn every_kind_of_expectation_can_fail() {
    let workdir = Workdir::new();
    let video = json!({
        "count": 2, "seconds": [3, 4], "size": [640, 360], "aspect": [9, 16], "fps": 30, "codec": "gif", "streams": ["video"],
        "loudness": [-5, 0], "peak": -40, "frames": [{"at": -0.5, "colour": [0, 0, 255], "plain": false}],
        "levels": [{"during": [0.2, 0.8], "hertz": 3000, "db": [-30, 0]}],
        "ranges": [[0, 1]], "covers": [[0.5, 1.5]], "avoids": [[1.9, 3]], "sources": ["b.mp4"],
    });
    let wrong = json!({
        "status": "waiting", "answer": {"contains": ["zebra"], "lacks": ["done"]}, "calls": [{"tool": "add_audio"}],
        "never_calls": ["trim_video"], "files": [".gif"], "subtitles": true, "video": video,
    });
    let case =
        |id: &str, expect: Value| json!({"id": id, "input": "keep 1s to 2s", "files": ["a.mp4"], "expect": expect});
    let media = json!({"a.mp4": {"seconds": 3, "picture": "color=red:160x90", "sound": "sine=440"}});
    write_set(&workdir, &json!({"media": media, "cases": [case("wrong", wrong), case("none", json!({"files": []}))]}));
    let report = workdir.run(&["eval", "--testset", "set.json", "--json"]).json();
    let found = faults(&report, "wrong");
    let expected = "ended as completed|lacks \"zebra\"|has \"done\"|no call to add_audio|it called trim_video|ends in .gif|\
        1 video(s) were made|length is 1.0|not [640, 360]|not 9:16|25.00 fps|codec is \"h264\"|its streams are|the colour at|\
        nothing is drawn|its loudness is|its peak is|the level at 3000 Hz|not [[0.0, 1.0]]|lacks some of|has some of|\
        not [\"b.mp4\"]|no subtitle file";
    assert_eq!(found.lines().count(), expected.split('|').count(), "{found}");
    assert!(found.lines().zip(expected.split('|')).all(|(fault, part)| fault.contains(part)), "{found}");
    assert!(faults(&report, "none").contains("no file should have been made"));
}

#[test]
fn a_session_becomes_a_case_that_holds_the_agent_to_its_outcome() {
    let workdir = Workdir::with_card();
    assert_eq!(workdir.run(&["run", "cut 0:02 to 0:10", "card.mp4", "--session", "s"]).code, Some(3));
    workdir.ok(&["resume", "s", "remove"]);
    workdir.ok(&["run", "keep the last second", "--session", "s"]);
    workdir.ok(&["eval", "--from-session", "s", "--testset", "set.json"]);
    workdir.run(&["eval", "--from-session", "s", "--testset", "set.json"]).refused(2, &["two cases are named s"]);
    assert!(workdir.ok(&["eval", "--testset", "set.json"]).contains("1 passed"));

    fs::write(
        workdir.path("set.json"),
        format!("\u{feff}{}", workdir.read("set.json").replace("\"remove\"", "\"keep\"")),
    )
    .unwrap();
    let ran = workdir.run(&["eval", "--testset", "set.json"]);
    assert!(ran.code == Some(1) && ran.out.contains("uses [[2.00, 10.00]], not [[0.0, 2.0], [10.0, 12.0]]"), "{ran:?}");
}

#[test]
fn a_faulty_set_or_flag_is_refused_before_anything_runs() {
    let workdir = Workdir::new();
    for (case, said) in [
        (json!({"id": "a", "input": "x", "expect": {"video": {"second": 3}}}), "at expect.video.second: unknown field"),
        (json!({"id": "a", "input": "x"}), "the case \"a\": missing field `expect`"),
        (json!({"id": "a", "input": "x", "expect": {}, "files": ["gone.mp4"]}), "gone.mp4 is neither"),
        (json!({"id": "a", "input": "x", "expect": {}, "output": "../x.mp4"}), "without `..`"),
        (
            json!({"id": "a", "input": "x", "expect": {}, "needs_model": true}),
            "every case would be skipped: needs a model",
        ),
    ] {
        write_set(&workdir, &json!({"cases": [case]}));
        workdir.run(&["eval", "--testset", "set.json"]).refused(2, &[said]);
    }
    workdir.run(&["eval", "--case", "en-keep-range"]).refused(2, &["did you mean en-keep-a-range?"]);
    workdir.run(&["eval", "--agent", "reakt"]).refused(2, &["neither a policy nor a file"]);
    workdir.run(&["eval", "--agent", "workflow", "--compare"]).refused(2, &["at least twice"]);
    workdir.run(&["eval", "--baseline", "set.json"]).refused(2, &["not the JSON report"]);
    assert_eq!(workdir.list("home/evals"), [""; 0]);
}
