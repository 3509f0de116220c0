//! `write` and `edit`. A file keeps its encoding, byte order mark, line ends and permissions.

use std::io;
use std::path::Path;

use clipwright_harness::{ToolError, ToolResult};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::folder::{Folder, explain};
use super::place::{EntryHandle, LARGEST_FILE_BYTES, LoadedFile};
use crate::denied;
use crate::function::answer;

/// Creates a text file in the workspace, with its folders, or replaces all that it holds. For a part, use `edit`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Write {
    /// From the workspace's root.
    path: String,
    content: String,
}

/// Replaces one piece of a text file in the workspace. Read the file first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Edit {
    /// From the workspace's root.
    path: String,
    /// The exact text to replace, without line numbers. It must occur once, so include enough around it.
    old: String,
    new: String,
}

pub(super) fn write(Write { path, content }: Write, folder: &Folder<'_>) -> Result<ToolResult, ToolError> {
    let inside = folder.resolve_to_change(&path)?;
    let failed = |error| explain(&inside, &error);
    if path.ends_with('/') {
        return Err(ToolError::bad_input(format!("{path} names a folder; add the file's name")));
    }
    check_size(content.len())?;
    let place = folder.make_place(&inside).map_err(failed)?;
    let lines = content.lines().count();
    match place.load() {
        Ok(old) => {
            check_is_readable(&path, folder)?;
            let end = old.text.line_end_at(0);
            // Content that brings CRLF of its own is meant to have it.
            let text = if content.contains("\r\n") { content } else { content.replace('\n', end) };
            store(&place, &inside, &old, text.trim_start_matches('\u{feff}'))?;
            Ok(answer(format!("replaced {path} with {lines} line(s)"), Value::Null))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            place.replace(content.as_bytes(), None).map_err(failed)?;
            Ok(answer(format!("created {path} with {lines} line(s)"), Value::Null))
        }
        Err(error) => Err(failed(error)),
    }
}

pub(super) fn edit(Edit { path, old, new }: Edit, folder: &Folder<'_>) -> Result<ToolResult, ToolError> {
    let inside = folder.resolve_to_change(&path)?;
    check_is_readable(&path, folder)?;
    let place = folder.place(&inside).map_err(|error| explain(&inside, &error))?;
    let loaded = place.load().map_err(|error| explain(&inside, &error))?;
    let (text, old, new) = (&loaded.text, old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
    if old.is_empty() || old == new {
        return Err(ToolError::bad_input("`old` must hold some text, and differ from `new`"));
    }
    if text.encode(&text.text).as_ref() != Some(&loaded.bytes) {
        let encoding = text.encoding.name();
        return Err(ToolError::bad_input(format!(
            "{path} is not valid {encoding}, and an edit would harm it; mend it first"
        )));
    }
    let plain = text.plain();
    let line_of = |offset: usize| plain[..offset].matches('\n').count() + 1;
    let (Some(first), Some(last)) = (plain.find(&old), plain.rfind(&old)) else {
        return Err(ToolError::bad_input(format!(
            "`old` is not in {path}; read it again, and copy its spaces exactly"
        )));
    };
    if first != last {
        let (first, last) = (line_of(first), line_of(last));
        let message = format!("`old` is in {path} more than once, at lines {first} and {last}; give more around it");
        return Err(ToolError::bad_input(message));
    }
    let (start, end) = (text.offset_of(first), text.offset_of(first + old.len()));
    let changed = [&text.text[..start], &new.replace('\n', text.line_end_at(start)), &text.text[end..]].concat();
    check_size(changed.len())?;
    store(&place, &inside, &loaded, &changed)?;
    Ok(answer(format!("edited {path} at line {}", line_of(first)), Value::Null))
}

/// The model does not know what it would destroy in a file that is kept from it, and Git may have no copy.
fn check_is_readable(path: &str, folder: &Folder<'_>) -> Result<(), ToolError> {
    let unchanged = |why: ToolError| ToolError::new(why.kind, format!("nothing was changed: {why}"));
    folder.resolve_to_show(path).map(drop).map_err(unchanged)
}

fn store(place: &EntryHandle, path: &Path, old: &LoadedFile, text: &str) -> Result<(), ToolError> {
    // Renaming over it would succeed, but its owner has said no.
    if old.metadata.permissions().readonly() {
        return Err(denied(format!("{} is read-only; its permissions must be changed first", path.display())));
    }
    let bytes = old.text.encode(text).ok_or_else(|| {
        let (path, encoding) = (path.display(), old.text.encoding.name());
        ToolError::bad_input(format!("{path} is in {encoding}, which lacks some of these characters; convert it first"))
    })?;
    place.replace(bytes.as_slice(), Some(&old.metadata)).map_err(|error| explain(path, &error))
}

fn check_size(bytes: usize) -> Result<(), ToolError> {
    let too_large = || ToolError::bad_input(format!("a file can hold at most {} MiB", LARGEST_FILE_BYTES >> 20));
    (bytes as u64 <= LARGEST_FILE_BYTES).then_some(()).ok_or_else(too_large)
}
