//! Many operations at once, with the results of single calls in the same order. There is no batch
//! of decapsulations: a key has only one.

use kemkit_kernels::ct::Zeroed;
use kemkit_kernels::protect::KERNEL_STACK;
use kemkit_kernels::{Backend, protect};

use super::encapsulation::finish;
use super::{DecapsulationKey, EncapsulationKey};
use crate::batch::{derive_keys, digests, expand_seeds, for_each_group, with_noise};
use crate::error::ensure_length;
use crate::mac::Mac;
use crate::pke::kpke::{EncryptionKey, H, Pace, Params};
use crate::secret::halves;
use crate::{Error, RandomSource, SharedSecret};

impl<P: Params, M: Mac> DecapsulationKey<P, M> {
    /// Puts a fresh key in each of `keys`.
    #[cfg(feature = "getrandom")]
    pub fn generate_batch(keys: &mut [Option<Self>]) -> Result<(), Error> {
        Self::generate_batch_with_rng(keys, &mut crate::OsRandom)
    }

    /// Puts a key in each of `keys`, made from the next 64 bytes of `rng`.
    pub fn generate_batch_with_rng(
        keys: &mut [Option<Self>],
        rng: &mut dyn RandomSource,
    ) -> Result<(), Error> {
        protect!(KERNEL_STACK, || Self::keygen_groups(keys, rng))
    }

    #[inline(always)]
    fn keygen_groups(keys: &mut [Option<Self>], rng: &mut dyn RandomSource) -> Result<(), Error> {
        let backend = Backend::current();
        let mut scratch = EncryptionKey::ZERO;
        for_each_group(
            keys,
            rng,
            #[inline(always)]
            |_, seeds, keys| {
                let rho_sigma = expand_seeds::<P>(backend, seeds);
                let h = digests(
                    backend,
                    H,
                    keys.iter_mut().enumerate(),
                    #[inline(always)]
                    |h, (i, key)| {
                        key.insert(Self::ZERO).keygen_between_hashes(
                            backend,
                            &seeds[i],
                            &rho_sigma[i],
                            h,
                            Pace::Row,
                            &mut scratch,
                        );
                    },
                );
                for (key, h) in keys.iter_mut().flatten().zip(&*h) {
                    key.h = *h;
                }
            },
        )
    }
}

impl<P: Params, M: Mac> EncapsulationKey<P, M> {
    /// Encapsulates to each of `keys`, into the same place in `results`.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate_batch(
        keys: &[Self],
        results: &mut [Option<(P::EtmCiphertext, SharedSecret)>],
    ) -> Result<(), Error> {
        Self::encapsulate_batch_with_rng(keys, results, &mut crate::OsRandom)
    }

    /// Encapsulates to each of `keys` with the next 64 bytes of `rng`.
    pub fn encapsulate_batch_with_rng(
        keys: &[Self],
        results: &mut [Option<(P::EtmCiphertext, SharedSecret)>],
        rng: &mut dyn RandomSource,
    ) -> Result<(), Error> {
        ensure_length!(BatchLength, results.len(), keys.len());
        protect!(M::LANES_STACK_LEN, || Self::encaps_groups(keys, results, rng))
    }

    #[inline(always)]
    fn encaps_groups(
        keys: &[Self],
        results: &mut [Option<(P::EtmCiphertext, SharedSecret)>],
        rng: &mut dyn RandomSource,
    ) -> Result<(), Error> {
        let backend = Backend::current();
        let mut expanded = EncryptionKey::ZERO;
        for_each_group(
            results,
            rng,
            #[inline(always)]
            |group, coins, results| {
                let keys = &keys[group];
                let messages = coins.iter().map(|coins| halves(coins).0);
                let derived = derive_keys(backend, keys.iter().map(Self::as_bytes), messages);

                with_noise::<P>(
                    backend,
                    coins.iter().map(|coins| halves(coins).1),
                    #[inline(always)]
                    |noise| {
                        for (i, (key, result)) in keys.iter().zip(results).enumerate() {
                            expanded.expand(backend, &key.0, |_| ());
                            let m = halves(&coins[i]).0;
                            let (c, secret) =
                                result.insert((P::EtmCiphertext::ZERO, SharedSecret::ZERO));
                            *secret = finish::<P, M>(
                                backend,
                                &expanded,
                                m,
                                &derived[i],
                                &noise[i],
                                c.as_mut(),
                            );
                        }
                    },
                );
            },
        )
    }
}
