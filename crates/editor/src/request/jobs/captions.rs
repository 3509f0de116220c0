//! How the subtitles look, what they say and how they are delivered.

use clipwright_timeline::subtitles::{Colour, Delivery, Lettering, Position, Script, Size, Term};

use super::{Context, Intents};
use crate::request::ParseErrorKind::{self, NotUnderstood};
use crate::request::clause::Clause;
use crate::request::intent::{Intent, Switch};
use crate::request::subject::{Choice, Feature, LanguageCode};
use crate::request::word::{FileKind, Verb, Word};

pub(super) fn read(clause: &mut Clause, context: &Context) -> Intents {
    let has_a_list = context.source.file_names.iter().any(|name| FileKind::of(name) == FileKind::Transcript);
    let is_listed = has_a_list && clause.has(Word::Given) && clause.has(Word::Feature(Feature::Glossary));
    if is_listed && !clause.is_negative() && !clause.has_any(|word| matches!(word, Word::Text(_) | Word::Term { .. })) {
        // The attached glossary does the rest.
        clause.discard(&[Word::Feature(Feature::Glossary), Word::Feature(Feature::Transcript), Word::Given]);
        clause.verbs = vec![Verb::Add];
        clause.words.push(Word::Feature(Feature::Subtitles));
    }
    let terms = glossary(clause, context)?;
    let choices = clause.take_choices(Choice::describes_subtitles);
    let (translates, is_bilingual) = (clause.take_feature(Feature::Translate), clause.take_feature(Feature::Bilingual));
    if terms.is_empty() && choices.is_empty() && !translates && !is_bilingual {
        return Ok(vec![]);
    }
    let is_named = clause.take_feature(Feature::Subtitles) || translates || is_bilingual || !terms.is_empty();
    clause.discard(&[Word::Writing, Word::Feature(Feature::Voice), Word::Feature(Feature::Transcript)]);
    // "Chinese music", "a big logo".
    let describes_another = clause.has_any(Word::is_property);
    if !is_named && (describes_another || !choices.iter().copied().any(implies_subtitles)) {
        return Err(NotUnderstood);
    }

    let mut intents = vec![Intent::Switch(Switch::Subtitles, true)];
    if clause.is_negative() {
        // "Remove the yellow subtitles" may mean the subtitles or their colour.
        let removes_a_colour =
            !clause.verbs.contains(&Verb::Not) && choices.iter().any(|choice| matches!(choice, Choice::Colour(_)));
        if translates || !terms.is_empty() || removes_a_colour {
            return Err(NotUnderstood);
        }
        intents.extend(is_bilingual.then_some(Intent::Switch(Switch::Bilingual, false)));
        for choice in choices.into_iter().filter(|choice| !is_bilingual || !matches!(choice, Choice::Language(_))) {
            intents.push(Intent::Choose(other_than(choice).ok_or(NotUnderstood)?).usually());
        }
        return Ok(intents);
    }

    let is_alone = clause.take(|word| (word == Word::Solely).then_some(())).pop().is_some();
    let mut languages = Vec::new();
    for choice in choices {
        match choice {
            Choice::Language(code) if !languages.contains(&code) => languages.push(code),
            Choice::Language(_) => {}
            Choice::Format(_) | Choice::Delivery(Delivery::File) if is_alone => {
                intents.extend([choice, Choice::Delivery(Delivery::File)].map(Intent::Choose));
                intents.push(Intent::Switch(Switch::Render, false).usually());
            }
            // "Burn them in and give me the subtitle file too".
            Choice::Delivery(Delivery::File) => intents.push(Intent::Choose(choice).usually()),
            _ => intents.push(Intent::Choose(choice)),
        }
    }
    let names_a_script = intents.iter().any(|intent| matches!(intent, Intent::Choose(Choice::Script(_))));
    match languages[..] {
        [] if translates && !is_bilingual && !names_a_script => return Err(NotUnderstood),
        [] => {}
        [code] => {
            intents.push(Intent::Choose(Choice::Language(code)));
            intents.extend(is_alone.then_some(Intent::Switch(Switch::Bilingual, false)));
        }
        [first, second] => intents.extend(both_languages(first, second)?),
        _ => return Err(NotUnderstood),
    }
    intents.extend(is_bilingual.then_some(Intent::Switch(Switch::Bilingual, true)));
    intents.extend(terms.into_iter().map(Intent::Term));
    Ok(intents)
}

fn glossary(clause: &mut Clause, context: &Context) -> Result<Vec<Term>, ParseErrorKind> {
    let mut terms = clause.take(|word| match word {
        Word::Term { spelling, misheard } => {
            Some(Term { spelling: context.text(spelling), misheard: Some(context.text(misheard)) })
        }
        _ => None,
    });
    if clause.take_feature(Feature::Glossary) {
        terms.extend(clause.take_texts().into_iter().map(|text| Term { spelling: context.text(text), misheard: None }));
        if terms.is_empty() {
            return Err(NotUnderstood);
        }
    }
    if !terms.is_empty() {
        clause.discard(&[Word::Names, Word::Says, Word::Said]);
        clause.verbs.retain(|verb| *verb != Verb::Edit);
    }
    Ok(terms)
}

/// Nothing else is an SRT file or in Traditional characters, but anything may be yellow.
fn implies_subtitles(choice: Choice) -> bool {
    matches!(choice, Choice::Delivery(_) | Choice::Format(_) | Choice::Script(_) | Choice::Style(Lettering::WordByWord))
}

/// What is left when a choice is refused, if that is plain.
fn other_than(choice: Choice) -> Option<Choice> {
    let other = match choice {
        Choice::Style(_) => Choice::Style(Lettering::default()),
        Choice::Colour(_) => Choice::Colour(Colour::default()),
        Choice::Size(_) => Choice::Size(Size::default()),
        Choice::Position(_) => Choice::Position(Position::default()),
        Choice::Delivery(Delivery::Burned) => Choice::Delivery(Delivery::Track),
        Choice::Delivery(_) => Choice::Delivery(Delivery::Burned),
        Choice::Script(Script::Traditional) => Choice::Script(Script::Simplified),
        Choice::Script(Script::Simplified) => Choice::Script(Script::Traditional),
        _ => choice,
    };
    (other != choice).then_some(other)
}

/// One of the two is taken to be spoken: Chinese if it is named, else English.
fn both_languages(first: LanguageCode, second: LanguageCode) -> Intents {
    let spoken = [LanguageCode::CHINESE, LanguageCode::ENGLISH];
    let mut intents = vec![Intent::Switch(Switch::Bilingual, true)];
    match (spoken.contains(&first), spoken.contains(&second)) {
        (true, true) => {}
        (true, false) => intents.push(Intent::Choose(Choice::Language(second))),
        (false, true) => intents.push(Intent::Choose(Choice::Language(first))),
        (false, false) => return Err(NotUnderstood),
    }
    Ok(intents)
}
