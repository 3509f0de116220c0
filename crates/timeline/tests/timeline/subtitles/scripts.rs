//! Line breaks and direction in scripts other than Latin and Chinese.

use clipwright_timeline::subtitles::{Dialogue, Style, to_ass};
use clipwright_timeline::{Span, Title};

use super::{Even, lay_out, written};

fn lines_of(text: &str) -> Vec<String> {
    lay_out(&written(&format!("0:00 --> 0:06\n{text}"), &[])).into_iter().flat_map(|cue| cue.lines).collect()
}

/// `marked` has a `|` wherever a line may break without a space.
#[track_caller]
fn check_breaks(marked: &str) {
    let (text, lines) = (marked.replace('|', ""), lines_of(&marked.replace('|', "")));
    assert!(lines.len() > 1, "{lines:?}");
    assert_eq!(lines.concat().replace(' ', ""), text.replace(' ', ""));
    for word in marked.split(['|', ' ']) {
        assert!(lines.iter().any(|line| line.contains(word)), "{word} is split in {lines:?}");
    }
}

#[test]
fn japanese_breaks_between_phrases() {
    check_breaks("週末は|家族と|一緒に|ホームセンターで|キャンプ用品を|選びました。");
    check_breaks("この|アプリケーションを|インストールすると|写真が|自動的に|保存されます");
    check_breaks("来年の|12月25日に|新しい|スマートフォンが|発売される|予定だそうです。");
    check_breaks("ちょっと|待ってくださいって|言ったのに|さっさと|行っちゃった");
}

#[test]
fn korean_breaks_at_spaces_and_fits_a_player() {
    let text = "주말에는 가족과 함께 바닷가에 가서 맛있는 음식을 먹었습니다.";
    check_breaks(text);
    assert!(lines_of(text).iter().all(|line| line.chars().count() <= 24));
}

#[test]
fn thai_breaks_between_words() {
    check_breaks("พรุ่งนี้|พวก|เรา|จะ|เดิน|ทาง|ไป|เที่ยว|ทะเล|กับ|ครอบครัว|และ|รับ|ประทาน|อาหาร|เย็น|ที่|โรงแรม|ใกล้|ชายหาด");
}

#[test]
fn a_mark_that_french_sets_off_starts_no_line() {
    for padding in 0..12 {
        let lines = lines_of(&format!("Est-ce que vous venez avec nous dem{} ? Oui ; non !", "a".repeat(padding)));
        assert!(lines.iter().all(|line| !line.starts_with(['?', ';', '!'])), "{lines:?}");
    }
}

#[test]
fn a_word_wider_than_a_line_breaks_between_whole_characters() {
    let lines = lines_of(&"👩‍🔬".repeat(21));
    assert!(lines.len() > 1 && lines.iter().all(|line| line.replace("👩‍🔬", "").is_empty()), "{lines:?}");
}

#[test]
fn a_japanese_line_in_a_chinese_file_keeps_its_characters() {
    let file =
        "0:01 --> 0:03\n我们今天到这里来学习，这个问题很难，请大家认真听讲，不要说话\n\n0:04 --> 0:06\n東京の図書館";
    assert_eq!(lay_out(&written(file, &[])).last().unwrap().lines, ["東京の図書館"]);
}

#[test]
fn a_line_runs_the_way_of_its_language_whatever_it_opens_with() {
    let script = |cues: &str, title: &str| {
        let sequence = written(cues, &[]);
        let (style, titles) = (Style::of(&sequence), vec![Title { text: title.to_owned(), span: Span::new(0.0, 1.0) }]);
        let captions = Dialogue::of(&sequence).lay_out(&style, &Even);
        to_ass(&captions, &titles, None, &style, &Even)
    };
    let marks = |script: &str| {
        let name = |mark| match mark {
            '\u{200e}' => Some("ltr"),
            '\u{200f}' => Some("rtl"),
            _ => None,
        };
        script.chars().filter_map(name).collect::<Vec<_>>().join(" ")
    };
    let hebrew = script("0:01 --> 0:03\nבוקר טוב לכל הצופים\nGoPro Hero זו\n\n0:04 --> 0:06\nPlain English", "Hello");
    assert_eq!(marks(&hebrew), "rtl rtl");
    assert_eq!(marks(&script("0:01 --> 0:03\nשלום is how they greet you", "GoPro في دبي")), "ltr rtl");
    assert!(script("0:01 --> 0:03\nHi", "ערכתי אותו עם Nuke (X) אתמול").contains("(X)\u{200e}"));
    assert!(hebrew.contains(",-1\nStyle") && !script("0:01 --> 0:03\nHi", "Hello").contains(",-1\nStyle"));
}
