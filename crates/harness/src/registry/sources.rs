//! The tools that a registry has from its sources.

use std::sync::{Arc, OnceLock};

use futures_util::future::join_all;

use super::{Entry, Registry};
use crate::listings::Listings;
use crate::masking::Reader;
use crate::{Error, ErrorKind, Masks, Payload, Result, ToolError, ToolSource, ToolSpec};

#[derive(Clone)]
pub(super) struct Source {
    source: Arc<dyn ToolSource>,
    fault: Option<String>,
    /// The source's tools whose names were taken.
    left_out: Vec<String>,
}

impl Registry {
    /// Adds a source. Its tools are present during a turn, and in [`Self::listed`].
    pub fn add_source(&mut self, source: impl ToolSource + 'static) -> Result<()> {
        self.insert_source(Source { source: Arc::new(source), fault: None, left_out: Vec::new() })
    }

    /// The registry with the tools that its sources have now. Nothing is logged, so this is only for showing them.
    pub async fn listed(&self) -> Self {
        let ask = async |source: &Arc<dyn ToolSource>| Payload::ToolsListed {
            source: source.name().to_owned(),
            tools: source.list().await,
        };
        let (mut listings, mut asked) = (Listings::default(), Vec::new());
        for source in self.sources() {
            asked.push(ask(source));
        }
        join_all(asked).await.iter().for_each(|listed| listings.follow(listed));
        self.with(&listings, None)
    }

    /// Whether it has this tool, or a source may yet bring it.
    pub fn may_have(&self, name: &str) -> bool {
        self.entry(name).is_ok() || self.sources().any(|source| source.may_offer(name))
    }

    /// A line for each source that gave no list, and for each tool that had to be left out.
    pub fn shortfalls(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for Source { source, fault, left_out } in &self.sources {
            let name = source.name();
            lines.extend(fault.iter().map(|why| format!("the tools of {name} cannot be reached: {why}")));
            lines
                .extend(left_out.iter().map(|tool| format!("{tool} of {name} is left out: another tool has its name")));
        }
        lines
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &Arc<dyn ToolSource>> {
        self.sources.iter().map(|known| &known.source)
    }

    /// The names of the sources that gave no list when last asked.
    pub(crate) fn unreachable(&self) -> Vec<&str> {
        self.sources.iter().filter(|known| known.fault.is_some()).map(|known| known.source.name()).collect()
    }

    /// A listed tool never takes the place of another. With `masks` it is made from its real values, and still described
    /// as the log has it.
    pub(crate) fn with(&self, listings: &Listings, masks: Option<&Masks>) -> Self {
        let mut all = self.clone();
        for (index, source) in self.sources().enumerate() {
            let Some(listing) = listings.0.get(source.name()) else { continue };
            all.sources[index].fault.clone_from(&listing.fault);
            for listed in &listing.tools {
                let real = masks.map_or_else(|| listed.clone(), |masks| masks.reveal(Reader::Tool, listed.clone()));
                let Some(tool) = source.tool(&real) else { continue };
                let name = tool.spec().name;
                let spec = ToolSpec { name: name.clone(), ..listed.spec.clone() };
                let entry = Entry { spec, tool, validator: OnceLock::new(), breaker: Arc::default() };
                if all.insert(Arc::new(entry)).is_err() {
                    all.sources[index].left_out.push(name);
                }
            }
        }
        all
    }

    pub(super) fn insert_source(&mut self, added: Source) -> Result<()> {
        let name = added.source.name();
        if self.sources().any(|source| source.name() == name) {
            return Err(Error::BadInput(format!("two sources of tools are named {name}; give each its own `name`")));
        }
        self.sources.push(added);
        Ok(())
    }

    /// Why a tool is missing, if a source that might have it gave no list.
    pub(super) fn source_error(&self, tool: &str) -> Option<ToolError> {
        let mut likely = self.sources.iter().filter(|known| known.source.may_offer(tool));
        let (name, why) = likely.find_map(|known| Some((known.source.name(), known.fault.as_ref()?)))?;
        let message = format!("there is no tool named {tool}, and the tools of {name} cannot be reached: {why}");
        Some(ToolError::new(ErrorKind::Unavailable, message))
    }
}
