//! Fills the slots of an intent's plain wording with a clause's times, numbers, names and words.

use std::collections::BTreeMap;

use clipwright_messages::{Language, Message, message};
use clipwright_timeline::TimeRange;
use serde_json::{Value, json};

use super::classes::{Bilingual, PART_SLOTS, TEXT_SLOTS, Template};
use super::features::respelled;
use crate::commands::AnyCommand;
use crate::reply::clock;
use crate::request::subject::Choice;
use crate::request::word::{FileKind, RangeForm, Token, Word};
use crate::request::{fold, lexer};

/// Each value that a wording must take if the clause has it, with the slots that can. To leave one out would change what
/// was asked, as in "music for the first 10 seconds". The first three name a part of the video.
const BINDING: [(&str, &[&str]); 8] = [
    ("ranges", &["ranges", "length"]),
    ("named clips", &["clip", "clips", "pieces"]),
    ("place", &["time", "ranges", "length"]),
    ("quote", &TEXT_SLOTS),
    ("unattached", &["files"]),
    ("factor", &["factor"]),
    ("percent", &["percent"]),
    ("colour", &["colour"]),
];

/// More than any tool takes, so that a longer run is refused and never cut short.
const MOST_PLACES: i64 = 1_000;

/// An order in plain words.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Wording {
    pub text: Bilingual,
    /// If there is none, the rules read the English.
    pub(in crate::request) command: Option<AnyCommand>,
    slots: Vec<String>,
}

/// Each slot's value in words, and for a call.
pub(super) struct Values(BTreeMap<&'static str, (Message, Value)>);

impl Wording {
    pub(super) fn is_bare(&self) -> bool {
        self.slots.is_empty()
    }

    pub(super) fn names_a_part(&self) -> bool {
        self.slots.iter().any(|slot| PART_SLOTS.contains(&slot.as_str()))
    }
}

impl Values {
    /// `own_words` are those of the text slots. Nothing in them is a value.
    pub(super) fn of(clause: &str, own_words: &[(&'static str, &str)], file_names: &[&str]) -> Self {
        let (mut values, mut rest) = (Self(BTreeMap::new()), clause.to_owned());
        let quotes = lexer::lex_plainly(clause, file_names).iter().filter(|token| token.word.is_text()).count();
        values.set("quote", (quotes > own_words.len()).then(|| Message::verbatim("")));
        for (slot, words) in own_words {
            let marks = [('“', '”'), ('「', '」'), ('«', '»')];
            let marks = marks
                .into_iter()
                .find(|(open, close)| !words.contains([*open, *close]) && (*open != '“' || !words.contains('"')));
            values.set(slot, marks.map(|(open, close)| Message::verbatim(format!("{open}{words}{close}"))));
            rest = rest.replacen(words, "\u{3400}", 1);
        }
        let rest = if file_names.iter().any(|name| rest.contains(name)) { rest } else { respelled(&rest) };
        let lexed = lexer::lex_plainly(&rest, file_names);
        let plain = |token: &Token| match token.word {
            Word::Speaks | Word::IsSpoken | Word::Introduces | Word::Because | Word::WithThis => None,
            Word::These => Some(Token { word: Word::This, ..token.clone() }),
            _ => Some(token.clone()),
        };
        let lexed: Vec<_> = lexed.iter().filter_map(plain).collect();
        let known: Vec<_> = lexed.iter().filter(|token| token.word != Word::Unknown).cloned().collect();
        let tokens = fold::values_of(&lexed);
        values.read_times(&tokens, &fold::values_of(&known));
        values.read_numbers(&tokens, &rest);
        values.read_names(&tokens, &lexed, &rest);
        values
    }

    /// The editor to export for is often named in another clause: "She works in Premiere, so give me a project".
    pub(super) fn borrow_from(&mut self, other: &str, file_names: &[&str]) {
        let tokens = lexer::lex_plainly(other, file_names);
        let editors = tokens.iter().filter(|token| matches!(token.word, Word::Choice(Choice::Timeline(_))));
        if !self.0.contains_key("editors") {
            self.set_list("editors", editors.map(|token| Message::verbatim(&other[token.typed.clone()])));
        }
    }

    pub(super) fn fill(&self, Template(english, chinese, call): &Template) -> Option<Wording> {
        let mut slots = Vec::new();
        let mut filled = |template: &str, language| {
            // Every second part is in brackets.
            let parts = template.split(['[', ']']).enumerate().map(|(index, part)| {
                let pieces = part.split(['{', '}']).enumerate().map(|(index, piece)| match index % 2 {
                    0 => Some(piece.to_owned()),
                    _ => {
                        self.0.get(piece).inspect(|_| slots.push(piece.to_owned())).map(|it| it.0.in_language(language))
                    }
                });
                pieces.collect::<Option<String>>().or((index % 2 == 1).then(String::new))
            });
            parts.collect::<Option<String>>()
        };
        let text = Bilingual(filled(english, Language::English)?, filled(chinese, Language::Chinese)?);
        let Some(mut call) = call.clone() else { return Some(Wording { text, command: None, slots }) };
        for value in call["args"].as_object_mut()?.values_mut() {
            if let Some(slot) = value.as_str().and_then(|text| text.strip_prefix('$')) {
                *value = self.0.get(slot)?.1.clone();
            }
        }
        Some(Wording { text, command: Some(serde_json::from_value(call).ok()?), slots })
    }

    /// Whether these wordings leave out nothing that the clause has said.
    pub(super) fn are_taken_by(&self, wordings: &[Wording]) -> bool {
        self.are_among(&BINDING, wordings)
    }

    /// The same for its times and clips alone.
    pub(super) fn has_parts_taken_by(&self, wordings: &[Wording]) -> bool {
        self.are_among(&BINDING[..3], wordings)
    }

    fn are_among(&self, binding: &[(&str, &[&str])], wordings: &[Wording]) -> bool {
        let is_taken = |slot: &&str| wordings.iter().any(|wording| wording.slots.iter().any(|own| own == slot));
        binding.iter().all(|(value, slots)| !self.0.contains_key(value) || slots.iter().any(is_taken))
    }

    fn set(&mut self, slot: &'static str, value: Option<Message>) {
        self.0.extend(value.map(|value| (slot, (value, Value::Null))));
    }

    fn set_list(&mut self, slot: &'static str, items: impl IntoIterator<Item = Message>) {
        self.set(slot, items.into_iter().reduce(|first, second| message!("slot.both", first, second)));
    }

    /// `known` are the tokens as they fold once unknown words no longer stand between them.
    fn read_times(&mut self, tokens: &[Token], known: &[Token]) {
        let ranges_in =
            |tokens: &[Token]| pick(tokens, |word| if let Word::Range(range, _) = word { Some(range) } else { None });
        let mut ranges = Some(ranges_in(tokens)).filter(|found| !found.is_empty()).unwrap_or_else(|| ranges_in(known));
        if tokens.iter().any(|token| token.word == Word::BadTime) {
            ranges.clear();
            self.set("place", Some(Message::verbatim("")));
        }
        // "He comes in at 0:14, and does not leave until 0:22".
        let points = pick(tokens, |word| match word {
            Word::Time(time) => Some(time.seconds),
            Word::Range(
                TimeRange { start: 0.0, end: Some(point) } | TimeRange { start: point, end: None },
                RangeForm::Positions,
            ) => Some(point),
            Word::Range(..) => Some(f64::NAN),
            _ => None,
        });
        let is_placed = tokens.iter().any(|it| matches!(it.word, Word::To | Word::Range(..)));
        if let [start, end] = points[..]
            && is_placed
            && 0.0 <= start
            && start < end
        {
            ranges = vec![TimeRange { start, end: Some(end) }];
        }
        self.set_list("ranges", ranges.into_iter().map(range_in_words));
        let times = pick(tokens, |word| if let Word::Time(time) = word { Some(time) } else { None });
        // Any longer time is that of the footage, or of the cut as it is.
        let lengths = times.iter().filter(|time| !time.is_position).map(|time| time.seconds);
        let shrunk = pick(tokens, |word| if let Word::Descent { to, .. } = word { Some(to) } else { None });
        let between = pick(tokens, |word| match word {
            Word::Range(TimeRange { start, end }, RangeForm::Amounts) => Some((start + end?) / 2.0),
            _ => None,
        });
        self.set(
            "length",
            lengths.chain(shrunk).chain(between).reduce(f64::min).map(|seconds| message!("slot.seconds", seconds)),
        );
        let place = times.iter().find(|time| time.is_position || time.unit.is_none());
        self.set("place", place.map(|_| Message::verbatim("")));
        self.set("time", place.map(|time| Message::verbatim(clock(time.seconds))));
    }

    fn read_numbers(&mut self, tokens: &[Token], clause: &str) {
        let places = pick(tokens, |word| if let Word::Nth(place) = word { Some(place) } else { None });
        let mut numbers = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let unit = tokens.get(index + 1).map(|next| (next.word, clause[next.typed.clone()].to_lowercase()));
            match (token.word, unit) {
                (Word::Number(percent), Some((Word::Percent, _))) => {
                    self.0.insert("percent", (Message::verbatim(format!("{percent}%")), json!(percent)));
                }
                (Word::Number(amount), Some((Word::Command(_), unit))) if unit.starts_with(['d', '分']) => {
                    self.set("decibels", Some(Message::verbatim(format!("{amount} dB"))));
                }
                (Word::Number(number), _) if number.fract() == 0.0 => numbers.push(number as i64),
                (Word::Count(count), _) => numbers.push(count as i64),
                (Word::Choice(Choice::Factor(factor)), _) => self.set("factor", Some(message!("slot.factor", factor))),
                _ => {}
            }
        }
        self.set("count", numbers.last().filter(|count| **count > 1).map(|count| Message::verbatim(*count)));
        let names_clips = !places.is_empty() && tokens.iter().any(|token| token.word == Word::Piece);
        self.set("named clips", names_clips.then(|| Message::verbatim("")));
        let has_ordinals = !places.is_empty();
        let mut places = places_in(tokens, !has_ordinals);
        places.dedup();
        let each = |counted, last| {
            let name = |place: &i64| match *place {
                -1 => Message::new(last),
                ..0 => message!("slot.from_the_end", item = Message::new(counted).with("place", -place)),
                place => Message::new(counted).with("place", place),
            };
            places.iter().map(name).collect::<Vec<_>>()
        };
        let (clips, sentences) = (each("slot.clip", "slot.last_clip"), each("slot.sentence", "slot.last_sentence"));
        self.set("clip", clips.first().filter(|_| clips.len() == 1).cloned());
        // A bare number is a clip only for an order that can be about nothing else.
        self.set_list("pieces", clips.iter().filter(|_| has_ordinals).cloned());
        self.set_list("clips", clips);
        self.set_list("numbers", places.iter().filter(|place| **place > 0).map(|place| Message::verbatim(*place)));
        self.set_list("sentences", sentences);
        self.0.entry("sentences").and_modify(|(_, value)| *value = json!(places));
    }

    /// These stay as they were typed, since the rules read both languages.
    fn read_names(&mut self, tokens: &[Token], lexed: &[Token], clause: &str) {
        let typed = |tokens: &[Token], test: fn(Word) -> bool| {
            let mut texts: Vec<_> =
                tokens.iter().filter(|it| test(it.word)).map(|it| &clause[it.typed.clone()]).collect();
            texts.dedup();
            texts.into_iter().map(Message::verbatim).collect::<Vec<_>>()
        };
        let is_file = |word| matches!(word, Word::File(_, FileKind::Footage | FileKind::Image) | Word::Unattached(_));
        self.set_list("files", typed(lexed, is_file));
        self.set_list("unattached", typed(lexed, |word| matches!(word, Word::Unattached(_))));
        // "She speaks German, and they need English subtitles".
        let languages = typed(tokens, |word| matches!(word, Word::Choice(Choice::Language(_))));
        self.set("spoken", languages.first().cloned());
        self.set("language", languages.last().cloned());
        self.set_list("languages", languages);
        self.set_list("editors", typed(tokens, |word| matches!(word, Word::Choice(Choice::Timeline(_)))));
        self.set("colour", typed(tokens, |word| matches!(word, Word::Choice(Choice::Colour(_)))).pop());
        self.set("corner", typed(tokens, |word| matches!(word, Word::Choice(Choice::Corner(_)))).pop());
        self.set("format", typed(tokens, |word| matches!(word, Word::Choice(Choice::Format(_)))).pop());
    }
}

/// Those of "the 2nd to the 4th and the last two". With `takes_numbers`, a bare number is a place too.
fn places_in(tokens: &[Token], takes_numbers: bool) -> Vec<i64> {
    let words: Vec<_> = tokens.iter().map(|token| token.word).collect();
    let mut places = Vec::<i64>::new();
    for (index, word) in words.iter().enumerate() {
        let count = match words.get(index + 1) {
            Some(Word::Number(count)) => count.min(MOST_PLACES as f64) as i64,
            Some(Word::Count(count)) => (*count as i64).min(MOST_PLACES),
            _ => 1,
        };
        let place = match (word, words[..index].last()) {
            (Word::First, _) => {
                places.extend(1..=count);
                continue;
            }
            (Word::Last, _) => {
                places.extend(-count..0);
                continue;
            }
            (Word::Nth(place), _) => *place,
            (Word::Number(_), Some(Word::First | Word::Last)) => continue,
            (Word::Number(number), _) if takes_numbers && number.fract() == 0.0 => *number as i64,
            _ => continue,
        };
        let from =
            places.last().filter(|from| matches!(words[index - 1], Word::To | Word::Dash) && (1..place).contains(from));
        places.extend(from.map_or(place, |from| from + 1)..=place.min(from.map_or(place, |from| from + MOST_PLACES)));
    }
    places
}

fn pick<T>(tokens: &[Token], value_of: impl Fn(Word) -> Option<T>) -> Vec<T> {
    tokens.iter().filter_map(|token| value_of(token.word)).collect()
}

fn range_in_words(TimeRange { start, end }: TimeRange) -> Message {
    match end {
        None if start < 0.0 => message!("slot.last", seconds = -start),
        None => message!("slot.onwards", start = clock(start)),
        Some(end) if end < 0.0 => message!("slot.until_last", start = clock(start), seconds = -end),
        Some(seconds) if start == 0.0 => message!("slot.first", seconds),
        Some(end) => message!("slot.range", start = clock(start), end = clock(end)),
    }
}

#[test]
fn the_rules_read_every_wording_with_and_without_its_optional_slots() {
    use crate::request::{Situation, parse};
    let own_words = TEXT_SLOTS.map(|slot| (slot, if slot == "misheard" { "no music" } else { "zorp" }));
    let clause = "clips 1 and 3, 3 shorts, b.mp4, 0:10 to 0:20, at 0:05, 4 seconds, 2x, 30%, 3 dB, yellow, French, \
        Premiere, bottom right, VTT";
    let rich = Values::of(clause, &own_words, &[]);
    let others = [Values::of("the last clip, b.mp4", &own_words, &[]), Values::of("the first 5 seconds", &[], &[])];
    let mut faults = Vec::new();
    for template in super::classes::names().into_iter().flat_map(super::classes::templates_of) {
        let mut wordings = [&rich].into_iter().chain(&others).filter_map(|values| values.fill(template)).peekable();
        faults.extend(wordings.peek().is_none().then(|| template.0.clone()));
        let is_unread = |wording: &Wording| {
            let parsed = parse(&wording.text.0, &["b.mp4"], Situation { has_cut: true, ..Situation::default() });
            wording.command.is_none() && (parsed.may_be_misread() || !parsed.errors.is_empty())
        };
        let is_apt = |wording: &Wording| !wording.text.0.starts_with("swap the");
        faults.extend(wordings.filter(is_apt).filter(is_unread).map(|wording| wording.text.0));
    }
    assert_eq!(faults, [""; 0]);
}
