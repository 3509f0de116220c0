//! Runs the conversations of the files in `conversations/`. `cuts.txt` explains their notation.

use std::fs;

use clipwright_harness::{Report, Status};
use clipwright_timeline::{SourceRange, SourceRanges, Span, Timeline};

use crate::session::{Session, preferences};
use crate::snapshot::{Snapshot, snapshot, stem};

/// A turn must leave these as they were, unless it has a check on them.
const SETTINGS: [(&str, &str); 9] = [
    ("videos", "1"),
    ("frame", "16:9"),
    ("titles", "none"),
    ("watermark", "none"),
    ("music", "none"),
    ("subtitles", "none"),
    ("effects", "none"),
    ("sound", "none"),
    ("export", "none"),
];
/// A turn with a check on none of these must leave the clips as they were.
const ABOUT_CLIPS: [&str; 6] = ["clips", "files", "length", "beat", "shows", "lacks"];

#[tokio::test]
async fn cuts() {
    run(include_str!("conversations/cuts.txt")).await;
}

#[tokio::test]
async fn generators() {
    run(include_str!("conversations/generators.txt")).await;
}

#[tokio::test]
async fn layers() {
    run(include_str!("conversations/layers.txt")).await;
}

#[tokio::test]
async fn meaning() {
    run(include_str!("conversations/meaning.txt")).await;
}

#[tokio::test]
async fn sight() {
    run(include_str!("conversations/sight.txt")).await;
}

#[tokio::test]
async fn sources() {
    run(include_str!("conversations/sources.txt")).await;
}

#[tokio::test]
async fn undo() {
    run(include_str!("conversations/undo.txt")).await;
}

async fn run(table: &str) {
    let mut faults = Vec::new();
    for conversation in table.split("\n\n") {
        let lines: Vec<_> = conversation.lines().filter(|line| !line.starts_with('#')).collect();
        faults.extend(converse(&lines).await.err());
    }
    assert!(faults.is_empty(), "{} conversation(s) went wrong:\n\n{}", faults.len(), faults.join("\n\n"));
}

/// The error has the conversation up to its first wrong turn.
async fn converse(lines: &[&str]) -> Result<(), String> {
    let (mut session, mut timelines, mut transcript) = (Session::new(), Vec::new(), String::new());
    for line in lines {
        let (action, checks) = line.split_once(" => ").unwrap_or((line, ""));
        transcript += &format!("{line}\n");
        let Some(report) = act(action, &mut session).await else { continue };
        timelines.push(session.timeline().await);
        let turn = Turn { report, timelines: &timelines };
        let faults = turn.faults(&checks.split("; ").filter(|check| !check.is_empty()).collect::<Vec<_>>());
        let clips = turn.after(timelines.len()).remove("clips").unwrap_or_default();
        transcript += &format!("    clips: {clips}\n");
        if !faults.is_empty() {
            return Err(format!(
                "{transcript}    reply: {:?}\n    WRONG: {}",
                turn.report.output,
                faults.join("\n    WRONG: ")
            ));
        }
    }
    Ok(())
}

/// `None` for a line that is no turn.
async fn act(action: &str, session: &mut Session) -> Option<Report> {
    match action.split_once(' ').unwrap() {
        (">", request) => {
            let (text, files) = request.split_once(" @ ").unwrap_or((request, ""));
            return Some(session.say(text, &files.split_whitespace().collect::<Vec<_>>()).await);
        }
        ("$", call) => {
            let (tool, args) = call.split_once(' ').unwrap_or((call, "{}"));
            return Some(session.call(tool, serde_json::from_str(args).unwrap()).await);
        }
        ("answer", text) => return Some(session.answer(text).await),
        ("prefer", "none") => session.preferences.clear(),
        ("prefer", gists) => session.preferences = preferences(gists),
        ("delete", name) => fs::remove_file(session.folder.path().join(name)).unwrap(),
        _ => panic!("{action} is no action"),
    }
    None
}

struct Turn<'a> {
    report: Report,
    /// After each turn so far, this one last.
    timelines: &'a [Option<Timeline>],
}

impl Turn<'_> {
    fn faults(&self, checks: &[&str]) -> Vec<String> {
        let checks: Vec<_> = checks.iter().map(|check| check.split_once(' ').unwrap_or((check, ""))).collect();
        let is_checked = |name: &str| checks.iter().any(|(own, _)| [name, "timeline"].contains(own));
        let status_of = |(name, _): &(&str, &str)| match *name {
            "refused" => Some(Status::Failed),
            "asks" => Some(Status::Waiting),
            _ => None,
        };
        if self.report.status != checks.iter().find_map(status_of).unwrap_or(Status::Completed) {
            return vec![format!("the turn is {}", self.report.status.name())];
        }
        let (before, mut now) = (self.after(self.timelines.len() - 1), self.after(self.timelines.len()));
        let is_cut_checked = ABOUT_CLIPS.into_iter().any(is_checked) || !before.contains_key("clips");
        let unnamed = SETTINGS.iter().map(|(name, _)| *name).chain((!is_cut_checked).then_some("clips"));
        let changed = unnamed.filter(|name| !is_checked(name) && before.get(name) != now.get(name));
        let mut faults: Vec<_> = changed.map(|name| format!("{name} became {:?}", now.get(name))).collect();

        let export =
            self.report.steps.iter().filter(|step| step.tool == "export_video").find_map(|it| it.result.as_ref());
        now.insert("rendered", export.and_then(|it| it.data["preset"].as_str()).unwrap_or("none").to_owned());
        now.extend(["reply", "refused", "asks"].map(|name| (name, self.report.output.clone())));
        for (name, test) in checks {
            let found = now.get(name).map_or("", String::as_str);
            faults.extend((!self.holds(name, test, found)).then(|| format!("{name} {test}, but it is {found:?}")));
        }
        let composed =
            self.timelines.last().into_iter().flatten().filter(|_| export.is_some()).filter_map(|timeline| {
                let music =
                    timeline.first().music().filter(|it| it.choice.as_ref().is_some_and(|it| it.library.is_none()))?;
                Some((music.span.length(), timeline.longest_seconds()))
                    .filter(|(music, cut)| (music - cut).abs() > 0.05)
            });
        faults.extend(composed.map(|(music, cut)| format!("composed music of {music} s is under a cut of {cut} s")));
        faults
    }

    fn holds(&self, name: &str, test: &str, found: &str) -> bool {
        let turn = |number: &str| number.parse::<usize>().unwrap();
        let timeline = self.timelines.last().unwrap();
        match (name, test.split_once(' ').unwrap_or((test, ""))) {
            ("refused", ("", _)) => true,
            ("timeline", ("as", number)) => *timeline == self.timelines[turn(number) - 1],
            ("shows" | "lacks", _) => {
                let (shown, named) = (timeline.as_ref().unwrap().shown(), self.footage(test));
                let missing = named.clone().without(shown.iter());
                if name == "shows" { missing.is_empty() } else { missing == named }
            }
            (_, ("as", number)) => self.after(turn(number))[name] == found,
            (_, ("=", text)) => found == text,
            (_, ("has", text)) => found.contains(text),
            (_, ("lacks", text)) => !found.contains(text),
            (_, ("in", range)) => (span(range).start..=span(range).end).contains(&found.parse().unwrap_or(f64::NAN)),
            _ => panic!("{name} {test} is no check"),
        }
    }

    /// `talk 49-54`, `clip 2 of 1` or `all of 1`, where 1 is a turn.
    fn footage(&self, text: &str) -> SourceRanges {
        let now = self.timelines.last().unwrap().as_ref().unwrap();
        let then = |turn: &str| self.timelines[turn.parse::<usize>().unwrap() - 1].as_ref().unwrap();
        match text.split(' ').collect::<Vec<_>>()[..] {
            ["all", "of", turn] => then(turn).shown(),
            ["clip", number, "of", turn] => then(turn).locate_clip(number.parse().unwrap()).unwrap().footage,
            [file, range] => {
                let source = now.sources().iter().position(|source| stem(&source.path) == file).unwrap();
                SourceRanges::from_iter([SourceRange::of_span(source, span(range), now.rate())])
            }
            _ => panic!("{text} is no footage"),
        }
    }

    /// Turns count from 1. Without a timeline, the settings have their defaults.
    fn after(&self, turn: usize) -> Snapshot {
        let timeline = turn.checked_sub(1).and_then(|index| self.timelines[index].as_ref());
        timeline.map_or_else(|| SETTINGS.into_iter().map(|(name, value)| (name, value.to_owned())).collect(), snapshot)
    }
}

fn span(text: &str) -> Span {
    let (start, end) = text.split_once('-').unwrap();
    Span::new(start.parse().unwrap(), end.parse().unwrap())
}
