//! Puts the clauses' intents together, and finds those that conflict or lack something.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use clipwright_timeline::subtitles::Delivery;
use clipwright_timeline::{AspectRatio, Preset, TimeRange};

use super::clause::Clause;
use super::intent::{Intent, Switch, Transcript};
use super::jobs::Intents;
use super::subject::Choice;
use super::{Framing, ParseError, ParseErrorKind, Parsed, Situation};
use crate::commands::AnyCommand;

/// `meanings` has one entry for each of `clauses`.
pub(super) fn parsed(request: &str, clauses: &[Clause], mut meanings: Vec<Intents>, situation: Situation) -> Parsed {
    prefer_a_preview(&mut meanings);
    reject_contradictions(&mut meanings);
    reject_crossed_bounds(&mut meanings);
    reject_mixed_clocks(&mut meanings);
    settle_resizing(&mut meanings, situation.has_cut);
    if !situation.has_cut {
        reject_follow_ups(&mut meanings);
    }
    reject_unexplained(&mut meanings, &Intent::SomeCut, |it| is_a_cut(it) || matches!(it, Intent::LengthFactor(..1.0)));
    reject_unexplained(&mut meanings, &Intent::Switch(Switch::Render, false), is_another_file);
    reject_needless_fit(&mut meanings, situation.framing);
    let errors = errors(request, clauses, &meanings);
    Parsed { intents: meanings.into_iter().flatten().flatten().collect(), errors, ..Parsed::default() }
}

fn intents(meanings: &[Intents]) -> impl Iterator<Item = &Intent> {
    meanings.iter().flatten().flatten()
}

/// A preview of a video for some platform is a preview, in that platform's shape.
fn prefer_a_preview(meanings: &mut [Intents]) {
    const PREVIEW: Intent = Intent::Choose(Choice::Preset(Preset::Preview));
    if !intents(meanings).any(|intent| *intent == PREVIEW) {
        return;
    }
    for intent in meanings.iter_mut().flatten().flatten() {
        match intent {
            Intent::Choose(Choice::Preset(Preset::Douyin)) => {
                *intent = Intent::Choose(Choice::AspectRatio(AspectRatio::Vertical)).usually()
            }
            Intent::Choose(Choice::Preset(Preset::Youtube | Preset::Bilibili)) => *intent = PREVIEW,
            _ => {}
        }
    }
}

/// A question that a request can answer only one way.
#[derive(PartialEq, Eq, Hash)]
enum Setting {
    Cutting,
    /// One result of some length, a montage, or shorts.
    IsShorts,
    Switch(Switch),
    Choice(Discriminant<Choice>),
    Value(Discriminant<Intent>),
    Range(u64, Option<u64>),
    Speed(Option<(u64, Option<u64>)>),
    Words(String),
}

/// Each setting that an intent decides, with an intent that stands for its answer.
fn settings(intent: &Intent) -> Vec<(Setting, Intent)> {
    let bits = |range: TimeRange| (range.start.to_bits(), range.end.map(f64::to_bits));
    let own = |setting| vec![(setting, intent.clone())];
    let value = (Setting::Value(discriminant(intent)), intent.clone());
    let cuts = (Setting::Cutting, Intent::Highlight);
    let music = (Setting::Switch(Switch::Music), Intent::Switch(Switch::Music, true));
    match intent {
        Intent::Highlight => vec![cuts],
        Intent::NoCut => own(Setting::Cutting),
        Intent::Length(_) => vec![cuts, value, (Setting::IsShorts, Intent::Highlight)],
        Intent::Montage => vec![(Setting::IsShorts, Intent::Highlight)],
        Intent::Shorts => own(Setting::IsShorts),
        Intent::Keep(range) | Intent::Remove(range) => own(Setting::Range(bits(*range).0, bits(*range).1)),
        Intent::KeepWords(words)
        | Intent::RemoveWords(words)
        | Intent::KeepTopic(words)
        | Intent::RemoveTopic(words)
        | Intent::KeepSeen(words)
        | Intent::RemoveSeen(words) => own(Setting::Words(words.clone())),
        Intent::Switch(switch, _) => own(Setting::Switch(*switch)),
        Intent::OtherMusic => vec![music],
        Intent::Mood(_) => vec![music, value],
        Intent::Choose(Choice::Format(_) | Choice::Timeline(_)) => vec![],
        Intent::Choose(choice) => own(Setting::Choice(discriminant(choice))),
        Intent::Speed(speed) => own(Setting::Speed(speed.range.map(bits))),
        Intent::ShortsCount(_) | Intent::Shortest(_) | Intent::Longest(_) | Intent::Tracks(_) => vec![value],
        Intent::FadeIn(_) | Intent::FadeOut(_) | Intent::WatermarkText(_) | Intent::Transcript(_) => vec![value],
        Intent::LengthBy(_) | Intent::LengthFactor(_) => vec![value],
        Intent::Command(AnyCommand::UndoEdit(_) | AnyCommand::RedoEdit(_)) => vec![value],
        _ => vec![],
    }
}

/// Whether the later one decides a setting of the earlier one's otherwise.
pub(super) fn overrides(later: &Intent, earlier: &Intent) -> bool {
    let decided = settings(earlier.stated());
    settings(later.stated())
        .iter()
        .any(|(setting, value)| decided.iter().any(|(own, other)| own == setting && other != value))
}

/// "Shorter" and "longer" change the length of a cut that there is, unless another clause says how.
fn settle_resizing(meanings: &mut [Intents], has_cut: bool) {
    let shortens = intents(meanings).any(|intent| is_a_cut(intent.stated()));
    let lengthens = intents(meanings).any(|intent| {
        use {AnyCommand::*, Intent::*};
        matches!(intent, Length(_) | LengthBy(_) | Restore(_) | Command(AddSources(_) | IncludeFootage(_)))
    });
    for meaning in meanings.iter_mut().flatten() {
        meaning.retain(|intent| !matches!(intent, Intent::LengthFactor(1.0..) if lengthens));
        for intent in meaning.iter_mut().filter(|intent| matches!(intent, Intent::LengthFactor(..1.0))) {
            if shortens || !has_cut {
                *intent = Intent::SomeCut;
            }
        }
    }
}

/// A first request has no cut to change, and what it includes must be in a choice of moments.
fn reject_follow_ups(meanings: &mut [Intents]) {
    use {AnyCommand::*, Intent::*};
    let chooses = intents(meanings).any(|intent| matches!(intent, Highlight | Length(_) | Montage));
    reject(meanings, ParseErrorKind::NotUnderstood, |intent| match intent {
        LengthBy(_) | LengthFactor(_) | Command(UndoEdit(_) | RedoEdit(_)) => true,
        Command(IncludeFootage(_)) => !chooses,
        _ => false,
    });
}

fn reject_contradictions(meanings: &mut [Intents]) {
    // `None` marks a setting with two values.
    let mut values = HashMap::new();
    for (setting, value) in intents(meanings).flat_map(settings) {
        values.entry(setting).or_insert_with(|| Some(value.clone())).take_if(|agreed| *agreed != value);
    }
    reject(meanings, ParseErrorKind::Contradiction, |intent| {
        settings(intent).iter().any(|(setting, _)| values[setting].is_none())
    });
}

/// "At least a minute and under 30 seconds".
fn reject_crossed_bounds(meanings: &mut [Intents]) {
    let shortest =
        intents(meanings).find_map(|intent| if let Intent::Shortest(bound) = intent { Some(*bound) } else { None });
    if intents(meanings)
        .any(|intent| matches!((intent, shortest), (Intent::Longest(longest), Some(shortest)) if *longest < shortest))
    {
        reject(meanings, ParseErrorKind::Contradiction, |intent| {
            matches!(intent, Intent::Shortest(_) | Intent::Longest(_))
        });
    }
}

/// "Trim it and add subtitles" would come back untrimmed, and "no video" as nothing at all.
fn reject_unexplained(meanings: &mut [Intents], vague: &Intent, explains: fn(&Intent) -> bool) {
    let is_explained_in_an_error =
        meanings.iter().any(|meaning| meaning.as_ref().is_err_and(|kind| *kind != ParseErrorKind::NotUnderstood));
    let is_explained = intents(meanings).any(|intent| explains(intent.stated()));
    if !is_explained_in_an_error && !is_explained {
        reject(meanings, ParseErrorKind::NotUnderstood, |intent| intent == vague);
    }
}

/// A fit says how footage fills a frame of another shape. It neither blurs a background nor crops away the bars that
/// are in the footage.
fn reject_needless_fit(meanings: &mut [Intents], framing: Framing) {
    let reshapes = intents(meanings).any(Intent::reshapes);
    reject(meanings, ParseErrorKind::NeedsShape, |intent| match intent.stated() {
        // A new shape would leave the footage's own bars in.
        Intent::RemoveFill => framing != Framing::Chosen,
        Intent::Choose(Choice::Fit(_)) => framing == Framing::Own && !reshapes,
        _ => false,
    });
}

/// All of a request's trims count by one clock, and after "of the original", "the first second" may mean either.
fn reject_mixed_clocks(meanings: &mut [Intents]) {
    let names_the_original = |meaning: &Intents| meaning.iter().flatten().any(|it| *it == Intent::TimesOfTheOriginal);
    let is_at_an_end =
        |intent: &Intent| matches!(intent, Intent::Keep(range) | Intent::Remove(range) if range.start <= 0.0);
    for later in meanings.iter_mut().skip_while(|it| !names_the_original(it)).filter(|it| !names_the_original(it)) {
        reject(std::slice::from_mut(later), ParseErrorKind::Contradiction, is_at_an_end);
    }
}

fn is_a_cut(intent: &Intent) -> bool {
    use Intent::*;
    matches!(intent, Highlight | Length(_) | LengthBy(_) | Shorts | Clip(_) | Command(AnyCommand::RemoveSources(_)))
        || matches!(intent, Keep(_) | Remove(_) | KeepWords(_) | RemoveWords(_) | KeepTopic(_) | RemoveTopic(_))
        || matches!(intent, KeepSeen(_) | RemoveSeen(_))
        || matches!(intent, Switch(self::Switch::Silences | self::Switch::Fillers | self::Switch::Retakes, true))
        || *intent == Transcript(self::Transcript::Apply)
}

fn is_another_file(intent: &Intent) -> bool {
    matches!(
        intent,
        Intent::Transcript(Transcript::Export)
            | Intent::Choose(Choice::Timeline(_) | Choice::Format(_) | Choice::Delivery(Delivery::File))
            | Intent::Choose(Choice::Preset(Preset::Audio | Preset::Podcast))
    )
}

fn reject(meanings: &mut [Intents], kind: ParseErrorKind, is_faulty: impl Fn(&Intent) -> bool) {
    for meaning in meanings.iter_mut().filter(|meaning| meaning.iter().flatten().any(&is_faulty)) {
        *meaning = Err(kind);
    }
}

fn errors(request: &str, clauses: &[Clause], meanings: &[Intents]) -> Vec<ParseError> {
    let mut found: Vec<(std::ops::Range<usize>, ParseErrorKind)> = Vec::new();
    for (clause, meaning) in clauses.iter().zip(meanings) {
        let Err(kind) = *meaning else { continue };
        match found.last_mut() {
            // Where we did not know the words, our split between them was a guess.
            Some((typed, ParseErrorKind::NotUnderstood))
                if kind == ParseErrorKind::NotUnderstood && typed.end >= clause.typed.start =>
            {
                typed.end = clause.typed.end;
            }
            _ => found.push((clause.typed.clone(), kind)),
        }
    }
    let error = |(typed, kind): (std::ops::Range<usize>, _)| ParseError {
        clause: request[typed.clone()].trim().to_owned(),
        typed,
        kind,
        ..ParseError::default()
    };
    found.into_iter().map(error).collect()
}
