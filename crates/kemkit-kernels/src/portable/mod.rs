//! The back end for every CPU: safe Rust, shaped so that the compiler can vectorize it.

#![forbid(unsafe_code)]

mod arithmetic;
mod pack;
mod sample;

use crate::backend::Kernels;
use crate::keccak::{State, permutation};
use crate::poly1305::Accumulator;

pub(crate) const KERNELS: Kernels = Kernels {
    name: "portable",
    is_supported: || true,
    lanes: 1,

    permute,
    permute_lanes: |lanes| lanes.states().for_each(permute),

    ntt: arithmetic::ntt,
    inverse_ntt: arithmetic::inverse_ntt,
    multiplier: arithmetic::multiplier,
    dot: arithmetic::dot,
    add: arithmetic::add,
    subtract: arithmetic::subtract,

    sample_uniform: sample::uniform,
    sample_cbd2: sample::cbd2,
    sample_cbd3: sample::cbd3,

    encode: pack::encode,
    decode: pack::decode,
    is_canonical: pack::is_canonical,
    compress: pack::compress,
    decompress: pack::decompress,

    poly1305: |key, message| Accumulator::default().finish(key, message),

    #[cfg(feature = "frodo")]
    frodo: crate::frodo::portable::KERNELS,
    #[cfg(feature = "mceliece")]
    goppa: crate::goppa::Kernels::PORTABLE,
};

#[inline(never)]
fn permute(state: &mut State) {
    permutation::permute_scalar(state);
}

/// The high half of a product.
#[inline(always)]
fn mulhi(a: i16, b: i16) -> i16 {
    ((i32::from(a) * i32::from(b)) >> 16) as i16
}
