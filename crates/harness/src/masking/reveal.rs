//! Puts values back in place of their placeholders.

use std::borrow::Cow;

use serde_json::Value;

use super::masks::Vault;
use super::placeholder::{ESCAPE, OPEN, spans};
use super::rules::key_in;
use super::table::MaskedValue;
use super::texts::Rewrite;
use crate::text::prompt;

/// What a person is shown of a key from the environment.
const SHOWN_KEY: &str = "[key]";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reader {
    /// Reads what the log holds, with the values.
    Model,
    /// Reads as a model does, and also finds the files of a fork's parents in the fork's own folder.
    Tool,
    /// Reads as a tool does, but is shown no key from the environment.
    User,
}

pub(super) struct Unmasker<'a> {
    pub(super) vault: &'a Vault,
    pub(super) reader: Reader,
    /// A variable that no longer holds the key that a placeholder stands for.
    pub(super) lacks: Option<String>,
}

/// Keeps the environment's keys out of streamed text, however its pieces are cut.
#[derive(Clone)]
pub(crate) struct KeyFilter {
    pub(super) keys: Vec<String>,
    /// The end of the text so far, which may be the start of a key.
    pub(super) held: String,
}

impl<'a> Unmasker<'a> {
    fn value<'p>(&mut self, placeholder: &'p str) -> Cow<'p, str>
    where
        'a: 'p,
    {
        match self.vault.table.values.get(placeholder) {
            None if placeholder == ESCAPE => OPEN.to_string().into(),
            None => placeholder.into(),
            Some(MaskedValue::Text(text)) => text.into(),
            Some(MaskedValue::Number(number)) => number.to_string().into(),
            Some(MaskedValue::Key { .. }) if self.reader == Reader::User => SHOWN_KEY.into(),
            Some(hidden @ MaskedValue::Key { variable, .. }) => {
                let key = key_in(variable).filter(|key| MaskedValue::key(variable, key) == *hidden);
                self.lacks = self.lacks.take().or(key.is_none().then(|| variable.clone()));
                key.unwrap_or_else(|| prompt("key_gone", &[])).into()
            }
        }
    }
}

impl Rewrite for Unmasker<'_> {
    fn text(&mut self, text: &mut String) {
        if text.contains(OPEN) {
            let (mut revealed, mut done) = (String::new(), 0);
            for span in spans(text) {
                // A number's placeholder is a string, whose quotes go with it.
                let is_number =
                    matches!(self.vault.table.values.get(&text[span.clone()]), Some(MaskedValue::Number(_)));
                let is_quoted = text[done..span.start].ends_with('"') && text[span.end..].starts_with('"');
                let quote = usize::from(is_number && is_quoted);
                revealed += &text[done..span.start - quote];
                revealed += &self.value(&text[span.clone()]);
                done = span.end + quote;
            }
            *text = revealed + &text[done..];
        }
        for (from, to) in self.vault.moved.iter().filter(|_| self.reader != Reader::Model) {
            if text.contains(from) {
                *text = text.replace(from, to);
            }
        }
    }

    fn json(&mut self, value: &mut Value) {
        match value.as_str().filter(|text| text.starts_with(OPEN)).and_then(|text| self.vault.table.values.get(text)) {
            Some(MaskedValue::Number(number)) => *value = number.clone().into(),
            _ => self.within(value),
        }
    }
}

impl KeyFilter {
    /// What can be shown now that `more` has come.
    pub(crate) fn pass(&mut self, more: &str) -> String {
        let text = self.finish() + more;
        let mut text = self.keys.iter().fold(text, |text, key| text.replace(key, SHOWN_KEY));
        let longest = self.keys.first().map_or(0, String::len);
        let begins_key =
            |at: &usize| text.get(*at..).is_some_and(|end| self.keys.iter().any(|key| key.starts_with(end)));
        let safe = (text.len().saturating_sub(longest)..text.len()).find(begins_key).unwrap_or(text.len());
        self.held = text.split_off(safe);
        text
    }

    /// What was held back.
    pub(crate) fn finish(&mut self) -> String {
        std::mem::take(&mut self.held)
    }
}

#[test]
fn a_key_is_kept_out_of_a_stream_wherever_it_is_cut() {
    let text = "用 key-12345678, not key-1234 or ke";
    for cut in (0..text.len()).filter(|cut| text.is_char_boundary(*cut)) {
        let mut filter = KeyFilter { keys: vec!["key-12345678".to_owned()], held: String::new() };
        let shown = [filter.pass(&text[..cut]), filter.pass(&text[cut..]), filter.finish()].concat();
        assert_eq!(shown, "用 [key], not key-1234 or ke", "cut at {cut}");
    }
}
