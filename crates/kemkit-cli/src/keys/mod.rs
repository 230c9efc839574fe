//! The commands that make, convert and describe key files.

mod convert;
mod encoding;
mod inspect;
mod keygen;
mod pubkey;

pub use convert::Convert;
pub use inspect::Inspect;
pub use keygen::Keygen;
pub use pubkey::Pubkey;
