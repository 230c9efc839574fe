//! Tables 1 to 4 of Schwabe, Stebila and Wiggers, "More efficient post-quantum KEMTLS with
//! pre-distributed public keys".

use std::io::Read;
use std::time::Duration;

use bench::kemtls::{Mode, start};
use bench::results::OURS;
use harness::{Suite, time};
use kemkit::any::Algorithm;
use kemkit_tls::Connection;
use report::{Basis, Row, Table, Unit};

use crate::cached_tls::{self, CLASSICAL, POST_QUANTUM, Primitives};
use crate::link::{End, Ends, Link, handshake, round_trips};
use crate::source::{BYTES, COUNT, Experiment, MICROSECONDS, MILLISECONDS, Progress, Source};

pub const SOURCE: Source = Source {
    id: "kemtls",
    title: "More efficient post-quantum KEMTLS with pre-distributed public keys",
    authors: "Schwabe, Stebila and Wiggers",
    platform: "It timed a fork of rustls with liboqs's AVX2 code. Its Kyber-512 and Dilithium II stand beside \
        our ML-KEM-512 and ML-DSA-44, which have the same sizes.",
    experiments: &[
        Experiment::new("kemtls-2", "Tables 1 and 2: sizes", sizes),
        Experiment::new("kemtls-3", "Table 3: server-only times", |progress| {
            times(progress, false)
        }),
        Experiment::new("kemtls-4", "Table 4: mutual times", |progress| times(progress, true)),
    ],
};

const LINKS: [(&str, Link); 2] = [
    ("30.9 ms", Link { round_trip: Duration::from_micros(30_900), bits_per_second: 1e9 }),
    ("195.5 ms", Link { round_trip: Duration::from_micros(195_500), bits_per_second: 1e7 }),
];
const EVENTS: [&str; 3] = ["Request sent", "Response received", "Server confirmed"];
const RUNS: usize = 3;

#[derive(Clone, Copy)]
enum Protocol {
    /// KEMTLS, with one KEM in both roles.
    Full(&'static str),
    /// KEMTLS-PDK, with a long-term KEM and an ephemeral one.
    Pdk(&'static str, &'static str),
    CachedTls(&'static Primitives),
}

/// The paper's numbers, for a server-only or a mutual handshake.
#[derive(Clone, Copy)]
struct Published {
    round_trips: f64,
    bytes: f64,
    /// The [`EVENTS`] on each of the [`LINKS`].
    milliseconds: [[f64; 3]; 2],
}

const fn published(round_trips: u8, bytes: u16, milliseconds: [[f64; 3]; 2]) -> Published {
    Published { round_trips: round_trips as f64, bytes: bytes as f64, milliseconds }
}

const ML_KEM: &str = "ML-KEM-512";
const NTRU: &str = "NTRU-HPS-2048-509";

/// The rows whose difference is the paper's claim.
const FULL: usize = 0;
const CACHED: usize = 2;
const PDK: usize = 3;

#[rustfmt::skip]
const INSTANCES: [(&str, Protocol, Option<[Published; 2]>); 9] = [
    ("KEMTLS, ML-KEM", Protocol::Full(ML_KEM), Some([
        published(3, 5556, [[63.1, 94.5, 94.4], [398.3, 595.2, 595.2]]),
        published(4, 9554, [[95.0, 126.2, 94.9], [597.7, 793.8, 597.5]]),
    ])),
    ("Cached TLS, X25519 and RSA", Protocol::CachedTls(&CLASSICAL), Some([
        published(3, 320, [[66.0, 97.1, 65.9], [396.1, 592.1, 396.0]]),
        published(3, 1104, [[68.8, 100.3, 66.1], [399.1, 596.4, 396.4]]),
    ])),
    ("Cached TLS, ML-KEM and ML-DSA", Protocol::CachedTls(&POST_QUANTUM), Some([
        published(3, 3988, [[63.6, 94.8, 63.6], [396.7, 592.7, 396.7]]),
        published(3, 10_140, [[64.2, 95.8, 63.7], [400.8, 623.6, 400.3]]),
    ])),
    ("PDK, ML-KEM", Protocol::Pdk(ML_KEM, ML_KEM), Some([
        published(3, 2336, [[62.8, 93.9, 62.7], [394.7, 590.7, 394.6]]),
        published(3, 6324, [[63.3, 94.4, 63.2], [399.5, 595.5, 399.5]]),
    ])),
    ("PDK, NTRU", Protocol::Pdk(NTRU, NTRU), Some([
        published(3, 2097, [[62.8, 93.9, 62.7], [394.7, 590.7, 394.6]]),
        published(3, 4185, [[63.3, 94.5, 63.3], [396.7, 592.7, 396.7]]),
    ])),
    ("PDK, LightSaber", Protocol::Pdk("LightSaber", "LightSaber"), Some([
        published(3, 2144, [[62.8, 94.0, 62.8], [394.6, 590.6, 394.6]]),
        published(3, 5972, [[63.3, 94.5, 63.3], [398.8, 594.8, 398.7]]),
    ])),
    ("PDK, McEliece and ML-KEM", Protocol::Pdk("mceliece348864", ML_KEM), None),
    ("PDK, ML-KEM and ML-KEM-EtM", Protocol::Pdk(ML_KEM, "ML-KEM-EtM-512-Poly1305"), None),
    ("PDK, X-Wing", Protocol::Pdk("X-Wing", "X-Wing"), None),
];

const PINNED: &str = "NTRU and Saber have no identifier for certificates, so their clients' keys are pinned, and our \
    mutual rows lack the authority's signature: 690 bytes of Falcon, or 2,420 of Dilithium.";
const CACHE: &str = "Cached TLS is rustls on aws-lc-rs, with the paper's method: the server sends its certificate's \
    hash, and the client validates its own copy. Our hello lacks the extension that announces the cache.";

/// One of the [`INSTANCES`], server-only or mutual, with its keys made.
struct Handshake {
    name: &'static str,
    is_pdk: bool,
    paper: Option<Published>,
    /// The bytes of public keys, ciphertexts and signatures that it sends.
    objects: usize,
    ends: Box<dyn Fn() -> Ends>,
}

fn kemtls(mode: Mode) -> (usize, Box<dyn Fn() -> Ends>) {
    let [long_term, ephemeral] =
        [mode.long_term, mode.ephemeral].map(|it| it.parse::<Algorithm>().unwrap());
    let signature = if mode.has_certificates() { POST_QUANTUM.lengths[2] } else { 0 };
    let sent_keys = usize::from(!mode.is_pre_distributed) + usize::from(mode.is_mutual);
    let objects = ephemeral.encapsulation_key_len()
        + ephemeral.ciphertext_len()
        + sent_keys * (long_term.encapsulation_key_len() + signature)
        + (1 + usize::from(mode.is_mutual)) * long_term.ciphertext_len();
    let configs = mode.configs();
    let ends = move || -> Ends {
        let (client, server) = start(configs.clone());
        [
            Box::new(move || Box::new(client.connect().unwrap())),
            Box::new(move || Box::new(server.accept())),
        ]
    };
    (objects, Box::new(ends))
}

/// The rows that the paper lacks are server-only, and come last.
fn handshakes(is_mutual: bool) -> Vec<Handshake> {
    let instances = INSTANCES.into_iter().filter(|(.., paper)| paper.is_some() || !is_mutual);
    let handshakes = instances.map(|(name, protocol, paper)| {
        let (objects, ends) = match protocol {
            Protocol::Full(kem) => kemtls(Mode::new(false, is_mutual, kem, kem)),
            Protocol::Pdk(long_term, ephemeral) => {
                kemtls(Mode::new(true, is_mutual, long_term, ephemeral))
            }
            Protocol::CachedTls(primitives) => {
                let [shares, key, signature] = primitives.lengths;
                let objects = shares + signature + usize::from(is_mutual) * (key + 2 * signature);
                (objects, Box::new(cached_tls::prepare(primitives, is_mutual)) as _)
            }
        };
        let paper = paper.map(|both| both[usize::from(is_mutual)]);
        Handshake { name, is_pdk: matches!(protocol, Protocol::Pdk(..)), paper, objects, ends }
    });
    handshakes.collect()
}

impl End for Connection {
    fn flight(&mut self) -> Vec<u8> {
        let flight = self.outgoing().to_vec();
        self.sent(flight.len());
        flight
    }

    fn receive(&mut self, mut flight: &[u8]) {
        while !flight.is_empty() {
            let count = flight.read(self.incoming()).unwrap();
            self.received(count).unwrap();
        }
    }

    fn is_peer_confirmed(&self) -> bool {
        Connection::is_peer_confirmed(self)
    }

    fn try_send(&mut self) -> bool {
        self.may_send() && self.write(&[0]).unwrap() == 1
    }

    fn try_read(&mut self) -> bool {
        self.read(&mut [0]).unwrap() == Some(1)
    }
}

fn sizes(progress: &Progress) -> Table {
    const CLAIMS: [(&str, usize); 2] =
        [("PDK against KEMTLS", FULL), ("PDK against cached TLS", CACHED)];
    let mut rows = Vec::new();
    for (is_mutual, suffix) in [(false, ""), (true, ", mutual")] {
        let (mut cases, mut found) = (Vec::new(), Vec::new());
        for Handshake { name, paper, objects, ends, .. } in handshakes(is_mutual) {
            let wire = handshake(ends()) as f64;
            let row = Row::new([name, suffix].concat())
                .value(
                    "Round trips",
                    COUNT,
                    paper.map(|it| it.round_trips),
                    round_trips(ends()) as f64,
                )
                .value(
                    "Keys, ciphertexts, signatures",
                    BYTES,
                    paper.map(|it| it.bytes),
                    objects as f64,
                )
                .basis(Basis::Computed)
                .value("On the wire", BYTES, None, wire);
            found.push((name, row, paper.map(|it| it.bytes), wire));
            let mut suite = Suite { cases: &mut cases, scheme: name, implementation: OURS };
            suite.custom("handshake", "", move || time([(); 8].map(|()| ends()), handshake));
        }
        let times = progress.measure(cases, 51);
        for (index, (name, row, paper, wire)) in found.iter().enumerate() {
            let mut row = row.clone().value(
                "CPU, both ends",
                MICROSECONDS,
                None,
                times.micros(name, "handshake"),
            );
            for (claim, base) in CLAIMS.into_iter().filter(|_| index == PDK) {
                let (.., base_paper, base_wire) = found[base];
                row = row.claim(
                    claim,
                    Unit::Change,
                    base_paper.unwrap() / paper.unwrap(),
                    base_wire / wire,
                );
            }
            rows.push(row);
        }
    }
    let notes = [
        "The paper counts only keys, ciphertexts and signatures. Our savings are in all the handshake's bytes on the \
        wire, where framing and X.509 dilute them. Round trips are until the response, with one for TCP.",
        CACHE,
        PINNED,
        "The paper's parts of mutual KEMTLS add up to 9,544 bytes, not 9,554. Its table 1 gives NTRU's PDK the 2,144 \
        bytes that are Saber's in table 2. Our RSA key has 270 bytes, where it counts 272.",
        "Its smallest rows need SIKE and Rainbow, which are broken. The McEliece row is our nearest.",
        "The CPU time is of a first meeting, in memory. The paper claims a saving there, but gives no number.",
    ];
    let title = "KEMTLS-PDK: change in the handshake's bytes (table 2)";
    Table::new(rows, &notes).with_bars(title, &CLAIMS.map(|(claim, _)| claim), |_| true)
}

fn times(progress: &Progress, is_mutual: bool) -> Table {
    // Each claim's baseline and event. The two mutual KEMTLS count different messages as confirmation.
    let claims = [
        ("Response against KEMTLS", FULL, 1),
        ("Response against cached TLS", CACHED, 1),
        ("Confirmation against KEMTLS", FULL, 2),
    ];
    let claims = &claims[..if is_mutual { 2 } else { 3 }];
    let (handshakes, mut rows) = (handshakes(is_mutual), Vec::new());
    for (i, (round_trip, link)) in LINKS.into_iter().enumerate() {
        progress.say(&format!("  a round trip of {round_trip}"));
        let runs = [(); RUNS]
            .map(|()| Vec::from_iter(handshakes.iter().map(|it| link.request((it.ends)()))));
        let ours = |index: usize, event: usize| {
            let mut samples = runs.each_ref().map(|run| run[index][event]);
            samples.sort_by(f64::total_cmp);
            samples[RUNS / 2]
        };
        let paper =
            |index: usize, event: usize| Some(handshakes[index].paper?.milliseconds[i][event]);
        for (index, handshake) in handshakes.iter().enumerate() {
            let mut row = Row::new(format!("{round_trip}: {}", handshake.name));
            for (event, name) in EVENTS.into_iter().enumerate() {
                row = row
                    .value(name, MILLISECONDS, paper(index, event), ours(index, event))
                    .basis(Basis::Modelled);
            }
            for &(claim, base, event) in claims.iter().filter(|_| handshake.is_pdk) {
                let claimed =
                    paper(base, event).zip(paper(index, event)).map(|(base, pdk)| base / pdk);
                row = row
                    .claim(claim, Unit::Change, claimed, ours(base, event) / ours(index, event))
                    .basis(Basis::Modelled);
            }
            rows.push(row);
        }
    }
    let mut notes = vec![
        "Real handshakes go through a relay on loopback, at 1 Gbit/s with a round trip of 30.9 ms, and at 10 Mbit/s \
        with 195.5 ms. The relay models delay and bandwidth, and one round trip stands for TCP's handshake. It has no \
        congestion window and no packet headers. Ours are medians of three, and the paper's are means.",
        "As in the paper, both ends of KEMTLS send data before the peer is confirmed, which is send_early here.",
        "Every row's baselines are the ones with ML-KEM and ML-DSA, in the paper's numbers as in ours. Where the paper's \
        change is under 2%, its claim is that there is little difference.",
        CACHE,
    ];
    if is_mutual {
        notes.push(PINNED);
        notes.push("In mutual KEMTLS the paper counts the server as confirmed a round trip before its Finished. We wait for that.");
        notes.push("On the slow link, the paper's cached TLS with Dilithium takes 28 ms more than its PDK, though its \
            further bytes need only 3 ms. The paper does not say why.");
    }
    let (kind, number) = if is_mutual { ("mutual", 4) } else { ("server-only", 3) };
    let title =
        format!("KEMTLS-PDK, {kind}: change in time, over a modelled link (table {number})");
    let columns = Vec::from_iter(claims.iter().map(|(claim, ..)| *claim));
    Table::new(rows, &notes).with_bars(&title, &columns, |label| {
        ["PDK, ML-KEM", "NTRU", "Saber"].iter().any(|end| label.ends_with(end))
    })
}
