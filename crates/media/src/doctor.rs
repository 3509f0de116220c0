//! Whether this machine has what editing needs.

use clipwright_inference::hub::Stored;
use clipwright_messages::message;
use serde::Serialize;

use crate::ffmpeg::{Call, Feature, install_hint, require};
use crate::render::{Encoder, Fonts};
use crate::requirements::{HDR_FILTERS, MP3_ENCODER, PICTURE_FILTERS, SOUND_FEATURES, TEXT_FILTER};
use crate::{Error, Job, MediaEngine, Result};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub subject: String,
    pub health: Health,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// Most edits work in spite of this finding.
    Warning,
    Missing,
}

impl Finding {
    pub fn of_model(name: &str, stored: Stored) -> Self {
        let (health, detail) = match stored {
            Stored::Whole(path) => (Health::Ok, path.display().to_string()),
            Stored::Absent => (Health::Warning, "will be downloaded on first use".to_owned()),
            Stored::Damaged(path) => (
                Health::Warning,
                format!("{} is cut short or damaged; it will be replaced on next use", path.display()),
            ),
            Stored::Unusable(why) => (Health::Missing, why),
        };
        Self { subject: name.to_owned(), health, detail }
    }
}

impl MediaEngine {
    pub fn diagnose(&self) -> Vec<Finding> {
        let finding = |subject: &str, otherwise: Health, found: Result<String>| Finding {
            subject: subject.to_owned(),
            health: if found.is_ok() { Health::Ok } else { otherwise },
            detail: found.unwrap_or_else(|error| error.to_string()),
        };
        let fonts = |text: &str| Fonts::covering(text).map(|fonts| fonts.families().join(", "));
        let mut findings = vec![
            finding("ffmpeg", Health::Missing, Call::ffmpeg().and_then(version)),
            finding("ffprobe", Health::Missing, Call::ffprobe().and_then(version)),
        ];
        if findings[0].health == Health::Ok {
            let filters = [&PICTURE_FILTERS[..], &[TEXT_FILTER]].concat();
            findings.push(finding("encoders", Health::Missing, listed(&[Encoder::X264.feature()])));
            findings.push(finding("filters", Health::Missing, listed(&filters)));
            findings.push(finding("sound", Health::Missing, listed(&SOUND_FEATURES)));
            findings.push(finding("HDR filters", Health::Warning, listed(&HDR_FILTERS)));
            findings.push(finding("MP3 encoder", Health::Warning, listed(&[MP3_ENCODER])));
            if self.encoder != Encoder::X264 {
                let tried = self.encoder.check(&Job::unwatched()).map(|()| "encodes 1080p".to_owned());
                findings.push(finding(&self.encoder.name(), Health::Missing, tried));
            }
        }
        findings.push(finding("Latin font", Health::Missing, fonts("Subtitles")));
        findings.push(finding("Chinese font", Health::Warning, fonts("简体字幕")));
        let models = [self.speech_models(), self.sight_models()].concat();
        findings.extend(models.into_iter().map(|(name, stored)| Finding::of_model(&name, stored)));
        findings.extend(self.try_gpu().map(|tried| finding("Whisper's GPU", Health::Warning, tried)));
        findings.extend(
            clipwright_sandbox::protections().into_iter().chain([clipwright_sandbox::container_protection()]).map(
                |protection| Finding {
                    subject: format!("sandbox: {}", protection.name),
                    health: if protection.in_force { Health::Ok } else { Health::Warning },
                    detail: protection.detail,
                },
            ),
        );
        findings
    }
}

fn version(call: Call) -> Result<String> {
    let banner = call.args(["-version"]).text(&Job::unwatched())?;
    let version = banner.split_whitespace().nth(2).unwrap_or_default();
    let mut numbers = version.trim_start_matches('n').split(['.', '-']).map(str::parse::<u32>);
    match (numbers.next(), numbers.next()) {
        (Some(Ok(major)), Some(Ok(minor))) if (major, minor) < (5, 1) => {
            Err(Error::Unavailable(message!("media.ffmpeg.too_old", version, install = install_hint())))
        }
        _ => Ok(version.to_owned()),
    }
}

fn listed(wanted: &[Feature]) -> Result<String> {
    require(wanted, &Job::unwatched())?;
    Ok(wanted.iter().map(Feature::name).collect::<Vec<_>>().join(", "))
}
