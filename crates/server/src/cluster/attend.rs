//! What goes on beside a run on a worker, until the run ends.

use std::convert::Infallible;
use std::time::Duration;

use clipwright_harness::CancellationToken;
use tokio::time::{sleep, timeout};

use super::stock::Stock;
use super::{Cluster, Files, Stop};
use crate::ledger::Mark;
use crate::runs::Run;

const BETWEEN_UPDATES: Duration = Duration::from_millis(100);
const BETWEEN_CHECKS: Duration = Duration::from_secs(30);
const BETWEEN_CHECKS_ONCE_TOLD: Duration = Duration::from_secs(1);

/// Passes text and progress on to the servers.
pub(super) async fn relay(cluster: &Cluster, mark: &Mark, run: &Run) -> Infallible {
    let mut changes = run.passing(&mark.run);
    loop {
        let _ = cluster.board.show(mark, &changes.next().await).await;
        sleep(BETWEEN_UPDATES).await;
    }
}

/// Stops the run if its user has, or if it is no longer this attempt's. For a pause it only cancels `pause`.
pub(super) async fn listen(
    cluster: &Cluster,
    (mark, run): (&Mark, &Run),
    told: &CancellationToken,
    pause: &CancellationToken,
) -> Infallible {
    loop {
        match told.is_cancelled() {
            true => sleep(BETWEEN_CHECKS_ONCE_TOLD).await,
            false => drop(timeout(BETWEEN_CHECKS, told.cancelled()).await),
        }
        match cluster.board.standing(&mark.user, &mark.session).await {
            Ok(standing) if standing.mark.as_ref() != Some(mark) => run.cancel.cancel(),
            Ok(standing) => match standing.stop {
                Some(Stop::Pause) => pause.cancel(),
                Some(Stop::Cancel) => run.obey(Stop::Cancel),
                None => {}
            },
            Err(error) => tracing::warn!(session_id = %mark.session, "{error}"),
        }
    }
}

/// An answer that was accepted before the pause is logged first, or it would be lost.
pub(super) async fn pause_once_accepted(run: &Run, pause: &CancellationToken) -> Infallible {
    pause.cancelled().await;
    let _ = run.accepted().await;
    run.obey(Stop::Pause);
    std::future::pending().await
}

pub(super) async fn keep_stocked(stock: &Stock, files: &dyn Files) -> Infallible {
    loop {
        sleep(BETWEEN_CHECKS).await;
        stock.note_in_use(files);
        stock.share_analyses(files).await;
    }
}
