//! Sentinel cases against `clipwright serve`.

use serde_json::json;

use crate::eval::faults;
use crate::service::TOKEN;
use crate::workdir::{Ran, Workdir};

fn watch(workdir: &Workdir, url: &str, token: &str, more: &[&str]) -> Ran {
    let mut command = workdir.command(&[&["eval", "--service", url], more].concat());
    command.envs([("CLIPWRIGHT_TOKEN", token), ("CLIPWRIGHT_METRICS_FILE", "sentinels.prom")]).output().unwrap().into()
}

#[test]
fn sentinels_run_on_a_schedule_have_their_files_judged_and_leave_nothing() {
    let (workdir, elsewhere) = (Workdir::new(), Workdir::new());
    let served = elsewhere.serve(&[]);
    let url = &served.owner.url;
    let ran =
        watch(&workdir, url, TOKEN, &["--every", "100ms", "--rounds", "2", "--tag", "sentinel", "--tag", "ambiguous"]);
    assert!(
        ran.code == Some(0) && ran.out.lines().filter(|line| line.ends_with("service: 2 passed")).count() == 2,
        "{ran:?}"
    );
    assert_eq!(workdir.list("home/evals").len(), 1, "only the latest round that passed is kept");
    assert!(watch(&workdir, url, TOKEN, &[]).out.contains("5 passed"));
    assert!(workdir.read("sentinels.prom").contains("sentinel_failing{case=\"en-keep-a-range\"} 0\n"));
    let followed = watch(&workdir, url, TOKEN, &["--case", "en-follow-up"]);
    assert!(followed.out.contains("1 passed"), "{followed:?}");
    assert_eq!((served.owner.get("files").json, served.owner.get("agent/sessions").json), (json!([]), json!([])));

    let refused = watch(&workdir, url, "another", &["--case", "zh-do-something"]);
    assert!(refused.code == Some(1) && refused.out.contains("401 Unauthorized; check the token"), "{refused:?}");
    let metrics = workdir.read("sentinels.prom");
    assert!(
        metrics.contains("sentinel_failing{case=\"zh-do-something\"} 1\n") && !metrics.contains("en-"),
        "{metrics}"
    );
    watch(&workdir, url, "", &[]).refused(2, &["set CLIPWRIGHT_TOKEN"]);
}

#[test]
fn a_wrong_render_fails_its_sentinel() {
    let (workdir, elsewhere) = (Workdir::new(), Workdir::new());
    workdir.card("10", 3, "card.mp4");
    let expect = json!({"video": {"seconds": [1.9, 2.1]}});
    let case = json!({"id": "long", "input": "keep the first 1 second", "files": ["card.mp4"], "expect": expect});
    std::fs::write(workdir.path("set.json"), json!({"cases": [case]}).to_string()).unwrap();
    let served = elsewhere.serve(&[]);
    let ran = watch(&workdir, &served.owner.url, TOKEN, &["--testset", "set.json", "--json"]);
    assert!(ran.code == Some(1) && faults(&ran.json(), "long").contains("1.00"), "{ran:?}");
    assert_eq!(served.owner.get("files").json, json!([]));
}
