//! What to make of one clause, given how likely each intent is.

use std::ops::Range;

use super::classes;
use super::classify::Classified;
use super::features::{Unit, respelled, units_of};
use super::slots::{Values, Wording};
use crate::request::subject::Feature;
use crate::request::word::{Verb, Word};
use crate::request::{Note, ParseError, ParseErrorKind, Question, Situation, fold, lexer, parse, topics};

/// An intent is carried out from this probability, and from the next with no word on how the clause was read.
const LIKELY: f64 = 0.5;
const SURE: f64 = 0.95;
/// It needs this much where the rules have refused words that they know, or know none.
const OVERRULES: f64 = 0.85;
/// Two intents in this range are rivals, and the user chooses.
const RIVALS: Range<f64> = 0.3..0.6;
/// The likeliest intent needs only this much if it is so many times as likely as any other.
const ENOUGH_ALONE: f64 = 0.3;
const LEAD: f64 = 3.0;
/// An intent is offered as a choice from this probability.
const POSSIBLE: f64 = 0.04;
/// This is enough if the clause names what the intent is about, or for a remark that stands beside an order.
const PLAUSIBLE: f64 = 0.08;
const MOST_CHOICES: usize = 3;
/// The log-odds that a slot's words need. A theme is often absent, where the other slots seldom are.
const LEAST_WORDS: f32 = -5.0;
const LEAST_THEME: f32 = -2.0;

pub(super) enum Reading {
    /// By the rules.
    AsTyped,
    Orders {
        wordings: Vec<Wording>,
        is_sure: bool,
    },
    /// Another clause asks for the same.
    Repeated,
    Remark,
    Other(Note),
    Unread(ParseError),
}

/// A request's clauses, and what they are read against.
pub(super) struct Clauses<'a> {
    pub all: Vec<Classified>,
    file_names: &'a [&'a str],
    situation: Situation,
}

impl Reading {
    /// Full stops keep the rules from joining our words to their neighbours.
    pub(super) fn text_for_the_rules(&self, clause: &Classified) -> String {
        match self {
            Self::AsTyped => clause.text.clone(),
            Self::Orders { wordings, .. } => {
                let plain = wordings.iter().filter(|wording| wording.command.is_none());
                plain.fold(". ".to_owned(), |text, wording| text + &wording.text.0 + ". ")
            }
            _ => ". ".to_owned(),
        }
    }
}

impl<'a> Clauses<'a> {
    /// A clause that asks for nothing joins the next if it gives that one its times or its clip: "He swears at 0:42 to 0:46.
    /// Mute that."
    pub(super) fn new(clauses: &[Classified], file_names: &'a [&'a str], situation: Situation) -> Self {
        let mut own = Self { all: Vec::new(), file_names, situation };
        for clause in clauses {
            let names_a_part = |clause: &Classified| {
                let ways = own.wordings_for(&orders_in(clause), clause);
                ways.iter().take(1).flat_map(|(wordings, _)| wordings).any(Wording::names_a_part)
            };
            let before = own.all.last().filter(|last| orders_in(last).is_empty() && !names_a_part(clause));
            let joined =
                before.map(|last| Classified { text: format!("{}{}", last.text, clause.text), ..clause.clone() });
            let joined = joined.filter(names_a_part);
            own.all.pop_if(|_| joined.is_some());
            own.all.push(joined.unwrap_or_else(|| clause.clone()));
        }
        own
    }

    /// For each clause, of which the first stands unless the rules reject it beside the others. There is always one.
    /// `errors` are those that the rules find in the whole request.
    pub(super) fn readings(&self, errors: &[ParseError]) -> Vec<Vec<Reading>> {
        let request: String = self.all.iter().map(|clause| clause.text.as_str()).collect();
        let (tokens, mut end) = (lexer::lex(&request, self.file_names), 0);
        let is_known = |bytes: &Range<usize>| {
            tokens.iter().all(|token| token.word != Word::Unknown || !bytes.contains(&token.typed.start))
        };
        let mut all = Vec::new();
        for clause in &self.all {
            let bytes = end..end + clause.text.len();
            end = bytes.end;
            // Rules that know every word and still refuse may have seen a negation or a limit that we would miss.
            let refusal = errors.iter().find(|it| is_known(&it.typed) && lies_in(it, &bytes, &request));
            let refused = refusal.map(|it| it.clause.as_str()).filter(|_| is_known(&bytes));
            all.push(self.readings_of(clause, refused));
        }
        // A complaint and the order that follows it are one wish, and the more exact wording stands.
        for (index, clause) in self.all.iter().enumerate() {
            let Reading::Orders { wordings, .. } = &all[index][0] else { continue };
            let covers = |(place, other): (usize, &Classified)| {
                let stands = match &all[place][0] {
                    Reading::Orders { wordings: others, .. } if place < index => others == wordings,
                    reading => place > index && matches!(reading, Reading::AsTyped | Reading::Orders { .. }),
                };
                stands && orders_in(clause).iter().all(|name| orders_in(other).contains(name))
            };
            if wordings.iter().all(Wording::is_bare) && self.all.iter().enumerate().any(covers) {
                all[index] = vec![Reading::Repeated];
            }
        }
        all
    }

    /// `refused` is the text around the clause that the rules have refused, though they know its words.
    fn readings_of(&self, clause: &Classified, refused: Option<&str>) -> Vec<Reading> {
        let (likely, asked) = (likely_intents(clause), self.with_named_features(clause));
        let is_sure = clause.intents.iter().all(|(_, probability)| !(1.0 - SURE..SURE).contains(probability));
        if let Some(impossible) = likely.iter().find_map(|name| classes::impossible(name)) {
            let nearest = impossible.nearest.iter().filter_map(|name| self.choice_for(name, clause));
            let error =
                ParseError { impossible: Some(&impossible.job), choices: nearest.collect(), ..ParseError::default() };
            return vec![Reading::Unread(error)];
        }
        let parsed = parse(&clause.text, self.file_names, self.situation);
        let (tokens, mut readings) = (lexer::lex(&clause.text, self.file_names), Vec::new());
        // The rules read it whole, or know all of its words and can say what is wrong.
        let is_plain = match parsed.errors.is_empty() {
            true => !parsed.intents.is_empty(),
            false => tokens.iter().all(|token| token.word != Word::Unknown),
        };
        if is_plain && (likely.is_empty() || !asked.is_empty()) {
            readings.push(Reading::AsTyped);
        }
        let is_beside_an_order = self.all.iter().any(|other| !orders_in(other).is_empty());
        let units = units_of(&clause.text);
        let (is_strange, is_linked) = (!units.iter().any(Unit::is_known), units.first().is_some_and(Unit::separates));
        match likely.first() {
            _ if self.situation.has_model && !is_sure => {}
            _ if !asked.is_empty() && topics::holds("excepts", &clause.text) => {}
            _ if !asked.is_empty() && is_strange && clause.probability_of(asked[0]) < OVERRULES => {}
            _ if !asked.is_empty() => {
                let whole = self.wordings_for(&asked, clause).into_iter().filter(|(wordings, takes_all)| {
                    *takes_all
                        && refused.is_none_or(|text| {
                            clause.probability_of(asked[0]) >= OVERRULES && self.accounts_for(wordings, text)
                        })
                });
                readings.extend(
                    whole.map(|(wordings, _)| Reading::Orders { wordings, is_sure: is_sure && refused.is_none() }),
                );
            }
            Some(name) => readings.extend(without_an_order(name, self.situation)),
            // What follows "and" is more likely a second order.
            None if is_beside_an_order && !is_linked && clause.probability_of("remark") >= PLAUSIBLE => {
                readings.push(Reading::Remark)
            }
            None => {}
        }
        // Our wording says the same, and cannot borrow a verb from its neighbours.
        let commands_of =
            |it: &Reading| parse(&it.text_for_the_rules(clause), self.file_names, self.situation).commands();
        if let [Reading::AsTyped, Reading::Orders { wordings, .. }, ..] = &readings[..]
            && refused.is_none()
            && wordings.iter().all(|wording| wording.command.is_none())
            && parsed.commands() == commands_of(&readings[1])
        {
            readings.splice(..2, [Reading::Orders { wordings: wordings.clone(), is_sure: true }]);
        }
        // If the rules get the same from one part, the classifiers have passed over another.
        if let Some(first @ Reading::Orders { .. }) = readings.first()
            && !parsed.intents.is_empty()
            && parsed.commands() == commands_of(first)
        {
            let is_an_order = |error: &ParseError| {
                let before = tokens.iter().rev().skip_while(|token| token.typed.start > error.typed.start);
                let own =
                    tokens.iter().filter(|token| error.typed.start > 0 && error.typed.contains(&token.typed.start));
                let is_a_deed = |word| matches!(word, Word::Into | Word::Verb(Verb::Add | Verb::Make | Verb::Remove));
                before.take(2).any(|token| token.word == Word::And) || own.map(|token| token.word).any(is_a_deed)
            };
            if self.situation.has_model && !parsed.errors.is_empty() || parsed.errors.iter().any(is_an_order) {
                return vec![Reading::AsTyped];
            }
            if let Reading::Orders { is_sure, .. } = &mut readings[0] {
                *is_sure &= parsed.errors.is_empty();
            }
        }
        let possible = clause.intents.iter().filter(|(_, probability)| *probability >= POSSIBLE);
        let mut choices: Vec<_> =
            possible.filter_map(|(name, _)| self.choice_for(name, clause)).take(MOST_CHOICES).collect();
        choices.dedup();
        let kind = parsed.errors.first().map(|error| error.kind);
        let kind = kind.filter(|kind| *kind == ParseErrorKind::BadTime).unwrap_or_default();
        readings.push(Reading::Unread(ParseError { kind, choices, ..ParseError::default() }));
        readings
    }

    /// The likely orders, and a merely plausible one for each thing that the clause names and that those leave out.
    fn with_named_features<'c>(&self, clause: &'c Classified) -> Vec<&'c str> {
        let features = |text: &str| {
            let words = lexer::lex_plainly(text, self.file_names).into_iter().map(|token| token.word);
            words.filter(|word| word.is_property()).collect::<Vec<_>>()
        };
        let features_of =
            |name: &str| classes::templates_of(name).first().map(|it| features(&it.0)).unwrap_or_default();
        let mut names = orders_in(clause);
        let own_words =
            names.iter().flat_map(|name| classes::text_slots_of(name)).filter_map(|it| clause.words.get(it));
        let own_words = own_words.filter(|(_, odds)| *odds >= LEAST_THEME);
        let named =
            features(&respelled(&own_words.fold(clause.text.clone(), |text, (words, _)| text.replacen(words, "", 1))));
        for (name, _) in clause.intents.iter().filter(|(_, probability)| *probability >= PLAUSIBLE) {
            let is_left_out = |word| named.contains(word) && names.iter().all(|it| !features_of(it).contains(word));
            if !names.is_empty() && features_of(name).iter().any(is_left_out) {
                names.push(name);
            }
        }
        names
    }

    /// Whether the wordings have whatever the text has of these: a negation, a value, a part of the video, music, a job.
    fn accounts_for(&self, wordings: &[Wording], text: &str) -> bool {
        let kinds_in = |text: &str| {
            let words: Vec<_> = fold::values_of(&lexer::lex(text, self.file_names)).iter().map(|it| it.word).collect();
            let has = |test: fn(Word) -> bool| words.iter().copied().any(test);
            let has_wrong_mood = has(|word| word == Word::Too) && has(|word| matches!(word, Word::Mood(..)));
            [
                has_wrong_mood || has(|word| matches!(word, Word::Verb(Verb::Not | Verb::Off | Verb::Remove))),
                has(|word| word.is_range() || matches!(word, Word::Time(_) | Word::Number(2.0..) | Word::Nth(_))),
                has(|word| word.is_range() || word.is_passage()),
                has(|word| word == Word::Feature(Feature::Music)),
                has(Word::is_work),
            ]
        };
        let ours = kinds_in(&String::from_iter(wordings.iter().map(|wording| format!("{}. ", wording.text.0))));
        wordings.iter().all(|it| it.command.is_some())
            || kinds_in(text).into_iter().zip(ours).all(|(its, own)| !its || own)
    }

    fn choice_for(&self, name: &str, clause: &Classified) -> Option<Wording> {
        let makes_sense = |wording: &Wording| {
            wording.command.is_some() || parse(&wording.text.0, self.file_names, self.situation).errors.is_empty()
        };
        self.wordings_for(&[name], clause).into_iter().flat_map(|(wordings, _)| wordings).find(makes_sense)
    }

    /// Each way to word all of these intents, best first, and whether it takes all of the clause's values.
    fn wordings_for(&self, names: &[&str], clause: &Classified) -> Vec<(Vec<Wording>, bool)> {
        let own_words = names.iter().flat_map(|name| classes::text_slots_of(name)).filter_map(|slot| {
            let (words, odds) = clause.words.get(slot)?;
            (*odds >= if slot == "theme" { LEAST_THEME } else { LEAST_WORDS }).then_some((slot, words.as_str()))
        });
        let mut values = Values::of(&clause.text, &own_words.collect::<Vec<_>>(), self.file_names);
        self.all.iter().for_each(|other| values.borrow_from(&other.text, self.file_names));
        let filled = |name: &&str| classes::templates_of(name).iter().filter_map(|it| values.fill(it)).collect();
        let each: Vec<Vec<Wording>> = names.iter().map(filled).collect();
        let ways = (0..each.iter().map(Vec::len).max().unwrap_or(0)).map_while(|index| {
            each.iter().map(|own| own.get(index).or(own.last()).cloned()).collect::<Option<Vec<_>>>()
        });
        // A story has times and colours of its own, and it is the classifier that tells whether they limit the order.
        let is_told = clause.has_several_parts() && clause.probability_of("cannot_part") == 0.0;
        let is_whole = names.iter().all(|name| !classes::takes_a_part(name));
        let takes_all = |wordings: &[Wording]| {
            values.are_taken_by(wordings) || is_told && (is_whole || values.has_parts_taken_by(wordings))
        };
        ways.map(|wordings| (wordings.clone(), takes_all(&wordings))).collect()
    }
}

/// Whether some of the error's words are among these bytes of `text`.
pub(super) fn lies_in(error: &ParseError, bytes: &Range<usize>, text: &str) -> bool {
    let shared = error.typed.start.max(bytes.start)..error.typed.end.min(bytes.end);
    error.kind.may_be_misread() && text.get(shared).is_some_and(|shared| shared.contains(char::is_alphanumeric))
}

fn orders_in(clause: &Classified) -> Vec<&str> {
    likely_intents(clause).into_iter().filter(|name| !classes::templates_of(name).is_empty()).collect()
}

fn likely_intents(clause: &Classified) -> Vec<&str> {
    // Which impossible job it is matters less than that it is one.
    let mut intents = Vec::<(&str, f64)>::new();
    for (name, probability) in &clause.intents {
        match intents.iter_mut().find(|(first, _)| classes::impossible(first).and(classes::impossible(name)).is_some())
        {
            Some((_, sum)) => *sum += probability,
            None => intents.push((name, *probability)),
        }
    }
    intents.sort_by(|a, b| b.1.total_cmp(&a.1));
    let least = match &intents[..] {
        [(_, best), (_, second), ..] if RIVALS.contains(best) && RIVALS.contains(second) => return Vec::new(),
        [(_, best), others @ ..] if others.iter().all(|(_, other)| LEAD * other <= *best) => {
            ENOUGH_ALONE.max(best / 2.0)
        }
        _ => LIKELY,
    };
    intents.into_iter().filter(|(_, probability)| *probability >= least).map(|(name, _)| name).collect()
}

fn without_an_order(name: &str, situation: Situation) -> Option<Reading> {
    Some(match name {
        "remark" | "leave" => Reading::Remark,
        "again" if situation.can_repeat => Reading::Other(Note::Repeat),
        // A model answers the very question, where we have one answer for each kind.
        _ if situation.has_model => return None,
        "ask_cut" => Reading::Other(Note::Question(Question::Cut)),
        "ask_abilities" => Reading::Other(Note::Question(Question::Abilities)),
        "ask_privacy" => Reading::Other(Note::Question(Question::Privacy)),
        _ => return None,
    })
}
