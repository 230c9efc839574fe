//! X-Wing: ML-KEM-768 and X25519 together, secure while either is. **Draft.**
//!
//! This follows draft-connolly-cfrg-xwing-kem-10.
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

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Secret, declassify};
use kemkit_kernels::keccak::{Function, Hash};

use crate::error::ensure_length;
use crate::mlkem::{self, MlKem768};
use crate::random::draw;
use crate::secret::halves;
use crate::{Error, RandomSource, SharedSecret};

pub(crate) const SEED_LEN: usize = 32;
pub(crate) const PUBLIC_LEN: usize = 1184 + 32;
pub(crate) const CIPHERTEXT_LEN: usize = 1088 + 32;
const LABEL: &[u8] = br"\.//^\";

pub(crate) type Point = [u8; 32];
type Encapsulation<const N: usize> = Result<([u8; N], SharedSecret), Error>;

/// Keys and ciphertexts are ML-KEM's, followed by a point.
pub(crate) fn split(bytes: &[u8]) -> (&[u8], &Point) {
    let (lattice, point) = bytes.split_at(bytes.len() - 32);
    (lattice, &point.as_chunks().0[0])
}

fn join<const N: usize>(lattice: &[u8], mut point: Point) -> [u8; N] {
    declassify(&mut point); // It is part of a public key or of a ciphertext.
    let mut bytes = [0; N];
    bytes[..N - 32].copy_from_slice(lattice);
    bytes[N - 32..].copy_from_slice(&point);
    bytes
}

/// The draft's Combiner, with ss_X = X25519(`scalar`, `point`). An all-zero ss_X is no error.
fn combine(
    ss_m: &SharedSecret,
    (scalar, point): (&[u8; 32], &Point),
    ct_x: &Point,
    pk_x: &Point,
) -> SharedSecret {
    let backend = Backend::current();
    let (mut ss_x, mut secret) = (Secret::<Point>::ZERO, SharedSecret::ZERO);
    backend.x25519(scalar, point, &mut ss_x);
    let mut hash = Hash::new(backend, Function::SHA3_256);
    for part in [ss_m.as_bytes(), &*ss_x, ct_x, pk_x, LABEL] {
        hash.absorb_now(part);
    }
    hash.read(&mut *secret.0);
    secret
}

/// The draft's Encapsulate, given ML-KEM's.
fn encapsulate(
    pk_x: &Point,
    rng: &mut dyn RandomSource,
    lattice: impl FnOnce(&mut dyn RandomSource) -> Encapsulation<1088>,
) -> Encapsulation<CIPHERTEXT_LEN> {
    let coins = draw(rng)?;
    let (m, ek_x) = halves(&coins);
    let (ct_m, ss_m) = lattice(&mut |out: &mut [u8]| out.copy_from_slice(m))?;
    let ct_x = Backend::current().x25519_base(ek_x);
    Ok((join(&ct_m, ct_x), combine(&ss_m, (ek_x, pk_x), &ct_x, pk_x)))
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
        let lattice = mlkem::EncapsulationKey::from_bytes(split(bytes).0)?;
        Ok(Self { bytes: bytes.as_chunks().0[0], lattice })
    }

    /// The key's 1,216 bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Does the part of ML-KEM's work that depends on the key alone.
    pub fn prepare(&self) -> PreparedKey {
        PreparedKey { lattice: self.lattice.prepare(), point: *split(&self.bytes).1 }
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
        encapsulate(split(&self.bytes).1, rng, |coins| self.lattice.encapsulate_with_rng(coins))
    }
}

/// A public key with its matrix and its hash at hand, for encapsulating to it many times.
#[derive(Clone)]
pub struct PreparedKey {
    lattice: mlkem::PreparedKey<MlKem768>,
    point: Point,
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
        encapsulate(&self.point, rng, |coins| self.lattice.encapsulate_with_rng(coins))
    }
}

/// A private key, held expanded. It is wiped on drop and hidden from `Debug`.
///
/// The draft forbids exporting the expanded form, so there is only the seed to store.
#[derive(Clone)]
pub struct DecapsulationKey {
    seed: Secret<[u8; SEED_LEN]>,
    lattice: mlkem::DecapsulationKey<MlKem768>,
    scalar: Secret<[u8; 32]>,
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
        Self::from_seed(&*draw::<SEED_LEN>(rng)?)
    }

    /// Expands a 32-byte seed.
    pub fn from_seed(seed: &[u8]) -> Result<Self, Error> {
        ensure_length!(PrivateKeyLength, seed.len(), SEED_LEN);
        let backend = Backend::current();
        let mut key = Self {
            seed: Secret::ZERO,
            lattice: mlkem::DecapsulationKey::ZERO,
            scalar: Secret::ZERO,
            public: EncapsulationKey {
                bytes: [0; PUBLIC_LEN],
                lattice: mlkem::EncapsulationKey(crate::kpke::EncodedKey::ZERO),
            },
        };
        key.seed.copy_from_slice(seed);

        let (mut expander, mut lattice_seed) =
            (Hash::of(backend, Function::SHAKE256, seed, &[]), Secret::<[u8; 64]>::ZERO);
        expander.read(&mut *lattice_seed);
        expander.read(&mut *key.scalar);
        key.lattice.fill(backend, &lattice_seed);

        let lattice = key.lattice.encapsulation_key().clone();
        key.public = EncapsulationKey {
            bytes: join(lattice.as_bytes(), backend.x25519_base(&key.scalar)),
            lattice,
        };
        Ok(key)
    }

    /// The seed, which is all that needs storing. Every X-Wing key has one.
    pub fn seed(&self) -> Option<&[u8]> {
        Some(&*self.seed)
    }

    /// The public key.
    pub fn encapsulation_key(&self) -> &EncapsulationKey {
        &self.public
    }

    /// Recovers the secret in `ciphertext`. Only a wrong length is an error.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        ensure_length!(CiphertextLength, ciphertext.len(), CIPHERTEXT_LEN);
        let (ct_m, ct_x) = split(ciphertext);
        let ss_m = self.lattice.decapsulate(ct_m)?;
        Ok(combine(&ss_m, (&self.scalar, ct_x), ct_x, split(&self.public.bytes).1))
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
