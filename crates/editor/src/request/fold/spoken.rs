//! Finds statements of the language that is spoken: "the speech is in German", "说的是德语".
//!
//! A language that only describes the footage is not one: "my Spanish holiday video" may well be in English.

use super::{REACH, Replacement, behind, rewrite};
use crate::request::subject::{Choice as C, Feature as F};
use crate::request::word::Word::{self, *};
use crate::request::word::{Token, Verb as V};

/// Fillers must still be there: the "is" and the 是 of a statement are among them.
pub(super) fn fold(tokens: &[Token]) -> Vec<Token> {
    rewrite(tokens, |before, rest| {
        statement(before, rest).or_else(|| matches!(rest[0], Speaks | IsSpoken).then(|| (1, vec![])))
    })
}

fn statement(before: &[Word], rest: &[Word]) -> Replacement {
    let names_the_footage = |word: &Word| matches!(word, Filler | This | These | Video | Videos);
    let earlier = behind(before).find(|word| !names_the_footage(word));
    let opens = matches!(earlier, None | Some(Because));
    // "Add subtitles and German audio" asks for a dub.
    let link = before.iter().rev().take(REACH).find(|word| !names_the_footage(word));
    let stands_apart = opens && !matches!(link, Some(And | AndNoun | Or));
    let lead = match *rest {
        [Speaks, _, ..] if opens || earlier.is_some_and(Word::is_feature) => 2,
        [Has | Said | Introduces, ..] if opens => 1,
        [Video | Videos | Feature(F::Voice | F::OriginalSound), Filler, ..] if stands_apart => 2,
        [Choice(C::Language(code)), IsSpoken, _, ..] => return Some((3, vec![Choice(C::Spoken(Some(code)))])),
        [Choice(C::Language(code)), Feature(F::Voice | F::OriginalSound), ref tail @ ..] if stands_apart => {
            return ends_here(tail).then(|| (2, vec![Choice(C::Spoken(Some(code)))]));
        }
        _ => return None,
    };
    let start = lead + fillers(&rest[lead..]);
    let (count, code) = match rest[start..] {
        [Choice(C::Language(_)), And | AndNoun, Choice(C::Language(_)), ref tail @ ..] if ends_here(tail) => (3, None),
        [Choice(C::Language(code)), ref tail @ ..] if ends_here(tail) => (1, Some(code)),
        _ => return None,
    };
    Some((start + count, vec![Choice(C::Spoken(code))]))
}

/// Whether the clause ends, or another begins. "说德语的删掉" is about a part of the footage.
fn ends_here(tail: &[Word]) -> bool {
    let skipped = fillers(tail);
    match tail.get(skipped) {
        None | Some(Verb(V::Add | V::Want)) => true,
        Some(Verb(verb)) => skipped == 0 && !matches!(verb, V::Off | V::Change),
        Some(word) => word.separates(),
    }
}

fn fillers(words: &[Word]) -> usize {
    words.iter().take(REACH).take_while(|word| **word == Filler).count()
}
