//! Choosing again on a timeline that the user has changed.

use std::ops::Range;

use clipwright_timeline::GeneratorKind::{Highlight, Montage, Shorts};
use clipwright_timeline::selection::Reason;
use clipwright_timeline::{Candidates, Clip, Cut, GeneratorKind, PUBLISHING_LUFS, RemovalKind, Timeline};

use crate::{footage, ranges, timeline};

const SHORTS: GeneratorKind = Shorts { shortest: 2.0, longest: 4.0 };

fn choose(timeline: &mut Timeline, candidates: Candidates, chosen: &[(usize, Range<i64>)]) {
    let clip =
        |(source, frames): &(usize, Range<i64>)| Clip::new(*source, frames.clone()).chosen_for(vec![Reason::Voice]);
    timeline.choose(candidates, chosen.iter().map(clip).collect(), None, false);
    timeline.tidy().unwrap();
}

/// A choice from the first two of three files.
fn highlight() -> Timeline {
    let mut timeline = timeline(&[(0, 0..100), (1, 0..100), (2, 0..100)]);
    let candidates = timeline.candidates(Highlight, 6.0);
    choose(&mut timeline, candidates, &[(0, 10..30), (0, 60..80), (1, 40..60)]);
    timeline
}

fn each_short(timeline: &Timeline) -> Vec<Vec<(usize, Range<i64>)>> {
    timeline.sequences.iter().map(|sequence| ranges(&sequence.clips)).collect()
}

#[test]
fn an_untouched_choice_is_made_afresh_from_all_the_footage_and_prefers_what_was_seen() {
    let mut timeline = highlight();
    assert_eq!(timeline.first().loudness_target(), Some(PUBLISHING_LUFS));
    let candidates = timeline.candidates(Highlight, 4.0);
    assert_eq!(
        (ranges(&candidates.from.clips), candidates.seconds),
        (vec![(0, 0..100), (1, 0..100), (2, 0..100)], 4.0)
    );
    assert_eq!(candidates.seen, timeline.shown());
    assert!(timeline.candidates(Montage, 4.0).seen.is_empty());

    let id = timeline.first().clips[1].id;
    choose(&mut timeline, candidates, &[(0, 55..75), (2, 0..20)]);
    assert_eq!(timeline.first().clips[0].id, id, "a clip that is chosen again keeps its id");
    assert!(timeline.excluded().is_empty(), "what the generator dropped may be chosen again");
}

#[test]
fn what_was_trimmed_before_the_first_choice_is_never_offered() {
    let mut timeline = timeline(&[(0, 20..100)]);
    let candidates = timeline.candidates(Highlight, 2.0);
    choose(&mut timeline, candidates, &[(0, 40..60)]);
    assert_eq!(ranges(&timeline.candidates(Highlight, 9.0).from.clips), [(0, 20..100)]);
}

#[test]
fn a_longer_cut_draws_only_on_what_was_never_shown_and_keeps_the_users_order() {
    let mut timeline = highlight();
    timeline.nudge(3, 0.0, 1.0).unwrap();
    timeline.sequences[0].clips.pop();
    timeline.sequences[0].clips.reverse();
    assert_eq!(timeline.candidates(Montage, 9.0).from.shown_sources(), [0, 1, 2]);
    let mut montage = timeline.clone();
    montage.generator.as_mut().unwrap().kind = Montage;
    assert_eq!(
        montage.candidates(Montage, 9.0).from.shown_sources(),
        [0, 2],
        "a file whose clips were dropped stays out"
    );

    let candidates = timeline.candidates(Highlight, 9.0);
    let spare = [(0, 0..10), (0, 30..60), (0, 80..100), (1, 0..40), (1, 60..100), (2, 0..100)];
    assert_eq!((ranges(&candidates.from.clips), candidates.seconds), (spare.to_vec(), 5.0));
    choose(&mut timeline, candidates, &[(0, 0..5), (0, 85..100)]);
    assert_eq!(ranges(timeline.clips()), [(0, 60..80), (0, 85..100), (0, 0..5), (0, 10..30)]);

    let candidates = timeline.candidates(Highlight, 2.0);
    choose(&mut timeline, candidates, &[(0, 10..20), (0, 60..70)]);
    assert_eq!(ranges(timeline.clips()), [(0, 60..70), (0, 10..20)]);
    assert_eq!(timeline.excluded(), footage(&[(1, 40..60)]), "what the user dropped stays out");
}

#[test]
fn a_pinned_clip_stays_as_it_is_unless_it_alone_is_too_long() {
    let mut timeline = highlight();
    timeline.nudge(2, 0.0, 1.0).unwrap();
    let pinned = timeline.first().clips[1].clone();
    let candidates = timeline.candidates(Highlight, 5.0);
    assert_eq!((ranges(&candidates.from.clips), candidates.seconds), (vec![(0, 10..30), (1, 40..60)], 2.0));
    choose(&mut timeline, candidates, &[(0, 15..25), (1, 40..50)]);
    assert_eq!(ranges(timeline.clips()), [(0, 15..25), (0, 60..90), (1, 40..50)]);
    assert_eq!(timeline.first().clips[1], pinned);

    assert_eq!(timeline.candidates(Highlight, 3.0).from.clips, []);
    assert_eq!(ranges(&timeline.candidates(Highlight, 2.0).from.clips), [(0, 60..90)]);
}

#[test]
fn what_the_user_took_out_is_excluded_until_they_put_it_back() {
    let mut timeline = highlight();
    timeline.sequences[0].clips.remove(0);
    assert_eq!(timeline.pool(), footage(&[(0, 0..10), (0, 30..100), (1, 0..100), (2, 0..100)]));
    timeline.accept_as_chosen();
    assert_eq!(ranges(&timeline.candidates(Highlight, 4.0).from.clips)[..2], [(0, 0..10), (0, 30..100)]);
    timeline.insert_footage(&footage(&[(0, 10..20)]));
    assert_eq!(timeline.excluded(), footage(&[(0, 20..30)]));
}

#[test]
fn a_new_length_is_that_of_the_result_at_the_timelines_speed() {
    let mut timeline = highlight();
    timeline.sequences[0].clips.iter_mut().for_each(|clip| (clip.speed, clip.gain) = (2.0, -3.0));
    let candidates = timeline.candidates(Highlight, 5.0);
    assert_eq!(
        (candidates.seconds, candidates.bpm_for(120.0), timeline.candidates_to_add(5.0).seconds),
        (10.0, 60.0, 4.0)
    );
    let candidates = timeline.candidates_to_add(5.0);
    choose(&mut timeline, candidates, &[(2, 0..40)]);
    assert_eq!((timeline.seconds(), ranges(timeline.clips()).pop()), (5.0, Some((2, 0..40))));
    assert!(timeline.clips().all(|clip| clip.gain == -3.0));
}

#[test]
fn a_generator_forgets_a_dropped_source() {
    let mut timeline = highlight();
    timeline.sequences[0].clips.pop();
    timeline.retain_sources(|source| source != 2);
    assert_eq!(timeline.pool(), footage(&[(0, 0..100), (1, 0..40), (1, 60..100)]));
}

#[test]
fn shorts_are_cut_again_from_all_their_footage_less_what_the_user_took_out() {
    let mut timeline = timeline(&[(0, 0..100)]);
    timeline.make_shorts([10..40, 60..90], SHORTS);
    timeline.tidy().unwrap();
    assert_eq!(each_short(&timeline), [[(0, 10..40)], [(0, 60..90)]]);

    let cut = Cut { frames: 10..15, kind: RemovalKind::Words, text: "So".to_owned() };
    timeline.remove(|short, _| Vec::from_iter((short == 0).then(|| cut.clone())));
    assert_eq!(ranges(&timeline.footage_for_shorts().clips), [(0, 0..20), (0, 25..100)]);
    timeline.make_shorts([5..45, 50..90], SHORTS);
    assert_eq!(each_short(&timeline), [vec![(0, 5..20), (0, 25..50)], vec![(0, 55..95)]]);
    let removals: Vec<_> = timeline.sequences.iter().map(|short| short.removals.len()).collect();
    assert_eq!(removals, [1, 0], "a removal stays with the short that it lies in");
}

#[test]
fn each_short_keeps_the_intro_and_the_outro_however_often_it_is_cut() {
    let mut timeline = timeline(&[(0, 0..100)]);
    timeline.make_shorts([10..40, 60..90], SHORTS);
    for short in &mut timeline.sequences {
        short.insert_clips(1, vec![Clip::new(2, 0..5)]);
        short.insert_clips(0, vec![Clip::new(1, 0..10)]);
    }
    for _ in 0..2 {
        assert_eq!(ranges(&timeline.footage_for_shorts().clips), [(0, 0..100)]);
        timeline.make_shorts([0..20, 70..90], SHORTS);
        timeline.tidy().unwrap();
        assert_eq!(each_short(&timeline), [0..20, 70..90].map(|frames| [(1, 0..10), (0, frames), (2, 0..5)]));
    }
    let ids: std::collections::BTreeSet<_> = timeline.clips().map(|clip| clip.id).collect();
    assert_eq!(ids.len(), 6);
}
