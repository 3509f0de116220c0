//! A request's commands as the steps of a plan, each with what it must achieve.

use clipwright_harness::policy::{Plan, Step, Test, output_of};
use clipwright_timeline::selection::LENGTH_TOLERANCE;
use serde_json::Value;

use crate::commands::{AnyCommand, Command, Commands, MakeMontage, RecommendBgm, SelectSegments};

/// The step in which a model translates. It has no tool.
pub(crate) const TRANSLATE: &str = "translate";

pub(crate) fn of(commands: &Commands) -> Plan {
    let mut steps: Vec<Step> = Vec::new();
    for (id, command) in commands.steps() {
        if let AnyCommand::TranslateSubtitles(_) = command {
            let step = Step {
                id: TRANSLATE.to_owned(),
                goal: "translate what is said in another language".to_owned(),
                ..Step::default()
            };
            let step = step.after(steps.last().map(|last| last.id.as_str()));
            steps.push(step.succeeds_if("each sentence has its translation", "", Test::Succeeds));
        }
        let mut step =
            Step::new(&id, command.name(), Value::Object(command.args())).after(steps.last().map(|it| it.id.as_str()));
        let has_music = steps.iter().any(|earlier| earlier.id == RecommendBgm::NAME);
        for (argument, from, pointer) in inputs_of(command, has_music) {
            step.args.insert((*argument).to_owned(), output_of(from, pointer));
            step.needs.extend((!step.needs.iter().any(|need| need == from)).then(|| (*from).to_owned()));
        }
        steps.push(with_criteria(step, command));
    }
    Plan { steps }
}

/// The arguments that come from an earlier step: each one's name, that step, and the place in its data.
fn inputs_of(command: &AnyCommand, has_music: bool) -> &'static [(&'static str, &'static str, &'static str)] {
    const MUSIC: &str = RecommendBgm::NAME;
    match command {
        AnyCommand::SelectSegments(_) if has_music => &[("bpm", MUSIC, "/beat")],
        AnyCommand::MakeMontage(_) if has_music => &[("bpm", MUSIC, "/beat"), ("energies", MUSIC, "/energies")],
        AnyCommand::AddAudio(_) => &[
            ("audio_path", MUSIC, "/tracks/0/path"),
            ("start", MUSIC, "/tracks/0/start"),
            ("end", MUSIC, "/tracks/0/end"),
            ("bpm", MUSIC, "/beat"),
            ("choice", MUSIC, "/choice"),
        ],
        AnyCommand::TranslateSubtitles(_) => &[("translations", TRANSLATE, "/translations")],
        _ => &[],
    }
}

fn with_criteria(step: Step, command: &AnyCommand) -> Step {
    match command {
        AnyCommand::SelectSegments(SelectSegments { duration: Some(seconds), .. })
        | AnyCommand::MakeMontage(MakeMontage { duration: Some(seconds), .. }) => step.succeeds_if(
            format!("no longer than {seconds} s"),
            "/duration",
            Test::AtMost(seconds + LENGTH_TOLERANCE),
        ),
        AnyCommand::AnalyzeVideo(_) => step.succeeds_if("the footage is measured", "/duration", Test::Above(0.0)),
        AnyCommand::GenerateSubtitles(_) => {
            step.succeeds_if("every word heard is in a cue", "/is_complete", Test::Equals(true.into()))
        }
        AnyCommand::RecommendBgm(_) => step.succeeds_if("a track is found", "/tracks", Test::NotEmpty),
        AnyCommand::AddAudio(_) => step.succeeds_if("the music is on the timeline", "/music", Test::NotEmpty),
        AnyCommand::ExportTranscript(_) | AnyCommand::DescribeVideo(_) => {
            step.succeeds_if("it is read to its end", "", Test::Succeeds)
        }
        AnyCommand::ExportVideo(_) => {
            step.succeeds_if("its files pass their checks and are written", "/files", Test::NotEmpty)
        }
        _ => step.succeeds_if("the timeline holds footage", "/duration", Test::Above(0.0)),
    }
}
