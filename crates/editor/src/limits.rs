//! The limits of what a request can ask for. The tools' schemas hold the same ones, in their arguments' terms.

use clipwright_messages::{Message, message};
use clipwright_timeline::LONGEST_TEXT;

use crate::commands::{AddEffects, Commands, MakeMontage, SelectSegments, SelectShorts, Variant};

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

/// The error tells the first limit that the commands pass.
pub(crate) fn check(commands: &Commands) -> Result<(), Message> {
    let mut speed = 1.0;
    for effects in commands.iter().filter_map(AddEffects::of) {
        if let Some(past) = effects.speed.iter().find(|speed| !(SLOWEST..=f64::from(FASTEST)).contains(&speed.factor)) {
            return Err(message!("limit.speed", asked = rounded(past.factor), least = SLOWEST, most = FASTEST));
        }
        let titles = effects.titles.as_deref().unwrap_or_default();
        if titles
            .iter()
            .map(|title| &title.text)
            .chain(&effects.watermark_text)
            .any(|it| it.trim().chars().count() > LONGEST_TEXT)
        {
            return Err(message!("limit.text", most = LONGEST_TEXT));
        }
        if titles.len().max(effects.speed.len()) > MOST_EFFECTS {
            return Err(message!("limit.effects", most = MOST_EFFECTS));
        }
        speed = effects.speed.iter().rfind(|speed| speed.is_overall()).map_or(speed, |speed| speed.factor);
    }
    commands.get::<SelectShorts>().map(check_shorts).transpose()?;
    let montage = commands.get::<MakeMontage>().and_then(|montage| montage.duration);
    // The limits are those of the footage that is played.
    let [shortest, longest] = [f64::from(SHORTEST_CUT) / speed.min(1.0), f64::from(LONGEST_MONTAGE) / speed.max(1.0)];
    match montage.or(commands.get::<SelectSegments>().and_then(|highlight| highlight.duration)) {
        Some(length) if length < shortest => {
            Err(message!("limit.shortest", asked = duration(length), limit = duration(shortest)))
        }
        Some(length) if montage.is_some() && length > longest => {
            Err(message!("limit.montage", asked = duration(length), limit = duration(longest)))
        }
        _ => Ok(()),
    }
}

fn check_shorts(SelectShorts { count, shortest, longest }: &SelectShorts) -> Result<(), Message> {
    if let Some(asked) = count.filter(|count| !(1..=MOST_SHORTS).contains(count)) {
        return Err(message!("limit.shorts", asked, most = MOST_SHORTS));
    }
    let is_past = |seconds: &f64, least: u32| !(f64::from(least)..=f64::from(LONGEST_SHORT)).contains(seconds);
    let past = longest.filter(|it| is_past(it, SHORTEST_SHORT)).or(shortest.filter(|it| is_past(it, SHORTEST_CUT)));
    let Some(asked) = past else { return Ok(()) };
    let [asked, least, most] = [asked, SHORTEST_SHORT.into(), LONGEST_SHORT.into()].map(duration);
    Err(message!("limit.short", asked, least, most))
}

/// In the largest unit that it is a whole number of, or else in seconds.
fn duration(seconds: f64) -> Message {
    let units = [("duration.hours", 3600.0), ("duration.minutes", 60.0)];
    let whole = units.into_iter().find(|(_, unit)| seconds >= *unit && seconds % unit == 0.0);
    let (id, unit) = whole.unwrap_or(("duration.seconds", 1.0));
    Message::new(id).with("count", rounded(seconds / unit))
}

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}
