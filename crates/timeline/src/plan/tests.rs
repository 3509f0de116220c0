use super::*;
use crate::selection::Reason;
use crate::subtitles::{Colour, Lettering, as_speech, read_cues};
use crate::{
    Anchor, Clip, ClipId, ConnectedClip, Content, Dissolve, Look, Mark, Music, Rate, Source, TrackKind, Watermark,
};

type Change = (&'static str, fn(&mut Sequence));

/// Three clips of 4 s. The second has a subtitle.
fn sequence() -> Sequence {
    let source = |name: &str| Source {
        path: name.into(),
        digest: name.to_owned(),
        frames: 1000,
        has_sound: true,
        ..Source::default()
    };
    let format = Format { width: 640, height: 360, rate: Rate::new(25, 1) };
    let mut sequence = Sequence::of(format, vec![source("a"), source("b")]);
    sequence.clips = vec![Clip::new(0, 100..200), Clip::new(1, 0..100), Clip::new(0, 500..600)];
    sequence.shows_subtitles = Some(true);
    say(&mut sequence, "Good morning");
    sequence
}

fn say(sequence: &mut Sequence, text: &str) {
    let cues = read_cues(&format!("0:01 --> 0:03\n{text}")).unwrap();
    let transcript = &mut sequence.sources_mut()[1].transcript;
    (transcript.phrases, transcript.file) = (as_speech(&cues, Span::new(0.0, 40.0), &[]), Some("b.srt".into()));
}

fn asset(path: &str, digest: &str) -> Asset {
    Asset { path: path.into(), digest: digest.to_owned() }
}

fn set_logo(sequence: &mut Sequence, image: Asset, corner: Corner) {
    sequence.set_watermark(Some(Watermark { mark: Mark::Image(image), corner }));
}

/// For each segment before the change, whether a segment after it has the same key.
fn kept(before: &Sequence, change: fn(&mut Sequence)) -> Vec<bool> {
    let mut after = before.clone();
    change(&mut after);
    let after = compile(&after).segments;
    compile(before).segments.iter().map(|old| after.iter().any(|new| new.key == old.key)).collect()
}

#[test]
fn what_does_not_show_changes_no_key() {
    let mut before = sequence();
    before.effects.lut = Some(asset("film.cube", "film"));
    set_logo(&mut before, asset("logo.png", "logo"), Corner::TopLeft);
    let changes: [Change; 10] = [
        ("ids", |it| it.clips[0].id = ClipId(9)),
        ("reasons", |it| it.clips[0] = it.clips[0].clone().chosen_for(vec![Reason::Motion])),
        ("paths", |it| {
            it.sources_mut()[0].path = "moved".into();
            it.effects.lut = Some(asset("moved.cube", "film"));
            set_logo(it, asset("moved.png", "logo"), Corner::TopLeft);
        }),
        ("the order of the sources", |it| {
            it.sources_mut().swap(0, 1);
            it.clips.iter_mut().for_each(|clip| clip.source = 1 - clip.source);
        }),
        ("the order of the clips", |it| it.clips.swap(0, 1)),
        ("a split with a gain", |it| {
            it.clips[0].end = 150;
            it.clips.insert(1, Clip { gain: -6.0, ..Clip::new(0, 150..200) });
        }),
        ("sound settings", |it| (it.audio.level, it.audio.denoise, it.audio.mute) = (true, true, true)),
        ("sound tracks", |it| it.sources_mut()[0].tracks = Some(vec![1])),
        ("music", |it| it.set_music(Some(Music { gain: 3.0, ..Music::default() }))),
        ("the fit that it had by default", |it| it.fit = Some(Fit::Letterbox)),
    ];
    for (name, change) in changes {
        assert_eq!(kept(&before, change), [true; 3], "{name}");
    }
}

#[test]
fn a_change_gives_new_keys_to_the_segments_that_show_it() {
    let everywhere: [Change; 7] = [
        ("size", |it| it.format.width = 360),
        ("rate", |it| it.format.rate = Rate::new(50, 1)),
        ("fit", |it| it.fit = Some(Fit::Blur)),
        ("look", |it| it.effects.look = Look::Warm),
        ("LUT", |it| it.effects.lut = Some(asset("film.cube", "film"))),
        ("logo", |it| set_logo(it, asset("logo.png", "logo"), Corner::TopLeft)),
        ("watermark", |it| {
            it.set_watermark(Some(Watermark { mark: Mark::Text("@a".into()), corner: Corner::TopLeft }))
        }),
    ];
    for (name, change) in everywhere {
        assert_eq!(kept(&sequence(), change), [false; 3], "{name}");
    }
    let in_the_middle: [Change; 8] = [
        ("file", |it| it.sources_mut()[1].digest = "other".to_owned()),
        ("trim", |it| it.clips[1].end -= 1),
        ("slip", |it| it.clips[1] = Clip::new(1, 1..101)),
        ("speed", |it| it.clips[1] = Clip { speed: 2.0, ..Clip::new(1, 0..200) }),
        ("a word", |it| say(it, "Good evening")),
        ("colour", |it| it.subtitle_settings.colour = Colour::Red),
        ("lettering", |it| it.subtitle_settings.lettering = Lettering::WordByWord),
        ("delivery", |it| it.subtitle_settings.delivery = Delivery::Track),
    ];
    for (name, change) in in_the_middle {
        assert_eq!(kept(&sequence(), change), [true, false, true], "{name}");
    }
    let title = |it: &mut Sequence| {
        let anchor = Anchor::Start { offset: 1.0, seconds: 3.0 };
        it.set_track(TrackKind::Titles, [ConnectedClip::new(anchor, Content::Title("Day 1".to_owned()))]);
    };
    assert_eq!(kept(&sequence(), title), [false, true, true]);
    assert_eq!(kept(&sequence(), |it| it.effects.fade_out = 1.0), [true, true, false]);
}

#[test]
fn a_followed_crop_depends_on_all_that_is_used_of_its_source() {
    let before = Sequence { fit: Some(Fit::Follow), ..sequence() };
    assert_eq!(kept(&before, |it| it.clips[2].end += 1), [false, true, false]);
    assert_eq!(kept(&before, |it| it.sources_mut()[1].tracks = Some(vec![1])), [true, false, true]);
}

#[test]
fn dissolves_and_fades_are_layers() {
    let mut sequence = sequence();
    sequence.clips[1].dissolve = Some(Dissolve { before: 0, after: 3, holds: true });
    sequence.clips[2].dissolve = Some(Dissolve { before: 2, after: 2, holds: false });
    sequence.effects.fade_in = 0.2;
    let describe = |Layer { content, opacity: Opacity { first, last } }: &Layer| match content {
        LayerContent::Footage(it) => format!("{}@{:.2}x{} {first:.2}-{last:.2}", it.source, it.start, it.speed),
        other => format!("{other:?} {first:.2}-{last:.2}"),
    };
    let segment =
        |it: &Segment| format!("{:?}: {}", it.frames, Vec::from_iter(it.layers.iter().map(describe)).join(", "));
    assert_eq!(
        Vec::from_iter(compile(&sequence).segments.iter().map(segment)),
        [
            "0..5: 0@4.00x1 1.00-1.00, Solid { luma: 16 } 1.00-0.20",
            "5..100: 0@4.20x1 1.00-1.00",
            "100..103: 0@7.96x0 1.00-1.00, 1@0.00x1 0.25-0.75",
            "103..198: 1@0.12x1 1.00-1.00",
            "198..202: 1@3.92x1 1.00-1.00, 0@19.92x1 0.20-0.80",
            "202..300: 0@20.08x1 1.00-1.00",
        ]
    );
}

#[test]
fn segments_cover_every_frame_however_long_the_fades_and_dissolves() {
    for (fade_in, fade_out, reach) in
        [(0.0, 0.0, 500), (9.0, 7.0, 60), (100.0, 0.0, 0), (0.0, 100.0, 3), (0.13, 0.5, 99)]
    {
        let mut sequence = sequence();
        (sequence.effects.fade_in, sequence.effects.fade_out) = (fade_in, fade_out);
        let dissolve = Some(Dissolve { before: reach, after: reach, holds: reach == 60 });
        sequence.clips.iter_mut().for_each(|clip| clip.dissolve = dissolve);
        let segments = compile(&sequence).segments;
        assert!(segments.iter().flat_map(|segment| segment.frames.clone()).eq(0..300));
        for Segment { frames, layers, .. } in &segments {
            assert_eq!(layers[0].opacity, Opacity { first: 1.0, last: 1.0 });
            let black = layers.iter().find(|layer| matches!(layer.content, LayerContent::Solid { .. }));
            for frame in frames.clone() {
                let darkness = black.map_or(0.0, |layer| layer.opacity.at(frame, frames));
                assert!((1.0 - darkness - sequence.brightness_at(frame, 300)).abs() < 1e-9, "{frame}");
            }
        }
    }
}
