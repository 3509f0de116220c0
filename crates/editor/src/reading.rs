//! Reads a request and its answers: by the rules, then by the user's own wordings, and then by meaning.

use std::collections::BTreeMap;

use clipwright_harness::{Gate, MemoryKind, is_chinese};
use serde::Deserialize;

use crate::classify_request;
use crate::commands::{AddSources, AlignRecordings, IncludeFootage, RecommendBgm, RemoveSources, TrimVideo};
use crate::edit_request::{EditRequest, Session};
use crate::inputs::{Inputs, mention};
use crate::language::has_words;
use crate::request::{Classified, LONGEST_REQUEST, Note, OwnWording, ParseError, ParseErrorKind, Parsed, Situation};
use crate::request::{correction_in, is_short_answer, parse, parse_answer, restate};

/// Holds what has been classified, so that the reading itself is a pure function.
pub(crate) struct Reader<'a> {
    session: &'a Session<'a>,
    situation: Situation,
    /// By their text. An error says why one could not be classified.
    meanings: BTreeMap<String, Result<Vec<Classified>, String>>,
    /// The first text that the rules could not read, and whose meaning was not at hand.
    to_classify: Option<String>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(session: &'a Session<'a>) -> Self {
        Self { session, situation: session.situation(), meanings: BTreeMap::new(), to_classify: None }
    }

    /// What is in doubt is left unread, for a language model.
    pub(crate) fn before_a_model(mut self) -> Self {
        self.situation.has_model = true;
        self
    }

    /// The error is a question.
    pub(crate) fn finish(&self, parsed: &Parsed) -> Result<EditRequest, String> {
        self.session.settle(
            parsed,
            self.meanings.values().filter_map(|meaning| meaning.as_ref().err()).find(|why| !why.is_empty()),
        )
    }

    /// `classify` is called only for a text that the rules cannot read.
    pub(crate) fn read_with(&mut self, classify: impl Fn(&str) -> Result<Vec<Classified>, String>) -> Parsed {
        loop {
            let parsed = self.read(&[]);
            let Some(text) = self.to_classify.take() else { return parsed };
            self.meanings.insert(text.clone(), classify(&text));
        }
    }

    pub(crate) async fn read_through(&mut self, answers: &[String], gate: &Gate) -> Parsed {
        loop {
            let parsed = self.read(answers);
            let Some(text) = self.to_classify.take() else { return parsed };
            let was_asked_about = !answers.is_empty() && text == self.session.request.text;
            self.meanings.insert(text.clone(), classify_request::through(gate, &text, was_asked_about).await);
        }
    }

    /// It classifies nothing.
    pub(crate) fn read(&mut self, answers: &[String]) -> Parsed {
        let (session, mut names) = (self.session, self.session.file_names());
        let parsed = self.read_naming(&names, answers);
        // Among several recordings, names can only give their order. Any other use of them is asked about.
        let commands = parsed.commands();
        let mut footage = Inputs::of(&session.files, &commands, self.situation.has_cut).footage;
        footage.retain(|path| !session.files.kinds.is_sound(path) || !commands.has::<RecommendBgm>());
        let mut footage: Vec<_> = match session.files.all.is_empty() {
            true => names.clone(),
            false => footage.iter().map(clipwright_timeline::file_name).collect(),
        };
        let is_plain =
            !commands.has::<TrimVideo>() && footage.iter().all(|name| mention(&session.request.text, name).is_some());
        footage.dedup();
        let uses_names = commands.any(|align: &AlignRecordings| align.required)
            || commands.has::<RemoveSources>()
            || commands.has::<AddSources>()
            || commands.has::<IncludeFootage>();
        if footage.len() < 2 || is_plain || uses_names {
            return parsed;
        }
        names.retain(|name| !footage.contains(name));
        self.read_naming(&names, answers)
    }

    fn read_naming(&mut self, names: &[String], answers: &[String]) -> Parsed {
        let (names, situation) = (Vec::from_iter(names.iter().map(String::as_str)), self.situation);
        let (text, correction) = self.corrected();
        let mut first = self.read_text(&text, &names, &|text| parse(text, &names, situation));
        first.notes.extend(correction.filter(|_| first.errors.is_empty()).map(Note::Learnt));
        answers.iter().fold(first, |earlier, answer| {
            let by_rules = |answer: &str| parse_answer(&earlier, answer, &names, situation);
            if is_short_answer(&earlier, answer, &names) {
                return by_rules(answer);
            }
            let mut parsed = self.read_text(answer, &names, &by_rules);
            if let [ParseError { kind: ParseErrorKind::NotUnderstood, impossible: None, clause, .. }] =
                &earlier.errors[..]
            {
                let alone = self.read_text(answer, &names, &|text| parse(text, &names, situation));
                let is_a_rewording = alone.errors.is_empty() && alone.commands().asks_for_work();
                parsed.notes.extend(OwnWording::new(clause, answer).filter(|_| is_a_rewording).map(Note::Learnt));
            }
            parsed
        })
    }

    fn read_text(&mut self, typed: &str, names: &[&str], by_rules: &dyn Fn(&str) -> Parsed) -> Parsed {
        let (mut text, mut parsed, mut notes) = (typed.to_owned(), by_rules(typed), Vec::new());
        if !parsed.may_be_misread() || typed.chars().count() > LONGEST_REQUEST {
            return parsed;
        }
        let language = parsed.language;
        let recalled = self.session.request.recalled.iter().rev().filter(|it| it.kind == MemoryKind::Wording);
        for own in recalled.filter_map(|it| OwnWording::read(&it.text)) {
            if let Some(changed) = own.applied_to(&text).filter(|it| it.chars().count() <= LONGEST_REQUEST) {
                (parsed, text) = (by_rules(&changed), changed);
                notes.push(Note::Recalled(own));
            }
        }
        match self.meanings.get(&text).filter(|_| parsed.may_be_misread()) {
            Some(Ok(clauses)) => parsed = restate(clauses, names, self.situation, by_rules),
            None if parsed.may_be_misread() && (has_words(&text) || is_chinese(&text)) => {
                self.to_classify.get_or_insert(text);
            }
            _ => {}
        }
        parsed.language = language;
        parsed.notes.extend(notes);
        parsed
    }

    /// "No, I meant…" speaks of the clause that the last request was in doubt about. If that was all that it asked for,
    /// it is also undone.
    fn corrected(&self) -> (String, Option<OwnWording>) {
        let text = &self.session.request.text;
        let correct = || {
            let (meant, turn) = (correction_in(text)?, self.session.turns.last().filter(|it| it.is_completed())?);
            let last = EditRequest::deserialize(turn.noted("brief")?).ok()?;
            let [said] = &last.guesses[..] else { return None };
            let words = |text: &str| text.replace(|it: char| !it.is_alphanumeric(), "");
            let undoes = crate::is_follow_up(turn) && words(said) == words(turn.text()?);
            let undo = if !undoes {
                ""
            } else if is_chinese(text) {
                "撤销。"
            } else {
                "undo. "
            };
            Some(([undo, meant].concat(), OwnWording::new(said, meant)))
        };
        correct().unwrap_or_else(|| (text.clone(), None))
    }
}
