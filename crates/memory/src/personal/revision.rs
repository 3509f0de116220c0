//! What a user's statements do to what is remembered. It does no I/O, so it replays.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use clipwright_harness::{MemoryKind, Recollection, fill, is_chinese, is_han};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::statements::{Statement, gist, pattern};
use super::target::Target;
use super::{Meaning, Trade};
use crate::store::Kind;

const LONGEST_CHARACTERS: usize = 1_000;
pub(super) const MOST_PREFERENCES: usize = 100;

/// An entry as the log holds it. One that is not stored yet has no id.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Remembered {
    pub(super) id: Option<i64>,
    pub(super) kind: Kind,
    pub(super) text: String,
}

pub(super) struct Revision<'a> {
    trade: &'a dyn Trade,
    pub(super) voice: Voice,
    /// The oldest first.
    pub(super) standing: Vec<Remembered>,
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
pub(super) struct Voice {
    is_chinese: bool,
}

impl<'a> Revision<'a> {
    pub(super) fn new(standing: Vec<Remembered>, statements: &[Statement], voice: Voice, trade: &'a dyn Trade) -> Self {
        let mut revision = Self {
            trade,
            voice,
            standing,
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

    pub(super) fn added(&self) -> Vec<Remembered> {
        self.standing.iter().filter(|entry| entry.id.is_none()).cloned().collect()
    }

    pub(super) fn recollections(&self) -> Vec<Recollection> {
        let recollect = |Remembered { kind, text, .. }: &Remembered| {
            let (kind, gist) = match kind {
                Kind::Preference => (MemoryKind::Preference, gist(text)),
                Kind::Fact | Kind::Passage => (MemoryKind::Fact, String::new()),
                Kind::Episode => (MemoryKind::Episode, String::new()),
            };
            Recollection { kind, text: text.clone(), gist }
        };
        self.standing.iter().map(recollect).collect()
    }

    fn keep(&mut self, kind: Kind, text: &str) {
        self.may_ask_more |= self.settings(text).is_empty();
        if text.chars().count() > LONGEST_CHARACTERS {
            return self.refuse("too_long", LONGEST_CHARACTERS);
        }
        // An older preference goes once newer ones have settled all that it speaks of.
        let own = if kind == Kind::Preference { self.settings(text) } else { BTreeMap::new() };
        let (mut settled, mut replaced) = (BTreeSet::from_iter(own.keys().cloned()), Vec::new());
        for older in self.standing.iter().rev().filter(|older| older.kind == kind) {
            let topics = if own.is_empty() { BTreeMap::new() } else { self.settings(&older.text) };
            let is_settled = !topics.is_empty() && topics.keys().all(|topic| settled.contains(topic));
            if is_settled || gist(&older.text).to_lowercase() == gist(text).to_lowercase() {
                replaced.push(older.clone());
            }
            settled.extend(topics.into_keys());
        }
        let preferences = self.standing.iter().filter(|entry| entry.kind == Kind::Preference).count();
        if kind == Kind::Preference && preferences - replaced.len() >= MOST_PREFERENCES {
            return self.refuse("too_many", MOST_PREFERENCES);
        }
        let is_for_a_model = kind == Kind::Preference && own.is_empty() && self.trade.has_rules();
        self.say(if is_for_a_model { "for_a_model" } else { kind.name() }, text);
        for older in replaced {
            self.remove(&older, Some("replaced").filter(|_| older.text != text));
        }
        self.standing.push(Remembered { id: None, kind, text: text.to_owned() });
    }

    fn forget(&mut self, what: &str) {
        let target = Target::of(what);
        // Read as a wish, it fits in any language.
        let wish = self.settings(what.strip_prefix("that ").unwrap_or(what));
        let is_that_wish = |entry: &Remembered| {
            entry.kind == Kind::Preference && !wish.is_empty() && {
                let settings = self.settings(&entry.text);
                wish.iter().all(|(topic, value)| settings.get(topic) == Some(value))
            }
        };
        let fits = |entry: &&Remembered| target.fits(entry) || is_that_wish(entry);
        let most = if matches!(target, Target::Latest(_)) { 1 } else { usize::MAX };
        let found: Vec<_> = self.standing.iter().rev().filter(fits).take(most).cloned().collect();
        // "Stop using my old card" may fit a fact, and still be an order.
        let is_about_memory =
            !matches!(target, Target::Holding(_)) || !wish.is_empty() || pattern("of_memory").is_match(what);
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
        match self.trade.meaning(&gist(text)) {
            Meaning::Lasting(settings) => settings,
            Meaning::Job | Meaning::Unknown => BTreeMap::new(),
        }
    }

    fn remove(&mut self, entry: &Remembered, notice: Option<&str>) {
        self.standing.retain(|other| other != entry);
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

impl Voice {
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
