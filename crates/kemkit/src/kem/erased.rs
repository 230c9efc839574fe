//! Keys with their KEM's type erased, for choosing an algorithm at run time. One blanket implementation
//! serves every KEM.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::{Any, TypeId};

use kemkit_kernels::protect;
use zeroize::Zeroizing;

use super::{EncapsulationKey, Kem, PreparedKey, PrivateKey, Storage};
use crate::error::ensure_length;
use crate::{Error, RandomSource, SharedSecret};

pub(crate) type Encapsulation = Result<(Vec<u8>, SharedSecret), Error>;
type Parser<T> = fn(&[u8]) -> Result<Arc<T>, Error>;
type Generator = fn(&mut dyn RandomSource) -> Result<Box<dyn Ephemeral>, Error>;
type PairParser = fn(Option<&[u8]>, &[u8], &[u8]) -> Result<Arc<dyn Reusable>, Error>;

/// The sizes and the constructors that every KEM has.
pub(crate) struct ErasedKem {
    pub type_id: fn() -> TypeId,
    pub public_key_len: usize,
    pub ciphertext_len: usize,
    pub secret_len: usize,
    pub parse: Parser<dyn Public>,
    pub generate: Generator,
}

impl ErasedKem {
    pub const fn of<K: Kem>() -> Self {
        Self {
            type_id: TypeId::of::<K>,
            public_key_len: K::PUBLIC_KEY_LEN,
            ciphertext_len: K::CIPHERTEXT_LEN,
            secret_len: K::SECRET_LEN,
            parse: |bytes| Ok(Arc::new(EncapsulationKey::<K>::from_bytes(bytes)?)),
            generate: |rng| Ok(PrivateKey::<K>::generate(rng)?),
        }
    }
}

/// The sizes and the constructors that a KEM with long-term keys adds.
#[cfg_attr(not(feature = "keyfile"), expect(dead_code))]
pub(crate) struct ErasedStorage {
    pub seed_len: usize,
    matrix_seed_len: usize,
    pub expanded_len: Option<usize>,
    /// Takes a seed that has passed [`is_seed_len`](Self::is_seed_len).
    pub from_seed: Parser<dyn Reusable>,
    pub from_expanded: Parser<dyn Reusable>,
    /// Takes a seed, if there is one, the expanded key and the public key.
    pub from_pair: Option<PairParser>,
}

impl ErasedStorage {
    pub const fn of<K: Storage>() -> Self {
        Self {
            seed_len: K::SEED_LEN,
            matrix_seed_len: K::MATRIX_SEED_LEN,
            expanded_len: K::EXPANDED_LEN,
            from_seed: |seed| Ok(PrivateKey::<K>::derive(seed)?),
            from_expanded: from_expanded::<K>,
            from_pair: if K::IS_STORED_AS_PAIR { Some(from_pair::<K>) } else { None },
        }
    }

    pub fn is_seed_len(&self, len: usize) -> bool {
        len == self.seed_len || len == self.seed_len + self.matrix_seed_len
    }
}

fn from_expanded<K: Storage>(bytes: &[u8]) -> Result<Arc<dyn Reusable>, Error> {
    ensure_length!(PrivateKeyLength, bytes.len(), K::EXPANDED_LEN.ok_or(Error::NoExpandedForm)?);
    Ok(PrivateKey::<K>::build(|key| protect!(K::STACK.derive, || K::from_expanded(bytes, key)))?)
}

fn from_pair<K: Storage>(
    seed: Option<&[u8]>,
    expanded: &[u8],
    public: &[u8],
) -> Result<Arc<dyn Reusable>, Error> {
    Ok(PrivateKey::<K>::build(|key| {
        protect!(K::STACK.derive, || K::from_pair(seed, expanded, public, key))
    })?)
}

/// A key that can be encapsulated to.
pub(crate) trait Target: Any + Send + Sync {
    fn encapsulate(&self, rng: &mut dyn RandomSource) -> Encapsulation;
}

pub(crate) trait Public: Target {
    fn as_bytes(&self) -> &[u8];
    fn prepare(&self) -> Arc<dyn Target>;
}

/// Its methods borrow the key, so that it is never copied out of its box. Its owner allows one call.
pub(crate) trait Ephemeral: Send + Sync {
    fn public(&self) -> Arc<dyn Public>;
    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error>;
    fn decapsulate_implicit(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error>;
}

pub(crate) trait Reusable: Any + Ephemeral {
    fn seed(&self) -> Option<&[u8]>;
    fn to_expanded(&self) -> Option<Zeroizing<Vec<u8>>>;
    /// A program links every method of this trait, so the smallest builds do without this one.
    #[cfg(feature = "hpke")]
    fn decapsulate_batch(&self, ciphertexts: &[&[u8]]) -> Result<Vec<Option<SharedSecret>>, Error>;
}

impl<K: Kem> Target for PreparedKey<K> {
    fn encapsulate(&self, rng: &mut dyn RandomSource) -> Encapsulation {
        self.encapsulate_with_rng(rng)
    }
}

impl<K: Kem> Target for EncapsulationKey<K> {
    fn encapsulate(&self, rng: &mut dyn RandomSource) -> Encapsulation {
        self.encapsulate_with_rng(rng)
    }
}

impl<K: Kem> Public for EncapsulationKey<K> {
    fn as_bytes(&self) -> &[u8] {
        self.as_bytes()
    }

    fn prepare(&self) -> Arc<dyn Target> {
        Arc::new(self.prepare())
    }
}

impl<K: Kem> Ephemeral for PrivateKey<K> {
    fn public(&self) -> Arc<dyn Public> {
        Arc::new(self.encapsulation_key())
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.decapsulate(ciphertext)
    }

    fn decapsulate_implicit(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.decapsulate_implicit(ciphertext)
    }
}

impl<K: Storage> Reusable for PrivateKey<K> {
    fn seed(&self) -> Option<&[u8]> {
        K::seed(self.get())
    }

    fn to_expanded(&self) -> Option<Zeroizing<Vec<u8>>> {
        protect!(K::STACK.decapsulate, || K::to_expanded(self.get()))
    }

    #[cfg(feature = "hpke")]
    fn decapsulate_batch(&self, ciphertexts: &[&[u8]]) -> Result<Vec<Option<SharedSecret>>, Error> {
        self.decapsulate_batch(ciphertexts)
    }
}
