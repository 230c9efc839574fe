//! X.509 certificates for KEM keys: issuing, revoking and checking them.
//!
//! Authorities sign with ML-DSA or ECDSA. A certificate is for the [`Role`] of a server, of a client,
//! or for both. An authority revokes certificates in a [`Crl`].

mod algorithm;
mod allowed_names;
mod authority;
mod certificate;
mod crl;
pub(crate) mod entry;
mod error;
mod limits;
mod ml_dsa;
mod name;
pub(crate) mod profile;
pub(crate) mod public_key;
mod revocation;
mod role;
mod signature;
mod signing_key;
pub(crate) mod verify;

pub use algorithm::SignatureAlgorithm;
pub use authority::Authority;
pub use certificate::Certificate;
pub use crl::Crl;
pub use error::Error;
pub use role::Role;
