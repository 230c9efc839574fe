//! The ten parameter sets, as types and as values.

use core::fmt::Debug;

use kemkit_kernels::Backend;
use kemkit_kernels::goppa::Code;

use crate::Error;
use crate::error::ensure_length;
use crate::etm::{Mac, Tag};
use crate::kpke::Array;

/// What the implementation needs of a parameter set. Being private, it seals [`Params`].
pub(crate) trait Set {
    const CODE: &'static Code;
}

/// A parameter set, from [`McEliece348864`] to [`McEliece8192128f`].
///
/// A set whose name ends in `f` differs from its twin only in key generation, which is faster.
/// The trait is sealed.
#[expect(private_bounds)]
pub trait Params: Set + Copy + Debug + Eq + Send + Sync + 'static {
    /// The bytes of a Classic McEliece ciphertext, as an array.
    type Ciphertext: Array<u8> + AsRef<[u8]> + AsMut<[u8]> + Copy + Debug + Eq + Send + Sync;
    /// The bytes of a McEliece-EtM ciphertext, as an array.
    type EtmCiphertext: Array<u8> + AsRef<[u8]> + AsMut<[u8]> + Copy + Debug + Eq + Send + Sync;
}

macro_rules! parameter_sets {
    ($(#[$doc:meta] $name:ident, $fast:ident = $code:ident;)+) => {$(
        parameter_sets!(@one #[$doc] $name = Code::$code);
        parameter_sets!(
            @one #[doc = concat!("[`", stringify!($name), "`] with faster key generation.")]
            $fast = Code::$code.semi_systematic()
        );
    )+};
    (@one #[$doc:meta] $name:ident = $code:expr) => {
        #[$doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {}

        impl Set for $name {
            const CODE: &'static Code = &$code;
        }

        impl Params for $name {
            type Ciphertext = [u8; Self::CODE.syndrome_len()];
            type EtmCiphertext = [u8; Self::CODE.syndrome_len() + size_of::<Tag>()];
        }
    };
}

parameter_sets! {
    /// Security category 1: 261,120-byte public keys, 96-byte ciphertexts.
    McEliece348864, McEliece348864f = N3488_T64;
    /// Security category 3: 524,160-byte public keys, 156-byte ciphertexts.
    McEliece460896, McEliece460896f = N4608_T96;
    /// Security category 5: 1,044,992-byte public keys, 208-byte ciphertexts.
    McEliece6688128, McEliece6688128f = N6688_T128;
    /// Security category 5: 1,047,319-byte public keys, 194-byte ciphertexts.
    McEliece6960119, McEliece6960119f = N6960_T119;
    /// Security category 5: 1,357,824-byte public keys, 208-byte ciphertexts.
    McEliece8192128, McEliece8192128f = N8192_T128;
}

pub(super) type MacFunction = fn(Backend, &[u8; 32], &[u8]) -> Tag;

/// One of the 50 algorithms: a parameter set, plain or under encrypt-then-MAC.
#[derive(Clone, Copy)]
pub(crate) struct Scheme {
    pub(super) code: &'static Code,
    pub(super) mac: Option<MacFunction>,
}

impl Scheme {
    pub const SEED_LEN: usize = 32;

    pub const fn plain<P: Params>() -> Self {
        Self { code: P::CODE, mac: None }
    }

    pub const fn etm<P: Params, M: Mac>() -> Self {
        Self { code: P::CODE, mac: Some(M::tag) }
    }

    pub const fn public_len(self) -> usize {
        self.code.public_len()
    }

    pub const fn ciphertext_len(self) -> usize {
        self.code.syndrome_len() + if self.mac.is_some() { size_of::<Tag>() } else { 0 }
    }

    /// δ ‖ c ‖ g ‖ control bits ‖ s, followed by h under encrypt-then-MAC.
    pub const fn expanded_len(self) -> usize {
        let h = if self.mac.is_some() { 32 } else { 0 };
        Self::SEED_LEN + self.code.trapdoor_len() + self.code.error_len() + h
    }

    /// Checks a ciphertext's length and padding, and splits it into syndrome and tag.
    pub(super) fn parse_ciphertext(self, ciphertext: &[u8]) -> Result<(&[u8], &[u8]), Error> {
        ensure_length!(CiphertextLength, ciphertext.len(), self.ciphertext_len());
        let (syndrome, tag) = ciphertext.split_at(self.code.syndrome_len());
        if !self.code.is_syndrome_padded(syndrome) {
            return Err(Error::CiphertextPadding);
        }
        Ok((syndrome, tag))
    }
}
