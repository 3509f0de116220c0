//! Runs a session's policy again with the log answering: no tool, model or file is touched.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::Divergence;
use crate::gate::{Amendments, EarlierTurns, Mode, Stop, drive};
use crate::masking::Maskable;
use crate::registry::BAD_ARGUMENTS;
use crate::{Agent, Effect, Event, Gate, History, Payload, Permission, Permissions, Result, SessionId, Turn};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Replayed {
    pub session_id: SessionId,
    pub turns: usize,
    pub events: usize,
    /// Whether some turn has no end in the log. It was replayed as far as it goes.
    pub unfinished: bool,
    /// The first difference; `None` if the replay was identical.
    pub divergence: Option<Divergence>,
}

/// Replays each turn, undone ones too, with the agent that `build` makes from the config that the turn ended under.
pub async fn replay(history: &History, build: impl Fn(&Value) -> Result<Agent>) -> Result<Replayed> {
    replay_amending(history, build, &mut Amendments::default()).await
}

pub(super) async fn replay_amending(
    history: &History,
    build: impl Fn(&Value) -> Result<Agent>,
    amendments: &mut Amendments,
) -> Result<Replayed> {
    history.check_whole()?;
    let events = history.events.as_slice();
    let mut by_turn = BTreeMap::<u32, Vec<&Event>>::new();
    for event in events.iter().filter(|event| event.turn > 0 && !is_undoing(event)) {
        by_turn.entry(event.turn).or_default().push(event);
    }
    let configs: Vec<_> = events.chunks(1).filter_map(History::config_in).collect();
    let mut replayed = Replayed {
        session_id: history.session.clone(),
        turns: by_turn.len(),
        events: events.len(),
        unfinished: false,
        divergence: None,
    };
    let (mut past, mut past_until, mut built) = (EarlierTurns::default(), 0, None);
    for own in by_turn.into_values() {
        let (Some(mut turn), Some(last)) = (History::fold(own.iter().copied()).pop(), own.last()) else { continue };
        let until = last.seq as usize;
        // Only an undo makes a turn's past differ from the turns that were replayed before it.
        if past_until > until || events[past_until..until].iter().any(is_undoing) {
            let mut earlier = History::fold(&events[..until]);
            earlier.retain(|earlier| earlier.opening.turn < turn.opening.turn);
            earlier.iter_mut().for_each(|earlier| amendments.replace_in(&mut earlier.events));
            past = EarlierTurns::of(earlier);
        }
        let in_force = configs[..configs.partition_point(|(seq, _)| *seq <= last.seq)].last();
        let (config_since, config) = in_force.copied().unwrap_or((0, &Value::Null));
        let agent = match built.take() {
            Some((since, agent)) if since == config_since => agent,
            _ => as_logged(build(config)?, config, history).await,
        };
        let gate = Gate::open(&agent, past, turn.clone(), Mode::Replay { config_since }, amendments.masks.clone());
        gate.swap_amendments(amendments);
        let driven = drive(&gate, None).await;
        gate.swap_amendments(amendments);
        amendments.replace_in(&mut turn.events);
        let missed_at = if let Err(Stop::Diverged(miss)) = &driven { miss.logged.seq } else { u64::MAX };
        let asking = changed_approval(history, &turn, (config_since, config), &agent.permissions);
        if let Some(divergence) = asking.filter(|divergence| divergence.seq < missed_at) {
            return Ok(Replayed { divergence: Some(divergence), ..replayed });
        }
        match driven {
            Ok(()) => {}
            Err(Stop::Diverged(miss)) => {
                return Ok(Replayed { divergence: Some(Divergence::of(*miss, history)?), ..replayed });
            }
            Err(Stop::Broken(error)) => return Err(error),
            Err(Stop::LogEnded | Stop::Halt(_) | Stop::Rewound) => replayed.unfinished = true,
        }
        (past, past_until, built) = (gate.close(turn), until, Some((config_since, agent)));
    }
    Ok(replayed)
}

/// The first call that would ask now and did not then, or the other way round. The logged permissions tell which did,
/// since a call that was approved beforehand leaves no question in the log.
fn changed_approval(
    history: &History,
    turn: &Turn,
    (since, config): (u64, &Value),
    now: &Permissions,
) -> Option<Divergence> {
    let then: Permissions = serde_json::from_value(config["agent"]["permissions"].clone()).ok()?;
    let is_repeated = history.forked().is_some_and(|(_, forked)| forked.repeated_by(turn.opening.turn).is_some());
    turn.exchanges().into_iter().find_map(|exchange| {
        let (call, effect, result) = (exchange.call, exchange.effect, exchange.answer.map(|(_, result)| result));
        let error = result.and_then(|result| result.error.as_ref());
        let is_fixed = exchange.answer.is_some_and(|(answer, _)| answer.seq < since)
            || error.is_some_and(|error| error.message.starts_with(BAD_ARGUMENTS))
            || turn.request.dry_run && effect != Effect::Reads
            || turn.request.call.as_ref() == Some(call)
            || is_repeated && effect == Effect::External;
        let [logged, now] = [&then, now].map(|permissions| match permissions.of(&call.tool, effect) {
            Permission::Allow => Some("runs without asking"),
            Permission::Ask => Some("asks first"),
            // The gate checks this against the call's result.
            Permission::Deny => result.is_none().then_some("is denied"),
        });
        let (logged, now) = logged.zip(now).filter(|(logged, now)| !is_fixed && logged != now)?;
        let [logged, now] = [logged, now].map(|conduct| format!("{} {conduct}", call.tool));
        Some(Divergence { seq: exchange.asked.seq, at: "tool_call.permission".to_owned(), logged, now })
    })
}

/// An agent from elsewhere than the log has real values where the logged config has placeholders.
async fn as_logged(agent: Agent, config: &Value, history: &History) -> Agent {
    if *agent.config == *config || !config.holds_placeholder() {
        return agent;
    }
    match agent.store.masks_of(history).await {
        Ok(masks) => agent.masked_as(config, &masks),
        Err(_) => agent.masked_like(config),
    }
}

fn is_undoing(event: &Event) -> bool {
    matches!(event.payload, Payload::TurnUndone { .. })
}
