//! mGen and mDecaps (figure 3), and finding one's slot among anonymous ones.

use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::array::from_fn;

use kemkit_kernels::ct::{Mask, Secret, declassify};
use kemkit_kernels::{Backend, protect};
use zeroize::Zeroizing;

use super::encapsulation::{PreparedKey, Recipient, fill_slots};
use super::hash::{Seeds, Tag, X, feed_x, x};
use super::mpke::{Mpke, SEED_LEN};
use super::setup::Setup;
use crate::batch::{GROUP, digests, ranges};
use crate::{Error, SharedSecret};

pub(crate) struct PrivateKey<E: Mpke> {
    setup: Arc<Setup<E>>,
    /// The seed, and then ρ.
    stored: Secret<[u8; 64]>,
    pub(super) private: E::Private,
    z: Secret<[u8; 32]>,
    public: Arc<[u8]>,
    prepared: PreparedKey<E>,
}

impl<E: Mpke> PrivateKey<E> {
    /// mGen.
    #[inline(never)]
    pub fn new(setup: Arc<Setup<E>>, seed: &[u8]) -> Self {
        let backend = Backend::current();
        // ρ enters because one secret under two matrices would give the secret away.
        let seeds: Secret<Seeds> = x::<E, _>(backend, Tag::Key, seed, setup.rho());
        let (sigma, more) = seeds.split_at(E::SIZES.sigma);

        let mut public = vec![0; E::SIZES.public];
        let private = E::generate(&setup.parameters, backend, sigma, more, &mut public);
        declassify(&mut public); // It is the finished public key.
        let prepared = PreparedKey::new(&public);
        let (stored, public) = (Secret::ZERO, public.into());
        let mut key = Self { setup, stored, private, z: Secret::ZERO, public, prepared };
        key.z.copy_from_slice(&more[..32]);
        key.stored[..SEED_LEN].copy_from_slice(seed);
        key.stored[SEED_LEN..][..E::SIZES.rho].copy_from_slice(key.setup.rho());
        key
    }

    /// Undoes [`stored`](Self::stored).
    pub fn from_stored(stored: &[u8]) -> Result<Self, Error> {
        let (seed, rho) = stored.split_at(SEED_LEN);
        let mut public = [0; 32];
        public[..rho.len()].copy_from_slice(rho);
        declassify(&mut public); // It is part of the public key.
        let setup =
            if rho.is_empty() { Setup::default() } else { Setup::new(&public[..rho.len()])? };
        Ok(Self::new(setup, seed))
    }

    /// The seed, followed by ρ unless that is the default.
    pub fn stored(&self) -> &[u8] {
        &self.stored[..SEED_LEN + if self.setup.is_default() { 0 } else { E::SIZES.rho }]
    }

    pub fn public(&self) -> &Arc<[u8]> {
        &self.public
    }

    /// Decapsulates shared ‖ slot, with implicit rejection.
    #[inline(never)]
    pub fn decapsulate(&self, ciphertext: &[u8]) -> SharedSecret {
        let (backend, sizes) = (Backend::current(), E::SIZES);
        let rejection = x::<E, 32>(backend, Tag::Rejection, &*self.z, ciphertext);
        let mut result = SharedSecret::new(&rejection[..sizes.message]);
        if !E::is_well_formed(backend, Self::unsalted(ciphertext)) {
            return result;
        }

        let (mut receiver, mut coins) = self.receive(backend, ciphertext);
        let slot = &ciphertext[sizes.shared..];
        E::decrypt_slot(backend, &mut receiver, slot, &mut coins[..sizes.message]);
        let (secret, expected) = self.reencrypt(backend, &mut receiver, &coins);
        Mask::equal(&expected, ciphertext).copy_if(&mut result.0, &secret.0);
        result
    }

    /// Decapsulates shared ‖ `count` slots, if any of them is this key's.
    pub fn find(&self, ciphertext: &[u8], count: usize) -> Result<SharedSecret, Error> {
        // Screening a group of candidates keeps the noise of each on the stack.
        protect!(E::STACK.decapsulate + protect::allowance(20), || self.search(ciphertext, count))
    }

    /// Nothing here may depend on what a single slot decrypts to, or on how its noise looks: that
    /// would answer a forger's questions about the key. So every slot is decrypted, only M is kept,
    /// and the verdict is whether the ciphertext holds exactly what a sender of that M would write.
    #[inline(never)]
    fn search(&self, ciphertext: &[u8], count: usize) -> Result<SharedSecret, Error> {
        let (backend, sizes) = (Backend::current(), E::SIZES);
        let (shared, unsalted) = (&ciphertext[..sizes.shared], Self::unsalted(ciphertext));
        if !E::is_well_formed(backend, unsalted) {
            return Err(Error::NotAddressed);
        }
        let slot = |i: usize| sizes.slot_in(ciphertext, i);
        let (mut receiver, mut coins) = self.receive(backend, ciphertext);
        E::begin_search(backend, &self.private, &mut receiver, ciphertext);

        let mut candidates = Secret::<[Seeds; GROUP]>::ZERO;
        candidates.fill(*coins);
        let mut any_fits = Mask::FALSE;
        for group in ranges(count, GROUP) {
            let candidates = &mut candidates[..group.len()];
            for (i, candidate) in group.zip(&mut *candidates) {
                E::decrypt_slot(backend, &mut receiver, slot(i), &mut candidate[..sizes.message]);
            }
            let derived = digests::<_, 96>(backend, X, &*candidates, |hash, candidate| {
                feed_x::<E>(hash, Tag::Coins, &candidate[..sizes.coins()], self.setup.rho());
            });
            let r: [_; GROUP] = from_fn(|i| &derived[i][sizes.message..]);
            let fits = E::screen(&self.setup.parameters, backend, &r[..candidates.len()], unsalted);
            for (candidate, fits) in candidates.iter().zip(fits) {
                fits.copy_if(&mut coins, candidate);
                any_fits = any_fits | fits;
            }
        }

        let (secret, expected) = self.reencrypt(backend, &mut receiver, &coins);
        let (expected_shared, own) = expected.split_at(sizes.shared);
        let is_present = (0..count).fold(Mask::FALSE, |found, i| found | Mask::equal(own, slot(i)));
        // Only one who knows M can make this true, and can then compute it from the public key.
        let is_addressed =
            (any_fits & Mask::equal(expected_shared, shared) & is_present).declassify();
        if is_addressed { Ok(secret) } else { Err(Error::NotAddressed) }
    }

    /// A ciphertext's shared part, without its salt.
    fn unsalted(ciphertext: &[u8]) -> &[u8] {
        &ciphertext[..E::SIZES.shared - E::SIZES.salt]
    }

    /// Takes in a ciphertext's shared part. The buffer has the salt in place, after room for M.
    fn receive(&self, backend: Backend, ciphertext: &[u8]) -> (E::Receiver, Secret<Seeds>) {
        let shared = Self::unsalted(ciphertext);
        let salt = &ciphertext[shared.len()..E::SIZES.shared];
        let mut coins = Secret::<Seeds>::ZERO;
        coins[E::SIZES.message..E::SIZES.coins()].copy_from_slice(salt);
        (E::decrypt_shared(backend, &self.private, &self.public, shared, ciphertext), coins)
    }

    /// Encapsulates again, to this key alone.
    fn reencrypt(
        &self,
        backend: Backend,
        receiver: &mut E::Receiver,
        coins: &Seeds,
    ) -> (SharedSecret, Zeroizing<Vec<u8>>) {
        let coins = &coins[..E::SIZES.coins()];
        let mut ciphertext = Zeroizing::new(vec![0; E::SIZES.shared + E::SIZES.slot]);
        let (shared, slot) = ciphertext.split_at_mut(E::SIZES.shared);
        let (secret, mut sender) =
            self.setup.encrypt_shared(backend, coins, Some(receiver), shared);
        fill_slots(backend, &mut sender, coins, &[Recipient::Prepared(&self.prepared)], slot);
        (secret, ciphertext)
    }
}
