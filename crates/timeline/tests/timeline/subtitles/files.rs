//! Subtitle files, read and written.

use clipwright_timeline::subtitles::{Dialogue, Style, read_cues, to_ass, to_srt, to_vtt};
use clipwright_timeline::{Span, Title};

use super::{Even, lay_out, listed, written};

#[track_caller]
fn check(file: &str, expected: &[&str]) {
    assert_eq!(listed(&read_cues(file).unwrap()), expected, "{file}");
}

#[test]
fn srt_is_read_however_it_was_typed() {
    let clean = "1\n00:00:01,000 --> 00:00:02,500\nOne\nline more\n\n2\n00:01:03,000 --> 00:01:04,000\n1984\n\n";
    for file in [
        clean.to_owned(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\n\n"),
        clean.replace("\n\n", "\n"),
        clean.replace('\n', " \t\n"),
        clean.replace(',', "."),
        clean.replace(':', "：").replace(',', "，"),
        clean.replace(" --> ", "->"),
        clean.replace("00:00:01,000", "0:0:1").replace("02,500", "02:5"),
        clean.replace("1\n00", "00").replace("2\n00", "00"),
        clean.replace("500\n", "500 X1:10 X2:20 Y1:30 Y2:40\n"),
        clean.replace("One", "{\\an8}<font color=\"red\"><I>One</I></font>").replace("\nline", "<br>line"),
        clean.replace("2\n00", "\u{feff}2\n00"),
        format!("My subtitles\n\n{}", clean.trim_end()),
        "2\n00:01:03,000 --> 00:01:04,000\n1984\n\n3\n00:02:00,000 --> 00:02:01,000\n\n1\n00:00:01,000 --> 00:00:02,500\nOne\nline more".to_owned(),
    ] {
        check(&file, &["1.00-2.50 One / line more", "63.00-64.00 1984"]);
    }
}

#[test]
fn times_in_the_text_are_text() {
    check("1\n00:00:01,000 --> 00:00:02,000\n10:30 --> 11:00\nA --> B\n", &["1.00-2.00 10:30 --> 11:00 / A --> B"]);
}

#[test]
fn text_between_angle_brackets_that_is_no_tag_stays() {
    for heading in ["", "WEBVTT\n\n"] {
        let cue = |text: &str| format!("{heading}00:00:01.000 --> 00:00:02.000\n{text}\n");
        for text in [
            "while x<b or y>z",
            "for i<u and k=1 or j>2",
            "u<v and w>x",
            "3<5>2",
            "the <font of all wisdom>",
            "press <Enter> or <i mean it>",
        ] {
            check(&cue(text), &[&format!("1.00-2.00 {text}")]);
            check(&cue(&format!("<b class='x'>{text}</b >")), &[&format!("1.00-2.00 {text}")]);
        }
        check(&cue("<font face=Comic Sans color=#ff0000>Red</font>"), &["1.00-2.00 Red"]);
    }
    check("WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>Yes <v Bob>No<v 小明>好\n", &["1.00-2.00 Yes No好"]);
}

#[test]
fn vtt_loses_its_notes_styles_names_and_tags() {
    let file = "WEBVTT - a title\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nintro\n00:01.000 --> 00:02.000 line:10%\n\
                <v Ann><c.loud>Fish</c> &amp; chips &lt;3 <3\n\nNOTE not\nshown\n\n2\n00:00:03.000 --> 00:00:04.000\n\
                <ruby>漢<rt>kan</rt></ruby>字<00:03.500>\n\n3\n00:05.000 --> 00:06.000\n\nNOTE the end";
    check(file, &["1.00-2.00 Fish & chips <3 <3", "3.00-4.00 漢字"]);
}

#[test]
fn ass_loses_its_comments_codes_drawings_and_layers() {
    let file = "[Script Info]\n[V4+ Styles]\nFormat: Name, Fontname\n[Events]\nFormat: Layer, End, Start, Style, Text\n\
                Comment: 0,0:00:09.00,0:00:00.00,A,Not shown\n\
                Dialogue: 0,0:00:02.00,0:00:01.00,A,{\\k20}Sing{\\k30}ing,\\hloud\\N{note}and {\\b1}clear\n\
                Dialogue: 1,0:00:02.00,0:00:01.00,A,{\\blur3}Singing, loud\\Nand clear\n\
                Dialogue: 0,0:00:04.00,0:00:03.00,A,{\\p1}m 0 0 l 100 0 100 100{\\p0}\n\
                Dialogue: 0,0:00:06.00,0:00:05.00,A,你好\nDialogue: 0,0:00:06.00,0:00:05.00,B,Hello";
    check(file, &["1.00-2.00 Singing, loud / and clear", "5.00-6.00 你好 / Hello"]);
}

#[test]
fn rolling_captions_say_each_line_once() {
    let file = "WEBVTT\n\n00:00.000 --> 00:01.990\n \nso<00:00.500><c> today</c>\n\n00:01.990 --> 00:02.000\nso today\n \n\n\
                00:02.000 --> 00:03.990\nso today\nwe<00:02.500><c> cook</c>\n\n00:03.990 --> 00:04.000\nwe cook\n \n\n\
                00:04.000 --> 00:06.000\nwe cook\nrice\n";
    check(file, &["0.00-1.99 so today", "2.00-3.99 we cook", "4.00-6.00 rice"]);
    let overlapping = "0:00 --> 0:04\nso today\n\n0:02 --> 0:06\nwe cook\n\n0:06 --> 0:07\nNo.\n\n0:07 --> 0:08\nNo.";
    check(overlapping, &["0.00-2.00 so today", "2.00-6.00 we cook", "6.00-7.00 No.", "7.00-8.00 No."]);
}

#[test]
fn a_bad_file_is_refused_with_its_line() {
    for (file, cause) in [
        ("Dear diary", "no subtitles"),
        ("1\n0:01 --> 0:02\nA\n\n2\n00:00:0x,000 --> 00:00:04,000\nB", "line 6"),
        ("1\n0:01 --> 0:02\nA\n\n2\n00:00:03,000 00:00:04,000\nB", "line 6"),
        ("1\n00:00:03,000 --> 00:00:02,000\nA", "line 2"),
        ("1\n00:00:03,000 --> 00:0", "line 2"),
        ("[Events]\nDialogue: 0,0:00:01.00", "line 2"),
        (&format!("0:01 --> 0:02\n{}", "la ".repeat(700)), "over 2000"),
    ] {
        let error = read_cues(file).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn text_stays_text_in_every_format() {
    let lines = [
        r"{\b1}a\Nb {c} 50% C:\new\",
        "<i>x</i> a<b &amp; <3",
        "00:01,000 --> 00:02,000",
        "a --> b {y:i}",
        "7",
        "NOTE 字",
    ];
    let escaped = |line: &str| line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let block = |(index, line): (usize, &&str)| format!("\n0:{index}1 --> 0:{index}3\n{}\n", escaped(line));
    let sequence = written(&format!("WEBVTT\n{}", lines.iter().enumerate().map(block).collect::<String>()), &[]);
    let (cues, style) = (lay_out(&sequence), Style::of(&sequence));
    assert_eq!(cues.iter().map(|cue| cue.lines.concat()).collect::<Vec<_>>(), lines);
    let ass = to_ass(&Dialogue::of(&sequence).lay_out(&style, &Even), &[], None, &style, &Even);
    for file in [to_srt(&cues), to_vtt(&cues), ass] {
        assert_eq!(read_cues(&file).unwrap(), cues, "{file}");
    }
}

#[test]
fn a_title_is_wrapped_between_words_and_evenly() {
    let sequence = written("0:01 --> 0:02\nA", &[]);
    let title = Title { text: "Three days on the road to the mountains".to_owned(), span: Span::new(0.0, 3.0) };
    let script = to_ass(&[], &[title], None, &Style::of(&sequence), &Even);
    check(&script, &["0.00-3.00 Three days on the road / to the mountains"]);
}
