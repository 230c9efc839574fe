//! One connection, without I/O: bytes and data go in, and bytes and data come out.

use std::ops::Range;
use std::{fmt, mem};

use crate::handshake::message::{self, Message};
use crate::handshake::{Context, State};
use crate::record::{ALERT, APPLICATION_DATA, HANDSHAKE, MAX_CONTENT_LEN};
use crate::{CipherSuite, Error, HandshakeKind, Peer, alert};

/// Well within the 2^24.5 records that RFC 8446, section 5.5, allows an AES-GCM key.
const RECORDS_PER_KEY: u64 = if cfg!(test) { 8 } else { 1 << 23 };
/// [`Connection::write`] takes no more data while this many bytes wait to be sent.
const OUTGOING_LIMIT: usize = 2 * MAX_CONTENT_LEN;

/// One end of a connection.
///
/// Put the peer's bytes in [`incoming`](Self::incoming) and call [`received`](Self::received); send
/// what is in [`outgoing`](Self::outgoing) and call [`sent`](Self::sent). An error caused by the peer drops
/// the keys, leaves an alert to be sent, and is returned again by every later call.
pub struct Connection {
    state: Result<State, Error>,
    pub(crate) cx: Context,
    /// The start of a handshake message whose rest has not arrived.
    partial: Vec<u8>,
    /// The part of the inbox that is data for the application.
    unread: Range<usize>,
    /// How much of the outgoing bytes must be sent for the handshake to go on.
    unsent_handshake: usize,
    stream_has_ended: bool,
    peer_has_closed: bool,
    has_closed: bool,
}

impl Connection {
    pub(crate) fn new(state: State, mut cx: Context) -> Self {
        cx.flush();
        Self {
            state: Ok(state),
            unsent_handshake: cx.outbox.pending().len(),
            cx,
            partial: Vec::new(),
            unread: 0..0,
            stream_has_ended: false,
            peer_has_closed: false,
            has_closed: false,
        }
    }

    /// Room for bytes from the peer. It is empty while data waits to be [`read`](Self::read), and
    /// once nothing more is to come.
    pub fn incoming(&mut self) -> &mut [u8] {
        if self.wants_bytes() { self.cx.inbox.room() } else { &mut [] }
    }

    /// Acts on `count` bytes that were put in [`incoming`](Self::incoming). As with a socket's
    /// `read`, zero ends the stream unless there was no room.
    pub fn received(&mut self, count: usize) -> Result<(), Error> {
        self.check()?;
        let room = if self.wants_bytes() { self.cx.inbox.room_len() } else { 0 };
        if count > room {
            return Err(Error::Overrun);
        }
        self.cx.inbox.filled(count);
        self.stream_has_ended |= count == 0 && self.wants_bytes();
        self.advance()
    }

    /// The bytes to send to the peer.
    pub fn outgoing(&self) -> &[u8] {
        self.cx.outbox.pending()
    }

    /// Takes `count` bytes off the front of [`outgoing`](Self::outgoing).
    pub fn sent(&mut self, count: usize) {
        self.cx.outbox.sent(count);
        self.unsent_handshake = self.unsent_handshake.saturating_sub(count);
    }

    /// Copies out data from the peer, which is always confirmed by then. Returns `None` if more bytes
    /// must come first, and `Some(0)` once the peer has closed its side in good order.
    pub fn read(&mut self, buffer: &mut [u8]) -> Result<Option<usize>, Error> {
        if self.unread.is_empty() {
            self.advance()?;
            if self.unread.is_empty() {
                return Ok(self.peer_has_closed.then_some(0));
            }
        }
        let (start, count) = (self.unread.start, buffer.len().min(self.unread.len()));
        buffer[..count].copy_from_slice(self.cx.inbox.bytes(start..start + count));
        self.unread.start += count;
        // A failure in a later record is kept for the next call, so that this data is not lost.
        let _ = self.advance();
        Ok(Some(count))
    }

    /// Takes data for the peer, and says how much. That is none before [`may_send`](Self::may_send),
    /// and while too much is [`outgoing`](Self::outgoing).
    pub fn write(&mut self, data: &[u8]) -> Result<usize, Error> {
        self.check()?;
        if self.has_closed {
            return Err(Error::Closed);
        }
        let (cx, mut taken) = (&mut self.cx, 0);
        while taken < data.len() && cx.may_send && cx.outbox.pending().len() < OUTGOING_LIMIT {
            if mem::take(&mut cx.owes_key_update)
                || cx.outbox.records_under_key() >= RECORDS_PER_KEY
            {
                cx.outbox.push(HANDSHAKE, &message::key_update(false));
                cx.outbox.update_key();
            }
            let content = &data[taken..data.len().min(taken + MAX_CONTENT_LEN)];
            cx.outbox.push(APPLICATION_DATA, content);
            taken += content.len();
        }
        Ok(taken)
    }

    /// Tells the peer that no more data will come. Reading goes on. Before
    /// [`may_send`](Self::may_send), it abandons the handshake.
    pub fn close(&mut self) {
        if self.state.is_ok() && !mem::replace(&mut self.has_closed, true) {
            self.cx.outbox.push(ALERT, &[1, alert::CLOSE_NOTIFY]);
            if !self.cx.may_send {
                self.drop_keys(Error::Closed);
            }
        }
    }

    /// Whether data may be written, which is once the peer is confirmed.
    ///
    /// With `send_early` in the settings, it is as soon as the peer is authenticated implicitly,
    /// which means that nobody else can read the data.
    pub fn may_send(&self) -> bool {
        self.state.is_ok() && self.cx.may_send
    }

    /// Whether the peer's Finished has been verified: it is there, and saw the same handshake.
    pub fn is_peer_confirmed(&self) -> bool {
        matches!(self.state, Ok(State::Established))
    }

    /// The peer, from [`may_send`](Self::may_send) on. An anonymous client is `None`.
    pub fn peer(&self) -> Option<&Peer> {
        self.cx.peer.as_ref().filter(|_| self.cx.may_send)
    }

    /// Whether the peer is confirmed, and the client has had to prove its key. If this is false
    /// after the handshake, the server accepts anyone, and made no use of the client's `identity`.
    pub fn is_mutual(&self) -> bool {
        self.is_peer_confirmed() && self.cx.is_mutual
    }

    /// The name of the message that the handshake waits for, such as `ServerHello`, to say where a
    /// timeout struck. It is `None` once the handshake is complete or has failed.
    pub fn awaits(&self) -> Option<&'static str> {
        Some(self.state.as_ref().ok()?.awaits()?.name())
    }

    /// The handshake that the server chose.
    pub fn handshake_kind(&self) -> Option<HandshakeKind> {
        self.cx.negotiated.map(|(kind, _)| kind)
    }

    /// The cipher suite that the server chose.
    pub fn cipher_suite(&self) -> Option<CipherSuite> {
        self.cx.negotiated.map(|(_, suite)| suite)
    }

    /// Fills `out` with a secret of this connection's (RFC 8446, section 7.5), once the peer is
    /// confirmed. The label may have 1 to 249 bytes, and `out` up to 8,160.
    pub fn export(&self, label: &[u8], context: &[u8], out: &mut [u8]) -> Result<(), Error> {
        self.check()?;
        let secret = self.cx.exporter.as_ref().filter(|_| self.is_peer_confirmed());
        let secret = secret.ok_or(Error::NotConfirmed)?;
        if !(1..=249).contains(&label.len()) || out.len() > 255 * 32 {
            return Err(Error::ExportLength);
        }
        secret.export(label, context, out);
        Ok(())
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.state.as_ref().map(drop).map_err(Error::clone)
    }

    pub(crate) fn owes_handshake(&self) -> bool {
        self.unsent_handshake > 0
    }

    fn wants_bytes(&self) -> bool {
        self.unread.is_empty() && self.state.is_ok() && !self.peer_has_closed
    }

    fn drop_keys(&mut self, error: Error) {
        self.cx.inbox.set_key(None);
        self.cx.outbox.set_key(None);
        (self.cx.exporter, self.state) = (None, Err(error));
    }

    /// Takes records until one has data for the application.
    fn advance(&mut self) -> Result<(), Error> {
        self.check()?;
        self.take_records().inspect_err(|error| {
            self.cx.flush();
            if let Some(code) = error.alert().filter(|_| !self.has_closed) {
                self.cx.outbox.push(ALERT, &[2, code]);
            }
            self.drop_keys(error.clone());
        })
    }

    fn take_records(&mut self) -> Result<(), Error> {
        while self.unread.is_empty() && !self.peer_has_closed {
            let Some(record) = self.cx.inbox.next()? else {
                return if self.stream_has_ended { Err(Error::Truncated) } else { Ok(()) };
            };
            let is_confirmed = self.is_peer_confirmed();
            match (record.kind, self.cx.inbox.bytes(record.content.clone())) {
                (HANDSHAKE, content @ [_, ..]) => {
                    self.partial.extend_from_slice(content);
                    self.take_messages()?;
                }
                _ if !self.partial.is_empty() => {
                    return Err(Error::Unexpected { what: "record inside a handshake message" });
                }
                (APPLICATION_DATA, _) if is_confirmed => self.unread = record.content,
                // A peer may fail before it has a key, but after that a forged alert must not count.
                (ALERT, _) if is_confirmed && !record.is_protected => {
                    return Err(Error::Unexpected { what: "alert in the clear" });
                }
                (ALERT, &[_, alert::CLOSE_NOTIFY]) if is_confirmed => self.peer_has_closed = true,
                (ALERT, &[_, code]) => return Err(Error::Alert { code }),
                (ALERT, [_, ..]) => return Err(Error::Malformed { what: "alert" }),
                _ => return Err(Error::Unexpected { what: "record" }),
            }
        }
        Ok(())
    }

    fn take_messages(&mut self) -> Result<(), Error> {
        let mut taken = 0;
        while let Some(message) = Message::first_of(&self.partial[taken..])? {
            let was_confirmed = self.is_peer_confirmed();
            let state = mem::replace(&mut self.state, Err(Error::Truncated))?;
            self.state = Ok(state.step(&mut self.cx, message)?);
            taken += message.0.len();
            // By RFC 8446, section 5.1, a message must not span a change of key.
            if mem::take(&mut self.cx.read_key_changed) && taken < self.partial.len() {
                return Err(Error::Unexpected { what: "message across a change of key" });
            }
            self.cx.flush();
            if !was_confirmed {
                self.unsent_handshake = self.outgoing().len();
            }
        }
        self.partial.drain(..taken);
        Ok(())
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection")
            .field("peer", &self.peer())
            .field("is_peer_confirmed", &self.is_peer_confirmed())
            .finish_non_exhaustive()
    }
}
