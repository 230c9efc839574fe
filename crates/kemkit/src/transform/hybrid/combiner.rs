//! The transform. Nothing here allocates, so that X-Wing runs without a heap.

use core::marker::PhantomData;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Secret, declassify};
use kemkit_kernels::keccak::{Function, Hash};

use super::group::Group;
use crate::batch::GROUP;
use crate::kem::{C2pri, Kem, Operations, Place, Stack};
use crate::{Error, RandomSource, SharedSecret};

pub(crate) const SEED_LEN: usize = 32;

/// Room for a KEM's seed or coins. FrodoKEM-1344's seed, of 112 bytes, is the longest.
const MAX_KEM_SEED_LEN: usize = 128;
/// Room for a scalar, or for an agreed secret.
const MAX_SCALAR_LEN: usize = 96;
/// P-256 refuses one candidate in 2³², so four refusals in a row mean a broken generator.
const MAX_CANDIDATES: usize = 4;

type Scalar = Secret<[u8; MAX_SCALAR_LEN]>;

/// A choice of the two halves of a hybrid. Keys and ciphertexts are the KEM's, followed by an element.
pub trait Scheme: 'static {
    /// The post-quantum half. If its keys are single-use, so are the hybrid's.
    type Kem: Kem;
    /// The classical half.
    type Group: Group;
    /// The last input of the hash. No other hybrid may have this label, or one that ends in it.
    const LABEL: &'static [u8];
    /// What the hash covers.
    const COMBINER: Combiner<Self::Kem> = Combiner::UNIVERSAL;
}

/// The hash that makes one secret of two, for a hybrid of the KEM `K`.
pub struct Combiner<K> {
    hashes_ciphertext: bool,
    hashes_public_key: bool,
    kem: PhantomData<fn() -> K>,
}

impl<K: Kem> Combiner<K> {
    /// Hashes both secrets, both ciphertexts and both public keys. It is sound for every KEM.
    pub const UNIVERSAL: Self =
        Self { hashes_ciphertext: true, hashes_public_key: true, kem: PhantomData };
}

impl<K: C2pri> Combiner<K> {
    /// X-Wing's combiner, which leaves out the KEM's ciphertext and public key.
    pub const FAST: Self =
        Self { hashes_ciphertext: false, hashes_public_key: false, kem: PhantomData };

    /// The paper's X-Wing-Hash-CT, which the benchmark times. It is not part of the stable API.
    #[cfg(feature = "hazmat")]
    pub const HASH_CIPHERTEXT: Self = Self { hashes_ciphertext: true, ..Self::FAST };
}

/// How much stack the hybrid's operations use.
pub(crate) const fn stack<S: Scheme>() -> Stack {
    assert!(S::Group::SCALAR_LEN <= MAX_SCALAR_LEN, "a scalar must have at most 96 bytes");
    assert!(S::Group::SECRET_LEN <= MAX_SCALAR_LEN, "a group's secret must have at most 96 bytes");
    assert!(S::Kem::SEED_LEN <= MAX_KEM_SEED_LEN && !S::LABEL.is_empty(), "a hybrid needs a label");
    S::Kem::STACK.plus(S::Group::STACK_LEN)
}

/// The two halves of a public key's bytes. The fast combiner does not read the KEM's.
#[derive(Clone, Copy)]
pub(crate) struct EncodedKey<'a> {
    pub kem: &'a [u8],
    pub element: &'a [u8],
}

impl<'a> EncodedKey<'a> {
    pub fn split<S: Scheme>(bytes: &'a [u8]) -> Self {
        let (kem, element) = bytes.split_at(S::Kem::PUBLIC_KEY_LEN);
        Self { kem, element }
    }

    /// Checks both halves, and returns the KEM's key.
    #[inline]
    pub fn parse<S: Scheme>(self) -> Result<<S::Kem as Operations>::Public, Error> {
        if !S::Group::is_element(self.element) {
            return Err(Error::PublicKeyElement);
        }
        S::Kem::parse(self.kem)
    }
}

/// A private key, without the bytes of its public key. `K` is the KEM's private key.
#[derive(Clone)]
pub(crate) struct PrivateKey<K> {
    pub seed: Secret<[u8; SEED_LEN]>,
    pub kem: Place<K>,
    pub scalar: Scalar,
}

impl<K> PrivateKey<K> {
    pub const EMPTY: Self = Self { seed: Secret::ZERO, kem: Place::empty(), scalar: Secret::ZERO };

    /// Stretches `seed` with SHAKE256 into the KEM's seed and a scalar, and writes the public element.
    #[inline(always)]
    pub fn derive<S: Scheme<Kem: Operations<Private = K>>>(
        &mut self,
        seed: &[u8],
        element: &mut [u8],
    ) -> Result<(), Error> {
        self.seed.copy_from_slice(seed);
        let mut stream = Hash::of(Backend::current(), Function::SHAKE256, seed, &[]);
        let mut kem_seed = Secret::<[u8; MAX_KEM_SEED_LEN]>::ZERO;
        let kem_seed = &mut kem_seed[..S::Kem::SEED_LEN];
        stream.read(kem_seed);
        S::Kem::derive(kem_seed, &mut self.kem)?;

        let scalar = &mut self.scalar[..S::Group::SCALAR_LEN];
        stream.read(scalar);
        key_pair::<S::Group>(scalar, &mut |more: &mut [u8]| stream.read(more), element)
    }

    #[inline(always)]
    pub fn decapsulate<S: Scheme<Kem: Operations<Private = K>>>(
        &self,
        public: EncodedKey<'_>,
        ciphertext: &[u8],
    ) -> Result<SharedSecret, Error> {
        let (kem_ciphertext, element) = ciphertext.split_at(S::Kem::CIPHERTEXT_LEN);
        if !S::Group::is_element(element) {
            return Err(Error::CiphertextElement);
        }
        // An explicit rejection would let the KEM's half be probed without the group's.
        let kem_secret = S::Kem::decapsulate_implicit(self.kem.get(), kem_ciphertext)?;
        let mut group_secret = Scalar::ZERO;
        let group_secret = &mut group_secret[..S::Group::SECRET_LEN];
        S::Group::agree(&self.scalar[..S::Group::SCALAR_LEN], element, group_secret);
        Ok(combine::<S>(&kem_secret, group_secret, ciphertext, public))
    }

    /// Decapsulates up to [`GROUP`] ciphertexts, each half of them all together. A malformed one gives `None`.
    #[inline(always)]
    pub fn decapsulate_group<S: Scheme<Kem: Operations<Private = K>>>(
        &self,
        public: EncodedKey<'_>,
        ciphertexts: &[&[u8]],
        secrets: &mut [Option<SharedSecret>],
    ) {
        let (mut kem_halves, mut elements) = ([&[][..]; GROUP], [public.element; GROUP]);
        let mut is_well_formed = [false; GROUP];
        for (i, ciphertext) in ciphertexts.iter().enumerate() {
            let element;
            (kem_halves[i], element) = ciphertext.split_at(S::Kem::CIPHERTEXT_LEN);
            // The key's own element stands in for one that must not be multiplied.
            if S::Group::is_element(element) {
                (elements[i], is_well_formed[i]) = (element, true);
            }
        }
        let (count, len) = (ciphertexts.len(), S::Group::SECRET_LEN);
        S::Kem::decapsulate_group(self.kem.get(), &kem_halves[..count], secrets);
        let mut agreed = Secret::<[u8; GROUP * MAX_SCALAR_LEN]>::ZERO;
        let scalar = &self.scalar[..S::Group::SCALAR_LEN];
        S::Group::agree_each(scalar, &elements[..count], &mut agreed[..count * len]);

        for (i, secret) in secrets.iter_mut().enumerate() {
            match secret {
                Some(secret) if is_well_formed[i] => {
                    *secret =
                        combine::<S>(secret, &agreed[i * len..][..len], ciphertexts[i], public);
                }
                _ => *secret = None,
            }
        }
    }
}

/// Encapsulates to `public`. `encapsulate_kem` does the KEM's half, with a prepared key or a plain one.
/// The KEM's coins are drawn first, and then the scalar.
#[inline(always)]
pub(crate) fn encapsulate<S: Scheme>(
    public: EncodedKey<'_>,
    table: Option<&<S::Group as Group>::Table>,
    rng: &mut dyn RandomSource,
    ciphertext: &mut [u8],
    encapsulate_kem: impl FnOnce(&mut dyn RandomSource, &mut [u8]) -> Result<SharedSecret, Error>,
) -> Result<SharedSecret, Error> {
    let (kem_ciphertext, element) = ciphertext.split_at_mut(S::Kem::CIPHERTEXT_LEN);
    let mut coins = Secret::<[u8; MAX_KEM_SEED_LEN + MAX_SCALAR_LEN]>::ZERO;
    let kem_coins_len = S::Kem::COINS_LEN.unwrap_or(0);
    let coins = &mut coins[..kem_coins_len + S::Group::SCALAR_LEN];
    let kem_secret = if kem_coins_len > 0 {
        rng.fill(coins)?;
        encapsulate_kem(
            &mut |out: &mut [u8]| out.copy_from_slice(&coins[..kem_coins_len]),
            kem_ciphertext,
        )?
    } else {
        let kem_secret = encapsulate_kem(rng, kem_ciphertext)?;
        rng.fill(coins)?;
        kem_secret
    };
    let scalar = &mut coins[kem_coins_len..];
    ensure_scalar::<S::Group>(scalar, rng)?;
    let mut group_secret = Scalar::ZERO;
    let group_secret = &mut group_secret[..S::Group::SECRET_LEN];
    S::Group::exchange(scalar, public.element, table, element, group_secret);
    declassify(element); // It is part of the ciphertext.
    Ok(combine::<S>(&kem_secret, group_secret, ciphertext, public))
}

/// Replaces the candidate in `scalar` from `more` until it is a scalar.
fn ensure_scalar<G: Group>(scalar: &mut [u8], more: &mut dyn RandomSource) -> Result<(), Error> {
    for _ in 0..MAX_CANDIDATES {
        if G::is_scalar(scalar) {
            return Ok(());
        }
        more.fill(scalar)?;
    }
    Err(Error::Randomness)
}

/// Makes a scalar of the candidate in `scalar`, and writes its element.
pub(super) fn key_pair<G: Group>(
    scalar: &mut [u8],
    more: &mut dyn RandomSource,
    element: &mut [u8],
) -> Result<(), Error> {
    ensure_scalar::<G>(scalar, more)?;
    G::public(scalar, element);
    declassify(element); // It is part of a public key.
    Ok(())
}

/// Hashes the secrets of the two halves into one.
#[inline(always)]
pub(crate) fn combine<S: Scheme>(
    kem_secret: &SharedSecret,
    group_secret: &[u8],
    ciphertext: &[u8],
    public: EncodedKey<'_>,
) -> SharedSecret {
    let (kem_ciphertext, element) = ciphertext.split_at(S::Kem::CIPHERTEXT_LEN);
    let kem_ciphertext = if S::COMBINER.hashes_ciphertext { kem_ciphertext } else { &[] };
    let kem_public = if S::COMBINER.hashes_public_key { public.kem } else { &[] };
    let mut hash = Hash::new(Backend::current(), Function::SHA3_256);
    hash.absorb_now(kem_secret.as_bytes()).absorb_now(group_secret);
    hash.absorb_now(kem_ciphertext).absorb_now(element);
    hash.absorb_now(kem_public).absorb_now(public.element);
    let mut secret = SharedSecret::ZERO;
    hash.absorb_now(S::LABEL).read(&mut *secret.0);
    secret
}
