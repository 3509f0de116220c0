//! The frame that suits a set of unlike files.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use clipwright_timeline::{Format, Kind, Rate};

use crate::{Media, VideoTrack};

/// Sound is cut on frames too, and these are short and a whole number of samples long.
const OF_SOUND: Format = Format { width: 1280, height: 720, rate: Rate::new(50, 1) };
/// The most pixels on the longer and the shorter side of a video made of photos.
const LARGEST_OF_PHOTOS: [f64; 2] = [1920.0, 1080.0];

/// The format of the videos, or of the photos if there is no video: the commonest orientation, its commonest size, and
/// the commonest rate at that size.
pub fn common_format(media: &[Media]) -> Format {
    let of = |kind: Kind| {
        let pictures = media.iter().filter(|media| media.kind() == kind).filter_map(|media| media.video.as_ref());
        let alike = commonest(pictures.collect(), |picture| picture.width.cmp(&picture.height));
        let alike = commonest(alike, |picture| (picture.width, picture.height));
        let alike = commonest(alike, |picture| (picture.rate.numerator, picture.rate.denominator));
        alike.first().map(|picture| Format { width: picture.width, height: picture.height, rate: picture.rate })
    };
    of(Kind::Video).or_else(|| of(Kind::Photo).map(within_full_hd)).unwrap_or(OF_SOUND)
}

/// The largest group that shares a key; of equal groups, the one that comes first.
fn commonest<Key: Ord>(pictures: Vec<&VideoTrack>, key: impl Fn(&VideoTrack) -> Key) -> Vec<&VideoTrack> {
    let mut groups = BTreeMap::new();
    for (place, picture) in pictures.into_iter().enumerate() {
        groups.entry(key(picture)).or_insert((place, Vec::new())).1.push(picture);
    }
    let largest = groups.into_values().max_by_key(|(first, group)| (group.len(), Reverse(*first)));
    largest.map(|(_, group)| group).unwrap_or_default()
}

fn within_full_hd(format: Format) -> Format {
    let ([longer, shorter], sides) = (LARGEST_OF_PHOTOS, [format.width, format.height].map(f64::from));
    let scale = (longer / sides[0].max(sides[1])).min(shorter / sides[0].min(sides[1])).min(1.0);
    let [width, height] = sides.map(|pixels| ((pixels * scale / 2.0).round() as u32 * 2).max(2));
    Format { width, height, ..format }
}
