//! The ring's kernels for WebAssembly's vectors, eight coefficients at a time.
//!
//! The engine compiles them again for its CPU, so they keep to what is cheap on both x86 and Arm. Addition
//! and subtraction are the portable code, which the compiler vectorizes.
//!
//! In a browser the calls are direct, so the kernels forbid inlining, which would copy them into each caller.

mod arithmetic;
#[path = "../ntt128.rs"]
mod ntt;
mod pack;
mod sample;

use super::kernels::Kernels;
use super::portable;

pub(super) const KERNELS: Kernels = Kernels {
    ntt: ntt::ntt,
    inverse_ntt: ntt::inverse_ntt,
    multiplier: arithmetic::multiplier,
    dot: arithmetic::dot,

    sample_uniform: sample::uniform,
    sample_cbd2: sample::cbd2,
    sample_cbd3: sample::cbd3,

    encode: pack::encode,
    decode: pack::decode,
    is_canonical: pack::is_canonical,
    compress: pack::compress,
    decompress: pack::decompress,

    ..portable::KERNELS
};
