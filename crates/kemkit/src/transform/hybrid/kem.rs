//! A hybrid as a [`Kem`](crate::kem::Kem), with its public key's bytes on the heap.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::combiner::{EncodedKey, PrivateKey, SEED_LEN, Scheme, encapsulate, stack};
use super::group::Group;
use crate::kem::{LongTerm, Operations, Place, Stack, Storage};
use crate::{Error, RandomSource, SharedSecret};

/// The hybrid KEM that the [`Scheme`] `S` describes. Its seed and its secret have 32 bytes.
///
/// A ciphertext whose element is not in the group is an error. Any other bad one gives a secret that
/// nobody else knows.
pub struct Hybrid<S: Scheme>(PhantomData<fn() -> S>);

impl<S: Scheme<Kem: LongTerm>> LongTerm for Hybrid<S> {}

impl<S: Scheme> Operations for Hybrid<S> {
    const PUBLIC_KEY_LEN: usize = S::Kem::PUBLIC_KEY_LEN + S::Group::ELEMENT_LEN;
    const CIPHERTEXT_LEN: usize = S::Kem::CIPHERTEXT_LEN + S::Group::ELEMENT_LEN;
    const SEED_LEN: usize = SEED_LEN;
    const STACK: Stack = stack::<S>();

    // Each is the KEM's key, with the bytes of the hybrid's public key.
    type Public = (<S::Kem as Operations>::Public, Arc<[u8]>);
    type Prepared = (<S::Kem as Operations>::Prepared, Arc<[u8]>, Box<<S::Group as Group>::Table>);
    type Private = (PrivateKey<<S::Kem as Operations>::Private>, Vec<u8>);

    fn parse(bytes: &[u8]) -> Result<Self::Public, Error> {
        Ok((EncodedKey::split::<S>(bytes).parse::<S>()?, bytes.into()))
    }

    fn encoding((_, bytes): &Self::Public) -> &[u8] {
        bytes
    }

    fn prepare((kem, bytes): &Self::Public) -> Self::Prepared {
        let mut table = Box::default();
        S::Group::tabulate(EncodedKey::split::<S>(bytes).element, &mut table);
        (S::Kem::prepare(kem), bytes.clone(), table)
    }

    #[inline(always)]
    fn encapsulate(
        (kem, bytes): &Self::Public,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        encapsulate::<S>(
            EncodedKey::split::<S>(bytes),
            None,
            rng,
            ciphertext,
            #[inline(always)]
            |rng, ciphertext| S::Kem::encapsulate(kem, rng, ciphertext),
        )
    }

    #[inline(always)]
    fn encapsulate_prepared(
        (kem, bytes, table): &Self::Prepared,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        encapsulate::<S>(
            EncodedKey::split::<S>(bytes),
            Some(table),
            rng,
            ciphertext,
            #[inline(always)]
            |rng, ciphertext| S::Kem::encapsulate_prepared(kem, rng, ciphertext),
        )
    }

    #[inline(always)]
    fn derive(seed: &[u8], place: &mut Place<Self::Private>) -> Result<(), Error> {
        let (key, bytes) = place.put(const { (PrivateKey::EMPTY, Vec::new()) });
        *bytes = vec![0; Self::PUBLIC_KEY_LEN];
        let (kem, element) = bytes.split_at_mut(S::Kem::PUBLIC_KEY_LEN);
        key.derive::<S>(seed, element)?;
        kem.copy_from_slice(S::Kem::encoding(&S::Kem::public(key.kem.get())));
        Ok(())
    }

    fn public((key, bytes): &Self::Private) -> Self::Public {
        (S::Kem::public(key.kem.get()), bytes[..].into())
    }

    #[inline(always)]
    fn decapsulate((key, bytes): &Self::Private, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        key.decapsulate::<S>(EncodedKey::split::<S>(bytes), ciphertext)
    }

    #[inline(always)]
    fn decapsulate_group(
        (key, bytes): &Self::Private,
        group: &[&[u8]],
        secrets: &mut [Option<SharedSecret>],
    ) {
        key.decapsulate_group::<S>(EncodedKey::split::<S>(bytes), group, secrets);
    }
}

/// The drafts forbid exporting the expanded form, so there is only the seed to store.
impl<S: Scheme> Storage for Hybrid<S> {
    fn seed((key, _): &Self::Private) -> Option<&[u8]> {
        Some(&*key.seed)
    }
}
