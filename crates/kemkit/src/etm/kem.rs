//! ML-KEM-EtM as a [`Kem`](crate::kem::Kem).

use core::marker::PhantomData;

use kemkit_kernels::protect::KERNEL_STACK;

use super::{DecapsulationKey, EncapsulationKey, PreparedKey};
use crate::kem::{Operations, Place, Stack};
use crate::mac::Mac;
use crate::pke::kpke::Params;
use crate::{Error, RandomSource, SharedSecret};

/// ML-KEM-EtM with the parameters `P` and the MAC `M`, for code that is generic over a
/// [`Kem`](crate::kem::Kem). It is neither [`LongTerm`](crate::kem::LongTerm) nor
/// [`C2pri`](crate::kem::C2pri).
pub struct MlKemEtm<P: Params, M: Mac>(PhantomData<(P, M)>);

impl<P: Params, M: Mac> Operations for MlKemEtm<P, M> {
    const PUBLIC_KEY_LEN: usize = size_of::<P::KeyBytes>();
    const CIPHERTEXT_LEN: usize = size_of::<P::EtmCiphertext>();
    const SEED_LEN: usize = 64;
    const COINS_LEN: Option<usize> = Some(64);
    const STACK: Stack = Stack { derive: KERNEL_STACK, ..Stack::uniform(M::LANES_STACK_LEN) };

    type Public = EncapsulationKey<P, M>;
    type Prepared = PreparedKey<P, M>;
    type Private = DecapsulationKey<P, M>;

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
        key.explicit(ciphertext)
    }

    #[inline(always)]
    fn decapsulate_implicit(key: &Self::Private, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        Ok(key.implicit(ciphertext))
    }
}
