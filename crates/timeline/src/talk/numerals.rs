//! Numbers in one spelling, whether they were written as words or as digits.

use super::tokens::Token;
use crate::language::LISTS;

/// "Forty two", "42" and "四十二" all become "42". "Nineteen ninety" becomes "19" and "90", as its digits are read.
pub(super) fn in_digits(tokens: &[Token]) -> Vec<Token> {
    let (mut spelt, mut rest) = (Vec::<Token>::new(), tokens);
    while let [first, ..] = rest {
        let (skipped, unit) = leading_unit(rest).unzip();
        let skipped = skipped.unwrap_or(0);
        let Some((value, count)) = number(&rest[skipped..]) else {
            let follows_number =
                spelt.last().is_some_and(|last| last.text.ends_with(|letter: char| letter.is_ascii_digit()));
            let is_ordinal_ending = follows_number && ["st", "nd", "rd", "th"].contains(&first.text.as_str());
            let currency = LISTS.currencies.iter().find(|(_, names)| follows_number && names.contains(&first.text));
            let text = currency.map_or(&first.text, |(sign, _)| sign).clone();
            spelt.extend((!is_ordinal_ending).then(|| Token { text, words: first.words.clone() }));
            rest = &rest[1..];
            continue;
        };
        let words = first.words.start..rest[skipped + count - 1].words.end;
        spelt.push(Token { text: value, words: words.clone() });
        spelt.extend(unit.map(|unit| Token { text: unit.to_owned(), words }));
        rest = &rest[skipped + count..];
    }
    spelt
}

/// A unit that stands before its number, as in 百分之十 and $5: how many tokens it takes, and its form after a number.
fn leading_unit(tokens: &[Token]) -> Option<(usize, &str)> {
    if tokens.iter().map(|token| token.text.as_str()).take(3).eq(["百", "分", "之"]) {
        return Some((3, "percent"));
    }
    tokens.first().filter(|first| LISTS.currencies.contains_key(&first.text)).map(|sign| (1, sign.text.as_str()))
}

/// The number that `tokens` begin with, and how many of them it takes.
fn number(tokens: &[Token]) -> Option<(String, usize)> {
    let value = |index: usize| {
        let text = &tokens.get(index)?.text;
        LISTS.numerals.get(text).copied().or_else(|| text.starts_with(char::is_numeric).then(|| text.parse().ok())?)
    };
    // The terms of a sum, from the largest down: 二百三十 is 200 and 30.
    let (mut terms, mut count, mut room) = (Vec::<f64>::new(), 0, f64::INFINITY);
    loop {
        let is_link = room >= 100.0
            && count > 0
            && tokens.get(count).is_some_and(|token| LISTS.number_links.contains(&token.text));
        let at = count + usize::from(is_link);
        if let Some(&factor) = tokens.get(at).and_then(|token| LISTS.multipliers.get(&token.text)) {
            let smaller = terms.split_off(terms.partition_point(|term| *term >= factor));
            terms.push(if smaller.is_empty() { factor } else { smaller.iter().sum::<f64>() * factor });
            room = factor;
        } else if let Some(value) = value(at).filter(|value| *value < room && (count == 0 || *value > 0.0)) {
            terms.push(value);
            room = if value >= 20.0 && value % 10.0 == 0.0 { 10.0 } else { 0.0 };
        } else {
            break;
        }
        count = at + 1;
    }
    match tokens.first() {
        // Leading zeros and long serial numbers stay as they are.
        Some(only) if count == 1 && only.text.starts_with(char::is_numeric) && only.text.is_ascii() => {
            Some((only.text.clone(), 1))
        }
        _ => (count > 0).then(|| (((terms.iter().sum::<f64>() * 1e6).round() / 1e6).to_string(), count)),
    }
}
