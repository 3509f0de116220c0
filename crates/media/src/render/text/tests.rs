use std::process::Command;

use clipwright_timeline::subtitles::{Position, as_speech, read_cues};
use clipwright_timeline::{
    Anchor, ConnectedClip, Content, Corner, Format, Rate, Source, Span, TrackKind, Transcript, Watermark,
};

use super::*;

fn add_subtitles(sequence: &mut Sequence, file: &str) {
    let phrases = as_speech(&read_cues(file).unwrap(), Span::new(0.0, 3.0), &[]);
    sequence.sources_mut()[0].transcript = Transcript { phrases, file: Some("a.srt".into()), ..Transcript::default() };
    sequence.shows_subtitles = Some(true);
}

fn set_title(sequence: &mut Sequence, text: &str, anchor: Anchor) {
    sequence.set_track(TrackKind::Titles, [ConnectedClip::new(anchor, Content::Title(text.to_owned()))]);
}

/// The text on black at each half second, in levels of grey.
fn frames(sequence: &Sequence) -> Vec<u8> {
    let (folder, Format { width, height, .. }) = (tempfile::tempdir().unwrap(), sequence.format);
    let text = Text::of(sequence).unwrap();
    let (_, filter) = text.burn(&text.plan(sequence), Call::ffmpeg().unwrap(), folder.path()).unwrap();
    let graph = format!("color=black:{width}x{height}:2:d=3,{},format=gray", filter.unwrap());
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-lavfi", &graph, "-f", "rawvideo", "-"]).current_dir(&folder).output().unwrap().stdout
}

/// The left, top, right and bottom of what is drawn in each of the frames, with the brightest level.
fn drawn(sequence: &Sequence) -> Vec<([usize; 4], u8)> {
    let Format { width, height, .. } = sequence.format;
    let measure = |frame: &[u8]| {
        let lit = || (0..frame.len()).filter(|at| frame[*at] > 30);
        let (across, down) = (|at| at % width as usize, |at| at / width as usize);
        let edges = [lit().map(across).min(), lit().map(down).min(), lit().map(across).max(), lit().map(down).max()];
        (edges.map(Option::unwrap_or_default), *frame.iter().max().unwrap())
    };
    frames(sequence).chunks((width * height) as usize).map(measure).collect()
}

#[test]
fn title_subtitles_and_watermark_keep_apart_and_within_the_margins() {
    let cues = "0:02 --> 0:03\nWe left at dawn, and\nby noon it had lifted.";
    for (width, height, position, corner) in [
        (640, 360, Position::Bottom, Corner::BottomLeft),
        (360, 640, Position::Top, Corner::TopRight),
        (480, 480, Position::Middle, Corner::BottomRight),
    ] {
        let source = Source { frames: 6, ..Source::default() };
        let mut sequence = Sequence::of(Format { width, height, rate: Rate::new(2, 1) }, vec![source]);
        let text = "{\\an7} Three days on the road, 在路上的三天, to the mountains";
        set_title(&mut sequence, text, Anchor::Start { offset: 0.4, seconds: 1.1 });
        add_subtitles(&mut sequence, cues);
        sequence.subtitle_settings.position = position;
        let [(_, nothing), (_, fading), (title, full), _, (cue, _), _] = drawn(&sequence)[..] else { panic!() };
        assert!(nothing < 30 && (40..200).contains(&fading) && full >= 235, "{nothing} {fading} {full}");

        sequence.set_watermark(Some(Watermark { mark: Mark::Text("@road 50%".to_owned()), corner }));
        let [(mark, faint), _, _, _, (both, _), _] = drawn(&sequence)[..] else { panic!() };
        let is_apart = |a: [usize; 4], b: [usize; 4]| a[3] < b[1] || b[3] < a[1];
        let tall = |edges: [usize; 4]| edges[3] - edges[1];
        assert!(is_apart(title, cue) && tall(both) > tall(cue) + tall(mark) && (100..200).contains(&faint));
        let [top, side, bottom] = sequence.format.margins().map(|margin| margin as usize);
        for edges @ [left, upper, right, lower] in [title, cue, mark, both] {
            assert!(left >= side && right <= width as usize - side, "{edges:?}");
            assert!(upper >= top && lower <= height as usize - bottom, "{edges:?}");
        }
    }
}

fn titled(text: &str) -> Sequence {
    let source = Source { frames: 6, ..Source::default() };
    let mut sequence = Sequence::of(Format { width: 640, height: 360, rate: Rate::new(2, 1) }, vec![source]);
    set_title(&mut sequence, text, Anchor::Whole);
    sequence
}

/// The widths of the runs of ink that a gap of 10 pixels parts, from left to right.
fn word_widths(title: &str) -> Vec<usize> {
    let frame = &frames(&titled(title))[..640 * 360];
    let lit: Vec<_> =
        (0..640).filter(|column| frame[*column..].iter().step_by(640).any(|level| *level > 128)).collect();
    lit.chunk_by(|left, right| right - left < 10).map(|word| word[word.len() - 1] - word[0]).collect()
}

#[test]
fn right_to_left_words_are_drawn_from_the_right() {
    // In each, every word is wider than the one before it.
    for title in ["אב שלום משפחתכם", "من صباح مستشفيات", "I שלום 🎉🎉🎉 משפחתכםם", "5 שלום משפחתכם"]
    {
        let widths = word_widths(title);
        assert!(widths.len() > 2 && widths.first() > widths.last(), "{title}: {widths:?}");
    }
    let widths = word_widths("א is welcome");
    assert!(widths.len() == 3 && widths.is_sorted(), "{widths:?}");
}

#[test]
fn emoji_are_drawn_in_their_line_and_stay_characters_in_files() {
    let [left, top, right, bottom] = drawn(&titled("Hg"))[0].0;
    for emoji in ["🎉", "🥳", "🫶", "❤️", "👍🏽"] {
        let (edges, brightest) = drawn(&titled(emoji))[0];
        assert!(brightest > 200 && (25..50).contains(&(edges[2] - edges[0])), "{emoji}: {edges:?}");
        let both = drawn(&titled(&format!("Hg{emoji}")))[0].0;
        assert!(both[2] - both[0] > right - left + 30, "{emoji}: {both:?}");
        assert!(both[3] - both[1] < bottom - top + 10, "{emoji}: {both:?}");
    }
    let mut sequence = titled("Hello");
    add_subtitles(&mut sequence, "0:01 --> 0:02\nWe won 🥳");
    assert!(Text::of(&sequence).unwrap().file(FileFormat::Ass).contains('🥳'));
}

#[test]
fn text_that_no_font_has_is_named() {
    let mut sequence = titled("Hello");
    add_subtitles(&mut sequence, "0:00 --> 0:01\nFine\n\n0:02 --> 0:03\nNot \u{10fff0} fine");
    let message = Text::of(&sequence).unwrap_err().to_string();
    assert!(
        message.starts_with("cannot draw the subtitle at 0:02, \"Not \u{10fff0} fine\": no installed font"),
        "{message}"
    );
    let message = Text::of(&titled("A \u{10fff0}")).unwrap_err().to_string();
    assert!(message.starts_with("cannot draw the title, \"A \u{10fff0}\"") && !message.contains('/'), "{message}");
}
