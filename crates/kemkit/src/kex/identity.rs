//! Who proves who they are, and with which keys.

use alloc::vec::Vec;
use core::fmt;

use super::Error;
use super::message::Settings;
use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use crate::{RandomSource, SharedSecret};

/// Which sides prove who they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Auth {
    /// Neither. This hides the key from an eavesdropper, and **stops no man in the middle**.
    None = 0,
    /// The server, to a client that has its public key.
    Server = 1,
    /// The client, to a server that has its public key. The client cannot tell who answered.
    Client = 2,
    /// Both.
    All = 3,
}

impl Auth {
    pub(super) fn from_code(code: u8) -> Option<Self> {
        [Self::None, Self::Server, Self::Client, Self::All].get(usize::from(code)).copied()
    }

    /// Whether the server needs a long-term key.
    pub fn covers_server(self) -> bool {
        matches!(self, Self::Server | Self::All)
    }

    /// Whether the client needs a long-term key.
    pub fn covers_client(self) -> bool {
        matches!(self, Self::Client | Self::All)
    }
}

impl fmt::Display for Auth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["none", "server", "client", "all"][*self as usize])
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Client,
    Server,
}

/// One side's long-term keys, which are exactly those that its mode calls for.
#[derive(Clone, Debug)]
pub(super) struct Identities {
    auth: Auth,
    long_term_kem: Option<Algorithm>,
    pub own: Option<DecapsulationKey>,
    peer: Option<EncapsulationKey>,
    /// Of the server's key and the client's, with zeros for an absent one.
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
