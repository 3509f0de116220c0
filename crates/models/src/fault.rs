//! What went wrong with a call, and what a provider's error means by the rules in `data/faults.yaml`.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use clipwright_harness::{ModelError, Period};
use serde::Deserialize;
use serde_json::Value;

use crate::key::Key;

const MAX_CAUSE_CHARS: usize = 400;

/// A failed call. It may quote a key, until [`Self::into_error`].
#[cfg_attr(test, derive(Debug, PartialEq))]
pub struct Fault {
    pub kind: FaultKind,
    pub cause: String,
    pub remedy: String,
    pub window: Option<u64>,
    pub after: Option<Duration>,
    pub wanted: Option<RequestChange>,
}

/// A change to the request with which the server may take it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RequestChange {
    Responses,
    /// The model has none.
    NoEncryptedReasoning,
    /// The server cannot read what this history holds.
    NoEarlierReasoning,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    ContextFull,
    Retry,
    /// A rate limit that may last a minute, and names no wait.
    MinuteLimit,
    QuotaGone,
    /// The key was refused. The remedy depends on where the key came from.
    BadKey,
    Rejected,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    rules: Vec<Rule>,
    asks_for_responses: Vec<String>,
    statuses_of_types: HashMap<String, u16>,
    delay_follows: Vec<String>,
    window_follows: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    kind: FaultKind,
    wanted: Option<RequestChange>,
    #[serde(default)]
    remedy: String,
    #[serde(default)]
    statuses: Vec<u16>,
    #[serde(default)]
    phrases: Vec<String>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../data/faults.yaml")).expect("the built-in fault rules are valid")
});

impl Fault {
    pub fn new(kind: FaultKind, cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { kind, cause: cause.into(), remedy: remedy.into(), window: None, after: None, wanted: None }
    }

    pub fn transient(cause: impl Into<String>) -> Self {
        Self::new(FaultKind::Retry, cause, "try again later")
    }

    pub fn from_response(status: u16, body: &[u8]) -> Self {
        let body = serde_json::from_slice(body).unwrap_or_else(|_| String::from_utf8_lossy(body).into());
        let fault = Self::classify(Some(status), &body);
        Self { cause: format!("status {status}: {}", fault.cause), ..fault }
    }

    /// The fault for an error that came after status 200.
    pub fn from_event(event: &Value) -> Self {
        let error = error_in(event);
        let code = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let status_by = |field: &str| TABLE.statuses_of_types.get(error[field].as_str()?).copied();
        Self::classify(code.or_else(|| status_by("code")).or_else(|| status_by("type")), event)
    }

    /// The error as one line, without the key.
    pub fn into_error(self, model: &str, key: Option<&Key>) -> ModelError {
        let words = self.cause.split(|letter: char| letter.is_whitespace() || letter.is_control());
        let mut cause = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        if let Some(key) = key {
            cause = key.hide_in(&cause);
        }
        if let Some((end, _)) = cause.char_indices().nth(MAX_CAUSE_CHARS) {
            cause.replace_range(end.., "…");
        }
        let message = format!("{model}: {}; {}", cause.trim_end_matches(['.', ':']), self.remedy);
        match self.kind {
            FaultKind::ContextFull => ModelError::ContextFull { message, window: self.window },
            FaultKind::Retry | FaultKind::MinuteLimit => ModelError::Retry { message, after: self.after },
            FaultKind::QuotaGone => ModelError::QuotaGone { message },
            FaultKind::BadKey | FaultKind::Rejected => ModelError::Rejected { message },
        }
    }

    fn classify(status: Option<u16>, body: &Value) -> Self {
        let error = error_in(body);
        let text = error.to_string().to_lowercase();
        let rule = TABLE.rules.iter().find(|rule| {
            status.is_some_and(|status| rule.statuses.contains(&status))
                || rule.phrases.iter().any(|phrase| text.contains(phrase))
        });
        let cause = describe(error);
        let mut fault = match (rule, status) {
            (Some(rule), _) => Self { wanted: rule.wanted, ..Self::new(rule.kind, cause, &rule.remedy) },
            (None, Some(400..500)) => Self::new(FaultKind::Rejected, cause, "check the model's name and params"),
            (None, _) => Self::transient(cause),
        };
        if fault.kind == FaultKind::ContextFull {
            fault.window = TABLE.window_follows.iter().find_map(|phrase| number_after(phrase, &text));
        }
        let asks_for_responses = TABLE.asks_for_responses.iter().any(|phrase| text.contains(phrase));
        if fault.kind == FaultKind::Rejected && fault.wanted.is_none() && asks_for_responses {
            fault.wanted = Some(RequestChange::Responses);
        }
        fault.after = TABLE.delay_follows.iter().find_map(|phrase| delay_after(phrase, &text));
        fault
    }
}

fn error_in(body: &Value) -> &Value {
    // Gemini wraps the body in an array.
    let body = body.get(0).unwrap_or(body);
    body.get("error").filter(|error| !error.is_null()).unwrap_or(body)
}

fn describe(error: &Value) -> String {
    let message = error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), str::to_owned);
    // OpenRouter's message says only that the provider behind it failed.
    match error["metadata"]["raw"].as_str() {
        Some(upstream) => format!("{message}: {upstream}"),
        None => message,
    }
}

fn number_after(phrase: &str, text: &str) -> Option<u64> {
    let rest = text.split_once(phrase)?.1.trim_start();
    let number = rest.chars().take_while(|letter| letter.is_ascii_digit() || *letter == ',');
    number.filter(char::is_ascii_digit).collect::<String>().parse().ok().filter(|window| *window > 0)
}

fn delay_after(phrase: &str, text: &str) -> Option<Duration> {
    let rest = text.split_once(phrase)?.1.trim_start_matches(['\\', '"', '\'', ':', ' ']);
    let word =
        rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.').next()?.trim_end_matches('.');
    // A bare number may be followed by any unit.
    word.parse::<Period>().ok().filter(|_| word.ends_with(char::is_alphabetic)).map(|period| period.0)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::FaultKind::*;
    use super::*;

    fn fault(status: u16, message: &str) -> Fault {
        Fault::from_response(status, json!({"error": {"message": message}}).to_string().as_bytes())
    }

    #[test]
    fn an_overflow_tells_the_window() {
        for (message, window) in [
            ("This model's maximum context length is 22500 tokens. However, you sent 23000 tokens.", Some(22_500)),
            ("prompt is too long: 210000 tokens > 200000 maximum", Some(200_000)),
            ("input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000, decrease", Some(200_000)),
            ("<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, 204800]", Some(204_800)),
            ("The input token count (9) exceeds the maximum number of tokens allowed (1048576).", Some(1_048_576)),
            ("This endpoint's maximum context length is 131,072 tokens.", Some(131_072)),
            ("Your input exceeds the context window of this model.", None),
        ] {
            let fault = fault(400, message);
            assert_eq!((fault.kind, fault.window), (ContextFull, window), "{message}");
        }
    }

    #[test]
    fn phrases_outrank_statuses() {
        for (status, message, kind) in [
            (429, "Rate limit reached", Retry),
            (429, "insufficient_quota", QuotaGone),
            (429, "insufficient_quota. See https://help.test/error-code#token-limit", MinuteLimit),
            (402, "Pay up", QuotaGone),
            (400, "Your credit balance is too low", QuotaGone),
            (400, "API key not valid", BadKey),
            (400, "Unknown field", Rejected),
            (408, "Too slow", Retry),
            (413, "Too large", ContextFull),
            (529, "Overloaded", Retry),
        ] {
            assert_eq!(fault(status, message).kind, kind, "{status} {message}");
        }
    }

    #[test]
    fn an_array_body_gives_its_message_and_delay() {
        let body = json!([{"error": {"message": "Slow\ndown.", "details": [{}, {"retryDelay": "26s"}]}}]);
        let error = Fault::from_response(429, body.to_string().as_bytes()).into_error("gemini:m", None);
        let message = "gemini:m: status 429: Slow down; try again later, or set `requests_per_minute`".into();
        assert_eq!(error, ModelError::Retry { message, after: Some(Duration::from_secs(26)) });
    }

    #[test]
    fn a_delay_is_found_wherever_the_body_has_it() {
        let google = json!({"error": {"code": 429, "details": [{"retryDelay": "38.5s"}]}});
        for (body, milliseconds) in [
            (google.clone(), Some(38_500)),
            (json!({"error": {"message": format!("{google:#}")}}), Some(38_500)),
            (
                json!({"error": {"message": "Provider returned error", "metadata": {"raw": google.to_string()}}}),
                Some(38_500),
            ),
            (json!([{"error": {"message": "Quota exceeded.\nPlease retry in 20.25s."}}]), Some(20_250)),
            (json!({"error": {"message": "Please try again in 340ms. Visit the docs."}}), Some(340)),
            (json!({"error": {"message": "Please try again in 5 minutes."}}), None),
        ] {
            let after = Fault::from_response(429, body.to_string().as_bytes()).after;
            assert_eq!(after, milliseconds.map(Duration::from_millis), "{body}");
        }
    }

    #[test]
    fn a_long_page_becomes_one_short_line() {
        let error = Fault::from_response(502, "<p>网关</p>\n".repeat(900).as_bytes()).into_error("m", None).to_string();
        assert!(
            error.starts_with("m: status 502: <p>网关</p> <p>") && error.ends_with("…; try again later"),
            "{error}"
        );
        assert!(error.chars().count() < 450);
    }
}
