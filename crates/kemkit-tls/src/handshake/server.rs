//! The server's side, with a type for each awaited message.

use std::sync::Arc;

use kemkit::any::{DecapsulationKey, EncapsulationKey};

use super::context::{Context, HandshakeKind};
use super::finished::ExpectFinished;
use super::message::{self, ClientHello, Kind, Message, ServerHello, Share};
use crate::identity::Credential;
use crate::schedule::{Authenticated, Early, Handshake, Main, Transcript};
use crate::settings::ServerSettings;
use crate::{CipherSuite, Error, Peer};

pub enum State {
    ClientHello(Arc<ServerSettings>),
    EarlyCertificate(ExpectEarlyCertificate),
    Encapsulation(ExpectEncapsulation),
    Certificate(ExpectCertificate),
    Finished(ExpectFinished),
}

impl State {
    pub fn awaits(&self) -> Kind {
        match self {
            Self::ClientHello(_) => Kind::ClientHello,
            Self::EarlyCertificate(_) | Self::Certificate(_) => Kind::Certificate,
            Self::Encapsulation(_) => Kind::Encapsulation,
            Self::Finished(_) => Kind::Finished,
        }
    }

    /// Returns the next state, or `None` once the handshake is complete.
    pub fn step(self, cx: &mut Context, message: Message<'_>) -> Result<Option<Self>, Error> {
        Ok(Some(match self {
            Self::ClientHello(server) => choose(server, cx, message)?,
            Self::EarlyCertificate(state) => state.step(cx, message)?,
            Self::Encapsulation(state) => state.step(cx, message)?,
            Self::Certificate(state) => state.step(cx, message)?,
            Self::Finished(state) => return state.step(cx, message).map(|()| None),
        }))
    }
}

/// Picks the handshake for a ClientHello.
fn choose(
    server: Arc<ServerSettings>,
    cx: &mut Context,
    message: Message<'_>,
) -> Result<State, Error> {
    let (hello, settings) = (ClientHello::decode(message)?, &*server);
    let common = hello.suites.iter().filter_map(|&code| CipherSuite::find(&settings.suites, code));
    let mut suites = Vec::from_iter(common);
    if suites.is_empty() {
        return Err(Error::NoCommonSuite);
    }
    let mut offers = hello.shares.iter().map(|share| (message::algorithm(share.0), share.1));
    let accepted = offers
        .clone()
        .find_map(|(kem, key)| Some((kem.filter(|kem| settings.kems.contains(kem))?, key)));
    let Some((kem, key)) = accepted else {
        return Err(Error::KemNotAccepted { theirs: offers.find_map(|(kem, _)| kem) });
    };
    let ephemeral = EncapsulationKey::from_bytes(kem, key)?;

    let held = hello.stored_key.and_then(|stored| {
        let identity =
            settings.identities.iter().find(|identity| identity.fingerprint == stored.fingerprint);
        Some((identity?, stored.ciphertext))
    });
    let to_send = identity_to_send(settings, &hello);
    let needs_client = settings.clients.is_some();

    let own = held.map(|(identity, _)| identity).or(to_send);
    let is_category_5 =
        kem.is_category_5() || own.is_some_and(|it| it.key.algorithm().is_category_5());
    // Passing over the client's first suite makes its early certificate unreadable. That must not
    // fail a handshake, as it would if the key that the client holds is too large to send.
    let needs_early = needs_client && own.is_some_and(|identity| identity.certificate.is_none());
    if is_category_5 && !needs_early {
        CipherSuite::put_longest_keys_first(&mut suites);
    }
    let suite = suites[0];
    let transcript = Transcript::new(suite, message.0);
    let reply = |server_secret| Reply {
        suite,
        ephemeral,
        early: Early::new(suite, server_secret),
        transcript,
    };

    // A client that must prove who it is can do so in one round trip only if we can read its
    // early certificate, which is under its first suite.
    let can_use_pdk = !needs_client || hello.early_auth && hello.suites[0] == suite.code();
    if let Some((identity, ciphertext)) = held.filter(|_| can_use_pdk) {
        cx.negotiated = Some((HandshakeKind::PreDistributed, suite));
        let reply = reply(Some(&identity.key.decapsulate(ciphertext)?));
        if needs_client {
            cx.read_with(reply.early.certificate_traffic(&reply.transcript));
            return Ok(State::EarlyCertificate(ExpectEarlyCertificate { server, reply }));
        }
        cx.inbox.skips_one = hello.early_auth;
        let (secret, transcript) = reply.send(cx, true, false)?;
        let main = secret.already_authenticated().into_main(None);
        return Ok(State::Finished(ExpectFinished::new(cx, main, transcript, true)));
    }

    let Some((key, Some(certificate))) =
        to_send.map(|identity| (identity.key.clone(), &identity.certificate))
    else {
        return Err(if held.is_some() && !hello.early_auth {
            Error::Anonymous
        } else {
            Error::NoUsableKey
        });
    };
    let kind =
        if hello.stored_key.is_some() { HandshakeKind::FallBack } else { HandshakeKind::Full };
    (cx.negotiated, cx.inbox.skips_one) = (Some((kind, suite)), hello.early_auth);
    let (secret, mut transcript) = reply(None).send(cx, false, false)?;
    if let Some(clients) = &settings.clients {
        cx.send(&mut transcript, &message::certificate_request(&clients.kems));
    }
    cx.send(&mut transcript, certificate);
    Ok(State::Encapsulation(ExpectEncapsulation { server, key, secret, transcript }))
}

/// The key for a full handshake. If we have the one that the client holds, we send that, since the
/// client surely trusts it.
fn identity_to_send<'a>(
    settings: &'a ServerSettings,
    hello: &ClientHello<'_>,
) -> Option<&'a Credential> {
    let usable = settings.identities.iter().filter(|identity| {
        identity.certificate.is_some()
            && hello.server_kems.contains(&message::code_point(identity.key.algorithm()))
    });
    usable.min_by_key(|identity| {
        hello.stored_key.is_none_or(|stored| identity.fingerprint != stored.fingerprint)
    })
}

/// What a ServerHello is made from.
struct Reply {
    suite: CipherSuite,
    ephemeral: EncapsulationKey,
    early: Early,
    transcript: Transcript,
}

impl Reply {
    /// Sends ServerHello and EncryptedExtensions.
    fn send(
        mut self,
        cx: &mut Context,
        stored_key: bool,
        early_auth: bool,
    ) -> Result<(Handshake, Transcript), Error> {
        let random = cx.random()?;
        let (ciphertext, ephemeral_secret) = self.ephemeral.encapsulate_with_rng(cx.rng())?;
        let share = Share(message::code_point(self.ephemeral.algorithm()), &ciphertext);
        let hello = ServerHello {
            random: &random,
            suite: self.suite.code(),
            share,
            stored_key,
            early_auth,
        };
        cx.send(&mut self.transcript, &hello.encode());

        let (secret, keys) = self.early.into_handshake(&ephemeral_secret, &self.transcript);
        cx.use_keys(keys);
        cx.send(&mut self.transcript, &message::encrypted_extensions());
        Ok((secret, self.transcript))
    }
}

fn verify_client(server: &ServerSettings, message: Message<'_>) -> Result<Peer, Error> {
    let entries = message::decode_certificate(message)?;
    let verifier = server.clients.as_ref().filter(|_| !entries.is_empty());
    verifier.ok_or(Error::Anonymous)?.verify(&entries)
}

/// Sends the client a secret that only its key recovers, and makes all later keys depend on it.
fn challenge(
    cx: &mut Context,
    client: Peer,
    secret: Authenticated,
    transcript: &mut Transcript,
) -> Result<Main, Error> {
    let (ciphertext, client_secret) = client.key.encapsulate_with_rng(cx.rng())?;
    (cx.peer, cx.is_mutual) = (Some(client), true);
    cx.send(transcript, &message::encapsulation(&ciphertext));
    Ok(secret.into_main(Some(&client_secret)))
}

pub struct ExpectEarlyCertificate {
    server: Arc<ServerSettings>,
    reply: Reply,
}

impl ExpectEarlyCertificate {
    fn step(mut self, cx: &mut Context, message: Message<'_>) -> Result<State, Error> {
        let client = verify_client(&self.server, message)?;
        self.reply.transcript.add(message.0);
        let (secret, mut transcript) = self.reply.send(cx, true, true)?;
        let main = challenge(cx, client, secret.already_authenticated(), &mut transcript)?;
        Ok(State::Finished(ExpectFinished::new(cx, main, transcript, true)))
    }
}

pub struct ExpectEncapsulation {
    server: Arc<ServerSettings>,
    key: DecapsulationKey,
    secret: Handshake,
    transcript: Transcript,
}

impl ExpectEncapsulation {
    fn step(self, cx: &mut Context, message: Message<'_>) -> Result<State, Error> {
        let Self { server, key, secret, mut transcript } = self;
        let server_secret = key.decapsulate(message::decode_encapsulation(message)?)?;
        transcript.add(message.0);
        let (secret, keys) = secret.authenticate(&server_secret, &transcript);
        cx.use_keys(keys);
        Ok(match server.clients {
            Some(_) => State::Certificate(ExpectCertificate { server, secret, transcript }),
            None => {
                State::Finished(ExpectFinished::new(cx, secret.into_main(None), transcript, false))
            }
        })
    }
}

pub struct ExpectCertificate {
    server: Arc<ServerSettings>,
    secret: Authenticated,
    transcript: Transcript,
}

impl ExpectCertificate {
    fn step(mut self, cx: &mut Context, message: Message<'_>) -> Result<State, Error> {
        let client = verify_client(&self.server, message)?;
        self.transcript.add(message.0);
        let main = challenge(cx, client, self.secret, &mut self.transcript)?;
        Ok(State::Finished(ExpectFinished::new(cx, main, self.transcript, false)))
    }
}
