//! FrodoKEM as a [`Kem`](crate::kem::Kem).

use alloc::vec::Vec;
use core::marker::PhantomData;

use zeroize::Zeroizing;

use super::{DecapsulationKey, EncapsulationKey, PreparedKey};
use crate::kem::{LongTerm, Operations, Place, Stack, Storage};
use crate::pke::frodo::params::{Params, STACK_LEN};
use crate::{Error, RandomSource, SharedSecret};

/// FrodoKEM with the parameters `P`, for code that is generic over a [`Kem`](crate::kem::Kem).
pub struct FrodoKem<P: Params>(PhantomData<P>);

impl<P: Params> LongTerm for FrodoKem<P> {}

impl<P: Params> Operations for FrodoKem<P> {
    const PUBLIC_KEY_LEN: usize = P::SET.public_len();
    const CIPHERTEXT_LEN: usize = P::SET.ciphertext_len();
    const SECRET_LEN: usize = P::SET.secret_len();
    const SEED_LEN: usize = P::SET.seed_len();
    const STACK: Stack = Stack::uniform(STACK_LEN);

    type Public = EncapsulationKey<P>;
    type Prepared = PreparedKey<P>;
    type Private = DecapsulationKey<P>;

    fn parse(bytes: &[u8]) -> Result<Self::Public, Error> {
        EncapsulationKey::from_bytes(bytes)
    }

    fn encoding(key: &Self::Public) -> &[u8] {
        key.as_bytes()
    }

    fn prepare(key: &Self::Public) -> Self::Prepared {
        key.prepare()
    }

    fn encapsulate(
        key: &Self::Public,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        key.prepare().encaps(rng, ciphertext)
    }

    fn encapsulate_prepared(
        key: &Self::Prepared,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        key.encaps(rng, ciphertext)
    }

    fn derive(seed: &[u8], key: &mut Place<Self::Private>) -> Result<(), Error> {
        key.put(DecapsulationKey::keygen(seed)?);
        Ok(())
    }

    fn public(key: &Self::Private) -> Self::Public {
        key.encapsulation_key().clone()
    }

    fn decapsulate(key: &Self::Private, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        Ok(key.decaps(ciphertext))
    }
}

impl<P: Params> Storage for FrodoKem<P> {
    const EXPANDED_LEN: Option<usize> = Some(P::SET.expanded_len());

    fn seed(key: &Self::Private) -> Option<&[u8]> {
        key.seed()
    }

    fn to_expanded(key: &Self::Private) -> Option<Zeroizing<Vec<u8>>> {
        Some(key.to_expanded())
    }

    fn from_expanded(bytes: &[u8], key: &mut Place<Self::Private>) -> Result<(), Error> {
        key.put(DecapsulationKey::import(bytes)?);
        Ok(())
    }
}
