//! The part of a timeline that a command acts on.

use std::path::PathBuf;

use clipwright_media::speech::AsrQuality;
use clipwright_messages::message;
use clipwright_timeline::talk::SequenceSpeech;
use clipwright_timeline::{Clock, Located, Sequence, SourceRange, TimeRange, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::{Subject, sources_called};
use crate::context::{Context, Result};
use crate::sight::Search;

/// Seconds that spoken words take with them on either side, so that none is clipped.
const SPEECH_MARGIN: f64 = 0.15;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Target {
    #[default]
    Everything,
    /// Counted from 1, or back from -1.
    Clip { clip: i64 },
    Range {
        range: TimeRange,
        #[serde(default)]
        clock: Clock,
    },
    /// A source, or a range of it.
    File { file: PathBuf, range: Option<TimeRange> },
    /// Wherever these words are said.
    Words { quote: String },
    /// Wherever this is talked about.
    Topic { topic: String },
    /// Wherever the picture shows this, such as "a dog".
    Seen { subject: String },
}

impl Target {
    /// It is an error if none of it is in the cut.
    pub(crate) fn in_the_cut(&self, timeline: &Timeline, context: &Context) -> Result<Located> {
        let located = self.locate(timeline, &timeline.stringout(), AsrQuality::Fine, context)?;
        if located.is_empty() { Err(message!("target.not_in_cut").into()) } else { Ok(located) }
    }

    /// Words and topics are looked for in all of the footage, in the quick transcript that a generator has made of it.
    pub(crate) fn in_the_footage(&self, timeline: &Timeline, context: &Context) -> Result<Located> {
        self.locate(timeline, &uncut(timeline), AsrQuality::Rough, context)
    }

    /// What is said is looked for in `searched`.
    fn locate(
        &self,
        timeline: &Timeline,
        searched: &Sequence,
        quality: AsrQuality,
        context: &Context,
    ) -> Result<Located> {
        let subject = match self {
            Self::Everything => return locate_range(TimeRange::ALL, Clock::Cut, timeline, context),
            Self::Range { range, clock } => return locate_range(*range, *clock, timeline, context),
            // In a request, a number is that of the clip as the user saw it.
            Self::Clip { clip } if context.planned.is_some() => {
                let seen = seen(timeline, context)?;
                return Ok(timeline.follow(seen.locate_clip(*clip)?, &seen));
            }
            Self::Clip { clip } => return Ok(timeline.locate_clip(*clip)?),
            Self::File { file, range } => {
                let sources = sources_called(file, timeline)?.into_iter();
                return Ok(timeline.locate_in_sources(range.unwrap_or(TimeRange::ALL), sources)?);
            }
            Self::Seen { subject } => {
                return Ok(timeline.locate_footage(Search::of(timeline, context)?.footage(subject, timeline)?));
            }
            Self::Words { quote } => Subject::Quote(quote),
            Self::Topic { topic } => Subject::Topic(topic),
        };
        let speech = context.speech(searched, quality)?;
        let found = subject.find(&SequenceSpeech::on(searched, &speech), context)?.into_iter().map(|said| {
            let whole = searched.whole(said.source).span(timeline.rate());
            let span = said.span.padded(SPEECH_MARGIN).intersection(whole).unwrap_or(said.span);
            SourceRange::of_span(said.source, span, timeline.rate())
        });
        Ok(timeline.locate_footage(found.collect()))
    }
}

/// All of the timeline's sources that are still there, whole.
pub(crate) fn uncut(timeline: &Timeline) -> Sequence {
    let mut footage = Sequence::of(timeline.first().format, timeline.sources().to_vec());
    footage.clips.retain(|clip| timeline.sources()[clip.source].path.exists());
    footage
}

pub(crate) fn locate_range(range: TimeRange, clock: Clock, timeline: &Timeline, context: &Context) -> Result<Located> {
    let seen = (clock == Clock::Request).then(|| seen(timeline, context)).transpose()?;
    Ok(timeline.locate(range, clock, seen.as_ref().unwrap_or(timeline))?)
}

/// The timeline as it was when the request was made.
fn seen(timeline: &Timeline, context: &Context) -> Result<Timeline> {
    let log = context.log();
    // A request's command may itself have changed the timeline by now.
    let is_unchanged = log.seen() == log.latest() && context.planned.is_none();
    Ok(if is_unchanged { None } else { log.at(log.seen())? }.unwrap_or_else(|| timeline.clone()))
}
