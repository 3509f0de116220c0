//! Cuts by what is said leave no wordless sliver of a clip.

use clipwright_timeline::talk::{EditedTranscript, SequenceSpeech};
use clipwright_timeline::tighten::{Disfluencies, cuts};
use clipwright_timeline::{Clip, Phrase, Rate, Sequence, Span};
use proptest::prelude::*;

use crate::{phrase, ranges, seeded, sequence};

const RATE: Rate = Rate::new(25, 1);
const SAID: [&str; 4] = ["One red hen.", "Um.", "Two big ducks.", "Three grey geese."];

/// A clip for each sentence, with these frames of quiet before and after it.
fn clips_with(margins: &[(i64, i64)]) -> (Sequence, Vec<Vec<Phrase>>) {
    let mut sequence = sequence(640, 360, RATE, &[50.0]);
    let starts = [100, 350, 600, 850];
    let clip = |(start, (before, after)): (i64, &(i64, i64))| Clip::new(0, start - before..start + 50 + after);
    sequence.clips = starts.into_iter().zip(margins).map(clip).collect();
    let said = |(start, text)| phrase(RATE.time_of(start), RATE.time_of(start + 50), text);
    (sequence, vec![starts.into_iter().zip(SAID).map(said).collect()])
}

#[test]
fn a_struck_sentence_goes_only_where_it_was_struck() {
    let mut sequence = sequence(640, 360, RATE, &[10.0]);
    let speech = [vec![phrase(1.0, 2.0, "Say it again."), phrase(4.0, 5.0, "Say it again."), phrase(7.0, 8.0, "Bye.")]];
    let listed = SequenceSpeech::on(&sequence, &speech).spoken();
    assert_eq!(sequence.cut_of_sentence(&listed, 3.0), None);
    sequence.remove(&[sequence.cut_of_sentence(&listed, 4.5).unwrap()], 1);
    let left = sequence.still_spoken(&listed);
    assert_eq!(left.iter().map(|it| it.in_source.start).collect::<Vec<_>>(), [1.0, 7.0]);
    assert_eq!(left, SequenceSpeech::on(&sequence, &speech).spoken());
}

#[test]
fn striking_a_clips_only_sentence_takes_the_clip_and_nothing_of_the_others() {
    let (mut sequence, speech) = clips_with(&[(3, 2), (5, 5), (2, 4)]);
    let cut = sequence.cut_of_sentence(&SequenceSpeech::on(&sequence, &speech).spoken(), 3.0).unwrap();
    sequence.remove(&[cut], 1);
    assert_eq!(ranges(&sequence.clips), [(0, 97..152), (0, 598..654)]);
}

#[test]
fn a_short_word_or_sound_is_no_sliver() {
    let mut sequence = sequence(640, 360, Rate::new(100, 1), &[10.0]);
    let dead = [vec![Span::new(0.02, 4.0), Span::new(4.1, 9.8)]];
    let speech = [vec![phrase(9.85, 9.95, "No.")]];
    sequence.remove(&cuts(&SequenceSpeech::on(&sequence, &speech), &dead, Disfluencies::default()), 1);
    assert_eq!(ranges(&sequence.clips), [(0, 388..427), (0, 968..1000)]);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn no_way_of_cutting_by_words_leaves_one(
        margins in prop::collection::vec((0..14_i64, 0..14_i64), 4),
        chosen in 0..4_usize,
    ) {
        let (sequence, speech) = clips_with(&margins);
        let talk = SequenceSpeech::on(&sequence, &speech);
        let (quote, listed) = (talk.find(SAID[chosen]).unwrap(), talk.spoken());
        let after = |cuts: &[_]| {
            let mut sequence = sequence.clone();
            sequence.remove(cuts, 1);
            sequence
        };
        let (text, _) = talk.transcript(&sequence.heard());
        let line = format!("{}\n", text.lines().find(|line| line.ends_with(SAID[chosen])).unwrap());
        let applied = |text: String| talk.apply(&EditedTranscript::parse(&text).unwrap(), &[0], 1, true).sequence;
        for (way, edited, sentences) in [
            ("strike", after(&[sequence.cut_of_sentence(&listed, listed[chosen].span.middle()).unwrap()]), 3),
            ("remove", after(&talk.cuts(&[], &quote)), 3),
            ("keep", after(&talk.cuts(&quote, &[])), 1),
            ("tighten", after(&cuts(&talk, &[], Disfluencies { fillers: true, retakes: true })), 3),
            ("delete a line", applied(text.replace(&line, "")), 3),
            ("move a line", applied(text.replace(&line, "") + &line), 4),
        ] {
            let left = SequenceSpeech::on(&edited, &speech).spoken();
            prop_assert_eq!(left.iter().filter(|it| SAID.contains(&it.text.as_str())).count(), sentences, "{}", way);
            prop_assert!(edited.runs().iter().all(|clip| clip.frames() > 8), "{way}: {:?}", ranges(&edited.clips));
        }
    }
}
