//! What an agent keeps of a conversation that no longer fits its model.

use async_trait::async_trait;

use crate::context::Budget;
use crate::{Gate, Message, Prompt};

/// The part of a conversation that has to go.
#[derive(Debug, Clone, Copy)]
pub struct Older<'a> {
    pub messages: &'a [Message],
    /// The request that the conversation would make next, if there is still room to add to it. A request that extends
    /// it is served from the provider's cache, and logged by what it adds.
    pub next_request: Option<Prompt<'a>>,
}

/// Condenses a conversation's older messages. Like a policy, it does no I/O except through the gate.
#[async_trait]
pub trait Memory: Send + Sync {
    /// How many tokens of the latest messages stay whole.
    fn recent_tokens(&self, budget: Budget) -> u64;

    /// The text that takes the place of the older messages, or why there is none.
    async fn condense(&self, older: Older<'_>, budget: Budget, gate: &Gate) -> Result<String, String>;
}
