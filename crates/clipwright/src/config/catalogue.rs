//! Builds an agent from its config, finding each plugin by name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clipwright_harness::policy::Template;
use clipwright_harness::store::Store;
use clipwright_harness::{Agent, Hook, LongTermMemory, Masking, Memory, Model, Policy, Registry, Result, Role, Tool};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::caches::CacheTrimmer;
use super::fault::{Fault, parse};
use super::recorded::{key_variables, sampling_of};
use super::{AgentConfig, Config, Plugin};

/// The plugins that an agent file can name. Add your own with [`PluginRegistry::add`].
#[derive(Clone)]
pub struct Catalogue {
    /// Holds sessions and caches. Absolute.
    pub home: PathBuf,
    /// The program that Whisper runs in: `clipwright` itself, or any that calls `video::serve_worker` when its one
    /// argument is `speech-worker`. By default the `clipwright` on `PATH`.
    pub speech_worker: Option<PathBuf>,
    /// The most that each cache keeps once a turn has ended: that of analyses, and that of model responses.
    pub cache_limit_bytes: u64,
    /// The agent is one of a service that has users besides its owner.
    pub has_several_users: bool,
    /// Holds memory and knowledge in place of the home.
    #[cfg(feature = "cluster")]
    pub database: Option<clipwright_cluster::Database>,
    pub policies: PluginRegistry<Arc<dyn Policy>>,
    pub models: PluginRegistry<Arc<dyn Model>>,
    pub memories: PluginRegistry<Arc<dyn Memory>>,
    pub tools: PluginRegistry<Toolset>,
    pub hooks: PluginRegistry<Arc<dyn Hook>>,
    /// The home of the service, if this is one of its users' catalogues. Users share its models and their cache.
    pub(super) shared_home: Option<PathBuf>,
}

/// The plugins of one kind.
pub struct PluginRegistry<T>(pub(super) BTreeMap<String, Arc<Entry<T>>>);

pub(super) struct Entry<T> {
    pub(super) schema: fn(&mut SchemaGenerator) -> Schema,
    build: Builder<T>,
}

/// Gives the plugin, and its parameters with the defaults filled in.
type Builder<T> = Box<dyn Fn(&Value, &BuildContext<'_>) -> Result<(T, Value), Fault> + Send + Sync>;

/// What a plugin may know as it is built.
pub struct BuildContext<'a> {
    pub catalogue: &'a Catalogue,
    /// The whole agent, as it was written.
    pub config: &'a Config,
    /// The agent file's folder.
    pub folder: &'a Path,
    /// The agent's tools. They are built first and in order, so a tool sees those listed before it.
    pub toolset: &'a Toolset,
    pub has_model: bool,
}

/// What a tool provider brings.
#[derive(Default)]
pub struct Toolset {
    pub tools: Registry,
    pub hooks: Vec<Arc<dyn Hook>>,
    pub long_term: Option<Arc<dyn LongTermMemory>>,
    /// The `workflow` policy that these tools bring, and the same object as the router's template.
    pub workflow: Option<(Arc<dyn Policy>, Arc<dyn Template>)>,
}

impl Toolset {
    pub fn of(tool: impl Tool + 'static) -> Result<Self, String> {
        let mut tools = Registry::default();
        tools.add(tool).map_err(|error| error.to_string())?;
        Ok(Self { tools, ..Self::default() })
    }
}

impl<T> Default for PluginRegistry<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Clone for PluginRegistry<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PluginRegistry<T> {
    /// `P` is the plugin's `params`. They are logged, so they must hold no secret. Replays build plugins too, so
    /// `build` should touch nothing outside.
    pub fn add<P: Serialize + DeserializeOwned + JsonSchema>(
        &mut self,
        provider: &str,
        build: impl Fn(P, &BuildContext<'_>) -> Result<T, String> + Send + Sync + 'static,
    ) {
        self.add_nesting(provider, move |params, context| build(params, context).map_err(Fault::new));
    }

    /// Like [`Self::add`], for a plugin whose parameters hold other plugins, and whose faults lie deeper.
    pub(super) fn add_nesting<P: Serialize + DeserializeOwned + JsonSchema>(
        &mut self,
        provider: &str,
        build: impl Fn(P, &BuildContext<'_>) -> Result<T, Fault> + Send + Sync + 'static,
    ) {
        let build = Box::new(move |params: &Value, context: &BuildContext<'_>| {
            let params: P = parse(params)?;
            let resolved = serde_json::to_value(&params).map_err(Fault::new)?;
            Ok((build(params, context)?, resolved))
        });
        self.0.insert(provider.to_owned(), Arc::new(Entry { schema: SchemaGenerator::subschema_for::<P>, build }));
    }

    /// Builds the plugin, and fills in its default parameters.
    pub(super) fn build(&self, plugin: &mut Plugin, context: &BuildContext<'_>) -> Result<T, Fault> {
        let unknown = || {
            Fault::under(["provider"])(Fault::unknown("provider", &plugin.provider, self.0.keys().map(String::as_str)))
        };
        let entry = self.0.get(&plugin.provider).ok_or_else(unknown)?;
        let given = plugin.params.clone().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let (built, resolved) = (entry.build)(&given.collect(), context).map_err(Fault::under(["params"]))?;
        plugin.params = resolved.as_object().cloned();
        Ok(built)
    }
}

impl Catalogue {
    /// The agent's `config` is the resolved one, which [`Self::rebuild`] takes.
    pub fn build(&self, config: &Config) -> Result<Agent> {
        let mut resolved = config.clone();
        let folder = config.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let agent = self
            .assemble(&mut resolved.agent, config, folder)
            .map_err(|fault| config.explain(Fault::under(["agent"])(fault)))?;
        Ok(Agent { config: json!(resolved).into(), ..agent })
    }

    /// Builds the agent that a session's log describes.
    pub fn rebuild(&self, logged: &Value) -> Result<Agent> {
        let config = parse(logged).map_err(|fault| Config::default().explain(fault))?;
        Ok(Agent { config: logged.clone().into(), ..self.build(&config)? })
    }

    /// The same plugins for one user of a service, whose data lies in `home`.
    pub fn of_user(&self, home: &Path) -> Self {
        Self { home: home.to_owned(), shared_home: Some(self.shared_home().to_owned()), ..self.clone() }
    }

    pub(crate) fn shared_home(&self) -> &Path {
        self.shared_home.as_ref().unwrap_or(&self.home)
    }

    pub fn store(&self) -> Store {
        Store::on_disk(&self.home)
    }

    fn assemble(&self, config: &mut AgentConfig, written: &Config, folder: &Path) -> Result<Agent, Fault> {
        let has_model = config.model.is_some() || config.models.contains_key(&Role::Act);
        let mut toolset = Toolset::default();
        for (index, plugin) in config.tools.iter_mut().enumerate() {
            let index = index.to_string();
            let here = Fault::under(["tools", &index]);
            let more = self
                .tools
                .build(plugin, &BuildContext { catalogue: self, config: written, folder, toolset: &toolset, has_model })
                .map_err(&here)?;
            toolset.tools.extend(more.tools).map_err(|error| here(Fault::new(error)))?;
            toolset.hooks.extend(more.hooks);
            toolset.workflow = toolset.workflow.or(more.workflow);
            toolset.long_term = toolset.long_term.or(more.long_term);
        }
        let context = BuildContext { catalogue: self, config: written, folder, toolset: &toolset, has_model };
        let mut models = BTreeMap::new();
        if let Some(plugin) = &mut config.model {
            let model = self.models.build(plugin, &context).map_err(Fault::under(["model"]))?;
            models.extend([Role::Plan, Role::Act, Role::Summarise, Role::Judge].map(|role| (role, Arc::clone(&model))));
        }
        for (role, plugin) in &mut config.models {
            let name = json!(role);
            models.insert(
                *role,
                self.models
                    .build(plugin, &context)
                    .map_err(Fault::under(["models", name.as_str().unwrap_or_default()]))?,
            );
        }
        let policy = config.policy.get_or_insert_with(|| Plugin::named(if has_model { "router" } else { "workflow" }));
        let policy = self.policies.build(policy, &context).map_err(Fault::under(["policy"]))?;
        let memory = config.memory.get_or_insert_with(|| Plugin::named("summary_compress"));
        let memory = self.memories.build(memory, &context).map_err(Fault::under(["memory"]))?;
        let mut hooks = toolset.hooks.clone();
        for (index, plugin) in config.hooks.iter_mut().enumerate() {
            hooks.push(self.hooks.build(plugin, &context).map_err(Fault::under(["hooks", &index.to_string()]))?);
        }
        hooks.push(Arc::new(CacheTrimmer::of(self)));
        check_together(config, &toolset.tools)?;
        let plugin_of = |role| config.models.get(role).or(config.model.as_ref());
        let sampling = models.keys().filter_map(|role| Some((*role, sampling_of(plugin_of(role)?)))).collect();
        let masking = Masking::new(&config.masking, key_variables(&json!(config)))
            .map_err(|why| Fault::under(["masking", "patterns"])(Fault::new(why)))?;
        let (system_prompt, limits, permissions) =
            (config.system_prompt.clone(), config.limits, config.permissions.clone());
        Ok(Agent {
            system_prompt,
            hooks,
            models,
            sampling,
            memory,
            long_term: toolset.long_term,
            masking,
            limits,
            permissions,
            ..Agent::new(policy, toolset.tools, self.store())
        })
    }
}

/// A rule for a tool that does not exist, or a cost limit with nothing to count, would guard nothing.
fn check_together(config: &AgentConfig, tools: &Registry) -> Result<(), Fault> {
    if let Some(name) = config.permissions.tools.keys().find(|name| !tools.may_have(name)) {
        return Err(Fault::under(["permissions", "tools", name])(Fault::unknown(
            "tool",
            name,
            tools.specs().map(|spec| spec.name.as_str()),
        )));
    }
    let lacks_prices = |model: &Plugin| {
        let chain = std::iter::successors(Some(json!(model)), |model| {
            Some(model["params"]["fallback"].clone()).filter(Value::is_object)
        });
        chain.into_iter().any(|model| model["params"]["prices"].is_null())
    };
    if config.limits.max_cost.is_some() && config.model.iter().chain(config.models.values()).any(lacks_prices) {
        return Err(Fault::under(["limits", "max_cost"])(Fault::new(
            "a cost limit needs `prices` in the params of every model",
        )));
    }
    if config.limits.max_parallel_reads == 0 {
        return Err(Fault::under(["limits", "max_parallel_reads"])(Fault::new("it must be at least 1")));
    }
    Ok(())
}
