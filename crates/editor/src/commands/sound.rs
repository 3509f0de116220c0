//! `adjust_sound`.

use clipwright_harness::Output;
use clipwright_media::Media;
use clipwright_messages::message;
use clipwright_timeline::{AudioSettings, Source, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Edit, Reply, Result, Stage, transcribe};

/// Sets how the footage's own sound is treated. A setting that is left out stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AdjustSound {
    /// Bring every voice to one loudness, and the whole to the loudness for publishing.
    pub(crate) level: Option<bool>,
    /// Reduce steady noise such as hiss, hum and fans.
    pub(crate) denoise: Option<bool>,
    /// Leave the footage's sound out. Music stays.
    pub(crate) mute: Option<bool>,
    /// The sound tracks to mix, counted from 1; empty for all of them. Until it is set, those that carry speech.
    pub(crate) tracks: Option<Vec<usize>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Adjusted {
    #[serde(flatten)]
    pub(crate) sound: AudioSettings,
    /// Those chosen in any source, counted from 1; none if no choice was made.
    pub(crate) tracks: Option<Vec<usize>>,
    /// Whether the footage has any sound for the settings to work on, muted or not.
    pub(crate) has_sound: bool,
}

impl Command for AdjustSound {
    const NAME: &'static str = "adjust_sound";
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Listen;
    type Data = Adjusted;

    fn is_work(&self) -> bool {
        [self.level, self.denoise, self.mute].contains(&Some(true)) || self.tracks.is_some()
    }

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Adjusted>> {
        let timeline = edit.timeline()?;
        self.tracks.as_deref().map(|numbers| choose_tracks(timeline, numbers, context)).transpose()?;
        for AudioSettings { level, denoise, mute, .. } in timeline.sequences.iter_mut().map(|it| &mut it.audio) {
            *level = self.level.unwrap_or(*level);
            *denoise = self.denoise.unwrap_or(*denoise);
            // To choose a track is to want to hear it.
            *mute = self.mute.unwrap_or(*mute && self.tracks.is_none());
        }
        let (sound, sources) = (AudioSettings { loudness: None, ..timeline.first().audio }, timeline.sources());
        let has_sound = timeline.clips().any(|clip| sources[clip.source].has_sound);
        let chosen = sources.iter().filter_map(|source| source.tracks.as_ref()).max_by_key(|tracks| tracks.len());
        let tracks = chosen.map(|tracks| tracks.iter().map(|track| track + 1).collect::<Vec<_>>());
        let mut content = format!("Level: {}. Denoise: {}. Mute: {}.", sound.level, sound.denoise, sound.mute);
        content.extend(tracks.iter().map(|tracks| format!(" Tracks: {tracks:?}.")));
        content.extend((!has_sound).then_some(" The footage has no sound."));
        Ok(Output::new(content, Adjusted { sound, tracks, has_sound }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let Adjusted { sound, tracks, has_sound } = Adjusted::deserialize(data)?;
        let numbers = tracks.map(|tracks| tracks.iter().map(usize::to_string).collect::<Vec<_>>().join(" + "));
        let settings = [
            sound.level.then(|| message!("sound.level")),
            sound.denoise.then(|| message!("sound.denoise")),
            sound.mute.then(|| message!("sound.mute")),
            numbers.map(|numbers| message!("sound.tracks", numbers)),
        ];
        if has_sound {
            reply.say_list("sound", settings.into_iter().flatten())
        } else {
            reply.say(message!("sound.none"))
        }
        Ok(())
    }
}

/// The choice is for the sources that have several tracks. Without any, it must still name a track that exists.
fn choose_tracks(timeline: &mut Timeline, numbers: &[usize], context: &Context) -> Result<()> {
    let from_zero = numbers.iter().map(|number| number.checked_sub(1)).collect::<Option<Vec<_>>>();
    let mut chosen = from_zero.ok_or_else(|| message!("sound.track_zero"))?;
    chosen.sort_unstable();
    chosen.dedup();
    // A source that has gone matters only to a render that shows it.
    let open = |it: &Source| if it.path.exists() { context.reopen(&it.path, &it.digest) } else { Ok(Media::default()) };
    let files: Vec<_> = timeline.sources().iter().map(open).collect::<Result<_>>()?;
    let fewest = files.iter().map(|media| media.sounds.len()).max().unwrap_or(0).min(2);
    for (index, media) in files.iter().enumerate().filter(|(_, media)| media.sounds.len() >= fewest) {
        let tracks = match (chosen.is_empty(), fewest) {
            (false, _) => Some(chosen.clone()),
            (true, 2) => Some(context.engine.distinct_tracks(media, &context.job)?),
            (true, _) => None,
        };
        if timeline.sources()[index].tracks != tracks {
            let mut source = Source { tracks, ..timeline.sources()[index].clone() };
            context.analyzer.open_source(&source, &context.job)?;
            source.transcript.forget_what_was_heard();
            timeline.edit_sources(|sources| sources[index] = source);
        }
    }
    if timeline.first().subtitles().is_some() { transcribe::cover(timeline, &[], context) } else { Ok(()) }
}
