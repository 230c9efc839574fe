//! mEncaps (figure 3), with the recipients' hashes in parallel Keccak lanes.

use alloc::sync::Arc;
use alloc::vec::Vec;

use kemkit_kernels::ct::{Secret, Zeroed, declassify};
use kemkit_kernels::keccak::{PrefixedHashes, State};
use kemkit_kernels::{Backend, prefetch, protect};

use super::hash::{Prefix, Seeds, Tag, X, feed_x, x};
use super::mpke::{Key, Mpke};
use super::setup::Setup;
use crate::batch::{GROUP, digests, ranges};
use crate::{Error, RandomSource, SharedSecret};

/// Is told how many slots have just been filled, and how many the ciphertext has.
type Progress = dyn Fn(usize, usize) + Send + Sync;

/// Who fills the slots, and who watches.
#[derive(Clone)]
pub(crate) struct Workers {
    pub threads: usize,
    pub progress: Option<Arc<Progress>>,
}

impl Workers {
    /// The calling thread, unwatched.
    pub const CALLER: Self = Self { threads: 1, progress: None };
}

/// A public key with all that can be computed before the message is known.
pub(crate) struct PreparedKey<E: Mpke> {
    pub(super) key: E::Public,
    /// X(1, ek), if slots have noise.
    pub(super) h: [u8; 32],
    rho: [u8; 32],
}

impl<E: Mpke> PreparedKey<E> {
    /// `public` has been checked.
    pub fn new(public: &[u8]) -> Self {
        let backend = Backend::current();
        let h = if E::HAS_SLOT_NOISE {
            *x::<E, 32>(backend, Tag::KeyHash, &[], public)
        } else {
            [0; 32]
        };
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

    fn key(&self) -> Key<'a, E> {
        match *self {
            Self::Encoded(public) => Key::Encoded(public),
            Self::Prepared(prepared) => Key::Decoded(&prepared.key),
        }
    }

    fn prefetch(&self) {
        match *self {
            // After 2 kB, the processor's own prefetcher has caught up.
            Self::Encoded(public) => prefetch(&public[..E::SIZES.public.min(2048)]),
            Self::Prepared(prepared) => prefetch(prepared),
        }
    }
}

impl<E: Mpke> Setup<E> {
    /// Makes a secret, and the shared part followed by a slot for each recipient.
    pub fn encapsulate<'a>(
        &self,
        keys: impl Iterator<Item = Result<Recipient<'a, E>, Error>>,
        workers: &Workers,
        rng: &mut dyn RandomSource,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        // The caller chooses how long the list is, so running out of memory is an error and no abort.
        let mut recipients = Vec::new();
        recipients.try_reserve_exact(keys.size_hint().0).map_err(|_| Error::OutOfMemory)?;
        for key in keys {
            recipients.try_reserve(1).map_err(|_| Error::OutOfMemory)?;
            recipients.push(key?);
        }
        if recipients.is_empty() {
            return Err(Error::NoRecipient);
        }
        if let Some(index) = recipients.iter().position(|key| key.rho() != self.rho()) {
            return Err(Error::RecipientMatrix { index });
        }
        let len = recipients.len().saturating_mul(E::SIZES.slot).saturating_add(E::SIZES.shared);
        let mut ciphertext = Vec::new();
        ciphertext.try_reserve_exact(len).map_err(|_| Error::OutOfMemory)?;
        ciphertext.resize(len, 0);
        protect!(E::STACK.encapsulate, || {
            let secret = self.encaps(&recipients, workers, rng, &mut ciphertext)?;
            Ok((ciphertext, secret))
        })
    }

    /// mEncaps, for recipients that all have this setup.
    #[inline(never)]
    pub(super) fn encaps(
        &self,
        recipients: &[Recipient<'_, E>],
        workers: &Workers,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        let (backend, sizes) = (Backend::current(), E::SIZES);
        let mut coins = Secret::<Seeds>::ZERO;
        let coins = &mut coins[..sizes.coins()];
        rng.fill(coins)?;

        let (shared, mut slots) = ciphertext.split_at_mut(sizes.shared);
        let (secret, sender) = self.encrypt_shared(backend, coins, None, shared);
        let chunks = || ranges(recipients.len(), E::chunk_len(backend));
        let threads = chunks().take(workers.threads).count();
        let chunks = chunks()
            .filter_map(|chunk| Some((slots.split_off_mut(..chunk.len() * sizes.slot)?, chunk)));
        in_parallel(chunks, threads, E::STACK.encapsulate, sender, |sender, (slots, chunk)| {
            let count = chunk.len();
            E::begin_chunk(sender, chunk.start);
            fill_slots(backend, sender, coins, &recipients[chunk], slots);
            if let Some(progress) = &workers.progress {
                progress(count, recipients.len());
            }
        });
        declassify(ciphertext); // It is about to be sent.
        Ok(secret)
    }

    /// K, and the shared part, from M ‖ salt. A `receiver` is given if this is a re-encryption.
    pub(super) fn encrypt_shared(
        &self,
        backend: Backend,
        coins: &[u8],
        receiver: Option<&mut E::Receiver>,
        shared: &mut [u8],
    ) -> (SharedSecret, E::Sender) {
        let derived = self.derive(backend, coins);
        let (k, r) = derived.split_at(E::SIZES.message);
        let (shared, salt) = shared.split_at_mut(E::SIZES.shared - E::SIZES.salt);
        salt.copy_from_slice(&coins[E::SIZES.message..]);
        (
            SharedSecret::new(k),
            match receiver {
                None => E::encrypt_shared(&self.parameters, backend, r, shared),
                Some(receiver) => {
                    E::reencrypt_shared(&self.parameters, backend, receiver, r, shared)
                }
            },
        )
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
    let mut noise = PrefixedHashes::new(X, &[Prefix::new::<E>(Tag::SlotNoise).as_bytes(), coins]);
    // A thousand keys do not fit in the L2 cache, so each is fetched one group ahead.
    let mut upcoming = recipients.iter().skip(GROUP);
    for group in ranges(recipients.len(), GROUP) {
        let group = &recipients[group];
        let noise = if E::HAS_SLOT_NOISE {
            noise.hash(backend, &key_hashes(backend, group)[..group.len()])
        } else {
            &[State::ZERO; GROUP]
        };
        E::begin_group(backend, sender, group.iter().map(Recipient::key));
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

/// Does `work` on every chunk, on up to `threads` threads, each with its own copy of `state`. A thread
/// wipes `stack_len` bytes when it is done, because the C library keeps its stack for the next one.
#[cfg_attr(not(feature = "std"), expect(unused_variables))]
fn in_parallel<T, S: Clone + Sync>(
    chunks: impl Iterator<Item = T> + Send,
    threads: usize,
    stack_len: usize,
    mut state: S,
    work: impl Fn(&mut S, T) + Sync,
) {
    #[cfg(feature = "std")]
    if threads > 1 {
        let chunks = std::sync::Mutex::new(chunks);
        let worker = || {
            protect!(stack_len, || {
                let mut state = state.clone();
                let next = || chunks.lock().ok()?.next();
                core::iter::from_fn(next).for_each(|chunk| work(&mut state, chunk));
            })
        };
        return std::thread::scope(|scope| {
            // If the system has no thread to give, the others do its work.
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, worker).ok();
            let others = Vec::from_iter((1..threads).filter_map(spawn));
            worker();
            // The scope alone would return while a thread is still ending, and could still take a signal.
            for other in others {
                other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            }
        });
    }
    chunks.for_each(|chunk| work(&mut state, chunk));
}
