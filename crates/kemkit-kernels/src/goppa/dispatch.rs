//! The table of Goppa kernels, and the safe calls to them.

use super::code::{Code, ErrorVector};
use super::decode::{Check, Decoder};
use super::kernels::Kernels;
use crate::backend::Backend;
use crate::cpu::Level;
use crate::ct::Mask;
use crate::table::{Table, call};

// SAFETY: the kernels of each row enable only features that its level has.
static KERNELS: Table<Kernels> = unsafe {
    Table::new(&[
        (Level::Portable, &super::portable::KERNELS),
        #[cfg(target_arch = "x86_64")]
        (Level::Avx2, &super::avx2::KERNELS),
    ])
};

/// Each slice must have the length that [`Code`] gives for it.
impl Backend {
    /// Makes one attempt at a key: the matrix T, and the private key's c, g and control bits.
    ///
    /// Whether it succeeds is public. The outputs of a failed attempt mean nothing.
    #[must_use]
    pub fn goppa_generate(
        self,
        code: &Code,
        coins: &[u8],
        public: &mut [u8],
        trapdoor: &mut [u8],
    ) -> bool {
        assert_eq!(coins.len(), code.key_coins_len());
        assert_eq!((public.len(), trapdoor.len()), (code.public_len(), code.trapdoor_len()));
        call!(KERNELS[self].generate(code, coins, public, trapdoor)).is_some()
    }

    /// Builds the decoder for any trapdoor. The mask says whether its g is validly encoded and has
    /// no root.
    pub fn goppa_decoder(self, code: &Code, trapdoor: &[u8]) -> (Decoder, Mask) {
        assert_eq!(trapdoor.len(), code.trapdoor_len());
        call!(KERNELS[self].prepare(code, trapdoor))
    }

    /// Makes one attempt at a vector of weight t. Whether it succeeds is public.
    #[must_use]
    pub fn fixed_weight(self, code: &Code, coins: &[u8], e: &mut ErrorVector) -> bool {
        assert_eq!(coins.len(), code.error_coins_len());
        call!(KERNELS[self].fixed_weight(code, coins, e))
    }

    /// Computes the syndrome of `e` under the public key.
    pub fn goppa_encode(self, code: &Code, public: &[u8], e: &ErrorVector, syndrome: &mut [u8]) {
        assert_eq!((public.len(), syndrome.len()), (code.public_len(), code.syndrome_len()));
        call!(KERNELS[self].encode(code, public, e, syndrome))
    }

    /// Whether a vector of weight t has this syndrome, whose padding bits must be zero.
    ///
    /// If so, `e` is that vector. If not, `e` is one that an attacker can often guess.
    pub fn goppa_decode(
        self,
        key: &Decoder,
        syndrome: &[u8],
        check: Check,
        e: &mut ErrorVector,
    ) -> Mask {
        assert_eq!(syndrome.len(), key.code.syndrome_len());
        call!(KERNELS[self].decode(key, syndrome, check, e))
    }
}
