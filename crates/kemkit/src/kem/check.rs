//! The checker that users run on their own KEMs.

use alloc::vec::Vec;
use core::fmt;

use super::{Coins, EncapsulationKey, Kem, PrivateKey};
use crate::{Error, SharedSecret};

/// How many keys and ciphertexts must make the round trip.
const ROUNDS: u8 = 16;

/// What [`check`] found to be wrong with a scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // On the fields, whose names say it all.
pub enum Fault {
    /// An honest key or ciphertext was refused.
    Refused(Error),
    /// Decapsulating an honest ciphertext gave another secret than the sender's.
    RoundTrip,
    /// The same coins gave two results, so the function named has randomness or state of its own.
    Nondeterministic { function: &'static str },
    /// Different coins gave the same result of the function named.
    Constant { function: &'static str },
    /// A ciphertext with a changed byte at `position` still gave the sender's secret.
    Malleable { position: usize },
    /// Another key than a recipient's got the sender's secret.
    WrongKey,
}

/// Tests a KEM, for use in your own tests. Its coins are fixed, so a failure repeats. For the result of a
/// [transform](crate::transform), use that transform's `check`, which goes further.
///
/// It makes round trips, changes every byte of a ciphertext, and checks that key generation and
/// encapsulation depend on their coins and on nothing else. That finds mistakes in code. It does not show
/// that a scheme is secure, or that it runs in constant time.
pub fn check<K: Kem>() -> Result<(), Fault> {
    let (mut keys, mut first) = (Vec::new(), None::<(Vec<u8>, SharedSecret)>);
    for round in 0..ROUNDS {
        let generate = || PrivateKey::<K>::generate(&mut stream(b'k', round));
        let key = generate()?;
        let public = EncapsulationKey::<K>::from_bytes(key.encapsulation_key().as_bytes())?;
        let function = "key generation";
        ensure(generate()?.encapsulation_key() == public, Fault::Nondeterministic { function })?;
        ensure(!keys.contains(&public), Fault::Constant { function })?;

        let (ciphertext, sent) = public.encapsulate_with_rng(&mut stream(b'e', round))?;
        let again = public.prepare().encapsulate_with_rng(&mut stream(b'e', round))?;
        let function = "encapsulation";
        ensure(again.0 == ciphertext && again.1 == sent, Fault::Nondeterministic { function })?;
        let other = public.encapsulate_with_rng(&mut stream(b'o', round))?;
        ensure(other.0 != ciphertext && other.1 != sent, Fault::Constant { function })?;

        // These keys protect nothing, so even a single-use one may decapsulate many times.
        ensure(key.decapsulate(&ciphertext) == Ok(sent.clone()), Fault::RoundTrip)?;
        if let Some((ciphertext, sent)) = &first {
            ensure(key.decapsulate(ciphertext).as_ref() != Ok(sent), Fault::WrongKey)?;
        } else {
            for (position, changed) in flips(&ciphertext) {
                let is_rejected = key.decapsulate(&changed).as_ref() != Ok(&sent);
                ensure(is_rejected, Fault::Malleable { position })?;
            }
            first = Some((ciphertext, sent));
        }
        keys.push(public);
    }
    Ok(())
}

fn stream(purpose: u8, round: u8) -> impl FnMut(&mut [u8]) {
    let mut coins = Coins::new(&[purpose, round]);
    move |bytes| coins.fill(bytes)
}

/// For each position, `bytes` with its lowest bit changed there, and then with its highest. A decoder that
/// rounds tends to ignore the one, and a decoder that masks the other.
pub(crate) fn flips(bytes: &[u8]) -> impl Iterator<Item = (usize, Vec<u8>)> {
    (0..bytes.len()).flat_map(move |position| {
        [0x01, 0x80].map(|bit| {
            let mut changed = bytes.to_vec();
            changed[position] ^= bit;
            (position, changed)
        })
    })
}

pub(crate) fn ensure(condition: bool, fault: Fault) -> Result<(), Fault> {
    if condition { Ok(()) } else { Err(fault) }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(error) => write!(f, "an honest key or ciphertext was refused: {error}"),
            Self::RoundTrip => {
                f.write_str("an honest ciphertext does not give the sender's secret")
            }
            Self::Nondeterministic { function } => {
                write!(f, "{function} gave two results for the same coins")
            }
            Self::Constant { function } => write!(f, "{function} ignores its coins"),
            Self::Malleable { position } => {
                write!(f, "byte {position} of a ciphertext can change without changing the secret")
            }
            Self::WrongKey => f.write_str("a key that was not addressed got the sender's secret"),
        }
    }
}

impl core::error::Error for Fault {}
