//! What every KEM is, and keys for any of them: kemkit's own, and those that a
//! [transform](crate::transform) makes of your scheme.
//!
//! ```
//! use kemkit::kem::{EncapsulationKey, EphemeralKey, Kem};
//! use kemkit::mlkem::{MlKem, MlKem768};
//!
//! fn exchange<K: Kem>() -> Result<(), kemkit::Error> {
//!     let key = EphemeralKey::<K>::generate()?;
//!     let public = EncapsulationKey::<K>::from_bytes(key.encapsulation_key().as_bytes())?;
//!     let (ciphertext, sent) = public.encapsulate()?;
//!     assert_eq!(key.decapsulate(&ciphertext)?, sent);
//!     Ok(())
//! }
//! exchange::<MlKem<MlKem768>>()?;
//! # Ok::<(), kemkit::Error>(())
//! ```

#[cfg(feature = "alloc")]
mod check;
#[cfg(feature = "alloc")]
mod coins;
#[cfg(feature = "alloc")]
mod custom;
#[cfg(feature = "alloc")]
pub(crate) mod erased;
#[cfg(feature = "alloc")]
mod keys;
#[cfg(feature = "alloc")]
mod mask;
mod operations;
#[cfg(feature = "alloc")]
mod private_key;
#[cfg(feature = "alloc")]
mod public_key;

#[cfg(feature = "alloc")]
pub use self::{
    check::{Fault, check},
    coins::Coins,
    custom::Scheme,
    keys::{DecapsulationKey, EphemeralKey},
    mask::Mask,
    public_key::{EncapsulationKey, PreparedKey},
};
#[cfg(feature = "alloc")]
pub(crate) use check::ensure;
#[cfg(feature = "mkem")]
pub(crate) use check::flips;
#[cfg(feature = "alloc")]
pub(crate) use operations::Storage;
pub use operations::{C2pri, Kem, LongTerm};
pub(crate) use operations::{Operations, Place, Stack};
#[cfg(feature = "alloc")]
pub(crate) use private_key::PrivateKey;
