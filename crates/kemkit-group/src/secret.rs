//! Secret bytes, and deriving others from them.

use kemkit::RandomSource;
use kemkit_kernels::keccak::{Function, Hash};
use kemkit_kernels::protect::KERNEL_STACK;
use kemkit_kernels::{Backend, protect};
use zeroize::Zeroizing;

use crate::Error;
use crate::format::Reader;

pub const SECRET_LEN: usize = 32;

/// A secret that is wiped on drop. It is on the heap, so that a move leaves no copy.
#[derive(Clone)]
pub struct Secret(Zeroizing<Vec<u8>>);

impl Secret {
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The bytes of a secret that was made with [`SECRET_LEN`] of them.
    pub fn as_array(&self) -> &[u8; SECRET_LEN] {
        self.as_bytes().try_into().expect("only an mKEM's coins have another length")
    }

    pub fn copy(bytes: &[u8]) -> Self {
        Self(bytes.to_vec().into())
    }

    pub fn read(input: &mut Reader) -> Result<Self, Error> {
        input.take(SECRET_LEN).map(Self::copy)
    }

    pub fn random(len: usize, rng: &mut dyn RandomSource) -> Result<Self, Error> {
        let mut secret = Self(vec![0; len].into());
        rng.fill(&mut secret.0)?;
        Ok(secret)
    }

    pub fn derive(&self, label: &str, context: &[&[u8]], len: usize) -> Self {
        let mut derived = Self(vec![0; len].into());
        self.derive_into(label, context, &mut derived.0);
        derived
    }

    /// Two independent secrets, for one Keccak permutation.
    pub fn split(&self, label: &str) -> [Self; 2] {
        let both = self.derive(label, &[], 2 * SECRET_LEN);
        let (left, right) = both.as_bytes().split_at(SECRET_LEN);
        [left, right].map(Self::copy)
    }

    /// SHAKE256 of a label, this secret and a context.
    pub fn derive_into(&self, label: &str, context: &[&[u8]], out: &mut [u8]) {
        protect!(KERNEL_STACK, || {
            let mut kdf = Hash::new(Backend::current(), Function::SHAKE256);
            kdf.absorb_now(b"kemkit group ").absorb_now(label.as_bytes());
            kdf.absorb_now(&[0, self.0.len() as u8]).absorb_now(&self.0);
            for part in context {
                kdf.absorb_now(part);
            }
            kdf.read(out);
        })
    }

    pub fn xor(mut self, other: &[u8]) -> Self {
        self.0.iter_mut().zip(other).for_each(|(byte, other)| *byte ^= other);
        self
    }
}
