//! A row of the table of algorithms, and the object-safe face of each typed key.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;

use zeroize::Zeroizing;

use super::Status;
use crate::{Error, RandomSource, SharedSecret};

type Parser<T> = fn(&[u8]) -> Result<Arc<T>, Error>;
type Generator = fn(&mut dyn RandomSource) -> Result<Box<dyn Ephemeral>, Error>;
type PairParser = fn(Option<&[u8]>, &[u8], &[u8]) -> Result<Arc<dyn Reusable>, Error>;
pub(crate) type Encapsulation = Result<(Vec<u8>, SharedSecret), Error>;

pub(super) struct Scheme {
    pub name: &'static str,
    pub code: u8,
    pub status: Status,
    pub public_len: usize,
    pub ciphertext_len: usize,
    pub secret_len: usize,
    pub parse: Parser<dyn Public>,
    pub generate: Generator,
    pub long_term: Option<LongTerm>,
}

/// What only a scheme with reusable keys has.
pub(crate) struct LongTerm {
    pub seed_len: usize,
    /// What may follow a multi-recipient key's seed: that of its matrix.
    pub(super) matrix_seed_len: usize,
    #[cfg_attr(not(feature = "keyfile"), expect(dead_code))]
    pub expanded_len: Option<usize>,
    pub(super) from_seed: Parser<dyn Reusable>,
    pub(super) from_expanded: Parser<dyn Reusable>,
    /// For a scheme whose public key is slow to derive: takes a seed, if there is one, the expanded
    /// key and the public key.
    #[cfg_attr(not(feature = "keyfile"), expect(dead_code))]
    pub(super) from_pair: Option<PairParser>,
}

impl LongTerm {
    #[cfg_attr(not(feature = "keyfile"), expect(dead_code))]
    pub fn is_seed_len(&self, len: usize) -> bool {
        len == self.seed_len || len == self.seed_len + self.matrix_seed_len
    }
}

pub(super) trait Prepared: Any + Send + Sync {
    fn encapsulate(&self, rng: &mut dyn RandomSource) -> Encapsulation;
}

pub(super) trait Public: Prepared {
    fn as_bytes(&self) -> &[u8];
    fn prepare(&self) -> Arc<dyn Prepared>;
}

/// It borrows the key so as not to copy it out of its box. `EphemeralKey` allows one call.
pub(super) trait Ephemeral: Send + Sync {
    fn public(&self) -> Arc<dyn Public>;
    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error>;

    fn decapsulate_implicit(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.decapsulate(ciphertext)
    }
}

pub(super) trait Reusable: Any + Ephemeral {
    fn seed(&self) -> Option<&[u8]>;
    fn to_expanded(&self) -> Option<Zeroizing<Vec<u8>>>;
}

/// Every scheme's public keys have the same methods.
macro_rules! public_keys {
    ($module:ident $(, $parameter:ident: $bound:ident)*) => {
        impl<$($parameter: $bound),*> Public for $module::EncapsulationKey<$($parameter),*> {
            fn as_bytes(&self) -> &[u8] {
                self.as_bytes()
            }

            fn prepare(&self) -> Arc<dyn Prepared> {
                Arc::new(self.prepare())
            }
        }
        public_keys!(@encapsulate $module::EncapsulationKey<$($parameter: $bound),*>);
        public_keys!(@encapsulate $module::PreparedKey<$($parameter: $bound),*>);
    };
    (@encapsulate $module:ident::$key:ident<$($parameter:ident: $bound:ident),*>) => {
        impl<$($parameter: $bound),*> Prepared for $module::$key<$($parameter),*> {
            fn encapsulate(&self, rng: &mut dyn RandomSource) -> Encapsulation {
                let (ciphertext, secret) = self.encapsulate_with_rng(rng)?;
                Ok((AsRef::<[u8]>::as_ref(&ciphertext).to_vec(), secret))
            }
        }
    };
}

/// A reusable key serves for one decapsulation as it does for many.
macro_rules! ephemeral_use {
    ($module:ident $(, $parameter:ident: $bound:ident)*) => {
        impl<$($parameter: $bound),*> Ephemeral for $module::DecapsulationKey<$($parameter),*> {
            fn public(&self) -> Arc<dyn Public> {
                Arc::new(self.encapsulation_key().clone())
            }

            fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
                self.decapsulate(ciphertext)
            }
        }
    };
}
pub(super) use {ephemeral_use, public_keys};
