//! The ring's kernels for AVX-512, 32 coefficients at a time.

mod arithmetic;
mod ntt;
mod pack;
mod sample;

use super::kernels::Kernels;

pub(super) const KERNELS: Kernels = Kernels {
    ntt: ntt::forward,
    inverse_ntt: ntt::inverse,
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
