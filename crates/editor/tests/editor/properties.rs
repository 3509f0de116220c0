//! What holds after any calls, tried on seeded random ones.

use std::collections::{BTreeMap, BTreeSet};

use clipwright_harness::{ErrorKind, Report, Status};
use clipwright_timeline::{AudioSettings, Clip, Sequence, Span, Timeline, TrackKind};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::canned::said_in;
use crate::random_commands::{Frame, RandomCommand, played, random_command};
use crate::session::Session;
use crate::snapshot::{cues, snapshot};

const SEEDS: u64 = 8;
const CALLS: usize = 24;

/// A session of random calls.
struct Walk {
    session: Session,
    random: Rng,
    timeline: Timeline,
    /// The calls so far, for a failure's message.
    calls: Vec<String>,
}

/// A call that changed the timeline.
struct Change {
    command: RandomCommand,
    before: Timeline,
}

#[tokio::test]
async fn a_command_changes_only_what_it_names() {
    for seed in 0..SEEDS {
        let mut walk = Walk::new(seed).await;
        while let Some(Change { command, before }) = walk.next().await {
            let (was, now) = (parts(&before), parts(&walk.timeline));
            for name in was.keys().filter(|name| !command.may_change.contains(name)) {
                assert_eq!(was[name], now[name], "{name} after {walk}");
            }
        }
    }
}

#[tokio::test]
async fn titles_and_subtitles_stay_with_their_footage() {
    let (mut titles_found, mut words_found) = (0, 0);
    for seed in 100..100 + SEEDS {
        let (mut walk, mut covered) = (Walk::new(seed).await, BTreeMap::<String, Vec<Frame>>::new());
        while let Some(Change { command, before }) = walk.next().await {
            if let Some(title) = command.args["titles"].get(0) {
                let [start, end] = ["start", "end"].map(|edge| title["range"][edge].as_f64().unwrap());
                let replaced =
                    before.first().titles().into_iter().filter(|it| it.span.overlap(Span::new(start, end)) > 0.05);
                replaced.for_each(|title| _ = covered.remove(&title.text));
                let [from, to] = [start, end].map(|time| before.rate().frame_at(time) as usize);
                covered.insert(title["text"].as_str().unwrap().to_owned(), played(before.first())[from..to].to_vec());
            }
            let is_kept = |(path, _): &Frame| walk.timeline.sources().iter().any(|source| source.path == *path);
            covered.values_mut().for_each(|frames| frames.retain(is_kept));
            for sequence in &walk.timeline.sequences {
                titles_found += check_titles(sequence, &covered, &walk);
                words_found += sequence.subtitles().map_or(0, |_| check_subtitles(sequence, &walk));
            }
        }
    }
    assert!(titles_found > 50 && words_found > 500, "only {titles_found} titles and {words_found} words were tried");
}

#[tokio::test]
async fn undo_and_redo_restore_exactly() {
    for seed in 200..200 + SEEDS / 2 {
        let (mut walk, mut earlier) = (Walk::new(seed).await, Vec::new());
        while let Some(Change { before, .. }) = walk.next().await {
            earlier.push(before);
            if walk.random.usize(..4) > 0 {
                continue;
            }
            let (latest, steps) = (walk.timeline.clone(), walk.random.usize(1..=earlier.len().min(3)));
            walk.call("undo_edit", json!({"steps": steps})).await;
            assert!(walk.timeline == earlier[earlier.len() - steps], "{walk}");
            if walk.random.bool() {
                walk.call("redo_edit", json!({"steps": steps})).await;
                assert!(walk.timeline == latest, "{walk}");
            } else {
                earlier.truncate(earlier.len() - steps);
            }
        }
        for expected in earlier.iter().rev() {
            walk.call("undo_edit", json!({})).await;
            assert!(walk.timeline == *expected, "{walk}");
        }
    }
}

#[tokio::test]
async fn an_exported_timeline_opens_as_the_same_cut() {
    // The two that are named trim a photo, and round a clip at another speed.
    for seed in (300..300 + SEEDS).chain([398, 308]) {
        let mut walk = Walk::new(seed).await;
        while walk.next().await.is_some() {
            if walk.random.usize(..4) > 0 {
                continue;
            }
            let report = walk.call("export_video", json!({"render": false})).await;
            let files: Vec<_> = report.artifacts.iter().filter(|artifact| artifact.kind == "timeline").collect();
            assert_eq!(files.len(), walk.timeline.sequences.len(), "{walk}");
            for (file, sequence) in files.iter().zip(&walk.timeline.sequences) {
                let other = Session::new();
                let opened = other.call("open_timeline", json!({"timeline_path": file.path})).await;
                let read = other.timeline().await.unwrap_or_else(|| panic!("{} after {walk}", opened.output));
                let [was, now] = [&Timeline::of(sequence.clone()), &read].map(snapshot);
                assert_eq!(was, now, "{walk}");
            }
        }
    }
}

impl Walk {
    async fn new(seed: u64) -> Self {
        let session = Session::new();
        session.call("concat_videos", json!({"video_paths": ["a.mp4", "talk.mp4", "pauses.mp4"]})).await;
        session.call("trim_video", json!({"keep": [{"start": 14, "end": 52}, {"start": 136, "end": 156}]})).await;
        let timeline = session.timeline().await.unwrap();
        Self { session, random: Rng::with_seed(seed), timeline, calls: vec![format!("seed {seed}")] }
    }

    /// `None` once the walk is over. A call leaves the frames that it should, or is refused and changes nothing.
    async fn next(&mut self) -> Option<Change> {
        while self.calls.len() <= CALLS {
            let before = self.timeline.clone();
            let command = random_command(&before, self.calls.len(), &mut self.random);
            let report = self.call(command.tool, command.args.clone()).await;
            if report.status != Status::Completed {
                assert!(report.error_kind == Some(ErrorKind::BadInput) && self.timeline == before, "{self}");
                assert!(!report.output.contains("bad arguments"), "{self}");
                continue;
            }
            let plays = played(&self.timeline.stringout());
            assert!(command.plays.as_ref().is_none_or(|expected| *expected == plays), "other frames play after {self}");
            if self.timeline != before {
                return Some(Change { command, before });
            }
        }
        None
    }

    async fn call(&mut self, tool: &str, args: Value) -> Report {
        let (call, report) = (format!("{tool} {args}"), self.session.call(tool, args).await);
        self.timeline = self.session.timeline().await.unwrap();
        let outcome = match report.status {
            Status::Completed => snapshot(&self.timeline)["clips"].clone(),
            _ => report.output.clone(),
        };
        self.calls.push(format!("{call} => {outcome}"));
        report
    }
}

impl std::fmt::Display for Walk {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.calls.join("\n"))
    }
}

/// The timeline's state by name. Each part has the distinct values of all sequences, so a short may come or go.
fn parts(timeline: &Timeline) -> BTreeMap<&'static str, BTreeSet<String>> {
    let mut parts = BTreeMap::<_, BTreeSet<_>>::new();
    for it in &timeline.sequences {
        let titles = it.track(TrackKind::Titles).iter().map(|title| (&title.content, &title.anchor));
        let corrections = it.sources.iter().flat_map(|source| &source.transcript.edits);
        let own = [
            ("clips", shown(it.clips.iter().map(|clip| Clip { dissolve: None, ..clip.clone() }))),
            ("dissolves", shown(it.clips.iter().map(|clip| clip.dissolve))),
            ("removals", shown(&it.removals)),
            ("generator", shown(&timeline.generator)),
            ("sources", shown(it.sources.iter().map(|source| &source.path))),
            ("corrections", shown(corrections)),
            ("frame", shown([(it.format, it.native_format, it.fit)])),
            ("titles", shown(titles)),
            ("watermark", shown(it.watermark())),
            ("music", shown(it.music())),
            ("subtitles", shown([(it.shows_subtitles, &it.subtitle_settings)])),
            ("effects", shown([&it.effects])),
            ("sound", shown([AudioSettings { loudness: None, ..it.audio }])),
            ("loudness", shown(it.audio.loudness)),
            ("export", shown([&it.export])),
        ];
        own.into_iter().for_each(|(name, value)| _ = parts.entry(name).or_default().insert(value));
    }
    parts
}

fn shown<T: std::fmt::Debug>(items: impl IntoIterator<Item = T>) -> String {
    format!("{:?}", Vec::from_iter(items))
}

/// A title begins with the first frame that is left of those it `covered`, and is hidden if none is. A change of speed
/// skips frames, so a frame or two do not count. Gives how many titles show.
fn check_titles(sequence: &Sequence, covered: &BTreeMap<String, Vec<Frame>>, walk: &Walk) -> usize {
    let (frames, titles) = (played(sequence), sequence.titles());
    let is_near = |one: &Frame, other: &Frame, slack: u64| one.0 == other.0 && one.1.abs_diff(other.1) <= slack;
    for (text, own) in covered {
        let first_left = own.iter().position(|frame| frames.contains(frame));
        let Some(title) = titles.iter().find(|title| title.text == *text) else {
            assert_eq!(first_left, None, "{text} is hidden after {walk}");
            continue;
        };
        let under = &frames[sequence.format.rate.frame_at(title.span.start) as usize];
        let due = &own[..first_left.map_or(own.len(), |first| first + 1)];
        assert!(due.iter().any(|frame| is_near(frame, under, 2)), "{text} begins on {under:?} after {walk}");
    }
    assert!(titles.iter().all(|title| covered.contains_key(&title.text)), "{titles:?} after {walk}");
    titles.len()
}

/// Each word that plays whole is in a cue that is up then, and a cue has only words that play with it. Gives how many
/// play whole.
fn check_subtitles(sequence: &Sequence, walk: &Walk) -> usize {
    let letters = |word: &str| word.to_lowercase().replace(|it: char| !it.is_alphabetic(), "");
    let (rate, mut heard) = (sequence.format.rate, Vec::new());
    for placed in sequence.placed() {
        let used = placed.clip.span(rate);
        for word in said_in(&sequence.sources[placed.clip.source].path).into_iter().flat_map(|phrase| phrase.words) {
            let part = word.span.intersection(used);
            heard.extend(part.map(|part| (letters(&word.text), placed.when(part, rate), part == word.span)));
        }
    }
    let words_of =
        |lines: &[String]| lines.iter().flat_map(|it| it.split_whitespace()).map(letters).collect::<Vec<_>>();
    let cues: Vec<_> = cues(sequence).into_iter().map(|cue| (words_of(&cue.lines), cue.span)).collect();
    for (word, when, _) in heard.iter().filter(|(.., is_whole)| *is_whole) {
        let is_up = cues.iter().any(|(words, span)| words.contains(word) && span.overlap(*when) > 0.0);
        assert!(is_up, "{word:?} at {when:?} is in none of {cues:?} after {walk}");
    }
    for (word, span) in cues.iter().flat_map(|(words, span)| words.iter().map(move |word| (word, span))) {
        let plays = heard.iter().any(|(own, when, _)| own == word && span.padded(0.3).overlap(*when) > 0.0);
        assert!(plays, "{word:?} is up at {span:?}, and not heard, after {walk}");
    }
    heard.iter().filter(|(.., is_whole)| *is_whole).count()
}
