//! Frames as server-sent events.

use std::convert::Infallible;

use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use clipwright_harness::SessionId;
use futures_util::StreamExt;

use crate::runs::Follower;

pub(super) fn respond(follower: Follower, session: SessionId) -> Response {
    let events = follower.frames().map(move |frame| {
        let event = frame.place.map_or_else(Event::default, |place| Event::default().id(place.id(&session)));
        Ok::<_, Infallible>(event.event(frame.name).data(&*frame.data))
    });
    // Without the header nginx would hold frames back.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response()
}
