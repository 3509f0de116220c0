//! Sets aside what is said about the footage and asks for nothing. Words that we do not know may stand in a remark,
//! but only where no request could hide.

use super::{Replacement, ahead, rewrite};
use crate::request::subject::Choice as C;
use crate::request::word::Token;
use crate::request::word::Word::{self, *};

const LONGEST_REMARK: usize = 16;
const LONGEST_DESCRIPTION: usize = 3;

/// Fillers must still be there: they are what parts a remark from a request that runs on from it.
pub(super) fn drop(tokens: &[Token]) -> Vec<Token> {
    rewrite(tokens, |before, rest| match rest[0] {
        Introduces => introduction(before, rest).or(Some((1, vec![Has]))),
        Because => reason(rest).or(Some((1, vec![Filler]))),
        These => described_footage(rest).or(Some((1, vec![This]))),
        _ => None,
    })
}

/// "This is a recording of our team meeting", "这是我录的口播".
fn introduction(before: &[Word], rest: &[Word]) -> Replacement {
    if super::behind(before).any(|word| word != Filler) {
        return None;
    }
    let remark = sentence(rest)?;
    let mut tail = noun_phrase(&remark[1..]);
    if let [Filler, This | These | A, ..] | [From, ..] = tail {
        tail = noun_phrase(&tail[1..]);
    }
    // An "it" that is left may be the object of an unknown verb.
    tail.is_empty().then(|| (remark.len(), vec![]))
}

/// What follows one.
fn noun_phrase(words: &[Word]) -> &[Word] {
    let words = past(words, |word| matches!(word, This | These | A | Filler | Number(_) | Unit(_) | Time(_) | Several));
    let describes = |word: &&Word| matches!(word, Unknown | Choice(C::AspectRatio(_) | C::Language(_)));
    let words = &words[words.iter().take(LONGEST_DESCRIPTION).take_while(describes).count()..];
    // The 的 of "滑雪的素材".
    let words = if let [Filler, Video | Videos | Piece, ..] = words { &words[1..] } else { words };
    past(words, |word| matches!(word, Video | Videos | Piece))
}

/// "Because my mum is hard of hearing".
fn reason(rest: &[Word]) -> Replacement {
    let remark = sentence(rest)?;
    let unknown_runs = remark.chunk_by(|left, right| left == right).filter(|run| run[0] == Unknown).count();
    let may_ask = |word: &Word| {
        word.is_object() || word.is_detail() || matches!(word, Mood(..) | Short | Verb(_) | Unattached(_))
    };
    (unknown_runs <= 2 && !remark.iter().any(may_ask)).then(|| (remark.len(), vec![]))
}

/// "This landscape video", "我的英文视频".
fn described_footage(rest: &[Word]) -> Replacement {
    let describes =
        |word: &Word| matches!(word, Choice(C::AspectRatio(_) | C::Language(_) | C::Preset(_) | C::Look(_)));
    let count = ahead(&rest[1..]).take_while(describes).count();
    let noun = rest[1 + count..].iter().take(2).find(|word| **word != Filler);
    (count > 0 && matches!(noun, Some(Video | Videos))).then(|| (1 + count, vec![This]))
}

/// Up to a comma or a full stop.
fn sentence(words: &[Word]) -> Option<&[Word]> {
    let end = (0..LONGEST_REMARK).find(|index| words.get(*index).is_none_or(|word| word.separates()))?;
    Some(&words[..end])
}

fn past(words: &[Word], test: impl Fn(Word) -> bool) -> &[Word] {
    &words[words.iter().take_while(|word| test(**word)).count()..]
}
