//! The small corrections that someone makes on seeing the cut: `nudge_clip`, `mend_subtitle` and `revert_timeline`.

use clipwright_harness::Output;
use clipwright_media::render::Text;
use clipwright_timeline::subtitles::Dialogue;
use clipwright_timeline::{Operation, Timeline};
use schemars::JsonSchema;
use serde::Deserialize;

use super::bench::{Edit, Fault};
use super::{Bench, Result, Subtitled, TimelineView, VideoTool, subtitles, subtitles_speech};

/// Characters.
const LONGEST_CUE: usize = 500;

/// Moves a clip's start or end within its source, and pins it: select_segments and make_montage then keep it as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NudgeClip {
    /// Counted from 1, or back from -1.
    clip: i64,
    /// Seconds later; negative is earlier.
    #[serde(default)]
    #[schemars(range(min = -21600, max = 21600))]
    start_by: f64,
    /// Seconds later; negative is earlier.
    #[serde(default)]
    #[schemars(range(min = -21600, max = 21600))]
    end_by: f64,
}

/// Replaces the text of one subtitle. It stays so through later edits.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MendSubtitle {
    /// A second of the timeline at which it is up.
    at: f64,
    /// For a subtitle in two languages, a line for each.
    text: String,
}

/// Makes the timeline what it was at an earlier revision.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RevertTimeline {
    /// How many of the session's operations had been made by then.
    revision: usize,
}

impl VideoTool for NudgeClip {
    const NAME: &'static str = "nudge_clip";
    type Data = TimelineView;

    fn run(self, bench: &Bench) -> Result<Output<TimelineView>> {
        let mut edit = bench.edit(None)?;
        let mut timeline = edit.timeline.clone();
        timeline.nudge(self.clip, self.start_by, self.end_by)?;
        let view = edit.take_over(timeline)?;
        edit.subtitle_new_footage(bench)?;
        edit.output(view.summary(), view)
    }
}

impl VideoTool for MendSubtitle {
    const NAME: &'static str = "mend_subtitle";
    type Data = Subtitled;

    fn run(self, bench: &Bench) -> Result<Output<Subtitled>> {
        if !self.text.contains(char::is_alphanumeric) || self.text.chars().count() > LONGEST_CUE {
            return Err(Fault::bad_input(format!("a subtitle needs a word, and at most {LONGEST_CUE} characters")));
        }
        let (mut edit, at) = (bench.edit(None)?, self.at);
        let cue = Text::of(&edit.timeline)?.cues.into_iter().find(|cue| cue.span.contains(at));
        let (cue, mut captions) = cue
            .zip(edit.timeline.subtitles.clone())
            .ok_or_else(|| Fault::bad_input(format!("no subtitle is up at {at:.1} s; name a time at which one is")))?;
        let mends = Dialogue::of(&edit.timeline).mends(&cue, &self.text, &edit.timeline);
        let lacks_a_line = || Fault::bad_input("this subtitle is in two languages; give one line for each");
        captions.mends.extend(mends.ok_or_else(lacks_a_line)?);
        edit.apply(Operation::SetSubtitles(captions));
        subtitles::report(&edit)
    }
}

impl VideoTool for RevertTimeline {
    const NAME: &'static str = "revert_timeline";
    type Data = TimelineView;

    fn run(self, bench: &Bench) -> Result<Output<TimelineView>> {
        let (mut edit, operations, revision) = (bench.edit(None)?, bench.context.operations(), self.revision);
        let earlier = operations.get(..revision).and_then(super::bench::timeline_after).ok_or_else(|| {
            Fault::bad_input(format!("there is no timeline at revision {revision}; the latest is {}", operations.len()))
        })?;
        let Timeline { format, sources, clips, subtitles, music, fit, effects, sound, removals, spare } = earlier;
        for operation in [
            Operation::SetFrame { format, fit },
            Operation::SetSources { sources },
            Operation::SetClips { clips },
            Operation::SetRemovals { removals },
            Operation::SetSpare { spare },
            Operation::SetEffects { effects },
            Operation::SetSound { sound },
            subtitles.map_or(Operation::RemoveSubtitles, Operation::SetSubtitles),
            music.map_or(Operation::RemoveMusic, |music| Operation::SetMusic { music }),
        ] {
            edit.apply(operation);
        }
        let view = TimelineView::of(&edit.timeline);
        edit.output(view.summary(), view)
    }
}

impl Edit {
    /// Where the timeline has subtitles, they come to cover footage that this call put on it.
    pub(super) fn subtitle_new_footage(&mut self, bench: &Bench) -> Result<()> {
        let Some(mut captions) = self.timeline.subtitles.clone() else { return Ok(()) };
        subtitles_speech::update(bench, &self.timeline, &[], &mut captions)?;
        if self.timeline.subtitles.as_ref() != Some(&captions) {
            self.apply(Operation::SetSubtitles(captions));
        }
        Ok(())
    }
}
