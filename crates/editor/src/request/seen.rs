//! Finds "the shots with the dog" and "start with the coffee". Like a quotation, the subject is never read as a request.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use clipwright_media::sight::{Query, subjects_named_in};
use regex::Regex;
use serde::Deserialize;

use super::quotes::Quotation;
use super::topics;
use super::word::{Role, Token, Verb, Word};

const LONGEST_SUBJECT_BYTES: usize = 100;
/// An answer with more characters than this is no subject, unless it holds one of the vocabulary.
const LONGEST_ANSWER: usize = 24;
/// A form is looked for in so many places, which keeps reading linear.
const MOST_LEADS: usize = 64;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../../data/phrases/seen.yaml")).expect("the forms are valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    parts: BTreeMap<String, String>,
    forms: Vec<Form>,
    quoted: Vec<(Role, Pattern)>,
    negation: Pattern,
    ending: Pattern,
    wanted_back: Pattern,
    joint: Pattern,
    definite: Pattern,
    no_subject: Pattern,
    answer: Pattern,
    statement: Pattern,
    no_filter: Pattern,
    music: Pattern,
    instruments: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Form {
    role: Role,
    subject: Allowed,
    lead: Pattern,
    tail: Option<Pattern>,
    /// The form does not count where the text before it matches this.
    unless_after: Option<Pattern>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Allowed {
    Any,
    HoldsKnownOrDefinite,
    HoldsKnown,
    Known,
}

/// It is compiled when first used.
#[derive(Deserialize)]
#[serde(transparent)]
struct Pattern {
    source: String,
    #[serde(skip)]
    compiled: std::sync::OnceLock<Regex>,
}

/// `taken` are the quotations and topics, and `tokens_of` reads bytes of the request by the tables. The result is in order.
pub(super) fn find(
    request: &str,
    taken: &[Quotation],
    tokens_of: &dyn Fn(Range<usize>) -> Vec<Token>,
) -> Vec<(Quotation, Role)> {
    let in_quotes = |quotation: &Quotation| {
        let from = request.floor_char_boundary(quotation.whole.start.saturating_sub(60));
        let before = &request[from..quotation.whole.start];
        let (lead, role) = TABLE.quoted.iter().find_map(|(role, lead)| Some((lead.regex().find(before)?, *role)))?;
        let whole = from + lead.start()..quotation.whole.end;
        let others = taken.iter().filter(|other| other.whole != quotation.whole);
        let is_free = others.into_iter().all(|other| other.whole.end <= whole.start || whole.end <= other.whole.start);
        (is_free && (role == Role::Part || !TABLE.negation.regex().is_match(&before[..lead.start()])))
            .then(|| (Quotation { whole, inner: quotation.inner.clone() }, role))
    };
    let mut found: Vec<_> = taken.iter().take(MOST_LEADS).filter_map(in_quotes).collect();
    // The patterns take longer to compile than a plain request takes to read.
    let mut free = 0;
    let gaps = taken.iter().map(|it| it.whole.clone()).chain(std::iter::once(request.len()..request.len()));
    let mut words = gaps.flat_map(|it| tokens_of(std::mem::replace(&mut free, it.end)..it.start));
    if !words.any(|token| token.word == Word::Unknown) && subjects_named_in(request).is_empty() {
        return found;
    }
    let reader = Reader { request, taken, tokens_of };
    for form in &TABLE.forms {
        let leads: Vec<_> = form.lead.regex().captures_iter(request).take(MOST_LEADS).collect();
        // Of two leads before one subject the later is its own.
        for lead in leads.iter().rev() {
            let start = lead.name("kept").map_or(lead.get_match().start(), |kept| kept.end());
            let before = &request
                [request.floor_char_boundary(lead.get_match().start().saturating_sub(40))..lead.get_match().start()];
            let reach = request.floor_char_boundary(lead.get_match().end() + 2 * LONGEST_SUBJECT_BYTES);
            let clause_start =
                lead.get_match().start() - before.rsplit([',', '.', '，', '。']).next().unwrap_or("").len();
            let clause = &request[clause_start..topics::next_stop(&request[..reach], lead.get_match().end())];
            let is_ruled_out = form.unless_after.as_ref().is_some_and(|it| it.regex().is_match(before))
                || TABLE.no_filter.regex().is_match(clause);
            let others: Vec<_> = found.iter().map(|(other, _)| other.clone()).collect();
            let own = reader.after_lead(form, start..lead.get_match().end(), &others).filter(|_| !is_ruled_out);
            let is_free = |own: &Quotation| !topics::is_quoted(own, taken) && !topics::is_quoted(own, &others);
            found.extend(own.filter(is_free).map(|own| (own, form.role)));
        }
    }
    found.sort_by_key(|(own, _)| own.whole.start);
    found
}

/// "The dogs and the cat" are two subjects, and "black and white film" is one.
pub(super) fn each_subject(text: &str) -> Vec<&str> {
    let parts: Vec<_> = TABLE.joint.regex().split(text).collect();
    let stands_alone = |part: &&str| TABLE.definite.regex().is_match(part) || Query::of_known(part).is_some();
    let is_a_list = Query::of_known(text).is_none() && !parts.contains(&"") && parts[1..].iter().all(stands_alone);
    if is_a_list { parts } else { vec![text] }
}

/// What an answer names in place of a subject that was not found.
pub(crate) fn subject_of_answer(answer: &str) -> Option<String> {
    let subject = TABLE.answer.regex().captures(answer)?.name("subject")?.as_str();
    let is_brief = subject.len() <= LONGEST_ANSWER && subject.split_whitespace().count() <= 3;
    let is_named = subject.len() <= LONGEST_SUBJECT_BYTES && !subjects_named_in(subject).is_empty();
    let is_new = super::lexer::lex(subject, &[]).iter().any(|token| token.word == Word::Unknown);
    let is_a_thing = !TABLE.no_subject.regex().is_match(subject) && !TABLE.statement.regex().is_match(subject);
    (is_a_thing && (is_named || is_brief && is_new)).then(|| TABLE.ending.regex().replace(subject, "").into_owned())
}

struct Reader<'a> {
    request: &'a str,
    taken: &'a [Quotation],
    tokens_of: &'a dyn Fn(Range<usize>) -> Vec<Token>,
}

impl Reader<'_> {
    /// `others` are the subjects that have been found so far.
    fn after_lead(&self, form: &Form, lead: Range<usize>, others: &[Quotation]) -> Option<Quotation> {
        let request = self.request;
        let later = self.taken.iter().chain(others).map(|it| it.whole.start).filter(|start| *start >= lead.end);
        let reach = request.floor_char_boundary(lead.end + 2 * LONGEST_SUBJECT_BYTES);
        let limit = later.fold(topics::next_stop(&request[..reach], lead.end), usize::min);
        let (mut inner, mut end) = match &form.tail {
            Some(tail) => {
                let first = request.ceil_char_boundary(lead.end + 1).min(limit);
                let tail = tail.regex().captures_at(&request[..limit], first)?;
                (lead.end..tail.get_match().start(), tail.name("kept").map_or(tail.get_match().end(), |it| it.start()))
            }
            None => {
                let end = topics::end_within(request, lead.end..limit, |rest| self.starts_another_request(rest));
                let ending = TABLE.ending.regex().find(&request[lead.end..end]);
                (lead.end..ending.map_or(end, |ending| lead.end + ending.start()), end)
            }
        };
        let mut start = lead.start;
        if form.role == Role::Theme {
            // The "upbeat" of "an upbeat beach vlog" is read as usual.
            inner.start = (self.tokens_of)(inner.clone()).iter().find(|it| it.word == Word::Unknown)?.typed.start;
            start = inner.start;
        } else if form.role == Role::Missed {
            end += TABLE.wanted_back.regex().find(&request[end..]).map_or(0, |wanted| wanted.end());
        }
        self.is_subject(inner.clone(), form.subject).then_some(Quotation { whole: start..end, inner })
    }

    /// Whether these bytes, after a word such as "and", are no more of the subject.
    fn starts_another_request(&self, rest: Range<usize>) -> bool {
        let tokens = (self.tokens_of)(rest.clone());
        let has_own_verb = matches!(
            tokens[..],
            [
                Token { word: Word::And | Word::Stop, .. },
                Token { word: Word::Verb(_) | Word::Only | Word::Start | Word::End, .. },
                ..
            ]
        );
        let names_more =
            tokens.first().is_some_and(|it| it.word.separates()) && !subjects_named_in(&self.request[rest]).is_empty();
        has_own_verb
            || tokens.iter().all(|it| it.word != Word::Unknown)
                && (!names_more || tokens.iter().any(|it| asks(it.word)))
    }

    fn is_subject(&self, bytes: Range<usize>, allowed: Allowed) -> bool {
        let (text, tokens) = (&self.request[bytes.clone()], (self.tokens_of)(bytes));
        let is_known = each_subject(text).into_iter().all(|subject| Query::of_known(subject).is_some());
        let is_new = tokens.iter().any(|token| token.word == Word::Unknown);
        let asks = tokens.iter().any(|token| asks(token.word));
        let is_plain =
            is_new && !asks && text.len() <= LONGEST_SUBJECT_BYTES && !TABLE.no_subject.regex().is_match(text);
        let holds_known = || !subjects_named_in(text).is_empty();
        match allowed {
            // "The interview" and "the picture" mean the video, unless a shot is said to show them.
            Allowed::Any => is_plain || is_known && (is_new || !asks),
            _ if TABLE.instruments.regex().is_match(text) && TABLE.music.regex().is_match(self.request) => false,
            _ if is_known => is_new,
            Allowed::HoldsKnownOrDefinite => is_plain && (holds_known() || TABLE.definite.regex().is_match(text)),
            Allowed::HoldsKnown => is_plain && holds_known(),
            Allowed::Known => false,
        }
    }
}

/// Whether the word has a meaning for the edit, which a subject must not swallow.
fn asks(word: Word) -> bool {
    use Word::*;
    word.is_property()
        || matches!(
            word,
            Feature(_) | Command(_) | Unit(_) | Time(_) | Nth(_) | File(..) | Highlight | Best | Join | Flaw
        )
        || matches!(word, Only | Says | Said | Complaint | Longer | Writing)
        || matches!(word, Choice(choice) if choice.stands_alone() && !matches!(choice, super::subject::Choice::Look(_)))
        || matches!(
            word,
            Verb(self::Verb::Keep | self::Verb::Remove | self::Verb::Not | self::Verb::Off | self::Verb::Extract)
        )
}

impl Pattern {
    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let expand = |text: String| {
                TABLE
                    .parts
                    .iter()
                    .fold(text, |text, (name, part)| text.replace(&format!("<{name}>"), &format!("(?:{part})")))
            };
            // A part may hold other parts.
            let source = expand(expand(self.source.clone()));
            Regex::new(&format!("(?ix){source}")).expect("the built-in patterns are valid")
        })
    }
}
