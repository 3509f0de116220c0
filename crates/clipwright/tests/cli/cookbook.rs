//! Runs the cookbook's commands as they are printed.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::workdir::Workdir;

const SENTENCES: [&str; 7] = [
    "Today we are walking from the old harbour to the top of the mountain.",
    "The weather was terrible on the first day.",
    "A friendly farmer showed us the path through the forest.",
    "We stopped for lunch beside a beautiful lake.",
    "The last part of the climb is steep and covered in snow.",
    "From the top you can see three different countries.",
    "In the end the whole journey was worth it.",
];

fn lay_out_files(workdir: &Workdir) {
    for (index, sentence) in SENTENCES.iter().enumerate() {
        workdir.say(&format!("{index}.wav"), sentence);
    }
    let inputs: String = (0..SENTENCES.len()).map(|index| format!("-i {index}.wav ")).collect();
    let padded: String = (0..SENTENCES.len()).map(|index| format!("[{index}]apad=pad_dur=1.4[{index}p];")).collect();
    let all: String = (0..SENTENCES.len()).map(|index| format!("[{index}p]")).collect();
    workdir.ffmpeg(&format!("{inputs} -filter_complex {padded}{all}concat={}:0:1 voice.wav", SENTENCES.len()));
    workdir.ffmpeg("-f lavfi -i testsrc2=320x180:15 -i voice.wav -shortest -preset ultrafast talk.mp4");
    workdir.ffmpeg("-i voice.wav -af adelay=1500,volume=0.5 microphone.wav");
    fs::write(workdir.path("talk.srt"), format!("1\n00:00:06,000 --> 00:00:08,500\n{}\n", SENTENCES[1])).unwrap();

    fs::create_dir(workdir.path("holiday")).unwrap();
    workdir.ffmpeg("-f lavfi -i testsrc2=320x180:25:d=6 holiday/1.mp4");
    workdir.ffmpeg("-f lavfi -i testsrc=180x320:30:d=6 -pix_fmt yuv420p holiday/2.mp4");
    workdir.ffmpeg("-f lavfi -i smptebars=640x480 -frames:v 1 holiday/3.jpg");
    workdir.ffmpeg("-f lavfi -i aevalsrc=sin(700*t)*exp(-20*mod(t\\,0.5)):d=20 song.mp3");
    workdir.ffmpeg("-f lavfi -i color=red:64x64 -frames:v 1 logo.png");
    let corners = (0..8).map(|corner| format!("{} {} {}\n", corner & 1, corner >> 1 & 1, corner >> 2));
    fs::write(workdir.path("film.cube"), format!("LUT_3D_SIZE 2\n{}", corners.collect::<String>())).unwrap();
}

#[test]
fn every_command_works() {
    let workdir = Workdir::new();
    lay_out_files(&workdir);
    let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/cookbook.md")).unwrap();
    let blocks = page.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap());
    let commands: Vec<_> = blocks.flat_map(str::lines).filter(|line| !line.is_empty()).collect();
    assert!(commands.len() > 15);

    let program = workdir.command(&[]);
    let folder = Path::new(program.get_program()).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let mut failures = Vec::new();
    for command in commands {
        let mut shell = Command::new("sh");
        shell.args(["-c", command]).current_dir(workdir.path("")).env("PATH", &path);
        for (name, value) in program.get_envs() {
            match value {
                Some(value) => shell.env(name, value),
                None => shell.env_remove(name),
            };
        }
        let ran = shell.output().unwrap();
        failures.extend(
            (!ran.status.success())
                .then(|| format!("{command}\n{}", String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()))),
        );
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));

    let [talk, tight, shorter, edited] =
        ["talk", "tight", "shorter", "edited"].map(|name| workdir.seconds(&format!("{name}.mp4")));
    assert!(
        tight < talk - 4.0 && [shorter, edited].iter().all(|cut| (2.0..5.5).contains(&(talk - cut))),
        "{talk} {tight} {shorter} {edited}"
    );
    assert!(
        (workdir.seconds("synced.mp4") - talk).abs() < 0.1
            && workdir.seconds("final.mp4") == workdir.seconds("rough.mp4")
    );
    assert!(
        ["short-1.srt", "short-2.mp4", "lit.vtt", "rough.fcpxml", "rough.xml"]
            .iter()
            .all(|name| workdir.path(name).exists())
    );
}
