use serde_json::{Value, json};

use super::*;

/// A trial of one turn, with two optimal steps.
fn trial(verdict: &str, steps: usize, usage: &Value) -> Value {
    let step = json!({"tool": "work", "observation": "<b>done</b>"});
    let reply = json!({"status": "completed", "steps": vec![step; steps], "token_usage": usage});
    let turn = json!({"input": "<script>1</script>", "reply": reply, "seconds": 1.0, "is_abnormal": false, "optimal_steps": 2});
    json!({"verdict": verdict, "faults": [], "turns": [turn], "home": "/home"})
}

fn agent_of(cases: impl IntoIterator<Item = Vec<Value>>) -> AgentResult {
    let case = |(id, trials): (usize, Vec<Value>)| {
        let skipped = trials.is_empty().then_some("needs a model");
        serde_json::from_value(json!({"id": format!("c{id}"), "tags": [], "skipped": skipped, "trials": trials}))
            .unwrap()
    };
    AgentResult::new("agent", cases.into_iter().enumerate().map(case).collect())
}

/// A word for each case and a letter for each repeat: passed, passed the long way, failed, unjudged; `-` is skipped.
fn agent(cases: &str) -> AgentResult {
    let trial = |letter| match letter {
        'p' => Some(trial("passed", 2, &json!({}))),
        'l' => Some(trial("passed", 4, &json!({}))),
        'f' => Some(trial("failed", 1, &json!({}))),
        'u' => Some(trial("unjudged", 2, &json!({}))),
        _ => None,
    };
    agent_of(cases.split(' ').map(|repeats| repeats.chars().filter_map(trial).collect()))
}

fn report(agents: &[&str]) -> Report {
    Report::new("set", 1, None, agents.iter().map(|cases| agent(cases)).collect())
}

#[test]
fn repeats_do_not_narrow_an_interval() {
    let rate = |cases: &str| agent(cases).metrics[&Metric::CompletionRate].clone();
    assert_eq!(rate("p p p f - u"), rate("pppp pppp pppp ffff"));
    assert!(matches!(rate("pf pp"), Score::Measured { value: 0.75, cases: 2, .. }));
    assert_eq!(agent("p pf - u").counts.to_string(), "1 passed, 1 failed, 1 not judged, 1 skipped");
}

#[test]
fn giving_up_early_is_not_efficient_and_what_has_no_price_has_no_cost() {
    assert_eq!(agent("p l f").metrics[&Metric::StepEfficiency].value(), Some(0.75));
    let (priced, unpriced) =
        (json!({"input_tokens": 90, "output_tokens": 10, "cost": 0.5}), json!({"input_tokens": 50}));
    let scores = |other: &Value| {
        let metrics = agent_of([vec![trial("passed", 2, &priced)], vec![trial("failed", 2, other)]]).metrics;
        [Metric::TokenEfficiency, Metric::Cost].map(|metric| metrics[&metric].value())
    };
    assert_eq!([scores(&json!({})), scores(&unpriced)], [[Some(100.0), Some(0.25)], [Some(150.0), None]]);
    assert_eq!(report(&["-"]).to_string().matches("not measured (no case)").count(), Metric::ALL.len());
    let table = report(&["p"]).to_string();
    assert!(
        ["(no price)", "(no judge's grade)", "(no tokens"]
            .iter()
            .all(|why| table.contains(&format!("not measured {why}")))
    );
}

#[test]
fn agents_are_compared_on_the_cases_of_both() {
    let mut report = report(&["f f p p - p", "p p f p p -"]);
    report.compare_agents();
    let Comparison { cases, better, worse, differences, .. } = &report.comparisons[0];
    assert_eq!((*cases, better.join(" "), worse.join(" ")), (4, "c0 c1".to_owned(), "c2".to_owned()));
    assert_eq!(differences[&Metric::CompletionRate].value(), Some(0.25));
}

#[test]
fn a_drop_is_found_even_beside_a_gain() {
    for (now, tolerance, expected) in [
        ("p p f p", 0.0, ""),
        ("p p p p f", 0.0, ""),
        ("p f p p", 0.0, "agent does worse than the baseline on c1"),
        ("p - f p", 0.0, "agent does worse than the baseline on c1"),
        ("p pf f p", 0.2, ""),
        ("p l f p", 0.1, "the step efficiency of agent is 16.7 points under the baseline"),
    ] {
        let mut report_now = report(&[now]);
        report_now.compare_with_baseline(&Baseline(report(&["p p f p"])), tolerance);
        assert_eq!(report_now.shortfalls.concat(), expected, "{now}");
    }
}

#[test]
fn the_pass_rate_is_met_exactly_and_never_by_what_was_not_judged() {
    for (cases, expected) in [("p p p f", ""), ("p p f", "66.7%, under the 75.0%"), ("u u", "no case"), ("- -", "")] {
        let mut report = report(&[cases]);
        report.require(0.75);
        assert!(
            report.shortfalls.concat().contains(expected) && report.shortfalls.is_empty() == expected.is_empty(),
            "{cases}"
        );
    }
}

#[test]
fn text_stays_text_on_the_page() {
    let page = report(&["f p"]).page().unwrap();
    assert!(page.contains("&lt;script&gt;1") && page.contains("&lt;b&gt;done"), "{page}");
    assert!(!page.contains("<script") && !page.contains("<b>done"));
}
