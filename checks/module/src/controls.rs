//! One leak of each kind. The check must report all of these functions, and no other.

use std::hint::{black_box, select_unpredictable};

use kemkit::any::EphemeralKey;

use crate::Secrets;
use crate::exchanges::Result;

/// The secret has come all the way through the library, which shows that no step on the way made it public.
pub fn run() -> Result {
    let key = EphemeralKey::generate_with_rng("X-Wing".parse()?, &mut Secrets)?;
    let (ciphertext, _) = key.encapsulation_key().encapsulate_with_rng(&mut Secrets)?;
    for &secret in key.decapsulate(&ciphertext)?.as_bytes() {
        let leaks =
            [leaky_branch, leaky_select, leaky_load, leaky_store, leaky_fill, leaky_division];
        leaks.iter().for_each(|leak| leak(secret.into()));
        leaky_call(secret.into());
    }
    Ok(())
}

#[inline(never)]
fn leaky_branch(secret: usize) {
    if secret & 1 == 0 {
        black_box(());
    }
}

#[inline(never)]
fn leaky_select(secret: usize) {
    black_box(select_unpredictable(secret & 1 == 0, black_box(3), black_box(5)));
}

#[inline(never)]
fn leaky_load(secret: usize) {
    black_box(black_box(&[0u8; 256])[secret & 255]);
}

#[inline(never)]
fn leaky_store(secret: usize) {
    black_box(&mut [0u8; 256])[secret & 255] = 1;
}

#[inline(never)]
fn leaky_fill(secret: usize) {
    black_box(&mut [0u8; 256])[..secret & 255 | 1].fill(1);
}

#[inline(never)]
fn leaky_division(secret: usize) {
    black_box(secret / black_box(3329));
}

/// It chooses between two functions without a look-up, and neither does anything that is traced.
#[inline(never)]
fn leaky_call(secret: usize) {
    let [a, b] = black_box::<[fn() -> u8; 2]>([|| 3, || 5]).map(|function| function as usize);
    let chosen = a ^ ((a ^ b) & black_box((secret & 1).wrapping_neg()));
    // SAFETY: it is one of the two functions.
    black_box(unsafe { std::mem::transmute::<usize, fn() -> u8>(chosen) }());
}
