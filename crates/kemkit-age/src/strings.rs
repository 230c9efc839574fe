//! Keys as age writes them: Bech32, with no limit on its length.

use std::fmt;

use bech32::Hrp;
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use zeroize::Zeroizing;

use crate::{Error, public_bech32, secret_bech32, tagged};

pub(crate) const X_WING: Algorithm = Algorithm::from_name("X-Wing").unwrap();

/// An mKEM key's string begins with this byte and its algorithm's code.
const VERSION: u8 = 1;
/// A team's string has this byte in the version's place, and then the team's hash.
const TEAM_VERSION: u8 = 2;

/// The prefix and the bytes of a Bech32 string.
type Decoded = (Hrp, Zeroizing<Vec<u8>>);

/// What differs between the strings of recipients and those of identities.
struct Kind {
    /// The prefixes for X-Wing, for mKEMs, and for MLKEM768-P256.
    native: Hrp,
    ours: Hrp,
    tagged: Option<Hrp>,
    /// The prefixes of age's classical keys, each with what to say of it.
    classical: &'static [(Hrp, &'static str)],
    if_other: &'static str,
    if_other_case: &'static str,
    to_bech32: fn(Hrp, &[u8]) -> String,
    from_bech32: fn(&str) -> Option<Decoded>,
}

const RECIPIENT: Kind = Kind {
    native: Hrp::parse_unchecked("age1pq"),
    ours: Hrp::parse_unchecked("age1kemkit"),
    tagged: Some(Hrp::parse_unchecked("age1tagpq")),
    classical: &[
        (
            Hrp::parse_unchecked("age"),
            "it is a classical age key (X25519), which a quantum computer breaks; its owner should \
             run `age-keygen -pq`, or `kemkit keygen -a mKEM-768-X25519`, and send the new public key",
        ),
        (
            Hrp::parse_unchecked("age1tag"),
            "it is a classical hardware key (P-256), which a quantum computer breaks; its owner \
             should make an age1tagpq1… key with the hardware's plugin, or run `age-keygen -pq`",
        ),
    ],
    if_other: "it is for another age plugin, and kemkit runs none: it takes recipients that begin \
               with age1pq1, age1tagpq1 or age1kemkit1; its owner should make one with that plugin, \
               or run `age-keygen -pq`",
    if_other_case: "an age recipient must be in lower case",
    to_bech32: public_bech32::encode,
    from_bech32: public_bech32::decode,
};

const IDENTITY: Kind = Kind {
    native: Hrp::parse_unchecked("AGE-SECRET-KEY-PQ-"),
    ours: Hrp::parse_unchecked("AGE-PLUGIN-KEMKIT-"),
    tagged: None,
    classical: &[(
        Hrp::parse_unchecked("AGE-SECRET-KEY-"),
        "it is a classical age key (X25519), which a quantum computer breaks, so it serves only to \
         decrypt and rekey old files; `age-keygen -pq` makes a post-quantum one",
    )],
    if_other: "it is the identity of another age plugin, and kemkit runs none; `age -d` can use it",
    if_other_case: "an age identity must be in upper case",
    to_bech32: secret_bech32::encode,
    from_bech32: secret_bech32::decode,
};

const NO_TAGGED_IDENTITY: &str =
    "age has no identity for an MLKEM768-P256 key; `kemkit decrypt` takes its PEM file";

pub(crate) fn invalid(cause: &'static str) -> Error {
    Error::InvalidString { cause }
}

/// Fails unless files can be encrypted to keys of `algorithm`.
pub fn ensure_usable(algorithm: Algorithm) -> Result<(), Error> {
    let is_usable =
        [X_WING, tagged::ALGORITHM].contains(&algorithm) || algorithm.is_multi_recipient();
    if is_usable { Ok(()) } else { Err(Error::Unusable { algorithm }) }
}

impl Kind {
    fn encode(&self, algorithm: Algorithm, key: &[u8]) -> Result<String, Error> {
        ensure_usable(algorithm)?;
        Ok(if algorithm == X_WING {
            (self.to_bech32)(self.native, key)
        } else if algorithm == tagged::ALGORITHM {
            (self.to_bech32)(self.tagged.ok_or(invalid(NO_TAGGED_IDENTITY))?, key)
        } else {
            self.encode_for_plugin(algorithm, key)
        })
    }

    fn encode_for_plugin(&self, algorithm: Algorithm, key: &[u8]) -> String {
        (self.to_bech32)(self.ours, &Zeroizing::new([&[VERSION, algorithm.code()], key].concat()))
    }

    fn check_prefix(&self, prefix: Hrp) -> Result<(), Error> {
        // Prefixes compare equal in either case, and age takes each kind in only one.
        let classical = self.classical.iter().find(|(classical, _)| *classical == prefix);
        match [self.native, self.ours].iter().chain(&self.tagged).find(|known| **known == prefix) {
            Some(known) if known.as_str() == prefix.as_str() => Ok(()),
            Some(_) => Err(invalid(self.if_other_case)),
            None => Err(invalid(classical.map_or(self.if_other, |(_, cause)| cause))),
        }
    }

    fn decode<T>(
        &self,
        text: &str,
        key: impl FnOnce(Algorithm, &[u8]) -> Result<T, kemkit::Error>,
    ) -> Result<T, Error> {
        let (prefix, bytes) = (self.from_bech32)(text).ok_or(invalid(secret_bech32::INVALID))?;
        self.check_prefix(prefix)?;
        if prefix == self.native {
            return Ok(key(X_WING, &bytes)?);
        } else if Some(prefix) == self.tagged {
            return Ok(key(tagged::ALGORITHM, &bytes)?);
        }
        let [VERSION, code, bytes @ ..] = &bytes[..] else {
            return Err(invalid(match TeamId::in_string(prefix, &bytes) {
                Some(_) => "it stands for a team, and not for one key",
                None => "the age string is of an unknown version",
            }));
        };
        let is_known =
            |a: &Algorithm| a.is_multi_recipient() || *a == X_WING && prefix == IDENTITY.ours;
        let algorithm = Algorithm::from_code(*code).filter(is_known);
        Ok(key(algorithm.ok_or(invalid("the age string names an unknown algorithm"))?, bytes)?)
    }
}

/// A public key as `age1pq1…` for X-Wing, `age1tagpq1…` for MLKEM768-P256, or `age1kemkit1…` for an mKEM.
pub fn encode_recipient(key: &EncapsulationKey) -> Result<String, Error> {
    RECIPIENT.encode(key.algorithm(), key.as_bytes())
}

/// A private key as `AGE-SECRET-KEY-PQ-1…` for X-Wing, or `AGE-PLUGIN-KEMKIT-1…` for an mKEM.
pub fn encode_identity(key: &DecapsulationKey) -> Result<Zeroizing<String>, Error> {
    // Only keys that `encode` refuses can lack a seed.
    IDENTITY.encode(key.algorithm(), key.seed().unwrap_or_default()).map(Zeroizing::new)
}

/// A private key as `AGE-PLUGIN-KEMKIT-1…`, even an X-Wing one, for clients that lack age's own kind.
pub fn encode_plugin_identity(key: &DecapsulationKey) -> Result<Zeroizing<String>, Error> {
    ensure_usable(key.algorithm())?;
    if key.algorithm() == tagged::ALGORITHM {
        return Err(invalid(NO_TAGGED_IDENTITY));
    }
    Ok(IDENTITY.encode_for_plugin(key.algorithm(), key.seed().unwrap_or_default()).into())
}

/// Undoes [`encode_recipient`], and checks the key.
pub fn decode_recipient(text: &str) -> Result<EncapsulationKey, Error> {
    RECIPIENT.decode(text, EncapsulationKey::from_bytes)
}

/// Undoes [`encode_identity`].
pub fn decode_identity(text: &str) -> Result<DecapsulationKey, Error> {
    IDENTITY.decode(text, DecapsulationKey::from_seed)
}

/// The hash of a team's keys. It is shown as the recipient that stands for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TeamId(pub [u8; 32]);

impl TeamId {
    /// Every team's recipient has this many characters.
    const LEN: usize = 70;

    /// Returns `None` unless `text` is a team's recipient.
    pub fn decode(text: &str) -> Option<Self> {
        // Neither a long list's keys nor a misplaced identity go through the decoder.
        let may_be_team = text.len() == Self::LEN && text.starts_with(RECIPIENT.ours.as_str());
        let (prefix, bytes) = may_be_team.then(|| (RECIPIENT.from_bech32)(text))??;
        Self::in_string(prefix, &bytes)
    }

    fn in_string(prefix: Hrp, bytes: &[u8]) -> Option<Self> {
        let hash = bytes.strip_prefix(&[TEAM_VERSION])?.try_into().ok()?;
        (prefix.as_str() == RECIPIENT.ours.as_str()).then_some(Self(hash))
    }
}

impl fmt::Display for TeamId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&public_bech32::encode(
            RECIPIENT.ours,
            &[&[TEAM_VERSION], &self.0[..]].concat(),
        ))
    }
}
