//! Many operations at once. One operation's sequential hashes cannot fill the Keccak lanes, but
//! those of a group can. The results are those of single calls in the same order.

use kemkit_kernels::ct::Zeroed;
use kemkit_kernels::protect::KERNEL_STACK;
use kemkit_kernels::{Backend, protect};

use super::encapsulation::finish;
use super::{DecapsulationKey, EncapsulationKey};
use crate::batch::{
    Digests, GROUP, derive_keys, digests, expand_seeds, for_each_group, ranges, with_noise,
};
use crate::error::ensure_length;
use crate::pke::kpke::{EncryptionKey, G, H, J, Pace, Params};
use crate::secret::halves;
use crate::{Error, RandomSource, SharedSecret};

impl<P: Params> DecapsulationKey<P> {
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
        for_each_group(
            keys,
            rng,
            #[inline(always)]
            |_, seeds, keys| {
                keys.iter_mut().for_each(|key| *key = const { Some(Self::ZERO) });
                Self::keygen_group(seeds, keys, |key| key);
            },
        )
    }

    /// Expands up to [`GROUP`] seeds, each into the blank key that `key_in` finds in its owner.
    #[inline(always)]
    pub(crate) fn keygen_group<T>(
        seeds: &[[u8; 64]],
        owners: &mut [Option<T>],
        key_in: impl Fn(&mut T) -> &mut Self,
    ) {
        let backend = Backend::current();
        let rho_sigma = expand_seeds::<P>(backend, seeds);
        let h = digests(
            backend,
            H,
            owners.iter_mut().flatten().map(&key_in).enumerate(),
            #[inline(always)]
            |h, (i, key)| {
                key.keygen_between_hashes(backend, &seeds[i], &rho_sigma[i], h, Pace::Row)
            },
        );
        for (owner, h) in owners.iter_mut().flatten().zip(&*h) {
            key_in(owner).expanded.h = *h;
        }
    }

    /// Puts the secret of each of `ciphertexts` in the same place in `secrets`.
    ///
    /// If any length is wrong, nothing is decapsulated.
    pub fn decapsulate_batch(
        &self,
        ciphertexts: &[impl AsRef<[u8]>],
        secrets: &mut [Option<SharedSecret>],
    ) -> Result<(), Error> {
        ensure_length!(BatchLength, secrets.len(), ciphertexts.len());
        for c in ciphertexts {
            ensure_length!(CiphertextLength, c.as_ref().len(), size_of::<P::Ciphertext>());
        }
        protect!(KERNEL_STACK, || for group in ranges(ciphertexts.len(), GROUP) {
            self.decaps_group(&ciphertexts[group.clone()], &mut secrets[group]);
        });
        Ok(())
    }

    /// Decapsulates up to [`GROUP`] ciphertexts of the right length.
    #[inline(always)]
    pub(super) fn decaps_group(
        &self,
        group: &[impl AsRef<[u8]>],
        secrets: &mut [Option<SharedSecret>],
    ) {
        let (backend, mut m) = (Backend::current(), Digests::ZERO);
        for (c, m) in group.iter().zip(&mut *m) {
            self.secret.decrypt(backend, c.as_ref(), m);
        }
        let k_r = digests(backend, G, &m[..group.len()], |g, m| g.absorb_last(m, &self.expanded.h));
        let k_bar = digests::<_, 32>(backend, J, group, |j, c| j.absorb_last(self.z(), c.as_ref()));

        with_noise::<P>(
            backend,
            k_r[..group.len()].iter().map(|k_r| halves(k_r).1),
            #[inline(always)]
            |noise| {
                for (i, (c, secret)) in group.iter().zip(secrets).enumerate() {
                    let genuine = self.reencrypts_to(backend, &m[i], &noise[i], c.as_ref());
                    let secret = secret.insert(SharedSecret::new(&k_bar[i]));
                    genuine.copy_if(&mut secret.0, halves(&k_r[i]).0);
                }
            },
        );
    }
}

impl<P: Params> EncapsulationKey<P> {
    /// Encapsulates to each of `keys`, into the same place in `results`.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate_batch(
        keys: &[Self],
        results: &mut [Option<(P::Ciphertext, SharedSecret)>],
    ) -> Result<(), Error> {
        Self::encapsulate_batch_with_rng(keys, results, &mut crate::OsRandom)
    }

    /// Encapsulates to each of `keys` with the next 32 bytes of `rng`.
    pub fn encapsulate_batch_with_rng(
        keys: &[Self],
        results: &mut [Option<(P::Ciphertext, SharedSecret)>],
        rng: &mut dyn RandomSource,
    ) -> Result<(), Error> {
        ensure_length!(BatchLength, results.len(), keys.len());
        protect!(KERNEL_STACK, || Self::encaps_groups(keys, results, rng))
    }

    #[inline(always)]
    fn encaps_groups(
        keys: &[Self],
        results: &mut [Option<(P::Ciphertext, SharedSecret)>],
        rng: &mut dyn RandomSource,
    ) -> Result<(), Error> {
        let mut expanded = EncryptionKey::ZERO;
        for_each_group(
            results,
            rng,
            #[inline(always)]
            |group, m, results| {
                let places = results.iter_mut().map(|result| {
                    let (c, secret) = result.insert((P::Ciphertext::ZERO, SharedSecret::ZERO));
                    (c.as_mut(), secret)
                });
                Self::encaps_group(keys[group].iter(), m, places, &mut expanded);
            },
        )
    }

    /// Encapsulates each of up to [`GROUP`] messages to its key, into its place for a ciphertext and a
    /// secret. `expanded` is scratch space.
    #[inline(always)]
    pub(crate) fn encaps_group<'a>(
        keys: impl Iterator<Item = &'a Self> + Clone,
        m: &'a [[u8; 32]],
        places: impl Iterator<Item = (&'a mut [u8], &'a mut SharedSecret)>,
        expanded: &mut EncryptionKey<P>,
    ) {
        let backend = Backend::current();
        let k_r = derive_keys(backend, keys.clone().map(Self::as_bytes), m.iter());

        with_noise::<P>(
            backend,
            k_r[..m.len()].iter().map(|k_r| halves(k_r).1),
            #[inline(always)]
            |noise| {
                for (i, (key, (c, secret))) in keys.zip(places).enumerate() {
                    expanded.expand(backend, &key.0, |_| ());
                    *secret = finish(backend, expanded, &m[i], &k_r[i], &noise[i], c);
                }
            },
        );
    }
}
