//! The encryption schemes under the KEMs. Each resists only passive attacks, so none is public.

#[cfg(feature = "frodo")]
pub(crate) mod frodo;
#[cfg(feature = "mceliece")]
pub(crate) mod goppa;
pub(crate) mod kpke;
#[cfg(feature = "ntru")]
pub(crate) mod ntru;
#[cfg(feature = "saber")]
pub(crate) mod saber;
