//! `read`: a text file's lines, numbered.

use clipwright_harness::{ToolError, ToolResult};
use schemars::JsonSchema;
use serde::Deserialize;

use super::folder::{Folder, explain};
use crate::function::answer;
use crate::text::cut;

/// This stays under the size from which a model gets only a result's preview.
pub(super) const MOST_SHOWN_BYTES: usize = 40_000;
const MOST_LINES: usize = 2000;
const LONGEST_LINE: usize = 2000;

/// Reads a text file of the workspace. Each line is given after its number and a tab, which are not in the file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Read {
    /// From the workspace's root.
    path: String,
    /// The first line to read, from 1.
    #[schemars(range(min = 1))]
    start_line: Option<usize>,
    /// The last line to read.
    #[schemars(range(min = 1))]
    end_line: Option<usize>,
}

pub(super) fn read(Read { path, start_line, end_line }: Read, folder: &Folder<'_>) -> Result<ToolResult, ToolError> {
    let (folder, inside) = folder.resolve_to_show(&path)?;
    let text = folder.place(&inside).and_then(|place| place.load()).map_err(|error| explain(&inside, &error))?.text;
    let plain = text.plain();
    let total = plain.lines().count();
    if total == 0 {
        return Ok(answer(format!("{path} is empty"), ""));
    }
    let (first, wanted) = (start_line.unwrap_or(1).max(1), end_line.unwrap_or(total).min(total));
    if first > wanted {
        return Err(ToolError::bad_input(format!("{path} has lines 1 to {total}; give a range among them")));
    }
    let (mut shown, mut last) = (String::new(), 0);
    for (number, line) in (first..=wanted).zip(plain.lines().skip(first - 1)).take(MOST_LINES) {
        shown += &format!("{number}\t{}\n", cut(line, LONGEST_LINE));
        last = number;
        if shown.len() > MOST_SHOWN_BYTES {
            break;
        }
    }
    folder.call.context.mask_rows(&plain, &Vec::from_iter(first..=last));
    let mut content = format!("{path}, lines {first} to {last} of {total}");
    if text.encoding != encoding_rs::UTF_8 {
        content += &format!(", read as {}", text.encoding.name());
    }
    if last < wanted {
        content += &format!("; go on with start_line {}", last + 1);
    }
    Ok(answer(content, shown))
}
