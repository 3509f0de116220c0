//! Which agent runs: flags over variables, over the agent file, over the defaults.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use clipwright::{Agent, Config, Error, Period, Plugin, Result, SessionId, video};
use serde::{Deserialize, Serialize};

use super::App;
use super::cassette_choice::CassetteChoice;

/// Where the choices stand in a logged config.
const KEY: &str = "command_line";

/// A session remembers these, so a later turn or a resume names only what it changes.
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "The agent")]
pub struct Choices {
    /// An agent file [default: the video agent]
    #[arg(long, env = "CLIPWRIGHT_CONFIG", value_name = "FILE")]
    #[serde(skip)]
    config: Option<PathBuf>,
    /// PROVIDER:NAME, a compatible URL as URL#NAME, or none. Only then does anything leave this machine.
    #[arg(long, env = "CLIPWRIGHT_MODEL", value_name = "PROVIDER:NAME")]
    model: Option<String>,
    /// The policy that carries out requests.
    #[arg(long, value_enum, env = "CLIPWRIGHT_AGENT")]
    agent: Option<AgentKind>,
    /// Plan mode: look, propose a plan, and act only once it is approved.
    #[arg(long = "plan")]
    pub plan_first: bool,
    /// The most tokens that a turn may spend.
    #[arg(long, env = "CLIPWRIGHT_MAX_TOKENS", value_name = "N")]
    max_tokens: Option<u64>,
    /// The most tool calls that a turn may make.
    #[arg(long, env = "CLIPWRIGHT_MAX_TOOL_CALLS", value_name = "N")]
    max_tool_calls: Option<u64>,
    /// The most replies that a model may give on the way to an answer.
    #[arg(long, env = "CLIPWRIGHT_MAX_ROUNDS", value_name = "N")]
    max_rounds: Option<u32>,
    /// The most that a turn may cost, at the models' configured prices.
    #[arg(long, env = "CLIPWRIGHT_MAX_COST", value_name = "AMOUNT")]
    max_cost: Option<f64>,
    /// The longest that a turn may take, such as 30m.
    #[arg(long, env = "CLIPWRIGHT_TIMEOUT", value_name = "TIME")]
    timeout: Option<Period>,
    /// A Whisper size (tiny, base, small, medium, ...) or a folder with a model's files [default: base to choose
    /// moments, small for subtitles]
    #[arg(long, env = "CLIPWRIGHT_WHISPER_MODEL", value_name = "SIZE|DIR")]
    pub whisper_model: Option<String>,
    /// What encodes the picture: x264, nvenc, qsv, vaapi, amf or videotoolbox [default: x264]
    #[arg(long, env = "CLIPWRIGHT_ENCODER", value_name = "NAME")]
    #[serde(skip_serializing_if = "Option::is_none")]
    encoder: Option<video::Encoder>,
    #[arg(skip)]
    cassette: CassetteChoice,
    /// Plan mode holds for one turn, so only a resume remembers it.
    #[arg(skip)]
    #[serde(skip)]
    resumes: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
enum AgentKind {
    /// The router with a model, and workflow without.
    Auto,
    /// A brief and a template.
    Workflow,
    /// The model calls tools until it answers.
    React,
    /// The model plans, and each step is checked.
    PlanExecute,
    /// A lead shares the work out among members, and adopts what they made.
    Team,
}

impl App {
    /// The agent for a turn of this session. Its file is read again if it is still there.
    pub(super) async fn agent(&self, choices: &Choices, session: Option<&SessionId>) -> Result<Agent> {
        let (store, mut logged) = (self.catalogue.store(), None);
        if let Some(session) = session
            && let Ok(history) = store.history(session).await
        {
            let masks = store.masks_of(&history).await?;
            logged = history.config().map(|config| masks.config(config));
        }
        self.agent_after(choices, logged.as_ref())
    }

    /// The agent for a session that has this logged config.
    pub(super) fn agent_after(&self, choices: &Choices, logged: Option<&serde_json::Value>) -> Result<Agent> {
        let (config, choices) = self.config_after(choices, logged)?;
        let mut agent = self.catalogue.build(&config)?;
        std::sync::Arc::make_mut(&mut agent.config)[KEY] = serde_json::json!(choices);
        Ok(agent)
    }

    pub(super) fn config_of(&self, choices: &Choices) -> Result<Config> {
        Ok(self.config_after(choices, None)?.0)
    }

    /// The config, with the choices that the session is to remember.
    fn config_after(&self, choices: &Choices, logged: Option<&serde_json::Value>) -> Result<(Config, Choices)> {
        let earlier = logged.map(Config::deserialize).transpose().map_err(|_| {
            Error::BadInput("the session was run by a program that built its own agent; go on with it there".to_owned())
        })?;
        let remembered = logged.and_then(|config| Choices::deserialize(&config[KEY]).ok()).unwrap_or_default();
        let mut choices = choices.clone().over(remembered);
        // The session may be resumed from another folder.
        let in_folder = |model: String| {
            Some(self.folder.join(&model)).filter(|path| path.is_dir()).map_or(model, |path| path.display().to_string())
        };
        choices.whisper_model = choices.whisper_model.filter(|model| !model.is_empty()).map(in_folder);
        choices.cassette = choices.cassette.updated(&self.folder)?;
        let before = earlier.as_ref().map(|earlier| earlier.agent.clone());

        let mut config = match (choices.config.as_ref().filter(|file| !file.as_os_str().is_empty()), earlier) {
            (Some(file), _) => Config::read(file)?,
            (None, Some(earlier)) => match &earlier.file {
                Some(file) if file.exists() => Config::read(file)?,
                None if logged.is_some_and(|config| config.get(KEY).is_some()) => Config::video(),
                _ => earlier,
            },
            (None, None) => Config::video(),
        };
        choices.apply(&mut config)?;
        // The session's address may have come from a flag, and so be in no file.
        if let Some(before) = before.filter(|_| choices.model.is_some()) {
            config.keep_address_of(&before);
        }
        Ok((config, choices))
    }
}

impl Choices {
    /// Choices for a resume, with nothing taken from the environment.
    pub(super) fn naming(config: Option<PathBuf>, model: Option<String>) -> Self {
        Self { config, model, resumes: true, ..Self::default() }
    }

    pub(super) fn resuming(&self) -> Self {
        Self { resumes: true, ..self.clone() }
    }

    /// These choices with the policy of this name, or else the agent file.
    pub(super) fn with_agent(&self, named: &str) -> Result<Self> {
        match AgentKind::from_str(&named.replace('-', "_"), true) {
            Ok(agent) => Ok(Self { agent: Some(agent), ..self.clone() }),
            Err(_) if PathBuf::from(named).is_file() => Ok(Self { config: Some(named.into()), ..self.clone() }),
            Err(_) => Err(Error::BadInput(format!("--agent {named} is neither a policy nor a file; see --help"))),
        }
    }

    fn over(self, earlier: Self) -> Self {
        Self {
            agent: self.agent.or(earlier.agent),
            max_tokens: self.max_tokens.or(earlier.max_tokens),
            max_tool_calls: self.max_tool_calls.or(earlier.max_tool_calls),
            max_rounds: self.max_rounds.or(earlier.max_rounds),
            max_cost: self.max_cost.or(earlier.max_cost),
            timeout: self.timeout.or(earlier.timeout),
            whisper_model: self.whisper_model.or(earlier.whisper_model),
            encoder: self.encoder.or(earlier.encoder),
            model: self.model.filter(|model| !model.is_empty()).or(earlier.model),
            plan_first: self.plan_first || self.resumes && earlier.plan_first,
            cassette: earlier.cassette,
            resumes: self.resumes,
            config: self.config,
        }
    }

    fn apply(&self, config: &mut Config) -> Result<()> {
        self.model.as_deref().map(|model| config.set_model(model)).transpose()?;
        self.cassette.apply(config);
        let agent = &mut config.agent;
        let has_model = agent.model.is_some() || !agent.models.is_empty();
        let provider = match self.agent {
            None => {
                agent.policy.as_ref().map_or(if has_model { "router" } else { "workflow" }, |policy| &policy.provider)
            }
            Some(AgentKind::Auto) if has_model => "router",
            Some(AgentKind::Auto | AgentKind::Workflow) => "workflow",
            Some(AgentKind::React) => "react_loop",
            Some(AgentKind::PlanExecute) => "plan_execute",
            Some(AgentKind::Team) => "team",
        };
        let mut policy = agent
            .policy
            .clone()
            .filter(|policy| policy.provider == provider)
            .unwrap_or_else(|| Plugin::named(provider));
        match (self.max_rounds, policy.provider.as_str()) {
            (Some(rounds), "react_loop" | "plan_execute" | "team") => policy.set("max_rounds", rounds),
            (Some(rounds), "router") => {
                for inner in ["react_loop", "plan_execute"] {
                    let params = policy.params.get_or_insert_default().entry(inner).or_insert(serde_json::json!({}));
                    params.as_object_mut().map(|params| params.insert("max_rounds".to_owned(), rounds.into()));
                }
            }
            _ => {}
        }
        if self.plan_first && policy.provider == "workflow" {
            return Err(Error::BadInput(
                "plan mode needs a model; without one, `clipwright plan` shows the plan".to_owned(),
            ));
        } else if self.plan_first {
            policy.set("plan_first", true);
        }
        agent.policy = Some(policy);

        let limits = &mut agent.limits;
        limits.max_tokens = self.max_tokens.unwrap_or(limits.max_tokens);
        limits.max_tool_calls = self.max_tool_calls.unwrap_or(limits.max_tool_calls);
        limits.max_cost = self.max_cost.or(limits.max_cost);
        limits.timeout = self.timeout.unwrap_or(limits.timeout);
        if let Some(tools) = agent.tools.iter_mut().find(|tools| tools.provider == video::PROVIDER) {
            self.whisper_model.clone().into_iter().for_each(|model| tools.set("whisper_model", model));
            self.encoder.into_iter().for_each(|encoder| tools.set("encoder", serde_json::json!(encoder)));
        }
        Ok(())
    }
}
