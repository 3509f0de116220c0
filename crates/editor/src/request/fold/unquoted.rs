//! Finds the user's own text where no quotation marks surround it. Where its end is unclear the words are left as they
//! are, and the clause becomes a parse error.

use crate::request::subject::{Choice, Feature};
use crate::request::word::{Span, Token, Verb, Word};

/// In tokens.
const LONGEST_TEXT: usize = 60;
const LONGEST_NAME: usize = 8;

pub(in crate::request) fn fold(tokens: &[Token], request: &str) -> Vec<Token> {
    let mut folded = Vec::with_capacity(tokens.len());
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        folded.push(token.clone());
        index += 1;
        let rest = &tokens[index..];
        let count = match token.word {
            Word::Says => open_ended(rest, request),
            Word::Said => enclosed(rest, request),
            Word::Names => {
                index += names(rest, request, &mut folded);
                continue;
            }
            _ => None,
        };
        if let Some(count) = count.filter(|count| is_unquoted(&rest[..*count])) {
            // Signs such as "#" and "🎉" have no token, and belong to the text.
            let end = rest.get(count).map_or(request.len(), |next| next.typed.start).max(rest[count - 1].typed.end);
            let start = token.typed.end.min(rest[0].typed.start);
            let bare =
                request[start..end].trim_start_matches(|mark: char| mark.is_whitespace() || ":：".contains(mark));
            let typed = end - bare.len()..end - bare.len() + bare.trim_end().len();
            folded.push(Token { word: Word::Text(Span::of(&typed)), typed });
            index += count;
        }
    }
    folded
}

/// "Where he says hello everyone", "标题是我的旅行".
fn open_ended(rest: &[Token], request: &str) -> Option<usize> {
    let ends_here = |index: usize| {
        let Some(token) = rest.get(index) else { return true };
        let is_stray_space = request[token.typed.clone()].trim_matches([' ', '\u{3000}']).is_empty();
        let only_joins = is_spelled(token, request) || is_stray_space;
        token.word.separates() && (!only_joins || starts_a_request(&rest[index + 1..]))
    };
    let count = (0..LONGEST_TEXT).find(|index| ends_here(*index))?;
    let may_be_a_request = |token: &Token| match token.word {
        Word::Choice(choice) => matches!(choice, Choice::Corner(_) | Choice::Position(_)),
        Word::Feature(feature) => !matches!(feature, Feature::Voice | Feature::OriginalSound),
        word => matches!(word, Word::Unit(_) | Word::Time(_) | Word::Until | Word::Says | Word::Highlight),
    };
    let ends_with_a_request = matches!(
        rest[..count].last()?.word,
        Word::Start | Word::End | Word::Onwards | Word::Verb(Verb::Off | Verb::Not | Verb::Remove)
    );
    (!ends_with_a_request && !rest[..count].iter().any(may_be_a_request)).then_some(count)
}

/// "说大家好的那句".
fn enclosed(rest: &[Token], request: &str) -> Option<usize> {
    let mut sentence =
        rest.iter().take(LONGEST_TEXT).take_while(|token| token.word != Word::Stop || is_spelled(token, request));
    sentence.position(|token| token.word == Word::Sentence)
}

/// "Names: Siobhan, Clipwright", "spelled Siobhan not Shivon". Returns how many tokens the names took.
fn names(rest: &[Token], request: &str, folded: &mut Vec<Token>) -> usize {
    let is_contrast = |token: &Token| matches!(token.word, Word::Verb(Verb::Not | Verb::InsteadOf));
    let is_full_stop = |token: &Token| token.word == Word::Stop;
    let is_link = |token: &Token| token.word.separates() || is_contrast(token);
    let mut taken = 0;
    loop {
        let links = rest[taken..].iter().take_while(|token| is_link(token) && !is_full_stop(token)).count();
        let (links, tail) = rest[taken..].split_at(links);
        let count = tail.iter().take(LONGEST_NAME + 1).take_while(|token| !is_link(token)).count();
        let name = &tail[..count];
        let is_courtesy = name.iter().all(|token| token.word == Word::Filler)
            && !name.first().is_some_and(|token| request[token.typed.clone()].starts_with(char::is_uppercase));
        let asks =
            name.iter().any(|token| token.word.is_feature()) || taken > 0 && (starts_a_request(name) || is_courtesy);
        if count > LONGEST_NAME || !is_unquoted(name) || asks {
            return taken;
        }
        folded.extend(links.iter().filter(|token| is_contrast(token)).cloned());
        folded.push(text(name));
        taken += links.len() + count;
    }
}

fn starts_a_request(tokens: &[Token]) -> bool {
    let words = tokens.iter().map(|token| token.word).take(super::REACH).take_while(|word| !word.separates());
    let mut words = words.filter(|word| *word != Word::Filler).peekable();
    matches!(words.peek(), Some(Word::Verb(_)))
        || words.any(|word| {
            word.is_feature() || matches!(word, Word::Unit(_) | Word::Time(_) | Word::Join | Word::Highlight)
        })
}

/// "And" rather than a comma.
fn is_spelled(token: &Token, request: &str) -> bool {
    request[token.typed.clone()].starts_with(char::is_alphabetic)
}

fn is_unquoted(tokens: &[Token]) -> bool {
    !tokens.is_empty() && !tokens.iter().any(|token| matches!(token.word, Word::Text(_) | Word::QuotedFiller(_)))
}

fn text(tokens: &[Token]) -> Token {
    let typed = tokens[0].typed.start..tokens[tokens.len() - 1].typed.end;
    Token { word: Word::Text(Span::of(&typed)), typed }
}
