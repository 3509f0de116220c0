//! Exact arithmetic with units. fend is given no clock, exchange rates or random numbers, so an answer never changes.

use std::time::Duration;

use clipwright_harness::{Period, ToolError, ToolResult};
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
/// These make variables and functions, with which a short text could fill the stack or the memory.
const PROGRAMMING_SIGNS: [char; 5] = ['=', ':', ';', '\\', 'λ'];

/// Calculates exactly, with units and dates. Examples: `17.5% of 2400`, `2^100`, `sqrt(2) to 3 dp`,
/// `5 miles to km`, `8 Mbps * 90 s to MB`, `@2024-02-28 + 2 days`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Calculate {
    /// One expression, with a point for decimals. It has no variables, currencies or random numbers.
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
    if let Some(sign) = expression.chars().find(|sign| PROGRAMMING_SIGNS.contains(sign)) {
        return Err(format!(
            "`{sign}` is not allowed; give one expression, with no variables or functions of your own"
        ));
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
