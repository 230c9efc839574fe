//! `kemkit kex serve`: the server's end, with a thread for each client.

use std::net::{Shutdown, SocketAddr, TcpStream};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use kemkit::any::Algorithm;
use kemkit::kex::{self, Auth, Server};
use serde_json::json;

use super::connection::Connection;
use super::options::{Credentials, Endpoint};
use super::report::UNAUTHENTICATED;
use crate::server::{self, Admission, Limits, Log, Ticket};

/// How many clients may have agreed a first key. Those that have not are counted apart.
const MAX_CLIENTS: u32 = 1000;

/// The handle by which the listener ends a handshake.
struct Evictor {
    socket: Weak<TcpStream>,
    /// The client's thread holds the sender until it has closed the socket.
    is_closed: Receiver<()>,
}

impl Evictor {
    /// Waits for the socket to close, so that a flood cannot use up the descriptors or the threads.
    fn evict(self) {
        let _ = self.socket.upgrade().map(|socket| socket.shutdown(Shutdown::Both));
        let _ = self.is_closed.recv();
    }
}

/// What the clients' threads share.
struct Service {
    server: Server,
    kems: Vec<Algorithm>,
    timeout: Duration,
    log: Log,
    as_json: bool,
}

pub fn run(endpoint: &Endpoint) -> Result<()> {
    let Credentials { auth, own, peer } = endpoint.credentials(true)?;
    let (kems, as_json) = (endpoint.options.kems.clone(), endpoint.options.json);
    let server = Server::new(&kems, auth, own, peer)?;
    let admission = Admission::new(Limits::within_open_files(MAX_CLIENTS, 1));
    let listener = server::bind(&endpoint.address)?;
    let notes = Log::to_stderr()?;
    let log = if as_json { Log::to_stdout()? } else { notes.clone() };
    notes.line(format_args!("listening on {} in auth mode {auth}", listener.local_addr()?));
    if auth == Auth::None {
        notes.line(UNAUTHENTICATED);
    }

    let service = Arc::new(Service { server, kems, timeout: endpoint.timeout(), log, as_json });
    loop {
        let (socket, client) = match listener.accept() {
            Ok((socket, client)) => (Arc::new(socket), client),
            Err(error) => {
                // Most likely no file descriptor is free, and one soon will be.
                notes.line(format_args!("cannot accept a connection: {error}"));
                thread::sleep(Duration::from_millis(100));
                continue;
            }
        };
        let (closed, is_closed) = channel();
        let evictor = Evictor { socket: Arc::downgrade(&socket), is_closed };
        let (ticket, evicted) = admission.admit(client.ip(), Instant::now(), evictor);
        if let Some(evictor) = evicted {
            evictor.evict();
        }
        let shared = Arc::clone(&service);
        let attend = move || {
            shared.attend(socket, client, ticket);
            drop(closed);
        };
        if let Err(error) =
            thread::Builder::new().spawn(attend).context("refused: cannot start a thread")
        {
            service.report(client, 0, Err(error));
        }
    }
}

impl Service {
    fn attend(&self, socket: Arc<TcpStream>, client: SocketAddr, mut ticket: Ticket<Evictor>) {
        let mut agreed = 0;
        let outcome = self.converse(socket, &mut ticket, &mut agreed);
        let outcome = if ticket.is_evicted() { Err(ticket.eviction()) } else { outcome };
        // Whoever reads the line can count on the place being free.
        drop(ticket);
        self.report(client, agreed, outcome.map_err(|error| name_all(&self.kems, error)));
    }

    fn converse(
        &self,
        socket: Arc<TcpStream>,
        ticket: &mut Ticket<Evictor>,
        agreed: &mut u64,
    ) -> Result<()> {
        let (server, mut connection) = (&self.server, Connection::new(socket, self.timeout)?);
        let mut answer_all = || {
            while let Some(hello) =
                connection.receive("hello", |received| server.missing(received))?
            {
                let (state, reply) = server.respond(&hello)?;
                connection.send(&reply)?;
                let confirmation =
                    connection.expect("confirmation", |received| state.missing(received))?;
                state.finish(&confirmation)?;
                *agreed += 1;
                if *agreed == 1 {
                    ticket.establish()?;
                }
            }
            Ok(())
        };
        answer_all().inspect_err(|error| connection.abort(error))
    }

    fn report(&self, client: SocketAddr, agreed: u64, outcome: Result<()>) {
        let error = outcome.err().map(|error| format!("{error:#}"));
        if self.as_json {
            return self
                .log
                .line(json!({"peer": client.to_string(), "rounds": agreed, "error": error}));
        }
        let failure = error.map(|error| format!("; error: {error}")).unwrap_or_default();
        self.log.line(format_args!("{client}: keys agreed: {agreed}{failure}"));
    }
}

/// The library's error has room for only one of the KEMs that a server accepts.
fn name_all(kems: &[Algorithm], error: anyhow::Error) -> anyhow::Error {
    let Some(kex::Error::KemMismatch { theirs, .. }) = error.downcast_ref() else { return error };
    let ours = Vec::from_iter(kems.iter().map(|kem| kem.name())).join(" or ");
    let theirs = theirs.map_or("one that is unknown here", Algorithm::name);
    anyhow!("different KEMs: this end uses {ours}, the peer {theirs}")
}
