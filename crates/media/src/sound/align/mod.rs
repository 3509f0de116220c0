//! Finds which files were recorded at the same time, by their sound.
//!
//! The rise and fall of two recordings suggests where one lies in the other. Their waves must then agree there, all
//! through the time that they share: two takes have other waves, and a jingle is only a part.

mod envelope;
mod lag;
mod multicam;
mod timeline;

use clipwright_messages::message;
use clipwright_timeline::Span;
use rayon::prelude::*;
use realfft::RealFftPlanner;

use self::envelope::BandEnvelope;
pub use self::multicam::SyncGroup;
pub use self::timeline::{Pairing, each_alone, pairings, synced_timeline};
use crate::{Job, Media, MediaEngine, Result};

/// Each file is compared with this many of the longest, and as many of those just longer than itself.
const CANDIDATES: usize = 8;
/// Recordings must share this many seconds, or half of the shorter one.
const ENOUGH_SHARED_SECONDS: f64 = 20.0;

/// How hard to look for simultaneous recordings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// The files may well be unrelated: short ones are skipped, and only a clear correlation is followed up.
    Opportunistic,
    /// The user says that they belong together.
    Thorough,
}

/// Where one recording's seconds lie on another's clock.
#[derive(Debug, Clone, Copy, PartialEq)]
struct ClockMap {
    offset: f64,
    stretch: f64,
}

impl MediaEngine {
    /// Each group of two or more simultaneous recordings among `files`, with the cameras that show it.
    pub fn align(&self, files: &[Media], search: Search, job: &Job) -> Result<Vec<SyncGroup>> {
        let shortest = if search == Search::Thorough { 2.0 } else { 8.0 };
        let mut order: Vec<_> =
            (0..files.len()).filter(|file| files[*file].has_sound() && files[*file].duration >= shortest).collect();
        order.sort_by(|a, b| files[*b].duration.total_cmp(&files[*a].duration));
        if order.len() < 2 {
            return Ok(Vec::new());
        }
        let envelopes: Vec<_> =
            order.par_iter().map(|file| self.envelope(&files[*file], job)).collect::<Result<_>>()?;
        // Each recording has a group, and a place on that group's clock.
        let mut places: Vec<_> = (0..order.len()).map(|group| (group, ClockMap::IDENTITY)).collect();
        let mut planner = RealFftPlanner::new();
        for b in 1..order.len() {
            job.check_cancelled()?;
            job.report(message!("stage.aligning"), b as f64, order.len() as f64);
            for a in (0..b).filter(|a| *a < CANDIDATES || b - a <= CANDIDATES) {
                let ((group, a_clock), (joining, b_clock)) = (places[a], places[b]);
                let pair = [a, b].map(|rank| (&files[order[rank]], &envelopes[rank]));
                // A file that is named twice is wanted twice.
                if group == joining || pair[0].0.input.path == pair[1].0.input.path {
                    continue;
                }
                let Some(link) = self.link(pair, search, &mut planner, job)? else { continue };
                let change = a_clock.of(link).of(b_clock.inverse());
                for place in places.iter_mut().filter(|(group, _)| *group == joining) {
                    *place = (group, change.of(place.1));
                }
            }
        }
        let mut members: Vec<_> = places.into_iter().zip(order).collect();
        members.sort_by_key(|((group, _), file)| (*group, *file));
        let groups = members.chunk_by(|a, b| a.0.0 == b.0.0).filter(|group| group.len() > 1);
        groups
            .map(|group| self.choose_angles(files, group.iter().map(|((_, clock), file)| (*file, *clock)), job))
            .collect()
    }

    /// The second recording on the clock of the first, if they are simultaneous.
    fn link(
        &self,
        pair: [(&Media, &BandEnvelope); 2],
        search: Search,
        planner: &mut RealFftPlanner<f32>,
        job: &Job,
    ) -> Result<Option<ClockMap>> {
        let [(longer, a), (shorter, b)] = pair;
        let least_shared = ENOUGH_SHARED_SECONDS.min(shorter.duration / 2.0);
        let guess = a.find(b, least_shared, planner).filter(|guess| guess.is_clear || search == Search::Thorough);
        let Some(guess) = guess else { return Ok(None) };
        let readers = [lag::reader(self, longer, job)?, lag::reader(self, shorter, job)?];
        lag::measure(readers, [a, b], guess.offset, least_shared, planner)
    }
}

impl ClockMap {
    const IDENTITY: Self = Self { offset: 0.0, stretch: 1.0 };

    fn time(self, own: f64) -> f64 {
        self.offset + self.stretch * own
    }

    fn span(self, own: Span) -> Span {
        Span::new(self.time(own.start), self.time(own.end))
    }

    /// The composition that applies `inner` first, and then this map.
    fn of(self, inner: Self) -> Self {
        Self { offset: self.time(inner.offset), stretch: self.stretch * inner.stretch }
    }

    fn inverse(self) -> Self {
        Self { offset: -self.offset / self.stretch, stretch: 1.0 / self.stretch }
    }
}
