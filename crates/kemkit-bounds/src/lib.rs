//! Proves, for all inputs, that the lazy reductions of the lattice kernels suffice.
//!
//! The kernels add 16-bit coefficients without reducing them for as long as their bounds allow. A test
//! sees only the inputs that it tries. So this crate compiles the same source files a second time, with
//! a [`Lane`](lane::Lane) for each coefficient that holds its whole range. Each addition then fails
//! unless all its possible results fit, and one run covers every input. No back end needs its CPU.
//!
//! `build.rs` lists the files: each back end's arithmetic, the calls that state its contracts, and K-PKE's
//! steps, which chain those calls for ML-KEM, ML-KEM-EtM and the mKEMs. The modules here supply the names
//! that the files import. The proofs trust two of them:
//!
//! - [`instructions`] says what each instruction does. On single values it must reproduce the real kernels
//!   bit for bit, which `proofs::fidelity` checks.
//! - [`contracts`] gives the ranges of sampling and packing. Those treat each coefficient alone, and the
//!   kernels' own tests try every value.

#![cfg(test)]
#![forbid(unsafe_code)]
#![allow(clippy::duplicate_mod)] // Two back ends compile the same NTTs, each with its own instructions.

mod backend;
mod contracts;
mod control;
mod instructions;
mod interval;
mod lane;
mod poly;
mod proofs;
mod table;

use backend::Backend;
use kemkit_kernels::{ct, keccak};

/// Declares a module whose source is one of `build.rs`'s copies.
macro_rules! copied {
    ($($visibility:vis mod $name:ident = $path:literal;)+) => {
        $($visibility mod $name {
            include!(concat!(env!("OUT_DIR"), "/", $path));
        })+
    };
}

#[allow(dead_code)] // What only sampling and packing use.
mod lattice {
    copied! {
        mod dispatch = "kemkit-kernels/src/lattice/dispatch.rs";
        mod field = "kemkit-kernels/src/lattice/field.rs";
        mod kernels = "kemkit-kernels/src/lattice/kernels.rs";
        mod simd = "kemkit-kernels/src/lattice/simd.rs";
        mod portable = "kemkit-kernels/src/lattice/portable/mod.rs";
        mod avx2 = "kemkit-kernels/src/lattice/avx2/mod.rs";
        mod avx512 = "kemkit-kernels/src/lattice/avx512/mod.rs";
        mod neon = "kemkit-kernels/src/lattice/neon/mod.rs";
        mod simd128 = "kemkit-kernels/src/lattice/simd128/mod.rs";
    }

    pub use crate::contracts::NoiseSampler;
    use crate::poly;
    pub use crate::poly::*;
    pub use dispatch::KERNELS;
    pub use kemkit_kernels::lattice::Eta;
}

#[allow(dead_code)] // The sizes of encodings.
mod kpke {
    copied! {
        pub mod params = "kemkit/src/pke/kpke/params.rs";
        pub mod steps = "kemkit/src/pke/kpke/steps.rs";
    }
}

#[allow(dead_code)] // The bound on real loads and stores.
mod simd {
    copied! {
        mod common = "kemkit-kernels/src/simd/common.rs";
    }
    pub use crate::instructions::memory::{avx2, avx512, neon, simd128};
    pub(crate) use common::{from_memory, table, unrolled};
}

mod cpu {
    pub use crate::backend::Level;
}
