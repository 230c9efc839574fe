//! Support for kemkit's own tests: seeded bytes, conformance vectors, and running on each back end.

pub mod heap;
pub mod nist;
pub mod requests;
pub mod stack;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use kemkit_kernels::Backend;
use serde_json::Value;
use shake::{ExtendableOutput, Shake128, Shake128Reader, Update, XofReader};

/// Prints past the test harness's capture, so that a skip shows in a passing run.
pub fn announce(message: &str) {
    std::io::stderr().write_all(format!("{message}\n").as_bytes()).unwrap();
}

/// Reproducible bytes: SHAKE128 of a label, from an implementation that is not ours.
pub struct Stream(Shake128Reader);

impl Stream {
    /// The stream for `label`.
    pub fn new(label: &str) -> Self {
        Self(Shake128::default().chain(label).finalize_xof())
    }

    /// Fills `bytes`.
    pub fn fill(&mut self, bytes: &mut [u8]) {
        self.0.read(bytes);
    }

    /// The next `N` bytes.
    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.fill(&mut bytes);
        bytes
    }

    /// The next `len` bytes.
    pub fn bytes(&mut self, len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len];
        self.fill(&mut bytes);
        bytes
    }

    /// A number below `bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        u32::from_le_bytes(self.array()) as usize % bound
    }

    /// The stream as a source of randomness for `_with_rng` calls.
    pub fn rng(&mut self) -> impl FnMut(&mut [u8]) {
        |bytes| self.fill(bytes)
    }
}

/// A source of randomness that hands out exactly `bytes`.
pub fn replay(mut bytes: &[u8]) -> impl FnMut(&mut [u8]) {
    move |out| out.copy_from_slice(bytes.split_off(..out.len()).expect("ran out of coins"))
}

/// `bytes`, with one bit changed at `position`.
pub fn flipped(bytes: &[u8], position: usize) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[position] ^= 1 << (position % 8);
    bytes
}

/// `bytes` with each bit of the byte at `position` changed in turn. In a ciphertext, some leave the
/// message as it was, so that only the comparison can tell.
pub fn each_flip(bytes: &[u8], position: usize) -> impl Iterator<Item = Vec<u8>> {
    (0..8).map(move |bit| {
        let mut bytes = bytes.to_vec();
        bytes[position] ^= 1 << bit;
        bytes
    })
}

/// Room for the results of a batch.
pub fn slots<T>(count: usize) -> Vec<Option<T>> {
    (0..count).map(|_| None).collect()
}

/// Whether `KEMKIT_EMULATED` asks the slowest tests for a sample of their cases.
pub fn is_emulated() -> bool {
    std::env::var_os("KEMKIT_EMULATED").is_some()
}

/// The path of a conformance file, under `KEMKIT_VECTORS` or `../shared/vectors`.
///
/// If it is missing, the test is announced as skipped. With `KEMKIT_REQUIRE_VECTORS`, it fails.
pub fn vector_path(name: &str) -> Option<PathBuf> {
    let beside_checkout = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/vectors");
    let root = std::env::var_os("KEMKIT_VECTORS").map_or_else(beside_checkout, PathBuf::from);
    let path = root.join(name);
    if path.exists() {
        return Some(path);
    }
    let required = std::env::var_os("KEMKIT_REQUIRE_VECTORS").is_some();
    assert!(!required, "{} is missing", path.display());
    announce(&format!(
        "SKIPPED: no conformance vectors {name}; set KEMKIT_VECTORS to their folder"
    ));
    None
}

/// One case of a conformance file.
#[derive(Debug)]
pub struct Case(pub Value);

impl Case {
    /// A field that is text.
    pub fn text(&self, field: &str) -> &str {
        self.0[field].as_str().unwrap_or_else(|| panic!("no text field {field}"))
    }

    /// A field that is hex.
    pub fn bytes(&self, field: &str) -> Vec<u8> {
        hex::decode(self.text(field)).unwrap()
    }
}

/// The cases of a JSON conformance file, or none if [`vector_path`] skips it.
pub fn cases(name: &str) -> Vec<Case> {
    let Some(path) = vector_path(name) else { return Vec::new() };
    let cases: Vec<Value> = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(!cases.is_empty(), "{name} has no cases");
    cases.into_iter().map(Case).collect()
}

/// Those of a file's [`cases`] that are `wanted`. It fails if the file has none, because a test that
/// looped over them would check nothing.
pub fn cases_where(name: &str, wanted: impl FnMut(&Case) -> bool) -> Vec<Case> {
    let mut cases = cases(name);
    let is_skipped = cases.is_empty();
    cases.retain(wanted);
    assert!(is_skipped || !cases.is_empty(), "no case in {name} matches the filter");
    cases
}

/// Runs the calling test once on each back end of this CPU.
///
/// A process keeps its back end for life, so each run is a child process. If `KEMKIT_BACKEND` is
/// already set, the test runs here, on that one.
pub fn on_each_backend(test: impl FnOnce()) {
    if std::env::var_os("KEMKIT_BACKEND").is_some() {
        assert_eq!(Backend::requested().map(Backend::name), Ok(Backend::current().name()));
        return test();
    }
    let thread = std::thread::current();
    let name = thread.name().expect("the harness names each thread after its test");
    for backend in Backend::supported() {
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", name, "--include-ignored"])
            .env("KEMKIT_BACKEND", backend.name())
            .stderr(std::process::Stdio::inherit())
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.success() && report.contains(" 1 passed"),
            "on {backend:?}:\n{report}"
        );
    }
}
