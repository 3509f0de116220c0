//! Choosing again on a sequence that the user has changed.

use std::ops::Range;

use clipwright_timeline::selection::Reason;
use clipwright_timeline::{Clip, Offer, Operation, Rate, Sequence};

fn choose(sequence: &mut Sequence, offer: Offer, chosen: &[(usize, Range<i64>)]) {
    let clip = |(source, frames): &(usize, Range<i64>)| Clip {
        reasons: vec![Reason::Voice],
        ..Clip::new(*source, frames.clone())
    };
    let operations = sequence.choosing(offer, chosen.iter().map(clip).collect(), false);
    operations.into_iter().for_each(|operation| sequence.apply(operation));
}

fn change(sequence: &mut Sequence, change: impl FnOnce(&mut Sequence)) {
    let mut changed = sequence.clone();
    change(&mut changed);
    sequence.apply(Operation::SetClips { clips: changed.clips });
}

fn frames(sequence: &Sequence) -> Vec<(usize, Range<i64>)> {
    sequence.clips.iter().map(|clip| (clip.source, clip.start..clip.end)).collect()
}

/// Three files of 100 frames, and a choice from the first two.
fn highlight() -> Sequence {
    let mut sequence = crate::sequence(64, 64, Rate::new(10, 1), &[10.0; 3]);
    let offer = sequence.offer_for_highlight(6.0);
    choose(&mut sequence, offer, &[(0, 10..30), (0, 60..80), (1, 40..60)]);
    sequence
}

#[test]
fn a_longer_cut_draws_only_on_what_was_never_shown_and_keeps_the_users_order() {
    let mut sequence = highlight();
    change(&mut sequence, |it| it.nudge(3, 0.0, 1.0).unwrap());
    change(&mut sequence, |it| _ = it.clips.pop());
    change(&mut sequence, |it| it.clips.reverse());
    let sources = sequence.offer_for_montage(9.0).from.shown_sources();
    assert_eq!(sources, [0, 2]);

    let offer = sequence.offer_for_highlight(9.0);
    let spare = [(0, 0..10), (0, 30..60), (0, 80..100), (1, 0..40), (1, 70..100), (2, 0..100)];
    assert_eq!((frames(&offer.from), offer.seconds), (spare.to_vec(), 5.0));
    choose(&mut sequence, offer, &[(0, 0..5), (0, 85..100)]);
    assert_eq!(frames(&sequence), [(0, 60..80), (0, 85..100), (0, 0..5), (0, 10..30)]);

    let offer = sequence.offer_for_highlight(2.0);
    choose(&mut sequence, offer, &[(0, 10..20), (0, 60..70)]);
    assert_eq!(frames(&sequence), [(0, 60..70), (0, 10..20)]);
}

#[test]
fn a_new_length_is_that_of_the_result_at_the_timelines_speed() {
    let mut sequence = highlight();
    change(&mut sequence, |it| it.clips.iter_mut().for_each(|clip| clip.speed = 2.0));
    let offer = sequence.offer_for_highlight(5.0);
    assert_eq!((offer.seconds, offer.bpm_for(120.0)), (4.0, 60.0));
    choose(&mut sequence, offer, &[(2, 0..40)]);
    assert_eq!((sequence.seconds(), frames(&sequence).pop()), (5.0, Some((2, 0..40))));
}
