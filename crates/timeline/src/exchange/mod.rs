//! Timelines for other editors, and from them.

mod fcpxml;
mod flatten;
mod import;
mod metadata;
mod otio;
mod relink;
mod tracks;
mod xmeml;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Sequence, Timecode};
pub use fcpxml::to_fcpxml;
pub use flatten::{FlatClip, Loss, Lost};
pub use import::Imported;
pub use metadata::Metadata;
pub use otio::to_otio;
pub use relink::ResolvedMedia;
pub use xmeml::to_xmeml;

/// What other editors must be told of a file, beyond what a timeline holds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FileDetails {
    pub timecode: Option<Timecode>,
    /// The number of channels in all its sound tracks together.
    pub channels: usize,
    /// The channels that a render plays, counted from 0.
    pub heard_channels: Vec<usize>,
}

/// The details by each file's digest. One that is not listed starts at zero, and any sound of it is stereo.
pub type Details = BTreeMap<String, FileDetails>;

/// What a render has, and another editor does not get from a timeline file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RenderOnlyFeature {
    Subtitles,
    Framing,
    Fades,
    Colour,
    Titles,
    Watermark,
    Mix,
}

pub fn render_only_features(sequence: &Sequence) -> Vec<RenderOnlyFeature> {
    let effects = &sequence.effects;
    let has_gain = sequence.clips.iter().any(|clip| clip.gain != 0.0);
    let all = [
        (sequence.subtitles().is_some(), RenderOnlyFeature::Subtitles),
        (sequence.fit.is_some_and(|fit| fit != crate::Fit::Letterbox), RenderOnlyFeature::Framing),
        (effects.fade_in + effects.fade_out > 0.0, RenderOnlyFeature::Fades),
        (effects.look != crate::Look::Natural || effects.lut.is_some(), RenderOnlyFeature::Colour),
        (!sequence.titles().is_empty(), RenderOnlyFeature::Titles),
        (sequence.watermark().is_some(), RenderOnlyFeature::Watermark),
        (sequence.loudness_target().is_some() || sequence.audio.denoise || has_gain, RenderOnlyFeature::Mix),
    ];
    all.into_iter().filter_map(|(is_used, part)| is_used.then_some(part)).collect()
}

fn url_of(path: &Path) -> String {
    url::Url::from_file_path(path).map_or_else(|()| path.to_string_lossy().into_owned(), String::from)
}

/// Escapes an element's text or an attribute's value. XML has no way to write control characters.
fn xml(text: &str) -> String {
    quick_xml::escape::escape(text.replace(char::is_control, " ")).into_owned()
}
