//! McEliece-EtM: Classic McEliece's encryption under the [encrypt-then-MAC](crate::transform::etm)
//! transform. **Research, on a scheme that is [under attack](super).**
//!
//! Its security is a conjecture. Keys are reusable, and a bad ciphertext is rejected implicitly.
//! A ciphertext is 16 bytes longer than Classic McEliece's, and an expanded private key 32.
//!
//! ```
//! use kemkit::etm::Poly1305;
//! use kemkit::mceliece::{McEliece348864f, etm::DecapsulationKey};
//!
//! let key = DecapsulationKey::<McEliece348864f, Poly1305>::generate()?;
//! let (ciphertext, sent) = key.encapsulation_key().encapsulate()?;
//! assert_eq!(key.decapsulate(&ciphertext)?, sent);
//! # Ok::<(), kemkit::Error>(())
//! ```
//!
//! A public key is hashed when it is made or read, so keep it for further encapsulations.

use super::kem::Goppa;
use crate::mac::Mac;
use crate::pke::goppa;
use crate::pke::goppa::params::Params;
use crate::transform::etm::{EncryptThenMac, PrivateKey, PublicKey};

super::typed::key_types! {
    "mceliece::etm", <P: Params, M: Mac>, EncryptThenMac<Goppa<P>, M>,
    PublicKey<goppa::PublicKey>, PrivateKey<goppa::PrivateKey>, P::EtmCiphertext
}
