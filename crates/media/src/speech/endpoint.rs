//! Speech recognition by a server with OpenAI's `audio/transcriptions`.
//!
//! It is sent the windows that a local model would hear: only voice, and under 1 MB each.

mod answer;

use std::fmt::Debug;
use std::io::Cursor;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use clipwright_messages::{Message, message};
use clipwright_timeline::Phrase;
use serde_json::Value;
use ureq::unversioned::multipart::{Form, Part};

use self::answer::Answer;
use super::transcription::{Transcription, shared};
use super::utterances::{self, Utterance};
use super::window;
use crate::cache::Cache;
use crate::{Error, Job, Result};
use clipwright_inference::whisper::RATE;

const TRIES: u32 = 5;
const TICK: Duration = Duration::from_millis(100);
/// The wait doubles with each try, unless the server names a time.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(90);
const LONGEST_CALL: Duration = Duration::from_secs(300);
/// The most characters of a server's error that a message quotes.
const LONGEST_QUOTE: usize = 300;

#[derive(Debug, Clone)]
pub struct Endpoint {
    /// The endpoint's whole URL, which holds no secret.
    pub url: String,
    pub model: String,
    /// A loopback server is called without a proxy.
    pub is_loopback: bool,
    pub credentials: Option<Arc<dyn Credentials>>,
}

/// The key is read for each call, and not kept.
pub trait Credentials: Debug + Send + Sync {
    /// The error names the remedy.
    fn key(&self) -> Result<Option<String>, String>;
    /// Redacts the key in `message`, since servers echo a wrong key.
    fn hide_in(&self, message: &str) -> String;
}

struct Reply {
    status: u16,
    wait: Option<Duration>,
    body: String,
}

impl Endpoint {
    /// Each answer is cached, so a run that was stopped pays for nothing twice.
    pub(super) fn transcribe(&self, work: Transcription<'_>, cache: &Cache) -> Result<Vec<Phrase>> {
        let (voice, language) = (work.voice(), work.media.spoken_language());
        let spans =
            work.within.iter().flat_map(|part| utterances::cut(&shared(&voice, &[*part]), &work.analysis.levels));
        let utterances: Vec<_> =
            spans.map(|span| Utterance { span, language: String::new(), is_clear: false }).collect();
        let (windows, mut reader, mut heard) =
            (window::pack(&utterances, window::FULL_CAPACITY), work.reader(), Vec::new());
        for (index, window) in windows.iter().enumerate() {
            work.report(index as f64 / windows.len() as f64);
            let file = wave(&window.samples(&mut reader, work.within)?)
                .map_err(|error| Error::Failed(message!("media.endpoint.cannot_encode", error = error.to_string())))?;
            let key = (&self.url, &self.model, blake3::hash(&file).to_string(), language);
            let mut answer: Answer = cache.get_or_compute("answer1", &key, || self.ask(&file, language, work.job))?;
            answer.language = language.map(str::to_owned).or(answer.language);
            heard.extend(window.place(answer.words(&window.voiced(&voice)), &voice));
        }
        heard.sort_by(|a, b| a.span.end.total_cmp(&b.span.end));
        Ok(work.finish(&heard, &voice))
    }

    fn ask(&self, file: &[u8], language: Option<&str>, job: &Job) -> Result<Answer> {
        let (mut granularities, mut tries): (&[&str], _) = (&["word", "segment"], 0);
        loop {
            let (problem, wait) = match self.post(file, language, granularities, job)? {
                Ok(Reply { status: 200, body, .. }) => {
                    return serde_json::from_str(&body)
                        .map_err(|_| Error::Unavailable(message!("media.endpoint.no_transcript", url = &self.url)));
                }
                Ok(Reply { status: 400 | 422, body, .. }) if granularities.len() > 1 && body.contains("granularit") => {
                    granularities = &["segment"];
                    continue;
                }
                Ok(reply) if reply.is_transient() => (self.refusal(&reply), reply.wait),
                Ok(reply) => return Err(Error::Unavailable(self.refusal(&reply))),
                Err(error) => (
                    message!("media.endpoint.no_answer", url = &self.url, error = self.quote(&error.to_string())),
                    None,
                ),
            };
            tries += 1;
            let wait = wait.unwrap_or(FIRST_WAIT * (1 << (tries - 1)));
            if tries == TRIES || wait > LONGEST_WAIT {
                return Err(Error::Unavailable(problem));
            }
            for _ in 0..wait.as_millis().div_ceil(TICK.as_millis()) {
                job.check_cancelled()?;
                thread::sleep(TICK);
            }
        }
    }

    /// A call cannot be interrupted, so it has a thread that can be abandoned.
    fn post(
        &self,
        file: &[u8],
        language: Option<&str>,
        granularities: &'static [&str],
        job: &Job,
    ) -> Result<Result<Reply, ureq::Error>> {
        job.check_cancelled()?;
        let key = self.credentials.as_ref().map(|credentials| credentials.key()).transpose();
        let key = key.map_err(|reason| Error::Unavailable(Message::verbatim(reason)))?;
        let (endpoint, file, (sender, receiver)) = (self.clone(), file.to_vec(), mpsc::channel());
        let language = language.map(str::to_owned);
        thread::spawn(move || {
            sender.send(endpoint.exchange(&file, language.as_deref(), granularities, key.flatten())).is_ok()
        });
        loop {
            match receiver.recv_timeout(TICK) {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) => job.check_cancelled()?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::Unavailable(message!("media.endpoint.not_called", url = &self.url)));
                }
            }
        }
    }

    fn exchange(
        &self,
        file: &[u8],
        language: Option<&str>,
        granularities: &[&str],
        key: Option<String>,
    ) -> Result<Reply, ureq::Error> {
        // A redirect would take the sound to a host that the user never named.
        let config = clipwright_inference::hub::client().max_redirects(0).timeout_global(Some(LONGEST_CALL));
        let agent = ureq::Agent::from(if self.is_loopback { config.proxy(None) } else { config }.build());
        let mut request = agent.post(&self.url);
        if let Some(key) = key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let form = Form::new().text("model", &self.model).text("response_format", "verbose_json");
        let form = language.into_iter().fold(form, |form, code| form.text("language", code));
        let form = granularities.iter().fold(form, |form, each| form.text("timestamp_granularities[]", each));
        let mut response =
            request.send(form.part("file", Part::bytes(file).file_name("speech.wav").mime_str("audio/wav")?))?;
        let seconds = response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
        let wait = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Ok(Reply { status: response.status().as_u16(), wait, body: response.body_mut().read_to_string()? })
    }

    fn refusal(&self, reply: &Reply) -> Message {
        let (url, answer) = (&self.url, self.quote(&reply.error_text()));
        match reply.status {
            _ if reply.is_transient() => message!("media.endpoint.busy", url, answer),
            401 | 403 => message!("media.endpoint.bad_key", url, answer),
            402 | 429 => message!("media.endpoint.no_credit", url, answer),
            300..=399 | 404 | 405 => message!("media.endpoint.not_found", url, answer),
            _ => message!("media.endpoint.refused", url, answer),
        }
    }

    /// A server's words as one short line, without the key.
    fn quote(&self, text: &str) -> String {
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let line = self.credentials.as_ref().map_or(line.clone(), |credentials| credentials.hide_in(&line));
        line.chars().filter(|letter| !letter.is_control()).take(LONGEST_QUOTE).collect()
    }
}

impl Reply {
    fn is_transient(&self) -> bool {
        matches!(self.status, 408 | 429 | 500..) && !self.body.contains("insufficient_quota")
    }

    fn error_text(&self) -> String {
        let json: Value = serde_json::from_str(&self.body).unwrap_or_default();
        let message =
            ["/error/message", "/error", "/message", "/detail"].iter().find_map(|at| json.pointer(at)?.as_str());
        format!("{}: {}", self.status, message.unwrap_or(&self.body)).trim_end_matches([':', ' ', '.']).to_owned()
    }
}

fn wave(samples: &[f32]) -> hound::Result<Vec<u8>> {
    let spec =
        hound::WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec)?;
    samples.iter().try_for_each(|sample| writer.write_sample((sample * f32::from(i16::MAX)) as i16))?;
    writer.finalize()?;
    Ok(file.into_inner())
}
