//! Scripts and translations.

use clipwright_timeline::subtitles::{Dialogue, Script, Translation, language_code, language_of, three_letter_code};
use clipwright_timeline::{Clip, Sequence, is_wide};

use super::{lay_out, listed, settings, spoken, written};
use crate::{phrase, transcript_of};

fn wanted(sequence: &Sequence) -> Vec<String> {
    Dialogue::of(sequence).untranslated.iter().map(|(_, it)| format!("{}: {}", it.language, it.said)).collect()
}

fn translate(sequence: &mut Sequence, texts: &[&str]) {
    let wanted = Dialogue::of(sequence).untranslated;
    assert_eq!(wanted.len(), texts.len());
    let made =
        wanted.into_iter().zip(texts).map(|((_, wanted), text)| Translation { text: (*text).to_owned(), ..wanted });
    transcript_of(sequence).translations.extend(made);
}

#[test]
fn chinese_keeps_to_one_script() {
    let mut sequence =
        written("0:01 --> 0:02\n這裡是台北\n\n0:03 --> 0:04\n我們走著去機場\n\n0:05 --> 0:06\n头发很长", &[]);
    assert_eq!(Dialogue::of(&sequence).text(), "這裡是台北 我們走著去機場 頭髮很長");
    settings(&mut sequence).script = Some(Script::Simplified);
    assert_eq!(Dialogue::of(&sequence).text(), "这里是台北 我们走着去机场 头发很长");

    let mut sequence = spoken(vec![phrase(1.0, 3.0, "后来皇后发现了。")]);
    settings(&mut sequence).script = Some(Script::Traditional);
    assert_eq!(Dialogue::of(&sequence).text(), "後來皇后發現了。");
}

#[test]
fn only_what_is_heard_in_another_language_is_translated_and_it_follows_the_cuts() {
    let mut sequence = spoken(vec![
        phrase(1.0, 5.0, "We left. It rained."),
        phrase(10.0, 12.0, "到了。"),
        phrase(30.0, 31.0, "Unused."),
    ]);
    sequence.clips = vec![Clip::new(0, 0..500)];
    settings(&mut sequence).language = Some("zh".to_owned());
    assert_eq!(wanted(&sequence), ["zh: We left.", "zh: It rained."]);
    translate(&mut sequence, &["我们出发了。", "下雨了。"]);

    sequence.clips = vec![Clip::new(0, 250..300), Clip::new(0, 75..125)];
    assert!(wanted(&sequence).is_empty());
    assert_eq!(listed(&lay_out(&sequence)), ["0.00-2.00 到了", "2.00-4.00 下雨了"]);

    sequence.clips = vec![Clip::new(0, 25..50)];
    assert_eq!((wanted(&sequence), Dialogue::of(&sequence).text()), (vec!["zh: We".to_owned()], "我们出".to_owned()));
}

#[test]
fn a_bilingual_cue_has_one_line_of_each() {
    let said = "By noon the fog had lifted, and we could see all the way to the coast of the northern island.";
    let mut sequence = spoken(vec![phrase(1.0, 8.0, said), phrase(10.0, 11.0, "到了。")]);
    settings(&mut sequence).bilingual = true;
    translate(&mut sequence, &["到了中午雾散了，我们能一直望到北边那座岛的海岸。", "Here we are."]);
    let cues = lay_out(&sequence);
    assert!(
        cues.iter().all(|cue| matches!(&cue.lines[..], [upper, lower] if upper.contains(is_wide) && lower.is_ascii()))
    );
    assert_eq!(cues[0].lines, ["到了中午雾散了", "By noon the fog had lifted,"]);
    assert_eq!(
        cues.iter().map(|cue| cue.lines[1].as_str()).collect::<Vec<_>>().join(" "),
        format!("{said} Here we are.")
    );
}

#[test]
fn a_bilingual_file_needs_no_translation() {
    let mut sequence = written("0:10 --> 0:14\n一二三四\nred tan sky fox", &[]);
    sequence.clips = vec![Clip::new(0, 300..400)];
    assert_eq!(listed(&lay_out(&sequence)), ["0.00-2.00 三四 / sky fox"]);
    settings(&mut sequence).language = Some("en".to_owned());
    assert!(wanted(&sequence).is_empty());
    assert_eq!(listed(&lay_out(&sequence)), ["0.00-2.00 sky fox"]);
}

#[test]
fn a_file_may_change_language_between_cues() {
    let mut sequence =
        written("0:01 --> 0:02\n大家好\n\n0:03 --> 0:04\nOK\n\n0:05 --> 0:07\nMy name is 李明 and I cook", &[]);
    assert_eq!(listed(&lay_out(&sequence))[2], "5.00-7.00 My name is 李明 and I cook");
    settings(&mut sequence).language = Some("zh".to_owned());
    assert_eq!(wanted(&sequence), ["zh: My name is 李明 and I cook"]);
}

#[test]
fn languages_are_known_by_code_name_and_text() {
    assert_eq!(
        ["EN", "zh-TW", "deu", "Japanese", "xx"].map(language_code),
        [Some("en"), Some("zh"), Some("de"), Some("ja"), None]
    );
    assert_eq!(three_letter_code("zh"), Some("zho"));
    for (text, language) in [
        ("Hello there", "en"),
        ("Café – it’s fine", "en"),
        ("用 iPhone 拍的", "zh"),
        ("これは東京の景色です", "ja"),
        ("Привет, как у вас сегодня дела?", "ru"),
        ("Nous sommes partis à l'aube, et à midi le brouillard s'était levé sur toute la côte.", "fr"),
    ] {
        assert_eq!(language_of(text), language, "{text}");
    }
}
