//! Niederreiter's encryption on binary Goppa codes, as Classic McEliece specifies it: the message is an
//! error vector of weight t, and the ciphertext its syndrome.

pub(crate) mod params;
mod private;
mod public;

pub(crate) use private::{PrivateKey, SEED_LEN, expanded_len};
pub(crate) use public::PublicKey;
