//! What the subtitles of a sequence say, and in which languages.

use std::collections::{BTreeMap, BTreeSet};

use rangemap::RangeMap;

use super::cue_edits::{self, CueEdit, SourceClock};
use super::glossary::{Correction, Glossary};
use super::script::ScriptConverter;
use super::sentences::{self, Sentence, Version};
use super::words::{needs_space, space_out, span_of, spread, text_of, tidy};
use super::{Caption, Cue, Style, SubtitleSettings, Translation, Typeface, layout};
use crate::talk::SpokenSentence;
use crate::{Sequence, Source, Span};

#[derive(Debug, Clone, Default)]
pub struct Dialogue {
    /// What is said in each clip, in the language spoken.
    pub said: Vec<String>,
    pub corrections: Vec<Correction>,
    /// The translations that are wanted and not yet made, in order, each with its source and no `text`.
    pub untranslated: Vec<(usize, Translation)>,
    sentences: Vec<Sentence>,
    seconds: f64,
}

/// The translations that have been made.
#[derive(Default)]
struct Translations<'a> {
    by_text: BTreeMap<(&'a str, &'a str), &'a Translation>,
    /// The translations by language and source, and then by each tenth of a second that they last.
    by_time: BTreeMap<(&'a str, usize), RangeMap<i64, &'a Translation>>,
}

impl Dialogue {
    pub fn of(sequence: &Sequence) -> Self {
        Self::with(sequence, &Translations::of(&sequence.sources))
    }

    fn with(sequence: &Sequence, translations: &Translations<'_>) -> Self {
        let Some(settings) = sequence.subtitles() else { return Self::default() };
        let mut dialogue = Self { seconds: sequence.seconds(), ..Self::default() };
        let (mut sentences, glossary) = (sentences::on(sequence), Glossary::of(&settings.glossary));
        for sentence in &mut sentences {
            for version in &mut sentence.versions {
                if sentence.written.is_none() {
                    space_out(&mut version.words);
                }
                dialogue.corrections.extend(glossary.correct(&mut version.words));
            }
        }
        dialogue.said = said_in_clips(sequence, &sentences);
        dialogue.untranslated = translate(&mut sentences, settings, translations);
        let converter = ScriptConverter::of(settings, &sequence.sources);
        for sentence in &mut sentences {
            let is_written = sentence.written.is_some();
            sentence
                .versions
                .iter_mut()
                .for_each(|version| converter.rewrite(version, is_written && version.is_original));
        }
        // The user's edits come last, so that nothing rewrites what the user typed.
        cue_edits::apply(&mut sentences, &SourceClock::of(sequence));
        Self { sentences, ..dialogue }
    }

    /// The translations that the sequence's sentences use. Of one that a cut divided, only the parts that are left.
    pub(super) fn translations_shown(sequence: &Sequence) -> Vec<(usize, Translation)> {
        if sequence.sources.iter().all(|source| source.transcript.translations.is_empty()) {
            return Vec::new();
        }
        let known = Translations::of(&sequence.sources);
        let shown = |(source, wanted): (usize, Translation)| {
            if let Some(exact) = known.by_text.get(&(wanted.language.as_str(), wanted.said.as_str())) {
                return Some((source, Translation { text: exact.text.clone(), ..wanted }));
            }
            let text = known.part_for(source, wanted.span, &wanted.language)?;
            Some((source, Translation { said: String::new(), text, ..wanted }))
        };
        Self::with(sequence, &Translations::default()).untranslated.into_iter().filter_map(shown).collect()
    }

    /// Each sentence, or each cue of an author's, as it is shown.
    pub fn spoken(&self) -> Vec<SpokenSentence> {
        let spoken = |Sentence { source, in_source, written, versions, .. }: &Sentence| SpokenSentence {
            span: written.unwrap_or(span_of(&versions[0].words)),
            text: text_of(&versions[0].words),
            source: *source,
            in_source: *in_source,
        };
        self.sentences.iter().map(spoken).collect()
    }

    /// The edits that make one of its cues say `text`. `None` if that lacks a line for one of the cue's languages.
    pub fn edits_for_cue(&self, cue: &Cue, text: &str, sequence: &Sequence) -> Option<Vec<(usize, CueEdit)>> {
        cue_edits::of(cue, text, &self.sentences, &SourceClock::of(sequence))
    }

    /// Whether the cues hold every letter that is to be shown.
    pub fn is_all_in(&self, cues: &[Cue]) -> bool {
        letters([&self.text()]) == letters(cues.iter().flat_map(|cue| &cue.lines))
    }

    /// All the text that is shown.
    pub fn text(&self) -> String {
        self.versions().map(|version| text_of(&version.words)).collect::<Vec<_>>().join(" ")
    }

    /// The languages shown, the commonest first.
    pub fn languages(&self) -> Vec<String> {
        let mut counts: Vec<(&String, usize)> = Vec::new();
        for version in self.versions() {
            match counts.iter_mut().find(|(language, _)| **language == version.language) {
                Some((_, count)) => *count += 1,
                None => counts.push((&version.language, 1)),
            }
        }
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts.into_iter().map(|(language, _)| language.clone()).collect()
    }

    pub fn lay_out(&self, style: &Style, typeface: &dyn Typeface) -> Vec<Caption> {
        layout::lay_out(&self.sentences, self.seconds, style, typeface)
    }

    fn versions(&self) -> impl Iterator<Item = &Version> {
        self.sentences.iter().flat_map(|sentence| &sentence.versions)
    }
}

fn said_in_clips(sequence: &Sequence, sentences: &[Sentence]) -> Vec<String> {
    let starts: Vec<_> = sequence.placed().map(|placed| sequence.format.rate.time_of(placed.at)).collect();
    let mut said = vec![String::new(); starts.len()];
    for sentence in sentences {
        for (index, word) in sentence.versions[0].words.iter().enumerate() {
            let text = &mut said[starts.partition_point(|start| *start <= word.span.middle()).saturating_sub(1)];
            if index == 0 && !text.is_empty() && needs_space(text, &word.text) {
                text.push(' ');
            }
            text.push_str(&word.text);
        }
    }
    said.iter().map(|text| text.trim_end().replace('\n', " ")).collect()
}

/// Gives each sentence the versions that are wanted, and returns those that are lacking.
fn translate(
    sentences: &mut [Sentence],
    settings: &SubtitleSettings,
    known: &Translations<'_>,
) -> Vec<(usize, Translation)> {
    let asked = settings.language.as_deref();
    let languages = sentences.iter().flat_map(|sentence| &sentence.versions).map(|version| version.language.as_str());
    let partner =
        languages.chain(["en", "zh"]).find(|language| Some(*language) != asked).unwrap_or_default().to_owned();
    let (mut lacking, mut listed) = (Vec::new(), BTreeSet::new());
    for sentence in sentences {
        let original = &sentence.versions[0];
        let wanted = match (asked, settings.bilingual) {
            (None, false) => continue,
            (None, true) => vec!["zh", "en"],
            (Some(asked), false) => vec![asked],
            (Some(asked), true) if original.language == asked => vec![asked, &partner],
            (Some(asked), true) => vec![asked, &original.language],
        };
        let (said, mut versions) = (text_of(&original.words), Vec::new());
        for language in wanted {
            let own = sentence.versions.iter().find(|version| version.language == language);
            if own.is_some() || !said.contains(char::is_alphabetic) {
                versions.extend(own.cloned());
                continue;
            }
            let exact = known.by_text.get(&(language, said.as_str())).map(|translation| tidy(&translation.text));
            if exact.is_none() && listed.insert((language.to_owned(), said.clone())) {
                let (source, span, language) = (sentence.source, sentence.in_source, language.to_owned());
                lacking.push((source, Translation { span, said: said.clone(), language, text: String::new() }));
            }
            let text = exact
                .or_else(|| known.part_for(sentence.source, sentence.in_source, language))
                .filter(|text| !text.is_empty());
            let voice = Span::merged(original.words.iter().map(|word| word.span), 0.3);
            let version = |text: String| Version {
                language: language.to_owned(),
                words: spread(&text, &voice),
                is_original: false,
                edited: Vec::new(),
            };
            versions.extend(text.map(version));
        }
        if !versions.is_empty() {
            sentence.versions = versions;
        }
    }
    lacking
}

impl<'a> Translations<'a> {
    fn of(sources: &'a [Source]) -> Self {
        let mut known = Self::default();
        let all = sources
            .iter()
            .enumerate()
            .flat_map(|(index, it)| it.transcript.translations.iter().map(move |it| (index, it)));
        for (source, translation) in all {
            let Translation { span, said, language, .. } = translation;
            known.by_text.insert((language, said), translation);
            let tenths = tenth(span.start)..tenth(span.end.max(span.start)) + 1;
            known.by_time.entry((language, source)).or_default().insert(tenths, translation);
        }
        known
    }

    /// Until a sentence that a later cut divided is translated again, it has its share of the whole one's translation.
    fn part_for(&self, source: usize, span: Span, language: &str) -> Option<String> {
        let whole = self.by_time.get(&(language, source))?.get(&tenth(span.middle()))?;
        let mut words = spread(&tidy(&whole.text), &[whole.span]);
        words.retain(|word| span.contains(word.span.middle()));
        (span_of(&words).length() > 0.0).then(|| text_of(&words))
    }
}

fn tenth(seconds: f64) -> i64 {
    (seconds * 10.0) as i64
}

/// Sorted, since the lines of two languages take turns.
fn letters<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<char> {
    let mut letters: Vec<_> =
        texts.into_iter().flat_map(|text| text.chars()).filter(|it| it.is_alphanumeric()).collect();
    letters.sort_unstable();
    letters
}
