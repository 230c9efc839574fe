//! Both ends on one machine.
//!
//! One thread plays both, over a real TCP connection. The ends take turns anyway, and waking a
//! second thread would take longer than the cryptography.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use kemkit::any::{Algorithm, DecapsulationKey};
use kemkit::kex::{Auth, Client, Server};

use super::options::{MODES, Options, Rounds};
use super::report::{self, Round, Row};

const DEFAULT_ROUNDS: u32 = 5000;
/// Without `--rounds`, each KEM gets about this long in each mode.
const PATIENCE: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(10);

pub fn run(options: &Options, rounds: &Rounds, backend: &str) -> Result<()> {
    options.auth.map_or(Ok(()), |auth| options.ensure_static_kem_is_used(auth))?;
    let sockets = connected_pair().context("cannot connect over loopback")?;
    let mut rows = Vec::new();
    for auth in options.auth.map_or(MODES.to_vec(), |auth| vec![auth]) {
        let mut contenders = Vec::new();
        for &kem in &options.kems {
            let static_kem =
                options.static_kem.unwrap_or(crate::algorithms::long_term_companion(kem));
            let row = Row::new(kem, (auth != Auth::None).then_some(static_kem), auth);
            contenders.push((ends(kem, static_kem, auth)?, row));
        }
        // The KEMs take turns, so that a busy moment slows them alike.
        for _ in rounds.iter(DEFAULT_ROUNDS, PATIENCE * options.kems.len() as u32) {
            for ((client, server), row) in &mut contenders {
                row.record(exchange(client, server, &sockets)?);
            }
        }
        rows.extend(contenders.into_iter().map(|(_, row)| row));
    }
    let rounds = report::rounds(&rows);
    let title =
        format!("Key exchange over loopback TCP: {rounds} rounds a row, on the {backend} back end");
    report::print(rows, &title, options.json)
}

fn ends(kem: Algorithm, static_kem: Algorithm, auth: Auth) -> Result<(Client, Server)> {
    let key_if = |needed: bool| needed.then(|| DecapsulationKey::generate(static_kem)).transpose();
    let (client_key, server_key) = (key_if(auth.covers_client())?, key_if(auth.covers_server())?);
    let [client_public, server_public] =
        [&client_key, &server_key].map(|key| key.as_ref().map(DecapsulationKey::encapsulation_key));
    Ok((
        Client::new(kem, auth, client_key, server_public)?,
        Server::new(&[kem], auth, server_key, client_public)?,
    ))
}

fn connected_pair() -> io::Result<[TcpStream; 2]> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let client = TcpStream::connect(listener.local_addr()?)?;
    let pair = [client, listener.accept()?.0];
    for socket in &pair {
        socket.set_nodelay(true)?;
        socket.set_nonblocking(true)?;
    }
    Ok(pair)
}

fn exchange(client: &Client, server: &Server, [near, far]: &[TcpStream; 2]) -> Result<Round> {
    let start = Instant::now();
    let (client, hello) = client.start()?;
    let (server, reply) = server.respond(&carry(&hello, near, far)?)?;
    let (client_key, confirmation) = client.finish(&carry(&reply, far, near)?)?;
    let time = start.elapsed();

    let server_key = server.finish(&carry(&confirmation, near, far)?)?;
    ensure!(client_key == server_key, "the two ends derived different keys");
    Ok(Round { time, client_bytes: hello.len() + confirmation.len(), server_bytes: reply.len() })
}

/// Writes and reads in turn, so that a message may be larger than the sockets' buffers.
fn carry(message: &[u8], mut from: &TcpStream, mut to: &TcpStream) -> Result<Vec<u8>> {
    let progress = |result: io::Result<usize>| match result {
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
            Ok(0)
        }
        result => result.context("the loopback connection failed"),
    };
    let (mut arrived, mut sent, mut received) = (vec![0; message.len()], 0, 0);
    let start = Instant::now();
    while received < message.len() {
        if sent < message.len() {
            sent += progress(from.write(&message[sent..]))?;
        }
        received += progress(to.read(&mut arrived[received..]))?;
        ensure!(start.elapsed() < TIMEOUT, "the loopback connection stalled");
    }
    Ok(arrived)
}
