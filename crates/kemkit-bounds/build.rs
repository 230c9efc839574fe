//! Copies the lattice arithmetic's source, so that this crate can compile it over intervals.
//!
//! The copies differ only in where their names lead, and in their attributes, which would tie them to one CPU.
//! Every line keeps its number, so the place of a failure in a copy is its place in the original.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The files, from the folder of the crates.
const SOURCES: [&str; 19] = [
    "kemkit-kernels/src/lattice/dispatch.rs",
    "kemkit-kernels/src/lattice/field.rs",
    "kemkit-kernels/src/lattice/kernels.rs",
    "kemkit-kernels/src/lattice/simd.rs",
    "kemkit-kernels/src/lattice/portable/mod.rs",
    "kemkit-kernels/src/lattice/portable/arithmetic.rs",
    "kemkit-kernels/src/lattice/avx2/mod.rs",
    "kemkit-kernels/src/lattice/avx2/arithmetic.rs",
    "kemkit-kernels/src/lattice/avx512/mod.rs",
    "kemkit-kernels/src/lattice/avx512/arithmetic.rs",
    "kemkit-kernels/src/lattice/avx512/ntt.rs",
    "kemkit-kernels/src/lattice/neon/mod.rs",
    "kemkit-kernels/src/lattice/neon/arithmetic.rs",
    "kemkit-kernels/src/lattice/simd128/mod.rs",
    "kemkit-kernels/src/lattice/simd128/arithmetic.rs",
    "kemkit-kernels/src/lattice/ntt128.rs",
    "kemkit-kernels/src/simd/common.rs",
    "kemkit/src/pke/kpke/params.rs",
    "kemkit/src/pke/kpke/steps.rs",
];

/// Lines that begin so are left out.
const OMITTED: [&str; 8] = [
    "//!",
    "#![",
    "#[expect(",
    "#[inline",
    "#[target_feature(",
    "#[cfg(target_",
    "#[cfg_attr(target_arch",
    "#[cfg(all(target_arch",
];

const REPLACED: [(&str, &str); 7] = [
    ("core::arch::", "crate::instructions::"),
    ("kemkit_kernels::", "crate::"),
    // The proofs also call kernels without the checks on their inputs.
    ("static KERNELS", "pub static KERNELS"),
    ("pub(super) struct Kernels", "pub struct Kernels"),
    // The contracts are checked in every profile.
    ("debug_assert!", "assert!"),
    // Without the CPU's instructions, no call needs this.
    ("unsafe fn(", "fn("),
    ("unsafe {", "{"),
];

/// The functions that do nothing but reduce. The controls leave out each call to one in turn.
const REDUCTIONS: [&str; 2] = ["barrett_reduce", "reduce_sum"];

fn adapt(line: &str) -> String {
    if OMITTED.iter().any(|start| line.trim_start().starts_with(start)) {
        return "//\n".to_owned();
    }
    let mut line = format!("{line}\n");
    for (from, to) in REPLACED {
        line = line.replace(from, to);
    }
    for name in REDUCTIONS {
        if !line.contains(&format!("fn {name}(")) {
            line =
                line.replace(&format!("{name}("), &format!("crate::control::removable({name})("));
        }
    }
    line
}

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    for source in SOURCES {
        let (original, copy) = (Path::new("..").join(source), out.join(source));
        println!("cargo::rerun-if-changed={}", original.display());
        fs::create_dir_all(copy.parent().expect("it is in a folder"))?;
        fs::write(copy, String::from_iter(fs::read_to_string(original)?.lines().map(adapt)))?;
    }

    // The back ends name these modules too.
    let lattice = out.join("kemkit-kernels/src/lattice");
    fs::write(lattice.join("portable/scalar.rs"), "pub use crate::instructions::scalar::*;")?;
    for backend in ["portable", "avx2", "avx512", "neon", "simd128"] {
        for file in ["pack.rs", "sample.rs"] {
            fs::write(lattice.join(backend).join(file), "pub use crate::contracts::*;")?;
        }
    }
    Ok(())
}
