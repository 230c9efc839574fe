//! Classic McEliece (round 4): the smallest ciphertexts, and the largest public keys.
//!
//! Ciphertexts take 96 to 208 bytes and public keys 261 kB to 1.4 MB, so it suits a long-term key
//! that is handed out once and used often.
//!
//! ```
//! use kemkit::mceliece::{DecapsulationKey, EncapsulationKey, McEliece348864f};
//!
//! let key = DecapsulationKey::<McEliece348864f>::generate()?;
//! let public = key.encapsulation_key();
//!
//! let public = EncapsulationKey::<McEliece348864f>::from_bytes(public.as_bytes())?;
//! let (ciphertext, sent) = public.encapsulate()?;
//!
//! assert_eq!(key.decapsulate(&ciphertext)?, sent);
//! # Ok::<(), kemkit::Error>(())
//! ```
//!
//! Keys live on the heap, and every call fits in a thread stack of 128 KiB.

pub mod etm;
#[cfg(feature = "hazmat")]
pub mod hazmat;
mod params;
mod private;
mod public;
mod typed;

pub use params::{
    McEliece348864, McEliece348864f, McEliece460896, McEliece460896f, McEliece6688128,
    McEliece6688128f, McEliece6960119, McEliece6960119f, McEliece8192128, McEliece8192128f, Params,
};

pub(crate) use params::Scheme;
pub(crate) use private::PrivateKey;
pub(crate) use public::PublicKey;

typed::key_types!("mceliece", <P: Params>, Scheme::plain::<P>(), P::Ciphertext);
