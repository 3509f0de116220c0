//! What we ask about a request that was not understood, and what we say of one that was.

use clipwright_messages::{Language, Message, message};
use clipwright_timeline::{Timeline, file_name};

use crate::reply::{quote, tenths};
use crate::request::{Bilingual, Note, ParseError, Question};

/// Choices are numbered through all of the errors. `fault` says why nothing could be read by meaning.
pub(crate) fn about_errors(errors: &[ParseError], fault: Option<&str>, language: Language) -> String {
    let (mut lines, mut numbers) = (Vec::new(), 1_usize..);
    for ParseError { clause, kind, impossible, choices, .. } in errors {
        lines.push(match impossible {
            Some(job) => message!("unparsed.impossible", clause, job = job.in_language(language)),
            None if choices.is_empty() => Message::of_variant("unparsed", kind).with("clause", clause),
            None => message!("unparsed.torn", clause),
        });
        lines.extend((impossible.is_some() && !choices.is_empty()).then(|| message!("unparsed.nearest")));
        let numbered = choices.iter().zip(numbers.by_ref());
        lines.extend(
            numbered.map(|(it, number)| message!("unparsed.choice", number, wording = it.text.in_language(language))),
        );
    }
    lines.push(if numbers.start > 1 { message!("ask.choose") } else { message!("ask.reword") });
    lines.extend(fault.map(|why| message!("unparsed.by_rules_alone", why)));
    in_lines(&lines, language).join("\n")
}

/// The lines that open the reply. `timeline` is the one before the request.
pub(crate) fn about_notes(notes: &[Note], timeline: Option<&Timeline>, language: Language) -> Vec<String> {
    let (mut lines, mut remarks) = (Vec::new(), Vec::new());
    for note in notes {
        match note {
            Note::ReadAs { clause, wordings } => {
                let plain = |wording: &Bilingual| Message::verbatim(wording.in_language(language));
                lines.push(message!(
                    "read.as",
                    clause = quote(clause),
                    wording = Vec::from_iter(wordings.iter().map(plain))
                ));
            }
            Note::Recalled(own) => {
                lines.push(message!("read.recalled", clause = quote(&own.said), wording = &own.meant))
            }
            Note::SetAside(remark) => remarks.push(quote(remark)),
            Note::Question(Question::Cut) => {
                lines.push(timeline.map_or_else(|| message!("answer.no_cut"), about_the_cut))
            }
            Note::Question(Question::Abilities) => lines.push(message!("answer.abilities")),
            Note::Question(Question::Privacy) => lines.push(message!("answer.privacy")),
            Note::Repeat | Note::Learnt(_) => {}
        }
    }
    lines.dedup();
    lines.extend((!remarks.is_empty()).then(|| message!("read.remarks", remarks)));
    in_lines(&lines, language)
}

fn about_the_cut(timeline: &Timeline) -> Message {
    let cut = timeline.first();
    let subtitles =
        if cut.subtitles().is_some() { message!("answer.subtitles") } else { message!("answer.no_subtitles") };
    let music = if cut.music().is_some() { message!("answer.music") } else { message!("answer.no_music") };
    let (rate, sources) = (timeline.rate(), timeline.stringout().shown_sources());
    let sources: Vec<_> = sources.into_iter().map(|index| &timeline.sources()[index]).collect();
    message!(
        "answer.cut",
        seconds =
            Vec::from_iter(timeline.sequences.iter().map(|it| Message::verbatim(tenths(rate.time_of(it.frames()))))),
        clips = timeline.clips().count(),
        width = cut.format.width,
        height = cut.format.height,
        subtitles,
        music,
        files = Vec::from_iter(sources.iter().map(|source| Message::verbatim(file_name(&source.path)))),
        footage = tenths(rate.time_of(sources.iter().map(|source| source.frames).sum())),
    )
}

fn in_lines(lines: &[Message], language: Language) -> Vec<String> {
    lines.iter().map(|line| line.in_language(language)).collect()
}
