//! Finds what each source says: in the subtitle file that goes with it, or by listening to what is new.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clipwright_media::Media;
use clipwright_media::speech::AsrQuality;
use clipwright_timeline::subtitles::{Captions, Origin, as_speech, read_cues};
use clipwright_timeline::{Kind, Phrase, Source, Span, Timeline};

use super::bench::Fault;
use super::{Bench, Result};
use crate::text;

/// Seconds. A phrase that ends this near to new footage may go on in it.
const TOUCHING: f64 = 0.2;

pub(super) fn update(bench: &Bench, timeline: &Timeline, files: &[PathBuf], captions: &mut Captions) -> Result<()> {
    let (files, media) = (pair(files, &timeline.sources).map_err(Fault::bad_input)?, bench.sources(timeline)?);
    captions.speech.resize(media.len(), Vec::new());
    captions.origins.resize(media.len(), Origin::default());
    // Files first, since they fail sooner.
    for (index, source) in timeline.sources.iter().enumerate() {
        let (origin, speech) = (&mut captions.origins[index], &mut captions.speech[index]);
        let Source { tracks, synced, language, .. } = &origin.source;
        let sounds_the_same = (tracks, synced, language) == (&source.tracks, &source.synced, &source.language);
        if origin.source.digest != source.digest || origin.file.is_none() && !sounds_the_same {
            (*origin, *speech) = (Origin { source: source.clone(), ..Origin::default() }, Vec::new());
        }
        let file = match files[index] {
            None => file_for_the_rest(bench, origin, &timeline.used_of(index))?,
            given => given,
        };
        if let Some(file) = file {
            let (path, phrases) = import(bench, timeline, file, &media[index])?;
            (origin.file, origin.excerpt, *speech) = (Some(path), None, phrases);
        }
    }
    for (index, (origin, speech)) in captions.origins.iter_mut().zip(&mut captions.speech).enumerate() {
        if origin.file.is_none() {
            listen(bench, &media[index], &timeline.used_of(index), &mut origin.heard, speech)?;
        }
    }
    Ok(())
}

/// A timeline's file has only the subtitles of its own cut. If more is `used`, the user must have named the whole.
fn file_for_the_rest<'a>(bench: &'a Bench, origin: &Origin, used: &[Span]) -> Result<Option<&'a Path>> {
    let Some((file, known)) = origin.file.as_ref().zip(origin.excerpt.as_ref()) else { return Ok(None) };
    if used.iter().flat_map(|used| used.without(known.clone())).all(|new| new.length() <= TOUCHING) {
        return Ok(None);
    }
    let named = bench.context.attachments().iter().map(|named| named.path.as_path());
    let mut namesakes: BTreeSet<_> = named.filter(|path| path.file_name() == file.file_name()).collect();
    // Of several, only the very file will do: the others may belong to other footage.
    let found = if namesakes.len() == 1 { namesakes.pop_first() } else { namesakes.take(file.as_path()) };
    found.map(Some).ok_or_else(|| {
        let file = name(file);
        Fault::bad_input(format!(
            "the timeline's file has only the subtitles of its first cut; name {file} too, for the rest"
        ))
    })
}

/// The file's real path, and what `parse` makes of its text.
pub(super) fn read<T>(
    bench: &Bench,
    timeline: &Timeline,
    path: &Path,
    parse: fn(&str) -> Result<T, String>,
) -> Result<(PathBuf, T)> {
    let real = bench.context.readable(path)?;
    let unusable = |why: String| Fault::bad_input(format!("{} cannot be used: {why}", path.display()));
    if !real.is_file() {
        return Err(unusable("it is not a file; name one".to_owned()));
    }
    let parsed = parse(&read_text(bench, timeline, &real)?).map_err(unusable)?;
    Ok((real, parsed))
}

/// A text file of the user's, which is likely to be in their language.
pub(super) fn read_text(bench: &Bench, timeline: &Timeline, path: &Path) -> Result<String> {
    let spoken = timeline.sources.iter().find_map(|source| source.language.as_deref());
    Ok(text::read_in(path, text::users_language(&bench.context.request().text, spoken).as_deref())?)
}

fn import(bench: &Bench, timeline: &Timeline, file: &Path, media: &Media) -> Result<(PathBuf, Vec<Phrase>)> {
    let (path, cues) = read(bench, timeline, file, read_cues)?;
    let speech =
        as_speech(&cues, Span::new(0.0, media.duration), &bench.engine.analyze_audio(media, &bench.job)?.voice);
    if speech.is_empty() {
        let (file, footage, start) = (file.display(), name(&media.input.path), cues[0].span.start);
        return Err(Fault::bad_input(format!(
            "{file} does not fit {footage}: it starts at {start:.1} s and the footage lasts {:.1} s; \
             give the subtitles of this footage, timed from its start",
            media.duration
        )));
    }
    Ok((path, speech))
}

/// What was heard before stands, so that its translations do.
fn listen(bench: &Bench, media: &Media, used: &[Span], heard: &mut Vec<Span>, speech: &mut Vec<Phrase>) -> Result<()> {
    if media.sounds.is_empty() || used.is_empty() {
        return Ok(());
    }
    let voice = bench.engine.analyze_audio(media, &bench.job)?.voice;
    let new = used.iter().flat_map(|span| span.without(touching(heard, *span, |span| *span).iter().copied()));
    let with_neighbours = new.filter(|span| !touching(&voice, *span, |span| *span).is_empty()).map(|span| {
        let phrases = touching(speech, span.padded(TOUCHING), |phrase| phrase.span);
        phrases.iter().fold(span, |all, it| Span::new(all.start.min(it.span.start), all.end.max(it.span.end)))
    });
    let parts = Span::merged(with_neighbours, 0.0);
    if parts.is_empty() {
        return Ok(());
    }
    let found = bench.engine.transcribe(media, &parts, AsrQuality::Fine, &bench.job)?;
    speech.retain(|phrase| {
        !touching(&parts, phrase.span, |span| *span).iter().any(|part| part.contains(phrase.span.middle()))
    });
    speech.extend(found);
    speech.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
    *heard = Span::merged(heard.iter().copied().chain(parts), 0.0);
    Ok(())
}

/// `items` are in order and apart.
fn touching<T>(items: &[T], span: Span, span_of: fn(&T) -> Span) -> &[T] {
    let later = &items[items.partition_point(|item| span_of(item).end <= span.start)..];
    &later[..later.partition_point(|item| span_of(item).start < span.end)]
}

/// For each source, its file. `talk.srt` and `talk.en.srt` go with `talk.mp4`; the rest pair in order if they can.
fn pair<'a>(files: &'a [PathBuf], sources: &[Source]) -> Result<Vec<Option<&'a Path>>, String> {
    let mut footage: Vec<&Path> = Vec::new();
    for source in sources.iter().filter(|source| source.kind != Kind::Photo) {
        footage.extend((!footage.contains(&source.path.as_path())).then_some(source.path.as_path()));
    }
    let (mut pairs, mut nameless): (Vec<(&Path, &Path)>, Vec<&Path>) = Default::default();
    for file in files {
        let best = footage.iter().filter_map(|path| likeness(file, path)).max();
        let namesakes: Vec<_> = footage.iter().filter(|path| best.is_some() && likeness(file, path) == best).collect();
        match (&namesakes[..], pairs.iter().find(|(path, _)| namesakes == [path])) {
            (_, Some((_, other))) if other == file => {}
            (_, Some((path, other))) => {
                return Err(format!(
                    "{} and {} both go with {}; give one of them",
                    name(other),
                    name(file),
                    name(path)
                ));
            }
            ([path], None) => pairs.push((path, file)),
            _ => nameless.push(file),
        }
    }
    footage.retain(|path| pairs.iter().all(|(paired, _)| paired != path));
    if let Some(file) = nameless.first().filter(|_| nameless.len() != footage.len()) {
        let (file, files, videos) = (name(file), nameless.len(), footage.len());
        return Err(format!(
            "it is not clear which footage {file} goes with ({files} subtitle file(s) for {videos} recording(s)); \
             name each like its footage, as talk.srt for talk.mp4"
        ));
    }
    pairs.extend(footage.into_iter().zip(nameless));
    Ok(sources
        .iter()
        .map(|source| pairs.iter().find(|(path, _)| *path == source.path).map(|(_, file)| *file))
        .collect())
}

/// How much of the file's name is that of the footage, and whether they are in one folder.
fn likeness(file: &Path, footage: &Path) -> Option<(usize, bool)> {
    let stem = footage.file_stem()?.to_string_lossy().to_lowercase();
    let own = name(file).to_lowercase();
    let rest = own.strip_prefix(&stem)?;
    let is_beside = file.parent().zip(footage.parent()).is_some_and(|(own, other)| other.ends_with(own));
    (!rest.starts_with(char::is_alphanumeric)).then_some((stem.len(), is_beside))
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paired(files: &str, footage: &str) -> String {
        let files: Vec<_> = files.split(' ').map(PathBuf::from).collect();
        let source = |path: &str| Source {
            path: path.into(),
            kind: if path.ends_with("jpg") { Kind::Photo } else { Kind::Video },
            ..Source::default()
        };
        let found = pair(&files, &footage.split(' ').map(source).collect::<Vec<_>>());
        found.map_or_else(
            |why| why,
            |files| {
                files.iter().map(|file| file.map_or("-", |file| file.to_str().unwrap())).collect::<Vec<_>>().join(" ")
            },
        )
    }

    #[test]
    fn files_pair_by_name_and_else_in_order() {
        for (files, footage, expected) in [
            ("any.srt", "a.mp4 b.jpg", "any.srt -"),
            ("B.en.vtt a.mp4.srt", "a.mp4 b.mov a.mp4", "a.mp4.srt B.en.vtt a.mp4.srt"),
            ("day-2.srt day10.srt", "day.mp4 day1.mp4 day-2.mp4 day10.mp4", "- - day-2.srt day10.srt"),
            ("x.srt b.srt y.srt", "a.mp4 b.mp4 c.mp4", "x.srt b.srt y.srt"),
            ("two/a.srt one/a.srt", "/one/a.mp4 /two/a.mp4", "one/a.srt two/a.srt"),
            ("a.en.srt a.zh.srt", "a.mp4 b.mp4", "a.en.srt and a.zh.srt both go with a.mp4"),
            ("x.srt", "a.mp4 b.mp4", "it is not clear which footage x.srt goes with"),
            ("a.srt x.srt", "a.mp4", "it is not clear which footage x.srt goes with"),
        ] {
            assert!(paired(files, footage).starts_with(expected), "{}", paired(files, footage));
        }
    }
}
