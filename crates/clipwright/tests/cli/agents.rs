//! Agent files, approvals and budgets.

use std::fs;

use serde_json::json;

use crate::server::{Server, calls, says};
use crate::workdir::Workdir;

fn write_agent(workdir: &Workdir, server: &Server, prompt: &str) {
    let url = &server.url;
    let file = format!(
        "agent:
  system_prompt: {prompt}
  model: {{provider: openai, params: {{model: mock, base_url: '{url}/v1'}}}}
  tools:
    - provider: http
      params: {{name: refund, url: '{url}/tool', secret_headers: {{Authorization: SHOP_TOKEN}}}}
    - provider: command
      params: {{name: shout, command: [tr, a-z, A-Z], effect: reads}}
"
    );
    fs::write(workdir.path("agent.yaml"), file).unwrap();
}

#[test]
fn an_external_call_waits_and_goes_on_under_a_changed_prompt_and_then_without_its_file() {
    let (workdir, key) = (Workdir::new(), "sk-test-0123456789abcdefghij");
    let server = Server::reciting([
        calls("shout", json!({"text": "hi"})),
        calls("refund", json!({"order": 17})),
        says("Refunded."),
        says("Bye."),
    ]);
    let run = |args: &[&str]| {
        let mut command = workdir.command(args);
        crate::workdir::Ran::from(
            command
                .envs([("OPENAI_API_KEY", key), ("SHOP_TOKEN", key), ("CLIPWRIGHT_USER", "tester")])
                .output()
                .unwrap(),
        )
    };
    write_agent(&workdir, &server, "Be kind.");
    let asked = run(&["run", "Refund order 17.", "--config", "agent.yaml", "--session", "s"]);
    assert_eq!(
        (asked.code, asked.out.as_str()),
        (Some(3), "Run refund with {\"order\":17}? (yes or no)\n"),
        "{asked:?}"
    );
    assert!(server.requests_to("/tool").is_empty() && server.prompts()[1].contains(r#"{\"TEXT\":\"HI\"}"#));

    write_agent(&workdir, &server, "Be brief.");
    assert_eq!(run(&["resume", "s", "yes"]).out, "Refunded.\n");
    let [(headers, _)] = &server.requests_to("/tool")[..] else { panic!("the tool runs once") };
    assert!(
        ["x-clipwright-user: tester", "idempotency-key: ", key].iter().all(|part| headers.contains(part)),
        "{headers}"
    );
    assert!(server.prompts()[2].contains("Be brief."));

    fs::remove_file(workdir.path("agent.yaml")).unwrap();
    assert_eq!(run(&["run", "Thanks.", "--continue"]).out, "Bye.\n");
    assert!(workdir.ok(&["replay", "s"]).contains("identical (2 turn(s)") && server.prompts().len() == 4);
    assert!(!workdir.ok(&["sessions", "show", "s", "--json"]).contains(key));
}

#[test]
fn a_run_that_its_budget_stopped_resumes_with_a_higher_one() {
    let (workdir, shout) = (Workdir::new(), |text: &str| calls("shout", json!({"text": text})));
    let server = Server::reciting([shout("a"), shout("b"), says("Done.")]);
    write_agent(&workdir, &server, "''");
    let stopped = workdir.run(&["run", "Shout.", "--config", "agent.yaml", "--session", "s", "--max-tool-calls", "1"]);
    stopped.refused(1, &["raise max_tool_calls", "clipwright resume s"]);
    assert_eq!(workdir.run(&["resume", "s"]).code, Some(1), "the session remembers its limit");
    assert_eq!(workdir.ok(&["resume", "s", "--max-tool-calls", "2"]), "Done.\n");
    assert!(workdir.ok(&["replay", "s"]).contains("identical ("));
}

#[test]
fn a_fault_in_an_agent_file_is_given_with_its_line_and_the_nearest_right_name() {
    let (workdir, model) = (Workdir::new(), "agent:\n  model: {provider: ollama, params: {model: m}}\n");
    for (rest, parts) in [
        ("  system_promt: x", ["line 3, agent.system_promt", "did you mean `system_prompt`?"]),
        ("  limits:\n    timeout: 1h\n    max_token: 5", ["line 5", "did you mean `max_tokens`?"]),
        ("  limits: {timeout: soon}", ["line 3", "not a length of time"]),
        ("  tools: [{provider: HTTP}]", ["line 3", "did you mean `http`?"]),
        ("  policy: react_loop", ["line 3", "expected `provider: NAME`"]),
        ("  policy: {provider: react}", ["line 3", "did you mean `react_loop`?"]),
        (
            "  tools:\n  - provider: http\n    params:\n      name: a\n      efect: reads",
            ["line 7", "did you mean `effect`?"],
        ),
        ("  permissions:\n    external: alow", ["line 4", "did you mean `allow`?"]),
        ("  permissions: {tools: {refund: deny}}", ["line 3", "unknown tool `refund`"]),
        ("  limits: {max_cost: 1}", ["line 3", "needs `prices`"]),
        (
            "  hooks:\n  - provider: content_guardrail\n    params: {rules: [{pattern: '('}]}",
            ["line 5", "no regular expression"],
        ),
        ("  tools: [", ["agent.yaml", "line"]),
    ] {
        fs::write(workdir.path("agent.yaml"), format!("{model}{rest}\n")).unwrap();
        workdir.run(&["config", "--config", "agent.yaml"]).refused(2, &parts);
    }
    workdir.run(&["run", "hello", "--agent", "react"]).refused(2, &["needs a model"]);
}

#[test]
fn the_manuals_agent_file_resolves_the_same_however_it_is_saved() {
    let (workdir, manual) = (Workdir::new(), include_str!("../../../../docs/agents.md"));
    let file = manual.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let resolve = |bytes: &[u8]| {
        fs::write(workdir.path("agent.yaml"), bytes).unwrap();
        workdir.ok(&["config", "--config", "agent.yaml"])
    };
    let resolved = resolve(file.as_bytes());
    assert!(resolved.contains("effect: external") && resolved.contains("recent_tokens: 10000"), "{resolved}");
    let windows = format!("\u{feff}{}", file.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(
        [resolve(windows.as_bytes()), resolve(&utf16), resolve(resolved.as_bytes())],
        [(); 3].map(|()| resolved.clone())
    );

    let schema = jsonschema::validator_for(&workdir.run(&["config", "--schema"]).json()).unwrap();
    let is_valid = |yaml: &str| schema.is_valid(&serde_saphyr::from_str(yaml).unwrap());
    assert!(is_valid(file) && is_valid(&resolved));
    assert!(
        !is_valid(&file.replace("max_rounds", "rounds"))
            && !is_valid(&file.replace("provider: ollama", "provider: olama"))
    );
}
