//! Tables 2 to 4 of the KEMTLS-PDK paper: bytes, and the time to the first response.
//!
//! A relay on loopback holds each piece back for its transmission and half the round trip. As in the
//! paper, the times include a round trip for TCP's own handshake. Slow start is not modelled.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::channel;
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use kemkit_tls::{Client, Server, Stream};

use crate::kemtls::{Mode, handshake};
use crate::results::print_table;

/// The round trip in seconds, and bits a second.
type Link = (f64, f64);
const LINKS: [Link; 2] = [(0.0309, 1e9), (0.1955, 1e7)];
const RUNS: usize = 3;

/// Each mode, with the paper's milliseconds on the two links where it has that mode.
const MODES: [(Mode, [&str; 2]); 8] = [
    (Mode::new(false, false, "ML-KEM-512", "ML-KEM-512"), ["94.5", "595.2"]),
    (Mode::new(true, false, "ML-KEM-512", "ML-KEM-512"), ["93.9", "590.7"]),
    (Mode::new(true, false, "ML-KEM-512", "ML-KEM-EtM-512-Poly1305"), ["", ""]),
    (Mode::new(true, false, "mceliece348864f", "ML-KEM-512"), ["", ""]),
    (Mode::new(true, false, "X-Wing", "X-Wing"), ["", ""]),
    (Mode::new(false, true, "ML-KEM-512", "ML-KEM-512"), ["126.2", "793.8"]),
    (Mode::new(true, true, "ML-KEM-512", "ML-KEM-512"), ["94.4", "595.5"]),
    (Mode::new(true, true, "X-Wing", "X-Wing"), ["", ""]),
];

/// TLS 1.3 with cached certificates, ML-KEM-512 and ML-DSA-44: the paper's bytes and milliseconds.
const CACHED_TLS: [(&str, u32, [&str; 2]); 2] = [
    ("TLS 1.3, cached (computed)", 3988, ["94.8", "592.7"]),
    ("TLS 1.3, cached, mutual (computed)", 10_140, ["95.8", "623.6"]),
];

fn socket_pair() -> [TcpStream; 2] {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let pair =
        [TcpStream::connect(listener.local_addr().unwrap()).unwrap(), listener.accept().unwrap().0];
    pair.iter().for_each(|socket| socket.set_nodelay(true).unwrap());
    pair
}

fn relay(mut from: &TcpStream, mut to: &TcpStream, (round_trip, rate): Link) {
    let (sender, in_flight) = channel::<(Instant, Vec<u8>)>();
    scope(|scope| {
        scope.spawn(move || {
            for (arrival, bytes) in in_flight {
                sleep(arrival.saturating_duration_since(Instant::now()));
                to.write_all(&bytes).unwrap();
            }
        });
        let (mut buffer, mut link_is_free) = (vec![0; 1 << 16], Instant::now());
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            link_is_free = link_is_free.max(Instant::now())
                + Duration::from_secs_f64(8.0 * count as f64 / rate);
            sender
                .send((
                    link_is_free + Duration::from_secs_f64(round_trip / 2.0),
                    buffer[..count].to_vec(),
                ))
                .unwrap();
        }
        drop(sender);
    });
}

fn milliseconds_to_response((client, server): &(Client, Server), link: Link) -> f64 {
    let ([near, relay_near], [relay_far, far]) = (socket_pair(), socket_pair());
    scope(|scope| {
        scope.spawn(|| relay(&relay_near, &relay_far, link));
        scope.spawn(|| relay(&relay_far, &relay_near, link));
        scope.spawn(move || {
            let mut stream = Stream::new(server.accept(), far);
            stream.read_exact(&mut [0; 7]).and_then(|()| stream.write_all(b"response")).unwrap();
        });
        let start = Instant::now();
        sleep(Duration::from_secs_f64(link.0));
        let mut stream = Stream::new(client.connect().unwrap(), near);
        stream.write_all(b"request").and_then(|()| stream.read_exact(&mut [0; 8])).unwrap();
        start.elapsed().as_secs_f64() * 1e3
    })
}

pub fn report() {
    let times = |paper: [&str; 2], time: &dyn Fn(Link) -> f64| {
        Vec::from_iter(
            LINKS
                .iter()
                .zip(paper)
                .flat_map(|(&link, paper)| [format!("{:.1}", time(link)), paper.to_owned()]),
        )
    };
    let measured = MODES.map(|(mode, paper)| {
        let ends = mode.ends();
        let median = |link| {
            let mut runs = [(); RUNS].map(|()| milliseconds_to_response(&ends, link));
            runs.sort_by(f64::total_cmp);
            runs[RUNS / 2]
        };
        [mode.cells(), vec![handshake(&ends).2.to_string()], times(paper, &median)].concat()
    });
    // Three round trips and the bytes, with no framing and no time to compute.
    let computed = CACHED_TLS.map(|(name, bytes, paper)| {
        let time =
            |(round_trip, rate): Link| 1e3 * (3.0 * round_trip + 8.0 * f64::from(bytes) / rate);
        [
            vec![name.into(), "ML-DSA-44".into(), "ML-KEM-512".into(), bytes.to_string()],
            times(paper, &time),
        ]
        .concat()
    });
    let header = "Handshake | Long-term | Ephemeral | Bytes | 30.9 ms, 1 Gbit/s | Paper | 195.5 ms, 10 Mbit/s | Paper";
    print_table(header, measured.into_iter().chain(computed));
}
