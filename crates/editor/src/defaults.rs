//! What a request leaves unsaid: the commands that its own imply, and the generators that must run again.

use clipwright_media::music::{energies_of, tempo_of};
use clipwright_timeline::montage::SECONDS_A_SOURCE;
use clipwright_timeline::{AspectRatio, Clock, GeneratorKind, Mood, Preset, RemovalKind, TimeRange, Timeline};

use crate::commands::{AddAudio, AddEffects, AddSources, AddTransitions, AlignRecordings, AnalyzeVideo, AnyCommand};
use crate::commands::{
    Commands, ConcatVideos, DEFAULT_HIGHLIGHT_SECONDS, ExportTranscript, ExportVideo, GenerateSubtitles,
};
use crate::commands::{DescribeVideo, EditBySight, IncludeFootage, MoveShot, Variant};
use crate::commands::{MakeMontage, RecommendBgm, ReframeVideo, RemoveLayers, RestoreRemovals};
use crate::commands::{SelectSegments, SelectShorts, SetLength, Speed, Stage, Tighten, TranslateSubtitles, TrimVideo};
use crate::inputs::Inputs;
use crate::limits::LONGEST_MONTAGE;
use crate::target::Target;

/// A range of this many times a highlight's length cannot be meant as a part of it.
const FAR_LONGER: f64 = 1.5;

/// Sorted by stage. `styles` gives subtitles and music the user's preferred style, once it is known whether there are any.
pub(crate) fn complete(
    mut commands: Commands,
    styles: &dyn Fn(&mut Commands),
    inputs: &Inputs,
    timeline: Option<&Timeline>,
) -> Commands {
    let only_read = usize::from(commands.has::<ExportTranscript>()) + usize::from(commands.has::<DescribeVideo>());
    let exports = only_read == 0 || commands.iter().filter(|command| command.is_work()).count() > only_read;
    restore_what_is_to_be_kept(&mut commands, timeline.is_some());
    meet_the_length(&mut commands, timeline);
    add_what_is_implied(&mut commands, timeline);
    styles(&mut commands);
    count_times_as_seen(&mut commands);
    prepare_the_choice(&mut commands);
    fit_the_music(&mut commands, timeline);
    follow_with_subtitles(&mut commands, timeline);
    if timeline.is_none() {
        open_the_footage(&mut commands, inputs);
    }
    if exports {
        commands.entry::<ExportVideo>();
    }
    // In a first request, clip numbers can only be those of the clips that it chooses.
    // Shorts are chosen at the speed at which they will play.
    let has_shorts = commands.has::<SelectShorts>();
    commands.sort(|it| match it.stage() {
        Stage::Arrange if timeline.is_none() || MoveShot::of(it).is_some() => Stage::Adjust,
        Stage::Prepare if has_shorts => Stage::Words,
        stage => stage,
    });
    commands
}

pub(crate) fn chooses(commands: &Commands) -> bool {
    commands.has::<SelectSegments>() || commands.has::<MakeMontage>()
}

fn kind_of(timeline: Option<&Timeline>) -> Option<GeneratorKind> {
    Some(timeline?.generator.as_ref()?.kind)
}

/// "Keep the ums" puts back those that were cut, and tightens nothing.
fn restore_what_is_to_be_kept(commands: &mut Commands, has_cut: bool) {
    let Some(tighten) = commands.take::<Tighten>() else { return };
    if has_cut && !tighten.kinds(false).is_empty() && !commands.has::<RestoreRemovals>() {
        commands.push(RestoreRemovals { kinds: tighten.kinds(false), ..RestoreRemovals::default() });
    }
    if AnyCommand::from(tighten.clone()).is_work() {
        commands.push(tighten);
    }
}

/// A new length is met in the way in which the cut was made. A new choice keeps the length, unless one is asked for.
fn meet_the_length(commands: &mut Commands, timeline: Option<&Timeline>) {
    let Some(timeline) = timeline else {
        if let Some(seconds) = commands.get::<SetLength>().and_then(|length| length.seconds) {
            commands.take::<SetLength>();
            commands.entry::<SelectSegments>().duration = Some(seconds);
        }
        return;
    };
    if let Some(command) = commands.get::<SetLength>().and_then(|length| length.by_generator(timeline)) {
        commands.take::<SetLength>();
        commands.push(command);
    }
    let kind = kind_of(Some(timeline));
    if let Some(GeneratorKind::Shorts { shortest, longest }) = kind {
        return cut_shorts_as_before(commands, timeline, shortest, longest);
    }
    // "Only use the first two minutes" is far more than a highlight has, and so says what to choose from.
    let is_far_longer =
        |range: &TimeRange| range.end.is_some_and(|end| end - range.start >= FAR_LONGER * timeline.seconds());
    let is_highlight = kind == Some(GeneratorKind::Highlight) && !commands.has::<MakeMontage>();
    if let Some(trim) = commands.get_mut::<TrimVideo>().filter(|it| is_highlight && it.keep.iter().any(is_far_longer)) {
        trim.clock = Clock::Footage;
        commands.entry::<SelectSegments>();
    }
    // What is left of a choice of moments is seldom all that the footage has of the subject.
    match kind.filter(|_| commands.any(|it: &EditBySight| !it.keep.is_empty()) && !chooses(commands)) {
        Some(GeneratorKind::Highlight) => _ = commands.entry::<SelectSegments>(),
        Some(GeneratorKind::Montage) => _ = commands.entry::<MakeMontage>(),
        _ => {}
    }
    let present = kind.map(|_| timeline.seconds().max(1.0));
    commands.get_mut::<SelectSegments>().into_iter().for_each(|it| it.duration = it.duration.or(present));
    commands.get_mut::<MakeMontage>().into_iter().for_each(|it| it.duration = it.duration.or(present));
    let added = commands.get::<AddSources>().filter(|add| add.after.is_none()).map(|add| add.video_paths.len());
    if let Some(added) = added.filter(|_| kind == Some(GeneratorKind::Montage) && !chooses(commands)) {
        commands.entry::<MakeMontage>().duration = Some(timeline.seconds() + SECONDS_A_SOURCE * added as f64);
    }
}

/// An earlier bound stands only while it leaves room beside the new one. New passages are tightened as the old were.
fn cut_shorts_as_before(commands: &mut Commands, timeline: &Timeline, shortest: f64, longest: f64) {
    let Some(shorts) = commands.get_mut::<SelectShorts>() else { return };
    shorts.count = shorts.count.or(Some(timeline.sequences.len()));
    shorts.shortest = shorts
        .shortest
        .or(Some(shortest).filter(|it| shorts.longest.is_none_or(|new| *it < new * SelectShorts::SHORTEST_SHARE)));
    shorts.longest = shorts.longest.or(Some(longest).filter(|it| shorts.shortest.is_none_or(|new| new < *it)));
    let [silences, fillers, retakes] = [RemovalKind::Silence, RemovalKind::Filler, RemovalKind::Retake]
        .map(|kind| timeline.removals().any(|removal| removal.kind == kind).then_some(true));
    if silences.or(fillers).or(retakes).is_some() && !commands.has::<Tighten>() && !commands.has::<RestoreRemovals>() {
        let tighten = commands.entry::<Tighten>();
        (tighten.silences, tighten.fillers, tighten.retakes) = (silences, fillers, retakes);
    }
}

/// Shorts are vertical and subtitled, a montage has music, and a platform has its shape, unless the user has said otherwise.
fn add_what_is_implied(commands: &mut Commands, timeline: Option<&Timeline>) {
    let (cut, kind) = (timeline.map(Timeline::first), kind_of(timeline));
    let has_shorts = matches!(kind, Some(GeneratorKind::Shorts { .. }));
    let starts_shorts = commands.has::<SelectShorts>() && !has_shorts;
    let shape = match commands.get::<ExportVideo>().and_then(|export| export.preset) {
        Some(Preset::Douyin) => Some(AspectRatio::Vertical),
        _ if starts_shorts && cut.is_none_or(|cut| cut.format == cut.native_format) => Some(AspectRatio::Vertical),
        Some(Preset::Youtube | Preset::Bilibili)
            if !has_shorts
                && cut.is_some_and(|it| it.export.preset == Preset::Douyin && it.format.width < it.format.height) =>
        {
            Some(AspectRatio::Source)
        }
        _ => None,
    };
    if let Some(shape) = shape {
        commands.entry::<ReframeVideo>().shape.get_or_insert(shape);
    }
    let removed = commands.get::<RemoveLayers>().cloned().unwrap_or_default();
    if starts_shorts && !removed.subtitles && cut.is_none_or(|cut| cut.shows_subtitles != Some(false)) {
        commands.entry::<GenerateSubtitles>();
    }
    let starts_a_montage = commands.has::<MakeMontage>() && kind != Some(GeneratorKind::Montage);
    if starts_a_montage && !removed.music && cut.is_none_or(|cut| cut.music().is_none()) {
        commands.entry::<RecommendBgm>();
    }
}

/// The times in a request are those of the video that the user has just watched, whatever else the request cuts.
fn count_times_as_seen(commands: &mut Commands) {
    let as_seen = |clock: &mut Clock| *clock = if *clock == Clock::Cut { Clock::Request } else { *clock };
    commands.get_mut::<TrimVideo>().into_iter().for_each(|trim| as_seen(&mut trim.clock));
    let effects = commands.get_mut::<AddEffects>().filter(|it| it.speed.iter().any(|speed| speed.range.is_some()));
    effects.into_iter().for_each(|effects| as_seen(&mut effects.clock));
}

/// A choice of moments has to know the speed and the transitions of the result, and what it starts and ends with.
fn prepare_the_choice(commands: &mut Commands) {
    let is_chosen = chooses(commands) || commands.has::<SelectShorts>();
    if let Some(effects) = commands.get::<AddEffects>().filter(|it| is_chosen && it.speed.iter().any(Speed::is_overall))
    {
        let (overall, partial) = effects.speed.iter().cloned().partition(Speed::is_overall);
        let rest = AddEffects { speed: partial, ..effects.clone() };
        *commands.entry() = AddEffects { speed: overall, ..AddEffects::default() };
        if rest != (AddEffects { keep_titles: rest.keep_titles, ..AddEffects::default() }) {
            commands.push(rest);
        }
    }
    if commands.has::<SelectSegments>() {
        let moved: Vec<_> = commands.iter().filter_map(MoveShot::of).map(|it| it.subject.clone()).collect();
        moved.into_iter().for_each(|subject| commands.push(IncludeFootage { target: Target::Seen { subject } }));
        let are_off = commands.any(|layers: &RemoveLayers| layers.transitions).then_some(false);
        let asked = commands.take::<AddTransitions>().map(|_| true).or(are_off);
        commands.get_mut::<SelectSegments>().into_iter().for_each(|select| select.dissolve = asked.or(select.dissolve));
    }
}

/// Music that was composed is composed again to end with a changed cut, and a library's is chosen again with the moments.
fn fit_the_music(commands: &mut Commands, timeline: Option<&Timeline>) {
    let playing = timeline.and_then(|timeline| timeline.first().music());
    let mut earlier = playing.and_then(|music| music.choice.clone());
    // A single track has no other mood to offer.
    if commands.any(|music: &RecommendBgm| music.mood.is_some() && music.library.is_none()) {
        earlier.take_if(|choice| choice.library.as_ref() == playing.map(|music| &music.path));
    }
    let is_chosen_again = chooses(commands) || commands.has::<SelectShorts>();
    let changes_length = commands.iter().any(|it| (Stage::Arrange..=Stage::Choose).contains(&it.stage()))
        || commands.any(|effects: &AddEffects| !effects.speed.is_empty());
    let is_stale =
        earlier.as_ref().is_some_and(|it| if it.library.is_some() { is_chosen_again } else { changes_length });
    if !commands.has::<RecommendBgm>() && (!is_stale || commands.any(|layers: &RemoveLayers| layers.music)) {
        return;
    }
    let is_lively =
        chooses(commands) || matches!(kind_of(timeline), Some(GeneratorKind::Highlight | GeneratorKind::Montage));
    let length =
        commands.get::<SelectSegments>().map(|it| it.duration).or(commands.get::<MakeMontage>().map(|it| it.duration));
    let music = commands.entry::<RecommendBgm>();
    let mood = *music
        .mood
        .get_or_insert(earlier.as_ref().map_or(if is_lively { Mood::Upbeat } else { Mood::Calm }, |it| it.mood));
    if let Some(earlier) = earlier.filter(|it| music.library.is_none() || music.library == it.library) {
        (music.library, music.variation) = (earlier.library, music.variation + earlier.variation);
    }
    // A highlight is no longer than its footage, whatever was asked for.
    let length = length.map(|seconds| seconds.unwrap_or(DEFAULT_HIGHLIGHT_SECONDS).min(LONGEST_MONTAGE.into()));
    music.duration = length.filter(|_| music.library.is_some());
    // The tempo of a library's track is known only once it has been found, so the plan passes it on.
    let bpm = music.library.is_none().then(|| tempo_of(mood));
    commands.get_mut::<SelectSegments>().into_iter().for_each(|select| select.bpm = bpm);
    let energies = length.filter(|_| bpm.is_some()).map(|seconds| energies_of(mood, seconds)).unwrap_or_default();
    commands.get_mut::<MakeMontage>().into_iter().for_each(|it| (it.bpm, it.energies) = (bpm, energies.clone()));
    commands.push(AddAudio::default());
}

/// Speech that comes into a subtitled cut is reported, and translated if the rest is.
fn follow_with_subtitles(commands: &mut Commands, timeline: Option<&Timeline>) {
    let settings = timeline.map(|timeline| &timeline.first().subtitle_settings);
    let may_add_speech = commands.iter().any(|command| {
        matches!(command.stage(), Stage::Arrange | Stage::Shorts | Stage::Insert | Stage::Choose)
            || matches!(command, AnyCommand::RestoreRemovals(_) | AnyCommand::SetSpokenLanguage(_))
    });
    let has_subtitles = timeline.is_some_and(|timeline| timeline.first().subtitles().is_some());
    if has_subtitles && may_add_speech && !commands.any(|layers: &RemoveLayers| layers.subtitles) {
        commands.entry::<GenerateSubtitles>();
    }
    let was_translated = settings.is_some_and(|settings| settings.language.is_some() || settings.bilingual);
    if commands.any(|it: &GenerateSubtitles| was_translated || it.language.is_some() || it.bilingual == Some(true)) {
        commands.push(TranslateSubtitles::default());
    }
}

fn open_the_footage(commands: &mut Commands, inputs: &Inputs) {
    let is_joined = commands.take::<ConcatVideos>().is_some();
    commands.push(inputs.opening(is_joined));
    // Simultaneous recordings would otherwise show the same moment twice.
    let has_several_files = inputs.footage.len() > 1 || inputs.has_folder;
    let may_overlap = has_several_files && !is_joined && !commands.has::<MakeMontage>();
    if let Some(align) =
        commands.take::<AlignRecordings>().or(may_overlap.then(Default::default)).filter(|it| !it.is_declined)
    {
        commands.push(AlignRecordings { refuse_stray_sound: true, ..align });
    }
    // Uncut footage has no layers to take off. That it is to have no subtitles holds for later requests.
    if !inputs.footage.is_empty() && commands.any(|layers: &RemoveLayers| !layers.subtitles) {
        commands.take::<RemoveLayers>();
    }
    // Otherwise `select_segments` analyses only what is left on the timeline.
    let is_uncut = !commands.iter().any(|command| (Stage::Align..Stage::Prepare).contains(&command.stage()));
    if commands.has::<SelectSegments>()
        && is_uncut
        && !has_several_files
        && let Some(path) = inputs.footage.first()
    {
        commands.entry::<AnalyzeVideo>().video_path.clone_from(path);
    }
}
