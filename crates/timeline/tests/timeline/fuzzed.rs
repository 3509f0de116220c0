//! Spoiled sequences and subtitle files are refused, or give what can be rendered.

use clipwright_fuzz::fuzz;
use clipwright_timeline::exchange::{Details, Imported, to_fcpxml, to_otio, to_xmeml};
use clipwright_timeline::subtitles::{AnyTypeface, Dialogue, Origin, Style, SubtitleSettings, as_speech, read_cues};
use clipwright_timeline::{Clip, Music, Sequence, Span};

use crate::{NTSC, phrase, sequence};

fn lay_out(sequence: &Sequence) {
    Dialogue::of(sequence).lay_out(&Style::of(sequence), &AnyTypeface);
}

#[test]
fn fuzzed_timelines() {
    let mut cut = sequence(640, 360, NTSC, &[10.0, 10.0]);
    cut.clips = vec![Clip::new(0, 30..90), Clip::new(1, 30..90), Clip { speed: 2.0, ..Clip::new(0, 120..240) }];
    cut.clips = cut.dissolved();
    cut.music = Some(Music { path: "/m.wav".into(), digest: String::new(), span: Span::new(1.0, 5.0) });
    cut.subtitles =
        Some(SubtitleSettings { speech: vec![vec![phrase(1.0, 3.0, "We left. 好")]], ..SubtitleSettings::default() });
    let own = to_otio(&cut, &Details::new(), "cut", &[], &[]);
    let mut foreign = own.clone();
    foreign["metadata"].take();
    fuzz(&[own.to_string(), foreign.to_string()], 1500, |text| {
        let Ok(mut imported) = Imported::read(text) else { return };
        imported.targets();
        let Ok(clips) = imported.clips(&cut.sources, &Details::new(), NTSC, |_| 0) else { return };
        let is_sound = |clip: &Clip| (0..clip.end).contains(&clip.start) && clip.speed.is_finite() && clip.speed > 0.0;
        assert!(clips.iter().all(is_sound), "a clip cannot be played");
        let opened = Sequence { clips, subtitles: imported.own.and_then(|own| own.captions), ..cut.clone() };
        lay_out(&opened);
        to_otio(&opened, &Details::new(), "cut", &[], &[]);
        to_fcpxml(&opened, &Details::new(), "cut");
        to_xmeml(&opened, &Details::new(), "cut");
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
        let Ok(cues) = read_cues(text) else { return };
        assert!(cues.iter().all(|cue| cue.span.end.is_finite() && cue.span.length() > 0.0), "a cue has no length");
        let speech = vec![as_speech(&cues, Span::new(0.0, 10.0), &[Span::new(1.2, 3.5)])];
        let origins = vec![Origin { file: Some("a.srt".into()), ..Origin::default() }];
        let subtitles = Some(SubtitleSettings { speech, origins, ..SubtitleSettings::default() });
        lay_out(&Sequence { subtitles, ..sequence(640, 360, NTSC, &[10.0]) });
    });
}

#[test]
fn a_clip_that_starts_past_all_numbers_is_refused() {
    let cut = sequence(640, 360, NTSC, &[10.0]);
    let mut imported = Imported::read(&to_otio(&cut, &Details::new(), "cut", &[], &[]).to_string()).unwrap();
    imported.pieces[0].start = 1e300;
    assert!(imported.clips(&cut.sources, &Details::new(), NTSC, |_| 0).unwrap_err().contains("does not have"));
}
