//! A new session that goes on from a part of another's log. The parent is only read.

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;

use serde_json::Value;

use crate::agent::{check_unchanged, resume_point};
use crate::masking::{Maskable, Reader};
use crate::store::Recorder;
use crate::{Agent, Controls, Error, Forked, History, Masks, Payload, Report, Request, Result, SessionId, ToolCall};

/// A session to be made from another.
#[derive(Clone, Copy)]
pub struct Branch<'a> {
    pub parent: &'a History,
    pub session: &'a SessionId,
    /// Gives each request that is run outputs of its own, so that the parent's stay as they are.
    pub redirect: &'a (dyn Fn(Request) -> Result<Request> + Sync),
}

impl Agent {
    /// Keeps the parent's events up to and with `at`, and goes on from there as a resume would. With `text` it goes on
    /// with that request instead, which replaces the parent's if `at` is one. No `external` call that had started by
    /// then is made again, and any call of an `external` tool that the parent called later asks first.
    pub async fn fork(&self, branch: Branch<'_>, at: u64, text: Option<String>, controls: Controls) -> Result<Report> {
        let began = Instant::now();
        let Some(text) = text else { return self.continue_from(branch, at, Vec::new(), controls).await };
        let (mut kept, masks) = self.prefix(branch, at).await?;
        let last = kept.turns().pop().ok_or_else(|| no_request(&kept))?;
        let Request { user, end_user, is_anonymous, folder, .. } = masks.reveal(Reader::Tool, last.request.clone());
        let request = match last.is_completed() {
            true => Request { text, user, end_user, is_anonymous, folder, ..Request::default() },
            false => Request { text, call: None, ..masks.reveal(Reader::Tool, last.request) },
        };
        check_unchanged(request.files.clone()).await?;
        let request = (branch.redirect)(request)?;
        kept.events.pop_if(|event| event.seq == last.opening.seq);
        let turn = kept.next_turn();
        self.add_turn(self.branch_off(branch, kept, turn, Vec::new()).await?, request, controls, began).await
    }

    /// `repeats` are as in [`Forked`].
    pub(super) async fn continue_from(
        &self,
        branch: Branch<'_>,
        at: u64,
        repeats: Vec<u32>,
        controls: Controls,
    ) -> Result<Report> {
        let began = Instant::now();
        let (kept, masks) = self.prefix(branch, at).await?;
        let turn = kept.turns().pop().ok_or_else(|| no_request(&kept))?;
        let request = masks.reveal(Reader::Tool, turn.request.clone());
        check_unchanged(request.files.clone()).await?;
        let request = (branch.redirect)(request)?;
        let mut recorder = self.branch_off(branch, kept, turn.opening.turn, repeats).await?;
        // Only the options change: the rest must stay masked as it was, since later events repeat it.
        let options = recorder.masks.hide(request.options);
        recorder.history.events[turn.opening.seq as usize].payload =
            Payload::UserMessage(Request { options, ..turn.request.clone() });

        // What the turn has published is the parent's, so the fork makes its own.
        let (agent, private) = (self.masked(&recorder.masks), self.store.folder_of(branch.session)?);
        let is_not_own = |path: &Path| {
            let path = recorder.masks.reveal(Reader::Tool, path.to_owned());
            !path.starts_with(&private) || !path.exists()
        };
        let Some((discarded_from, _)) = resume_point(&turn, recorder.next_seq(), &controls, is_not_own) else {
            agent.note_config(&mut recorder, 0);
            recorder.commit().await?;
            return self.report(&recorder, began);
        };
        let resumed =
            Payload::SessionResumed { discarded_from, reason: format!("a fork of {}", branch.parent.session) };
        recorder.append(turn.opening.turn, Some(turn.opening.seq), resumed);
        agent.continue_turn(recorder, controls, None, began).await
    }

    /// The new session with these events, their masked values and the parent's files. Its log is not yet written.
    pub(super) async fn branch_off(
        &self,
        Branch { parent, session, .. }: Branch<'_>,
        kept: History,
        turn: u32,
        repeats: Vec<u32>,
    ) -> Result<Recorder> {
        let masks = Masks::open(&self.store, &kept, &self.masking).await?;
        let mut recorder = Recorder::open(self, session).await?;
        if !recorder.history.events.is_empty() {
            return Err(Error::BadInput(format!("session {session} already exists; choose another name")));
        }
        self.store.folder_of(session)?;
        if kept.events.is_empty() {
            recorder.append(0, None, self.masked(&masks).start());
        } else if self.store.holds(parent).await? {
            self.store.copy_files(&parent.session, session)?;
        }
        let first_dropped = kept.events.last().map_or(0, |last| last.seq + 1);
        recorder.history.events.extend(kept.events);
        let folder = masks.hide(self.store.folder_path(&parent.session));
        let parents_calls = masks.hide(self.external_calls_of(parent, first_dropped).await);
        let ancestor_began = parent.forked().and_then(|(_, forked)| forked.parent_began);
        let parent_began = ancestor_began.or(parent.events.first().map(|event| event.ts));
        let forked = Forked { parent: parent.session.clone(), folder, turn, repeats, parents_calls, parent_began };
        recorder.append(0, Some(0), Payload::SessionForked(forked));
        masks.inherit(&self.store, &recorder.history);
        recorder.masks = masks;
        Ok(recorder)
    }

    /// See [`Forked::parents_calls`]. They have their real values, since a fork numbers its placeholders by itself.
    async fn external_calls_of(&self, parent: &History, first_dropped: u64) -> Vec<ToolCall> {
        let masks = self.store.masks_of(parent).await.ok();
        let logged = parent.events.iter().flat_map(|event| match &event.payload {
            Payload::EffectStarted { call, .. } => std::slice::from_ref(call),
            Payload::SessionForked(forked) => &forked.parents_calls,
            _ => &[],
        });
        let reveal = |call: &ToolCall| match &masks {
            Some(masks) => masks.reveal(Reader::Tool, call.clone()),
            None if call.holds_placeholder() => ToolCall { tool: call.tool.clone(), args: Value::Null },
            None => call.clone(),
        };
        // The fork's model knows nothing of these, and may ask for the same thing with other arguments.
        let dropped =
            parent.events.iter().filter(|event| event.seq >= first_dropped).filter_map(|event| match &event.payload {
                Payload::EffectStarted { call, .. } => Some(ToolCall { tool: call.tool.clone(), args: Value::Null }),
                _ => None,
            });
        let mut seen = HashSet::new();
        logged
            .map(reveal)
            .chain(dropped)
            .filter(|call| seen.insert((call.tool.clone(), call.args.to_string())))
            .collect()
    }

    /// The events that a fork at `at` keeps: never fewer than the first request, and with the result of an `external`
    /// call that was running, since that cannot be had again.
    async fn prefix(&self, Branch { parent, .. }: Branch<'_>, at: u64) -> Result<(History, Masks)> {
        parent.check_whole()?;
        let opening = parent.events.iter().find(|event| matches!(event.payload, Payload::UserMessage(_)));
        let at = at.max(opening.ok_or_else(|| no_request(parent))?.seq);
        let (mut running, mut last) = (None, at);
        for event in &parent.events {
            match &event.payload {
                Payload::EffectStarted { id, .. } if event.seq <= at => running = Some(*id),
                Payload::ToolResult { id, .. } if running == Some(*id) => (running, last) = (None, event.seq.max(at)),
                Payload::SessionResumed { .. } | Payload::SessionEnded(_) | Payload::UserMessage(_) => running = None,
                _ => {}
            }
        }
        let kept = parent.until(last)?;
        let masks = self.store.masks_of(&kept).await?;
        Ok((kept, masks))
    }
}

impl History {
    /// The parent's unfinished turn, if `turn` is the request that a fork put in place of its rest.
    pub(crate) fn turn_cut_short_for(&self, turn: u32) -> Option<u32> {
        let (seq, _) = self.forked().filter(|(_, forked)| forked.turn == turn)?;
        let last = Self::fold(&self.events[..seq as usize]).pop()?;
        (last.opening.turn != turn && !last.is_completed()).then_some(last.opening.turn)
    }
}

fn no_request(history: &History) -> Error {
    Error::BadInput(format!("session {} has no request to go on from there; choose another event", history.session))
}
