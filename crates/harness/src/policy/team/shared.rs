//! What a team shares: its board, its members and their mail. It changes only as the gate's answers come, in the order of
//! the log, so a replay or a resume builds it again.

use std::collections::{BTreeMap, BTreeSet};
use std::future::poll_fn;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};

use super::LEAD;
use super::board::TaskBoard;
use crate::text::prompt;
use crate::{Gate, Outcome};

#[derive(Default)]
pub(super) struct SharedState(Mutex<(TeamState, Vec<Waker>)>);

#[derive(Default)]
pub(super) struct TeamState {
    pub(super) board: TaskBoard,
    /// All members, including those that have gone, since their work can still be adopted or built on.
    pub(super) members: BTreeMap<String, Member>,
    /// Unread, by addressee.
    mail: BTreeMap<String, Vec<String>>,
    pub(super) adopted: BTreeSet<String>,
    /// Whether the lead has called `disband`, and so has chosen what to keep.
    pub(super) is_disbanded: bool,
    /// How the turn ends, once that is known.
    pub(super) outcome: Option<Outcome>,
    /// How many tools the lead has called.
    pub(super) lead_calls: usize,
}

pub(super) struct Member {
    pub(super) scoped_gate: Gate,
    pub(super) status: MemberStatus,
    /// The branches whose work it began with.
    pub(super) began_with: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum MemberStatus {
    Working,
    /// The member waits for mail.
    Waiting,
    Gone,
}

impl Member {
    /// Whether the branch is this member's own. A member that only reads has none, and works on its base's.
    pub(super) fn owns(&self, branch: &str) -> bool {
        self.scoped_gate.branch() == Some(branch) && !self.began_with.iter().any(|base| base == branch)
    }
}

impl SharedState {
    pub(super) fn look<T>(&self, look: impl FnOnce(&TeamState) -> T) -> T {
        look(&self.lock().0)
    }

    pub(super) fn change<T>(&self, change: impl FnOnce(&mut TeamState) -> T) -> T {
        let (team_state, waiting) = &mut *self.lock();
        let changed = change(team_state);
        waiting.drain(..).for_each(Waker::wake);
        changed
    }

    pub(super) async fn until(&self, is_so: impl Fn(&TeamState) -> bool) {
        poll_fn(|context| {
            let (team_state, waiting) = &mut *self.lock();
            if is_so(team_state) {
                return Poll::Ready(());
            }
            waiting.push(context.waker().clone());
            Poll::Pending
        })
        .await
    }

    /// Returns once the calls that they were in have ended.
    pub(super) async fn stop_members(&self, is_meant: impl Fn(&str) -> bool) {
        self.change(|team_state| {
            team_state.present().filter(|(name, _)| is_meant(name)).for_each(|(_, member)| member.scoped_gate.stop())
        });
        self.until(|team_state| !team_state.present().any(|(name, _)| is_meant(name))).await;
    }

    fn lock(&self) -> MutexGuard<'_, (TeamState, Vec<Waker>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl TeamState {
    pub(super) fn member(&self, name: &str) -> Result<&Member, String> {
        let names = || self.members.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        self.members.get(name).ok_or_else(|| format!("there is no member named {name}; the members are: {}", names()))
    }

    pub(super) fn present(&self) -> impl Iterator<Item = (&String, &Member)> {
        self.members.iter().filter(|(_, member)| member.status != MemberStatus::Gone)
    }

    /// The members who have changed something that no adopted work brings with it.
    pub(super) fn unadopted(&self) -> Vec<String> {
        let adopted = || self.adopted.iter().filter_map(|name| self.members.get(name));
        let is_left_out = |member: &Member| {
            let Some(branch) = member.scoped_gate.branch().filter(|branch| member.owns(branch)) else { return false };
            let is_brought =
                adopted().any(|other| other.owns(branch) || other.began_with.iter().any(|base| base == branch));
            member.scoped_gate.has_own_operations() || !is_brought && member.scoped_gate.may_have_own_files()
        };
        self.members.iter().filter(|(_, member)| is_left_out(member)).map(|(name, _)| name.clone()).collect()
    }

    pub(super) fn is_anyone_working(&self) -> bool {
        self.members.values().any(|member| member.status == MemberStatus::Working)
    }

    pub(super) fn check_reachable(&self, name: &str) -> Result<(), String> {
        let has_gone = name != LEAD && self.member(name)?.status == MemberStatus::Gone;
        if has_gone { Err(format!("{name} has left the team")) } else { Ok(()) }
    }

    /// A member with mail counts as working at once, so that the team never seems to wait when it does not.
    pub(super) fn post(&mut self, from: &str, to: &str, text: &str) {
        self.mail.entry(to.to_owned()).or_default().push(prompt("team.message", &[("from", &from), ("text", &text)]));
        if self.members.get(to).is_some_and(|member| member.status == MemberStatus::Waiting) {
            self.set_status(to, MemberStatus::Working);
        }
    }

    /// Sets the turn's outcome, unless it has one already.
    pub(super) fn end(&mut self, outcome: Outcome) {
        self.outcome.get_or_insert(outcome);
    }

    pub(super) fn has_mail(&self, name: &str) -> bool {
        self.mail.contains_key(name)
    }

    pub(super) fn take_mail(&mut self, name: &str) -> Option<String> {
        Some(self.mail.remove(name)?.join("\n\n"))
    }

    pub(super) fn set_status(&mut self, name: &str, status: MemberStatus) {
        self.members.get_mut(name).into_iter().for_each(|member| member.status = status);
    }

    /// Logs the board if it has changed, and tells each owner of a task that can now be begun.
    pub(super) fn change_board<T>(&mut self, gate: &Gate, change: impl FnOnce(&mut TaskBoard) -> T) -> T {
        let (before, were_ready) = (serde_json::json!(self.board), self.board.ready());
        let changed = change(&mut self.board);
        if serde_json::json!(self.board) != before {
            gate.note("board", &self.board);
        }
        for (id, owner) in self.board.ready().into_iter().filter(|ready| !were_ready.contains(ready)) {
            self.post("the board", &owner, &prompt("team.ready", &[("id", &id)]));
        }
        changed
    }
}
