//! Hybrids: a KEM and a Diffie-Hellman group together, secure while either is.
//!
//! This is figure 4 of Barbosa, Connolly, Duarte, Kaiser, Schwabe, Varner and Westerbaan, "X-Wing: The
//! Hybrid KEM You've Been Looking For", with the bytes of draft-irtf-cfrg-hybrid-kems. Implement
//! [`Scheme`], and [`Hybrid`] is a [`Kem`](crate::kem::Kem).
//!
//! ```
//! use kemkit::etm::{MlKemEtm, Poly1305};
//! use kemkit::kem::EphemeralKey;
//! use kemkit::mlkem::MlKem768;
//! use kemkit::transform::hybrid::{Hybrid, Scheme, X25519};
//!
//! struct EtmWithX25519;
//!
//! impl Scheme for EtmWithX25519 {
//!     type Kem = MlKemEtm<MlKem768, Poly1305>;
//!     type Group = X25519;
//!     const LABEL: &[u8] = b"example.com EtM-768-X25519";
//! }
//!
//! // The KEM inside is single-use, so the hybrid is too.
//! let key = EphemeralKey::<Hybrid<EtmWithX25519>>::generate()?;
//! let (ciphertext, sent) = key.encapsulation_key().encapsulate()?;
//! assert_eq!(key.decapsulate(&ciphertext)?, sent);
//! # Ok::<(), kemkit::Error>(())
//! ```

#[cfg(feature = "alloc")]
mod check;
mod combiner;
mod group;
#[cfg(feature = "alloc")]
mod kem;
#[cfg(feature = "nist_curves")]
mod nist;
pub(crate) mod standard;
#[cfg(feature = "xwing")]
mod x25519;

#[cfg(feature = "alloc")]
pub use check::check;
pub use combiner::{Combiner, Scheme};
#[cfg(feature = "xwing")]
pub(crate) use combiner::{EncodedKey, PrivateKey, SEED_LEN, combine, encapsulate, stack};
pub use group::Group;
#[cfg(feature = "alloc")]
pub use kem::Hybrid;
#[cfg(feature = "nist_curves")]
pub use nist::{P256, P384};
#[cfg(feature = "xwing")]
pub(crate) use x25519::Table;
#[cfg(feature = "xwing")]
pub use x25519::X25519;
