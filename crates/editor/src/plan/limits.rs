//! The limits of what a request can ask for. The tools' schemas hold the same ones, in their arguments' terms.

use clipwright_timeline::LONGEST_TEXT;

use crate::Brief;
use crate::wishes::Shorts;
use crate::wording::Wording;

pub(crate) const SLOWEST: f64 = 0.1;
pub(crate) const FASTEST: u32 = 100;
/// Of titles, and of changes of speed.
pub(crate) const MOST_EFFECTS: usize = 100;
pub(crate) const MOST_SHORTS: usize = 50;
/// Seconds.
pub(crate) const SHORTEST_CUT: u32 = 1;
pub(crate) const LONGEST_MONTAGE: u32 = 6 * 3600;
pub(crate) const SHORTEST_SHORT: u32 = 2;
pub(crate) const LONGEST_SHORT: u32 = 15 * 60;

/// The error tells the first limit that the brief passes, in the request's language.
pub(super) fn check(brief: &Brief, makes_a_montage: bool) -> Result<(), String> {
    let (wording, effects) = (Wording::of(brief.language), &brief.effects);
    let mut factors = effects.speed.iter().map(|speed| speed.factor);
    if let Some(factor) = factors.find(|factor| !(SLOWEST..=f64::from(FASTEST)).contains(factor)) {
        return Err(wording.say("limit.speed", &[("asked", &rounded(factor)), ("least", &SLOWEST), ("most", &FASTEST)]));
    }
    let titles = effects.titles.as_deref().unwrap_or_default();
    let mut texts = titles.iter().map(|title| &title.text).chain(&effects.watermark_text);
    if texts.any(|text| text.trim().chars().count() > LONGEST_TEXT) {
        return Err(wording.say("limit.text", &[("most", &LONGEST_TEXT)]));
    }
    if titles.len().max(effects.speed.len()) > MOST_EFFECTS {
        return Err(wording.say("limit.effects", &[("most", &MOST_EFFECTS)]));
    }
    if let Some(shorts) = brief.shorts {
        return check_shorts(shorts, wording);
    }
    let Some(length) = brief.length else { return Ok(()) };
    // Moments are chosen before the speed changes, so the limits are those of the footage that is played.
    let bound = |key: &str, seconds: u32| {
        let limit = duration(f64::from(seconds) / brief.overall_speed().unwrap_or(1.0), wording);
        Err(wording.say(key, &[("asked", &duration(length, wording)), ("limit", &limit)]))
    };
    match length * brief.overall_speed().unwrap_or(1.0) {
        seconds if seconds < f64::from(SHORTEST_CUT) => bound("limit.shortest", SHORTEST_CUT),
        seconds if makes_a_montage && seconds > f64::from(LONGEST_MONTAGE) => bound("limit.montage", LONGEST_MONTAGE),
        _ => Ok(()),
    }
}

fn check_shorts(Shorts { count, shortest, longest }: Shorts, wording: &Wording) -> Result<(), String> {
    if let Some(count) = count.filter(|count| !(1..=MOST_SHORTS).contains(count)) {
        return Err(wording.say("limit.shorts", &[("asked", &count), ("most", &MOST_SHORTS)]));
    }
    let is_past = |seconds: &f64, least: u32| !(f64::from(least)..=f64::from(LONGEST_SHORT)).contains(seconds);
    let past = longest.filter(|it| is_past(it, SHORTEST_SHORT)).or(shortest.filter(|it| is_past(it, SHORTEST_CUT)));
    let Some(asked) = past else { return Ok(()) };
    let [asked, least, most] = [asked, SHORTEST_SHORT.into(), LONGEST_SHORT.into()].map(|it| duration(it, wording));
    Err(wording.say("limit.short", &[("asked", &asked), ("least", &least), ("most", &most)]))
}

/// In the largest unit that it is a whole number of, or else in seconds.
fn duration(seconds: f64, wording: &Wording) -> String {
    let units = [("duration.hours", 3600.0), ("duration.minutes", 60.0)];
    let whole = units.into_iter().find(|(_, unit)| seconds >= *unit && seconds % unit == 0.0);
    let (key, unit) = whole.unwrap_or(("duration.seconds", 1.0));
    wording.say(key, &[("count", &rounded(seconds / unit))])
}

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}
