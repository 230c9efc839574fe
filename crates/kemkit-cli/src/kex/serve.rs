//! `kemkit kex serve`: the server's end, with a thread for each client.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use kemkit::any::Algorithm;
use kemkit::kex::{self, Auth, Server};
use serde_json::json;

use super::connection::Connection;
use super::{Credentials, Endpoint, UNAUTHENTICATED};
use crate::output;

const MAX_CLIENTS: usize = 1000;
/// The usual limit on open files, which some systems set lower.
const OPEN_FILES: u64 = 1024;

pub fn run(endpoint: &Endpoint) -> Result<()> {
    let Credentials { auth, own, peer } = endpoint.credentials(true)?;
    let server = Arc::new(Server::new(&endpoint.options.kems, auth, own, peer)?);
    let _ = rlimit::increase_nofile_limit(OPEN_FILES);
    let listener = TcpListener::bind(&endpoint.address)
        .with_context(|| format!("cannot listen on {}", endpoint.address))?;
    output::note(format_args!("listening on {} in auth mode {auth}", listener.local_addr()?));
    if auth == Auth::None {
        output::note(UNAUTHENTICATED);
    }

    let (timeout, as_json) = (endpoint.timeout(), endpoint.options.json);
    loop {
        let (socket, client) = match listener.accept() {
            Ok(accepted) => accepted,
            Err(error) => {
                // Most likely no file descriptor is free, and one soon will be.
                output::note(format_args!("cannot accept a connection: {error}"));
                thread::sleep(Duration::from_millis(100));
                continue;
            }
        };
        // Each client's thread holds one reference.
        let started = if Arc::strong_count(&server) > MAX_CLIENTS {
            Err(anyhow!("refused: {MAX_CLIENTS} clients are connected already"))
        } else {
            let (server, kems) = (Arc::clone(&server), endpoint.options.kems.clone());
            let attend = move || {
                let mut agreed = 0;
                let outcome = attend(&server, socket, timeout, &mut agreed);
                log(client, agreed, outcome.map_err(|error| name_all(&kems, error)), as_json);
            };
            thread::Builder::new().spawn(attend).context("refused: cannot start a thread")
        };
        if let Err(error) = started {
            log(client, 0, Err(error), as_json);
        }
    }
}

fn attend(server: &Server, socket: TcpStream, timeout: Duration, agreed: &mut u64) -> Result<()> {
    let mut connection = Connection::new(socket, timeout)?;
    let mut converse = || {
        while let Some(hello) = connection.receive("hello", |received| server.missing(received))? {
            let (state, reply) = server.respond(&hello)?;
            connection.send(&reply)?;
            let confirmation =
                connection.expect("confirmation", |received| state.missing(received))?;
            state.finish(&confirmation)?;
            *agreed += 1;
        }
        Ok(())
    };
    converse().inspect_err(|error| connection.abort(error))
}

/// The library's error has room for only one of the KEMs that a server accepts.
fn name_all(kems: &[Algorithm], error: anyhow::Error) -> anyhow::Error {
    let Some(kex::Error::KemMismatch { theirs, .. }) = error.downcast_ref() else { return error };
    let ours = Vec::from_iter(kems.iter().map(|kem| kem.name())).join(" or ");
    let theirs = theirs.map_or("one that is unknown here", Algorithm::name);
    anyhow!("different KEMs: this end uses {ours}, the peer {theirs}")
}

fn log(client: SocketAddr, agreed: u64, outcome: Result<()>, as_json: bool) {
    let error = outcome.err().map(|error| format!("{error:#}"));
    if as_json {
        // The server outlives whoever reads its log.
        let _ = output::line(json!({"peer": client.to_string(), "rounds": agreed, "error": error}));
        return;
    }
    let failure = error.map(|error| format!("; error: {error}")).unwrap_or_default();
    output::note(format_args!("{client}: keys agreed: {agreed}{failure}"));
}
