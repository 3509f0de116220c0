//! `describe_video`.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::sight::name_in;
use clipwright_media::speech::AsrQuality;
use clipwright_messages::message;
use clipwright_timeline::selection::{Footage, gist};
use clipwright_timeline::{Span, said_in};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Edit, Reply, Result, Stage};
use crate::reply::{clock, quote};
use crate::sight::Search;

const MOST_NAMES: usize = 8;
const MOST_QUOTES: usize = 3;
/// A name that has fewer seconds, and less than this share of the video, is more often a slip.
const FEWEST_SECONDS: f64 = 2.5;
const LEAST_SHARE: f64 = 0.1;

/// Tells what the timeline is about: what it shows most, and the sentences nearest to its main topic. Changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DescribeVideo {}

#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    duration: f64,
    shows: Vec<Shown>,
    says: Vec<Said>,
    /// Why nothing was seen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    blindness: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Shown {
    subject: String,
    seconds: f64,
}

#[derive(Serialize, Deserialize)]
struct Said {
    source: PathBuf,
    /// In the source.
    #[serde(flatten)]
    span: Span,
    /// From the quick speech model.
    text: String,
}

impl Command for DescribeVideo {
    const NAME: &'static str = "describe_video";
    const TAKES_VIDEO: bool = true;
    const ONLY_READS: bool = true;
    const STAGE: Stage = Stage::Export;
    type Data = Description;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Description>> {
        let timeline = edit.timeline()?;
        let (all, duration) = (timeline.stringout(), timeline.seconds());
        let search = Search::of_files(None, context.sources(&all)?, context)?;
        let parts: Vec<_> = (0..all.sources.len()).map(|source| all.used_of(source)).collect();
        let mut subjects = search.subjects(|source| parts[source].clone());
        subjects.retain(|(_, seconds)| *seconds >= FEWEST_SECONDS.min(LEAST_SHARE * duration));
        let shown =
            |(name, seconds): (&str, f64)| Shown { subject: name_in(name, context.language).to_owned(), seconds };
        let shows: Vec<_> = subjects.into_iter().take(MOST_NAMES).map(shown).collect();

        let speech = context.speech_in(&search.media, &parts, AsrQuality::Rough)?;
        let footage: Vec<_> = speech.into_iter().map(|phrases| Footage { phrases, ..Footage::default() }).collect();
        let said = |(source, span): (usize, Span)| Said {
            source: all.sources[source].path.clone(),
            span,
            text: said_in(&footage[source].phrases, span),
        };
        let says: Vec<_> = gist(&footage, MOST_QUOTES).into_iter().map(said).collect();
        let content = format!("{duration:.1} s, with {} subject(s) and {} quote(s).", shows.len(), says.len());
        Ok(Output::new(content, Description { duration, shows, says, blindness: search.blindness() }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let Description { duration, shows, says, blindness } = Description::deserialize(data)?;
        let (length, subjects) = (clock(duration.round()), reply.listed(shows.iter().map(|it| it.subject.as_str())));
        reply.say(match blindness {
            Some(why) => message!("about.blind", length, why),
            None if shows.is_empty() => message!("about.unsure", length),
            None => message!("about.shows", length, subjects),
        });
        if says.is_empty() {
            reply.say(message!("about.silent"));
        }
        let lines =
            says.iter().map(|it| message!("match", place = reply.place(&it.source, it.span), quote = quote(&it.text)));
        reply.say_block(message!("about.says"), lines.collect::<Vec<_>>());
        Ok(())
    }
}
