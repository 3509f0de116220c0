//! Bytes as text, with what is needed to write them back in the same way.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Guessing from more takes long, and changes nothing.
const MOST_SAMPLED_BYTES: usize = 1 << 20;

pub(crate) struct Text {
    /// The text with its line ends as they are, and no byte order mark.
    pub(crate) text: String,
    pub(crate) encoding: &'static Encoding,
    has_bom: bool,
}

impl Text {
    /// Decodes the bytes; `None` if they are no text.
    pub(crate) fn decode(bytes: &[u8], declared: Option<&'static Encoding>) -> Option<Self> {
        let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        let encoding = match marked.or(declared) {
            Some(encoding) => encoding,
            None if bytes.contains(&0) => return None,
            None if str::from_utf8(bytes).is_ok() => UTF_8,
            None => {
                let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
                detector.feed(&bytes[..bytes.len().min(MOST_SAMPLED_BYTES)], false);
                detector.guess(None, Utf8Detection::Allow)
            }
        };
        let text = encoding.decode(bytes).0.into_owned();
        (!text.contains('\0')).then_some(Self { text, encoding, has_bom: marked.is_some() })
    }

    /// Other text in the same form. `None` if the encoding lacks one of its characters.
    pub(crate) fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let text = format!("{}{text}", if self.has_bom { "\u{feff}" } else { "" });
        // encoding_rs reads UTF-16, but does not write it.
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            let to_bytes = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Some(text.encode_utf16().flat_map(to_bytes).collect());
        }
        let (bytes, _, lacks_some) = self.encoding.encode(&text);
        (!lacks_some).then(|| bytes.into_owned())
    }

    /// The text with `\n` for every line end.
    pub(crate) fn plain(&self) -> String {
        self.text.replace(if self.text.contains('\n') { "\r\n" } else { "\r" }, "\n")
    }

    /// Where this offset of [`Self::plain`] lies in `text`.
    pub(crate) fn offset_of(&self, plain: usize) -> usize {
        let ends = self.text.match_indices("\r\n").enumerate();
        plain + ends.take_while(|(earlier, (at, _))| at - earlier < plain).count()
    }

    /// The end of the line at this offset of `text`, or of the line before the last.
    pub(crate) fn line_end_at(&self, offset: usize) -> &'static str {
        match self.text[offset..].find('\n').map(|at| at + offset).or(self.text.rfind('\n')) {
            Some(at) if self.text[..at].ends_with('\r') => "\r\n",
            None if self.text.contains('\r') => "\r",
            _ => "\n",
        }
    }
}

/// The text cut to at most this many characters, and a note of the rest.
pub(crate) fn cut(text: &str, characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}… [{} more characters]", &text[..end], text[end..].chars().count()).into(),
        None => text.into(),
    }
}
