//! A transcript that grows with the cut.

use clipwright_timeline::{Phrase, Span, Transcript};

use crate::phrase;

const VOICE: [Span; 2] = [Span::new(1.0, 3.0), Span::new(3.3, 7.3)];

/// The parts that are listened to when the clip grows to `used`, and what is then said.
fn grown(phrases: Vec<Phrase>, heard: Span, used: Span, found: Vec<Phrase>) -> (Vec<Span>, Vec<String>) {
    let mut transcript = Transcript { phrases, heard: vec![heard], ..Transcript::default() };
    let parts = transcript.parts_to_hear(&[used], &VOICE);
    transcript.add_heard(&parts, found);
    assert_eq!(transcript.parts_to_hear(&[used], &VOICE), []);
    assert!(transcript.phrases.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
    (parts, transcript.phrases.iter().map(Phrase::text).collect())
}

#[test]
fn a_nudge_rewrites_no_phrase_that_was_heard_before() {
    let known = vec![phrase(1.0, 3.0, "The boats come home.")];
    let again = vec![phrase(1.0, 3.05, "The boat scum home"), phrase(3.3, 4.3, "We")];
    let (parts, said) = grown(known, Span::new(0.0, 3.17), Span::new(0.0, 4.3), again);
    assert_eq!((parts, said.join("|")), (vec![Span::new(1.0, 4.3)], "The boats come home.|We".to_owned()));

    let known = vec![phrase(3.3, 7.3, "We ate our lunch.")];
    let again = vec![phrase(1.0, 3.0, "The boats come home."), phrase(3.3, 7.3, "Wait, our launch")];
    assert_eq!(
        grown(known, Span::new(3.18, 8.0), Span::new(0.0, 8.0), again).1,
        ["The boats come home.", "We ate our lunch."]
    );
}

#[test]
fn only_the_word_that_the_old_edge_cut_off_is_heard_anew() {
    let (known, heard) = (vec![phrase(3.3, 6.0, "We ate ow")], Span::new(3.2, 6.0));
    let again = vec![phrase(3.3, 7.3, "Wee eight our lunch.")];
    assert_eq!(grown(known.clone(), heard, Span::new(3.2, 8.0), again).1.join(" "), "We ate our lunch.");
    assert_eq!(grown(known, heard, Span::new(3.2, 8.0), Vec::new()).1, ["We ate ow"]);
}

#[test]
fn new_footage_with_no_voice_is_not_listened_to() {
    let known = vec![phrase(1.0, 3.0, "The boats come home.")];
    assert_eq!(grown(known, Span::new(0.9, 3.1), Span::new(0.0, 3.3), Vec::new()).0, []);
}
