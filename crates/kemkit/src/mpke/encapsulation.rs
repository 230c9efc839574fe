//! mEncaps (the paper's figure 3), with the recipients side by side in the Keccak lanes.

use alloc::vec;
use alloc::vec::Vec;

use kemkit_kernels::ct::{Secret, declassify};
use kemkit_kernels::keccak::PrefixedHashes;
use kemkit_kernels::{Backend, prefetch};

use super::{Block, Mpke, Setup, Tag, X, feed_x, prefix, x};
use crate::batch::{GROUP, digests, ranges};
use crate::{Error, RandomSource, SharedSecret};

/// Recipients that a thread takes at a time: enough to pay for starting it.
const SHARE: usize = 256;

/// A public key with all that can be computed before the message is known.
pub(crate) struct PreparedKey<E: Mpke> {
    pub(super) key: E::Public,
    /// X(1, ek).
    pub(super) h: [u8; 32],
    rho: [u8; 32],
}

impl<E: Mpke> PreparedKey<E> {
    /// `public` has been checked.
    pub fn new(public: &[u8]) -> Self {
        let backend = Backend::current();
        let h = *x::<E, 32>(backend, Tag::KeyHash, &[], public);
        let mut prepared = Self { key: E::blank_key(), h, rho: [0; 32] };
        E::decode(backend, public, &mut prepared.key);
        prepared.rho[..E::SIZES.rho].copy_from_slice(E::rho(public));
        prepared
    }
}

/// A public key that has been checked.
pub(crate) enum Recipient<'a, E: Mpke> {
    Encoded(&'a [u8]),
    Prepared(&'a PreparedKey<E>),
}

impl<'a, E: Mpke> Recipient<'a, E> {
    pub fn rho(&self) -> &'a [u8] {
        match *self {
            Self::Encoded(public) => E::rho(public),
            Self::Prepared(prepared) => &prepared.rho[..E::SIZES.rho],
        }
    }

    fn prefetch(&self) {
        match *self {
            // Past that, the processor's own prefetching has caught up.
            Self::Encoded(public) => prefetch(&public[..E::SIZES.public.min(2048)]),
            Self::Prepared(prepared) => prefetch(prepared),
        }
    }
}

impl<E: Mpke> Setup<E> {
    /// Makes a secret, and the shared part followed by a slot for each recipient.
    pub fn encapsulate(
        &self,
        recipients: &[Recipient<'_, E>],
        threads: usize,
        rng: &mut dyn RandomSource,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        let (backend, sizes) = (Backend::current(), E::SIZES);
        if recipients.is_empty() {
            return Err(Error::NoRecipient);
        }
        if let Some(index) = recipients.iter().position(|key| key.rho() != self.rho()) {
            return Err(Error::RecipientMatrix { index });
        }
        let mut coins = Secret::<Block>::ZERO;
        let coins = &mut coins[..sizes.coins()];
        rng.fill(coins)?;

        let mut ciphertext = vec![0; sizes.shared + recipients.len() * sizes.slot];
        let (shared, mut slots) = ciphertext.split_at_mut(sizes.shared);
        let (secret, sender) = self.begin(backend, coins, shared);
        let shares = ranges(recipients.len(), SHARE).filter_map(|share| {
            Some((slots.split_off_mut(..share.len() * sizes.slot)?, &recipients[share]))
        });
        let threads = threads.min(recipients.len().div_ceil(SHARE));
        spread(shares, threads, sender, |sender, (slots, recipients)| {
            fill_slots(backend, sender, coins, recipients, slots);
        });
        declassify(&mut ciphertext); // It is sent.
        Ok((ciphertext, secret))
    }

    /// K, and the shared part, from M ‖ salt.
    pub(super) fn begin(
        &self,
        backend: Backend,
        coins: &[u8],
        shared: &mut [u8],
    ) -> (SharedSecret, E::Sender) {
        let derived = self.derive(backend, coins);
        let (k, r) = derived.split_at(E::SIZES.message);
        let (shared, salt) = shared.split_at_mut(E::SIZES.shared - E::SIZES.salt);
        salt.copy_from_slice(&coins[E::SIZES.message..]);
        (SharedSecret::new(k), self.pke.encrypt_shared(backend, r, shared))
    }
}

/// Encrypts M to each recipient, with the noise X(3, M ‖ salt ‖ h).
pub(super) fn fill_slots<E: Mpke>(
    backend: Backend,
    sender: &mut E::Sender,
    coins: &[u8],
    recipients: &[Recipient<'_, E>],
    mut slots: &mut [u8],
) {
    let mut decoded = None;
    let mut noise = PrefixedHashes::new(X, &[&prefix::<E>(Tag::SlotNoise), coins]);
    // A thousand keys do not fit in the nearer caches.
    let mut upcoming = recipients.iter().skip(GROUP);
    for group in ranges(recipients.len(), GROUP) {
        let group = &recipients[group];
        let noise = noise.hash(backend, &key_hashes(backend, group)[..group.len()]);
        for (recipient, noise) in group.iter().zip(noise) {
            upcoming.next().inspect(|recipient| recipient.prefetch());
            let key = match *recipient {
                Recipient::Prepared(prepared) => &prepared.key,
                Recipient::Encoded(public) => {
                    let key = decoded.get_or_insert_with(E::blank_key);
                    E::decode(backend, public, key);
                    key
                }
            };
            let slot;
            (slot, slots) = slots.split_at_mut(E::SIZES.slot);
            let (m, noise) = (&coins[..E::SIZES.message], &noise.0.as_chunks().0[0]);
            E::encrypt_slot(backend, sender, key, m, noise, slot);
        }
    }
}

/// X(1, ek) for each member of a group.
fn key_hashes<E: Mpke>(backend: Backend, group: &[Recipient<'_, E>]) -> [[u8; 32]; GROUP] {
    let mut hashes = [[0; 32]; GROUP];
    let mut missing = [const { None }; GROUP];
    for ((recipient, h), missing) in group.iter().zip(&mut hashes).zip(&mut missing) {
        match *recipient {
            Recipient::Prepared(prepared) => *h = prepared.h,
            Recipient::Encoded(public) => *missing = Some((public, h)),
        }
    }
    if missing.iter().any(Option::is_some) {
        let keys = missing.iter().flatten().map(|&(public, _)| public);
        let computed = digests::<_, 32>(backend, X, keys, |hash, public| {
            feed_x::<E>(hash, Tag::KeyHash, &[], public);
        });
        for ((_, h), computed) in missing.into_iter().flatten().zip(&*computed) {
            *h = *computed;
        }
    }
    hashes
}

/// Does `work` on every share, on up to `threads` threads, each with its own copy of `state`.
#[cfg_attr(not(feature = "std"), expect(unused_variables))]
fn spread<T, S: Clone + Sync>(
    shares: impl Iterator<Item = T> + Send,
    threads: usize,
    mut state: S,
    work: impl Fn(&mut S, T) + Sync,
) {
    #[cfg(feature = "std")]
    if threads > 1 {
        let shares = std::sync::Mutex::new(shares);
        let worker = || {
            let mut state = state.clone();
            let next = || shares.lock().ok()?.next();
            core::iter::from_fn(next).for_each(|share| work(&mut state, share));
        };
        return std::thread::scope(|scope| {
            for _ in 1..threads {
                // If the system has no thread to give, the others do its work.
                let _ = std::thread::Builder::new().spawn_scoped(scope, worker);
            }
            worker();
        });
    }
    shares.for_each(|share| work(&mut state, share));
}
