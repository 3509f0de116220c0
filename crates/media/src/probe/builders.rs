//! Describes a file without reading it, for an [`Analyzer`](crate::Analyzer) that gives canned results.

use clipwright_timeline::Format;

use super::{Downmix, Input, Media, Role, SoundTrack, VideoTrack};

impl Media {
    /// A progressive BT.709 video of `duration` seconds, with no sound track.
    pub fn of_video(input: Input, duration: f64, Format { width, height, rate }: Format) -> Self {
        let video = VideoTrack {
            index: 0,
            width,
            height,
            rate,
            end: duration,
            interlaced: false,
            has_alpha: false,
            decoder: None,
            transfer: None,
            matrix: Some("bt709".to_owned()),
        };
        Self { input, duration, video: Some(video), ..Self::default() }
    }

    /// A sound file of `duration` seconds, with one stereo track.
    pub fn of_sound(input: Input, duration: f64) -> Self {
        Self { input, duration, ..Self::default() }.with_sound_track(2)
    }

    /// Adds a sound track as the file's next stream.
    #[must_use]
    pub fn with_sound_track(mut self, channels: u32) -> Self {
        let index = u32::from(self.video.is_some()) + self.sounds.len() as u32;
        self.sounds.push(SoundTrack {
            index,
            channels,
            role: Role::Main,
            layout: None,
            may_be_discrete: false,
            downmix: Downmix::ByLayout,
        });
        self
    }
}
