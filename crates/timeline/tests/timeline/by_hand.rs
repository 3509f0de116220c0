//! Mended subtitles and struck sentences in speech that was listened to.

use clipwright_timeline::subtitles::{AnyTypeface, Dialogue, Style, SubtitleSettings, Translation};
use clipwright_timeline::talk::Talk;
use clipwright_timeline::{Clip, Phrase, Rate, Sequence, Span, Word};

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
    let speech = vec![vec![phrase(1.0, "Say it again."), phrase(4.0, "Say it again."), phrase(7.0, "Good bye.")]];
    let subtitles = Some(SubtitleSettings { speech, ..SubtitleSettings::default() });
    Sequence { subtitles, ..crate::sequence(1280, 720, Rate::new(25, 1), &[10.0]) }
}

fn shown(sequence: &Sequence) -> Vec<String> {
    let captions = Dialogue::of(sequence).lay_out(&Style::of(sequence), &AnyTypeface);
    captions.iter().map(|caption| caption.cue().lines.join("|")).collect()
}

fn mend(sequence: &mut Sequence, index: usize, text: &str) -> Option<()> {
    let dialogue = Dialogue::of(sequence);
    let mends = dialogue.mends(&dialogue.lay_out(&Style::of(sequence), &AnyTypeface)[index].cue(), text, sequence)?;
    sequence.subtitles.as_mut()?.mends.extend(mends);
    Some(())
}

#[test]
fn a_mend_changes_one_cue_and_follows_later_cuts() {
    let mut sequence = talk();
    mend(&mut sequence, 1, "Play it once more, Sam.");
    assert_eq!(shown(&sequence), ["Say it again.", "Play it once more, Sam.", "Good bye."]);
    mend(&mut sequence, 1, "再来一次");
    sequence.clips = vec![Clip::new(0, 160..250), Clip { speed: 1.25, ..Clip::new(0, 90..140) }];
    assert_eq!(shown(&sequence), ["Good bye.", "再来一次"]);
}

#[test]
fn a_mend_that_a_cut_divides_reads_the_same_without_what_was_cut_out() {
    let mut whole = talk();
    mend(&mut whole, 1, "Go on and play it a bit more, Sam.");
    for frame in 95..125 {
        for frames in [0..frame, frame..250] {
            let cut = Sequence { clips: vec![Clip::new(0, frames.clone())], ..whole.clone() };
            let shared = Sequence { subtitles: cut.shown_subtitles(), ..cut.clone() };
            assert_eq!(shown(&shared), shown(&cut), "{frames:?}");
            let mut mends = shared.subtitles.iter().flat_map(|captions| &captions.mends);
            assert!(mends.all(|mend| shown(&cut).join(" ").contains(&mend.text)), "{frames:?}");
        }
    }
}

#[test]
fn a_cue_in_two_languages_is_mended_line_by_line() {
    let mut sequence = talk();
    let captions = sequence.subtitles.as_mut().unwrap();
    let (said, language, text) = ("Good bye.".to_owned(), "zh".to_owned(), "好买。".to_owned());
    captions.translations.push(Translation { source: 0, span: Span::new(7.0, 7.6), said, language, text });
    captions.bilingual = true;
    assert_eq!(shown(&sequence)[2], "好买|Good bye.");
    assert_eq!(mend(&mut sequence, 2, "再见"), None);
    mend(&mut sequence, 2, "再见\nGoodbye.");
    assert_eq!(shown(&sequence)[2], "再见|Goodbye.");
}

#[test]
fn a_struck_sentence_goes_only_where_it_was_struck() {
    let mut sequence = talk();
    let speech = sequence.subtitles.take().unwrap().speech;
    let listed = Talk::on(&sequence, &speech).spoken();
    assert_eq!(sequence.cut_of_sentence(&listed, 3.0), None);
    sequence.remove(&[sequence.cut_of_sentence(&listed, 4.5).unwrap()]);
    let left = sequence.still_spoken(&listed);
    assert_eq!(left.iter().map(|it| it.in_source.start).collect::<Vec<_>>(), [1.0, 7.0]);
    assert_eq!(left, Talk::on(&sequence, &speech).spoken());
}
