//! `kemkit kex serve`: the server's end, with a thread for each client.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use kemkit::kex::{Auth, Server};
use serde_json::json;

use super::connection::Connection;
use super::{Credentials, Endpoint, UNAUTHENTICATED};
use crate::output;

/// Below the usual limit of 1,024 open files.
const MAX_CLIENTS: usize = 1000;

pub fn run(endpoint: &Endpoint) -> Result<()> {
    let Credentials { auth, own, peer } = endpoint.credentials(true)?;
    let server = Arc::new(Server::new(&endpoint.options.kems, auth, own, peer)?);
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
            let server = Arc::clone(&server);
            let attend = move || {
                let mut agreed = 0;
                let outcome = attend(&server, socket, timeout, &mut agreed);
                log(client, agreed, outcome, as_json);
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
