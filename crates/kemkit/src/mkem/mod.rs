//! Multi-recipient KEMs: one secret for many keys, at 16 to 160 bytes each. **Research.**
//!
//! They follow Katsumata, Kwiatkowski, Pintore and Prest, "Scalable Ciphertext Compression
//! Techniques for Post-Quantum KEMs and their Applications". This module chooses one of kemkit's by
//! name, with the keys of [`any`](crate::any). [`transform::multi`](crate::transform::multi) has the
//! transform itself.
//!
//! ```
//! use kemkit::mkem::Setup;
//!
//! let setup = Setup::new("mKEM-768-X25519".parse()?)?;
//! let (alice, bob) = (setup.generate()?, setup.generate()?);
//!
//! let recipients = [alice.encapsulation_key(), bob.encapsulation_key()];
//! let (ciphertext, sent) = setup.encapsulate(&recipients)?;
//!
//! // Alice finds her slot in the whole. Bob is sent his part alone.
//! assert_eq!(ciphertext.decapsulate(&alice)?, sent);
//! assert_eq!(bob.decapsulate(&ciphertext.extract(1).unwrap())?, sent);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! One bad key shows the secret to everyone, as any recipient could, so authenticate every key. The
//! secret binds neither the sender nor the list of recipients.

mod ciphertext;
mod setup;

pub use ciphertext::Ciphertext;
pub use setup::Setup;
