//! Each language's templates by id, from one file for each subject.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::Language;

macro_rules! catalogue {
    ($folder:literal) => {
        LazyLock::new(|| {
            parse(&[
                include_str!(concat!("../data/", $folder, "/common.yaml")),
                include_str!(concat!("../data/", $folder, "/editor.yaml")),
                include_str!(concat!("../data/", $folder, "/media.yaml")),
                include_str!(concat!("../data/", $folder, "/render.yaml")),
                include_str!(concat!("../data/", $folder, "/timeline.yaml")),
            ])
        })
    };
}

pub fn entries(language: Language) -> &'static BTreeMap<String, String> {
    static ENGLISH: LazyLock<BTreeMap<String, String>> = catalogue!("en");
    static CHINESE: LazyLock<BTreeMap<String, String>> = catalogue!("zh");
    match language {
        Language::English => &ENGLISH,
        Language::Chinese => &CHINESE,
    }
}

pub(crate) fn template(language: Language, id: &str) -> &str {
    entries(language).get(id).map_or(id, String::as_str)
}

/// The files are read as one document, so an id that stands in two of them is refused.
fn parse(files: &[&str]) -> BTreeMap<String, String> {
    serde_saphyr::from_str(&files.join("\n")).expect("the catalogue is tested")
}
