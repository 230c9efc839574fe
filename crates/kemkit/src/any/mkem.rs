//! The multi-recipient KEMs' rows of the table. To one recipient, each is a KEM like any other.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::marker::PhantomData;

use zeroize::Zeroizing;

use super::schemes::{Encapsulation, Ephemeral, LongTerm, Prepared, Public, Reusable, Scheme};
use super::{Algorithm, DecapsulationKey, EncapsulationKey, Status};
use crate::kpke::{MlKem512, MlKem768, MlKem1024};
use crate::mpke::{
    Hybrid, Lattice, Mpke, PreparedKey, PrivateKey, Recipient, SEED_LEN, Setup, Sizes, check_key,
};
use crate::random::draw;
use crate::{Error, RandomSource, SharedSecret};
#[cfg(feature = "frodo")]
use crate::{frodo, mpke::Frodo};

macro_rules! table {
    ($($(#[$only:meta])* $code:literal $name:literal $scheme:ty;)+) => {
        pub(super) static SCHEMES: &[Scheme] = &[$($(#[$only])* row::<$scheme>($name, $code)),+];

        impl Algorithm {
            pub(crate) fn multi_recipient(self) -> Result<&'static MultiRecipient, Error> {
                match self.code() {
                    $($(#[$only])* $code => Ok(const { &MultiRecipient::of::<$scheme>() }),)+
                    _ => Err(Error::NotMultiRecipient { algorithm: self.name() }),
                }
            }
        }
    };
}

table! {
    0x30 "mKEM-512" Lattice<MlKem512>;
    0x31 "mKEM-768" Lattice<MlKem768>;
    0x32 "mKEM-1024" Lattice<MlKem1024>;
    0x33 "mKEM-768-X25519" Hybrid;
    #[cfg(feature = "frodo")]
    0x34 "mKEM-Frodo-640" Frodo<frodo::Frodo640Aes>;
    #[cfg(feature = "frodo")]
    0x35 "mKEM-Frodo-976" Frodo<frodo::Frodo976Aes>;
    #[cfg(feature = "frodo")]
    0x36 "mKEM-Frodo-1344" Frodo<frodo::Frodo1344Aes>;
}

type SetupMaker = fn(Option<&[u8]>) -> Result<Arc<dyn AnySetup>, Error>;
type Finder = fn(&DecapsulationKey, &[u8], usize) -> Result<SharedSecret, Error>;

/// What only a multi-recipient scheme has.
pub(crate) struct MultiRecipient {
    pub sizes: Sizes,
    /// Takes ρ, or nothing for the default.
    pub setup: SetupMaker,
    /// The ρ in a public key.
    pub rho: fn(&[u8]) -> &[u8],
    /// How many whole slots fit in so many bytes.
    pub slots_in: fn(usize) -> usize,
    /// Takes a key, a whole ciphertext and its number of slots.
    pub find: Finder,
}

impl MultiRecipient {
    const fn of<E: Mpke>() -> Self {
        Self {
            sizes: E::SIZES,
            setup: |rho| Ok(rho.map_or_else(|| Ok(Setup::<E>::default()), Setup::new)?),
            rho: E::rho,
            // By a constant, so that it compiles to no division.
            #[expect(clippy::integer_division_remainder_used)]
            slots_in: |len| len / E::SIZES.slot,
            find: |key, ciphertext, count| {
                key.downcast::<PrivateKey<E>>().ok_or(Error::NotAddressed)?.find(ciphertext, count)
            },
        }
    }
}

const fn row<E: Mpke>(name: &'static str, code: u8) -> Scheme {
    Scheme {
        name,
        code,
        status: Status::Research,
        public_len: E::SIZES.public,
        ciphertext_len: E::SIZES.shared + E::SIZES.slot,
        secret_len: E::SIZES.message,
        parse: |bytes| {
            check_key::<E>(bytes)?;
            Ok(Arc::new(PublicKey::<E>(bytes.into(), PhantomData)))
        },
        generate: |rng| Ok(Box::new(PrivateKey::<E>::from_stored(&*draw::<SEED_LEN>(rng)?)?)),
        long_term: Some(LongTerm {
            seed_len: SEED_LEN,
            matrix_seed_len: E::SIZES.rho,
            expanded_len: None,
            from_seed: |seed| Ok(Arc::new(PrivateKey::<E>::from_stored(seed)?)),
            from_expanded: |_| Err(Error::NoExpandedForm),
            from_pair: None,
        }),
    }
}

/// The object-safe face of a setup.
pub(crate) trait AnySetup: Send + Sync {
    fn rho(&self) -> &[u8];
    fn secret_of(&self, coins: &[u8]) -> Result<SharedSecret, Error>;
    fn key(self: Arc<Self>, algorithm: Algorithm, seed: &[u8]) -> Result<DecapsulationKey, Error>;
    fn encapsulate(
        &self,
        algorithm: Algorithm,
        keys: &mut dyn Iterator<Item = &EncapsulationKey>,
        threads: usize,
        rng: &mut dyn RandomSource,
    ) -> Encapsulation;
    fn encapsulate_from_bytes(
        &self,
        keys: &mut dyn Iterator<Item = &[u8]>,
        threads: usize,
        rng: &mut dyn RandomSource,
    ) -> Encapsulation;
}

impl<E: Mpke> AnySetup for Setup<E> {
    fn rho(&self) -> &[u8] {
        self.rho()
    }

    fn secret_of(&self, coins: &[u8]) -> Result<SharedSecret, Error> {
        self.secret_of(coins)
    }

    fn key(self: Arc<Self>, algorithm: Algorithm, seed: &[u8]) -> Result<DecapsulationKey, Error> {
        Ok(DecapsulationKey::new(algorithm, Arc::new(PrivateKey::new(self, seed)?)))
    }

    fn encapsulate(
        &self,
        algorithm: Algorithm,
        keys: &mut dyn Iterator<Item = &EncapsulationKey>,
        threads: usize,
        rng: &mut dyn RandomSource,
    ) -> Encapsulation {
        let mut recipients = Vec::with_capacity(keys.size_hint().0);
        for (index, key) in keys.enumerate() {
            if key.algorithm() != algorithm {
                return Err(Error::RecipientAlgorithm { index });
            }
            recipients.push(match key.downcast_prepared() {
                Some(prepared) => Recipient::Prepared(prepared),
                None => Recipient::Encoded(key.as_bytes()),
            });
        }
        self.encapsulate(&recipients, threads, rng)
    }

    fn encapsulate_from_bytes(
        &self,
        keys: &mut dyn Iterator<Item = &[u8]>,
        threads: usize,
        rng: &mut dyn RandomSource,
    ) -> Encapsulation {
        let recipients = keys.map(|key| check_key::<E>(key).map(|()| Recipient::Encoded(key)));
        self.encapsulate(&recipients.collect::<Result<Vec<_>, _>>()?, threads, rng)
    }
}

fn encapsulate_to_one<E: Mpke>(key: Recipient<'_, E>, rng: &mut dyn RandomSource) -> Encapsulation {
    Setup::new(key.rho())?.encapsulate(&[key], 1, rng)
}

struct PublicKey<E>(Arc<[u8]>, PhantomData<E>);

impl<E: Mpke> Prepared for PublicKey<E> {
    fn encapsulate(&self, rng: &mut dyn RandomSource) -> Encapsulation {
        encapsulate_to_one(Recipient::<E>::Encoded(&self.0), rng)
    }
}

impl<E: Mpke> Prepared for PreparedKey<E> {
    fn encapsulate(&self, rng: &mut dyn RandomSource) -> Encapsulation {
        encapsulate_to_one(Recipient::Prepared(self), rng)
    }
}

impl<E: Mpke> Public for PublicKey<E> {
    fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    fn prepare(&self) -> Arc<dyn Prepared> {
        Arc::new(PreparedKey::<E>::new(&self.0))
    }
}

impl<E: Mpke> Ephemeral for PrivateKey<E> {
    fn public(&self) -> Arc<dyn Public> {
        Arc::new(PublicKey::<E>(self.public().clone(), PhantomData))
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.decapsulate(ciphertext)
    }
}

impl<E: Mpke> Reusable for PrivateKey<E> {
    fn seed(&self) -> Option<&[u8]> {
        Some(self.stored())
    }

    fn to_expanded(&self) -> Option<Zeroizing<Vec<u8>>> {
        None
    }
}
