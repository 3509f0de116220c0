//! Results in the XML that CI servers read.

use std::time::Duration;

use super::printable;

pub(super) struct Case {
    pub(super) name: String,
    pub(super) took: Duration,
    pub(super) ending: Ending,
}

/// How a test case ended. The first line of a text is its message.
pub(super) enum Ending {
    Passed,
    Failed(String),
    /// The case could not be run.
    Error(String),
}

pub(super) fn junit(suite: &str, cases: &[Case]) -> String {
    let case = |Case { name, took, ending }: &Case| {
        let fault = |tag: &str, text: &str| {
            let message = escaped(text.lines().next().unwrap_or_default());
            format!(r#"<{tag} message="{message}">{}</{tag}>"#, escaped(text))
        };
        let inner = match ending {
            Ending::Passed => String::new(),
            Ending::Failed(text) => fault("failure", text),
            Ending::Error(text) => fault("error", text),
        };
        let (name, time) = (escaped(name), took.as_secs_f64());
        format!("    <testcase classname=\"{suite}\" name=\"{name}\" time=\"{time:.3}\">{inner}</testcase>\n")
    };
    let failures = cases.iter().filter(|case| matches!(case.ending, Ending::Failed(_))).count();
    let errors = cases.iter().filter(|case| matches!(case.ending, Ending::Error(_))).count();
    let counts = format!(r#"name="{suite}" tests="{}" failures="{failures}" errors="{errors}""#, cases.len());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts}>\n{}  </testsuite>\n</testsuites>\n",
        cases.iter().map(case).collect::<String>()
    )
}

/// XML has no way to write most control characters, or the two that Unicode keeps for itself.
fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
