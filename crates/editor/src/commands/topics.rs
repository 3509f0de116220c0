//! `edit_by_topic`.

use std::path::PathBuf;

use clipwright_harness::{Output, ToolError};
use clipwright_media::speech::AsrQuality;
use clipwright_memory::similarity;
use clipwright_messages::message;
use clipwright_timeline::talk::{Mention, SpokenSentence};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::quotes::{self, Quoted, Subject};
use super::{Command, Context, Edit, Reply, Result, Stage, transcribe};
use crate::reply::tenths;

const MOST_TOPICS: usize = 20;
const LONGEST_TOPIC_CHARACTERS: usize = 200;
const SENTENCES_A_REPORT: usize = 64;

/// Keeps or removes where a topic is talked about, found by meaning and in any language. For exact words use
/// edit_by_words.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EditByTopic {
    /// Keep only the talk about these, such as "food".
    pub(crate) keep: Vec<String>,
    /// Leave out the talk about these.
    pub(crate) remove: Vec<String>,
    /// The footage's subtitles, to read in place of listening.
    pub(crate) subtitle_paths: Vec<PathBuf>,
}

impl Command for EditByTopic {
    const NAME: &'static str = "edit_by_topic";
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Words;
    type Data = Quoted;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Quoted>> {
        let topics = [&self.keep[..], &self.remove].concat();
        let is_usable =
            |it: &String| it.contains(char::is_alphanumeric) && it.chars().count() <= LONGEST_TOPIC_CHARACTERS;
        if !(1..=MOST_TOPICS).contains(&topics.len()) || !topics.iter().all(is_usable) {
            return Err(message!("topic.limit", most = MOST_TOPICS, characters = LONGEST_TOPIC_CHARACTERS).into());
        }
        let timeline = edit.timeline()?;
        let speech = if self.subtitle_paths.is_empty() {
            context.speech(&timeline.stringout(), AsrQuality::Fine)?
        } else {
            transcribe::cover(timeline, &self.subtitle_paths, context)?;
            timeline.sources().iter().map(|source| source.transcript.phrases.clone()).collect()
        };
        let subjects = [&self.keep, &self.remove].map(|all| all.iter().map(|it| Subject::Topic(it)).collect());
        quotes::cut(timeline, &speech, subjects, context)
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        quotes::tell(data, reply)
    }
}

pub(super) fn find(topic: &str, sentences: &[SpokenSentence], context: &Context) -> Result<Vec<Mention>> {
    let fits = fits(context, topic, sentences)?;
    let (nearest, _) =
        sentences.iter().zip(&fits).max_by(|a, b| a.1.total_cmp(b.1)).ok_or_else(|| message!("topic.no_speech"))?;
    let found = Mention::of_topic(sentences, &fits);
    if found.is_empty() {
        let topic = topic.split_whitespace().collect::<Vec<_>>().join(" ");
        return Err(
            message!("topic.unsaid", topic, nearest = &nearest.text, at = tenths(nearest.in_source.start)).into()
        );
    }
    Ok(found)
}

/// The embedding of each sentence. With none, no model is loaded.
pub(super) fn vectors_of(sentences: &[SpokenSentence], context: &Context) -> Result<Vec<Vec<f32>>> {
    let mut said = context.sentence_vectors.lock().unwrap_or_else(|it| it.into_inner());
    let new: Vec<_> = sentences.iter().map(|it| it.text.clone()).filter(|text| !said.contains_key(text)).collect();
    for (done, some) in new.chunks(SENTENCES_A_REPORT).enumerate() {
        context.job.report(message!("stage.finding_topic"), (done * SENTENCES_A_REPORT) as f64, new.len() as f64);
        said.extend(some.iter().cloned().zip(embed(some, context)?));
    }
    Ok(sentences.iter().map(|sentence| said[&sentence.text].clone()).collect())
}

/// How much nearer each sentence is to the topic than to topics at large. A greeting is a little like them all.
fn fits(context: &Context, topic: &str, sentences: &[SpokenSentence]) -> Result<Vec<f32>> {
    if sentences.is_empty() {
        return Ok(Vec::new());
    }
    let everyday = Vec::from_iter(include_str!("../../data/everyday-topics.txt").lines().map(str::to_owned));
    let (everyday, topic) = (embed(&everyday, context)?, embed(&[topic.to_owned()], context)?.concat());
    let usual =
        |sentence: &[f32]| everyday.iter().map(|it| similarity(it, sentence)).sum::<f32>() / everyday.len() as f32;
    Ok(vectors_of(sentences, context)?.iter().map(|said| similarity(&topic, said) - usual(said)).collect())
}

fn embed(texts: &[String], context: &Context) -> Result<Vec<Vec<f32>>> {
    context.job.wait_for_cores()?;
    Ok(context.embedder.embed_sentences(texts, &context.job).map_err(ToolError::from)?)
}
