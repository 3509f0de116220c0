//! How far a verb reaches beyond its own clause.

use super::clause::{Clause, Opening};
use super::subject::{Choice, Feature};
use super::word::{Verb, Word};

pub(super) fn resolve(clauses: &mut [Clause]) {
    // To cut the pauses, shorten them or fix them is to remove them.
    for clause in clauses.iter_mut().filter(|clause| clause.has_any(Word::is_nuisance)) {
        let cuts = |verb: &&mut Verb| matches!(verb, Verb::Cut | Verb::Trim | Verb::Shorten | Verb::Edit);
        clause.verbs.iter_mut().filter(cuts).for_each(|verb| *verb = Verb::Remove);
    }
    for index in (1..clauses.len()).rev() {
        if let [earlier, later] = &mut clauses[index - 1..=index] {
            lend_backwards(earlier, later);
            // "把讲美食的那段加字幕" does not ask to keep that part alone.
            let names_a_part = earlier.verbs.is_empty() && earlier.has_any(Word::is_passage);
            let acts_on_it = later.link.is_none() && !later.verbs.contains(&Verb::With) && later.has_any(Word::is_work);
            if names_a_part && acts_on_it {
                (earlier.has_unclear_scope, later.has_unclear_scope) = (true, true);
            }
        }
    }
    for index in 0..clauses.len() {
        let (before, rest) = clauses.split_at_mut(index);
        let Some((clause, after)) = rest.split_first_mut() else { continue };
        if clause.verbs.contains(&Verb::Except) {
            resolve_exception(before.last(), clause, after);
        } else if let Some(earlier) = before.last()
            && clause.verbs.is_empty()
            && !clause.has(Word::On)
        {
            lend_forwards(earlier, clause, after);
        }
    }
}

/// Lists are short, and a bound keeps reading linear.
const LONGEST_LIST: usize = 8;

/// "字幕和音乐都不要", "cut the first 5 seconds and the last 3 seconds off".
fn lend_backwards(earlier: &mut Clause, later: &Clause) {
    let is_item = earlier.has_any(Word::is_item) && !earlier.has_any(Word::acts_alone) && !earlier.has(Word::On);
    let are_alike = [Word::is_range, Word::is_nuisance, is_text]
        .into_iter()
        .any(|test| earlier.has_any(test) && later.has_any(test));
    let is_listed = later.link == Some(Word::And) || are_alike && later.link != Some(Word::Stop);
    let awaits_off = later.verbs == [Verb::Off] && matches!(earlier.verbs[..], [Verb::Want | Verb::Cut | Verb::Trim]);
    let shares_the_verb = earlier.verbs.is_empty() && earlier.opening != Opening::Command || awaits_off;
    // "Fade out and music off".
    let is_own_verb = earlier.has_any(is_directed_fade) && !later.has_any(is_fade);
    if !is_item
        || !is_listed
        || !later.verb_trails
        || !shares_the_verb
        || is_own_verb
        || later.opening == Opening::Command
    {
        return;
    }
    let is_layer = |word: Word| word.is_feature() && !word.is_nuisance();
    let may_be_wanted = earlier.has_any(Word::is_range) && !later.has_any(Word::is_range)
        || earlier.has_any(is_layer) && later.has_any(Word::is_nuisance);
    if earlier.verbs.is_empty() && may_be_wanted {
        // "0:10 to 0:20 and subtitles off" may keep that part.
        earlier.has_unclear_scope = true;
    } else {
        (earlier.verbs, earlier.verb_trails) = (distinct(&later.verbs), true);
    }
}

/// "Without subtitles or music", "remove 0:10-0:20, 0:30-0:40".
fn lend_forwards(earlier: &Clause, clause: &mut Clause, after: &[Clause]) {
    // What is said "instead of" is dropped unread, so that must not spread.
    let negates = earlier.is_negative() && !earlier.verb_trails && !earlier.verbs.contains(&Verb::InsteadOf);
    let is_listed = matches!(clause.link, Some(Word::And | Word::Or));
    // Nobody describes the music that they do not want: "no subtitles and upbeat music".
    let is_described = clause.has_any(|word| matches!(word, Word::Mood(..))) && clause.link != Some(Word::Or);

    let is_like = |test: fn(Word) -> bool| {
        clause.has_any(test) && (is_listed || earlier.has_any(test) && clause.link != Some(Word::Stop))
    };
    // Nobody asks to be rid of these along with something else: "remove the ums and transcribe it".
    let is_always_wanted = |word| {
        matches!(word, Word::Solely | Word::Feature(Feature::Transcript | Feature::Timeline | Feature::OtherMusic))
    };
    let is_request = clause.has_any(Word::acts_alone)
        || clause.has_any(is_always_wanted) && !clause.has_any(Word::is_range) && !clause.has_any(is_text)
        || clause.has_any(Word::is_detail) && !earlier.has_any(Word::is_detail) && clause.link != Some(Word::Or);
    let borrows = if is_request {
        if clause.link == Some(Word::Or) && earlier.verbs.contains(&Verb::Not) && !earlier.verb_trails {
            clause.verbs = vec![Verb::Not];
        }
        // "0:10 to 0:20, twice as fast" may mean either to keep that part or to speed it up.
        clause.has_unclear_scope = earlier.verbs.is_empty()
            && earlier.words.iter().all(|word| word.is_range() || !word.is_content())
            && earlier.has_any(Word::is_range)
            && clause.has_any(|word| {
                matches!(
                    word,
                    Word::Choice(Choice::Factor(_) | Choice::Look(_))
                        | Word::Feature(Feature::Faster | Feature::Slower | Feature::Mute)
                )
            });
        false
    } else if clause.has(Word::Complaint) || clause.has(Word::Feature(Feature::Title)) && clause.has_any(is_text) {
        false
    } else if is_like(Word::is_nuisance)
        || is_like(|word| matches!(word, Word::Nth(_)))
        || is_like(is_text) && !clause.has_any(Word::is_feature)
    {
        if earlier.has(Word::Back) {
            clause.words.push(Word::Back);
        }
        true
    } else if clause.has_any(is_text) || clause.has(Word::Feature(Feature::Track)) {
        false
    } else if clause.has_any(Word::is_range) && clause.opening == Opening::Command && earlier.is_negative() {
        // "Remove the ums and end it at 0:45".
        false
    } else if clause.has_any(Word::is_range) {
        // "No music and the first 10 seconds" may keep them.
        let removes = negates && (clause.link == Some(Word::Or) || !earlier.verbs.contains(&Verb::Not));
        let borrows =
            removes && is_listed || earlier.has_any(Word::is_range) || earlier.is_bare() && !earlier.is_negative();
        let feeds_a_highlight = clause.has_any(|word| matches!(word, Word::Highlight | Word::Time(_)));
        clause.has_unclear_scope = !borrows
            && !feeds_a_highlight
            && !clause.has_any(Word::is_feature)
            && (earlier.has_any(Word::is_feature) || negates && is_listed);
        borrows
    } else if !clause.has_any(Word::is_feature) || is_described {
        false
    } else if negates && clause.link == Some(Word::Comma) && earlier.has_any(Word::is_feature) {
        let mut list = after.iter().take(LONGEST_LIST).take_while(|next| next.verbs.is_empty());
        let conjunction = list.find_map(|next| next.link.filter(|link| *link != Word::Comma));
        // "No music, subtitles" is two keywords; "no music, subtitles and transitions" could be either.
        match (conjunction, earlier.verbs.contains(&Verb::Remove)) {
            (Some(Word::Or), _) | (Some(Word::And), true) => true,
            (Some(Word::And), false) | (_, true) => {
                clause.has_unclear_scope = true;
                false
            }
            _ => false,
        }
    } else if negates && clause.link == Some(Word::And) && !earlier.has_unclear_scope {
        let reaches = negation_reaches(earlier, clause);
        clause.has_unclear_scope = reaches.is_none();
        reaches == Some(true)
    } else {
        clause.has_unclear_scope = is_listed && earlier.has_unclear_scope;
        is_listed && negates
    };
    if borrows {
        clause.verbs = distinct(&earlier.verbs);
    }
}

/// Whether a removal or refusal goes on across an "and", to a feature that has no verb. `None` if it may or may not.
fn negation_reaches(earlier: &Clause, clause: &Clause) -> Option<bool> {
    // "Remove the ums and the music".
    if clause.opening == Opening::Definite {
        return Some(true);
    }
    // "No music and a watermark", "remove the ums and fade out".
    let is_new = matches!(clause.opening, Opening::Indefinite | Opening::Command)
        || clause.has(Word::Feature(Feature::HardCuts));
    if is_new || clause.has_any(is_directed_fade) && !earlier.has_any(is_fade) {
        return Some(false);
    }
    // "Remove the music and subtitles" lists things of one kind, and "remove the ums and subtitles" does not.
    let is_recorded =
        |word: Word| word.is_nuisance() || matches!(word, Word::Feature(Feature::OriginalSound | Feature::Voice));
    let lists_layers = earlier.has_any(|word| word.is_feature() && !is_recorded(word) && !word.acts_alone());
    let may_be_a_verb = clause.has_any(is_fade) && !earlier.has_any(is_fade);
    let has_value = clause.has_any(|word| matches!(word, Word::Time(_) | Word::Highlight));
    (lists_layers && earlier.opening != Opening::No && !may_be_a_verb && !has_value).then_some(true)
}

fn is_directed_fade(word: Word) -> bool {
    matches!(word, Word::Feature(Feature::FadeIn | Feature::FadeOut))
}

fn is_fade(word: Word) -> bool {
    is_directed_fade(word) || word == Word::Feature(Feature::Fade)
}

fn is_text(word: Word) -> bool {
    word.is_text() || word.is_passage()
}

/// An exception is the opposite of what happens to the rest, which is kept unless the request says otherwise.
fn resolve_exception(earlier: Option<&Clause>, clause: &mut Clause, after: &mut [Clause]) {
    // "Add subtitles except for the first 10 seconds" removes nothing.
    clause.has_unclear_scope = !clause.has_any(Word::is_range)
        || earlier.is_some_and(|earlier| earlier.has_any(Word::is_feature) || earlier.is_negative());
    clause.verbs = vec![Verb::Remove];
    let Some(rest) = after.iter_mut().take(LONGEST_LIST).find(|next| !next.verbs.is_empty()) else { return };
    if rest.is_negative() && (rest.is_bare() || rest.has(Word::Rest) || clause.has(Word::Rest)) {
        clause.verbs = vec![Verb::Keep];
        rest.words.push(Word::Rest);
    } else if rest.has_any(Word::is_feature) && rest.link != Some(Word::And) {
        clause.has_unclear_scope = true;
    }
}

/// A short copy, so that lending stays linear however many verbs were typed.
fn distinct(verbs: &[Verb]) -> Vec<Verb> {
    verbs.iter().fold(Vec::new(), |mut seen, verb| {
        if !seen.contains(verb) {
            seen.push(*verb);
        }
        seen
    })
}
