//! Calls as a binding makes them. After each, the host compares the stack with that of the other runs.

use std::hint::black_box;

use kemkit::RandomSource;
use kemkit::any::{Algorithm, EphemeralKey};
use kemkit::mkem::Setup;
use kemkit_kernels::protect;
use kemkit_kernels::protect::WRAPPER_STACK;

use crate::Secrets;

#[link(wasm_import_module = "trace")]
unsafe extern "C" {
    safe fn checkpoint();
}

/// The library wipes its own frames. This allowance is only for the secrets that it returns.
fn call<T>(work: impl FnOnce() -> T) -> T {
    let result = protect!(2 * WRAPPER_STACK, || work());
    checkpoint();
    result
}

#[unsafe(no_mangle)]
extern "C" fn protected_calls() {
    for algorithm in Algorithm::all() {
        let key = call(|| EphemeralKey::generate_with_rng(algorithm, &mut Secrets).unwrap());
        let mut ciphertext = Vec::new();
        for public in [key.encapsulation_key(), key.encapsulation_key().prepare()] {
            ciphertext = call(|| public.encapsulate_with_rng(&mut Secrets).unwrap().0);
        }
        call(|| drop(key.decapsulate(&ciphertext).unwrap()));

        if let Ok(setup) = Setup::new(algorithm) {
            let key = call(|| setup.generate_with_rng(&mut Secrets).unwrap());
            let publics = vec![key.encapsulation_key(); 5];
            let whole = call(|| setup.encapsulate_with_rng(&publics, &mut Secrets).unwrap().0);
            call(|| drop(whole.decapsulate(&key).unwrap()));
        }
    }
}

/// The control, which leaves a secret below the part of the stack that is wiped.
#[unsafe(no_mangle)]
extern "C" fn call_with_too_short_a_wipe() {
    #[inline(never)]
    fn leak() {
        let mut frame = [0; 8 << 10];
        Secrets.fill(&mut frame[..1]).unwrap();
        black_box(&frame);
    }
    call(leak);
}
