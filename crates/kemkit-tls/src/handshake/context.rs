//! The parts of a connection that the handshake reads and changes.

use std::sync::{Mutex, PoisonError};

use kemkit::RandomSource;

use super::message;
use crate::record::{HANDSHAKE, Inbox, Outbox};
use crate::schedule::{Block, Main, Pair, Side, Transcript};
use crate::{CipherSuite, Error, Peer};

/// Which handshake a connection had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HandshakeKind {
    /// KEMTLS: the server sent its key.
    Full,
    /// KEMTLS-PDK: the client had the server's key.
    PreDistributed,
    /// The client tried KEMTLS-PDK, and the server chose the full handshake.
    FallBack,
}

impl HandshakeKind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Full, Self::PreDistributed, Self::FallBack];

    /// A name for logs and metrics, which never changes: `full`, `pre_distributed` or `fall_back`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::PreDistributed => "pre_distributed",
            Self::FallBack => "fall_back",
        }
    }
}

/// What a step may act on.
pub struct Context {
    pub(super) side: Side,
    /// Whether the settings allow data to be sent before the peer is confirmed.
    pub(super) send_early: bool,
    pub inbox: Inbox,
    pub outbox: Outbox,
    /// Messages that will share a record.
    flight: Vec<u8>,
    /// The mutex is never locked. It makes a connection `Sync` even if the generator is not.
    rng: Mutex<Box<dyn RandomSource + Send>>,

    pub negotiated: Option<(HandshakeKind, CipherSuite)>,
    pub peer: Option<Peer>,
    pub exporter: Option<Block>,
    /// Whether the client's long-term key has entered the key schedule.
    pub is_mutual: bool,
    pub may_send: bool,
    pub owes_key_update: bool,
    pub read_key_changed: bool,

    #[cfg(test)]
    pub tap: crate::tests::Tap,
}

impl Context {
    pub fn new(side: Side, send_early: bool, rng: Box<dyn RandomSource + Send>) -> Self {
        Self {
            side,
            send_early,
            inbox: Inbox::default(),
            outbox: Outbox::default(),
            flight: Vec::new(),
            rng: Mutex::new(rng),
            negotiated: None,
            peer: None,
            exporter: None,
            is_mutual: false,
            may_send: false,
            owes_key_update: false,
            read_key_changed: false,
            #[cfg(test)]
            tap: Default::default(),
        }
    }

    pub(super) fn rng(&mut self) -> &mut dyn RandomSource {
        &mut **self.rng.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn random(&mut self) -> Result<[u8; 32], Error> {
        let mut random = [0; 32];
        self.rng().fill(&mut random)?;
        Ok(random)
    }

    pub(super) fn queue(&mut self, message: &[u8]) {
        #[cfg(test)]
        let message = &self.tap.pass(message);
        self.flight.extend_from_slice(message);
    }

    pub(super) fn send(&mut self, transcript: &mut Transcript, message: &[u8]) {
        transcript.add(message);
        self.queue(message);
    }

    /// Puts the queued messages in records, under the key that they were written for.
    pub fn flush(&mut self) {
        self.outbox.push(HANDSHAKE, &self.flight);
        self.flight.clear();
    }

    pub(super) fn write_with(&mut self, secret: Option<Block>) {
        self.flush();
        self.outbox.set_key(secret);
    }

    pub(super) fn read_with(&mut self, secret: Block) {
        self.inbox.set_key(Some(secret));
        self.read_key_changed = true;
    }

    pub(super) fn use_keys(&mut self, [client, server]: Pair) {
        let (ours, theirs) =
            if self.side == Side::Client { (client, server) } else { (server, client) };
        self.write_with(Some(ours));
        self.read_with(theirs);
    }

    /// Sends our Finished, and moves on to our application key.
    pub(super) fn finish(&mut self, main: &Main, transcript: &mut Transcript) {
        let finished = message::finished(&main.finished(self.side, transcript));
        self.send(transcript, &finished);
        self.write_with(Some(main.traffic(self.side, transcript)));
        if self.side == Side::Server {
            self.exporter = Some(main.exporter(transcript));
        }
    }
}
