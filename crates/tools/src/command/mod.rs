//! A tool that runs a program.

mod failure;
mod launch;
mod params;
mod process;
pub(crate) mod program;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::{Effect, Tool, ToolContext, ToolError, ToolResult, ToolSpec, async_trait};
use serde_json::Value;

use crate::safety::Domains;
use crate::{declaration, off_thread, output};
pub(crate) use failure::REACH_OF_CONFINED;
use launch::Launch;
pub(crate) use launch::TempHome;
#[cfg(unix)]
pub(crate) use launch::private_folder;
pub use params::CommandParams;

/// Runs a program with its arguments as JSON on standard input. Standard output is the result.
#[derive(Debug)]
pub struct CommandTool(Arc<Definition>);

#[derive(Debug)]
struct Definition {
    params: CommandParams,
    base: PathBuf,
    domains: Domains,
}

impl CommandTool {
    /// The program starts in `base`, and so do relative paths in `params`.
    pub fn new(params: CommandParams, base: &Path) -> Result<Self, String> {
        let name = params.name.clone();
        Self::build(params, base).map_err(|why| format!("the tool {name:?}: {why}"))
    }

    fn build(params: CommandParams, base: &Path) -> Result<Self, String> {
        params.check()?;
        let tool = Self(Arc::new(Definition {
            // The parent of a bare file name is the empty path.
            base: if base.as_os_str().is_empty() { Path::new(".") } else { base }.to_owned(),
            domains: params.safety.parsed_domains()?,
            params,
        }));
        declaration::check(&tool.spec(), tool.0.params.timeout)?;
        Ok(tool)
    }

    async fn attempt(&self, args: Value, context: ToolContext) -> Result<ToolResult, ToolError> {
        let definition = Arc::clone(&self.0);
        let Launch { command, tree, input, secrets, home: _home } =
            off_thread(move || Launch::prepare(&definition, &args, &context)).await?;
        let finished = process::run(command, tree, &input).await?;
        if !finished.status.success() {
            let stderr = if finished.errors.trim_ascii().is_empty() { &finished.output } else { &finished.errors };
            return Err(failure::explain(&self.0.params, finished.status, &output::ending(stderr, &secrets)));
        }
        let data = output::data(&finished.output, &secrets);
        Ok(ToolResult { content: "exit status 0".to_owned(), data, ..ToolResult::default() })
    }
}

#[async_trait]
impl Tool for CommandTool {
    fn spec(&self) -> ToolSpec {
        let CommandParams { name, description, parameters, .. } = &self.0.params;
        ToolSpec { name: name.clone(), description: description.clone(), parameters: parameters.clone() }
    }

    fn effect(&self, _args: &Value) -> Effect {
        self.0.params.effect
    }

    fn timeout(&self) -> Option<Duration> {
        Some(self.0.params.timeout.0)
    }

    async fn call(&self, args: Value, context: ToolContext) -> ToolResult {
        self.attempt(args, context).await.unwrap_or_else(ToolResult::from)
    }
}
