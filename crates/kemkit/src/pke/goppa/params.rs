//! The ten parameter sets, as types.

use core::fmt::Debug;

use kemkit_kernels::goppa::Code;

use crate::mac::Tag;
use crate::pke::kpke::Array;

/// What the implementation needs of a parameter set. Being private, it seals [`Params`].
pub(crate) trait Set {
    const CODE: &'static Code;
}

/// A parameter set, from [`McEliece348864`] to [`McEliece8192128f`].
///
/// A set whose name ends in `f` differs from its twin only in key generation, which is faster.
/// Every set is [under attack](crate::mceliece). The trait is sealed.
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
    /// 261,120-byte public keys, 96-byte ciphertexts.
    McEliece348864, McEliece348864f = N3488_T64;
    /// 524,160-byte public keys, 156-byte ciphertexts.
    McEliece460896, McEliece460896f = N4608_T96;
    /// 1,044,992-byte public keys, 208-byte ciphertexts.
    McEliece6688128, McEliece6688128f = N6688_T128;
    /// 1,047,319-byte public keys, 194-byte ciphertexts.
    McEliece6960119, McEliece6960119f = N6960_T119;
    /// 1,357,824-byte public keys, 208-byte ciphertexts.
    McEliece8192128, McEliece8192128f = N8192_T128;
}
