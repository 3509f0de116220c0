//! An answer to our question.

use clipwright_harness::is_approval;
use clipwright_messages::Language;

use super::clause::Clause;
use super::intent::Intent;
use super::jobs::{self, Intents, Source};
use super::subject::Feature;
use super::word::{Span, Token, Verb, Word};
use super::{Framing, Note, OwnWording, ParseError, ParseErrorKind, Parsed, Situation};
use super::{clauses, compose, language, lexer, parse};

/// The footage's length is not known here, so times from its end are placed in footage longer than any real one.
const FAR_END: f64 = 1e9;

/// Whether an answer says only to go on without the thing.
pub(crate) fn is_withdrawal(answer: &str) -> bool {
    let errors = vec![ParseError::default()];
    let parsed = parse_answer(&Parsed { errors, ..Parsed::default() }, answer, &[], Situation::default());
    parsed.errors.is_empty() && parsed.commands().iter().next().is_none()
}

/// Whether an answer leans on our question, and so has no meaning of its own: "2", "yes", "skip".
pub(crate) fn is_short_answer(earlier: &Parsed, answer: &str, file_names: &[&str]) -> bool {
    is_withdrawal(answer) || with_choices(earlier, answer, file_names, Situation::default()).is_some()
}

/// Reads the answer to our question about `earlier.errors`. It takes the place of those clauses and wins over the rest
/// where they differ. An answer that says nothing leaves the errors as they were.
pub(crate) fn parse_answer(earlier: &Parsed, answer: &str, file_names: &[&str], mut situation: Situation) -> Parsed {
    let tokens = lexer::lex(answer, file_names);
    if let Some(chosen) = with_choices(earlier, answer, file_names, situation) {
        return chosen;
    }
    let question = Question::new(earlier, file_names);
    let mut clauses = clauses::split(&tokens, answer);
    let mut withdraws = tokens.iter().any(|token| token.word == Word::Dismiss);
    let mut meanings: Vec<Intents> = Vec::new();
    // Quoted words that wait for "keep" or "remove" are found after the answer's own.
    let text = format!("{answer}{}", question.quoted);
    for clause in &mut clauses {
        question.complete(clause, answer.len());
        let is_withdrawal = question.is_withdrawn_by(clause, answer, &tokens);
        withdraws |= is_withdrawal;
        meanings.push(if is_withdrawal {
            Ok(vec![])
        } else {
            jobs::meaning(clause, Source { request: &text, file_names, has_cut: situation.has_cut })
        });
    }
    if situation.framing == Framing::Own && earlier.intents.iter().any(Intent::reshapes) {
        situation.framing = Framing::Mixed;
    }
    let Parsed { intents: answered, errors, .. } = compose::parsed(answer, &clauses, meanings, situation);
    if answered.is_empty() && errors.is_empty() && !withdraws && clauses.iter().all(Clause::is_bare) {
        return earlier.clone();
    }
    let replaces = |new: &Intent, old: &Intent| match (new, old) {
        // An answer that mends one range of a list leaves the others.
        (Intent::Keep(new), Intent::Keep(old)) => {
            question.ranges.is_none() || new.resolved(FAR_END).overlap(old.resolved(FAR_END)) > 0.0
        }
        _ => compose::overrides(new, old),
    };
    let standing = earlier.intents.iter().filter(|old| !answered.iter().any(|new| replaces(new, old)));
    // "30s" or "ok" is no reason to change the language of the conversation.
    let language = if language(answer, &tokens) == Language::Chinese { Language::Chinese } else { earlier.language };
    Parsed { language, intents: standing.chain(&answered).cloned().collect(), errors, notes: earlier.notes.clone() }
}

/// `None` unless the answer picks among the errors' choices, by their numbers or with a yes to the only one. An error
/// that it picks nothing for stands.
fn with_choices(earlier: &Parsed, answer: &str, file_names: &[&str], situation: Situation) -> Option<Parsed> {
    let choices: Vec<_> =
        earlier.errors.iter().flat_map(|error| error.choices.iter().map(move |it| (error, it))).collect();
    let mut numbers = Vec::from_iter((choices.len() == 1 && is_approval(answer)).then_some(1));
    for token in lexer::lex(answer, &[]).iter().filter(|_| !is_approval(answer)) {
        match token.word {
            Word::Number(number) if number.fract() == 0.0 => numbers.push(number as i64),
            Word::Nth(place) => numbers.push(place),
            Word::First => numbers.push(1),
            Word::Filler | Word::This | Word::Ordinal | Word::Th | Word::Mark | Word::Verb(Verb::Want) => {}
            word => word.separates().then_some(())?,
        }
    }
    let chosen = numbers.into_iter().map(|number| choices.get(usize::try_from(number - 1).ok()?));
    let chosen = chosen.collect::<Option<Vec<_>>>().filter(|chosen| !chosen.is_empty())?;
    let plain = chosen.iter().filter(|(_, wording)| wording.command.is_none());
    let text = plain.fold("skip".to_owned(), |text, (_, wording)| format!("{text}. {}", wording.text.0));
    let settled = Parsed { errors: vec![ParseError::default()], ..earlier.clone() };
    let mut parsed = parse_answer(&settled, &text, file_names, situation);
    for (error, wording) in chosen.iter().filter(|(error, _)| chosen.len() == 1 && error.impossible.is_none()) {
        let by_rules = |text| parse(text, file_names, situation).intents;
        let (english, own) = (&wording.text.0, wording.text.in_language(earlier.language));
        let meant = if wording.command.is_some() || by_rules(own) == by_rules(english) { own } else { english };
        parsed.notes.extend(OwnWording::new(&error.clause, meant).map(Note::Learnt));
    }
    parsed.intents.extend(chosen.iter().filter_map(|(_, wording)| wording.command.clone()).map(Intent::Command));
    parsed.errors.extend(earlier.errors.iter().filter(|error| chosen.iter().all(|(own, _)| own != error)).cloned());
    Some(parsed)
}

/// What the unparsed clauses said, which a short answer leans on.
#[derive(Default)]
struct Question {
    /// The verbs of an unparsed clause about ranges.
    ranges: Option<Vec<Verb>>,
    /// Ranges that wait only for "keep" or "remove".
    undecided: Vec<Word>,
    /// The text of the undecided quotations, one after another.
    quoted: String,
    /// What an unparsed clause was about, if a bare value can mend it: the title that lacked its text.
    subject: Option<Feature>,
    /// What was asked for in words that we did not know, in lower case.
    unknown_text: String,
}

impl Question {
    fn new(earlier: &Parsed, file_names: &[&str]) -> Self {
        let mut question = Self::default();
        for error in &earlier.errors {
            for clause in clauses::split(&lexer::lex(&error.clause, file_names), &error.clause) {
                let subjects =
                    [Feature::Title, Feature::Watermark, Feature::Glossary, Feature::Translate, Feature::Subtitles];
                question.subject =
                    question.subject.or(subjects.into_iter().find(|subject| clause.has(Word::Feature(*subject))));
                match error.kind {
                    ParseErrorKind::NotUnderstood | ParseErrorKind::NeedsShape if !clause.is_negative() => {
                        question.unknown_text += &error.clause[clause.typed.clone()].to_lowercase();
                    }
                    ParseErrorKind::KeepOrRemove => {
                        question.undecided.extend(clause.words.iter().filter(|word| word.is_range()));
                        for text in clause.clone().take_texts() {
                            let start = question.quoted.len();
                            question.quoted += &error.clause[text.start..text.end];
                            question.undecided.push(Word::Text(Span { start, end: question.quoted.len() }));
                        }
                    }
                    _ => {}
                }
                if clause.is_negative() || clause.has_any(|word| word.is_range() || matches!(word, Word::Number(_))) {
                    // The quote lacks a verb that it borrowed from its list, and that may have been "remove".
                    let may_remove =
                        clause.verbs.is_empty() && earlier.intents.iter().any(|it| matches!(it, Intent::Remove(_)));
                    question.ranges.get_or_insert(if may_remove { vec![Verb::Cut] } else { clause.verbs });
                }
            }
        }
        question
    }

    /// Gives "keep it" its range, and "3s to 9s" its verb.
    fn complete(&self, clause: &mut Clause, quoted_from: usize) {
        let decides = matches!(
            clause.verbs[..],
            [.., Verb::Keep | Verb::Make | Verb::Extract | Verb::Remove] | [.., _, Verb::Off]
        );
        if clause.is_bare() && decides {
            clause.words.extend(self.undecided.iter().map(|word| match *word {
                Word::Text(Span { start, end }) => {
                    Word::Text(Span { start: quoted_from + start, end: quoted_from + end })
                }
                range => range,
            }));
        } else if !clause.has_any(Word::is_feature)
            && !clause.is_negative()
            && clause.main_verb() != Some(Verb::Keep)
            && clause.has_any(|word| word.is_detail() || matches!(word, Word::Text(_)))
        {
            clause.words.extend(self.subject.map(Word::Feature));
        } else if clause.verbs.is_empty() && clause.has_any(Word::is_range) {
            clause.verbs = self.ranges.clone().unwrap_or_default();
        }
    }

    /// "No", "不用了", or "no watermark then".
    fn is_withdrawn_by(&self, clause: &Clause, answer: &str, tokens: &[Token]) -> bool {
        let first = tokens.partition_point(|token| token.typed.start < clause.typed.start);
        let repeats_the_question = tokens[first..]
            .iter()
            .take_while(|token| token.typed.end <= clause.typed.end)
            .filter(|token| token.word == Word::Unknown)
            .all(|token| self.unknown_text.contains(&answer[token.typed.clone()].to_lowercase()));
        let refuses = clause.is_negative()
            && !clause.has_any(|word| matches!(word, Word::Sentence | Word::First | Word::Last))
            || clause.has(Word::Dismiss);
        refuses
            && repeats_the_question
            && (clause.is_bare() || clause.has(Word::Unknown) && !clause.has_any(Word::is_object))
    }
}
