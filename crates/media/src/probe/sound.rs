//! A recording's sound tracks.

use clipwright_timeline::subtitles::language_code;
use serde::{Deserialize, Serialize};

use super::report::Stream;

/// Codecs that recorders write, whose channels need not be what their layout says.
const LOSSLESS_CODECS: [&str; 4] = ["pcm_", "flac", "alac", "wavpack"];
/// Language tags that name no language.
const NO_LANGUAGE: [&str; 5] = ["", "und", "mis", "mul", "zxx"];
const COMMENTARY_DISPOSITIONS: [&str; 4] = ["comment", "descriptions", "visual_impaired", "hearing_impaired"];
/// MP4 and MOV files seldom have dispositions, and tell by a track's title.
const COMMENTARY_TITLES: [&str; 5] = ["commentary", "audio description", "descriptive", "评论", "口述影像"];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SoundTrack {
    /// The index among all of the file's streams.
    pub index: u32,
    pub channels: u32,
    pub(crate) role: Role,
    /// FFmpeg's name for the channel layout, if the file says which speaker each channel is for.
    pub(crate) layout: Option<String>,
    /// Whether its channels may be microphones, and so must be measured to choose the `downmix`.
    pub(crate) may_be_discrete: bool,
    pub(crate) downmix: Downmix,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    /// The default track, or one that plays with it.
    Main,
    /// A commentary or a dub is an alternative to the default track.
    Commentary,
    OtherLanguage,
}

/// How a track's channels become one or two.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Downmix {
    ByLayout,
    FirstPair,
    /// The sum of these channels, counted from 0.
    Mono(Vec<usize>),
}

/// The tracks that this FFmpeg can decode.
pub(super) fn tracks(streams: &[Stream]) -> Vec<SoundTrack> {
    let streams: Vec<_> = streams.iter().filter(|stream| stream.is_sound() && stream.can_be_decoded()).collect();
    let default = streams.iter().min_by_key(|stream| (is_commentary(stream), !stream.is("default"), stream.is("dub")));
    let Some(default) = default else { return Vec::new() };
    let track = |stream: &&Stream| {
        let layout = stream.channel_layout.as_str();
        let has_layout =
            !layout.is_empty() && !["unknown", "channels", "ambisonic"].iter().any(|it| layout.contains(it));
        let is_lossless = LOSSLESS_CODECS.iter().any(|codec| stream.codec_name.starts_with(codec));
        SoundTrack {
            index: stream.index,
            channels: stream.channels,
            role: role(stream, default),
            layout: has_layout.then(|| layout.to_owned()),
            may_be_discrete: stream.channels > 2 && (is_lossless || !has_layout),
            downmix: Downmix::ByLayout,
        }
    };
    streams.iter().map(track).collect()
}

fn role(stream: &Stream, default: &Stream) -> Role {
    let [own, usual] = [stream, default].map(language);
    if own.zip(usual).is_some_and(|(own, usual)| own != usual) || stream.is("dub") != default.is("dub") {
        Role::OtherLanguage
    } else if is_commentary(stream) && !is_commentary(default) {
        Role::Commentary
    } else {
        Role::Main
    }
}

fn language(stream: &Stream) -> Option<&str> {
    let tag = stream.tag("language").filter(|tag| !NO_LANGUAGE.contains(tag))?;
    Some(language_code(tag).unwrap_or(tag))
}

fn is_commentary(stream: &Stream) -> bool {
    let mut titles = ["title", "name", "handler_name"].into_iter().filter_map(|tag| stream.tag(tag));
    COMMENTARY_DISPOSITIONS.iter().any(|disposition| stream.is(disposition))
        || titles.any(|title| COMMENTARY_TITLES.iter().any(|word| title.to_lowercase().contains(word)))
}
