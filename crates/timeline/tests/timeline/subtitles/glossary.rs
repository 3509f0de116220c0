//! Names and terms.

use clipwright_timeline::subtitles::{Dialogue, Term, read_glossary};

use super::{settings, spoken};
use crate::phrase;

#[track_caller]
fn check(glossary: &str, said: &str, expected: &str) {
    let mut sequence = spoken(vec![phrase(1.0, 5.0, said)]);
    settings(&mut sequence).glossary = read_glossary(glossary).unwrap();
    let dialogue = Dialogue::of(&sequence);
    assert_eq!((dialogue.text().as_str(), dialogue.corrections.is_empty()), (expected, said == expected));
}

#[test]
fn what_was_misheard_is_corrected() {
    check("cooper netties = Kubernetes", "We use (Cooper Netties), mostly.", "We use (Kubernetes), mostly.");
    check("Clipwright", "Try clip right, or Clipright's manual.", "Try Clipwright, or Clipwright's manual.");
    check("GitHub\nKathryn", "Ask Catherine on git hub.", "Ask Kathryn on GitHub.");
    check("Zoë Müller\nMcDonald's", "Zoe Muller likes mcdonald's.", "Zoë Müller likes McDonald's.");
    check("张晓明\n剪影 = 剪映", "我是章小明，用剪影剪的。", "我是张晓明，用剪映剪的。");
    check("王芳", "这是王方的书。", "这是王芳的书。");
}

#[test]
fn real_words_that_are_merely_alike_stay() {
    for (glossary, said) in [
        ("Martin\nNotion\nClaude", "The margin of the nation is a cloud."),
        ("Will\nIT\nAndrew", "It will do, and drew a crowd."),
        ("Python\nAustralia\nDaniel", "In Austria, Danielle keeps Pythons."),
        ("C++\n.NET\nYahoo!", "In C and C++ and .NET at Yahoo!"),
        ("Clipwright", "Cut the clip. Right there."),
        ("cat = Kat", "The category."),
        ("李明\n施德", "是的，黎明时这里明天下雨。"),
    ] {
        check(glossary, said, said);
    }
}

#[test]
fn a_glossary_file_has_a_term_or_a_correction_on_each_line() {
    let term = |spelling: &str, misheard: Option<&str>| Term {
        spelling: spelling.to_owned(),
        misheard: misheard.map(str::to_owned),
    };
    let terms = read_glossary("# Names\r\n C# \r\n\r\na b=AB\r剪影＝剪映\nx\tY\t\n").unwrap();
    assert_eq!(terms, [term("C#", None), term("AB", Some("a b")), term("剪映", Some("剪影")), term("Y", Some("x"))]);
    for bad in ["a\nb =", "a\nb = c = d", &format!("a\n{}", "word ".repeat(30))] {
        assert!(read_glossary(bad).unwrap_err().to_string().contains("line 2"), "{bad}");
    }
}
