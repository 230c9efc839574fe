//! The client's side, with a type for each awaited message.

use std::sync::Arc;

use kemkit::SharedSecret;
use kemkit::any::EphemeralKey;

use super::context::{Context, HandshakeKind};
use super::finished::ExpectFinished;
use super::message::extension::{EARLY_AUTH, STORED_AUTH_KEY};
use super::message::{self, ClientHello, Kind, Message, ServerHello, Share, StoredKey};
use crate::record::MAX_CONTENT_LEN;
use crate::schedule::{Authenticated, Early, Handshake, Transcript};
use crate::settings::ClientSettings;
use crate::{CipherSuite, Error, Peer};

pub enum State {
    ServerHello(ExpectServerHello),
    Extensions(ExpectExtensions),
    Certificate(ExpectCertificate),
    Encapsulation(ExpectEncapsulation),
    Finished(ExpectFinished),
}

impl State {
    pub fn awaits(&self) -> Kind {
        match self {
            Self::ServerHello(_) => Kind::ServerHello,
            Self::Extensions(_) => Kind::EncryptedExtensions,
            Self::Certificate(_) => Kind::Certificate,
            Self::Encapsulation(_) => Kind::Encapsulation,
            Self::Finished(_) => Kind::Finished,
        }
    }

    /// Returns the next state, or `None` once the handshake is complete.
    pub fn step(self, cx: &mut Context, message: Message<'_>) -> Result<Option<Self>, Error> {
        Ok(Some(match self {
            Self::ServerHello(state) => state.step(cx, message)?,
            Self::Extensions(state) => state.step(cx, message)?,
            Self::Certificate(state) => state.step(cx, message)?,
            Self::Encapsulation(state) => state.step(cx, message)?,
            Self::Finished(state) => return state.step(cx, message).map(|()| None),
        }))
    }
}

impl ClientSettings {
    /// The Certificate to send with the hello. It must fit one record, so that a server can skip it.
    fn early_certificate(&self) -> Option<&[u8]> {
        let identity = self.identity.as_ref().filter(|_| self.server_key.is_some());
        identity?.certificate.as_deref().filter(|message| message.len() <= MAX_CONTENT_LEN)
    }
}

/// Sends the first flight.
pub fn start(client: &Arc<ClientSettings>, cx: &mut Context) -> Result<State, Error> {
    let settings = &**client;
    let random = cx.random()?;
    let ephemeral = EphemeralKey::generate_with_rng(settings.kem, cx.rng())?;
    let stored = match &settings.server_key {
        Some((key, fingerprint)) => {
            let key = settings.verifier.prepared_keys.for_use(key, fingerprint);
            Some((fingerprint, key.encapsulate_with_rng(cx.rng())?))
        }
        None => None,
    };
    let public = ephemeral.encapsulation_key();
    let hello = ClientHello {
        random: &random,
        suites: settings.suites.iter().map(|suite| suite.code()).collect(),
        shares: vec![Share(message::code_point(settings.kem), public.as_bytes())],
        server_kems: settings.verifier.kems.clone(),
        stored_key: stored.as_ref().map(|(fingerprint, (ciphertext, _))| StoredKey {
            fingerprint: *fingerprint,
            ciphertext,
        }),
        early_auth: client.early_certificate().is_some(),
    }
    .encode();
    cx.queue(&hello);

    let server_secret = stored.map(|(_, (_, secret))| secret);
    if let Some(certificate) = client.early_certificate() {
        // No suite is agreed yet, so this goes under our first.
        let early = Early::new(settings.suites[0], server_secret.as_ref());
        cx.write_with(Some(
            early.certificate_traffic(&Transcript::new(settings.suites[0], &hello)),
        ));
        cx.queue(certificate);
        cx.write_with(None);
    }
    Ok(State::ServerHello(ExpectServerHello {
        client: client.clone(),
        hello,
        ephemeral,
        server_secret,
    }))
}

pub struct ExpectServerHello {
    client: Arc<ClientSettings>,
    hello: Vec<u8>,
    ephemeral: EphemeralKey,
    server_secret: Option<SharedSecret>,
}

impl ExpectServerHello {
    fn step(self, cx: &mut Context, message: Message<'_>) -> Result<State, Error> {
        let (reply, settings) = (ServerHello::decode(message)?, &*self.client);
        let not_offered = |what| Error::NotOffered { what };
        let suite = CipherSuite::find(&settings.suites, reply.suite)
            .ok_or(not_offered("a cipher suite"))?;
        if reply.share.0 != message::code_point(settings.kem) {
            return Err(not_offered("a KEM"));
        }
        let kind = match (&settings.server_key, reply.stored_key) {
            (None, false) => HandshakeKind::Full,
            (None, true) => return Err(Error::UnsolicitedExtension { code: STORED_AUTH_KEY }),
            (Some(_), false) => HandshakeKind::FallBack,
            (Some((key, fingerprint)), true) => {
                cx.peer = Some(Peer::pinned(key.clone(), *fingerprint));
                HandshakeKind::PreDistributed
            }
        };
        cx.negotiated = Some((kind, suite));

        // What the server declines is dropped: the early secret, and the early certificate.
        let mut transcript = Transcript::new(suite, &self.hello);
        if reply.early_auth {
            let certificate = self.client.early_certificate();
            transcript.add(certificate.ok_or(Error::UnsolicitedExtension { code: EARLY_AUTH })?);
            if !reply.stored_key || suite != settings.suites[0] {
                return Err(not_offered("a form of early authentication"));
            }
        }
        transcript.add(message.0);
        let early = Early::new(suite, self.server_secret.as_ref().filter(|_| reply.stored_key));
        let (secret, keys) =
            early.into_handshake(&self.ephemeral.decapsulate(reply.share.1)?, &transcript);
        cx.use_keys(keys);

        let (has_server_key, is_known) = (reply.stored_key, reply.early_auth);
        Ok(State::Extensions(ExpectExtensions {
            client: self.client,
            secret,
            transcript,
            has_server_key,
            is_known,
        }))
    }
}

pub struct ExpectExtensions {
    client: Arc<ClientSettings>,
    secret: Handshake,
    transcript: Transcript,
    has_server_key: bool,
    /// Whether the server accepted our early certificate.
    is_known: bool,
}

impl ExpectExtensions {
    fn step(self, cx: &mut Context, message: Message<'_>) -> Result<State, Error> {
        let Self { client, secret, mut transcript, .. } = self;
        message::decode_encrypted_extensions(message)?;
        transcript.add(message.0);
        if !self.has_server_key {
            return Ok(State::Certificate(ExpectCertificate {
                client,
                secret,
                transcript,
                is_asked: false,
            }));
        }
        let secret = secret.already_authenticated();
        Ok(if self.is_known {
            State::Encapsulation(ExpectEncapsulation {
                client,
                secret,
                transcript,
                finishes_first: false,
            })
        } else {
            State::Finished(ExpectFinished::new(cx, secret.into_main(None), transcript, false))
        })
    }
}

/// Waits for the server's Certificate, which a CertificateRequest may precede.
pub struct ExpectCertificate {
    client: Arc<ClientSettings>,
    secret: Handshake,
    transcript: Transcript,
    is_asked: bool,
}

impl ExpectCertificate {
    fn step(mut self, cx: &mut Context, message: Message<'_>) -> Result<State, Error> {
        self.transcript.add(message.0);
        if message.is(Kind::CertificateRequest) && !self.is_asked {
            message::decode_certificate_request(message)?;
            return Ok(State::Certificate(Self { is_asked: true, ..self }));
        }
        let Self { client, secret, mut transcript, is_asked } = self;
        let server = client.verifier.verify(&message::decode_certificate(message)?)?;
        let (ciphertext, server_secret) = server.key.encapsulate_with_rng(cx.rng())?;
        cx.peer = Some(server);
        cx.send(&mut transcript, &message::encapsulation(&ciphertext));
        let (secret, keys) = secret.authenticate(&server_secret, &transcript);
        cx.use_keys(keys);
        if !is_asked {
            return Ok(State::Finished(ExpectFinished::new(
                cx,
                secret.into_main(None),
                transcript,
                true,
            )));
        }

        let own = client.identity.as_ref().and_then(|identity| identity.certificate.as_deref());
        cx.send(&mut transcript, own.unwrap_or(&message::certificate(&[])));
        Ok(State::Encapsulation(ExpectEncapsulation {
            client,
            secret,
            transcript,
            finishes_first: true,
        }))
    }
}

pub struct ExpectEncapsulation {
    client: Arc<ClientSettings>,
    secret: Authenticated,
    transcript: Transcript,
    finishes_first: bool,
}

impl ExpectEncapsulation {
    fn step(mut self, cx: &mut Context, message: Message<'_>) -> Result<State, Error> {
        let ciphertext = message::decode_encapsulation(message)?;
        let identity = self.client.identity.as_ref();
        let identity = identity.ok_or(Error::Unexpected { what: "KEMEncapsulation" })?;
        let main = self.secret.into_main(Some(&identity.key.decapsulate(ciphertext)?));
        cx.is_mutual = true;
        self.transcript.add(message.0);
        Ok(State::Finished(ExpectFinished::new(cx, main, self.transcript, self.finishes_first)))
    }
}
