//! Which subtitle file goes with which footage.

use std::path::{Path, PathBuf};

use clipwright_messages::{Message, message};

use crate::{Kind, Source, file_name};

/// For each source, its file. `talk.srt` and `talk.en.srt` go with `talk.mp4`; the rest pair in order if they can.
pub fn pair_files<'a>(files: &'a [PathBuf], sources: &[Source]) -> Result<Vec<Option<&'a Path>>, Message> {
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
                return Err(message!(
                    "subtitles.two_files",
                    one = file_name(other),
                    other = file_name(file),
                    footage = file_name(path)
                ));
            }
            ([path], None) => pairs.push((path, file)),
            _ => nameless.push(file),
        }
    }
    footage.retain(|path| pairs.iter().all(|(paired, _)| paired != path));
    if let Some(file) = nameless.first().filter(|_| nameless.len() != footage.len()) {
        return Err(message!(
            "subtitles.unpaired",
            name = file_name(file),
            files = nameless.len(),
            videos = footage.len()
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
    let own = file_name(file).to_lowercase();
    let rest = own.strip_prefix(&stem)?;
    let is_beside = file.parent().zip(footage.parent()).is_some_and(|(own, other)| other.ends_with(own));
    (!rest.starts_with(char::is_alphanumeric)).then_some((stem.len(), is_beside))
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
        let found = pair_files(&files, &footage.split(' ').map(source).collect::<Vec<_>>());
        found.map_or_else(
            |why| why.to_string(),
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
