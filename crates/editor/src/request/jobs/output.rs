//! The frame's shape, and the files to write.

use clipwright_timeline::{AspectRatio, Fit, Preset, TimelineFormat};

use super::{Context, Intents};
use crate::request::ParseErrorKind::NotUnderstood;
use crate::request::clause::Clause;
use crate::request::intent::{Intent, Switch};
use crate::request::subject::{Choice, Feature};
use crate::request::word::{Verb, Word};

pub(super) fn frame(clause: &mut Clause, context: &Context) -> Intents {
    let choices = clause.take_choices(|choice| matches!(choice, Choice::AspectRatio(_) | Choice::Fit(_)));
    let has_preset = clause.has_any(|word| matches!(word, Word::Choice(Choice::Preset(_))));
    let crops = clause.take_feature(Feature::Crop);
    if crops && choices.is_empty() && !has_preset {
        return if context.refuses_choices {
            Ok(vec![Intent::Choose(Choice::Fit(Fit::Blur)).usually()])
        } else {
            Err(NotUnderstood)
        };
    }
    // "Make the first 10 seconds vertical" may not mean to drop the rest.
    let is_partial = clause.has_any(Word::is_range)
        && !clause.has_any(|word| matches!(word, Word::Video | Word::Highlight))
        && matches!(clause.verbs[..], [.., Verb::Want | Verb::Make | Verb::Change]);
    if !choices.is_empty() {
        if is_partial && !has_preset {
            return Err(NotUnderstood);
        }
        clause.verbs.retain(|verb| !matches!(verb, Verb::Add | Verb::Change));
    }
    let intent = |choice| {
        let other = match choice {
            _ if !context.refuses_choices => return Ok(Intent::Choose(choice)),
            Choice::AspectRatio(AspectRatio::Source | AspectRatio::Wide) => return Err(NotUnderstood),
            Choice::AspectRatio(_) => Choice::AspectRatio(AspectRatio::Source),
            Choice::Fit(Fit::Follow) => Choice::Fit(Fit::Blur),
            _ => Choice::Fit(Fit::Follow),
        };
        Ok(Intent::Choose(other).usually())
    };
    let removes = context.refuses_choices && !clause.verbs.contains(&Verb::Not);
    let removes_fill =
        removes && choices.iter().any(|choice| matches!(choice, Choice::Fit(Fit::Letterbox | Fit::Blur)));
    choices.into_iter().map(intent).chain(removes_fill.then_some(Ok(Intent::RemoveFill))).collect()
}

pub(super) fn export(clause: &mut Clause, context: &Context) -> Intents {
    let choices = clause.take_choices(|choice| matches!(choice, Choice::Preset(_) | Choice::Timeline(_)));
    let (renders, names_a_timeline) = (clause.take_feature(Feature::Render), clause.take_feature(Feature::Timeline));
    let mut intents = Vec::from_iter(renders.then_some(Intent::Switch(Switch::Render, !context.refuses_choices)));
    if names_a_timeline && (clause.is_negative() || clause.has_any(Word::is_property)) {
        return Err(NotUnderstood);
    }
    let writes_a_timeline = choices.iter().any(|choice| matches!(choice, Choice::Timeline(_)));
    if names_a_timeline && !renders && !writes_a_timeline {
        let is_read = clause.has(Word::Given) || !choices.is_empty();
        let usual = if is_read {
            Intent::Switch(Switch::Render, true)
        } else {
            Intent::Choose(Choice::Timeline(TimelineFormat::Otio))
        };
        intents.push(usual.usually());
    }
    if (names_a_timeline || writes_a_timeline) && clause.has(Word::Solely) {
        clause.discard(&[Word::Solely]);
        intents.push(Intent::Switch(Switch::Render, false).usually());
    }
    if writes_a_timeline || names_a_timeline {
        // "So that I can finish it in Premiere".
        clause.discard(&[Word::End]);
    }
    if !choices.is_empty() {
        // "A preview first".
        clause.words.pop_if(|word| *word == Word::First);
        clause.verbs.retain(|verb| !matches!(verb, Verb::Add | Verb::Change));
    }
    for choice in choices {
        intents.push(match choice {
            // The OTIO of "render the OTIO" is read, not written.
            Choice::Timeline(TimelineFormat::Otio) if renders => continue,
            _ if !context.refuses_choices => Intent::Choose(choice),
            Choice::Preset(preset) if preset != Preset::Standard => {
                Intent::Choose(Choice::Preset(Preset::Standard)).usually()
            }
            _ => return Err(NotUnderstood),
        });
    }
    Ok(intents)
}
