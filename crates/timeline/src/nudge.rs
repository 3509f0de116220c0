//! Moves a clip's edges by hand.

use crate::arrange::index_of;
use crate::{ArrangeError, Clip, Kind, Timeline};

/// Seconds.
const LONGEST_PHOTO: f64 = 60.0;

impl Timeline {
    /// Moves the edges of a clip by these seconds of its source, as far as that goes, and pins it.
    pub fn nudge(&mut self, number: i64, start: f64, end: f64) -> Result<(), ArrangeError> {
        let (index, rate) = (index_of(number, self.clips.len())?, self.format.rate);
        let old = self.clips[index].clone();
        let source = &self.sources[old.source];
        let last = if source.kind == Kind::Photo { rate.frame_at(LONGEST_PHOTO) } else { source.frames };
        let moved = |frame: i64, by: f64| frame.saturating_add(rate.frame_at(by)).clamp(0, last.max(old.end));
        let (start, end) = (moved(old.start, start), moved(old.end, end));
        if start >= end {
            return Err(ArrangeError::Emptied(number));
        }
        if (start, end) == (old.start, old.end) {
            return Err(ArrangeError::Unmoved(number));
        }
        self.clips[index] = Clip { start, end, is_pinned: true, ..old.clone() };
        // Restoring what the clip has taken back would show it twice.
        self.removals.retain(|it| it.clip.source != old.source || it.clip.end <= start || end <= it.clip.start);
        // The frames beyond a new edge have not been found clean, and may not exist.
        let holding = self.dissolved();
        for join in [(start != old.start).then_some(index), (end != old.end).then_some(index + 1)].into_iter().flatten()
        {
            if let Some(clip) = self.clips.get_mut(join) {
                clip.dissolve = clip.dissolve.and(holding[join].dissolve);
            }
        }
        self.drop_cramped_dissolves();
        Ok(())
    }
}
