//! Frames as server-sent events.

use std::convert::Infallible;

use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use clipwright_harness::SessionId;
use futures_util::StreamExt;

use crate::runs::FrameReader;

pub(super) fn respond(reader: FrameReader, session: SessionId) -> Response {
    let events = reader.frames().map(move |frame| {
        let event = frame.position.map_or_else(Event::default, |position| Event::default().id(position.id(&session)));
        Ok::<_, Infallible>(event.event(frame.name).data(&*frame.data))
    });
    // Without the header nginx would hold frames back.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response()
}
