//! Several shorts from one recording.

use clipwright_timeline::selection::{Footage, Reason, Short, ShortsGoal, shorts};
use clipwright_timeline::talk::SequenceSpeech;
use clipwright_timeline::{Flaw, Flawed, Phrase, Span};

use crate::{NTSC, phrase, sequence};

fn choose(seconds: f64, footage: Footage, count: Option<usize>) -> Vec<Short> {
    let (sequence, speech) = (sequence(640, 360, NTSC, &[seconds]), [footage.phrases.clone()]);
    let found = shorts(
        &SequenceSpeech::on(&sequence, &speech),
        &[],
        &[footage],
        ShortsGoal { count, shortest: 30.0, longest: 60.0 },
    );
    assert!(found.windows(2).all(|pair| pair[0].frames.end <= pair[1].frames.start), "{found:?}");
    found
}

fn footage(phrases: Vec<Phrase>) -> Footage {
    Footage { phrases, excitement_step: 0.1, ..Footage::default() }
}

fn span(short: &Short) -> Span {
    Span::new(NTSC.time_of(short.frames.start), NTSC.time_of(short.frames.end))
}

/// Only every third phrase could open a short, and every third cannot close one.
fn lecture(seconds: u32) -> Footage {
    let texts =
        ["Bread needs flour and water.", "And the dough must rest for hours,", "which gives the crust its taste."];
    let said =
        |index: u32| phrase(f64::from(index) * 4.0 + 0.5, f64::from(index) * 4.0 + 4.0, texts[index as usize % 3]);
    footage((0..seconds / 4).map(said).collect())
}

#[test]
fn a_short_starts_and_ends_where_the_topic_does() {
    let said =
        |index: u32| phrase(f64::from(index) * 4.0 + 0.5, f64::from(index) * 4.0 + 4.0, "Bread needs good flour.");
    let (sequence, footage) = (sequence(640, 360, NTSC, &[141.0]), footage((0..35).map(said).collect()));
    let speech = [footage.phrases.clone()];
    for starts in [[0, 9, 22], [0, 14, 24]] {
        let topic_of = |sentence: usize| starts.iter().rposition(|start| *start <= sentence);
        let vector = |sentence| (0..3).map(|axis| if topic_of(sentence) == Some(axis) { 1.0 } else { 0.2 }).collect();
        let (vectors, goal) =
            (Vec::from_iter((0..35).map(vector)), ShortsGoal { count: Some(3), shortest: 30.0, longest: 60.0 });
        let found = shorts(&SequenceSpeech::on(&sequence, &speech), &vectors, std::slice::from_ref(&footage), goal);
        assert_eq!(Vec::from_iter(found.iter().map(|short| (span(short).start / 4.0).round() as usize)), starts);
    }
}

#[test]
fn each_short_is_whole_and_of_the_right_length() {
    for (seconds, count, made) in [(180, Some(3), 3), (180, Some(9), 5), (900, None, 10)] {
        let found = choose(f64::from(seconds) + 1.0, lecture(seconds), count);
        assert_eq!(found.len(), made);
        for short in found {
            assert!((30.0..=60.0).contains(&span(&short).length()), "{short:?}");
            assert!(short.said.starts_with("Bread") && short.said.ends_with('.'), "{short:?}");
            assert!(short.reasons.contains(&Reason::WholeThought));
        }
    }
}

#[test]
fn without_speech_the_lively_parts_are_taken_unless_they_are_spoiled() {
    let mut quiet = footage(Vec::new());
    quiet.excitement = (0..4000).map(|step| f32::from((1000..1400).contains(&(step % 2000)))).collect();
    let found = choose(400.0, quiet.clone(), Some(2));
    for (short, lively) in found.iter().zip([Span::new(100.0, 140.0), Span::new(300.0, 340.0)]) {
        assert!(span(short).overlap(lively) >= 30.0 && short.reasons == [Reason::ExcitingSound], "{short:?}");
    }
    quiet.picture.flaws = vec![Flawed { flaw: Flaw::Black, span: Span::new(100.0, 140.0) }];
    let found = choose(400.0, quiet, None);
    assert!(!found.is_empty() && found.iter().all(|short| span(short).start > 250.0), "{found:?}");
}

#[test]
fn footage_too_short_for_one_is_taken_whole() {
    let found = choose(13.0, lecture(12), Some(2));
    assert_eq!((found.len(), &found[0].frames, &found[0].reasons[..]), (1, &(0..390), &[Reason::AllThereIs][..]));
}

#[test]
fn favoured_passages_are_preferred_and_disfavoured_ones_avoided() {
    for passages in
        [[Span::new(96.0, 156.0), Span::new(480.0, 540.0)], [Span::new(240.0, 276.0), Span::new(720.0, 756.0)]]
    {
        let mut lecture = lecture(900);
        lecture.favoured = passages.map(|passage| (passage, 0.5)).to_vec();
        for (short, passage) in choose(901.0, lecture.clone(), Some(2)).iter().zip(passages) {
            assert!(span(short).overlap(passage) >= 30.0, "{:?} is not in {passage:?}", span(short));
        }
        lecture.favoured = vec![(Span::new(passages[0].end, 901.0), -1.0)];
        assert!(choose(901.0, lecture, Some(2)).iter().all(|short| span(short).end <= passages[0].end + 1.0));
    }
}
