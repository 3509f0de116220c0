//! Speech recognition by a scripted server on loopback. It tests the product's handling, not a model's skill.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::workdir::Workdir;

const CALL: [&str; 5] = ["tool", "generate_subtitles", r#"{"video_path": "talk.mp4"}"#, "--config", "agent.yaml"];

/// Someone speaks at 5 s of 20. The server gives these replies in order, and then hangs. Its requests are passed on.
fn desk_with(replies: Vec<(u16, Value)>) -> (Workdir, Receiver<Vec<u8>>) {
    let (workdir, listener, (sender, requests)) =
        (Workdir::new(), TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    workdir.say("said.wav", "Good morning to all of you.");
    workdir.ffmpeg("-f lavfi -i color=gray:320x180:5:d=20 -i said.wav -af adelay=5000,apad -t 20 talk.mp4");
    configure(&workdir, json!({"base_url": format!("http://{}/v1/", listener.local_addr().unwrap()), "model": "ears"}));
    std::thread::spawn(move || {
        let (mut replies, mut hanging) = (replies.into_iter(), Vec::new());
        for mut stream in listener.incoming().flatten() {
            let (mut reader, mut head) = (BufReader::new(&stream), String::new());
            while reader.read_line(&mut head).unwrap() > 2 {}
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap();
            let mut request = head.into_bytes();
            reader.take(length).read_to_end(&mut request).unwrap();
            sender.send(request).unwrap();
            match replies.next() {
                Some((status, body)) => {
                    write!(stream, "HTTP/1.1 {status} X\r\nRetry-After: 0\r\nConnection: close\r\n\r\n{body}").unwrap()
                }
                None => hanging.push(stream),
            }
        }
    });
    (workdir, requests)
}

fn configure(workdir: &Workdir, transcription: Value) {
    let agent = json!({"agent": {"tools": [{"provider": "video", "params": {"transcription": transcription}}]}});
    fs::write(workdir.path("agent.yaml"), agent.to_string()).unwrap();
}

#[test]
fn only_the_voice_is_sent_and_the_words_are_fitted_to_it() {
    let text = "Good morning to all of you.";
    let answer = json!({"text": text, "language": "english", "segments": [{"start": 0, "end": 3, "text": text}]});
    let refusal = json!({"error": {"message": "timestamp_granularities: word is not supported"}});
    let (workdir, requests) = desk_with(vec![(429, json!({})), (400, refusal), (503, json!({})), (200, answer)]);
    for _cached in [false, true] {
        let data = workdir.run(&CALL).json()["data"].clone();
        assert_eq!((&data["cues"][0]["lines"], &data["languages"]), (&json!([text]), &json!(["en"])));
        assert!((data["cues"][0]["start"].as_f64().unwrap() - 4.95).abs() < 0.15, "{data}");
    }
    let requests: Vec<_> = requests.try_iter().collect();
    let [first, last] = [0, 3].map(|index| String::from_utf8_lossy(&requests[index]));
    assert!(requests.len() == 4 && requests[0].len() < 4 * 32_000, "{} bytes", requests[0].len());
    for part in
        ["POST /v1/audio/transcriptions ", "Bearer test-key", "\r\nears\r\n", "verbose_json", "\r\nword\r\n", "WAVE"]
    {
        assert!(first.contains(part), "{part}");
    }
    assert!(last.contains("\r\nsegment\r\n") && !last.contains("\r\nword\r\n"));
}

#[test]
fn a_named_language_is_sent_and_no_answer_in_another_is_reused() {
    let (workdir, requests) =
        desk_with(["Good morning.", "Guten Morgen."].map(|text| (200, json!({"text": text}))).into());
    let call = |tool, args| workdir.run(&["tool", tool, args, "--config", "agent.yaml", "--session", "s"]);
    call("generate_subtitles", r#"{"video_path": "talk.mp4"}"#).json();
    call("set_spoken_language", r#"{"language": "Klingon"}"#).refused(2, &["`Klingon` cannot be transcribed"]);
    call("set_spoken_language", r#"{"language": "German"}"#).json();
    let data = call("generate_subtitles", "{}").json()["data"].take();
    assert_eq!((&data["cues"][0]["lines"], &data["languages"]), (&json!(["Guten Morgen."]), &json!(["de"])));
    let names_it = |request: Vec<u8>| String::from_utf8_lossy(&request).contains("name=\"language\"\r\n\r\nde\r\n");
    assert_eq!(requests.try_iter().map(names_it).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn a_later_call_listens_only_to_what_is_new() {
    let (workdir, requests) = desk_with(vec![(200, json!({"text": "Good morning to all of you."}))]);
    let call = |tool, args| workdir.ok(&["tool", tool, args, "--config", "agent.yaml", "--session", "s"]);
    call("trim_video", r#"{"video_path": "talk.mp4", "end": 4}"#);
    assert!(call("generate_subtitles", "{}").contains("Nobody speaks") && requests.try_iter().count() == 0);
    call("generate_subtitles", r#"{"video_path": "talk.mp4"}"#);
    call("trim_video", r#"{"end": 5.9}"#);
    let shown = call("generate_subtitles", "{}");
    assert!(shown.contains("Good morning") && !shown.contains("of you") && requests.try_iter().count() == 1, "{shown}");
}

#[test]
fn a_refusal_is_not_repeated_and_shows_no_key() {
    let (workdir, requests) = desk_with(vec![(401, json!({"error": {"message": "Wrong key: test-key"}}))]);
    let ran = workdir.run(&CALL);
    ran.refused(1, &["401", "Wrong key: [key]", "api_key_env"]);
    assert!(!ran.out.contains("test-key") && requests.try_iter().count() == 1);
}

/// `config` only reads the file, so nothing is sent anywhere.
#[test]
fn a_key_stays_out_of_the_file_and_away_from_other_hosts() {
    let workdir = Workdir::new();
    for (url, variable, cause) in [
        ("https://speech.invalid/v1", "OPENAI_API_KEY", "goes only to"),
        ("https://speech.invalid/v1", "sk-secret", "not the key"),
        ("https://speech.invalid/v1?key=sk-secret", "SPEECH_KEY", "may hold no key"),
    ] {
        configure(&workdir, json!({"base_url": url, "model": "ears", "api_key_env": variable}));
        let ran = workdir.run(&["config", "--config", "agent.yaml"]);
        ran.refused(2, &["transcription", cause]);
        assert!(!ran.err.contains("sk-secret"), "{ran:?}");
    }
}

#[test]
fn a_server_that_hangs_can_be_left() {
    let (workdir, requests) = desk_with(Vec::new());
    let mut child = workdir.command(&CALL).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    requests.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
}
