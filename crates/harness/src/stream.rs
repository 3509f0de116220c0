//! A run as a stream of updates.

use std::sync::Arc;

use futures_channel::mpsc::{self, UnboundedSender};
use futures_util::{Stream, StreamExt, stream};

use crate::{Agent, Controls, Delta, Event, Hook, Progress, Report, Request, Result, SessionId};

#[derive(Debug)]
pub enum Update {
    /// More of what the model says to the user.
    Text(String),
    /// The model's reply starts again; forget its text so far.
    Reset,
    /// A tool's progress, with `share` from 0 to 1.
    Progress { stage: String, share: f64 },
    /// An event that is now on disk. Events hold what a model said before any guardrail saw it.
    Event(Box<Event>),
    /// The last update.
    Done(Result<Report>),
}

struct Forward(UnboundedSender<Update>);

impl Agent {
    /// Like [`Self::run`]. The turn advances while the stream is read; dropping it leaves a session that resumes.
    pub fn stream(
        &self,
        session: &SessionId,
        request: Request,
        controls: Controls,
    ) -> impl Stream<Item = Update> + Send + Unpin + use<> {
        let ((sender, updates), mut agent, session) = (mpsc::unbounded(), self.clone(), session.clone());
        agent.hooks.push(Arc::new(Forward(sender.clone())));
        let run = stream::once(async move {
            let _ = sender.unbounded_send(Update::Done(agent.run(&session, request, controls).await));
            sender.close_channel();
        });
        stream::select(updates, run.filter_map(async |()| None).boxed())
    }
}

impl Hook for Forward {
    fn on_event(&self, _: &SessionId, event: &Event) {
        let _ = self.0.unbounded_send(Update::Event(Box::new(event.clone())));
    }

    fn on_progress(&self, progress: Progress<'_>) {
        let _ = self.0.unbounded_send(Update::Progress {
            stage: progress.stage.to_owned(),
            share: progress.done / progress.total,
        });
    }

    fn on_delta(&self, delta: Delta<'_>) {
        let _ = match delta {
            Delta::Text(text) => self.0.unbounded_send(Update::Text(text.to_owned())),
            Delta::Reset => self.0.unbounded_send(Update::Reset),
            Delta::Reasoning(_) => Ok(()),
        };
    }
}
