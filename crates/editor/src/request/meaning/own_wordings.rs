//! What a user has told us that a wording of theirs means, by an answer or a correction.

use super::features::{Unit, units_of};
use crate::request::lexer;
use crate::request::text::Normalised;
use crate::request::word::Word;

/// The memory keeps it as one text, in which this stands between the two.
const ARROW: &str = " → ";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct OwnWording {
    pub said: String,
    pub meant: String,
}

impl OwnWording {
    /// `None` if `meant` brings a number, a quotation or a file of its own, which are those of one occasion.
    pub(crate) fn new(said: &str, meant: &str) -> Option<Self> {
        let (said, meant) = (super::quoted(said), super::quoted(meant));
        let values_of = |text: &str| {
            let units = units_of(text).into_iter().filter(Unit::is_value);
            units.map(|unit| text[unit.typed].to_owned()).collect::<Vec<_>>()
        };
        let own = values_of(&said);
        // "Skip that, just make it square" is another request.
        lexer::lex(&meant, &[]).iter().all(|token| token.word != Word::Dismiss).then_some(())?;
        let lasts = values_of(&meant).iter().all(|value| own.contains(value)) && said != meant;
        (lasts && !said.contains('→') && !spellings(&said, &units_of(&said)).is_empty()).then_some(Self { said, meant })
    }

    pub(crate) fn read(text: &str) -> Option<Self> {
        text.split_once(ARROW).map(|(said, meant)| Self { said: said.to_owned(), meant: meant.to_owned() })
    }

    pub(crate) fn text(&self) -> String {
        [self.said.as_str(), ARROW, &self.meant].concat()
    }

    /// The request with what was meant in place of a whole clause that says the same, but for case and fillers.
    pub(crate) fn applied_to(&self, request: &str) -> Option<String> {
        let (wanted, units) = (spellings(&self.said, &units_of(&self.said)), units_of(request));
        let starts = (0..units.len()).filter(|start| *start == 0 || units[start - 1].separates());
        let mut clauses = starts.flat_map(|start| {
            let ends = (start + 1..=units.len()).filter(|end| units.get(*end).is_none_or(Unit::separates));
            ends.map(move |end| start..end)
        });
        let is_bare = |clause: &[Unit]| !clause[0].separates() && !clause[clause.len() - 1].separates();
        let clause =
            clauses.find(|it| is_bare(&units[it.clone()]) && spellings(request, &units[it.clone()]) == wanted)?;
        let (before, after) =
            (&request[..units[clause.start].typed.start], &request[units[clause.end - 1].typed.end..]);
        Some(format!("{before}. {}. {after}", self.meant))
    }
}

fn spellings(text: &str, units: &[Unit]) -> Vec<Vec<char>> {
    units
        .iter()
        .filter(|unit| unit.says_something())
        .map(|unit| Normalised::new(&text[unit.typed.clone()]).chars)
        .collect()
}

#[test]
fn a_wording_takes_the_place_of_a_whole_clause_only() {
    let own = OwnWording::new("and give it some zing.", "a vivid filter").unwrap();
    assert_eq!(OwnWording::read(&own.text()).as_ref(), Some(&own));
    assert_eq!(own.applied_to("Please give it some ZING and mute it").unwrap(), ". a vivid filter.  and mute it");
    for request in ["don't give it some zing", "title \"give it some zing\"", "give it some zing at 0:05", ""] {
        assert_eq!(own.applied_to(request), None, "{request}");
    }
}

#[test]
fn the_values_of_one_occasion_are_not_learnt() {
    for (said, meant) in [
        ("add a title", "add the title \"Day One\""),
        ("trim it", "cut the first 5 s"),
        ("", "mute"),
        ("fix it", "keep the first minute"),
        ("zorp it", "never mind, mute it"),
    ] {
        assert_eq!(OwnWording::new(said, meant), None, "{said}");
    }
    assert!(OwnWording::new("zap 5 s", "cut the first 5 s").is_some());
}
