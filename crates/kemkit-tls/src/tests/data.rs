//! Data on an established connection.

use super::*;
use crate::CipherSuite;
use crate::HandshakeKind::{Full, PreDistributed};
use crate::handshake::message;
use crate::record::{ALERT, APPLICATION_DATA, HANDSHAKE};

pub fn connected() -> Pair {
    Setup::new((PreDistributed, false)).run()
}

#[test]
fn much_data_arrives_whole_across_key_updates() {
    let (mut stream, data) = (Stream::new("sizes"), Stream::new("data").bytes(1 << 20));
    for (suite, from) in CipherSuite::ALL.into_iter().zip([0, 1, 0]) {
        let mut setup = Setup::new((PreDistributed, false));
        setup.client.suites = vec![suite];
        let (mut pair, mut unsent, mut received) = (setup.run(), &data[..], Vec::<u8>::new());
        let [sender, receiver] = pair.0.get_disjoint_mut([from, 1 - from]).unwrap();
        while received.len() < data.len() {
            unsent = &unsent
                [sender.write(&unsent[..unsent.len().min(stream.below(100_000))]).unwrap()..];
            assert!(sender.outgoing().len() < 50_000 && sender.cx.outbox.records_under_key() <= 8);
            sender.sent(feed(receiver, sender.outgoing(), 1 + stream.below(40_000)));
            let mut buffer = vec![0; 1 + stream.below(20_000)];
            let count = receiver.read(&mut buffer).unwrap();
            received.extend(&buffer[..count.unwrap_or(0)]);
        }
        assert!(received == data, "{suite:?}");
    }
}

#[test]
fn data_may_follow_the_senders_finished_at_once() {
    for (kind, flights_before) in [(PreDistributed, 1), (Full, 2)] {
        let (mut pair, from) =
            (Setup::new((kind, false)).sending_early().start(), flights_before % 2);
        for n in 0..flights_before {
            let flight = pair.take(n % 2);
            feed(&mut pair.0[1 - n % 2], &flight, usize::MAX);
        }
        assert!(pair.exported()[from].is_err());
        assert_eq!(pair.send(from, b"early").unwrap(), b"early");
    }
}

#[test]
fn a_requested_key_update_is_answered_before_the_next_data() {
    let mut pair = connected();
    pair.0[0].cx.outbox.push(HANDSHAKE, &message::key_update(true));
    pair.0[0].cx.outbox.update_key();
    assert_eq!(pair.send(0, b"ping").unwrap(), b"ping");
    pair.0[1].write(b"pong").unwrap();
    assert_eq!(records(pair.0[1].outgoing()).len(), 2);
    pair.settle();
    assert_eq!(pair.0[0].read(&mut [0; 9]), Ok(Some(4)));
}

#[test]
fn closing_one_direction_leaves_the_other_open() {
    let mut pair = connected();
    pair.0[0].close();
    pair.settle();
    assert_eq!((pair.0[1].received(0), pair.0[1].read(&mut [0; 9])), (Ok(()), Ok(Some(0))));
    assert_eq!(pair.send(1, b"reply").unwrap(), b"reply");
    assert_eq!(pair.0[0].write(b"more"), Err(Error::Closed));
}

#[test]
fn an_end_without_close_notify_is_a_truncation_after_the_data() {
    let mut pair = connected();
    pair.0[0].write(b"last words").unwrap();
    pair.settle();
    let server = &mut pair.0[1];
    // There is no room while data waits, so this is no end.
    assert_eq!((server.received(0), server.read(&mut [0; 99])), (Ok(()), Ok(Some(10))));
    assert_eq!((server.read(&mut [0; 99]), server.received(0)), (Ok(None), Err(Error::Truncated)));
    assert_eq!(server.read(&mut [0; 99]), Err(Error::Truncated));
    assert_eq!(server.write(b"hello?"), Err(Error::Truncated));
}

#[test]
fn a_forged_close_notify_is_no_end() {
    let mut pair = connected();
    feed(&mut pair.0[1], &[ALERT, 3, 3, 0, 2, 1, 0], usize::MAX);
    assert_eq!(pair.0[1].read(&mut [0; 9]), Err(Error::Unexpected { what: "alert in the clear" }));
}

#[test]
fn a_replayed_or_altered_record_ends_the_connection() {
    for is_replay in [false, true] {
        let mut pair = connected();
        pair.0[0].write(b"pay me").unwrap();
        let mut bytes = pair.take(0).repeat(2);
        bytes[9] ^= u8::from(!is_replay);
        feed(&mut pair.0[1], &bytes, usize::MAX);
        if is_replay {
            assert_eq!(pair.0[1].read(&mut [0; 9]), Ok(Some(6)));
        }
        assert_eq!(pair.0[1].read(&mut [0; 9]), Err(Error::BadRecord));
        pair.settle();
        assert_eq!(pair.errors()[0], Some(Error::Alert { code: 20 }));
    }
}

#[test]
fn a_message_may_not_ride_on_the_key_before_its_own() {
    let mut pair = connected();
    pair.0[0].cx.outbox.push(HANDSHAKE, &message::key_update(false).repeat(2));
    pair.settle();
    assert_eq!(
        pair.errors()[1],
        Some(Error::Unexpected { what: "message across a change of key" })
    );
}

#[test]
fn exports_differ_by_label_and_context_and_are_bounded() {
    let pair = connected();
    let export = |label: &[u8], context: &[u8], len| {
        let mut out = vec![0; len];
        pair.0[0].export(label, context, &mut out).map(|()| out)
    };
    assert_ne!(export(b"a", b"", 32), export(b"b", b"", 32));
    assert_ne!(export(b"a", b"", 32), export(b"a", b"x", 32));
    assert!(export(&[b'a'; 249], b"", 8160).is_ok());
    for (label, len) in [(0, 32), (250, 32), (1, 8161)] {
        assert_eq!(export(&vec![b'a'; label], b"", len), Err(Error::ExportLength));
    }
}

#[test]
fn more_bytes_than_there_was_room_for_are_not_taken() {
    let mut pair = connected();
    let room = pair.0[1].incoming().len();
    assert_eq!(pair.0[1].received(room + 1), Err(Error::Overrun));
    pair.0[0].write(b"unread").unwrap();
    pair.settle();
    assert_eq!(pair.0[1].received(1), Err(Error::Overrun));
    assert_eq!(pair.0[1].read(&mut [0; 9]), Ok(Some(6)));
    pair.assert_connected();
}

#[test]
fn closing_abandons_a_handshake() {
    let mut pair = Setup::new((Full, false)).start();
    pair.0[0].close();
    pair.settle();
    assert_eq!(pair.errors(), [Some(Error::Closed), Some(Error::Alert { code: 0 })]);
}

#[test]
fn nothing_follows_a_close_notify_or_counts_after_one() {
    let mut pair = connected();
    pair.0[0].close();
    pair.0[0].cx.outbox.push(APPLICATION_DATA, b"late");
    pair.settle();
    assert_eq!(pair.0[1].read(&mut [0; 9]), Ok(Some(0)));
    feed(&mut pair.0[0], &[0xff; 5], usize::MAX);
    assert!(pair.errors()[0].is_some() && pair.0[0].outgoing().is_empty());
}
