//! What a video is to start with, end on, include or be about.

use clipwright_timeline::End;

use super::{Context, Intents};
use crate::commands::{IncludeFootage, MoveShot};
use crate::request::clause::Clause;
use crate::request::intent::Intent;
use crate::request::word::Role;
use crate::target::Target;

pub(super) fn read(clause: &mut Clause, context: &Context) -> Intents {
    let mut intents: Vec<_> =
        clause.take_seen(Role::Theme).into_iter().map(|it| Intent::Theme(context.text(it))).collect();
    for (role, to) in [(Role::First, End::First), (Role::Last, End::Last)] {
        let mut subjects = context.take_subjects(clause, role);
        // Each goes before the last one that was moved to the start.
        if to == End::First {
            subjects.reverse();
        }
        intents.extend(subjects.into_iter().map(|subject| Intent::Command(MoveShot { subject, to }.into())));
    }
    let missed = context.take_subjects(clause, Role::Missed).into_iter().map(|subject| Target::Seen { subject });
    intents.extend(missed.map(|target| Intent::Command(IncludeFootage { target }.into())));
    Ok(intents)
}
