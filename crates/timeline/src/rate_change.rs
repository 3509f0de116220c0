//! The same cut at another frame rate.

use crate::{Clip, Dissolve, Format, Rate, Sequence};

impl Sequence {
    /// Each cut moves to the nearest frame of the new rate, so rounding does not add up and cuts stay on their beats.
    /// A clip too short for one frame is left out.
    pub fn at_rate(&self, rate: Rate) -> Self {
        let old = self.format.rate;
        let nearest = |frames: i64| rate.frame_at(old.time_of(frames));
        let within = |frames: i64| (old.time_of(frames) * rate.per_second()) as i64;
        let (mut clips, mut reached) = (Vec::<Clip>::new(), 0);
        let mut previous: Option<&Clip> = None;
        for placed in self.placed() {
            let clip = placed.clip;
            // Where the source runs on, it must not skip or repeat a frame.
            let runs_on = previous.zip(clips.last()).filter(|(previous, _)| previous.runs_into(clip));
            let start = runs_on.map_or(nearest(clip.start), |(_, converted)| converted.end);
            let frames = nearest(placed.at + clip.frames()) - reached;
            let used = (frames as f64 * clip.speed).round() as i64;
            if used <= 0 && !clips.is_empty() {
                continue;
            }
            let dissolve =
                clip.dissolve.map(|it| Dissolve { before: within(it.before), after: within(it.after), ..it });
            let dissolve = dissolve.filter(|it| it.before + it.after > 0);
            let converted = Clip { start, end: start + used.max(1), dissolve, ..clip.clone() };
            reached += converted.frames();
            previous = Some(clip);
            clips.push(converted);
        }
        let mut converted =
            Self { format: Format { rate, ..self.format }, clips, removals: Vec::new(), ..self.clone() };
        converted.native_format.rate = rate;
        converted.sources_mut().iter_mut().for_each(|source| source.frames = nearest(source.frames).max(1));
        converted.follow_anchors(|footage| {
            footage.frames =
                nearest(footage.frames.start)..nearest(footage.frames.end).max(nearest(footage.frames.start) + 1);
            true
        });
        converted
    }
}

#[test]
fn many_cuts_keep_their_times_and_a_source_that_runs_on_still_does() {
    let format = Format { width: 64, height: 36, rate: Rate::new(240, 1) };
    let mut fast = Sequence::of(format, vec![crate::Source { frames: 240_000, ..Default::default() }]);
    fast.clips = (0..300).map(|index| Clip::new(0, index * 700 + 1..index * 700 + 122)).collect();
    fast.clips.extend([Clip::new(0, 3..125), Clip::new(0, 125..250), Clip { speed: 0.25, ..Clip::new(0, 0..480) }]);
    let slow = fast.at_rate(Rate::new(60, 1));
    for (was, now) in fast.placed().zip(slow.placed()) {
        assert!(
            (was.at - 4 * now.at).abs() <= 2 && (was.clip.start - 4 * now.clip.start).abs() <= 6,
            "{was:?} {now:?}"
        );
    }
    assert_eq!((slow.clips.len(), slow.runs().len(), slow.clips[302].frames()), (303, 302, 480));
}
