//! A private key of any KEM on the heap, with the length checks and the wiping around its operations.
//! The public types that hold one decide how often it may be used.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use kemkit_kernels::ct::SecretSlice;
use kemkit_kernels::protect;
use kemkit_kernels::protect::WRAPPER_STACK;

use super::operations::{Kem, Place};
use super::public_key::EncapsulationKey;
use crate::batch::{GROUP, ranges};
use crate::error::ensure_length;
use crate::{Error, RandomSource, SharedSecret};

pub(crate) struct PrivateKey<K: Kem>(Place<K::Private>);

/// An empty place. Unlike `Box::new`, `Box::default` builds it on the heap without a copy from the stack.
impl<K: Kem> Default for PrivateKey<K> {
    #[inline(always)]
    fn default() -> Self {
        Self(Place::empty())
    }
}

impl<K: Kem> PrivateKey<K> {
    /// Makes a key whose seed is the next bytes of `rng`.
    pub fn generate(rng: &mut dyn RandomSource) -> Result<Box<Self>, Error> {
        let (mut key, mut seed) = (Box::<Self>::default(), SecretSlice::zeroed(K::SEED_LEN));
        protect!(WRAPPER_STACK, || rng.fill(&mut seed))?;
        Self::derive_in(&seed, &mut key.0)?;
        Ok(key)
    }

    /// Expands a seed whose length has been checked.
    pub fn derive(seed: &[u8]) -> Result<Arc<Self>, Error> {
        Self::build(|key| Self::derive_in(seed, key))
    }

    /// Key generation is inlined here, so that a program has one copy of it.
    fn derive_in(seed: &[u8], key: &mut Place<K::Private>) -> Result<(), Error> {
        protect!(K::STACK.derive, || K::derive(seed, key))
    }

    /// Has `fill` build a key on the heap.
    pub fn build(
        fill: impl FnOnce(&mut Place<K::Private>) -> Result<(), Error>,
    ) -> Result<Arc<Self>, Error> {
        let mut key = Arc::<Self>::default();
        fill(&mut Arc::get_mut(&mut key).expect("it has no other owner yet").0)?;
        Ok(key)
    }

    pub fn place(&mut self) -> &mut Place<K::Private> {
        &mut self.0
    }

    pub fn get(&self) -> &K::Private {
        self.0.get()
    }

    #[inline]
    pub fn encapsulation_key(&self) -> EncapsulationKey<K> {
        EncapsulationKey(K::public(self.get()))
    }

    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        ensure_length!(CiphertextLength, ciphertext.len(), K::CIPHERTEXT_LEN);
        protect!(K::STACK.decapsulate, || K::decapsulate(self.get(), ciphertext))
    }

    /// The secret of each ciphertext, or `None` for a malformed one.
    #[cfg_attr(not(feature = "hpke"), allow(dead_code))]
    pub fn decapsulate_batch(
        &self,
        ciphertexts: &[&[u8]],
    ) -> Result<Vec<Option<SharedSecret>>, Error> {
        for ciphertext in ciphertexts {
            ensure_length!(CiphertextLength, ciphertext.len(), K::CIPHERTEXT_LEN);
        }
        let mut secrets = Vec::from_iter(ciphertexts.iter().map(|_| None));
        protect!(K::STACK.decapsulate, || for group in ranges(ciphertexts.len(), GROUP) {
            K::decapsulate_group(self.get(), &ciphertexts[group.clone()], &mut secrets[group]);
        });
        Ok(secrets)
    }

    pub fn decapsulate_implicit(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        ensure_length!(CiphertextLength, ciphertext.len(), K::CIPHERTEXT_LEN);
        protect!(K::STACK.decapsulate, || K::decapsulate_implicit(self.get(), ciphertext))
    }
}
