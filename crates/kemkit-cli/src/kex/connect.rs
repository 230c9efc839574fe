//! `kemkit kex connect`: the client's end.

use std::io;
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit::kex::Client;

use super::connection::Connection;
use super::options::{Credentials, Endpoint, Rounds};
use super::report::{self, Round, Row};

const DEFAULT_ROUNDS: u32 = 100;
/// Without `--rounds`, each KEM gets about this long.
const PATIENCE: Duration = Duration::from_secs(5);

pub fn run(endpoint: &Endpoint, rounds: &Rounds) -> Result<()> {
    let (options, address) = (&endpoint.options, &endpoint.address);
    let Credentials { auth, own, peer } = endpoint.credentials(false)?;
    let static_kem = own
        .as_ref()
        .map(DecapsulationKey::algorithm)
        .or(peer.as_ref().map(EncapsulationKey::algorithm));
    let mut contenders = Vec::new();
    for &kem in &options.kems {
        contenders.push((
            Client::new(kem, auth, own.clone(), peer.clone())?,
            Row::new(kem, static_kem, auth),
        ));
    }

    let mut connection =
        connect(endpoint).with_context(|| format!("cannot connect to {address}"))?;
    let rounds = rounds.iter(DEFAULT_ROUNDS, PATIENCE * options.kems.len() as u32);
    if let Err(error) = converse(&mut connection, &mut contenders, rounds) {
        connection.abort(&error);
        return Err(error.context(format!("the exchange with {address} failed")));
    }
    let rows = Vec::from_iter(contenders.into_iter().map(|(_, row)| row));
    let rounds = report::rounds(&rows);
    report::print(
        rows,
        &format!("Key exchange with {address}: {rounds} rounds a row"),
        options.json,
    )
}

fn connect(endpoint: &Endpoint) -> io::Result<Connection> {
    let mut socket = Err(io::Error::other("the name has no address"));
    for address in endpoint.address.to_socket_addrs()? {
        socket = socket.or_else(|_| TcpStream::connect_timeout(&address, endpoint.timeout()));
    }
    Connection::new(socket?.into(), endpoint.timeout())
}

fn converse(
    connection: &mut Connection,
    contenders: &mut [(Client, Row)],
    rounds: impl Iterator<Item = u32>,
) -> Result<()> {
    for _ in rounds {
        for (client, row) in &mut *contenders {
            row.record(exchange(connection, client)?);
        }
    }
    // A server that refuses the last confirmation sends an alert, where a reply would come next.
    connection.finish_sending().context("cannot close the connection")?;
    let (idle, _) = contenders[0].0.start()?;
    let last = connection.receive("end of the connection", |received| idle.missing(received))?;
    ensure!(last.is_none(), "the server sent a reply that nobody asked for");
    Ok(())
}

fn exchange(connection: &mut Connection, client: &Client) -> Result<Round> {
    let start = Instant::now();
    let (client, hello) = client.start()?;
    connection.send(&hello)?;
    let reply = connection.expect("reply", |received| client.missing(received))?;
    let (_, confirmation) = client.finish(&reply)?;
    let time = start.elapsed();

    connection.send(&confirmation)?;
    Ok(Round { time, client_bytes: hello.len() + confirmation.len(), server_bytes: reply.len() })
}
