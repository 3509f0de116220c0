//! `edit_by_words`, and the cutting that `edit_by_topic` shares with it.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::speech::AsrQuality;
use clipwright_messages::message;
use clipwright_timeline::talk::{LONGEST_QUOTE, Mention, Passage, SequenceSpeech};
use clipwright_timeline::{Phrase, Span, Timeline, join_words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::removals::Removed;
use super::{Command, Context, Edit, Reply, Result, Stage, topics};
use crate::reply::{quote, tenths};

const MOST_QUOTES: usize = 200;

/// Keeps or removes what is said, by quoting it. Punctuation, case and small mistakes do not matter. A quote counts
/// wherever it is said.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EditByWords {
    /// Keep only these words, in the order in which they are said.
    pub(crate) keep: Vec<String>,
    /// Leave these words out.
    pub(crate) remove: Vec<String>,
    /// Leave out the cut's sentences at these places: 1 is the first, and -1 the last.
    pub(crate) remove_sentences: Vec<i64>,
}

/// What to look for in what is said.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Quote(&'a str),
    Topic(&'a str),
    /// Counted from 1, or back from -1.
    Sentence(i64),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Quoted {
    matches: Vec<Match>,
    removed: Vec<Removed>,
}

#[derive(Serialize, Deserialize)]
struct Match {
    quote: String,
    is_kept: bool,
    source: PathBuf,
    /// In the source.
    #[serde(flatten)]
    span: Span,
    said: String,
}

impl Command for EditByWords {
    const NAME: &'static str = "edit_by_words";
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Words;
    type Data = Quoted;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Quoted>> {
        let quotes: Vec<_> = self.keep.iter().chain(&self.remove).collect();
        if quotes.is_empty() && self.remove_sentences.is_empty()
            || !quotes.iter().all(|quote| quote.contains(char::is_alphanumeric))
        {
            return Err(message!("quote.empty").into());
        }
        if quotes.len() + self.remove_sentences.len() > MOST_QUOTES
            || quotes.iter().any(|quote| quote.chars().count() > LONGEST_QUOTE)
        {
            return Err(message!("quote.limit", most = MOST_QUOTES, characters = LONGEST_QUOTE).into());
        }
        let timeline = edit.timeline()?;
        let speech = context.speech(&timeline.stringout(), AsrQuality::Fine)?;
        let mut subjects =
            [&self.keep, &self.remove].map(|all| Vec::from_iter(all.iter().map(|it| Subject::Quote(it))));
        subjects[1].extend(self.remove_sentences.iter().map(|place| Subject::Sentence(*place)));
        cut(timeline, &speech, subjects, context)
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        tell(data, reply)
    }
}

impl Subject<'_> {
    /// It is an error if it never comes up.
    pub(crate) fn find(self, talk: &SequenceSpeech<'_>, context: &Context) -> Result<Vec<Mention>> {
        let quote = match self {
            Self::Quote(quote) => quote,
            Self::Topic(topic) => return topics::find(topic, &talk.spoken(), context),
            Self::Sentence(place) => {
                let all = talk.spoken();
                let index = usize::try_from(if place < 0 { all.len() as i64 + place } else { place - 1 });
                let said = index.ok().and_then(|index| all.get(index));
                let said = said.ok_or_else(|| message!("quote.no_sentence", place, count = all.len()))?;
                let (source, span) = (said.source, said.in_source);
                return Ok(vec![Mention { source, span, parts: vec![(said.text.clone(), span)] }]);
            }
        };
        let mention = |Passage { source, span, text, .. }| Mention { source, span, parts: vec![(text, span)] };
        let quote = quote.split_whitespace().collect::<Vec<_>>().join(" ");
        match talk.find(&quote).map_err(|unsaid| unsaid.nearest) {
            Ok(passages) => Ok(passages.into_iter().map(mention).collect()),
            Err(Some(it)) => Err(message!("quote.unsaid", quote, nearest = it.text, at = tenths(it.span.start)).into()),
            Err(None) => Err(message!("quote.no_speech", quote).into()),
        }
    }
}

/// Leaves the first subjects, or everything if there are none, less the second.
pub(super) fn cut(
    timeline: &mut Timeline,
    speech: &[Vec<Phrase>],
    subjects: [Vec<Subject<'_>>; 2],
    context: &Context,
) -> Result<Output<Quoted>> {
    let all = timeline.stringout();
    let (talk, mut mentions, mut matches) = (SequenceSpeech::on(&all, speech), [Vec::new(), Vec::new()], Vec::new());
    for ((subjects, found), is_kept) in subjects.into_iter().zip(&mut mentions).zip([true, false]) {
        for subject in subjects {
            context.job.check_cancelled()?;
            for mention in subject.find(&talk, context)? {
                let (source, span) = (all.sources[mention.source].path.clone(), mention.span);
                let said = join_words(mention.parts.iter().map(|(text, _)| text.as_str()));
                let asked = if let Subject::Quote(asked) | Subject::Topic(asked) = subject { asked } else { &said };
                matches.push(Match { quote: asked.to_owned(), is_kept, source, span, said });
                found.push(mention);
            }
        }
    }
    let first = timeline.next_removal_number();
    timeline.remove(|_, sequence| SequenceSpeech::on(sequence, speech).cuts_for(&mentions[0], &mentions[1]));
    let removed = Removed::since(first, timeline);
    Ok(Output::new(format!("{} match(es). {}", matches.len(), Removed::summary(&removed)), Quoted { matches, removed }))
}

pub(super) fn tell(data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
    let Quoted { matches, removed } = Quoted::deserialize(data)?;
    let kept = matches.iter().filter(|found| found.is_kept);
    let parts = kept.map(|it| message!("match", place = reply.place(&it.source, it.span), quote = quote(&it.said)));
    reply.say_list("trimmed", parts.collect::<Vec<_>>());
    Removed::tell(&removed, reply);
    Ok(())
}
