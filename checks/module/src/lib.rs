//! The WebAssembly module that `check.mjs` runs on several secrets. A failure here is a trap there.

mod controls;
#[path = "../../src/bin/memcheck/exchanges.rs"]
mod exchanges;
mod residue;

use kemkit::RandomSource;
use kemkit::any::Algorithm;
use kemkit_kernels::Backend;

#[link(wasm_import_module = "trace")]
unsafe extern "C" {
    fn fill_with_secrets(bytes: *mut u8, len: usize);
}

struct Secrets;

impl RandomSource for Secrets {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), kemkit::Error> {
        // SAFETY: the host writes only these bytes.
        unsafe { fill_with_secrets(bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }
}

/// Runs every operation and then the controls, and returns the number of algorithms.
#[unsafe(no_mangle)]
extern "C" fn exchanges() -> usize {
    exchanges::run(Algorithm::all()).unwrap();
    controls::run().unwrap();
    Algorithm::all().count()
}

#[unsafe(no_mangle)]
extern "C" fn is_simd128() -> bool {
    Backend::current().name() == "simd128"
}
