//! Edits by what is said: tightening, restoring, quoted words and transcripts.

use super::{Context, Intents};
use crate::request::ParseErrorKind::{self, KeepOrRemove, NotUnderstood};
use crate::request::clause::Clause;
use crate::request::intent::{Intent, Switch, Transcript};
use crate::request::subject::{Choice, Feature};
use crate::request::word::{Role, Verb, Word};

const NUISANCES: [(Feature, Switch); 3] =
    [(Feature::Silences, Switch::Silences), (Feature::Fillers, Switch::Fillers), (Feature::Retakes, Switch::Retakes)];

/// Words that only say where the speech is.
const SURROUNDINGS: [Word; 7] = [
    Word::Part,
    Word::Sentence,
    Word::Says,
    Word::Said,
    Word::Removal,
    Word::Feature(Feature::OriginalSound),
    Word::Feature(Feature::Voice),
];

pub(super) fn language(clause: &mut Clause, _: &Context) -> Intents {
    Ok(clause.take_choices(|choice| matches!(choice, Choice::Spoken(_))).into_iter().map(Intent::Choose).collect())
}

pub(super) fn tighten(clause: &mut Clause, _: &Context) -> Intents {
    let mut intents = Vec::new();
    for (feature, switch) in NUISANCES {
        if clause.take_feature(feature) {
            intents.push(Intent::Switch(switch, wants_it_gone(clause)?));
        }
    }
    if clause.take_feature(Feature::Tighten) && intents.is_empty() {
        intents.extend(NUISANCES.map(|(_, switch)| Intent::Switch(switch, !clause.is_negative()).usually()));
    }
    if !intents.is_empty() {
        clause.discard(&SURROUNDINGS);
        clause.discard(&[Word::Short, Word::Dismiss]);
    }
    Ok(intents)
}

/// Of a nuisance.
pub(super) fn wants_it_gone(clause: &Clause) -> Result<bool, ParseErrorKind> {
    let is_negated = clause.verbs.contains(&Verb::Not);
    match clause.main_verb() {
        _ if clause.has(Word::Dismiss) => Ok(false),
        _ if clause.has(Word::Back) => Ok(is_negated),
        Some(Verb::Remove | Verb::Off) => Ok(!is_negated),
        Some(Verb::Keep) => Ok(is_negated),
        None if is_negated || clause.verbs.is_empty() || clause.has(Word::Complaint) => Ok(true),
        _ => Err(NotUnderstood),
    }
}

pub(super) fn restore(clause: &mut Clause, _: &Context) -> Intents {
    let is_numbered = clause.has_any(|word| matches!(word, Word::Nth(_)));
    let restores = clause.has(Word::Back) || clause.has(Word::Removal) && clause.main_verb() == Some(Verb::Keep);
    let numbers = if clause.take_feature(Feature::RestoreAll) {
        Vec::new()
    } else if restores && is_numbered && !clause.has(Word::Piece) {
        clause.take_numbers()?
    } else {
        return Ok(vec![]);
    };
    if clause.verbs.contains(&Verb::Not) || numbers.is_empty() && clause.has_any(Word::is_object) {
        return Err(NotUnderstood);
    }
    // "Put back pause 3".
    clause.words.retain(|word| !word.is_nuisance());
    clause.discard(&[Word::Removal, Word::Mark, Word::Sentence]);
    Ok(vec![Intent::Restore(numbers)])
}

pub(super) fn words(clause: &mut Clause, context: &Context) -> Intents {
    let (texts, topics) = (clause.take_texts(), clause.take_topics());
    let subjects = context.take_subjects(clause, Role::Part);
    if texts.is_empty() && topics.is_empty() && subjects.is_empty() {
        return Ok(vec![]);
    }
    // "A highlight from the shots with the dog", "把有狗的镜头剪成30秒".
    if !subjects.is_empty()
        && (super::basics::describes_the_result(clause) || clause.has(Word::Feature(Feature::Montage)))
    {
        let keeps = !clause.is_negative();
        clause.verbs.retain(|verb| !matches!(verb, Verb::Not | Verb::Remove | Verb::Keep));
        let intents = subjects.into_iter().map(if keeps { Intent::KeepSeen } else { Intent::RemoveSeen });
        return if texts.is_empty() && topics.is_empty() { Ok(intents.collect()) } else { Err(NotUnderstood) };
    }
    // `From "hello" to "goodbye"` is more than those words, and `the song "Hello"` is none of them.
    let is_open = clause.has_any(|word| matches!(word, Word::To | Word::Into | Word::Between | Word::Back));
    let is_introduced =
        !topics.is_empty() || !subjects.is_empty() || clause.has_any(|word| SURROUNDINGS.contains(&word));
    let starts_there =
        clause.has(Word::From) && !clause.has(Word::Video) && !clause.has(Word::Feature(Feature::Transcript));
    clause.discard(&SURROUNDINGS);
    clause.discard(&[Word::Mark, Word::Writing, Word::Feature(Feature::Transcript)]);
    if is_open || starts_there || clause.has_any(Word::is_property) {
        return Err(NotUnderstood);
    }
    let keeps = match (clause.main_verb(), clause.verbs.contains(&Verb::Not)) {
        (Some(Verb::Remove | Verb::Off | Verb::Cut | Verb::Trim), false) | (None | Some(Verb::Keep), true) => false,
        (Some(Verb::Keep | Verb::Extract), false) => true,
        (None, false) if is_introduced => true,
        (None | Some(Verb::Edit), false) if is_introduced || clause.verbs.is_empty() => return Err(KeepOrRemove),
        _ => return Err(NotUnderstood),
    };
    let [of_words, of_topic, of_subject] = if keeps {
        [Intent::KeepWords, Intent::KeepTopic, Intent::KeepSeen]
    } else {
        [Intent::RemoveWords, Intent::RemoveTopic, Intent::RemoveSeen]
    };
    let quoted = texts.into_iter().map(|text| of_words(context.text(text)));
    let topics = topics.into_iter().map(|topic| of_topic(context.text(topic)));
    Ok(quoted.chain(topics).chain(subjects.into_iter().map(of_subject)).collect())
}

pub(super) fn transcript(clause: &mut Clause, _: &Context) -> Intents {
    if !clause.take_feature(Feature::Transcript) {
        return Ok(vec![]);
    }
    clause.discard(&[Word::Writing, Word::Feature(Feature::OriginalSound), Word::Feature(Feature::Voice)]);
    let applies = clause.has(Word::Given) || matches!(clause.main_verb(), Some(Verb::Cut | Verb::Trim | Verb::Edit));
    if clause.is_negative() || clause.has_any(Word::is_property) {
        return Err(NotUnderstood);
    }
    Ok(vec![if applies {
        Intent::Transcript(Transcript::Apply)
    } else {
        Intent::Transcript(Transcript::Export).usually()
    }])
}
