//! Accepting connections on one socket, and closing it without losing any.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::net::listener::{Caller, Listener};
use super::net::stream::Stream;
use super::report::log::{Level, Log};
use crate::server::{Admission, BACKLOG, Ticket};

/// How long a closing socket waits for the TCP handshakes that are under way.
const LAST_CALL: Duration = Duration::from_millis(100);

/// Sending `true` ends a handshake. The channel closes once its socket is closed.
pub type Evictor = watch::Sender<bool>;

/// A socket that has been accepted, and its place among the server's clients.
pub struct Accepted {
    pub stream: Stream,
    pub from: Caller,
    pub arrival: Instant,
    pub ticket: Ticket<Evictor>,
    pub is_evicted: watch::Receiver<bool>,
}

/// Whatever a socket's connections are for.
pub trait Host: Send + Sync + 'static {
    fn admission(&self) -> &Arc<Admission<Evictor>>;
    fn log(&self) -> &Log;
    /// Starts a task for the connection.
    fn attend(self: Arc<Self>, accepted: Accepted);
}

/// A socket on which connections are being accepted. Dropping it leaves the queue to whoever else
/// has the socket.
pub struct Entrance {
    pub listener: Arc<Listener>,
    host: Arc<dyn Host>,
    task: JoinSet<()>,
}

impl Entrance {
    pub fn open(listener: Arc<Listener>, host: Arc<dyn Host>) -> Self {
        let mut task = JoinSet::new();
        task.spawn(accept_all(Arc::clone(&listener), Arc::clone(&host)));
        Self { listener, host, task }
    }

    /// Stops accepting. The system would reset the connections in the queue of a socket that nobody
    /// else has, so those are accepted first.
    pub async fn close(mut self) {
        if self.listener.is_shared() {
            return self.task.shutdown().await;
        }
        self.listener.admit_no_more();
        sleep(LAST_CALL).await;
        self.task.shutdown().await;
        // Where the system cannot keep further connections out, a flood could go on for ever.
        for _ in 0..2 * BACKLOG {
            match self.listener.accept_waiting() {
                Ok((stream, from)) => admit(&self.host, stream, from).await,
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
                Err(_) => break,
            }
        }
    }
}

async fn accept_all(listener: Arc<Listener>, host: Arc<dyn Host>) {
    loop {
        match listener.accept().await {
            Ok((stream, from)) => admit(&host, stream, from).await,
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
            Err(error) => {
                let message = format!("error: cannot accept a connection: {error}");
                host.log().event(Level::Error, "accept_failed", message, Value::default);
                // Most likely no file descriptor is free, and one soon will be.
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn admit(host: &Arc<dyn Host>, stream: Stream, from: Caller) {
    let ((evictor, is_evicted), arrival) = (watch::channel(false), Instant::now());
    let (ticket, evicted) = host.admission().admit(from.ip(), arrival, evictor);
    Arc::clone(host).attend(Accepted { stream, from, arrival, ticket, is_evicted });
    if let Some(evictor) = evicted {
        // Waiting for its socket to close keeps a flood from using up the descriptors.
        evictor.send_replace(true);
        evictor.closed().await;
    }
}
