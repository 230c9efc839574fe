//! The six parameter sets, as types and as values.

use core::fmt::Debug;

use kemkit_kernels::frodo::{Generator, Modulus};
use kemkit_kernels::keccak::Function;

/// The length of seed_A, and of z, which it is derived from.
pub(crate) const SEED_A_LEN: usize = 16;
pub(super) const MAX_N: usize = 1344;
pub(crate) const MAX_SECRET_LEN: usize = 32;
/// How much stack an operation uses, with the rows of A that the kernels expand there.
pub(crate) const STACK_LEN: usize = kemkit_kernels::protect::allowance(32);

/// A parameter set. Both m̄ and n̄ are always 8.
pub(crate) struct Set {
    pub(crate) n: usize,
    pub(super) q: Modulus,
    /// B: the bits of the message in each entry of C.
    pub(super) b: usize,
    /// T_χ without its last entry, which no sample exceeds. So its length bounds the noise.
    pub(super) table: &'static [u16],
    pub(crate) shake: Function,
    pub(super) generator: Generator,
}

const FRODO_640: Set = Set {
    n: 640,
    q: Modulus::Bits15,
    b: 2,
    table: &[4643, 13363, 20579, 25843, 29227, 31145, 32103, 32525, 32689, 32745, 32762, 32766],
    shake: Function::SHAKE128,
    generator: Generator::Aes128,
};

const FRODO_976: Set = Set {
    n: 976,
    q: Modulus::Bits16,
    b: 3,
    table: &[5638, 15915, 23689, 28571, 31116, 32217, 32613, 32731, 32760, 32766],
    shake: Function::SHAKE256,
    generator: Generator::Aes128,
};

const FRODO_1344: Set =
    Set { n: 1344, b: 4, table: &[9142, 23462, 30338, 32361, 32725, 32765], ..FRODO_976 };

/// Lengths in bytes.
impl Set {
    /// len_sec: that of the message, of s, k and pkh, and of the shared secret.
    pub(crate) const fn secret_len(&self) -> usize {
        8 * self.b
    }

    /// len_SE, which is also len_salt.
    pub(crate) const fn seed_se_len(&self) -> usize {
        2 * self.secret_len()
    }

    /// A packed matrix with sides of 8 and `side`.
    pub(crate) const fn packed_len(&self, side: usize) -> usize {
        side * self.q as usize
    }

    /// seed_A ‖ b
    pub(crate) const fn public_len(&self) -> usize {
        SEED_A_LEN + self.packed_len(self.n)
    }

    /// c₁ ‖ c₂ ‖ salt
    pub(crate) const fn ciphertext_len(&self) -> usize {
        self.packed_len(self.n + 8) + self.seed_se_len()
    }

    /// s ‖ seed_SE ‖ z
    pub(crate) const fn seed_len(&self) -> usize {
        self.secret_len() + self.seed_se_len() + SEED_A_LEN
    }

    /// s ‖ pk ‖ Sᵀ ‖ pkh
    pub(crate) const fn expanded_len(&self) -> usize {
        self.secret_len() + self.public_len() + 16 * self.n + self.secret_len()
    }
}

/// What the implementation needs of a parameter set. Being private, it seals [`Params`].
pub(crate) trait Sealed {
    const SET: &'static Set;
}

/// A parameter set, from [`Frodo640Aes`] to [`Frodo1344Shake`].
///
/// The AES and SHAKE sets differ only in how they expand the public matrix. The trait is sealed.
#[expect(private_bounds)]
pub trait Params: Sealed + Copy + Debug + Eq + Send + Sync + 'static {}

macro_rules! parameter_sets {
    ($(#[$doc:meta] $aes:ident, $shake:ident = $set:ident;)+) => {$(
        parameter_sets!(@one #[$doc] $aes = $set);
        parameter_sets!(
            @one #[doc = concat!("[`", stringify!($aes), "`] with its matrix from SHAKE128.")]
            $shake = Set { generator: Generator::Shake128, ..$set }
        );
    )+};
    (@one #[$doc:meta] $name:ident = $set:expr) => {
        #[$doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {}

        impl Sealed for $name {
            const SET: &'static Set = &$set;
        }

        impl Params for $name {}
    };
}

parameter_sets! {
    /// Security category 1: 9,616-byte public keys, 9,752-byte ciphertexts, 16-byte secrets.
    Frodo640Aes, Frodo640Shake = FRODO_640;
    /// Security category 3: 15,632-byte public keys, 15,792-byte ciphertexts, 24-byte secrets.
    Frodo976Aes, Frodo976Shake = FRODO_976;
    /// Security category 5: 21,520-byte public keys, 21,696-byte ciphertexts, 32-byte secrets.
    Frodo1344Aes, Frodo1344Shake = FRODO_1344;
}
