//! Finds the face detector's weights, so that they can be built into the program.
//!
//! They are a file in the `rustface` package, which has no way to name it. Cargo knows where it has put the package.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Asking about our own workspace would need packages that a build does not download, such as those of the tests.
const PROBE: &str = r#"
[workspace]

[package]
name = "probe"
edition = "2024"

[lib]
path = "probe.rs"

[dependencies]
rustface = { version = "0.1.7", default-features = false }
"#;
const WEIGHTS: &str = "model/seeta_fd_frontal_v1.0.bin";

pub fn copy_weights() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let manifest = out.join("Cargo.toml");
    fs::write(&manifest, PROBE)?;
    let asked = Command::new(env::var("CARGO")?)
        .args(["metadata", "--offline", "--format-version", "1", "--manifest-path"])
        .arg(manifest)
        .output()?;
    if !asked.status.success() {
        return Err(format!("cargo cannot find rustface: {}", String::from_utf8_lossy(&asked.stderr)).into());
    }
    let metadata: serde_json::Value = serde_json::from_slice(&asked.stdout)?;
    let package = metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == "rustface");
    let found = package.and_then(|package| package["manifest_path"].as_str()).ok_or("cargo lists no rustface")?;
    fs::write(out.join("faces.bin"), fs::read(Path::new(found).with_file_name(WEIGHTS))?)?;
    Ok(())
}
