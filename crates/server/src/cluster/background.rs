//! What goes on beside a run on a worker, until the run ends.

use std::convert::Infallible;
use std::time::Duration;

use clipwright_harness::CancellationToken;
use tokio::time::{sleep, timeout};

use super::working_set::WorkingSet;
use super::{Cluster, Files, Stop};
use crate::ledger::RunMarker;
use crate::runs::Run;

const UPDATE_INTERVAL: Duration = Duration::from_millis(100);
const CHECK_INTERVAL: Duration = Duration::from_secs(30);
const CHECK_INTERVAL_WHEN_STOPPING: Duration = Duration::from_secs(1);

/// Passes text and progress on to the servers.
pub(super) async fn relay(cluster: &Cluster, marker: &RunMarker, run: &Run) -> Infallible {
    let mut changes = run.live_output(&marker.run);
    loop {
        let _ = cluster.coordinator.show(marker, &changes.next().await).await;
        sleep(UPDATE_INTERVAL).await;
    }
}

/// Stops the run if its user has, or if it is no longer this attempt's. For a pause it only cancels `pause`.
pub(super) async fn listen(
    cluster: &Cluster,
    (marker, run): (&RunMarker, &Run),
    stop_requested: &CancellationToken,
    pause: &CancellationToken,
) -> Infallible {
    loop {
        match stop_requested.is_cancelled() {
            true => sleep(CHECK_INTERVAL_WHEN_STOPPING).await,
            false => drop(timeout(CHECK_INTERVAL, stop_requested.cancelled()).await),
        }
        match cluster.coordinator.run_status(&marker.user, &marker.session).await {
            Ok(run_status) if run_status.marker.as_ref() != Some(marker) => run.cancel.cancel(),
            Ok(run_status) => match run_status.stop {
                Some(Stop::Pause) => pause.cancel(),
                Some(Stop::Cancel) => run.request_stop(Stop::Cancel),
                None => {}
            },
            Err(error) => tracing::warn!(session_id = %marker.session, "{error}"),
        }
    }
}

/// An answer that was accepted before the pause is logged first, or it would be lost.
pub(super) async fn pause_once_accepted(run: &Run, pause: &CancellationToken) -> Infallible {
    pause.cancelled().await;
    let _ = run.accepted().await;
    run.request_stop(Stop::Pause);
    std::future::pending().await
}

pub(super) async fn keep_in_use(working_set: &WorkingSet, files: &dyn Files) -> Infallible {
    loop {
        sleep(CHECK_INTERVAL).await;
        working_set.note_in_use(files);
        working_set.share_analyses(files).await;
    }
}
