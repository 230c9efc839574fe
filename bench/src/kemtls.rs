//! Both ends of KEMTLS in memory, against stock rustls.

use std::time::{Duration, SystemTime};

use harness::{Case, Suite};
use kemkit::any::{Algorithm, DecapsulationKey};
use kemkit_tls::cert::{Authority, Role, SignatureAlgorithm};
use kemkit_tls::{Client, ClientConfig, Connection, Identity, Server, ServerConfig, Trust};

use crate::results::{OURS, Results, microseconds, print_table};

const SCHEME: &str = "TLS";

#[derive(Clone, Copy)]
pub struct Mode {
    pub is_pre_distributed: bool,
    pub is_mutual: bool,
    pub long_term: &'static str,
    pub ephemeral: &'static str,
}

impl Mode {
    pub const fn new(
        is_pre_distributed: bool,
        is_mutual: bool,
        long_term: &'static str,
        ephemeral: &'static str,
    ) -> Self {
        Self { is_pre_distributed, is_mutual, long_term, ephemeral }
    }

    fn cells(self) -> Vec<String> {
        let kind = if self.is_pre_distributed { "PDK" } else { "Full" };
        vec![
            format!("{kind}{}", if self.is_mutual { ", mutual" } else { "" }),
            self.long_term.into(),
            self.ephemeral.into(),
        ]
    }

    pub fn has_certificates(self) -> bool {
        // Classic McEliece has identifiers, but its keys are too large for a handshake.
        self.long_term.parse::<Algorithm>().unwrap().oid().is_some()
            && !self.long_term.starts_with("mceliece")
    }

    /// As in the paper, a key that is sent has a certificate signed with ML-DSA-44, and data is sent
    /// before the peer is confirmed. A client's key that no certificate can hold is pinned.
    pub fn configs(self) -> (ClientConfig, ServerConfig) {
        let validity = || SystemTime::now()..=SystemTime::now() + Duration::from_secs(3600);
        let authority = Authority::generate(SignatureAlgorithm::MlDsa44, "CA", validity()).unwrap();
        let identity = |role: Role, is_sent: bool| {
            let mut identity =
                Identity::new(DecapsulationKey::generate(self.long_term.parse().unwrap()).unwrap());
            let public = identity.key.encapsulation_key();
            identity.chain.extend(
                is_sent.then(|| {
                    authority.issue(&public, &["localhost"], &[role], validity()).unwrap()
                }),
            );
            identity
        };
        let mut trust = Trust::default();
        trust.authorities.push(authority.certificate().clone());

        let (mut client, mut server) = (
            ClientConfig::default(),
            ServerConfig::new(identity(Role::Server, !self.is_pre_distributed)),
        );
        (client.send_early, server.send_early, server.accept_anyone) =
            (true, true, !self.is_mutual);
        client.kem = self.ephemeral.parse().unwrap();
        if self.is_pre_distributed {
            client.server_key = Some(server.identities[0].key.encapsulation_key());
        } else {
            (client.trust, client.server_name) = (trust.clone(), Some("localhost".into()));
        }
        if self.is_mutual {
            let identity = identity(Role::Client, self.has_certificates());
            trust.keys.extend(identity.chain.is_empty().then(|| identity.key.encapsulation_key()));
            (client.identity, server.clients) = (Some(identity), Some(trust));
        }
        (client, server)
    }
}

pub fn start((client, server): (ClientConfig, ServerConfig)) -> (Client, Server) {
    (Client::new(client).unwrap(), Server::new(server).unwrap())
}

const ETM: &str = "ML-KEM-EtM-768-Poly1305";
const MODES: [Mode; 8] = [
    Mode::new(true, false, "ML-KEM-768", ETM),
    Mode::new(true, false, "ML-KEM-768", "ML-KEM-768"),
    Mode::new(true, false, "mceliece348864f", ETM),
    Mode::new(true, false, "X-Wing", "X-Wing"),
    Mode::new(true, true, "ML-KEM-768", ETM),
    Mode::new(false, false, "ML-KEM-768", ETM),
    Mode::new(false, true, "ML-KEM-768", ETM),
    Mode::new(false, true, "X-Wing", "X-Wing"),
];

fn carry(from: &mut Connection, to: &mut Connection) {
    while !from.outgoing().is_empty() {
        let count = std::io::Read::read(&mut from.outgoing(), to.incoming()).unwrap();
        from.sent(count);
        to.received(count).unwrap();
    }
}

pub fn handshake((client, server): &(Client, Server)) -> (Connection, Connection) {
    let (mut client, mut server) = (client.connect().unwrap(), server.accept());
    while !(client.is_peer_confirmed() && server.is_peer_confirmed()) {
        carry(&mut client, &mut server);
        carry(&mut server, &mut client);
    }
    (client, server)
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut suite = Suite { cases: &mut cases, scheme: SCHEME, implementation: OURS };
    for mode in MODES {
        let (name, configs) = (mode.cells().concat(), mode.configs());
        let ends = start(configs.clone());
        // Ends that have met remember each other's signatures and keys, so each of these is new.
        suite.custom(&format!("{name} first"), "both ends", move || {
            harness::time(&[(); 8].map(|()| start(configs.clone())), handshake)
        });
        suite.each(&format!("{name} again"), "both ends", 0..8, move |_| handshake(&ends));
    }
    let (mut sender, mut receiver) = handshake(&start(MODES[0].configs()));
    let (data, mut received) = (vec![7; 16 << 10], vec![0; 16 << 10]);
    suite.each("16 KiB", "both ends", 0..32, move |_| {
        sender.write(&data).unwrap();
        carry(&mut sender, &mut receiver);
        assert_eq!(receiver.read(&mut received), Ok(Some(data.len())));
    });
    cases
}

pub fn report(results: &Results) {
    let rows = MODES.map(|mode| {
        let figures = ["first", "again"].map(|meeting| {
            let operation = format!("{} {meeting}", mode.cells().concat());
            let comparison = results.compare(SCHEME, &operation, &["handshake"]);
            [microseconds(comparison.ours), format!("**{:.2}×**", comparison.ratio())]
        });
        [&mode.cells(), figures.as_flattened()].concat()
    });
    println!("rustls takes {} µs.\n", microseconds(results.of(SCHEME, "handshake", "rustls")));
    print_table(
        "Handshake | Long-term | Ephemeral | First meeting, µs | Ratio | Returning, µs | Ratio",
        rows,
    );
    let bulk = results.compare(SCHEME, "16 KiB", &["16 KiB"]);
    let [ours, theirs] = [bulk.ours, bulk.theirs].map(|time| format!("{:.2}", 16384.0 / time));
    print_table(
        "Bulk, both ends | kemkit GB/s | rustls GB/s | Ratio",
        [vec!["AES-128-GCM".into(), ours, theirs, format!("**{:.2}×**", bulk.ratio())]],
    );
}
