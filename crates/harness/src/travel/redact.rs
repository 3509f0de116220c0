//! A copy of a session for sharing: without personal data, and still replaying.

use serde_json::Value;

use super::replay::replay_amending;
use crate::gate::Amendments;
use crate::{Agent, Event, History, Payload, Result, replay};

pub struct Redacted {
    pub history: History,
    /// The original replays and this copy does not, as when a policy computes with a number that is now masked.
    pub has_lost_replay: bool,
}

/// Masks e-mail addresses, phone, ID and card numbers. Their values are kept nowhere, so the copy cannot go live.
/// `build` is as for [`replay`].
pub async fn redact(history: &History, build: impl Fn(&Value) -> Result<Agent>) -> Result<Redacted> {
    history.check_whole()?;
    let Some((masked, masks)) = history.with_personal_data_masked() else {
        return Ok(Redacted { history: history.clone(), has_lost_replay: false });
    };
    let is_identical = |replayed: Result<crate::Replayed>| replayed.is_ok_and(|it| it.divergence.is_none());
    let mut amendments = Amendments::default();
    // Amending a log that does not replay would put today's prompts in place of those that were really sent.
    if !is_identical(replay_amending(history, &build, &mut amendments).await) {
        return Ok(Redacted { history: masked, has_lost_replay: false });
    }
    amendments.masks = Some(masks);
    if !is_identical(replay_amending(&masked, &build, &mut amendments).await) {
        return Ok(Redacted { history: masked, has_lost_replay: true });
    }
    let history = History { events: amended(masked.events, &amendments), ..masked };
    let has_lost_replay = !is_identical(replay(&history, &build).await);
    Ok(Redacted { history, has_lost_replay })
}

/// The events that follow an inserted note move up, and so do all references to them.
fn amended(mut events: Vec<Event>, amendments: &Amendments) -> Vec<Event> {
    amendments.replace_in(&mut events);
    let mut notes = amendments.inserted.clone();
    notes.sort_by_key(|(before, _)| *before);
    let notes_until = |seq: u64| notes.partition_point(|(before, _)| *before <= seq);
    let moved = |seq: u64| seq + notes_until(seq) as u64;
    let (mut all, mut opening, mut inserted) = (Vec::new(), None, 0);
    for mut event in events {
        let due = notes_until(event.seq);
        for (_, note) in &notes[std::mem::replace(&mut inserted, due)..due] {
            all.push(Event {
                seq: all.len() as u64,
                ts: event.ts,
                turn: event.turn,
                parent: opening,
                payload: note.clone(),
            });
        }
        (event.seq, event.parent) = (moved(event.seq), event.parent.map(moved));
        match &mut event.payload {
            Payload::UserMessage(_) => opening = Some(event.seq),
            Payload::SessionResumed { discarded_from, .. } => *discarded_from = moved(*discarded_from),
            _ => {}
        }
        all.push(event);
    }
    all
}
