use std::os::unix::fs::symlink;

use clipwright_harness::ErrorKind::{BadInput, Denied};
use serde_json::{Value, json};

use crate::{Workdir, assert_error, data};

fn echo() -> Value {
    let safety = json!({
        "level": "checked", "read": ["data"], "write": ["out"], "domains": ["shop.invalid", "*.cdn.invalid"],
        "read_arguments": ["from", "jobs.file"], "write_arguments": ["to"], "url_arguments": ["page"],
    });
    json!({"command": ["cat"], "safety": safety})
}

#[tokio::test]
async fn a_program_gets_the_very_paths_that_were_checked() {
    let workdir = Workdir::new();
    symlink("agent/data", workdir.path("shortcut")).unwrap();
    let args =
        json!({"from": ["attached", "session/note", "shortcut/../out/old"], "to": "agent/out/new/file", "jobs": null});
    let from = ["attached", "session/note", "agent/out/old"].map(|name| workdir.path(name));
    let expected = json!({"from": from, "to": workdir.path("agent/out/new/file"), "jobs": null});
    assert_eq!(data(workdir.run(echo(), args).await), expected);
}

#[tokio::test]
async fn a_path_that_leads_outside_is_denied() {
    let workdir = Workdir::new();
    symlink("../../private", workdir.path("agent/data/link")).unwrap();
    symlink("../../not-yet", workdir.path("agent/out/dangling")).unwrap();
    symlink("loop", workdir.path("agent/out/loop")).unwrap();
    let denied = [
        json!({"from": workdir.path("private")}),
        json!({"from": "agent/data/../private"}),
        json!({"from": "agent/data/link"}),
        json!({"from": "agent/data/missing/../link"}),
        json!({"from": "agent/database"}),
        json!({"from": ["attached", "private"]}),
        json!({"jobs": [{"file": "attached"}, {"file": "private"}]}),
        json!({"to": "agent/out/dangling"}),
        json!({"to": "agent/out/loop"}),
        json!({"to": "agent/out/new/../../new"}),
        json!({"to": "agent/data/table"}),
        json!({"to": "attached"}),
    ];
    for args in denied {
        assert_error(&workdir.run(echo(), args).await, Denied, "");
    }
    assert_error(&workdir.run(echo(), json!({"from": {"path": "private"}})).await, BadInput, "must be text");
}

#[tokio::test]
async fn a_url_must_plainly_be_on_an_allowed_domain() {
    let workdir = Workdir::new();
    for page in ["https://shop.invalid/@me?x=1", "http://SHOP.invalid:8080", "https://a.b.cdn.invalid/"] {
        assert_eq!(data(workdir.run(echo(), json!({"page": page})).await), json!({"page": page}));
    }
    let denied = [
        "https://other.invalid",
        "https://www.shop.invalid",
        "https://badcdn.invalid",
        "https://shop.invalid.other.invalid",
        "https://shop.invalid@other.invalid",
        "https://shop.invalid\\@other.invalid",
        "file://shop.invalid/private",
        "shop.invalid",
    ];
    for page in denied {
        assert_error(&workdir.run(echo(), json!({"page": page})).await, Denied, "`page`");
    }
}
