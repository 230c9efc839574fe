//! The parameter sets of FIPS 203, table 2.

use core::fmt::Debug;

use kemkit_kernels::ct::Zeroed;
use kemkit_kernels::lattice::{Eta, Multiplier, NttPoly, Width};

/// An array whose length a parameter set names, because generic code cannot compute it.
pub(crate) trait Array<T>: Zeroed + AsRef<[T]> + AsMut<[T]> + Send + Sync + 'static {}
impl<T: Zeroed + Send + Sync + 'static, const N: usize> Array<T> for [T; N] {}

/// What the implementation needs of a parameter set. Being private, it seals [`Params`].
pub(crate) trait Set {
    const K: usize;
    const ETA1: Eta;
    const DU: Width;
    const DV: Width;

    type Vector: Array<NttPoly>;
    type Matrix: Array<NttPoly>;
    type Multipliers: Array<Multiplier>;
    type KeyBytes: Array<u8> + Eq;
}

/// A parameter set: [`MlKem512`], [`MlKem768`] or [`MlKem1024`].
///
/// It is sealed.
#[expect(private_bounds)]
pub trait Params: Set + Copy + Debug + Eq + Send + Sync + 'static {
    /// The bytes of an ML-KEM ciphertext, as an array.
    type Ciphertext: Array<u8> + AsRef<[u8]> + AsMut<[u8]> + Copy + Debug + Eq + Send + Sync;
    /// The bytes of an ML-KEM-EtM ciphertext, as an array.
    type EtmCiphertext: Array<u8> + AsRef<[u8]> + AsMut<[u8]> + Copy + Debug + Eq + Send + Sync;
    /// The bytes of a private key in FIPS 203's expanded form, as an array.
    type ExpandedKey: Array<u8> + AsRef<[u8]> + Send + Sync + zeroize::Zeroize;
}

macro_rules! parameter_set {
    ($(#[$doc:meta])* $name:ident: k = $k:literal, $eta1:ident, $du:ident, $dv:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {}

        impl Set for $name {
            const K: usize = $k;
            const ETA1: Eta = Eta::$eta1;
            const DU: Width = Width::$du;
            const DV: Width = Width::$dv;

            type Vector = [NttPoly; $k];
            type Matrix = [NttPoly; $k * $k];
            type Multipliers = [Multiplier; $k];
            type KeyBytes = [u8; 384 * $k + 32];
        }

        impl Params for $name {
            type Ciphertext = [u8; $k * Width::$du.bytes() + Width::$dv.bytes()];
            type EtmCiphertext = [u8; size_of::<Self::Ciphertext>() + 16];
            type ExpandedKey = [u8; 768 * $k + 96];
        }
    };
}

parameter_set! {
    /// Security category 1: 800-byte public keys, 768-byte ciphertexts.
    MlKem512: k = 2, Three, D10, D4
}
parameter_set! {
    /// Security category 3, and NIST's default: 1,184-byte public keys, 1,088-byte ciphertexts.
    MlKem768: k = 3, Two, D10, D4
}
parameter_set! {
    /// Security category 5: 1,568-byte public keys, 1,568-byte ciphertexts.
    MlKem1024: k = 4, Two, D11, D5
}
