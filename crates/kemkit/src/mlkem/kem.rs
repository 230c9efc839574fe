//! ML-KEM as a [`Kem`](crate::kem::Kem).

use core::marker::PhantomData;

use super::{DecapsulationKey, EncapsulationKey, PreparedKey};
use crate::kem::{C2pri, LongTerm, Operations, Place, Stack};
use crate::pke::kpke::Params;
use crate::{Error, RandomSource, SharedSecret};

/// ML-KEM with the parameters `P`, for code that is generic over a [`Kem`](crate::kem::Kem).
pub struct MlKem<P: Params>(PhantomData<P>);

impl<P: Params> LongTerm for MlKem<P> {}

// The X-Wing paper proves this from the way that ML-KEM re-encrypts and hashes.
impl<P: Params> C2pri for MlKem<P> {}

impl<P: Params> Operations for MlKem<P> {
    const PUBLIC_KEY_LEN: usize = size_of::<P::KeyBytes>();
    const CIPHERTEXT_LEN: usize = size_of::<P::Ciphertext>();
    const SEED_LEN: usize = 64;
    const COINS_LEN: Option<usize> = Some(32);
    const STACK: Stack = Stack::INLINED;

    type Public = EncapsulationKey<P>;
    type Prepared = PreparedKey<P>;
    type Private = DecapsulationKey<P>;

    #[inline]
    fn parse(bytes: &[u8]) -> Result<Self::Public, Error> {
        EncapsulationKey::from_bytes(bytes)
    }

    fn encoding(key: &Self::Public) -> &[u8] {
        key.as_bytes()
    }

    fn prepare(key: &Self::Public) -> Self::Prepared {
        key.prepare()
    }

    #[inline(always)]
    fn encapsulate(
        key: &Self::Public,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        key.encaps(rng, ciphertext)
    }

    #[inline(always)]
    fn encapsulate_prepared(
        key: &Self::Prepared,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        key.encaps(rng, ciphertext)
    }

    #[inline(always)]
    fn derive(seed: &[u8], key: &mut Place<Self::Private>) -> Result<(), Error> {
        key.put(DecapsulationKey::ZERO).keygen(&seed.as_chunks().0[0]);
        Ok(())
    }

    #[inline]
    fn public(key: &Self::Private) -> Self::Public {
        key.encapsulation_key().clone()
    }

    #[inline(always)]
    fn decapsulate(key: &Self::Private, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        Ok(key.decaps(ciphertext))
    }

    #[inline(always)]
    fn decapsulate_group(
        key: &Self::Private,
        group: &[&[u8]],
        secrets: &mut [Option<SharedSecret>],
    ) {
        key.decaps_group(group, secrets);
    }
}

#[cfg(feature = "alloc")]
impl<P: Params> crate::kem::Storage for MlKem<P> {
    const EXPANDED_LEN: Option<usize> = Some(size_of::<P::ExpandedKey>());

    fn seed(key: &Self::Private) -> Option<&[u8]> {
        key.seed()
    }

    #[inline(always)]
    fn to_expanded(key: &Self::Private) -> Option<zeroize::Zeroizing<alloc::vec::Vec<u8>>> {
        let mut bytes = zeroize::Zeroizing::new(alloc::vec![0; size_of::<P::ExpandedKey>()]);
        key.export(&mut bytes);
        Some(bytes)
    }

    #[inline(always)]
    fn from_expanded(bytes: &[u8], key: &mut Place<Self::Private>) -> Result<(), Error> {
        key.put(DecapsulationKey::ZERO).import(bytes)
    }
}
