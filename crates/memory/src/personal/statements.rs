//! Finds what a request says is to last or to be forgotten, by the patterns in `data/statements.yaml`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{LazyLock, Mutex, PoisonError};

use regex::Regex;

use super::continuation::{ClauseRelation, NextClause, is_one_off};
use super::{Domain, Meaning};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Statement {
    Preference(String),
    Fact(String),
    /// What follows "forget".
    Forget(String),
    /// A rule with words that may limit it or may ask for something else. It is not kept.
    Unclear(String),
}

/// What is known of a request besides its words.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct RequestContext {
    /// The request has files or follows an edit, which "forget the music" may then be about.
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
pub(super) fn divide(text: &str, context: RequestContext, domain: &dyn Domain) -> (Vec<Statement>, String) {
    let lower = text.to_lowercase();
    if !source("hints").split(',').any(|hint| lower.contains(hint.trim())) {
        return (Vec::new(), text.to_owned());
    }
    let clauses = clauses(text);
    let (mut statements, mut rest, mut at, mut is_reported, mut end) = (Vec::new(), String::new(), 0, false, 0);
    // A limit that may lead up to a rule, as "for small orders" does: its start, and the length and end of the rest before it.
    let mut lead = None::<(usize, usize, usize)>;
    while let Some(clause) = clauses.get(at) {
        let (last, is_clear) = if is_reported { (at, true) } else { reach(text, &clauses, at, context, domain) };
        let said = &text[clause.typed.start..clauses[last].typed.end];
        let is_question = pattern("question").is_match(&text[clause.typed.start..clauses[last].next]);
        let found = if is_clear {
            statement(said, is_question, context, domain)
        } else {
            Some(Statement::Unclear(said.to_owned()))
        };
        match found.filter(|_| !is_reported) {
            Some(whole) => {
                let (mut current, order) = split_off_order(whole, said, context, domain);
                if let (Statement::Preference(rule), Some((start, length, earlier_end))) = (&mut current, lead.take()) {
                    rule.insert_str(0, &text[start..clause.typed.start]);
                    rest.truncate(length);
                    end = earlier_end;
                }
                statements.push(current);
                if !order.is_empty() {
                    end = rest.len() + order.len();
                    rest += &text[clauses[last].typed.end - order.len()..clauses[last].next];
                }
                at = last + 1;
            }
            None => {
                let own = &text[clause.typed.clone()];
                let leads = !clause.ends_sentence && may_lead_to_rule(own, context, domain);
                lead = lead.or(Some((clause.typed.start, rest.len(), end))).filter(|_| leads);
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

pub(super) fn statement(
    said: &str,
    is_question: bool,
    context: RequestContext,
    domain: &dyn Domain,
) -> Option<Statement> {
    let plain = after("politeness", said).filter(|plain| after("after_that", plain).is_none())?;
    if let Some(what) = after("forget", plain) {
        let is_bare = ["that", "那个", "吧", ""].contains(&what.to_lowercase().as_str());
        let is_meant = pattern("of_memory").is_match(what) || is_bare && context.has_just_remembered;
        let is_dismissal = what.eq_ignore_ascii_case("it") || is_bare && !what.eq_ignore_ascii_case("that");
        return (is_meant || !context.has_work && !is_dismissal).then(|| Statement::Forget(what.to_owned()));
    }
    if let Some(what) = after("not_always", plain).filter(|what| matches!(domain.meaning(what), Meaning::Lasting(_))) {
        return Some(Statement::Forget(what.to_owned()));
    }
    let remembered = after("remember", plain).and_then(|rest| after("politeness", rest));
    let plain = remembered.unwrap_or(plain);
    let habit = after("habit", plain).or_else(|| after("never", plain));
    let is_marked = after("lasting", plain).is_some() || ending().is_match(plain);
    let is_hinted = pattern("lasting_within").is_match(plain) || !context.has_work && after("taste", plain).is_some();
    if !is_marked && !is_hinted && habit.is_none() && remembered.is_none() {
        return None;
    }
    let gist = gist(said);
    let is_understood = matches!(domain.meaning(&gist), Meaning::Lasting(_));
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

/// The last clause of a statement that begins with clause `first`, and whether it is clear that this one belongs to it.
fn reach(text: &str, clauses: &[Clause], first: usize, context: RequestContext, domain: &dyn Domain) -> (usize, bool) {
    let through = |last: usize| &text[clauses[first].typed.start..clauses[last].typed.end];
    let is_statement = |said: &str| statement(said, false, context, domain).is_some();
    let is_lasting = |said: &str| matches!(domain.meaning(&gist(said)), Meaning::Lasting(_));
    let mut last = first;
    while let Some([own, following]) = clauses.get(last..last + 2) {
        let (said, longer, words) = (through(last), through(last + 1), &text[following.typed.clone()]);
        let is_unfinished = gist(said).is_empty() && after("politeness", said) != Some("")
            || is_statement(said) && is_subordinate(&gist(said)) && !gist(said).contains([',', '，']);
        if !own.ends_sentence && (is_unfinished || gist(words).is_empty() && ending().is_match(longer)) {
            last += 1;
            continue;
        }
        let (before, behind) =
            (&text[own.typed.end..following.typed.start], &text[following.typed.end..following.next]);
        let is_question = own.ends_sentence && pattern("question").is_match(&text[own.typed.start..own.next]);
        let Some(so_far) = statement(said, is_question, context, domain).filter(|_| !is_statement(words)) else {
            break;
        };
        let next = NextClause::new([before, words, behind], own.ends_sentence, following.ends_sentence);
        let may_join = !own.ends_sentence && !pattern("this_once").is_match(words);
        let link = next.by_grammar().unwrap_or_else(|| match (domain.meaning(words), &so_far) {
            (Meaning::Job, _) => ClauseRelation::Separate,
            // With work at hand, a complete instruction that follows is for that work.
            (Meaning::Lasting(_), _) if context.has_work && is_lasting(said) => ClauseRelation::Separate,
            _ if may_join && is_lasting(longer) => ClauseRelation::Part,
            (Meaning::Lasting(_), _) => ClauseRelation::Separate,
            (Meaning::Unknown, Statement::Fact(_)) => next.after_fact(),
            (Meaning::Unknown, Statement::Forget(_)) => next.after_forget(),
            (Meaning::Unknown, _) => next.after_rule(said, is_lasting(said)),
        });
        match link {
            ClauseRelation::Part if is_statement(longer) => last += 1,
            ClauseRelation::Part | ClauseRelation::Unclear if matches!(so_far, Statement::Preference(_)) => {
                return (last + 1, false);
            }
            _ => break,
        }
    }
    (last, true)
}

/// Whether the clause says only when or for what another holds.
fn is_subordinate(clause: &str) -> bool {
    ["condition", "exception", "scope"].iter().any(|name| after(name, clause).is_some())
}

fn may_lead_to_rule(clause: &str, context: RequestContext, domain: &dyn Domain) -> bool {
    let is_limit = is_subordinate(clause) || pattern("limit").is_match(clause) && after("action", clause).is_none();
    let is_for_the_work = || match domain.meaning(clause) {
        Meaning::Job => true,
        Meaning::Lasting(_) => context.has_work,
        Meaning::Unknown => false,
    };
    is_limit && !is_one_off(clause) && after("no_limit", clause).is_none() && !is_for_the_work()
}

/// The statement and the order for now, which is empty unless they are run together: "never call me again just refund order 18".
fn split_off_order<'a>(
    whole: Statement,
    said: &'a str,
    context: RequestContext,
    domain: &dyn Domain,
) -> (Statement, &'a str) {
    let is_understood = matches!(domain.meaning(&gist(said)), Meaning::Lasting(_));
    if is_understood || matches!(whole, Statement::Unclear(_)) || pattern("quotes").is_match(said) {
        return (whole, "");
    }
    let mut starts: Vec<_> = pattern("run_on").find_iter(said).map(|found| found.start()).collect();
    starts.extend(pattern("closed_ban").find(said).map(|found| found.end()));
    let split = starts.into_iter().find_map(|start| {
        let (head, order) = (said[..start].trim_end(), said[start..].trim_start_matches([':', '：', '—', '…', ' ']));
        let is_numbered = after("numbered", order).is_some() && matches!(whole, Statement::Preference(_));
        let is_order = is_numbered || after("action", order).is_some() && pattern("particular").is_match(order);
        let is_whole = !is_subordinate(&gist(head)) && !pattern("limit").is_match(order);
        Some((statement(head, false, context, domain).filter(|_| is_order && is_whole)?, order))
    });
    split.unwrap_or_else(|| match whole {
        // A rule that names one order or ticket may hold what is to be done with it now.
        Statement::Preference(rule) if pattern("numbered").is_match(&rule) => (Statement::Unclear(rule), ""),
        other => (other, ""),
    })
}

fn clauses(text: &str) -> Vec<Clause> {
    let quotes: Vec<_> = pattern("quotes").find_iter(text).map(|quote| quote.range()).collect();
    let (mut clauses, mut start) = (Vec::new(), text.len() - text.trim_start().len());
    for found in pattern("breaks").captures_iter(text) {
        let gap = found.get_match();
        let is_digit = |letter: char| letter.is_ascii_digit();
        let is_in_number =
            gap.as_str() == "," && text[..gap.start()].ends_with(is_digit) && text[gap.end()..].starts_with(is_digit);
        if gap.start() >= start && !is_in_number && !quotes.iter().any(|quote| quote.contains(&gap.start())) {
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
pub(super) fn after<'a>(name: &str, text: &'a str) -> Option<&'a str> {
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
