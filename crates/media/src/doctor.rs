//! Whether this machine has what editing needs.

use serde::Serialize;

use crate::ffmpeg::Call;
use crate::render::{Encoder, Fonts};
use crate::{Error, Job, Result, Studio};

const FILTERS: [&str; 10] =
    ["alimiter", "amix", "aresample", "ass", "bwdif", "fps", "pad", "scale", "setparams", "showinfo"];
const HDR_FILTERS: [&str; 2] = ["tonemap", "zscale"];
const ENCODERS: [&str; 2] = ["libx264", "aac"];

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
    /// Most edits work all the same.
    Warning,
    Missing,
}

impl Studio {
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
            findings.push(finding("encoders", Health::Missing, listed("-encoders", &ENCODERS)));
            findings.push(finding("filters", Health::Missing, listed("-filters", &FILTERS)));
            findings.push(finding("HDR filters", Health::Warning, listed("-filters", &HDR_FILTERS)));
            if self.encoder != Encoder::X264 {
                let tried = self.encoder.probe(1920, 1080, &Job::unwatched());
                findings.push(finding(&self.encoder.name(), Health::Missing, tried.map(|()| "encodes 1080p".into())));
            }
        }
        findings.push(finding("Latin font", Health::Missing, fonts("Subtitles")));
        findings.push(finding("Chinese font", Health::Warning, fonts("简体字幕")));
        for (name, path) in self.speech_models() {
            let absent = || Error::Unavailable("will be downloaded on first use".to_owned());
            findings.push(finding(
                &name,
                Health::Warning,
                path.map(|path| path.display().to_string()).ok_or_else(absent),
            ));
        }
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
            Err(Error::Unavailable(format!("version {version} is too old; install FFmpeg 5.1 or later")))
        }
        _ => Ok(version.to_owned()),
    }
}

fn listed(option: &str, wanted: &[&str]) -> Result<String> {
    let listing = Call::ffmpeg()?.args([option]).text(&Job::unwatched())?;
    let is_listed = |name: &str| listing.lines().any(|line| line.split_whitespace().nth(1) == Some(name));
    let missing: Vec<_> = wanted.iter().copied().filter(|name| !is_listed(name)).collect();
    if missing.is_empty() {
        return Ok(wanted.join(", "));
    }
    Err(Error::Unavailable(format!("FFmpeg lacks {}; install a full build of it", missing.join(", "))))
}
