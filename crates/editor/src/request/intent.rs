//! One thing that a clause asks for, and its place among the request's commands.

use clipwright_timeline::NewTitle;
use clipwright_timeline::subtitles::Term;
use clipwright_timeline::{Clock, Mood, Preset, TimeRange};

use super::subject::{Choice, LanguageCode};
use crate::commands::*;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Intent {
    /// One that needs nothing from the other clauses.
    Command(AnyCommand),
    Highlight,
    Length(f64),
    LengthIsLimit,
    /// Seconds to add, or if negative to take off.
    LengthBy(f64),
    /// "Shorter" or "longer", unless another clause says how.
    LengthFactor(f64),
    Keep(TimeRange),
    Remove(TimeRange),
    Join,
    OtherMusic,
    Mood(Mood),
    /// "Trim it", "drop the rest": another clause must say what to cut.
    SomeCut,
    /// "Of the original".
    TimesOfTheOriginal,
    /// "Don't cut anything".
    NoCut,
    /// "Remove the black bars", which is possible only for those that an earlier turn added.
    RemoveFill,
    Switch(Switch, bool),
    Choose(Choice),
    /// Applied first, so that any other intent overrides it: "tighten it up but keep the ums".
    Usually(Box<Intent>),
    /// An empty list means all.
    Restore(Vec<usize>),
    KeepWords(String),
    RemoveWords(String),
    KeepTopic(String),
    RemoveTopic(String),
    KeepSeen(String),
    RemoveSeen(String),
    Theme(String),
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
    Title(NewTitle),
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Transcript {
    Export,
    Apply,
}

impl Intent {
    pub fn usually(self) -> Self {
        Self::Usually(Box::new(self))
    }

    /// The intent itself, whether or not others override it.
    pub fn stated(&self) -> &Self {
        if let Self::Usually(usual) = self { usual } else { self }
    }

    pub fn reshapes(&self) -> bool {
        matches!(self.stated(), Self::Shorts | Self::Choose(Choice::AspectRatio(_) | Choice::Preset(Preset::Douyin)))
    }
}

pub(super) fn commands(intents: &[Intent]) -> Commands {
    let mut commands = Commands::default();
    let (usual, stated): (Vec<&Intent>, Vec<&Intent>) =
        intents.iter().partition(|intent| matches!(intent, Intent::Usually(_)));
    // Whoever lists what to remove has said what tightening is, though it always takes the dead air.
    let lists_removals = stated
        .iter()
        .any(|intent| matches!(intent, Intent::Switch(Switch::Silences | Switch::Fillers | Switch::Retakes, true)));
    let names_a_timeline = stated.iter().any(|intent| matches!(intent, Intent::Choose(Choice::Timeline(_))));
    // The "it" of "transcribe this and export it" is no video.
    let names_a_text = intents.iter().any(|intent| {
        matches!(
            intent.stated(),
            Intent::Transcript(Transcript::Export)
                | Intent::Choose(Choice::Format(_))
                | Intent::Switch(Switch::Render, false)
        )
    });
    for intent in usual.into_iter().chain(stated) {
        match intent {
            Intent::Usually(usual) => match **usual {
                Intent::Switch(Switch::Fillers | Switch::Retakes, true) if lists_removals => {}
                Intent::Choose(Choice::Timeline(_)) | Intent::Switch(Switch::Render, true) if names_a_timeline => {}
                Intent::Switch(Switch::Render, true) if names_a_text => {}
                _ => apply(&mut commands, intent.clone()),
            },
            _ => apply(&mut commands, intent.clone()),
        }
    }
    place_the_length(&mut commands);
    if commands.get() == Some(&RemoveLayers::default()) {
        commands.take::<RemoveLayers>();
    }
    if intents.contains(&Intent::TimesOfTheOriginal) {
        commands.get_mut::<TrimVideo>().into_iter().for_each(|trim| trim.clock = Clock::Footage);
        commands.get_mut::<AddEffects>().into_iter().for_each(|effects| effects.clock = Clock::Footage);
    }
    // The "no video" of "just the audio, no video" still wants a file.
    if let Some(export) =
        commands.get_mut::<ExportVideo>().filter(|it| matches!(it.preset, Some(Preset::Audio | Preset::Podcast)))
    {
        export.render.take_if(|render| !*render);
    }
    commands
}

/// The result is shorts, a montage or a highlight, and a length belongs to whichever it is.
fn place_the_length(commands: &mut Commands) {
    if commands.has::<MakeMontage>() || commands.has::<SelectShorts>() {
        commands.take::<SelectSegments>();
    }
    let Some(seconds) = commands.get::<SetLength>().and_then(|length| length.seconds) else { return };
    if let Some(shorts) = commands.get_mut::<SelectShorts>() {
        shorts.longest = Some(seconds);
    } else if let Some(montage) = commands.get_mut::<MakeMontage>() {
        montage.duration = Some(seconds);
    } else if let Some(highlight) = commands.get_mut::<SelectSegments>() {
        highlight.duration = Some(seconds);
    } else {
        return;
    }
    commands.take::<SetLength>();
}

fn apply(commands: &mut Commands, intent: Intent) {
    match intent {
        Intent::Command(command) => commands.push(command),
        Intent::Highlight => _ = commands.entry::<SelectSegments>(),
        Intent::Length(seconds) => commands.entry::<SetLength>().seconds = Some(seconds),
        Intent::LengthIsLimit => commands.entry::<SetLength>().is_limit = true,
        Intent::LengthBy(seconds) => commands.entry::<SetLength>().by = Some(seconds),
        Intent::LengthFactor(factor) => commands.entry::<SetLength>().factor = Some(factor),
        Intent::Keep(range) => commands.entry::<TrimVideo>().keep.push(range),
        Intent::Remove(range) => commands.entry::<TrimVideo>().remove.push(range),
        Intent::Join => _ = commands.entry::<ConcatVideos>(),
        Intent::OtherMusic => commands.entry::<RecommendBgm>().variation = 1,
        Intent::Mood(mood) => commands.entry::<RecommendBgm>().mood = Some(mood),
        Intent::SomeCut | Intent::NoCut | Intent::RemoveFill | Intent::TimesOfTheOriginal => {}
        Intent::Switch(switch, is_on) => turn(commands, switch, is_on),
        Intent::Choose(choice) => choose(commands, choice),
        Intent::Usually(intent) => apply(commands, *intent),
        Intent::Restore(numbers) => {
            // An empty list means all.
            let is_all = numbers.is_empty() || commands.any(|earlier: &RestoreRemovals| earlier.numbers.is_empty());
            let all = &mut commands.entry::<RestoreRemovals>().numbers;
            if is_all { all.clear() } else { all.extend(numbers) }
        }
        Intent::KeepWords(words) => commands.entry::<EditByWords>().keep.push(words),
        Intent::RemoveWords(words) => commands.entry::<EditByWords>().remove.push(words),
        Intent::KeepTopic(topic) => commands.entry::<EditByTopic>().keep.push(topic),
        Intent::RemoveTopic(topic) => commands.entry::<EditByTopic>().remove.push(topic),
        Intent::KeepSeen(subject) => commands.entry::<EditBySight>().keep.push(subject),
        Intent::RemoveSeen(subject) => commands.entry::<EditBySight>().remove.push(subject),
        Intent::Theme(theme) => commands.entry::<SelectSegments>().theme = Some(theme),
        Intent::Transcript(Transcript::Export) => _ = commands.entry::<ExportTranscript>(),
        Intent::Transcript(Transcript::Apply) => {
            _ = (commands.take::<ExportTranscript>(), commands.entry::<ApplyTranscript>())
        }
        Intent::Shorts => _ = commands.entry::<SelectShorts>(),
        Intent::ShortsCount(count) => commands.entry::<SelectShorts>().count = Some(count),
        Intent::Shortest(seconds) => commands.entry::<SelectShorts>().shortest = Some(seconds),
        Intent::Longest(seconds) => commands.entry::<SelectShorts>().longest = Some(seconds),
        Intent::Term(term) => commands.entry::<GenerateSubtitles>().glossary.get_or_insert_default().push(term),
        Intent::Montage => _ = commands.entry::<MakeMontage>(),
        Intent::Clip(change) => commands.entry::<ArrangeClips>().changes.push(change),
        Intent::Tracks(tracks) => commands.entry::<AdjustSound>().tracks = Some(tracks),
        Intent::Speed(speed) => {
            let speeds = &mut commands.entry::<AddEffects>().speed;
            speeds.pop_if(|last| last.range == speed.range);
            speeds.push(speed);
        }
        Intent::FadeIn(seconds) => commands.entry::<AddEffects>().fade_in = Some(seconds),
        Intent::FadeOut(seconds) => commands.entry::<AddEffects>().fade_out = Some(seconds),
        Intent::Title(title) => {
            let effects = commands.entry::<AddEffects>();
            effects.keep_titles |= effects.titles.is_none();
            effects.titles.get_or_insert_default().push(title);
        }
        Intent::NoTitles => commands.entry::<AddEffects>().titles = Some(Vec::new()),
        Intent::WatermarkText(text) => commands.entry::<AddEffects>().watermark_text = Some(text),
    }
}

fn turn(commands: &mut Commands, switch: Switch, is_on: bool) {
    /// Leaves either the command that adds a layer, or none.
    fn layer<C: Variant>(commands: &mut Commands, is_on: bool) -> &mut RemoveLayers {
        if is_on {
            _ = commands.entry::<C>()
        } else {
            _ = commands.take::<C>()
        }
        commands.entry()
    }
    match switch {
        Switch::Subtitles => layer::<GenerateSubtitles>(commands, is_on).subtitles = !is_on,
        Switch::Music => layer::<RecommendBgm>(commands, is_on).music = !is_on,
        Switch::Transitions => layer::<AddTransitions>(commands, is_on).transitions = !is_on,
        Switch::Silences => commands.entry::<Tighten>().silences = Some(is_on),
        Switch::Fillers => commands.entry::<Tighten>().fillers = Some(is_on),
        Switch::Retakes => commands.entry::<Tighten>().retakes = Some(is_on),
        Switch::Bilingual => commands.entry::<GenerateSubtitles>().bilingual = Some(is_on),
        Switch::Level => commands.entry::<AdjustSound>().level = Some(is_on),
        Switch::Denoise => commands.entry::<AdjustSound>().denoise = Some(is_on),
        Switch::Mute => commands.entry::<AdjustSound>().mute = Some(is_on),
        Switch::Align => {
            *commands.entry() = AlignRecordings { required: is_on, is_declined: !is_on, ..Default::default() }
        }
        Switch::Lut => commands.entry::<AddEffects>().lut = Some(is_on),
        Switch::Watermark => commands.entry::<AddEffects>().watermark = Some(is_on),
        Switch::Render => commands.entry::<ExportVideo>().render = Some(is_on),
    }
}

fn choose(commands: &mut Commands, choice: Choice) {
    match choice {
        Choice::Style(style) => commands.entry::<GenerateSubtitles>().style = Some(style),
        Choice::Colour(colour) => commands.entry::<GenerateSubtitles>().colour = Some(colour),
        Choice::Size(size) => commands.entry::<GenerateSubtitles>().size = Some(size),
        Choice::Position(position) => commands.entry::<GenerateSubtitles>().position = Some(position),
        Choice::Delivery(delivery) => commands.entry::<GenerateSubtitles>().delivery = Some(delivery),
        Choice::Format(format) => {
            add_once(commands.entry::<GenerateSubtitles>().formats.get_or_insert_default(), format)
        }
        Choice::Script(script) => commands.entry::<GenerateSubtitles>().script = Some(script),
        Choice::Language(code) => commands.entry::<GenerateSubtitles>().language = Some(code.spelled()),
        Choice::Spoken(code) => {
            commands.entry::<SetSpokenLanguage>().language =
                code.map_or(DETECTED_LANGUAGE.to_owned(), LanguageCode::spelled);
        }
        Choice::Corner(corner) => commands.entry::<AddEffects>().watermark_corner = Some(corner),
        Choice::AspectRatio(shape) => commands.entry::<ReframeVideo>().shape = Some(shape),
        Choice::Fit(fit) => commands.entry::<ReframeVideo>().fit = Some(fit),
        Choice::Look(look) => commands.entry::<AddEffects>().look = Some(look),
        Choice::Preset(preset) => commands.entry::<ExportVideo>().preset = Some(preset),
        Choice::Timeline(format) => add_once(&mut commands.entry::<ExportVideo>().timelines, format),
        Choice::Factor(factor) => apply(commands, Intent::Speed(Speed { factor, range: None, target: None })),
    }
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
