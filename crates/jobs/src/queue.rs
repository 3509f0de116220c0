//! The queue for heavy work: decoding, rendering and running local models. Users take turns in it.

use std::collections::BTreeMap;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The most cores that one tool keeps busy. More threads than this spend their time waiting for each other.
const CORES_A_TOOL: usize = 8;
/// How soon a tool that waits sees that it is cancelled.
const CANCEL_POLL: Duration = Duration::from_millis(40);

/// All agents in the process share this queue: Whisper's threads spin, so sharing cores would slow it many times over.
pub static HEAVY_WORK: LazyLock<FairQueue> = LazyLock::new(|| FairQueue::new((all_cores() / CORES_A_TOOL).max(1)));

/// How many threads the holder of a permit may keep busy. A confined child cannot see the container's CPU quota, so it
/// is told this number.
pub fn cores() -> usize {
    all_cores().min(CORES_A_TOOL)
}

fn all_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// A semaphore whose next permit goes to the user who was served longest ago, and to that user's oldest request.
pub struct FairQueue {
    state: Mutex<State>,
    changed: Condvar,
}

/// Dropping a permit lets the next request in.
pub struct Permit<'a>(&'a FairQueue);

#[derive(Default)]
struct State {
    free: usize,
    /// Counts arrivals and grants, to put them in order.
    clock: u64,
    /// The user of each request that waits, by its time of arrival.
    waiting: BTreeMap<u64, String>,
    last_served: BTreeMap<String, u64>,
}

impl FairQueue {
    fn new(permits: usize) -> Self {
        Self { state: Mutex::new(State { free: permits, ..State::default() }), changed: Condvar::new() }
    }

    /// Blocks until the user's turn, and polls `keeps_waiting` meanwhile. Returns `None` once that returns false.
    pub fn acquire(&self, user: &str, keeps_waiting: impl Fn() -> bool) -> Option<Permit<'_>> {
        let arrival = self.state().arrive(user);
        loop {
            if self.state().grant_if_next(arrival) {
                return Some(Permit(self));
            }
            if !keeps_waiting() {
                self.state().waiting.remove(&arrival);
                return None;
            }
            drop(self.changed.wait_timeout(self.state(), CANCEL_POLL));
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn arrive(&mut self, user: &str) -> u64 {
        self.clock += 1;
        self.waiting.insert(self.clock, user.to_owned());
        self.clock
    }

    fn grant_if_next(&mut self, arrival: u64) -> bool {
        let next = self.waiting.iter().min_by_key(|(arrival, user)| (self.last_served.get(*user), **arrival));
        if self.free == 0 || next.is_none_or(|(next, _)| *next != arrival) {
            return false;
        }
        self.free -= 1;
        self.clock += 1;
        self.last_served.extend(self.waiting.remove(&arrival).map(|user| (user, self.clock)));
        true
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.state().free += 1;
        self.0.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_take_turns_and_each_keeps_their_own_order() {
        let mut state = State::default();
        let requests = ["a1", "a2", "a3", "a4", "b1", "b2", "c1"].map(|name| (state.arrive(&name[..1]), name));
        let served = requests.map(|_| {
            state.free += 1;
            requests.iter().find(|(arrival, _)| state.grant_if_next(*arrival)).unwrap().1
        });
        assert_eq!(served, ["a1", "b1", "c1", "a2", "b2", "a3", "a4"]);
    }

    #[test]
    fn one_that_gives_up_holds_up_nobody() {
        let queue = FairQueue::new(1);
        let first = queue.acquire("a", || false);
        assert!(first.is_some() && queue.acquire("b", || false).is_none());
        drop(first);
        assert!(queue.acquire("a", || false).is_some());
    }
}
