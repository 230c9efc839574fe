//! Key exchange in three flights, over any KEM, without I/O. **Research.**
//!
//! These are the exchanges of Bos et al., *CRYSTALS-Kyber: a CCA-secure module-lattice-based KEM*,
//! and of the anonymous *Faster generic CCA secure KEM transformation using encrypt-then-MAC*, with a
//! transcript hash and key confirmation added. The client sends an ephemeral key. A side proves who it
//! is by decapsulating with its long-term key. `docs/formats.md` has the format.
//!
//! ```
//! use kemkit::any::DecapsulationKey;
//! use kemkit::kex::{Auth, Client, Server};
//!
//! let kem = "ML-KEM-EtM-768-Poly1305".parse()?;
//! let server_key = DecapsulationKey::generate("ML-KEM-768".parse()?)?;
//! let client = Client::new(kem, Auth::Server, None, Some(server_key.encapsulation_key()))?;
//! let server = Server::new(&[kem], Auth::Server, Some(server_key), None)?;
//!
//! let (client, hello) = client.start()?;
//! let (server, reply) = server.respond(&hello)?;
//! let (client_session, confirmation) = client.finish(&reply)?;
//! let server_session = server.finish(&confirmation)?;
//!
//! assert_eq!(client_session, server_session);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! On a stream, read until `missing` returns 0. After an error, send the peer [`Error::alert`].
//!
//! An ML-KEM-EtM key cannot be a long-term key. The types rule out its private half, and its public
//! half is refused with [`crate::Error::SingleUse`].

mod auth;
mod client;
mod error;
mod header;
mod identity;
mod message;
mod schedule;
mod server;

pub use auth::Auth;
pub use client::{AwaitingReply, Client};
pub use error::Error;
pub use server::{AwaitingConfirmation, Server};
