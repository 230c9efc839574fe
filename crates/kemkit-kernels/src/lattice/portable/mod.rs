//! The ring's kernels in safe Rust, shaped so that the compiler can vectorize them.

#![forbid(unsafe_code)]

mod arithmetic;
mod pack;
mod sample;
mod scalar;

use super::kernels::Kernels;

pub(super) const KERNELS: Kernels = Kernels {
    ntt: arithmetic::ntt,
    inverse_ntt: arithmetic::inverse_ntt,
    multiplier: arithmetic::multiplier,
    dot: arithmetic::dot,
    add: arithmetic::add,
    add_segments: arithmetic::add_segments,
    subtract: arithmetic::subtract,

    sample_uniform: sample::uniform,
    sample_cbd2: sample::cbd2,
    sample_cbd3: sample::cbd3,

    encode: pack::encode,
    decode: pack::decode,
    is_canonical: pack::is_canonical,
    compress: pack::compress,
    decompress: pack::decompress,
};
