//! What is known of one connection, and its lines in the log.

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use kemkit_tls::{HandshakeKind, Peer};
use serde_json::{Value, json};

use super::failure::Failure;
use super::net::listener::Caller;
use super::proxy;
use super::report::log::{Level, Log};
use crate::output;

static NEXT_ID: AtomicU64 = AtomicU64::new(1);

pub struct Handshake {
    pub kind: HandshakeKind,
    /// An anonymous client is `None`.
    pub peer: Option<Peer>,
    pub is_our_key_unused: bool,
}

impl Handshake {
    fn describe(&self) -> String {
        let mut text = match &self.peer {
            Some(peer) => format!("peer {}", output::fingerprint(peer.fingerprint())),
            None => "anonymous peer".to_owned(),
        };
        for name in self.peer.iter().flat_map(|peer| &peer.names) {
            // The quotes keep a strange name from passing for the rest of the line.
            let _ = match proxy::is_plain(name) {
                true => write!(text, " {name}"),
                false => write!(text, " {name:?}"),
            };
        }
        text += match self.kind {
            HandshakeKind::PreDistributed => ", pre-distributed key",
            HandshakeKind::FallBack => ", fall-back to a full handshake",
            _ => ", full handshake",
        };
        text + if self.is_our_key_unused { "; our key was not asked for" } else { "" }
    }
}

pub struct Record {
    id: u64,
    pub from: Caller,
    pub arrival: Instant,
    pub handshake: Option<Handshake>,
    pub has_opened: bool,
}

impl Record {
    pub fn new(from: Caller, arrival: Instant) -> Self {
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Self { id, from, arrival, handshake: None, has_opened: false }
    }

    fn peer(&self) -> String {
        self.handshake.as_ref().map(Handshake::describe).unwrap_or_default()
    }

    fn fields<const N: usize>(&self, more: [(&str, Value); N]) -> Value {
        let mut fields = json!({ "id": self.id, "from": self.from.to_string() });
        if let Some(Handshake { kind, peer, .. }) = &self.handshake {
            fields["peer"] = json!(peer.as_ref().map(|it| output::fingerprint(it.fingerprint())));
            fields["names"] = json!(peer.as_ref().map_or(&[][..], |peer| &peer.names));
            fields["handshake"] = kind.name().into();
        }
        for (name, value) in more {
            fields[name] = value;
        }
        fields
    }

    pub fn log_opened(&self, log: &Log) {
        let message = format_args!("{}: opened; {}", self.from, self.peer());
        log.info("opened", message, || self.fields([]));
    }

    pub fn log_closed(&self, log: &Log, sent: u64, received: u64) {
        let (from, peer) = (self.from, self.peer());
        let message =
            format_args!("{from}: closed; {peer}; sent {sent} bytes, received {received}");
        log.info("closed", message, || {
            let seconds = self.arrival.elapsed().as_millis() as f64 / 1000.0;
            self.fields([
                ("sent", sent.into()),
                ("received", received.into()),
                ("seconds", seconds.into()),
            ])
        });
    }

    pub fn log_failed(&self, log: &Log, Failure { cause, message }: &Failure) {
        let (from, peer) = (self.from, self.peer());
        let separator = if peer.is_empty() { "" } else { "; " };
        log.event(
            Level::Error,
            "failed",
            format_args!("{from}: {peer}{separator}error: {message}"),
            || self.fields([("cause", json!(cause)), ("error", json!(message))]),
        );
    }
}
