//! Public keys, and the draft's Encapsulate.

use core::fmt;

use kemkit_kernels::{in_place, protect_in_place};

use crate::error::ensure_length;
use crate::kem::{Operations, Stack};
use crate::mlkem::{self, MlKem, MlKem768};
use crate::pke::kpke;
use crate::transform::hybrid::standard::XWing;
use crate::transform::hybrid::{self, EncodedKey, Group, Table, X25519};
use crate::{Error, RandomSource, SharedSecret};

pub(super) type Lattice = MlKem<MlKem768>;

const PUBLIC_LEN: usize = Lattice::PUBLIC_KEY_LEN + 32;
pub(super) const CIPHERTEXT_LEN: usize = Lattice::CIPHERTEXT_LEN + 32;
pub(super) const STACK: Stack = hybrid::stack::<XWing>();

/// Encapsulates to the X25519 key `element`, given ML-KEM's encapsulation.
#[inline(always)]
fn encapsulate(
    element: &[u8],
    table: Option<&Table>,
    rng: &mut dyn RandomSource,
    lattice: impl FnOnce(&mut dyn RandomSource, &mut [u8]) -> Result<SharedSecret, Error>,
) -> Result<([u8; CIPHERTEXT_LEN], SharedSecret), Error> {
    protect_in_place!(STACK.encapsulate, ([0; CIPHERTEXT_LEN], SharedSecret::ZERO), |(
        c,
        secret,
    )| {
        let public = EncodedKey { kem: &[], element };
        *secret = hybrid::encapsulate::<XWing>(public, table, rng, c, lattice)?;
        Ok(())
    })
}

/// A public key whose ML-KEM half has passed FIPS 203's checks.
#[derive(Clone, PartialEq, Eq)]
pub struct EncapsulationKey {
    pub(super) bytes: [u8; PUBLIC_LEN],
    pub(super) lattice: mlkem::EncapsulationKey<MlKem768>,
}

impl EncapsulationKey {
    pub(super) const ZERO: Self =
        Self { bytes: [0; PUBLIC_LEN], lattice: mlkem::EncapsulationKey(kpke::EncodedKey::ZERO) };

    /// Checks the length, and the modulus of the ML-KEM half.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        ensure_length!(PublicKeyLength, bytes.len(), PUBLIC_LEN);
        let lattice = EncodedKey::split::<XWing>(bytes).parse::<XWing>()?;
        Ok(Self { bytes: bytes.as_chunks().0[0], lattice })
    }

    pub(super) fn encoded(&self) -> EncodedKey<'_> {
        EncodedKey::split::<XWing>(&self.bytes)
    }

    /// The key's 1,216 bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Does the work that depends on the key alone. With AVX2 or AVX-512, that includes a table for
    /// X25519, and pays from the fourth encapsulation on.
    pub fn prepare(&self) -> PreparedKey {
        let point = self.encoded().element.as_chunks().0[0];
        in_place(
            || PreparedKey { lattice: self.lattice.prepare(), point, table: Table::default() },
            |key| X25519::tabulate(&point, &mut key.table),
        )
    }

    /// Makes a fresh secret, and the ciphertext that carries it to the key's owner.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate(&self) -> Result<([u8; 1120], SharedSecret), Error> {
        self.encapsulate_with_rng(&mut crate::OsRandom)
    }

    /// Encapsulates with the draft's 64-byte `eseed` from `rng`.
    pub fn encapsulate_with_rng(
        &self,
        rng: &mut dyn RandomSource,
    ) -> Result<([u8; 1120], SharedSecret), Error> {
        encapsulate(
            self.encoded().element,
            None,
            rng,
            #[inline(always)]
            |rng, c| Lattice::encapsulate(&self.lattice, rng, c),
        )
    }
}

/// A public key whose matrix, hash and table have been computed, for encapsulating to it many times.
#[derive(Clone)]
pub struct PreparedKey {
    lattice: mlkem::PreparedKey<MlKem768>,
    point: [u8; 32],
    table: Table,
}

impl PreparedKey {
    /// Makes a fresh secret, and the ciphertext that carries it to the key's owner.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate(&self) -> Result<([u8; 1120], SharedSecret), Error> {
        self.encapsulate_with_rng(&mut crate::OsRandom)
    }

    /// Encapsulates with the draft's 64-byte `eseed` from `rng`.
    pub fn encapsulate_with_rng(
        &self,
        rng: &mut dyn RandomSource,
    ) -> Result<([u8; 1120], SharedSecret), Error> {
        encapsulate(
            &self.point,
            Some(&self.table),
            rng,
            #[inline(always)]
            |rng, c| Lattice::encapsulate_prepared(&self.lattice, rng, c),
        )
    }
}

impl fmt::Debug for EncapsulationKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("xwing::EncapsulationKey(..)")
    }
}

impl fmt::Debug for PreparedKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("xwing::PreparedKey(..)")
    }
}
