//! FrodoKEM from liboqs and from `frodo-kem`. `bench` builds and starts this.

use frodo_kem::Algorithm as Rust;
use getrandom::{SysRng, rand_core::UnwrapErr};
use harness::{Case, Suite};
use oqs::kem::{Algorithm as C, Kem};

/// Calls in one sample, all with one key.
const CALLS: usize = 2;
const RANDOM: &str = "system randomness";
const HELD: &str = "key in memory";

/// This version has only the unsalted variant, which hashes up to 160 bytes less.
fn liboqs(cases: &mut Vec<Case>, scheme: &str, set: C) {
    let mut suite = Suite { cases, scheme, implementation: "liboqs" };
    let kem: &Kem = Box::leak(Box::new(Kem::new(set).unwrap()));
    let (public, key) = kem.keypair().unwrap();
    let (ciphertext, sent) = kem.encapsulate(&public).unwrap();
    assert!(kem.decapsulate(&key, &ciphertext).unwrap() == sent);

    suite.each("keygen", RANDOM, 0..CALLS, |_| kem.keypair());
    suite.each("encaps", RANDOM, 0..CALLS, move |_| kem.encapsulate(&public));
    suite.each("decaps", HELD, 0..CALLS, move |_| kem.decapsulate(&key, &ciphertext));
}

fn frodo_kem(cases: &mut Vec<Case>, scheme: &str, set: Rust) {
    let mut suite = Suite { cases, scheme, implementation: "frodo-kem" };
    let rng = || UnwrapErr(SysRng);
    let (public, key) = set.generate_keypair(&mut rng());
    let (ciphertext, sent) = public.encapsulate_with_rng(&mut rng()).unwrap();
    assert!(set.decapsulate(&key, &ciphertext).unwrap().0 == sent);

    suite.each("keygen", RANDOM, 0..CALLS, move |_| set.generate_keypair(&mut rng()));
    suite.each("encaps", RANDOM, 0..CALLS, move |_| public.encapsulate_with_rng(&mut rng()));
    suite.each("decaps", HELD, 0..CALLS, move |_| set.decapsulate(&key, &ciphertext));
}

fn main() {
    oqs::init();
    let mut cases = Vec::new();
    for (scheme, c, rust) in [
        ("FrodoKEM-640-AES", C::FrodoKem640Aes, Rust::FrodoKem640Aes),
        ("FrodoKEM-640-SHAKE", C::FrodoKem640Shake, Rust::FrodoKem640Shake),
        ("FrodoKEM-976-AES", C::FrodoKem976Aes, Rust::FrodoKem976Aes),
        ("FrodoKEM-976-SHAKE", C::FrodoKem976Shake, Rust::FrodoKem976Shake),
        ("FrodoKEM-1344-AES", C::FrodoKem1344Aes, Rust::FrodoKem1344Aes),
        ("FrodoKEM-1344-SHAKE", C::FrodoKem1344Shake, Rust::FrodoKem1344Shake),
    ] {
        liboqs(&mut cases, scheme, c);
        frodo_kem(&mut cases, scheme, rust);
    }
    harness::serve(cases);
}
