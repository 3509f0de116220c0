//! Masked columns in results that lack their header or their name.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::all_in;
use crate::server::{Server, calls, says};
use crate::workdir::Workdir;

#[test]
fn a_masked_column_reaches_the_model_and_not_the_log_however_it_is_read() {
    let workdir = Workdir::new();
    fs::create_dir(workdir.path("work")).unwrap();
    fs::write(workdir.path("work/c.csv"), "password,name,price ($)\nhunter2,Ann,3\n").unwrap();
    let make = "import sqlite3; sqlite3.connect('c.db').executescript('''
        CREATE TABLE c(name, address, password); INSERT INTO c VALUES ('Ann', 'Elm Row', 'hunter2');
        CREATE VIEW v AS SELECT name AS x FROM c UNION ALL SELECT password FROM c''')";
    assert!(Command::new("python3").args(["-c", make]).current_dir(workdir.path("")).status().unwrap().success());
    let query = |sql: &str| calls("query", json!({"sql": sql}));
    let reads = [
        (calls("read", json!({"path": "c.csv", "start_line": 2})), "hunter2"),
        (calls("grep", json!({"pattern": "Ann"})), "hunter2"),
        (query("select name from c union all select password from c"), "hunter2"),
        (query("select * from v"), "hunter2"),
        (query("select upper(address) as a from c"), "ELM ROW"),
        (query("select name, 'Plain' || 'Value' from c"), "PlainValue"),
    ];
    for (call, value) in reads {
        let server = Server::reciting([call, says(format!("It is {value}."))]);
        let agent = json!({
            "policy": {"provider": "react_loop"},
            "masking": {"fields": ["address"]},
            "tools": [{"provider": "workspace", "params": {"root": "work"}}, {"provider": "sqlite", "params": {"path": "c.db"}}],
        });
        fs::write(workdir.path("agent.yaml"), json!({"agent": agent}).to_string()).unwrap();
        workdir.ok(&["run", "Look.", "--config", "agent.yaml", "--model", &server.model(), "--session", "s"]);
        assert!(server.prompts()[1].contains(value), "{value}");
        let log = all_in(&workdir, "home/logs");
        assert_eq!(log.contains(value), value == "PlainValue", "{log}");
        assert!(workdir.ok(&["replay", "s"]).contains("identical"));
        workdir.ok(&["sessions", "rm", "s"]);
    }
}
