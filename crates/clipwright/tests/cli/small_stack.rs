//! Windows gives a program's main thread 1 MiB of stack.

use std::process::Command;

use crate::workdir::{Ran, Workdir};

#[test]
fn an_edit_fits_a_main_thread_of_one_mebibyte() {
    let workdir = Workdir::with_card();
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -S -s 1024 && exec "$0" run 'keep the first second' card.mp4 -o cut.mp4"#]);
    shell.arg(env!("CARGO_BIN_EXE_clipwright")).current_dir(workdir.path("")).env("CLIPWRIGHT_HOME", "home");
    let ran = Ran::from(shell.output().unwrap());
    assert_eq!(ran.code, Some(0), "{ran:?}");
    assert_eq!(workdir.seconds("cut.mp4"), 1.0);
}
