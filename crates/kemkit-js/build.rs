//! Lays out the module's memory.

const STACK_LEN: u32 = 1 << 20;
const MEMORY_LEN: u32 = 1 << 31;

fn main() {
    // WebAssembly has no guard pages. A stack that lies first overflows below address 0, which wraps to
    // an address above the memory's limit and traps.
    println!("cargo::rustc-link-arg=--stack-first");
    println!("cargo::rustc-link-arg=-zstack-size={STACK_LEN}");
    println!("cargo::rustc-link-arg=--max-memory={MEMORY_LEN}");
    println!("cargo::rerun-if-changed=build.rs");
}
