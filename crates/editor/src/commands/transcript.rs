//! `export_transcript` and `apply_transcript`: editing in a text editor.

use std::path::PathBuf;

use clipwright_harness::{Artifact, Output};
use clipwright_media::Error;
use clipwright_media::speech::AsrQuality;
use clipwright_messages::{Message, message};
use clipwright_timeline::talk::{EditedTranscript, Ignored, SequenceSpeech};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::removals::Removed;
use super::transcribe::{read_text, spoken_language};
use super::{Command, Context, Edit, Reply, Result, Stage};
use crate::inputs::has_extension;
use crate::reply::quote;

/// Writes what the timeline says to a text file, one sentence a line, for the user to edit. Changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExportTranscript {}

/// Cuts the lines and words that were deleted from an exported transcript, and follows lines that were moved.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ApplyTranscript {
    pub(crate) transcript_path: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Transcribed {
    /// Empty if nobody speaks.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) lines: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Revised {
    pub(crate) removed: Vec<Removed>,
    pub(crate) is_reordered: bool,
    pub(crate) ignored: Vec<Ignored>,
}

impl Command for ExportTranscript {
    const NAME: &'static str = "export_transcript";
    const TAKES_VIDEO: bool = true;
    const ONLY_READS: bool = true;
    const STAGE: Stage = Stage::Export;
    type Data = Transcribed;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Transcribed>> {
        let (destination, session) = (context.destination()?, context.call.folder());
        let is_named = has_extension(&destination.video, &["txt"]);
        let path = if is_named { destination.video.clone() } else { destination.beside("transcript.txt") };
        let all = edit.timeline()?.stringout();
        let publisher = context.publisher(destination, "published-transcript.json");
        publisher.prepare(&[&path])?;
        let (text, lines) = SequenceSpeech::on(&all, &context.speech(&all, AsrQuality::Fine)?).transcript(&all.heard());
        if lines == 0 {
            return Ok(Output::new(
                "Nobody speaks, so there is no transcript.",
                Transcribed { files: Vec::new(), lines },
            ));
        }
        let work = tempfile::tempdir_in(session).map_err(Error::at(session))?;
        let written = work.path().join("transcript.txt");
        // Without the byte order mark, Word and older Notepads take UTF-8 for the local code page.
        std::fs::write(&written, format!("\u{feff}{text}")).map_err(Error::at(&written))?;
        publisher.publish(&[(written, &path)], &context.job)?;
        let content = format!("Wrote {} ({lines} line(s)).", path.display());
        let artifacts = vec![Artifact { kind: "transcript".to_owned(), path: path.clone() }];
        Ok(Output { artifacts, ..Output::new(content, Transcribed { files: vec![path], lines }) })
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let Transcribed { files, lines } = Transcribed::deserialize(data)?;
        reply.say(if lines == 0 { message!("transcript.no_speech") } else { message!("transcript", count = lines) });
        reply.files.extend(files);
        Ok(())
    }
}

impl Command for ApplyTranscript {
    const NAME: &'static str = "apply_transcript";
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Words;
    type Data = Revised;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Revised>> {
        let (path, timeline) = (&context.input(&self.transcript_path)?.path, edit.timeline()?);
        let (all, refuse) = (timeline.stringout(), |why| message!("file.refused", path, why));
        let transcript = EditedTranscript::parse(&read_text(context, spoken_language(timeline).as_deref(), path)?)
            .map_err(refuse)?;
        let sources =
            transcript.sources_on(&all).map_err(|it| refuse(message!("transcript.other_footage", name = &it.name)))?;
        let speech = context.speech_in(&context.sources(&all)?, &transcript.heard(&all, &sources), AsrQuality::Fine)?;
        let (first, is_one_video) = (timeline.next_removal_number(), timeline.sequences.len() == 1);
        let applied = SequenceSpeech::on(&all, &speech).apply(&transcript, &sources, first, is_one_video);
        // With its headings deleted, only its words can tell.
        if transcript.headings.is_empty() && applied.recognised <= applied.ignored.len() {
            return Err(refuse(message!("transcript.no_match")).into());
        }
        if is_one_video {
            timeline.sequences = vec![applied.sequence];
        } else {
            for index in 0..timeline.sequences.len() {
                let (talk, next) =
                    (SequenceSpeech::on(&timeline.sequences[index], &speech), timeline.next_removal_number());
                timeline.sequences[index] = talk.apply(&transcript, &sources, next, false).sequence;
            }
        }
        let revised = Revised {
            removed: Removed::since(first, timeline),
            is_reordered: applied.is_reordered,
            ignored: applied.ignored,
        };
        let notes = revised.notes().into_iter().map(|note| format!(" {note}"));
        Ok(Output::new(Removed::summary(&revised.removed) + &notes.collect::<String>(), revised))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let revised = Revised::deserialize(data)?;
        revised.notes().into_iter().for_each(|note| reply.say(note));
        Removed::tell(&revised.removed, reply);
        Ok(())
    }
}

impl Revised {
    fn notes(&self) -> Vec<Message> {
        let order = match (self.is_reordered, self.removed.is_empty()) {
            (true, _) => Some(message!("transcript.reordered")),
            (false, is_unchanged) => is_unchanged.then(|| message!("transcript.unchanged")),
        };
        let ignored =
            |it: &Ignored| Message::of_variant("ignored", &it.why).with("line", it.line).with("quote", quote(&it.text));
        order.into_iter().chain(self.ignored.iter().map(ignored)).collect()
    }
}
