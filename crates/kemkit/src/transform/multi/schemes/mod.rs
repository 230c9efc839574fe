//! kemkit's own decomposable encryption schemes.

#[cfg(feature = "csidh")]
mod csidh;
#[cfg(feature = "frodo")]
mod frodo;
mod lattice;
mod nested;
#[cfg(feature = "saber")]
mod saber;

#[cfg(feature = "csidh")]
pub(crate) use csidh::Csidh512;
#[cfg(feature = "frodo")]
pub(crate) use frodo::Frodo;
pub(crate) use lattice::Lattice;
pub(crate) use nested::NestedX25519;
#[cfg(feature = "saber")]
pub(crate) use saber::Saber;
