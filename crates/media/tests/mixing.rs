//! The sound of a render: joins, speed, fades, gains, levelling, denoising and mastering.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod kit;

use std::ops::Range;
use std::path::{Path, PathBuf};

use clipwright_media::footage::common_format;
use clipwright_media::render::{Container, ExportTarget, Rendered, Text, Verdict};
use clipwright_media::{Job, Media};
use clipwright_timeline::{Clip, Music, Origin, Preset, Sequence, Span};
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
    let folder = tempfile::tempdir().unwrap();
    let (path, _) = export(kit, sequence, Container::Wav, folder.path());
    let samples = hound::WavReader::open(path).unwrap().into_samples::<i16>();
    Sound(samples.step_by(2).map(|sample| f32::from(sample.unwrap()) / 32768.0).collect())
}

#[track_caller]
fn export(kit: &Kit, sequence: &Sequence, container: Container, folder: &Path) -> (PathBuf, Verdict) {
    let text = Text::of(sequence).unwrap();
    let target = ExportTarget::new(sequence, Preset::Audio, Some(container)).unwrap();
    let Rendered { path, verdict, .. } =
        kit.engine().render(sequence, &text, target, None, folder, &Job::unwatched()).unwrap();
    assert!(verdict.checks.iter().all(|check| check.passed), "{verdict:?}");
    (path, verdict)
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

/// The music is higher than anything in a voice, so it can be measured alone.
fn high_music(kit: &Kit) -> Music {
    let tone = kit.ffmpeg("-f lavfi -i sine=15000:r=48000:d=10 high.wav").input;
    Music { path: tone.path, digest: tone.digest, span: Span::new(0.0, 10.0), ..Music::default() }
}

#[track_caller]
fn assert_near(found: f64, wanted: f64, within: f64) {
    assert!((found - wanted).abs() <= within, "{found} is not {wanted}");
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
    let mut sequence = sequence_of(&[voice]);
    sequence.set_music(Some(high_music(&kit)));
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

#[test]
fn a_gain_changes_its_clip_alone_and_without_a_click() {
    let kit = Kit::new();
    // Every join falls on a crest of the wave.
    let mut sequence = sequence_of(&[kit.ffmpeg("-f lavfi -i aevalsrc=0.1414*cos(2*PI*100*t):s=48000:d=5 low.wav")]);
    let clip = |(second, gain): (i64, f64)| Clip { gain, ..Clip::new(0, 50 * second..50 * (second + 1)) };
    sequence.clips = (0..).zip([0.0, -12.0, 0.0, -100.0, 0.0]).map(clip).collect();
    for (loudness, third, own_level) in [(None, 0.0, -20.0), (None, 6.0, -20.0), (Some(-23.0), 6.0, -24.0)] {
        (sequence.audio.loudness, sequence.clips[2].gain) = (loudness, third);
        let sound = render(&kit, &sequence);
        let level = |second: f64| sound.level(second + 0.1..second + 0.9);
        assert_near(level(0.0), own_level, if loudness.is_some() { 1.0 } else { 0.1 });
        for (second, gain) in [(1.0, -12.0), (2.0, third), (4.0, 0.0)] {
            assert_near(level(second) - level(0.0), gain, 0.1);
        }
        assert!(sound.during(3.001..3.999).iter().all(|sample| *sample == 0.0));
        let steps = sound.during(0.1..4.9).windows(2).map(|pair| (pair[1] - pair[0]).abs());
        assert!(steps.fold(0.0, f32::max) < 0.005, "the wave's own steps are up to 0.004");
    }
}

#[test]
fn a_clips_gain_comes_on_top_of_matching_and_levelling_and_leaves_the_music() {
    let kit = Kit::new();
    kit.say("said.wav", TALK);
    let loud = kit.ffmpeg("-i said.wav -af apad=whole_dur=10 -t 10 loud.wav");
    let mut sequence = sequence_of(&[loud, kit.ffmpeg("-i loud.wav -af volume=-8dB soft.wav")]);
    sequence.clips = [(0, 0..400), (1, 0..400)].map(|(source, frames)| Clip::new(source, frames)).into();
    sequence.clips.iter_mut().for_each(|clip| clip.origin = Origin::Chosen);
    sequence.set_music(Some(high_music(&kit)));
    // At this loudness the limiter has nothing to do.
    sequence.audio.loudness = Some(-28.0);
    for levels in [false, true] {
        (sequence.audio.level, sequence.clips[1].gain) = (levels, 0.0);
        let before = render(&kit, &sequence);
        assert_near(before.loudness(8.2..12.0), before.loudness(0.2..4.0), 1.5);
        sequence.clips[1].gain = -5.0;
        let after = render(&kit, &sequence);
        assert_near(after.loudness(8.2..12.0) - before.loudness(8.2..12.0), -5.0, 0.3);
        assert_near(after.loudness(0.2..4.0), before.loudness(0.2..4.0), 0.05);
        for seconds in [1.0..2.0, 7.0..7.5, 9.0..10.0] {
            assert_near(after.level_of_tone(15e3, seconds.clone()), before.level_of_tone(15e3, seconds), 0.05);
        }
    }
}

#[test]
fn the_musics_gain_is_heard_though_nothing_else_plays() {
    let kit = Kit::new();
    let (mut sequence, music) = (sequence_of(&[tone(&kit, 3)]), high_music(&kit));
    sequence.audio.mute = true;
    let [usual, quieter, louder, faint, silent] = [0.0, -9.0, 4.0, -58.0, -100.0].map(|gain| {
        sequence.set_music(Some(Music { gain, ..music.clone() }));
        render(&kit, &sequence)
    });
    for (sound, gain) in [(quieter, -9.0), (louder, 4.0), (faint, -58.0)] {
        assert_near(sound.level(0.5..1.5) - usual.level(0.5..1.5), gain, 0.5);
    }
    assert!(silent.0.iter().all(|sample| *sample == 0.0));
}

#[test]
fn a_raised_gain_does_not_clip() {
    let kit = Kit::new();
    kit.say("said.wav", TALK);
    let mut sequence = sequence_of(&[kit.ffmpeg("-i said.wav -t 3 short.wav")]);
    for (loudness, container) in [(None, Container::Wav), (None, Container::M4a), (Some(-14.0), Container::M4a)] {
        let [usual, raised] = [0.0, 24.0].map(|gain| {
            (sequence.audio.loudness, sequence.clips[0].gain) = (loudness, gain);
            export(&kit, &sequence, container, tempfile::tempdir().unwrap().path()).1
        });
        assert!(raised.true_peak.unwrap() <= -1.0, "{raised:?}");
        assert!(raised.loudness.unwrap() > usual.loudness.unwrap() + 1.0, "{usual:?} {raised:?}");
    }
}

#[test]
fn a_source_that_no_clip_uses_may_be_missing() {
    let kit = Kit::new();
    let mut sequence = sequence_of(&[tone(&kit, 1), kit.ffmpeg("-i tone.wav gone.wav")]);
    sequence.clips.pop();
    sequence.sources_mut()[1].digest = "never opened".to_owned();
    std::fs::remove_file(&sequence.sources[1].path).unwrap();
    assert_eq!(render(&kit, &sequence).0.len(), 48_000);
}
