//! The commands that change nothing: `plan`, `config`, `tools` and `doctor`.

use clipwright::policy::Templates;
use clipwright::video::{Editing, Health};
use clipwright::{Error, Result};
use serde_json::{Value, json};

use super::args::{RequestArgs, Turn};
use super::choices::Choices;
use super::turns::{UserInput, cancel_on_signal};
use super::view::TerminalView;
use super::{App, Exit, note, say};

impl App {
    /// The rules' plan is only printed. A model's is a turn in plan mode, which `resume` can approve.
    pub(super) async fn plan(&self, ask: RequestArgs, mut choices: Choices) -> Result<Exit> {
        let (agent, turn, cancel) = (self.agent(&choices, None).await?, Turn::default(), cancel_on_signal());
        let asked = UserInput::Words { text: ask.request, files: ask.files, music: ask.music };
        let Some(request) = self.request(&agent, asked, &turn, &cancel).await? else { return Ok(Exit::Cancelled) };
        if agent.config["agent"]["policy"]["provider"] != "workflow" {
            choices.plan_first = true;
            let report =
                self.runner(&choices, &turn, false, TerminalView::default()).await?.run(request, cancel).await?;
            let exit = self.show(&report);
            return Ok(if report.asks_approval { Exit::Done } else { exit });
        }
        let (request, notices) = match agent.long_term {
            Some(_) => self.catalogue.memory(&self.config_of(&choices)?)?.preview(request),
            None => (Some(request), Vec::new()),
        };
        let Some(request) = request else {
            let output = notices.join("\n");
            say(if self.json {
                json!({"status": "planned", "output": output, "steps": []}).to_string()
            } else {
                output
            });
            return Ok(Exit::Done);
        };
        notices.iter().for_each(note);
        let brief = match Editing.read_alone(&request) {
            Ok(brief) => brief,
            Err(question) => {
                say(if self.json { json!({"status": "waiting", "output": question}).to_string() } else { question });
                return Ok(Exit::Waiting);
            }
        };
        let plan = Editing.plan(&brief).map_err(Error::BadInput)?;
        if self.json {
            say(json!({"status": "planned", "brief": brief, "steps": plan.steps}));
            return Ok(Exit::Done);
        }
        let brief = json!(brief);
        let preferences = brief["preferences"].as_array().into_iter().flatten();
        preferences.for_each(|it| {
            say(format_args!("Preference: {} ({})", it["text"], it["outcome"].as_str().unwrap_or_default()))
        });
        brief["notes"].as_array().into_iter().flatten().filter_map(|it| it.as_str()).for_each(say);
        say("Plan");
        plan.to_string().lines().for_each(|line| say(format_args!("  {line}")));
        Ok(Exit::Done)
    }

    pub(super) async fn config(&self, choices: &Choices) -> Result<Exit> {
        let resolved = json!({"agent": self.agent(choices, None).await?.config["agent"]});
        let yaml = || serde_saphyr::to_string(&resolved).map_err(|error| Error::BadInput(error.to_string()));
        let text = if self.json { resolved.to_string() } else { yaml()? };
        say(text.trim_end());
        Ok(Exit::Done)
    }

    pub(super) async fn tools(&self, choices: &Choices) -> Result<Exit> {
        let tools = self.agent(choices, None).await?.tools.listed().await;
        tools.shortfalls().iter().for_each(|shortfall| note(format_args!("warning: {shortfall}")));
        if self.json {
            say(json!(tools.specs().collect::<Vec<_>>()));
            return Ok(Exit::Done);
        }
        for spec in tools.specs() {
            say(format_args!("{}\n  {}", spec.name, spec.description));
            let required = spec.parameters["required"].as_array().cloned().unwrap_or_default();
            for (name, schema) in spec.parameters["properties"].as_object().into_iter().flatten() {
                let choices =
                    schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>();
                let notes = [
                    required.contains(&json!(name)).then(|| "Required.".to_owned()),
                    (!choices.is_empty()).then(|| format!("One of {}.", choices.join(", "))),
                    schema["description"].as_str().map(|text| text.replace('\n', " ")),
                ];
                say(format_args!("    {name:<14} {}", notes.into_iter().flatten().collect::<Vec<_>>().join(" ")));
            }
        }
        Ok(Exit::Done)
    }

    pub(super) fn doctor(&self, choices: &Choices) -> Result<Exit> {
        let config = self.config_of(choices)?;
        self.catalogue.build(&config)?;
        let findings = self.catalogue.diagnose(&config);
        if self.json {
            say(json!({"home": self.catalogue.home, "findings": findings}));
        } else {
            for finding in &findings {
                let mark = match finding.health {
                    Health::Ok => "ok",
                    Health::Warning => "note",
                    Health::Missing => "MISSING",
                };
                say(format_args!("{mark:<8}{:<19} {}", finding.subject, finding.detail));
            }
            say(format_args!("{:<8}{:<20}{}", "", "home", self.catalogue.home.display()));
        }
        Ok(if findings.iter().any(|finding| finding.health == Health::Missing) { Exit::Failed } else { Exit::Done })
    }
}
