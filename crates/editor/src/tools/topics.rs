//! `edit_by_topic`.

use std::ops::Range;
use std::path::PathBuf;

use clipwright_harness::{Output, ToolError};
use clipwright_media::speech::AsrQuality;
use clipwright_memory::similarity;
use clipwright_timeline::subtitles::Captions;
use clipwright_timeline::talk::{Passage, Spoken, Talk};
use clipwright_timeline::{Phrase, Span, Timeline, join_words};
use schemars::JsonSchema;
use serde::Deserialize;

use super::bench::Fault;
use super::quotes::{Match, Quoted};
use super::{Bench, Removed, Result, VideoTool, subtitles_speech};

const MOST_TOPICS: usize = 20;
const LONGEST_TOPIC_CHARACTERS: usize = 200;
const SENTENCES_A_REPORT: usize = 64;
/// The fit from which a sentence is about a topic.
const LEAST_FIT: f32 = 0.18;
/// Shares of the best fit: what a stretch needs at its peak, and at its edges.
const PEAK: f32 = 0.55;
const EDGE: f32 = 0.35;

/// Keeps or removes where a topic is talked about, found by meaning and in any language. For exact words use
/// edit_by_words.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct EditByTopic {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
    /// Keep only the talk about these, such as "food".
    #[serde(default)]
    keep: Vec<String>,
    /// Leave out the talk about these.
    #[serde(default)]
    remove: Vec<String>,
    /// The footage's subtitles, to read in place of listening.
    #[serde(default)]
    subtitle_paths: Vec<PathBuf>,
}

impl VideoTool for EditByTopic {
    const NAME: &'static str = "edit_by_topic";
    type Data = Quoted;

    fn run(self, bench: &Bench) -> Result<Output<Quoted>> {
        let topics = [&self.keep[..], &self.remove].concat();
        let is_usable =
            |it: &String| it.contains(char::is_alphanumeric) && it.chars().count() <= LONGEST_TOPIC_CHARACTERS;
        if !(1..=MOST_TOPICS).contains(&topics.len()) || !topics.iter().all(is_usable) {
            return Err(Fault::bad_input(format!(
                "name 1 to {MOST_TOPICS} topics to keep or remove, each in up to {LONGEST_TOPIC_CHARACTERS} characters"
            )));
        }
        let mut edit = bench.edit(self.video_path)?;
        let mut timeline = edit.timeline.clone();
        let speech = speech_of(bench, &timeline, &self.subtitle_paths)?;
        let talk = Talk::on(&edit.timeline, &speech);
        let sentences = talk.spoken();
        if sentences.is_empty() {
            return Err(Fault::bad_input("nothing is said on the timeline, so no topic can be found; cut it by times"));
        }
        let (mut matches, mut passages) = (Vec::new(), [Vec::new(), Vec::new()]);
        for (index, (topic, fits)) in topics.iter().zip(fits(bench, &topics, &sentences)?).enumerate() {
            let (stretches, is_kept) = (stretches(&fits), index < self.keep.len());
            if stretches.is_empty() {
                return Err(not_talked_about(topic, &sentences, &fits));
            }
            for said in stretches.into_iter().flat_map(|stretch| {
                sentences[stretch].chunk_by(|a, b| a.source == b.source && a.in_source.start < b.in_source.start)
            }) {
                bench.job.check_cancelled()?;
                passages[usize::from(is_kept)].extend(said.iter().flat_map(|sentence| passages_of(sentence, &talk)));
                matches.push(Match {
                    quote: topic.clone(),
                    is_kept,
                    source: timeline.sources[said[0].source].path.clone(),
                    span: Span::new(said[0].in_source.start, said[said.len() - 1].in_source.end),
                    said: join_words(said.iter().map(|sentence| sentence.text.as_str())),
                });
            }
        }
        let first = timeline.remove(&talk.cuts(&passages[1], &passages[0]));
        let removed = Removed::since(first, &timeline);
        let timeline = edit.take_over(timeline)?;
        let content = format!("{} stretch(es) fit. {}", matches.len(), Removed::summary(&removed, &timeline));
        edit.output(content, Quoted { timeline, matches, removed })
    }
}

fn passages_of(sentence: &Spoken, talk: &Talk<'_>) -> Vec<Passage> {
    let is_here =
        |passage: &Passage| passage.source == sentence.source && sentence.in_source.contains(passage.span.middle());
    talk.find(&sentence.text).into_iter().flatten().filter(is_here).collect()
}

/// For each topic, how much nearer each sentence is to it than to topics at large. A greeting is a little like them all.
fn fits(bench: &Bench, topics: &[String], sentences: &[Spoken]) -> Result<Vec<Vec<f32>>> {
    bench.job.wait_for_cores()?;
    let embed = |texts: &[String]| bench.embedder.embed_sentences(texts, &bench.job).map_err(ToolError::from);
    let everyday = embed(&Vec::from_iter(include_str!("../../data/everyday-topics.txt").lines().map(str::to_owned)))?;
    let mut said = Vec::new();
    for some in sentences.chunks(SENTENCES_A_REPORT) {
        bench.job.report("Looking for the topic".to_owned().into(), said.len() as f64, sentences.len() as f64);
        said.extend(embed(&Vec::from_iter(some.iter().map(|sentence| sentence.text.clone())))?);
    }
    let usual =
        |sentence: &[f32]| everyday.iter().map(|it| similarity(it, sentence)).sum::<f32>() / everyday.len() as f32;
    let fits = |topic: &Vec<f32>| said.iter().map(|sentence| similarity(topic, sentence) - usual(sentence)).collect();
    Ok(embed(topics)?.iter().map(fits).collect())
}

fn speech_of(bench: &Bench, timeline: &Timeline, files: &[PathBuf]) -> Result<Vec<Vec<Phrase>>> {
    if files.is_empty() {
        return bench.speech(&bench.sources(timeline)?, &timeline.heard(), AsrQuality::Fine);
    }
    let mut captions = Captions::default();
    subtitles_speech::update(bench, timeline, files, &mut captions).map(|()| captions.speech)
}

/// The runs of sentences that fit. One that does not, such as "It was so good", stays between two that do.
fn stretches(fits: &[f32]) -> Vec<Range<usize>> {
    let best = fits.iter().copied().fold(0.0, f32::max);
    let mut runs: Vec<Range<usize>> = Vec::new();
    for index in (0..fits.len()).filter(|index| fits[*index] >= EDGE * best) {
        match runs.last_mut().filter(|run| index <= run.end + 1) {
            Some(run) => run.end = index + 1,
            None => runs.push(index..index + 1),
        }
    }
    runs.retain(|run| fits[run.clone()].iter().any(|fit| *fit >= (PEAK * best).max(LEAST_FIT)));
    runs
}

fn not_talked_about(topic: &str, sentences: &[Spoken], fits: &[f32]) -> Fault {
    let nearest = sentences.iter().zip(fits).max_by(|a, b| a.1.total_cmp(b.1));
    let nearest = nearest.map(|(it, _)| format!("; the nearest is “{}” at {:.1} s", it.text, it.in_source.start));
    let topic = topic.split_whitespace().collect::<Vec<_>>().join(" ");
    Fault::bad_input(format!(
        "nobody talks about “{topic}”{}; use other words, or quote them",
        nearest.unwrap_or_default()
    ))
}

#[test]
fn a_stretch_bridges_one_sentence_and_needs_a_peak() {
    assert_eq!(stretches(&[0.0, 0.5, 0.1, 0.3, 0.0, 0.05, 0.25, 0.0, 0.0, 0.45]), [1..4, 9..10]);
    assert!(stretches(&[0.0, 0.15, 0.1]).is_empty());
}
