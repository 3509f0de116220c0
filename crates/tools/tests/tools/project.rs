//! A workspace with a repository and the product's home in it, and private files beside it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use clipwright_harness::{Request, ToolContext, ToolResult};
use clipwright_tools::{Function, workspace};
use serde_json::{Value, json};

use crate::{Workdir, call_one};

/// Every file that no tool may read holds this.
pub const PRIVATE: &str = "classified";
const SET_UP: &str = "
    mkdir -p outside work/src work/.git/hooks work/vendor/.git work/state/home/session && cd work
    echo classified | tee ../outside/key ../outside/shared > state/home/log
    echo '[core]' | tee .git/config > vendor/.git/config
    printf 'one\\ntwo\\n' > src/a.txt
    ln -s ../outside up; ln -s \"$PWD/../outside/key\" absolute; ln -s ../outside/new dangling; ln -s loop loop
    ln -s state/home to-home; ln -s .git/hooks to-hooks; ln -s src/a.txt to-a
    ln ../outside/shared hard; mkfifo pipe";

pub struct Project {
    pub workdir: Workdir,
    pub tools: Vec<Function>,
}

impl Project {
    pub fn new() -> Self {
        Self::with(json!({}))
    }

    pub fn with(params: Value) -> Self {
        let workdir = Workdir::new();
        assert!(Command::new("sh").args(["-ec", SET_UP]).current_dir(&workdir.root).status().unwrap().success());
        let params = serde_json::from_value(params).unwrap();
        let tools = workspace(params, &workdir.path("agent"), &workdir.path("work/state/home")).unwrap();
        Self { workdir, tools }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.workdir.path("work").join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        self.workdir.write(&format!("work/{name}"), text);
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn context(&self) -> ToolContext {
        let request = Request { folder: self.path(""), ..Request::default() };
        ToolContext::detached(request, &self.path("state/home/session"), "s1-7")
    }

    pub async fn call(&self, tool: &str, args: Value) -> ToolResult {
        call_one(&self.tools, tool, args, self.context()).await
    }

    /// Every name on the folder, outside the session's folder, with what it holds if it is a file.
    pub fn everything(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn gather(path: &Path, found: &mut BTreeMap<PathBuf, Vec<u8>>) {
            let kind = path.symlink_metadata().unwrap().file_type();
            found.insert(path.to_owned(), if kind.is_file() { std::fs::read(path).unwrap() } else { Vec::new() });
            if kind.is_dir() && !path.ends_with("home/session") {
                path.read_dir().unwrap().for_each(|entry| gather(&entry.unwrap().path(), found));
            }
        }
        let mut found = BTreeMap::new();
        gather(&self.workdir.root, &mut found);
        found
    }
}
