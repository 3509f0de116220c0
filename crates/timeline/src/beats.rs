//! Moves the cuts of a sequence onto the beats of other music.

use std::ops::Range;

use crate::{Clip, Kind, Sequence};

impl Sequence {
    /// Every clip keeps its place and its moment, and the whole keeps its length as nearly as it can. `usable_frames` gives the
    /// frames of its source that a video clip may use. A pinned clip stays as it is, and the next cut is on a beat again.
    pub fn cut_to_beats(&mut self, bpm: f64, usable_frames: impl Fn(&Clip) -> Range<i64>) {
        let beat = 60.0 / bpm * self.format.rate.per_second();
        let frame_of = |beats: f64| (beats * beat).round() as i64;
        let (mut old_end, mut reached) = (0, 0);
        for index in 0..self.clips.len() {
            let clip = &self.clips[index];
            old_end += clip.frames();
            let is_photo = self.sources[clip.source].kind == Kind::Photo;
            let room = if is_photo { 0..self.last_frame_of(clip.source).max(clip.end) } else { usable_frames(clip) };
            let latest = reached + ((room.end - room.start) as f64 / clip.speed) as i64;
            let earliest_beat = (reached as f64 / beat + 0.5).ceil();
            let nearest_beat = (old_end as f64 / beat).round().min(((latest as f64 + 0.49) / beat).floor());
            let end = match index + 1 == self.clips.len() {
                true => old_end.max(frame_of(earliest_beat)),
                false => frame_of(nearest_beat.max(earliest_beat)),
            };
            if !clip.is_pinned {
                let used = (((end.min(latest) - reached) as f64 * clip.speed).round() as i64).max(1);
                let start = clip.start.min(room.end - used).max(room.start);
                self.trim_clip(index, start..start + used);
            }
            reached += self.clips[index].frames();
        }
    }
}
