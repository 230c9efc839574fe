//! Honest handshakes, and honest disagreements.

use kemkit::any::EncapsulationKey;

use super::certificates::with_many_names;
use super::*;
use crate::CipherSuite;
use crate::HandshakeKind::{FallBack, Full, PreDistributed};
use crate::handshake::message::{self, ClientHello, Kind, Message, ServerHello};

#[test]
fn each_mode_has_the_papers_flights() {
    // The flights in all, and how many the client and the server have seen when they may send.
    for (mode, flights, may_send) in [
        ((PreDistributed, false), 3, [2, 1]),
        ((PreDistributed, true), 3, [2, 1]),
        ((Full, false), 4, [2, 3]),
        ((Full, true), 6, [4, 5]),
        ((FallBack, false), 4, [4, 3]),
        ((FallBack, true), 6, [6, 5]),
    ] {
        let mut pair = Setup::new(mode).sending_early().start();
        for delivered in 1..=flights {
            let (flight, to) = (pair.take(1 - delivered % 2), delivered % 2);
            feed(&mut pair.0[to], &flight, usize::MAX);
            let end = &mut pair.0[to];
            assert_eq!(end.may_send(), delivered >= may_send[to], "{mode:?}, flight {delivered}");
            assert_eq!(
                end.is_peer_confirmed(),
                delivered >= flights - 1,
                "{mode:?}, flight {delivered}"
            );
            if !end.may_send() {
                assert_eq!((end.write(b"too early"), end.peer().is_none()), (Ok(0), true));
            }
        }
        assert!(pair.settle().is_empty());
        pair.assert_connected();
        let [client, server] = &pair.0;
        assert_eq!([client.handshake_kind(), server.handshake_kind()], [Some(mode.0); 2]);
        assert_eq!(client.peer().unwrap().key, key(KEM, "server").encapsulation_key());
        assert_eq!(
            server.peer().map(|peer| peer.key.clone()),
            mode.1.then(|| key(KEM, "client").encapsulation_key())
        );
    }
}

#[test]
fn by_default_nothing_is_sent_to_a_peer_that_is_not_confirmed() {
    for mode in modes() {
        let mut pair = Setup::new(mode).start();
        for to in [1, 0].repeat(3) {
            let flight = pair.take(1 - to);
            let end = &mut pair.0[to];
            feed(end, &flight, usize::MAX);
            assert_eq!(end.may_send(), end.is_peer_confirmed(), "{mode:?}");
            if !end.is_peer_confirmed() {
                assert_eq!((end.write(b"too early"), end.is_mutual()), (Ok(0), false));
            }
        }
        pair.assert_connected();
        assert_eq!(pair.0.each_ref().map(Connection::is_mutual), [mode.1; 2]);
    }
}

/// The bytes of keys, ciphertexts and signatures in a message.
fn cryptographic_bytes(message: Message<'_>) -> usize {
    if let Ok(hello) = ClientHello::decode(message) {
        hello.shares[0].1.len() + hello.stored_key.map_or(0, |stored| stored.ciphertext.len())
    } else if let Ok(hello) = ServerHello::decode(message) {
        hello.share.1.len()
    } else if message.is(Kind::Certificate) {
        let certificates = message::decode_certificate(message).unwrap().into_iter();
        let parsed = certificates
            .map(|der| <x509_cert::Certificate as x509_cert::der::Decode>::from_der(der).unwrap());
        let key = |certificate: &x509_cert::Certificate| {
            certificate
                .tbs_certificate()
                .subject_public_key_info()
                .subject_public_key
                .raw_bytes()
                .len()
        };
        parsed
            .map(|certificate| key(&certificate) + certificate.signature().raw_bytes().len())
            .sum()
    } else {
        message::decode_encapsulation(message).map_or(0, <[u8]>::len)
    }
}

#[test]
fn each_mode_carries_the_papers_bytes() {
    for (mode, expected) in
        [((PreDistributed, false), 2336), ((Full, false), 5556), ((PreDistributed, true), 6324)]
    {
        let mut pair = Setup::new(mode).with_certificates().run();
        pair.assert_connected();
        let messages = pair.0.iter().flat_map(|end| &end.cx.tap.seen);
        assert_eq!(
            messages.map(|bytes| cryptographic_bytes(Message(bytes))).sum::<usize>(),
            expected,
            "{mode:?}"
        );
    }
}

#[test]
fn every_kem_and_suite_works_in_every_mode() {
    let ephemeral = Vec::from_iter(Setup::new((Full, false)).server.kems);
    assert_eq!(ephemeral.len(), 38);
    for (i, kem) in ephemeral.into_iter().enumerate() {
        for mode in modes() {
            // Frodo takes both roles, which makes messages that span several records. So do NTRU and
            // LightSaber, as in the KEMTLS papers.
            let long_term = match kem.name() {
                name if name.contains("Frodo") => name,
                name @ ("NTRU-HPS-2048-509" | "LightSaber") => name,
                _ => ["X-Wing", "ML-KEM-768", "ML-KEM-1024", KEM][i % 4],
            };
            let mut setup = Setup::new(mode);
            let [server, client] = ["server", "client"].map(|owner| key(long_term, owner));
            (setup.client.kem, setup.client.suites) = (kem, vec![CipherSuite::ALL[i % 3]]);
            setup.client.trust.keys = vec![server.encapsulation_key()];
            if mode.0 == PreDistributed {
                setup.client.server_key = Some(server.encapsulation_key());
            }
            setup
                .server
                .clients
                .iter_mut()
                .for_each(|trust| trust.keys.push(client.encapsulation_key()));
            setup.client.identity.iter_mut().for_each(|identity| identity.key = client.clone());
            setup.server.identities = vec![Identity::new(server)];

            let mut pair = setup.run();
            pair.assert_connected();
            // An early certificate must fit one record.
            let is_too_long = mode == (PreDistributed, true) && long_term.contains("1344");
            assert_eq!(
                (pair.0[1].handshake_kind(), pair.0[0].cipher_suite()),
                (Some(if is_too_long { FallBack } else { mode.0 }), Some(CipherSuite::ALL[i % 3]))
            );
        }
    }
}

#[test]
fn a_flight_may_be_split_at_any_byte() {
    for setup in modes().map(Setup::new) {
        let ends = setup.ends();
        let longest = Pair::new(&ends).settle().iter().map(Vec::len).max().unwrap();
        for at in 1..longest {
            let mut pair = Pair::new(&ends);
            pair.settle_through(|_, flight| {
                flight
                    .split_at_checked(at)
                    .map_or(vec![flight.clone()], |(a, b)| vec![a.into(), b.into()])
            });
            pair.assert_connected();
        }
        let mut pair = setup.with_certificates().start();
        pair.settle_through(|_, flight| flight.chunks(1).map(Vec::from).collect());
        pair.assert_connected();
    }
}

#[test]
fn a_hello_may_come_in_many_records() {
    let mut pair = Setup::new((Full, false)).start();
    pair.settle_through(|n, flight| match n {
        0 => flight[5..]
            .chunks(3)
            .map(|piece| [&[22, 3, 1, 0, piece.len() as u8], piece].concat())
            .collect(),
        _ => vec![flight],
    });
    pair.assert_connected();
}

#[test]
fn a_server_with_two_keys_serves_the_holders_of_both() {
    let mut setup = Setup::new((FallBack, true));
    setup.server.identities.push(Identity::new(key(KEM, "retired")));
    for owner in ["server", "retired"] {
        setup.client.server_key = Some(key(KEM, owner).encapsulation_key());
        let mut pair = setup.run();
        pair.assert_connected();
        assert_eq!(pair.0[0].handshake_kind(), Some(PreDistributed));
    }
}

#[test]
fn an_early_certificate_that_cannot_be_used_is_dropped() {
    let mut unwanted = Setup::new((PreDistributed, true));
    (unwanted.server.clients, unwanted.server.accept_anyone) = (None, true);
    let mut unreadable = Setup::new((PreDistributed, true));
    unreadable.server.suites = vec![CipherSuite::Aes256GcmSha384];
    let mut too_long = Setup::new((PreDistributed, true)).with_certificates();
    too_long
        .client
        .identity
        .iter_mut()
        .for_each(|identity| identity.chain = vec![with_many_names(&identity.key, 1000).unwrap()]);

    for (setup, kind, is_known) in [
        (unwanted, PreDistributed, false),
        (unreadable, FallBack, true),
        (too_long, FallBack, true),
    ] {
        let mut pair = setup.run();
        pair.assert_connected();
        assert_eq!(
            (pair.0[0].handshake_kind(), pair.0[1].peer().is_some()),
            (Some(kind), is_known)
        );
        assert_eq!(pair.0.each_ref().map(Connection::is_mutual), [is_known; 2]);
    }
}

/// The end that finds the problem has `error`, and the other has its alert.
#[track_caller]
pub fn assert_refused(setup: &Setup, finder: usize, error: Error) {
    let errors = setup.run().errors();
    let alert = Error::Alert { code: error.alert().unwrap() };
    assert_eq!([&errors[finder], &errors[1 - finder]], [&Some(error), &Some(alert)]);
}

#[test]
fn an_unlisted_key_is_refused_even_in_a_fall_back() {
    let unlisted = |owner| Error::UnlistedKey {
        fingerprint: key(KEM, owner).encapsulation_key().fingerprint(),
    };
    for mode in modes() {
        let mut setup = Setup::new(mode);
        setup.server.identities = vec![Identity::new(key(KEM, "impostor"))];
        assert_refused(&setup, 0, unlisted("impostor"));

        let mut setup = Setup::new(mode);
        (setup.server.clients, setup.server.accept_anyone) = (Some(pins(&["someone else"])), false);
        assert_refused(&setup, 1, if mode.1 { unlisted("client") } else { Error::Anonymous });
    }
}

#[test]
fn settings_that_do_not_meet_are_named() {
    let mut setup = Setup::new((PreDistributed, false));
    setup.server.kems = vec![algorithm("X-Wing")];
    assert_refused(&setup, 1, Error::KemNotAccepted { theirs: Some(algorithm(KEM)) });
    (setup.client.suites, setup.server.suites) =
        (CipherSuite::ALL[..1].into(), CipherSuite::ALL[1..].into());
    assert_refused(&setup, 1, Error::NoCommonSuite);

    let mut setup = Setup::new((PreDistributed, false));
    setup.server.identities = vec![Identity::new(key("X-Wing", "server"))];
    assert_refused(&setup, 1, Error::NoUsableKey);
}

#[test]
fn a_mceliece_key_is_only_ever_pre_distributed() {
    for name in ["mceliece348864f", "mceliece348864f-EtM-Poly1305"] {
        let (large, mut setup) = (key(name, "server"), Setup::new((PreDistributed, true)));
        (setup.client.server_key, setup.client.trust) =
            (Some(large.encapsulation_key()), Trust::default());
        setup.server.identities = vec![Identity::new(large.clone())];
        let mut pair = setup.start();
        assert!(pair.settle().iter().all(|flight| flight.len() < 2000));
        pair.assert_connected();

        let mut stale = setup.clone();
        stale.client.server_key = Some(key(name, "retired").encapsulation_key());
        assert_refused(&stale, 1, Error::NoUsableKey);
        let mut anonymous = setup.clone();
        anonymous.client.identity = None;
        assert_refused(&anonymous, 1, Error::Anonymous);

        let too_large = Error::KeyTooLarge { algorithm: algorithm(name), limit: 65_535 };
        let as_ephemeral = ClientConfig { kem: algorithm(name), ..setup.client.clone() };
        let as_client =
            ClientConfig { identity: Some(Identity::new(large.clone())), ..setup.client };
        assert_eq!(
            [as_ephemeral, as_client].map(|config| Client::new(config).unwrap_err()),
            [too_large.clone(), too_large]
        );
        let certificate = AUTHORITY.issue(&large.encapsulation_key(), &[NAME], BOTH, days(1..2));
        assert!(certificate.unwrap_err().to_string().contains("pin the key"));
    }
}

#[test]
fn unsound_settings_are_refused_at_once() {
    let good = Setup::new((Full, false)).with_certificates().client;
    let single_use = kemkit::any::EphemeralKey::generate(algorithm("ML-KEM-EtM-512-GMAC")).unwrap();
    let borrowed_chain = Identity { key: key(KEM, "other"), ..certified("client", NAME) };
    for (config, cause) in [
        (ClientConfig::default(), "trust no key"),
        (ClientConfig { server_name: None, ..good.clone() }, "go together"),
        (
            ClientConfig { server_name: Some("no name".into()), ..good.clone() },
            "neither a DNS name",
        ),
        (ClientConfig { suites: vec![], ..good.clone() }, "cipher suite"),
        (
            ClientConfig { server_key: Some(single_use.encapsulation_key()), ..good.clone() },
            "cannot be a long-term key",
        ),
        (ClientConfig { identity: Some(borrowed_chain), ..good }, "for another key"),
    ] {
        assert!(Client::new(config).unwrap_err().to_string().contains(cause), "{cause}");
    }

    let good = Setup::new((Full, true)).server;
    let large =
        Trust { keys: vec![key("mceliece348864f", "client").encapsulation_key()], ..pins(&[]) };
    for (config, cause) in [
        (ServerConfig { identities: vec![], ..good.clone() }, "no identity"),
        (ServerConfig { kems: vec![], ..good.clone() }, "no KEM"),
        (ServerConfig { kems: Algorithm::all().collect(), ..good.clone() }, "TLS field"),
        (ServerConfig { suites: vec![], ..good.clone() }, "no cipher suite"),
        (ServerConfig { clients: Some(large), ..good.clone() }, "TLS field"),
        (ServerConfig::new(good.identities[0].clone()), "one rule for its clients"),
        (ServerConfig { accept_anyone: true, ..good.clone() }, "one rule for its clients"),
        (ServerConfig { clients: Some(Trust::default()), ..good }, "trust no key"),
    ] {
        assert!(Server::new(config).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn a_suite_is_offered_once_however_often_it_is_listed() {
    let mut setup = Setup::new((Full, false));
    setup.client.suites = CipherSuite::ALL.repeat(20_000);
    assert_eq!(setup.start().take(0), Setup::new((Full, false)).start().take(0));
}

#[test]
fn a_pin_is_for_one_algorithm() {
    let (own, mut setup) = (key("FrodoKEM-640-AES", "server"), Setup::new((Full, false)));
    let public = own.encapsulation_key();
    let twin = EncapsulationKey::from_bytes(algorithm("FrodoKEM-640-SHAKE"), public.as_bytes());
    setup.client.trust.keys =
        vec![twin.unwrap(), key("FrodoKEM-640-AES", "other").encapsulation_key()];
    setup.server.identities = vec![Identity::new(own)];
    assert_refused(&setup, 0, Error::UnlistedKey { fingerprint: public.fingerprint() });
}

#[test]
fn a_fall_back_sends_the_key_that_the_client_holds_or_else_one_that_fits() {
    let mut setup = Setup::new((FallBack, true));
    setup.server.identities.push(Identity::new(key(KEM, "retired")));
    setup.server.suites.remove(0);
    let sent = |setup: &Setup| setup.run().0[0].peer().unwrap().key.clone();
    assert_eq!(sent(&setup), key(KEM, "retired").encapsulation_key());

    let large = key("mceliece348864f", "server");
    setup.client.server_key = Some(large.encapsulation_key());
    setup.server.identities.insert(0, Identity::new(large));
    assert_eq!(sent(&setup), key(KEM, "server").encapsulation_key());
}
