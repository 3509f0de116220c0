//! What a user's statements do to what is remembered. It does no I/O, so it replays.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use clipwright_harness::{MemoryKind, Recollection, fill, is_chinese, is_han};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::statements::{Statement, gist, pattern};
use super::target::ForgetTarget;
use super::{Domain, Meaning};
use crate::store::Kind;

const LONGEST_CHARACTERS: usize = 1_000;
pub(super) const MOST_PREFERENCES: usize = 100;

/// An entry as the log holds it. One that is not stored yet has no id.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct MemoryRecord {
    pub(super) id: Option<i64>,
    pub(super) kind: Kind,
    pub(super) text: String,
}

pub(super) struct Revision<'a> {
    domain: &'a dyn Domain,
    pub(super) voice: ReplyLanguage,
    /// The memories as they stand, oldest first.
    pub(super) current: Vec<MemoryRecord>,
    pub(super) removed: Vec<i64>,
    /// What the user is told.
    pub(super) notices: Vec<String>,
    /// Whether something was not kept.
    pub(super) has_refused: bool,
    /// Whether a statement may have asked for more than the memory did with it, as "never call me again" does.
    pub(super) may_ask_more: bool,
}

/// Speaks the language of a request.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct ReplyLanguage {
    is_chinese: bool,
}

impl<'a> Revision<'a> {
    pub(super) fn new(
        current: Vec<MemoryRecord>,
        statements: &[Statement],
        voice: ReplyLanguage,
        domain: &'a dyn Domain,
    ) -> Self {
        let mut revision = Self {
            domain,
            voice,
            current,
            removed: Vec::new(),
            notices: Vec::new(),
            has_refused: false,
            may_ask_more: false,
        };
        for statement in statements {
            match statement {
                Statement::Preference(text) => revision.keep(Kind::Preference, text),
                Statement::Fact(text) => revision.keep(Kind::Fact, text),
                Statement::Forget(what) => revision.forget(what),
                Statement::Unclear(text) => {
                    (revision.has_refused, revision.may_ask_more) = (true, true);
                    revision.say("unclear", text);
                }
            }
        }
        revision
    }

    pub(super) fn added(&self) -> Vec<MemoryRecord> {
        self.current.iter().filter(|entry| entry.id.is_none()).cloned().collect()
    }

    pub(super) fn recollections(&self) -> Vec<Recollection> {
        let recollect = |MemoryRecord { kind, text, .. }: &MemoryRecord| {
            let (kind, gist) = match kind {
                Kind::Preference => (MemoryKind::Preference, gist(text)),
                Kind::Fact | Kind::Passage => (MemoryKind::Fact, String::new()),
                Kind::Wording => (MemoryKind::Wording, String::new()),
                Kind::Episode => (MemoryKind::Episode, String::new()),
            };
            Recollection { kind, text: text.clone(), gist }
        };
        self.current.iter().map(recollect).collect()
    }

    fn keep(&mut self, kind: Kind, text: &str) {
        self.may_ask_more |= self.settings(text).is_empty();
        if text.chars().count() > LONGEST_CHARACTERS {
            return self.refuse("too_long", LONGEST_CHARACTERS);
        }
        // An older preference goes once newer ones have settled all that it speaks of.
        let own = if kind == Kind::Preference { self.settings(text) } else { BTreeMap::new() };
        let (mut settled, mut replaced) = (BTreeSet::from_iter(own.keys().cloned()), Vec::new());
        for older in self.current.iter().rev().filter(|older| older.kind == kind) {
            let topics = if own.is_empty() { BTreeMap::new() } else { self.settings(&older.text) };
            let is_settled = !topics.is_empty() && topics.keys().all(|topic| settled.contains(topic));
            if is_settled || gist(&older.text).to_lowercase() == gist(text).to_lowercase() {
                replaced.push(older.clone());
            }
            settled.extend(topics.into_keys());
        }
        let preferences = self.current.iter().filter(|entry| entry.kind == Kind::Preference).count();
        if kind == Kind::Preference && preferences - replaced.len() >= MOST_PREFERENCES {
            return self.refuse("too_many", MOST_PREFERENCES);
        }
        let is_for_a_model = kind == Kind::Preference && own.is_empty() && self.domain.has_rules();
        self.say(if is_for_a_model { "for_a_model" } else { kind.name() }, text);
        for older in replaced {
            self.remove(&older, Some("replaced").filter(|_| older.text != text));
        }
        self.current.push(MemoryRecord { id: None, kind, text: text.to_owned() });
    }

    fn forget(&mut self, what: &str) {
        let target = ForgetTarget::of(what);
        // Read as settings, it fits in any language.
        let phrase = self.settings(what.strip_prefix("that ").unwrap_or(what));
        let is_that_wish = |entry: &MemoryRecord| {
            entry.kind == Kind::Preference && !phrase.is_empty() && {
                let settings = self.settings(&entry.text);
                phrase.iter().all(|(topic, value)| settings.get(topic) == Some(value))
            }
        };
        let fits = |entry: &&MemoryRecord| target.fits(entry) || is_that_wish(entry);
        let most = if matches!(target, ForgetTarget::Latest(_)) { 1 } else { usize::MAX };
        let found: Vec<_> = self.current.iter().rev().filter(fits).take(most).cloned().collect();
        // "Stop using my old card" may fit a fact, and still be an order.
        let is_about_memory =
            !matches!(target, ForgetTarget::Holding(_)) || !phrase.is_empty() || pattern("of_memory").is_match(what);
        self.may_ask_more |= found.is_empty() || !is_about_memory;
        if found.is_empty() {
            self.say("not_found", what);
        }
        found.iter().for_each(|entry| self.remove(entry, Some("forgotten")));
        if target.is_everything() {
            self.say("episodes_stay", "");
        }
    }

    fn settings(&self, text: &str) -> BTreeMap<String, Value> {
        match self.domain.meaning(&gist(text)) {
            Meaning::Lasting(settings) => settings,
            Meaning::Job | Meaning::Unknown => BTreeMap::new(),
        }
    }

    fn remove(&mut self, entry: &MemoryRecord, notice: Option<&str>) {
        self.current.retain(|other| other != entry);
        self.removed.extend(entry.id);
        notice.inspect(|key| self.say(key, &entry.text));
    }

    fn refuse(&mut self, key: &str, limit: usize) {
        self.has_refused = true;
        self.say(key, &limit.to_string());
    }

    fn say(&mut self, key: &str, text: &str) {
        self.notices.push(self.voice.say(key, text));
    }
}

impl ReplyLanguage {
    /// A quotation or a file's name may be in the other language.
    pub(super) fn of(request: &str) -> Self {
        Self { is_chinese: request.contains(is_han) && is_chinese(&pattern("quotes").replace_all(request, "")) }
    }

    pub(super) fn say(self, key: &str, text: &str) -> String {
        static REPLIES: LazyLock<BTreeMap<String, [String; 2]>> = LazyLock::new(|| {
            serde_saphyr::from_str(include_str!("../../data/replies.yaml")).expect("the built-in replies are valid")
        });
        fill(&REPLIES[key][usize::from(self.is_chinese)], &[("text", &text)])
    }
}
