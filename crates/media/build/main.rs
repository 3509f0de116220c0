mod faces;
mod matrices;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build");
    faces::copy_weights()?;
    matrices::link_tiled_products()
}
