//! Gives whisper.cpp its tiled GEMM kernels, which it builds only if `GGML_LLAMAFILE` is set in the environment.
//!
//! No package can set that for `cargo install`. So the two files that the option changes are compiled here, from the
//! sources that `whisper-rs-sys` has just built, and the linker finds them before that crate's own.
//! On a processor with AVX-512 and VNNI, ggml is made to call `src/whisper/gemm` in their place.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

/// A thread that waits for the others gives up its core. Word times are found on four threads, whatever is asked for.
const YIELDING: &str = "#include <immintrin.h>\n#include <sched.h>\n#define _mm_pause sched_yield\n";

pub fn link_kernels() -> Result<(), Box<dyn Error>> {
    println!("cargo::rustc-check-cfg=cfg(vnni_gemm)");
    // Only there is `-march=native` known to be what CMake chose.
    if (env::var("CARGO_CFG_TARGET_ARCH")?, env::var("CARGO_CFG_TARGET_OS")?) != ("x86_64".into(), "linux".into()) {
        return Ok(());
    }
    let built = PathBuf::from(env::var("DEP_WHISPER_ROOT")?);
    let settings = fs::read_to_string(built.join("build/CMakeCache.txt"))?;
    let is_usual_build = ["GGML_NATIVE:BOOL=ON", "GGML_LLAMAFILE:BOOL=OFF", "GGML_OPENMP:BOOL=OFF"]
        .iter()
        .all(|setting| settings.lines().any(|line| line == *setting));
    if !is_usual_build {
        return Ok(());
    }
    let ggml = built.join("whisper.cpp/ggml");
    let mut c = cc::Build::new();
    c.includes(["include", "src", "src/ggml-cpu"].map(|folder| ggml.join(folder)));
    c.opt_level(3).warnings(false).flag("-march=native").define("_XOPEN_SOURCE", "600");
    for name in ["NDEBUG", "_GNU_SOURCE", "GGML_USE_CPU_REPACK", "GGML_USE_LLAMAFILE"] {
        c.define(name, None);
    }
    let mut cpp = c.clone();
    let kernels = cpp.cpp(true).std("gnu++17").file(ggml.join("src/ggml-cpu/llamafile/sgemm.cpp"));
    if has_vnni() {
        println!("cargo::rustc-cfg=vnni_gemm");
        c.define("llamafile_sgemm", "clipwright_sgemm").define("ggml_compute_forward_unary", "clipwright_unary");
    }
    let header = PathBuf::from(env::var("OUT_DIR")?).join("yielding.h");
    fs::write(&header, YIELDING)?;
    c.flag("-include")
        .flag(header)
        .std("gnu11")
        .file(ggml.join("src/ggml-cpu/ggml-cpu.c"))
        .objects(kernels.try_compile_intermediates()?);
    Ok(c.link_lib_modifier("+whole-archive").try_compile("ggml-tiled")?)
}

fn has_vnni() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vnni");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
