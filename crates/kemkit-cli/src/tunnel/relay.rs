//! One connection through the tunnel, from its handshake to its line in the log.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Once};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use kemkit_tls::{AsyncStream, Client, Connection, HandshakeKind, Server};
use tokio::net::TcpStream;
use tokio::sync::watch;

use super::pump;
use super::socket::Socket;
use crate::output;
use crate::server::{Log, Ticket};

/// Sending `true` ends a handshake. The channel closes once its socket is closed.
pub type Evictor = watch::Sender<bool>;

/// A socket that has been accepted, and its place among the server's clients.
pub struct Accepted {
    pub socket: TcpStream,
    pub from: SocketAddr,
    pub ticket: Ticket<Evictor>,
    pub is_evicted: watch::Receiver<bool>,
}

pub enum End {
    Server(Server),
    Client { client: Client, has_key: bool },
}

pub struct Relay {
    end: End,
    pub to: String,
    pub timeout: Duration,
    pub log: Log,
    unused_key_warning: Once,
}

fn describe(connection: &Connection) -> String {
    let kind = match connection.handshake_kind() {
        Some(HandshakeKind::PreDistributed) => "pre-distributed key",
        Some(HandshakeKind::FallBack) => "fall-back to a full handshake",
        _ => "full handshake",
    };
    let Some(peer) = connection.peer() else { return format!("anonymous peer, {kind}; ") };
    let names: String = peer.names.iter().map(|name| format!(" {name}")).collect();
    format!("peer {}{names}, {kind}; ", output::fingerprint(peer.key.fingerprint()))
}

impl Relay {
    pub fn new(end: End, to: String, timeout: Duration, log: Log) -> Self {
        Self { end, to, timeout, log, unused_key_warning: Once::new() }
    }

    pub async fn attend(
        self: Arc<Self>,
        accepted: Accepted,
        mut is_cut_off: watch::Receiver<bool>,
    ) {
        let Accepted { socket, from, mut ticket, mut is_evicted } = accepted;
        let (socket, mut peer) = (self.prepare(socket), String::new());
        // The evictor is dropped when the handshake finishes, which disables its branch.
        let outcome = tokio::select! {
            outcome = self.relay(socket, &mut ticket, &mut peer) => Some(outcome),
            _ = is_cut_off.wait_for(|&it| it) => Some(Err(anyhow!("cut off, because the tunnel stopped"))),
            Ok(_) = is_evicted.wait_for(|&it| it) => None,
        };
        let outcome = outcome.unwrap_or_else(|| Err(ticket.eviction()));
        // Whoever reads the line can count on the place being free.
        drop(ticket);
        match outcome {
            Ok((sent, received)) => {
                self.log.line(format_args!("{from}: {peer}sent {sent} bytes, received {received}"))
            }
            Err(error) => self.log.line(format_args!("{from}: {peer}error: {error:#}")),
        }
    }

    /// Plain TCP can show a failure only by a reset, so a caller's socket ends in one unless all goes
    /// well. That is set before anything can cancel the relay.
    fn prepare(&self, accepted: TcpStream) -> io::Result<Socket> {
        let socket = Socket::new(accepted)?;
        socket.reset_on_close(matches!(self.end, End::Client { .. }))?;
        Ok(socket)
    }

    /// Returns how many bytes went to the peer, and came from it.
    async fn relay(
        &self,
        accepted: io::Result<Socket>,
        ticket: &mut Ticket<Evictor>,
        peer: &mut String,
    ) -> Result<(u64, u64)> {
        let accepted = accepted?;
        match &self.end {
            End::Server(server) => {
                // A first flight can be replayed, so the service hears nothing until the client's Finished.
                let secure = self.handshake(server.accept(), &accepted).await?;
                *peer = describe(secure.connection());
                ticket.establish()?;
                let plain = self.connect().await?;
                plain.reset_on_close(true)?;
                Ok(pump::run(&plain, secure, self.timeout).await?)
            }
            End::Client { client, has_key } => {
                // A caller has no handshake of its own, so it counts as a connection at once.
                ticket.establish()?;
                let link = self.connect().await?;
                let secure = self.handshake(client.connect()?, &link).await?;
                *peer = describe(secure.connection());
                if *has_key && !secure.connection().is_mutual() {
                    self.warn_of_unused_key();
                    peer.push_str("our key was not asked for; ");
                }
                Ok(pump::run(&accepted, secure, self.timeout).await?)
            }
        }
    }

    fn warn_of_unused_key(&self) {
        self.unused_key_warning.call_once(|| {
            self.log.line(format_args!(
                "warning: {} did not ask for our key, so anyone can reach its service. To restrict \
                 it, run it with --allow or --ca",
                self.to
            ))
        });
    }

    async fn in_time<T>(&self, work: impl Future<Output = io::Result<T>>) -> Result<T> {
        let result = tokio::time::timeout(self.timeout, work).await;
        Ok(result.map_err(|_| anyhow!("timed out after {} s", self.timeout.as_secs()))??)
    }

    async fn connect(&self) -> Result<Socket> {
        let socket = self.in_time(Socket::connect(&self.to)).await;
        socket.with_context(|| format!("cannot connect to {}", self.to))
    }

    async fn handshake<'a>(
        &self,
        connection: Connection,
        socket: &'a Socket,
    ) -> Result<AsyncStream<&'a Socket>> {
        let mut stream = AsyncStream::new(connection, socket);
        self.in_time(stream.handshake()).await.context("the handshake failed")?;
        Ok(stream)
    }
}
