//! Editing by quotes.

use clipwright_timeline::talk::SequenceSpeech;

use crate::NTSC;
use crate::tighten::spoken;

const SAID: &str = "The party starts at 8:30, doesn't it? / Modern art is well-known. / It was printed in 1455 by Gutenburg. \
                    / We sold forty-two copies, 10% more. / Modern art is fun. / 新工厂将提供15万个就业机会。 / 他在平则市上班。 \
                    / Tea costs $3 here and nine euros there. / They raised $5 million today.";

#[test]
fn a_quote_is_found_however_it_is_typed() {
    let (sequence, speech) = spoken(SAID);
    let talk = SequenceSpeech::on(&sequence, &speech);
    for (quote, said) in [
        ("“MODERN ART, is well known”", "Modern art is well-known."),
        ("art", "art|art"),
        ("starts at eight thirty doesn’t it", "starts at 8:30, doesn't it?"),
        ("printed in fourteen fifty-five by Gutenberg", "printed in 1455 by Gutenburg."),
        ("in one thousand four hundred and fifty five", "in 1455"),
        ("sold ４２ copies ten percent more", "sold forty-two copies, 10% more."),
        ("three dollars", "$3"),
        ("and €9", "and nine euros"),
        ("tea costs 3 here", "Tea costs $3 here"),
        ("five million dollars today", "$5 million today."),
        ("提供十五萬個就業機會", "提供15万个就业机会。"),
        ("在平泽市上班", "在平则市上班。"),
    ] {
        let found: Vec<_> = talk.find(quote).unwrap().into_iter().map(|passage| passage.text).collect();
        assert_eq!(found.join("|"), said, "{quote}");
    }
}

#[test]
fn what_is_not_said_gets_the_nearest_sentence() {
    let (sequence, speech) = spoken(SAID);
    for (quote, nearest) in [
        ("Modern science is well funded", "Modern art is well-known."),
        ("sold 52 copies", "We sold forty-two copies, 10% more."),
        ("平泽", "他在平则市上班。"),
    ] {
        assert_eq!(SequenceSpeech::on(&sequence, &speech).find(quote).unwrap_err().nearest.unwrap().text, nearest);
    }
    assert_eq!(SequenceSpeech::on(&sequence, &[]).find("anything").unwrap_err().nearest, None);
}

#[test]
fn cuts_keep_a_margin_and_a_quote_runs_across_an_earlier_cut() {
    let (mut sequence, speech) = spoken("One red hen. / Two big old ducks. / Three geese.");
    let talk = SequenceSpeech::on(&sequence, &speech);
    sequence.remove(&talk.cuts(&[], &talk.find("big").unwrap()), 1);
    let talk = SequenceSpeech::on(&sequence, &speech);
    sequence.remove(&talk.cuts(&talk.find("two old ducks").unwrap(), &[]), 2);
    let frames = |start, end| (NTSC.frame_at(start), NTSC.frame_at(end));
    let kept: Vec<_> = sequence.clips.iter().map(|clip| (clip.start, clip.end)).collect();
    assert_eq!(kept, [frames(2.88, 3.5), frames(4.0, 5.17)]);
    let texts: Vec<_> = sequence.removals.iter().map(|removal| (removal.number, removal.text.as_str())).collect();
    assert_eq!(texts, [(1, "big"), (2, "One red hen."), (3, "Three geese.")]);
}
