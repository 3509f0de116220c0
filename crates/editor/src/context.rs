//! What every command works with: the media engine, the files that it may read, and the session's revisions.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use clipwright_harness::{ErrorKind, Progress, ToolContext, ToolError, digest_of};
use clipwright_media::evidence::is_all_of;
use clipwright_media::export::{Destination, Publisher};
use clipwright_media::footage::{FileOrder, OpenedFootage};
use clipwright_media::speech::AsrQuality;
use clipwright_media::{Analyzer, Error, HEAVY_WORK, Input, Job, Media, MediaEngine};
use clipwright_memory::{Embedder, EmbeddingParams};
use clipwright_messages::{Language, Message, message};
use clipwright_timeline::exchange::{Details, FileDetails};
use clipwright_timeline::talk::Heading;
use clipwright_timeline::{EditLog, Phrase, Sequence, Source, Span, file_name};
use serde::Deserialize;

use crate::EditRequest;
use crate::job::Options;
use crate::language::language_of;

pub(crate) type Result<T, E = CommandError> = std::result::Result<T, E>;

/// Why a command failed. A bare message is about the user's input.
#[derive(Debug)]
pub(crate) struct CommandError {
    pub(crate) kind: ErrorKind,
    pub(crate) message: Message,
}

/// What the tools of one agent share.
#[derive(Clone)]
pub struct Services {
    pub engine: Arc<MediaEngine>,
    /// The engine, but in tests.
    pub analyzer: Arc<dyn Analyzer>,
    /// It finds topics, and where they change.
    pub embedder: Arc<dyn Embedder>,
}

pub(crate) struct Context {
    pub(crate) engine: Arc<MediaEngine>,
    pub(crate) analyzer: Arc<dyn Analyzer>,
    pub(crate) embedder: Arc<dyn Embedder>,
    pub(crate) call: ToolContext,
    pub(crate) job: Job,
    /// What the template made of the request, if it serves this turn.
    pub(crate) planned: Option<EditRequest>,
    pub(crate) language: Language,
    /// By their text, so that each of several topics does not embed them again.
    pub(crate) sentence_vectors: Mutex<HashMap<String, Vec<f32>>>,
}

impl Services {
    pub fn new(engine: MediaEngine, embedder: Arc<dyn Embedder>) -> Self {
        let engine = Arc::new(engine);
        Self { analyzer: engine.clone(), engine, embedder }
    }
}

/// The sentence model that the classifiers of requests were fitted to, whichever one the user has named for searching.
pub fn request_model() -> Arc<dyn Embedder> {
    EmbeddingParams::default().build(Path::new("")).expect("the default needs no params")
}

/// It reports to the call's watchers, and ends when the call is cancelled.
pub(crate) fn job_of(call: &ToolContext, language: Language) -> Job {
    let (watched, watcher) = (call.clone(), call.clone());
    Job::new(
        move || watched.is_cancelled(),
        move |it| watcher.report(Progress { stage: &it.stage.in_language(language), done: it.done, total: it.total }),
    )
}

impl Context {
    /// The call joins the queue at its first heavy work, if it has any, and keeps its permit until it ends.
    pub(crate) fn new(Services { engine, analyzer, embedder }: Services, call: ToolContext) -> Self {
        let planned = call.brief().and_then(|brief| EditRequest::deserialize(brief).ok());
        let language = planned.as_ref().map_or_else(|| language_of(call.request()), |planned| planned.language);
        let (waiter, permit) = (call.clone(), OnceLock::new());
        let wait = move || {
            let keeps_waiting = || {
                waiter.report(Progress {
                    stage: &message!("stage.waiting").in_language(language),
                    done: 0.0,
                    total: 1.0,
                });
                !waiter.is_cancelled()
            };
            permit.get_or_init(|| HEAVY_WORK.acquire(&waiter.request().user, keeps_waiting));
        };
        let job = job_of(&call, language);
        Self {
            engine,
            analyzer,
            embedder,
            call,
            job: job.queued_by(wait),
            planned,
            language,
            sentence_vectors: Mutex::default(),
        }
    }

    pub(crate) fn log(&self) -> EditLog<'_> {
        EditLog::new(self.call.operations(), self.call.turn_ends())
    }

    /// With links resolved, if it is something that the user named or lies in the session's folder.
    pub(crate) fn readable(&self, path: &Path) -> Result<PathBuf> {
        self.call.readable(path).map_err(|refusal| {
            let message = match self.call.request().folder.join(path).canonicalize() {
                Ok(_) => message!("file.not_given", path),
                Err(why) => message!("file.cannot_open", path, why = why.to_string()),
            };
            CommandError { kind: refusal.kind, message }
        })
    }

    /// A path that may be read stands for itself. Any other may be the name of a file that was given, or is in use.
    pub(crate) fn find_file(&self, name: &Path, sources: &[Source]) -> Result<PathBuf> {
        let given = self.call.attachments().iter().map(|file| &file.path);
        let known = given.chain(sources.iter().map(|source| &source.path));
        let named: BTreeSet<_> = known.filter(|path| is_called(path, name)).collect();
        match (self.readable(name), Vec::from_iter(named).as_slice()) {
            (Err(_), [only]) => Ok((*only).clone()),
            (Err(_), [_, _, ..]) => Err(message!("file.ambiguous", name).into()),
            (found, _) => found,
        }
    }

    pub(crate) fn input(&self, path: &Path) -> Result<Input> {
        Ok(self.analyzer.input(&self.file(path)?, digest_of, &self.job)?)
    }

    pub(crate) fn open(&self, path: &Path) -> Result<Media> {
        Ok(self.analyzer.open_path(&self.file(path)?, digest_of, &self.job)?)
    }

    /// A file that is on the timeline, refused if it is no longer what was put there.
    pub(crate) fn reopen(&self, path: &Path, digest: &str) -> Result<Media> {
        if !path.exists() {
            return Err(message!("source.missing", path, name = file_name(path)).into());
        }
        let input = self.input(path)?;
        if input.digest != digest {
            return Err(message!("source.changed", path, name = file_name(path)).into());
        }
        Ok(self.analyzer.open(&input, &self.job)?)
    }

    /// One for each source. Those that the sequence does not use are left blank, so one of them may have gone.
    pub(crate) fn sources(&self, sequence: &Sequence) -> Result<Vec<Media>> {
        let open = |(source, used): &(&Source, Vec<Span>), _: &Job| {
            if used.is_empty() {
                return Ok(Media::default());
            }
            self.reopen(&source.path, &source.digest)?;
            source.synced.iter().try_for_each(|it| self.reopen(&it.path, &it.digest).map(drop))?;
            Ok(self.analyzer.open_source(source, &self.job)?)
        };
        let sources: Vec<_> = sequence.sources.iter().zip(sequence.heard()).collect();
        self.job.each(message!("stage.opening"), &sources, open)
    }

    /// These videos, photos and recordings, and the footage in these folders.
    pub(crate) fn gather(&self, paths: &[PathBuf], order: FileOrder) -> Result<OpenedFootage> {
        let paths: Vec<_> = paths.iter().map(|path| self.readable(path)).collect::<Result<_>>()?;
        Ok(self.analyzer.gather(&paths, order, digest_of, &self.job)?)
    }

    /// What is said in the parts of each source that the sequence uses, with words that can be cut between.
    pub(crate) fn speech(&self, sequence: &Sequence, quality: AsrQuality) -> Result<Vec<Vec<Phrase>>> {
        self.speech_in(&self.sources(sequence)?, &sequence.heard(), quality)
    }

    pub(crate) fn speech_in(
        &self,
        all: &[Media],
        parts: &[Vec<Span>],
        quality: AsrQuality,
    ) -> Result<Vec<Vec<Phrase>>> {
        let transcribe = |(media, parts): (&Media, &Vec<Span>)| {
            let parts = match parts[..] {
                [] => return Ok(Vec::new()),
                _ if is_all_of(media, parts) => vec![Span::new(0.0, media.duration)],
                _ => parts.iter().copied().map(Heading::rounded).collect(),
            };
            Ok(self.analyzer.transcribe_for_cutting(media, &parts, quality, &self.job)?)
        };
        all.iter().zip(parts).map(transcribe).collect()
    }

    /// Where the request sends its output. What is made on a branch is a preview, and stays in the session's folder.
    pub(crate) fn destination(&self) -> Result<Destination> {
        let asked = Options::of(self.call.request()).destination.ok_or_else(|| message!("output.nowhere"))?;
        let Some(branch) = self.call.branch() else { return Ok(asked) };
        let video = self.call.folder().join("previews").join(branch).join(file_name(&asked.video));
        Ok(Destination { video, overwrite: true, ..asked })
    }

    /// `receipt` names the file in the session's folder in which it notes what it has published.
    pub(crate) fn publisher(&self, destination: Destination, receipt: &str) -> Publisher {
        let sources = self.call.attachments().iter().map(|file| file.path.clone()).collect();
        Publisher { destination, sources, receipt: self.call.folder().join(receipt), digest: digest_of }
    }

    /// Of the sequence's opened `sources`, the recordings synced to them and its music. Which channels are heard takes
    /// listening, and only Premiere XML asks.
    pub(crate) fn details(&self, sequence: &Sequence, sources: &[Media], for_premiere: bool) -> Result<Details> {
        let synced = sequence
            .shown_sources()
            .into_iter()
            .flat_map(|it| &sequence.sources[it].synced)
            .map(|it| (&it.path, &it.digest));
        let others = synced.chain(sequence.music().map(|music| (&music.path, &music.digest)));
        let others: Vec<_> = others.map(|(path, digest)| self.reopen(path, digest)).collect::<Result<_>>()?;
        let of_file = |media: &Media| {
            let details = FileDetails {
                timecode: media.timecode,
                channels: media.sounds.iter().map(|track| track.channels as usize).sum(),
                heard_channels: if for_premiere { self.analyzer.heard_channels(media, &self.job)? } else { Vec::new() },
            };
            Ok((media.input.digest.clone(), details))
        };
        others.iter().chain(sources).filter(|media| !media.input.digest.is_empty()).map(of_file).collect()
    }

    fn file(&self, path: &Path) -> Result<PathBuf> {
        self.job.check_cancelled()?;
        let path = self.readable(path)?;
        if path.is_dir() { Err(message!("file.is_folder", path = &path).into()) } else { Ok(path) }
    }
}

/// Whether the user means this file by `name`.
pub(crate) fn is_called(path: &Path, name: &Path) -> bool {
    !name.as_os_str().is_empty() && path.ends_with(name)
        || file_name(path).to_lowercase() == name.to_string_lossy().to_lowercase()
}

impl From<Message> for CommandError {
    fn from(message: Message) -> Self {
        Self { kind: ErrorKind::BadInput, message }
    }
}

impl From<ToolError> for CommandError {
    fn from(error: ToolError) -> Self {
        Self { kind: error.kind, message: Message::verbatim(error.message) }
    }
}

impl From<Error> for CommandError {
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::BadInput(_) => ErrorKind::BadInput,
            Error::Unavailable(_) => ErrorKind::Unavailable,
            Error::Failed(_) | Error::Cancelled => ErrorKind::Failed,
        };
        Self { kind, message: error.message() }
    }
}
