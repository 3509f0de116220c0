//! Turns a server's result into ours.

use base64::prelude::{BASE64_STANDARD, Engine};
use clipwright_harness::{Image, ToolError, ToolResult};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::Value;

use crate::output;
use crate::secrets::Secrets;

/// The image types that every model vendor takes. Any other, or a damaged one, would fail each later request of the
/// session.
const IMAGE_TYPES: [(&str, &[u8]); 4] =
    [("image/png", b"\x89PNG"), ("image/jpeg", b"\xff\xd8\xff"), ("image/gif", b"GIF8"), ("image/webp", b"RIFF")];

/// Converts a server's result; `None` if it is too large.
pub(super) fn read(result: CallToolResult, most_bytes: usize, secrets: &Secrets) -> Option<ToolResult> {
    serde_json::to_vec(&result).ok().filter(|bytes| bytes.len() <= most_bytes)?;
    let (mut texts, mut images) = (Vec::new(), Vec::new());
    for block in result.content {
        match image_in(&block) {
            Some(image) => images.push(image),
            None => texts.push(text_of(block)),
        }
    }
    let (mut content, mut data) = (texts.join("\n"), result.structured_content.unwrap_or_default());
    // Servers are asked to repeat their data as text, which a model need not read twice.
    if !data.is_null() && repeats(&texts, &data) {
        content = output::beginning(content.as_bytes(), secrets);
    }
    secrets.scrub(&mut content);
    secrets.scrub_json(&mut data);
    let is_error = result.is_error == Some(true);
    if content.trim().is_empty() {
        content = match images.len() {
            _ if is_error => "the tool failed".to_owned(),
            0 => "Done.".to_owned(),
            count => format!("{count} image(s)."),
        };
    }
    let error = is_error.then(|| ToolError::failed(output::beginning(content.as_bytes(), secrets)));
    Some(ToolResult { content, data, error, images, ..ToolResult::default() })
}

fn image_in(block: &ContentBlock) -> Option<Image> {
    let base64 = &block.as_image()?.data;
    let bytes = BASE64_STANDARD.decode(base64).ok()?;
    let (media_type, _) = IMAGE_TYPES.iter().find(|(_, start)| bytes.starts_with(start))?;
    Some(Image { media_type: (*media_type).to_owned(), base64: base64.clone() })
}

fn text_of(block: ContentBlock) -> String {
    match block {
        ContentBlock::Text(text) => text.text,
        ContentBlock::ResourceLink(manager) => format!("{}: {}", manager.name, manager.uri),
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { uri, text, .. } => format!("{uri}:\n{text}"),
            _ => "[a binary resource was left out]".to_owned(),
        },
        ContentBlock::Image(_) => "[an image that is not PNG, JPEG, GIF or WebP was left out]".to_owned(),
        _ => "[content that is neither text nor an image was left out]".to_owned(),
    }
}

/// Data that is no object comes as the one field of one, and a list as a text for each item.
fn repeats(texts: &[String], data: &Value) -> bool {
    let says = |text: &String, value: &Value| {
        value.as_str() == Some(text) || serde_json::from_str::<Value>(text).is_ok_and(|parsed| parsed == *value)
    };
    let is_said = |value: &Value| {
        let items = value.as_array().filter(|items| items.len() == texts.len());
        matches!(texts, [only] if says(only, value))
            || items.is_some_and(|items| texts.iter().zip(items).all(|(text, item)| says(text, item)))
    };
    is_said(data) || data.as_object().is_some_and(|fields| fields.len() == 1 && fields.values().all(is_said))
}
