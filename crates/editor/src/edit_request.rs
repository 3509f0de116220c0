//! A request, understood: the commands that it comes to on the timeline that there is.

use std::path::PathBuf;

use clipwright_harness::{Request, Turn};
use clipwright_messages::{Language, Message, message};
use clipwright_timeline::{EditLog, Timeline, file_name};
use serde::{Deserialize, Serialize};

use crate::commands::{AddSources, AnyCommand, Commands, ExportVideo, RedoEdit, UndoEdit};
use crate::context::is_called;
use crate::inputs::{Files, Inputs};
use crate::language::has_words;
use crate::preferences::{self, AppliedPreference};
use crate::request::{Framing, Note, Parsed, Situation, parse};
use crate::{defaults, limits, questions};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct EditRequest {
    /// That of the request, and so of the reply.
    pub(crate) language: Language,
    /// In the order in which they run, with their files, the preferences and the defaults.
    pub(crate) commands: Commands,
    /// The commands as they were read, if they name something to be seen. It may not be there, and they then change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) asked: Option<Commands>,
    /// Those that the reply names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) preferences: Vec<AppliedPreference>,
    /// The cut that it changes. `None` if it starts one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) earlier: Option<EarlierCut>,
    /// Why the model did not rank the moments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) ranking_fault: Option<String>,
    /// The lines that open the reply: how it was read, and the answers to its questions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) notes: Vec<String>,
    /// The clauses that were read with some doubt, which a correction may speak of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) guesses: Vec<String>,
    /// The wordings that the user has explained, as the memory is to keep them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) learnt: Vec<String>,
    /// What "a bit more" would do again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) steps: Vec<AnyCommand>,
    /// What the user must change before it can be planned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) refusal: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct EarlierCut {
    pub(crate) seconds: f64,
    pub(crate) has_several_files: bool,
}

/// All that a request is read against.
pub(crate) struct Session<'a> {
    pub(crate) request: &'a Request,
    pub(crate) turns: &'a [Turn],
    log: EditLog<'a>,
    pub(crate) timeline: Result<Option<Timeline>, Message>,
    pub(crate) files: Files,
}

/// The operations that these turns have left.
pub fn log_of(turns: &[Turn]) -> EditLog<'_> {
    let mut log = EditLog::default();
    turns.iter().for_each(|turn| log.push_turn(turn.operations()));
    log
}

/// Whether the turn changed a timeline that was there, and opened no other.
pub fn is_follow_up(turn: &Turn) -> bool {
    let log = log_of(std::slice::from_ref(turn));
    log.latest() > 0 && !log.opens_a_timeline()
}

impl<'a> Session<'a> {
    pub(crate) fn new(request: &'a Request, turns: &'a [Turn]) -> Self {
        let log = log_of(turns);
        let timeline = log.timeline();
        let files = Files::of(request, if timeline == Ok(None) { turns } else { &[] });
        Self { request, turns, log, timeline, files }
    }

    /// All that the request could speak of.
    pub(crate) fn file_names(&self) -> Vec<String> {
        let sources = self.timeline.iter().flatten().flat_map(Timeline::sources).map(|source| &source.path);
        self.files.all.iter().chain(sources.filter(|_| self.files.all.is_empty())).map(file_name).collect()
    }

    /// The error is a question. `fault` says why nothing could be read by meaning.
    pub(crate) fn settle(&self, parsed: &Parsed, fault: Option<&String>) -> Result<EditRequest, String> {
        if !parsed.errors.is_empty() {
            return Err(questions::about_errors(&parsed.errors, fault.map(String::as_str), self.language_of(parsed)));
        }
        self.request_for(parsed, parsed.commands())
    }

    /// `commands` are those that were parsed, and any that a model has added. The error is a question.
    pub(crate) fn request_for(&self, parsed: &Parsed, mut commands: Commands) -> Result<EditRequest, String> {
        let (language, mut guesses, mut learnt, mut asks) = (self.language_of(parsed), Vec::new(), Vec::new(), false);
        for note in &parsed.notes {
            match note {
                Note::ReadAs { clause, .. } => guesses.push(clause.clone()),
                Note::Recalled(own) => guesses.push(own.said.clone()),
                Note::Learnt(own) => learnt.push(own.text()),
                Note::Repeat => self.last_steps().into_iter().for_each(|step| commands.push(step)),
                Note::Question(_) => asks = true,
                Note::SetAside(_) => {}
            }
        }
        let notes = questions::about_notes(&parsed.notes, self.timeline.iter().flatten().next(), language);
        match self.request_of(language, commands).or_else(|| asks.then(EditRequest::default)) {
            Some(request) => Ok(EditRequest { language, notes, guesses, learnt, ..request }),
            None => Err([notes, vec![message!("ask.what").in_language(language)]].concat().join("\n")),
        }
    }

    fn language_of(&self, parsed: &Parsed) -> Language {
        let has_none = parsed.language == Language::English && !has_words(&self.request.text);
        if has_none { self.earlier_language() } else { parsed.language }
    }

    fn last_steps(&self) -> Vec<AnyCommand> {
        let mut briefs =
            self.turns.iter().rev().map(|turn| turn.noted("brief").and_then(|it| EditRequest::deserialize(it).ok()));
        // A question in between changes nothing.
        let last = briefs.find(|brief| brief.as_ref().is_none_or(|it| it.commands.iter().next().is_some()));
        last.flatten().map(|request| request.steps).unwrap_or_default()
    }

    /// The commands of an answer that is a whole request. `None` for any other.
    pub(crate) fn commands_of(&self, answer: &str) -> Option<Commands> {
        let names = self.file_names();
        let parsed = parse(answer, &names.iter().map(String::as_str).collect::<Vec<_>>(), self.situation());
        Some(parsed.commands()).filter(|commands| parsed.errors.is_empty() && commands.iter().next().is_some())
    }

    /// A request that names footage to edit starts afresh, and any other goes on from the timeline. `None` if it asks for
    /// nothing.
    pub(crate) fn request_of(&self, language: Language, mut commands: Commands) -> Option<EditRequest> {
        let asked = (!crate::clarify::subjects_in(&commands).is_empty()).then(|| commands.clone());
        let is_a_step = |command: &&AnyCommand| match command {
            AnyCommand::SetVolume(volume) => volume.direction.is_some(),
            AnyCommand::SetLength(length) => length.seconds.is_none(),
            _ => false,
        };
        let steps = commands.iter().filter(is_a_step).cloned().collect();
        let inputs = Inputs::of(&self.files, &commands, self.timeline != Ok(None));
        inputs.give_to(&mut commands);
        let timeline = match inputs.starts_afresh() {
            true if commands.has::<UndoEdit>() || commands.has::<RedoEdit>() => Err(message!("undo.new_footage")),
            true => Ok(None),
            false => self.timeline_for(&commands),
        };
        let asks_for_work = match &timeline {
            Ok(None) => commands.asks_for_work() || !inputs.timelines.is_empty(),
            _ => commands.iter().next().is_some(),
        };
        asks_for_work.then_some(())?;
        let mut request = EditRequest { language, asked, steps, ..EditRequest::default() };
        let planned = timeline.and_then(|timeline| {
            inputs.check(&commands, timeline.is_some())?;
            timeline.iter().try_for_each(|timeline| self.check_additions(&commands, timeline))?;
            request.earlier = timeline.as_ref().map(|timeline| EarlierCut {
                seconds: timeline.longest_seconds(),
                has_several_files: timeline.stringout().shown_sources().len() > 1,
            });
            if let Some(export) = self.export_of_version_1().filter(|_| timeline.is_some()) {
                commands.entry::<ExportVideo>().preset =
                    commands.get::<ExportVideo>().and_then(|it| it.preset).or(export.preset);
            }
            let complete = |commands: Commands, styles: &dyn Fn(&mut Commands)| {
                defaults::complete(commands, styles, &inputs, timeline.as_ref())
            };
            (request.commands, request.preferences) =
                preferences::apply(&commands, self.request, &inputs, timeline.as_ref(), complete);
            limits::check(&request.commands)
        });
        Some(EditRequest { refusal: planned.err().map(|why| why.in_language(language)), ..request })
    }

    /// "Put b.mp4 at the end" may mean a move if it is in the cut, and a copy only if it is attached again.
    fn check_additions(&self, commands: &Commands, timeline: &Timeline) -> Result<(), Message> {
        let mut shown = timeline.clips().map(|clip| &timeline.sources()[clip.source].path);
        let is_added =
            |path: &&PathBuf| commands.any(|add: &AddSources| add.video_paths.iter().any(|name| is_called(path, name)));
        let repeated = shown.find(is_added).filter(|_| self.files.all.is_empty());
        repeated.map_or(Ok(()), |path| Err(message!("source.in_the_cut", name = file_name(path))))
    }

    /// The timeline that the rest of the request works on, once any undo or redo in it has been done.
    fn timeline_for(&self, commands: &Commands) -> Result<Option<Timeline>, Message> {
        let stack = self.log.undo_stack();
        let undone = commands.get::<UndoEdit>().map(|undo| (stack.undo, undo.steps));
        let moved = undone.or(commands.get::<RedoEdit>().map(|redo| (stack.redo, redo.steps)));
        let revision = moved.and_then(|(stack, steps)| stack.into_iter().nth_back(steps.unwrap_or(1).checked_sub(1)?));
        revision.map_or_else(|| self.timeline.clone(), |revision| self.log.at(revision))
    }

    /// Version 1 kept no export settings on the timeline, so they are those of its last export.
    fn export_of_version_1(&self) -> Option<ExportVideo> {
        let turns = self.turns.iter().enumerate().rev().filter(|(_, turn)| turn.is_completed());
        let (index, args) =
            turns.filter_map(|(index, turn)| Some((index, crate::overview::last_export(turn)?))).next()?;
        let export =
            ExportVideo::deserialize(args).ok().filter(|_| log_of(&self.turns[..=index]).is_all_version_1())?;
        export.preset.is_some_and(|preset| preset != clipwright_timeline::Preset::Preview).then_some(export)
    }

    pub(crate) fn situation(&self) -> Situation {
        let inputs = Inputs::of(&self.files, &Commands::default(), false);
        let pictures = inputs.footage.iter().filter(|path| !self.files.kinds.is_sound(path)).count();
        let framing = match self.timeline.as_ref().ok().and_then(Option::as_ref).filter(|_| pictures == 0) {
            _ if !inputs.timelines.is_empty() => Framing::Chosen,
            // A follow-up can take off the bars that mixed shapes brought.
            Some(timeline) if timeline.first().fit.is_some() || timeline.sources().len() > 1 => Framing::Chosen,
            None if pictures > 1 || inputs.has_folder => Framing::Mixed,
            _ => Framing::Own,
        };
        Situation {
            framing,
            has_cut: self.timeline != Ok(None),
            can_repeat: !self.last_steps().is_empty(),
            has_model: false,
        }
    }

    /// That of the latest request that had words, or else the locale's.
    fn earlier_language(&self) -> Language {
        let said =
            self.turns.iter().rev().find_map(|turn| Language::deserialize(&turn.noted("brief")?["language"]).ok());
        said.unwrap_or_else(Language::of_locale)
    }
}
