//! What a person is asked to approve, and which answers decide it.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Outcome, Result, ToolCall};

/// The call or plan that a turn waits to have approved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Approval {
    /// Names this one request for approval. An equal call that comes later has another hash.
    pub hash: String,
    /// The call, with all of its arguments. A plan has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<ToolCall>,
    /// The branch that the call works on, such as a team member's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// What the call would do that its arguments do not show.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    Yes,
    No,
}

#[derive(Deserialize)]
struct Phrases {
    assent: Vec<String>,
    refusal: Vec<String>,
    courtesy: Vec<String>,
    prohibition: Vec<String>,
    reassurance: Vec<String>,
}

impl Decision {
    /// A yes is nothing but assent. A no opens with a refusal, and may go on with a reason. A question, a hesitant
    /// "ok..." or "yes, but …" is neither.
    pub fn of(answer: &str) -> Option<Self> {
        static PATTERNS: LazyLock<[(Option<Decision>, Regex); 4]> = LazyLock::new(|| {
            let Phrases { assent, refusal, courtesy, prohibition, reassurance } =
                serde_saphyr::from_str(include_str!("../data/decisions.yaml")).expect("the phrases are valid");
            let [assent, refusal, courtesy, prohibition, reassurance] =
                [assent, refusal, courtesy, prohibition, reassurance].map(|phrases| phrases.join("|"));
            let gap = "[ ,.!，。！、]*";
            let yes = format!("^(?:(?:{courtesy}){gap})*(?:{assent}){gap}(?:(?:{assent}|{courtesy}){gap})*$");
            let reason = "(?: ?[,.!:;，。！、：；—–]| -| because | 因为|因为)";
            let no = format!("^(?:(?:{courtesy}){gap})*(?:{refusal})(?: ?(?:{refusal}|{courtesy}))*(?:$|{reason})");
            let compile = |pattern: String| Regex::new(&pattern).expect("the phrases are plain words");
            let forbids = format!("^(?:(?:{courtesy}|{refusal}){gap})*(?:{prohibition})");
            // The first that matches decides.
            [
                (Some(Decision::No), compile(no)),
                (None, compile(format!("[.。] ?[.。]|[?？吗嗎]|{forbids}(?:{reassurance})"))),
                (Some(Decision::Yes), compile(yes)),
                (Some(Decision::No), compile(forbids)),
            ]
        });
        let answer = answer.to_lowercase().replace('’', "'").split_whitespace().collect::<Vec<_>>().join(" ");
        PATTERNS.iter().find(|(_, pattern)| pattern.is_match(&answer)).and_then(|(decision, _)| *decision)
    }
}

impl Outcome {
    /// Whether a turn that ended like this can take the answer. One that it cannot take leaves it waiting as it was.
    pub fn check_answer(&self, answer: Option<&str>, approval_hash: Option<&str>) -> Result<()> {
        let refuse = |why: &str| Err(Error::BadInput(why.to_owned()));
        if approval_hash.is_some() && approval_hash != self.approval.as_ref().map(|approval| approval.hash.as_str()) {
            return refuse("that approval is not the one that the session waits for; read the session again");
        }
        let Some(answer) = answer else { return Ok(()) };
        if self.question().is_none() {
            return refuse("the session has asked nothing; resume it without an answer");
        }
        match self.approval.as_ref().and_then(|approval| approval.call.as_ref()) {
            Some(ToolCall { tool, .. }) if Decision::of(answer).is_none() => refuse(&format!(
                "that is neither yes nor no, so it was not sent, and {tool} still waits for approval; answer \"yes\", \
                 \"no\", or \"no, \" and what to do instead"
            )),
            _ => Ok(()),
        }
    }
}

/// Whether an answer is a plain yes, in English or Chinese.
pub fn is_approval(answer: &str) -> bool {
    Decision::of(answer) == Some(Decision::Yes)
}

#[test]
fn only_a_plain_yes_approves_and_only_a_refusal_denies() {
    let yes =
        "yes|Y| Yes please! |OK.|ok, go ahead|yes\r\n|sure, thanks|please do it|好的|可以，谢谢|好的谢谢|是的。|同意！";
    let no = "no|No.|no: too dear|no, what is it for?|Don’t do it|no thanks|no - use the other card|\
              no because it is paid|please don't|不要|不行，太贵了|不可以|不同意|不用了谢谢|取消|不要退款|don't refund it|\
              Please do not send that.|请不要发送|先别退|别退款了|不用退了|no don't pay him|no...";
    let neither = "|sure?|ok?|ok ?|yes?!|好？|可以吗|可以吧|是不是|行不行|you sure|do you approve|yes, but half|\
                   ok if it is under 50|yes/no|yes, no|ok 👎|好的，但是只退一半|thanks|no?|no problem|no idea what this is|\
                   not sure|不错|不确定|what is this for|also refund order 19|yesterday|now|ok...|sure..|\
                   yes. . .|好的。。。|ok…|don't worry, go ahead|don't ask again|don't know|不要紧|不用问了|别的呢|不要退款吗";
    for (answers, expected) in [(yes, Some(Decision::Yes)), (no, Some(Decision::No)), (neither, None)] {
        answers.split('|').for_each(|answer| assert_eq!(Decision::of(answer), expected, "{answer:?}"));
    }
}
