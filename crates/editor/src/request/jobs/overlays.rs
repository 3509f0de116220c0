//! Titles and the watermark.

use clipwright_timeline::TimeRange;
use clipwright_timeline::{NewTitle, TITLE_SECONDS};

use super::{Context, Intents};
use crate::request::ParseErrorKind::{self, NotUnderstood};
use crate::request::clause::Clause;
use crate::request::intent::{Intent, Switch};
use crate::request::subject::{Choice, Feature};
use crate::request::word::{Span, Verb, Word};

pub(super) fn titles(clause: &mut Clause, context: &Context) -> Intents {
    // `Add a clip saying "hello"` asks for footage.
    let quotes_footage = clause.has_any(|word| matches!(word, Word::Says | Word::Said))
        && clause.has_any(|word| matches!(word, Word::Video | Word::Videos | Word::Piece | Word::Image | Word::Part));
    let is_of_speech = clause.has(Word::Back) || clause.has(Word::Sentence) || quotes_footage;
    let adds_text = (clause.has(Word::Writing) || clause.main_verb() == Some(Verb::Add) && !is_of_speech)
        && clause.has_any(Word::is_text)
        && matches!(clause.main_verb(), None | Some(Verb::Add))
        && !clause.is_negative()
        && !clause.has_any(Word::is_feature);
    if !clause.take_feature(Feature::Title) && !adds_text {
        return Ok(vec![]);
    }
    let texts = wording(clause)?;
    if clause.is_negative() {
        // Titles go all together or not at all.
        return if texts.is_empty() { Ok(vec![Intent::NoTitles.usually()]) } else { Err(NotUnderstood) };
    }
    let [text] = texts[..] else { return Err(NotUnderstood) };
    let lasting = |start: f64, seconds: f64| Some(TimeRange { start, end: Some(start + seconds) });
    let is_placed = clause.has(Word::At) && !clause.has(Word::Start) && !clause.has(Word::End);
    let at_end = clause.has(Word::End) || clause.has(Word::Last);
    let times = clause.take(|word| if let Word::Time(time) = word { Some(time) } else { None });
    let range = match (&clause.take_ranges()[..], &times[..]) {
        ([], []) if at_end => Some(TimeRange { start: -TITLE_SECONDS, end: None }),
        ([], []) => None,
        ([range], []) => Some(*range),
        ([], [time]) if is_placed || time.is_position || time.unit.is_none() => lasting(time.seconds, TITLE_SECONDS),
        ([], [time]) if time.seconds > 0.0 && at_end => Some(TimeRange { start: -time.seconds, end: None }),
        ([], [time]) if time.seconds > 0.0 => lasting(0.0, time.seconds),
        ([], [start, length]) if (is_placed || start.is_position) && length.unit.is_some() && length.seconds > 0.0 => {
            lasting(start.seconds, length.seconds)
        }
        _ => return Err(NotUnderstood),
    };
    clause.discard(&[Word::Start, Word::End, Word::First, Word::Last, Word::Other, Word::Feature(Feature::Order)]);
    Ok(vec![Intent::Title(NewTitle { text: context.text(text), range })])
}

pub(super) fn watermark(clause: &mut Clause, context: &Context) -> Intents {
    if !clause.take_feature(Feature::Watermark) {
        return Ok(vec![]);
    }
    let corners = clause.take_choices(|choice| matches!(choice, Choice::Corner(_)));
    let texts = wording(clause)?;
    if clause.is_negative() {
        // "Not in the top left" does not say where.
        let is_plain = corners.is_empty() || !clause.verbs.contains(&Verb::Not);
        return if is_plain { Ok(vec![Intent::Switch(Switch::Watermark, false)]) } else { Err(NotUnderstood) };
    }
    if corners.is_empty() && texts.is_empty() {
        match clause.main_verb() {
            Some(Verb::Keep | Verb::Remove | Verb::Off) => return Ok(vec![]),
            Some(Verb::Cut | Verb::Trim | Verb::Edit | Verb::Shorten | Verb::Extract) => return Err(NotUnderstood),
            Some(Verb::Change) if !clause.has(Word::Image) => return Err(NotUnderstood),
            _ => {}
        }
    }
    let texts = texts.into_iter().map(|text| Intent::WatermarkText(context.text(text)));
    Ok([Intent::Switch(Switch::Watermark, true)]
        .into_iter()
        .chain(texts)
        .chain(corners.into_iter().map(Intent::Choose))
        .collect())
}

/// The texts to show. Their colour, size, place and fades cannot be chosen.
fn wording(clause: &mut Clause) -> Result<Vec<Span>, ParseErrorKind> {
    clause.discard(&[Word::Writing, Word::Says, Word::Said]);
    let texts = clause.take(|word| match word {
        Word::Text(text) | Word::Term { spelling: text, .. } => Some(text),
        _ => None,
    });
    let is_styled = |word: Word| {
        word.is_detail()
            || matches!(
                word,
                Word::Choice(Choice::Look(_)) | Word::Feature(Feature::Fade | Feature::FadeIn | Feature::FadeOut)
            )
    };
    if clause.has_any(is_styled) { Err(NotUnderstood) } else { Ok(texts) }
}
