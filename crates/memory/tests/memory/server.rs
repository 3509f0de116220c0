//! A stand-in for a hosted embedding model.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use clipwright_memory::{Embedder, EmbeddingParams};
use serde_json::{Value, json};

pub struct Server {
    url: String,
    texts: Receiver<String>,
}

impl Server {
    /// A vector counts a text's letters. The model `down` answers 404.
    pub fn start() -> Self {
        let (listener, (seen, texts)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let mut reader = BufReader::new(&stream);
                let head: Vec<_> = (&mut reader).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
                assert!(head[0].starts_with("POST /v1/embeddings "));
                let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                let asked: Value = serde_json::from_reader(reader.take(length.unwrap())).unwrap();
                let embed = |(index, text): (usize, &Value)| {
                    let text = text.as_str().unwrap().to_lowercase();
                    let _ = seen.send(text.clone());
                    let counts = ('a'..='z').map(|letter| text.matches(letter).count());
                    json!({"index": index, "embedding": counts.chain([1]).collect::<Vec<_>>()})
                };
                let data: Vec<_> = asked["input"].as_array().unwrap().iter().enumerate().map(embed).rev().collect();
                let (status, body) = (if asked["model"] == "down" { 404 } else { 200 }, json!({"data": data}));
                write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\n\r\n{body}").unwrap();
            }
        });
        Self { url, texts }
    }

    pub fn model(&self, name: &str) -> Arc<dyn Embedder> {
        let params = EmbeddingParams { model: Some(name.into()), base_url: Some(self.url.clone()), api_key_env: None };
        params.build(Path::new("")).unwrap()
    }

    /// The passages that it was sent since the last call.
    pub fn passages(&self) -> Vec<String> {
        self.texts.try_iter().filter(|text| text.ends_with('.')).collect()
    }
}

#[test]
fn a_vendors_key_is_refused_for_another_host() {
    let (base_url, api_key_env) = (Some("https://embed.example/v1".into()), Some("OPENAI_API_KEY".into()));
    let refusal = EmbeddingParams { model: Some("m".into()), base_url, api_key_env }.build(Path::new("")).err();
    assert!(refusal.unwrap().contains("OPENAI_API_KEY goes only to"));
}
