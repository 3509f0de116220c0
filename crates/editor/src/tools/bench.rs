//! What every video tool works with: the engine, the files that it may read, and the timeline so far.

mod preflight;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use clipwright_harness::{ErrorKind, Output, Progress, ToolContext, ToolError, digest_of};
use clipwright_media::footage::{FileOrder, Gathered, common_format};
use clipwright_media::{Error, Input, Job, Media, MediaEngine};
use clipwright_memory::Embedder;
use clipwright_messages::message;
use clipwright_timeline::{Kind, Operation, Source, Timeline};
use serde::Deserialize;

use super::queue::HEAVY_WORK;
use crate::job::Options;
use crate::output::Destination;

pub(super) type Result<T, E = Fault> = std::result::Result<T, E>;

/// Lets `?` take the errors of both halves.
#[derive(Debug)]
pub(super) struct Fault(ToolError);

pub(super) struct Bench {
    pub(super) engine: Arc<MediaEngine>,
    pub(super) embedder: Arc<dyn Embedder>,
    pub(super) context: ToolContext,
    pub(super) job: Job,
}

/// A timeline, and the operations that this call has made on it.
pub(super) struct Edit {
    pub(super) timeline: Timeline,
    operations: Vec<Operation>,
}

/// Other trades' tools may have left operations of their own among these.
pub(crate) fn timeline_after(operations: &[serde_json::Value]) -> Option<Timeline> {
    Timeline::after(operations.iter().filter_map(|operation| Operation::deserialize(operation).ok()))
}

impl Bench {
    pub(super) fn new(engine: Arc<MediaEngine>, embedder: Arc<dyn Embedder>, context: ToolContext) -> Self {
        let (watched, watcher) = (context.clone(), context.clone());
        let job = Job::new(
            move || watched.is_cancelled(),
            move |progress| {
                watcher.report(Progress {
                    stage: &progress.stage.to_string(),
                    done: progress.done,
                    total: progress.total,
                })
            },
        );
        Self { engine, embedder, context, job }
    }

    /// The call joins the queue at its first heavy work, if it has any, and keeps its permit until it ends.
    pub(super) fn queued(self) -> Self {
        let (context, permit) = (self.context.clone(), OnceLock::new());
        let wait = move || {
            let keeps_waiting = || {
                context.report(Progress { stage: "Waiting for other work", done: 0.0, total: 1.0 });
                !context.is_cancelled()
            };
            permit.get_or_init(|| HEAVY_WORK.acquire(&context.request().user, keeps_waiting));
        };
        Self { job: self.job.queued_by(wait), ..self }
    }

    pub(super) fn input(&self, path: &Path) -> Result<Input> {
        Ok(self.engine.input(&self.file(path)?, digest_of, &self.job)?)
    }

    pub(super) fn open(&self, path: &Path) -> Result<Media> {
        Ok(self.engine.open_path(&self.file(path)?, digest_of, &self.job)?)
    }

    /// A file that is on the timeline, refused if it is no longer what was put there.
    pub(super) fn reopen(&self, path: &Path, digest: &str) -> Result<Media> {
        let input = self.input(path)?;
        if input.digest != digest {
            let path = path.display();
            return Err(Fault::bad_input(format!(
                "{path} has changed since it was put on the timeline; start a new edit"
            )));
        }
        Ok(self.engine.open(&input, &self.job)?)
    }

    pub(super) fn sources(&self, timeline: &Timeline) -> Result<Vec<Media>> {
        let open = |source: &Source, _: &Job| {
            self.reopen(&source.path, &source.digest)?;
            for recording in &source.synced {
                self.reopen(&recording.path, &recording.digest)?;
            }
            Ok(self.engine.open_source(source, &self.job)?)
        };
        self.job.each(message!("stage.opening"), &timeline.sources, open)
    }

    /// The session's timeline, if it has one.
    pub(super) fn timeline(&self) -> Option<Timeline> {
        timeline_after(self.context.operations())
    }

    /// A new timeline of `video` if there is one, else the session's.
    pub(super) fn edit(&self, video: Option<PathBuf>) -> Result<Edit> {
        if let Some(video) = video {
            return self.edit_anew(&[video]);
        }
        let timeline =
            self.timeline().ok_or_else(|| Fault::bad_input("the session has no timeline yet; give video_path"))?;
        Ok(Edit { timeline, operations: Vec::new() })
    }

    /// A new timeline of these videos, photos and recordings, or of the footage in these folders, in this order.
    pub(super) fn edit_anew(&self, paths: &[PathBuf]) -> Result<Edit> {
        Edit::of(&self.gather(paths, FileOrder::Given)?.media)
    }

    pub(super) fn gather(&self, paths: &[PathBuf], file_order: FileOrder) -> Result<Gathered> {
        let paths: Vec<_> = paths.iter().map(|path| self.context.readable(path)).collect::<Result<_, _>>()?;
        Ok(self.engine.gather(&paths, file_order, digest_of, &self.job)?)
    }

    /// Where the request sends its output. What is made on a branch is a preview, and stays in the session's folder.
    pub(super) fn destination(&self) -> Option<Destination> {
        let asked = Options::of(self.context.request()).destination?;
        let Some(branch) = self.context.branch() else { return Some(asked) };
        let video = self.context.folder().join("previews").join(branch).join(asked.video.file_name()?);
        Some(Destination { video, overwrite: true, ..asked })
    }

    fn file(&self, path: &Path) -> Result<PathBuf> {
        self.job.check_cancelled()?;
        let path = self.context.readable(path)?;
        if path.is_dir() {
            return Err(Fault::bad_input(format!("{} is a folder; name a file", path.display())));
        }
        Ok(path)
    }
}

impl Edit {
    pub(super) fn of(media: &[Media]) -> Result<Self> {
        if media.is_empty() {
            return Err(Fault::bad_input("name at least one video"));
        }
        let format = common_format(media);
        let sources: Vec<_> = media.iter().map(|media| media.as_source(format.rate)).collect();
        Ok(Self {
            timeline: Timeline::of(format, sources.clone()),
            operations: vec![Operation::Open { format, sources }],
        })
    }

    /// Among videos, a recording with no picture would play over a blank frame. Only after aligning is it known to be
    /// no video's sound.
    pub(super) fn check_no_stray_sound(&self) -> Result<()> {
        let (sounds, pictures): (Vec<_>, Vec<_>) =
            self.timeline.sources.iter().partition(|source| source.kind == Kind::Sound);
        sounds.first().filter(|_| !pictures.is_empty()).map_or(Ok(()), |stray| {
            Err(Fault::bad_input(format!(
                "{} has no picture and was not recorded with the video; ask for music to use it as that, or to join the files",
                stray.path.display()
            )))
        })
    }

    pub(super) fn apply(&mut self, operation: Operation) {
        self.timeline.apply(operation.clone());
        self.operations.push(operation);
    }

    pub(super) fn output<Data>(&self, content: String, data: Data) -> Result<Output<Data>> {
        let operations = self.operations.iter().map(serde_json::to_value).collect::<Result<_, _>>();
        Ok(Output { operations: operations.map_err(ToolError::failed)?, ..Output::new(content, data) })
    }
}

impl Fault {
    pub(super) fn bad_input(message: impl Into<String>) -> Self {
        Self(ToolError::bad_input(message))
    }
}

impl From<ToolError> for Fault {
    fn from(error: ToolError) -> Self {
        Self(error)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::BadInput(_) => ErrorKind::BadInput,
            Error::Unavailable(_) => ErrorKind::Unavailable,
            Error::Failed(_) | Error::Cancelled => ErrorKind::Failed,
        };
        Self(ToolError::new(kind, error.to_string()))
    }
}

impl From<Fault> for ToolError {
    fn from(Fault(error): Fault) -> Self {
        error
    }
}
