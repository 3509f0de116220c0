//! Tells from the reported usage that a server has dropped part of a prompt.

use clipwright_harness::{Message, ModelRequest};

/// More characters than any tokeniser fits into a token of real text.
const MOST_CHARS_PER_TOKEN: u64 = 6;
/// The usual number. It is proof enough when the server has read just as many tokens as a window holds.
const USUAL_CHARS_PER_TOKEN: u64 = 4;
const SMALLEST_WINDOW: u64 = 2048;
/// A server may keep a few tokens of its window free.
const SPARE_TOKENS: u64 = 8;

/// The characters of the prompt, if they cannot have made as few tokens as were read.
pub fn characters_if_cut(request: ModelRequest<'_>, tokens_read: u64) -> Option<u64> {
    let window = tokens_read.next_power_of_two();
    let fills_window = window >= SMALLEST_WINDOW && window - tokens_read <= SPARE_TOKENS;
    let chars_per_token = if fills_window { USUAL_CHARS_PER_TOKEN } else { MOST_CHARS_PER_TOKEN };
    let sent = characters_in(request);
    (tokens_read > 0 && sent / chars_per_token > tokens_read).then_some(sent)
}

/// White space is left out, since a long run of it may be one token.
fn characters_in(request: ModelRequest<'_>) -> u64 {
    let count = |text: &str| text.chars().filter(|letter| !letter.is_whitespace()).count() as u64;
    let mut sent = count(request.system) + request.schema.map_or(0, |schema| count(&schema.to_string()));
    for tool in request.tools {
        sent += count(&tool.name) + count(&tool.description) + count(&tool.parameters.to_string());
    }
    for message in request.messages {
        sent += match message {
            Message::User { text, .. } | Message::Tool { text, .. } => count(text),
            Message::Assistant(said) => {
                let calls = said.calls.iter().map(|call| count(&call.tool) + count(&call.args.to_string()));
                count(&said.text) + calls.sum::<u64>()
            }
        };
    }
    sent
}
