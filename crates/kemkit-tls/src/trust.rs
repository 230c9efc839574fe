//! Whom we accept.

use std::sync::Arc;
use std::time::SystemTime;

use kemkit::any::{Algorithm, EncapsulationKey};

use crate::cert::verify::Roots;
use crate::cert::{self, Certificate, Crl, entry};
use crate::handshake::message;
use crate::peer::Chain;
use crate::prepared::PreparedKeys;
use crate::{Error, KeySet, Peer};

/// Whom to accept. A peer whose key is `denied` is refused. Any other is accepted if its key is
/// pinned, or else if an authority issued its certificate and `names` and `crls` allow that.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Trust {
    /// The pinned keys.
    pub keys: Vec<EncapsulationKey>,
    /// More pinned keys, for a list that may be long. It may also be empty, and then it is a rule
    /// that admits nobody, where settings without any rule are an error.
    pub allowed: Option<KeySet>,
    /// The keys to refuse, whatever else accepts them.
    pub denied: KeySet,
    /// The authorities' certificates.
    pub authorities: Vec<Certificate>,
    /// If there are any, a certificate must have one of these DNS names or IP addresses. A leading
    /// `*.` stands for exactly one label.
    pub names: Vec<String>,
    /// The authorities' revocation lists. If there are any, every authority needs one, and a
    /// certificate is accepted only while its issuer's list is current.
    pub crls: Vec<Crl>,
    /// The time at which certificates and revocation lists must be valid. By default, the clock is
    /// read as each certificate arrives.
    pub time: Option<SystemTime>,
}

impl Trust {
    /// The algorithms of the pinned keys.
    pub(crate) fn pinned_kems(&self) -> impl Iterator<Item = Algorithm> {
        let listed = self.allowed.iter().flat_map(KeySet::algorithms);
        self.keys.iter().map(EncapsulationKey::algorithm).chain(listed)
    }
}

/// A [`Trust`], prepared for checking Certificate messages. Its rules never change, and what it
/// remembers of a peer is never a verdict.
pub(crate) struct Verifier {
    pins: [KeySet; 2],
    denied: KeySet,
    roots: Option<Roots>,
    time: Option<SystemTime>,
    /// The code points of the KEMs that an acceptable key can be of.
    pub kems: Vec<u16>,
    pub prepared_keys: PreparedKeys,
}

impl Verifier {
    /// Makes a verifier of servers that have `server_name`, or of clients if there is none.
    pub fn new(trust: &Trust, server_name: Option<&str>) -> Result<Self, Error> {
        let has_roots = !trust.authorities.is_empty();
        if trust.keys.is_empty() && trust.allowed.is_none() && !has_roots {
            return Err(Error::NoTrust);
        }
        if trust.pinned_kems().any(Algorithm::is_single_use) {
            return Err(kemkit::Error::SingleUse.into());
        }
        if !trust.names.is_empty() && !has_roots {
            return Err(Error::NamesWithoutAuthority);
        }
        let roots =
            Roots::new(&trust.authorities, server_name)?.narrowed(&trust.names, &trust.crls)?;

        let pins = [trust.keys.iter().collect(), trust.allowed.clone().unwrap_or_default()];
        // The list on the wire cannot be empty, even if nobody is to be accepted.
        let lists_certifiable = has_roots || pins.iter().all(KeySet::is_empty);
        let is_acceptable = |&kem: &Algorithm| {
            lists_certifiable && kem.oid().is_some() && message::ensure_fits(kem).is_ok()
                || pins.iter().flat_map(KeySet::algorithms).any(|pinned| pinned == kem)
        };
        Ok(Self {
            kems: Algorithm::all().filter(is_acceptable).map(message::code_point).collect(),
            pins,
            denied: trust.denied.clone(),
            roots: has_roots.then_some(roots),
            time: trust.time,
            prepared_keys: PreparedKeys::default(),
        })
    }

    /// Accepts a peer, whose key is about to be used for one encapsulation.
    pub fn verify(&self, entries: &[&[u8]]) -> Result<Peer, Error> {
        const MALFORMED: Error = Error::Malformed { what: "Certificate" };
        let (leaf, others) = entries.split_first().ok_or(MALFORMED)?;
        let (key, leaf) = entry::decode_leaf(leaf)?;
        if leaf.is_none() && !others.is_empty() {
            return Err(MALFORMED);
        }
        let others = others.iter().map(|der| der.to_vec()).collect();
        let fingerprint = key.fingerprint();
        let mut peer = Peer::pinned(key, fingerprint);
        peer.chain = leaf.map(|leaf| Arc::new(Chain { leaf, others }));
        if let Some(names) = self.judge(&peer, self.now())? {
            (peer.names, peer.is_certified) = (names, true);
        }
        peer.key = self.prepared_keys.for_use(&peer.key, &fingerprint);
        Ok(peer)
    }

    /// Judges the peer of an open connection.
    pub fn admits(&self, peer: &Peer) -> Result<(), Error> {
        use cert::Error::{CrlNotYetValid, StaleCrl};
        // A certificate that was good for the handshake may have expired since, and been renewed.
        let expiry = peer.certificate().map(|leaf| *leaf.validity().end());
        match self.judge(peer, expiry.map_or(self.now(), |expiry| expiry.min(self.now()))) {
            // A list's dates are checked last, so this peer has passed every other rule.
            Ok(_) | Err(Error::Certificate(StaleCrl | CrlNotYetValid)) => Ok(()),
            Err(refusal) => Err(refusal),
        }
    }

    fn now(&self) -> SystemTime {
        self.time.unwrap_or_else(SystemTime::now)
    }

    /// Applies every rule, and returns the certified names unless the key is pinned.
    fn judge(&self, peer: &Peer, time: SystemTime) -> Result<Option<Vec<String>>, Error> {
        let fingerprint = peer.fingerprint;
        if self.denied.has_bytes(fingerprint) {
            return Err(Error::DeniedKey { fingerprint });
        }
        if self.pins.iter().any(|pins| pins.has(fingerprint, peer.key.algorithm())) {
            return Ok(None);
        }
        let (Some(roots), Some(chain)) = (&self.roots, &peer.chain) else {
            return Err(Error::UnlistedKey { fingerprint });
        };
        let others = Vec::from_iter(chain.others.iter().map(Vec::as_slice));
        Ok(Some(roots.verify(&chain.leaf, &others, time)?))
    }
}
