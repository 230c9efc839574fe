//! The back end for 64-bit Arm. It comes in two forms, of which a CPU supports one: with the SHA-3
//! instructions, and without.
//!
//! NEON is part of the target, so the compiler vectorizes what is taken from the portable back end.

mod arithmetic;
mod keccak;
mod pack;
mod sample;
mod vector;

use crate::backend::{Kernels, cpu_has};
use crate::portable;

pub(crate) const KERNELS: Kernels = Kernels {
    name: "neon",
    is_supported: || !cpu_has!("sha3"),
    lanes: 3,

    permute_lanes: keccak::permute_lanes,

    ntt: arithmetic::ntt,
    inverse_ntt: arithmetic::inverse_ntt,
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

pub(crate) const KERNELS_WITH_SHA3: Kernels = Kernels {
    is_supported: || cpu_has!("sha3"),
    // Apple's cores run these instructions on every pipeline, and a third state would hold them up.
    lanes: if cfg!(target_vendor = "apple") { 2 } else { 3 },
    permute_lanes: keccak::permute_lanes_with_sha3,
    ..KERNELS
};
