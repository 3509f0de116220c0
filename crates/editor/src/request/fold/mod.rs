//! Turns a run of phrases into the words that clauses are made of.

mod numbering;
mod ranges;
mod remarks;
mod rewrite;
mod senses;
mod spoken;
mod stand_ins;
mod times;
mod unquoted;
mod values;

use self::rewrite::{Replacement, rewrite};
pub(super) use self::unquoted::fold as unquoted_text;
use super::word::{Token, Word};

pub(super) fn all(tokens: &[Token]) -> Vec<Token> {
    values_of(&remarks::drop(&stand_ins::mark_pointers(&spoken::fold(tokens))))
}

/// Times, ranges, numbers and choices, without regard to what is said of them.
pub(super) fn values_of(tokens: &[Token]) -> Vec<Token> {
    let tokens = rewrite(tokens, |_, rest| matches!(rest[0], Word::Filler).then(|| (1, vec![])));
    let tokens = rewrite(&tokens, stand_ins::other_sound);
    let tokens = numbering::fold(&values::fold(&senses::choose(&tokens)));
    let tokens = senses::tidy(&tokens);
    times::drop_source_lengths(&ranges::fold(&times::fold(&tokens)))
}

/// Rules look no further than this, which keeps reading linear.
const REACH: usize = 8;

/// The next few words, up to a separator.
fn ahead(rest: &[Word]) -> impl Iterator<Item = Word> + Clone {
    rest.iter().copied().take(REACH).take_while(|word| !word.separates())
}

/// The last few words, nearest first, back to a separator.
fn behind(before: &[Word]) -> impl Iterator<Item = Word> + Clone {
    before.iter().rev().copied().take(REACH).take_while(|word| !word.separates())
}
