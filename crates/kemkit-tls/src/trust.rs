//! Who we are, and whom we accept.

use std::collections::HashMap;
use std::time::SystemTime;

use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};

use crate::Error;
use crate::cert::{self, Certificate, Roots, Subject};
use crate::handshake::message::{self, MAX_BODY_LEN};

/// A long-term key, and the certificates that vouch for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Identity {
    /// The key.
    pub key: DecapsulationKey,
    /// Its certificate, then any intermediates. Without them, peers must pin the key.
    pub chain: Vec<Certificate>,
}

impl Identity {
    /// A key without certificates.
    pub fn new(key: DecapsulationKey) -> Self {
        Self { key, chain: Vec::new() }
    }
}

/// Whom to accept: a peer whose key is pinned, or else one whose certificate an authority issued.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Trust {
    /// The pinned keys.
    pub keys: Vec<EncapsulationKey>,
    /// The authorities' certificates.
    pub authorities: Vec<Certificate>,
}

/// A peer that [`Trust`] accepted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Peer {
    /// Its long-term key.
    pub key: EncapsulationKey,
    /// The DNS names and IP addresses that an authority vouched for. A pinned key has none.
    pub names: Vec<String>,
}

impl Peer {
    pub(crate) fn pinned(key: EncapsulationKey) -> Self {
        Self { key, names: Vec::new() }
    }
}

pub(crate) fn ensure_fits(algorithm: Algorithm) -> Result<(), Error> {
    // The largest other fields of the message are far smaller than the gap to the next KEM's keys.
    let fits = algorithm.encapsulation_key_len() < MAX_BODY_LEN / 2;
    if fits { Ok(()) } else { Err(Error::KeyTooLarge { algorithm, limit: MAX_BODY_LEN }) }
}

/// An [`Identity`], checked and encoded once.
pub(crate) struct Credential {
    pub key: DecapsulationKey,
    pub fingerprint: [u8; 32],
    /// The Certificate message, unless the key is too large for one.
    pub certificate: Option<Vec<u8>>,
}

impl Credential {
    pub fn new(Identity { key, chain }: Identity) -> Result<Self, Error> {
        let public = key.encapsulation_key();
        let certificate = match chain.first() {
            None if ensure_fits(key.algorithm()).is_err() => None,
            None => Some(message::certificate(&[&cert::bare(&public)?])),
            Some(leaf) if leaf.encapsulation_key()? != public => {
                return Err(Error::usage("the certificate is for another key"));
            }
            Some(_) => {
                let actual = 4 + chain
                    .iter()
                    .map(|certificate| 5 + certificate.as_der().len())
                    .sum::<usize>();
                if actual > MAX_BODY_LEN {
                    return Err(Error::TooLong {
                        what: "certificate chain",
                        limit: MAX_BODY_LEN,
                        actual,
                    });
                }
                Some(message::certificate(&Vec::from_iter(chain.iter().map(Certificate::as_der))))
            }
        };
        Ok(Self { key, fingerprint: public.fingerprint(), certificate })
    }
}

/// A [`Trust`], made ready to judge Certificate messages.
pub(crate) struct Verifier {
    pins: HashMap<[u8; 32], EncapsulationKey>,
    roots: Option<Roots>,
    /// The code points of the KEMs that an acceptable key can be of.
    pub kems: Vec<u16>,
}

impl Verifier {
    pub fn new(trust: &Trust, subject: Subject) -> Result<Self, Error> {
        for key in &trust.keys {
            if key.algorithm().is_single_use() {
                return Err(kemkit::Error::SingleUse.into());
            }
        }
        let roots = (!trust.authorities.is_empty())
            .then(|| Roots::new(&trust.authorities, subject))
            .transpose()?;
        let is_acceptable = |&kem: &Algorithm| {
            roots.is_some() && cert::KEMS.contains(&kem)
                || trust.keys.iter().any(|key| key.algorithm() == kem)
        };
        let kems = Algorithm::all().filter(is_acceptable).map(message::code_point).collect();
        Ok(Self {
            pins: trust.keys.iter().map(|key| (key.fingerprint(), key.clone())).collect(),
            roots,
            kems,
        })
    }

    pub fn verify(&self, entries: &[&[u8]], now: SystemTime) -> Result<Peer, Error> {
        let (leaf, intermediates) =
            entries.split_first().ok_or(Error::Malformed { what: "Certificate" })?;
        let (key, is_certificate) = cert::key_in(leaf)?;
        let fingerprint = key.fingerprint();
        match &self.roots {
            _ if self.pins.get(&fingerprint) == Some(&key) => Ok(Peer::pinned(key)),
            Some(roots) if is_certificate => {
                Ok(Peer { key, names: roots.verify(leaf, intermediates, now)? })
            }
            _ => Err(Error::UnlistedKey { fingerprint }),
        }
    }
}
