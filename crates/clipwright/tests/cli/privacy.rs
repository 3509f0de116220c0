//! What stays on disk: masked logs, exports and caches.

mod response_cache;
mod tables;

use std::fs;

use serde_json::json;

use crate::server::{Server, calls, says};
use crate::workdir::{Ran, Workdir};

fn write_agent(workdir: &Workdir, server: &Server) {
    let url = &server.url;
    let file = format!(
        "agent:
  system_prompt: Escalate to help@example.com. The shop's key is plain-shop-credential.
  policy: {{provider: react_loop}}
  model: {{provider: openai, params: {{model: mock, base_url: '{url}/v1', api_key_env: SHOP, cache: true}}}}
  masking: {{phone: true, email: true, patterns: [Project Heron]}}
  tools: [{{provider: http, params: {{name: notify, url: '{url}/tool'}}}}]
"
    );
    fs::write(workdir.path("agent.yaml"), file).unwrap();
}

fn all_in(workdir: &Workdir, folder: &str) -> String {
    let files = walkdir::WalkDir::new(workdir.path(folder)).into_iter().flatten();
    files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect()
}

#[test]
fn a_masked_session_resumes_with_real_values_and_its_export_replays_elsewhere() {
    let (key, phone) = ("plain-shop-credential", "13812345678");
    let args = json!({"to": phone, "key": key, "about": "Project Heron"});
    let (workdir, server) =
        (Workdir::new(), Server::reciting([calls("notify", args.clone()), says(format!("Told {phone}."))]));
    write_agent(&workdir, &server);
    let run = |args: &[&str]| Ran::from(workdir.command(args).env("SHOP", key).output().unwrap());
    let asked = run(&["run", "Tell 13812345678 of Project Heron.", "--config", "agent.yaml", "--session", "s"]);
    assert!(asked.code == Some(3) && asked.out.contains(phone) && !asked.out.contains(key), "{asked:?}");
    assert!(run(&["replay", "s", "--config", "agent.yaml"]).out.contains("identical"));
    fs::remove_file(workdir.path("agent.yaml")).unwrap();
    assert_eq!(run(&["resume", "s", "yes"]).out, "Told 13812345678.\n");
    assert_eq!(server.requests_to("/tool")[0].1, args);
    assert!(server.prompts()[1].contains("help@example.com") && !server.prompts()[1].contains('⟦'));
    assert!(workdir.ok(&["sessions", "show", "s", "--unmask"]).contains(phone));
    assert!(!all_in(&workdir, "home/sessions").contains(key), "a key from the environment is stored nowhere");

    let (export, elsewhere) = (workdir.read(workdir.ok(&["sessions", "export", "s"]).trim()), Workdir::new());
    let written = export.clone() + &all_in(&workdir, "home/logs") + &all_in(&workdir, "home/responses");
    assert!([key, phone, "Heron", "help@"].iter().all(|value| !written.contains(value)), "{written}");
    fs::write(elsewhere.path("s.jsonl"), export).unwrap();
    assert!(elsewhere.ok(&["replay", "s.jsonl"]).contains("identical"));
    elsewhere.run(&["rerun", "s.jsonl"]).refused(2, &["cannot go live"]);

    assert!(all_in(&workdir, "home/responses").contains("Told ⟦phone_1⟧."));
    workdir.ok(&["sessions", "rm", "s"]);
    assert_eq!(all_in(&workdir, "home"), "");
}

#[test]
fn a_full_cache_loses_what_was_used_longest_ago() {
    let long = |letter: &str| says(letter.repeat(1000));
    let (workdir, server) = (Workdir::new(), Server::reciting([long("a"), long("b"), long("c")]));
    write_agent(&workdir, &server);
    for request in ["one", "two", "one", "three"] {
        let mut run = workdir.command(&["run", request, "--config", "agent.yaml", "--cache-limit", "2.5kB"]);
        assert!(run.env("SHOP", "any").output().unwrap().status.success());
    }
    let kept = all_in(&workdir, "home/responses");
    assert_eq!(["aaaa", "bbbb", "cccc"].map(|reply| kept.contains(reply)), [true, false, true]);
}

#[test]
fn reports_are_masked_and_a_captured_case_holds_no_key() {
    let (key, phone) = (format!("sk-{}", "a1".repeat(12)), "13812345678");
    let said = format!("{} Told {phone}.", "Well. ".repeat(31));
    let (workdir, server) = (Workdir::new(), Server::answering(move |_| Some(says(&said))));
    write_agent(&workdir, &server);
    let run = |args: &[&str]| Ran::from(workdir.command(args).env("SHOP", "any").output().unwrap());
    let input = format!("Tell {phone} of Project Heron, with {key}.");
    let case = json!({"id": "tell", "input": input, "expect": {"answer": {"contains": ["sent"]}}});
    fs::write(workdir.path("set.json"), json!({"cases": [case]}).to_string()).unwrap();
    let ran = run(&["eval", "--testset", "set.json", "--config", "agent.yaml", "-o", "runs"]);
    let folder = format!("runs/{}", workdir.list("runs")[0]);
    for report in [
        format!("{ran:?}"),
        workdir.read(&format!("{folder}/report.json")),
        workdir.read(&format!("{folder}/report.html")),
    ] {
        assert!(
            report.contains("lacks") && [&key, "1381234", "Heron"].iter().all(|value| !report.contains(value)),
            "{report}"
        );
    }

    run(&["run", &input, "--config", "agent.yaml", "--session", "keyed"]);
    workdir.run(&["eval", "--from-session", "keyed", "--testset", "new.json"]).refused(2, &["would hold a key"]);
    assert!(!workdir.path("new.json").exists());
    run(&["run", "Tell 13812345678.", "--config", "agent.yaml", "--session", "plain"]);
    let captured = workdir.run(&["eval", "--from-session", "plain"]);
    assert!(captured.out.contains(phone) && format!("{captured:?}").contains("personal values"), "{captured:?}");

    let elsewhere = Workdir::new();
    fs::write(elsewhere.path("s.jsonl"), workdir.ok(&["sessions", "export", "plain", "-o", "-"])).unwrap();
    elsewhere.run(&["sessions", "show", "s.jsonl", "--find", phone]).refused(2, &["masked values"]);
}
