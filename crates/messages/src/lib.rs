//! What the video editor says to people. Code makes a [`Message`], an id with arguments, and the edge of the program
//! puts it into words from the catalogue of one [`Language`], which is in `data`.

mod catalogue;
mod language;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

pub use catalogue::entries;
pub use language::{Language, locale};
use serde::Serialize;

/// `message!("trim.too_late", end = 12)` is the catalogue's entry with `{end}` filled in. A bare name stands for
/// `name = name`.
#[macro_export]
macro_rules! message {
    ($id:expr $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::Message::new($id)$(.with(stringify!($name), $crate::message!(@value $name $($value)?)))*
    };
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}

/// It displays in English.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message {
    id: Cow<'static, str>,
    arguments: Vec<(&'static str, Argument)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Argument {
    /// The same in every language: a name, a number, or another program's words.
    Text(String),
    /// They are put into words too, with the language's separator between them.
    Messages(Vec<Message>),
}

impl Message {
    pub fn new(id: impl Into<Cow<'static, str>>) -> Self {
        Self { id: id.into(), arguments: Vec::new() }
    }

    /// The entry for an enum's variant, which stands under `group` and the variant's stored name.
    pub fn of_variant(group: &str, variant: &impl Serialize) -> Self {
        let name = serde_json::to_value(variant).unwrap_or_default();
        Self::new(format!("{group}.{}", name.as_str().unwrap_or_default()))
    }

    /// Text that has no translation, such as a file's name or what another program said.
    pub fn verbatim(text: impl Into<Argument>) -> Self {
        Self::new("verbatim").with("text", text)
    }

    #[must_use]
    pub fn with(mut self, name: &'static str, value: impl Into<Argument>) -> Self {
        self.arguments.push((name, value.into()));
        self
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn argument(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    /// Blanks are filled in one pass, so braces in a user's text stay text.
    pub fn in_language(&self, language: Language) -> String {
        let mut pieces = catalogue::template(language, &self.id).split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once('}').and_then(|(name, rest)| Some((self.argument(name)?, rest))) {
                Some((value, rest)) => text.extend([value.in_language(language).as_str(), rest]),
                None => text.extend(["{", piece]),
            }
        }
        text
    }
}

impl Argument {
    fn in_language(&self, language: Language) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Messages(messages) => {
                let parts: Vec<_> = messages.iter().map(|message| message.in_language(language)).collect();
                parts.join(catalogue::template(language, "separator"))
            }
        }
    }
}

impl std::fmt::Display for Message {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.in_language(Language::English))
    }
}

impl std::error::Error for Message {}

impl From<Message> for Argument {
    fn from(message: Message) -> Self {
        Self::Messages(vec![message])
    }
}

impl From<Vec<Message>> for Argument {
    fn from(messages: Vec<Message>) -> Self {
        Self::Messages(messages)
    }
}

impl From<&Path> for Argument {
    fn from(path: &Path) -> Self {
        Self::Text(path.display().to_string())
    }
}

impl From<&PathBuf> for Argument {
    fn from(path: &PathBuf) -> Self {
        path.as_path().into()
    }
}

macro_rules! text_arguments {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Argument {
            fn from(value: $kind) -> Self {
                Self::Text(value.to_string())
            }
        }
    )*};
}

text_arguments!(&str, &String, String, char, usize, u32, u64, i32, i64, f64);
