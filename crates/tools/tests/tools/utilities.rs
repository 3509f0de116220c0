//! The calculator and the clock.

use clipwright_harness::Tool;
use clipwright_tools::{ClockParams, calculator, clock};
use serde_json::{Value, json};

use crate::Workdir;

/// An error is given after `!`, and need only be a part of the message.
async fn check(tool: &impl Tool, args: Value, expected: &str) {
    let result = tool.call(args.clone(), Workdir::new().context()).await;
    let is_right = match expected.strip_prefix('!') {
        Some(part) => result.error.is_some() && result.content.contains(part),
        None => result.error.is_none() && result.content == expected,
    };
    assert!(is_right, "{args}: {result:?}");
}

#[tokio::test]
async fn the_calculator_is_exact_bounded_and_never_random() {
    for (expression, expected) in [
        ("0.1 + 0.2", "0.3"),
        ("17.5% of 2400", "420"),
        ("2^100", "1267650600228229401496703205376"),
        ("sqrt(2) to 3 dp", "approx. 1.414"),
        ("5 miles to km", "8.04672 km"),
        ("8 Mbps * 90 s to MB", "90 MB"),
        ("0x1d4 to decimal", "468"),
        ("1 / 0", "!division by zero"),
        ("", "!nothing to calculate"),
        ("roll 1000d1000", "!`d1` is not allowed"),
        ("1 << (10^11)", "!`<<` is not allowed"),
        ("@2024-01-01 + 10^14 days", "!`@` is not allowed"),
        ("('2024-01-01' to date) + 10^14 days", "!`date` is not allowed"),
        ("10^2100", "!over 2000 characters"),
        ("9^9^9", "!takes over 2s"),
        ("(x: x x)(x: x x)", "!`:` is not allowed"),
        (&format!("{}1", "-".repeat(498)), "1"),
        (&format!("{}1", "(".repeat(9)), "!brackets"),
        (&"1".repeat(501), "!500 characters"),
    ] {
        check(&calculator(), json!({"expression": expression}), expected).await;
    }
}

#[tokio::test]
async fn the_clock_knows_zones_and_their_changes() {
    let (tool, zone) = (clock(ClockParams { zone: Some("Asia/Shanghai".to_owned()) }), "America/New_York");
    for (args, expected) in [
        (json!({"time": "2025-03-09T14:00[America/New_York]"}), "Monday 2025-03-10 02:00:00 CST"),
        (json!({"time": "2025-01-31T00:00Z", "add": "1 month"}), "Friday 2025-02-28 08:00:00 CST"),
        (json!({"time": "2025-03-08 12:00", "zone": zone, "add": "24 hours"}), "Sunday 2025-03-09 13:00:00 EDT"),
        (json!({"time": "2025-03-08", "add": "-1 day"}), "Friday 2025-03-07 00:00:00 CST"),
        (json!({"time": "2025-03-09T02:30", "zone": zone}), "!ambiguous"),
        (json!({"zone": "Mars/Olympus"}), "!IANA"),
        (json!({"add": "soon"}), "!cannot be added"),
    ] {
        check(&tool, args, expected).await;
    }
    let before = jiff::Timestamp::now().as_second();
    let now = tool.call(json!({}), Workdir::new().context()).await.data;
    assert!((before..=jiff::Timestamp::now().as_second()).contains(&now["unix"].as_i64().unwrap()));
    assert!(now["time"].as_str().unwrap().ends_with("+08:00"));
}
