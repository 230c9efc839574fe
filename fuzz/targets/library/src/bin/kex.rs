//! The key exchange, with one flight replaced or patched. The first two bytes choose the ends, the
//! flight and which of the two.

#![no_main]

use std::sync::LazyLock;

use fuzz_support::{check_message, fuzz_target, sow};
use kemkit::any::{Algorithm, DecapsulationKey};
use kemkit::kex::{Auth, Client, Error, Server};

const KEMS: [&str; 4] = ["ML-KEM-512", "ML-KEM-EtM-512-Poly1305", "X-Wing", "mKEM-768-X25519"];

static ENDS: LazyLock<Vec<(Client, Server)>> = LazyLock::new(|| {
    let kems = KEMS.map(|name| name.parse::<Algorithm>().unwrap());
    let [own, other] =
        [1, 2].map(|seed| DecapsulationKey::from_seed(kems[0], &[seed; 64]).unwrap());
    let ends = |kem, auth: Auth| {
        let client_key = auth.covers_client().then(|| own.clone());
        let server_key = auth.covers_server().then(|| other.clone());
        let [client_public, server_public] =
            [&client_key, &server_key].map(|key| key.as_ref().map(|key| key.encapsulation_key()));
        let client = Client::new(kem, auth, client_key, server_public).unwrap();
        (client, Server::new(&kems, auth, server_key, client_public).unwrap())
    };
    let modes = [Auth::None, Auth::Server, Auth::Client, Auth::All];
    kems.iter().flat_map(|&kem| modes.map(|auth| ends(kem, auth))).collect()
});

/// Reads a message from `stream` as a program on a socket would.
fn receive(stream: &[u8], missing: impl Fn(&[u8]) -> Result<usize, Error>) -> Result<&[u8], Error> {
    let mut len = 0;
    loop {
        match missing(&stream[..len])? {
            more if more == 0 || len == stream.len() => return Ok(&stream[..len]),
            more => len = stream.len().min(len + more),
        }
    }
}

fn exchange(
    (client, server): &(Client, Server),
    mut network: impl FnMut(u8, Vec<u8>) -> Vec<u8>,
) -> Result<(), Error> {
    let (client, hello) = client.start_with_rng(&mut |bytes: &mut [u8]| bytes.fill(3))?;
    let stream = network(0, hello);
    let hello = receive(&stream, |received| server.missing(received))?;
    let (server, reply) = server.respond_with_rng(hello, &mut |bytes: &mut [u8]| bytes.fill(4))?;
    let stream = network(1, reply);
    let reply = receive(&stream, |received| client.missing(received))?;
    let (session, confirmation) = client.finish(reply)?;
    let stream = network(2, confirmation);
    let confirmation = receive(&stream, |received| server.missing(received))?;
    assert_eq!(server.finish(confirmation)?, session);
    Ok(())
}

/// Each three bytes of `patch` are a position, and the bits to change there.
fn patched(message: &[u8], patch: &[u8]) -> Vec<u8> {
    let mut stream = message.to_vec();
    for &[low, high, bits] in patch.as_chunks().0 {
        stream[usize::from(u16::from_le_bytes([low, high])) % message.len()] ^= bits;
    }
    stream
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (index, ends) in (0..).zip(&*ENDS) {
        let record = |flight, message: Vec<u8>| {
            seeds.push([&[index, flight], &message[..]].concat());
            seeds.push(vec![index, flight | 0x80, 20, 0, 0xff]);
            message
        };
        exchange(ends, record).unwrap();
    }
    seeds
}

fuzz_target!(init: sow(seeds()), |input: &[u8]| {
    let [ends, flight, forged @ ..] = input else { return };
    let mut is_genuine = false;
    let result = exchange(&ENDS[usize::from(*ends) % ENDS.len()], |number, message| {
        if number != (flight & 0x7f) % 3 {
            return message;
        }
        let stream = if flight & 0x80 == 0 { forged.to_vec() } else { patched(&message, forged) };
        is_genuine = stream.starts_with(&message);
        stream
    });
    assert_eq!(result.is_ok(), is_genuine);
    if let Err(error) = result {
        check_message(error);
        // No alert may pass for the start of a message.
        assert!(error.alert().is_none_or(|alert| ENDS[0].1.missing(&alert).is_err()));
    }
});
