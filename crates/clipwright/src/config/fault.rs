//! What is wrong in a config, and where.

use clipwright_harness::nearest;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

#[derive(Debug)]
pub(super) struct Fault {
    /// The keys and indices that lead to it.
    pub(super) path: Vec<String>,
    pub(super) message: String,
}

impl Fault {
    pub(super) fn new(message: impl ToString) -> Self {
        Self { path: Vec::new(), message: message.to_string() }
    }

    /// For `map_err`: prefixes a fault's path with these keys.
    pub(super) fn under<const N: usize>(keys: [&str; N]) -> impl Fn(Self) -> Self {
        move |fault| Self { path: keys.iter().map(|key| (*key).to_owned()).chain(fault.path).collect(), ..fault }
    }

    pub(super) fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let hint =
            nearest(name, known).map_or("none belongs here".to_owned(), |known| format!("did you mean `{known}`?"));
        Self::new(format!("unknown {what} `{name}`; {hint}"))
    }
}

pub(super) fn parse<T: DeserializeOwned>(value: &Value) -> Result<T, Fault> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let key = |segment: &Segment| match segment {
            Segment::Seq { index } => Some(index.to_string()),
            Segment::Map { key } | Segment::Enum { variant: key } => Some(key.clone()),
            Segment::Unknown => None,
        };
        let (path, message) = (error.path().iter().filter_map(key).collect(), error.inner().to_string());
        // Serde names what it met, and then all that it knows, in backticks.
        let mut quoted = message.split('`').skip(1).step_by(2);
        let kind = [("unknown field", "key"), ("unknown variant", "value")]
            .into_iter()
            .find(|(start, _)| message.starts_with(start));
        let fault = kind
            .zip(quoted.next())
            .map_or(Fault::new(&message), |((_, what), name)| Fault::unknown(what, name, quoted));
        Fault { path, ..fault }
    })
}
