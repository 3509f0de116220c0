//! A part of a request that is understood whole or not at all.

use std::ops::Range;

use clipwright_timeline::TimeRange;

use super::ParseErrorKind;
use super::subject::{Choice, Feature};
use super::word::{Role, Span, Verb, Word};

#[derive(Debug, Clone, Default)]
pub(super) struct Clause {
    /// Its bytes in the request, filler included.
    pub typed: Range<usize>,
    /// The separator before it, if there is one.
    pub link: Option<Word>,
    pub verbs: Vec<Verb>,
    /// Everything but the verbs.
    pub words: Vec<Word>,
    /// Its last verb follows its object: "字幕就不用了".
    pub verb_trails: bool,
    pub opening: Opening,
    /// It may or may not lean on the clause before: "add music, from 0:10 to 0:20".
    pub has_unclear_scope: bool,
}

/// How a clause begins, which tells whether it shares a verb with its neighbours.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Opening {
    /// The English "no", which unlike "without" need not reach across an "and".
    No,
    /// "The", "my".
    Definite,
    /// "A".
    Indefinite,
    /// A verb, or what stands for one: "just", "start at".
    Command,
    #[default]
    Other,
}

impl Opening {
    /// `typed` is the text of the first word that is no filler.
    pub fn of(word: Word, typed: &str) -> Self {
        let typed = typed.to_lowercase();
        let first = typed.split_whitespace().next().unwrap_or_default();
        match word {
            Word::Verb(Verb::Not) if typed == "no" => Self::No,
            Word::This | Word::These => Self::Definite,
            Word::A => Self::Indefinite,
            Word::Verb(_) | Word::Only => Self::Command,
            Word::From | Word::Until if ["start", "begin", "end", "stop", "finish"].contains(&first) => Self::Command,
            _ => Self::Other,
        }
    }
}

impl Clause {
    pub fn has(&self, word: Word) -> bool {
        self.words.contains(&word)
    }

    pub fn has_any(&self, test: impl Fn(Word) -> bool) -> bool {
        self.words.iter().copied().any(test)
    }

    pub fn is_negative(&self) -> bool {
        let removes = self.verbs.iter().any(|verb| matches!(verb, Verb::Remove | Verb::Off | Verb::InsteadOf));
        removes != self.verbs.contains(&Verb::Not)
    }

    /// A bare "remove it" may follow: it has no verb, or only says that something is boring.
    pub fn awaits_removal(&self) -> bool {
        let is_statement =
            matches!(self.verbs[..], [] | [Verb::Off]) || self.verbs == [Verb::Want] && self.has_any(Word::is_nuisance);
        is_statement && self.has_any(|word| word.is_item() && !word.acts_alone())
    }

    /// It names nothing to act on: "remove it".
    pub fn is_bare(&self) -> bool {
        !self.has_any(Word::is_content)
    }

    /// The verb that says most: in "I want to trim" it is "trim".
    pub fn main_verb(&self) -> Option<Verb> {
        self.verbs.iter().rev().copied().find(|verb| !matches!(verb, Verb::Want | Verb::With | Verb::Not))
    }

    /// Takes out the words that `pick` has a use for.
    pub fn take<T>(&mut self, pick: impl Fn(Word) -> Option<T>) -> Vec<T> {
        let mut taken = Vec::new();
        self.words.retain(|word| pick(*word).map(|value| taken.push(value)).is_none());
        taken
    }

    pub fn discard(&mut self, words: &[Word]) {
        self.words.retain(|word| !words.contains(word));
    }

    pub fn take_feature(&mut self, feature: Feature) -> bool {
        !self.take(|word| (word == Word::Feature(feature)).then_some(())).is_empty()
    }

    pub fn take_choices(&mut self, test: impl Fn(Choice) -> bool) -> Vec<Choice> {
        self.take(|word| if let Word::Choice(choice) = word { test(choice).then_some(choice) } else { None })
    }

    pub fn take_texts(&mut self) -> Vec<Span> {
        self.take(|word| if let Word::Text(text) = word { Some(text) } else { None })
    }

    pub fn take_topics(&mut self) -> Vec<Span> {
        self.take(|word| if let Word::Topic(topic) = word { Some(topic) } else { None })
    }

    pub fn take_seen(&mut self, role: Role) -> Vec<Span> {
        self.take(|word| if let Word::Seen(subject, own) = word { (own == role).then_some(subject) } else { None })
    }

    pub fn take_ranges(&mut self) -> Vec<TimeRange> {
        self.take(|word| if let Word::Range(range, _) = word { Some(range) } else { None })
    }

    /// Places that count from the start, as those of removals and sound tracks do.
    pub fn take_numbers(&mut self) -> Result<Vec<usize>, ParseErrorKind> {
        let places =
            self.take(|word| if let Word::Nth(place) = word { Some(usize::try_from(place).ok()) } else { None });
        let numbers: Option<Vec<usize>> = places.into_iter().collect();
        numbers.filter(|numbers| !numbers.is_empty()).ok_or(ParseErrorKind::NotUnderstood)
    }
}
