//! Colour looks and LUTs.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use clipwright_messages::message;
use clipwright_timeline::Look;
use clipwright_timeline::plan::Grade;

use crate::ffmpeg::Call;
use crate::{Error, Job, Result};

/// A cube of 129 points a side, the largest in use, takes about half of this.
const LARGEST_LUT_BYTES: u64 = 128 << 20;

/// The filters, which work on RGB and run in `folder`; empty if there are none. `number` tells a render's grades apart.
pub(super) fn filters(grade: &Grade, number: usize, folder: &Path, job: &Job) -> Result<String> {
    static LOOKS: LazyLock<BTreeMap<Look, String>> =
        LazyLock::new(|| serde_saphyr::from_str(include_str!("../../data/looks.yaml")).expect("the looks are valid"));
    let lut = grade.lut.as_ref().map(|lut| lut_filter(&lut.path, number, folder, job)).transpose()?;
    let look = Some(LOOKS[&grade.look].clone()).filter(|look| !look.is_empty());
    Ok(lut.into_iter().chain(look).collect::<Vec<_>>().join(","))
}

/// Refuses a file that FFmpeg cannot use as a LUT.
pub fn check_lut(path: &Path, job: &Job) -> Result<()> {
    let folder = tempfile::tempdir().map_err(Error::at(&std::env::temp_dir()))?;
    lut_filter(path, 0, folder.path(), job).map(|_| ())
}

/// The LUT is copied under a name of ours, since a filter names its file inside the graph.
fn lut_filter(path: &Path, number: usize, folder: &Path, job: &Job) -> Result<String> {
    let refuse = || Error::BadInput(message!("render.not_a_lut", path));
    if fs::metadata(path).map_err(Error::at(path))?.len() > LARGEST_LUT_BYTES {
        return Err(refuse());
    }
    let is_3dl = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("3dl"));
    let name = format!("lut{number}.{}", if is_3dl { "3dl" } else { "cube" });
    let bytes = fs::read(path).map_err(Error::at(path))?;
    // FFmpeg reads only lines that it knows, and knows none that is indented or follows a byte order mark.
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.trim_start_matches('\u{feff}').lines().map(|line| line.trim().replace('\t', " ") + "\n");
    let table: String = lines.filter(|line| !line.contains("_INPUT_RANGE")).collect();
    let filter = format!("{}={name}", if table.contains("LUT_1D_SIZE") { "lut1d" } else { "lut3d" });
    fs::write(folder.join(name), table).map_err(Error::at(folder))?;
    let trial = ["-f", "lavfi", "-i", "color=size=16x16", "-vf", &filter, "-frames:v", "1", "-f", "null", "-"];
    match Call::ffmpeg()?.works_in(folder).args(trial).start(job)?.finish() {
        Err(Error::Failed(_)) => Err(refuse()),
        tried => tried.map(|()| filter),
    }
}
