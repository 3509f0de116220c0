//! The rules of a montage.

use std::collections::BTreeSet;

use clipwright_timeline::montage::{Goal, Montage, MontageSource, Unused, make};
use clipwright_timeline::selection::{Events, Reason};
use clipwright_timeline::{Clip, Flaw, Flawed, Kind, Rate, Span};
use proptest::prelude::*;

use crate::events::seen;
use crate::selection::{excite, footage, length, used};
use crate::{NTSC, seeded};

/// A length of 0 stands for a photo.
fn materials(lengths: &[f64]) -> Vec<MontageSource> {
    let material = |(source, seconds): (usize, &f64)| {
        let (kind, seconds) = if *seconds == 0.0 { (Kind::Photo, 3.0) } else { (Kind::Video, *seconds) };
        MontageSource { source, kind, footage: footage(seconds, Vec::new()) }
    };
    lengths.iter().enumerate().map(material).collect()
}

fn at_120(materials: &[MontageSource], seconds: Option<f64>) -> Montage {
    make(materials, &Goal { seconds, rate: NTSC, bpm: Some(120.0), energies: Vec::new() })
}

fn spoil(material: &mut MontageSource, flaw: Flaw, start: f64, end: f64) {
    material.footage.picture.flaws.push(Flawed { flaw, span: Span::new(start, end) });
}

fn sources(montage: &Montage) -> Vec<usize> {
    montage.clips.iter().map(|clip| clip.source).collect()
}

#[test]
fn by_default_each_source_gets_a_part_and_the_lengths_vary_by_half_bars() {
    let montage = at_120(&materials(&[9.0, 0.0, 20.0, 8.0, 0.0, 7.0, 60.0, 9.0]), None);
    assert!(sources(&montage) == [0, 1, 2, 3, 4, 5, 6, 7] && (length(&montage.clips) - 20.0).abs() < 0.02);
    let beats: BTreeSet<_> = montage.clips.iter().map(|clip| (clip.span(NTSC).length() * 2.0).round() as u32).collect();
    assert!(beats.len() > 1 && beats.iter().all(|beats| beats % 2 == 0), "{beats:?}");
}

#[test]
fn too_few_sources_give_several_parts_and_too_little_is_not_padded() {
    let montage = at_120(&materials(&[60.0, 4.0]), None);
    assert!(sources(&montage) == [0, 0, 0, 0, 1] && (length(&montage.clips) - 16.0).abs() < 0.02, "{montage:?}");
    assert!(montage.clips[0].span(NTSC).end < 16.0 && montage.clips[3].span(NTSC).start > 44.0, "{montage:?}");
    let montage = at_120(&materials(&[5.2, 0.3, 3.1]), Some(60.0));
    assert!((length(&montage.clips) - 8.0).abs() < 0.02 && montage.unused == [(1, Unused::TooShort)], "{montage:?}");
}

#[test]
fn of_too_many_the_best_are_used_and_of_a_burst_only_one() {
    let mut photos = materials(&[0.0; 8]);
    for (photo, (sharpness, look)) in photos.iter_mut().zip([
        (0.2, 0),
        (0.9, 30),
        (1.0, 30),
        (0.9, 30),
        (0.7, 90),
        (0.1, 120),
        (0.7, 150),
        (0.3, 200),
    ]) {
        photo
            .footage
            .picture
            .features
            .iter_mut()
            .for_each(|seen| (seen.sharpness, seen.look) = (sharpness, vec![look]));
    }
    let montage = at_120(&photos, Some(3.0));
    assert_eq!(sources(&montage), [2, 4, 6]);
    assert_eq!(montage.unused, [0, 1, 3, 5, 7].map(|source| (source, Unused::NoRoom)));
}

#[test]
fn near_duplicates_and_accidents_go_unless_the_length_needs_them() {
    let mut clips = materials(&[6.0; 5]);
    clips.iter_mut().zip([0, 1, 1, 2, 3]).for_each(|(clip, scene)| clip.footage.seen = seen(6.0, scene));
    clips[1].footage.picture.features.iter_mut().for_each(|frame| frame.sharpness = 0.4);
    clips[3].footage.seen.iter_mut().for_each(|frame| frame.is_accidental = true);
    assert_eq!(at_120(&clips, Some(12.0)).unused, [(1, Unused::NearDuplicate), (3, Unused::Accidental)]);
    assert_eq!(at_120(&clips, Some(22.0)).unused, [(3, Unused::Accidental)]);
}

#[test]
fn a_file_gives_the_part_in_which_something_happens() {
    let mut clips = materials(&[40.0, 6.0, 6.0]);
    let footage = &mut clips[0].footage;
    footage.seen = seen(40.0, 0);
    footage.seen[29..31].iter_mut().for_each(|frame| (frame.drama, frame.subject) = (3.0, Some("dog")));
    footage.events = Events::of(footage);
    let clip = at_120(&clips, Some(8.0)).clips.remove(0);
    assert!(clip.span(NTSC).overlap(Span::new(29.0, 31.0)) > 1.7 && clip.subject.as_deref() == Some("dog"), "{clip:?}");
}

#[test]
fn clips_are_shorter_where_the_music_is_fuller() {
    let energies = [[0.5; 8], [1.0; 8]].concat();
    let montage = make(&materials(&[20.0; 12]), &Goal { seconds: Some(32.0), rate: NTSC, bpm: Some(120.0), energies });
    let in_first_half = (1..=12).filter(|count| length(&montage.clips[..*count]) < 16.1).count();
    assert!(in_first_half <= 4 && montage.clips.len() == 12, "{montage:?}");
}

#[test]
fn flawed_footage_is_used_only_where_nearly_all_is() {
    for flaw in [Flaw::Black, Flaw::OutOfFocus, Flaw::Shaken] {
        let mut clips = materials(&[20.0, 20.0]);
        excite(&mut clips[0].footage, Span::new(0.0, 12.0));
        spoil(&mut clips[0], flaw, 0.0, 12.0);
        spoil(&mut clips[1], flaw, 0.0, 20.0);
        let montage = at_120(&clips, Some(12.0));
        assert!(used(&montage.clips, Span::new(0.0, 12.0)) == 0.0 && montage.unused == [(1, Unused::Flawed)]);

        spoil(&mut clips[0], flaw, 12.0, 20.0);
        let montage = at_120(&clips, Some(12.0));
        assert!((length(&montage.clips) - 12.0).abs() < 0.02, "{montage:?}");
        assert!(montage.clips.iter().all(|clip| clip.reasons.contains(&Reason::BestAvailable)));
    }
}

#[test]
fn takes_the_lively_part_but_cuts_outside_its_words() {
    let (mut clips, voice) = (materials(&[30.0]), Span::new(18.9, 20.4));
    excite(&mut clips[0].footage, Span::new(20.0, 23.0));
    clips[0].footage.unheard = vec![voice];
    let clips = at_120(&clips, Some(3.0)).clips;
    assert!(used(&clips, Span::new(20.0, 23.0)) > 1.5 && [0.0, voice.length()].contains(&used(&clips, voice)));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_cut_is_on_a_beat_and_nothing_shows_twice(
        lengths in prop::collection::vec(prop_oneof![Just(0.0), 0.2..6.0, 6.0..90.0], 1..25),
        seconds in 1.0..200.0_f64,
        bpm in 50.0..200.0_f64,
        rate in prop::sample::select(vec![NTSC, Rate::new(10, 1), Rate::new(25, 1), Rate::new(60, 1)]),
    ) {
        let Montage { clips, unused } = make(&materials(&lengths), &Goal { seconds: Some(seconds), rate, bpm: Some(bpm), energies: Vec::new() });
        let (beat, mut at) = (60.0 / bpm, 0);
        for clip in &clips {
            at += clip.frames();
            let beats = rate.time_of(at) / beat;
            prop_assert!((beats - beats.round()).abs() * beat <= rate.time_of(1) * 0.501);
            let is_inside = lengths[clip.source] == 0.0 || clip.span(rate).end <= lengths[clip.source] + 1e-6;
            prop_assert!(clip.start >= 0 && clip.frames() > 0 && is_inside && !clip.reasons.is_empty());
        }
        let is_before = |a: &Clip, b: &Clip| (a.source, a.end) <= (b.source, b.start);
        prop_assert!(clips.is_sorted_by(is_before));
        let shown: BTreeSet<_> = clips.iter().map(|clip| clip.source).collect();
        prop_assert_eq!(shown.len() + unused.len(), lengths.len());
        let whole_beats = |length: &f64| ((if *length == 0.0 { 9.0 } else { length - 0.1 }) / beat).floor() * beat;
        let possible = seconds.min(lengths.iter().map(whole_beats).sum());
        let total = rate.time_of(at);
        prop_assert!(total <= seconds.max(beat) + 0.5 && total >= possible - (beat - 0.3).max(0.5), "{total} of {possible}");
    }
}
