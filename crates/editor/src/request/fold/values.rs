//! Folds runs of words into one value: a speed, a spelling, a count, or the new value of "from this to that".

use super::{Replacement, ahead, behind, rewrite};
use crate::request::subject::{Choice as C, Feature as F};
use crate::request::word::Word::{self, *};
use crate::request::word::{Token, Verb as V};

pub(super) fn fold(tokens: &[Token]) -> Vec<Token> {
    let tokens = rewrite(tokens, |before, rest| {
        steps(before, rest)
            .or_else(|| factor(before, rest))
            .or_else(|| term(before, rest))
            .or_else(|| shorts(before, rest))
    });
    let tokens = rewrite(&tokens, |before, rest| old_value(before, rest).or_else(|| two_languages(rest)));
    // "做成GIF" names no length to make it into.
    rewrite(&tokens, |_, rest| match *rest {
        [Into | To, Choice(choice), ref tail @ ..] | [Into | To, A, Choice(choice), ref tail @ ..] => {
            (choice.stands_alone() && !matches!(tail, [Number(_) | Time(_), ..])).then(|| (1, vec![]))
        }
        _ => None,
    })
}

/// The count of "undo the last 2 changes", "go back a step" and "撤销两步".
fn steps(before: &[Word], rest: &[Word]) -> Replacement {
    let undoes = behind(before).any(|word| matches!(word, Back | Command(_)));
    let (length, count) = match *rest {
        [Steps, ..] => return Some((1, vec![Unknown])),
        _ if !undoes => return None,
        [First | Last, Number(count), Steps, ..] => (3, count),
        [Number(count), Steps, ..] => (2, count),
        [Number(count), Times] if matches!(before, [.., Back | Command(_)]) => (2, count),
        [A, Steps, ..] => (2, 1.0),
        _ => return None,
    };
    (count >= 1.0 && count.fract() == 0.0).then(|| (length, vec![Count(count as usize)]))
}

/// "2x", "x2", "speed 1.5", "20% faster".
fn factor(before: &[Word], rest: &[Word]) -> Replacement {
    let mut near = behind(before).chain(ahead(rest));
    let (count, factor) = match *rest {
        [Number(factor), Times, ..] | [Times, Number(factor), ..] => (2, factor),
        [Number(percent), Percent, ..] => {
            let is_target = matches!(before, [.., To | Into | At]);
            let percent = match near.find(|word| matches!(word, Feature(F::Faster | F::Slower | F::Speed)))? {
                Feature(F::Faster) if !is_target => 100.0 + percent,
                Feature(F::Slower) if !is_target => 100.0 - percent,
                _ => percent,
            };
            (2, percent / 100.0)
        }
        [Number(factor), ref tail @ ..]
            if matches!(tail.first(), None | Some(Feature(F::Speed) | Stop | Comma))
                && !matches!(before, [.., Video | Piece | Ordinal | Unit(_)])
                && near.any(|word| matches!(word, Feature(F::Speed | F::Faster | F::Slower))) =>
        {
            (1, factor)
        }
        _ => return None,
    };
    Some((count, vec![Choice(C::Factor(factor))]))
}

/// `"Siobhan" not "Shivon"`, `把"甲"改成"乙"`.
fn term(before: &[Word], rest: &[Word]) -> Replacement {
    let (count, spelling, misheard) = match *rest {
        _ if behind(before).any(|word| matches!(word, Verb(V::Keep | V::Remove | V::Extract))) => return None,
        [Text(right), Verb(V::Not | V::InsteadOf) | Misheard, Text(wrong), ..] => (3, right, wrong),
        [Text(right), Comma, Verb(V::Not | V::InsteadOf), Text(wrong), ..] => (4, right, wrong),
        [Text(wrong), Verb(V::Change | V::Make) | To | Into | Dash, Text(right), ..]
            if rest[1] != To || behind(before).any(|word| matches!(word, Verb(V::Change | V::Edit))) =>
        {
            (3, right, wrong)
        }
        [Text(wrong), Verb(V::With), Text(right), ..] if behind(before).any(|word| word == Verb(V::Change)) => {
            (3, right, wrong)
        }
        [Verb(V::InsteadOf | V::Not), Text(wrong), Text(right), ..] => (3, right, wrong),
        [Text(wrong), Verb(V::Change | V::Edit), Into | To, Text(right), ..]
        | [Text(wrong), Comma, Verb(V::Make), Text(right), ..]
        | [Text(wrong), Verb(V::Make), Feature(F::Glossary), Text(right), ..]
        | [Verb(V::InsteadOf), Text(wrong), Comma, Text(right), ..] => (4, right, wrong),
        _ => return None,
    };
    Some((count, vec![Term { spelling, misheard }]))
}

/// The 3 of "3 shorts", and the count that makes shorts of "三个短视频" and "3 clips for TikTok".
fn shorts(before: &[Word], rest: &[Word]) -> Replacement {
    let count = match *rest {
        // Not "a short and sweet video".
        [A, Short, And, Video | Highlight | Mood(..) | Time(_) | Number(_), ..] => return None,
        [A, Short] | [A, Short, Stop | Comma | And | OutOf | From | Verb(V::With), ..] => {
            return Some((2, vec![Count(1), Feature(F::Shorts)]));
        }
        [Number(_), Unit(_) | Half | To | Dash | Stop, ..] => return None,
        [Number(count), ..] if count >= 1.0 && count.fract() == 0.0 => Some(Count(count as usize)),
        [Several, ..] => None,
        _ => return None,
    };
    if matches!(before, [.., Has | From | OutOf | Unit(_) | To | Dash | Ordinal | Join | Between]) {
        return None;
    }
    let near = behind(before).chain(ahead(rest));
    let has = |test: fn(Word) -> bool| near.clone().any(test);
    let is_source = behind(before).all(|word| !matches!(word, Verb(_) | Into)) && before.last() == Some(&This)
        || has(|word| matches!(word, Join | Feature(F::Montage)));
    let are_for_posting = has(|word| matches!(word, Choice(C::Preset(_) | C::AspectRatio(_)) | Each))
        && ahead(rest).any(|word| matches!(word, Video | Videos | Part))
        && behind(before).any(|word| matches!(word, Into | Verb(V::Want | V::Cut | V::Edit | V::Extract)))
        && before.last() != Some(&This);
    if has(|word| word == Feature(F::Shorts)) {
        Some((1, Vec::from_iter(count)))
    } else if !is_source && count != Some(Count(1)) && (ahead(rest).any(|word| word == ShortVideo) || are_for_posting) {
        Some((1, count.into_iter().chain([Feature(F::Shorts)]).collect()))
    } else {
        None
    }
}

/// What the source is: "it is landscape", "from Chinese to English", "横屏转竖屏".
fn old_value(before: &[Word], rest: &[Word]) -> Replacement {
    let [Choice(old), ref tail @ ..] = *rest else { return None };
    let is_a_statement = behind(before).all(|word| matches!(word, Has | This | A | Video));
    let is_stated = match (before, old) {
        ([.., Has] | [.., Has, A], C::AspectRatio(_) | C::Language(_) | C::Look(_)) => is_a_statement,
        ([.., Video], C::Language(_)) => is_a_statement && ahead(tail).next().is_none(),
        ([.., From], C::Preset(_)) => true,
        _ => false,
    };
    let mut changes = false;
    let new = ahead(tail).find_map(|word| {
        changes |= matches!(word, To | Into | Dash | Video | Verb(V::Change | V::Want) | Feature(F::Translate));
        if let Choice(new) = word { Some(new) } else { None }
    });
    let is_replaced = changes && new.is_some_and(|new| new.is_like(old)) && !matches!(old, C::Timeline(_));
    let is_refused = behind(before).any(|word| word == Verb(V::Not));
    (is_stated || is_replaced && !is_refused).then(|| (1, vec![]))
}

/// "English and Japanese subtitles".
fn two_languages(rest: &[Word]) -> Replacement {
    match *rest {
        [first @ Choice(C::Language(_)), And | Verb(V::With) | Dash, second @ Choice(C::Language(_)), ..] => {
            Some((3, vec![first, second]))
        }
        _ => None,
    }
}
