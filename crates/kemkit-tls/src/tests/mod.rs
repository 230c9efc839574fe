//! Two ends in memory. These tests are inside the crate so that they can change messages under
//! the encryption, as a peer can.

mod certificates;
mod data;
mod fixtures;
mod handshakes;
mod messages;
mod records;
mod residue;
mod returning;
mod revocation;
mod roles;
mod rules;
mod streams;
mod suites;
mod tampering;
mod vectors;

use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use kemkit::any::{Algorithm, DecapsulationKey};
use kemkit_testing::Stream;

use crate::cert::{Authority, Role, SignatureAlgorithm};
use crate::{
    Client, ClientConfig, Connection, Error, HandshakeKind, Identity, Server, ServerConfig, Trust,
};

type Change = Box<dyn FnMut(usize, &[u8]) -> Vec<u8> + Send + Sync>;

/// Sees each handshake message that an end sends, and may replace it.
#[derive(Default)]
pub struct Tap {
    seen: Vec<Vec<u8>>,
    change: Option<Change>,
}

impl Tap {
    pub fn pass(&mut self, message: &[u8]) -> Vec<u8> {
        self.seen.push(message.to_vec());
        self.change.as_mut().map_or(message.to_vec(), |change| change(self.seen.len() - 1, message))
    }
}

const KEM: &str = "ML-KEM-512";
const NAME: &str = "server.example";
const BOTH: &[Role] = &[Role::Server, Role::Client];
const DAY: Duration = Duration::from_secs(86_400);

static AUTHORITY: LazyLock<Authority> = LazyLock::new(|| {
    Authority::generate(SignatureAlgorithm::MlDsa44, "Test CA", days(0..100)).unwrap()
});

fn day(number: u32) -> SystemTime {
    SystemTime::UNIX_EPOCH + DAY * (20_000 + number)
}

fn days(range: Range<u32>) -> RangeInclusive<SystemTime> {
    day(range.start)..=day(range.end)
}

fn algorithm(name: &str) -> Algorithm {
    name.parse().unwrap()
}

fn key(kem: &str, owner: &str) -> DecapsulationKey {
    DecapsulationKey::generate_with_rng(algorithm(kem), &mut Stream::new(owner).rng()).unwrap()
}

fn pins(owners: &[&str]) -> Trust {
    Trust {
        keys: owners.iter().map(|owner| key(KEM, owner).encapsulation_key()).collect(),
        ..Trust::default()
    }
}

/// The owner "client" gets the client's role, and any other the server's.
fn certified(owner: &str, name: &str) -> Identity {
    let role = if owner == "client" { Role::Client } else { Role::Server };
    let key = key(KEM, owner);
    Identity {
        chain: vec![
            AUTHORITY.issue(&key.encapsulation_key(), &[name], &[role], days(10..20)).unwrap(),
        ],
        key,
    }
}

#[derive(Clone)]
struct Setup {
    client: ClientConfig,
    server: ServerConfig,
    now: Option<SystemTime>,
}

/// Every kind of handshake, without and with client authentication.
fn modes() -> impl Iterator<Item = (HandshakeKind, bool)> {
    let kinds = [HandshakeKind::Full, HandshakeKind::PreDistributed, HandshakeKind::FallBack];
    kinds.into_iter().flat_map(|kind| [(kind, false), (kind, true)])
}

impl Setup {
    /// With pinned keys.
    fn new((kind, is_mutual): (HandshakeKind, bool)) -> Self {
        let held = match kind {
            HandshakeKind::Full => None,
            HandshakeKind::PreDistributed => Some("server"),
            HandshakeKind::FallBack => Some("retired"),
        };
        let client = ClientConfig {
            server_key: held.map(|owner| key(KEM, owner).encapsulation_key()),
            trust: pins(&["server"]),
            identity: is_mutual.then(|| Identity::new(key(KEM, "client"))),
            kem: algorithm(KEM),
            ..ClientConfig::default()
        };
        let server = ServerConfig {
            clients: is_mutual.then(|| pins(&["client"])),
            accept_anyone: !is_mutual,
            ..ServerConfig::new(Identity::new(key(KEM, "server")))
        };
        Self { client, server, now: Some(day(15)) }
    }

    fn with_certificates(mut self) -> Self {
        let trust =
            Trust { authorities: vec![AUTHORITY.certificate().clone()], ..Trust::default() };
        self.server.identities = vec![certified("server", NAME)];
        self.server.clients = self.server.clients.map(|_| trust.clone());
        self.client.identity = self.client.identity.map(|_| certified("client", "client.example"));
        (self.client.trust, self.client.server_name) = (trust, Some(NAME.into()));
        self
    }

    fn sending_early(mut self) -> Self {
        (self.client.send_early, self.server.send_early) = (true, true);
        self
    }

    fn ends(&self) -> (Client, Server) {
        let Self { mut client, mut server, now } = self.clone();
        for trust in server.clients.iter_mut().chain([&mut client.trust]) {
            trust.time = now;
        }
        (Client::new(client).unwrap(), Server::new(server).unwrap())
    }

    fn start(&self) -> Pair {
        Pair::new(&self.ends())
    }

    fn run(&self) -> Pair {
        let mut pair = self.start();
        pair.settle();
        pair
    }
}

/// The client and the server.
struct Pair([Connection; 2]);

fn seeded(label: &str) -> impl FnMut(&mut [u8]) + Send + use<> {
    let mut stream = Stream::new(label);
    move |bytes| stream.fill(bytes)
}

/// Gives `to` as much of `bytes` as it takes, in pieces of at most `piece`.
fn feed(to: &mut Connection, mut bytes: &[u8], piece: usize) -> usize {
    let total = bytes.len();
    loop {
        let room = to.incoming();
        let count = room.len().min(bytes.len()).min(piece);
        if count == 0 {
            return total - bytes.len();
        }
        room[..count].copy_from_slice(bytes.split_off(..count).unwrap());
        // The connection keeps its error, and the tests look at it there.
        let _ = to.received(count);
    }
}

fn records(mut bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut records = Vec::new();
    while let [_, _, _, high, low, ..] = *bytes {
        records.push(
            bytes.split_off(..5 + usize::from(u16::from_be_bytes([high, low]))).unwrap().to_vec(),
        );
    }
    records
}

impl Pair {
    fn new((client, server): &(Client, Server)) -> Self {
        Self([
            client.connect_with_rng(seeded("client coins")).unwrap(),
            server.accept_with_rng(seeded("server coins")),
        ])
    }

    fn take(&mut self, from: usize) -> Vec<u8> {
        let flight = self.0[from].outgoing().to_vec();
        self.0[from].sent(flight.len());
        flight
    }

    /// Lets the ends take turns until both are silent, with `network` between them. Returns the
    /// flights as they were sent.
    fn settle_through(
        &mut self,
        mut network: impl FnMut(usize, Vec<u8>) -> Vec<Vec<u8>>,
    ) -> Vec<Vec<u8>> {
        let mut flights = Vec::new();
        for from in [0, 1].into_iter().cycle() {
            if self.0.iter().all(|end| end.outgoing().is_empty()) {
                break;
            }
            flights.push(self.take(from));
            for piece in network(flights.len() - 1, flights[flights.len() - 1].clone()) {
                feed(&mut self.0[1 - from], &piece, usize::MAX);
            }
        }
        flights
    }

    fn settle(&mut self) -> Vec<Vec<u8>> {
        self.settle_through(|_, flight| vec![flight])
    }

    fn errors(&self) -> [Option<Error>; 2] {
        self.0.each_ref().map(|end| end.check().err())
    }

    fn send(&mut self, from: usize, data: &[u8]) -> Result<Vec<u8>, Error> {
        assert_eq!(self.0[from].write(data)?, data.len());
        let (flight, mut received) = (self.take(from), vec![0; data.len()]);
        feed(&mut self.0[1 - from], &flight, usize::MAX);
        let count = self.0[1 - from].read(&mut received)?;
        received.truncate(count.unwrap_or(0));
        Ok(received)
    }

    fn exported(&self) -> [Result<[u8; 32], Error>; 2] {
        self.0.each_ref().map(|end| {
            let mut secret = [0; 32];
            end.export(b"label", b"context", &mut secret).map(|()| secret)
        })
    }

    #[track_caller]
    fn assert_connected(&mut self) {
        let [client, server] = self.exported().map(Result::unwrap);
        assert_eq!(client, server);
        assert_eq!(
            [self.send(0, b"ping").unwrap(), self.send(1, b"pong").unwrap()],
            [b"ping", b"pong"]
        );
    }
}
