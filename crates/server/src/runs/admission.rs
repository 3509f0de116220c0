//! Whether a new run is taken or turned away.

use std::collections::BTreeMap;

use clipwright_harness::Outcome;

use super::RunCommand;
use crate::problem::{Problem, RETRY_AFTER, Result};
use crate::users::Account;
use crate::{Service, TurnInput};

/// A server does not know how many workers there are.
const MOST_IN_A_CLUSTER: usize = 2000;
/// How far past the queue's size a user's runs may go with edits by hand.
const QUICK_CALLS_AT_ONCE: usize = 8;

impl Service {
    /// Admits or refuses a run. On one machine the run has reserved its session by now. `outcome` is that of the
    /// session's last turn.
    pub(super) async fn admit(&self, account: &Account, work: &RunCommand, outcome: Option<&Outcome>) -> Result<()> {
        if matches!(work, RunCommand::Cancel) {
            return Ok(());
        }
        if self.tasks.is_closed() {
            return Err(Problem::unavailable("the service is shutting down"));
        }
        let has_tokens = self.check_tokens(account).await;
        // No quota keeps a user from denying. The run pauses once the denial is logged.
        if work.is_denial(outcome) {
            return Ok(());
        }
        has_tokens?;
        account.check_storage(1).await?;
        // A person's word is not turned away: the run that asked for it was admitted.
        if matches!(work, RunCommand::Decide { .. }) || work.answer(outcome).is_some() {
            return Ok(());
        }
        let is_quick = matches!(work, RunCommand::Turn(params) if matches!(&params.input, TurnInput::Call(call) if self.host.is_quick(call)));
        let refusal = self.load_on(account).await?.refusal(is_quick);
        refusal.map_or(Ok(()), |why| Err(Problem::too_many(format!("{why}; try again later"), RETRY_AFTER)))?;
        self.count_request(account).await
    }

    async fn load_on(&self, account: &Account) -> Result<Load> {
        let (mut runs, reserved, most) = match &self.cluster {
            Some(cluster) => (cluster.coordinator.runs_by_user().await?, 0, MOST_IN_A_CLUSTER),
            None => {
                let count = |account: &Account| (account.name.clone(), account.runs.borrow().len());
                let runs: BTreeMap<_, _> = self.users.all().iter().map(|account| count(account)).collect();
                (runs, 1, self.host.most_runs())
            }
        };
        Ok(Load {
            own: runs.remove(&account.name).unwrap_or(0).saturating_sub(reserved),
            others: runs.into_values().collect(),
            most: self.settings.most_runs.unwrap_or(most),
            is_shared: self.users.are_several(),
        })
    }
}

/// The active or queued runs, without the one that asks to join them.
struct Load {
    own: usize,
    /// The runs of each other user.
    others: Vec<usize>,
    most: usize,
    /// The service has more than one user.
    is_shared: bool,
}

impl Load {
    /// A user gets another place only while more are free than they hold, so one user takes at most half of them.
    fn refusal(&self, is_quick: bool) -> Option<String> {
        let Self { own, most, .. } = *self;
        let too_many_own =
            || format!("you have {own} runs at work or queued, which is your share of the {most} places");
        if is_quick {
            return (own >= most.saturating_add(QUICK_CALLS_AT_ONCE)).then(too_many_own);
        }
        // Answers and quick calls are let in past a user's share, and must not cost the others their places.
        let held_by_others: usize = self.others.iter().map(|runs| most.div_ceil(2).min(*runs)).sum();
        let free = most.saturating_sub(own + held_by_others);
        if free == 0 {
            return Some(format!("{most} runs are at work or queued"));
        }
        (self.is_shared && own >= free).then(too_many_own)
    }
}

#[test]
fn each_user_leaves_room_for_the_next() {
    let places = |others: &[usize], is_shared, is_quick| {
        let load = |own| Load { own, others: others.to_vec(), most: 8, is_shared };
        (0..).find(|own| load(*own).refusal(is_quick).is_some()).unwrap()
    };
    assert_eq!(places(&[], false, false), 8);
    let others: [&[usize]; 6] = [&[0], &[4], &[100], &[4, 2], &[4, 2, 1], &[4, 2, 1, 1]];
    assert_eq!(others.map(|others| places(others, true, false)), [4, 2, 2, 1, 1, 0]);
    assert_eq!(places(&[4, 2, 1, 1], true, true), 8 + QUICK_CALLS_AT_ONCE);
}
