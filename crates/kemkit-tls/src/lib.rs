//! KEMTLS and KEMTLS-PDK: TLS 1.3 with KEMs in the place of handshake signatures. **Research.**
//!
//! The protocols are from Schwabe, Stebila and Wiggers, *Post-quantum TLS without handshake
//! signatures* and *More efficient post-quantum KEMTLS with pre-distributed public keys*. This crate
//! talks only to itself, and has had no outside audit. `docs/kemtls.md` has the wire format.
//!
//! ```
//! use std::io::{Read, Write};
//! use std::net::{TcpListener, TcpStream};
//!
//! use kemkit::any::DecapsulationKey;
//! use kemkit_tls::{Client, ClientConfig, Identity, Server, ServerConfig, Stream};
//!
//! let key = DecapsulationKey::generate("X-Wing".parse()?)?;
//! let mut config = ClientConfig::default();
//! config.server_key = Some(key.encapsulation_key());
//! let client = Client::new(config)?;
//! let mut config = ServerConfig::new(Identity::new(key));
//! config.accept_anyone = true; // Or list who may connect, in `config.clients`.
//! let server = Server::new(config)?;
//!
//! let listener = TcpListener::bind("127.0.0.1:0")?;
//! let mut stream = Stream::new(client.connect()?, TcpStream::connect(listener.local_addr()?)?);
//! std::thread::spawn(move || {
//!     let mut stream = Stream::new(server.accept(), listener.accept()?.0);
//!     stream.write_all(b"hello")?;
//!     stream.close()
//! });
//!
//! let mut greeting = String::new();
//! stream.read_to_string(&mut greeting)?;
//! assert_eq!(greeting, "hello");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Connection`] does no I/O. [`Stream`] puts it on a socket, as `AsyncStream` does for tokio.

#![forbid(unsafe_code)]

mod alert;
pub mod cert;
mod config;
mod connection;
mod error;
mod handshake;
mod identity;
mod key_set;
mod peer;
mod prepared;
mod recent;
mod record;
mod schedule;
mod settings;
mod stream;
mod suite;
#[cfg(test)]
mod tests;
mod trust;

pub use config::{Client, ClientConfig, Server, ServerConfig};
pub use connection::Connection;
pub use error::Error;
pub use handshake::HandshakeKind;
pub use identity::Identity;
pub use key_set::KeySet;
pub use peer::Peer;
#[cfg(feature = "tokio")]
pub use stream::AsyncStream;
pub use stream::Stream;
pub use suite::CipherSuite;
pub use trust::Trust;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/kemtls.md")]
struct ManualExamples;
