//! The video trade: the one crate that knows both the harness and the media.
//!
//! [`Job`] makes a request, [`Editing`] turns it into a brief and a plan, and [`tools`] carry the plan out.

mod advice;
mod brief;
mod given;
mod job;
mod order;
mod output;
mod overview;
mod plan;
mod preferences;
mod receipt;
mod reply;
mod request;
mod standing;
mod text;
mod tools;
mod translate;
pub mod wishes;
mod wording;

use clipwright_harness::policy::{Earlier, Filled, Plan, Results, Step, Templates};
use clipwright_harness::{Gate, Outcome, Request, ToolError, Turn, async_trait};

pub use advice::{ExportReminder, WeightedRange, system_prompt};
pub use brief::{Brief, Language, Range};
pub use clipwright_timeline::subtitles::read_cues;
pub use given::Given;
pub use job::{Job, Within};
pub use order::Order;
pub use overview::{Overview, thumbnail};
pub use preferences::{Heeded, How};
pub use standing::{Choice, LastCut, Tempo};
pub use tools::{is_hand_edit, tools};

/// The templates of the `workflow` policy for video.
#[derive(Debug, Clone, Copy, Default)]
pub struct Editing;

#[async_trait]
impl Templates for Editing {
    type Brief = Order;

    fn brief(&self, request: &Request, answers: &[String], earlier: Earlier<Order>) -> Result<Order, String> {
        Order::read(request, answers, earlier)
    }

    async fn fill(&self, earlier: Earlier<Order>, gate: &Gate) -> Filled<Order> {
        advice::fill_order(earlier, gate).await
    }

    async fn refine(&self, order: Order, gate: &Gate) -> Order {
        advice::rank_moments(order, gate).await
    }

    fn plan(&self, order: &Order) -> Result<Plan, String> {
        plan::for_order(order)
    }

    async fn think(
        &self,
        order: &Order,
        _: &Step,
        results: &Results,
        gate: &Gate,
    ) -> Result<serde_json::Value, Outcome> {
        advice::translations(order, results, gate).await
    }

    fn carried_out(order: Order, turn: &Turn) -> Order {
        Order { last_cut: LastCut::of(turn), ..order }
    }

    fn reply(&self, order: &Order, results: &Results, model_fault: Option<&str>) -> Result<String, ToolError> {
        reply::write(order, results, model_fault).map_err(ToolError::failed)
    }
}
