//! The policies, the plans that they carry out, and the tools that work as they do.

mod composite;
mod executor;
mod flaw;
mod loops;
mod on_demand;
mod plan;
mod plan_execute;
mod react;
mod recap;
mod references;
mod round;
mod router;
mod sub_agent;
mod team;
mod workflow;

pub use composite::{Composite, CompositeParams, CompositeStep};
pub use executor::{Effort, Execution, Results, StepFailure, execute};
pub use flaw::Flaw;
pub use plan::{Criterion, Plan, Step, Test, output_of};
pub use plan_execute::{OnFailure, PlanExecute};
pub use react::React;
pub(crate) use round::OWN_TOOLS;
pub use router::{Route, Router, Template};
pub use sub_agent::{SubAgent, SubAgentParams};
pub use team::{Team, TeamParams, TeamRole};
pub(crate) use workflow::BRIEF;
pub use workflow::{Filled, Templates, Workflow};
