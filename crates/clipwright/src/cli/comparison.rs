//! Two sessions in two columns.

use clipwright::Status;
use clipwright::travel::{Comparison, TurnSummary};
use serde_json::Value;

use super::say;

/// A column's width in terminal cells.
const COLUMN: usize = 48;

type Part = fn(&TurnSummary) -> Vec<String>;

const PARTS: [(&str, Part); 8] = [
    ("request", |turn| vec![turn.request.clone()]),
    ("model", |turn| turn.models.clone()),
    ("status", |turn| vec![turn.status.map_or("unfinished", Status::name).to_owned()]),
    ("plan", |turn| turn.plan.as_ref().map(steps_of).unwrap_or_default()),
    ("calls", |turn| turn.calls.iter().map(|call| format!("{} {}", call.tool, call.args)).collect()),
    ("answer", |turn| turn.answer.lines().map(str::to_owned).collect()),
    ("tokens", |turn| vec![format!("{} in, {} out", turn.token_usage.input_tokens, turn.token_usage.output_tokens)]),
    ("time", |turn| vec![format!("{:.2} s", turn.duration_ms as f64 / 1000.0)]),
];

/// A star marks each part that differs.
pub(super) fn show_comparison(Comparison { first, second, turns }: &Comparison) {
    for (number, turn) in (1..).zip(turns) {
        show_row(&format!("Turn {number}"), first.as_str(), second.as_str());
        for (name, part) in PARTS {
            let [left, right] = [&turn.first, &turn.second].map(|side| side.as_ref().map(part).unwrap_or_default());
            let mut label = format!("{} {name}", if turn.differences.contains(&name) { '*' } else { ' ' });
            for row in 0..left.len().max(right.len()) {
                let [left, right] = [&left, &right].map(|side| side.get(row).map_or("", String::as_str));
                show_row(&std::mem::take(&mut label), left, right);
            }
        }
        say("");
    }
}

fn show_row(mut label: &str, left: &str, right: &str) {
    let (left, right) = (wrapped(left), wrapped(right));
    for line in 0..left.len().max(right.len()) {
        let [left, right] = [&left, &right].map(|side| side.get(line).map_or("", String::as_str));
        let gap = " ".repeat(COLUMN - left.chars().map(cells).sum::<usize>());
        say(format!("{:<10} {left}{gap}  {right}", std::mem::take(&mut label)).trim_end());
    }
}

fn wrapped(text: &str) -> Vec<String> {
    let (mut lines, mut line, mut width) = (Vec::new(), String::new(), 0);
    for character in text.chars().map(|character| if character.is_control() { ' ' } else { character }) {
        if width + cells(character) > COLUMN {
            lines.push(std::mem::take(&mut line));
            width = 0;
        }
        line.push(character);
        width += cells(character);
    }
    lines.push(line);
    lines
}

fn cells(character: char) -> usize {
    unicode_width::UnicodeWidthChar::width(character).unwrap_or(0)
}

/// A plan has steps, or in plan mode is a model's own words.
fn steps_of(plan: &Value) -> Vec<String> {
    let step = |step: &Value| match step["tool"].as_str() {
        Some(tool) => format!("{tool} {}", step["args"]),
        None => step["goal"].as_str().unwrap_or_default().to_owned(),
    };
    let words = plan.as_str().into_iter().flat_map(str::lines).map(str::to_owned);
    plan["steps"].as_array().into_iter().flatten().map(step).chain(words).collect()
}
