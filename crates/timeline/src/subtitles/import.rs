//! Makes speech of the cues in a subtitle file.

use super::languages::is_mostly_wide;
use super::words::{reading_seconds, spread};
use super::{Cue, language_of};
use crate::{Phrase, Span, Word};

/// A cue that would be up for fewer seconds before the next one covers it is shown together with that one.
const LEAST_ALONE: f64 = 0.5;
/// Rolling captions have cues this short, in which a line moves up.
const FLASH: f64 = 0.05;
/// Voice activity that is less than this share of a cue's reading time has missed the voice.
const LEAST_VOICE: f64 = 0.4;
/// A cue may outlast the footage by this many seconds with all of its words said.
const LONGEST_LINGER: f64 = 1.0;
/// Up to this many Latin words amid Chinese are not another language.
const LONGEST_REMARK: usize = 2;

/// The cues that lie within `whole`, with their words shared out over the `voice` that is heard while each is up. Both
/// are in order.
pub fn as_speech(cues: &[Cue], whole: Span, voice: &[Span]) -> Vec<Phrase> {
    let is_bilingual = 2 * cues.iter().filter(|cue| by_script(cue).len() == 2).count() > cues.len();
    let versions = |cue: &Cue| match by_script(cue) {
        versions if is_bilingual && versions.len() == 2 => versions,
        _ => vec![cue.lines.join("\n")],
    };
    // A file can have a language in each script. "OK" amid Chinese is not another one.
    let has_wide = cues.iter().flat_map(|cue| &cue.lines).any(|line| is_mostly_wide(line));
    let is_remark = |text: &str| has_wide && !is_bilingual && text.split_whitespace().count() <= LONGEST_REMARK;
    let group = |text: &str| usize::from(is_mostly_wide(text) || is_remark(text));
    let mut texts = [String::new(), String::new()];
    for text in cues.iter().flat_map(versions) {
        texts[usize::from(is_mostly_wide(&text))] += &format!("{text}\n");
    }
    let languages = texts.map(|text| language_of(&text));
    let phrase = |cue: &Cue, text: String| {
        let (span, words) = (cue.span.intersection(whole)?, timed(&text, cue.span, whole, voice));
        (!words.is_empty()).then(|| Phrase { span, language: languages[group(&text)].to_owned(), words })
    };
    cues.iter().flat_map(|cue| versions(cue).into_iter().filter_map(|text| phrase(cue, text))).collect()
}

/// The cue's words with their times, less those that are said beyond the footage.
fn timed(text: &str, cue: Span, whole: Span, voice: &[Span]) -> Vec<Word> {
    let span = cue.intersection(whole).unwrap_or(cue);
    let later = &voice[voice.partition_point(|voice| voice.end <= span.start)..];
    let mut voiced: Vec<_> = later.iter().map_while(|voice| voice.intersection(span)).collect();
    if voiced.iter().map(|voice| voice.length()).sum::<f64>() < LEAST_VOICE * reading_seconds(text).min(span.length()) {
        voiced = vec![span];
    }
    voiced.extend(cue.without([whole]).into_iter().filter(|beyond| beyond.length() > LONGEST_LINGER));
    let mut words = spread(text, &Span::merged(voiced, 0.0));
    words.retain(|word| whole.contains(word.span.middle()));
    words
}

/// Puts cues in order, one at a time, with each line once.
pub(super) fn in_sequence(mut cues: Vec<Cue>) -> Vec<Cue> {
    cues.retain(|cue| !cue.lines.is_empty() && cue.span.length() > 0.0);
    cues.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
    let mut sequence: Vec<Cue> = Vec::new();
    for cue in unrolled(cues) {
        match sequence.last_mut().filter(|last| cue.span.start < last.span.end) {
            // Effects draw one text several times.
            Some(last) if last.lines.ends_with(&cue.lines) => last.span.end = last.span.end.max(cue.span.end),
            Some(last) if cue.span.start - last.span.start < LEAST_ALONE.min(last.span.length() / 2.0) => {
                last.span.end = last.span.end.max(cue.span.end);
                last.lines.extend(cue.lines);
            }
            Some(last) => {
                last.span.end = cue.span.start;
                sequence.push(cue);
            }
            None => sequence.push(cue),
        }
    }
    sequence
}

/// In rolling captions each cue repeats the end of the one before, above its own line.
fn unrolled(mut cues: Vec<Cue>) -> Vec<Cue> {
    let repeated = |pair: &[Cue]| {
        let (before, cue) = (&pair[0], &pair[1]);
        let most = cue.lines.len() - usize::from(cue.span.length() > FLASH);
        (1..=most.min(3)).rev().find(|count| before.lines.ends_with(&cue.lines[..*count])).unwrap_or(0)
    };
    let repeats: Vec<_> = cues.windows(2).map(repeated).collect();
    if 2 * repeats.iter().filter(|count| **count > 0).count() > cues.len() {
        for (cue, count) in cues.iter_mut().skip(1).zip(repeats) {
            cue.lines.drain(..count);
        }
        cues.retain(|cue| !cue.lines.is_empty());
    }
    cues
}

fn by_script(cue: &Cue) -> Vec<String> {
    cue.lines.chunk_by(|a, b| is_mostly_wide(a) == is_mostly_wide(b)).map(|lines| lines.join("\n")).collect()
}
