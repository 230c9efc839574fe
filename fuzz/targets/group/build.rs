//! Wraps kemkit-group's `lib.rs` in a module, and opens its private modules to the rest of this crate.

use std::path::Path;
use std::{env, fs};

fn main() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../crates/kemkit-group/src");
    let root = folder.join("lib.rs");
    println!("cargo::rerun-if-changed={}", root.display());
    let items = fs::read_to_string(root).unwrap().replace("\nmod ", "\npub(crate) mod ");
    let out = Path::new(&env::var_os("OUT_DIR").unwrap()).join("source.rs");
    fs::write(out, format!("#[path = {folder:?}]\nmod source {{\n{items}}}\n")).unwrap();
}
