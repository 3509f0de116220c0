//! What one clause asks for. Each job takes its own words out of the clause, and `basics` reads what is left. A word
//! that none of them has a use for makes the whole clause a parse error.

mod basics;
mod captions;
mod clips;
mod commands;
mod cuts;
mod effects;
mod output;
mod overlays;
mod shorts;
mod shots;
mod sound;
mod speech;

use clipwright_timeline::Clock;

use super::ParseErrorKind::{self, NotUnderstood};
use super::clause::Clause;
use super::intent::Intent;
use super::subject::Feature;
use super::word::{Role, Span, Verb, Word};

pub(super) type Intents = Result<Vec<Intent>, ParseErrorKind>;

/// What words point into.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub request: &'a str,
    pub file_names: &'a [&'a str],
    /// Whether there is a cut for the request to change.
    pub has_cut: bool,
}

struct Context<'a> {
    source: Source<'a>,
    /// The clause's own text.
    typed: &'a str,
    /// What its times count in.
    clock: Clock,
    /// "Not vertical" refuses a choice, and "remove the pauses for TikTok" does not.
    refuses_choices: bool,
}

impl Context<'_> {
    fn text(&self, span: Span) -> String {
        self.source.request[span.start..span.end].to_owned()
    }

    /// Takes the subjects that have this role out of the clause.
    fn take_subjects(&self, clause: &mut Clause, role: Role) -> Vec<String> {
        let texts = clause.take_seen(role).into_iter().map(|span| &self.source.request[span.start..span.end]);
        texts.flat_map(super::seen::each_subject).map(str::to_owned).collect()
    }
}

type Job = fn(&mut Clause, &Context) -> Intents;

/// These cover the whole result or take their own times, so none may be left: we cannot honour "mute 10 seconds".
const EDITS: [Job; 14] = [
    shots::read,
    speech::language,
    speech::restore,
    sound::tracks,
    clips::changes,
    overlays::watermark,
    overlays::titles,
    effects::speed,
    effects::fades,
    captions::read,
    speech::tighten,
    speech::words,
    speech::transcript,
    effects::look,
];

/// These say what kind of thing to make, and leave the verb to the rest of the clause: "a GIF of the first 5 seconds".
const PRODUCTS: [Job; 4] = [shorts::read, clips::montage, output::frame, output::export];

pub(super) fn meaning(clause: &Clause, source: Source) -> Intents {
    let negations = clause.verbs.iter().filter(|verb| **verb == Verb::Not).count();
    if clause.has(Word::Unknown) || clause.has_unclear_scope || negations > 1 {
        return Err(NotUnderstood);
    }
    let is_value = |word| matches!(word, Word::Mood(..) | Word::Time(_) | Word::Number(_) | Word::Choice(_));
    if clause.verbs.contains(&Verb::InsteadOf) && clause.has_any(is_value) {
        let names_a_file = clause.has_any(|word| matches!(word, Word::Unattached(_)));
        return if names_a_file { Err(NotUnderstood) } else { Ok(vec![]) };
    }
    let names_more = clause.has_any(|word| word.is_object() && !matches!(word, Word::Choice(_)) && !word.acts_alone());
    let refuses_choices = clause.is_negative() && !names_more && !clause.has(Word::Into);
    let typed = &source.request[clause.typed.clone()];
    let clock = if source.has_cut && super::topics::holds("original", typed) { Clock::Footage } else { Clock::Request };
    let context = Context { source, typed, clock, refuses_choices };
    if let Some(commands) = commands::read(clause, &context) {
        return commands;
    }
    // "Speed up the part about food" names no part to keep or remove.
    if clause.has_any(Word::is_passage) && clause.has_any(Word::is_work) {
        return Err(NotUnderstood);
    }

    let mut rest = clause.clone();
    if clause.is_negative() && clause.has_any(|word| word.is_item() && !word.is_feature()) {
        rest.discard(&[Word::Flaw]);
    }
    let word_count = rest.words.len();
    let mut intents = Vec::new();
    for job in EDITS {
        intents.extend(job(&mut rest, &context)?);
    }
    intents.extend(sound::read(&mut rest, clause)?);
    let edits = rest.words.len() < word_count;
    let before_products = rest.words.len();
    for job in PRODUCTS {
        intents.extend(job(&mut rest, &context)?);
    }
    let is_product = rest.words.len() < before_products;
    if edits || is_product {
        settle(&mut rest, edits, is_product)?;
    }
    intents.extend(basics::read(&rest)?);
    intents.extend((clock == Clock::Footage && clause.has_any(Word::is_range)).then_some(Intent::TimesOfTheOriginal));
    Ok(intents)
}

/// Takes the verbs that the jobs have answered, and the words that go with any job.
fn settle(rest: &mut Clause, edits: bool, is_product: bool) -> Result<(), ParseErrorKind> {
    rest.discard(&[
        Word::Back,
        Word::Piece,
        Word::Image,
        Word::Swap,
        Word::Each,
        Word::Complaint,
        Word::Given,
        Word::Aspect,
    ]);
    let has_length = rest.has_any(Word::is_time);
    let is_partial = rest.has_any(Word::is_range) || has_length && !is_product && !basics::describes_the_result(rest);
    // "A sad title" asks for no music, and "never mind the watermark" for no watermark.
    let has_loose_mood = rest.has_any(|word| matches!(word, Word::Mood(..)))
        && !rest.has(Word::Feature(Feature::Music))
        && !rest.has(Word::Highlight);
    if edits && (is_partial || has_loose_mood) || rest.has(Word::Rest) || rest.has(Word::Dismiss) {
        return Err(NotUnderstood);
    }
    let still_cuts = !edits && matches!(rest.main_verb(), Some(Verb::Trim | Verb::Shorten));
    if !rest.has_any(Word::is_feature) && (edits || rest.is_bare() && !still_cuts) {
        rest.verbs.clear();
    }
    Ok(())
}
