mod faces;
mod gemm;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build");
    if std::env::var_os("CARGO_FEATURE_WORKER").is_none() {
        return Ok(());
    }
    faces::copy_weights()?;
    gemm::link_kernels()
}
