//! A session as a conversation.

use crate::masking::Reader;
use crate::{Agent, Controls, Error, Masks, Report, Request, Result, SessionId, Turn};

#[derive(Clone)]
pub struct Chat {
    pub agent: Agent,
    pub session: SessionId,
}

impl Agent {
    /// Begins the session, or reopens it.
    pub fn chat(&self, session: SessionId) -> Chat {
        Chat { agent: self.clone(), session }
    }
}

impl Chat {
    /// If the agent has asked something, the request's text is the answer. Otherwise it opens a turn.
    pub async fn send(&self, request: Request, controls: Controls) -> Result<Report> {
        match self.question().await? {
            Some(_) => self.agent.resume(&self.session, Controls { answer: Some(request.text), ..controls }).await,
            None => self.agent.run(&self.session, request, controls).await,
        }
    }

    /// What the agent waits to be told, if anything.
    pub async fn question(&self) -> Result<Option<String>> {
        let outcome = self.last_turn().await?.and_then(|turn| turn.outcome().cloned());
        Ok(outcome.and_then(|outcome| outcome.question().map(str::to_owned)))
    }

    pub async fn last_turn(&self) -> Result<Option<Turn>> {
        match self.agent.store.history(&self.session).await {
            Err(Error::NoSuchSession(_)) => Ok(None),
            Err(error) => Err(error),
            Ok(history) => {
                let masks = Masks::open(&self.agent.store, &history, &self.agent.masking).await?;
                Ok(history.turns().pop().map(|turn| masks.reveal(Reader::User, turn)))
            }
        }
    }

    /// See [`Agent::undo`].
    pub async fn undo(&self) -> Result<Turn> {
        self.agent.undo(&self.session).await
    }
}
