//! The handshake's two state machines, and what they share.

pub mod client;
pub mod message;
pub mod server;

use std::sync::{Mutex, PoisonError};

use kemkit::RandomSource;
use kemkit_kernels::ct::Mask;
use message::{Kind, Message};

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

/// One end's place in the handshake. A step consumes it.
pub enum State {
    Client(client::State),
    Server(server::State),
    Established,
}

impl State {
    pub fn step(self, cx: &mut Context, message: Message<'_>) -> Result<Self, Error> {
        match self {
            Self::Client(state) => state.step(cx, message),
            Self::Server(state) => state.step(cx, message),
            Self::Established => {
                cx.owes_key_update |= message::decode_key_update(message)?;
                cx.inbox.update_key();
                cx.read_key_changed = true;
                Ok(Self::Established)
            }
        }
    }
}

/// What a step may act on.
pub struct Context {
    side: Side,
    /// Whether the settings allow data to be sent before the peer is confirmed.
    send_early: bool,
    pub inbox: Inbox,
    pub outbox: Outbox,
    /// Messages that will share a record.
    flight: Vec<u8>,
    /// Never locked. It makes a connection `Sync` without asking that of the generator.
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

    fn rng(&mut self) -> &mut dyn RandomSource {
        &mut **self.rng.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn random(&mut self) -> Result<[u8; 32], Error> {
        let mut random = [0; 32];
        self.rng().fill(&mut random)?;
        Ok(random)
    }

    fn queue(&mut self, message: &[u8]) {
        #[cfg(test)]
        let message = &self.tap.pass(message);
        self.flight.extend_from_slice(message);
    }

    fn send(&mut self, transcript: &mut Transcript, message: &[u8]) {
        transcript.add(message);
        self.queue(message);
    }

    /// Puts the queued messages in records, under the key that they were written for.
    pub fn flush(&mut self) {
        self.outbox.push(HANDSHAKE, &self.flight);
        self.flight.clear();
    }

    fn write_with(&mut self, secret: Option<Block>) {
        self.flush();
        self.outbox.set_key(secret);
    }

    fn read_with(&mut self, secret: Block) {
        self.inbox.set_key(Some(secret));
        self.read_key_changed = true;
    }

    fn use_keys(&mut self, [client, server]: Pair) {
        let (ours, theirs) =
            if self.side == Side::Client { (client, server) } else { (server, client) };
        self.write_with(Some(ours));
        self.read_with(theirs);
    }

    /// Sends our Finished, and moves on to our application key.
    fn finish(&mut self, main: &Main, transcript: &mut Transcript) {
        let finished = message::finished(&main.finished(self.side, transcript));
        self.send(transcript, &finished);
        self.write_with(Some(main.traffic(self.side, transcript)));
        if self.side == Side::Server {
            self.exporter = Some(main.exporter(transcript));
        }
    }
}

/// The last state of both ends. With a pre-distributed key the server finishes first, and in a
/// full handshake the client does.
pub struct ExpectFinished {
    main: Main,
    transcript: Transcript,
    has_finished: bool,
}

impl ExpectFinished {
    /// Waits for the peer's Finished, after sending ours if we are `first`.
    fn new(cx: &mut Context, main: Main, mut transcript: Transcript, first: bool) -> Self {
        if first {
            cx.finish(&main, &mut transcript);
            // An attacker can force a fall-back, so nothing is sent until the server confirms it.
            cx.may_send =
                cx.send_early && !matches!(cx.negotiated, Some((HandshakeKind::FallBack, _)));
        }
        Self { main, transcript, has_finished: first }
    }

    fn step(mut self, cx: &mut Context, message: Message<'_>) -> Result<State, Error> {
        let peer = if cx.side == Side::Client { Side::Server } else { Side::Client };
        let expected = self.main.finished(peer, &self.transcript);
        // The peer sees whether the connection goes on.
        if !Mask::equal(&expected, message.body(Kind::Finished)?.rest()).declassify() {
            return Err(Error::BadFinished);
        }
        self.transcript.add(message.0);
        cx.read_with(self.main.traffic(peer, &self.transcript));
        if peer == Side::Server {
            cx.exporter = Some(self.main.exporter(&self.transcript));
        }
        if !self.has_finished {
            cx.finish(&self.main, &mut self.transcript);
        }
        cx.may_send = true;
        Ok(State::Established)
    }
}
