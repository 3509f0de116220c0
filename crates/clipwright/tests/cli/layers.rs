//! What each crate must not know, as docs/architecture.md has it.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use clipwright::{AgentConfig, Catalogue, Config, Plugin};
use serde_json::Value;
use walkdir::WalkDir;

const VIDEO: &[&str] = &["clipwright-editor", "clipwright-media", "clipwright-timeline", "whisper-rs"];
const AGENTS: &[&str] = &["clipwright-harness"];
const FRONT_ENDS: &[&str] = &["clipwright", "clipwright-server", "clap"];
const VENDORS: &[&str] = &["clipwright-models"];
const HTTP: &[&str] = &["axum", "hyper", "reqwest", "ureq"];
const SQL: &[&str] = &["rusqlite", "tokio-postgres"];
const IO: &[&str] = &["clipwright-sandbox", "tempfile", "tokio", "walkdir"];
const CLUSTER: &[&str] = &["clipwright-cluster", "object_store", "temporalio-sdk", "tokio-postgres"];

/// Optional dependencies do not count, so the last line is about the build without features.
const MUST_NOT_KNOW: &[(&str, &[&[&str]])] = &[
    ("clipwright-cluster", &[VIDEO]),
    ("clipwright-editor", &[FRONT_ENDS]),
    ("clipwright-eval", &[FRONT_ENDS]),
    ("clipwright-fuzz", &[AGENTS, VIDEO]),
    ("clipwright-harness", &[VIDEO, VENDORS, HTTP, SQL]),
    ("clipwright-inference", &[AGENTS, VIDEO]),
    ("clipwright-jobs", &[AGENTS, VIDEO]),
    ("clipwright-media", &[AGENTS]),
    ("clipwright-memory", &[VIDEO]),
    ("clipwright-messages", &[AGENTS, VIDEO]),
    ("clipwright-models", &[&["clipwright-tools"], VIDEO]),
    ("clipwright-sandbox", &[AGENTS]),
    ("clipwright-server", &[VIDEO, CLUSTER]),
    ("clipwright-telemetry", &[VIDEO, FRONT_ENDS]),
    ("clipwright-timeline", &[IO, HTTP, AGENTS]),
    ("clipwright-tools", &[VIDEO]),
    ("clipwright", &[VIDEO, CLUSTER]),
];

#[test]
fn no_crate_depends_on_what_it_must_not_know() {
    let listed = Command::new(env!("CARGO")).args(["metadata", "--format-version=1", "--no-deps"]).output().unwrap();
    let listed: Value = serde_json::from_slice(&listed.stdout).unwrap();
    let needed = |package: &Value| {
        let all = package["dependencies"].as_array().unwrap().iter();
        let always = all.filter(|dependency| dependency["kind"].is_null() && dependency["optional"] == false);
        always.map(|dependency| dependency["name"].as_str().unwrap().to_owned()).collect()
    };
    let packages = listed["packages"].as_array().unwrap().iter();
    let needs: BTreeMap<_, Vec<String>> =
        packages.map(|package| (package["name"].as_str().unwrap(), needed(package))).collect();
    assert_eq!(BTreeSet::from_iter(needs.keys()), MUST_NOT_KNOW.iter().map(|(name, _)| name).collect());

    for (name, forbidden) in MUST_NOT_KNOW {
        let mut known = needs[name].clone();
        while let Some(dependency) = known.pop() {
            assert!(!forbidden.concat().contains(&dependency.as_str()), "{name} depends on {dependency}");
            known.extend(needs.get(dependency.as_str()).into_iter().flatten().cloned());
        }
    }
}

#[test]
fn the_server_names_no_video_tool() {
    let home = tempfile::tempdir().unwrap();
    let config = Config::of(AgentConfig { tools: vec![Plugin::named("video")], ..AgentConfig::default() });
    let agent = Catalogue::new(home.path().to_owned()).build(&config).unwrap();
    let tools: BTreeSet<_> = agent.tools.specs().map(|spec| spec.name.as_str()).collect();
    assert!(tools.contains("export_video"));

    let entries = WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../server")).into_iter().map(Result::unwrap);
    for file in entries.filter(|entry| entry.file_type().is_file()) {
        let bytes = std::fs::read(file.path()).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        let mut identifiers = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        assert_eq!(identifiers.find(|word| tools.contains(word)), None, "in {}", file.path().display());
    }
}
