//! Many operations at once, with the results of single calls in the same order. There is no batch
//! of decapsulations: a key has only one.

use kemkit_kernels::Backend;
use kemkit_kernels::lattice::NoiseSampler;

use super::encapsulation::finish;
use super::{DecapsulationKey, EncapsulationKey, Mac};
use crate::batch::{digests, for_each_group};
use crate::error::ensure_length;
use crate::kpke::{self, EncryptionKey, Params, hash_g, start_noise};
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
        let backend = Backend::current();
        let mut unneeded = EncryptionKey::ZERO;
        for_each_group(keys, rng, |_, seeds, keys| {
            let g = seeds.iter().map(|seed| kpke::expand_seed::<P>(backend, halves(seed).0));
            let rho_sigma = digests(backend, g);
            let h = keys.iter_mut().enumerate().map(|(i, key)| {
                key.insert(Self::ZERO).start(backend, &seeds[i], &rho_sigma[i], &mut unneeded)
            });
            let h = digests(backend, h);
            for (key, h) in keys.iter_mut().flatten().zip(&*h) {
                key.h = *h;
            }
        })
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
        let backend = Backend::current();
        let mut expanded = EncryptionKey::ZERO;
        for_each_group(results, rng, |offset, coins, results| {
            let keys = &keys[offset..][..results.len()];
            let h = digests::<32>(backend, keys.iter().map(|key| key.0.hash(backend)));
            let g = coins.iter().zip(&*h).map(|(coins, h)| hash_g(backend, halves(coins).0, h));
            let derived = digests(backend, g);

            for (i, (key, result)) in keys.iter().zip(results).enumerate() {
                let (m, r) = halves(&coins[i]);
                let mut noise = NoiseSampler::new(backend);
                start_noise::<P>(&mut noise, r);
                expanded.expand(backend, &key.0, |matrix| backend.run((matrix, &mut noise)));
                *result = Some(finish::<P, M>(backend, &expanded, m, &derived[i], &noise));
            }
        })
    }
}
