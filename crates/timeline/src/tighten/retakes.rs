//! False starts and sentences that are said again. The last take stays.
//!
//! A take goes only if the next one says all that it does, and something shows a restart: the take is broken off, or
//! the speaker stumbles, apologises or stops for long. Sentences that begin alike and end differently are rhetoric, and
//! so is one that is simply said twice.

use crate::is_wide;
use crate::language::{Closure, LISTS, closure};
use crate::talk::SequenceSpeech;
use crate::talk::tokens::{Token, sound, split};

/// The fewest seconds of pause that show a fresh start, and the most that lies between two takes.
const PAUSE: f64 = 0.1;
const LONGEST_WAIT: f64 = 20.0;
/// A pause of these seconds ends a sentence that has no mark...
const CLOSING_PAUSE: f64 = 0.4;
/// ...and nobody waits this long for effect.
const RESTART_PAUSE: f64 = 5.0;
/// The most tokens in a take.
const LONGEST_TAKE: usize = 80;
const MISPLACED_TOKENS: usize = 4;
/// In different words, of which a Chinese character is a little over half. People repeat less than this for effect.
const SHORTEST_FALSE_START: f64 = 1.7;
const SHORTEST_SENTENCE: f64 = 3.4;
const WORDS_A_CHARACTER: f64 = 0.6;
/// Two takes may differ slightly in one token of so many, or in two that sound the same.
const TOKENS_A_SLIP: usize = 7;
/// In a shorter word, another letter makes another word.
const LETTERS_A_SLIP: usize = 5;

/// For each word, whether it belongs to a take that was given up.
pub(super) fn find(talk: &SequenceSpeech<'_>, is_filler: &[bool]) -> Vec<bool> {
    let tokens = talk.tokens((0..talk.words.len()).filter(|index| !is_filler[*index]));
    let apologies: Vec<_> = LISTS.apologies.iter().map(|phrase| split(phrase)).collect();
    let is_fresh_start = |index: usize| index == 0 || is_break(talk, &tokens[index - 1], &tokens[index]);
    let mut is_retake = vec![false; talk.words.len()];
    // Fillers, and the later takes that were given up.
    let mut is_stumble = is_filler.to_vec();
    // From the end, so that each take is compared with what will follow it. `kept` is in reverse.
    let (mut kept, mut index) = (Vec::<&Token>::new(), tokens.len());
    while index > 0 {
        let is_candidate = !kept.is_empty() && is_fresh_start(index);
        let next: Vec<_> = kept.iter().rev().take(if is_candidate { LONGEST_TAKE + 2 } else { 0 }).copied().collect();
        let mut starts = (index.saturating_sub(LONGEST_TAKE)..index).filter(|it| is_candidate && is_fresh_start(*it));
        let is_retaken = |start: &usize| is_given_up(talk, &tokens[*start..index], &next, &apologies, &is_stumble);
        if let Some(start) = starts.find(is_retaken) {
            let words = tokens[start].words.start..tokens[index].words.start;
            is_retake[words.clone()].fill(true);
            is_stumble[words].fill(true);
            index = start;
        } else {
            index -= 1;
            kept.push(&tokens[index]);
        }
    }
    is_retake
}

fn is_break(talk: &SequenceSpeech<'_>, earlier: &Token, later: &Token) -> bool {
    let (earlier, later) = (earlier.words.start, later.words.start);
    let is_marked = closure(talk.words[earlier].text) != Closure::Nothing || talk.words[earlier].text.ends_with('-');
    earlier != later && (is_marked || earlier + 1 < later || talk.pause_before(later) >= PAUSE)
}

/// What is left without the apologies that follow it.
fn before_apologies<'a>(talk: &SequenceSpeech<'_>, mut said: &'a [Token], apologies: &[Vec<String>]) -> &'a [Token] {
    let start_of = |said: &[Token], apology: &Vec<String>| {
        let start = said.len().checked_sub(apology.len()).filter(|start| *start > 0)?;
        let is_said = said[start..].iter().map(|token| &token.text).eq(apology);
        (is_said && is_break(talk, &said[start - 1], &said[start])).then_some(start)
    };
    while let Some(start) = apologies.iter().filter_map(|apology| start_of(said, apology)).min() {
        said = &said[..start];
    }
    said
}

fn is_given_up(
    talk: &SequenceSpeech<'_>,
    said: &[Token],
    later: &[&Token],
    apologies: &[Vec<String>],
    is_stumble: &[bool],
) -> bool {
    let last = said[said.len() - 1].words.start;
    if (said[0].words.start + 1..=last + 1).any(|word| talk.gap_before(word).length() > LONGEST_WAIT) {
        return false;
    }
    // A pause just before the new start is the true one, and the words since are the next take's, misheard.
    let has_pause = |word: usize| talk.pause_before(word) >= PAUSE;
    let mut last_words = said.iter().skip(1).rev().take(MISPLACED_TOKENS).map(|token| token.words.start);
    if !(last + 1..=later[0].words.start).any(has_pause) && last_words.any(has_pause) {
        return false;
    }
    let take: Vec<_> = said.iter().map(|token| token.text.as_str()).collect();
    let next: Vec<_> = later.iter().map(|token| token.text.as_str()).collect();
    // After "sorry, let me start over", the take may well have had a mistake in it.
    let spoiled = before_apologies(talk, said, apologies);
    if spoiled.len() < said.len() && !talk.words[spoiled[spoiled.len() - 1].words.start].text.contains(['?', '？']) {
        let (spoiled, again) = (&take[..spoiled.len()], &next[..next.len().min(spoiled.len() + 2)]);
        let opening = spoiled.iter().zip(again).take_while(|(a, b)| a == b).count();
        let repeated = spoiled.iter().filter(|token| again.contains(token)).count();
        if weight(&spoiled[..opening]) >= SHORTEST_FALSE_START && 2 * repeated >= spoiled.len() {
            return true;
        }
    }
    let is_closed = closure(talk.words[last].text) == Closure::Sentence;
    let is_long_enough = match take[..] {
        [only] => !is_closed && LISTS.stuttered.iter().any(|word| word == only) && talk.pause_before(last + 1) >= PAUSE,
        _ if is_closed => weight(&take) >= SHORTEST_SENTENCE,
        // With no pause either, "come on, come on" is meant.
        _ => {
            weight(&take) >= if talk.pause_before(last + 1) >= PAUSE { SHORTEST_FALSE_START } else { SHORTEST_SENTENCE }
        }
    };
    if !is_long_enough {
        return false;
    }
    let Some(beyond) = tokens_beyond(&next, &take, 2 * take.len() / TOKENS_A_SLIP, take.len() > 2) else {
        return false;
    };
    is_stumble[said[0].words.start..later[0].words.start].contains(&true)
        || talk.gap_before(last + 1).length() >= RESTART_PAUSE
        || is_broken_off(talk, said, later, next.len() - beyond)
}

/// Whether the next take goes on where this one stopped. `repeated` of the `later` tokens say this one again.
fn is_broken_off(talk: &SequenceSpeech<'_>, said: &[Token], later: &[&Token], repeated: usize) -> bool {
    let (Some(last), [.., last_again], [following, ..]) = (said.last(), &later[..repeated], &later[repeated..]) else {
        return false;
    };
    let mark_after = |token: &Token| closure(talk.words[token.words.start].text);
    let is_left_hanging = LISTS.leading.contains(&last.text) || LISTS.auxiliaries.contains(&last.text);
    let is_within_a_word = following.text != last.text && following.text.starts_with(&last.text);
    // Whisper puts a full stop after many a false start, so that mark alone does not show a finished sentence.
    let is_exclaimed = talk.words[last.words.start].text.contains(['!', '！']);
    match (mark_after(last), mark_after(last_again)) {
        (_, Closure::Sentence) | (Closure::Sentence, Closure::Clause) => false,
        _ if is_left_hanging || is_within_a_word => true,
        (_, Closure::Clause) => false,
        _ => !is_exclaimed && talk.pause_before(following.words.start) < CLOSING_PAUSE,
    }
}

/// How many tokens of `next` follow `take`, if it begins with that but for slips of this cost. The take's last word
/// may be broken off, and the whole word is then among them.
fn tokens_beyond(next: &[&str], take: &[&str], slips: usize, may_break_off: bool) -> Option<usize> {
    let same = take.iter().zip(next).take_while(|(a, b)| a == b).count();
    let (next, take) = (&next[same..], &take[same..]);
    let (Some(said), Some(again)) = (take.first(), next.first()) else { return take.is_empty().then_some(next.len()) };
    let is_slight = |word: &str| LISTS.slight.iter().any(|slight| slight == word);
    let is_joined = |whole: &str, parts: &[&str]| parts.get(..2).is_some_and(|two| is_misheard(&two.concat(), whole));
    // Each with its cost, and the tokens that it passes in the next take and in this one.
    let ways = [
        (sound(said) == sound(again), 1, 1, 1),
        (is_misheard(sound(said), sound(again)) || (is_slight(said) && is_slight(again)), 2, 1, 1),
        (is_slight(said), 2, 0, 1),
        (is_slight(again), 2, 1, 0),
        (is_joined(said, next), 1, 2, 1),
        (is_joined(again, take), 1, 1, 2),
    ];
    if may_break_off && take.len() == 1 && again.starts_with(said) && !said.contains(char::is_numeric) {
        return Some(next.len());
    }
    let mut possible = ways.into_iter().filter(|&(may, cost, ..)| may && cost <= slips);
    possible.find_map(|(_, cost, from, on)| tokens_beyond(&next[from..], &take[on..], slips - cost, may_break_off))
}

/// One letter apart, in a way that makes no other number and no "can't" of "can".
fn is_misheard(a: &str, b: &str) -> bool {
    let is_plain = |word: &str| word.is_ascii() && !word.contains(char::is_numeric) && !word.ends_with("nt");
    a == b || (is_plain(a) && is_plain(b) && a.len().max(b.len()) >= LETTERS_A_SLIP && strsim::levenshtein(a, b) == 1)
}

fn weight(tokens: &[&str]) -> f64 {
    let different: std::collections::BTreeSet<_> = tokens.iter().collect();
    different.into_iter().map(|token| if token.contains(is_wide) { WORDS_A_CHARACTER } else { 1.0 }).sum()
}
