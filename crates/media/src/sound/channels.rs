//! Which of a track's many channels make up its sound. A camera or a field recorder gives each microphone a channel,
//! and FFmpeg would take those for the speakers of a surround system: it drops the fourth as the subwoofer's.

use clipwright_messages::message;

use super::frames::{self, Measurement};
use super::tracks;
use crate::probe::{Downmix, SoundTrack};
use crate::{Job, Media, Result};

/// Decibels under the loudest channel from which one counts as unused.
const UNUSED_BELOW: f64 = 30.0;
/// The places of these speakers in a surround layout, after the front pair.
const CENTRE: usize = 2;
const SUBWOOFER: usize = 3;

pub(crate) fn choose_downmix(media: &Media, track: &SoundTrack, job: &Job) -> Result<Downmix> {
    let measure = |channel: &usize, job: &Job| {
        let mut alone = media.clone();
        alone.sounds = vec![SoundTrack { downmix: Downmix::Mono(vec![*channel]), ..track.clone() }];
        frames::measure(&alone, &[track.index], job)
    };
    let all: Vec<_> = (0..track.channels as usize).collect();
    let channels = job.each(message!("stage.measuring_sound"), &all, measure)?;
    let loudness = |channel: usize| channels[channel].loudness.unwrap_or(f64::MIN);
    let loudest = tracks::loudest(channels.iter().enumerate()).unwrap_or(0);
    let is_used = |channel: usize| loudness(channel) >= loudness(loudest) - UNUSED_BELOW;
    let spoken = tracks::with_distinct_speech(channels.iter().enumerate());
    let speaks_only_up_to = |last: usize| spoken.iter().all(|channel| *channel <= last);

    let has_front_pair = is_used(0) && is_used(1);
    let subwoofer = if track.layout.as_deref() == Some("2.1") { CENTRE } else { SUBWOOFER };
    let is_plausible = match track.layout {
        Some(_) => {
            has_front_pair || loudest != subwoofer && all.iter().filter(|channel| is_used(**channel)).count() > 1
        }
        None => has_front_pair && [6, 8].contains(&all.len()) && speaks_only_up_to(CENTRE),
    };
    let has_voice_on_subwoofer = channels.get(subwoofer).is_some_and(Measurement::has_speech);
    Ok(if is_plausible && !has_voice_on_subwoofer && (CENTRE..all.len()).any(is_used) {
        Downmix::ByLayout
    } else if has_front_pair && speaks_only_up_to(1) && loudest <= 1 {
        Downmix::FirstPair
    } else {
        Downmix::Mono(if spoken.is_empty() { vec![loudest] } else { spoken })
    })
}
