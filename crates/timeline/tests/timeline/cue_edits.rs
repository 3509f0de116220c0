//! Subtitles that the user corrected.

use clipwright_timeline::subtitles::{AnyTypeface, Dialogue, Style, Translation, as_speech, read_cues};
use clipwright_timeline::{Clip, GeneratorKind, Phrase, Rate, Sequence, Span, Timeline, Word};

use proptest::prelude::*;

use crate::{seeded, subtitled, transcript_of};

/// A word each 0.3 s.
fn phrase(start: f64, text: &str) -> Phrase {
    let word = |(index, text): (usize, &str)| Word {
        text: text.to_owned(),
        span: Span::new(0.0, 0.3).shifted(start + 0.3 * index as f64),
    };
    let words: Vec<_> = text.split(' ').enumerate().map(word).collect();
    Phrase { span: Span::new(start, words.last().unwrap().span.end), language: "en".to_owned(), words }
}

fn talk() -> Sequence {
    let phrases = vec![phrase(1.0, "Say it again."), phrase(4.0, "Say it again."), phrase(7.0, "Good bye.")];
    subtitled(crate::sequence(1280, 720, Rate::new(25, 1), &[10.0]), phrases)
}

fn shown(sequence: &Sequence) -> Vec<String> {
    let captions = Dialogue::of(sequence).lay_out(&Style::of(sequence), &AnyTypeface);
    captions.iter().map(|caption| caption.cue().lines.join("|")).collect()
}

fn correct(sequence: &mut Sequence, index: usize, text: &str) -> Option<()> {
    let dialogue = Dialogue::of(sequence);
    let edits =
        dialogue.edits_for_cue(&dialogue.lay_out(&Style::of(sequence), &AnyTypeface)[index].cue(), text, sequence)?;
    transcript_of(sequence).edits.extend(edits.into_iter().map(|(_, edit)| edit));
    Some(())
}

#[test]
fn a_correction_changes_one_cue_and_follows_later_cuts() {
    let mut sequence = talk();
    correct(&mut sequence, 1, "Play it once more, Sam.");
    assert_eq!(shown(&sequence), ["Say it again.", "Play it once more, Sam.", "Good bye."]);
    correct(&mut sequence, 1, "再来一次");
    sequence.clips = vec![Clip::new(0, 160..250), Clip { speed: 1.25, ..Clip::new(0, 90..140) }];
    assert_eq!(shown(&sequence), ["Good bye.", "再来一次"]);
}

#[test]
fn a_correction_that_a_cut_divides_reads_the_same_without_what_was_cut_out() {
    let mut whole = talk();
    correct(&mut whole, 1, "Go on and play it a bit more, Sam.");
    for frame in 95..125 {
        for frames in [0..frame, frame..250] {
            let cut = Sequence { clips: vec![Clip::new(0, frames.clone())], ..whole.clone() };
            let mut shared = cut.clone();
            shared.forget_unshown_words();
            assert_eq!(shown(&shared), shown(&cut), "{frames:?}");
            let mut edits = shared.sources[0].transcript.edits.iter();
            assert!(edits.all(|edit| shown(&cut).join(" ").contains(&edit.text)), "{frames:?}");
        }
    }
}

#[test]
fn a_cue_in_two_languages_is_corrected_line_by_line() {
    let mut sequence = talk();
    let (said, language, text) = ("Good bye.".to_owned(), "zh".to_owned(), "好买。".to_owned());
    transcript_of(&mut sequence).translations.push(Translation { span: Span::new(7.0, 7.6), said, language, text });
    sequence.subtitle_settings.bilingual = true;
    assert_eq!(shown(&sequence)[2], "好买|Good bye.");
    assert_eq!(correct(&mut sequence, 2, "再见"), None);
    correct(&mut sequence, 2, "再见\nGoodbye.");
    assert_eq!(shown(&sequence)[2], "再见|Goodbye.");
}

const WALK: &str = "We left the house at dawn and walked along the river until the fog had lifted, and then we could see \
                    all the way to the coast of the northern island. Yes. No. It was far too cold to swim that day.";

/// The same words as speech that was heard, and as one long cue of a subtitle file.
fn walks() -> [Sequence; 2] {
    let blank = crate::sequence(1280, 720, Rate::new(25, 1), &[20.0]);
    let cues = read_cues(&format!("0:01 --> 0:14\n{WALK}")).unwrap();
    let mut from_file = subtitled(blank.clone(), as_speech(&cues, Span::new(0.0, 20.0), &[]));
    transcript_of(&mut from_file).file = Some("walk.srt".into());
    [subtitled(blank, vec![phrase(1.0, WALK)]), from_file]
}

#[test]
fn a_correction_keeps_its_lines_and_its_time_and_leaves_the_other_cues_alone() {
    for walk in walks() {
        let before = crate::otio::cues(&walk);
        assert!(before.len() >= 3);
        for index in 0..before.len() {
            for text in
                ["Hi", "Hi\nthere", "One. Two.\nThree.", "早上\n好", "We had all set out for the old\nharbour, and so"]
            {
                let (mut corrected, mut expected) = (walk.clone(), shown(&walk));
                correct(&mut corrected, index, "An earlier try at it").unwrap();
                correct(&mut corrected, index, text).unwrap();
                expected[index] = text.replace('\n', "|");
                assert_eq!(shown(&corrected), expected);
                for (was, now) in before.iter().zip(crate::otio::cues(&corrected)) {
                    assert!((was.span.start - now.span.start).abs() < 1e-6, "{was:?} became {now:?}");
                }
            }
        }
    }
}

#[test]
fn a_correction_too_long_for_one_cue_becomes_several_in_its_own_time() {
    for mut walk in walks() {
        let (before, long) = (shown(&walk), "more and more words ".repeat(6));
        correct(&mut walk, 0, &long).unwrap();
        let after = shown(&walk);
        let (own, others) = after.split_at(after.len() + 1 - before.len());
        assert_eq!((own.join(" ").replace('|', " "), others), (long.trim().to_owned(), &before[1..]));
    }
}

#[test]
fn a_correction_of_a_long_sentence_in_two_languages_stays_in_its_cue() {
    let said = "By noon the fog had lifted, and we could see all the way to the coast.";
    let mut sequence = subtitled(talk(), vec![phrase(1.0, said)]);
    let (language, text) = ("zh".to_owned(), "到了中午雾终于散了，我们能一直望到海岸。".to_owned());
    let translation = Translation { span: Span::new(1.0, 5.8), said: said.to_owned(), language, text };
    (transcript_of(&mut sequence).translations, sequence.subtitle_settings.bilingual) = (vec![translation], true);
    let mut expected = shown(&sequence);
    correct(&mut sequence, 0, "中午\nAt noon").unwrap();
    expected[0] = "中午|At noon".to_owned();
    assert_eq!(shown(&sequence), expected);
}

#[test]
fn a_correction_outlasts_subtitles_being_off_new_hearing_and_shorts() {
    let mut sequence = talk();
    correct(&mut sequence, 1, "Play it\nonce more.");
    sequence.shows_subtitles = Some(false);
    let stored = [clipwright_timeline::EditLog::change(None, &Timeline::of(sequence))];
    let mut timeline = clipwright_timeline::EditLog::new(&stored, &[]).timeline().unwrap().unwrap();
    assert!(shown(timeline.first()).is_empty());
    timeline.sequences[0].shows_subtitles = Some(true);
    timeline.edit_sources(|sources| {
        sources[0].transcript.forget_what_was_heard();
        sources[0].transcript.phrases = vec![phrase(4.05, "Say at again"), phrase(7.0, "Good bye.")];
    });
    timeline.make_shorts([75..150, 150..250], GeneratorKind::Shorts { shortest: 3.0, longest: 4.0 });
    assert_eq!(timeline.sequences.iter().map(shown).collect::<Vec<_>>(), [["Play it|once more."], ["Good bye."]]);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_correction_changes_its_own_cue_alone_and_survives_otio(
        said in "([a-z]{2,9}[,.]? ){8,40}end|([天气很好我们去公园][，。]?){10,50}",
        text in "[A-Z]{1,9}( [A-Z]{1,9}){0,2}(\n[A-Z]{1,9})?|[港口早市]{1,9}(\n[港口早市]{1,9})?",
        index: prop::sample::Index,
        speed in prop::sample::select(vec![1.0, 1.5]),
    ) {
        let seconds = said.chars().count() as f64 * if said.is_ascii() { 0.07 } else { 0.2 };
        let blank = crate::sequence(1280, 720, Rate::new(25, 1), &[40.0]);
        let mut sequence = subtitled(blank, vec![crate::phrase(1.0, 1.0 + seconds, &said)]);
        sequence.clips = vec![Clip::new(0, 0..60), Clip { speed, ..Clip::new(0, 70..1000) }];
        let mut expected = shown(&sequence);
        let index = index.index(expected.len());
        correct(&mut sequence, index, &text).unwrap();
        expected[index] = text.replace('\n', "|");
        prop_assert_eq!(&shown(&sequence), &expected);
        let reopened = crate::otio::opened(&crate::otio::written(&sequence).to_string(), &sequence.sources, sequence.format);
        prop_assert_eq!(shown(reopened.unwrap().first()), expected);
    }
}
