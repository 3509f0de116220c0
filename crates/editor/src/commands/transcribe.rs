//! Finds what each source says: in the subtitle file that goes with it, or by listening to what is new.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clipwright_media::Media;
use clipwright_media::speech::AsrQuality;
use clipwright_messages::{Message, message};
use clipwright_timeline::subtitles::{as_speech, pair_files, read_cues};
use clipwright_timeline::{Phrase, Source, Span, Timeline, Transcript, file_name};

use super::{Context, Result};
use crate::language::language_of_files;
use crate::reply::tenths;

/// Seconds. New footage no longer than this needs no subtitles of its own.
const NEGLIGIBLE: f64 = 0.2;

/// Makes each source's transcript cover what the timeline shows of it.
pub(super) fn cover(timeline: &mut Timeline, files: &[PathBuf], context: &Context) -> Result<()> {
    let (files, all) = (pair_files(files, timeline.sources())?, timeline.stringout());
    let (media, used) = (context.sources(&all)?, Vec::from_iter((0..files.len()).map(|source| all.used_of(source))));
    drop(all);
    let spoken = spoken_language(timeline);
    timeline.edit_sources(|sources| {
        // Files first, since they fail sooner.
        for (index, Source { path, digest, transcript, .. }) in sources.iter_mut().enumerate() {
            let file =
                files[index].map_or_else(|| file_for_the_rest(context, transcript, &used[index]), |it| Ok(Some(it)));
            if let Some(file) = file? {
                let media = if used[index].is_empty() { &context.reopen(path, digest)? } else { &media[index] };
                let (path, phrases) = import(context, spoken.as_deref(), file, media)?;
                (transcript.file, transcript.excerpt, transcript.phrases) = (Some(path), None, phrases);
            }
        }
        for (index, Source { transcript, .. }) in sources.iter_mut().enumerate() {
            if transcript.file.is_none() {
                listen(context, &media[index], &used[index], transcript)?;
            }
        }
        Ok(())
    })
}

/// The one that the user has named, if any.
pub(super) fn spoken_language(timeline: &Timeline) -> Option<String> {
    timeline.sources().iter().find_map(|source| source.language.clone())
}

/// A timeline's file has only the subtitles of its own cut. If more is `used`, the user must have named the whole.
fn file_for_the_rest<'a>(context: &'a Context, transcript: &Transcript, used: &[Span]) -> Result<Option<&'a Path>> {
    let Some((file, known)) = transcript.file.as_ref().zip(transcript.excerpt.as_ref()) else { return Ok(None) };
    if used.iter().flat_map(|used| used.without(known.clone())).all(|new| new.length() <= NEGLIGIBLE) {
        return Ok(None);
    }
    let named = context.call.attachments().iter().map(|named| named.path.as_path());
    let mut namesakes: BTreeSet<_> = named.filter(|path| path.file_name() == file.file_name()).collect();
    // Of several, only the very file will do: the others may belong to other footage.
    let found = if namesakes.len() == 1 { namesakes.pop_first() } else { namesakes.take(file.as_path()) };
    Ok(Some(found.ok_or_else(|| message!("subtitles.only_excerpt", name = file_name(file)))?))
}

/// The file's real path, and what `parse` makes of its text.
pub(super) fn read<T>(
    context: &Context,
    spoken: Option<&str>,
    path: &Path,
    parse: fn(&str) -> Result<T, Message>,
) -> Result<(PathBuf, T)> {
    let (real, unusable) = (context.readable(path)?, |why| message!("file.unusable", path, why));
    if !real.is_file() {
        return Err(unusable(message!("file.not_a_file")).into());
    }
    let parsed = parse(&read_text(context, spoken, &real)?).map_err(unusable)?;
    Ok((real, parsed))
}

/// A text file of the user's, which is likely to be in their language.
pub(super) fn read_text(context: &Context, spoken: Option<&str>, path: &Path) -> Result<String> {
    let language = language_of_files(&context.call.request().text, context.language, spoken);
    Ok(clipwright_media::read_text_in(path, language.as_deref())?)
}

fn import(context: &Context, spoken: Option<&str>, file: &Path, media: &Media) -> Result<(PathBuf, Vec<Phrase>)> {
    let (path, cues) = read(context, spoken, file, read_cues)?;
    let speech =
        as_speech(&cues, Span::new(0.0, media.duration), &context.analyzer.analyze_audio(media, &context.job)?.voice);
    if speech.is_empty() {
        let (footage, start, length) =
            (file_name(&media.input.path), tenths(cues[0].span.start), tenths(media.duration));
        return Err(message!("subtitles.misfit", file, footage, start, length).into());
    }
    Ok((path, speech))
}

/// What was heard before stands, so that its corrections and translations do.
fn listen(context: &Context, media: &Media, used: &[Span], transcript: &mut Transcript) -> Result<()> {
    if media.sounds.is_empty() || used.is_empty() {
        return Ok(());
    }
    let parts = transcript.parts_to_hear(used, &context.analyzer.analyze_audio(media, &context.job)?.voice);
    if !parts.is_empty() {
        transcript.add_heard(&parts, context.analyzer.transcribe(media, &parts, AsrQuality::Fine, &context.job)?);
    }
    Ok(())
}
