//! Reads a session's frames from any position on: from its log, and from the feed of a run that is active.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use clipwright_harness::{CancellationToken, SessionId};
use futures_util::Stream;
use serde_json::json;
use tokio::sync::watch;

use super::run::{Feed, Item};
use super::{Frame, FrameEncoder, Run, StreamPosition};
use crate::Service;
use crate::cluster::{Cluster, RemoteTail};
use crate::problem::Result;
use crate::users::{Account, Caller};

/// When a stream ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Until {
    FirstEnd,
    /// The log has been read and no run is active.
    Idle,
    Shutdown,
}

pub(crate) struct FrameReader {
    service: Service,
    account: Arc<Account>,
    revoked: CancellationToken,
    session: SessionId,
    until: Until,
    /// The position of the last frame that was made ready.
    position: StreamPosition,
    ready: VecDeque<Frame>,
    runs: watch::Receiver<BTreeMap<SessionId, Arc<Run>>>,
    cursor: Option<FeedCursor>,
    tail: Option<Box<RemoteTail>>,
    /// The reader may have seen some of the text that follows its place.
    is_resumed: bool,
    has_read_log: bool,
    is_over: bool,
}

/// A place in one run's feed.
struct FeedCursor {
    feed: watch::Receiver<Feed>,
    item: usize,
    text_bytes: usize,
    progress: Option<Arc<str>>,
}

impl FrameReader {
    pub(crate) fn after(
        position: StreamPosition,
        until: Until,
        service: &Service,
        Caller { account, grant, .. }: &Caller,
        session: &SessionId,
    ) -> Self {
        Self {
            service: service.clone(),
            account: Arc::clone(account),
            revoked: grant.revoked.clone(),
            session: session.clone(),
            until,
            position,
            ready: VecDeque::new(),
            runs: account.runs.subscribe(),
            cursor: None,
            tail: None,
            is_resumed: false,
            has_read_log: false,
            is_over: false,
        }
    }

    pub(crate) fn resumed(self) -> Self {
        Self { is_resumed: true, ..self }
    }

    /// Follows this run's feed directly, for the caller who began it and so needs nothing from the log.
    pub(super) fn on(self, run: &Run) -> Self {
        Self { cursor: Some(FeedCursor::of(run.feed.subscribe())), ..self }
    }

    pub(crate) fn frames(self) -> impl Stream<Item = Frame> + Send + 'static {
        futures_util::stream::unfold(self, async |mut reader| Some((reader.next().await?, reader)))
    }

    async fn next(&mut self) -> Option<Frame> {
        while self.ready.is_empty() && !self.is_over {
            let (stopped, closed, revoked) =
                (self.service.stopped.clone(), self.account.closed.clone(), self.revoked.clone());
            let advanced = tokio::select! {
                biased;
                () = revoked.cancelled() => return None,
                advanced = self.advance() => advanced,
                () = stopped.cancelled() => return None,
                () = closed.cancelled() => return None,
            };
            if let Err(problem) = advanced {
                let error = json!({"session_id": self.session, "status": "failed", "output": problem.detail});
                self.ready.push_back(Frame::unlogged("error", &error));
                self.is_over = true;
            }
        }
        let frame = self.ready.pop_front()?;
        if frame.is_end() && self.until == Until::FirstEnd {
            (self.ready, self.is_over) = (VecDeque::new(), true);
        }
        Some(frame)
    }

    async fn advance(&mut self) -> Result<()> {
        if let Some(cluster) = self.service.cluster.clone() {
            return Box::pin(self.read_remote(&cluster)).await;
        }
        if let Some(mut cursor) = self.cursor.take() {
            let end = self.read_feed(&mut cursor);
            if self.ready.is_empty() && end.is_none() {
                let _ = cursor.feed.changed().await;
            }
            self.cursor = end.is_none().then_some(cursor);
            self.has_read_log = false;
            return end.unwrap_or(Ok(()));
        }
        let run = self.runs.borrow_and_update().get(&self.session).cloned();
        let Some(run) = run else { return self.read_while_idle().await };
        let mut feed = run.feed.subscribe();
        let begun = feed
            .wait_for(|feed| feed.first_seq.is_some() || feed.end.is_some())
            .await
            .ok()
            .and_then(|feed| feed.first_seq);
        if let Some(first_seq) = begun {
            self.read_log(first_seq).await?;
            self.cursor = Some(FeedCursor::of(feed));
        }
        Ok(())
    }

    async fn read_remote(&mut self, cluster: &Cluster) -> Result<()> {
        let tail = match &mut self.tail {
            Some(tail) => tail,
            none => none.insert(Box::new(RemoteTail::new(&self.service, cluster, &self.account, &self.session).await?)),
        };
        let (frames, has_active_run) = tail.next(self.until).await?;
        for frame in frames {
            if frame.name == "text" && std::mem::take(&mut self.is_resumed) {
                self.offer(Frame::unlogged("reset", &json!({})));
            }
            self.offer(frame);
        }
        self.is_over = self.until != Until::Shutdown && !has_active_run?;
        Ok(())
    }

    async fn read_while_idle(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.has_read_log, true) {
            return self.read_log(u64::MAX).await;
        }
        self.is_over = self.until != Until::Shutdown;
        if !self.is_over {
            let _ = self.runs.changed().await;
            // A whole run may have come and gone.
            self.has_read_log = false;
        }
        Ok(())
    }

    async fn read_log(&mut self, before_seq: u64) -> Result<()> {
        let mut frame_encoder =
            FrameEncoder::new(&self.service, &self.service.agent_of(&self.account).await?, &self.session);
        let history = self.account.history(&self.session).await?;
        for event in history.events.iter().take_while(|event| event.seq < before_seq) {
            let frames = frame_encoder.encode_until(self.until, event, history.events.get(event.seq as usize + 1));
            frames.into_iter().for_each(|frame| self.offer(frame));
        }
        Ok(())
    }

    /// Reads the feed's new items. Returns the run's end, or `None` while it is active.
    fn read_feed(&mut self, cursor: &mut FeedCursor) -> Option<Result<()>> {
        let feed = cursor.feed.borrow_and_update();
        let is_seen = |item: &Item| matches!(item, Item::Frame(Frame { position: Some(position), .. }) if *position <= self.position);
        if cursor.item == 0 {
            cursor.item = feed.items.iter().rposition(is_seen).map_or(0, |precondition| precondition + 1);
        }
        while let Some(item) = feed.items.get(cursor.item) {
            match item {
                Item::Frame(frame) => self.offer(frame.clone()),
                Item::Text(text) => {
                    let more = &text[std::mem::replace(&mut cursor.text_bytes, text.len())..];
                    if std::mem::take(&mut self.is_resumed) {
                        self.offer(Frame::unlogged("reset", &json!({})));
                    }
                    self.ready.extend((!more.is_empty()).then(|| Frame::unlogged("text", &json!({"text": more}))));
                    if cursor.item + 1 == feed.items.len() {
                        break;
                    }
                }
            }
            (cursor.item, cursor.text_bytes) = (cursor.item + 1, 0);
        }
        if let Some(progress) = feed.progress.as_ref().filter(|now| cursor.progress.as_ref() != Some(&now.data)) {
            cursor.progress = Some(Arc::clone(&progress.data));
            self.ready.push_back(progress.clone());
        }
        feed.end.clone().map(|end| end.map(drop))
    }

    fn offer(&mut self, frame: Frame) {
        if frame.position.is_none_or(|position| position > self.position) {
            self.position = frame.position.unwrap_or(self.position);
            // Text that follows a new step cannot have been seen, unless a restart has begun the reply again.
            self.is_resumed &= frame.name == "resumed";
            self.ready.push_back(frame);
        }
    }
}

impl FeedCursor {
    fn of(feed: watch::Receiver<Feed>) -> Self {
        Self { feed, item: 0, text_bytes: 0, progress: None }
    }
}
