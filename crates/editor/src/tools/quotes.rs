//! `edit_by_words`.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::speech::AsrQuality;
use clipwright_timeline::Span;
use clipwright_timeline::talk::{LONGEST_QUOTE, Passage, Talk, Unsaid};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::Fault;
use super::{Bench, Removed, Result, TimelineView, VideoTool};

const MOST_QUOTES: usize = 200;

/// Keeps or removes what is said, by quoting it. Punctuation, case and small mistakes do not matter. A quote counts
/// wherever it is said.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct EditByWords {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
    /// Keep only these words, in the order in which they are said.
    #[serde(default)]
    keep: Vec<String>,
    /// Leave these words out.
    #[serde(default)]
    remove: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Quoted {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    pub(crate) matches: Vec<Match>,
    pub(crate) removed: Vec<Removed>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Match {
    pub(crate) quote: String,
    pub(crate) is_kept: bool,
    pub(crate) source: PathBuf,
    /// In the source.
    #[serde(flatten)]
    pub(crate) span: Span,
    pub(crate) said: String,
}

impl VideoTool for EditByWords {
    const NAME: &'static str = "edit_by_words";
    type Data = Quoted;

    fn run(self, bench: &Bench) -> Result<Output<Quoted>> {
        self.check()?;
        let mut edit = bench.edit(self.video_path)?;
        let mut timeline = edit.timeline.clone();
        let speech = bench.speech(&bench.sources(&timeline)?, &timeline.heard(), AsrQuality::Fine)?;
        let (talk, mut matches) = (Talk::on(&edit.timeline, &speech), Vec::new());
        let mut find = |quotes: &[String], is_kept: bool| -> Result<Vec<Passage>> {
            let mut all = Vec::new();
            for quote in quotes {
                bench.job.check_cancelled()?;
                for passage in talk.find(quote).map_err(|unsaid| not_said(quote, unsaid))? {
                    let (source, said) = (timeline.sources[passage.source].path.clone(), passage.text.clone());
                    matches.push(Match { quote: quote.clone(), is_kept, source, span: passage.span, said });
                    all.push(passage);
                }
            }
            Ok(all)
        };
        let cuts = talk.cuts(&find(&self.keep, true)?, &find(&self.remove, false)?);
        let first = timeline.remove(&cuts);
        let removed = Removed::since(first, &timeline);
        let timeline = edit.take_over(timeline)?;
        let content = format!("{} match(es). {}", matches.len(), Removed::summary(&removed, &timeline));
        edit.output(content, Quoted { timeline, matches, removed })
    }
}

impl EditByWords {
    fn check(&self) -> Result<()> {
        let quotes: Vec<_> = self.keep.iter().chain(&self.remove).collect();
        if quotes.is_empty() || !quotes.iter().all(|quote| quote.contains(char::is_alphanumeric)) {
            return Err(Fault::bad_input("quote the words to keep or remove; each quote needs at least one"));
        }
        if quotes.len() > MOST_QUOTES || quotes.iter().any(|quote| quote.chars().count() > LONGEST_QUOTE) {
            return Err(Fault::bad_input(format!(
                "the limit is {MOST_QUOTES} quotes of {LONGEST_QUOTE} characters; export the transcript and edit that"
            )));
        }
        Ok(())
    }
}

fn not_said(quote: &str, Unsaid { nearest }: Unsaid) -> Fault {
    let quote = quote.split_whitespace().collect::<Vec<_>>().join(" ");
    Fault::bad_input(match nearest {
        Some(Passage { text, span, .. }) => format!(
            "nobody says “{quote}”; the nearest is “{text}” at {:.1} s; quote the words as they were heard",
            span.start
        ),
        None => format!("nobody says “{quote}”, or anything else, on the timeline; cut it by times"),
    })
}
