//! Binary Goppa codes, for Classic McEliece (round 4).
//!
//! Everything is bitsliced into blocks of 256 lanes and written once, over the few operations of
//! `block::Vector`. A back end supplies those and nothing else.

#[cfg(target_arch = "x86_64")]
pub(crate) mod avx2;
mod benes;
mod block;
mod code;
mod decode;
mod encode;
mod fft;
mod field;
mod keygen;
mod network;
mod recurrence;
mod systematic;

pub use code::{Code, ErrorVector};
pub use decode::{Check, Decoder};

use crate::backend::{Backend, call};
use crate::ct::{Mask, SecretSlice};
use block::{Block, Vector};

type Generate = unsafe fn(&Code, &[u8], &mut [u8], &mut [u8]) -> Option<()>;

/// A back end's Goppa kernels. They are `unsafe` for the same reason as its others.
pub(crate) struct Kernels {
    generate: Generate,
    prepare: unsafe fn(&Code, &[u8]) -> (Decoder, Mask),
    fixed_weight: unsafe fn(&Code, &[u8], &mut ErrorVector) -> bool,
    encode: unsafe fn(&Code, &[u8], &ErrorVector, &mut [u8]),
    decode: unsafe fn(&Decoder, &[u8], Check, &mut ErrorVector) -> Mask,
}

/// Calls the instance of a kernel for a code's field, which has 256B = 2^M elements.
macro_rules! in_field {
    ($code:expr, $module:ident::$kernel:ident($($argument:expr),+)) => {
        match $code.m {
            12 => $module::$kernel::<V, 12, 16>($($argument),+),
            _ => $module::$kernel::<V, 13, 32>($($argument),+),
        }
    };
}

impl Kernels {
    pub const PORTABLE: Self = Self::over::<Block>();

    const fn over<V: Vector>() -> Self {
        Self {
            generate: |code, coins, public, trapdoor| {
                in_field!(code, keygen::generate(code, coins, public, trapdoor))
            },
            prepare: |code, trapdoor| in_field!(code, decode::prepare(code, trapdoor)),
            fixed_weight: encode::fixed_weight::<V>,
            encode: encode::encode::<V>,
            decode: |key, syndrome, check, e| {
                in_field!(key.code, decode::decode(key, syndrome, check, e))
            },
        }
    }
}

/// Each slice must have the length that [`Code`] gives for it.
impl Backend {
    /// One attempt at a key: the matrix T, and the private key's c, g and control bits.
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
        call!(self.goppa.generate(code, coins, public, trapdoor)).is_some()
    }

    /// The decoder for any trapdoor, and whether its g is well encoded and has no root.
    pub fn goppa_decoder(self, code: &Code, trapdoor: &[u8]) -> (Decoder, Mask) {
        assert_eq!(trapdoor.len(), code.trapdoor_len());
        call!(self.goppa.prepare(code, trapdoor))
    }

    /// One attempt at a vector of weight t. Whether it succeeds is public.
    #[must_use]
    pub fn fixed_weight(self, code: &Code, coins: &[u8], e: &mut ErrorVector) -> bool {
        assert_eq!(coins.len(), code.error_coins_len());
        call!(self.goppa.fixed_weight(code, coins, e))
    }

    /// The syndrome of `e` under the public key.
    pub fn goppa_encode(self, code: &Code, public: &[u8], e: &ErrorVector, syndrome: &mut [u8]) {
        assert_eq!((public.len(), syndrome.len()), (code.public_len(), code.syndrome_len()));
        call!(self.goppa.encode(code, public, e, syndrome))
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
        call!(self.goppa.decode(key, syndrome, check, e))
    }
}

fn is_zero(word: u64) -> Mask {
    Mask::equal(&word.to_ne_bytes(), &[0; 8])
}

/// The lower index of the `pair`-th two indices that differ only in `bit`.
#[inline(always)]
const fn lower_index(pair: usize, bit: usize) -> usize {
    pair + (pair >> bit << bit)
}
