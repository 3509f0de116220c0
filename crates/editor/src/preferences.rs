//! The user's standing preferences. Each is some default commands, which fill what a request leaves open.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use clipwright_harness::{MemoryKind, Recollection, Request};
use clipwright_media::render::Container;
use clipwright_memory::{Domain, Meaning};
use clipwright_timeline::{Preset, Timeline};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Editing;
use crate::commands::{AddEffects, AdjustSound, Commands, ExportTranscript, ExportVideo, GenerateSubtitles};
use crate::commands::{RecommendBgm, ReframeVideo, RemoveLayers, SelectSegments, SelectShorts, SetLength};
use crate::inputs::Inputs;
use crate::job::Options;
use crate::request::{Situation, parse};

const GLOSSARY: &str = "generate_subtitles.glossary";
/// The tools that a request can ask for or refuse, each with the argument of `remove_layers` that refuses it.
const LAYERS: [(&str, &str); 3] =
    [("generate_subtitles", "subtitles"), ("recommend_bgm", "music"), ("add_transitions", "transitions")];

/// `tool.argument` and its value, or `tool` and whether it is wanted. Each term of a glossary is a setting.
type Settings = BTreeMap<String, Value>;

/// What became of a preference in one turn.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct AppliedPreference {
    pub(crate) text: String,
    pub(crate) outcome: Outcome,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Applied,
    /// The request or a newer preference overrides the rest.
    InPart,
    /// The rules cannot read it.
    Unread,
    /// The rules cannot read it, and the model that read the request was told it.
    PassedOn,
}

/// See `data/preferences.yaml`.
#[derive(Deserialize)]
struct Table {
    sound: Vec<String>,
    picture: Vec<String>,
    styles: Vec<String>,
    adding: Vec<String>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../data/preferences.yaml")).expect("the built-in table is valid")
});

impl Domain for Editing {
    fn meaning(&self, text: &str) -> Meaning {
        let parsed = parse(text, &[], Situation::default());
        let mut commands = parsed.commands();
        // A length is that of highlights, and asks for none. A logo is a file of one request.
        if let Some(length) = commands.take::<SetLength>() {
            commands.entry::<SelectSegments>().duration = length.seconds;
        }
        commands.get_mut::<ExportVideo>().into_iter().for_each(|export| _ = export.render.take_if(|renders| *renders));
        let mut needs_a_logo = false;
        if let Some(effects) = commands.get_mut::<AddEffects>().filter(|effects| effects.watermark_text.is_none()) {
            needs_a_logo = effects.watermark == Some(true) && effects.watermark_corner.is_none();
            effects.watermark.take_if(|is_on| *is_on);
        }
        let mut settings = settings_of(&commands);
        if !TABLE.adding.iter().any(|word| text.to_lowercase().contains(word)) {
            let styled: Vec<_> = settings.keys().filter_map(|key| Some(key.split_once('.')?.0.to_owned())).collect();
            settings.retain(|key, _| !styled.contains(key));
        }
        let is_lasting =
            |key: &String| [&TABLE.sound, &TABLE.picture, &TABLE.styles].iter().any(|group| is_in(group, key));
        match () {
            () if !parsed.errors.is_empty() || settings.is_empty() && !needs_a_logo => Meaning::Unknown,
            () if !needs_a_logo && settings.keys().all(is_lasting) => Meaning::Lasting(settings),
            () => Meaning::Job,
        }
    }

    fn asks_for_work(&self, text: &str) -> bool {
        let parsed = parse(text, &[], Situation::default());
        parsed.errors.is_empty() && parsed.commands().asks_for_work()
    }

    fn wordings_in(&self, brief: &Value) -> Vec<String> {
        Vec::deserialize(&brief["learnt"]).unwrap_or_default()
    }
}

/// The request's commands with the recalled preferences, as `complete` finishes them. A preference counts as applied
/// only if the commands differ without it.
pub(crate) fn apply(
    asked: &Commands,
    request: &Request,
    inputs: &Inputs,
    timeline: Option<&Timeline>,
    complete: impl Fn(Commands, &dyn Fn(&mut Commands)) -> Commands,
) -> (Commands, Vec<AppliedPreference>) {
    let recalled = request.recalled.iter().filter(|recalled| recalled.kind == MemoryKind::Preference);
    let all: Vec<_> = recalled.map(|preference| (preference, settings_in(preference))).collect();
    let without = |left_out: Option<usize>| {
        let others = all.iter().enumerate().filter(|(index, _)| Some(*index) != left_out);
        let preferred =
            open_ones(others.flat_map(|(_, (_, own))| own.clone()).collect(), asked, request, inputs, timeline);
        let (styles, jobs): (Settings, Settings) =
            preferred.clone().into_iter().partition(|(key, _)| is_in(&TABLE.styles, key));
        let mut commands = asked.clone();
        jobs.iter().for_each(|(key, value)| set(&mut commands, key, value));
        let style = |commands: &mut Commands| {
            let present: Vec<_> = commands.iter().map(|command| format!("{}.", command.name())).collect();
            styles.iter().filter(|(key, _)| is_in(&present, key)).for_each(|(key, value)| set(commands, key, value));
        };
        (complete(commands, &style), preferred)
    };
    let ((commands, preferred), said, mut applied) = (without(None), settings_of(asked), Vec::new());
    for (index, (preference, own)) in all.iter().enumerate() {
        let outcome = match own.iter().all(|(key, value)| preferred.get(key).or(said.get(key)) == Some(value)) {
            _ if own.is_empty() => Outcome::Unread,
            // The mood that it names may be the usual one.
            true if own.keys().any(|key| key.ends_with(".mood") && preferred.contains_key(key))
                && commands.has::<RecommendBgm>() =>
            {
                Outcome::Applied
            }
            _ if without(Some(index)).0 == commands => continue,
            true => Outcome::Applied,
            false => Outcome::InPart,
        };
        applied.push(AppliedPreference { text: preference.text.clone(), outcome });
    }
    (commands, applied)
}

/// Empty if the rules cannot apply it.
pub(crate) fn settings_in(recalled: &Recollection) -> Settings {
    if let Meaning::Lasting(settings) = Editing.meaning(&recalled.gist) { settings } else { Settings::new() }
}

/// A timeline stays as the user has seen it, so only the style of what is new on it is open. For an edit from the footage,
/// a preference must not turn a transcript into a video, or reframe a recording.
fn open_ones(
    mut preferred: Settings,
    asked: &Commands,
    request: &Request,
    inputs: &Inputs,
    timeline: Option<&Timeline>,
) -> Settings {
    let export = asked.get::<ExportVideo>().cloned().unwrap_or_default();
    let output = Options::of(request).destination.filter(|it| it.is_named).map(|it| Container::of(&it.video));
    let renders =
        asked.iter().filter(|command| command.is_work()).count() > usize::from(asked.has::<ExportTranscript>());
    let is_edit = renders && output != Some(None) && (export.render != Some(false) || !export.timelines.is_empty());
    let is_fresh = is_edit && !inputs.footage.is_empty();
    let is_movie = output.flatten().is_none_or(Container::is_movie)
        && !matches!(export.preset, Some(Preset::Audio | Preset::Podcast));

    let (said, cut) = (settings_of(asked), timeline.map(Timeline::first));
    let will_have = |key: &str| said.get(key).or(preferred.get(key)).is_some_and(|value| *value != false);
    let is_for_phones = export
        .preset
        .map_or(preferred.get("export_video.preset") == Some(&json!(Preset::Douyin)), |it| it == Preset::Douyin);
    let is_reshaped =
        asked.has::<ReframeVideo>() || asked.has::<SelectShorts>() || is_for_phones || will_have("reframe_video.shape");
    let is_marked = will_have("add_effects.watermark");
    preferred.retain(|key, _| {
        let is_open = match key.split('.').next() {
            _ if !is_in(&TABLE.styles, key) => {
                is_fresh && (is_in(&TABLE.sound, key) || is_movie && !inputs.is_all_sound)
            }
            Some("generate_subtitles") => cut.is_none_or(|cut| {
                cut.shows_subtitles.is_none()
                    || cut.subtitles().is_none() && cut.subtitle_settings == Default::default()
            }),
            Some("recommend_bgm") => cut.is_none_or(|cut| cut.music().is_none()),
            _ => cut.is_none(),
        };
        is_open
            && !said.contains_key(key)
            && match key.as_str() {
                "select_segments.duration" => !asked.has::<SetLength>(),
                "reframe_video.shape" => export.preset != Some(Preset::Douyin),
                "reframe_video.fit" => is_reshaped,
                "add_effects.watermark_corner" => is_marked,
                "add_effects.watermark_text" => is_marked && !said.contains_key("add_effects.watermark_path"),
                "generate_subtitles.language" | "generate_subtitles.bilingual" => {
                    !asked.any(|it: &GenerateSubtitles| it.language.is_some() || it.bilingual.is_some())
                }
                "adjust_sound.mute" => !asked.has::<AdjustSound>(),
                _ => true,
            }
    });
    preferred
}

fn settings_of(commands: &Commands) -> Settings {
    let mut settings = Settings::new();
    let removed = json!(commands.get::<RemoveLayers>());
    settings.extend(
        LAYERS.iter().filter(|(_, layer)| removed[layer] == true).map(|(tool, _)| ((*tool).to_owned(), false.into())),
    );
    for (tool, args) in commands.iter().map(|it| (it.name(), it.args())).filter(|(tool, _)| *tool != "remove_layers") {
        let is_asked_for = LAYERS.iter().any(|(layer, _)| *layer == tool)
            || args.is_empty() && !["add_effects", "export_video"].contains(&tool);
        settings.extend(is_asked_for.then(|| (tool.to_owned(), true.into())));
        for (key, value) in args.into_iter().map(|(name, value)| (format!("{tool}.{name}"), value)) {
            match value {
                Value::Array(terms) if key == GLOSSARY => {
                    settings.extend(terms.into_iter().map(|it| (format!("{key}.{}", it["spelling"]), it)))
                }
                value => _ = settings.insert(key, value),
            }
        }
    }
    settings
}

fn set(commands: &mut Commands, key: &str, value: &Value) {
    match (key.split_once('.'), LAYERS.iter().find(|(tool, _)| *tool == key)) {
        _ if key.starts_with(GLOSSARY) => {
            commands
                .entry::<GenerateSubtitles>()
                .glossary
                .get_or_insert_default()
                .extend(serde_json::from_value(value.clone()).ok());
        }
        (Some((tool, argument)), _) => commands.set(tool, Some((argument, value))),
        (None, Some((_, layer))) if *value == false => commands.set("remove_layers", Some((layer, &true.into()))),
        (None, _) => commands.set(key, None),
    }
}

/// An entry that ends in `.` or `_` stands for all that begin with it.
fn is_in(group: &[String], key: &str) -> bool {
    group.iter().any(|entry| key == entry || entry.ends_with(['.', '_']) && key.starts_with(entry))
}
