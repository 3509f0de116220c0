//! A list stored as its difference from an earlier one.

use std::collections::HashMap;
use std::hash::Hash;

use clipwright_messages::{Message, message};
use serde::{Deserialize, Serialize};

/// The new list in runs. `None` if it has not changed.
pub(crate) type Delta<Stored> = Option<Vec<Run<Stored>>>;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Run<Stored> {
    /// The earlier list's items from the first index up to the second.
    Keep(usize, usize),
    Add(Stored),
}

/// `key` finds an item's earlier self, so that a move costs no more than a cut.
pub(super) fn between<Item: PartialEq, Key: Hash + Eq, Stored>(
    old: &[Item],
    new: &[Item],
    key: impl Fn(&Item) -> Key,
    store: impl Fn(&[Item]) -> Stored,
) -> Delta<Stored> {
    if old == new {
        return None;
    }
    let places: HashMap<_, _> = old.iter().enumerate().map(|(index, item)| (key(item), index)).collect();
    let place_of = |item: &Item| places.get(&key(item)).copied().filter(|index| old[*index] == *item);
    let found: Vec<_> = new.iter().map(place_of).collect();
    let (mut runs, mut done) = (Vec::new(), 0);
    for run in found.chunk_by(|earlier, later| earlier.map(|index| index + 1) == *later) {
        runs.push(match run[0] {
            Some(first) => Run::Keep(first, first + run.len()),
            None => Run::Add(store(&new[done..done + run.len()])),
        });
        done += run.len();
    }
    Some(runs)
}

pub(super) fn apply<Item: Clone, Stored>(
    delta: Delta<Stored>,
    list: &mut Vec<Item>,
    restore: impl Fn(Stored, &[Item]) -> Result<Vec<Item>, Message>,
) -> Result<(), Message> {
    let Some(runs) = delta else { return Ok(()) };
    let mut new = Vec::with_capacity(list.len());
    for run in runs {
        match run {
            Run::Keep(from, to) => {
                new.extend_from_slice(list.get(from..to).ok_or_else(|| message!("stored.no_such_item"))?)
            }
            Run::Add(stored) => new.extend(restore(stored, list)?),
        }
    }
    *list = new;
    Ok(())
}
