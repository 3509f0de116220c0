//! Chooses among the senses of a word by its neighbours.

use super::{REACH, Replacement, ahead, behind, rewrite};
use crate::request::subject::{Choice as C, Feature as F};
use crate::request::word::Word::{self, *};
use crate::request::word::{self, Token, Verb as V};
use clipwright_timeline::subtitles::{Delivery, Position, Size};
use clipwright_timeline::{AspectRatio, Preset};

pub(super) fn choose(tokens: &[Token]) -> Vec<Token> {
    let tokens = rewrite(tokens, |before, rest| sense(before, rest).or_else(|| ratio(before, rest)));
    rewrite(&tokens, only)
}

/// Settles what the numbering of clips has left open.
pub(super) fn tidy(tokens: &[Token]) -> Vec<Token> {
    rewrite(&rewrite(tokens, unnumbered), false_separator)
}

fn sense(before: &[Word], rest: &[Word]) -> Replacement {
    let near = behind(before).chain(ahead(rest));
    let word = match (before, rest) {
        (_, [Either, of_music, of_picture, ..]) => {
            let mut context = before.iter().rev().take(REACH).copied().chain(ahead(rest));
            let names_the_picture = near.clone().any(|word| matches!(word, Video | Feature(F::Filter | F::Speed)));
            let has_music = near.clone().any(|word| word == Feature(F::Music));
            let is_of_music = has_music || !names_the_picture && context.any(|word| word == Feature(F::Music));
            return Some((3, vec![if is_of_music { *of_music } else { *of_picture }]));
        }
        ([.., Verb(V::Remove | V::Cut | V::Keep | V::Not) | This | Said], [Hesitation, ..]) => Feature(F::Fillers),
        (_, [Hesitation, ..]) => return Some((1, vec![])),
        (_, [QuotedFiller(span), ..]) if near.clone().any(|word| matches!(word, Feature(F::Title | F::Watermark))) => {
            Text(*span)
        }
        (_, [QuotedFiller(_), ..]) => Feature(F::Fillers),
        (_, [Tune, Number(_), tail @ ..]) if !matches!(tail, [Unit(_), ..]) => Feature(F::Track),
        ([.., Nth(_) | Th | First | Unit(1.0)], [Tune, ..]) if !matches!(before, [.., Number(_), Unit(_)]) => {
            Feature(F::Track)
        }
        (_, [Tune, ..]) => Feature(F::Music),
        (_, [Choice(C::Position(Position::Top)), Number(_) | Time(_) | Unit(_), ..]) => Best,
        // "The 3 best clips for TikTok".
        ([.., Number(_)], [Highlight, Choice(C::Preset(Preset::Douyin)), ..]) => Feature(F::Shorts),
        // "声音太小了，调大一点".
        ([.., Feature(F::Level), Comma | Pause], [Verb(V::Change), Choice(C::Size(Size::Large)), tail @ ..])
            if ahead(tail).next().is_none() =>
        {
            return Some((2, vec![]));
        }
        // Files in a list share their verb and their place: "add a.mp4 and b.mp4 at the end".
        ([.., first], [And | AndNoun | Comma, second, ..])
            if is_footage(*first) && is_footage(*second) && near.clone().all(|word| word != Join) =>
        {
            return Some((1, vec![]));
        }
        // These join nouns alone, so a negation reaches across them: "不要字幕和降噪".
        (_, [AndNoun, next, ..])
            if next.acts_alone()
                || next.is_detail() && behind(before).any(|word| matches!(word, Verb(V::Not | V::Remove))) =>
        {
            Or
        }
        (_, [AndNoun, ..]) => And,
        // The 全部 of `"甲"全部改成"乙"`.
        ([.., Text(_)], [This, Verb(_), ..]) => return Some((1, vec![])),
        _ => return None,
    };
    Some((1, vec![word]))
}

fn is_footage(word: Word) -> bool {
    matches!(word, File(_, word::FileKind::Footage | word::FileKind::Image) | Unattached(_))
}

/// "9:16" is a shape, unless it is where something starts or ends.
fn ratio(before: &[Word], rest: &[Word]) -> Replacement {
    let [NineSixteen, ref tail @ ..] = *rest else { return None };
    let is_time = matches!(tail, [To | Dash | Until, Time(_) | End | This | Last, ..] | [Onwards | Earlier | Mark, ..])
        || matches!(before, [.., Time(_) | Start, To | Dash] | [.., Between, Time(_), And])
        || matches!(before, [.., After | Before | Until | Between | Ordinal] | [.., Verb(V::Cut | V::Trim), At])
        || matches!(before, [.., From]) && !matches!(tail, [To | Into, Choice(_), ..])
        || matches!(before, [.., At]) && behind(before).any(|word| matches!(word, Text(_)));
    let clock = Time(word::Time::clock(9.0 * 60.0 + 16.0));
    Some((1, vec![if is_time { clock } else { Choice(C::AspectRatio(AspectRatio::Vertical)) }]))
}

/// "Only" matters where it stands for a comma ("no subtitles just music"), and where it rules out the usual
/// ("only the timeline").
fn only(before: &[Word], rest: &[Word]) -> Replacement {
    let [Only, ref tail @ ..] = *rest else { return None };
    let excludes = |word: Word| {
        matches!(
            word,
            Feature(F::Timeline) | Choice(C::Timeline(_) | C::Format(_) | C::Language(_) | C::Delivery(Delivery::File))
        )
    };
    let is_passed_over = |word: &Word| matches!(word, Verb(V::Want | V::Keep | V::Extract) | A | This | To);
    let next = ahead(tail).find(|word| !is_passed_over(word));
    let words = match (before, tail) {
        _ if next.map_or_else(|| behind(before).any(excludes), excludes) => vec![Solely],
        ([.., Feature(_)], [Feature(_) | Mood(..), ..]) => vec![Stop],
        _ => vec![],
    };
    Some((1, words))
}

fn unnumbered(before: &[Word], rest: &[Word]) -> Replacement {
    let mut near = behind(before).chain(ahead(rest));
    let word = match rest[0] {
        File(..) | Attached if near.clone().any(|word| matches!(word, Nth(_))) => return None,
        Attached => return Some((1, vec![])),
        File(_, word::FileKind::Image) if near.clone().any(|word| matches!(word, Choice(C::Corner(_)))) => {
            Feature(F::Watermark)
        }
        File(_, kind) => return Some((1, kind.words())),
        Feature(F::Track) if !near.any(|word| matches!(word, Nth(_))) => Feature(F::OriginalSound),
        ShortVideo => Video,
        Several => This,
        _ => return None,
    };
    Some((1, vec![word]))
}

fn false_separator(before: &[Word], rest: &[Word]) -> Replacement {
    let is_adjective = |word: &Word| matches!(word, Choice(C::Colour(_) | C::Size(_) | C::Style(_)));
    match (before, rest) {
        ([.., first], [And | Comma, second, ..]) if is_adjective(first) && is_adjective(second) => Some((1, vec![])),
        ([.., Mood(..)], [And | Comma, Mood(..), ..])
        | ([.., Number(_) | To | Dash | From | Into | First | Last | Ordinal | This | A | Mood(..)], [Pause, ..])
        | ([.., Verb(V::Remove), This], [Comma, Feature(F::Silences), ..])
        | ([.., Says | Said], [Comma | Pause, Text(_), ..])
        | (_, [Pause, To | Into | Unit(_) | And, ..]) => Some((1, vec![])),
        _ => None,
    }
}
