//! The exchange of Finished messages, which is the same at both ends.

use kemkit_kernels::ct::Mask;

use super::context::{Context, HandshakeKind};
use super::message::{Kind, Message};
use crate::Error;
use crate::schedule::{Main, Side, Transcript};

/// The last state of both ends. With a pre-distributed key the server finishes first, and in a
/// full handshake the client does.
pub struct ExpectFinished {
    main: Main,
    transcript: Transcript,
    has_finished: bool,
}

impl ExpectFinished {
    /// Waits for the peer's Finished, after sending ours if we are `first`.
    pub fn new(cx: &mut Context, main: Main, mut transcript: Transcript, first: bool) -> Self {
        if first {
            cx.finish(&main, &mut transcript);
            // An attacker can force a fall-back, so nothing is sent until the server confirms it.
            cx.may_send =
                cx.send_early && !matches!(cx.negotiated, Some((HandshakeKind::FallBack, _)));
        }
        Self { main, transcript, has_finished: first }
    }

    /// Verifies the peer's Finished, which completes the handshake.
    pub fn step(mut self, cx: &mut Context, message: Message<'_>) -> Result<(), Error> {
        let peer = if cx.side == Side::Client { Side::Server } else { Side::Client };
        let expected = self.main.finished(peer, &self.transcript);
        // The verdict is public, since the peer sees whether the connection goes on.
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
        Ok(())
    }
}
