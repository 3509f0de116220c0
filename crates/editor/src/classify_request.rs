//! `classify_request`, the tool through which a request is read by meaning, so that a replay needs no weights.

use clipwright_harness::{Effect, Gate, Output, ToolCall, ToolContext, ToolError, TypedTool, async_trait};
use clipwright_memory::Watch;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::context::{job_of, request_model};
use crate::language::language_of;
use crate::request::{Classified, LONGEST_REQUEST, classify};

pub(crate) struct ClassifyRequest;

/// Divides a request into clauses, and names what each most likely asks for.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Arguments {
    #[schemars(length(max = LONGEST_REQUEST))]
    text: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Clauses {
    clauses: Vec<Classified>,
}

#[async_trait]
impl TypedTool for ClassifyRequest {
    const NAME: &'static str = "classify_request";
    const EFFECT: Effect = Effect::Reads;
    const IS_LISTED: bool = false;
    /// The first call downloads the model.
    const TIMEOUT: Option<std::time::Duration> = None;
    type Args = Arguments;
    type Data = Clauses;

    async fn run(&self, Arguments { text }: Arguments, call: ToolContext) -> Result<Output<Clauses>, ToolError> {
        let job = job_of(&call, language_of(call.request()));
        let clauses = tokio::task::spawn_blocking(move || with_model(&text, &job)).await;
        let clauses = clauses.map_err(ToolError::failed)??;
        Ok(Output::new(format!("{} clause(s).", clauses.len()), Clauses { clauses }))
    }
}

pub(crate) fn with_model(text: &str, watch: &dyn Watch) -> Result<Vec<Classified>, ToolError> {
    Ok(classify(text, |sentences| request_model().embed_sentences(sentences, watch))?)
}

/// A text is classified once in a turn, however many questions follow. The error says why it could not be.
pub(crate) async fn through(gate: &Gate, text: &str, was_asked_about: bool) -> Result<Vec<Classified>, String> {
    let call = ToolCall { tool: ClassifyRequest::NAME.to_owned(), args: json!({"text": text}) };
    let made = gate.with_finished(|finished| Some(finished.iter().find(|(_, made, _)| *made == call)?.2.clone()));
    let result = match made {
        Some(result) => result,
        // The user's answer is to the question that the rules alone have asked.
        None if was_asked_about => return Err(String::new()),
        None => gate.call(call).await.value,
    };
    let clauses = Clauses::deserialize(&result.data).map(|it| it.clauses);
    clauses.map_err(|_| result.error.map(|error| error.message).unwrap_or_default())
}
