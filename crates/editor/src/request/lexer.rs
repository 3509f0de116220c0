//! Divides a request into phrases. Every letter and digit ends up in a token.

use std::ops::Range;

use super::subject::{Choice, Feature};
use super::text::{Normalised, is_han};
use super::word::{FileKind, Role, Span, Time, Token, Word};
use super::{file_names, fold, phrases, quotes, seen, topics};

/// How a file may be spelled, and the word for it.
type Name = (Vec<char>, Word);

pub(super) fn lex(request: &str, file_names: &[&str]) -> Vec<Token> {
    fold::unquoted_text(&divide(request, file_names, true), request)
}

/// Only what is in quotation marks counts as the user's own words.
pub(super) fn lex_plainly(request: &str, file_names: &[&str]) -> Vec<Token> {
    divide(request, file_names, false)
}

fn divide(request: &str, file_names: &[&str], finds_subjects: bool) -> Vec<Token> {
    let spellings: Vec<(&str, Word)> = (file_names.iter().enumerate())
        .flat_map(|(index, name)| {
            let last = name.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(name);
            [*name, last].map(|spelling| (spelling, Word::File(index, FileKind::of(name))))
        })
        .filter(|(spelling, _)| !spelling.is_empty())
        .collect();
    let names: Vec<Name> = (spellings.iter())
        .map(|(spelling, word)| (Normalised::new(spelling).chars, *word))
        .filter(|(name, _)| !name.is_empty())
        .collect();

    let mut tokens = Vec::new();
    let mut done = 0;
    let quotations = quotes::find(request, &spellings.iter().map(|(spelling, _)| *spelling).collect::<Vec<_>>());
    let is_known = |bytes| phrases_of(request, bytes, &names).iter().all(|token| token.word != Word::Unknown);
    let topics = if finds_subjects { topics::find(request, &quotations, is_known) } else { Vec::new() };
    let mut taken: Vec<_> =
        quotations.iter().filter(|it| !topics::is_quoted(it, &topics)).chain(&topics).cloned().collect();
    taken.sort_by_key(|it| it.whole.start);
    let tokens_of = |bytes| phrases_of(request, bytes, &names);
    let seen = if finds_subjects { seen::find(request, &taken, &tokens_of) } else { Vec::new() };
    let subjects: Vec<_> = topics.iter().chain(seen.iter().map(|(found, _)| found)).cloned().collect();
    let quoted = quotations.iter().filter(|quotation| !topics::is_quoted(quotation, &subjects)).map(|quotation| {
        let word = if is_hesitation(request, quotation.inner.clone()) { Word::QuotedFiller } else { Word::Text };
        Token { word: word(Span::of(&quotation.inner)), typed: quotation.whole.clone() }
    });
    let seen = seen.into_iter().flat_map(|(found, role)| {
        let (word, Range { start, end }) = (Word::Seen(Span::of(&found.inner), role), found.whole);
        let words = match role {
            Role::Part => vec![(word, start..end)],
            Role::Theme => vec![(Word::Highlight, start..start), (word, start..end)],
            // These hold their own verb.
            Role::First | Role::Last | Role::Missed => {
                vec![(Word::Stop, start..start), (word, start..end), (Word::Stop, end..end)]
            }
        };
        words.into_iter().map(|(word, typed)| Token { word, typed })
    });
    let topics =
        topics.iter().map(|topic| Token { word: Word::Topic(Span::of(&topic.inner)), typed: topic.whole.clone() });
    let mut own_words: Vec<_> = quoted.chain(topics).chain(seen).collect();
    own_words.sort_by_key(|token| token.typed.start);
    for token in own_words {
        tokens.extend(phrases_of(request, done..token.typed.start, &names));
        done = token.typed.end;
        tokens.push(token);
    }
    tokens.extend(phrases_of(request, done..request.len(), &names));
    file_names::fold(tokens, request)
}

/// For a request that was pasted with quotation marks around it.
pub(super) fn lex_within(request: &str, text: Span, file_names: &[&str]) -> Vec<Token> {
    let blanked = format!("{}{}", " ".repeat(text.start), &request[text.start..text.end]);
    lex(&blanked, file_names)
}

fn is_hesitation(request: &str, bytes: Range<usize>) -> bool {
    let tokens = phrases_of(request, bytes, &[]);
    let hesitates = |token: &Token| matches!(token.word, Word::Hesitation | Word::Feature(Feature::Fillers));
    tokens.iter().any(hesitates) && tokens.iter().all(|token| hesitates(token) || token.word.separates())
}

fn phrases_of(request: &str, bytes: Range<usize>, names: &[Name]) -> Vec<Token> {
    let text = Normalised::new(&request[bytes.clone()]);
    let mut tokens: Vec<Token> = Vec::new();
    for step in best_division(&text.chars, names) {
        let origin = text.origin(step.start..step.end);
        let typed = bytes.start + origin.start..bytes.start + origin.end;
        for word in step.words {
            match (tokens.last_mut(), word) {
                (Some(last), Word::Unknown) if last.word == word && last.typed.end >= typed.start => {
                    last.typed.end = typed.end;
                }
                (_, Word::Text(_)) => tokens.push(Token { word: Word::Text(Span::of(&typed)), typed: typed.clone() }),
                _ => tokens.push(Token { word, typed: typed.clone() }),
            }
        }
    }
    tokens
}

#[derive(Clone)]
struct Step {
    start: usize,
    end: usize,
    words: Vec<Word>,
    /// Unknown characters, then steps, up to `end`.
    cost: (usize, usize),
}

/// Chinese has no spaces, so the longest phrase can steal the start of the next one. This takes the division that
/// leaves least unknown, and of those the one with the longest phrases.
fn best_division(text: &[char], names: &[Name]) -> Vec<Step> {
    let mut arrivals: Vec<Option<Step>> = vec![None; text.len() + 1];
    for start in 0..text.len() {
        let (unknown, steps) = match &arrivals[start] {
            Some(step) => step.cost,
            None if start == 0 => (0, 0),
            None => continue,
        };
        for (length, words) in readings(text, start, names) {
            let end = start + length;
            let cost = (unknown + if words == [Word::Unknown] { length } else { 0 }, steps + 1);
            // A tie goes to the later start, which is the longer first phrase.
            if arrivals[end].as_ref().is_none_or(|best| cost < best.cost || (cost == best.cost && start > best.start)) {
                arrivals[end] = Some(Step { start, end, words, cost });
            }
        }
    }
    let last = arrivals[text.len()].take();
    let mut path: Vec<Step> = std::iter::successors(last, |step| arrivals[step.start].take()).collect();
    path.reverse();
    path
}

/// Each way to read what starts at `start`: a length, and its words unless it is mere spacing or decoration.
fn readings(text: &[char], start: usize, names: &[Name]) -> Vec<(usize, Vec<Word>)> {
    let rest = &text[start..];
    let named = names.iter().filter(|(name, _)| rest.starts_with(name)).map(|(name, word)| (name.len(), vec![*word]));
    // A folder called "music" or "photos" does not take those words from the request.
    let mut found: Vec<_> = (phrases::starting(rest).into_iter())
        .chain(named)
        .filter(|&(length, _)| !rest.get(length).is_some_and(|&next| run_together(rest[length - 1], next)))
        .collect();
    // A phrase listed as unknown exists to stop its parts from being read one by one.
    if let Some(longest) = found.iter().max_by_key(|(length, _)| *length).filter(|(_, words)| *words == [Word::Unknown])
    {
        return vec![longest.clone()];
    }
    found.extend(numeral(rest).or_else(|| handle(rest)).map(|(length, word)| (length, vec![word])));
    match rest[0] {
        '0'..='9' => {}
        first if is_letter(first) => {
            found.push((rest.iter().take_while(|&&next| is_letter(next)).count(), vec![Word::Unknown]));
        }
        first if first.is_alphanumeric() => found.push((1, vec![Word::Unknown])),
        _ => found.push((1, Vec::from_iter(punctuation(text, start)))),
    }
    found
}

/// "@clipwright" is the user's text without quotation marks. The caller knows its bytes.
fn handle(text: &[char]) -> Option<(usize, Word)> {
    let ['@', name @ ..] = text else { return None };
    let is_chinese = is_han(*name.first()?);
    let continues = |&(index, &next): &(usize, &char)| match next {
        '.' => name.get(index + 1).is_some_and(char::is_ascii_alphanumeric),
        _ => next == '_' || next.is_alphanumeric() && (is_chinese || !is_han(next)),
    };
    let length = name.iter().enumerate().take_while(continues).count();
    // Chinese has no space to end a name, so one that holds a job's word may have run on.
    let runs_on = is_chinese
        && (0..length).flat_map(|index| phrases::starting(&name[index..length])).any(|(_, words)| {
            words.iter().any(|word| word.is_feature() || matches!(word, Word::Stop | Word::Choice(Choice::Corner(_))))
        });
    (length > 0 && !runs_on).then_some((length + 1, Word::Text(Span { start: 0, end: 0 })))
}

fn is_letter(character: char) -> bool {
    character.is_alphabetic() && !is_han(character)
}

fn run_together(left: char, right: char) -> bool {
    (is_letter(left) && is_letter(right)) || (left.is_ascii_digit() && (right.is_ascii_digit() || right == ':'))
}

fn punctuation(text: &[char], index: usize) -> Option<Word> {
    match text[index] {
        '.' | '。' | ';' | '!' | '?' => Some(Word::Stop),
        ',' => Some(Word::Comma),
        '、' | '&' | '/' => Some(Word::And),
        '-' => Some(Word::Dash),
        '\n' => Some(Word::Pause),
        ' ' if index > 0 && is_han(text[index - 1]) && text.get(index + 1).copied().is_some_and(is_han) => {
            Some(Word::Pause)
        }
        _ => None,
    }
}

/// "30", "1.5", ".5" or "1:02:03.5".
fn numeral(text: &[char]) -> Option<(usize, Word)> {
    let is_digit = |index: usize| text.get(index).is_some_and(char::is_ascii_digit);
    let continues = |&index: &usize| {
        is_digit(index) || (is_digit(index + 1) && (text[index] == '.' || index > 0 && text[index] == ':'))
    };
    let length = (0..text.len()).take_while(continues).count();
    let typed: String = text[..length].iter().collect();
    let word = if typed.contains(':') { clock(&typed) } else { number(&typed).map(Word::Number) };
    (length > 0).then(|| (length, word.unwrap_or(Word::BadTime)))
}

fn number(typed: &str) -> Option<f64> {
    const LARGEST: f64 = 1e9;
    typed.parse().ok().filter(|value| *value < LARGEST)
}

fn clock(typed: &str) -> Option<Word> {
    let fields: Vec<&str> = typed.split(':').collect();
    let (_, leading) = fields.split_last()?;
    if fields.len() > 3 || leading.iter().any(|field| field.contains('.')) {
        return None;
    }
    let mut seconds = number(fields[0])?;
    for field in &fields[1..] {
        seconds = seconds * 60.0 + number(field).filter(|value| *value < 60.0)?;
    }
    Some(Word::Time(Time::clock(seconds)))
}
