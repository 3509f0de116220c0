//! Splits a request into clauses.

use std::ops::Range;

use super::clause::{Clause, Opening};
use super::word::{Token, Verb, Word};
use super::{ellipsis, fold, scope, topics};

pub(super) fn split(tokens: &[Token], request: &str) -> Vec<Clause> {
    let (lexed, tokens) = (tokens, fold::all(tokens));
    let mut splitter = Splitter::default();
    for (token, ahead) in tokens.iter().zip(look_ahead(&tokens)) {
        splitter.take(token, ahead);
    }
    splitter.close(request.len()..request.len(), None);
    // Folding drops articles, so these come from the words as they were typed.
    for clause in &mut splitter.clauses {
        let own = &lexed[lexed.partition_point(|token| token.typed.start < clause.typed.start)..];
        if let Some(first) = own.iter().find(|token| token.word != Word::Filler && !token.word.separates()) {
            clause.opening = Opening::of(first.word, &request[first.typed.clone()]);
        }
        // "Make sure it has" adds a range, and as a verb it reaches the rest of a list.
        let wants_a_range = clause.main_verb().is_none() && clause.has_any(Word::is_range) && !clause.is_negative();
        if wants_a_range && topics::holds("includes", &request[clause.typed.clone()]) {
            clause.verbs.push(Verb::Add);
        }
    }
    let mut clauses = ellipsis::join(splitter.clauses);
    ellipsis::lend_subjects(&mut clauses);
    scope::resolve(&mut clauses);
    clauses
}

/// What follows a token, up to the next separator.
#[derive(Clone, Copy, Default)]
struct Ahead {
    /// The first object, with no verb of another clause in between.
    object: Option<Word>,
    /// The next objects, or this one, belong to a verb that comes after them.
    verb_trails: bool,
}

fn look_ahead(tokens: &[Token]) -> Vec<Ahead> {
    let mut aheads = vec![Ahead::default(); tokens.len()];
    let mut ahead = Ahead::default();
    let mut verb_is_next = false;
    for (index, token) in tokens.iter().enumerate().rev() {
        match token.word {
            Word::And => ahead.object = None,
            word if word.separates() => (ahead, verb_is_next) = (Ahead::default(), false),
            Word::Verb(verb) => {
                // "不要" and "加" make one verb; "去掉" and "加" make two.
                if verb == Verb::Off || (verb_is_next && !matches!(verb, Verb::Not | Verb::Want | Verb::With)) {
                    ahead = Ahead::default();
                }
                ahead.verb_trails |= ahead.object.is_none() && verb != Verb::With;
                verb_is_next = true;
            }
            word if word.is_object() => {
                ahead = Ahead {
                    object: Some(word),
                    verb_trails: ahead.verb_trails && (word.is_item() || word == Word::Rest),
                };
                verb_is_next = false;
            }
            _ => {}
        }
        aheads[index] = ahead;
    }
    aheads
}

#[derive(Default)]
struct Splitter {
    clauses: Vec<Clause>,
    current: Clause,
    last_content: Option<Word>,
    last_object: Option<Word>,
    names_its_verb: bool,
    opens_with_a_verb: bool,
}

impl Splitter {
    fn take(&mut self, token: &Token, ahead: Ahead) {
        let here = token.typed.start..token.typed.start;
        match token.word {
            Word::Pause if self.last_content.is_none() && !self.current.verbs.is_empty() => return,
            word if word.separates() => return self.close(token.typed.clone(), Some(word)),
            Word::Verb(verb) => {
                if self.verb_starts_a_clause(verb, ahead) {
                    self.close(here, None);
                }
                self.current.verb_trails = self.last_object.is_some() && (verb == Verb::Off || ahead.verb_trails);
                self.opens_with_a_verb |= self.last_object.is_none();
                self.names_its_verb |= verb != Verb::Want;
                self.current.verbs.push(verb);
            }
            word => {
                if self.object_starts_a_clause(word, ahead) {
                    self.close(here, None);
                }
                self.last_content = word.is_content().then_some(word).or(self.last_content);
                self.last_object = word.is_object().then_some(word).or(self.last_object);
                self.current.words.push(word);
            }
        }
        self.current.typed.end = token.typed.end;
    }

    fn verb_starts_a_clause(&self, verb: Verb, ahead: Ahead) -> bool {
        let previous = self.current.verbs.last();
        // "The part with music" and "replace it with something calm" are one thought each.
        if verb == Verb::Off
            || verb == Verb::With && (self.current.words.last() == Some(&Word::Part) || previous == Some(&Verb::Change))
        {
            return false;
        }
        if self.last_content.is_none() {
            return matches!(previous, Some(Verb::Cut | Verb::Trim | Verb::Edit | Verb::Shorten | Verb::Extract))
                && matches!(verb, Verb::Add | Verb::With | Verb::Not | Verb::Want);
        }
        if self.current.verb_trails && previous == Some(&Verb::Not) && ahead.verb_trails {
            return false;
        }
        match self.last_object {
            // "把第3段放到第1段前面".
            Some(Word::Nth(_))
                if previous.is_none() && verb != Verb::Not && !matches!(ahead.object, Some(Word::Feature(_))) =>
            {
                false
            }
            _ if self.names_its_verb || matches!(verb, Verb::With | Verb::InsteadOf) => true,
            Some(object) if object.is_feature() || object == Word::Rest => !ahead.verb_trails,
            // "前10秒加字幕" must not be read as keeping ten seconds.
            Some(object) if object.is_range() => {
                let places_a_feature = self.current.verbs.is_empty() && ahead.object.is_some_and(Word::is_feature);
                !ahead.verb_trails && !places_a_feature
            }
            _ => ahead.object.is_some(),
        }
    }

    fn object_starts_a_clause(&self, word: Word, ahead: Ahead) -> bool {
        let is_topic = ahead.verb_trails && !self.current.verbs.is_empty() && self.last_object.is_some();
        // "去掉停顿降噪" does not remove the denoising.
        let is_own_verb = word.acts_alone()
            && self.opens_with_a_verb
            && self.last_object.is_some_and(|object| object.is_item() && !object.acts_alone())
            && self.current.is_negative()
            && !self.current.has(Word::Into);
        let continues_a_list = matches!((self.last_object, word), (Some(Word::Nth(_)), Word::Nth(_)));
        word.is_object() && !continues_a_list && (self.current.verb_trails || is_topic || is_own_verb)
    }

    fn close(&mut self, separator: Range<usize>, link: Option<Word>) {
        let next = Clause { typed: separator.end..separator.end, link, ..Clause::default() };
        let mut clause = std::mem::replace(&mut self.current, next);
        (self.last_content, self.last_object, self.names_its_verb) = (None, None, false);
        self.opens_with_a_verb = false;
        clause.typed.end = clause.typed.end.max(separator.start);
        match self.clauses.last_mut() {
            _ if clause.verbs.is_empty() && clause.words.is_empty() => {
                if clause.link == Some(Word::Stop) {
                    self.current.link = clause.link;
                }
            }
            // "10秒到20秒，删掉".
            Some(topic) if clause.is_bare() && clause.is_negative() && topic.awaits_removal() => {
                (topic.verbs, topic.verb_trails, topic.typed.end) = (clause.verbs, true, clause.typed.end);
                topic.words.extend(clause.words);
            }
            _ => self.clauses.push(clause),
        }
    }
}
