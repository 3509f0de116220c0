//! Whom the frame shows at each moment of a shot.

use super::evidence::Extent;
use super::{Detection, Track, Window, around};
use crate::Span;

/// Seconds for which a face counts as there before it is first seen and after it is last seen.
const LINGER: f64 = 1.2;
/// Seconds for which that holds of someone who was seen beside a face that is still there: people who talk to each
/// other turn into profile, where the detector misses them.
const PARTNER_LINGER: f64 = 20.0;
/// A face under this share of the height of the largest is in the background.
const BACKGROUND: f64 = 0.5;
/// One face may be this much larger than the crop, which then loses its ears.
const TIGHTEST: f64 = 1.1;
/// Seconds on either side over which mouths are compared.
const MOUTH_REACH: f64 = 0.7;
/// The speaker's mouth moves at least this much, and this many times as much as any other.
const SPEAKING: f64 = 0.04;
const LEAD: f64 = 2.0;

/// What a change of choice costs, and what each detection costs under a choice that is not the best for it. So a word
/// thrown in gets no cut, and a pause changes nothing.
const CHANGE: u64 = 400;
const NEEDLESS: u64 = 40;
const DOUBTFUL: u64 = 70;
const WRONG: u64 = 150;
const CUT_OFF: u64 = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    /// Every face that there is, in one crop.
    Everyone,
    Whole,
    /// The face of this track.
    Only(usize),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Moment {
    pub(super) at: f64,
    pub(super) choice: Choice,
    /// How many faces are there.
    pub(super) faces: usize,
    /// The faces that were chosen.
    pub(super) shown: Option<Extent>,
}

/// The faces at one moment.
struct VisibleFaces {
    faces: Vec<(usize, Extent)>,
    talk: Speaking,
}

#[derive(Clone, Copy, PartialEq)]
enum Speaking {
    Silence,
    By(usize),
    Unclear,
}

/// The cheapest run of choices that ends in this one.
#[derive(Clone, Copy)]
struct Step {
    choice: Choice,
    total: u64,
    after: Option<Choice>,
}

impl Moment {
    /// Whether the crop can go on to `next` without a jump.
    pub(super) fn leads_to(&self, next: &Self, window: Window) -> bool {
        let is_other_face = |(now, next): (Extent, Extent)| {
            now.shared(next).size() < 0.0 && (now.middle() - next.middle()).abs() > window.share / 2.0
        };
        match (self.choice, next.choice) {
            (Choice::Whole, Choice::Whole) => true,
            (Choice::Whole, _) | (_, Choice::Whole) => false,
            (Choice::Only(now), Choice::Only(next)) => now == next,
            _ => !self.shown.zip(next.shown).is_some_and(is_other_face),
        }
    }
}

/// One for each detection.
pub(super) fn moments(detections: &[Detection], tracks: &[Track], voice: &[Span], window: Window) -> Vec<Moment> {
    let (mut coming, mut near) = (tracks.iter().enumerate().peekable(), Vec::new());
    let cast = |&Detection { at, .. }: &Detection| {
        near.extend(std::iter::from_fn(|| coming.next_if(|(_, track)| track.span().start <= at + PARTNER_LINGER)));
        near.retain(|(_, track)| at <= track.span().end + PARTNER_LINGER);
        VisibleFaces::at(at, &present(at, &near), voice, window)
    };
    let casts: Vec<_> = detections.iter().map(cast).collect();
    let moment = |((detection, cast), choice): ((&Detection, &VisibleFaces), Choice)| Moment {
        at: detection.at,
        choice,
        faces: cast.faces.len(),
        shown: cast.shown(choice),
    };
    detections.iter().zip(&casts).zip(cheapest(&casts, window)).map(moment).collect()
}

/// The tracks among `near` whose faces are there at `time`, seen or not.
fn present<'a>(time: f64, near: &[(usize, &'a Track)]) -> Vec<(usize, &'a Track)> {
    let is_within = |track: &Track, seconds: f64| track.span().padded(seconds).contains(time);
    let is_anyone_seen = near.iter().any(|(_, track)| is_within(track, Detection::STEP));
    let is_there = |(index, track): &(usize, &Track)| {
        let partners = near.iter().filter(|(other, partner)| other != index && is_within(partner, LINGER));
        let together = partners.map(|(_, partner)| partner.span().overlap(track.span())).fold(0.0, f64::max);
        // Where one track ends as another begins, it is more often one person who moved than two.
        let lingers = is_within(track, LINGER) && (!is_anyone_seen || together > 0.0);
        is_within(track, Detection::STEP) || lingers || together > LINGER
    };
    near.iter().copied().filter(is_there).collect()
}

impl VisibleFaces {
    fn at(time: f64, tracks: &[(usize, &Track)], voice: &[Span], window: Window) -> Self {
        let mut faces: Vec<_> = tracks.iter().map(|track| (track, track.1.region_at(time))).collect();
        let largest = faces.iter().map(|(_, region)| region.height).fold(0.0, f64::max);
        faces.retain(|(_, region)| region.height >= largest * BACKGROUND);

        let now = around(time, Detection::STEP);
        let next_voice = voice.get(voice.partition_point(|span| span.end <= now.start));
        let mut mouths: Vec<_> =
            faces.iter().map(|((index, track), _)| (track.mouth_near(time, MOUTH_REACH), *index)).collect();
        mouths.sort_by(|a, b| b.0.total_cmp(&a.0));
        let talk = match mouths[..] {
            _ if next_voice.is_none_or(|span| span.start >= now.end) => Speaking::Silence,
            [(most, track), (next, _), ..] if most >= SPEAKING.max(next * LEAD) => Speaking::By(track),
            _ => Speaking::Unclear,
        };
        Self {
            faces: faces.into_iter().map(|((index, _), region)| (*index, region.along(window.axis))).collect(),
            talk,
        }
    }

    fn shown(&self, choice: Choice) -> Option<Extent> {
        let chosen =
            self.faces.iter().filter(|(track, _)| choice == Choice::Everyone || choice == Choice::Only(*track));
        chosen.map(|(_, extent)| *extent).reduce(Extent::joined)
    }

    fn cost(&self, choice: Choice, window: Window) -> u64 {
        let fits = |choice| {
            let room = if choice == Choice::Everyone && self.faces.len() > 1 { 1.0 } else { TIGHTEST };
            self.shown(choice).is_some_and(|extent| extent.size() <= window.share * room)
        };
        let is_simple = self.faces.is_empty() || fits(Choice::Everyone);
        match (choice, self.talk) {
            (Choice::Everyone, _) if is_simple => 0,
            (Choice::Whole, _) if is_simple => NEEDLESS,
            (Choice::Whole, Speaking::By(track)) if fits(Choice::Only(track)) => DOUBTFUL,
            (Choice::Whole, _) => 0,
            _ if !fits(choice) => CUT_OFF,
            _ if self.faces.len() == 1 => 1,
            _ if is_simple => NEEDLESS,
            (_, Speaking::By(track)) if choice == Choice::Only(track) => 0,
            (_, Speaking::By(_)) => WRONG,
            (_, Speaking::Unclear) => NEEDLESS,
            // Just enough that a long silence brings everyone back.
            (_, Speaking::Silence) => 10,
        }
    }
}

/// The choice for each moment that costs least in all, changes included. Each change comes as late as it can.
fn cheapest(casts: &[VisibleFaces], window: Window) -> Vec<Choice> {
    let best = |ways: &[Step]| ways.iter().copied().min_by_key(|way| way.total);
    let mut all: Vec<Vec<Step>> = Vec::with_capacity(casts.len());
    for cast in casts {
        let earlier = all.last().map_or(&[][..], Vec::as_slice);
        let way = |choice: Choice| {
            let changing = best(earlier).map(|way| Step { total: way.total + CHANGE, ..way });
            let staying = earlier.iter().copied().find(|way| way.choice == choice);
            let from = changing.into_iter().chain(staying).min_by_key(|way| way.total);
            let total = from.map_or(0, |way| way.total) + cast.cost(choice, window);
            Step { choice, total, after: from.map(|way| way.choice) }
        };
        let singles = cast.faces.iter().map(|(track, _)| Choice::Only(*track));
        all.push([Choice::Everyone, Choice::Whole].into_iter().chain(singles).map(way).collect());
    }
    let (mut chosen, mut wanted) = (Vec::with_capacity(casts.len()), None);
    for ways in all.iter().rev() {
        let way = ways.iter().copied().find(|way| Some(way.choice) == wanted).or_else(|| best(ways));
        chosen.extend(way.map(|way| way.choice));
        wanted = way.and_then(|way| way.after);
    }
    chosen.reverse();
    chosen
}
