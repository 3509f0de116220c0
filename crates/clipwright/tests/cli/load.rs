//! `bench`.

use crate::workdir::{Ran, Workdir};

#[test]
fn a_load_run_counts_real_sessions_and_leaves_nothing_behind() {
    let workdir = Workdir::new();
    let mut command =
        workdir.command(&["bench", "--concurrency", "4", "--duration", "1s", "--model-delay", "20ms", "--json"]);
    let ran = Ran::from(command.env("TMPDIR", workdir.path("")).output().unwrap());
    let report = ran.json();
    let number = |pointer: &str| report.pointer(pointer).unwrap().as_f64().unwrap();
    assert!(ran.code == Some(0) && number("/errors") == 0.0 && number("/sessions") >= 4.0, "{ran:?}");
    assert!(report["model"].as_str().unwrap().contains("scripted") && number("/peak_memory_bytes") > 1e6);
    // No session can be quicker than its three replies.
    assert!(
        [60.0, number("/latency_ms/p50"), number("/latency_ms/p99"), number("/latency_ms/max")].is_sorted(),
        "{report}"
    );
    assert!(number("/sessions_per_second") <= 4.0 / 0.060, "{report}");
    assert_eq!(workdir.list(""), [""; 0]);
}
