//! Fits the classifiers in `data/intents/weights` to the examples beside them.

use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/data/intents"));
    let model = clipwright_editor::request_model();
    clipwright_editor::fit_intents(folder, |sentences| Ok(model.embed_sentences(sentences, &())?))
}
