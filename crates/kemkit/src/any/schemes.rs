//! The table of algorithms, and the object-safe face of each typed key.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;

use zeroize::Zeroizing;

use super::Status;
use crate::etm::{self, Cmac, Gmac, Kmac256, Mac, Poly1305};
use crate::mlkem::{self, MlKem512, MlKem768, MlKem1024, Params};
use crate::{Error, RandomSource, SharedSecret, xwing};

/// The codes are part of the wire formats, and never change.
pub(super) static FAMILIES: &[&[Scheme]] = &[
    LATTICE,
    #[cfg(feature = "frodo")]
    super::frodo::SCHEMES,
    #[cfg(feature = "mceliece")]
    super::mceliece::SCHEMES,
    #[cfg(feature = "mkem")]
    super::mkem::SCHEMES,
];

static LATTICE: &[Scheme] = &[
    ml_kem::<MlKem512>("ML-KEM-512", 0x01),
    ml_kem::<MlKem768>("ML-KEM-768", 0x02),
    ml_kem::<MlKem1024>("ML-KEM-1024", 0x03),
    X_WING,
    ml_kem_etm::<MlKem512, Poly1305>("ML-KEM-EtM-512-Poly1305", 0x10),
    ml_kem_etm::<MlKem512, Gmac>("ML-KEM-EtM-512-GMAC", 0x11),
    ml_kem_etm::<MlKem512, Cmac>("ML-KEM-EtM-512-CMAC", 0x12),
    ml_kem_etm::<MlKem512, Kmac256>("ML-KEM-EtM-512-KMAC256", 0x13),
    ml_kem_etm::<MlKem768, Poly1305>("ML-KEM-EtM-768-Poly1305", 0x14),
    ml_kem_etm::<MlKem768, Gmac>("ML-KEM-EtM-768-GMAC", 0x15),
    ml_kem_etm::<MlKem768, Cmac>("ML-KEM-EtM-768-CMAC", 0x16),
    ml_kem_etm::<MlKem768, Kmac256>("ML-KEM-EtM-768-KMAC256", 0x17),
    ml_kem_etm::<MlKem1024, Poly1305>("ML-KEM-EtM-1024-Poly1305", 0x18),
    ml_kem_etm::<MlKem1024, Gmac>("ML-KEM-EtM-1024-GMAC", 0x19),
    ml_kem_etm::<MlKem1024, Cmac>("ML-KEM-EtM-1024-CMAC", 0x1a),
    ml_kem_etm::<MlKem1024, Kmac256>("ML-KEM-EtM-1024-KMAC256", 0x1b),
];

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
    #[cfg_attr(not(feature = "keyfile"), expect(dead_code))]
    pub expanded_len: Option<usize>,
    pub(super) from_seed: Parser<dyn Reusable>,
    pub(super) from_expanded: Parser<dyn Reusable>,
    /// For a scheme whose public key is slow to derive: takes a seed, if there is one, the expanded
    /// key and the public key.
    #[cfg_attr(not(feature = "keyfile"), expect(dead_code))]
    pub(super) from_pair: Option<PairParser>,
}

const fn ml_kem<P: Params>(name: &'static str, code: u8) -> Scheme {
    Scheme {
        name,
        code,
        status: Status::Standard,
        public_len: size_of::<P::KeyBytes>(),
        ciphertext_len: size_of::<P::Ciphertext>(),
        secret_len: 32,
        parse: |bytes| Ok(Arc::new(mlkem::EncapsulationKey::<P>::from_bytes(bytes)?)),
        generate: |rng| Ok(Box::new(mlkem::DecapsulationKey::<P>::generate_with_rng(rng)?)),
        long_term: Some(LongTerm {
            seed_len: 64,
            expanded_len: Some(size_of::<P::ExpandedKey>()),
            from_seed: |seed| Ok(Arc::new(mlkem::DecapsulationKey::<P>::from_seed(seed)?)),
            from_expanded: |bytes| {
                Ok(Arc::new(mlkem::DecapsulationKey::<P>::from_expanded(bytes)?))
            },
            from_pair: None,
        }),
    }
}

const X_WING: Scheme = Scheme {
    name: "X-Wing",
    code: 0x08,
    status: Status::Draft,
    public_len: xwing::PUBLIC_LEN,
    ciphertext_len: xwing::CIPHERTEXT_LEN,
    secret_len: 32,
    parse: |bytes| Ok(Arc::new(xwing::EncapsulationKey::from_bytes(bytes)?)),
    generate: |rng| Ok(Box::new(xwing::DecapsulationKey::generate_with_rng(rng)?)),
    long_term: Some(LongTerm {
        seed_len: xwing::SEED_LEN,
        expanded_len: None,
        from_seed: |seed| Ok(Arc::new(xwing::DecapsulationKey::from_seed(seed)?)),
        from_expanded: |_| Err(Error::NoExpandedForm),
        from_pair: None,
    }),
};

const fn ml_kem_etm<P: Params, M: Mac>(name: &'static str, code: u8) -> Scheme {
    Scheme {
        name,
        code,
        status: Status::Research,
        public_len: size_of::<P::KeyBytes>(),
        ciphertext_len: size_of::<P::EtmCiphertext>(),
        secret_len: 32,
        parse: |bytes| Ok(Arc::new(etm::EncapsulationKey::<P, M>::from_bytes(bytes)?)),
        generate: |rng| Ok(Box::new(etm::DecapsulationKey::<P, M>::generate_with_rng(rng)?)),
        long_term: None,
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
public_keys!(mlkem, P: Params);
public_keys!(etm, P: Params, M: Mac);
public_keys!(xwing);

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
ephemeral_use!(mlkem, P: Params);
ephemeral_use!(xwing);
#[cfg(feature = "frodo")]
pub(super) use {ephemeral_use, public_keys};

impl Reusable for xwing::DecapsulationKey {
    fn seed(&self) -> Option<&[u8]> {
        Some(self.seed())
    }

    fn to_expanded(&self) -> Option<Zeroizing<Vec<u8>>> {
        None
    }
}

impl<P: Params> Reusable for mlkem::DecapsulationKey<P> {
    fn seed(&self) -> Option<&[u8]> {
        self.seed()
    }

    fn to_expanded(&self) -> Option<Zeroizing<Vec<u8>>> {
        Some(Zeroizing::new((*self.to_expanded()).as_ref().to_vec()))
    }
}

impl<P: Params, M: Mac> Ephemeral for etm::DecapsulationKey<P, M> {
    fn public(&self) -> Arc<dyn Public> {
        Arc::new(self.encapsulation_key().clone())
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.explicit(ciphertext)
    }

    fn decapsulate_implicit(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.implicit(ciphertext)
    }
}
