//! Asks the user when what a request wants to be seen is not in the footage. It does so before any step has run, so nothing
//! has changed and no file is written.

use clipwright_harness::{Gate, ToolCall};
use clipwright_messages::{Message, message};
use serde::Deserialize;
use serde_json::json;

use crate::EditRequest;
use crate::commands::{AddSources, AnyCommand, Command, Commands, ConcatVideos, EditBySight, FindShots, Searched};
use crate::edit_request::Session;
use crate::reply::{listed, quote};
use crate::request::{is_withdrawal, subject_of_answer};
use crate::target::Target;

pub(crate) async fn absent_subjects(mut request: EditRequest, gate: &Gate) -> EditRequest {
    let (session, language) = (Session::new(gate.request(), gate.earlier_turns()), request.language);
    while let Some(mut commands) = request.asked.clone().filter(|_| request.refusal.is_none()) {
        let Some((absent, question)) = search(&request, &commands, gate).await else { break };
        let mut answer = gate.ask(&question).await;
        let other = Some(&answer).filter(|it| !is_withdrawal(it) && session.commands_of(it).is_none());
        let mut other = match other.map(|answer| subject_of_answer(answer)) {
            Some(None) => continue,
            other => other.flatten(),
        };
        absent.iter().for_each(|subject| replace(&mut commands, subject, other.take()));
        request = loop {
            session.commands_of(&answer).into_iter().for_each(|more| add(&mut commands, &more));
            match session.request_of(language, commands.clone()) {
                Some(changed) => break EditRequest { notes: request.notes, learnt: request.learnt, ..changed },
                None => answer = gate.ask(&message!("ask.what").in_language(language)).await,
            }
        };
    }
    request
}

pub(crate) fn subjects_in(commands: &Commands) -> Vec<String> {
    let (mut commands, mut all) = (commands.clone(), Vec::new());
    commands.retain_mut(|command| {
        for subject in subjects_of(command) {
            all.extend((!all.contains(subject)).then(|| subject.clone()));
        }
        true
    });
    all
}

/// The subjects that are not there, and the question about them. If the search fails, the plan meets the same failure in its
/// own steps.
async fn search(request: &EditRequest, asked: &Commands, gate: &Gate) -> Option<(Vec<String>, String)> {
    let (commands, has_cut) = (&request.commands, request.earlier.is_some());
    let opened = commands.get::<ConcatVideos>().map(|it| it.video_paths.clone());
    let added = commands.get::<AddSources>().map(|it| it.video_paths.clone());
    let video_paths = [opened.or(has_cut.then(Vec::new))?, added.unwrap_or_default()].concat();
    let args = json!(FindShots { subjects: subjects_in(asked), video_paths, with_timeline: has_cut });
    let result = gate.call(ToolCall { tool: FindShots::NAME.to_owned(), args }).await.value;
    let Searched { found, shows } = Searched::deserialize(&result.data).ok()?;

    // To leave out what the cut does not have would change nothing.
    let is_all_it_asks = has_cut && asked.iter().count() == 1;
    let removed = asked.get::<EditBySight>().filter(|it| is_all_it_asks && it.keep.is_empty());
    let (mut absent, mut lines) = (Vec::new(), Vec::<Message>::new());
    for it in found.into_iter().filter(|it| it.shot_count == 0 || removed.is_some() && !it.is_in_cut) {
        let id = if it.shot_count == 0 { "ask.absent" } else { "ask.absent_from_cut" };
        lines.push(message!(id, subject = quote(&it.subject)));
        absent.push(it.subject);
    }
    let subjects = listed(shows.iter().map(String::as_str), request.language);
    lines.extend((!shows.is_empty()).then(|| message!("ask.absent.shows", subjects)));
    let lines: Vec<_> =
        lines.iter().chain([&message!("ask.absent.next")]).map(|it| it.in_language(request.language)).collect();
    (!absent.is_empty()).then(|| (absent, lines.join("\n")))
}

fn subjects_of(command: &mut AnyCommand) -> Vec<&mut String> {
    let target = match command {
        AnyCommand::EditBySight(it) => return it.keep.iter_mut().chain(&mut it.remove).collect(),
        AnyCommand::MoveShot(it) => return vec![&mut it.subject],
        AnyCommand::IncludeFootage(it) => Some(&mut it.target),
        AnyCommand::SetVolume(it) => it.target.as_mut(),
        _ => None,
    };
    if let Some(Target::Seen { subject }) = target { vec![subject] } else { Vec::new() }
}

/// Without a new subject, whatever was asked of the old one is dropped.
fn replace(commands: &mut Commands, old: &str, new: Option<String>) {
    commands.retain_mut(|command| match (&new, command) {
        (Some(new), command) => {
            subjects_of(command).into_iter().filter(|it| *it == old).for_each(|it| it.clone_from(new));
            true
        }
        (None, AnyCommand::EditBySight(it)) => {
            [&mut it.keep, &mut it.remove].into_iter().for_each(|subjects| subjects.retain(|subject| subject != old));
            *it != EditBySight::default()
        }
        (None, command) => subjects_of(command).into_iter().all(|subject| subject != old),
    });
}

/// The answer's commands win over earlier ones of the same tool, unless those name something to be seen.
fn add(commands: &mut Commands, more: &Commands) {
    commands.retain_mut(|old| !subjects_of(old).is_empty() || more.iter().all(|new| new.name() != old.name()));
    for command in more.iter() {
        match command {
            AnyCommand::EditBySight(new) => {
                let all = commands.entry::<EditBySight>();
                all.keep.extend_from_slice(&new.keep);
                all.remove.extend_from_slice(&new.remove);
            }
            other => commands.push(other.clone()),
        }
    }
}
