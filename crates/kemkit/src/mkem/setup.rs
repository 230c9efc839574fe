//! Making keys under a matrix, and encapsulating to them.

use alloc::sync::Arc;
use core::fmt;

use kemkit_kernels::protect;
use kemkit_kernels::protect::WRAPPER_STACK;

use super::Ciphertext;
use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use crate::random::draw;
use crate::transform::multi::erased::{ErasedMulti, ErasedRecipient, ErasedSetup};
use crate::transform::multi::{SEED_LEN, Workers};
use crate::{Error, RandomSource, SharedSecret};

/// A multi-recipient algorithm with a matrix. One ciphertext can address any keys of one setup.
///
/// Clones share the expanded matrix. Every constructor returns [`Error::NotMultiRecipient`] for
/// another kind of algorithm.
#[derive(Clone)]
pub struct Setup {
    algorithm: Algorithm,
    scheme: &'static ErasedMulti,
    inner: Arc<dyn ErasedSetup>,
    workers: Workers,
}

impl Setup {
    /// The default matrix, which [`DecapsulationKey::generate`] uses too.
    pub fn new(algorithm: Algorithm) -> Result<Self, Error> {
        Self::expand(algorithm, None)
    }

    /// The matrix of a public seed ρ: 32 bytes, 16 for mKEM-Frodo, and none for CSIDH.
    pub fn from_matrix_seed(algorithm: Algorithm, rho: &[u8]) -> Result<Self, Error> {
        Self::expand(algorithm, Some(rho))
    }

    /// The setup that `key` was made under.
    pub fn of(key: &EncapsulationKey) -> Result<Self, Error> {
        let rho = (key.algorithm().multi_recipient()?.rho)(key.as_bytes());
        Self::from_matrix_seed(key.algorithm(), rho)
    }

    fn expand(algorithm: Algorithm, rho: Option<&[u8]>) -> Result<Self, Error> {
        let scheme = algorithm.multi_recipient()?;
        Ok(Self { algorithm, scheme, inner: (scheme.setup)(rho)?, workers: Workers::CALLER })
    }

    /// Lets an encapsulation use up to `threads` threads, the caller's included: one for each 256
    /// recipients, or with CSIDH for each one, four or eight. The ciphertext is the same.
    #[cfg(feature = "std")]
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.workers.threads = threads;
        self
    }

    /// Has each encapsulation call `progress(count, total)` whenever it has filled `count` more of its
    /// `total` slots. The call comes from the thread that filled them.
    #[must_use]
    pub fn with_progress(
        mut self,
        progress: impl Fn(usize, usize) + Send + Sync + 'static,
    ) -> Self {
        self.workers.progress = Some(Arc::new(progress));
        self
    }

    /// Its algorithm.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// The public seed ρ of its matrix.
    pub fn matrix_seed(&self) -> &[u8] {
        self.inner.rho()
    }

    /// Whether `key` is of this algorithm and was made under this matrix.
    pub fn contains(&self, key: &EncapsulationKey) -> bool {
        key.algorithm() == self.algorithm && (self.scheme.rho)(key.as_bytes()) == self.matrix_seed()
    }

    /// The size in bytes of the part of a ciphertext that all recipients share.
    pub fn shared_len(&self) -> usize {
        self.scheme.sizes.shared
    }

    /// The bytes that each recipient adds to a ciphertext.
    pub fn slot_len(&self) -> usize {
        self.scheme.sizes.slot
    }

    /// The random bytes that an encapsulation draws: the message M, and for mKEM-Frodo and CSIDH a salt.
    pub fn coins_len(&self) -> usize {
        self.scheme.sizes.coins()
    }

    /// Makes a fresh key.
    #[cfg(feature = "getrandom")]
    pub fn generate(&self) -> Result<DecapsulationKey, Error> {
        self.generate_with_rng(&mut crate::OsRandom)
    }

    /// Makes a key from a 32-byte seed from `rng`.
    pub fn generate_with_rng(&self, rng: &mut dyn RandomSource) -> Result<DecapsulationKey, Error> {
        protect!(WRAPPER_STACK, || self.key_from_seed(&*draw::<SEED_LEN>(rng)?))
    }

    /// Expands a 32-byte seed. Under two setups, one seed gives unrelated keys.
    pub fn key_from_seed(&self, seed: &[u8]) -> Result<DecapsulationKey, Error> {
        Ok(DecapsulationKey::new(self.algorithm, self.inner.clone().key(seed)?))
    }

    /// Makes a fresh secret, and a ciphertext with a slot for each key, in their order.
    ///
    /// Lattice keys that were [prepared](EncapsulationKey::prepare) take a fifth of the time. A key that is
    /// listed twice gets two equal slots.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate<'a>(
        &self,
        keys: impl IntoIterator<Item = &'a EncapsulationKey>,
    ) -> Result<(Ciphertext<'static>, SharedSecret), Error> {
        self.encapsulate_with_rng(keys, &mut crate::OsRandom)
    }

    /// Encapsulates with one request to `rng`, of [`coins_len`](Self::coins_len) bytes.
    pub fn encapsulate_with_rng<'a>(
        &self,
        keys: impl IntoIterator<Item = &'a EncapsulationKey>,
        rng: &mut dyn RandomSource,
    ) -> Result<(Ciphertext<'static>, SharedSecret), Error> {
        let recipients = keys.into_iter().enumerate().map(|(index, key)| match key.prepared() {
            _ if key.algorithm() != self.algorithm => Err(Error::RecipientAlgorithm { index }),
            Some(prepared) => Ok(ErasedRecipient::Prepared(prepared)),
            None => Ok(ErasedRecipient::Checked(key.as_bytes())),
        });
        self.encapsulate_to(recipients, rng)
    }

    /// Like [`encapsulate`](Self::encapsulate), from the raw bytes of keys. Each gets the checks and
    /// the errors of [`EncapsulationKey::from_bytes`], and is not copied.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate_from_bytes<'a>(
        &self,
        keys: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<(Ciphertext<'static>, SharedSecret), Error> {
        self.encapsulate_from_bytes_with_rng(keys, &mut crate::OsRandom)
    }

    /// Encapsulates from the raw bytes of keys, with one request to `rng`.
    pub fn encapsulate_from_bytes_with_rng<'a>(
        &self,
        keys: impl IntoIterator<Item = &'a [u8]>,
        rng: &mut dyn RandomSource,
    ) -> Result<(Ciphertext<'static>, SharedSecret), Error> {
        self.encapsulate_to(keys.into_iter().map(|key| Ok(ErasedRecipient::Unchecked(key))), rng)
    }

    fn encapsulate_to<'a>(
        &self,
        mut recipients: impl Iterator<Item = Result<ErasedRecipient<'a>, Error>>,
        rng: &mut dyn RandomSource,
    ) -> Result<(Ciphertext<'static>, SharedSecret), Error> {
        protect!(WRAPPER_STACK, || {
            let (bytes, secret) = self.inner.encapsulate(&mut recipients, &self.workers, rng)?;
            Ok((Ciphertext::new(self.algorithm, bytes.into())?, secret))
        })
    }

    /// The secret of any encapsulation that drew `coins`. It does not depend on the recipients.
    pub fn secret_of(&self, coins: &[u8]) -> Result<SharedSecret, Error> {
        self.inner.secret_of(coins)
    }
}

impl PartialEq for Setup {
    fn eq(&self, other: &Self) -> bool {
        self.algorithm == other.algorithm && self.matrix_seed() == other.matrix_seed()
    }
}

impl Eq for Setup {}

impl fmt::Debug for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Setup({}, ", self.algorithm)?;
        self.matrix_seed().iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
        f.write_str(")")
    }
}
