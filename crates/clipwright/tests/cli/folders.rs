//! A phone's folder as footage.

use std::fs;
use std::os::unix::fs::symlink;

use exif::Tag;
use serde_json::{Value, json};

use crate::inputs::truncate;
use crate::photos::{tag, undecodable_heic};
use crate::tools::call;
use crate::workdir::Workdir;

/// A clip or a photo like no other. `rest` ends in its name.
fn shoot(workdir: &Workdir, rest: &str) {
    let shade = rest.bytes().fold(0_u32, |sum, byte| (sum * 31 + u32::from(byte)) % 0xff_ffff);
    let length = if rest.to_lowercase().ends_with("jpg") { "-frames:v 1" } else { "-t 0.5" };
    workdir.ffmpeg(&format!("-f lavfi -i color=0x{shade:06x}:64x36 {length} {rest}"));
}

fn photograph(workdir: &Workdir, name: &str, clock: &str, zone: Option<&str>) {
    shoot(workdir, name);
    let text = |text: &str| exif::Value::Ascii(vec![text.into()]);
    let zone = zone.map(|zone| (Tag::OffsetTimeOriginal, text(zone)));
    tag(workdir, name, &[(Tag::DateTimeOriginal, text(clock))].into_iter().chain(zone).collect::<Vec<_>>());
}

pub fn name_of(path: &Value) -> &str {
    path.as_str().unwrap().rsplit('/').next().unwrap()
}

fn sources(joined: &Value) -> Vec<&str> {
    joined["sources"].as_array().unwrap().iter().map(name_of).collect()
}

fn with_folder() -> Workdir {
    let workdir = Workdir::new();
    fs::create_dir_all(workdir.path("trip/more")).unwrap();
    workdir
}

#[test]
fn what_is_not_footage_is_skipped_and_listed_unless_it_is_named() {
    let workdir = with_folder();
    for name in ["trip/IMG_1.MOV", "trip/IMG_1.JPG", "trip/IMG_2.MOV", "trip/IMG_3.jpg", "trip/IMG_3.mp4"] {
        shoot(&workdir, name);
    }
    ["trip/half.mp4", "trip/ours.gif", "trip/theirs.gif", "secret.mp4"].iter().for_each(|name| shoot(&workdir, name));
    truncate(&workdir, "trip/half.mp4");
    workdir.ffmpeg("-f lavfi -i sine=d=1 trip/memo.m4a trip/ours.music.wav trip/voice.mp4");
    fs::write(workdir.path("trip/IMG_2.HEIC"), undecodable_heic()).unwrap();
    fs::write(workdir.path("trip/IMG_1.AAE"), "<plist/>").unwrap();
    fs::create_dir(workdir.path("trip/.thumbnails")).unwrap();
    for copy in ["trip/IMG_3 (1).jpg", "trip/._IMG_3.jpg", "trip/.thumbnails/small.jpg"] {
        fs::copy(workdir.path("trip/IMG_3.jpg"), workdir.path(copy)).unwrap();
    }
    symlink("../secret.mp4", workdir.path("trip/link.mp4")).unwrap();
    symlink("..", workdir.path("trip/up")).unwrap();
    call(&workdir, "export_video", json!({"video_path": "secret.mp4", "output_path": "trip/ours.mp4"}));

    let joined = call(&workdir, "concat_videos", json!({"video_paths": ["trip"]}));
    assert_eq!(sources(&joined), ["IMG_1.JPG", "IMG_2.MOV", "IMG_3.jpg", "IMG_3.mp4", "theirs.gif"]);
    let skipped = joined["skipped"].as_array().unwrap().iter();
    let mut skipped: Vec<_> = skipped.map(|file| (file["reason"].as_str().unwrap(), name_of(&file["path"]))).collect();
    skipped.sort_unstable();
    let expected = [
        ("duplicate", "IMG_3 (1).jpg"),
        ("heic", "IMG_2.HEIC"),
        ("hidden", "._IMG_3.jpg"),
        ("hidden", ".thumbnails"),
        ("leads_outside", "link.mp4"),
        ("leads_outside", "up"),
        ("live_photo", "IMG_1.MOV"),
        ("our_output", "ours.gif"),
        ("our_output", "ours.mp4"),
        ("our_output", "ours.music.wav"),
        ("sound", "memo.m4a"),
        ("sound", "voice.mp4"),
        ("stray", "IMG_1.AAE"),
        ("stray", "ours.otio"),
        ("unreadable", "half.mp4"),
    ];
    assert_eq!(skipped, expected);

    let named = ["trip/ours.mp4", "trip/IMG_1.MOV", "trip/IMG_1.JPG", "trip/IMG_1.JPG", "trip"];
    let joined = call(&workdir, "concat_videos", json!({"video_paths": named}));
    assert_eq!(sources(&joined)[..5], ["ours.mp4", "IMG_1.MOV", "IMG_1.JPG", "IMG_1.JPG", "IMG_2.MOV"]);
    assert_eq!(joined["skipped"].as_array().unwrap().len(), expected.len() - 2);
    workdir.run(&["tool", "concat_videos", r#"{"video_paths": ["trip", "trip/half.mp4"]}"#]).refused(2, &["cut short"]);
}

#[test]
fn files_go_by_when_they_were_shot_in_any_zone_and_then_by_name() {
    let workdir = with_folder();
    photograph(&workdir, "trip/z.jpg", "2031:05:01 17:00:00", Some("+09:00"));
    shoot(&workdir, "-metadata creation_time=2031-05-01T08:30:00Z trip/y.mp4");
    photograph(&workdir, "trip/more/x.jpg", "2031:05:01 18:00:00", None);
    let exported = "-metadata creation_time=2031-09-09T00:00:00Z -movflags use_metadata_tags";
    shoot(
        &workdir,
        &format!("{exported} -metadata com.apple.quicktime.creationdate=2031-05-01T18:30:00+0900 trip/w.mov"),
    );
    shoot(&workdir, "-metadata creation_time=1970-01-01T00:00:09Z trip/Clip10.mp4");
    shoot(&workdir, "trip/clip2.mp4");
    let joined = call(&workdir, "concat_videos", json!({"video_paths": ["trip"]}));
    assert_eq!(sources(&joined), ["z.jpg", "y.mp4", "x.jpg", "w.mov", "clip2.mp4", "Clip10.mp4"]);

    let named = ["trip/w.mov", "trip/z.jpg", "trip/y.mp4"];
    for (order, expected) in [("given", ["w.mov", "z.jpg", "y.mp4"]), ("captured", ["z.jpg", "y.mp4", "w.mov"])] {
        assert_eq!(sources(&call(&workdir, "concat_videos", json!({"video_paths": named, "order": order}))), expected);
    }
}

#[test]
fn a_folder_of_recordings_is_joined_and_one_of_nothing_or_too_much_is_refused() {
    let workdir = with_folder();
    let join = || workdir.run(&["tool", "concat_videos", r#"{"video_paths": ["trip"]}"#]);
    fs::write(workdir.path("trip/notes.txt"), "").unwrap();
    join().refused(2, &["trip holds no video, photo or sound"]);
    workdir.ffmpeg("-f lavfi -i sine=d=1 trip/10.wav trip/9.flac");
    let joined = &join().json()["data"];
    assert_eq!((sources(joined), &joined["duration"]), (vec!["9.flac", "10.wav"], &json!(2.0)));

    // It has no blocks, and would take an hour to hash.
    fs::File::create(workdir.path("trip/sparse.mp4")).unwrap().set_len(3 << 40).unwrap();
    join().refused(2, &["at most 2 TB"]);
    (0..2000).for_each(|number| fs::write(workdir.path(&format!("trip/more/{number}.jpg")), "").unwrap());
    join().refused(2, &["at most 2000 files, not 2001"]);
}

#[test]
fn named_files_with_no_capture_time_go_by_their_names_wherever_they_lie() {
    let workdir = Workdir::new();
    let paths = ["c41/part 10.mp4", "f07/part 2.mp4", "a9e/part 3.mp4"];
    for path in paths {
        fs::create_dir(workdir.path(&path[..3])).unwrap();
        shoot(&workdir, &format!("{}.mp4", &path[..3]));
        fs::rename(workdir.path(&format!("{}.mp4", &path[..3])), workdir.path(path)).unwrap();
    }
    let joined = call(&workdir, "concat_videos", json!({"video_paths": paths, "order": "captured"}));
    assert_eq!(sources(&joined), ["part 2.mp4", "part 3.mp4", "part 10.mp4"]);
}

#[test]
fn the_reply_counts_the_files_that_are_in_the_video() {
    let workdir = with_folder();
    ["trip/1.mp4", "trip/2.mp4", "trip/3.mp4"].iter().for_each(|name| shoot(&workdir, name));
    let reply = workdir.ok(&["run", "join these and keep the first second", "trip"]);
    assert!(reply.contains("Used 2 of the 3 files, in the order 1.mp4 → 2.mp4."), "{reply}");
}

/// Apple's file system holds no such name.
#[cfg(target_os = "linux")]
#[test]
fn a_name_in_an_old_encoding_is_the_reason_for_skipping_its_file() {
    use std::os::unix::ffi::OsStrExt;

    let workdir = with_folder();
    ["trip/ok.mp4", "old.mp4"].iter().for_each(|name| shoot(&workdir, name));
    let in_gbk = workdir.path("trip").join(std::ffi::OsStr::from_bytes(b"\xba\xa3\xb1\xdf.mp4"));
    fs::rename(workdir.path("old.mp4"), &in_gbk).unwrap();
    let reply = workdir.ok(&["run", "join these", "trip"]);
    assert!(reply.contains("not UTF-8; rename it") && !reply.contains("damaged"), "{reply}");
    crate::workdir::Ran::from(workdir.command(&["run", "mute it"]).arg(in_gbk).output().unwrap())
        .refused(2, &["UTF-8"]);
}
