//! A request and its response over either handshake: in memory, or over a modelled link.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::channel;
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

/// One end of a connection, without I/O.
pub trait End {
    /// Takes all that it has to send.
    fn flight(&mut self) -> Vec<u8>;
    fn receive(&mut self, flight: &[u8]);
    fn is_peer_confirmed(&self) -> bool;
    /// Sends a byte of data, unless it is too early.
    fn try_send(&mut self) -> bool;
    /// Reads the peer's byte, if that has come.
    fn try_read(&mut self) -> bool;
}

/// The calls that start a client and a server that have never met.
pub type Ends = [Box<dyn FnOnce() -> Box<dyn End> + Send>; 2];

/// Runs a handshake in memory, and returns its bytes.
pub fn handshake(ends: Ends) -> usize {
    let ([mut from, mut to], mut bytes) = (ends.map(|start| start()), 0);
    while !(from.is_peer_confirmed() && to.is_peer_confirmed()) {
        let flight = from.flight();
        assert!(!flight.is_empty(), "the handshake has stalled");
        to.receive(&flight);
        (from, to, bytes) = (to, from, bytes + flight.len());
    }
    bytes + from.flight().len()
}

/// The round trips until the client has a response, with one for TCP's own handshake.
pub fn round_trips(ends: Ends) -> usize {
    let ([mut client, mut server], mut has_sent) = (ends.map(|start| start()), false);
    let is_last = |_: &usize| {
        has_sent = has_sent || client.try_send();
        server.receive(&client.flight());
        assert!(!server.try_read() || server.try_send());
        client.receive(&server.flight());
        client.try_read()
    };
    (2..10).find(is_last).expect("no response came")
}

pub fn socket_pair() -> [TcpStream; 2] {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let pair =
        [TcpStream::connect(listener.local_addr().unwrap()).unwrap(), listener.accept().unwrap().0];
    pair.iter().for_each(|socket| socket.set_nodelay(true).unwrap());
    pair
}

fn receive(end: &mut dyn End, mut socket: &TcpStream) {
    let mut buffer = [0; 1 << 14];
    let count = socket.read(&mut buffer).unwrap();
    assert!(count > 0, "the link has closed");
    end.receive(&buffer[..count]);
}

/// A relay on loopback, which holds each piece back for its transmission and half the round trip.
#[derive(Clone, Copy)]
pub struct Link {
    pub round_trip: Duration,
    pub bits_per_second: f64,
}

impl Link {
    fn relay(self, mut from: &TcpStream, mut to: &TcpStream) {
        let (sender, in_flight) = channel::<(Instant, Vec<u8>)>();
        scope(|scope| {
            scope.spawn(move || {
                for (arrival, bytes) in in_flight {
                    sleep(arrival.saturating_duration_since(Instant::now()));
                    to.write_all(&bytes).unwrap();
                }
            });
            let (mut buffer, mut is_free_at) = (vec![0; 1 << 16], Instant::now());
            while let Ok(count @ 1..) = from.read(&mut buffer) {
                let transmission =
                    Duration::from_secs_f64(8.0 * count as f64 / self.bits_per_second);
                is_free_at = is_free_at.max(Instant::now()) + transmission;
                sender.send((is_free_at + self.round_trip / 2, buffer[..count].to_vec())).unwrap();
            }
            drop(sender);
        });
    }

    /// The milliseconds until the client has sent its request, has the response, and has confirmed the
    /// server. They include a round trip for TCP's own handshake.
    pub fn request(self, [connect, accept]: Ends) -> [f64; 3] {
        let ([near, relay_near], [relay_far, mut far]) = (socket_pair(), socket_pair());
        scope(|scope| {
            scope.spawn(|| self.relay(&relay_near, &relay_far));
            scope.spawn(|| self.relay(&relay_far, &relay_near));
            scope.spawn(move || {
                let (mut server, mut has_answered) = (accept(), false);
                while !has_answered {
                    receive(&mut *server, &far);
                    has_answered = server.try_read() && server.try_send();
                    far.write_all(&server.flight()).unwrap();
                }
            });

            // The socket closes with this closure, which ends the relay.
            let (mut near, start) = (near, Instant::now());
            let now = || start.elapsed().as_secs_f64() * 1e3;
            sleep(self.round_trip);
            let (mut client, mut sent, mut confirmed) = (connect(), None, None);
            while !client.try_read() {
                sent = sent.or_else(|| client.try_send().then(now));
                near.write_all(&client.flight()).unwrap();
                receive(&mut *client, &near);
                confirmed = confirmed.or_else(|| client.is_peer_confirmed().then(now));
            }
            [sent.unwrap(), now(), confirmed.unwrap()]
        })
    }
}
