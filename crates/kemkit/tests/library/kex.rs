//! The key exchange, with both ends in memory.

use kemkit::SharedSecret;
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey, EphemeralKey};
use kemkit::kex::{Auth, Client, Error, Server};
use kemkit_testing::{Stream, flipped, on_each_backend};
use sha2::{Digest, Sha256};
use shake::{ExtendableOutput, Shake256, Update, XofReader};

use crate::{algorithm, quick_algorithms};

const MODES: [Auth; 4] = [Auth::None, Auth::Server, Auth::Client, Auth::All];
const ETM: &str = "ML-KEM-EtM-512-Poly1305";
const PLAIN: &str = "ML-KEM-512";

fn key(kem: Algorithm, owner: &str) -> DecapsulationKey {
    DecapsulationKey::generate_with_rng(kem, &mut Stream::new(owner).rng()).unwrap()
}

fn client(kem: &str, static_kem: &str, auth: Auth, [own, peer]: [&str; 2]) -> Client {
    let own = auth.covers_client().then(|| key(algorithm(static_kem), own));
    let peer = auth.covers_server().then(|| key(algorithm(static_kem), peer).encapsulation_key());
    Client::new(algorithm(kem), auth, own, peer).unwrap()
}

fn server(kem: &str, static_kem: &str, auth: Auth) -> Server {
    let own = auth.covers_server().then(|| key(algorithm(static_kem), "server"));
    let peer =
        auth.covers_client().then(|| key(algorithm(static_kem), "client").encapsulation_key());
    Server::new(&[algorithm(kem)], auth, own, peer).unwrap()
}

fn ends(kem: &str, auth: Auth) -> (Client, Server) {
    (client(kem, PLAIN, auth, ["client", "server"]), server(kem, PLAIN, auth))
}

/// Runs an exchange, with `network` between the ends for each numbered flight.
fn run(
    (client, server): &(Client, Server),
    mut network: impl FnMut(usize, Vec<u8>) -> Vec<u8>,
) -> Result<SharedSecret, Error> {
    let (client, hello) = client.start_with_rng(&mut Stream::new("client's coins").rng())?;
    let (server, reply) =
        server.respond_with_rng(&network(0, hello), &mut Stream::new("server's coins").rng())?;
    let (client_key, confirmation) = client.finish(&network(1, reply))?;
    assert_eq!(server.finish(&network(2, confirmation))?, client_key, "two different keys");
    Ok(client_key)
}

fn flights(ends: &(Client, Server)) -> (Vec<Vec<u8>>, SharedSecret) {
    let mut flights = Vec::new();
    let key = run(ends, |_, message| {
        flights.push(message.clone());
        message
    });
    (flights, key.unwrap())
}

fn with_flight(
    ends: &(Client, Server),
    flight: usize,
    replacement: &[u8],
) -> Result<SharedSecret, Error> {
    run(ends, |n, message| if n == flight { replacement.to_vec() } else { message })
}

#[test]
fn every_kem_agrees_in_every_mode_on_a_key_of_its_own() {
    let mut keys = Vec::new();
    for kem in quick_algorithms() {
        for auth in MODES {
            let key = flights(&ends(kem.name(), auth)).1;
            assert!(!keys.contains(&key), "{kem} {auth}");
            keys.push(key);
        }
    }
}

/// Rebuilds an exchange from `docs/formats.md`, with hashes that are not ours.
#[test]
fn the_bytes_are_as_documented() {
    let shake = |parts: &[&[u8]], len: usize| {
        let mut out = vec![0; len];
        Shake256::default().chain(parts.concat()).finalize_xof().read(&mut out);
        out
    };
    let frame = |kind: u8, body: &[u8], len: usize| {
        [b"KKX", &[1, kind, 0x10, 0x01, 3][..], &(len as u32).to_be_bytes(), body].concat()
    };
    on_each_backend(|| {
        let [server_key, client_key] =
            ["server", "client"].map(|owner| key(algorithm(PLAIN), owner).encapsulation_key());
        let (mut client_coins, mut server_coins) =
            (Stream::new("client's coins"), Stream::new("server's coins"));
        let ephemeral = EphemeralKey::generate_with_rng(algorithm(ETM), &mut client_coins.rng())
            .unwrap()
            .encapsulation_key();
        let (c_s, k_s) = server_key.encapsulate_with_rng(&mut client_coins.rng()).unwrap();
        let (c_e, k_e) = ephemeral.encapsulate_with_rng(&mut server_coins.rng()).unwrap();
        let (c_c, k_c) = client_key.encapsulate_with_rng(&mut server_coins.rng()).unwrap();

        let hello = frame(1, &[ephemeral.as_bytes(), &c_s].concat(), 800 + 768);
        let reply = frame(2, &[c_e, c_c].concat(), 784 + 768 + 16);
        let fingerprints =
            [server_key, client_key].map(|key| Sha256::digest(key.as_bytes())).concat();
        let transcript =
            Sha256::digest([b"kemkit kex transcript", &fingerprints[..], &hello, &reply].concat());
        let keys =
            shake(&[b"kex key", k_e.as_bytes(), k_s.as_bytes(), k_c.as_bytes(), &transcript], 96);
        let [server_tag, client_tag] =
            [&keys[32..64], &keys[64..]].map(|key| shake(&[key, &transcript], 16));

        let (flights, session) = flights(&ends(ETM, Auth::All));
        assert_eq!(flights, [hello, [reply, server_tag].concat(), frame(3, &client_tag, 16)]);
        assert_eq!(session.as_bytes(), &keys[..32]);
    });
}

#[test]
fn a_flipped_byte_anywhere_is_an_error() {
    for ends in [ends(ETM, Auth::None), ends(PLAIN, Auth::None), ends(ETM, Auth::All)] {
        for (flight, message) in flights(&ends).0.iter().enumerate() {
            for position in 0..message.len() {
                let error = with_flight(&ends, flight, &flipped(message, position)).unwrap_err();
                let is_apt = match position {
                    0..3 => matches!(error, Error::Foreign { .. }),
                    3 => matches!(error, Error::Version { .. }),
                    4 => matches!(error, Error::UnexpectedMessage { .. }),
                    5 => matches!(error, Error::KemMismatch { .. }),
                    6 => matches!(error, Error::LongTermKemMismatch { .. }),
                    7 => matches!(error, Error::AuthMismatch { .. }),
                    8..12 => matches!(error, Error::MessageLength { .. }),
                    _ => matches!(
                        error,
                        Error::Confirmation
                            | Error::Kem(kemkit::Error::ModulusCheck | kemkit::Error::Rejected)
                    ),
                };
                assert!(is_apt, "flight {flight}, byte {position}: {error}");
            }
        }
    }
}

#[test]
fn truncated_and_oversized_messages_are_told_both_sizes() {
    let ends = ends(ETM, Auth::All);
    for (flight, message) in flights(&ends).0.iter().enumerate() {
        let expected = message.len();
        for actual in (0..20).chain([expected - 1, expected + 1, expected + 100_000]) {
            let mut resized = message.clone();
            resized.resize(actual, 0);
            assert_eq!(
                with_flight(&ends, flight, &resized),
                Err(Error::MessageLength { expected, actual })
            );
        }
    }
}

#[test]
fn a_stream_is_never_read_past_the_message() {
    let ends = ends(ETM, Auth::All);
    let hello = &flights(&ends).0[0];
    for have in 0..=hello.len() {
        let missing = ends.1.missing(&hello[..have]).unwrap();
        assert_eq!(have + missing, if have < 12 { 12 } else { hello.len() });
    }
    let mut huge = hello[..12].to_vec();
    huge[8] = 0x7f;
    assert!(matches!(ends.1.missing(&huge), Err(Error::MessageLength { .. })));
}

#[test]
fn replayed_and_reflected_messages_are_refused() {
    let ends = ends(PLAIN, Auth::All);
    let (old, _) = flights(&ends);
    assert_eq!(
        with_flight(&ends, 1, &old[0]),
        Err(Error::UnexpectedMessage { expected: 2, actual: 1 })
    );
    let reflected = [&old[2][..12], &old[1][old[1].len() - 16..]].concat();
    assert_eq!(with_flight(&ends, 2, &reflected), Err(Error::Confirmation));
    assert_eq!(ends.1.respond(&old[0]).unwrap().0.finish(&old[2]), Err(Error::Confirmation));
    assert_eq!(ends.0.start().unwrap().0.finish(&old[1]), Err(Error::Confirmation));
}

#[test]
fn a_wrong_long_term_key_is_an_error() {
    for (auth, owners) in [
        (Auth::Server, ["client", "impostor"]),
        (Auth::Client, ["impostor", "server"]),
        (Auth::All, ["client", "impostor"]),
        (Auth::All, ["impostor", "server"]),
    ] {
        let ends = (client(ETM, PLAIN, auth, owners), server(ETM, PLAIN, auth));
        assert_eq!(run(&ends, |_, message| message), Err(Error::Confirmation));
    }
}

#[test]
fn both_ends_learn_how_their_settings_differ() {
    let server = server(ETM, PLAIN, Auth::Server);
    for (kem, static_kem, auth, what, clients, servers) in [
        (PLAIN, PLAIN, Auth::Server, "KEMs", PLAIN, ETM),
        (ETM, "ML-KEM-768", Auth::Server, "long-term KEMs", "ML-KEM-768", PLAIN),
        (ETM, PLAIN, Auth::None, "auth modes", "none", "server"),
    ] {
        let (client, hello) = client(kem, static_kem, auth, ["client", "server"]).start().unwrap();
        let error = server.respond(&hello).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("different {what}: this end uses {servers}, the peer {clients}")
        );
        let error = client.finish(&error.alert().unwrap()).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("different {what}: this end uses {clients}, the peer {servers}")
        );
    }
}

#[test]
fn keys_must_fit_the_mode() {
    let (kem, private) = (algorithm(ETM), |name| Some(key(algorithm(name), "anyone")));
    let public = |name| Some(EphemeralKey::generate(algorithm(name)).unwrap().encapsulation_key());
    let error =
        |auth, own, peer: Option<EncapsulationKey>| Client::new(kem, auth, own, peer).unwrap_err();
    assert!(matches!(error(Auth::Server, None, None), Error::KeysForMode { .. }));
    assert!(matches!(error(Auth::None, None, public(PLAIN)), Error::KeysForMode { .. }));
    assert!(matches!(
        error(Auth::All, private(PLAIN), public("ML-KEM-768")),
        Error::MixedLongTermKeys { .. }
    ));
    assert_eq!(error(Auth::Server, None, public(ETM)), Error::Kem(kemkit::Error::SingleUse));
    assert_eq!(Server::new(&[], Auth::None, None, None).unwrap_err(), Error::NoKem);
}

#[test]
fn a_bad_ephemeral_key_gets_an_alert() {
    for (kem, bad_bytes, filler) in [(PLAIN, 12..15, 0xff), ("mKEM-768-X25519", 1196..1228, 0)] {
        let (client, server) = ends(kem, Auth::None);
        let (client, mut hello) = client.start().unwrap();
        hello[bad_bytes].fill(filler);
        let alert = server.respond(&hello).unwrap_err().alert().unwrap();
        assert!(client.finish(&alert).unwrap_err().to_string().contains("key arrived invalid"));
    }
}
