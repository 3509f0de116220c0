//! The `user` of an API request: the person whom a token's holder asks for, such as an application's customer.

use clipwright_harness::{History, Payload, Request};

use crate::Service;
use crate::problem::{Problem, Result};

const LONGEST_NAME_BYTES: usize = 256;

impl Service {
    /// One token may ask for many people, and without `user` nothing tells their episodes apart.
    pub(super) fn limit_recall(&self, request: &mut Request) {
        request.skips_episodes = request.end_user.is_none() && !self.is_private;
    }
}

/// Whom a run is for: the one that the request names, or else the one that its session has named before.
pub(super) fn end_user_of(named: Option<String>, history: Option<&History>) -> Result<Option<String>> {
    let is_unfit =
        |name: &String| name.trim().is_empty() || name.len() > LONGEST_NAME_BYTES || name.contains(char::is_control);
    if named.as_ref().is_some_and(is_unfit) {
        let rule = format!("give one line of up to {LONGEST_NAME_BYTES} bytes, or leave it out");
        return Err(Problem::bad_input(format!("`user` is empty, too long or has a control character; {rule}")));
    }
    let earlier = history.into_iter().flat_map(|history| &history.events).find_map(|event| match &event.payload {
        Payload::UserMessage(request) => request.end_user.clone(),
        _ => None,
    });
    match (named, earlier) {
        (Some(named), Some(earlier)) if named != earlier => {
            Err(Problem::conflict("the session belongs to another `user`; start a new one"))
        }
        (named, earlier) => Ok(named.or(earlier)),
    }
}
