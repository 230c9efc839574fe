//! Classic McEliece's rows of the table. All 50 share one type of key.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::Status;
use super::schemes::{Encapsulation, Ephemeral, LongTerm, Prepared, Public, Reusable, Scheme};
use crate::etm::{Cmac, Gmac, Kmac256, Mac, Poly1305};
use crate::mceliece::{self, Params, PrivateKey, PublicKey};
use crate::{Error, RandomSource, SharedSecret};

macro_rules! table {
    ($($index:literal $name:literal $set:ident)+) => {&[
        $(row::<(mceliece::$set,)>($name, 0x40 + $index),)+
        $(
            row::<(mceliece::$set, Poly1305)>(concat!($name, "-EtM-Poly1305"), 0x50 + 4 * $index),
            row::<(mceliece::$set, Gmac)>(concat!($name, "-EtM-GMAC"), 0x51 + 4 * $index),
            row::<(mceliece::$set, Cmac)>(concat!($name, "-EtM-CMAC"), 0x52 + 4 * $index),
            row::<(mceliece::$set, Kmac256)>(concat!($name, "-EtM-KMAC256"), 0x53 + 4 * $index),
        )+
    ]};
}

pub(super) static SCHEMES: &[Scheme] = table! {
    0 "mceliece348864" McEliece348864
    1 "mceliece348864f" McEliece348864f
    2 "mceliece460896" McEliece460896
    3 "mceliece460896f" McEliece460896f
    4 "mceliece6688128" McEliece6688128
    5 "mceliece6688128f" McEliece6688128f
    6 "mceliece6960119" McEliece6960119
    7 "mceliece6960119f" McEliece6960119f
    8 "mceliece8192128" McEliece8192128
    9 "mceliece8192128f" McEliece8192128f
};

/// An algorithm as a type, because the table's function pointers can capture nothing.
trait Variant {
    const SCHEME: mceliece::Scheme;
    const STATUS: Status;
}

impl<P: Params> Variant for (P,) {
    const SCHEME: mceliece::Scheme = mceliece::Scheme::plain::<P>();
    const STATUS: Status = Status::Specification;
}

impl<P: Params, M: Mac> Variant for (P, M) {
    const SCHEME: mceliece::Scheme = mceliece::Scheme::etm::<P, M>();
    const STATUS: Status = Status::Research;
}

const fn row<V: Variant>(name: &'static str, code: u8) -> Scheme {
    Scheme {
        name,
        code,
        status: V::STATUS,
        public_len: V::SCHEME.public_len(),
        ciphertext_len: V::SCHEME.ciphertext_len(),
        secret_len: 32,
        parse: |bytes| Ok(Arc::new(PublicKey::from_bytes(V::SCHEME, bytes)?)),
        generate: |rng| Ok(Box::new(PrivateKey::generate(V::SCHEME, rng)?)),
        long_term: Some(LongTerm {
            seed_len: mceliece::Scheme::SEED_LEN,
            matrix_seed_len: 0,
            expanded_len: Some(V::SCHEME.expanded_len()),
            from_seed: |seed| Ok(Arc::new(PrivateKey::from_seed(V::SCHEME, seed)?)),
            from_expanded: |bytes| Ok(Arc::new(PrivateKey::from_expanded(V::SCHEME, bytes)?)),
            from_pair: Some(|seed, expanded, public| {
                Ok(Arc::new(PrivateKey::from_pair(V::SCHEME, seed, expanded, public)?))
            }),
        }),
    }
}

impl Prepared for PublicKey {
    fn encapsulate(&self, rng: &mut dyn RandomSource) -> Encapsulation {
        self.encapsulate_to_vec(rng)
    }
}

impl Public for PublicKey {
    fn as_bytes(&self) -> &[u8] {
        self.as_bytes()
    }

    /// Parsing has done all that can be done ahead.
    fn prepare(&self) -> Arc<dyn Prepared> {
        Arc::new(self.clone())
    }
}

impl Ephemeral for PrivateKey {
    fn public(&self) -> Arc<dyn Public> {
        Arc::new(self.public.clone())
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.decapsulate(ciphertext)
    }
}

impl Reusable for PrivateKey {
    fn seed(&self) -> Option<&[u8]> {
        self.seed()
    }

    fn to_expanded(&self) -> Option<Zeroizing<Vec<u8>>> {
        Some(self.to_expanded())
    }
}
