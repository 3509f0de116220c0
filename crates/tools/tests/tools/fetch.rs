//! The fetch tool. Every URL here leads to a listener of the test's own.

use clipwright_harness::ErrorKind::{BadInput, Denied, Failed, Transient};
use clipwright_harness::{Tool, ToolResult};
use clipwright_tools::FetchTool;
use serde_json::{Value, json};

use crate::server::{Server, redirect, reply};
use crate::{Workdir, assert_error, data};

async fn fetch(workdir: &Workdir, params: &Value, url: &str) -> ToolResult {
    let tool = FetchTool::new(serde_json::from_value(params.clone()).unwrap(), &workdir.path("agent")).unwrap();
    tool.call(json!({"url": url}), workdir.context()).await
}

#[tokio::test]
async fn text_is_fetched_through_redirects_and_plays_back() {
    let page = "HTTP/1.1 200 X\r\nconnection: close\r\ncontent-type: text/plain; charset=UTF-16LE\r\n\r\nh\0i\0";
    let (workdir, server) = (Workdir::new(), Server::answering([redirect(301, "/moved?q=1"), page.to_owned()]).await);
    for mode in ["record", "play"] {
        let params = json!({"domains": ["127.0.0.1"], "cassette": {"path": "tape.jsonl", "mode": mode}});
        let result = fetch(&workdir, &params, &format!("{}/page#part", server.url)).await;
        assert!(result.content.starts_with(&format!("200 OK from {}/moved?q=1", server.url)), "{result:?}");
        assert_eq!(data(result), "hi");
    }
    let requests = server.requests();
    assert!(
        requests.len() == 2 && requests[0].starts_with("GET /page HTTP") && !requests[0].contains("clipwright-user")
    );
}

#[tokio::test]
async fn nothing_is_fetched_from_beyond_the_list_or_the_limit() {
    let (workdir, other) = (Workdir::new(), Server::answering([reply(200, "private")]).await);
    let by_name = other.url.replace("127.0.0.1", "localhost");
    for (domains, url, kind, why) in [
        ("localhost", other.url.as_str(), Denied, "not on the allow-list, which is localhost"),
        ("localhost", &by_name, Denied, "private address"),
        ("127.0.0.1", &by_name.replace("//", "//127.0.0.1@"), Denied, "allow-list"),
        ("127.0.0.1", &other.url.replace("//", "//user:word@"), Denied, "credentials"),
        ("127.0.0.1", &format!("file://{}", workdir.path("private").display()), Denied, "allow-list"),
        ("127.0.0.1", "a page", BadInput, "no URL"),
    ] {
        assert_error(&fetch(&workdir, &json!({"domains": [domains]}), url).await, kind, why);
    }
    let unannounced = format!("HTTP/1.1 200 X\r\nconnection: close\r\n\r\n{}", "a".repeat(1001));
    for (replies, kind, why) in [
        (vec![redirect(302, &by_name)], Denied, "localhost is not on the allow-list"),
        (vec![redirect(302, "/again"); 6], Failed, "more than 5 times"),
        (vec![reply(200, &"a".repeat(1001))], Failed, "`max_size`"),
        (vec![unannounced], Failed, "`max_size`"),
        (vec![reply(200, "PNG\0")], BadInput, "not text"),
        (vec![reply(404, "")], BadInput, "404 Not Found"),
        (vec![reply(200, "whole").replace("whole", "who")], Transient, "broke"),
    ] {
        let (server, params) = (Server::answering(replies).await, json!({"domains": ["127.0.0.1"], "max_size": "1kB"}));
        assert_error(&fetch(&workdir, &params, &server.url).await, kind, why);
    }
    assert!(other.requests().is_empty());
}
