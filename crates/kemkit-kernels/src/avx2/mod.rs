//! The back end for x86-64 with AVX2: Haswell, Zen and later.

mod arithmetic;
pub(crate) mod keccak;
mod pack;
mod poly1305;
mod sample;
pub(crate) mod vector;

use crate::backend::{Kernels, cpu_has};

pub(crate) const KERNELS: Kernels = Kernels {
    name: "avx2",
    is_supported: || cpu_has!("avx2", "bmi1", "bmi2", "popcnt"),
    lanes: 4,

    permute: keccak::permute,
    permute_lanes: keccak::permute_lanes,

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

    poly1305: poly1305::tag,

    #[cfg(feature = "frodo")]
    frodo: crate::frodo::avx2::KERNELS,
    #[cfg(feature = "mceliece")]
    goppa: crate::goppa::avx2::KERNELS,
};
