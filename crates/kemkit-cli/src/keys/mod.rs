//! The commands that make, convert and describe key files.

mod convert;
mod inspect;
mod keygen;
mod pem;
mod pubkey;

pub use convert::Convert;
pub use inspect::Inspect;
pub use keygen::Keygen;
pub use pubkey::Pubkey;
