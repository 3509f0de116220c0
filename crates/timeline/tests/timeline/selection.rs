//! The rules of a highlight.

use clipwright_timeline::selection::{Footage, Goal, Reason, select, settled};
use clipwright_timeline::{Clip, Flaw, Flawed, FrameFeatures, Phrase, Picture, ShotChange, Span, Transition};
use proptest::prelude::*;

use crate::{NTSC, phrase, seeded};

/// Evenly good, with a new look every 20 s, and all of it examined.
pub fn footage(seconds: f64, phrases: Vec<Phrase>) -> Footage {
    let features_at = |second: u32| {
        let look = vec![(second / 20 * 37 % 200) as u8; 4];
        FrameFeatures { at: f64::from(second), sharpness: 0.7, exposure: 0.9, motion: 0.3, colour: 0.5, look }
    };
    let whole = vec![Span::new(0.0, seconds)];
    let picture = Picture {
        features: (0..seconds as u32).map(features_at).collect(),
        examined: whole.clone(),
        ..Picture::default()
    };
    Footage {
        ranges: whole,
        picture,
        phrases,
        excitement: vec![0.1; seconds as usize * 10],
        excitement_step: 0.1,
        ..Footage::default()
    }
}

fn goal(seconds: f64) -> Goal {
    Goal { seconds, rate: NTSC, bpm: None, dissolves: true }
}

fn choose(footage: &Footage, goal: Goal) -> Vec<Clip> {
    select(std::slice::from_ref(footage), &goal).clips
}

pub fn length(clips: &[Clip]) -> f64 {
    NTSC.time_of(clips.iter().map(Clip::frames).sum())
}

pub fn used(clips: &[Clip], span: Span) -> f64 {
    clips.iter().map(|clip| clip.span(NTSC).overlap(span)).sum()
}

pub fn excite(footage: &mut Footage, span: Span) {
    footage.excitement[(span.start * 10.0) as usize..(span.end * 10.0) as usize].fill(1.0);
}

#[test]
fn takes_the_exciting_moment_unless_it_is_spoiled() {
    let (mut footage, loud) = (footage(120.0, Vec::new()), Span::new(70.0, 74.0));
    excite(&mut footage, loud);
    let clips = choose(&footage, goal(10.0));
    assert!(
        used(&clips, loud) > 2.0 && clips.iter().any(|clip| clip.reasons.contains(&Reason::ExcitingSound)),
        "{clips:?}"
    );
    for flaw in [Flaw::Black, Flaw::OutOfFocus, Flaw::Shaken, Flaw::Frozen] {
        footage.picture.flaws = vec![Flawed { flaw, span: loud }];
        assert_eq!(used(&choose(&footage, goal(10.0)), loud), 0.0, "{flaw:?}");
    }
}

#[test]
fn a_favour_wins_over_excitement_but_not_over_a_flaw() {
    let (mut footage, wanted, loud) = (footage(120.0, Vec::new()), Span::new(40.0, 44.0), Span::new(70.0, 74.0));
    excite(&mut footage, loud);
    footage.favoured = vec![(wanted, 1.0), (loud, -1.0)];
    let clips = choose(&footage, goal(8.0));
    assert!(used(&clips, wanted) > 3.0 && used(&clips, loud) < 1.0, "{clips:?}");
    footage.picture.flaws = vec![Flawed { flaw: Flaw::OutOfFocus, span: wanted }];
    assert_eq!(used(&choose(&footage, goal(8.0)), wanted), 0.0);
}

#[test]
fn a_slide_under_speech_is_not_frozen_footage() {
    let said = phrase(30.0, 34.0, "This chart shows our amazing growth in every region.");
    let mut footage = footage(60.0, vec![said.clone()]);
    footage.picture.flaws = vec![Flawed { flaw: Flaw::Frozen, span: Span::new(25.0, 40.0) }];
    assert_eq!(used(&choose(&footage, goal(10.0)), said.span), 4.0);
}

#[test]
fn uses_flawed_footage_only_for_want_of_better_and_says_so() {
    let mut footage = footage(60.0, Vec::new());
    footage.picture.flaws = vec![Flawed { flaw: Flaw::Shaken, span: Span::new(6.0, 60.0) }];
    let clips = choose(&footage, goal(12.0));
    assert!((length(&clips) - 12.0).abs() < 0.5 && used(&clips, Span::new(0.0, 6.0)) > 5.0, "{clips:?}");
    assert!(clips.last().unwrap().reasons.contains(&Reason::BestAvailable));
}

#[test]
fn never_pads() {
    let mut short = footage(12.0, Vec::new());
    assert_eq!(choose(&short, goal(30.0)), [Clip::new(0, 0..360).chosen_for(vec![Reason::AllThereIs])]);
    short.picture.flaws = vec![Flawed { flaw: Flaw::Black, span: Span::new(0.0, 4.0) }];
    assert_eq!(choose(&short, goal(30.0))[0].start, 120);
    let mut dark = footage(100.0, Vec::new());
    dark.picture.flaws = vec![Flawed { flaw: Flaw::Black, span: Span::new(8.0, 100.0) }];
    assert!((length(&choose(&dark, goal(30.0))) - 8.0).abs() < 0.1);
}

#[test]
fn starts_on_no_dangling_word_in_either_language() {
    for (leaning, standing) in [
        ("And the market had amazing noodles.", "The market had plain noodles today."),
        ("Has never sold more amazing noodles.", "The market had plain noodles today."),
        ("所以市场里的面条特别好吃。", "市场里的面条味道很一般。"),
    ] {
        let footage = footage(40.0, vec![phrase(10.0, 14.0, leaning), phrase(25.0, 29.0, standing)]);
        let clips = choose(&footage, goal(5.0));
        assert_eq!((used(&clips, Span::new(10.0, 14.0)), used(&clips, Span::new(25.0, 29.0))), (0.0, 4.0), "{leaning}");
    }
}

#[test]
fn prefers_the_topic_to_chatter_and_says_nothing_twice() {
    let lines = [
        "The glacier feeds this whole valley.",
        "Hang on, um, is this thing on?",
        "Yeah, okay, well.",
        "The glacier feeds this whole valley.",
        "Meltwater from the glacier turns the lake green.",
    ];
    let phrases: Vec<_> = (0..)
        .zip(lines)
        .map(|(index, text)| phrase(f64::from(index) * 6.0 + 1.0, f64::from(index) * 6.0 + 5.5, text))
        .collect();
    let clips = choose(&footage(31.0, phrases.clone()), goal(10.0));
    let kept: Vec<_> = phrases.iter().filter(|phrase| used(&clips, phrase.span) > 0.0).map(Phrase::text).collect();
    assert_eq!(kept, [lines[0], lines[4]]);
}

#[test]
fn speech_takes_in_its_echo_but_not_steady_noise() {
    let end = |pause: [f32; 2]| {
        let levels = [[-20.0; 20].as_slice(), &[pause[0]; 4], &[pause[1]; 16]].concat();
        settled(vec![phrase(0.0, 2.0, "Hello there.")], &levels, 0.1)[0].span.end
    };
    assert_eq!([end([-38.0, -70.0]), end([-38.0, -38.0]), end([-50.0, -70.0])], [2.35, 2.0, 2.0]);
}

#[test]
fn a_long_whole_sentence_beats_two_halves() {
    let said = [
        phrase(2.0, 6.0, "When the ferry left the island,"),
        phrase(6.5, 13.0, "the island shrank behind the ferry until it was gone."),
        phrase(14.0, 17.5, "The ferry took us,"),
        phrase(17.7, 22.5, "by night, to another island."),
        phrase(23.5, 27.5, "Because the ferry was so late,"),
        phrase(28.0, 39.0, "nobody on the island was awake to meet the ferry."),
    ];
    let clips = choose(&footage(40.0, said.to_vec()), goal(9.0));
    assert!(clips.len() == 1 && used(&clips, Span::new(14.0, 22.5)) == 8.5, "{clips:?}");
}

#[test]
fn a_long_pause_ends_a_sentence_only_where_there_is_no_punctuation_to_go_by() {
    let (tail, whole) = (Span::new(20.0, 24.0), Span::new(30.0, 34.0));
    let said = [
        ("The glacier that we saw", 5.0),
        ("Amazing glacier ice everywhere around.", tail.start),
        ("Rivers feed the lake below.", whole.start),
    ];
    let clips = choose(&footage(40.0, said.map(|(text, at)| phrase(at, at + 4.0, text)).to_vec()), goal(5.0));
    assert_eq!((used(&clips, tail), used(&clips, whole)), (0.0, 4.0));
    let clips =
        choose(&footage(40.0, said.map(|(text, at)| phrase(at, at + 4.0, &text.replace('.', ""))).to_vec()), goal(5.0));
    assert_eq!(used(&clips, tail), 4.0);
}

#[test]
fn keeps_the_laugh() {
    let mut footage = footage(40.0, vec![phrase(20.0, 23.0, "The goat ate my passport.")]);
    excite(&mut footage, Span::new(23.0, 25.0));
    let clips = choose(&footage, goal(5.0));
    assert!(used(&clips, Span::new(20.0, 24.5)) == 4.5 && clips[0].reasons.contains(&Reason::Reaction), "{clips:?}");
}

#[test]
fn wordless_cuts_land_on_beats_and_draw_from_all_the_footage() {
    let clips = choose(&footage(300.0, Vec::new()), Goal { bpm: Some(124.0), ..goal(30.0) });
    for count in 1..clips.len() {
        let beats = length(&clips[..count]) * 124.0 / 60.0;
        assert!((beats - beats.round()).abs() * 60.0 / 124.0 <= NTSC.time_of(1), "join {count} of {clips:?}");
    }
    for fifth in 0..5 {
        assert!(used(&clips, Span::new(0.0, 60.0).shifted(f64::from(fifth) * 60.0)) > 0.0, "{clips:?}");
    }
}

#[test]
fn shows_no_flash_of_a_neighbouring_shot() {
    let mut footage = footage(100.0, Vec::new());
    let cuts: Vec<_> = (1..70).map(|count| count * 41).collect();
    footage.picture.changes =
        cuts.iter().map(|cut| ShotChange { at: NTSC.time_of(*cut), transition: Transition::Cut }).collect();
    let clips = choose(&footage, goal(20.0));
    assert!(clips.iter().any(|clip| clip.dissolve.is_some()));
    for (index, clip) in clips.iter().enumerate() {
        let before = clip.dissolve.map_or(0, |dissolve| dissolve.before);
        let after = clips.get(index + 1).and_then(|next| next.dissolve).map_or(0, |dissolve| dissolve.after);
        let is_near_edge = |cut: &&i64| {
            (clip.start - before + 1..clip.start + 8).contains(cut) && before + **cut != clip.start
                || (clip.end - 8..clip.end + after).contains(cut)
        };
        assert_eq!(cuts.iter().find(is_near_edge), None, "{clip:?}");
    }
}

#[test]
fn asks_for_a_close_look_at_its_choice_only() {
    let mut footage = footage(300.0, Vec::new());
    footage.picture.examined.clear();
    let first = select(std::slice::from_ref(&footage), &goal(20.0));
    footage.picture.examined = first.to_examine.iter().map(|(_, span)| *span).collect();
    let seconds: f64 = footage.picture.examined.iter().map(|span| span.length()).sum();
    assert!((20.0..40.0).contains(&seconds), "{seconds}");
    assert_eq!(select(&[footage], &goal(20.0)).to_examine, []);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_talk_is_cut_to_length_in_order_and_between_words(
        talk in prop::collection::vec((1.0..7.0, prop_oneof![0.2..0.7, 0.2..0.7, 0.7..6.0], any::<bool>()), 16..50),
        share in 0.1..0.95_f64,
    ) {
        let (mut phrases, mut at) = (Vec::new(), 0.5);
        for (index, (seconds, pause, ends)) in talk.into_iter().enumerate() {
            let words: Vec<_> = (0..(seconds * 3.0) as usize).map(|word| format!("{}x{word}", index % 9)).collect();
            phrases.push(phrase(at, at + seconds, &(words.join(" ") + if ends { "." } else { "," })));
            at += seconds + pause;
        }
        let wanted = (at * share).round().max(5.0);
        let clips = choose(&footage(at, phrases.clone()), goal(wanted));
        prop_assert!((length(&clips) - wanted).abs() <= 0.5, "{} s for {wanted} of {at}", length(&clips));
        prop_assert!(clips.windows(2).all(|pair| pair[0].end <= pair[1].start));
        prop_assert!(clips.iter().all(|clip| !clip.reasons.is_empty() && clip.start >= 0 && clip.end <= NTSC.frame_at(at)));
        for edge in clips.iter().flat_map(|clip| [clip.start, clip.end]).map(|frame| NTSC.time_of(frame)) {
            let mut words = phrases.iter().flat_map(|phrase| &phrase.words);
            prop_assert!(!words.any(|word| word.span.padded(-0.02).contains(edge)), "a cut at {edge}");
        }
    }
}
