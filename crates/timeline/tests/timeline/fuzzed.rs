//! Spoiled logs, timeline files and subtitle files are refused, or give what can be edited and rendered.

use clipwright_fuzz::fuzz;
use clipwright_timeline::exchange::{Details, Imported, ResolvedMedia, to_fcpxml, to_xmeml};
use clipwright_timeline::subtitles::{as_speech, read_cues};
use clipwright_timeline::{Clip, EditLog, Span, Timeline};
use serde_json::Value;

use crate::otio::{cues, opened, written};
use crate::stored::{GOLDEN, KINDS_OF_EDIT, edited, uncut};
use crate::version_1::{operations, stored_file};
use crate::{NTSC, sequence, subtitled, transcript_of};

fn export(timeline: &Timeline) {
    let is_playable = |clip: &Clip| (0..clip.end).contains(&clip.start) && clip.speed.is_finite() && clip.speed > 0.0;
    assert!(timeline.clips().all(is_playable), "a clip cannot be played");
    for sequence in &timeline.sequences {
        written(sequence);
        to_fcpxml(sequence, &Details::new(), "cut");
        to_xmeml(sequence, &Details::new(), "cut");
    }
}

#[test]
fn fuzzed_timelines() {
    let mut cut = (0..13).fold(uncut(), |timeline, kind| edited(&timeline, kind, 0.5)).stringout();
    cut.subtitle_settings.bilingual = true;
    let own = written(&cut);
    let mut foreign = own.clone();
    foreign["metadata"].take();
    let check = |text: &str| opened(text, &cut.sources, cut.format).iter().for_each(export);
    fuzz(&[own.to_string(), foreign.to_string()], 700, check);

    // The metadata alone, which most changes to a whole file would miss.
    let old: Value = serde_json::from_str(&stored_file("out/by-hand.otio")).unwrap();
    fuzz(&[own["metadata"].to_string(), old["metadata"].to_string()], 800, |text| {
        let Ok(metadata) = serde_json::from_str(text) else { return };
        let mut otio = foreign.clone();
        otio["metadata"] = metadata;
        check(&otio.to_string());
    });
}

#[test]
fn fuzzed_logs() {
    let old = |session| operations(session).iter().map(|operation| operation.to_string() + "\n").collect();
    let with_shorts = GOLDEN.split_inclusive('\n').take(KINDS_OF_EDIT).collect();
    fuzz(&[GOLDEN.to_owned(), with_shorts, old("highlight"), old("by-hand"), old("shorts")], 1000, |text| {
        let operations: Vec<Value> = text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let log = EditLog::new(&operations, &[2, 5]);
        log.undo_stack();
        let Ok(Some(timeline)) = log.timeline() else { return };
        export(&timeline);
        (0..KINDS_OF_EDIT).for_each(|kind| _ = EditLog::change(Some(&timeline), &edited(&timeline, kind, 0.5)));
    });
}

#[test]
fn fuzzed_subtitles() {
    let seeds = [
        "1\n00:00:01,000 --> 00:00:02,500\n<i>We left</i> &amp; {\\an8}came\n在路上\n\n2\n00:00:03,000 --> 00:00:04,000\nBack.\n",
        "WEBVTT\n\nNOTE a\n\nid\n00:01.000 --> 00:02.000 line:0\n<v Host>Hi <00:01.500><c>there</c>\n\n0:03 --> 0:04\n好\n",
        "[Script Info]\nScriptType: v4.00+\n\n[Events]\nFormat: Layer, Start, End, Style, Text\n\
         Dialogue: 0,0:00:01.00,0:00:02.00,Default,{\\k20}One,\\Ntwo {\\p1}m 0 0{\\p0}\nComment: 0,0:00:03.00,0:00:04.00,A,x\n",
    ];
    fuzz(&seeds, 3000, |text| {
        let Ok(read) = read_cues(text) else { return };
        assert!(read.iter().all(|cue| cue.span.end.is_finite() && cue.span.length() > 0.0), "a cue has no length");
        let phrases = as_speech(&read, Span::new(0.0, 10.0), &[Span::new(1.2, 3.5)]);
        let mut sequence = subtitled(sequence(640, 360, NTSC, &[10.0]), phrases);
        transcript_of(&mut sequence).file = Some("a.srt".into());
        cues(&sequence);
    });
}

#[test]
fn a_clip_that_starts_past_all_numbers_is_refused() {
    let cut = sequence(640, 360, NTSC, &[10.0]);
    let mut imported = Imported::read(&written(&cut).to_string()).unwrap();
    imported.pieces[0].start = 1e300;
    let files = [(imported.pieces[0].target.clone(), cut.sources[0].clone())].into();
    let found = ResolvedMedia { format: cut.format, files, black: None, details: Details::new() };
    assert_eq!(imported.relinked(&found).unwrap_err().id(), "otio.beyond_file");
}
