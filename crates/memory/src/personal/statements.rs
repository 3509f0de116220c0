//! Finds what a request says is to last or to be forgotten, by the patterns in `data/statements.yaml`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{LazyLock, Mutex, PoisonError};

use regex::Regex;

use super::{Meaning, Trade};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Statement {
    Preference(String),
    Fact(String),
    /// What follows "forget".
    Forget(String),
}

/// What is known of a request besides its words.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Setting {
    /// It has files or follows an edit, which "forget the music" may then be about.
    pub(super) has_work: bool,
    pub(super) has_just_remembered: bool,
}

struct Clause {
    typed: Range<usize>,
    /// Where the next one begins.
    next: usize,
    ends_sentence: bool,
}

/// The statements, and the request without them.
pub(super) fn divide(text: &str, setting: Setting, trade: &dyn Trade) -> (Vec<Statement>, String) {
    let lower = text.to_lowercase();
    if !source("hints").split(',').any(|hint| lower.contains(hint.trim())) {
        return (Vec::new(), text.to_owned());
    }
    let clauses = clauses(text);
    let (mut statements, mut rest, mut at, mut is_reported, mut end) = (Vec::new(), String::new(), 0, false, 0);
    while let Some(clause) = clauses.get(at) {
        let last = if is_reported { at } else { reach(text, &clauses, at, setting, trade) };
        let said = &text[clause.typed.start..clauses[last].typed.end];
        let is_question = pattern("question").is_match(&text[clause.typed.start..clauses[last].next]);
        match statement(said, is_question, setting, trade).filter(|_| !is_reported) {
            Some(whole) => {
                match split_off_order(said, setting, trade) {
                    Some((standing, order)) => {
                        statements.push(standing);
                        end = rest.len() + order.len();
                        rest += &text[clauses[last].typed.end - order.len()..clauses[last].next];
                    }
                    None => statements.push(whole),
                }
                at = last + 1;
            }
            None => {
                let own = &text[clause.typed.clone()];
                // A colon at the end of a line brings in a pasted text, which may have many sentences.
                let is_pasted = rest.contains(":\n") || rest.contains("：\n") || own.ends_with([':', '：']);
                is_reported = is_pasted || !clause.ends_sentence && (is_reported || pattern("reported").is_match(own));
                if !anchored("politeness").replace(own, "").trim().is_empty() {
                    end = rest.len() + own.len();
                    rest += &text[clause.typed.start..clause.next];
                }
                at += 1;
            }
        }
    }
    rest.truncate(end);
    if statements.is_empty() { (statements, text.to_owned()) } else { (statements, rest) }
}

/// What a statement asks for, without the words that make it last.
pub(super) fn gist(said: &str) -> String {
    let said = ending().replace(said.trim().trim_end_matches(['.', '!', '?', '。', '！', '？']), "");
    let mut gist = pattern("lasting_within").replace(&said, "$1$2$3").into_owned();
    for name in ["politeness", "remember", "politeness", "lasting", "politeness", "habit"] {
        gist = anchored(name).replace(&gist, "$kept").trim_start().to_owned();
    }
    let (negation, gist) = after("never", &gist).map_or(("", gist.as_str()), |rest| (source("negation"), rest));
    format!("{negation}{}", after("wisher", gist).unwrap_or(gist))
}

pub(super) fn statement(said: &str, is_question: bool, setting: Setting, trade: &dyn Trade) -> Option<Statement> {
    let plain = after("politeness", said).filter(|plain| after("after_that", plain).is_none())?;
    if let Some(what) = after("forget", plain) {
        let is_bare = ["that", "那个", "吧", ""].contains(&what.to_lowercase().as_str());
        let is_meant = pattern("of_memory").is_match(what) || is_bare && setting.has_just_remembered;
        let is_dismissal = what.eq_ignore_ascii_case("it") || is_bare && !what.eq_ignore_ascii_case("that");
        return (is_meant || !setting.has_work && !is_dismissal).then(|| Statement::Forget(what.to_owned()));
    }
    if let Some(what) = after("not_always", plain).filter(|what| matches!(trade.meaning(what), Meaning::Lasting(_))) {
        return Some(Statement::Forget(what.to_owned()));
    }
    let remembered = after("remember", plain).and_then(|rest| after("politeness", rest));
    let plain = remembered.unwrap_or(plain);
    let habit = after("habit", plain).or_else(|| after("never", plain));
    let is_marked = after("lasting", plain).is_some() || ending().is_match(plain);
    let is_hinted = pattern("lasting_within").is_match(plain) || !setting.has_work && after("taste", plain).is_some();
    if !is_marked && !is_hinted && habit.is_none() && remembered.is_none() {
        return None;
    }
    let gist = gist(said);
    let is_understood = matches!(trade.meaning(&gist), Meaning::Lasting(_));
    // "The camera shakes every time" ends like a preference, and is none.
    let is_order = after("lasting", plain).is_some() || after("order", habit.unwrap_or(plain)).is_some();
    let is_preference = match is_question {
        true => is_understood && pattern("favour").is_match(said),
        false => is_understood || is_order && (is_marked || habit.is_some()),
    };
    match remembered {
        _ if !gist.contains(char::is_alphanumeric) => None,
        _ if is_preference => Some(Statement::Preference(said.to_owned())),
        Some(_) if !is_question => {
            let fact = anchored("remember").replace(after("politeness", said)?, "$kept").trim().to_owned();
            Some(Statement::Fact(fact))
        }
        _ => None,
    }
}

/// The last clause of a statement that begins with clause `first`.
fn reach(text: &str, clauses: &[Clause], first: usize, setting: Setting, trade: &dyn Trade) -> usize {
    let through = |last: usize| &text[clauses[first].typed.start..clauses[last].typed.end];
    let is_statement = |said: &str| statement(said, false, setting, trade).is_some();
    let is_lasting = |said: &str| matches!(trade.meaning(&gist(said)), Meaning::Lasting(_));
    let mut last = first;
    while let Some(next) = clauses.get(last + 1).filter(|_| !clauses[last].ends_sentence) {
        let (said, next) = (through(last), &text[next.typed.clone()]);
        let is_unfinished = gist(said).is_empty() && after("politeness", said) != Some("")
            || is_statement(said) && after("condition", &gist(said)).is_some_and(|rest| !rest.contains([',', '，']));
        let goes_on = || match trade.meaning(next) {
            _ if is_statement(next) || pattern("this_once").is_match(next) => false,
            Meaning::Job => false,
            // With work at hand, a whole wish that follows is for that work.
            Meaning::Lasting(_) if setting.has_work => !is_lasting(said) && is_lasting(through(last + 1)),
            Meaning::Lasting(_) => is_lasting(through(last + 1)),
            Meaning::Unknown if is_lasting(through(last + 1)) => true,
            Meaning::Unknown => !is_lasting(said) && continues(statement(said, false, setting, trade), next),
        };
        if !(is_unfinished
            || gist(next).is_empty() && ending().is_match(through(last + 1))
            || is_statement(said) && goes_on())
        {
            break;
        }
        last += 1;
    }
    last
}

/// Whether a clause that no rule understands belongs to the statement before it. In doubt it does not, since an order
/// that is kept by mistake would be carried out in every later session.
fn continues(statement: Option<Statement>, next: &str) -> bool {
    if matches!(statement, Some(Statement::Fact(_))) && after("more_of_a_fact", next).is_some() {
        return after("wish_for_now", next).or(after("action", next)).is_none();
    }
    let is_list_item = pattern("list_item").is_match(next) && after("order", next).or(after("action", next)).is_none();
    let is_qualifier = after("qualifier", next).is_some();
    !pattern("particular").is_match(next) && (is_list_item || is_qualifier || after("manner", next).is_some())
}

/// The statement and the order for now, where they are run together: "never call me again just refund order 18".
fn split_off_order<'a>(said: &'a str, setting: Setting, trade: &dyn Trade) -> Option<(Statement, &'a str)> {
    if matches!(trade.meaning(&gist(said)), Meaning::Lasting(_)) || pattern("quotes").is_match(said) {
        return None;
    }
    pattern("run_on").find_iter(said).find_map(|found| {
        let (head, order) =
            (said[..found.start()].trim_end(), said[found.start()..].trim_start_matches([':', '：', '—', '…', ' ']));
        let is_order = after("action", order).is_some() && pattern("particular").is_match(order);
        let is_whole = after("condition", &gist(head)).is_none();
        Some((statement(head, false, setting, trade).filter(|_| is_order && is_whole)?, order))
    })
}

fn clauses(text: &str) -> Vec<Clause> {
    let quotes: Vec<_> = pattern("quotes").find_iter(text).map(|quote| quote.range()).collect();
    let (mut clauses, mut start) = (Vec::new(), text.len() - text.trim_start().len());
    for found in pattern("breaks").captures_iter(text) {
        let gap = found.get_match();
        if gap.start() >= start && !quotes.iter().any(|quote| quote.contains(&gap.start())) {
            let ends_sentence = found.name("end").is_some() || gap.as_str().contains('\n');
            clauses.push(Clause { typed: start..gap.start(), next: gap.end(), ends_sentence });
            start = gap.end();
        }
    }
    let end = text.trim_end().len();
    clauses.extend((start < end).then_some(Clause { typed: start..end, next: text.len(), ends_sentence: true }));
    clauses
}

/// What follows the pattern, if the text begins with it.
fn after<'a>(name: &str, text: &'a str) -> Option<&'a str> {
    anchored(name).find(text).map(|found| &text[found.end()..])
}

pub(super) fn pattern(name: &str) -> Regex {
    compiled(source(name).to_owned())
}

fn anchored(name: &str) -> Regex {
    compiled(format!("^(?:{})", source(name)))
}

fn ending() -> Regex {
    compiled(format!("(?:{})$", source("lasting_after")))
}

pub(super) fn source(name: &str) -> &'static str {
    static SOURCES: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
        serde_saphyr::from_str(include_str!("../../data/statements.yaml")).expect("the built-in patterns are valid")
    });
    &SOURCES[name]
}

fn compiled(source: String) -> Regex {
    static COMPILED: Mutex<BTreeMap<String, Regex>> = Mutex::new(BTreeMap::new());
    let compile = |source: &String| Regex::new(&format!("(?ix){source}")).expect("the built-in patterns are valid");
    COMPILED.lock().unwrap_or_else(PoisonError::into_inner).entry(source).or_insert_with_key(compile).clone()
}
