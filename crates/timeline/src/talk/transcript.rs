//! The transcript as a text file: a heading for each source, then a sentence a line.
//!
//! Times are those of the source, and a heading names the source by its content, so the file needs no session.

use std::fmt::Write;
use std::sync::LazyLock;

use clipwright_messages::{Message, message};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::SequenceSpeech;
use crate::{Sequence, Span};

const DIGEST_LETTERS: usize = 12;
const TIME: &str = r"\d+(?::\d+){1,2}(?:[.,]\d+)?";

/// A transcript as the user saved it.
#[derive(Debug, Clone, PartialEq)]
pub struct EditedTranscript {
    pub headings: Vec<Heading>,
    pub(super) lines: Vec<Line>,
}

/// A source that a transcript was made from.
#[derive(Debug, Clone, PartialEq)]
pub struct Heading {
    /// What its lines call it.
    pub(super) number: usize,
    /// The first letters of its digest.
    digest: String,
    pub name: String,
    /// The parts that were listened to.
    heard: Vec<Span>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Line {
    /// The line's number in the file, from 1.
    pub(super) number: usize,
    /// The number of a heading, and a time in that source.
    pub(super) stamp: Option<(usize, Span)>,
    pub(super) text: String,
}

impl SequenceSpeech<'_> {
    /// The text, and how many sentences it has. `heard` are the parts of each source that were listened to.
    pub fn transcript(&self, heard: &[Vec<Span>]) -> (String, usize) {
        let mut text = include_str!("../../data/transcript.txt").to_owned();
        for (index, (source, heard)) in self.sequence.sources.iter().zip(heard).enumerate() {
            let name = source.path.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ");
            let _ = writeln!(text, "# {} = {:.DIGEST_LETTERS$} {name}", index + 1, source.digest);
            for span in heard {
                let _ = writeln!(text, "# {} @ {}", index + 1, times(*span));
            }
        }
        text.push('\n');
        let sentences = self.sentences();
        for sentence in sentences.iter().map(|words| self.passage(words.clone())) {
            let source =
                if self.sequence.sources.len() > 1 { format!("{} @ ", sentence.source + 1) } else { String::new() };
            let _ = writeln!(text, "[{source}{}] {}", times(sentence.span), sentence.text);
        }
        (text, sentences.len())
    }
}

impl EditedTranscript {
    /// The error goes on from the file's name.
    pub fn parse(text: &str) -> Result<Self, Message> {
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            let times = format!(r"({TIME})\s*[-‐-―−]+\s*({TIME})");
            [
                format!(r"^#\s*(\d{{1,4}})\s*=\s*([[:xdigit:]]{{{DIGEST_LETTERS}}})\s*(.*)"),
                format!(r"^#\s*(\d{{1,4}})\s*@\s*{times}"),
                format!(r"[\[【]\s*(?:(\d{{1,4}})\s*@\s*)?{times}\s*[\]】]"),
            ]
            .map(|pattern| Regex::new(&pattern).expect("the pattern is valid"))
        });
        let [heading, part, stamp] = &*PATTERNS;
        if text.starts_with("{\\rtf") {
            return Err(message!("transcript.rich_text"));
        }
        let place = |found: &regex::Captures<'_>| {
            let source = found.get(1).and_then(|number| number.as_str().parse().ok()).unwrap_or(1);
            (source, Span::new(seconds(&found[2]), seconds(&found[3])))
        };
        let (mut headings, mut lines) = (Vec::<Heading>::new(), Vec::new());
        let text = text.replace("\r\n", "\n");
        for (number, typed) in (1..).zip(text.split(['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'])) {
            let typed: String = typed.nfkc().filter(|letter| !matches!(letter, '\u{200b}' | '\u{feff}')).collect();
            let typed = typed.trim();
            if let Some(found) = heading.captures(typed) {
                let (digest, name) = (found[2].to_lowercase(), found[3].to_owned());
                headings.push(Heading { number: found[1].parse().unwrap_or(1), digest, name, heard: Vec::new() });
            } else if let Some((source, span)) = part.captures(typed).as_ref().map(place) {
                headings.iter_mut().filter(|it| it.number == source).for_each(|it| it.heard.push(span));
            } else if !typed.starts_with('#') {
                // Two lines may have been joined.
                let stamps = [None].into_iter().chain(stamp.captures_iter(typed).map(|found| Some(place(&found))));
                let parts = stamps.zip(stamp.split(typed)).filter(|(stamp, text)| stamp.is_some() || !text.is_empty());
                lines.extend(parts.map(|(stamp, text)| Line { number, stamp, text: text.trim().to_owned() }));
            }
        }
        if lines.iter().all(|line| line.stamp.is_none()) {
            Err(message!("transcript.no_lines"))
        } else {
            Ok(Self { headings, lines })
        }
    }

    /// The index on the sequence of each heading's source, or the first heading that has none.
    pub fn sources_on(&self, sequence: &Sequence) -> Result<Vec<usize>, &Heading> {
        let mut found = Vec::new();
        for heading in &self.headings {
            let is_its = |index: &usize| sequence.sources[*index].digest.starts_with(&heading.digest);
            // One file may be on the sequence twice.
            found.push((0..sequence.sources.len()).filter(is_its).min_by_key(|it| found.contains(it)).ok_or(heading)?);
        }
        Ok(found)
    }

    /// The parts of each source that it speaks for.
    pub fn heard(&self, sequence: &Sequence, sources: &[usize]) -> Vec<Vec<Span>> {
        let of_source = |(index, all): (usize, Vec<Span>)| match self
            .headings
            .iter()
            .zip(sources)
            .find(|(_, source)| **source == index)
        {
            Some((heading, _)) if !heading.heard.is_empty() => heading.heard.clone(),
            None if !self.headings.is_empty() => Vec::new(),
            _ => all,
        };
        sequence.heard().into_iter().enumerate().map(of_source).collect()
    }
}

impl Heading {
    /// `span` as a heading gives it back, so that the same parts are asked for when the transcript is applied.
    pub fn rounded(span: Span) -> Span {
        Span::new(seconds(&time(span.start)), seconds(&time(span.end)))
    }
}

fn times(span: Span) -> String {
    format!("{}-{}", time(span.start), time(span.end))
}

fn time(seconds: f64) -> String {
    let hundredths = (seconds * 100.0).round() as u64;
    let (minutes, rest) = (hundredths / 6000, format!("{:02}.{:02}", hundredths / 100 % 60, hundredths % 100));
    if minutes < 60 { format!("{minutes}:{rest}") } else { format!("{}:{:02}:{rest}", minutes / 60, minutes % 60) }
}

fn seconds(time: &str) -> f64 {
    time.split(':').fold(0.0, |sum, part| 60.0 * sum + part.replace(',', ".").parse().unwrap_or(0.0))
}
