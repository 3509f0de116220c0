//! Models that a full disk or an interrupted copy has cut short. Each test has caches of its own.
#![cfg(target_os = "linux")]

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use crate::workdir::{Ran, Workdir};

const MODELS: &str = "cache/clipwright/models";

/// With `has_hub` false, the hub is a closed port.
pub fn run_with_own_caches(workdir: &Workdir, args: &[&str], has_hub: bool) -> Ran {
    let mut command = workdir.command(args);
    command.env("XDG_CACHE_HOME", workdir.path("cache")).env("HF_HUB_CACHE", workdir.path("hub"));
    if !has_hub {
        let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        command.env("HF_ENDPOINT", format!("http://{closed}")).env("NO_PROXY", "127.0.0.1");
    }
    command.output().unwrap().into()
}

fn doctors_line(workdir: &Workdir, model: &str) -> String {
    let doctor = run_with_own_caches(workdir, &["doctor", "--whisper-model", "tiny"], false);
    doctor.out.lines().find(|line| line.contains(model)).unwrap().to_owned()
}

fn write(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

#[test]
fn whisper_that_is_cut_short_is_reported_and_replaced() {
    let workdir = Workdir::new();
    workdir.say("talk.wav", "The train leaves in the morning.");
    workdir.ok(&["run", "add subtitles", "talk.wav", "--whisper-model", "tiny", "-o", "first.srt"]);
    // The transcript would otherwise come from the cache, with no model.
    fs::remove_dir_all(workdir.path("home/analyses")).unwrap();
    let shared = dirs::cache_dir().unwrap().join("clipwright/models");
    for file in ["whisper-tiny-q8_0.bin", "whisper-tiny-q8_0.json"] {
        write(&workdir.path(MODELS).join(file), &fs::read(shared.join(file)).unwrap());
    }
    // Hugging Face's own cache is never written, so damage there is passed over.
    let snapshot = workdir.path("hub/models--openai--whisper-tiny");
    write(&snapshot.join("refs/main"), b"1");
    for file in ["config.json", "generation_config.json", "vocab.json", "model.safetensors"] {
        write(&snapshot.join("snapshots/1").join(file), b"{\"cut");
    }
    assert!(doctors_line(&workdir, "whisper-tiny").starts_with("ok"));

    let converted = workdir.path(MODELS).join("whisper-tiny-q8_0.bin");
    let whole = fs::read(&converted).unwrap();
    for length in [0, whole.len() / 2, whole.len() - 1] {
        fs::write(&converted, &whole[..length]).unwrap();
        let line = doctors_line(&workdir, "whisper-tiny");
        assert!(line.starts_with("note") && line.contains("cut short"), "{line}");
    }
    let again =
        ["run", "add subtitles", "talk.wav", "--whisper-model", "tiny", "-o", "second.srt", "--session", "second"];
    run_with_own_caches(&workdir, &again, false).refused(1, &["whisper-tiny is cut short", "HF_ENDPOINT"]);
    assert_eq!(run_with_own_caches(&workdir, &["resume", "second"], true).code, Some(0));
    assert!(fs::read(&converted).unwrap() == whole && workdir.read("second.srt").to_lowercase().contains("morning"));
}

#[test]
fn doctor_reads_each_file_of_an_embedding_model() {
    const MODEL: &str = "paraphrase-multilingual-MiniLM-L12-v2";
    let workdir = Workdir::new();
    assert!(doctors_line(&workdir, MODEL).contains("will be downloaded"));
    let header = br#"{"table": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}}"#;
    let weights = [&(header.len() as u64).to_le_bytes(), &header[..], &[0; 8]].concat();
    let files = [("config.json", &b"{}"[..]), ("tokenizer.json", b"{}"), ("model.safetensors", &weights)];
    let path_of = |name| workdir.path(MODELS).join(format!("sentence-transformers--{MODEL}")).join(name);
    files.iter().for_each(|(name, bytes)| write(&path_of(*name), bytes));
    assert!(doctors_line(&workdir, MODEL).starts_with("ok"));
    for (name, bytes) in files {
        write(&path_of(name), &bytes[..bytes.len() - 1]);
        let line = doctors_line(&workdir, MODEL);
        assert!(line.starts_with("note") && line.contains(&format!("{name} is cut short")), "{line}");
        write(&path_of(name), bytes);
    }
}
