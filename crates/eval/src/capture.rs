//! Turns a session into a case that expects the same outcome again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use clipwright_harness::{
    Effect, Error, ErrorKind, History, Payload, Permission, Permissions, Request, Result, Status, Turn,
};
use serde_json::{Value, json};

use crate::judge::{Probe, clips_beside, is_render, is_subtitles, spoken_in};
use crate::{TestSet, read_json};

const LENGTH_TOLERANCE_SECONDS: f64 = 0.5;

/// The session's outputs are measured as they are now. `cassette` holds its HTTP, and `music_of` says which of a
/// request's files was given as music.
pub fn case_of(
    history: &History,
    cassette: Option<&Path>,
    music_of: impl Fn(&Request) -> Option<PathBuf>,
) -> Result<Value> {
    let refuse = |why: String| Error::BadInput(format!("session {} cannot be a case: {why}", history.session));
    let turns = history.turns();
    let turns = turns.iter().map(|turn| turn_of(turn, history, music_of(&turn.request)).map_err(refuse));
    let turns = turns.collect::<Result<Vec<_>>>()?;
    let needs_model =
        history.events.iter().any(|event| matches!(event.payload, Payload::ModelResponse { reply: Ok(_), .. }));
    let tools = history.config().and_then(|config| config["agent"]["tools"].as_array());
    let is_http = |name: &str| {
        tools.into_iter().flatten().any(|tool| tool["provider"] == "http" && tool["params"]["name"] == name)
    };
    let acts_for_real = history.events.iter().any(|event| {
        matches!(&event.payload, Payload::EffectStarted { call, .. } if cassette.is_none() || !is_http(&call.tool))
    });
    let cassette = cassette.map(Path::to_string_lossy);
    Ok(without_blanks(json!({
        "id": history.session, "needs_model": needs_model, "acts_for_real": acts_for_real, "cassette": cassette, "turns": turns,
    })))
}

/// Adds a case to the set in this file, which is made if there is none.
pub fn add_case(path: &Path, case: Value) -> Result<()> {
    let mut set = if path.exists() { read_json(path)? } else { json!({"cases": []}) };
    set.get_mut("cases")
        .and_then(Value::as_array_mut)
        .into_iter()
        .zip([case])
        .for_each(|(cases, case)| cases.push(case));
    let path = path.canonicalize().or_else(|_| std::path::absolute(path)).map_err(Error::at(path))?;
    let folder = path.with_file_name("");
    TestSet::of(&set, "", folder.clone()).map_err(|why| Error::BadInput(format!("{}: {why}", path.display())))?;
    let write = || {
        std::fs::create_dir_all(&folder)?;
        let file = tempfile::NamedTempFile::new_in(&folder)?;
        std::fs::write(&file, format!("{set:#}\n"))?;
        path.metadata().map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(Error::at(&path))
}

fn turn_of(turn: &Turn, history: &History, music: Option<PathBuf>) -> Result<Value, String> {
    let request = &turn.request;
    if request.call.is_some() || request.dry_run {
        return Err("it holds a single tool call or a dry run".to_owned());
    }
    let outcome = turn
        .outcome()
        .filter(|outcome| !matches!(outcome.status, Status::Cancelled | Status::Paused))
        .ok_or("a turn has not ended; resume it")?;
    let is_refused = outcome.failure.is_some_and(|failure| failure.kind == ErrorKind::BadInput);
    let mut expect = json!({"status": if is_refused { "refused" } else { outcome.status.name() }});

    let (mut asked, mut calls, mut made) = (BTreeMap::new(), Vec::new(), Vec::new());
    for event in &turn.events {
        match &event.payload {
            Payload::ToolCall { id, call, .. } => drop(asked.insert(id, call)),
            Payload::ToolResult { id, result } if result.error.is_none() => {
                calls.extend(asked.get(id).copied());
                made.extend(result.artifacts.iter().map(|artifact| artifact.path.clone()));
            }
            _ => {}
        }
    }
    // What lies in the session's own folder was never published.
    made.retain(|path| {
        !path.ancestors().any(|folder| folder.ends_with(Path::new(history.session.as_str()).join("files")))
    });
    if made.iter().any(|path| is_render(path, &made)) {
        measure(&made, &mut expect)?;
    } else if outcome.status == Status::Completed {
        // A model words its answer anew each time, but its numbers and codes should stay.
        let words = outcome.output.split(|letter: char| !letter.is_ascii_alphanumeric() && !".-".contains(letter));
        let figures = words
            .map(|word| word.trim_matches(['.', '-']))
            .filter(|word| word.contains(|letter: char| letter.is_ascii_digit()));
        expect["answer"] = json!({"contains": figures.collect::<BTreeSet<_>>()});
        expect["calls"] = json!(calls);
    }
    let files = request.files.iter().map(|file| &file.path).filter(|path| Some(*path) != music.as_ref());
    Ok(without_blanks(json!({
        "input": request.text,
        "files": files.collect::<Vec<_>>(),
        "music": music,
        "answers": answers_in(turn, history),
        "expect": expect,
        "tool_sequences": [calls.iter().map(|call| call.tool.as_str()).collect::<Vec<_>>().join(" ")],
        "optimal_steps": calls.len(),
    })))
}

fn without_blanks(mut object: Value) -> Value {
    let blanks = [Value::Null, json!([]), json!(false)];
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !blanks.contains(value)));
    object
}

/// An `external` call that began with no word from the user was approved beforehand, which a case does with a yes.
fn answers_in(turn: &Turn, history: &History) -> Vec<String> {
    let (mut answers, mut decided) = (Vec::new(), BTreeSet::new());
    for event in history.events.iter().filter(|event| event.turn == turn.opening.turn) {
        match &event.payload {
            Payload::UserAnswered { text, .. } => answers.push(text.clone()),
            Payload::ApprovalDecided { id, approved } if decided.insert(id) => {
                answers.push(if *approved { "yes" } else { "no" }.to_owned());
            }
            Payload::EffectStarted { id, call } if decided.insert(id) && asks_first(history, &call.tool) => {
                answers.push("yes".to_owned());
            }
            _ => {}
        }
    }
    answers
}

fn asks_first(history: &History, tool: &str) -> bool {
    let logged =
        history.config().and_then(|config| serde_json::from_value(config["agent"]["permissions"].clone()).ok());
    let permissions: Permissions = logged.unwrap_or_default();
    permissions.of(tool, Effect::External) == Permission::Ask
}

fn measure(made: &[PathBuf], expect: &mut Value) -> Result<(), String> {
    if let Some(gone) = made.iter().find(|path| !path.exists()) {
        return Err(format!("its output {} has gone, and cannot be measured", gone.display()));
    }
    let renders: BTreeSet<_> = made.iter().filter(|path| is_render(path, made)).collect();
    let probes = renders.iter().map(|path| Probe::of(path)).collect::<Result<Vec<_>, _>>()?;
    let rounded = |seconds: f64| (seconds * 100.0).round() / 100.0;
    let lengths = || probes.iter().map(Probe::seconds);
    let (shortest, longest) = (lengths().fold(f64::MAX, f64::min), lengths().fold(0.0, f64::max));
    expect["video"] = json!({
        "count": renders.len(),
        "seconds": [rounded(shortest - LENGTH_TOLERANCE_SECONDS), rounded(longest + LENGTH_TOLERANCE_SECONDS)],
        "size": probes[0].picture().map(|picture| [picture.width, picture.height]),
        "streams": probes[0].streams.iter().map(|stream| &stream.codec_type).collect::<Vec<_>>(),
    });
    let cues = made.iter().find(|path| is_subtitles(path)).map(|path| spoken_in(path));
    expect["subtitles"] = cues.is_some().into();
    if let [render] = Vec::from_iter(renders)[..] {
        let ranges =
            clips_beside(render).ok().map(|clips| clips.iter().map(|clip| clip.range.map(rounded)).collect::<Vec<_>>());
        expect["video"]["ranges"] = json!(ranges);
        // Two transcriptions can differ in a word, so one cue stands for all.
        cues.iter().flatten().take(1).for_each(|first| expect["subtitles"] = json!({"contains": [first]}));
    }
    Ok(())
}
