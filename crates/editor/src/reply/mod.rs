//! Tells the user what was done and why, from the steps' results alone.

mod cuts;
mod files;
mod layers;
mod words;

use std::path::Path;

use clipwright_harness::policy::Results;
use clipwright_timeline::{Span, file_name};
use serde::de::DeserializeOwned;

use crate::plan::{ALIGN, EXPORT, LOAD};
use crate::tools::{Exported, TimelineView};
use crate::wording::Wording;
use crate::{Brief, Heeded, Order};

const LONGEST_QUOTE_CHARACTERS: usize = 160;

type Result<T = ()> = serde_json::Result<T>;

struct Reply<'a> {
    order: &'a Order,
    /// The order's, with its defaults.
    brief: &'a Brief,
    results: &'a Results,
    wording: &'a Wording,
    /// Seconds, before any cut.
    footage: f64,
    has_several_files: bool,
    lines: Vec<String>,
}

pub(crate) fn write(order: &Order, results: &Results, model_fault: Option<&str>) -> Result<String> {
    let (brief, wording) = (&order.brief.clone().with_defaults(), Wording::of(order.brief.language));
    let mut reply = Reply { order, brief, results, wording, footage: 0.0, has_several_files: false, lines: Vec::new() };
    if let Some(loaded) = reply.data::<TimelineView>(ALIGN)?.or(reply.data(LOAD)?) {
        reply.footage = loaded.duration;
        reply.has_several_files = loaded.clips.windows(2).any(|pair| pair[0].source != pair[1].source);
    }
    let exported = reply.data::<Exported>(EXPORT)?;
    reply.opening(exported.as_ref());
    exported.as_ref().inspect(|exported| reply.damage(exported));
    for (key, fault) in [("model.unused", model_fault), ("model.no_ranking", order.ranking_fault.as_deref())] {
        fault.inspect(|fault| reply.say(key, &[("why", fault)]));
    }
    reply.sources(exported.as_ref())?;
    reply.cuts()?;
    reply.words()?;
    reply.layers()?;
    for Heeded { text, how } in &order.preferences {
        reply.lines.push(wording.name("preference", how, &[("text", text)]));
    }
    reply.files(exported.as_ref())?;
    reply.lines.dedup_by(|later, earlier| later.is_empty() && earlier.is_empty());
    Ok(reply.lines.join("\n").trim().to_owned())
}

impl Reply<'_> {
    /// What a step gave, if the plan had it.
    fn data<T: DeserializeOwned>(&self, step: &str) -> Result<Option<T>> {
        self.results.get(step).map(|result| T::deserialize(&result.data)).transpose()
    }

    fn say(&mut self, key: &str, values: &[(&str, &dyn std::fmt::Display)]) {
        self.lines.push(self.wording.say(key, values));
    }

    /// Says nothing if there are no parts.
    fn say_list(&mut self, key: &str, parts: impl IntoIterator<Item = String>) {
        let parts = self.wording.list(parts);
        if !parts.is_empty() {
            self.say(key, &[("parts", &parts)]);
        }
    }

    /// A heading and its lines, set off from the rest.
    fn say_block(&mut self, heading: String, lines: Vec<String>) {
        self.lines.extend([String::new(), heading].into_iter().chain(lines).chain([String::new()]));
    }

    /// Such as "a.mp4 (a copy of another)".
    fn remark(&self, subject: &str, remark: String) -> String {
        self.wording.say("remark", &[("subject", &subject), ("remark", &remark)])
    }

    fn quote(&self, words: &str) -> String {
        self.wording.say("quote", &[("words", &shortened(words))])
    }

    /// Names the file only where there are several.
    fn place(&self, source: &Path, span: Span) -> String {
        let file = if self.has_several_files { file_name(source) + " " } else { String::new() };
        format!("{file}{}–{}", clock(span.start), clock(span.end))
    }
}

fn tenths(value: f64) -> String {
    format!("{value:.1}")
}

/// As a player shows it: `1:05.3`, or `1:02:05` in a long recording.
fn clock(seconds: f64) -> String {
    let tenths = (seconds * 10.0).round() as u64;
    let (hours, minutes, whole) = (tenths / 36_000, tenths / 600 % 60, tenths / 10 % 60);
    let fraction = if tenths.is_multiple_of(10) { String::new() } else { format!(".{}", tenths % 10) };
    if hours > 0 {
        format!("{hours}:{minutes:02}:{whole:02}{fraction}")
    } else {
        format!("{minutes}:{whole:02}{fraction}")
    }
}

fn shortened(words: &str) -> String {
    match words.char_indices().nth(LONGEST_QUOTE_CHARACTERS) {
        Some((end, _)) => {
            format!("{}…", words[..end].rsplit_once(' ').map_or(&words[..end], |(whole_words, _)| whole_words))
        }
        None => words.to_owned(),
    }
}
