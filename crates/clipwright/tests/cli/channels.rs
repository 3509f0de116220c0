//! Sound with unusual channels and tracks.

use std::fs;

use crate::workdir::Workdir;

const PICTURE: &str = "-f lavfi -i color=gray:64x36:10:d=5";
const FIRST_SECONDS: &str = "keep the first 4 seconds";

fn with_voice() -> Workdir {
    let workdir = Workdir::new();
    workdir.say("said.wav", "The ferry leaves the harbour at seven every morning.");
    workdir.ffmpeg("-i said.wav -af aresample=48000,apad=whole_dur=5 voice.wav");
    workdir
}

/// In dB, after this filter.
fn mean_level(workdir: &Workdir, name: &str, filter: &str) -> f64 {
    let levels = workdir.levels(name, filter);
    10.0 * (levels.iter().map(|level| 10_f64.powf(level / 10.0)).sum::<f64>() / levels.len() as f64).log10()
}

fn level_of_tone(workdir: &Workdir, name: &str, hertz: u32) -> f64 {
    mean_level(workdir, name, &format!("bandpass=f={hertz}:t=h:w=4,bandpass=f={hertz}:t=h:w=4"))
}

#[test]
fn the_voice_is_found_among_channels_that_have_no_layout_or_a_wrong_one() {
    let workdir = with_voice();
    let spoken = mean_level(&workdir, "voice.wav", "atrim=end=4");
    let samples = workdir.ffmpeg("-i voice.wav -f s16le -").stdout;
    for (count, channel, file) in [(10, 3, "ten.mkv"), (8, 3, "eight.mkv"), (4, 2, "four.mkv"), (6, 3, "labelled.mov")]
    {
        // The last channel buzzes, as one that carries timecode does.
        let frame = |(index, voice): (usize, &[u8; 2])| {
            let mut frame = vec![[0; 2]; count];
            frame[channel] = *voice;
            frame[count - 1] = (if index % 24 < 12 { 3000_i16 } else { -3000 }).to_le_bytes();
            frame.concat()
        };
        fs::write(
            workdir.path("many.raw"),
            samples.as_chunks().0.iter().enumerate().flat_map(frame).collect::<Vec<_>>(),
        )
        .unwrap();
        let layout = if file == "labelled.mov" { "" } else { "-guess_layout_max 0" };
        workdir.ffmpeg(&format!("{PICTURE} {layout} -f s16le -ar 48000 -ac {count} -i many.raw -c:a copy {file}"));
        workdir.ok(&["run", FIRST_SECONDS, file, "-o", "cut.mp4", "--overwrite"]);
        let (level, buzz) =
            (mean_level(&workdir, "cut.mp4", "pan=mono|c0=c1"), level_of_tone(&workdir, "cut.mp4", 2000));
        assert!((level - spoken).abs() < 1.0 && buzz < -50.0, "{file}: {level} dB for {spoken}, and a buzz of {buzz}");
    }
}

#[test]
fn real_surround_sound_keeps_its_music() {
    let workdir = with_voice();
    let pan = "[0][1]amerge,pan=5.1|FC=c0|FL=c1|FR=c1";
    workdir.ffmpeg(&format!(
        "-i voice.wav -f lavfi -i sine=2000:r=48000:d=5 {PICTURE} -filter_complex {pan} -c:a flac film.mkv"
    ));
    workdir.ok(&["run", FIRST_SECONDS, "film.mkv", "-o", "cut.mp4"]);
    assert!(level_of_tone(&workdir, "cut.mp4", 2000) > -35.0 && mean_level(&workdir, "cut.mp4", "lowpass=900") > -40.0);
}

#[test]
fn a_voice_out_of_phase_is_transcribed_and_survives_a_single_speaker() {
    let workdir = with_voice();
    workdir.ffmpeg(&format!("{PICTURE} -i voice.wav -af pan=stereo|c0=c0|c1=-1*c0 wired.mp4"));
    workdir.ok(&["run", "level the voices and add subtitles", "wired.mp4", "-o", "cut.mp4"]);
    assert!(workdir.read("cut.srt").contains("every morning"), "{}", workdir.read("cut.srt"));
    assert!(mean_level(&workdir, "cut.mp4", "pan=mono|c0=0.5*c0+0.5*c1") > -22.0);
}

#[test]
fn a_voice_on_one_channel_goes_to_both_ears_in_a_new_mix() {
    let workdir = with_voice();
    let difference = |name: &str, during: &str| {
        let level =
            |sign: char| mean_level(&workdir, name, &format!("atrim={during},asetpts=N/SR/TB,pan=mono|c0=c0{sign}c1"));
        level('-') - level('+')
    };
    // One microphone, then another on the other channel, and then a true stereo recording of a speaker off centre.
    let sides = "[0]pan=stereo|c0=c0[a];[0]pan=stereo|c0=0.1*c0|c1=c0[b];[0]pan=stereo|c0=c0|c1=0.7*c0[c];[a][b][c]concat=3:0:1";
    workdir.ffmpeg(&format!("-i voice.wav -filter_complex {sides} sides.wav"));
    workdir.ok(&["run", "level the voices", "sides.wav", "-o", "mixed.wav"]);
    let [left, right, stereo] = ["0:4", "5:9", "10:14"].map(|during| difference("mixed.wav", during));
    assert!(left < -40.0 && right < -40.0 && (stereo + 15.0).abs() < 1.0, "{left} {right} {stereo}");

    workdir.ffmpeg("-i voice.wav -f lavfi -i sine=300:r=48000:d=5 -filter_complex amerge beside.wav");
    workdir.ok(&["run", "level the voices", "beside.wav", "-o", "centred.wav"]);
    assert!(difference("centred.wav", "0:3") < -40.0);

    workdir.ok(&["run", FIRST_SECONDS, "sides.wav", "-o", "trimmed.wav"]);
    assert!(difference("trimmed.wav", "0:4").abs() < 0.1, "a plain trim leaves the channels alone");
}

#[test]
fn a_dub_or_a_commentary_is_left_out_and_can_be_asked_for() {
    let workdir = with_voice();
    workdir.say("other.wav", "Here the director wanted a much slower boat.");
    let tracks = "-f lavfi -i color=gray:64x36:10:d=9 -i other.wav -i voice.wav -filter_complex [1]adelay=5000[later] \
                  -map 0 -map [later] -map 2 -disposition:a:1 default";
    let heard_other = || mean_level(&workdir, "cut.mp4", "atrim=start=5,asetpts=N/SR/TB") > -40.0;
    for (tags, is_mixed) in [
        ("-disposition:a:0 0 -metadata:s:a:0 language=und -metadata:s:a:1 language=eng", true),
        ("-disposition:a:0 0 -metadata:s:a:0 language=fre -metadata:s:a:1 language=eng", false),
        ("-disposition:a:0 comment", false),
        ("-disposition:a:0 0 -metadata:s:a:0 title=Commentary", false),
    ] {
        workdir.ffmpeg(&format!("{tracks} {tags} -c:a aac film.mkv"));
        let reply = workdir.ok(&["run", "keep the first 8 seconds", "film.mkv", "-o", "cut.mp4", "--overwrite"]);
        assert_eq!((heard_other(), reply.contains("“use audio track 1”")), (is_mixed, !is_mixed), "{tags}: {reply}");
    }
    for request in ["use audio track 1", "用第1条音轨"] {
        workdir.ok(&["run", request, "film.mkv", "-o", "cut.mp4", "--overwrite"]);
        assert!(heard_other(), "{request}");
    }
}

#[test]
fn a_track_that_cannot_be_decoded_is_passed_over() {
    let workdir = with_voice();
    // An iPhone marks its spatial sound so.
    let as_spatial = |name: &str| {
        let mut bytes = fs::read(workdir.path(name)).unwrap();
        let index = bytes.windows(4).rposition(|window| window == b"moov").unwrap();
        let codec = index + bytes[index..].windows(4).position(|window| window == b"alac").unwrap();
        bytes[codec..codec + 4].copy_from_slice(b"apac");
        fs::write(workdir.path(name), bytes).unwrap();
    };
    workdir.ffmpeg(&format!("{PICTURE} -i voice.wav -map 0 -map 1 -map 1 -c:a:0 alac -c:a:1 aac both.mov"));
    workdir.ffmpeg(&format!("{PICTURE} -i voice.wav -c:a alac only.mov"));
    ["both.mov", "only.mov"].into_iter().for_each(as_spatial);
    let reply = workdir.ok(&["run", FIRST_SECONDS, "both.mov", "-o", "cut.mp4"]);
    assert!(mean_level(&workdir, "cut.mp4", "anull") > -30.0 && !reply.contains("cannot decode"), "{reply}");
    let reply = workdir.ok(&["run", FIRST_SECONDS, "only.mov", "-o", "mute.mp4"]);
    assert!(reply.contains("cannot decode the sound of only.mov"), "{reply}");
}

#[test]
fn the_only_voice_is_kept_however_its_track_or_channel_is_labelled() {
    let workdir = with_voice();
    let tracks = format!("{PICTURE} -f lavfi -i anullsrc=d=5 -i voice.wav -map 0 -map 1 -map 2 -c:a aac");
    workdir.ffmpeg(&format!("{tracks} -metadata:s:a:0 language=eng -metadata:s:a:1 language=chi tagged.mkv"));
    workdir.ffmpeg(&format!("{tracks} -metadata:s:a:1 title=Commentary gameplay.mkv"));
    let three = "-f lavfi -i anoisesrc=a=0.05:d=5 -i voice.wav -filter_complex [1][2]amerge,pan=2.1|FL=c0|FR=c0|LFE=c1";
    workdir.ffmpeg(&format!("{PICTURE} {three} -c:a pcm_s16le three.mov"));
    for file in ["tagged.mkv", "gameplay.mkv", "three.mov"] {
        let reply = workdir.ok(&["run", "remove the silences", file, "-o", "cut.mp4", "--overwrite"]);
        assert!(
            workdir.seconds("cut.mp4") < 4.0 && mean_level(&workdir, "cut.mp4", "anull") > -24.0,
            "{file}: {reply}"
        );
    }
}

#[test]
fn sound_in_phase_stays_so_after_a_voice_that_was_not() {
    let workdir = with_voice();
    let parts = "[0]pan=stereo|c0=c0|c1=-1*c0[a];[1]pan=stereo|c0=c0|c1=c0[b];[a][b]concat=2:0:1";
    workdir.ffmpeg(&format!("-i voice.wav -f lavfi -i anoisesrc=c=pink:a=0.3:d=5 -filter_complex {parts} both.wav"));
    workdir.ok(&["run", "level the voices", "both.wav", "-o", "cut.wav"]);
    assert!(mean_level(&workdir, "cut.wav", "pan=mono|c0=c0-c1") < -50.0);
}
