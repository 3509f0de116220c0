//! Clauses that leave out their subject: "add subtitles, yellow", "3 shorts, each under a minute".

use super::clause::{Clause, Opening};
use super::phrases::command_of;
use super::subject::{Choice, Feature};
use super::word::{RangeForm, Verb, Word};

/// A clause grows no longer than this, which keeps reading linear.
const LONGEST_CLAUSE: usize = 64;
/// In seconds. A longer time in a clause of its own is the length of the video.
const LONGEST_FADE: f64 = 5.0;
const LONGEST_TITLE: f64 = 10.0;

/// Joins each clause that only completes its neighbour to that neighbour.
pub(super) fn join(clauses: Vec<Clause>) -> Vec<Clause> {
    let mut joined: Vec<Clause> = Vec::new();
    for clause in clauses {
        match joined.last_mut() {
            Some(earlier) if earlier.words.len() < LONGEST_CLAUSE && belong_together(earlier, &clause) => {
                earlier.verbs.retain(|verb| *verb != Verb::Edit);
                earlier.verbs.extend(clause.verbs);
                earlier.words.extend(clause.words);
                earlier.typed.end = clause.typed.end;
            }
            _ => joined.push(clause),
        }
    }
    joined
}

fn belong_together(earlier: &Clause, later: &Clause) -> bool {
    use Feature::*;
    let only_describes = |clause: &Clause| {
        clause.verbs.iter().all(|verb| matches!(verb, Verb::Want | Verb::With | Verb::Add | Verb::Make | Verb::Change))
    };
    // "3 was cut by mistake, put it back", "声音忽大忽小，调一下".
    let is_a_fault =
        earlier.has_any(|word| matches!(word, Word::Complaint | Word::Feature(Level)) || word.is_nuisance());
    let mends_it = is_a_fault
        && matches!(later.verbs[..], [.., Verb::Change | Verb::Edit | Verb::Cut | Verb::Trim])
        && !later.is_negative();
    if later.is_bare() && (mends_it || later.has(Word::Back) && earlier.has(Word::Back)) {
        return true;
    }
    if earlier.is_negative() || !only_describes(later) {
        return false;
    }
    let names = |clause: &Clause, features: &[Feature]| features.iter().any(|it| clause.has(Word::Feature(*it)));
    let holds_only = |clause: &Clause, test: &dyn Fn(Word) -> bool| {
        clause.has_any(test) && clause.words.iter().all(|word| test(*word) || !word.is_content())
    };
    let is_text = |word| matches!(word, Word::Text(_) | Word::Term { .. });
    let is_time = |word: Word| word.is_range() || matches!(word, Word::Time(_));
    let is_corner = |word| matches!(word, Word::Choice(Choice::Corner(_)));
    let is_factor = |word| matches!(word, Word::Choice(Choice::Factor(_)));
    let is_speed = |clause: &Clause| names(clause, &[Speed, Faster, Slower]) || clause.has_any(is_factor);
    let is_volume = |clause: &Clause| {
        names(clause, &[Mute])
            || clause.has_any(|word| matches!(word, Word::Command(it) if command_of(it)["tool"] == "set_volume"))
    };
    // "Add a fade and make it 30 seconds" names the length of the video.
    let is_aside = !matches!(later.link, Some(Word::Stop | Word::And))
        && !later.verbs.contains(&Verb::Make)
        && !later.has(Word::Into);
    let is_listed = later.link == Some(Word::And) && earlier.has_any(Word::is_range) && later.has_any(Word::is_range);
    let lacks_text = !earlier.has_any(is_text);

    if names(earlier, &[Watermark]) {
        holds_only(later, &|word| is_corner(word) || word == Word::Image || lacks_text && is_text(word))
    } else if names(earlier, &[Title]) || earlier.has(Word::Writing) && !lacks_text {
        // The "start at 0:10" after a title may trim the video.
        let may_trim = later.opening == Opening::Command && later.verbs.is_empty() && later.has_any(Word::is_range);
        let is_timed = is_aside && !may_trim && !earlier.has_any(Word::is_range) && !later.has(Word::Video);
        let is_shown = |word| matches!(word, Word::Time(time) if time.seconds <= LONGEST_TITLE) || word.is_range();
        lacks_text && later.has_any(is_text) && holds_only(later, &|word| is_text(word) || is_time(word))
            || is_timed && holds_only(later, &|word| is_shown(word) || matches!(word, Word::Start | Word::End))
    } else if names(earlier, &[Fade, FadeIn, FadeOut]) {
        let is_short = |word| matches!(word, Word::Time(time) if time.seconds <= LONGEST_FADE);
        (is_aside || later.link.is_none() || later.has(Word::Each))
            && !earlier.has_any(is_time)
            && holds_only(later, &is_short)
    } else if is_volume(earlier) {
        is_listed && later.verbs.is_empty() && holds_only(later, &Word::is_range)
    } else if is_speed(earlier) {
        !earlier.has_any(is_factor) && holds_only(later, &is_factor)
            || is_listed
                && later.verbs.is_empty()
                && holds_only(later, &|word| word.is_range() || !earlier.has_any(is_factor) && is_factor(word))
    } else if names(earlier, &[Subtitles]) && earlier.has(Word::Complaint) {
        holds_only(later, &Word::is_detail)
    } else if names(earlier, &[Filter]) {
        holds_only(later, &|word| matches!(word, Word::Choice(Choice::Look(_)) | Word::Feature(Filter | Lut)))
    } else if names(earlier, &[Glossary]) {
        holds_only(later, &|word| is_text(word) || word == Word::Feature(Glossary))
    } else if names(earlier, &[Order]) {
        holds_only(later, &|word| matches!(word, Word::Nth(_)))
    } else if names(earlier, &[Translate]) {
        later.link.is_none() && holds_only(later, &|word| word.is_detail() || word == Word::Feature(Subtitles))
    } else if !only_describes(earlier) {
        false
    } else if later.link.is_none() && (names(later, &[Title, Watermark]) || later.has_any(is_text)) {
        // `用"你好"做标题`, "右上角加个水印", "顶部加个标题", "在第5秒加标题".
        holds_only(earlier, &|word| is_text(word) || word.is_detail() || is_time(word) && !earlier.has(Word::Into))
    } else if later.link == Some(Word::Comma) && names(later, &[Title, Watermark]) {
        // "Add subtitles. At the top, add a title".
        matches!(earlier.link, Some(Word::Stop | Word::And))
            && earlier.verbs.is_empty()
            && holds_only(earlier, &|word| matches!(word, Word::Choice(Choice::Position(_) | Choice::Corner(_))))
    } else if later.link.is_none() && names(later, &[Subtitles]) {
        holds_only(earlier, &Word::is_detail)
    } else {
        // "Make 0:01 to 0:02 and 0:04 to 0:05 louder".
        let shares_the_verb =
            earlier.verbs == [Verb::Want] && later.verbs.is_empty() && is_volume(later) && !names(later, &[Mute]);
        is_listed
            && (earlier.opening != Opening::Command || shares_the_verb)
            && (is_speed(later) || is_volume(later))
            && holds_only(earlier, &Word::is_range)
    }
}

/// Gives a clause the subject that was named before it.
pub(super) fn lend_subjects(clauses: &mut [Clause]) {
    let has_shorts = clauses.iter().any(|clause| clause.has(Word::Feature(Feature::Shorts)));
    let mut subject = None;
    let mut follows_a_title = false;
    for clause in clauses {
        let names_nothing = !clause.has_any(Word::is_property);
        let has = |test: fn(Word) -> bool| clause.has_any(test);
        let is_length = |word| matches!(word, Word::Time(_) | Word::Range(_, RangeForm::Amounts) | Word::Count(_));
        let is_cut = matches!(clause.main_verb(), Some(Verb::Keep | Verb::Extract)) && has(Word::is_range)
            || clause.is_negative();
        let lent = match subject {
            _ if !names_nothing => None,
            Some(Feature::Watermark) if has(|word| matches!(word, Word::Choice(Choice::Corner(_)))) => subject,
            // "Make the video smaller" is not about them.
            Some(Feature::Subtitles) if has(Word::is_detail) && !clause.has(Word::Video) => subject,
            None if has(Word::is_detail) && clause.has(Word::Writing) => Some(Feature::Subtitles),
            _ if follows_a_title && clause.verbs.is_empty() && has(Word::is_text) => subject,
            _ if has_shorts && has(is_length) && !is_cut && !clause.has(Word::Highlight) => Some(Feature::Shorts),
            _ => None,
        };
        clause.words.extend(lent.map(Word::Feature));
        follows_a_title = clause.has(Word::Feature(Feature::Title));
        let named = clause.words.iter().rev().find_map(|word| match word {
            Word::Feature(feature @ (Feature::Subtitles | Feature::Title | Feature::Watermark)) => Some(*feature),
            Word::Feature(Feature::Translate | Feature::Bilingual) => Some(Feature::Subtitles),
            Word::Choice(Choice::Style(_) | Choice::Format(_) | Choice::Delivery(_)) => Some(Feature::Subtitles),
            Word::Writing if clause.has_any(Word::is_text) => Some(Feature::Title),
            _ => None,
        });
        subject = named.or(subject);
    }
}
