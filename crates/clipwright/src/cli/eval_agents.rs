//! The agents that `eval` runs, built and asked exactly as `run` does it.

use std::path::Path;
use std::sync::Arc;

use clipwright::{Catalogue, Config, Error, Masks, Model, Result, Role, async_trait};
use clipwright_eval::{Case, Reply, Subject, TurnInput, converse};

use super::App;
use super::args::Turn;
use super::choices::Choices;
use super::turns::UserInput;

struct Candidate<'a> {
    name: String,
    choices: Choices,
    app: &'a App,
    has_model: bool,
    /// The agent's policy cannot do without the model that it lacks.
    is_idle: bool,
}

impl App {
    /// Builds each agent once, so that an error in its config is reported before any case runs.
    pub(super) async fn candidates(&self, named: &[String], choices: &Choices) -> Result<Vec<Box<dyn Subject + '_>>> {
        let mut candidates: Vec<Box<dyn Subject>> = Vec::new();
        let names: Vec<_> = if named.is_empty() { vec![None] } else { named.iter().map(Some).collect() };
        for name in names {
            let choices = name.map_or(Ok(choices.clone()), |name| choices.with_agent(name))?;
            let agent = match self.agent(&choices, None).await {
                Err(Error::BadInput(why)) if name.is_some() && why.contains("needs a model; name one") => None,
                built => Some(built?),
            };
            let policy = agent.as_ref().and_then(|agent| agent.config["agent"]["policy"]["provider"].as_str());
            let name = name.map(String::as_str).or(policy).unwrap_or_default().to_owned();
            if candidates.iter().any(|candidate| candidate.name() == name) {
                return Err(Error::BadInput(format!("--agent {name} is given twice; use --repeats")));
            }
            let has_model = agent.as_ref().is_some_and(|agent| agent.models.contains_key(&Role::Act));
            candidates.push(Box::new(Candidate { name, choices, app: self, has_model, is_idle: agent.is_none() }));
        }
        Ok(candidates)
    }

    pub(super) fn judge(&self, named: &str) -> Result<Arc<dyn Model>> {
        let mut config = Config::video();
        config.set_model(named)?;
        let judge = self.catalogue.build(&config)?.models.remove(&Role::Judge);
        judge.ok_or_else(|| Error::BadInput("--judge takes a model; leave it out for none".to_owned()))
    }

    fn with_home(&self, home: &Path) -> Self {
        let mut catalogue = Catalogue::new(home.to_owned());
        catalogue.speech_worker.clone_from(&self.catalogue.speech_worker);
        catalogue.cache_limit_bytes = self.catalogue.cache_limit_bytes;
        catalogue.use_knowledge_of(&self.catalogue);
        Self { catalogue, folder: self.folder.clone(), json: self.json, telemetry: self.telemetry.clone() }
    }
}

#[async_trait(?Send)]
impl Subject for Candidate<'_> {
    fn name(&self) -> &str {
        &self.name
    }

    fn cannot_take(&self, case: &Case) -> Option<String> {
        (self.is_idle || case.needs_model && !self.has_model).then(|| "needs a model; name one with --model".to_owned())
    }

    async fn take(&self, turn_input: &TurnInput<'_>) -> Result<Reply> {
        let mut app = self.app.with_home(turn_input.home);
        let mut agent = app.agent(&self.choices, None).await?;
        super::observe(&mut agent);
        turn_input.folder.clone_into(&mut app.folder);
        let asked = UserInput::Words {
            text: turn_input.turn.input.clone(),
            files: turn_input.files.clone(),
            music: turn_input.music.clone(),
        };
        let turn =
            Turn { output: turn_input.turn.output.clone(), overwrite: turn_input.turn.overwrite, ..Turn::default() };
        let request = app.request(&agent, asked, &turn, turn_input.cancel).await?;
        converse(&agent, request.ok_or_else(|| Error::BadInput("cancelled".to_owned()))?, turn_input).await
    }

    async fn masks(&self, turn_input: &TurnInput<'_>) -> Result<Masks> {
        let agent = self.app.with_home(turn_input.home).agent(&self.choices, None).await?;
        Ok(agent.masks(turn_input.session).await)
    }
}
