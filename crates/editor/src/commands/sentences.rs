//! `list_sentences` and `strike_sentence`.

use clipwright_harness::Output;
use clipwright_media::speech::AsrQuality;
use clipwright_messages::message;
use clipwright_timeline::Timeline;
use clipwright_timeline::subtitles::Dialogue;
use clipwright_timeline::talk::{SequenceSpeech, SpokenSentence};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::removals::Removed;
use super::{Command, Context, Edit, Result, Stage};
use crate::reply::tenths;

/// Lists the sentences that the timeline says, from its subtitles or by listening. Changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListSentences {}

/// Cuts one sentence, and leaves a natural pause. Unlike a quote, it does not count elsewhere.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StrikeSentence {
    /// A second of the timeline at which it is being said.
    at: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Listed {
    pub(crate) sentences: Vec<SpokenSentence>,
}

#[derive(Serialize)]
pub(crate) struct Struck {
    removed: Vec<Removed>,
}

impl Command for ListSentences {
    const NAME: &'static str = "list_sentences";
    const TAKES_VIDEO: bool = true;
    const ONLY_READS: bool = true;
    const STAGE: Stage = Stage::Words;
    type Data = Listed;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Listed>> {
        let timeline = edit.timeline()?;
        let sentences = Listed::through(timeline, spoken_on(timeline, context)?);
        Ok(Output::new(format!("{} sentence(s).", sentences.len()), Listed { sentences }))
    }
}

impl Command for StrikeSentence {
    const NAME: &'static str = "strike_sentence";
    const IS_QUICK: bool = true;
    const STAGE: Stage = Stage::Words;
    type Data = Struck;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Struck>> {
        let timeline = edit.timeline()?;
        let ((index, at), first) = (timeline.find_time(self.at), timeline.next_removal_number());
        let cut = timeline.sequences[index].cut_of_sentence(&spoken_on(timeline, context)?[index], at);
        let cut = cut.ok_or_else(|| message!("sentence.none_there", at = tenths(self.at)))?;
        timeline.sequences[index].remove(&[cut], first);
        let removed = Removed::since(first, timeline);
        Ok(Output::new(Removed::summary(&removed), Struck { removed }))
    }
}

impl Listed {
    /// Each sequence's sentences, in the time of the whole timeline.
    pub(crate) fn through(
        timeline: &Timeline,
        each: impl IntoIterator<Item = Vec<SpokenSentence>>,
    ) -> Vec<SpokenSentence> {
        let starts = timeline.placed_sequences().map(|(at, _)| timeline.rate().time_of(at));
        let placed = each.into_iter().zip(starts).flat_map(|(own, start)| own.into_iter().map(move |it| (it, start)));
        placed.map(|(sentence, start)| SpokenSentence { span: sentence.span.shifted(start), ..sentence }).collect()
    }
}

/// For each sequence.
fn spoken_on(timeline: &Timeline, context: &Context) -> Result<Vec<Vec<SpokenSentence>>> {
    if timeline.first().subtitles().is_some() {
        return Ok(timeline.sequences.iter().map(|sequence| Dialogue::of(sequence).spoken()).collect());
    }
    let speech = context.speech(&timeline.stringout(), AsrQuality::Fine)?;
    Ok(timeline.sequences.iter().map(|sequence| SequenceSpeech::on(sequence, &speech).spoken()).collect())
}
