//! What a render needs of FFmpeg. Builds differ, and a user should learn that before minutes of analysis.

use clipwright_timeline::Sequence;

use crate::ffmpeg::Feature::{self, Encoder, Filter};
use crate::ffmpeg::{missing_from, require};
use crate::render::{self, Container, ExportTarget};
use crate::{Job, MediaEngine, Result};

pub(crate) const PICTURE_FILTERS: [Feature; 8] = [
    Filter("bwdif"),
    Filter("crop"),
    Filter("fps"),
    Filter("overlay"),
    Filter("pad"),
    Filter("scale"),
    Filter("setparams"),
    Filter("showinfo"),
];
pub(crate) const SOUND_FEATURES: [Feature; 3] = [Encoder("aac"), Filter("alimiter"), Filter("aresample")];
pub(crate) const TEXT_FILTER: Feature = Filter("ass");
pub(crate) const HDR_FILTERS: [Feature; 2] = [Filter("tonemap"), Filter("zscale")];
pub(crate) const MP3_ENCODER: Feature = Encoder("libmp3lame");

impl MediaEngine {
    /// Fails if this machine could not render the footage that the sequence shows to `target`, however it is cut.
    pub fn check_can_render(
        &self,
        sequence: &Sequence,
        target: ExportTarget,
        burns_text: bool,
        job: &Job,
    ) -> Result<()> {
        let mut wanted = Vec::new();
        if sequence.has_sound() {
            wanted.extend(SOUND_FEATURES);
        }
        if target.container == Container::Mp3 {
            wanted.push(MP3_ENCODER);
        }
        if !target.has_picture {
            return require(&wanted, job);
        }
        wanted.extend(PICTURE_FILTERS);
        if burns_text {
            wanted.push(TEXT_FILTER);
        }
        if self.encoder == render::Encoder::X264 {
            wanted.push(self.encoder.feature());
        }
        if !missing_from(&HDR_FILTERS, job)?.is_empty() && self.has_hdr(sequence, job)? {
            wanted.extend(HDR_FILTERS);
        }
        require(&wanted, job)?;
        self.encoder.check(job)
    }

    fn has_hdr(&self, sequence: &Sequence, job: &Job) -> Result<bool> {
        for index in sequence.shown_sources() {
            if self
                .open_source(&sequence.sources[index], job)?
                .video
                .is_some_and(|video| video.hdr_transfer().is_some())
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
