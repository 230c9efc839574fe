//! The record layer's rules (RFC 8446, sections 5 and 6).

use super::data::connected;
use super::*;
use crate::CipherSuite;
use crate::HandshakeKind::{Full, PreDistributed};
use crate::record::{ALERT, APPLICATION_DATA, HANDSHAKE, MAX_CONTENT_LEN, Outbox};
use crate::schedule::Block;

fn unexpected(what: &'static str) -> (Error, u8) {
    (Error::Unexpected { what }, 10)
}

/// The server has `error`, and the client its alert.
#[track_caller]
fn assert_fails(mut pair: Pair, (error, code): (Error, u8)) {
    pair.settle();
    assert_eq!(pair.errors(), [Some(Error::Alert { code }), Some(error)]);
}

/// Sends `inner` as the whole plaintext of one record, with its type and any padding.
fn push_inner(pair: &mut Pair, inner: &[u8]) {
    let (&last, rest) = inner.split_last().unwrap();
    pair.0[0].cx.outbox.push_one(last, rest);
}

#[test]
fn a_bad_header_is_refused_without_its_body() {
    let too_long = |limit| (Error::RecordTooLong { limit, actual: limit + 1 }, 22);
    for (bytes, expected) in [
        (&[22, 3, 3, 0x40, 1][..], too_long(0x4000)),
        (&[23, 3, 3, 0x41, 1], too_long(0x4100)),
        (&[20, 3, 3, 0, 1], unexpected("type of record")),
        (&[22, 3, 3, 0, 5, 24, 0, 0, 1, 0], unexpected("record in the clear")),
        (&[23, 3, 3, 0, 1, 0], (Error::BadRecord, 20)),
    ] {
        let mut pair = connected();
        feed(&mut pair.0[1], bytes, usize::MAX);
        assert_fails(pair, expected);
    }
    for (bytes, expected) in [
        (
            &[22, 3, 3, 0, 4, 1, 1, 0, 0][..],
            (Error::MessageTooLong { limit: 0xffff, actual: 0x10000 }, 50),
        ),
        (&[23, 3, 3, 0, 0], unexpected("encrypted record")),
    ] {
        let mut pair = Setup::new((Full, false)).start();
        feed(&mut pair.0[1], bytes, usize::MAX);
        assert_fails(pair, expected);
    }
}

#[test]
fn a_bad_plaintext_is_refused() {
    let inside = unexpected("record inside a handshake message");
    let oversized = [&[7; MAX_CONTENT_LEN][..], &[APPLICATION_DATA, 0]].concat();
    for (plaintexts, expected) in [
        (&[&[0, 0][..]][..], unexpected("empty record")),
        (&[&[HANDSHAKE]], unexpected("record")),
        (&[&[ALERT]], unexpected("record")),
        (&[&[1, 20]], unexpected("record")),
        (&[&[1, 0, 1, 0, ALERT]], (Error::Malformed { what: "alert" }, 50)),
        (&[&[24, HANDSHAKE], &[7, APPLICATION_DATA]], inside.clone()),
        (&[&[24, HANDSHAKE], &[1, 0, ALERT]], inside),
        (&[&[24, 0, 0, 1, 2, HANDSHAKE]], (Error::Illegal { what: "request in KeyUpdate" }, 47)),
        (&[&[24, 0, 0, 0, HANDSHAKE]], (Error::Malformed { what: "KeyUpdate" }, 50)),
        (&[&[24, 0, 0, 1, 0, 24, HANDSHAKE]], unexpected("message across a change of key")),
        (&[&[20, 0, 0, 0, HANDSHAKE]], unexpected("Finished")),
        (&[&oversized], (Error::RecordTooLong { limit: 0x4001, actual: 0x4002 }, 22)),
    ] {
        let mut pair = connected();
        plaintexts.iter().for_each(|inner| push_inner(&mut pair, inner));
        assert_fails(pair, expected);
    }
}

#[test]
fn padding_and_empty_data_are_passed_over() {
    let mut pair = connected();
    push_inner(&mut pair, &[APPLICATION_DATA]);
    push_inner(&mut pair, &[&[7, 0, APPLICATION_DATA][..], &[0; MAX_CONTENT_LEN - 2]].concat());
    pair.settle();
    assert_eq!([(); 2].map(|()| pair.0[1].read(&mut [0; 9])), [Ok(Some(2)), Ok(None)]);
}

#[test]
fn the_version_of_a_later_record_is_ignored() {
    let mut pair = Setup::new((Full, false)).start();
    let hello = pair.take(0);
    let length = (hello.len() as u16 - 6).to_be_bytes();
    feed(&mut pair.0[1], &[&[22, 3, 1, 0, 1, 1, 22, 9, 9], &length[..], &hello[6..]].concat(), 99);
    pair.settle();
    pair.assert_connected();
}

#[test]
fn neither_data_nor_a_clean_end_comes_before_finished() {
    for (forged, error) in [
        (&[7, APPLICATION_DATA][..], Error::Unexpected { what: "record" }),
        (&[1, 0, ALERT], Error::Alert { code: 0 }),
    ] {
        // The client is left with its handshake key.
        let mut pair = Setup::new((PreDistributed, false)).start();
        let hello = pair.take(0);
        feed(&mut pair.0[1], &hello, usize::MAX);
        let reply = pair.take(1);
        feed(&mut pair.0[0], &records(&reply)[0], usize::MAX);
        push_inner(&mut pair, forged);
        pair.settle();
        assert_eq!(pair.0[1].read(&mut [0; 9]), Err(error));
    }
}

#[test]
fn each_cipher_checks_its_tag() {
    kemkit_testing::on_each_backend(|| {
        for suite in CipherSuite::ALL {
            let mut setup = Setup::new((PreDistributed, false));
            setup.client.suites = vec![suite];
            let mut pair = setup.run();
            pair.0[0].write(b"pay me").unwrap();
            let mut record = pair.take(0);
            *record.last_mut().unwrap() ^= 1;
            feed(&mut pair.0[1], &record, usize::MAX);
            assert_fails(pair, (Error::BadRecord, 20));
        }
    });
}

#[test]
fn an_updated_key_is_that_of_section_7_2() {
    let (old, mut new) = ([7; 32], [0; 32]);
    let hkdf = hkdf::Hkdf::<sha2::Sha256>::from_prk(&old).unwrap();
    hkdf.expand(b"\x00\x20\x11tls13 traffic upd\x00", &mut new).unwrap();
    let [updated, expected] = [(old, true), (new, false)].map(|(secret, updates)| {
        let mut outbox = Outbox::default();
        outbox.set_key(Some(Block::new(CipherSuite::Aes128GcmSha256, &secret)));
        if updates {
            outbox.push(APPLICATION_DATA, b"before");
            outbox.sent(usize::MAX);
            outbox.update_key();
        }
        outbox.push(APPLICATION_DATA, b"after");
        outbox.pending().to_vec()
    });
    assert_eq!(updated, expected);
}
