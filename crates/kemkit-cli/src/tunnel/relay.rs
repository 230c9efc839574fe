//! One connection through the tunnel, from its handshake to its line in the log.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use kemkit_tls::{AsyncStream, Client, Connection, HandshakeKind, Server};
use socket2::{SockRef, TcpKeepalive};
use tokio::net::TcpStream;
use tokio::sync::watch;

use crate::output;

/// One record's worth.
const BUFFER_LEN: usize = 16 << 10;
/// After this much silence, TCP checks that the other end is still there.
const KEEPALIVE: Duration = Duration::from_secs(120);

pub enum End {
    Server(Server),
    Client(Client),
}

pub struct Relay {
    pub end: End,
    pub to: String,
    pub timeout: Duration,
}

fn tune(socket: &TcpStream) -> io::Result<()> {
    socket.set_nodelay(true)?;
    SockRef::from(socket).set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE))
}

/// Plain TCP can show a failure only by a reset. So it ends in one unless all went well.
pub fn reset_on_close(socket: &TcpStream, reset: bool) -> io::Result<()> {
    SockRef::from(socket).set_linger(reset.then_some(Duration::ZERO))
}

fn describe(connection: &Connection) -> String {
    let kind = match connection.handshake_kind() {
        Some(HandshakeKind::PreDistributed) => "pre-distributed key",
        Some(HandshakeKind::FallBack) => "fall-back to a full handshake",
        _ => "full handshake",
    };
    let Some(peer) = connection.peer() else { return format!("anonymous peer, {kind}; ") };
    let names: String = peer.names.iter().map(|name| format!(" {name}")).collect();
    format!("peer {}{names}, {kind}; ", crate::output::fingerprint(peer.key.fingerprint()))
}

impl Relay {
    pub async fn attend(
        self: Arc<Self>,
        socket: TcpStream,
        from: SocketAddr,
        mut cut_off: watch::Receiver<bool>,
    ) {
        let mut peer = String::new();
        let outcome = tokio::select! {
            outcome = self.relay(socket, &mut peer) => outcome,
            _ = cut_off.wait_for(|&is_cut_off| is_cut_off) => Err(anyhow!("cut off, because the tunnel stopped")),
        };
        match outcome {
            Ok((sent, received)) => {
                output::note(format_args!("{from}: {peer}sent {sent} bytes, received {received}"))
            }
            Err(error) => output::note(format_args!("{from}: {peer}error: {error:#}")),
        }
    }

    /// Returns how many bytes went to the peer, and came from it.
    async fn relay(&self, accepted: TcpStream, peer: &mut String) -> Result<(u64, u64)> {
        tune(&accepted)?;
        let (mut plain, mut secure) = match &self.end {
            End::Server(server) => {
                // A first flight can be replayed, so the service hears nothing until the client's Finished.
                let secure = self.handshake(server.accept(), accepted).await?;
                *peer = describe(secure.connection());
                let plain = self.connect().await?;
                reset_on_close(&plain, true)?;
                (plain, secure)
            }
            End::Client(client) => {
                reset_on_close(&accepted, true)?;
                let socket = self.connect().await?;
                let secure = self.handshake(client.connect()?, socket).await?;
                *peer = describe(secure.connection());
                (accepted, secure)
            }
        };
        let counts = tokio::io::copy_bidirectional_with_sizes(
            &mut plain,
            &mut secure,
            BUFFER_LEN,
            BUFFER_LEN,
        )
        .await?;
        reset_on_close(&plain, false)?;
        Ok(counts)
    }

    async fn in_time<T>(&self, work: impl Future<Output = io::Result<T>>) -> Result<T> {
        let result = tokio::time::timeout(self.timeout, work).await;
        Ok(result.map_err(|_| anyhow!("timed out after {} s", self.timeout.as_secs()))??)
    }

    async fn connect(&self) -> Result<TcpStream> {
        let socket = self.in_time(TcpStream::connect(&self.to)).await;
        let socket = socket.with_context(|| format!("cannot connect to {}", self.to))?;
        tune(&socket)?;
        Ok(socket)
    }

    async fn handshake(
        &self,
        connection: Connection,
        socket: TcpStream,
    ) -> Result<AsyncStream<TcpStream>> {
        let mut stream = AsyncStream::new(connection, socket);
        self.in_time(stream.handshake()).await.context("the handshake failed")?;
        Ok(stream)
    }
}
