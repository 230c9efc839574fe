//! kemkit's own decomposable encryption schemes.

#[cfg(feature = "frodo")]
mod frodo;
mod lattice;
mod nested;
#[cfg(feature = "saber")]
mod saber;

#[cfg(feature = "frodo")]
pub(crate) use frodo::Frodo;
pub(crate) use lattice::Lattice;
pub(crate) use nested::NestedX25519;
#[cfg(feature = "saber")]
pub(crate) use saber::Saber;
