//! `router`: gives each request to the cheapest policy that can serve it.

use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use regex::Regex;

use super::{PlanExecute, React};
use crate::text::tokens_in;
use crate::{Gate, Outcome, Policy};

/// A request with this many parts, or this many tokens, is planned first.
const LONG_PARTS: usize = 4;
const LONG_TOKENS: u64 = 250;

/// A policy that serves only the requests that fit it.
#[async_trait]
pub trait Template: Send + Sync {
    /// Serves the request, or returns `None` and changes nothing if it does not fit.
    async fn attempt(&self, gate: &Gate) -> Option<Outcome>;
}

/// Tries the first route that matches, then the template, and then chooses by the request's length.
pub struct Router {
    pub routes: Vec<Route>,
    pub template: Option<Arc<dyn Template>>,
    pub simple: React,
    pub long: PlanExecute,
}

pub struct Route {
    pub pattern: Regex,
    pub policy: Arc<dyn Policy>,
}

#[async_trait]
impl Policy for Router {
    async fn run(&self, gate: &Gate) -> Outcome {
        let text = &gate.request().text;
        let matches = |route: &&Route| gate.holds_of_values(text, |text| route.pattern.is_match(text));
        if let Some(route) = self.routes.iter().find(matches) {
            gate.note("route", &gate.masked_params(route.pattern.as_str()));
            return route.policy.run(gate).await;
        }
        if let Some(template) = &self.template
            && let Some(outcome) = template.attempt(gate).await
        {
            return outcome;
        }
        let (name, policy): (_, &dyn Policy) = if gate.decided_by_size(is_long(text).into()) > 0 {
            ("plan_execute", &self.long)
        } else {
            ("react_loop", &self.simple)
        };
        gate.note("route", &name);
        policy.run(gate).await
    }
}

/// Whether a request should be planned first. It is judged without a model, which would cost a request on every turn.
fn is_long(text: &str) -> bool {
    static PART: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(include_str!("../../data/parts.regex")).expect("the pattern for parts is valid"));
    PART.split(text).filter(|part| part.contains(char::is_alphabetic)).count() >= LONG_PARTS
        || tokens_in(text) >= LONG_TOKENS
}

#[test]
fn a_request_is_long_if_it_has_many_parts() {
    for (text, expected) in [
        ("What is order 17's status?", false),
        ("Look up the order. Then refund it.", false),
        ("Keep 3.5 s to 9.5 s of a.mp4, b.mp4 and c.mp4", false),
        (
            "Find late orders, then draft an apology for each; after that refund the postage, and finally send a report.",
            true,
        ),
        ("Do these:\n1. fetch\n2. clean\n3. merge\n4. send", true),
        ("先查出逾期订单，然后给每位客户写道歉信，接着退还运费，最后发一份报告", true),
    ] {
        assert_eq!(is_long(text), expected, "{text}");
    }
}
