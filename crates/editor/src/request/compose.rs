//! Puts the clauses' wishes together, and finds those that cannot all be granted.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use clipwright_media::render::Preset;
use clipwright_timeline::AspectRatio;
use clipwright_timeline::subtitles::Delivery;

use super::clause::Clause;
use super::jobs::Wishes;
use super::subject::Choice;
use super::wish::{self, Switch, Wish};
use super::{Doubt, DoubtKind, Framing, Reading};
use crate::brief::Range;
use crate::wishes::Transcript;

/// `meanings` has one entry for each of `clauses`.
pub(super) fn reading(request: &str, clauses: &[Clause], mut meanings: Vec<Wishes>, framing: Framing) -> Reading {
    prefer_a_preview(&mut meanings);
    doubt_contradictions(&mut meanings);
    doubt_crossed_bounds(&mut meanings);
    doubt_unexplained(&mut meanings, &Wish::SomeCut, is_a_cut);
    doubt_unexplained(&mut meanings, &Wish::Switch(Switch::Render, false), is_another_file);
    doubt_needless_fit(&mut meanings, framing);
    let brief = wish::brief(&wishes(&meanings).collect::<Vec<_>>());
    Reading { brief, doubts: doubts(request, clauses, &meanings) }
}

fn wishes(meanings: &[Wishes]) -> impl Iterator<Item = &Wish> {
    meanings.iter().flatten().flatten()
}

/// A preview of a video for some platform is a preview, in that platform's shape.
fn prefer_a_preview(meanings: &mut [Wishes]) {
    const PREVIEW: Wish = Wish::Choose(Choice::Preset(Preset::Preview));
    if !wishes(meanings).any(|wish| *wish == PREVIEW) {
        return;
    }
    for wish in meanings.iter_mut().flatten().flatten() {
        match wish {
            Wish::Choose(Choice::Preset(Preset::Douyin)) => {
                *wish = Wish::Choose(Choice::AspectRatio(AspectRatio::Vertical)).usually()
            }
            Wish::Choose(Choice::Preset(Preset::Youtube | Preset::Bilibili)) => *wish = PREVIEW,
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
    Value(Discriminant<Wish>),
    Range(u64, Option<u64>),
    Speed(Option<(u64, Option<u64>)>),
    Words(String),
}

/// Each setting that a wish decides, with a wish that stands for its answer.
fn settings(wish: &Wish) -> Vec<(Setting, Wish)> {
    let bits = |range: Range| (range.start.to_bits(), range.end.map(f64::to_bits));
    let own = |setting| vec![(setting, wish.clone())];
    let value = (Setting::Value(discriminant(wish)), wish.clone());
    let cuts = (Setting::Cutting, Wish::Highlight);
    let music = (Setting::Switch(Switch::Music), Wish::Switch(Switch::Music, true));
    match wish {
        Wish::Highlight => vec![cuts],
        Wish::NoCut => own(Setting::Cutting),
        Wish::Length(_) => vec![cuts, value, (Setting::IsShorts, Wish::Highlight)],
        Wish::Montage => vec![(Setting::IsShorts, Wish::Highlight)],
        Wish::Shorts => own(Setting::IsShorts),
        Wish::Keep(range) | Wish::Remove(range) => own(Setting::Range(bits(*range).0, bits(*range).1)),
        Wish::KeepWords(words) | Wish::RemoveWords(words) | Wish::KeepTopic(words) | Wish::RemoveTopic(words) => {
            own(Setting::Words(words.clone()))
        }
        Wish::Switch(switch, _) => own(Setting::Switch(*switch)),
        Wish::OtherMusic => vec![music],
        Wish::Mood(_) => vec![music, value],
        Wish::Choose(Choice::Format(_) | Choice::Timeline(_)) => vec![],
        Wish::Choose(choice) => own(Setting::Choice(discriminant(choice))),
        Wish::Speed(speed) => own(Setting::Speed(speed.range.map(bits))),
        Wish::ShortsCount(_) | Wish::Shortest(_) | Wish::Longest(_) | Wish::Tracks(_) => vec![value],
        Wish::FadeIn(_) | Wish::FadeOut(_) | Wish::WatermarkText(_) | Wish::Transcript(_) => vec![value],
        Wish::Join | Wish::SomeCut | Wish::Usually(_) | Wish::Restore(_) | Wish::Term(_) | Wish::Clip(_) => vec![],
        Wish::Title(_) | Wish::NoTitles | Wish::LengthIsLimit | Wish::RemoveFill => vec![],
    }
}

fn doubt_contradictions(meanings: &mut [Wishes]) {
    // `None` marks a setting with two values.
    let mut values = HashMap::new();
    for (setting, value) in wishes(meanings).flat_map(settings) {
        values.entry(setting).or_insert_with(|| Some(value.clone())).take_if(|agreed| *agreed != value);
    }
    doubt(meanings, DoubtKind::Contradiction, |wish| {
        settings(wish).iter().any(|(setting, _)| values[setting].is_none())
    });
}

/// "At least a minute and under 30 seconds".
fn doubt_crossed_bounds(meanings: &mut [Wishes]) {
    let shortest = wishes(meanings).find_map(|wish| if let Wish::Shortest(bound) = wish { Some(*bound) } else { None });
    if wishes(meanings)
        .any(|wish| matches!((wish, shortest), (Wish::Longest(longest), Some(shortest)) if *longest < shortest))
    {
        doubt(meanings, DoubtKind::Contradiction, |wish| matches!(wish, Wish::Shortest(_) | Wish::Longest(_)));
    }
}

/// "Trim it and add subtitles" would come back untrimmed, and "no video" as nothing at all.
fn doubt_unexplained(meanings: &mut [Wishes], vague: &Wish, explains: fn(&Wish) -> bool) {
    let is_explained_in_a_doubt =
        meanings.iter().any(|meaning| meaning.as_ref().is_err_and(|kind| *kind != DoubtKind::NotUnderstood));
    let is_explained = wishes(meanings).any(|wish| explains(wish.stated()));
    if !is_explained_in_a_doubt && !is_explained {
        doubt(meanings, DoubtKind::NotUnderstood, |wish| wish == vague);
    }
}

/// A fit says how footage fills a frame of another shape. It neither blurs a background nor crops away the bars that
/// are in the footage.
fn doubt_needless_fit(meanings: &mut [Wishes], framing: Framing) {
    let reshapes = wishes(meanings).any(|wish| {
        matches!(wish.stated(), Wish::Shorts | Wish::Choose(Choice::AspectRatio(_) | Choice::Preset(Preset::Douyin)))
    });
    doubt(meanings, DoubtKind::NeedsShape, |wish| match wish.stated() {
        // A new shape would leave the footage's own bars in.
        Wish::RemoveFill => framing != Framing::Chosen,
        Wish::Choose(Choice::Fit(_)) => framing == Framing::Own && !reshapes,
        _ => false,
    });
}

fn is_a_cut(wish: &Wish) -> bool {
    use Wish::*;
    matches!(wish, Highlight | Length(_) | Keep(_) | Remove(_) | KeepWords(_) | RemoveWords(_) | Shorts | Clip(_))
        || matches!(wish, Switch(self::Switch::Silences | self::Switch::Fillers | self::Switch::Retakes, true))
        || matches!(wish, KeepTopic(_) | RemoveTopic(_))
        || *wish == Transcript(self::Transcript::Apply)
}

fn is_another_file(wish: &Wish) -> bool {
    matches!(
        wish,
        Wish::Transcript(Transcript::Export)
            | Wish::Choose(Choice::Timeline(_) | Choice::Format(_) | Choice::Delivery(Delivery::File))
            | Wish::Choose(Choice::Preset(Preset::Audio | Preset::Podcast))
    )
}

fn doubt(meanings: &mut [Wishes], kind: DoubtKind, is_doubtful: impl Fn(&Wish) -> bool) {
    for meaning in meanings.iter_mut().filter(|meaning| meaning.iter().flatten().any(&is_doubtful)) {
        *meaning = Err(kind);
    }
}

fn doubts(request: &str, clauses: &[Clause], meanings: &[Wishes]) -> Vec<Doubt> {
    let mut found: Vec<(std::ops::Range<usize>, DoubtKind)> = Vec::new();
    for (clause, meaning) in clauses.iter().zip(meanings) {
        let Err(kind) = *meaning else { continue };
        match found.last_mut() {
            // Where we did not know the words, our split between them was a guess.
            Some((typed, DoubtKind::NotUnderstood))
                if kind == DoubtKind::NotUnderstood && typed.end >= clause.typed.start =>
            {
                typed.end = clause.typed.end;
            }
            _ => found.push((clause.typed.clone(), kind)),
        }
    }
    found.into_iter().map(|(typed, kind)| Doubt { clause: request[typed].trim().to_owned(), kind }).collect()
}
