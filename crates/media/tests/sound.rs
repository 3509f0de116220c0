//! Levels, voice activity, excitement and the choice of tracks, on generated sound.

mod kit;

use clipwright_media::Job;
use clipwright_media::sound::AudioAnalysis;
use clipwright_timeline::Span;
use kit::Kit;

#[test]
fn a_tone_has_its_level_and_loudness() {
    let kit = Kit::new();
    let media = kit.ffmpeg("-f lavfi -i aevalsrc=0.1*sin(2*PI*1000*t):d=3 -af apad=whole_dur=4 tone.wav");
    let analysis = kit.engine().analyze_audio(&media, &Job::unwatched()).unwrap();
    assert_eq!(analysis.levels.len(), 40);
    assert!((analysis.levels[15] + 23.0).abs() < 0.2, "{:?}", analysis.levels);
    assert_eq!(analysis.levels[35], AudioAnalysis::SILENCE);
    assert!((analysis.loudness.unwrap() + 20.0).abs() < 0.5, "{:?}", analysis.loudness);
}

#[test]
fn a_file_without_sound_is_silent_throughout() {
    let kit = Kit::new();
    let media = kit.ffmpeg("-f lavfi -i testsrc=s=64x64:d=2 mute.mp4");
    let (levels, excitement) = (vec![AudioAnalysis::SILENCE; 20], vec![0.0; 20]);
    let silence = AudioAnalysis { levels, excitement, ..AudioAnalysis::default() };
    assert_eq!(kit.engine().analyze_audio(&media, &Job::unwatched()).unwrap(), silence);
}

#[test]
fn voice_has_the_edges_of_the_speech_however_quiet() {
    let kit = Kit::new();
    kit.say("said.wav", "Seven small ships sailed east");
    let trim = "silenceremove=start_periods=1:start_threshold=-50dB:window=0.001,areverse";
    let length = kit.ffmpeg(&format!("-i said.wav -af {trim},{trim} tight.wav")).duration;
    for gain in [0, -35] {
        let filter = format!("volume={gain}dB,adelay=1000,apad=whole_dur=5");
        let media = kit.ffmpeg(&format!("-i tight.wav -af {filter} -c:a pcm_f32le at{gain}.wav"));
        let voice = kit.engine().analyze_audio(&media, &Job::unwatched()).unwrap().voice;
        let (start, end) = (voice[0].start, voice[voice.len() - 1].end);
        assert!((start - 1.0).abs() < 0.05 && (end - 1.0 - length).abs() < 0.05, "{gain} dB, {length} s: {voice:?}");
    }
}

#[test]
fn a_soft_speaker_is_heard_right_after_a_loud_one() {
    let kit = Kit::new();
    kit.say("said.wav", "Seven small ships sailed east");
    let both = "[0]apad=whole_dur=3[loud];[1]volume=-35dB[soft];[loud][soft]concat=2:0:1";
    let media = kit.ffmpeg(&format!("-i said.wav -i said.wav -filter_complex {both} both.wav"));
    let voice = kit.engine().analyze_audio(&media, &Job::unwatched()).unwrap().voice;
    let seconds = |from: f64| voice.iter().map(|span| span.overlap(Span::new(from, from + 3.0))).sum::<f64>();
    assert!(seconds(0.0) > 1.5 && seconds(3.0) > 0.8 * seconds(0.0), "{voice:?}");
}

#[test]
fn an_outburst_is_more_exciting_than_talk_or_steady_noise() {
    let kit = Kit::new();
    kit.say("said.wav", "We walked along the river for a while and looked at the old houses on the other side of it.");
    let media = kit.ffmpeg(
        "-i said.wav -f lavfi -i anoisesrc=c=pink:a=0.02:d=20:seed=1 -f lavfi -i anoisesrc=c=pink:a=0.9:d=3:seed=2 \
         -filter_complex [0]volume=-10dB[talk];[2]tremolo=f=5:d=0.7,adelay=14000[burst];\
         [talk][1][burst]amix=3:normalize=0 day.wav",
    );
    let excitement = kit.engine().analyze_audio(&media, &Job::unwatched()).unwrap().excitement;
    let (talk, noise, outburst) = (excitement[25], excitement[100], excitement[155]);
    assert!(talk < 0.3 && noise < 0.1 && outburst > 0.7, "{talk} {noise} {outburst}");
}

#[test]
fn distinct_speech_is_mixed_and_otherwise_the_loudest_track_is_taken() {
    let kit = Kit::new();
    kit.say("host.wav", "Welcome to the show, tell us about your trip.");
    kit.say("guest.wav", "It rained every single day, but we loved it.");
    let noise = |amplitude: f64| format!("-f lavfi -i anoisesrc=a={amplitude}:d=3:seed=1");
    let (loud, soft) = (noise(0.8), noise(0.1));
    let talk = format!("{loud} -i host.wav -i guest.wav -map 0 -map 1 -map 1 -map 2 -c:a aac talk.mkv");
    let wordless = format!("{soft} {loud} -map 0 -map 1 -c:a aac wordless.mkv");
    for (arguments, tracks) in [(talk, vec![1, 3]), (wordless, vec![1])] {
        assert_eq!(kit.engine().tracks_to_mix(&kit.ffmpeg(&arguments), &Job::unwatched()).unwrap(), tracks);
    }
}
