//! One side's long-term keys.

use alloc::vec::Vec;

use super::auth::{Auth, Role};
use super::error::Error;
use super::header::Settings;
use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use crate::{RandomSource, SharedSecret};

/// One side's long-term keys, which are exactly those that its mode calls for.
#[derive(Clone, Debug)]
pub(super) struct Identities {
    auth: Auth,
    long_term_kem: Option<Algorithm>,
    pub own: Option<DecapsulationKey>,
    peer: Option<EncapsulationKey>,
    /// The fingerprints of the server's key and of the client's, with zeros for an absent one.
    pub fingerprints: [[u8; 32]; 2],
}

impl Identities {
    pub fn new(
        role: Role,
        auth: Auth,
        own: Option<DecapsulationKey>,
        peer: Option<EncapsulationKey>,
    ) -> Result<Self, Error> {
        let (needs_own, needs_peer) = match role {
            Role::Client => (auth.covers_client(), auth.covers_server()),
            Role::Server => (auth.covers_server(), auth.covers_client()),
        };
        if (own.is_some(), peer.is_some()) != (needs_own, needs_peer) {
            return Err(Error::KeysForMode { auth, needs_own, needs_peer });
        }
        let own_kem = own.as_ref().map(DecapsulationKey::algorithm);
        let peer_kem = peer.as_ref().map(EncapsulationKey::algorithm);
        peer_kem.map(Algorithm::long_term).transpose()?;
        if let (Some(own), Some(peer)) = (own_kem, peer_kem)
            && own != peer
        {
            return Err(Error::MixedLongTermKeys { own, peer });
        }

        let mut fingerprints =
            [own.as_ref().map(DecapsulationKey::encapsulation_key), peer.clone()]
                .map(|key| key.map_or([0; 32], |key| key.fingerprint()));
        if role == Role::Client {
            fingerprints.reverse();
        }
        let peer = peer.map(|key| key.prepare());
        Ok(Self { auth, long_term_kem: own_kem.or(peer_kem), own, peer, fingerprints })
    }

    /// If the peer must prove who it is, appends a ciphertext for its key and returns the secret.
    pub fn challenge_peer(
        &self,
        message: &mut Vec<u8>,
        rng: &mut dyn RandomSource,
    ) -> Result<Option<SharedSecret>, Error> {
        let Some(peer) = &self.peer else { return Ok(None) };
        let (ciphertext, secret) = peer.encapsulate_with_rng(rng)?;
        message.extend(ciphertext);
        Ok(Some(secret))
    }

    pub fn settings(&self, kem: Algorithm) -> Settings {
        Settings { kem, long_term_kem: self.long_term_kem, auth: self.auth }
    }
}
