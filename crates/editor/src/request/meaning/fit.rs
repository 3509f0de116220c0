//! Fits the three classifiers to the examples in `data/intents`.
//!
//! A file in `clauses` is named after an intent, and holds a clause a line. One in `requests` holds whole requests, in
//! which `[intent]` or `[intent+intent]` starts each clause. ‹These marks› enclose a slot's words, and «these» a
//! misheard spelling.

use std::error::Error;
use std::fs;
use std::ops::Range;
use std::path::Path;

use clipwright_inference::logistic::{self, Example, Training};

use super::classify::{FIRST, LAST, WITHIN};
use super::{classes, features};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TRAINING: Training =
    Training { epochs: 8, learning_rate: 0.5, dropout: 0.25, least_weight: 0.3, has_a_label: false };

#[derive(Default)]
struct Labelled {
    text: String,
    /// The first byte of each clause, and its intents.
    clauses: Vec<(usize, Vec<usize>)>,
    /// The bytes of each marked text, and whether it is a misheard spelling.
    marked: Vec<(Range<usize>, bool)>,
}

/// Writes the files of `folder/weights`. `embed` gives a vector for each sentence.
pub fn fit_intents(folder: &Path, embed: impl FnOnce(&[String]) -> Result<Vec<Vec<f32>>>) -> Result<()> {
    let (requests, names) = (examples_in(folder)?, classes::names());
    let units: Vec<_> = requests.iter().map(|request| features::units_of(&request.text)).collect();
    let (mut breaks, mut slots, mut clauses) = (Vec::new(), Vec::new(), Vec::new());
    for (request, units) in requests.iter().zip(&units) {
        let unit_at = |byte: usize| units.partition_point(|unit| unit.typed.end <= byte);
        let starts: Vec<_> = request.clauses.iter().map(|(byte, _)| unit_at(*byte)).chain([units.len()]).collect();
        breaks.extend((1..units.len()).map(|index| Example {
            features: features::of_break(units, index),
            labels: Vec::from_iter(starts.contains(&index).then_some(0)),
        }));
        for (index, (_, intents)) in request.clauses.iter().enumerate() {
            let own = &units[starts[index]..starts[index + 1]];
            clauses.push((own, &request.text, intents.clone()));
            // Where a break is missed, both intents are still to be found.
            if let Some((_, next)) = request.clauses.get(index + 1) {
                let mut both = [&intents[..], next].concat();
                both.sort_unstable();
                both.dedup();
                let asks = both.iter().any(|intent| names[*intent] != "remark");
                both.retain(|intent| !asks || names[*intent] != "remark");
                clauses.push((&units[starts[index]..starts[index + 2]], &request.text, both));
            }
            let wanted: Vec<_> = intents.iter().flat_map(|intent| classes::text_slots_of(names[*intent])).collect();
            for slot in wanted.iter().filter(|_| wanted.len() == 1 || wanted.contains(&"misheard")) {
                slots.extend((0..own.len()).map(|index| slot_example(own, index, slot, request)));
            }
        }
    }
    let sentences: Vec<_> = clauses.iter().map(|(units, text, _)| features::sentence_of(units, text)).collect();
    let example = |((units, _, labels), embedding): ((_, _, _), Vec<_>)| Example {
        features: features::of_clause(units, &embedding),
        labels,
    };
    let intents: Vec<_> = clauses.into_iter().zip(embed(&sentences)?).map(example).collect();
    for (name, examples, label_count) in [("breaks", breaks, 1), ("slots", slots, 3), ("intents", intents, names.len())]
    {
        let weights =
            logistic::fit(&examples, label_count.try_into()?, &Training { has_a_label: name == "intents", ..TRAINING });
        fs::write(folder.join(format!("weights/{name}.bin")), weights)?;
    }
    Ok(fs::write(folder.join("weights/digest.txt"), digest_of(folder)?)?)
}

/// It changes with the intents, with the examples, and with the features of a sample of them.
pub(super) fn digest_of(folder: &Path) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    hasher.update(classes::names().join(" ").as_bytes());
    for (index, Labelled { text, clauses, marked }) in examples_in(folder)?.iter().enumerate() {
        hasher.update(format!("{text} {clauses:?} {marked:?}").as_bytes());
        if index % 100 == 0 {
            let units = features::units_of(text);
            let middle = units.len() / 2;
            let (clause, slot) = (features::of_clause(&units, &[1.0]), features::of_slot(&units, middle, ""));
            hasher.update(format!("{clause:?} {slot:?} {:?}", features::of_break(&units, middle)).as_bytes());
        }
    }
    Ok(format!("{}\n", hasher.finalize()))
}

fn slot_example(units: &[features::Unit], index: usize, slot: &str, request: &Labelled) -> Example {
    let is_marked = |index: Option<usize>| {
        let mut own = request.marked.iter().filter(|(_, is_misheard)| *is_misheard == (slot == "misheard"));
        let unit = index.and_then(|index| units.get(index));
        unit.is_some_and(|unit| own.any(|(bytes, _)| bytes.start < unit.typed.end && unit.typed.start < bytes.end))
    };
    let labels = [(WITHIN, true), (FIRST, !is_marked(index.checked_sub(1))), (LAST, !is_marked(Some(index + 1)))];
    let labels = labels.into_iter().filter(|(_, holds)| *holds && is_marked(Some(index))).map(|(label, _)| label);
    Example { features: features::of_slot(units, index, slot), labels: labels.collect() }
}

fn examples_in(folder: &Path) -> Result<Vec<Labelled>> {
    let (mut examples, names) = (Vec::new(), classes::names());
    for part in ["clauses", "requests"] {
        let mut files: Vec<_> = fs::read_dir(folder.join(part))?.flatten().map(|entry| entry.path()).collect();
        files.sort();
        for file in files {
            let name = file.file_stem().unwrap_or_default().display();
            let tag = if part == "clauses" { format!("[{name}]") } else { String::new() };
            for line in fs::read_to_string(&file)?.lines() {
                let example = labelled(&format!("{tag}{line}"), &names);
                examples.push(example.ok_or_else(|| format!("{} has a bad line: {line}", file.display()))?);
            }
        }
    }
    Ok(examples)
}

fn labelled(line: &str, names: &[&str]) -> Option<Labelled> {
    let (mut request, mut mark_start) = (Labelled::default(), 0);
    for clause in line.strip_prefix('[')?.split('[') {
        let (tag, text) = clause.split_once(']')?;
        let intents = tag.split('+').map(|intent| names.iter().position(|name| *name == intent));
        request.clauses.push((request.text.len(), intents.collect::<Option<_>>()?));
        for character in text.chars() {
            match character {
                '‹' | '«' => mark_start = request.text.len(),
                '›' | '»' => request.marked.push((mark_start..request.text.len(), character == '»')),
                _ => request.text.push(character),
            }
        }
    }
    Some(request)
}
