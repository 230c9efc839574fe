//! Keys as age writes them: Bech32, with no limit on its length.

use age_core::primitives::{bech32_decode, bech32_encode_to_fmt};
use bech32::Hrp;
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use zeroize::Zeroizing;

use crate::Error;

pub(crate) const X_WING: Algorithm = Algorithm::from_name("X-Wing").unwrap();

/// Before an mKEM key come this and its algorithm's code.
const VERSION: u8 = 1;

/// Recipients or identities.
struct Kind {
    /// The prefixes for X-Wing, for mKEMs, and for age's X25519.
    native: Hrp,
    ours: Hrp,
    classical: Hrp,
    if_other: &'static str,
}

const RECIPIENT: Kind = Kind {
    native: Hrp::parse_unchecked("age1pq"),
    ours: Hrp::parse_unchecked("age1kemkit"),
    classical: Hrp::parse_unchecked("age"),
    if_other: "kemkit takes age recipients that begin with age1pq1 or age1kemkit1",
};

const IDENTITY: Kind = Kind {
    native: Hrp::parse_unchecked("AGE-SECRET-KEY-PQ-"),
    ours: Hrp::parse_unchecked("AGE-PLUGIN-KEMKIT-"),
    classical: Hrp::parse_unchecked("AGE-SECRET-KEY-"),
    if_other: "kemkit takes age identities that begin with AGE-SECRET-KEY-PQ-1 or AGE-PLUGIN-KEMKIT-1",
};

fn invalid(cause: &'static str) -> Error {
    Error::InvalidString { cause }
}

impl Kind {
    fn encode(&self, algorithm: Algorithm, key: &[u8]) -> Result<String, Error> {
        let (prefix, head) = match algorithm {
            _ if algorithm == X_WING => (self.native, &[][..]),
            _ if algorithm.is_multi_recipient() => (self.ours, &[VERSION, algorithm.code()][..]),
            _ => return Err(Error::Unusable { algorithm }),
        };
        let bytes = Zeroizing::new([head, key].concat());
        // Growing would leave copies of an identity behind.
        let mut text = String::with_capacity(32 + 2 * bytes.len());
        let _ = bech32_encode_to_fmt(&mut text, prefix, &bytes); // A string takes every write.
        Ok(text)
    }

    fn decode<T>(
        &self,
        text: &str,
        key: impl FnOnce(Algorithm, &[u8]) -> Result<T, kemkit::Error>,
    ) -> Result<T, Error> {
        let damaged =
            |_| invalid("the age string is mistyped or cut short: it is not valid Bech32");
        bech32_decode(
            text,
            damaged,
            |_| Ok(()),
            |prefix, data| {
                let mut bytes = Zeroizing::new(Vec::with_capacity(data.len()));
                bytes.extend(data);
                match &bytes[..] {
                    bytes if prefix == self.native => Ok(key(X_WING, bytes)?),
                    _ if prefix == self.classical => Err(invalid(
                        "it is a classical age key, which a quantum computer breaks; `age-keygen -pq` makes a post-quantum one",
                    )),
                    _ if prefix != self.ours => Err(invalid(self.if_other)),
                    [VERSION, code, bytes @ ..] => {
                        let algorithm =
                            Algorithm::from_code(*code).filter(|a| a.is_multi_recipient());
                        Ok(key(
                            algorithm
                                .ok_or(invalid("the age string names an unknown algorithm"))?,
                            bytes,
                        )?)
                    }
                    _ => Err(invalid("the age string is of an unknown version")),
                }
            },
        )
    }
}

/// A public key as `age1pq1…` for X-Wing, or `age1kemkit1…` for an mKEM.
pub fn recipient_string(key: &EncapsulationKey) -> Result<String, Error> {
    RECIPIENT.encode(key.algorithm(), key.as_bytes())
}

/// A private key as `AGE-SECRET-KEY-PQ-1…` for X-Wing, or `AGE-PLUGIN-KEMKIT-1…` for an mKEM.
pub fn identity_string(key: &DecapsulationKey) -> Result<Zeroizing<String>, Error> {
    // The keys that may lack a seed are of no use here.
    let mut text = IDENTITY.encode(key.algorithm(), key.seed().unwrap_or_default())?;
    text.make_ascii_uppercase();
    Ok(text.into())
}

/// Undoes [`recipient_string`], and checks the key.
pub fn parse_recipient(text: &str) -> Result<EncapsulationKey, Error> {
    RECIPIENT.decode(text, EncapsulationKey::from_bytes)
}

/// Undoes [`identity_string`].
pub fn parse_identity(text: &str) -> Result<DecapsulationKey, Error> {
    IDENTITY.decode(text, DecapsulationKey::from_seed)
}
