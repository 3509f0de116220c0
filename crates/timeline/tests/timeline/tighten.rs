//! What tightening removes, and how it is put back.

use clipwright_timeline::talk::SequenceSpeech;
use clipwright_timeline::tighten::{Disfluencies, cuts};
use clipwright_timeline::{Clip, Cut, EditLog, Phrase, Rate, RemovalKind, Sequence, Span, Timeline};
use proptest::prelude::*;

use crate::{NTSC, phrase, ranges, seeded, sequence};

const ALL: Disfluencies = Disfluencies { fillers: true, retakes: true };

/// Phrases of 2 s, half a second apart, split at each `/`.
pub(crate) fn spoken(text: &str) -> (Sequence, Vec<Vec<Phrase>>) {
    let said = |(index, text): (usize, &str)| phrase(0.5 + 2.5 * index as f64, 2.5 + 2.5 * index as f64, text.trim());
    let phrases: Vec<_> = text.split('/').enumerate().map(said).collect();
    (sequence(640, 360, NTSC, &[0.5 + 2.5 * phrases.len() as f64]), vec![phrases])
}

fn removed(text: &str, language: &str) -> String {
    let (sequence, mut speech) = spoken(text);
    speech[0].iter_mut().for_each(|phrase| phrase.language = language.to_owned());
    cuts(&SequenceSpeech::on(&sequence, &speech), &[], ALL)
        .into_iter()
        .map(|cut| cut.text)
        .collect::<Vec<_>>()
        .join("|")
}

fn cut(frames: std::ops::Range<i64>) -> Cut {
    Cut { frames, kind: RemovalKind::Silence, text: String::new() }
}

#[test]
fn a_filler_goes_only_where_it_is_no_word() {
    for (language, said, gone) in [
        ("en", "Um, we left uh early. / Ummm / … / It rained.", "Um,|uh|Ummm …"),
        ("en", "I like it, you know what I mean. / It was / like, / huge / you know, / really.", "like,|you know,"),
        ("en", "The ER has a 35 mm lens. Uh-huh, to err is human. / Well, er, no.", "er,"),
        ("de", "Wir treffen uns, äh, um acht.", "äh,"),
        ("pt", "Era um dia bonito.", ""),
        ("zh", "这个金额，额，不算大。 / 那个 / 我要那个杯子，呃，红的。", "额，|那个|呃，"),
        ("zh", "你要哪个？ / 那个。 / 额头有点烫。", ""),
    ] {
        assert_eq!(removed(said, language), gone, "{said}");
    }
}

#[test]
fn the_last_take_stays_and_so_does_rhetoric() {
    for (said, gone) in [
        ("Today we are / Today we are going to the beach.", "Today we are"),
        ("We bake the bread first. / Um, / We bake the bread first. / Then we eat.", "We bake the bread first. Um,"),
        ("We bake the, uh, bread first. / We bake the bread first.", "We bake the, uh, bread first."),
        ("We bake the bread first. / We bake / We bake the bread first.", "We bake the bread first. We bake"),
        ("We bake the bread first. / Sorry. / We bake the bread first.", "We bake the bread first. Sorry."),
        ("Today I want to show you. / Today I want to show you my camera.", "Today I want to show you."),
        ("Today we are going to. / Today we are going to the beach.", "Today we are going to."),
        ("It opens in the morn / It opens in the morning.", "It opens in the morn"),
        ("We bake the bread first. / We bake / um, / We bake the bread first.", "We bake the bread first. We bake um,"),
        (
            "The shop opens at six. / Sorry, let me start over. / The shop opens at nine.",
            "The shop opens at six. Sorry, let me start over.",
        ),
        ("This is the best view in the / This is just the best view in the city.", "This is the best view in the"),
        ("I / I think so.", "I"),
        ("今天我们去 / 今天我们去海边玩。", "今天我们去"),
        ("这家店六点开门。 / 不对，重来。 / 这家店九点开门。", "这家店六点开门。不对，重来。"),
        ("Bin blue at F two now. / Bin blue at F two soon. / Bin blue at S two soon.", ""),
        ("We will work in the fields, / we will work in the streets.", ""),
        ("Sales in the north rose by 10 percent. / Sales in the north rose by 20 percent.", ""),
        ("You really should tell them about the plan. / You really should not tell them about the plan.", ""),
        ("Thank you. / Thank you. / No, / no, / no! / Very / very good.", ""),
        ("I asked him and he said sorry. / I asked him why.", ""),
        ("Is it the red one? / No, wait. / Is it the blue one?", ""),
        ("You can take the dog to the park. / You can't take the dog to the park.", ""),
        ("同时却也制造出更多拥堵。 / 呃， / 同时却也制造出更多勇赌。", "同时却也制造出更多拥堵。呃，"),
        ("Come on, come on, we are late.", ""),
        ("第一步是把水烧开。 / 第二步是把水倒掉。 / 好的， / 好的。", ""),
    ] {
        assert_eq!(removed(said, if said.is_ascii() { "en" } else { "zh" }), gone, "{said}");
    }
}

#[test]
fn a_sentence_that_is_repeated_for_effect_stays() {
    for said in [
        "We will never give up. / We will never give up. / Then we eat.",
        "We will never give up, / we will never give up, / we will never give up!",
        "We will never give up / We will never give up / We are here to stay",
        "That is who we are. / That is who we are.",
        "We are going to win! / We are going to win this year.",
        "I could not believe it... / I just could not believe it.",
        "Not one person was hurt. / Let me say that again. / Not one person was hurt.",
        "出门一定要关火， / 出门一定要关火， / 出门一定要关火。",
        "这件事情非常重要。 / 再说一遍， / 这件事情非常重要。",
    ] {
        assert_eq!(removed(said, if said.is_ascii() { "en" } else { "zh" }), "", "{said}");
    }
}

#[test]
fn a_long_silence_between_two_takes_shows_a_restart() {
    let sequence = sequence(640, 360, NTSC, &[15.0]);
    for (second_take, retakes) in [(5.0, 0), (9.0, 1)] {
        let speech = [[0.0, second_take].map(|start| phrase(start, start + 2.0, "We bake the bread first.")).to_vec()];
        assert_eq!(cuts(&SequenceSpeech::on(&sequence, &speech), &[], ALL).len(), retakes);
    }
}

#[test]
fn a_pause_is_left_and_a_short_one_is_not_touched() {
    let mut sequence = sequence(640, 360, Rate::new(100, 1), &[10.0]);
    let dead = [vec![Span::new(0.0, 1.0), Span::new(2.0, 2.5), Span::new(4.0, 6.0), Span::new(9.0, 10.0)]];
    let found = cuts(&SequenceSpeech::on(&sequence, &[]), &dead, Disfluencies::default());
    assert_eq!(found, [cut(0..88), cut(417..588), cut(917..1000)]);
    sequence.remove(&found, 1);
    assert_eq!(cuts(&SequenceSpeech::on(&sequence, &[]), &dead, Disfluencies::default()), [], "a second time");

    sequence.restore_all(&[]);
    sequence.clips[0].speed = 2.0;
    assert_eq!(cuts(&SequenceSpeech::on(&sequence, &[]), &dead, Disfluencies::default())[1], cut(217..288));
}

#[test]
fn a_filler_between_long_pauses_leaves_one_pause() {
    let mut sequence = sequence(640, 360, Rate::new(100, 1), &[10.0]);
    let speech = [vec![phrase(0.0, 2.0, "We left."), phrase(4.0, 4.5, "Um,"), phrase(8.0, 10.0, "it rained.")]];
    let found = cuts(&SequenceSpeech::on(&sequence, &speech), &[vec![Span::new(2.0, 4.0), Span::new(4.5, 8.0)]], ALL);
    sequence.remove(&found, 1);
    assert_eq!(sequence.clips, [Clip::new(0, 0..217), Clip::new(0, 788..1000)]);
}

#[test]
fn a_removal_returns_to_its_place_after_later_cuts() {
    let mut sequence = sequence(640, 360, NTSC, &[10.0, 10.0]);
    sequence.remove(&[cut(50..60), cut(200..210), cut(300..320)], 1);
    // The second source is moved to the front, and the first is cut short.
    sequence.clips = sequence.clips_within([280..560, 0..100]);
    let stored = [EditLog::change(None, &Timeline::of(sequence))];
    let mut sequence = EditLog::new(&stored, &[]).timeline().unwrap().unwrap().first().clone();
    sequence.restore_all(&[]);
    assert_eq!(ranges(&sequence.clips), [(1, 0..300), (0, 0..110)]);
    assert_eq!(sequence.removals.iter().map(|removal| removal.number).collect::<Vec<_>>(), [2]);
    sequence.restore(&[2]);
    assert_eq!(ranges(&sequence.clips[2..]), [(0, 200..210)]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn restoring_everything_undoes_any_rounds_of_cuts(
        rounds in prop::collection::vec(prop::collection::btree_set(0..120_i64, 2..9), 1..4),
    ) {
        let mut sequence = sequence(640, 360, NTSC, &[10.0, 10.0]);
        sequence.clips = vec![Clip::new(1, 100..130), Clip::new(0, 50..80), Clip::new(1, 0..30), Clip::new(0, 200..290)];
        let original = sequence.clone();
        for edges in rounds {
            let edges: Vec<_> = edges.into_iter().filter(|edge| *edge < sequence.frames()).collect();
            let cuts: Vec<_> = edges.as_chunks().0.iter().map(|&[from, to]| cut(from..to)).collect();
            sequence.remove(&cuts, sequence.removals.len() + 1);
        }
        sequence.restore_all(&[]);
        prop_assert_eq!(sequence, original);
    }
}
