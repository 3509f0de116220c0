//! What a cache of model replies needs in order to keep users apart, and masked values off the disk.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::{Maskable, Masks, Reader, placeholder};
use crate::{Header, Message, Request, Said};

/// Whom a model call is made for. It serialises as the user and the request in its masked form, so two calls that also
/// have the same real request give each placeholder the same value.
pub struct Requester {
    pub(crate) request: Arc<Request>,
    pub(crate) masks: Masks,
    /// The header and the messages as the log has them.
    pub(crate) header: Arc<Header>,
    pub(crate) messages: Arc<Vec<Message>>,
}

impl Requester {
    /// The reply as the log has it. `None` if it holds a masked value that the request does not, since only this
    /// session could put that back.
    pub fn mask(&self, said: Said) -> Option<Said> {
        let masked = if self.header.schema.is_some() { self.masks.hide_form(said) } else { self.masks.hide(said) };
        let used = placeholders_in(&masked);
        let known = || &placeholders_in(&*self.header) | &placeholders_in(&*self.messages);
        (used.is_empty() || used.is_subset(&known())).then_some(masked)
    }

    pub fn unmask(&self, said: Said) -> Said {
        // An escaped bracket may be the first thing in the session that needs revealing.
        self.masks.vault().is_used |= said.holds_placeholder();
        self.masks.reveal(Reader::Model, said)
    }

    /// The real names of the user and the end user, since a placeholder stands for another person in each session.
    fn users(&self) -> Vec<String> {
        let users = [self.request.user.clone()].into_iter().chain(self.request.end_user.clone());
        self.masks.reveal(Reader::Model, users.collect())
    }
}

fn placeholders_in(item: &impl Maskable) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    item.visit(|text| found.extend(placeholder::spans(text).map(|span| text[span].to_owned())));
    found.remove(placeholder::ESCAPE);
    found
}

impl Serialize for Requester {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.users(), &*self.header, &*self.messages).serialize(serializer)
    }
}

impl PartialEq for Requester {
    fn eq(&self, other: &Self) -> bool {
        (self.users(), &self.header, &self.messages) == (other.users(), &other.header, &other.messages)
    }
}

impl fmt::Debug for Requester {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Requester").field("user", &self.request.user).finish_non_exhaustive()
    }
}
