//! Commands that need no grammar of their own: those of `data/phrases/commands.yaml`, whose slots the rest of the clause
//! fills, and those that undo, change the length or a volume, name files or bring footage in.

use std::path::PathBuf;

use clipwright_media::ExtensionKind;
use clipwright_timeline::Clock;
use serde_json::{Map, Value, json};

use super::{Context, Intents};
use crate::commands::{
    AddSources, AnyCommand, IncludeFootage, RedoEdit, RemoveSources, SetLength, SetVolume, UndoEdit, Variant,
};
use crate::inputs::mention;
use crate::request::ParseErrorKind::NotUnderstood;
use crate::request::clause::Clause;
use crate::request::intent::Intent;
use crate::request::phrases::command_of;
use crate::request::subject::Feature;
use crate::request::topics::holds;
use crate::request::word::{FileKind, RangeForm, Role, Time, Verb, Word};
use crate::target::Target;

type Job = fn(&mut Clause, &Context) -> Option<Vec<Intent>>;

/// `None` if the clause is for the other jobs.
pub(super) fn read(clause: &Clause, context: &Context) -> Option<Intents> {
    use Word::*;
    let intents = [listed as Job, volume, undo, resize, include, sources].into_iter().find_map(|job| {
        let mut rest = clause.clone();
        let intents = job(&mut rest, context)?;
        rest.discard(&[Video, Part, To, Into, At, From, OutOf, Too]);
        rest.words.is_empty().then_some(intents)
    });
    let is_unread = clause.has_any(|word| matches!(word, Command(_) | Longer));
    intents.map(Ok).or(is_unread.then_some(Err(NotUnderstood)))
}

fn only(command: impl Into<AnyCommand>) -> Vec<Intent> {
    vec![Intent::Command(command.into())]
}

fn listed(clause: &mut Clause, _: &Context) -> Option<Vec<Intent>> {
    listed_command(clause).filter(|command| SetVolume::of(command).is_none()).map(only)
}

fn listed_command(clause: &mut Clause) -> Option<AnyCommand> {
    let named = clause.take(|word| if let Word::Command(index) = word { Some(command_of(index)) } else { None });
    let (tool, mut args) = (&named.first()?["tool"], Map::new());
    // A clause may name one command twice, but not two.
    if clause.is_negative() || named.iter().any(|other| other["tool"] != *tool) {
        return None;
    }
    for (name, value) in named.iter().filter_map(|call| call["args"].as_object()).flatten() {
        args.insert(name.clone(), value.clone()).is_none_or(|earlier| earlier == *value).then_some(())?;
    }
    for value in args.values_mut() {
        if let Some(slot) = value.as_str().and_then(|text| text.strip_prefix('$')) {
            *value = fill(slot, clause)?;
        }
    }
    serde_json::from_value(json!({"tool": tool, "args": args})).ok()
}

/// Takes the slot's value out of the clause; null if no count is given. `None` if it has no one value.
fn fill(slot: &str, clause: &mut Clause) -> Option<Value> {
    let values = clause.take(|word| match (slot, word) {
        ("count", Word::Count(count)) => Some(json!(count)),
        ("number", Word::Number(number)) => Some(json!(number)),
        _ => None,
    });
    (values.len() == 1 || values.is_empty() && slot == "count").then(|| values.into_iter().next().unwrap_or_default())
}

/// "Turn the music down", "clip 2 at 50% volume", "mute the first 10 seconds".
fn volume(clause: &mut Clause, context: &Context) -> Option<Vec<Intent>> {
    // "Clip 2 by 4 dB" was folded as a list of two clips.
    let is_unit = |word: Word| {
        matches!(word, Word::Command(it) if command_of(it)["args"]["decibels"].is_string()) || word == Word::Percent
    };
    for index in 2..clause.words.len() {
        if let [Word::Nth(_), Word::Nth(amount), unit] = clause.words[index - 2..=index]
            && is_unit(unit)
        {
            clause.words[index - 1] = Word::Number(amount as f64);
        }
    }
    let is_new_level =
        clause.words.windows(2).any(|pair| matches!(pair, [Word::To | Word::Into | Word::At, Word::Number(_)]));
    let mutes = clause.take_feature(Feature::Mute);
    let mut volume = match mutes {
        true => SetVolume { percent: Some(if clause.is_negative() { 100.0 } else { 0.0 }), ..SetVolume::default() },
        false
            if clause.has(Word::Percent)
                && clause.has(Word::Feature(Feature::Music))
                && !clause.has_any(|it| matches!(it, Word::Command(_))) =>
        {
            Some(SetVolume::default()).filter(|_| is_new_level && !clause.is_negative())?
        }
        false => SetVolume::of(&listed_command(clause)?)?.clone(),
    };
    if clause.has(Word::Percent) && !mutes {
        clause.discard(&[Word::Percent]);
        volume.percent = Some(fill("number", clause)?.as_f64()?);
    }
    volume.direction = volume.direction.filter(|_| !is_new_level);
    let names_the_music = clause.take_feature(Feature::Music) || volume.music.is_some();
    let names_the_footage = clause.take_feature(Feature::OriginalSound) | clause.take_feature(Feature::Voice);
    let targets = take_targets(clause, context, context.clock);
    let has_amount = volume.direction.is_some() || volume.decibels.is_some() != volume.percent.is_some();
    volume.music = (names_the_music != names_the_footage).then_some(names_the_music);
    // Muting all of the footage or of the music is another job. After another clause, a bare "quieter" may speak of that.
    let stands_alone = context.source.request.split(context.typed).all(|rest| !rest.contains(char::is_alphanumeric));
    let is_clear = match targets.is_empty() {
        true => !mutes && (names_the_music || names_the_footage || stands_alone),
        false => !names_the_music,
    };
    let for_target = |target| Intent::Command(SetVolume { target, ..volume.clone() }.into());
    let whole = targets.is_empty().then_some(None);
    (has_amount && is_clear).then(|| targets.into_iter().map(Some).chain(whole).map(for_target).collect())
}

/// A bare "undo" or "恢复". With an object they take it off or put it back: "undo the fade".
fn undo(clause: &mut Clause, context: &Context) -> Option<Vec<Intent>> {
    let steps = match std::mem::take(&mut clause.words)[..] {
        [Word::Back] => None,
        [Word::Back, Word::Count(count)] => Some(count),
        _ => return None,
    };
    match clause.main_verb()? {
        _ if clause.verbs.contains(&Verb::Not) || holds("everything", context.typed) => None,
        Verb::Remove => Some(only(UndoEdit { steps })),
        _ => holds("redo", context.typed).then(|| only(RedoEdit { steps })),
    }
}

/// "Longer", "5 seconds shorter", "加长到40秒". The other jobs read a bare "shorter", which a first request may hold too.
fn resize(clause: &mut Clause, context: &Context) -> Option<Vec<Intent>> {
    use Word::*;
    let grows =
        clause.has(Longer) || clause.main_verb() == Some(self::Verb::Add) && matches!(clause.words[..], [Time(_)]);
    let shrinks = clause.has(Short) || clause.main_verb() == Some(self::Verb::Shorten);
    if grows == shrinks || clause.is_negative() {
        return None;
    }
    let has_pair = |test: fn(&[Word]) -> bool| clause.words.windows(2).any(test);
    let is_new_length = has_pair(|pair| matches!(pair, [To | Into | At, Time(_)] | [Time(_), Video | Highlight]))
        || has_pair(|pair| matches!(pair, [Short, Time(_)])) && !holds("shorter_by", context.typed);
    let length = clause.words.len();
    if context.source.has_cut && holds("present_cut", context.typed) {
        clause.discard(&[Highlight, Feature(self::Feature::Montage), Feature(self::Feature::Shorts)]);
    }
    let names_the_cut = clause.words.len() < length;
    clause.discard(&[Short, Longer]);
    Some(vec![match take_amounts(clause)[..] {
        [seconds] if is_new_length => (grows || names_the_cut).then_some(Intent::Length(seconds))?,
        [seconds] => Intent::LengthBy(if grows { seconds } else { -seconds }),
        [] if grows => Intent::LengthFactor(SetLength::SHORTER.recip()),
        [] if names_the_cut => Intent::LengthFactor(SetLength::SHORTER),
        _ => return None,
    }])
}

/// "Include 0:49 to 0:54". Only the original has what is not in the cut, so the times are its own.
fn include(clause: &mut Clause, context: &Context) -> Option<Vec<Intent>> {
    let is_explicit = holds("includes", context.typed) || clause.has(Word::Back);
    let is_spoken = clause
        .has_any(|word| word.is_passage() || matches!(word, Word::Says | Word::Said | Word::Sentence | Word::Part));
    let is_at_an_end = clause.has_any(|word| matches!(word, Word::Range(_, RangeForm::Edge)));
    let brings_in = match clause.main_verb() {
        _ if clause.is_negative() || holds("only", context.typed) => false,
        None | Some(Verb::Add | Verb::Keep) if is_explicit => is_spoken || clause.has_any(Word::is_range),
        // An added text is a title, and "add 5 seconds at the end" names no part of the footage.
        Some(Verb::Add) if clause.has_any(Word::is_text) => false,
        Some(Verb::Add) if is_at_an_end => context.clock == Clock::Footage,
        Some(Verb::Add) => clause.has_any(|word| word.is_range() || matches!(word, Word::Seen(_, Role::Part))),
        _ => false,
    };
    if !brings_in || clause.has_any(|word| matches!(word, Word::Nth(_))) || holds("moves", context.typed) {
        return None;
    }
    let targets = take_targets(clause, context, Clock::Footage);
    clause.discard(&[Word::Back]);
    (!targets.is_empty()).then(|| targets.into_iter().flat_map(|target| only(IncludeFootage { target })).collect())
}

/// "Add outro.mp4 at the end", "remove b.mp4".
fn sources(clause: &mut Clause, context: &Context) -> Option<Vec<Intent>> {
    let files = take_files(clause, context);
    let has_footage = clause.has_any(|word| matches!(word, Word::Video | Word::Videos | Word::Piece));
    clause.discard(&[Word::Videos, Word::Image, Word::Piece, Word::Attached]);
    if clause.is_negative() {
        let is_whole = !files.is_empty() && !clause.has(Word::Part) && !clause.verbs.contains(&Verb::InsteadOf);
        return is_whole.then(|| only(RemoveSources { files }));
    }
    // "Put clip 3 first" moves that clip.
    if files.is_empty() && matches!(clause.words[..], [Word::Nth(_), ..]) {
        return None;
    }
    clause.discard(&[Word::Video, Word::To, Word::Into, Word::At, Word::Too]);
    clause.words.dedup();
    let after = match std::mem::take(&mut clause.words)[..] {
        [] => None,
        [Word::Start | Word::First] => Some(0),
        [Word::End | Word::Last] => Some(-1),
        [Word::After, Word::Nth(clip)] | [Word::Nth(clip), Word::Last | Word::Onwards] => Some(clip),
        [Word::Before, Word::Nth(clip)] | [Word::Nth(clip), Word::First | Word::Earlier] => Some(clip - 1),
        _ => return None,
    };
    let adds = match clause.main_verb() {
        None => after.is_some() && !(files.is_empty() && clause.verbs.is_empty()),
        verb => verb == Some(Verb::Add) && !holds("moves", context.typed),
    };
    let is_footage = if files.is_empty() {
        context.source.has_cut && !context.source.file_names.is_empty() && (has_footage || after.is_some())
    } else {
        // A bare "add logo.png" may ask for a watermark.
        after.is_some() || has_footage || files.iter().any(|name| ExtensionKind::of(name) != ExtensionKind::Photo)
    };
    (adds && is_footage).then(|| only(AddSources { video_paths: files, after }))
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
        matches!(FileKind::of(name), FileKind::Footage | FileKind::Image)
            && ExtensionKind::of(name.as_ref()) != ExtensionKind::Sound
    };
    // Any other file makes the clause one for the other jobs.
    clause.words.extend(names.iter().any(|(_, name)| !is_footage(name)).then_some(Word::Unknown));
    names.into_iter().map(|(_, name)| name.into()).collect()
}

fn take_amounts(clause: &mut Clause) -> Vec<f64> {
    clause.take(|word| match word {
        Word::Time(Time { seconds, is_position: false, bound: None, .. }) if seconds > 0.0 => Some(seconds),
        _ => None,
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
    targets.extend(context.take_subjects(clause, Role::Part).into_iter().map(|subject| Target::Seen { subject }));
    clause.discard(&[Word::Piece, Word::Says, Word::Said, Word::Sentence]);
    targets
}
