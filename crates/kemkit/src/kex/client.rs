//! The client, which sends the first message.

use alloc::vec::Vec;
use core::fmt;

use super::auth::{Auth, Role};
use super::error::Error;
use super::header::Settings;
use super::identity::Identities;
use super::message::{Kind, TAG_LEN};
use super::schedule::Transcript;
use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey, EphemeralKey};
use crate::{RandomSource, SharedSecret};

/// A client's settings and keys, for any number of exchanges.
#[derive(Clone, Debug)]
pub struct Client {
    settings: Settings,
    identities: Identities,
}

impl Client {
    /// A client that makes its ephemeral keys with `kem`.
    ///
    /// It takes `own_key` if and only if `auth` covers the client, and `server_key` if and only if
    /// it covers the server. Two long-term keys must be of one algorithm.
    pub fn new(
        kem: Algorithm,
        auth: Auth,
        own_key: Option<DecapsulationKey>,
        server_key: Option<EncapsulationKey>,
    ) -> Result<Self, Error> {
        let identities = Identities::new(Role::Client, auth, own_key, server_key)?;
        Ok(Self { settings: identities.settings(kem), identities })
    }

    /// Begins an exchange, and returns the hello to send.
    #[cfg(feature = "getrandom")]
    pub fn start(&self) -> Result<(AwaitingReply, Vec<u8>), Error> {
        self.start_with_rng(&mut crate::OsRandom)
    }

    /// Begins an exchange with randomness from `rng`.
    pub fn start_with_rng(
        &self,
        rng: &mut dyn RandomSource,
    ) -> Result<(AwaitingReply, Vec<u8>), Error> {
        let ephemeral = EphemeralKey::generate_with_rng(self.settings.kem, rng)?;
        let mut hello = self.settings.begin(Kind::Hello);
        hello.extend(ephemeral.encapsulation_key().as_bytes());
        let server_secret = self.identities.challenge_peer(&mut hello, rng)?;

        let state = AwaitingReply {
            settings: self.settings,
            transcript: Transcript::new(&self.identities, &hello),
            own_key: self.identities.own.clone(),
            ephemeral,
            server_secret,
        };
        Ok((state, hello))
    }
}

/// A client that has sent its hello.
pub struct AwaitingReply {
    settings: Settings,
    transcript: Transcript,
    own_key: Option<DecapsulationKey>,
    ephemeral: EphemeralKey,
    server_secret: Option<SharedSecret>,
}

impl AwaitingReply {
    /// How many more bytes of the reply to read, given those `received` so far.
    pub fn missing(&self, received: &[u8]) -> Result<usize, Error> {
        self.settings.missing(Kind::Reply, received)
    }

    /// Checks the server's reply. Returns the session key, and the confirmation to send.
    pub fn finish(self, reply: &[u8]) -> Result<(SharedSecret, Vec<u8>), Error> {
        let body = self.settings.body(Kind::Reply, reply)?;
        let (ciphertext, rest) = body.split_at(self.settings.kem.ciphertext_len());
        let (challenge, tag) = rest.split_at(rest.len() - TAG_LEN);

        let ephemeral_secret = self.ephemeral.decapsulate(ciphertext)?;
        let client_secret = self.own_key.map(|key| key.decapsulate(challenge)).transpose()?;
        let secrets =
            [Some(&ephemeral_secret), self.server_secret.as_ref(), client_secret.as_ref()];
        let keys = self.transcript.derive(&reply[..reply.len() - TAG_LEN], secrets);
        let session = keys.confirm(Role::Server, tag)?;

        let mut confirmation = self.settings.begin(Kind::Confirmation);
        confirmation.extend(keys.tag(Role::Client));
        Ok((session, confirmation))
    }
}

impl fmt::Debug for AwaitingReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("AwaitingReply(..)")
    }
}
