//! X-Wing: ML-KEM-768 and X25519 together, secure while either is. **Draft.**
//!
//! This follows draft-connolly-cfrg-xwing-kem-10. Go, age, BoringSSL and WebCrypto call it
//! `MLKEM768-X25519`. It is the [hybrid transform](crate::transform::hybrid) with the fast combiner.
//!
//! ```
//! use kemkit::xwing::{DecapsulationKey, EncapsulationKey};
//!
//! let key = DecapsulationKey::generate()?;
//! let public = key.encapsulation_key().as_bytes();
//!
//! let (ciphertext, sent) = EncapsulationKey::from_bytes(public)?.encapsulate()?;
//!
//! assert_eq!(key.decapsulate(&ciphertext)?, sent);
//! # Ok::<(), kemkit::Error>(())
//! ```
//!
//! Nothing here allocates.

use core::fmt;

use kemkit_kernels::protect;

use crate::error::ensure_length;
use crate::kem::{Operations, Stack};
use crate::mlkem::{self, MlKem, MlKem768};
use crate::random::draw;
use crate::transform::hybrid::standard::XWing;
use crate::transform::hybrid::{self, EncodedKey, Group, PrivateKey, SEED_LEN, X25519};
use crate::{Error, RandomSource, SharedSecret};

type Lattice = MlKem<MlKem768>;
type Table = <X25519 as Group>::Table;

const PUBLIC_LEN: usize = Lattice::PUBLIC_KEY_LEN + 32;
const CIPHERTEXT_LEN: usize = Lattice::CIPHERTEXT_LEN + 32;
const STACK: Stack = hybrid::stack::<XWing>();

/// The draft's Encapsulate, given the X25519 key and ML-KEM's encapsulation.
#[inline(always)]
fn encapsulate(
    element: &[u8],
    table: Option<&Table>,
    rng: &mut dyn RandomSource,
    lattice: impl FnOnce(&mut dyn RandomSource, &mut [u8]) -> Result<SharedSecret, Error>,
) -> Result<([u8; CIPHERTEXT_LEN], SharedSecret), Error> {
    let (public, mut ciphertext) = (EncodedKey { kem: &[], element }, [0; CIPHERTEXT_LEN]);
    let secret = hybrid::encapsulate::<XWing>(public, table, rng, &mut ciphertext, lattice)?;
    Ok((ciphertext, secret))
}

/// A public key whose ML-KEM half has passed FIPS 203's checks.
#[derive(Clone, PartialEq, Eq)]
pub struct EncapsulationKey {
    bytes: [u8; PUBLIC_LEN],
    lattice: mlkem::EncapsulationKey<MlKem768>,
}

impl EncapsulationKey {
    /// Checks the length, and the modulus of the ML-KEM half.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        ensure_length!(PublicKeyLength, bytes.len(), PUBLIC_LEN);
        let lattice = EncodedKey::split::<XWing>(bytes).parse::<XWing>()?;
        Ok(Self { bytes: bytes.as_chunks().0[0], lattice })
    }

    fn encoded(&self) -> EncodedKey<'_> {
        EncodedKey::split::<XWing>(&self.bytes)
    }

    /// The key's 1,216 bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Does the part of ML-KEM's work that depends on the key alone.
    pub fn prepare(&self) -> PreparedKey {
        let point = self.encoded().element.as_chunks().0[0];
        let mut key =
            PreparedKey { lattice: self.lattice.prepare(), point, table: Table::default() };
        X25519::tabulate(&point, &mut key.table);
        key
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
        protect!(STACK.encapsulate, || encapsulate(
            self.encoded().element,
            None,
            rng,
            #[inline(always)]
            |rng, c| Lattice::encapsulate(&self.lattice, rng, c)
        ))
    }
}

/// A public key whose matrix and hash have been computed, for encapsulating to it many times.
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
        protect!(STACK.encapsulate, || encapsulate(
            &self.point,
            Some(&self.table),
            rng,
            #[inline(always)]
            |rng, c| Lattice::encapsulate_prepared(&self.lattice, rng, c)
        ))
    }
}

/// A private key, held expanded. It is wiped on drop and hidden from `Debug`.
///
/// The draft forbids exporting the expanded form, so there is only the seed to store.
pub struct DecapsulationKey {
    private: PrivateKey<mlkem::DecapsulationKey<MlKem768>>,
    public: EncapsulationKey,
}

impl DecapsulationKey {
    /// Makes a fresh key.
    #[cfg(feature = "getrandom")]
    pub fn generate() -> Result<Self, Error> {
        Self::generate_with_rng(&mut crate::OsRandom)
    }

    /// Makes a key from a 32-byte seed from `rng`.
    pub fn generate_with_rng(rng: &mut dyn RandomSource) -> Result<Self, Error> {
        protect!(STACK.derive, || Self::expand_seed(&*draw::<SEED_LEN>(rng)?))
    }

    /// Expands a 32-byte seed.
    pub fn from_seed(seed: &[u8]) -> Result<Self, Error> {
        ensure_length!(PrivateKeyLength, seed.len(), SEED_LEN);
        protect!(STACK.derive, || Self::expand_seed(seed))
    }

    #[inline(always)]
    fn expand_seed(seed: &[u8]) -> Result<Self, Error> {
        let lattice = mlkem::EncapsulationKey(crate::pke::kpke::EncodedKey::ZERO);
        let public = EncapsulationKey { bytes: [0; PUBLIC_LEN], lattice };
        let mut key = Self { private: PrivateKey::EMPTY, public };
        let (kem, element) = key.public.bytes.split_at_mut(Lattice::PUBLIC_KEY_LEN);
        key.private.derive::<XWing>(seed, element)?;
        key.public.lattice.clone_from(key.private.kem.get().encapsulation_key());
        kem.copy_from_slice(key.public.lattice.as_bytes());
        Ok(key)
    }

    /// The seed, which is all that needs storing. Every X-Wing key has one.
    pub fn seed(&self) -> Option<&[u8]> {
        Some(&*self.private.seed)
    }

    /// The public key.
    pub fn encapsulation_key(&self) -> &EncapsulationKey {
        &self.public
    }

    /// Recovers the secret in `ciphertext`. Only a wrong length is an error.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        ensure_length!(CiphertextLength, ciphertext.len(), CIPHERTEXT_LEN);
        protect!(STACK.decapsulate, || self
            .private
            .decapsulate::<XWing>(self.public.encoded(), ciphertext))
    }
}

impl Clone for DecapsulationKey {
    fn clone(&self) -> Self {
        // A field's own `clone` may build its result on the stack, and so may that of a field of it.
        protect!(2 * size_of::<Self>(), || Self {
            private: self.private.clone(),
            public: self.public.clone()
        })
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

impl fmt::Debug for DecapsulationKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("xwing::DecapsulationKey(..)")
    }
}
