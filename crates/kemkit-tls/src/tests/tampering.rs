//! Handshakes that someone interferes with. None may end with both sides connected.

use super::*;
use crate::HandshakeKind::{FallBack, Full, PreDistributed};
use crate::handshake::message::{self, ClientHello, Message};

/// The stream then ends, as a timeout would end it. Each end must have failed, or be confirmed
/// with the very secret of an undisturbed handshake; and not both confirmed.
#[track_caller]
fn assert_broken(mut pair: Pair, honest: &Pair, case: impl std::fmt::Debug) {
    let exported = pair.exported();
    assert!(exported.iter().any(Result::is_err), "{case:?} went unnoticed");
    for (exported, honest) in exported.iter().zip(honest.exported()) {
        assert!(exported.is_err() || *exported == honest, "{case:?}");
    }
    assert!(pair.0.iter_mut().all(|end| end.received(0).is_err()), "{case:?}");
}

/// In a fall-back nobody reads the early certificate, so damage to it changes nothing.
fn is_skipped(mode: (HandshakeKind, bool), flight: usize, record: usize) -> bool {
    (mode, flight, record) == ((FallBack, true), 0, 1)
}

#[test]
fn a_flipped_bit_on_the_wire() {
    for mode in modes() {
        let (setup, honest) = (Setup::new(mode), Setup::new(mode).run());
        let ends = setup.ends();
        for (target, flight) in setup.start().settle().iter().enumerate() {
            let mut start = 0;
            for (n, record) in
                records(flight).iter().enumerate().filter(|(n, _)| !is_skipped(mode, target, *n))
            {
                // TLS ignores the version of a record in the clear.
                for at in (0..record.len()).filter(|&at| at != 2 || record[0] != 22) {
                    let mut pair = Pair::new(&ends);
                    pair.settle_through(|flight, mut bytes| {
                        if flight == target {
                            bytes[start + at] ^= 1 << (at % 8);
                        }
                        vec![bytes]
                    });
                    assert_broken(pair, &honest, (mode, target, n, at));
                }
                start += record.len();
            }
        }
    }
}

#[test]
fn a_dropped_repeated_or_reordered_record() {
    type Edit = fn(&mut Vec<Vec<u8>>, usize);
    let edits: [Edit; 3] = [
        |all, n| _ = all.remove(n),
        |all, n| all.insert(n, all[n].clone()),
        |all, n| all.swap(0, n),
    ];
    for mode in modes() {
        let (setup, honest) = (Setup::new(mode), Setup::new(mode).run());
        for (target, flight) in setup.start().settle().iter().enumerate() {
            for (n, edit) in (0..records(flight).len())
                .flat_map(|n| (0..2 + n.min(1)).map(move |edit| (n, edit)))
            {
                let mut pair = setup.start();
                pair.settle_through(|flight, bytes| {
                    let mut all = records(&bytes);
                    if flight == target {
                        edits[edit](&mut all, n);
                    }
                    all
                });
                assert_broken(pair, &honest, (mode, target, n, edit));
            }
        }
    }
}

/// As a man in the middle can do while the handshake keys are not yet authenticated.
#[test]
fn a_changed_message_under_the_right_key() {
    type Edit = fn(held: &mut Vec<u8>, message: &[u8]) -> Vec<u8>;
    let changes: [Edit; 5] = [
        |_, _| Vec::new(),
        |_, message| message.repeat(2),
        |_, message| [&message[..message.len() - 1], &[message[message.len() - 1] ^ 1]].concat(),
        |_, message| [&message::key_update(false), message].concat(),
        // Held back until after the next.
        |held, message| std::mem::replace(held, message.to_vec()),
    ];
    for mode in modes() {
        let (setup, honest) = (Setup::new(mode), Setup::new(mode).run());
        for (side, change) in
            (0..2).flat_map(|side| (0..changes.len()).map(move |change| (side, change)))
        {
            for target in setup.start().0[side].cx.tap.seen.len()..honest.0[side].cx.tap.seen.len()
            {
                let (mut pair, mut held) = (setup.start(), Vec::new());
                pair.0[side].cx.tap.change = Some(Box::new(move |n, message| {
                    if n == target {
                        changes[change](&mut held, message)
                    } else {
                        [message, &std::mem::take(&mut held)].concat()
                    }
                }));
                pair.settle();
                assert_broken(pair, &honest, (mode, side, target, change));
            }
        }
    }
}

#[test]
fn a_wrong_finished_is_named() {
    for (mode, side) in modes().flat_map(|mode| [(mode, 0), (mode, 1)]) {
        let mut pair = Setup::new(mode).start();
        pair.0[side].cx.tap.change = Some(Box::new(|_, message| {
            if message[0] == 20 { message::finished(&[0; 32]) } else { message.to_vec() }
        }));
        pair.settle();
        assert_eq!(pair.errors()[1 - side], Some(Error::BadFinished), "{mode:?}");
    }
}

#[test]
fn a_peer_that_shows_a_key_without_having_it() {
    for mode in modes() {
        let (mut client, mut server) = Setup::new(mode).ends();
        std::sync::Arc::get_mut(&mut server.0).unwrap().identities[0].key = key(KEM, "impostor");
        let mut pair = Pair::new(&(client.clone(), server));
        pair.settle();
        assert!(
            pair.errors().contains(&Some(Error::BadRecord)) && !pair.0[0].is_peer_confirmed(),
            "{mode:?}"
        );
        drop(pair);

        let Some(identity) = &mut std::sync::Arc::get_mut(&mut client.0).unwrap().identity else {
            continue;
        };
        identity.key = key(KEM, "impostor");
        let mut pair = Pair::new(&(client, Setup::new(mode).ends().1));
        pair.settle();
        assert!(
            pair.errors().contains(&Some(Error::BadFinished)) && !pair.0[1].is_peer_confirmed(),
            "{mode:?}"
        );
    }
}

#[test]
fn a_replayed_client_is_never_confirmed() {
    for mode in modes() {
        let setup = Setup::new(mode);
        let mut server = setup.ends().1.accept();
        for flight in setup.start().settle().iter().step_by(2) {
            feed(&mut server, flight, usize::MAX);
            assert!(!server.is_peer_confirmed());
        }
        assert_eq!(server.check(), Err(Error::BadRecord), "{mode:?}");
    }
}

#[test]
fn stripping_the_pre_distributed_key_forces_no_fall_back() {
    for is_mutual in [false, true] {
        let mut pair = Setup::new((PreDistributed, is_mutual)).start();
        pair.settle_through(|n, flight| {
            if n > 0 {
                return vec![flight];
            }
            let record = &records(&flight)[0];
            let hello = ClientHello {
                stored_key: None,
                early_auth: false,
                ..ClientHello::decode(Message(&record[5..])).unwrap()
            }
            .encode();
            vec![[&record[..3], &(hello.len() as u16).to_be_bytes(), &hello].concat()]
        });
        assert_eq!(pair.errors(), [Some(Error::BadRecord), Some(Error::BadRecord)]);
    }
}

#[test]
fn other_protocols_are_named() {
    let setup = Setup::new((Full, false));
    let mut flights = setup.start().settle();
    // Each hello with TLS 1.3 in its supported_versions.
    for flight in &mut flights[..2] {
        let extension = flight.windows(3).position(|bytes| bytes == [0, 43, 0]).unwrap();
        let at = extension + 2 + usize::from(flight[extension + 3]);
        flight[at..at + 2].copy_from_slice(&[3, 4]);
    }
    for (to, bytes, looks_like) in [
        (1, &b"GET / HTTP/1.1\r\n"[..], Some("HTTP")),
        (0, b"HTTP/1.1 400 Bad Request\r\n", Some("HTTP")),
        (0, b"SSH-2.0-OpenSSH\r\n", Some("SSH")),
        (1, &[0; 100], None),
        (1, &[22; 100], None),
        (1, &flights[0], Some("ordinary TLS")),
        (0, &flights[1], Some("ordinary TLS")),
    ] {
        let mut pair = setup.start();
        feed(&mut pair.0[to], bytes, usize::MAX);
        assert_eq!(pair.errors()[to], Some(Error::Foreign { looks_like }));
    }
}

#[test]
fn randomly_damaged_messages_never_connect() {
    let mut stream = Stream::new("damage");
    for mode in modes() {
        let setup = Setup::new(mode).with_certificates();
        let (ends, honest) = (setup.ends(), setup.run());
        for _ in 0..300 {
            let (mut pair, side) = (Pair::new(&ends), stream.below(2));
            let (first, end) = (pair.0[side].cx.tap.seen.len(), honest.0[side].cx.tap.seen.len());
            let (target, at, bits) =
                (first + stream.below(end - first), stream.below(300), 1 + stream.below(255) as u8);
            pair.0[side].cx.tap.change = Some(Box::new(move |n, message| {
                let mut changed = message.to_vec();
                changed[at % message.len()] ^= if n == target { bits } else { 0 };
                changed
            }));
            pair.settle();
            assert_broken(pair, &honest, (mode, side, target, at, bits));
        }
    }
}
