//! Composing and ranking music, through real FFmpeg.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use clipwright_media::music::{Mode, Ranking, Track, compose, library_files, tempo_of};
use clipwright_media::{Error, Input, Job, MediaEngine, Result, Settings};
use clipwright_timeline::Mood;
use tempfile::TempDir;

const MOODS: [Mood; 5] = [Mood::Upbeat, Mood::Calm, Mood::Epic, Mood::Sad, Mood::Dark];
const SAMPLES_PER_SECOND: usize = 2 * 48_000;

#[test]
fn a_bed_of_any_length_holds_its_level_and_rings_out() {
    let fixture = Fixture::new();
    for (seed, mood) in (0..).zip(MOODS) {
        for seconds in [1.0, 3.333_33, 21.7] {
            let case = format!("{mood:?} for {seconds} s");
            let samples = read(&fixture.compose(mood, seconds, seed));
            assert_eq!(samples.len(), 2 * (seconds * 48_000.0).round() as usize, "{case}");
            assert!(samples.iter().all(|sample| sample.abs() < 0.89), "{case} peaks over -1 dBFS");
            let overall = level(&samples);
            assert!((-26.0..-14.0).contains(&overall), "{case} is at {overall} dBFS");
            assert!(level(&samples[..SAMPLES_PER_SECOND / 20]) > overall - 6.0, "{case} starts late");
            for window in samples[..samples.len() - SAMPLES_PER_SECOND].chunks_exact(SAMPLES_PER_SECOND / 5) {
                assert!(level(window) > overall - 15.0, "{case} has a hole");
            }
            assert!(level(&samples[samples.len() - SAMPLES_PER_SECOND / 100..]) < -70.0, "{case} is cut off");
        }
    }
}

#[test]
fn a_bed_carries_on_a_phone_speaker() {
    let fixture = Fixture::new();
    for mood in MOODS {
        let bed = fixture.compose(mood, 6.0, 7);
        let on_phone = fixture.filter(&bed, "highpass=300,highpass=300", "phone.wav");
        assert!(level(&read(&on_phone)) > level(&read(&bed)) - 9.0, "{mood:?}");
    }
}

#[test]
fn the_seed_alone_decides_the_piece() {
    let [first, again, other] = [1, 1, 2].map(|seed| read(&Fixture::new().compose(Mood::Upbeat, 3.0, seed)));
    assert!(first == again && first != other);
}

#[test]
fn a_cancelled_or_refused_bed_leaves_no_file() {
    let fixture = Fixture::new();
    let checks = AtomicU32::new(0);
    let job = Job::new(move || checks.fetch_add(1, Ordering::Relaxed) > 2, |_| ());
    assert!(matches!(compose(Mood::Calm, 3600.0, 0, &fixture.path("bed.wav"), &job), Err(Error::Cancelled)));
    for seconds in [0.0, f64::NAN, 1e6] {
        assert!(matches!(compose(Mood::Calm, seconds, 0, &fixture.path("bed.wav"), &job), Err(Error::BadInput(_))));
    }
    assert_eq!(fs::read_dir(fixture.0.path()).unwrap().count(), 0);
}

#[test]
fn each_bed_measures_as_composed_and_suits_its_mood() {
    let fixture = Fixture::new();
    let beds = MOODS.map(|mood| fixture.compose(mood, 24.0, 1));
    for (mood, bed) in MOODS.into_iter().zip(&beds) {
        let tracks = fixture.rank(&beds, mood, 15.0).unwrap().tracks;
        let track = tracks.iter().find(|track| track.path == *bed).unwrap();
        assert!((track.bpm / tempo_of(mood) - 1.0).abs() < 0.005 && track.has_steady_beat(), "{track:?}");
        assert_eq!(track.mode == Mode::Major, [Mood::Upbeat, Mood::Calm].contains(&mood), "{track:?}");
        // Tempo, energy and mode hardly tell a dark bed from an epic one, so a near tie counts.
        assert!(track.score > tracks[0].score - 0.02, "{mood:?}: {tracks:#?}");
    }
}

#[test]
fn playing_starts_on_a_beat_past_a_faint_opening_at_any_volume() {
    let fixture = Fixture::new();
    let bed = fixture.compose(Mood::Upbeat, 40.0, 3);
    let shaped = "volume=0.1:enable='lt(t,6)',adelay=1730:all=1,apad=pad_dur=4";
    let loud = fixture.filter(&bed, shaped, "loud.flac");
    let quiet = fixture.filter(&loud, "volume=-20dB", "quiet.flac");
    let tracks = fixture.rank(&[loud, quiet], Mood::Upbeat, 25.0).unwrap().tracks;
    let beat = 60.0 / tempo_of(Mood::Upbeat);
    for track in &tracks {
        assert!(track.start > 7.0 && (track.start + 25.0..41.73).contains(&track.end), "{track:?}");
        for time in [track.start, track.start + 50.0 * 60.0 / track.bpm, track.end] {
            let beats = (time - 1.73) / beat;
            assert!((beats - beats.round()).abs() * beat < 0.025, "{time} is off the beat in {track:?}");
        }
    }
    assert!((tracks[0].energy - tracks[1].energy).abs() < 0.02, "{tracks:#?}");
}

#[test]
fn the_grid_meets_every_click_wherever_the_first_one_lies() {
    let fixture = Fixture::new();
    // The last has been cut just after a click.
    for (bpm, first, length, name) in [
        (97.3, 0.37, 200, "long.mp3"),
        (128.0, 1.913, 41, "looped.m4a"),
        (141.7, 0.004, 23, "prompt.ogg"),
        (110.0, -0.04, 30, "late.wav"),
    ] {
        let since = format!("mod(t-({first})\\,60/{bpm})");
        let clicks =
            format!("aevalsrc=gte(t\\,{first})*exp(-40*{since})*(sin(600*{since})+sin(9000*{since}))/3:s=22050");
        let file = fixture.generate(&format!("{clicks}:d={length}"), name);
        let track = &fixture.rank(&[file], Mood::Upbeat, 180.0).unwrap().tracks[0];
        assert!((track.bpm / bpm - 1.0).abs() < 0.001 && track.has_steady_beat(), "{track:?}");
        for cut in (0..(3.0 * bpm) as u32).map(|beat| f64::from(beat) * 60.0 / track.bpm) {
            let clicks = (track.start + cut % (track.end - track.start) - first) * bpm / 60.0;
            let error = (clicks - clicks.round()) * 60.0 / bpm;
            // Half of a frame at 60 a second; rounding the cut to a frame may take the other half.
            assert!(error.abs() < 0.008, "{error} s off at {cut} s in {track:?}");
        }
    }
}

#[test]
fn a_long_mix_is_played_to_its_audible_end() {
    let fixture = Fixture::new();
    let mix = fixture.generate("sine=d=650:r=8000:b=2,apad=pad_dur=20", "mix.wav");
    let track = &fixture.rank(&[mix], Mood::Calm, 3600.0).unwrap().tracks[0];
    assert!(track.start < 2.0 && (645.0..650.3).contains(&track.end), "{track:?}");
}

#[test]
fn sound_without_a_beat_claims_none() {
    let fixture = Fixture::new();
    let files =
        [fixture.generate("anoisesrc=d=20:c=pink:seed=1", "noise.wav"), fixture.generate("sine=d=20", "tone.wav")];
    let tracks = fixture.rank(&files, Mood::Upbeat, 10.0).unwrap().tracks;
    assert!(tracks.len() == 2 && !tracks.iter().any(Track::has_steady_beat), "{tracks:#?}");
}

#[test]
fn unusable_files_are_skipped_with_a_reason_but_cancelling_is_not() {
    let fixture = Fixture::new();
    fs::write(fixture.path("text.mp3"), "not music").unwrap();
    let files = [
        fixture.path("text.mp3"),
        fixture.generate("anullsrc=d=3", "silence.wav"),
        fixture.generate("sine=d=0.3", "blip.wav"),
        fixture.generate("color=d=1:s=16x16", "picture.mkv"),
        fixture.compose(Mood::Calm, 2.0, 0),
    ];
    let ranking = fixture.rank(&files, Mood::Calm, 30.0).unwrap();
    let unreadable = "is not a video, photo or sound file that can be read";
    let reasons = [unreadable, "is silent", "has under a second of sound", "has no sound"];
    let expected: Vec<_> = files.iter().zip(reasons).collect();
    assert_eq!(serde_json::json!(ranking.skipped), serde_json::json!(expected));
    let refusal = fixture.rank(&files[1..2], Mood::Calm, 30.0).unwrap_err().message();
    let chinese = refusal.in_language(clipwright_messages::Language::Chinese);
    assert!(chinese.contains("silence.wav 全程无声；"), "{chinese}");
    assert!(ranking.tracks[0].start < ranking.tracks[0].end);
    assert!(matches!(fixture.rank(&files[..2], Mood::Calm, 30.0), Err(Error::BadInput(_))));

    let checks = AtomicU32::new(0);
    let midway = Job::new(move || checks.fetch_add(1, Ordering::Relaxed) > 0, |_| ());
    let outcome = Fixture::new().engine().rank_music(&[input(&files[4])], Mood::Calm, 30.0, &midway);
    assert!(matches!(outcome, Err(Error::Cancelled)), "{outcome:?}");
}

#[test]
fn measurements_are_remembered_by_content() {
    let fixture = Fixture::new();
    let known = input(&fixture.compose(Mood::Sad, 4.0, 0));
    let gone = Input { path: fixture.path("moved.wav"), ..known.clone() };
    let [first, second] =
        [known, gone].map(|file| fixture.engine().rank_music(&[file], Mood::Sad, 3.0, &Job::unwatched()).unwrap());
    assert_eq!(second.tracks, [Track { path: fixture.path("moved.wav"), ..first.tracks[0].clone() }]);
}

#[test]
fn a_library_is_its_visible_sound_files() {
    let fixture = Fixture::new();
    for name in ["in/b.MP3", "in/a/c.flac", "in/.d.mp3", "in/.trash/e.mp3", "in/cover.jpg", "out/f.mp3", "none/g.txt"] {
        fs::create_dir_all(fixture.path(name).parent().unwrap()).unwrap();
        fs::write(fixture.path(name), "").unwrap();
    }
    #[cfg(unix)]
    for (link, target) in [("in/file.mp3", "out/f.mp3"), ("in/folder", "out")] {
        std::os::unix::fs::symlink(fixture.path(target), fixture.path(link)).unwrap();
    }
    assert_eq!(library_files(&fixture.path("in")).unwrap(), [fixture.path("in/a/c.flac"), fixture.path("in/b.MP3")]);
    assert_eq!(library_files(&fixture.path("none/g.txt")).unwrap(), [fixture.path("none/g.txt")]);
    (0..500).for_each(|number| fs::write(fixture.path(&format!("out/{number}.wav")), "").unwrap());
    for (name, why) in [("out", "over 500"), ("none", "no sound files"), ("missing", "cannot be opened")] {
        assert!(
            matches!(library_files(&fixture.path(name)), Err(Error::BadInput(message)) if message.to_string().contains(why))
        );
    }
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn real_tracks_rank_as_their_publishers_describe_them() {
    let corpus = PathBuf::from(std::env::var_os("CLIPWRIGHT_CORPUS").unwrap());
    let (fixture, files) = (Fixture::new(), library_files(&corpus.join("media/music")).unwrap());
    let is = |track: &Track, word: &str| track.path.file_name().unwrap().to_string_lossy().contains(word);
    let upbeat = fixture.rank(&files, Mood::Upbeat, 30.0).unwrap().tracks;
    assert!(upbeat[..3].iter().all(|track| is(track, "upbeat") && track.has_steady_beat()), "{upbeat:#?}");
    assert!(upbeat.last().is_some_and(|track| is(track, "nocturne") && !track.has_steady_beat()), "{upbeat:#?}");
    for mood in [Mood::Calm, Mood::Sad] {
        assert!(is(&fixture.rank(&files, mood, 30.0).unwrap().tracks[0], "nocturne"), "{mood:?}");
    }
    for seconds in [0.1, 5.0, 30.0, 300.0] {
        let tracks = fixture.rank(&files, Mood::Upbeat, seconds).unwrap().tracks;
        for bpm in [120.0, 130.0] {
            let track = tracks.iter().find(|track| is(track, &format!("{bpm}bpm"))).unwrap();
            assert!((track.bpm / bpm - 1.0).abs() < 0.01, "{track:?}");
        }
    }
}

/// A folder for one test's files and cache.
struct Fixture(TempDir);

impl Fixture {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn engine(&self) -> MediaEngine {
        MediaEngine::new(Settings { analyses: self.path("analyses"), speech: Default::default() })
    }

    fn compose(&self, mood: Mood, seconds: f64, seed: u64) -> PathBuf {
        let path = self.path(&format!("{mood:?}.wav"));
        compose(mood, seconds, seed, &path, &Job::unwatched()).unwrap();
        path
    }

    fn rank(&self, files: &[PathBuf], mood: Mood, seconds: f64) -> Result<Ranking> {
        let inputs: Vec<_> = files.iter().map(|path| input(path)).collect();
        self.engine().rank_music(&inputs, mood, seconds, &Job::unwatched())
    }

    fn generate(&self, source: &str, name: &str) -> PathBuf {
        self.ffmpeg(&["-f", "lavfi", "-i", source], name)
    }

    fn filter(&self, file: &Path, filters: &str, name: &str) -> PathBuf {
        self.ffmpeg(&["-i", file.to_str().unwrap(), "-af", filters], name)
    }

    fn ffmpeg(&self, args: &[&str], name: &str) -> PathBuf {
        let status =
            Command::new("ffmpeg").args(["-nostdin", "-v", "error", "-y"]).args(args).arg(self.path(name)).status();
        assert!(status.unwrap().success());
        self.path(name)
    }
}

fn input(path: &Path) -> Input {
    Input { path: path.to_owned(), digest: blake3::hash(&fs::read(path).unwrap()).to_string() }
}

fn read(path: &Path) -> Vec<f64> {
    let wav = hound::WavReader::open(path).unwrap();
    assert_eq!((wav.spec().sample_rate, wav.spec().channels), (48_000, 2));
    wav.into_samples::<i16>().map(|sample| f64::from(sample.unwrap()) / 32768.0).collect()
}

/// The level of the samples in dBFS.
fn level(samples: &[f64]) -> f64 {
    10.0 * (samples.iter().map(|sample| sample * sample).sum::<f64>() / samples.len() as f64).log10()
}
