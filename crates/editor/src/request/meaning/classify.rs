//! Divides a request into clauses, and gives each its likely intents and the user's own words for their slots.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use clipwright_inference::logistic::{Classifier, any_label, given_a_label, sigmoid};
use serde::{Deserialize, Serialize};

use super::classes;
use super::features::{self, Unit};

/// A break with log-odds beyond this, either way, is settled without a look at the clauses that it would make.
const SETTLED: f32 = 2.5;
/// So many of the other breaks are tried both ways, which bounds the clauses that are embedded.
const MOST_OPEN_BREAKS: usize = 5;
/// How much the certainty of a clause's intents counts beside that of its breaks.
const INTENT_WEIGHT: f32 = 1.0;
/// These two are in units.
const LONGEST_PLAIN_CLAUSE: usize = 12;
const LONGEST_WORDS: usize = 60;
const MOST_INTENTS: usize = 5;
const LEAST_PROBABILITY: f64 = 0.02;
/// Added to the log-odds that a quotation fills a slot.
const QUOTATION_BONUS: f32 = 6.0;
/// The labels of a slot's unit.
pub(super) const WITHIN: usize = 0;
pub(super) const FIRST: usize = 1;
pub(super) const LAST: usize = 2;

static MODELS: LazyLock<Models> = LazyLock::new(|| Models {
    breaks: Classifier::new(include_bytes!("../../../data/intents/weights/breaks.bin"), 1),
    intents: Classifier::new(include_bytes!("../../../data/intents/weights/intents.bin"), classes::names().len()),
    slots: Classifier::new(include_bytes!("../../../data/intents/weights/slots.bin"), 3),
});

struct Models {
    breaks: Classifier<'static>,
    intents: Classifier<'static>,
    slots: Classifier<'static>,
}

/// The texts of a request's clauses add up to the request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Classified {
    pub text: String,
    /// With their probabilities, the likeliest first. Several may be true.
    pub intents: Vec<(String, f64)>,
    /// The likeliest words for each slot of those intents, with their log-odds.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub words: BTreeMap<String, (String, f32)>,
}

impl Classified {
    pub(super) fn probability_of(&self, intent: &str) -> f64 {
        self.intents.iter().find(|(name, _)| name == intent).map_or(0.0, |(_, probability)| *probability)
    }

    /// Whether it is long, and punctuation divides it.
    pub(super) fn has_several_parts(&self) -> bool {
        let units = features::units_of(&self.text);
        units.len() > LONGEST_PLAIN_CLAUSE && units[1..units.len() - 1].iter().any(|unit| unit.separates())
    }
}

/// `embed` gives a vector for each sentence, and is called once.
pub(crate) fn classify<E>(
    request: &str,
    embed: impl FnOnce(&[String]) -> Result<Vec<Vec<f32>>, E>,
) -> Result<Vec<Classified>, E> {
    let units = features::units_of(request);
    let breaks = likely_breaks(&units);
    let spans_no_sure_break =
        |clause: &Range<usize>| breaks[clause.start + 1..clause.end].iter().all(|it| it.1 < SETTLED);
    let clauses: Vec<_> =
        (1..breaks.len()).flat_map(|end| (0..end).map(move |start| start..end)).filter(spans_no_sure_break).collect();
    let units_of = |clause: &Range<usize>| &units[breaks[clause.start].0..breaks[clause.end].0];
    let sentences: Vec<_> = clauses.iter().map(|clause| features::sentence_of(units_of(clause), request)).collect();

    // For each break, the best score of the text before it, and the clauses that give that.
    let mut best = vec![(0.0, Vec::new())];
    for (clause, embedding) in clauses.iter().zip(embed(&sentences)?) {
        let logits = MODELS.intents.logits(&features::of_clause(units_of(clause), &embedding));
        let passed: f32 = breaks[clause.start + 1..clause.end].iter().map(|(_, logit)| -logit).sum();
        let score = best[clause.start].0 + passed + INTENT_WEIGHT * certainty(&logits);
        if best.get(clause.end).is_none_or(|(other, _)| score > *other) {
            let path = [&best[clause.start].1[..], &[(clause, logits)]].concat();
            best.truncate(clause.end);
            best.push((score, path));
        }
    }
    let byte_of =
        |index: usize| if index == 0 { 0 } else { units.get(index).map_or(request.len(), |it| it.typed.start) };
    let described = |(clause, logits): (&Range<usize>, Vec<f32>)| {
        let intents = likeliest(&logits);
        let slots = intents.iter().flat_map(|(name, _)| {
            let nearest = classes::impossible(name).and_then(|it| it.nearest.as_ref());
            classes::text_slots_of(nearest.unwrap_or(name))
        });
        let words = slots.filter_map(|slot| Some((slot.to_owned(), words_for(slot, units_of(clause), request)?)));
        let text = request[byte_of(breaks[clause.start].0)..byte_of(breaks[clause.end].0)].to_owned();
        Classified { text, words: words.collect(), intents }
    };
    Ok(best.pop().unwrap_or_default().1.into_iter().map(described).collect())
}

/// The units that may start a clause, with the log-odds that they do, and then the end.
fn likely_breaks(units: &[Unit]) -> Vec<(usize, f32)> {
    let mut breaks: Vec<_> =
        (1..units.len()).map(|index| (index, MODELS.breaks.logits(&features::of_break(units, index))[0])).collect();
    breaks.sort_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
    breaks.iter_mut().skip(MOST_OPEN_BREAKS).for_each(|(_, logit)| *logit = logit.signum() * logit.abs().max(SETTLED));
    breaks.retain(|(_, logit)| *logit > -SETTLED);
    breaks.extend([(0, SETTLED), (units.len(), SETTLED)]);
    breaks.sort_by_key(|(index, _)| *index);
    breaks.dedup_by_key(|(index, _)| *index);
    breaks
}

/// The log-probability of the likeliest set of one or more intents.
fn certainty(logits: &[f32]) -> f32 {
    let best = logits.iter().copied().fold(f32::MIN, f32::max);
    logits.iter().map(|logit| sigmoid(logit.abs()).ln()).sum::<f32>() + best.min(0.0) - any_label(logits).ln()
}

/// Probabilities are rounded, since they go into the log.
fn likeliest(logits: &[f32]) -> Vec<(String, f64)> {
    let probabilities =
        given_a_label(logits).into_iter().map(|probability| f64::from(probability * 100.0).round() / 100.0);
    let mut intents: Vec<_> = classes::names().into_iter().map(str::to_owned).zip(probabilities).collect();
    intents.retain(|(_, probability)| *probability >= LEAST_PROBABILITY);
    intents.sort_by(|a, b| b.1.total_cmp(&a.1));
    intents.truncate(MOST_INTENTS);
    intents
}

fn words_for(slot: &str, units: &[Unit], request: &str) -> Option<(String, f32)> {
    let logits: Vec<_> = (0..units.len()).map(|it| MODELS.slots.logits(&features::of_slot(units, it, slot))).collect();
    let mut sums = vec![0.0];
    logits.iter().for_each(|unit| sums.push(sums[sums.len() - 1] + unit[WITHIN]));
    let runs =
        (0..units.len()).flat_map(|last| (last.saturating_sub(LONGEST_WORDS)..=last).map(move |first| (first, last)));
    let score = |(first, last): (usize, usize)| {
        let bonus = if first == last && units[first].is_quotation() { QUOTATION_BONUS } else { 0.0 };
        bonus + logits[first][FIRST] + logits[last][LAST] + sums[last + 1] - sums[first]
    };
    let (first, last) = runs.max_by(|a, b| score(*a).total_cmp(&score(*b)))?;
    let bytes =
        if first == last { units[first].inner.clone() } else { units[first].typed.start..units[last].typed.end };
    Some((request[bytes].trim().to_owned(), score((first, last)).round()))
}
