//! Encrypting messages to a public key: HPKE (RFC 9180) in base and PSK mode, with the KEMs and the
//! single-stage KDFs of draft-ietf-hpke-pq. **Draft.**
//!
//! ```
//! use kemkit::any::DecapsulationKey;
//! use kemkit::hpke::{self, Suite};
//!
//! let key = DecapsulationKey::generate("X-Wing".parse()?)?;
//! let (suite, info) = (Suite::Sha256ChaCha20Poly1305, b"my application");
//!
//! let sealed = hpke::seal(&key.encapsulation_key(), suite, info, b"", b"hello")?;
//! assert_eq!(hpke::open(&key, suite, info, b"", &sealed)?, b"hello");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A sealed message is HPKE's `enc ‖ ct`. It does not say who sealed it, and can be replayed.
//! [`Sender`] and [`Receiver`] carry many messages under one encapsulation, export secrets, and take a
//! pre-shared key.

mod aead;
mod context;
mod error;
mod kdf;
mod kem;
mod receiver;
mod schedule;
mod sender;
mod suite;

pub use error::Error;
pub use kem::derive_key;
pub use receiver::{Receiver, open, open_batch};
pub use schedule::Psk;
#[cfg(feature = "getrandom")]
pub use sender::seal;
pub use sender::{Sender, seal_with_rng};
pub use suite::Suite;
