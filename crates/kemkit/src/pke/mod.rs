//! The encryption schemes under the KEMs. Each resists only passive attacks, so none is public.

#[cfg(feature = "frodo")]
pub(crate) mod frodo;
#[cfg(feature = "mceliece")]
pub(crate) mod goppa;
pub(crate) mod kpke;
