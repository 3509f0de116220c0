//! Each way in which cameras and recorders save a video gives the same cut as a plain file.

use std::fs;

use serde_json::json;

use crate::edits::assert_marks;
use crate::tools::call;
use crate::workdir::{Workdir, corpus};

const TRIM: &str = "keep 1.5s to 4.5s";
const MARKS: [f64; 3] = [0.5, 1.5, 2.5];

/// The card with a red square at its top left, saved by these FFmpeg calls, the last of which ends in the file's name.
fn saved(calls: &[&str]) -> (Workdir, String) {
    let workdir = Workdir::new();
    workdir.card("30", 6, "-vf drawbox=20:20:50:50:red:fill -c:v ffv1 -c:a pcm_s16le card.mkv");
    calls.iter().for_each(|call| drop(workdir.ffmpeg(call)));
    (workdir, calls.last().unwrap().rsplit(' ').next().unwrap().to_owned())
}

/// The mean red, green and blue of this part of the first frame.
pub fn colour_in(workdir: &Workdir, name: &str, crop: &str) -> [u8; 3] {
    let filter = format!("format=rgb24,crop={crop},scale=1:1:flags=area");
    workdir.ffmpeg(&format!("-i {name} -vf {filter} -frames:v 1 -f rawvideo -")).stdout.try_into().unwrap()
}

pub fn size_of(workdir: &Workdir, name: &str) -> (u64, u64) {
    let video = &workdir.probe(name)["streams"][0];
    (video["width"].as_u64().unwrap(), video["height"].as_u64().unwrap())
}

#[track_caller]
fn assert_plain(workdir: &Workdir, name: &str) {
    let video = &workdir.probe(name)["streams"][0];
    let form = ["codec_name", "pix_fmt", "color_transfer", "color_primaries", "sample_aspect_ratio"];
    assert_eq!(form.map(|field| video[field].as_str().unwrap()), ["h264", "yuv420p", "bt709", "bt709", "1:1"]);
    assert!(video["r_frame_rate"] == video["avg_frame_rate"] && video["side_data_list"].is_null(), "{video}");
}

#[track_caller]
fn cut_upright(workdir: &Workdir, name: &str) {
    workdir.ok(&["run", TRIM, name, "-o", "cut.mp4"]);
    assert_plain(workdir, "cut.mp4");
    assert!(size_of(workdir, "cut.mp4") == (320, 180) && (workdir.seconds("cut.mp4") - 3.0).abs() < 0.04);
    let [red, green, blue] = colour_in(workdir, "cut.mp4", "44:44:23:23");
    assert!(red > 170 && green < 30 && blue < 30, "the square is {red} {green} {blue}");
    for beside in ["20:44:74:23", "44:20:23:74"] {
        let grey = colour_in(workdir, "cut.mp4", beside);
        assert!(grey.iter().all(|level| level.abs_diff(64) <= 10), "the card is {grey:?}");
    }
}

#[track_caller]
fn cuts_like_a_plain_file(calls: &[&str]) -> Workdir {
    let (workdir, name) = saved(calls);
    cut_upright(&workdir, &name);
    assert_marks(&workdir, "cut.mp4", &MARKS, 0.07);
    workdir
}

fn as_hdr(transfer: &str) -> String {
    format!(
        "-i card.mkv -vf zscale=min=470bg:pin=709:tin=709:m=2020_ncl:p=2020:t={transfer}:npl=203,format=yuv420p10le \
         -c:v libx265 -preset ultrafast -qp 4 -color_primaries bt2020 -color_trc {transfer} -colorspace bt2020nc hdr.mp4"
    )
}

#[test]
fn variable_frame_rate() {
    cuts_like_a_plain_file(&["-i card.mkv -vf select=gt(t\\,2.5)+not(mod(n\\,3)) -fps_mode vfr variable.mp4"]);
}

#[test]
fn rotation() {
    for (turn, degrees) in [("transpose=clock", 90), ("hflip,vflip", 180), ("transpose=cclock", 270)] {
        let (workdir, turned) = saved(&[&format!("-i card.mkv -vf {turn} turned.mp4")]);
        // FFmpeg 6 gained the one option, and lost the other soon after.
        let help = String::from_utf8(workdir.ffmpeg("-h full").stdout).unwrap();
        workdir.ffmpeg(&match help.contains("-display_rotation") {
            true => format!("-display_rotation {degrees} -i {turned} -c copy rotated.mov"),
            false => format!("-i {turned} -c copy -metadata:s:v rotate={degrees} rotated.mov"),
        });
        cut_upright(&workdir, "rotated.mov");
    }
}

#[test]
fn hlg() {
    cuts_like_a_plain_file(&[&as_hdr("arib-std-b67")]);
}

#[test]
fn pq() {
    cuts_like_a_plain_file(&[&as_hdr("smpte2084")]);
}

#[test]
fn no_sound() {
    let (workdir, name) = saved(&["-i card.mkv -an mute.mp4"]);
    cut_upright(&workdir, &name);
    assert_eq!(workdir.probe("cut.mp4")["streams"].as_array().unwrap().len(), 1);
}

#[test]
fn the_sound_on_a_second_track() {
    cuts_like_a_plain_file(&[
        "-i card.mkv -f lavfi -i anoisesrc=a=0.005:d=6 -map 0:v -map 1 -map 0:a -c:a aac two.mkv",
    ]);
}

#[test]
fn streams_that_start_at_different_times() {
    cuts_like_a_plain_file(&["-i card.mkv -af atrim=start=0.6 -c:v libx264 -c:a ac3 late-sound.ts"]);
    cuts_like_a_plain_file(&["-i card.mkv -vf trim=start=0.6 -fps_mode passthrough -c:a flac late-picture.mkv"]);
}

#[test]
fn cover_art() {
    cuts_like_a_plain_file(&[
        "-f lavfi -i color=blue:640x640 -frames:v 1 art.png",
        "-i card.mkv -i art.png -map 0 -map 1 -c:v:0 libx264 -c:v:1 png -disposition:v:1 attached_pic cover.mp4",
    ]);
}

#[test]
fn pixels_that_are_not_square() {
    cuts_like_a_plain_file(&["-i card.mkv -vf scale=240:180,setsar=4/3 anamorphic.mp4"]);
}

#[test]
fn webm_with_no_duration() {
    let workdir =
        cuts_like_a_plain_file(&["-i card.mkv -c:v libvpx -deadline realtime -c:a libopus -live 1 live.webm"]);
    assert!(workdir.probe("live.webm")["format"]["duration"].is_null());
}

#[test]
fn an_odd_size() {
    cuts_like_a_plain_file(&["-i card.mkv -vf format=yuv444p,scale=321:181,setsar=1 odd.mkv"]);
}

#[test]
fn interlacing() {
    let saving = "interlace=lowpass=0 -flags +ildct+ilme -c:v mpeg2video -q:v 2 -f vob interlaced.mpg";
    let workdir = cuts_like_a_plain_file(&[&format!("-i card.mkv -vf fps=60,{saving}")]);
    // A bar that moves 4 pixels from one field to the next.
    workdir.ffmpeg(&format!(
        "-filter_complex color=black:320x180:60:1[a];color=white:40x180:60[b];[a][b]overlay=240*t:shortest=1,{saving}"
    ));
    workdir.ok(&["run", "keep 0.4s to 0.6s", "interlaced.mpg", "-o", "bar.mp4"]);
    let lines = workdir.greys("bar.mp4", "crop=320:2:0:90");
    let combed = lines.chunks(640).flat_map(|two| (0..320).map(|x| two[x].abs_diff(two[320 + x]))).max();
    assert!(combed < Some(60), "{combed:?}");
}

#[test]
fn quotes_colons_brackets_and_chinese_in_a_path() {
    let (workdir, plain) = saved(&["-i card.mkv plain.mp4"]);
    let name = "假期: \"2031\"/我的 vlog [1]: it's 100%d, done;.MP4";
    fs::create_dir(workdir.path(name).parent().unwrap()).unwrap();
    fs::rename(workdir.path(&plain), workdir.path(name)).unwrap();
    cut_upright(&workdir, name);
}

#[test]
fn a_location_tag() {
    let workdir = cuts_like_a_plain_file(&["-i card.mkv -metadata location=+10.0000+020.0000/ placed.mp4"]);
    let tells = |name: &str| workdir.probe(name).to_string().contains("+10.0000");
    assert!(tells("placed.mp4") && !tells("cut.mp4"));
}

#[track_caller]
fn assert_refused(workdir: &Workdir, name: &str, cause: &str) {
    let ran = workdir.run(&["run", TRIM, name]);
    ran.refused(2, &[name, cause, "; "]);
    assert!(ran.err.lines().count() == 1 && workdir.list("output").is_empty(), "{ran:?}");
}

pub fn truncate(workdir: &Workdir, name: &str) {
    let bytes = fs::read(workdir.path(name)).unwrap();
    fs::write(workdir.path(name), &bytes[..bytes.len() / 2]).unwrap();
}

#[test]
fn a_truncated_upload() {
    let workdir = Workdir::with_card();
    workdir.ffmpeg("-i card.mp4 -c copy -movflags +faststart streamed.mp4 -c copy card.mkv");
    for name in ["card.mp4", "streamed.mp4", "card.mkv"] {
        truncate(&workdir, name);
        assert_refused(&workdir, name, "is cut short");
    }
}

#[test]
fn text_named_as_a_video_and_playlists() {
    let (workdir, _) = saved(&["-i card.mkv card.mp4"]);
    for (name, text) in [
        ("notes.mp4", "shopping list\n".repeat(200).as_str()),
        ("empty.mp4", ""),
        ("list.mp4", "ffconcat version 1.0\nfile card.mp4\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\ncard.mp4\n#EXT-X-ENDLIST\n"),
    ] {
        fs::write(workdir.path(name), text).unwrap();
        assert_refused(&workdir, name, "is not a video");
    }
}

#[test]
fn the_reply_names_a_subtitle_track_that_is_left_out() {
    let workdir = Workdir::new();
    fs::write(workdir.path("words.srt"), "1\n00:00:00,000 --> 00:00:01,000\nHello\n").unwrap();
    workdir.ffmpeg("-f lavfi -i testsrc=s=64x36:d=2 plain.mkv");
    workdir.ffmpeg("-i plain.mkv -i words.srt -c copy film.mkv");
    let reply = workdir.ok(&["run", "keep 0s to 3s", "plain.mkv", "film.mkv"]);
    assert!(reply.contains("The subtitle track of film.mkv is left out."), "{reply}");
}

#[test]
fn a_recording_past_the_limit_on_length() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i color=s=16x16:r=1/600:d=46800 long.mp4");
    assert_refused(&workdir, "long.mp4", "over the limit of 12 hours");
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn real_phone_clips_come_out_upright() {
    for (clip, size) in [
        ("hevc-dolbyvision-rotated-vfr", (1080, 1920)),
        ("hevc-hdr10-vfr", (1920, 1080)),
        ("4k60-portrait-rotated", (2160, 3840)),
        ("selfie-two-video-tracks-rotated", (1080, 1440)),
    ] {
        let (workdir, path) = (Workdir::new(), corpus(&format!("footage/phone-{clip}.mp4")));
        workdir.ok(&["run", "keep 0s to 0.1s", &path, "-o", "cut.mp4"]);
        assert_plain(&workdir, "cut.mp4");
        assert_eq!(size_of(&workdir, "cut.mp4"), size, "{clip}");
        // Of all the ways to turn or mirror it, none is more like what a player shows.
        let cells = |name: &str, turn: &str| workdir.greys(name, &format!("trim=end_frame=1,scale=12:12,{turn}"));
        let shown = cells(&format!("{path} -map 0:v:0"), "null");
        let unlikeness = |turn: &&str| -> u32 {
            cells("cut.mp4", turn).iter().zip(&shown).map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum()
        };
        assert_eq!(
            ["hflip", "vflip", "hflip,vflip", "null"].into_iter().min_by_key(unlikeness),
            Some("null"),
            "{clip}"
        );
    }
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn a_real_hlg_colour_chart_keeps_its_greys_apart_and_its_hues() {
    let workdir = Workdir::new();
    let video_path = corpus("footage/phone-hlg-colour-chart.mp4");
    call(&workdir, "export_video", json!({"video_path": video_path, "output_path": "cut.mp4"}));
    let patch = |row: u32, column: u32| {
        colour_in(&workdir, "cut.mp4", &format!("48:48:{}:{}", 276 + 245 * column, 120 + 241 * row)).map(i32::from)
    };
    let greys = [0, 1, 2, 3, 4, 5].map(|column| patch(3, column));
    assert!(greys.iter().all(|[red, _, blue]| (red - blue).abs() <= 20), "{greys:?}");
    let steps: Vec<_> = greys.windows(2).map(|pair| pair[0][1] - pair[1][1]).collect();
    assert!(greys[0][1] > 230 && greys[5][1] < 62 && steps[0] >= 5 && steps[1] >= 14, "{greys:?}");
    for (column, primary) in [(0, 2), (1, 1), (2, 0)] {
        let colour = patch(2, column);
        assert!((0..3).all(|other| other == primary || colour[primary] > colour[other] + 70), "{colour:?}");
    }
    let [red, green, blue] = patch(0, 1);
    assert!((40..80).contains(&(red - green)) && (15..45).contains(&(green - blue)), "skin: {red} {green} {blue}");
}
