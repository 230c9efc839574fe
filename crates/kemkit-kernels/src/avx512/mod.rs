//! The back end for x86-64 with AVX-512 and VBMI2: Ice Lake, Zen 4 and later. Requiring VBMI2 also
//! leaves out the older CPUs that slow their clock for 512-bit code.
//!
//! Keccak and rejection sampling, which are most of the work, are wider. The rest is AVX2's.

mod keccak;
mod sample;

use crate::avx2;
use crate::backend::{Kernels, cpu_has};

pub(crate) const KERNELS: Kernels = Kernels {
    name: "avx512",
    is_supported: || {
        (avx2::KERNELS.is_supported)()
            && cpu_has!("avx512f", "avx512vl", "avx512bw", "avx512vbmi", "avx512vbmi2")
    },
    lanes: 8,
    permute_lanes: keccak::permute_lanes,
    sample_uniform: sample::uniform,
    ..avx2::KERNELS
};
