//! A folder to work in, and ways to make and measure media there.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A grey card that flashes and beeps together for the first fifth of each second.
const CARD: &str = "-f lavfi -i color=0x404040:320x180:RATE:d=LENGTH,drawbox=c=white:t=fill:enable=lt(mod(t+0.001\\,1)\\,0.2) \
                    -f lavfi -i aevalsrc=0.3*sin(5529*t)*lt(mod(t\\,1)\\,0.2):s=48000:d=LENGTH";

pub struct Workdir {
    root: TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Workdir {
    pub fn new() -> Self {
        Self { root: tempfile::tempdir().unwrap() }
    }

    /// With `card.mp4`, which lasts 12 s.
    pub fn with_card() -> Self {
        let workdir = Self::new();
        workdir.card("30", 12, "card.mp4");
        workdir
    }

    pub fn card(&self, rate: &str, seconds: u32, rest: &str) {
        self.ffmpeg(&format!("{} {rest}", CARD.replace("RATE", rate).replace("LENGTH", &seconds.to_string())));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in a folder, hidden ones too; none if it does not exist.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_clipwright"));
        command.args(args).current_dir(&self.root).env("CLIPWRIGHT_HOME", self.path("home")).stdin(Stdio::null());
        command.env("OPENAI_API_KEY", "test-key");
        for (name, _) in
            std::env::vars().filter(|(name, _)| name.starts_with("CLIPWRIGHT_") && name != "CLIPWRIGHT_HOME")
        {
            command.env_remove(name);
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.command(args).output().unwrap().into()
    }

    /// Runs a command that must succeed, and returns what it printed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let ran = self.run(args);
        assert_eq!(ran.code, Some(0), "{ran:?}");
        ran.out
    }

    /// The arguments are split at spaces.
    pub fn ffmpeg(&self, args: &str) -> Output {
        self.program("ffmpeg", ["-nostdin", "-hide_banner", "-y"].into_iter().chain(args.split_whitespace()))
    }

    pub fn say(&self, name: &str, text: &str) {
        self.program("espeak-ng", ["-v", "en-us", "-s", "150", "-w", name, text]);
    }

    pub fn probe(&self, name: &str) -> Value {
        let args = ["-v", "error", "-show_streams", "-show_format", "-of", "json", name];
        serde_json::from_slice(&self.program("ffprobe", args).stdout).unwrap()
    }

    pub fn seconds(&self, name: &str) -> f64 {
        self.probe(name)["streams"][0]["duration"].as_str().unwrap().parse().unwrap()
    }

    /// Integrated LUFS and true peak, as FFmpeg measures them.
    pub fn loudness(&self, name: &str) -> (f64, f64) {
        let log =
            String::from_utf8(self.ffmpeg(&format!("-i {name} -vn -af ebur128=peak=true -f null -")).stderr).unwrap();
        let last = |label: &str| log.rsplit_once(label).unwrap().1.split_whitespace().next().unwrap().parse().unwrap();
        (last(" I:"), last("Peak:"))
    }

    /// The level in dB of each 5 ms, after this filter.
    pub fn levels(&self, name: &str, filter: &str) -> Vec<f64> {
        let bytes =
            self.ffmpeg(&format!("-i {name} -vn -af {filter},aresample=16000:first_pts=0 -ac 1 -f f32le -")).stdout;
        let power = |block: &[u8]| {
            block.as_chunks().0.iter().map(|bytes| f64::from(f32::from_le_bytes(*bytes)).powi(2)).sum::<f64>()
        };
        bytes.chunks_exact(80 * 4).map(|block| 10.0 * (power(block) / 80.0 + 1e-12).log10()).collect()
    }

    /// The grey values that this filter leaves.
    pub fn greys(&self, name: &str, filter: &str) -> Vec<u8> {
        self.ffmpeg(&format!("-i {name} -an -vf {filter} -fps_mode passthrough -pix_fmt gray -f rawvideo -")).stdout
    }

    /// When the card's flashes and its beeps begin.
    pub fn marks(&self, name: &str) -> (Vec<f64>, Vec<f64>) {
        let onsets =
            |on: Vec<bool>| (1..on.len()).filter(|at| on[*at] && !on[at - 1]).map(|at| at as f64 / 200.0).collect();
        let flashes =
            self.greys(name, "fps=200:start_time=0,scale=1:1:flags=area").iter().map(|grey| *grey > 160).collect();
        (onsets(flashes), onsets(self.levels(name, "anull").iter().map(|level| *level > -22.0).collect()))
    }

    /// The source ranges on the first track of an OTIO file, in seconds.
    pub fn ranges(&self, name: &str) -> Vec<(f64, f64)> {
        let otio: Value = serde_json::from_str(&self.read(name)).unwrap();
        let seconds = |time: &Value| Some(time["value"].as_f64()? / time["rate"].as_f64()?);
        let range = |item: &Value| {
            let start = seconds(&item["source_range"]["start_time"])?;
            Some((start, start + seconds(&item["source_range"]["duration"])?))
        };
        otio["tracks"]["children"][0]["children"].as_array().unwrap().iter().filter_map(range).collect()
    }

    fn program<'a>(&self, name: &str, args: impl IntoIterator<Item = &'a str>) -> Output {
        let output = Command::new(name).args(args).current_dir(&self.root).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output
    }
}

impl Ran {
    /// It ended with this status and one line of error that holds all of these.
    #[track_caller]
    pub fn refused(&self, code: i32, parts: &[&str]) {
        let errors: Vec<_> = self.err.lines().skip_while(|line| !line.starts_with("error: ")).collect();
        assert!(
            self.code == Some(code) && errors.len() == 1 && parts.iter().all(|part| errors[0].contains(part)),
            "{self:?}"
        );
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

pub fn corpus(file: &str) -> String {
    Path::new(&std::env::var("CLIPWRIGHT_CORPUS").unwrap()).join("media").join(file).display().to_string()
}
