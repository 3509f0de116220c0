//! An answer to our question.

use super::clause::Clause;
use super::jobs::{self, Source, Wishes};
use super::subject::Feature;
use super::update::overlap;
use super::word::{Span, Token, Verb, Word};
use super::{DoubtKind, Framing, Reading, clauses, compose, language, lexer};
use crate::brief::{Brief, Language};

/// Whether an answer says only to go on without the thing.
pub(crate) fn is_withdrawal(answer: &str) -> bool {
    let doubt = super::Doubt { clause: String::new(), kind: DoubtKind::NotUnderstood };
    let asked = Reading { brief: Brief::default(), doubts: vec![doubt] };
    let Reading { brief, doubts } = read_answer(Framing::Chosen, &asked, answer, &[]);
    doubts.is_empty() && brief == Brief { language: brief.language, ..Brief::default() }
}

/// Reads the answer to our question about `earlier.doubts`. It takes the place of the doubted clauses and wins over
/// the rest where they differ. An answer that says nothing leaves the doubts as they were.
pub(crate) fn read_answer(framing: Framing, earlier: &Reading, answer: &str, file_names: &[&str]) -> Reading {
    let tokens = lexer::lex(answer, file_names);
    let question = Question::new(earlier, file_names);
    let mut clauses = clauses::split(&tokens, answer);
    let mut withdraws = tokens.iter().any(|token| token.word == Word::Dismiss);
    let mut meanings: Vec<Wishes> = Vec::new();
    // Quoted words that wait for "keep" or "remove" are found after the answer's own.
    let text = format!("{answer}{}", question.quoted);
    for clause in &mut clauses {
        question.complete(clause, answer.len());
        let is_withdrawal = question.is_withdrawn_by(clause, answer, &tokens);
        withdraws |= is_withdrawal;
        meanings.push(if is_withdrawal {
            Ok(vec![])
        } else {
            jobs::meaning(clause, Source { request: &text, file_names })
        });
    }
    let framing = if earlier.brief.reshapes() && framing == Framing::Own { Framing::Mixed } else { framing };
    let Reading { brief: mut answered, doubts } = compose::reading(answer, &clauses, meanings, framing);
    let names_something = clauses.iter().any(|clause| !clause.is_bare());
    if answered == Brief::default() && doubts.is_empty() && !withdraws && !names_something {
        return earlier.clone();
    }

    // "30s" or "ok" is no reason to change the language of the conversation.
    answered.language = match language(answer, &tokens) {
        Language::Chinese => Language::Chinese,
        Language::English => earlier.brief.language,
    };
    if question.ranges.is_some() && !answered.keep.is_empty() {
        // The answer mends one range of a list; the others stand.
        let others = earlier.brief.keep.iter().filter(|kept| !answered.keep.iter().any(|new| overlap(**kept, *new)));
        answered.keep = others.chain(&answered.keep).copied().collect();
    }
    Reading { brief: earlier.brief.clone().updated_by(answered), doubts }
}

/// What the doubted clauses said, which a short answer leans on.
#[derive(Default)]
struct Question {
    /// The verbs of a doubted clause about ranges.
    ranges: Option<Vec<Verb>>,
    /// Ranges that wait only for "keep" or "remove".
    undecided: Vec<Word>,
    /// The text of the undecided quotations, one after another.
    quoted: String,
    /// What a doubted clause was about, if a bare value can mend it: the title that lacked its text.
    subject: Option<Feature>,
    /// What was asked for in words that we did not know, in lower case.
    unknown_wishes: String,
}

impl Question {
    fn new(earlier: &Reading, file_names: &[&str]) -> Self {
        let mut question = Self::default();
        for doubt in &earlier.doubts {
            for clause in clauses::split(&lexer::lex(&doubt.clause, file_names), &doubt.clause) {
                let subjects =
                    [Feature::Title, Feature::Watermark, Feature::Glossary, Feature::Translate, Feature::Subtitles];
                question.subject =
                    question.subject.or(subjects.into_iter().find(|subject| clause.has(Word::Feature(*subject))));
                match doubt.kind {
                    DoubtKind::NotUnderstood | DoubtKind::NeedsShape if !clause.is_negative() => {
                        question.unknown_wishes += &doubt.clause[clause.typed.clone()].to_lowercase();
                    }
                    DoubtKind::KeepOrRemove => {
                        question.undecided.extend(clause.words.iter().filter(|word| word.is_range()));
                        for text in clause.clone().take_texts() {
                            let start = question.quoted.len();
                            question.quoted += &doubt.clause[text.start..text.end];
                            question.undecided.push(Word::Text(Span { start, end: question.quoted.len() }));
                        }
                    }
                    _ => {}
                }
                if clause.is_negative() || clause.has_any(|word| word.is_range() || matches!(word, Word::Number(_))) {
                    // The quote lacks a verb that it borrowed from its list, and that may have been "remove".
                    let may_remove = clause.verbs.is_empty() && !earlier.brief.remove.is_empty();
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
            .all(|token| self.unknown_wishes.contains(&answer[token.typed.clone()].to_lowercase()));
        let refuses = clause.is_negative() || clause.has(Word::Dismiss);
        refuses
            && repeats_the_question
            && (clause.is_bare() || clause.has(Word::Unknown) && !clause.has_any(Word::is_object))
    }
}
