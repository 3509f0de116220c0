use clipwright_harness::ErrorKind::{BadInput, Denied, Failed, OutcomeUnknown, Transient, Unavailable};
use clipwright_tools::MOST_OUTPUT_BYTES;
use serde_json::{Value, json};

use crate::server::{Server, redirect, reply};
use crate::{SECRET, SECRET_VARIABLE, Workdir, assert_error, assert_passes, data, is_in_own_process, own_process};

fn with_secret(server: &Server, domains: &[&str]) -> Value {
    let secret_headers = json!({"X-Key": {"env": SECRET_VARIABLE, "prefix": "Bearer "}});
    json!({"url": server.url, "secret_headers": secret_headers, "safety": {"domains": domains}})
}

#[tokio::test]
async fn posts_the_arguments_and_says_who_asks() {
    let server = Server::answering([reply(200, r#"{"id": 7}"#)]).await;
    let mut params = with_secret(&server, &[]);
    params["headers"] = json!({"X-Shop": "north"});
    let args = json!({"z": "茶", "Idempotency-Key": "mine", "a": 1.5});
    let result = Workdir::new().post(params, args.clone()).await;
    assert_eq!(result.content, "200 OK");
    assert_eq!(data(result), json!({"id": 7}));
    let request = &server.requests()[0];
    assert!(request.starts_with("POST / ") && request.ends_with(&format!("\r\n\r\n{args}")), "{request}");
    let secret = format!("x-key: Bearer {SECRET}");
    let user = "x-clipwright-user: %E5%B0%8F%E6%98%8E%20100%25";
    for header in ["content-type: application/json", "x-shop: north", "idempotency-key: s1-7", user, &secret] {
        assert!(request.lines().any(|line| line == header), "{header} in {request}");
    }
}

#[tokio::test]
async fn a_body_is_text_unless_it_is_json_and_has_a_bound() {
    let (workdir, largest) = (Workdir::new(), "x".repeat(MOST_OUTPUT_BYTES));
    let server = Server::answering([reply(200, &largest), reply(200, &format!("{largest}x"))]).await;
    assert!(data(workdir.post(json!({"url": server.url}), json!({})).await) == largest);
    assert_error(&workdir.post(json!({"url": server.url}), json!({})).await, Failed, "over 32 MiB");
}

#[tokio::test]
async fn a_status_says_what_to_do_next() {
    let kinds = [
        (Transient, &[408, 429, 503][..]),
        (OutcomeUnknown, &[502, 504]),
        (Unavailable, &[401, 403]),
        (BadInput, &[400, 404, 422]),
        (Failed, &[304, 500, 501]),
    ];
    for (kind, statuses) in kinds {
        for &status in statuses {
            let server = Server::answering([reply(status, "")]).await;
            assert_error(&Workdir::new().post(json!({"url": server.url}), json!({})).await, kind, &status.to_string());
        }
    }
    let server = Server::answering([reply(500, &format!("disk\nfull {}", "啊".repeat(9000)))]).await;
    let result = Workdir::new().post(json!({"url": server.url}), json!({})).await;
    assert_error(&result, Failed, "500 Internal Server Error: disk full 啊");
    assert!(result.content.chars().count() < 1100);
}

#[tokio::test]
async fn only_a_request_that_was_sent_has_an_unknown_outcome() {
    // Bound, so that the port stays ours, but not listening.
    let deaf = tokio::net::TcpSocket::new_v4().unwrap();
    deaf.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let (workdir, deaf_url) = (Workdir::new(), format!("http://{}", deaf.local_addr().unwrap()));
    assert_error(&workdir.post(json!({"url": deaf_url}), json!({})).await, Transient, "no connection");

    let cut_short = reply(200, "whole body").replace(" body", "");
    for (effect, kind) in [("external", OutcomeUnknown), ("reads", Transient)] {
        let cases = [
            (vec![String::new()], "broke"),
            (vec![cut_short.clone()], "broke"),
            (vec![redirect(303, &deaf_url)], "no connection"),
            (vec![redirect(303, "/receipt"), reply(503, "")], "503"),
        ];
        for (replies, part) in cases {
            let server = Server::answering(replies).await;
            let params = json!({"url": server.url, "effect": effect, "safety": {"domains": ["127.0.0.1"]}});
            assert_error(&workdir.post(params, json!({})).await, kind, part);
        }
    }
}

#[tokio::test]
async fn an_echoed_secret_is_removed() {
    let escaped = SECRET.replace('o', "\\u006f");
    let in_url = SECRET.replace(' ', "%20").replace(',', "%2C");
    let body = format!(r#"{{"{SECRET}": ["key {escaped}", "?k={in_url}"]}}"#);
    let across_the_cut = format!("{}{SECRET}", "x".repeat(990));
    let server = Server::answering([reply(200, &body), reply(401, &body), reply(500, &across_the_cut)]).await;
    let workdir = Workdir::new();
    let call = || workdir.post(with_secret(&server, &[]), json!({}));
    let scrubbed = json!({"[secret]": ["key [secret]", "?k=[secret]"]});
    assert_eq!(data(call().await), scrubbed);
    assert_error(&call().await, Unavailable, &scrubbed.to_string());
    assert_error(&call().await, Failed, "x[secret]");
}

#[tokio::test]
async fn nothing_is_sent_without_the_secret_or_with_a_denied_argument() {
    let (workdir, server) = (Workdir::new(), Server::answering([reply(200, "")]).await);
    let params = json!({"url": server.url, "secret_headers": {"Authorization": "NO_SUCH_VARIABLE"}});
    assert_error(&workdir.post(params, json!({})).await, Unavailable, "NO_SUCH_VARIABLE");
    let params = json!({"url": server.url, "safety": {"read": ["data"], "read_arguments": ["file"]}});
    assert_error(&workdir.post(params.clone(), json!({"file": "private"})).await, Denied, "safety.read");
    assert!(server.requests().is_empty());
    data(workdir.post(params, json!({"file": "agent/data/table"})).await);
    assert!(server.requests()[0].ends_with(r#"{"file":"agent/data/table"}"#));
}

#[tokio::test]
async fn redirects_stay_on_allowed_domains_and_secrets_at_their_origin() {
    let (workdir, other) = (Workdir::new(), Server::answering([reply(200, "there")]).await);
    let away = redirect(307, &other.url);
    let server = Server::answering([away.clone(), redirect(308, "/moved"), away]).await;
    assert_error(&workdir.post(with_secret(&server, &[]), json!({})).await, Denied, "safety.domains");
    assert!(other.requests().is_empty());

    assert_eq!(data(workdir.post(with_secret(&server, &["127.0.0.1"]), json!({"n": 1})).await), "there");
    let (moved, there) = (&server.requests()[2], &other.requests()[0]);
    assert!(moved.starts_with("POST /moved ") && moved.contains(SECRET), "{moved}");
    assert!(there.ends_with(r#"{"n":1}"#) && !there.contains(SECRET), "{there}");
}

#[tokio::test]
async fn a_handled_post_is_not_sent_again_and_a_redirect_loop_ends() {
    let (workdir, server) = (Workdir::new(), Server::answering([redirect(303, "/receipt"), reply(200, "paid")]).await);
    assert_eq!(data(workdir.post(json!({"url": server.url}), json!({})).await), "paid");
    assert!(server.requests()[1].starts_with("GET /receipt "));
    let server = Server::answering(vec![redirect(307, "/"); 10]).await;
    assert_error(&workdir.post(json!({"url": server.url}), json!({})).await, Failed, "more than 5");
}

#[tokio::test]
async fn plain_loopback_needs_no_proxy_and_no_certificates() {
    if is_in_own_process() {
        let server = Server::answering([reply(200, "direct")]).await;
        return assert_eq!(data(Workdir::new().post(json!({"url": server.url}), json!({})).await), "direct");
    }
    let proxy = tokio::net::TcpSocket::new_v4().unwrap();
    proxy.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let (address, empty) = (format!("http://{}", proxy.local_addr().unwrap()), tempfile::tempdir().unwrap());
    let mut test = own_process("http::plain_loopback_needs_no_proxy_and_no_certificates");
    test.env("HTTP_PROXY", &address).env("http_proxy", &address).env_remove("NO_PROXY").env_remove("no_proxy");
    assert_passes(test.env("SSL_CERT_DIR", empty.path()).env_remove("SSL_CERT_FILE"));
}
