//! The tools that an admin has registered, and each user's agent with them.

use std::sync::Arc;

use clipwright_harness::{Agent, Tool};
use clipwright_tools::{AllowList, HttpParams, HttpTool, SecretHeader};
use serde_json::json;

use crate::Service;
use crate::problem::{Problem, Result};
use crate::users::{Account, OWNER};

const MOST_TOOLS: usize = 128;

/// An agent, and what it was built for.
pub(crate) struct CachedAgent {
    agent: Agent,
    tools: Arc<[HttpParams]>,
    is_among_users: bool,
}

impl Service {
    /// A run keeps the tools that it began with.
    pub(crate) async fn agent_of(&self, account: &Account) -> Result<Agent> {
        let mut built = account.agent.lock().await;
        let (tools, is_among_users) = (self.registered.borrow().clone(), self.users.are_several());
        if let Some(built) = &*built
            && Arc::ptr_eq(&built.tools, &tools)
            && built.is_among_users == is_among_users
        {
            return Ok(built.agent.clone());
        }
        let agent = self.build_agent(account, &tools).await?;
        *built = Some(CachedAgent { agent: agent.clone(), tools, is_among_users });
        Ok(agent)
    }

    pub(crate) async fn register(&self, tool: HttpParams) -> Result<()> {
        let safety = &tool.safety;
        let paths = [&safety.read, &safety.write, &safety.read_arguments, &safety.write_arguments];
        if tool.cassette.is_some() || tool.allow.is_some() || paths.iter().any(|paths| !paths.is_empty()) {
            return Err(Problem::bad_input(
                "`cassette`, `allow` and paths in `safety` can be set only in the agent file",
            ));
        }
        let spec = HttpTool::new(tool.clone()).map_err(Problem::bad_input)?.spec();
        spec.check_schema()?;
        if let Some(variable) = self.withheld_secrets(&tool).next() {
            return Err(Problem::forbidden(format!(
                "tools may not read {variable}; the operator lists it with --tool-secret"
            )));
        }
        let url = tool.url.parse().map_err(Problem::bad_input)?;
        let allowed =
            AllowList::parse(&self.settings.tool_hosts).map_err(Problem::internal)?.check_resolved(&url).await;
        allowed.map_err(|why| Problem::forbidden(format!("{why}; the operator lists hosts with --tool-host")))?;

        let _registering = self.registering.lock().await;
        let (owner, mut tools) = (self.users.named(OWNER)?, self.registered.borrow().to_vec());
        let taken = || Problem::conflict(format!("there is already a tool named {}", tool.name));
        if self.agent_of(&owner).await?.tools.spec(&tool.name).is_ok() {
            return Err(taken());
        }
        if tools.len() >= MOST_TOOLS {
            return Err(Problem::conflict(format!("{MOST_TOOLS} tools are registered; remove one first")));
        }
        tools.push(tool.clone());
        self.build_agent(&owner, &tools).await?;
        let is_added = self.ledger.add_tool(&tool).await?;
        self.read_tools().await?;
        is_added.then_some(()).ok_or_else(taken)
    }

    pub(crate) async fn unregister(&self, name: &str) -> Result<()> {
        let _registering = self.registering.lock().await;
        let (owner, mut tools) = (self.users.named(OWNER)?, self.registered.borrow().to_vec());
        if tools.extract_if(.., |tool| tool.name == name).count() == 0 {
            return Err(match self.agent_of(&owner).await?.tools.spec(name) {
                Ok(_) => Problem::conflict(format!("{name} is the agent's own tool; remove it from the agent file")),
                Err(_) => Problem::not_found(format!("there is no tool named {name:?}")),
            });
        }
        self.build_agent(&owner, &tools).await?;
        self.ledger.remove_tool(name).await?;
        self.read_tools().await
    }

    pub(crate) async fn load_tools(&self) -> Result<()> {
        let _registering = self.registering.lock().await;
        self.read_tools().await
    }

    /// A list that has not changed stays, and so do the agents that were built with it.
    async fn read_tools(&self) -> Result<()> {
        let tools = self.ledger.tools().await?;
        if json!(tools) != json!(**self.registered.borrow()) {
            self.registered.send_replace(tools.into());
        }
        Ok(())
    }

    /// Today's lists hold, whatever they were when a tool was registered.
    async fn build_agent(&self, account: &Account, tools: &[HttpParams]) -> Result<Agent> {
        let confine = |tool: &HttpParams| {
            let mut confined = HttpParams { allow: Some(self.settings.tool_hosts.clone()), ..tool.clone() };
            confined.secret_headers.retain(|_, secret| self.may_read(secret));
            confined
        };
        let (host, home, tools) =
            (Arc::clone(&self.host), account.home.clone(), Vec::from_iter(tools.iter().map(confine)));
        let is_among_users = self.users.are_several();
        let build =
            move || if is_among_users { host.agent_among_users(&home, &tools) } else { host.agent(&home, &tools) };
        let agent = tokio::task::spawn_blocking(build).await??;
        Ok(Agent { store: account.store.clone(), ..agent })
    }

    fn withheld_secrets<'a>(&self, tool: &'a HttpParams) -> impl Iterator<Item = &'a str> {
        tool.secret_headers.values().filter(|secret| !self.may_read(secret)).map(SecretHeader::variable)
    }

    fn may_read(&self, secret: &SecretHeader) -> bool {
        self.settings.tool_secrets.iter().any(|listed| listed == secret.variable())
    }
}
