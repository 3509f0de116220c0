//! The sound of a render: joins, speed, fades, levelling, denoising and mastering.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod kit;

use std::ops::Range;

use clipwright_media::footage::common_format;
use clipwright_media::render::{Container, ExportTarget, Rendered, Text};
use clipwright_media::{Job, Media};
use clipwright_timeline::{Clip, Music, Preset, Sequence, Span};
use kit::Kit;

const RATE: f64 = 48_000.0;
/// Of a sequence of sound alone.
const FRAMES_A_SECOND: i64 = 50;
const TALK: &str = "We walked along the river for a while, and looked at the old houses on the other side of it.";

/// The left channel.
struct Sound(Vec<f32>);

fn sequence_of(files: &[Media]) -> Sequence {
    let format = common_format(files);
    Sequence::of(format, files.iter().map(|media| media.as_source(format.rate)).collect())
}

/// Through a WAV file, which must pass its checks.
#[track_caller]
fn render(kit: &Kit, sequence: &Sequence) -> Sound {
    let (folder, text) = (tempfile::tempdir().unwrap(), Text::of(sequence).unwrap());
    let target = ExportTarget::new(sequence, Preset::Audio, Some(Container::Wav)).unwrap();
    let Rendered { path, verdict, .. } =
        kit.engine().render(sequence, &text, target, None, folder.path(), &Job::unwatched()).unwrap();
    assert!(verdict.checks.iter().all(|check| check.passed), "{verdict:?}");
    let samples = hound::WavReader::open(path).unwrap().into_samples::<i16>();
    Sound(samples.step_by(2).map(|sample| f32::from(sample.unwrap()) / 32768.0).collect())
}

impl Sound {
    fn during(&self, seconds: Range<f64>) -> &[f32] {
        &self.0[(seconds.start * RATE) as usize..(seconds.end * RATE) as usize]
    }

    /// dBFS.
    fn level(&self, seconds: Range<f64>) -> f64 {
        let samples = self.during(seconds);
        10.0 * (samples.iter().map(|sample| f64::from(*sample).powi(2)).sum::<f64>() / samples.len() as f64).log10()
    }

    /// In decibels, for comparing.
    fn level_of_tone(&self, hertz: f64, seconds: Range<f64>) -> f64 {
        let part = |wave: fn(f64) -> f64| {
            let phase = |index: usize| std::f64::consts::TAU * hertz * index as f64 / RATE;
            let samples = self.during(seconds.clone()).iter().enumerate();
            samples.map(|(index, sample)| f64::from(*sample) * wave(phase(index))).sum::<f64>()
        };
        20.0 * part(f64::sin).hypot(part(f64::cos)).log10()
    }

    /// LUFS.
    fn loudness(&self, seconds: Range<f64>) -> f64 {
        let mut meter = ebur128::EbuR128::new(1, RATE as u32, ebur128::Mode::I).unwrap();
        meter.add_frames_f32(self.during(seconds)).unwrap();
        meter.loudness_global().unwrap()
    }

    fn hertz(&self, seconds: Range<f64>) -> f64 {
        let samples = self.during(seconds);
        samples.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count() as f64 * RATE / samples.len() as f64
    }
}

fn tone(kit: &Kit, seconds: u32) -> Media {
    kit.ffmpeg(&format!("-f lavfi -i aevalsrc=0.1414*sin(2*PI*400*t):s=48000:d={seconds} tone.wav"))
}

#[test]
fn only_a_cut_is_faded() {
    let kit = Kit::new();
    let mut sequence = sequence_of(&[tone(&kit, 4)]);
    let at_double_speed = Clip { speed: 2.0, ..Clip::new(0, 50..100) };
    sequence.clips = vec![Clip::new(0, 0..50), at_double_speed, Clip::new(0, 150..200)];
    let sound = render(&kit, &sequence);
    assert_eq!(sound.0.len(), 120_000);
    let is_faded = [0.0, 0.9975, 1.0, 1.4975, 1.5, 2.4975].map(|at| sound.level(at..at + 0.0025) < -21.0);
    assert_eq!(is_faded, [false, false, false, true, true, false]);

    (sequence.effects.fade_in, sequence.effects.fade_out) = (1.0, 0.5);
    for is_mastered in [false, true] {
        sequence.audio.level = is_mastered;
        let sound = render(&kit, &sequence);
        let [rising, falling] = [0.5, 2.375].map(|at| sound.level(at - 0.01..at + 0.01) - sound.level(1.1..1.4));
        assert!((rising + 6.0).abs() < 0.3 && (falling + 12.0).abs() < 0.3, "{rising} {falling}");
    }
}

#[test]
fn speed_keeps_the_pitch_the_level_and_the_time() {
    let kit = Kit::new();
    let source = kit.ffmpeg("-f lavfi -i aevalsrc=0.1414*sin(2*PI*313*t)*lt(t\\,100):s=22050:d=200 half.flac");
    for speed in [0.1, 0.75, 1.5, 8.0, 100.0] {
        // It lasts 4 s, and the tone ends in the middle.
        let reach = (2.0 * speed * FRAMES_A_SECOND as f64).min(5000.0) as i64;
        let mut sequence = sequence_of(std::slice::from_ref(&source));
        sequence.clips = vec![Clip { speed, ..Clip::new(0, 5000 - reach..5000 + reach) }];
        let (sound, middle) = (render(&kit, &sequence), sequence.seconds() / 2.0);
        assert_eq!(sound.0.len(), (sequence.seconds() * RATE).round() as usize);
        let (hertz, level) = (sound.hertz(0.1..0.7), sound.level(0.1..0.7));
        assert!((hertz - 313.0).abs() < 3.0 && (level + 20.0).abs() < 0.3, "{speed}: {hertz} Hz, {level} dB");
        let end = sound.0.iter().rposition(|sample| sample.abs() > 0.07).unwrap() as f64 / RATE;
        assert!((end - middle).abs() < 0.03 / f64::min(speed, 1.0), "{speed}: it ends at {end}, not {middle}");
    }
}

#[test]
fn music_ducks_where_the_speech_now_is_and_leads_when_that_is_muted() {
    let kit = Kit::new();
    kit.say("said.wav", TALK);
    let voice = kit.ffmpeg("-i said.wav -af adelay=8000,apad=whole_dur=20 late.wav");
    // The music is higher than anything in the voice, so it can be measured alone.
    let tone = kit.ffmpeg("-f lavfi -i sine=15000:r=48000:d=10 high.wav").input;
    let mut sequence = sequence_of(&[voice]);
    sequence.set_music(Some(Music {
        path: tone.path,
        digest: tone.digest,
        span: Span::new(0.0, 10.0),
        ..Music::default()
    }));
    sequence.clips[0].speed = 2.0;
    let ducking = |sound: Sound| {
        let music = |at: f64| sound.level_of_tone(15_000.0, at..at + 1.0);
        [4.2, 8.5].map(|at| (music(1.0) - music(at)).round())
    };
    let [under_speech, after] = ducking(render(&kit, &sequence));
    // The limiter adds to the 14 dB.
    assert!((14.0..=17.0).contains(&under_speech) && after == 0.0, "{under_speech} {after}");
    sequence.audio.mute = true;
    assert_eq!(ducking(render(&kit, &sequence)), [0.0, 0.0]);
}

#[test]
fn speakers_are_levelled_within_a_recording_and_across_files_however_they_are_cut() {
    let kit = Kit::new();
    let seconds = kit.say("loud.wav", TALK);
    kit.say("soft.wav", "It rained every single day of the trip, but we loved all of it anyway, believe me.");
    let talk = kit.ffmpeg(
        "-i loud.wav -i soft.wav -f lavfi -i anoisesrc=c=pink:a=0.001:d=24:seed=1 -filter_complex \
         [1]volume=-20dB,adelay=6500[soft];[0]adelay=17000[again];[0][soft][again][2]amix=4:normalize=0 talk.wav",
    );
    let other = kit.ffmpeg("-i soft.wav -af volume=-12dB,lowpass=1500 other.wav");
    let mut sequence = sequence_of(&[talk, other]);
    let before = render(&kit, &sequence);
    sequence.audio.level = true;
    let after = render(&kit, &sequence);
    let voices = [0.0..seconds, 6.5..12.0, 17.0..23.0, 24.0..29.0].map(|turn| after.loudness(turn));
    assert!(voices.iter().all(|voice| voices.iter().all(|other| voice - other < 1.5)), "{voices:?}");
    let gain = |seconds: Range<f64>| after.level(seconds.clone()) - before.level(seconds);
    assert!((gain(13.0..16.5) - gain(23.0..23.9)).abs() < 1.0, "the noise after the soft voice is not raised");

    // Short clips of the soft speaker's stronger and weaker syllables.
    sequence.clips = (0..18).map(|clip| Clip::new(0, 330 + 13 * clip..342 + 13 * clip)).collect();
    let cut = render(&kit, &sequence);
    sequence.audio.level = false;
    let plain = render(&kit, &sequence);
    let mut gains: Vec<_> = (0..18)
        .map(|clip| f64::from(clip) * 0.24)
        .map(|at| cut.level(at..at + 0.24) - plain.level(at..at + 0.24))
        .collect();
    gains.sort_by(f64::total_cmp);
    assert!(gains[17] - gains[0] < 2.5, "only the limiter tells them apart: {gains:?}");
}

#[test]
fn steady_noise_goes_down_and_the_voice_stays_as_and_where_it_is() {
    let kit = Kit::new();
    kit.say("said.wav", TALK);
    let clean = kit.ffmpeg("-i said.wav -af aresample=48000,adelay=2000,apad=whole_dur=10 clean.wav");
    let mut sequence = sequence_of(&[clean]);
    let voice = render(&kit, &sequence);
    sequence.audio.denoise = true;
    assert!(render(&kit, &sequence).0 == voice.0, "a clean recording is left alone");
    for (name, noise) in [
        ("hiss", "anoisesrc=a=0.02:seed=1"),
        ("hum", "aevalsrc=0.02*sin(2*PI*50*t)+0.01*sin(2*PI*150*t)+0.005*sin(2*PI*250*t)+0.002*(random(0)-0.5)"),
        ("fan", "anoisesrc=c=brown:a=0.06:seed=2"),
    ] {
        let noisy = kit.ffmpeg(&format!(
            "-i clean.wav -f lavfi -i {noise} -filter_complex amix=normalize=0:duration=first {name}.wav"
        ));
        let mut sequence = sequence_of(&[noisy]);
        let before = render(&kit, &sequence);
        sequence.audio.denoise = true;
        let after = render(&kit, &sequence);
        let drops = [0.3..1.8, 8.5..10.0].map(|pause| before.level(pause.clone()) - after.level(pause));
        let loss = voice.loudness(2.0..7.5) - after.loudness(2.0..7.5);
        println!("{name}: the pauses are {drops:.1?} dB down, and the voice {loss:.2} LU");
        assert!(drops.iter().all(|drop| *drop > 12.0) && loss.abs() < 1.0, "{name}: {drops:?} dB, voice {loss} LU");
        let likeness = |lag: usize| -> f32 {
            voice.during(2.0..4.0).iter().zip(&after.0[94_000 + lag..]).map(|(a, b)| a * b).sum()
        };
        let lag = (0..4000).step_by(10).max_by(|a, b| likeness(*a).total_cmp(&likeness(*b))).unwrap();
        assert!(lag.abs_diff(2000) <= 48, "{name} is {lag} - 2000 samples late");
    }
}

#[test]
fn a_long_mix_reaches_its_loudness_from_a_rehearsal() {
    let kit = Kit::new();
    kit.say("said.wav", TALK);
    let mut sequence = sequence_of(&[kit.ffmpeg("-stream_loop 23 -i said.wav -af volume=-15dB long.wav")]);
    sequence.audio.level = true;
    assert!(sequence.seconds() > 125.0);
    // One channel of two.
    assert!((render(&kit, &sequence).loudness(0.0..125.0) + 17.0).abs() < 0.8);
}
