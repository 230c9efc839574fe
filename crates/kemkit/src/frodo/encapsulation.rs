//! Public keys, and FrodoKEM.Encaps.

use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use kemkit_kernels::ct::{Secret, declassify};
use kemkit_kernels::keccak::Hash;
use kemkit_kernels::{Backend, protect};

use crate::error::ensure_length;
use crate::pke::frodo::params::{MAX_SECRET_LEN, Params, STACK_LEN};
use crate::pke::frodo::{BackgroundHash, EncryptionKey, Sender};
use crate::{Error, RandomSource, SharedSecret};

/// Room for u ‖ salt, or for seed_SE ‖ k.
pub(super) type Coins = Secret<[u8; 3 * MAX_SECRET_LEN]>;

/// A public key. Its bytes are on the heap, and clones share them.
#[derive(Clone, PartialEq, Eq)]
pub struct EncapsulationKey<P: Params>(Arc<[u8]>, PhantomData<P>);

impl<P: Params> EncapsulationKey<P> {
    /// Checks the length. Any bytes of that length are a key.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        ensure_length!(PublicKeyLength, bytes.len(), P::SET.public_len());
        Ok(Self(bytes.into(), PhantomData))
    }

    /// The key as FrodoKEM encodes it.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Hashes and unpacks the key ahead of time.
    pub fn prepare(&self) -> PreparedKey<P> {
        let mut pkh = [0; MAX_SECRET_LEN];
        Hash::of(Backend::current(), P::SET.shake, &[], &self.0).read(&mut pkh);
        PreparedKey::new(self.clone(), pkh)
    }

    /// Makes a fresh secret, and the ciphertext that carries it to the key's owner.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate(&self) -> Result<(Vec<u8>, SharedSecret), Error> {
        self.encapsulate_with_rng(&mut crate::OsRandom)
    }

    /// Encapsulates with the 48, 72 or 96 bytes u ‖ salt from `rng`.
    pub fn encapsulate_with_rng(
        &self,
        rng: &mut dyn RandomSource,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        self.prepare().encapsulate_with_rng(rng)
    }
}

/// A public key that has been unpacked and hashed, for encapsulating to it many times.
#[derive(Clone)]
pub struct PreparedKey<P: Params> {
    pub(super) public: EncapsulationKey<P>,
    b: EncryptionKey,
    pkh: [u8; MAX_SECRET_LEN],
}

impl<P: Params> PreparedKey<P> {
    pub(super) fn new(public: EncapsulationKey<P>, pkh: [u8; MAX_SECRET_LEN]) -> Self {
        let mut b = EncryptionKey::blank(P::SET);
        b.decode(P::SET, public.as_bytes());
        Self { public, b, pkh }
    }

    pub(super) fn pkh(&self) -> &[u8] {
        &self.pkh[..P::SET.secret_len()]
    }

    /// Makes a fresh secret, and the ciphertext that carries it to the key's owner.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate(&self) -> Result<(Vec<u8>, SharedSecret), Error> {
        self.encapsulate_with_rng(&mut crate::OsRandom)
    }

    /// Encapsulates with the 48, 72 or 96 bytes u ‖ salt from `rng`.
    pub fn encapsulate_with_rng(
        &self,
        rng: &mut dyn RandomSource,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        let mut ciphertext = vec![0; P::SET.ciphertext_len()];
        protect!(STACK_LEN, || {
            let secret = self.encaps(rng, &mut ciphertext)?;
            Ok((ciphertext, secret))
        })
    }

    /// FrodoKEM.Encaps.
    #[inline(never)]
    pub(super) fn encaps(
        &self,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        let (set, backend, mut coins) = (P::SET, Backend::current(), Coins::ZERO);
        let coins = &mut coins[..set.secret_len() + set.seed_se_len()];
        rng.fill(coins)?;
        let (u, salt) = coins.split_at(set.secret_len());

        let secret = {
            let mut hash = Hash::new(backend, set.shake);
            let k = self.encrypt(backend, u, salt, ciphertext, &mut hash);
            finish(&mut hash, &k)
        };
        declassify(ciphertext); // It is about to be sent.
        Ok(secret)
    }

    /// Writes c₁ ‖ c₂ ‖ salt under the coins seed_SE ‖ k = SHAKE(pkh ‖ u ‖ salt), and returns k.
    pub(super) fn encrypt<'a>(
        &self,
        backend: Backend,
        u: &[u8],
        salt: &[u8],
        ciphertext: &'a mut [u8],
        background: &mut impl BackgroundHash<'a>,
    ) -> SharedSecret {
        let (set, mut coins) = (P::SET, Coins::ZERO);
        let mut hash = Hash::new(backend, set.shake);
        hash.absorb_now(self.pkh()).absorb_now(u).absorb_now(salt).read(&mut *coins);
        let (seed_se, k) = coins.split_at(set.seed_se_len());

        let (c1, rest) = ciphertext.split_at_mut(set.packed_len(set.n));
        let (c2, salt_field) = rest.split_at_mut(set.packed_len(8));
        let seed_a = self.public.as_bytes();
        let (mut sender, mut noise) = Sender::begin(set, backend, seed_a, seed_se, c1, background);
        sender.encrypt(backend, &self.b, u, |e| e.copy_from_slice(noise.next(64, ())), c2);
        salt_field.copy_from_slice(salt);
        background.absorb_output(rest);
        SharedSecret::new(&k[..set.secret_len()])
    }
}

/// ss = SHAKE(c₁ ‖ c₂ ‖ salt ‖ k), from a hash that has been given the ciphertext.
pub(super) fn finish(hash: &mut Hash<'_>, k: &SharedSecret) -> SharedSecret {
    let mut secret = k.clone();
    hash.absorb_now(k.as_bytes()).read(&mut secret.0[..k.as_bytes().len()]);
    secret
}

impl<P: Params> fmt::Debug for EncapsulationKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("frodo::EncapsulationKey(..)")
    }
}

impl<P: Params> fmt::Debug for PreparedKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("frodo::PreparedKey(..)")
    }
}
