//! The tables of CSIDH kernels, and the safe calls to them.

use super::exponents::Exponents;
use super::integer::Encoded;
use super::kernels::{FieldResults, Kernels};
use crate::backend::Backend;
use crate::cpu::Level;
use crate::keccak::Hash;
use crate::protect;
use crate::table::Table;

/// The kernels with the most lanes.
// SAFETY: the kernels of each row enable only features that its level has.
static WIDEST: Table<Kernels> = unsafe {
    Table::new(&[
        (Level::Portable, &super::portable::KERNELS),
        #[cfg(target_arch = "x86_64")]
        (Level::Avx2, &super::avx2::KERNELS),
        #[cfg(target_arch = "x86_64")]
        (Level::Avx512, &super::avx512::KERNELS),
    ])
};

impl Backend {
    /// The kernels for `count` curves, which this CPU can run.
    fn csidh_kernels(self, count: usize) -> &'static Kernels {
        let widest = WIDEST.get(self);
        if widest.lanes > 1 && count >= widest.fewest {
            return widest;
        }
        #[cfg(target_arch = "x86_64")]
        if self.runs_adx() {
            return &super::adx::KERNELS;
        }
        &super::portable::KERNELS
    }

    /// ADX is no part of a level, because Haswell lacks it.
    #[cfg(target_arch = "x86_64")]
    fn runs_adx(self) -> bool {
        // Bochs 2.7, where the AVX-512 back ends are tested, claims ADX and gets `adox` wrong.
        if self.level() < Level::Avx2 || cfg!(kemkit_bochs) && self.level() > Level::Avx2 {
            return false;
        }
        // Valgrind runs ADX, and does not announce it.
        #[cfg(kemkit_memcheck)]
        if crate::ct::memcheck::is_running() {
            return true;
        }
        crate::cpu::cpu_has!("adx")
    }

    /// How many curves [`csidh_act`](Self::csidh_act) takes side by side.
    pub fn csidh_lanes(self) -> usize {
        WIDEST.get(self).lanes
    }

    /// Replaces each supersingular curve by its image under `exponents`, and wipes the stack.
    ///
    /// Each curve has its own stream of coins, which must be secret. They change the running time, whose
    /// distribution is the same for all exponents, and never the result.
    pub fn csidh_act(
        self,
        exponents: &Exponents,
        mut curves: &mut [Encoded],
        mut coins: &mut [Hash<'_>],
    ) {
        assert_eq!(curves.len(), coins.len());
        while !curves.is_empty() {
            let kernels = self.csidh_kernels(curves.len());
            let count = kernels.lanes.min(curves.len());
            let (now, their_coins);
            (now, curves) = curves.split_at_mut(count);
            (their_coins, coins) = coins.split_at_mut(count);
            // SAFETY: `csidh_kernels` gives only kernels that this CPU can run.
            protect!(kernels.stack, || unsafe { (kernels.act)(exponents, now, their_coins) });
        }
    }

    /// Whether the bytes are an A below p whose curve is nonsingular and supersingular. They are public.
    pub fn is_supersingular(self, curve: &Encoded) -> bool {
        // SAFETY: `csidh_kernels` gives only kernels that this CPU can run.
        unsafe { (self.csidh_kernels(1).is_supersingular)(curve) }
    }

    /// Runs each field operation once, so that the checks can test and trace them. It takes one pair of
    /// integers below p, or [`csidh_lanes`](Self::csidh_lanes) pairs.
    pub fn csidh_field(self, operands: &[[Encoded; 2]], results: &mut [FieldResults]) {
        let kernels = self.csidh_kernels(operands.len());
        assert!(operands.len() == kernels.lanes && results.len() == kernels.lanes);
        // SAFETY: `csidh_kernels` gives only kernels that this CPU can run.
        unsafe { (kernels.field)(operands, results) }
    }
}
