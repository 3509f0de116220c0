//! Photos as footage.

use std::fs;
use std::io::Cursor;

use exif::experimental::Writer;
use exif::{Field, In, Tag, Value};
use serde_json::json;

use crate::inputs::{colour_in, size_of, truncate};
use crate::tools::call;
use crate::workdir::Workdir;

/// Blue-green, with a red square at its top left.
const SCENE: &str = "-f lavfi -i color=0x2080a0:160x120,format=rgb24,drawbox=10:10:30:30:red:fill -frames:v 1";

/// Puts these EXIF fields into a JPEG.
pub fn tag(workdir: &Workdir, name: &str, fields: &[(Tag, Value)]) {
    let field = |(tag, value): &(Tag, Value)| Field { tag: *tag, ifd_num: In::PRIMARY, value: value.clone() };
    let (fields, mut writer, mut tiff) =
        (Vec::from_iter(fields.iter().map(field)), Writer::new(), Cursor::new(Vec::new()));
    fields.iter().for_each(|field| writer.push_field(field));
    writer.write(&mut tiff, false).unwrap();
    let (jpeg, tiff) = (fs::read(workdir.path(name)).unwrap(), tiff.into_inner());
    let length = (tiff.len() as u16 + 8).to_be_bytes();
    fs::write(workdir.path(name), [&jpeg[..2], b"\xff\xe1", &length, b"Exif\0\0", &tiff, &jpeg[2..]].concat()).unwrap();
}

/// The header of a 4032x3024 HEIC, with nothing that any FFmpeg could decode.
pub fn undecodable_heic() -> Vec<u8> {
    let boxed = |name: &[u8], body: &[u8]| [&(body.len() as u32 + 8).to_be_bytes(), name, body].concat();
    let size = boxed(b"ispe", [0, 4032, 3024].map(u32::to_be_bytes).as_flattened());
    let meta = [&[0; 4], &boxed(b"iprp", &boxed(b"ipco", &size))[..]].concat();
    [boxed(b"ftyp", b"heic\0\0\0\0mif1heic"), boxed(b"meta", &meta)].concat()
}

/// Joins the photos, and checks that each shows the scene.
#[track_caller]
fn assert_all_show_the_scene(workdir: &Workdir, names: &[String]) {
    call(workdir, "concat_videos", json!({"video_paths": names}));
    call(workdir, "export_video", json!({"output_path": "cut.mp4"}));
    assert_eq!((size_of(workdir, "cut.mp4"), workdir.seconds("cut.mp4")), ((160, 120), 3.0 * names.len() as f64));
    for (index, name) in names.iter().enumerate() {
        for (part, wanted) in [("22:22:14:14", [255, 0, 0]), ("60:60:60:50", [0x20, 0x80, 0xa0])] {
            let found = colour_in(workdir, &format!("cut.mp4 -ss {}", 3 * index), part);
            assert!(found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= 8), "{name}: {found:?}");
        }
    }
}

#[test]
fn every_format_shows_in_its_true_colours_whatever_its_name() {
    let workdir = Workdir::new();
    let mut names = ["a.jpg", "a.png", "a.webp", "a.bmp", "a.tiff"].map(str::to_owned).to_vec();
    names.iter().for_each(|name| drop(workdir.ffmpeg(&format!("{SCENE} {name}"))));
    workdir.ffmpeg("-f lavfi -i color=green:160x120 -frames:v 1 shot1.jpg");
    for (copy, of) in [("shot%d.jpg", "a.jpg"), ("really a png.jpg", "a.png")] {
        fs::copy(workdir.path(of), workdir.path(copy)).unwrap();
        names.push(copy.to_owned());
    }
    assert_all_show_the_scene(&workdir, &names);
}

#[test]
fn every_exif_orientation_comes_out_upright() {
    let workdir = Workdir::new();
    // Where the standard says that the stored picture's first row and first column belong.
    let stored = [
        "null",
        "hflip",
        "hflip,vflip",
        "vflip",
        "transpose=clock,hflip",
        "transpose=cclock",
        "transpose=cclock,hflip",
        "transpose=clock",
    ];
    let save = |(orientation, turn): (u16, &str)| {
        let name = format!("{orientation}.jpg");
        workdir.ffmpeg(&format!("{SCENE} -vf {turn} {name}"));
        tag(&workdir, &name, &[(Tag::Orientation, Value::Short(vec![orientation]))]);
        name
    };
    assert_all_show_the_scene(&workdir, &(1..).zip(stored).map(save).collect::<Vec<_>>());
}

#[test]
fn what_is_transparent_is_black_and_the_photo_grows_slowly() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i color=white:200x100,format=rgba -vf pad=400:200:-1:-1:red@0 -frames:v 1 logo.png");
    call(&workdir, "export_video", json!({"video_path": "logo.png", "output_path": "cut.mp4"}));
    assert!(colour_in(&workdir, "cut.mp4", "40:40:0:0").iter().all(|level| *level < 4));
    assert!(colour_in(&workdir, "cut.mp4", "40:40:180:80").iter().all(|level| *level > 250));
    // Against the white in the middle, since FFmpeg 9 reads video white as grey 253.
    let width = |line: &[u8]| line.iter().map(|grey| f64::from(*grey) / f64::from(line[200])).sum::<f64>();
    let widths: Vec<_> = workdir.greys("cut.mp4", "crop=400:2,scale=400:1").chunks(400).map(width).collect();
    assert!((widths[0] - 200.0).abs() < 1.0 && (208.0..213.0).contains(&widths[89]), "{widths:?}");
    assert!(widths.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.7), "{widths:?}");
}

#[test]
fn a_photo_that_cannot_be_shown_is_refused_with_its_cause() {
    let workdir = Workdir::new();
    let refused = |name: &str, cause: &str| {
        workdir.run(&["tool", "concat_videos", &json!({"video_paths": [name]}).to_string()]).refused(2, &[name, cause]);
    };
    for name in ["a.jpg", "a.png", "a.webp", "a.bmp", "a.tiff"] {
        workdir.ffmpeg(&format!("-f lavfi -i testsrc2=320x240 -frames:v 1 {name}"));
        truncate(&workdir, name);
        refused(name, "is cut short");
    }
    fs::write(workdir.path("phone.heic"), undecodable_heic()).unwrap();
    refused("phone.heic", "save it as a JPEG");
    workdir.ffmpeg(&format!("{SCENE} huge.png"));
    let mut png = fs::read(workdir.path("huge.png")).unwrap();
    png[16..24].copy_from_slice([10_001, 10_000].map(u32::to_be_bytes).as_flattened());
    fs::write(workdir.path("huge.png"), png).unwrap();
    refused("huge.png", "100 megapixels");
}

#[test]
fn the_frame_is_that_of_most_videos_and_else_of_the_photos() {
    let workdir = Workdir::new();
    workdir.ffmpeg("-f lavfi -i color=s=90x160:r=24:d=0.2 tall.mp4 -s 160x90 -r 25 -aspect 16:9 wide.mp4");
    workdir.ffmpeg("-f lavfi -i color=s=320x180:r=50:d=0.2 large.mp4 -crf 30 large-too.mp4");
    workdir.ffmpeg("-f lavfi -i color=s=1500x2000 -frames:v 1 tall.jpg");
    for (paths, size, rate) in [
        (vec!["tall.jpg", "tall.mp4", "wide.mp4", "large.mp4", "large-too.mp4"], (320, 180), "50/1"),
        (vec!["tall.mp4", "wide.mp4"], (90, 160), "24/1"),
        (vec!["tall.jpg"], (1080, 1440), "30/1"),
    ] {
        call(&workdir, "concat_videos", json!({"video_paths": paths}));
        call(&workdir, "trim_video", json!({"end": 0.1}));
        call(&workdir, "export_video", json!({"output_path": "cut.mp4", "overwrite": true}));
        assert!(size_of(&workdir, "cut.mp4") == size && workdir.probe("cut.mp4")["streams"][0]["r_frame_rate"] == rate);
    }
}
