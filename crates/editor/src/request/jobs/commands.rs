//! Commands that need no grammar of their own: those of `data/phrases/commands.yaml`, whose slots the rest of the clause
//! fills, and those that name files or bring footage in.

use std::path::PathBuf;

use clipwright_media::Named;
use clipwright_timeline::Clock;
use serde_json::{Value, json};

use super::{Context, Intents};
use crate::commands::{AddSources, AnyCommand, IncludeFootage, RemoveSources, SetLength, UndoEdit};
use crate::inputs::mention;
use crate::request::ParseErrorKind::NotUnderstood;
use crate::request::clause::Clause;
use crate::request::intent::Intent;
use crate::request::phrases::command_of;
use crate::request::topics::holds;
use crate::request::word::{FileKind, Verb, Word};
use crate::target::Target;

type Job = fn(&mut Clause, &Context) -> Option<Vec<AnyCommand>>;

/// `None` if the clause is for the other jobs.
pub(super) fn read(clause: &Clause, context: &Context) -> Option<Intents> {
    let commands = [listed as Job, undo, shorter_by, include, sources].into_iter().find_map(|job| {
        let mut rest = clause.clone();
        let commands = job(&mut rest, context)?;
        let is_glue = |word: &Word| {
            matches!(
                word,
                Word::Video | Word::Part | Word::To | Word::Into | Word::At | Word::From | Word::OutOf | Word::Too
            )
        };
        rest.words.iter().all(is_glue).then_some(commands)
    });
    let is_unread = clause.has_any(|word| matches!(word, Word::Command(_)));
    commands.map(|all| Ok(all.into_iter().map(Intent::Command).collect())).or(is_unread.then_some(Err(NotUnderstood)))
}

fn listed(clause: &mut Clause, context: &Context) -> Option<Vec<AnyCommand>> {
    let named = clause.take(|word| if let Word::Command(index) = word { Some(command_of(index)) } else { None });
    // "The music is too loud, turn it down" names one command twice.
    let mut call = named
        .last()
        .filter(|last| named.iter().all(|it| it["tool"] == last["tool"]) && !clause.is_negative())?
        .to_owned()
        .clone();
    for value in call["args"].as_object_mut()?.values_mut() {
        if let Some(slot) = value.as_str().and_then(|text| text.strip_prefix('$')) {
            *value = fill(slot, clause, context)?;
        }
    }
    call["args"].as_object_mut()?.retain(|_, value| !value.is_null());
    Some(vec![serde_json::from_value(call).ok()?])
}

/// Takes the slot's value out of the clause; null if it has none. `None` if it has several.
fn fill(slot: &str, clause: &mut Clause, context: &Context) -> Option<Value> {
    let is_new_length = clause.words.windows(2).any(|pair| matches!(pair, [Word::To | Word::Into, Word::Time(_)]));
    let values: Vec<_> = match slot {
        "amount" | "length" if is_new_length == (slot == "length") => {
            take_amounts(clause).into_iter().map(Value::from).collect()
        }
        "target" => take_targets(clause, context, context.clock).iter().map(|target| json!(target)).collect(),
        _ => Vec::new(),
    };
    (values.len() < 2).then(|| values.into_iter().next().unwrap_or_default())
}

/// A bare "undo". With an object it takes that off: "undo the fade".
fn undo(clause: &mut Clause, _: &Context) -> Option<Vec<AnyCommand>> {
    let is_bare = clause.verbs.last() == Some(&Verb::Remove) && clause.is_negative() && clause.words == [Word::Back];
    clause.words.clear();
    is_bare.then(|| vec![UndoEdit::default().into()])
}

/// "5 seconds shorter", "缩短5秒".
fn shorter_by(clause: &mut Clause, context: &Context) -> Option<Vec<AnyCommand>> {
    let shortens = clause.has(Word::Short) || clause.main_verb() == Some(Verb::Shorten);
    let is_new_length = clause.has_any(|word| matches!(word, Word::To | Word::Into | Word::At | Word::Video));
    (context.source.has_cut && shortens && !is_new_length && !clause.is_negative()).then_some(())?;
    clause.discard(&[Word::Short]);
    let [seconds] = take_amounts(clause)[..] else { return None };
    Some(vec![SetLength { by: Some(-seconds), ..SetLength::default() }.into()])
}

/// "Include 0:49 to 0:54". Only the original has what is not in the cut, so the times are its own.
fn include(clause: &mut Clause, context: &Context) -> Option<Vec<AnyCommand>> {
    let is_plain = holds("includes", context.typed) || clause.has(Word::Back);
    let is_spoken =
        clause.has_any(|word| matches!(word, Word::Says | Word::Said | Word::Sentence | Word::Part | Word::Topic(_)));
    let brings_in = is_plain && (is_spoken || clause.has_any(Word::is_range))
        || clause.main_verb() == Some(Verb::Add) && clause.has_any(Word::is_range);
    (brings_in && !clause.is_negative() && !clause.has_any(|word| matches!(word, Word::Nth(_)))).then_some(())?;
    (is_plain || !clause.has_any(|word| matches!(word, Word::Text(_)))).then_some(())?;
    let targets = take_targets(clause, context, Clock::Footage);
    clause.discard(&[Word::Back]);
    (!targets.is_empty()).then(|| targets.into_iter().map(|target| IncludeFootage { target }.into()).collect())
}

/// "Add outro.mp4 at the end", "remove b.mp4".
fn sources(clause: &mut Clause, context: &Context) -> Option<Vec<AnyCommand>> {
    let files = take_files(clause, context);
    let has_footage = clause.has_any(|word| matches!(word, Word::Video | Word::Videos | Word::Piece));
    clause.discard(&[Word::Videos, Word::Image, Word::Piece, Word::Attached]);
    if clause.is_negative() {
        return (!files.is_empty() && !clause.has(Word::Part)).then(|| vec![RemoveSources { files }.into()]);
    }
    clause.words.retain(|word| !matches!(word, Word::Video | Word::To | Word::Into | Word::At));
    let after = match std::mem::take(&mut clause.words)[..] {
        [] => None,
        [Word::Start | Word::First] => Some(0),
        [Word::End | Word::Last] => Some(-1),
        [Word::After, Word::Nth(clip)] | [Word::Nth(clip), Word::Last | Word::Onwards] => Some(clip),
        [Word::Before, Word::Nth(clip)] | [Word::Nth(clip), Word::First | Word::Earlier] => Some(clip - 1),
        _ => return None,
    };
    let adds = clause.main_verb() == Some(Verb::Add)
        || after.is_some() && clause.main_verb().is_none() && !clause.verbs.is_empty();
    // A bare "add logo.png" may ask for a watermark.
    let is_footage = after.is_some() || has_footage || files.iter().any(|name| Named::of(name) != Named::Photo);
    let is_attached =
        context.source.has_cut && !context.source.file_names.is_empty() && (has_footage || after.is_some());
    (adds && is_footage && (!files.is_empty() || is_attached))
        .then(|| vec![AddSources { video_paths: files, after }.into()])
}

/// The videos and photos that the clause names, in order.
fn take_files(clause: &mut Clause, context: &Context) -> Vec<PathBuf> {
    let unattached =
        clause.take(|word| if let Word::Unattached(name) = word { Some(context.text(name)) } else { None });
    clause.words.retain(|word| !matches!(word, Word::File(_, FileKind::Footage | FileKind::Image)));
    let known = context.source.file_names.iter().map(|name| (*name).to_owned());
    let mut names: Vec<_> =
        known.chain(unattached).filter_map(|name| Some((mention(context.typed, &name)?, name))).collect();
    names.sort();
    names.dedup();
    let is_footage = |name: &String| {
        matches!(FileKind::of(name), FileKind::Footage | FileKind::Image) && Named::of(name.as_ref()) != Named::Sound
    };
    // Any other file makes the clause one for the other jobs.
    clause.words.extend(names.iter().any(|(_, name)| !is_footage(name)).then_some(Word::Unknown));
    names.into_iter().map(|(_, name)| name.into()).collect()
}

fn take_amounts(clause: &mut Clause) -> Vec<f64> {
    clause.take(|word| {
        if let Word::Time(time) = word {
            (!time.is_position && time.bound.is_none()).then_some(time.seconds)
        } else {
            None
        }
    })
}

/// Ranges count by `clock`, or in the one file that the clause names.
fn take_targets(clause: &mut Clause, context: &Context, clock: Clock) -> Vec<Target> {
    let mut files = take_files(clause, context);
    let file = files.pop();
    clause.words.extend((!files.is_empty()).then_some(Word::Unknown));
    let in_range =
        |range| file.clone().map_or(Target::Range { range, clock }, |file| Target::File { file, range: Some(range) });
    let mut targets: Vec<_> = clause.take_ranges().into_iter().map(in_range).collect();
    targets.extend(file.filter(|_| targets.is_empty()).map(|file| Target::File { file, range: None }));
    targets.extend(clause.take(|word| if let Word::Nth(clip) = word { Some(Target::Clip { clip }) } else { None }));
    targets.extend(clause.take_texts().into_iter().map(|text| Target::Words { quote: context.text(text) }));
    targets.extend(clause.take_topics().into_iter().map(|topic| Target::Topic { topic: context.text(topic) }));
    clause.discard(&[Word::Piece, Word::Says, Word::Said, Word::Sentence]);
    targets
}
