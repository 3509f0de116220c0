//! The footage's own sound: its loudness, noise and tracks.

use clipwright_timeline::Preset;

use super::{Context, Intents, speech};
use crate::request::ParseErrorKind::NotUnderstood;
use crate::request::clause::Clause;
use crate::request::intent::{Intent, Switch};
use crate::request::subject::{Choice, Feature};
use crate::request::word::{Verb, Word};

const SOUND: Word = Word::Feature(Feature::OriginalSound);
const MUSIC: Word = Word::Feature(Feature::Music);
const VOICE: Word = Word::Feature(Feature::Voice);

pub(super) fn tracks(clause: &mut Clause, _: &Context) -> Intents {
    let tracks = match (clause.take_feature(Feature::AllTracks), clause.take_feature(Feature::Track)) {
        (false, false) => return Ok(vec![]),
        (true, _) => Vec::new(),
        (false, true) => clause.take_numbers()?,
    };
    clause.discard(&[SOUND, VOICE, Word::Join]);
    if clause.is_negative() || clause.has(Word::Feature(Feature::Mute)) {
        return Err(NotUnderstood);
    }
    Ok(vec![Intent::Tracks(tracks)])
}

/// `whole` is the clause before any job took its words.
pub(super) fn read(clause: &mut Clause, whole: &Clause) -> Intents {
    let wanted = !clause.is_negative();
    let mut intents = Vec::new();
    for (feature, switch) in
        [(Feature::Level, Switch::Level), (Feature::Denoise, Switch::Denoise), (Feature::Align, Switch::Align)]
    {
        intents.extend(clause.take_feature(feature).then_some(Intent::Switch(switch, wanted)));
    }
    if clause.take_feature(Feature::Noise) {
        intents.push(Intent::Switch(Switch::Denoise, speech::wants_it_gone(clause)?));
    }
    if !intents.is_empty() {
        clause.discard(&[SOUND, VOICE]);
        // "Sync the subtitles", "level the music".
        if clause.has_any(Word::is_property) {
            return Err(NotUnderstood);
        }
    }
    if clause.take_feature(Feature::Mute) {
        let names_the_sound = clause.take_feature(Feature::OriginalSound);
        let names_the_music = clause.take_feature(Feature::Music);
        if clause.has_any(Word::is_property) {
            return Err(NotUnderstood);
        }
        intents.extend(names_the_music.then_some(Intent::Switch(Switch::Music, !wanted)));
        intents.extend((names_the_sound || !names_the_music).then_some(Intent::Switch(Switch::Mute, wanted)));
    } else if clause.has(SOUND) {
        // "Perfect audio" does not say how.
        if whole.verbs.is_empty() && whole.words == [SOUND] && whole.link != Some(Word::And) {
            return Err(NotUnderstood);
        }
        intents.extend(original_sound(clause, whole));
    }
    Ok(intents)
}

/// Leaves the word in the clause where it asks for nothing, as in "add music over the original sound".
fn original_sound(clause: &mut Clause, whole: &Clause) -> Option<Intent> {
    let is_alone = whole.words.iter().all(|word| *word == SOUND || !word.is_feature());
    let is_audio_file =
        clause.has_any(|word| matches!(word, Word::Choice(Choice::Preset(Preset::Audio | Preset::Podcast))));
    let intent = match clause.main_verb() {
        _ if is_audio_file => None,
        Some(Verb::Change) if clause.has(MUSIC) && !clause.is_negative() => {
            clause.verbs.clear();
            Some(Intent::Switch(Switch::Mute, true))
        }
        _ if !is_alone => return None,
        _ if clause.is_negative() => Some(Intent::Switch(Switch::Mute, true)),
        Some(Verb::Extract) => Some(Intent::Choose(Choice::Preset(Preset::Audio)).usually()),
        Some(Verb::Keep | Verb::Remove | Verb::Off) => Some(Intent::Switch(Switch::Mute, false)),
        _ if clause.has(Word::Back) || clause.has(Word::On) => Some(Intent::Switch(Switch::Mute, false)),
        _ => return None,
    };
    if is_audio_file {
        clause.words.iter_mut().filter(|word| **word == SOUND).for_each(|word| *word = Word::Video);
    } else {
        clause.discard(&[SOUND]);
    }
    intent
}
