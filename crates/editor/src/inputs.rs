//! What each file of a request is for.

use std::path::{Path, PathBuf};

use clipwright_harness::{Request, Turn};
use clipwright_media::footage::FileOrder;
use clipwright_media::{ExtensionKind, holds_only_sound, read_text};
use clipwright_messages::{Message, message};
use clipwright_timeline::file_name;
use clipwright_timeline::subtitles::FileFormat;
use clipwright_timeline::talk::EditedTranscript;
use serde::{Deserialize, Serialize};

use crate::commands::{AddEffects, AddSources, AlignRecordings, AnyCommand, ApplyTranscript, ArrangeClips, ClipChange};
use crate::commands::{
    Commands, ConcatVideos, EditByTopic, ExportTranscript, GenerateSubtitles, MakeMontage, OpenTimeline,
};
use crate::commands::{IncludeFootage, RecommendBgm, RemoveLayers, RemoveSources, RestoreRemovals, SelectShorts};
use crate::context::is_called;
use crate::defaults::chooses;
use crate::job::Options;
use crate::target::Target;

const LUTS: [&str; 2] = ["cube", "3dl"];
const TEXTS: [&str; 3] = ["txt", "md", "text"];
const TIMELINES: [&str; 3] = ["otio", "fcpxml", "xml"];

/// The files that come with a request.
pub(crate) struct Files {
    /// If the request names all of the footage, in that order.
    pub(crate) all: Vec<PathBuf>,
    pub(crate) kinds: FileKinds,
    music: Option<PathBuf>,
    is_in_order: bool,
    /// Whether the footage is that of an earlier request, which failed or only drew a question.
    is_left_over: bool,
}

/// The files by their use.
#[derive(Default)]
pub(crate) struct Inputs {
    /// What a new timeline is to be made of.
    pub(crate) footage: Vec<PathBuf>,
    pub(crate) timelines: Vec<PathBuf>,
    pub(crate) has_folder: bool,
    pub(crate) is_all_sound: bool,
    /// Footage for the timeline that there is.
    additions: Vec<PathBuf>,
    /// A track or a folder of them. Without one, music is composed.
    music: Option<PathBuf>,
    subtitles: Vec<PathBuf>,
    glossaries: Vec<PathBuf>,
    transcripts: Vec<PathBuf>,
    luts: Vec<PathBuf>,
    logo: Option<PathBuf>,
    order: FileOrder,
    is_left_over: bool,
}

/// What a look inside some files showed. It is logged with the request, since reading a request touches no file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FileKinds {
    folders: Vec<PathBuf>,
    sound_folders: Vec<PathBuf>,
    transcripts: Vec<PathBuf>,
}

impl FileKinds {
    pub(crate) fn of(files: &[PathBuf]) -> Self {
        let those = |holds: &dyn Fn(&Path) -> bool| files.iter().filter(|path| holds(path)).cloned().collect();
        let is_transcript = |text: String| EditedTranscript::parse(&text).is_ok();
        Self {
            folders: those(&Path::is_dir),
            sound_folders: those(&|path| path.is_dir() && holds_only_sound(path)),
            transcripts: those(&|path| has_extension(path, &TEXTS) && read_text(path).is_ok_and(is_transcript)),
        }
    }

    fn with(mut self, other: Self) -> Self {
        self.folders.extend(other.folders);
        self.sound_folders.extend(other.sound_folders);
        self.transcripts.extend(other.transcripts);
        self
    }

    pub(crate) fn is_sound(&self, path: &PathBuf) -> bool {
        ExtensionKind::of(path) == ExtensionKind::Sound || self.sound_folders.contains(path)
    }
}

impl Files {
    /// A request with no footage takes that of the latest of `waiting` that had some, with its other files.
    pub(crate) fn of(request: &Request, waiting: &[Turn]) -> Self {
        let Options { footage: all, kinds, music, .. } = Options::of(request);
        let mut files = Self { all, kinds, music, is_in_order: false, is_left_over: false };
        let mut earlier =
            waiting.iter().rev().filter(|turn| !turn.request.dry_run).map(|turn| Options::of(&turn.request));
        let has_own = Inputs::of(&files, &Commands::default(), false).starts_afresh();
        if let Some(mut earlier) = earlier.find(|options| !options.footage.is_empty()).filter(|_| !has_own) {
            earlier.footage.retain(|old| files.all.iter().all(|new| new.extension() != old.extension()));
            let (all, kinds) = ([earlier.footage, files.all].concat(), files.kinds.with(earlier.kinds));
            files = Self { all, kinds, music: files.music.or(earlier.music), is_in_order: false, is_left_over: true };
        }
        let place = |path: &PathBuf| mention(&request.text, &file_name(path));
        files.is_in_order =
            Inputs::of(&files, &Commands::default(), false).footage.iter().all(|path| place(path).is_some());
        if files.is_in_order {
            files.all.sort_by_key(place);
        }
        files
    }
}

impl Inputs {
    pub(crate) fn of(
        Files { all, kinds, music, is_in_order, is_left_over }: &Files,
        commands: &Commands,
        has_cut: bool,
    ) -> Self {
        let replaces = |path: &Path, it: &ClipChange| matches!(it, ClipChange::Replace { file: Some(file), .. } if is_called(path, file));
        let is_set_aside = |path: &Path| {
            commands.any(|arrange: &ArrangeClips| arrange.changes.iter().any(|change| replaces(path, change)))
                || has_cut
                    && !chooses(commands)
                    && commands.any(
                        |it: &IncludeFootage| matches!(&it.target, Target::File { file, .. } if is_called(path, file)),
                    )
                || commands.any(|remove: &RemoveSources| remove.files.iter().any(|name| is_called(path, name)))
        };
        let mut files: Vec<_> = all.iter().filter(|path| !is_set_aside(path)).cloned().collect();
        let mut take =
            |is_wanted: &dyn Fn(&Path) -> bool| files.extract_if(.., |path| is_wanted(path)).collect::<Vec<_>>();
        let wants_glossary = commands.has::<GenerateSubtitles>() && !commands.has::<ApplyTranscript>();
        let is_glossary = |path: &Path| wants_glossary && kinds.transcripts.iter().all(|transcript| transcript != path);
        let mut inputs = Self {
            subtitles: take(&|path| FileFormat::of(path).is_some()),
            glossaries: take(&|path| has_extension(path, &TEXTS) && is_glossary(path)),
            transcripts: take(&|path| has_extension(path, &TEXTS)),
            luts: take(&|path| has_extension(path, &LUTS)),
            timelines: take(&|path| has_extension(path, &TIMELINES)),
            additions: take(&|path| {
                commands.any(|add: &AddSources| add.video_paths.iter().any(|name| is_called(path, name)))
            }),
            order: if *is_in_order { FileOrder::Given } else { FileOrder::CaptureTime },
            is_left_over: *is_left_over,
            ..Self::default()
        };
        inputs.logo = logo_among(&files, commands).map(|index| files.remove(index));
        // With a timeline file, others only say where its media is.
        files.retain(|path| inputs.timelines.is_empty() || kinds.is_sound(path));

        // The last sound file is the music, if that leaves something to edit, or to align.
        let goes_on = files.len() == 1 && (has_cut || !inputs.timelines.is_empty());
        let others = files.len().saturating_sub(1) + usize::from(goes_on);
        let asks_for_music = commands.has::<RecommendBgm>()
            || commands.has::<MakeMontage>() && !commands.any(|it: &RemoveLayers| it.music);
        let wants_music =
            asks_for_music && others > usize::from(commands.any(|align: &AlignRecordings| align.required));
        let last_sound = files.iter().rposition(|path| kinds.is_sound(path)).filter(|_| wants_music);
        inputs.music = music.clone().or_else(|| last_sound.map(|index| files.remove(index)));

        // "Add this at the end", or "join" with only one new file.
        let adds_all = commands.any(|add: &AddSources| add.video_paths.is_empty())
            || commands.has::<ConcatVideos>() && files.len() == 1;
        if has_cut && adds_all && files.iter().all(|path| !kinds.folders.contains(path) || commands.has::<AddSources>())
        {
            inputs.additions.append(&mut files);
        } else if !has_cut && files.is_empty() && inputs.timelines.is_empty() {
            files.append(&mut inputs.additions);
        }
        let (has_folder, is_all_sound) =
            (files.iter().any(|it| kinds.folders.contains(it)), files.iter().all(|it| kinds.is_sound(it)));
        Self { footage: files, has_folder, is_all_sound, ..inputs }
    }

    pub(crate) fn starts_afresh(&self) -> bool {
        !self.footage.is_empty() || !self.timelines.is_empty()
    }

    /// A file that was given is meant to be used, so its command is added unless the request refuses that.
    pub(crate) fn give_to(&self, commands: &mut Commands) {
        if !self.subtitles.is_empty() {
            commands
                .get_mut::<EditByTopic>()
                .into_iter()
                .for_each(|topic| topic.subtitle_paths.clone_from(&self.subtitles));
            if !commands.any(|layers: &RemoveLayers| layers.subtitles) {
                commands.entry::<GenerateSubtitles>().subtitle_paths = Some(self.subtitles.clone());
            }
        }
        if let Some(path) = self.glossaries.first() {
            commands.entry::<GenerateSubtitles>().glossary_path = Some(path.clone());
        }
        if let Some(path) = self.transcripts.first().filter(|_| !commands.has::<ExportTranscript>()) {
            commands.entry::<ApplyTranscript>().transcript_path.clone_from(path);
        }
        if let Some(path) = self.luts.first() {
            let effects = commands.entry::<AddEffects>();
            (effects.lut_path, effects.lut) = (Some(path.clone()), effects.lut.or(Some(true)));
        }
        if self.logo.is_some() {
            let effects = commands.entry::<AddEffects>();
            (effects.watermark_path, effects.watermark) = (self.logo.clone(), Some(true));
        }
        if self.music.is_some() {
            commands.entry::<RecommendBgm>().library.clone_from(&self.music);
        }
        if self.starts_afresh() {
            // What the request does not want was never opened, and what is all that there is was opened first.
            commands.take::<RemoveSources>();
            if self.additions.is_empty()
                && commands.any(|add: &AddSources| {
                    add.video_paths.iter().all(|name| self.footage.iter().any(|it| is_called(it, name)))
                })
            {
                commands.take::<AddSources>();
                commands.entry::<ConcatVideos>();
            }
        } else if commands.take::<ConcatVideos>().is_some() && !self.additions.is_empty() {
            commands.entry::<AddSources>().after.get_or_insert(-1);
        }
        if let Some(add) = commands.get_mut::<AddSources>().filter(|add| add.video_paths.is_empty()) {
            add.video_paths.clone_from(&self.additions);
        }
    }

    /// The command that starts the timeline. Footage keeps the order in which it was shot, unless it is to be joined.
    pub(crate) fn opening(&self, is_joined: bool) -> AnyCommand {
        let (video_paths, order) = (self.footage.clone(), if is_joined { FileOrder::Given } else { self.order });
        match self.timelines.first() {
            Some(path) => OpenTimeline { timeline_path: path.clone() }.into(),
            None => ConcatVideos { video_paths, order, dissolve: false, skip_unreadable: self.is_left_over }.into(),
        }
    }

    /// The error says what the user must change.
    pub(crate) fn check(&self, commands: &Commands, has_cut: bool) -> Result<(), Message> {
        if let Some(other) = self.timelines.iter().find(|path| !has_extension(path, &["otio"])) {
            return Err(message!("input.not_otio", name = file_name(other)));
        }
        let singles = [
            (&self.glossaries, "glossary"),
            (&self.transcripts, "transcript"),
            (&self.luts, "lut"),
            (&self.timelines, "timeline"),
        ];
        if let Some((files, kind)) = singles.into_iter().find(|(files, _)| files.len() > 1) {
            let kind = Message::new(format!("input_kind.{kind}"));
            return Err(message!("input.several", kind, one = file_name(&files[0]), other = file_name(&files[1])));
        }
        let (effects, is_uncut) =
            (commands.get::<AddEffects>().cloned().unwrap_or_default(), !has_cut && self.timelines.is_empty());
        let lacks_mark = effects.watermark == Some(true) && effects.watermark_text.is_none() && self.logo.is_none();
        let faults = [
            (is_uncut && lacks_mark, "input.no_watermark"),
            (is_uncut && effects.lut == Some(true) && self.luts.is_empty(), "lut.missing"),
            (is_uncut && self.footage.is_empty(), "input.no_footage"),
            (self.music.is_some() && commands.any(|layers: &RemoveLayers| layers.music), "input.unwanted_music"),
            (commands.has::<ApplyTranscript>() && self.transcripts.is_empty(), "input.no_transcript"),
            (commands.any(|add: &AddSources| add.video_paths.is_empty()), "input.nothing_to_add"),
            (commands.has::<RestoreRemovals>() && !has_cut, "input.nothing_removed"),
            (commands.has::<MakeMontage>() && commands.has::<SelectShorts>(), "input.montage_and_shorts"),
        ];
        faults.into_iter().find(|(holds, _)| *holds).map_or(Ok(()), |(_, id)| Err(Message::new(id)))
    }
}

/// A logo is the image that is called so, or else, if a watermark is asked for, the last one.
fn logo_among(files: &[PathBuf], commands: &Commands) -> Option<usize> {
    let effects = commands.get::<AddEffects>().cloned().unwrap_or_default();
    let is_called_so = |index: &usize| {
        let name = file_name(&files[*index]).to_lowercase();
        ["logo", "watermark", "水印"].iter().any(|word| name.contains(word))
    };
    let is_wanted = |index: &usize| {
        let is_implied = is_called_so(index) && files.len() > 1 && !commands.has::<ConcatVideos>();
        effects.watermark_text.is_none() && effects.watermark.unwrap_or(is_implied)
    };
    // As footage, a GIF is a video.
    let is_image = |index: &usize| {
        ExtensionKind::of(&files[*index]) == ExtensionKind::Photo || has_extension(&files[*index], &["gif"])
    };
    (0..files.len()).filter(is_image).filter(is_wanted).max_by_key(is_called_so)
}

/// Where the text names this file.
pub(crate) fn mention(text: &str, name: &str) -> Option<usize> {
    let (text, name) = (text.to_lowercase(), name.to_lowercase());
    let is_in_a_name = |character: char| character.is_ascii_alphanumeric() || "_-".contains(character);
    text.match_indices(&name).map(|(at, _)| at).find(|at| !text[..*at].ends_with(is_in_a_name))
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
