//! To one recipient, a multi-recipient KEM is a [`Kem`](crate::kem::Kem) like any other.

use alloc::sync::Arc;
use core::marker::PhantomData;

use kemkit_kernels::Backend;

use super::decapsulation::PrivateKey;
use super::encapsulation::{PreparedKey, Recipient, Workers};
use super::mpke::{Mpke, SEED_LEN};
use super::setup::Setup;
use crate::kem::{Operations, Place, Stack, Storage};
use crate::{Error, RandomSource, SharedSecret};

/// The KEM that the multi-recipient transform makes of the [`Scheme`](super::Scheme) `S`.
///
/// A public key is the scheme's, followed by the 32-byte seed of the public parameters. A ciphertext for
/// one recipient is the shared part and a slot, and its rejection is implicit.
pub struct MultiRecipient<S>(PhantomData<fn() -> S>);

impl<E: Mpke> Operations for MultiRecipient<E> {
    const PUBLIC_KEY_LEN: usize = E::SIZES.public;
    const CIPHERTEXT_LEN: usize = E::SIZES.shared + E::SIZES.slot;
    const SECRET_LEN: usize = E::SIZES.message;
    const SEED_LEN: usize = SEED_LEN;
    const STACK: Stack = E::STACK;

    type Public = Arc<[u8]>;
    type Prepared = PreparedKey<E>;
    type Private = PrivateKey<E>;

    fn parse(bytes: &[u8]) -> Result<Arc<[u8]>, Error> {
        E::check(Backend::current(), bytes).map(|()| bytes.into())
    }

    fn encoding(key: &Arc<[u8]>) -> &[u8] {
        key
    }

    fn prepare(key: &Arc<[u8]>) -> PreparedKey<E> {
        PreparedKey::new(key)
    }

    fn encapsulate(
        key: &Arc<[u8]>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        encapsulate_to_one(Recipient::<E>::Encoded(key), rng, ciphertext)
    }

    fn encapsulate_prepared(
        key: &PreparedKey<E>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        encapsulate_to_one(Recipient::Prepared(key), rng, ciphertext)
    }

    fn derive(stored: &[u8], key: &mut Place<PrivateKey<E>>) -> Result<(), Error> {
        key.put(PrivateKey::from_stored(stored)?);
        Ok(())
    }

    fn public(key: &PrivateKey<E>) -> Arc<[u8]> {
        key.public().clone()
    }

    fn decapsulate(key: &PrivateKey<E>, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        Ok(key.decapsulate(ciphertext))
    }
}

fn encapsulate_to_one<E: Mpke>(
    key: Recipient<'_, E>,
    rng: &mut dyn RandomSource,
    ciphertext: &mut [u8],
) -> Result<SharedSecret, Error> {
    Setup::new(key.rho())?.encaps(&[key], &Workers::CALLER, rng, ciphertext)
}

impl<E: Mpke> Storage for MultiRecipient<E> {
    const MATRIX_SEED_LEN: usize = E::SIZES.rho;

    fn seed(key: &PrivateKey<E>) -> Option<&[u8]> {
        Some(key.stored())
    }
}
