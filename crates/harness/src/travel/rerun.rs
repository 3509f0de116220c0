//! Gives a live agent the requests and answers that another session had.

use std::time::Instant;

use super::{Branch, Divergence};
use crate::agent::check_unchanged;
use crate::masking::Reader;
use crate::{Agent, Controls, Error, History, Payload, Report, Request, Result, Status, Turn};

impl Agent {
    /// Runs each of the parent's turns again, and returns the report of the last that it came to. Every `external` call
    /// asks first, whatever the permissions allow. Called again for the same session, it goes on where that stands.
    pub async fn rerun(&self, branch: Branch<'_>, controls: Controls) -> Result<Report> {
        let (began, parent) = (Instant::now(), branch.parent);
        parent.check_whole()?;
        let masks = self.store.masks_of(parent).await?;
        let turns = parent.turns();
        let request_of = |turn: &Turn| masks.reveal(Reader::Model, turn.request.clone());
        let report = match (self.store.history(branch.session).await, turns.first()) {
            (Ok(own), _)
                if own.forked().is_some_and(|(_, from)| from.parent == parent.session && !from.repeats.is_empty()) =>
            {
                self.resume(branch.session, controls.clone()).await?
            }
            (_, None) => return Err(Error::BadInput(format!("session {} has no turn to run again", parent.session))),
            (_, Some(first)) => {
                check_unchanged(turns.iter().flat_map(|turn| request_of(turn).files).collect()).await?;
                let request = (branch.redirect)(request_of(first))?;
                let nothing = History { events: Vec::new(), damage: Vec::new(), session: parent.session.clone() };
                let repeats = turns.iter().map(|turn| turn.opening.turn).collect();
                let recorder = self.branch_off(branch, nothing, 1, repeats).await?;
                self.add_turn(recorder, request, controls.clone(), began).await?
            }
        };
        self.catch_up(branch, report, controls).await
    }

    /// Forks the parent just before a replay of it differed, and runs the rest of its turns as [`Self::rerun`] does.
    pub async fn go_live(&self, branch: Branch<'_>, divergence: &Divergence, controls: Controls) -> Result<Report> {
        let missed = branch.parent.until(divergence.seq)?.events.last().map_or(0, |event| event.turn);
        let later = branch.parent.turns().into_iter().map(|turn| turn.opening.turn).filter(|turn| *turn > missed);
        let repeats = [missed].into_iter().chain(later).collect();
        let report = self.continue_from(branch, divergence.seq.saturating_sub(1), repeats, controls.clone()).await?;
        self.catch_up(branch, report, controls).await
    }

    /// What the parent was given next. An approval is never given on the user's behalf.
    async fn next_input(&self, Branch { parent, session, .. }: Branch<'_>, report: &Report) -> Result<Option<Input>> {
        let own = self.store.history(session).await?;
        let (Some((_, forked)), false) = (
            own.forked(),
            report.asks_approval
                || report.callback_due.is_some()
                || matches!(report.status, Status::Cancelled | Status::Paused),
        ) else {
            return Ok(None);
        };
        let (turn, masks) = (own.next_turn() - 1, self.store.masks_of(parent).await?);
        let answer =
            forked.repeated_by(turn).and_then(|was| answers(parent, was).into_iter().nth(answers(&own, turn).len()));
        if let Some(answer) = answer.filter(|_| report.status == Status::Waiting) {
            return Ok(Some(Input::Answer(masks.reveal(Reader::Model, answer))));
        }
        let next = parent.turns().into_iter().find(|was| Some(was.opening.turn) == forked.repeated_by(turn + 1));
        Ok(next.map(|next| Input::Request(Box::new(masks.reveal(Reader::Model, next.request)))))
    }

    async fn catch_up(&self, branch: Branch<'_>, mut report: Report, controls: Controls) -> Result<Report> {
        while let Some(input) = self.next_input(branch, &report).await? {
            let controls = controls.clone();
            report = match input {
                Input::Answer(answer) => {
                    self.resume(branch.session, Controls { answer: Some(answer), ..controls }).await?
                }
                Input::Request(request) => {
                    check_unchanged(request.files.clone()).await?;
                    self.run(branch.session, (branch.redirect)(*request)?, controls).await?
                }
            };
        }
        Ok(report)
    }
}

enum Input {
    Answer(String),
    Request(Box<Request>),
}

/// What the user answered in a turn, in order, other than to a request for approval.
fn answers(history: &History, turn: u32) -> Vec<String> {
    let (mut answers, mut is_asked) = (Vec::new(), false);
    for event in history.events.iter().filter(|event| event.turn == turn) {
        match &event.payload {
            Payload::SessionEnded(outcome) => is_asked = outcome.question().is_some() && !outcome.asks_approval,
            Payload::UserAnswered { text, .. } if std::mem::take(&mut is_asked) => answers.push(text.clone()),
            _ => {}
        }
    }
    answers
}
