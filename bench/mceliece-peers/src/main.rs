//! Classic McEliece from `pqcrypto-classicmceliece` (the submission's AVX2 code) and `pq-mceliece`.
//! `bench` builds and starts this.

use getrandom::{SysRng, rand_core::UnwrapErr};
use harness::{Case, Suite};
use pq_mceliece::Algorithm;

/// `pqcrypto-classicmceliece` keeps its keys and matrices on the stack.
const STACK: usize = 256 << 20;
/// Calls in one sample, all with one key.
const CALLS: usize = 32;
const RANDOM: &str = "system randomness";

fn pq_mceliece(cases: &mut Vec<Case>, scheme: &str, set: Algorithm) {
    let mut suite = Suite { cases, scheme, implementation: "pq-mceliece" };
    let (public, key) = set.generate_keypair(UnwrapErr(SysRng));
    let (ciphertext, sent) = public.encapsulate(UnwrapErr(SysRng)).unwrap();
    let key = key.prepare();
    assert!(key.decapsulate(&ciphertext).unwrap() == sent);

    suite.each("keygen", RANDOM, 0..1, move |_| set.generate_keypair(UnwrapErr(SysRng)));
    suite.each("encaps", RANDOM, 0..CALLS, move |_| public.encapsulate(UnwrapErr(SysRng)));
    suite.each("decaps", "key prepared", 0..CALLS, move |_| key.decapsulate(&ciphertext));
}

macro_rules! sets {
    ($($module:ident $set:ident)+) => {[$(
        (|cases| {
            use pqcrypto_classicmceliece::$module::{decapsulate, encapsulate, keypair};
            let scheme = stringify!($module);
            let mut suite = Suite { cases, scheme, implementation: "pqcrypto" };
            let (public, key) = keypair();
            let (sent, ciphertext) = encapsulate(&public);
            assert!(decapsulate(&ciphertext, &key) == sent);

            suite.each("keygen", RANDOM, 0..1, |_| keypair());
            suite.each("encaps", RANDOM, 0..CALLS, move |_| encapsulate(&public));
            suite.each("decaps", "key in memory", 0..CALLS, move |_| decapsulate(&ciphertext, &key));
            pq_mceliece(cases, scheme, Algorithm::$set);
        }) as fn(&mut Vec<Case>),
    )+]};
}

fn serve() {
    let sets = sets! {
        mceliece348864 McEliece348864 mceliece348864f McEliece348864f
        mceliece460896 McEliece460896 mceliece460896f McEliece460896f
        mceliece6688128 McEliece6688128 mceliece6688128f McEliece6688128f
        mceliece6960119 McEliece6960119 mceliece6960119f McEliece6960119f
        mceliece8192128 McEliece8192128 mceliece8192128f McEliece8192128f
    };
    let mut cases = Vec::new();
    sets.iter().for_each(|add| add(&mut cases));
    harness::serve(cases);
}

fn main() {
    std::thread::Builder::new().stack_size(STACK).spawn(serve).unwrap().join().unwrap();
}
