//! Finds quoted text, which is the user's own and is never read as a request.

use std::ops::Range;

/// Each opening mark, and those that may close it. Input methods often give the same curly mark twice.
const MARKS: [(char, &str); 11] = [
    ('"', "\"”“"),
    ('“', "”“\""),
    ('”', "”“"),
    ('＂', "＂"),
    ('\'', "'’"),
    ('‘', "’‘'"),
    ('「', "」"),
    ('『', "』"),
    ('《', "》"),
    ('【', "】"),
    ('«', "»"),
];

#[derive(Clone)]
pub(super) struct Quotation {
    /// With its marks.
    pub whole: Range<usize>,
    pub inner: Range<usize>,
}

/// Marks around a file's name, or within it, quote nothing.
pub(super) fn find(request: &str, names: &[&str]) -> Vec<Quotation> {
    let mut found = Vec::new();
    // A mark that is not closed from here is not closed from further on, and remembering that keeps this linear.
    let mut unclosed = Vec::new();
    let mut at = 0;
    while let Some(mark) = request[at..].chars().next() {
        let (start, name) = (at, names.iter().find(|name| request[at..].starts_with(**name)));
        at += name.map_or(mark.len_utf8(), |name| name.len());
        let Some((_, closers)) = MARKS.iter().find(|(opener, _)| *opener == mark) else { continue };
        if name.is_some() || unclosed.contains(&mark) || is_single(mark) && request[..start].ends_with(is_in_a_word) {
            continue;
        }
        let Some(closer) = closing(request, at, closers) else {
            unclosed.push(mark);
            continue;
        };
        let typed = &request[at..closer.start];
        let (text, text_start) = (typed.trim(), closer.start - typed.trim_start().len());
        if !text.is_empty() && !names.iter().any(|name| name.eq_ignore_ascii_case(text)) {
            found.push(Quotation { whole: start..closer.end, inner: text_start..text_start + text.len() });
        }
        at = closer.end;
    }
    found
}

fn closing(request: &str, from: usize, closers: &str) -> Option<Range<usize>> {
    request[from..].char_indices().find_map(|(offset, mark)| {
        let bytes = from + offset..from + offset + mark.len_utf8();
        let is_apostrophe = is_single(mark) && request[bytes.end..].starts_with(is_in_a_word);
        (closers.contains(mark) && !is_apostrophe).then_some(bytes)
    })
}

fn is_single(mark: char) -> bool {
    matches!(mark, '\'' | '‘' | '’')
}

fn is_in_a_word(character: char) -> bool {
    character.is_alphanumeric() && !super::text::is_han(character)
}
