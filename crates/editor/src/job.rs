//! Makes a harness request from what a user named, refusing at once what could only fail later.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clipwright_harness::{Attachment, Error, Request, Result, SessionId, ToolCall};
use clipwright_media::export::{Destination, Remedy};
use clipwright_media::render::Container;
use clipwright_media::{check_limits, check_sizes};
use clipwright_messages::{Language, Message, message};
use clipwright_timeline::TimelineFormat;
use clipwright_timeline::exchange::Imported;
use clipwright_timeline::subtitles::FileFormat;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::inputs::FileKinds;
use crate::language::language_of_text;

const LONGEST_REQUEST_CHARACTERS: usize = 20_000;

/// The files of one request. Relative paths start from `folder`.
#[derive(Debug, Clone, Default)]
pub struct Job {
    /// Absolute.
    pub folder: PathBuf,
    /// Recordings, photos and folders of them, and any subtitles, transcript, glossary, LUT, logo or timeline.
    pub footage: Vec<PathBuf>,
    /// A track, or a folder of tracks to choose from.
    pub music: Option<PathBuf>,
    /// A file or a folder. Without one, the video gets a new name under `output`.
    pub output: Option<PathBuf>,
    pub overwrite: bool,
    pub within: Within,
}

/// Which files may be named, by the user or by a call or a timeline of theirs. By default all.
#[derive(Clone, Default)]
pub struct Within(Option<Arc<Check>>);

type Check = dyn Fn(&Path) -> Result<()> + Send + Sync;

/// What stands in [`Request::options`]. All paths are absolute.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Options {
    pub(crate) footage: Vec<PathBuf>,
    /// Those of `footage` whose names do not tell what they are.
    pub(crate) kinds: FileKinds,
    pub(crate) music: Option<PathBuf>,
    pub(crate) destination: Option<Destination>,
}

impl Within {
    pub fn new(check: impl Fn(&Path) -> Result<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(check)))
    }

    fn check(&self, path: &Path) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |check| check(path))
    }
}

impl std::fmt::Debug for Within {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(if self.0.is_some() { "some files" } else { "all files" })
    }
}

impl Job {
    /// The files that a request was made from.
    pub fn of(request: &Request) -> Self {
        let Options { footage, music, .. } = Options::of(request);
        Self { folder: request.folder.clone(), footage, music, ..Self::default() }
    }

    /// Reads the files whole, to hash them.
    pub fn request(&self, text: &str) -> Result<Request> {
        let is_there = |path: &Path| self.folder.join(path).exists();
        if self.within.0.is_none()
            && self.folder.join(text).is_file()
            && !self.footage.iter().all(|path| is_there(path))
        {
            return Err(refusal(&message!("request.is_file", text), Language::of_locale()));
        }
        self.assemble(within_limit(text)?, &self.footage, Remedy::RenameOrOverwrite, language_of_text(text))
    }

    /// The same for a user who has no way to ask that a file be replaced.
    pub fn request_replacing_nothing(self, text: &str) -> Result<Request> {
        let job = Self { overwrite: false, ..self };
        job.assemble(within_limit(text)?, &job.footage, Remedy::Rename, language_of_text(text))
    }

    /// A request that runs one tool. Whatever file its arguments name, the user has named.
    pub fn call(&self, call: ToolCall) -> Result<Request> {
        let output = call.args["output_path"].as_str().map(PathBuf::from).or(self.output.clone());
        let job = Self { output, overwrite: self.overwrite || call.args["overwrite"] == true, ..self.clone() };
        let arguments = call.args.as_object().into_iter().flatten();
        let is_input = |name: &str| name != "output_path" && (name == "library" || name.contains("_path"));
        let inputs = arguments.filter(|(name, _)| is_input(name));
        let paths = inputs.flat_map(|(_, value)| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        let replacements = call.args["changes"].as_array().into_iter().flatten().map(|change| &change["file"]);
        let replacements =
            replacements.filter(|file| file.as_str().is_some_and(|file| self.folder.join(file).exists()));
        let paths: Vec<_> = paths.chain(replacements).filter_map(Value::as_str).map(PathBuf::from).collect();
        let request = job.assemble(
            &format!("{} {}", call.tool, call.args),
            &paths,
            Remedy::RenameOrOverwrite,
            Language::of_locale(),
        )?;
        Ok(Request { call: Some(call), ..request })
    }

    fn assemble(&self, text: &str, inputs: &[PathBuf], remedy: Remedy, language: Language) -> Result<Request> {
        let refuse = |why: Message| refusal(&why, language);
        inputs.iter().chain(&self.music).try_for_each(|path| self.within.check(&self.folder.join(path)))?;
        let mut files = attach(inputs.iter().map(|path| self.folder.join(path)).collect(), language)?;
        let footage: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
        for timeline in footage.iter().filter(|path| TimelineFormat::of(path) == Some(TimelineFormat::Otio)) {
            files.extend(media_of(timeline, &self.within, language)?);
        }
        let music = self.music.as_ref().map(|path| attachment(&self.folder.join(path), language)).transpose()?;
        files.extend(music.clone());
        let destination = self.destination(inputs.first()).map_err(refuse)?;
        let sources: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
        for path in [destination.video.clone(), destination.beside("otio")] {
            destination.check_free(&path, &sources, remedy).map_err(refuse)?;
        }
        let kinds = FileKinds::of(&footage);
        let options = Options { footage, kinds, music: music.map(|music| music.path), destination: Some(destination) };
        Ok(Request {
            text: text.to_owned(),
            files,
            folder: self.folder.clone(),
            options: serde_json::to_value(options)?,
            ..Request::default()
        })
    }

    fn destination(&self, first_input: Option<&PathBuf>) -> Result<Destination, Message> {
        let named = self.output.as_deref().unwrap_or(Path::new("output/"));
        let path = self.folder.join(named);
        if path.is_dir() || named.to_string_lossy().ends_with(std::path::is_separator) {
            return Ok(Destination::in_folder(
                &path,
                first_input.map(PathBuf::as_path),
                SessionId::random(),
                self.overwrite,
            ));
        }
        let is_text = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
        if Container::of(&path).is_some()
            || TimelineFormat::of(&path).is_some()
            || FileFormat::of(&path).is_some()
            || is_text
        {
            return Ok(Destination { video: path, is_named: true, overwrite: self.overwrite });
        }
        let known = Container::ALL.map(Container::extension).join(", .");
        Err(message!("output.unknown_kind", path = named, known))
    }
}

fn refusal(why: &Message, language: Language) -> Error {
    Error::BadInput(why.in_language(language))
}

fn within_limit(text: &str) -> Result<&str> {
    if text.chars().count() > LONGEST_REQUEST_CHARACTERS {
        return Err(refusal(&message!("request.too_long", most = LONGEST_REQUEST_CHARACTERS), language_of_text(text)));
    }
    Ok(text)
}

/// Naming a timeline names the files that it is made of. Those that are missing are told when it is opened.
fn media_of(path: &Path, within: &Within, language: Language) -> Result<Vec<Attachment>> {
    let text = clipwright_media::read_text(path).map_err(|error| refusal(&error.message(), language))?;
    let imported = Imported::read(&text).map_err(|why| refusal(&message!("file.refused", path, why), language))?;
    let (targets, folder) = (imported.targets(), path.parent().unwrap_or(path));
    let found = targets.iter().filter_map(|target| {
        Imported::places(target, folder).into_iter().find(|place| within.check(place).is_ok() && place.is_file())
    });
    attach(found.collect(), language)
}

/// What is past a limit is refused before anything is hashed.
fn attach(paths: Vec<PathBuf>, language: Language) -> Result<Vec<Attachment>> {
    let is_file = |path: &&PathBuf| path.is_file();
    let within_limits = check_sizes(&paths).and_then(|()| {
        paths.iter().filter(is_file).try_for_each(|path| check_limits(path, &clipwright_media::Job::unwatched()))
    });
    if let Err(clipwright_media::Error::BadInput(why)) = within_limits {
        return Err(refusal(&why, language));
    }
    paths.iter().map(|path| attachment(path, language)).collect()
}

fn attachment(path: &Path, language: Language) -> Result<Attachment> {
    if path.try_exists().is_ok_and(|exists| !exists) {
        Err(refusal(&message!("file.missing", path), language))
    } else {
        Attachment::new(path)
    }
}

impl Options {
    /// A request that no [`Job`] made has its files as footage, and nowhere to export to.
    pub(crate) fn of(request: &Request) -> Self {
        let footage = || request.files.iter().map(|file| file.path.clone()).collect();
        Self::deserialize(&request.options).unwrap_or_else(|_| Self { footage: footage(), ..Self::default() })
    }
}
