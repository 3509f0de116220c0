//! `adjust_sound`.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::Media;
use clipwright_timeline::{Operation, Sound, Source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::Fault;
use super::{Bench, Result, TimelineView, VideoTool};

/// Sets how the footage's own sound is treated. A setting that is left out stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AdjustSound {
    /// Start a new timeline from this video or recording.
    video_path: Option<PathBuf>,
    /// Bring every voice to one loudness, and the whole to the loudness for publishing.
    level: Option<bool>,
    /// Reduce steady noise such as hiss, hum and fans.
    denoise: Option<bool>,
    /// Leave the footage's sound out. Music stays.
    mute: Option<bool>,
    /// The sound tracks to mix, counted from 1; empty for all of them. Until it is set, those that carry speech.
    tracks: Option<Vec<usize>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Adjusted {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    #[serde(flatten)]
    pub(crate) sound: Sound,
    /// Those chosen in any source, counted from 1; none if no choice was made.
    pub(crate) tracks: Option<Vec<usize>>,
    /// Whether the footage has any sound for the settings to work on, muted or not.
    pub(crate) has_sound: bool,
}

impl VideoTool for AdjustSound {
    const NAME: &'static str = "adjust_sound";
    type Data = Adjusted;

    fn run(self, bench: &Bench) -> Result<Output<Adjusted>> {
        let mut edit = bench.edit(self.video_path)?;
        if let Some(tracks) = self.tracks {
            edit.apply(Operation::SetSources { sources: with_tracks(&edit.timeline.sources, &tracks, bench)? });
        }
        let Sound { level, denoise, mute } = edit.timeline.sound;
        let sound = Sound {
            level: self.level.unwrap_or(level),
            denoise: self.denoise.unwrap_or(denoise),
            mute: self.mute.unwrap_or(mute),
        };
        edit.apply(Operation::SetSound { sound });

        let sources = &edit.timeline.sources;
        let has_sound = edit.timeline.clips.iter().any(|clip| sources[clip.source].has_sound);
        let chosen = sources.iter().filter_map(|source| source.tracks.as_ref()).max_by_key(|tracks| tracks.len());
        let tracks = chosen.map(|tracks| tracks.iter().map(|track| track + 1).collect::<Vec<_>>());
        let mut content = format!("Level: {}. Denoise: {}. Mute: {}.", sound.level, sound.denoise, sound.mute);
        content.extend(tracks.iter().map(|tracks| format!(" Tracks: {tracks:?}.")));
        content.extend((!has_sound).then_some(" The footage has no sound."));
        edit.output(content, Adjusted { timeline: TimelineView::of(&edit.timeline), sound, tracks, has_sound })
    }
}

/// The choice is for the sources that have several tracks. Without any, it must still name a track that exists.
fn with_tracks(sources: &[Source], numbers: &[usize], bench: &Bench) -> Result<Vec<Source>> {
    let from_zero = numbers.iter().map(|number| number.checked_sub(1)).collect::<Option<Vec<_>>>();
    let mut chosen = from_zero.ok_or_else(|| Fault::bad_input("there is no track 0; tracks are counted from 1"))?;
    chosen.sort_unstable();
    chosen.dedup();
    let files = sources.iter().map(|source| bench.reopen(&source.path, &source.digest)).collect::<Result<Vec<_>>>()?;
    let fewest = files.iter().map(|media| media.sounds.len()).max().unwrap_or(0).min(2);
    let choose = |(source, media): (&Source, &Media)| {
        if media.sounds.len() < fewest {
            return Ok(source.clone());
        }
        let tracks = match (chosen.is_empty(), fewest) {
            (false, _) => Some(chosen.clone()),
            (true, 2) => Some(bench.engine.distinct_tracks(media, &bench.job)?),
            (true, _) => None,
        };
        let source = Source { tracks, ..source.clone() };
        bench.engine.open_source(&source, &bench.job)?;
        Ok(source)
    };
    sources.iter().zip(&files).map(choose).collect()
}
