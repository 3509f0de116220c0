//! The agents in `examples`, which are only YAML.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::server::{Server, calls, says};
use crate::workdir::Workdir;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

/// The names of the tools that the model was offered in this request, and the last message in it.
fn seen_in(server: &Server, request: usize) -> (String, String) {
    let (_, body) = &server.requests_to("/completions")[request];
    let names: Vec<_> = body["tools"].as_array().unwrap().iter().map(|tool| &tool["function"]["name"]).collect();
    let last = body["messages"].as_array().unwrap().last().unwrap();
    (
        names.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "),
        last["content"].as_str().unwrap().into(),
    )
}

#[test]
fn the_data_assistant_answers_from_its_database_and_replays_without_it() {
    let workdir = Workdir::new();
    fs::copy(format!("{EXAMPLES}/data-query/agent.yaml"), workdir.path("agent.yaml")).unwrap();
    let make =
        "import sqlite3, sys; sqlite3.connect('shop.db').executescript(open(sys.argv[1], encoding='utf-8').read())";
    let mut python = Command::new("python3");
    python.args(["-c", make, &format!("{EXAMPLES}/data-query/shop.sql")]).current_dir(workdir.path(""));
    assert!(python.status().unwrap().success());
    let sql = "SELECT city, sum(quantity * price_cents) FROM orders JOIN customers c ON c.id = customer_id
        JOIN products p ON p.id = product_id WHERE status = 'paid' AND ordered_on LIKE ? GROUP BY 1 ORDER BY 2 DESC";
    let server = Server::reciting([
        calls("schema", json!({})),
        calls("query", json!({"sql": "DELETE FROM orders"})),
        calls("query", json!({"sql": sql, "params": ["2025-02%"]})),
        calls("calculator", json!({"expression": "8250 / 100"})),
        calls("clock", json!({"zone": "UTC"})),
        says("Shanghai."),
    ]);
    let model = server.model();
    let answer = workdir.ok(&["run", "Who spent most?", "--config", "agent.yaml", "--model", &model, "--session", "s"]);
    assert_eq!(answer, "Shanghai.\n");
    assert_eq!(seen_in(&server, 0).0, "schema query calculator clock read_result ask_user");
    let rows = r#"[["Shanghai",8250],["Dublin",3160],["Oslo",450]]"#;
    for (request, part) in (1..).zip(["only paid orders are revenue", "can only be read", rows, "82.5", "+00:00"]) {
        assert!(seen_in(&server, request).1.contains(part), "{:?}", seen_in(&server, request));
    }
    fs::remove_file(workdir.path("shop.db")).unwrap();
    assert!(workdir.ok(&["replay", "s"]).contains("identical (") && !workdir.path("shop.db").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn the_coding_agent_only_looks_until_its_plan_and_its_edit_are_approved() {
    // The home lies in this workspace, as it does when the agent is run in the user's own home folder.
    let (workdir, wrong) = (Workdir::new(), "add() { echo $(($1 - $2)); }\n");
    fs::write(workdir.path("sum.sh"), wrong).unwrap();
    let fix = calls("edit", json!({"path": "sum.sh", "old": "$1 - $2", "new": "$1 + $2"}));
    let test =
        calls("shell", json!({"command": ". ./sum.sh; echo key=$OPENAI_API_KEY. $(ls home); [ $(add 2 3) = 5 ]"}));
    let server = Server::reciting([
        calls("grep", json!({"pattern": "add|Mend"})),
        test.clone(),
        fix.clone(),
        calls("shell", json!({"command": "rm sum.sh", "write": true})),
        says("I will turn the minus into a plus."),
        fix,
        test,
        says("Mended."),
    ]);
    let (config, model) = (format!("{EXAMPLES}/coding/agent.yaml"), server.model());
    let planned = workdir.run(&["run", "Mend it.", "--config", &config, "--model", &model, "--plan", "--session", "s"]);
    assert!(planned.code == Some(3) && planned.out.contains("Carry out this plan?"), "{planned:?}");
    assert_eq!(seen_in(&server, 0).0, "read glob grep shell read_result ask_user");
    assert_eq!(seen_in(&server, 1).1, format!("1 matching line(s)\nsum.sh:1:{wrong}"));
    assert_eq!(seen_in(&server, 2).1, "exit status 1\nkey=.\n");

    let asked = workdir.run(&["resume", "s", "yes"]);
    assert!(asked.code == Some(3) && asked.out.starts_with("Run edit"), "{asked:?}");
    assert_eq!(workdir.read("sum.sh"), wrong);
    assert_eq!(workdir.ok(&["resume", "s", "yes"]), "Mended.\n");
    let offered = "read glob grep write edit shell read_result ask_user";
    assert_eq!(seen_in(&server, 7), (offered.to_owned(), "exit status 0\nkey=.\n".to_owned()));

    fs::write(workdir.path("sum.sh"), wrong).unwrap();
    assert!(workdir.ok(&["replay", "s"]).contains("identical (") && workdir.read("sum.sh") == wrong);
}

#[test]
fn the_manuals_toolbox_is_built_without_touching_anything() {
    let (workdir, manual) = (Workdir::new(), include_str!("../../../../docs/toolbox.md"));
    let file = manual.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    fs::write(workdir.path("agent.yaml"), file).unwrap();
    let specs = workdir.run(&["tools", "--json", "--config", "agent.yaml"]).json();
    assert_eq!((specs.as_array().unwrap().len(), workdir.list("")), (11, vec!["agent.yaml".to_owned()]));
    for spec in specs.as_array().unwrap() {
        let row = manual.lines().find(|line| line.starts_with(&format!("| `{}` | `", spec["name"].as_str().unwrap())));
        let mut arguments = spec["parameters"]["properties"].as_object().unwrap().keys();
        assert!(arguments.all(|argument| row.unwrap().contains(&format!("`{argument}`"))), "{spec}");
    }
}
