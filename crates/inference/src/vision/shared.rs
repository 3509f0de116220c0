//! One worker for each network, which all threads share, so that a folder of clips loads its model once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use clipwright_jobs::{Error, Job, Result};
use clipwright_messages::message;

use super::{Network, Setup, Task};
use crate::worker::{self, Worker};

/// A worker that is not asked for so long ends, and gives its memory back.
const IDLE: Duration = Duration::from_secs(5);
const CANCEL_POLL: Duration = Duration::from_millis(40);

type Key = (PathBuf, Network);

struct Call {
    task: Task,
    bytes: Vec<u8>,
    answer: Sender<Result<Vec<Vec<f32>>>>,
}

/// Calls are sent with this lock held, so none reaches a thread that has decided to end.
fn running() -> MutexGuard<'static, BTreeMap<Key, Sender<Call>>> {
    static RUNNING: Mutex<BTreeMap<Key, Sender<Call>>> = Mutex::new(BTreeMap::new());
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn ask(program: &Path, setup: Setup, task: Task, bytes: Vec<u8>, job: &Job) -> Result<Vec<Vec<f32>>> {
    let (key, (answer, answered)) = ((program.to_owned(), setup.network), mpsc::channel());
    let name = setup.network.name();
    let start = || {
        let ((sender, calls), key) = (mpsc::channel(), key.clone());
        thread::spawn(move || serve(&key, &setup, &calls));
        sender
    };
    let _ = running().entry(key.clone()).or_insert_with(start).send(Call { task, bytes, answer });
    loop {
        match answered.recv_timeout(CANCEL_POLL) {
            Ok(answer) => return answer,
            Err(RecvTimeoutError::Timeout) => job.check_cancelled()?,
            Err(error) => {
                return Err(Error::Failed(message!("media.model.no_answer", name, error = error.to_string())));
            }
        }
    }
}

/// A child dies with the thread that started it, so it has a thread of its own.
fn serve(key: &Key, setup: &Setup, calls: &Receiver<Call>) {
    let start = || {
        let (name, first_line) = (setup.network.name(), worker::Setup::Vision(setup.clone()));
        Worker::start(&key.0, name, &setup.weights, false, &first_line, &Job::unwatched())
    };
    let end_unless_called = || {
        let mut running = running();
        calls.try_recv().inspect_err(|_| _ = running.remove(key)).ok()
    };
    let mut worker = None;
    while let Some(Call { task, bytes, answer }) = calls.recv_timeout(IDLE).ok().or_else(end_unless_called) {
        let asked = worker.take().map_or_else(start, Ok).and_then(|mut started| {
            // A worker that failed is not asked again.
            started.ask(&task, &bytes).inspect(|_| worker = Some(started))
        });
        let _ = answer.send(asked);
    }
}
