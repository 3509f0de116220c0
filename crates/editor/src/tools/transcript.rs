//! `export_transcript` and `apply_transcript`: editing in a text editor.

use std::path::PathBuf;

use clipwright_harness::{Artifact, Output};
use clipwright_media::Error;
use clipwright_media::speech::AsrQuality;
use clipwright_timeline::talk::{Ignored, Talk, Transcript, Why};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::Fault;
use super::subtitles_speech::read_text;
use super::{Bench, Removed, Result, TimelineView, VideoTool};
use crate::given::has_extension;
use crate::output::Publisher;

/// Writes what the timeline says to a text file, one sentence a line, for the user to edit. Changes nothing.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ExportTranscript {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
}

/// Cuts the lines and words that were deleted from an exported transcript, and follows lines that were moved.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ApplyTranscript {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
    transcript_path: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Transcribed {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    /// Empty if nobody speaks.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) lines: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Revised {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    pub(crate) removed: Vec<Removed>,
    pub(crate) is_reordered: bool,
    pub(crate) ignored: Vec<Ignored>,
}

impl VideoTool for ExportTranscript {
    const NAME: &'static str = "export_transcript";
    type Data = Transcribed;

    fn run(self, bench: &Bench) -> Result<Output<Transcribed>> {
        let destination = bench.destination();
        let destination =
            destination.ok_or_else(|| Fault::bad_input("the request does not say where the transcript goes"))?;
        let is_named = has_extension(&destination.video, &["txt"]);
        let path = if is_named { destination.video.clone() } else { destination.beside("transcript.txt") };
        let (edit, session) = (bench.edit(self.video_path)?, bench.context.folder());
        let publisher = Publisher {
            destination,
            sources: bench.context.attachments(),
            receipt: session.join("published-transcript.json"),
        };
        publisher.prepare(&[&path])?;
        let (heard, timeline) = (edit.timeline.heard(), TimelineView::of(&edit.timeline));
        let speech = bench.speech(&bench.sources(&edit.timeline)?, &heard, AsrQuality::Fine)?;
        let (text, lines) = Talk::on(&edit.timeline, &speech).transcript(&heard);
        if lines == 0 {
            let content = "Nobody speaks, so there is no transcript.".to_owned();
            return edit.output(content, Transcribed { timeline, files: Vec::new(), lines });
        }
        let work = tempfile::tempdir_in(session).map_err(Error::at(session))?;
        let written = work.path().join("transcript.txt");
        // Without the byte order mark, Word and older Notepads take UTF-8 for the local code page.
        std::fs::write(&written, format!("\u{feff}{text}")).map_err(Error::at(&written))?;
        publisher.publish(&[(written, &path)], &bench.job)?;
        let content = format!("Wrote {} ({lines} line(s)).", path.display());
        let artifacts = vec![Artifact { kind: "transcript".to_owned(), path: path.clone() }];
        Ok(Output { artifacts, ..edit.output(content, Transcribed { timeline, files: vec![path], lines })? })
    }
}

impl VideoTool for ApplyTranscript {
    const NAME: &'static str = "apply_transcript";
    type Data = Revised;

    fn run(self, bench: &Bench) -> Result<Output<Revised>> {
        let path = bench.input(&self.transcript_path)?.path;
        let refuse = |why: String| Fault::bad_input(format!("{} {why}", path.display()));
        let mut edit = bench.edit(self.video_path)?;
        let timeline = &edit.timeline;
        let transcript =
            Transcript::parse(&read_text(bench, timeline, &path)?).map_err(|why| refuse(why.to_string()))?;
        let sources = transcript.sources_on(timeline).map_err(|heading| {
            refuse(format!(
                "is the transcript of other footage ({}); apply it to that, or export a new one",
                heading.name
            ))
        })?;
        let speech =
            bench.speech(&bench.sources(timeline)?, &transcript.heard(timeline, &sources), AsrQuality::Fine)?;
        let applied = Talk::on(timeline, &speech).apply(&transcript, &sources);
        // With its headings deleted, only its words can tell.
        if transcript.headings.is_empty() && applied.recognised <= applied.ignored.len() {
            return Err(refuse("does not match what is said in this footage; export a new transcript".to_owned()));
        }
        let (removed, ignored) = (Removed::since(applied.first, &applied.timeline), applied.ignored);
        let timeline = edit.take_over(applied.timeline)?;
        let mut content = Removed::summary(&removed, &timeline);
        content += if applied.is_reordered { " It follows the order of the lines." } else { "" };
        for Ignored { line, why, .. } in &ignored {
            let why = match why {
                Why::Added => "was never said",
                Why::Reworded => "was reworded, so it stays as it was said",
                Why::AlreadyCut => "is not on the timeline",
                Why::Repeated => "is there twice, so no line was moved",
                Why::Unmovable => "cannot be moved on this timeline",
            };
            content += &format!(" Line {line} {why}.");
        }
        edit.output(content, Revised { timeline, removed, is_reordered: applied.is_reordered, ignored })
    }
}
