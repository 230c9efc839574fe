//! Who we are.

use std::time::SystemTime;

use kemkit::any::DecapsulationKey;

use crate::Error;
use crate::cert::{self, Certificate, Role, entry, public_key};
use crate::handshake::message::{self, ensure_fits};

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

    /// Checks that the chain is for the key, allows `role` and is valid at `now`, and returns the
    /// last second in which it is valid. A key without certificates has no such end.
    ///
    /// Making a client or a server checks all this but the dates, since it does not read the clock.
    pub fn check(&self, role: Role, now: SystemTime) -> Result<Option<SystemTime>, cert::Error> {
        self.ensure_suits(role)?;
        self.chain.split_first().map(|(leaf, others)| leaf.end_of_chain(others, now)).transpose()
    }

    /// Peers would refuse a chain that fails here, so the mistake is reported at the start.
    fn ensure_suits(&self, role: Role) -> Result<(), cert::Error> {
        let Some((leaf, others)) = self.chain.split_first() else { return Ok(()) };
        if leaf.encapsulation_key()? != self.key.encapsulation_key() {
            return Err(cert::Error::KeyMismatch);
        }
        entry::ensure_within_limits(leaf, others)?;
        leaf.ensure_chain_role(others, role)
    }
}

/// An [`Identity`], checked and encoded once.
pub(crate) struct Credential {
    pub key: DecapsulationKey,
    pub fingerprint: [u8; 32],
    /// The Certificate message, unless the key is too large for one.
    pub certificate: Option<Vec<u8>>,
}

impl Credential {
    pub fn new(identity: Identity, role: Role) -> Result<Self, Error> {
        identity.ensure_suits(role)?;
        let Identity { key, chain } = identity;
        let public = key.encapsulation_key();
        let certificate = match &chain[..] {
            [] if ensure_fits(key.algorithm()).is_err() => None,
            [] => Some(message::certificate(&[&public_key::encode(&public)?])),
            _ => Some(message::certificate(&Vec::from_iter(chain.iter().map(Certificate::as_der)))),
        };
        Ok(Self { key, fingerprint: public.fingerprint(), certificate })
    }
}
