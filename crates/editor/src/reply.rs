//! Tells the user what was done and why, from the commands' results alone. Each command says its own part.

use std::path::{Path, PathBuf};

use clipwright_harness::policy::Results;
use clipwright_media::sight::name_in;
use clipwright_messages::{Language, Message, message};
use clipwright_timeline::selection::Reason;
use clipwright_timeline::{Span, file_name};
use serde::Deserialize;

use crate::EditRequest;
use crate::commands::{Command, ExportVideo, Stage, TimelineView};

const LONGEST_QUOTE_CHARACTERS: usize = 160;
const MOST_NAMED_SUBJECTS: usize = 10;

pub(crate) struct Reply<'a> {
    pub(crate) request: &'a EditRequest,
    pub(crate) results: &'a Results,
    /// Seconds, before this request's cuts.
    pub(crate) footage: f64,
    pub(crate) has_several_files: bool,
    /// The timeline after the command that is speaking.
    pub(crate) cut: TimelineView,
    /// Whether a later command changes the clips, which are then not listed yet.
    is_cut_again: bool,
    /// They are listed last.
    pub(crate) files: Vec<PathBuf>,
    /// `None` is an empty line.
    lines: Vec<Option<Message>>,
}

pub(crate) fn write(request: &EditRequest, results: &Results, model_fault: Option<&str>) -> serde_json::Result<String> {
    let (footage, has_several_files) = request.earlier.map(|it| (it.seconds, it.has_several_files)).unwrap_or_default();
    let (cut, files, lines) = Default::default();
    let mut reply = Reply { request, results, footage, has_several_files, cut, is_cut_again: false, files, lines };
    model_fault.inspect(|&why| reply.say(message!("model.unused", why)));
    request.ranking_fault.as_ref().inspect(|&why| reply.say(message!("model.no_ranking", why)));
    for (index, (id, command)) in request.commands.steps().enumerate() {
        let Some(result) = results.get(&id) else { continue };
        if result.data.get("clips").is_some() {
            reply.cut = TimelineView::deserialize(&result.data)?;
            reply.has_several_files |= reply.cut.clips.windows(2).any(|pair| pair[0].source != pair[1].source);
        }
        let mut later = request.commands.iter().skip(index + 1).map(|it| it.stage());
        reply.is_cut_again = later.any(|stage| (Stage::Arrange..=Stage::Choose).contains(&stage));
        command.reply(&result.data, &mut reply)?;
    }
    for preference in &request.preferences {
        reply.say(Message::of_variant("preference", &preference.outcome).with("text", &preference.text));
    }
    let files = std::mem::take(&mut reply.files);
    reply.say_block(message!("files"), files.iter().map(|path| Message::verbatim(format!("  {}", path.display()))));
    let mut lines = reply.data::<ExportVideo>().map(|exported| exported.opening(&reply)).unwrap_or_default();
    lines.extend(request.notes.iter().map(|note| Some(Message::verbatim(note))));
    lines.append(&mut reply.lines);
    lines.dedup_by(|later, earlier| later.is_none() && earlier.is_none());
    let lines = lines.iter().map(|line| line.as_ref().map(|it| it.in_language(request.language)).unwrap_or_default());
    Ok(lines.map(|line| line.trim_end().to_owned()).collect::<Vec<_>>().join("\n").trim().to_owned())
}

impl Reply<'_> {
    /// What another command of the request gave.
    pub(crate) fn data<C: Command<Data: serde::de::DeserializeOwned>>(&self) -> Option<C::Data> {
        C::Data::deserialize(&self.results.get(C::NAME)?.data).ok()
    }

    pub(crate) fn say(&mut self, line: Message) {
        self.lines.push(Some(line));
    }

    /// Fills the entry's `parts`, or says nothing if there are none.
    pub(crate) fn say_list(&mut self, id: &'static str, parts: impl IntoIterator<Item = Message>) {
        let parts: Vec<_> = parts.into_iter().collect();
        self.lines.extend((!parts.is_empty()).then(|| Some(Message::new(id).with("parts", parts))));
    }

    pub(crate) fn say_files<'a>(&mut self, id: &'static str, files: impl IntoIterator<Item = &'a PathBuf>) {
        self.say_list(id, files.into_iter().map(|path| Message::verbatim(file_name(path))));
    }

    /// A heading and its lines, set off from the rest. Nothing if there are no lines.
    pub(crate) fn say_block(&mut self, heading: Message, lines: impl IntoIterator<Item = Message>) {
        let lines: Vec<_> = lines.into_iter().map(Some).collect();
        if !lines.is_empty() {
            self.lines.extend([None, Some(heading)].into_iter().chain(lines).chain([None]));
        }
    }

    /// The clips of [`Self::cut`], numbered as a follow-up counts them. `said` goes by the same order.
    pub(crate) fn say_clips(&mut self, heading: Message, said: &[String]) {
        let lines = self.cut.clips.iter().filter(|_| !self.is_cut_again).flat_map(|clip| {
            let said = said.get(clip.number - 1).filter(|_| said.len() == self.cut.clip_count);
            let why = why_chosen(clip.shows.as_deref(), &clip.reasons, self.request.language);
            moment(clip.number, self.place(&clip.source, clip.span), why, said.map_or("", String::as_str))
        });
        self.say_block(heading, lines.collect::<Vec<_>>());
    }

    /// One line with the subjects of the chosen clips, or with why they were chosen blind.
    pub(crate) fn say_what_is_shown(&mut self, blindness: Option<String>) {
        let mut names = Vec::new();
        for name in
            self.cut.clips.iter().filter_map(|clip| Some(name_in(clip.shows.as_deref()?, self.request.language)))
        {
            names.extend((!names.contains(&name) && names.len() < MOST_NAMED_SUBJECTS).then_some(name));
        }
        let (count, subjects) = (self.cut.clip_count, self.listed(names.iter().copied()));
        match blindness {
            Some(why) => self.say(message!("sight.blind", why)),
            None if names.is_empty() => {}
            None if count == 1 => self.say(message!("sight.kept_one", subjects)),
            None if count == names.len() => self.say(message!("sight.kept_each", count, subjects)),
            None => self.say(message!("sight.kept_among", count, subjects)),
        }
    }

    /// Such as "the dog, the beach".
    pub(crate) fn listed<'a>(&self, subjects: impl Iterator<Item = &'a str>) -> String {
        listed(subjects, self.request.language)
    }

    /// Names the file only where there are several.
    pub(crate) fn place(&self, source: &Path, span: Span) -> Message {
        place_in(self.has_several_files.then_some(source), span)
    }
}

pub(crate) fn listed<'a>(subjects: impl Iterator<Item = &'a str>, language: Language) -> String {
    let named: Vec<_> = subjects.map(|name| message!("sight.subject", name).in_language(language)).collect();
    named.join(&message!("sight.separator").in_language(language))
}

pub(crate) fn place_in(source: Option<&Path>, span: Span) -> Message {
    let file = source.map(|source| file_name(source) + " ").unwrap_or_default();
    Message::verbatim(format!("{file}{}–{}", clock(span.start), clock(span.end)))
}

/// A numbered line, and under it any words.
pub(crate) fn moment(number: usize, place: Message, what: Vec<Message>, said: &str) -> Vec<Message> {
    let words = (!said.is_empty()).then(|| message!("moment.said", quote = quote(said)));
    [message!("moment", number, place, what)].into_iter().chain(words).collect()
}

/// A clip's name comes first, in place of the reasons that would fit any clip.
pub(crate) fn why_chosen(subject: Option<&str>, reasons: &[Reason], language: Language) -> Vec<Message> {
    let tells = |reason: &&Reason| subject.is_none() || !matches!(reason, Reason::ClearPicture | Reason::Variety);
    let name = subject.map(|subject| message!("sight.subject", name = name_in(subject, language)));
    name.into_iter().chain(reasons.iter().filter(tells).map(|reason| Message::of_variant("reason", reason))).collect()
}

/// Such as "a.mp4 (a copy of another)".
pub(crate) fn remark(file: &Path, remark: Message) -> Message {
    message!("remark", subject = file_name(file), remark)
}

pub(crate) fn quote(words: &str) -> Message {
    let Some((end, _)) = words.char_indices().nth(LONGEST_QUOTE_CHARACTERS) else { return message!("quote", words) };
    message!("quote", words = format!("{}…", words[..end].rsplit_once(' ').map_or(&words[..end], |(whole, _)| whole)))
}

pub(crate) fn tenths(value: f64) -> String {
    format!("{value:.1}")
}

/// As a player shows it: `1:05.3`, or `1:02:05` in a long recording.
pub(crate) fn clock(seconds: f64) -> String {
    let tenths = (seconds * 10.0).round() as u64;
    let (hours, minutes, whole) = (tenths / 36_000, tenths / 600 % 60, tenths / 10 % 60);
    let fraction = if tenths.is_multiple_of(10) { String::new() } else { format!(".{}", tenths % 10) };
    if hours > 0 {
        format!("{hours}:{minutes:02}:{whole:02}{fraction}")
    } else {
        format!("{minutes}:{whole:02}{fraction}")
    }
}
