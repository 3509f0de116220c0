//! `list_sentences` and `strike_sentence`.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::speech::AsrQuality;
use clipwright_timeline::Timeline;
use clipwright_timeline::subtitles::Dialogue;
use clipwright_timeline::talk::{Spoken, Talk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::Fault;
use super::{Bench, Removed, Result, TimelineView, VideoTool};

/// Lists the sentences that the timeline says, from its subtitles or by listening. Changes nothing.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ListSentences {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
}

/// Cuts one sentence, and leaves a natural pause. Unlike a quote, it does not count elsewhere.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct StrikeSentence {
    /// A second of the timeline at which it is being said.
    at: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Listed {
    pub(crate) sentences: Vec<Spoken>,
}

#[derive(Serialize)]
pub(super) struct Struck {
    #[serde(flatten)]
    timeline: TimelineView,
    removed: Vec<Removed>,
}

impl VideoTool for ListSentences {
    const NAME: &'static str = "list_sentences";
    type Data = Listed;

    fn run(self, bench: &Bench) -> Result<Output<Listed>> {
        let edit = bench.edit(self.video_path)?;
        let sentences = spoken_on(&edit.timeline, bench)?;
        edit.output(format!("{} sentence(s).", sentences.len()), Listed { sentences })
    }
}

impl VideoTool for StrikeSentence {
    const NAME: &'static str = "strike_sentence";
    type Data = Struck;

    fn run(self, bench: &Bench) -> Result<Output<Struck>> {
        let (mut edit, at) = (bench.edit(None)?, self.at);
        let mut timeline = edit.timeline.clone();
        let cut = timeline.cut_of_sentence(&spoken_on(&timeline, bench)?, at).ok_or_else(|| {
            Fault::bad_input(format!("nothing is being said at {at:.1} s; list_sentences gives the times"))
        })?;
        let first = timeline.remove(&[cut]);
        let removed = Removed::since(first, &timeline);
        let timeline = edit.take_over(timeline)?;
        edit.output(Removed::summary(&removed, &timeline), Struck { timeline, removed })
    }
}

fn spoken_on(timeline: &Timeline, bench: &Bench) -> Result<Vec<Spoken>> {
    if timeline.subtitles.is_some() {
        return Ok(Dialogue::of(timeline).spoken());
    }
    let speech = bench.speech(&bench.sources(timeline)?, &timeline.heard(), AsrQuality::Fine)?;
    Ok(Talk::on(timeline, &speech).spoken())
}
