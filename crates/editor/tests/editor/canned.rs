//! Footage that exists only as its analyses. Each file holds its own name, and that name says what is in it.

use std::fs;
use std::path::{Path, PathBuf};

use clipwright_media::footage::{Digest, FileOrder, OpenedFootage};
use clipwright_media::music::{Mode, Ranking, Track};
use clipwright_media::sight::{FrameEmbeddings, Query};
use clipwright_media::sound::{AudioAnalysis, Search, SyncGroup};
use clipwright_media::speech::AsrQuality;
use clipwright_media::{Analyzer, Error, Input, Job, Media, Result};
use clipwright_memory::{Embedder, Watch};
use clipwright_messages::Message;
use clipwright_timeline::camera::Camera;
use clipwright_timeline::{
    Format, FrameFeatures, Mood, Phrase, Picture, Rate, Sequence, ShotChange, Source, Span, Transition, Word, file_name,
};

/// `talk.mp4` lasts 120 s. Sentence `n`, counted from 0, is said from `4n + 0.5` to `4n + 3.5`.
/// `pauses.mp4` lasts 20 s, and says the first and the fourth of them. `a`, `b` and `c` are 20 s of wordless action.
pub(crate) const FILES: [&str; 10] = [
    "talk.mp4",
    "day.mp4",
    "pauses.mp4",
    "a.mp4",
    "b.mp4",
    "c.mp4",
    "outro.mp4",
    "photo.jpg",
    "song.mp3",
    "broken.mp4",
];
/// `day.mp4` lasts 120 s and is wordless. These are its shots.
const DAY: [(f64, &str); 7] = [
    (0.0, "sunset"),
    (20.0, "dog"),
    (35.0, "train"),
    (60.0, "plane"),
    (63.0, "coffee"),
    (80.0, "dog"),
    (95.0, "beach"),
];
pub(crate) const SONG_BPM: f64 = 93.0;
const FORMAT: Format = Format { width: 1280, height: 720, rate: Rate::new(25, 1) };
const SENTENCES: &str = "Good morning from Lisbon. Our ferry leaves early. Fishermen mend their nets. \
    Gulls follow every boat. The lighthouse looks tiny. Breakfast was grilled sardines. Trams climb steep hills. \
    Blue tiles cover houses. A baker sells custard. Tourists queue for hours. Rain arrived before noon. \
    We bought two umbrellas. The castle has peacocks. Old cannons face south. Children chase pigeons downhill. \
    Lunch cost nine euros. Musicians play near fountains. My camera battery died. Cork trees grow slowly. \
    Surfers wait beyond rocks. Waves reach ten metres. Nobody swims in winter. Sunset paints the bridge. \
    Singers perform after dark. Dinner took three hours. Taxis vanish at midnight. Our hotel lacks lifts. \
    Tomorrow brings another city. Pack light walking shoes. Thanks for watching everyone.";

pub(crate) struct Canned;

pub(crate) fn write_files(folder: &Path) {
    FILES.iter().for_each(|name| fs::write(folder.join(name), name).unwrap());
}

pub(crate) fn said_in(path: &Path) -> Vec<Phrase> {
    let phrase = |(number, text): (usize, &str)| {
        let (start, texts) = (4.0 * number as f64 + 0.5, text.split_whitespace());
        let word = |(index, text): (usize, &str)| Word {
            text: text.to_owned(),
            span: Span::new(0.0, 0.75).shifted(start + 0.75 * index as f64),
        };
        Phrase {
            span: Span::new(start, start + 3.0),
            language: "en".to_owned(),
            words: texts.enumerate().map(word).collect(),
        }
    };
    let is_said = |(number, _): &(usize, &str)| match file_name(path).as_str() {
        "talk.mp4" => true,
        "pauses.mp4" => [0, 3].contains(number),
        _ => false,
    };
    SENTENCES.split_inclusive('.').enumerate().filter(is_said).map(phrase).collect()
}

fn shown_in(path: &Path, at: f64) -> &'static str {
    match file_name(path).as_str() {
        "day.mp4" => DAY.iter().rfind(|(start, _)| *start <= at).unwrap().1,
        "a.mp4" => "dog",
        "b.mp4" => "cat",
        "c.mp4" => "waterfall",
        "photo.jpg" => "cake",
        _ => "castle",
    }
}

/// From 0 to 1. It differs between files and seconds, so that some moments are better than others.
fn interest(media: &Media, second: usize) -> f64 {
    let seed = u64::from_str_radix(&media.input.digest[..8], 16).unwrap();
    fastrand::Rng::with_seed(seed + second as u64 / 4).f64()
}

impl Analyzer for Canned {
    fn input(&self, path: &Path, digest: Digest, _: &Job) -> Result<Input> {
        Ok(Input { path: path.to_owned(), digest: digest(path).map_err(Error::at(path))? })
    }

    fn open(&self, input: &Input, _: &Job) -> Result<Media> {
        const COMPOSED_BYTES_PER_SECOND: f64 = 48_000.0 * 4.0;
        let (name, input) = (file_name(&input.path), input.clone());
        let video = |seconds| Media::of_video(input.clone(), seconds, FORMAT).with_sound_track(2);
        Ok(match name.as_str() {
            "talk.mp4" | "day.mp4" => video(120.0),
            "pauses.mp4" | "a.mp4" | "b.mp4" | "c.mp4" => video(20.0),
            "outro.mp4" => video(4.0),
            "photo.jpg" => Media::of_photo(input, 1600, 900),
            "song.mp3" => Media::of_sound(input, 180.0),
            _ if name.ends_with(".wav") => {
                let seconds = input.path.metadata().unwrap().len() as f64 / COMPOSED_BYTES_PER_SECOND;
                Media::of_sound(input, seconds)
            }
            _ => return Err(Error::BadInput(Message::verbatim(format!("{name} is damaged")))),
        })
    }

    fn open_path(&self, path: &Path, digest: Digest, job: &Job) -> Result<Media> {
        self.open(&self.input(path, digest, job)?, job)
    }

    fn open_source(&self, source: &Source, job: &Job) -> Result<Media> {
        self.open(&Input { path: source.path.clone(), digest: source.digest.clone() }, job)
    }

    fn gather(&self, paths: &[PathBuf], _: FileOrder, digest: Digest, job: &Job) -> Result<OpenedFootage> {
        let media = paths.iter().map(|path| self.open_path(path, digest, job)).collect::<Result<_>>()?;
        Ok(OpenedFootage { media, skipped: Vec::new() })
    }

    fn analyze_audio(&self, media: &Media, _: &Job) -> Result<AudioAnalysis> {
        let voice: Vec<_> = said_in(&media.input.path).iter().map(|phrase| phrase.span).collect();
        let times =
            (0..(media.duration / AudioAnalysis::STEP) as u32).map(|step| f64::from(step) * AudioAnalysis::STEP);
        let level = |time: f64| if voice.iter().any(|span| span.contains(time)) { -20.0 } else { -60.0 };
        Ok(AudioAnalysis {
            tracks: media.sounds.iter().map(|track| track.index).collect(),
            levels: times.clone().map(level).collect(),
            excitement: times.map(|time| 0.3 * interest(media, time as usize) as f32).collect(),
            voice,
            loudness: Some(-23.0),
            ..AudioAnalysis::default()
        })
    }

    fn survey(&self, media: &Media, _: &Job) -> Result<Picture> {
        let features_at = |second: usize| {
            let interest = interest(media, second);
            let look = vec![(interest * 255.0) as u8; 48];
            FrameFeatures { at: second as f64, sharpness: 0.8, exposure: 0.8, motion: interest, colour: 0.6, look }
        };
        Ok(Picture { features: (0..media.duration as usize).map(features_at).collect(), ..Picture::default() })
    }

    fn examine(&self, media: &Media, spans: &[Span], _: &Job) -> Result<Picture> {
        let cuts = DAY[1..].iter().map(|(at, _)| *at).filter(|_| media.input.path.ends_with("day.mp4"));
        let cuts = cuts.filter(|at| spans.iter().any(|span| span.contains(*at)));
        let changes = cuts.map(|at| ShotChange { at, transition: Transition::Cut }).collect();
        Ok(Picture { examined: spans.to_vec(), changes, ..Picture::default() })
    }

    fn fetch_sight(&self, _: &Job) -> Result<()> {
        Ok(())
    }

    fn see(&self, media: &Media, _: &Job) -> Result<FrameEmbeddings> {
        let seconds = (0..media.duration.max(1.0) as u32).map(f64::from);
        Ok(FrameEmbeddings::of_subjects(seconds.map(|at| (at, shown_in(&media.input.path, at)))))
    }

    fn see_closely(&self, _: &Media, _: &[Span], _: &Job) -> Result<FrameEmbeddings> {
        Ok(FrameEmbeddings::default())
    }

    fn with_closer_looks(&self, _: &Media, coarse: FrameEmbeddings) -> FrameEmbeddings {
        coarse
    }

    fn query(&self, subject: &str, _: &Job) -> Result<Query> {
        Ok(Query::of_known(subject).unwrap())
    }

    fn transcribe(&self, media: &Media, within: &[Span], _: AsrQuality, _: &Job) -> Result<Vec<Phrase>> {
        let heard = |mut phrase: Phrase| {
            phrase.words.retain(|word| within.iter().any(|part| part.contains(word.span.middle())));
            Some(Phrase { span: phrase.words.first()?.span.hull(phrase.words.last()?.span), ..phrase })
        };
        Ok(said_in(&media.input.path).into_iter().filter_map(heard).collect())
    }

    fn transcribe_for_cutting(
        &self,
        media: &Media,
        within: &[Span],
        quality: AsrQuality,
        job: &Job,
    ) -> Result<Vec<Phrase>> {
        self.transcribe(media, within, quality, job)
    }

    fn dead_air(&self, media: &Media, job: &Job) -> Result<Option<Vec<Span>>> {
        let voice = self.analyze_audio(media, job)?.voice;
        Ok((!voice.is_empty()).then(|| Span::new(0.0, media.duration).without(voice)))
    }

    fn rank_music(&self, files: &[Input], _: Mood, _: f64, _: &Job) -> Result<Ranking> {
        let track = |file: &Input| Track {
            path: file.path.clone(),
            duration: 180.0,
            bpm: SONG_BPM,
            pulse: 1.0,
            energy: 0.5,
            energies: Vec::new(),
            mode: Mode::Major,
            start: 0.0,
            end: 180.0,
            score: 1.0,
        };
        Ok(Ranking { tracks: files.iter().map(track).collect(), skipped: Vec::new() })
    }

    fn alternative_tracks(&self, _: &Media, _: &Job) -> Result<Vec<usize>> {
        Ok(Vec::new())
    }

    fn heard_channels(&self, _: &Media, _: &Job) -> Result<Vec<usize>> {
        Ok(vec![0, 1])
    }

    fn align(&self, _: &[Media], _: Search, _: &Job) -> Result<Vec<SyncGroup>> {
        Ok(Vec::new())
    }

    fn cameras(&self, sequence: &Sequence, _: &[Media], _: &Job) -> Result<Vec<Option<Camera>>> {
        Ok(sequence.sources.iter().map(|_| None).collect())
    }
}

impl Embedder for Canned {
    fn name(&self) -> String {
        "canned".to_owned()
    }

    fn embed(&self, _: &[String], _: &dyn Watch) -> clipwright_memory::Result<Vec<Vec<f32>>> {
        Err(clipwright_memory::Error::Unavailable("no test here asks for a topic".to_owned()))
    }
}
