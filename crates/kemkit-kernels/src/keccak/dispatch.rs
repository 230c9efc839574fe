//! The table of Keccak kernels, and the safe calls to them.

use super::kernels::Kernels;
use super::lanes::Lanes;
use super::state::State;
use crate::backend::Backend;
use crate::cpu::Level;
use crate::table::{Table, call};

// SAFETY: the kernels of each row enable only features that its level has.
static KERNELS: Table<Kernels> = unsafe {
    Table::new(&[
        (Level::Portable, &super::portable::KERNELS),
        #[cfg(target_arch = "x86_64")]
        (Level::Avx2, &super::avx2::KERNELS),
        #[cfg(target_arch = "x86_64")]
        (Level::Avx512Vl, &super::avx512::NARROW_KERNELS),
        #[cfg(target_arch = "x86_64")]
        (Level::Avx512, &super::avx512::KERNELS),
        #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
        (Level::Neon, &super::neon::KERNELS),
        #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
        (Level::NeonSha3, &super::neon::SHA3_KERNELS),
        #[cfg(target_feature = "simd128")]
        (Level::Simd128, &super::simd128::KERNELS),
    ])
};

impl Backend {
    /// How many Keccak states the back end permutes at once.
    #[inline]
    pub fn lanes(self) -> usize {
        KERNELS.get(self).lanes
    }

    /// Applies Keccak-f\[1600\] to one state.
    #[inline]
    pub fn permute(self, state: &mut State) {
        call!(KERNELS[self].permute(state))
    }

    /// Applies Keccak-f\[1600\] to each state in `lanes`, which holds at most [`Self::lanes`].
    #[inline]
    pub(super) fn permute_lanes(self, lanes: &mut Lanes<'_>) {
        call!(KERNELS[self].permute_lanes(lanes))
    }
}
