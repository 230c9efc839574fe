//! The server, which answers a client's hello.

use alloc::vec::Vec;
use core::fmt;

use super::auth::{Auth, Role};
use super::error::Error;
use super::header::{Settings, named_kem};
use super::identity::Identities;
use super::message::Kind;
use super::schedule::{Keys, Transcript};
use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use crate::{RandomSource, SharedSecret};

/// A server's settings and keys, for any number of exchanges.
#[derive(Clone, Debug)]
pub struct Server {
    /// This list is never empty.
    kems: Vec<Algorithm>,
    identities: Identities,
}

impl Server {
    /// A server that accepts an ephemeral key of any of `kems`.
    ///
    /// It takes `own_key` if and only if `auth` covers the server, and `client_key` if and only if
    /// it covers the client. Two long-term keys must be of one algorithm.
    pub fn new(
        kems: &[Algorithm],
        auth: Auth,
        own_key: Option<DecapsulationKey>,
        client_key: Option<EncapsulationKey>,
    ) -> Result<Self, Error> {
        if kems.is_empty() {
            return Err(Error::NoKem);
        }
        let identities = Identities::new(Role::Server, auth, own_key, client_key)?;
        Ok(Self { kems: kems.to_vec(), identities })
    }

    fn settings_for(&self, hello: &[u8]) -> Settings {
        let accepted = named_kem(hello).filter(|kem| self.kems.contains(kem));
        self.identities.settings(accepted.unwrap_or(self.kems[0]))
    }

    /// How many more bytes of a hello to read, given those `received` so far.
    pub fn missing(&self, received: &[u8]) -> Result<usize, Error> {
        self.settings_for(received).missing(Kind::Hello, received)
    }

    /// Answers a client's hello with the reply to send.
    #[cfg(feature = "getrandom")]
    pub fn respond(&self, hello: &[u8]) -> Result<(AwaitingConfirmation, Vec<u8>), Error> {
        self.respond_with_rng(hello, &mut crate::OsRandom)
    }

    /// Answers a hello with randomness from `rng`.
    pub fn respond_with_rng(
        &self,
        hello: &[u8],
        rng: &mut dyn RandomSource,
    ) -> Result<(AwaitingConfirmation, Vec<u8>), Error> {
        let settings = self.settings_for(hello);
        let body = settings.body(Kind::Hello, hello)?;
        let (ephemeral, challenge) = body.split_at(settings.kem.encapsulation_key_len());

        let ephemeral = EncapsulationKey::from_bytes(settings.kem, ephemeral)?;
        let (ciphertext, ephemeral_secret) = ephemeral.encapsulate_with_rng(rng)?;
        let own_key = self.identities.own.as_ref();
        let server_secret = own_key.map(|key| key.decapsulate(challenge)).transpose()?;

        let mut reply = settings.begin(Kind::Reply);
        reply.extend(ciphertext);
        let client_secret = self.identities.challenge_peer(&mut reply, rng)?;
        let secrets = [Some(&ephemeral_secret), server_secret.as_ref(), client_secret.as_ref()];
        let keys = Transcript::new(&self.identities, hello).derive(&reply, secrets);
        reply.extend(keys.tag(Role::Server));
        Ok((AwaitingConfirmation { settings, keys }, reply))
    }
}

/// A server that has sent its reply.
pub struct AwaitingConfirmation {
    settings: Settings,
    keys: Keys,
}

impl AwaitingConfirmation {
    /// How many more bytes of the confirmation to read, given those `received` so far.
    pub fn missing(&self, received: &[u8]) -> Result<usize, Error> {
        self.settings.missing(Kind::Confirmation, received)
    }

    /// Checks the client's confirmation, and returns the session key.
    pub fn finish(self, confirmation: &[u8]) -> Result<SharedSecret, Error> {
        self.keys.confirm(Role::Client, self.settings.body(Kind::Confirmation, confirmation)?)
    }
}

impl fmt::Debug for AwaitingConfirmation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("AwaitingConfirmation(..)")
    }
}
