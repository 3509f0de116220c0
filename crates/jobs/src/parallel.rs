//! The same work on many files.

use std::sync::atomic::{AtomicU32, Ordering};

use clipwright_messages::{Message, message};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::{Error, Job};

/// Each worker may hold a large decoded picture, and FFmpeg has threads of its own.
const MOST_AT_ONCE: usize = 4;

impl Job {
    /// Works on several items at once, and returns the results in order. The first failure ends it.
    pub fn each<Item: Sync, Done: Send, E: From<Error> + Send>(
        &self,
        stage: Message,
        items: &[Item],
        work: impl Fn(&Item, &Self) -> Result<Done, E> + Sync,
    ) -> Result<Vec<Done>, E> {
        if let [only] = items {
            return Ok(vec![work(only, self)?]);
        }
        let threads = crate::cores().min(MOST_AT_ONCE);
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| Error::Unavailable(message!("media.no_thread", error = error.to_string())))?;
        let (quiet, done) = (self.quiet(), AtomicU32::new(0));
        let counted = |item| {
            self.check_cancelled()?;
            let result = work(item, &quiet);
            self.report(stage.clone(), f64::from(done.fetch_add(1, Ordering::Relaxed) + 1), items.len() as f64);
            result
        };
        pool.install(|| items.par_iter().with_max_len(1).map(counted).collect())
    }
}
