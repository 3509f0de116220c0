//! Changes of speed.

use std::ops::Range;

use crate::{Clip, Dissolve, Placed, Sequence};

impl Sequence {
    /// The clips with each stretch at its speed. Where two stretches overlap the later one holds.
    pub fn retimed(&self, stretches: &[(Range<i64>, f64)]) -> Vec<Clip> {
        let mut clips: Vec<Clip> = Vec::new();
        for Placed { clip, at } in self.placed() {
            let in_source = |frame: i64| clip.source_frame(frame.saturating_sub(at).clamp(0, clip.frames()));
            let own = stretches.iter().map(|(frames, speed)| (in_source(frames.start)..in_source(frames.end), *speed));
            let own: Vec<_> = own.collect();
            let inner = own
                .iter()
                .flat_map(|(frames, _)| [frames.start, frames.end])
                .map(|edge| edge.clamp(clip.start, clip.end));
            let mut edges: Vec<_> = inner.chain([clip.start, clip.end]).collect();
            edges.sort_unstable();
            edges.dedup();
            for (&start, &end) in edges.iter().zip(&edges[1..]) {
                let speed =
                    own.iter().rfind(|(frames, _)| frames.contains(&start)).map_or(clip.speed, |(_, speed)| *speed);
                let mut part = Clip { start, end, speed, ..clip.clone() };
                let entering = clip.dissolve.filter(|_| start == clip.start);
                part.dissolve =
                    entering.zip(clips.last()).and_then(|(dissolve, earlier)| refitted(dissolve, earlier, &part));
                clips.push(part);
            }
        }
        clips
    }
}

/// At another speed a dissolve would reach other frames beyond its clips than those that were found clean.
fn refitted(dissolve: Dissolve, earlier: &Clip, later: &Clip) -> Option<Dissolve> {
    let has_room = 2 * dissolve.before.max(dissolve.after) <= earlier.frames().min(later.frames());
    if has_room && earlier.speed == 1.0 && later.speed == 1.0 {
        return Some(dissolve);
    }
    let after = (dissolve.before + dissolve.after).min(later.frames() / 2);
    (after > 0).then_some(Dissolve { before: 0, after, holds: true })
}
