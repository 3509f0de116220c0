//! The memory's part in a turn: before the policy, and after it.

use clipwright_harness::{
    ErrorKind, Failure, Gate, LongTermMemory, MemoryKind, MemoryScope, Outcome, Request, Role, Status, async_trait,
    without_personal_data,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::revision::{MemoryRecord, ReplyLanguage, Revision};
use super::statements::{RequestContext, divide};
use super::{MemoryRequest, PersonalMemory};
use crate::store::Kind;

/// The name under which the turn notes what its reply must add.
const NOTE: &str = "memory";

#[derive(Default, Serialize, Deserialize)]
struct Note {
    voice: ReplyLanguage,
    notices: Vec<String>,
    has_kept: bool,
    is_broken: bool,
    /// The request without its statements, if the policy is given them too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rest: Option<String>,
}

#[async_trait]
impl LongTermMemory for PersonalMemory {
    async fn before(&self, request: Request, gate: &Gate) -> Result<Request, Outcome> {
        let (earlier, has_files) = (gate.earlier_turns(), !request.files.is_empty());
        let context = RequestContext {
            has_work: has_files || earlier.iter().any(|turn| turn.results().next().is_some()),
            has_just_remembered: earlier
                .last()
                .and_then(|turn| turn.noted(NOTE))
                .is_some_and(|it| it["has_kept"] == true),
        };
        let (statements, rest) = divide(&request.text, context, &*self.domain);
        let (voice, has_model) = (ReplyLanguage::of(&request.text), gate.model_info(Role::Act).is_some());
        let about = (has_model || !statements.is_empty()).then(|| request.text.clone());
        let recalled =
            consult::<Vec<MemoryRecord>>(gate, MemoryRequest::Recall { about, with_episodes: has_model }).await;
        let mut fault = recalled.as_ref().err().map(|why| voice.say("unread", why));

        let mut revision = Revision::new(recalled.unwrap_or_default(), &statements, voice, &*self.domain);
        let (add, remove) = (revision.added(), revision.removed.clone());
        // What one caller of an application says must not reach the next one's prompt. With no model there is no prompt,
        // and a preference is only a setting of the template.
        let has_fact = add.iter().any(|added| added.kind != Kind::Preference);
        let is_withheld = request.is_anonymous && (has_model || has_fact);
        let has_kept = !add.is_empty() && !is_withheld;
        if is_withheld && !statements.is_empty() {
            revision.notices = vec![voice.say("anonymous", "")];
        } else if request.dry_run && !statements.is_empty() {
            revision.notices.insert(0, voice.say("dry_run", ""));
        } else if fault.is_none() && (has_kept || !remove.is_empty()) {
            fault = consult::<Value>(gate, MemoryRequest::Revise { remove, add })
                .await
                .err()
                .map(|why| voice.say("unwritten", &why));
        }
        let (recalled, is_broken) = (revision.recollections(), fault.is_some());
        let notices = fault.map_or(revision.notices, |fault| vec![fault]);
        let reply = notices.join("\n");
        // No pattern can tell whether such a statement is also an order for now, so a model reads it all.
        let is_passed_whole = has_model && revision.may_ask_more;
        if !notices.is_empty() {
            let rest = is_passed_whole.then(|| rest.clone());
            gate.note(NOTE, &Note { voice, notices, has_kept, is_broken, rest });
        }
        if is_passed_whole {
            return Ok(Request { recalled, ..request });
        }
        match self.work_left(&statements, rest, has_files) {
            Some(text) => Ok(Request { text, recalled, ..request }),
            None if is_broken => Err(Outcome::failed(reply, Failure::of(ErrorKind::Failed))),
            None if revision.has_refused => Err(Outcome::failed(reply, Failure::of(ErrorKind::BadInput))),
            None => Err(Outcome::completed(reply)),
        }
    }

    async fn after(&self, mut outcome: Outcome, gate: &Gate) -> Outcome {
        if outcome.status != Status::Completed {
            return outcome;
        }
        let request = gate.request();
        let noted = gate.noted_in_turn(NOTE).and_then(|note| serde_json::from_value(note).ok());
        let Note { voice, mut notices, is_broken, rest, .. } =
            noted.unwrap_or_else(|| Note { voice: ReplyLanguage::of(&request.text), ..Note::default() });
        // A template names what it applied. Of a model it is only known that it was told.
        if !gate.follows_brief() {
            let preferences = request.recalled.iter().filter(|recalled| recalled.kind == MemoryKind::Preference);
            notices.extend(preferences.map(|preference| voice.say("passed_on", &preference.text)));
        }
        let brief = gate.noted_in_turn("brief").filter(|_| !request.dry_run && !request.is_anonymous && !is_broken);
        for text in brief.iter().flat_map(|brief| self.domain.wordings_in(brief)) {
            let kept = consult::<Value>(gate, MemoryRequest::Wording { text: text.clone() }).await;
            // "Forget that" may follow.
            gate.note(NOTE, &Note { has_kept: kept.is_ok(), ..Note::default() });
            notices.push(kept.map_or_else(|why| voice.say("unwritten", &why), |_| voice.say("wording", &text)));
        }
        // Statements stay out of episodes, where they would outlast being forgotten.
        let asked = rest.unwrap_or_else(|| request.text.clone());
        let is_only_statements = asked.is_empty() && !request.text.is_empty();
        if !request.dry_run && !is_broken && !is_only_statements {
            let files =
                request.files.iter().filter_map(|file| Some(without_personal_data(file.path.file_name()?.to_str()?)));
            let files = files.take(super::MOST_FILES_NAMED).collect();
            let (reply, had_model) = (without_personal_data(&outcome.output), gate.model_info(Role::Act).is_some());
            let episode = MemoryRequest::Episode { request: without_personal_data(&asked), files, reply, had_model };
            notices.extend(consult::<Value>(gate, episode).await.err().map(|why| voice.say("no_episode", &why)));
        }
        if !notices.is_empty() {
            outcome.output = format!("{}\n\n{}", outcome.output, notices.join("\n")).trim_start().to_owned();
        }
        outcome
    }

    async fn serve(&self, ask: Value, memory_scope: MemoryScope) -> Result<Value, String> {
        let (memory, ask) = (self.clone(), serde_json::from_value(ask).map_err(|error| error.to_string())?);
        let answer = tokio::task::spawn_blocking(move || memory.answer(ask, &memory_scope)).await;
        answer.map_err(|crash| crash.to_string())?.map_err(|error| error.to_string())
    }
}

async fn consult<T: DeserializeOwned>(gate: &Gate, ask: MemoryRequest) -> Result<T, String> {
    serde_json::from_value(gate.consult_memory(json!(ask)).await?).map_err(|error| error.to_string())
}
