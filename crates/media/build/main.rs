mod faces;
mod gemm;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build");
    faces::copy_weights()?;
    gemm::link_kernels()
}
