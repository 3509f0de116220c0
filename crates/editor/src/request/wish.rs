//! One thing that a clause asks for, and its place in the brief.

use clipwright_media::music::Mood;
use clipwright_media::render::Preset;
use clipwright_timeline::subtitles::Term;

use super::subject::{Choice, LanguageCode};
use crate::brief::{Brief, Range};
use crate::wishes::{ClipChange, DETECTED_LANGUAGE, Speed, TitleWish, Transcript};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Wish {
    Highlight,
    Length(f64),
    LengthIsLimit,
    Keep(Range),
    Remove(Range),
    Join,
    OtherMusic,
    Mood(Mood),
    /// "Trim it", "drop the rest": another clause must say what to cut.
    SomeCut,
    /// "Don't cut anything".
    NoCut,
    /// "Remove the black bars", which is possible only for those that an earlier turn added.
    RemoveFill,
    Switch(Switch, bool),
    Choose(Choice),
    /// Granted first, so that any other wish overrides it: "tighten it up but keep the ums".
    Usually(Box<Wish>),
    /// An empty list means all.
    Restore(Vec<usize>),
    KeepWords(String),
    RemoveWords(String),
    KeepTopic(String),
    RemoveTopic(String),
    Transcript(Transcript),
    Shorts,
    ShortsCount(usize),
    Shortest(f64),
    Longest(f64),
    Term(Term),
    Montage,
    Clip(ClipChange),
    /// An empty list means all.
    Tracks(Vec<usize>),
    Speed(Speed),
    FadeIn(f64),
    FadeOut(f64),
    Title(TitleWish),
    NoTitles,
    WatermarkText(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Switch {
    Subtitles,
    Music,
    Transitions,
    /// On, these three are removed.
    Silences,
    Fillers,
    Retakes,
    Bilingual,
    Level,
    Denoise,
    Mute,
    Align,
    Lut,
    Watermark,
    Render,
}

impl Wish {
    pub fn usually(self) -> Self {
        Self::Usually(Box::new(self))
    }

    /// The wish itself, whether or not others override it.
    pub fn stated(&self) -> &Self {
        if let Self::Usually(usual) = self { usual } else { self }
    }
}

pub(super) fn brief(wishes: &[&Wish]) -> Brief {
    let mut brief = Brief::default();
    let (usual, stated): (Vec<&Wish>, Vec<&Wish>) = wishes.iter().partition(|wish| matches!(wish, Wish::Usually(_)));
    // Whoever lists what to remove has said what tightening is, though it always takes the dead air.
    let lists_removals = stated
        .iter()
        .any(|wish| matches!(wish, Wish::Switch(Switch::Silences | Switch::Fillers | Switch::Retakes, true)));
    let names_a_timeline = stated.iter().any(|wish| matches!(wish, Wish::Choose(Choice::Timeline(_))));
    // The "it" of "transcribe this and export it" is no video.
    let names_a_text = wishes.iter().any(|wish| {
        matches!(
            wish.stated(),
            Wish::Transcript(Transcript::Export)
                | Wish::Choose(Choice::Format(_))
                | Wish::Switch(Switch::Render, false)
        )
    });
    for wish in usual.into_iter().chain(stated) {
        match wish {
            Wish::Usually(usual) => match **usual {
                Wish::Switch(Switch::Fillers | Switch::Retakes, true) if lists_removals => {}
                Wish::Choose(Choice::Timeline(_)) | Wish::Switch(Switch::Render, true) if names_a_timeline => {}
                Wish::Switch(Switch::Render, true) if names_a_text => {}
                _ => grant(&mut brief, wish.clone()),
            },
            _ => grant(&mut brief, wish.clone()),
        }
    }
    brief.highlight &= !brief.montage && brief.shorts.is_none();
    // The "no video" of "just the audio, no video" still wants a file.
    if matches!(brief.export.preset, Some(Preset::Audio | Preset::Podcast)) {
        brief.export.render.take_if(|render| !*render);
    }
    brief
}

fn grant(brief: &mut Brief, wish: Wish) {
    let effects = &mut brief.effects;
    match wish {
        Wish::Highlight => brief.highlight = true,
        Wish::Length(seconds) => (brief.highlight, brief.length) = (true, Some(seconds)),
        Wish::LengthIsLimit => brief.length_is_limit = true,
        Wish::Keep(range) => brief.keep.push(range),
        Wish::Remove(range) => brief.remove.push(range),
        Wish::Join => brief.join = true,
        Wish::OtherMusic => (brief.music, brief.other_music) = (Some(true), true),
        Wish::Mood(mood) => (brief.music, brief.mood) = (Some(true), Some(mood)),
        Wish::SomeCut | Wish::NoCut | Wish::RemoveFill => {}
        Wish::Switch(switch, is_on) => *field(brief, switch) = Some(is_on),
        Wish::Choose(choice) => choose(brief, choice),
        Wish::Usually(wish) => grant(brief, *wish),
        Wish::Restore(numbers) => brief.restore = Some(both(brief.restore.take(), numbers)),
        Wish::KeepWords(words) => brief.keep_words.push(words),
        Wish::RemoveWords(words) => brief.remove_words.push(words),
        Wish::KeepTopic(topic) => brief.keep_topics.push(topic),
        Wish::RemoveTopic(topic) => brief.remove_topics.push(topic),
        Wish::Transcript(transcript) => brief.transcript = Some(transcript),
        Wish::Shorts => _ = brief.shorts.get_or_insert_default(),
        Wish::ShortsCount(count) => brief.shorts.get_or_insert_default().count = Some(count),
        Wish::Shortest(seconds) => brief.shorts.get_or_insert_default().shortest = Some(seconds),
        Wish::Longest(seconds) => brief.shorts.get_or_insert_default().longest = Some(seconds),
        Wish::Term(term) => brief.captions.glossary.push(term),
        Wish::Montage => brief.montage = true,
        Wish::Clip(change) => brief.clips.push(change),
        Wish::Tracks(tracks) => brief.sound.tracks = Some(tracks),
        Wish::Speed(speed) => {
            effects.speed.pop_if(|last| last.range == speed.range);
            effects.speed.push(speed);
        }
        Wish::FadeIn(seconds) => effects.fade_in = Some(seconds),
        Wish::FadeOut(seconds) => effects.fade_out = Some(seconds),
        Wish::Title(title) => effects.titles.get_or_insert_default().push(title),
        Wish::NoTitles => effects.titles = Some(Vec::new()),
        Wish::WatermarkText(text) => effects.watermark_text = Some(text),
    }
}

/// Two lists of removals to restore, of which an empty one means all.
pub(super) fn both(earlier: Option<Vec<usize>>, later: Vec<usize>) -> Vec<usize> {
    match earlier {
        Some(earlier) if earlier.is_empty() || later.is_empty() => Vec::new(),
        Some(mut earlier) => {
            earlier.extend(later);
            earlier
        }
        None => later,
    }
}

pub(super) fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

fn field(brief: &mut Brief, switch: Switch) -> &mut Option<bool> {
    match switch {
        Switch::Subtitles => &mut brief.subtitles,
        Switch::Music => &mut brief.music,
        Switch::Transitions => &mut brief.transitions,
        Switch::Silences => &mut brief.tighten.silences,
        Switch::Fillers => &mut brief.tighten.fillers,
        Switch::Retakes => &mut brief.tighten.retakes,
        Switch::Bilingual => &mut brief.captions.bilingual,
        Switch::Level => &mut brief.sound.level,
        Switch::Denoise => &mut brief.sound.denoise,
        Switch::Mute => &mut brief.sound.mute,
        Switch::Align => &mut brief.sound.align,
        Switch::Lut => &mut brief.effects.lut,
        Switch::Watermark => &mut brief.effects.watermark,
        Switch::Render => &mut brief.export.render,
    }
}

fn choose(brief: &mut Brief, choice: Choice) {
    let captions = &mut brief.captions;
    match choice {
        Choice::Style(style) => captions.style = Some(style),
        Choice::Colour(colour) => captions.colour = Some(colour),
        Choice::Size(size) => captions.size = Some(size),
        Choice::Position(position) => captions.position = Some(position),
        Choice::Delivery(delivery) => captions.delivery = Some(delivery),
        Choice::Format(format) => add_once(&mut captions.formats, format),
        Choice::Script(script) => captions.script = Some(script),
        Choice::Language(code) => captions.language = Some(code.spelled()),
        Choice::Spoken(code) => {
            brief.spoken_language = Some(code.map_or(DETECTED_LANGUAGE.to_owned(), LanguageCode::spelled));
        }
        Choice::Corner(corner) => brief.effects.watermark_corner = Some(corner),
        Choice::AspectRatio(shape) => brief.shape = Some(shape),
        Choice::Fit(fit) => brief.fit = Some(fit),
        Choice::Look(look) => brief.effects.look = Some(look),
        Choice::Preset(preset) => brief.export.preset = Some(preset),
        Choice::Timeline(format) => add_once(&mut brief.export.timelines, format),
        Choice::Factor(factor) => grant(brief, Wish::Speed(Speed { factor, range: None })),
    }
}
