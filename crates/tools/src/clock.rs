//! The date and time, in any time zone.

use std::time::Duration;

use clipwright_harness::{ToolError, ToolResult};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, Zoned};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::function::{Function, answer};

/// The `clock` tool.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ClockParams {
    /// The time zone of a call that names none, such as `Asia/Shanghai`. By default the machine's.
    pub zone: Option<String>,
}

/// Gives the date and time now, or converts a time to another time zone, or adds to it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ClockArgs {
    /// The answer's time zone, such as `Asia/Shanghai` or `UTC`. By default the user's.
    zone: Option<String>,
    /// A time in place of now: `2025-03-09T14:00[America/New_York]`, `2025-03-09T14:00Z`, or `2025-03-09T14:00` in `zone`.
    time: Option<String>,
    /// What to add, such as `3 days 2 hours` or `-1 month`.
    add: Option<String>,
}

pub fn clock(params: ClockParams) -> Function {
    Function::new("clock", Duration::ZERO, move |args: ClockArgs, _| {
        current_time(ClockArgs { zone: args.zone.or(params.zone.clone()), ..args }).map_err(ToolError::bad_input)
    })
}

fn current_time(ClockArgs { zone, time, add }: ClockArgs) -> Result<ToolResult, String> {
    let zone = zone.map_or(Ok(TimeZone::system()), |name| {
        TimeZone::get(&name).map_err(|_| format!("{name:?} is no time zone; give an IANA name such as Europe/Paris"))
    })?;
    let mut time = match time {
        Some(text) => parse(&text, zone).map_err(|error| format!("{text:?} is no usable time: {error}"))?,
        None => Timestamp::now().to_zoned(zone),
    };
    if let Some(text) = add {
        let added = text.parse::<Span>().and_then(|span| time.checked_add(span));
        time = added.map_err(|error| format!("{text:?} cannot be added: {error}"))?;
    }
    let data = json!({
        "time": time.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string(),
        "zone": time.time_zone().iana_name(),
        "unix": time.timestamp().as_second(),
    });
    Ok(answer(time.strftime("%A %Y-%m-%d %H:%M:%S %Z").to_string(), data))
}

fn parse(text: &str, zone: TimeZone) -> Result<Zoned, jiff::Error> {
    if text.contains('[') {
        let parser = jiff::fmt::temporal::DateTimeParser::new().disambiguation(jiff::tz::Disambiguation::Reject);
        return Ok(parser.parse_zoned(text)?.with_time_zone(zone));
    }
    match text.parse::<Timestamp>() {
        Ok(instant) => Ok(instant.to_zoned(zone)),
        // A time that the clocks skip or repeat is not guessed at.
        Err(_) => zone.into_ambiguous_zoned(text.parse::<DateTime>()?).unambiguous(),
    }
}
