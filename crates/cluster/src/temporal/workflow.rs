//! One run, from its request to its end. While it waits, it is only a record in Temporal.
//!
//! Temporal replays this code for runs that an earlier release began, so what it schedules, and in which order, must not
//! change without a patch marker.

use std::pin::pin;
use std::time::Duration;

use clipwright_server::cluster::{AdvanceOutcome, Signal};
use temporalio_common::{Priority, RetryPolicy};
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::workflows::select;
use temporalio_sdk::{ActivityCancellationType, ActivityOptions, CancellableFuture};
use temporalio_sdk::{SyncWorkflowContext, WorkflowContext, WorkflowResult};

use super::activity::{Activities, RunName, Task};

/// A worker that is silent for so long has lost the run.
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(10);
/// Temporal needs a bound. A run's real limits are the agent's.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(7 * 86_400);
const LONGEST_BETWEEN_ATTEMPTS: Duration = Duration::from_secs(30);

#[workflow]
#[derive(Default)]
pub struct Run {
    signals: u64,
    stops: u64,
}

#[workflow_methods]
impl Run {
    #[run]
    pub async fn run(context: &mut WorkflowContext<Self>, name: RunName) -> WorkflowResult<()> {
        context.wait_condition(|run| run.signals > 0).await?;
        let mut times_untold = 0;
        loop {
            let (signals, stops) = context.state(|run| (run.signals, run.stops));
            let (has_news, is_stopped) = (move |run: &Self| run.signals > signals, move |run: &Self| run.stops > stops);
            let task = Task { name: name.clone(), times_untold };
            let mut activity = pin!(context.execute_activity(Activities::advance, task, options(&name.user)));
            let rest = select! {
                rest = activity => rest,
                _ = context.wait_condition(is_stopped) => {
                    activity.cancel();
                    activity.await
                }
            };
            times_untold = if matches!(rest, Ok(AdvanceOutcome::Untold(_))) { times_untold + 1 } else { 0 };
            match rest {
                Ok(AdvanceOutcome::Ended) if !context.state(has_news) => return Ok(()),
                Ok(AdvanceOutcome::Ended) => {}
                Ok(AdvanceOutcome::Waits(None)) => context.wait_condition(has_news).await?,
                Ok(AdvanceOutcome::Waits(Some(time)) | AdvanceOutcome::Untold(time)) => select! {
                    _ = context.timer(time.max(Duration::from_millis(100))) => {}
                    news = context.wait_condition(has_news) => news?,
                },
                // An activity that has been cancelled is not tried again, and the stop may be yet to be logged.
                Err(_) if context.state(is_stopped) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// Counts a signal. Its details are in the database.
    #[signal]
    pub fn tell(&mut self, _context: &mut SyncWorkflowContext<Self>, signal: Signal) {
        self.signals += 1;
        self.stops += u64::from(signal == Signal::Stop);
    }
}

fn options(user: &str) -> ActivityOptions {
    ActivityOptions::with_start_to_close_timeout(LONGEST_ATTEMPT)
        .heartbeat_timeout(HEARTBEAT_TIMEOUT)
        // Users take turns at the workers, where Temporal has fairness turned on.
        .priority(Priority::builder().fairness_key(user).build())
        .retry_policy(RetryPolicy::builder().maximum_interval(LONGEST_BETWEEN_ATTEMPTS).build())
        .cancellation_type(ActivityCancellationType::WaitCancellationCompleted)
        // Or the worker that happens to have the workflow's task would jump the queue.
        .do_not_eagerly_execute(true)
        .build()
}
