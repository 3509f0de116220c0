//! Editing by transcript.

use clipwright_timeline::talk::{EditedTranscript, IgnoreReason, SequenceSpeech};

use crate::tighten::spoken;

const SAID: &str = "The cat saw the dog. / It didn't run. / 我们走吧。 / That is all.";

/// What is said once the exported transcript has been through `edit`, and which lines were ignored.
#[expect(clippy::unwrap_used, reason = "a test helper")]
fn after(edit: impl Fn(&str) -> String) -> (String, Vec<(usize, IgnoreReason)>) {
    let (sequence, speech) = spoken(SAID);
    let talk = SequenceSpeech::on(&sequence, &speech);
    let transcript = EditedTranscript::parse(&edit(&talk.transcript(&sequence.heard()).0)).unwrap();
    let applied = talk.apply(&transcript, &vec![0; transcript.headings.len()], 1, true);
    let (text, _) = SequenceSpeech::on(&applied.sequence, &speech).transcript(&[]);
    let lines: Vec<_> = text.lines().filter_map(|line| Some(line.split_once("] ")?.1)).collect();
    (lines.join(" "), applied.ignored.iter().map(|line| (line.line, line.why)).collect())
}

const SECOND: &str = "[0:03.00-0:05.00] It didn't run.\n";
const WHOLE: &str = "The cat saw the dog. It didn't run. 我们走吧。 That is all.";

#[test]
fn deleted_lines_and_words_go_and_moved_lines_move() {
    for (from, to, said) in [
        (SECOND, "", "The cat saw the dog. 我们走吧。 That is all."),
        (" It didn't run.", "", "The cat saw the dog. 我们走吧。 That is all."),
        ("The cat saw the", "the", "the dog. It didn't run. 我们走吧。 That is all."),
        ("我们", "", "The cat saw the dog. It didn't run. 走吧。 That is all."),
    ] {
        assert_eq!(after(|text| text.replace(from, to)), (said.to_owned(), vec![]), "{from}");
    }
    let moved = after(|text| text.replace(SECOND, "") + SECOND);
    assert_eq!(moved, ("The cat saw the dog. 我们走吧。 That is all. It didn't run.".to_owned(), vec![]));
}

#[test]
fn what_an_editor_does_to_a_file_changes_nothing() {
    for (from, to) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \n\n\t"),
        (".\n[", ". ["),
        ("'", "’"),
        ("-", " – "),
        (" ", "\u{a0}"),
        ("saw the", "saw\nthe"),
        ("我们走", "我們走"),
        ("[0:03.00-0:05.00] ", ""),
        ("# 1 = ", "# "),
    ] {
        assert_eq!(after(|text| text.replace(from, to)), (WHOLE.to_owned(), vec![]), "{to:?}");
    }
}

#[test]
fn a_line_that_cannot_be_followed_is_listed_and_costs_no_speech() {
    for (to, line, why) in [
        ("[0:03.00-0:05.00] It ran away.\n".to_owned(), 7, IgnoreReason::Reworded),
        (format!("{SECOND}Subscribe now!\n"), 8, IgnoreReason::Added),
        (format!("{SECOND}[9:03.00-9:05.00] Goodbye.\n"), 8, IgnoreReason::AlreadyCut),
        (SECOND.repeat(2), 8, IgnoreReason::Repeated),
    ] {
        assert_eq!(after(|text| text.replace(SECOND, &to)), (WHOLE.to_owned(), vec![(line, why)]));
    }
}

#[test]
fn other_files_and_other_footage_are_refused() {
    assert_eq!(EditedTranscript::parse("Dear Ann,\nthe cat saw the dog.").unwrap_err().id(), "transcript.no_lines");
    assert_eq!(
        EditedTranscript::parse(r"{\rtf1\ansi [0:01.00-0:02.00] Hello.}").unwrap_err().id(),
        "transcript.rich_text"
    );
    let (mut sequence, speech) = spoken(SAID);
    sequence.sources_mut()[0].digest = "ab".repeat(32);
    let transcript =
        EditedTranscript::parse(&SequenceSpeech::on(&sequence, &speech).transcript(&sequence.heard()).0).unwrap();
    assert_eq!(transcript.sources_on(&sequence), Ok(vec![0]));
    sequence.sources_mut()[0].digest = "cd".repeat(32);
    assert_eq!(transcript.sources_on(&sequence).unwrap_err().name, "我的 clip 0.mp4");
}
