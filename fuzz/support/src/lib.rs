//! What the fuzz targets share.

use std::fmt::Display;
use std::path::PathBuf;

pub use libfuzzer_sys::fuzz_target;

/// Puts a target's own seeds into its corpus. Call it as the target's `init`.
pub fn sow(seeds: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    let Some(corpus) = std::env::var_os("CORPUS").map(PathBuf::from) else { return };
    for (index, seed) in seeds.into_iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
}

/// An error's message must be short, and safe to show on a terminal.
pub fn check_message(error: impl Display) {
    let message = error.to_string();
    let is_safe = !message.contains(|c: char| c.is_control() && c != '\n');
    assert!(is_safe && (1..2000).contains(&message.len()), "{message:?}");
}
