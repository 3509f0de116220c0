//! Finds "the part where she talks about food". Like a quotation, the topic is never read as a request.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::quotes::Quotation;

const LONGEST_TOPIC_BYTES: usize = 200;

static PATTERNS: LazyLock<BTreeMap<String, Regex>> = LazyLock::new(|| {
    let yaml = concat!(include_str!("../../data/phrases/topics.yaml"), include_str!("../../data/phrases/cues.yaml"));
    let sources: BTreeMap<String, String> = serde_saphyr::from_str(yaml).expect("the built-in phrases are valid");
    let compile = |source| Regex::new(&format!("(?ix){source}")).expect("the built-in patterns are valid");
    sources.into_iter().map(|(name, source)| (name, compile(source))).collect()
});

/// In order and apart. `is_known` tells whether these bytes hold only words of the tables.
pub(super) fn find(request: &str, quotations: &[Quotation], is_known: impl Fn(Range<usize>) -> bool) -> Vec<Quotation> {
    let leads: Vec<_> = PATTERNS["lead"].find_iter(request).map(|lead| lead.range()).collect();
    let after_lead = |lead: &Range<usize>| {
        if let Some(quoted) = quotations.iter().find(|quotation| quotation.whole.start == lead.end) {
            return Some(Quotation { whole: lead.start..quoted.whole.end, inner: quoted.inner.clone() });
        }
        let later = leads.iter().map(|other| other.start).chain(quotations.iter().map(|it| it.whole.start));
        let limit = later.filter(|start| *start > lead.end).fold(next_stop(request, lead.end), usize::min);
        let end = end_within(request, lead.end..limit, &is_known);
        Some(Quotation { whole: lead.start..end, inner: lead.end..end }).filter(|topic| !is_quoted(topic, quotations))
    };
    let enclosed = PATTERNS["enclosed"].captures_iter(request).filter_map(|found| {
        let topic = Quotation { whole: found.get_match().range(), inner: found.name("topic")?.range() };
        Some(topic).filter(|topic| !is_quoted(topic, quotations))
    });
    let mut topics: Vec<_> = leads.iter().filter_map(after_lead).chain(enclosed).collect();
    topics.retain(|topic| {
        let words = &request[topic.inner.clone()];
        words.contains(char::is_alphanumeric)
            && words.len() <= LONGEST_TOPIC_BYTES
            && !PATTERNS["no_topic"].is_match(words)
    });
    topics.sort_by_key(|topic| topic.whole.start);
    topics.dedup_by(|later, earlier| later.whole.start < earlier.whole.end);
    topics
}

/// Where the next punctuation mark is, or else the end.
pub(super) fn next_stop(request: &str, from: usize) -> usize {
    PATTERNS["stop"].find_at(request, from).map_or(request.len(), |stop| stop.start())
}

/// Where the user's own words end within these bytes: at the first link from which `is_request` holds.
pub(super) fn end_within(request: &str, bytes: Range<usize>, is_request: impl Fn(Range<usize>) -> bool) -> usize {
    let Range { start, end: limit } = bytes;
    let links = PATTERNS["link"].find_iter(&request[start..limit]).map(|link| start + link.start());
    let mut links = links.take_while(|link| link - start <= LONGEST_TOPIC_BYTES);
    let end = links.find(|link| is_request(*link..limit.min(request.floor_char_boundary(link + LONGEST_TOPIC_BYTES))));
    start + request[start..end.unwrap_or(limit)].trim_end().len()
}

/// Whether the text has a match of the pattern with this name in `cues.yaml`.
pub(super) fn holds(pattern: &str, text: &str) -> bool {
    PATTERNS[pattern].is_match(text)
}

/// What follows the first such match.
pub(super) fn after<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    PATTERNS[pattern].find(text).map(|found| &text[found.end()..])
}

/// Whether any part of it lies in one of them.
pub(super) fn is_quoted(text: &Quotation, quotations: &[Quotation]) -> bool {
    quotations.iter().any(|other| other.whole.start < text.whole.end && text.whole.start < other.whole.end)
}
