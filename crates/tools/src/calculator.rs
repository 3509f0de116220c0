//! Exact arithmetic with units. fend is given no clock, exchange rates or random numbers, so an answer never changes.

use std::sync::LazyLock;
use std::time::Duration;

use clipwright_harness::{Period, ToolError, ToolResult};
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::function::{Call, Function, answer};

const TIME_LIMIT: Duration = Duration::from_secs(2);
const LONGEST_EXPRESSION: usize = 500;
const LONGEST_RESULT: usize = 2000;
/// fend's parser recurses and backtracks, and cannot be interrupted.
const DEEPEST_BRACKETS: i32 = 8;
const STACK_BYTES: usize = 64 << 20;
/// Variables and functions let a short text fill the stack or the memory. Left shifts, dates and dice are worked out
/// a step at a time, and fend cannot be interrupted in them. A hexadecimal number is matched only to be passed over.
static UNBOUNDED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"0x[[:xdigit:]]+|([=:;\\λ@]|<<|\bdate\b)|(?:^|[^[:alpha:]])(d[0-9])";
    Regex::new(pattern).expect("the built-in pattern is valid")
});

/// Calculates exactly, with units. Examples: `17.5% of 2400`, `2^100`, `sqrt(2) to 3 dp`, `5 miles to km`,
/// `8 Mbps * 90 s to MB`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Calculate {
    /// One expression, with a point for decimals. It has no variables, dates, currencies or random numbers.
    expression: String,
}

struct Deadline<'a>(&'a Call);

pub fn calculator() -> Function {
    Function::new("calculator", TIME_LIMIT, calculate)
}

fn calculate(Calculate { expression }: Calculate, call: &Call) -> Result<ToolResult, ToolError> {
    check(&expression).map_err(ToolError::bad_input)?;
    let evaluate = || fend_core::evaluate_with_interrupt(&expression, &mut fend_core::Context::new(), &Deadline(call));
    let evaluated = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, evaluate);
        thread.map_err(ToolError::failed)?.join().map_err(|_| ToolError::failed("this cannot be calculated"))
    })?;
    let result = evaluated.map_err(|why| match call.must_stop() {
        true => ToolError::bad_input(format!("this takes over {}; use smaller numbers", Period(call.limit))),
        false => ToolError::bad_input(why),
    })?;
    match result.get_main_result() {
        "" => Err(ToolError::bad_input("there is nothing to calculate; give an expression such as 2 + 2")),
        long if long.len() > LONGEST_RESULT => {
            Err(ToolError::bad_input(format!("the result has over {LONGEST_RESULT} characters; ask for its log10")))
        }
        result => Ok(answer(result, Value::Null)),
    }
}

fn check(expression: &str) -> Result<(), String> {
    if expression.chars().count() > LONGEST_EXPRESSION {
        return Err(format!("an expression has at most {LONGEST_EXPRESSION} characters; calculate it in parts"));
    }
    if let Some(found) = UNBOUNDED.captures_iter(expression).find_map(|found| found.get(1).or(found.get(2))) {
        let found = found.as_str();
        return Err(format!("`{found}` is not allowed; give one expression, with no variables, shifts, dates or dice"));
    }
    let mut depths = expression.chars().scan(0, |depth, sign| {
        *depth = (*depth + i32::from(sign == '(') - i32::from(sign == ')')).max(0);
        Some(*depth)
    });
    if depths.any(|depth| depth > DEEPEST_BRACKETS) {
        return Err(format!("brackets nest at most {DEEPEST_BRACKETS} deep; calculate it in parts"));
    }
    Ok(())
}

impl fend_core::Interrupt for Deadline<'_> {
    fn should_interrupt(&self) -> bool {
        self.0.must_stop()
    }
}
