//! The two back ends for x86-64 with AVX-512.
//!
//! The kernels of Classic McEliece and FrodoKEM are AVX2's.

mod arithmetic;
mod keccak;
mod ntt;
mod pack;
mod poly1305;
mod sample;
pub(crate) mod vector;

use crate::avx2;
use crate::backend::{Kernels, cpu_has};

/// For Skylake and Cascade Lake servers. A 512-bit vector would slow their clock for the whole
/// program, so this has none.
pub(crate) const NARROW_KERNELS: Kernels = Kernels {
    name: "avx512vl",
    is_supported: || (avx2::KERNELS.is_supported)() && cpu_has!("avx512f", "avx512vl"),
    permute: keccak::permute,
    permute_lanes: keccak::permute_four_lanes,
    ..avx2::KERNELS
};

/// For Ice Lake, Zen 4 and later.
pub(crate) const KERNELS: Kernels = Kernels {
    name: "avx512",
    is_supported: || {
        (NARROW_KERNELS.is_supported)()
            && cpu_has!("avx512bw", "avx512vbmi", "avx512vbmi2", "avx512ifma")
    },
    lanes: 8,

    permute: keccak::permute,
    permute_lanes: keccak::permute_lanes,

    ntt: ntt::forward,
    inverse_ntt: ntt::inverse,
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

    poly1305: poly1305::tag,

    #[cfg(feature = "frodo")]
    frodo: avx2::KERNELS.frodo,
    #[cfg(feature = "mceliece")]
    goppa: avx2::KERNELS.goppa,
};
