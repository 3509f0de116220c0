//! Where a fork or a rerun of a video session writes.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::video::Job;
use crate::{Error, History, Payload, Request, Result};

const DESTINATION: &str = "destination";

/// For [`Branch::redirect`](crate::travel::Branch::redirect): gives a request a video that is none of the parent's and
/// replaces no file. That is `output`, which starts from `folder`, or else a new name under `folder`'s `output`.
pub fn new_outputs(
    parent: &History,
    folder: &Path,
    output: Option<PathBuf>,
) -> impl Fn(Request) -> Result<Request> + Sync + use<> {
    let taken = parent.events.iter().filter_map(|event| match &event.payload {
        Payload::UserMessage(request) => {
            request.options.get(DESTINATION).map(|destination| destination["video"].clone())
        }
        _ => None,
    });
    let (taken, folder): (Vec<Value>, _) = (taken.collect(), folder.to_owned());
    move |mut request| {
        if taken.is_empty() {
            let misplaced = || Error::BadInput("--output is for an agent that has the video tools".to_owned());
            return output.is_none().then_some(request).ok_or_else(misplaced);
        }
        let mut job = Job { folder: folder.clone(), output: output.clone(), ..Job::of(&request) };
        // A typed call may have named a folder, such as a music library.
        job.footage.retain(|path| !path.is_dir());
        let mut fresh = job.request_replacing_nothing(&request.text)?.options;
        keep_kind(&request.options[DESTINATION], &mut fresh[DESTINATION]);
        if let Some(video) = fresh[DESTINATION]["video"].as_str().filter(|video| taken.contains(&Value::from(*video))) {
            return Err(Error::BadInput(format!("{video} is the first session's output; choose another name")));
        }
        match request.options.get_mut(DESTINATION) {
            Some(destination) => *destination = fresh[DESTINATION].take(),
            None => request.options = fresh,
        }
        Ok(request)
    }
}

/// A name that the user chose also chose the kind of file.
fn keep_kind(earlier: &Value, fresh: &mut Value) {
    let video = |destination: &Value| PathBuf::from(destination["video"].as_str().unwrap_or_default());
    if earlier["is_named"] == true && fresh["is_named"] == false {
        let renamed = video(fresh).with_extension(video(earlier).extension().unwrap_or_default());
        fresh["video"] = renamed.to_string_lossy().into();
        fresh["is_named"] = true.into();
    }
}
