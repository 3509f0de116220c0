//! Composite tools, sub-agents and teams.

use std::sync::Arc;

use clipwright_harness::policy::{Composite, Flaw, SubAgent, Team, TeamParams};
use clipwright_harness::{Policy, Routine};

use super::builtin::NO_MODEL;
use super::fault::Fault;
use super::{BuildContext, Catalogue, Toolset};

pub(super) fn add_to(catalogue: &mut Catalogue) {
    catalogue
        .tools
        .add_nesting("composite", |params, context| toolset(Composite::new(params, &context.toolset.tools)?));
    catalogue.tools.add_nesting("agent", |params, context| {
        check_model(context)?;
        toolset(SubAgent::new(params, &context.toolset.tools)?)
    });
    catalogue.policies.add_nesting("team", team);
}

fn toolset(routine: impl Routine + 'static) -> Result<Toolset, Fault> {
    let mut toolset = Toolset::default();
    toolset.tools.add_routine(routine).map_err(Fault::new)?;
    Ok(toolset)
}

fn team(mut params: TeamParams, context: &BuildContext<'_>) -> Result<Arc<dyn Policy>, Fault> {
    check_model(context)?;
    // Only the video tools bring a workflow.
    if params.roles.is_empty() && context.toolset.workflow.is_some() {
        let video: TeamParams =
            serde_saphyr::from_str(include_str!("../../data/video_team.yaml")).map_err(Fault::new)?;
        params.system_prompt.insert_str(0, &video.system_prompt);
        (params.roles, params.deliver) = (video.roles, params.deliver.or(video.deliver));
    }
    Ok(Arc::new(Team::new(params, &context.toolset.tools)?))
}

fn check_model(context: &BuildContext<'_>) -> Result<(), Fault> {
    if context.has_model { Ok(()) } else { Err(Fault::new(NO_MODEL)) }
}

impl From<Flaw> for Fault {
    fn from(Flaw { path, message }: Flaw) -> Self {
        Self { path, message }
    }
}
