//! A team's tasks: who has which, and which wait for which.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::LEAD;

const MOST_TASKS: usize = 100;

#[derive(Debug, Default, Serialize)]
pub(super) struct TaskBoard(Vec<Task>);

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct Task {
    /// The task's number, from 1.
    pub(super) id: usize,
    pub(super) subject: String,
    pub(super) description: String,
    pub(super) needs: Vec<usize>,
    pub(super) owner: Option<String>,
    pub(super) status: TaskStatus,
    pub(super) result: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum TaskStatus {
    Pending,
    InProgress,
    Completed,
    Failed,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewTask {
    /// A few words.
    subject: String,
    #[serde(default)]
    description: String,
    /// The ids of the tasks that must be completed first.
    #[serde(default)]
    needs: Vec<usize>,
    /// The member that is to do it. Without one, any member may claim it.
    pub(super) owner: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Change {
    id: usize,
    /// `in_progress` claims it, and `pending` gives it back.
    status: Option<TaskStatus>,
    /// What came of it.
    result: Option<String>,
    /// More tasks that must be completed first.
    #[serde(default)]
    needs: Vec<usize>,
    /// Only the lead can give a task to a member.
    pub(super) owner: Option<String>,
}

impl TaskBoard {
    pub(super) fn create(&mut self, NewTask { subject, description, needs, owner }: NewTask) -> Result<Task, String> {
        if self.0.len() >= MOST_TASKS {
            return Err(format!("the board holds at most {MOST_TASKS} tasks"));
        }
        needs.iter().try_for_each(|need| self.get(*need).map(drop))?;
        let (id, status) = (self.0.len() + 1, TaskStatus::Pending);
        self.0.push(Task { id, subject, description, needs, owner, status, result: None });
        self.get(id).cloned()
    }

    pub(super) fn get(&self, id: usize) -> Result<&Task, String> {
        self.0.iter().find(|task| task.id == id).ok_or_else(|| format!("there is no task {id}"))
    }

    /// Applies all of the change, or none of it.
    pub(super) fn update(&mut self, by: &str, change: Change) -> Result<Task, String> {
        let (id, mut task) = (change.id, self.get(change.id)?.clone());
        match (&task.owner, task.status) {
            (_, TaskStatus::Completed) => return Err(format!("task {id} is already completed")),
            (Some(owner), TaskStatus::InProgress) if owner != by => {
                return Err(format!("{owner} has claimed task {id}"));
            }
            (Some(owner), _) if owner != by && by != LEAD => return Err(format!("task {id} belongs to {owner}")),
            _ if by != LEAD && change.owner.as_ref().is_some_and(|owner| owner != by) => {
                return Err("only the lead can give a task to a member".to_owned());
            }
            _ => {}
        }
        for need in change.needs {
            if self.leads_to(self.get(need)?.id, id) {
                return Err(format!("task {id} cannot need task {need}: that would be a cycle"));
            }
            task.needs.push(need);
        }
        match (change.status, self.unmet(&task).first()) {
            (Some(TaskStatus::InProgress | TaskStatus::Completed), Some(need)) => {
                return Err(format!("task {id} waits for task {need}"));
            }
            (Some(TaskStatus::Pending), _) => task.owner = change.owner,
            (Some(_), _) if change.owner.as_ref().is_some_and(|owner| owner != by) => {
                return Err("a member claims its task itself; leave out the status".to_owned());
            }
            (Some(_), _) => task.owner = Some(by.to_owned()),
            (None, _) => task.owner = change.owner.or(task.owner),
        }
        (task.status, task.result) = (change.status.unwrap_or(task.status), change.result.or(task.result));
        self.0[id - 1] = task.clone();
        Ok(task)
    }

    /// Frees what a member that has gone left unfinished.
    pub(super) fn release(&mut self, member: &str) {
        let is_open = |task: &&mut Task| matches!(task.status, TaskStatus::Pending | TaskStatus::InProgress);
        for task in self.0.iter_mut().filter(is_open).filter(|task| task.owner.as_deref() == Some(member)) {
            (task.owner, task.status) = (None, TaskStatus::Pending);
        }
    }

    /// The tasks that their owners can begin now, with those owners.
    pub(super) fn ready(&self) -> Vec<(usize, String)> {
        let ready = self.0.iter().filter(|task| task.status == TaskStatus::Pending && self.unmet(task).is_empty());
        ready.filter_map(|task| Some((task.id, task.owner.clone()?))).collect()
    }

    /// A line for each task.
    pub(super) fn listing(&self) -> String {
        let line = |task: &Task| {
            let owner = task.owner.as_ref().map(|owner| format!(", {owner}")).unwrap_or_default();
            let waits: String = self.unmet(task).iter().map(|need| format!(", waits for {need}")).collect();
            let status = serde_json::json!(task.status);
            format!("{}. {} ({}{owner}{waits})", task.id, task.subject, status.as_str().unwrap_or_default())
        };
        if self.0.is_empty() { "none".to_owned() } else { self.0.iter().map(line).collect::<Vec<_>>().join("\n") }
    }

    fn unmet(&self, task: &Task) -> Vec<usize> {
        task.needs.iter().copied().filter(|need| self.0[need - 1].status != TaskStatus::Completed).collect()
    }

    /// Whether `from` is `to`, or needs it by any way.
    fn leads_to(&self, from: usize, to: usize) -> bool {
        let (mut seen, mut next) = (std::collections::BTreeSet::new(), vec![from]);
        while let Some(id) = next.pop() {
            next.extend(self.0[id - 1].needs.iter().filter(|need| seen.insert(**need)));
        }
        from == to || seen.contains(&to)
    }
}

#[test]
fn a_task_is_claimed_once_after_what_it_needs_and_cycles_are_refused() {
    use serde_json::{from_value, json};
    let mut board = TaskBoard::default();
    for needs in [vec![], vec![1], vec![2]] {
        board.create(NewTask { needs, ..NewTask::default() }).unwrap();
    }
    assert_eq!(board.create(NewTask { needs: vec![4], ..NewTask::default() }), Err("there is no task 4".to_owned()));
    for (by, change, refusal) in [
        ("ann", json!({"id": 1, "needs": [3]}), Some("task 1 cannot need task 3: that would be a cycle")),
        ("ann", json!({"id": 1, "needs": [1]}), Some("task 1 cannot need task 1: that would be a cycle")),
        ("bob", json!({"id": 2, "status": "in_progress"}), Some("task 2 waits for task 1")),
        ("ann", json!({"id": 1, "status": "in_progress"}), None),
        ("bob", json!({"id": 1, "status": "in_progress"}), Some("ann has claimed task 1")),
        (LEAD, json!({"id": 1, "owner": "bob"}), Some("ann has claimed task 1")),
        ("ann", json!({"id": 2, "owner": "bob"}), Some("only the lead can give a task to a member")),
        (LEAD, json!({"id": 2, "owner": "bob"}), None),
        ("ann", json!({"id": 1, "status": "completed"}), None),
        ("ann", json!({"id": 1, "status": "pending"}), Some("task 1 is already completed")),
        ("ann", json!({"id": 2, "status": "in_progress"}), Some("task 2 belongs to bob")),
        ("bob", json!({"id": 2, "status": "in_progress"}), None),
    ] {
        assert_eq!(board.update(by, from_value(change.clone()).unwrap()).err().as_deref(), refusal, "{change}");
    }
    board.release("bob");
    assert_eq!(board.listing(), "1.  (completed, ann)\n2.  (pending)\n3.  (pending, waits for 2)");
}
