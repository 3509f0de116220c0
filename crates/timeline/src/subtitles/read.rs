//! Reads SRT, WebVTT and ASS as people save them. The format is told from the text, since names often lie.

use std::sync::LazyLock;

use clipwright_messages::{Message, message};
use fasrt::vtt::cue::{CueParser, CueToken, Tag};
use regex::Regex;

use super::words::tidy;
use super::write::JOINER;
use super::{Cue, import};
use crate::Span;

const MOST_CUES: usize = 200_000;
const LONGEST_CUE: usize = 2000;
const USUAL_EVENT_FIELDS: &str = "Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text";
/// The pattern of any number of `name=value` in a tag.
const ATTRIBUTES: &str = r#"(?:\s+[\w-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s<>]+))*\s*"#;

/// Two times and an arrow, however mistyped. What follows them is a position.
static TIMES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(-?\d+\s*[:：][\d:：,，.\s]*?)\s*(?:[-–—]+\s*>|→)\s*(\S*)").expect("the pattern is valid")
});

/// The cues are in order, do not overlap and have no markup. The error gives the line and the remedy.
pub fn read_cues(text: &str) -> Result<Vec<Cue>, Message> {
    // Files that were joined have a byte order mark in the middle, and some that were converted twice have two returns.
    let text = text.replace('\u{feff}', "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<_> = text.lines().collect();
    let has = |heading: &str| lines.iter().any(|line| line.trim().eq_ignore_ascii_case(heading));
    let cues = match lines.iter().find(|line| !line.trim().is_empty()) {
        _ if has("[Events]") => events(&lines)?,
        Some(first) if first.trim().to_uppercase().starts_with("WEBVTT") => blocks(&lines, true)?,
        _ => blocks(&lines, false)?,
    };
    if cues.len() > MOST_CUES {
        return Err(message!("cues.too_many", limit = MOST_CUES));
    }
    let cues = import::in_sequence(cues);
    match cues.iter().find(|cue| cue.lines.iter().map(|line| line.chars().count()).sum::<usize>() > LONGEST_CUE) {
        Some(cue) => Err(message!("cues.too_long", at = format!("{:.1}", cue.span.start), limit = LONGEST_CUE)),
        None if cues.is_empty() => Err(message!("cues.none")),
        None => Ok(cues),
    }
}

/// Reads the cues of SRT or WebVTT. A cue runs up to the next one's number or name, so blank lines may be missing or to
/// spare.
fn blocks(lines: &[&str], is_vtt: bool) -> Result<Vec<Cue>, Message> {
    let starts = timing_lines(lines)?;
    let is_numbered = starts
        .first()
        .is_some_and(|first| lines[..*first].iter().rfind(|line| !is_blank(line)).is_some_and(|line| is_number(line)));
    let cue = |(position, &start): (usize, &usize)| {
        let times = TIMES.captures(lines[start]).and_then(|found| span(&found[1], &found[2]));
        let next = starts.get(position + 1).copied();
        let mut body = &lines[start + 1..next.unwrap_or(lines.len())];
        let written = body.iter().rposition(|line| !is_blank(line)).map_or(&[][..], |last| &body[..=last]);
        match written.split_last().filter(|_| next.is_some()) {
            Some((last, rest)) if is_number(last) && (is_numbered && !is_vtt || written.len() == body.len()) => {
                body = rest
            }
            _ => {}
        }
        if is_vtt {
            // Names, notes and styles follow a blank line.
            let first = body.iter().position(|line| line.is_empty() || !is_blank(line)).unwrap_or(body.len());
            body = &body[first..];
            body = &body[..body.iter().position(is_blank).unwrap_or(body.len())];
        }
        let body = body.join("\n");
        let text = if is_vtt { vtt_text(&body) } else { srt_text(&body) };
        Ok(cue(times.ok_or_else(|| bad_times(start, lines[start]))?, &text))
    };
    starts.iter().enumerate().map(cue).collect()
}

/// The indices of the lines that time a cue. Amid a cue's text, `10:30 --> 11:00` is text too.
fn timing_lines(lines: &[&str]) -> Result<Vec<usize>, Message> {
    let mut starts = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let (follows_blank, follows_number) = match lines[..index] {
            [.., last] if is_number(last) => (false, true),
            [.., last] => (is_blank(&last), false),
            [] => (true, false),
        };
        let is_expected = follows_blank || follows_number;
        let is_like_times = line.trim().starts_with(char::is_numeric)
            && (line.contains("-->") || follows_number && line.matches([':', '：']).count() >= 2);
        match TIMES.captures(line) {
            Some(times) if is_expected || times[1].contains([',', '.', '，']) => starts.push(index),
            None if is_expected && is_like_times => return Err(bad_times(index, line)),
            _ => {}
        }
    }
    Ok(starts)
}

/// Reads the cues of ASS or SSA.
fn events(lines: &[&str]) -> Result<Vec<Cue>, Message> {
    let names = |list: &str| list.split(',').map(|name| name.trim().to_lowercase()).collect::<Vec<_>>();
    let (mut fields, mut cues) = (names(USUAL_EVENT_FIELDS), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        let Some((kind, rest)) = line.split_once(':') else { continue };
        match kind.trim().to_lowercase().as_str() {
            "format" if names(rest).iter().any(|name| name == "text") => fields = names(rest),
            "dialogue" => {
                let values: Vec<_> = rest.splitn(fields.len(), ',').collect();
                let field = |name: &str| values.get(fields.iter().position(|field| field == name)?).copied();
                let times = field("start").zip(field("end")).and_then(|(start, end)| span(start, end));
                let (times, text) = times.zip(field("text")).ok_or_else(|| bad_times(index, line))?;
                cues.push(cue(times, fasrt::ass::text::PlainText::new(text).normalize()));
            }
            _ => {}
        }
    }
    Ok(cues)
}

/// An SRT cue's text, without tags.
fn srt_text(body: &str) -> String {
    // The parser would take the middle of "a<b and c>d" for a bold tag. A tag has only attributes after its name.
    static TAG_OR_STRAY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?i)</?(?:[bius]|br|font){ATTRIBUTES}/?>|<font\s+\w+\s*=[^<>]*>|<"))
            .expect("the pattern is valid")
    });
    // The joiner stops the parser, and `tidy` takes it out again.
    let body = TAG_OR_STRAY.replace_all(body, |found: &regex::Captures<'_>| match &found[0] {
        "<" => format!("<{JOINER}"),
        tag => tag.to_owned(),
    });
    fasrt::srt::text::PlainText::new(&body).normalize().to_owned()
}

/// A WebVTT cue's text, without tags and without the readings that ruby puts above the text.
fn vtt_text(body: &str) -> String {
    // A `<` that opens no tag should have been escaped, and was meant as text.
    static STRAY: LazyLock<Regex> = LazyLock::new(|| {
        let styles = format!(r"</?(?:[biucv]|ruby|rt|lang|font)(?:\.[^\s<>]*)?{ATTRIBUTES}>|<font\s+\w+\s*=[^<>]*>");
        // Only these two take free text. Within a word, as in "u<v and w>x", a speaker's name has no small first
        // letter.
        let annotated = r"\B<v[.\s][^<>]*>|<v(?:\.[^\s<>]*)?\s+(?-i:[^a-z\s<>])[^<>]*>|<lang(?:\.[^\s<>]*)?\s+[\w-]+>";
        Regex::new(&format!(r"(?i){styles}|{annotated}|<\d+:[\d:.]+>|<br\s*/?>|\{{\\an\d\}}|<"))
            .expect("the pattern is valid")
    });
    let body = STRAY.replace_all(body, |found: &regex::Captures<'_>| match found[0].to_lowercase() {
        tag if tag == "<" => "&lt;".to_owned(),
        tag if tag.starts_with("<br") => "\n".to_owned(),
        tag if tag.starts_with('{') => String::new(),
        tag => tag,
    });
    let (mut text, mut is_reading) = (String::new(), false);
    for token in CueParser::new(&body) {
        match token {
            CueToken::Text(run) if !is_reading => text += run.normalize(),
            CueToken::StartTag { tag: Tag::RubyText, .. } => is_reading = true,
            CueToken::EndTag(Tag::RubyText | Tag::Ruby) => is_reading = false,
            _ => {}
        }
    }
    text
}

fn cue(span: Span, text: &str) -> Cue {
    Cue { span, lines: text.lines().map(tidy).filter(|line| !line.is_empty()).collect() }
}

fn span(start: &str, end: &str) -> Option<Span> {
    Some(Span::new(seconds(start)?, seconds(end)?)).filter(|span| span.length() >= 0.0)
}

/// `1:02:03,5`, `02:03.500`, `1:02:03:50` or `1:02:03`.
fn seconds(stamp: &str) -> Option<f64> {
    let stamp = stamp.replace('：', ":").replace(['，', ','], ".").replace(char::is_whitespace, "");
    let (sign, stamp) = stamp.strip_prefix('-').map_or((1.0, stamp.as_str()), |rest| (-1.0, rest));
    let last_mark = stamp.rfind('.').or_else(|| stamp.rfind(':').filter(|_| stamp.matches(':').count() == 3));
    let (whole, fraction) = last_mark.map_or((stamp, "0"), |at| (&stamp[..at], &stamp[at + 1..]));
    let parts: Vec<u32> = whole.split([':', '.']).map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let is_clock =
        matches!(parts[..], [_, 0..60] | [_, 0..60, 0..60]) && fraction.bytes().all(|byte| byte.is_ascii_digit());
    let whole = parts.iter().fold(0.0, |total, part| total * 60.0 + f64::from(*part));
    Some(sign * (whole + format!("0.{fraction}").parse::<f64>().ok()?)).filter(|_| is_clock)
}

fn is_number(line: &str) -> bool {
    !is_blank(&line) && line.trim().chars().all(char::is_numeric)
}

fn is_blank(line: &&str) -> bool {
    line.trim().is_empty()
}

fn bad_times(index: usize, line: &str) -> Message {
    let text: String = tidy(line).chars().take(60).collect();
    message!("cues.bad_times", line = index + 1, text)
}
