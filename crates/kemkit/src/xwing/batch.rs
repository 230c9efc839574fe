//! Many operations at once. ML-KEM's hashes share Keccak lanes, and X25519's ladders run side by side
//! and share one inversion. The results are those of single calls in the same order.

use core::array::from_fn;

use kemkit_kernels::ct::{Secret, declassify};
use kemkit_kernels::keccak::Function;
use kemkit_kernels::x25519::Point;
use kemkit_kernels::{Backend, protect};

use super::decapsulation::DecapsulationKey;
use super::encapsulation::{CIPHERTEXT_LEN, EncapsulationKey, Lattice, STACK};
use crate::batch::{Digests, GROUP, digests, for_each_group, ranges};
use crate::error::ensure_length;
use crate::kem::Operations;
use crate::mlkem::{self, MlKem768};
use crate::pke::kpke::EncryptionKey;
use crate::secret::halves;
use crate::transform::hybrid::standard::XWing;
use crate::transform::hybrid::{SEED_LEN, combine};
use crate::{Error, RandomSource, SharedSecret};

type Encapsulation = ([u8; CIPHERTEXT_LEN], SharedSecret);

impl DecapsulationKey {
    /// Puts a fresh key in each of `keys`.
    #[cfg(feature = "getrandom")]
    pub fn generate_batch(keys: &mut [Option<Self>]) -> Result<(), Error> {
        Self::generate_batch_with_rng(keys, &mut crate::OsRandom)
    }

    /// Puts a key in each of `keys`, made from the next 32 bytes of `rng`.
    pub fn generate_batch_with_rng(
        keys: &mut [Option<Self>],
        rng: &mut dyn RandomSource,
    ) -> Result<(), Error> {
        protect!(STACK.derive, || for_each_group(
            keys,
            rng,
            #[inline(always)]
            |_, seeds, keys| Self::expand_group(seeds, keys)
        ))
    }

    #[inline(always)]
    fn expand_group(seeds: &[[u8; SEED_LEN]], keys: &mut [Option<Self>]) {
        let (backend, count) = (Backend::current(), seeds.len());
        // Each seed stretches to ML-KEM's seed and a scalar.
        let stretched = digests::<_, 96>(backend, Function::SHAKE256, seeds, |hash, seed| {
            hash.absorb_last(&[], seed);
        });
        let mut lattice_seeds = Digests::<64>::ZERO;
        let products: [_; GROUP] = from_fn(|i| (&stretched[i].as_chunks().0[2], Point::Base));
        let mut points = [[0; 32]; GROUP];
        backend.x25519_each(&products[..count], &mut points[..count]);
        declassify(points.as_flattened_mut()); // They are parts of public keys.

        for (i, key) in keys.iter_mut().enumerate() {
            let Self { private, public } = key.insert(Self::BLANK);
            lattice_seeds[i] = stretched[i].as_chunks().0[0];
            *private.seed = seeds[i];
            private.scalar[..32].copy_from_slice(products[i].0);
            private.kem.put(mlkem::DecapsulationKey::ZERO);
            public.bytes[Lattice::PUBLIC_KEY_LEN..].copy_from_slice(&points[i]);
        }
        mlkem::DecapsulationKey::keygen_group(&lattice_seeds[..count], keys, |key| {
            key.private.kem.get_mut()
        });
        keys.iter_mut().flatten().for_each(Self::copy_lattice_key);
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
            ensure_length!(CiphertextLength, c.as_ref().len(), CIPHERTEXT_LEN);
        }
        for range in ranges(ciphertexts.len(), GROUP) {
            let group: [_; GROUP] =
                from_fn(|i| ciphertexts.get(range.start + i).map_or(&[][..], AsRef::as_ref));
            self.decapsulate_group(&group[..range.len()], &mut secrets[range]);
        }
        Ok(())
    }

    fn decapsulate_group(&self, group: &[&[u8]], secrets: &mut [Option<SharedSecret>]) {
        protect!(STACK.decapsulate, || self.private.decapsulate_group::<XWing>(
            self.public.encoded(),
            group,
            secrets
        ));
    }
}

impl EncapsulationKey {
    /// Encapsulates to each of `keys`, into the same place in `results`.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate_batch(
        keys: &[Self],
        results: &mut [Option<([u8; 1120], SharedSecret)>],
    ) -> Result<(), Error> {
        Self::encapsulate_batch_with_rng(keys, results, &mut crate::OsRandom)
    }

    /// Encapsulates to each of `keys` with the next 64 bytes of `rng`.
    pub fn encapsulate_batch_with_rng(
        keys: &[Self],
        results: &mut [Option<([u8; 1120], SharedSecret)>],
        rng: &mut dyn RandomSource,
    ) -> Result<(), Error> {
        ensure_length!(BatchLength, results.len(), keys.len());
        protect!(STACK.encapsulate, || {
            let mut expanded = EncryptionKey::ZERO;
            for_each_group(
                results,
                rng,
                #[inline(always)]
                |group, eseeds, results| {
                    Self::encapsulate_group(&keys[group], eseeds, results, &mut expanded)
                },
            )
        })
    }

    /// Each of `eseeds` is ML-KEM's message followed by a scalar. `expanded` is scratch space.
    #[inline(always)]
    fn encapsulate_group(
        keys: &[Self],
        eseeds: &[[u8; 64]],
        results: &mut [Option<Encapsulation>],
        expanded: &mut EncryptionKey<MlKem768>,
    ) {
        let count = keys.len();
        let mut messages = Digests::<32>::ZERO;
        let mut products = [[(&[0; 32], Point::Base); 2]; GROUP];
        for (i, (key, eseed)) in keys.iter().zip(eseeds).enumerate() {
            let ((message, scalar), peer) =
                (halves(eseed), &key.encoded().element.as_chunks().0[0]);
            (messages[i], products[i]) =
                (*message, [(scalar, Point::Base), (scalar, Point::Encoded(peer))]);
        }
        let mut exchanges = Secret::<[[[u8; 32]; 2]; GROUP]>::ZERO;
        Backend::current()
            .x25519_each(products[..count].as_flattened(), exchanges[..count].as_flattened_mut());

        let places = results.iter_mut().map(|result| {
            let (c, secret) = result.insert(([0; CIPHERTEXT_LEN], SharedSecret::ZERO));
            (&mut c[..Lattice::CIPHERTEXT_LEN], secret)
        });
        mlkem::EncapsulationKey::encaps_group(
            keys.iter().map(|key| &key.lattice),
            &messages[..count],
            places,
            expanded,
        );

        for ((key, (c, secret)), [point, agreed]) in
            keys.iter().zip(results.iter_mut().flatten()).zip(&mut *exchanges)
        {
            declassify(point); // It is part of the ciphertext.
            c[Lattice::CIPHERTEXT_LEN..].copy_from_slice(point);
            *secret = combine::<XWing>(secret, agreed, c, key.encoded());
        }
    }
}
