//! Who we are, and whom we accept.

use std::collections::HashMap;
use std::time::SystemTime;

use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};

use crate::Error;
use crate::cert::verify::Roots;
use crate::cert::{self, Certificate, Role, entry, public_key};
use crate::handshake::message::{self, MAX_BODY_LEN};
use crate::prepared::PreparedKeys;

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
    /// The time at which certificates must be valid. By default, the clock is read as each arrives.
    pub time: Option<SystemTime>,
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
    // Half of the message is left for its other fields. No KEM's key is near that size.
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
    pub fn new(Identity { key, chain }: Identity, role: Role) -> Result<Self, Error> {
        let public = key.encapsulation_key();
        let certificate = match chain.split_first() {
            None if ensure_fits(key.algorithm()).is_err() => None,
            None => Some(message::certificate(&[&public_key::encode(&public)?])),
            Some((leaf, others)) => {
                if leaf.encapsulation_key()? != public {
                    return Err(cert::Error::KeyMismatch.into());
                }
                // Peers would refuse the chain, so the mistake is reported at the start.
                entry::ensure_within_limits(leaf, others)?;
                leaf.ensure_chain_role(others, role)?;
                Some(message::certificate(&Vec::from_iter(chain.iter().map(Certificate::as_der))))
            }
        };
        Ok(Self { key, fingerprint: public.fingerprint(), certificate })
    }
}

/// A [`Trust`], prepared for checking Certificate messages.
pub(crate) struct Verifier {
    pins: HashMap<[u8; 32], EncapsulationKey>,
    roots: Option<Roots>,
    time: Option<SystemTime>,
    /// The code points of the KEMs that an acceptable key can be of.
    pub kems: Vec<u16>,
    pub prepared_keys: PreparedKeys,
}

impl Verifier {
    /// Makes a verifier of servers that have `server_name`, or of clients if there is none.
    pub fn new(trust: &Trust, server_name: Option<&str>) -> Result<Self, Error> {
        if trust.keys.is_empty() && trust.authorities.is_empty() {
            return Err(Error::NoTrust);
        }
        for key in &trust.keys {
            if key.algorithm().is_single_use() {
                return Err(kemkit::Error::SingleUse.into());
            }
        }
        let roots = (!trust.authorities.is_empty())
            .then(|| Roots::new(&trust.authorities, server_name))
            .transpose()?;
        let is_acceptable = |&kem: &Algorithm| {
            roots.is_some() && kem.oid().is_some()
                || trust.keys.iter().any(|key| key.algorithm() == kem)
        };
        let kems = Algorithm::all().filter(is_acceptable).map(message::code_point).collect();
        Ok(Self {
            pins: trust.keys.iter().map(|key| (key.fingerprint(), key.clone())).collect(),
            roots,
            time: trust.time,
            kems,
            prepared_keys: PreparedKeys::default(),
        })
    }

    /// Accepts a peer, whose key is about to be used for one encapsulation.
    pub fn verify(&self, entries: &[&[u8]]) -> Result<Peer, Error> {
        const MALFORMED: Error = Error::Malformed { what: "Certificate" };
        let (leaf, others) = entries.split_first().ok_or(MALFORMED)?;
        let (key, leaf) = entry::decode_leaf(leaf)?;
        let fingerprint = key.fingerprint();
        let names = match (&self.roots, leaf) {
            (_, None) if !others.is_empty() => return Err(MALFORMED),
            _ if self.pins.get(&fingerprint) == Some(&key) => Vec::new(),
            (Some(roots), Some(leaf)) => {
                roots.verify(&leaf, others, self.time.unwrap_or_else(SystemTime::now))?
            }
            _ => return Err(Error::UnlistedKey { fingerprint }),
        };
        Ok(Peer { key: self.prepared_keys.for_use(&key, &fingerprint), names })
    }
}
