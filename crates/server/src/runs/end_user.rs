//! The `user` of an API request: the person whom a token's holder asks for, such as an application's customer.

use clipwright_harness::{History, Request};

use crate::problem::{Problem, Result};

const LONGEST_NAME_BYTES: usize = 256;

/// One token may ask for many people, and without `user` nothing tells them apart.
pub(super) fn mark_if_anonymous(request: &mut Request, is_personal: bool) {
    request.is_anonymous = request.end_user.is_none() && !is_personal;
}

/// Whom a run is for: the one that the request names, or else the one that its session has named before.
pub(super) fn end_user_of(named: Option<String>, history: Option<&History>) -> Result<Option<String>> {
    let is_unfit =
        |name: &String| name.trim().is_empty() || name.len() > LONGEST_NAME_BYTES || name.contains(char::is_control);
    if named.as_ref().is_some_and(is_unfit) {
        let rule = format!("give one line of up to {LONGEST_NAME_BYTES} bytes, or leave it out");
        return Err(Problem::bad_input(format!("`user` is empty, too long or has a control character; {rule}")));
    }
    match history {
        Some(history) => history.end_user_for(named, None).map_err(Problem::conflict),
        None => Ok(named),
    }
}
