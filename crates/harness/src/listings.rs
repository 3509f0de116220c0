//! What sources of tools last said.

use std::collections::BTreeMap;

use crate::{ListedTool, Payload};

/// Each source's last listing, by the source's name.
#[derive(Debug, Clone, Default)]
pub(crate) struct Listings(pub(crate) BTreeMap<String, Listing>);

#[derive(Debug, Clone, Default)]
pub(crate) struct Listing {
    /// The last listed tools. They outlast a fault, so that a source which comes and goes starts no epoch.
    pub(crate) tools: Vec<ListedTool>,
    /// Why the last attempt gave no list.
    pub(crate) fault: Option<String>,
}

impl Listings {
    pub(crate) fn follow(&mut self, payload: &Payload) {
        let Payload::ToolsListed { source, tools } = payload else { return };
        let listing = self.0.entry(source.clone()).or_default();
        match tools {
            Ok(tools) => *listing = Listing { tools: tools.clone(), fault: None },
            Err(why) => listing.fault = Some(why.clone()),
        }
    }

    pub(crate) fn is_changed(&self, payload: &Payload) -> bool {
        let Payload::ToolsListed { source, tools } = payload else { return false };
        self.0.get(source).is_none_or(|known| match tools {
            Ok(tools) => known.fault.is_some() || known.tools != *tools,
            Err(why) => known.fault.as_ref() != Some(why),
        })
    }
}
