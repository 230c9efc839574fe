//! Senders and receivers: sequences of messages, exports, PSK mode and the limits.

use kemkit::any::DecapsulationKey;
use kemkit::hpke::{Error, Psk, Receiver, Sender, Suite, derive_key};
use kemkit_testing::flipped;

use super::all_suites;
use crate::algorithm;

fn key() -> DecapsulationKey {
    derive_key(algorithm("ML-KEM-512"), &[1; 32]).unwrap()
}

fn pair(suite: Suite, info: &[u8], psk: Option<Psk>) -> Result<(Sender, Receiver), Error> {
    let (enc, sender) = Sender::new(&key().encapsulation_key(), suite, info, psk)?;
    Ok((sender, Receiver::new(&key(), suite, info, psk, &enc)?))
}

#[test]
fn messages_open_once_and_in_order_and_an_error_changes_nothing() {
    for suite in all_suites().filter(|suite| suite.ids().1 != 0xffff) {
        let (mut sender, mut receiver) = pair(suite, b"info", None).unwrap();
        let [first, second] = [(); 2].map(|()| sender.seal(b"aad", b"same").unwrap());
        assert_eq!(receiver.open(b"aad", &second), Err(Error::Rejected));
        assert_eq!(receiver.open(b"", &first), Err(Error::Rejected));
        assert_eq!(receiver.open(b"aad", &flipped(&first, 0)), Err(Error::Rejected));
        let truncated = Error::Truncated { minimum: 16, actual: 15 };
        assert_eq!(receiver.open(b"aad", &first[..15]), Err(truncated));
        assert_eq!(receiver.open(b"aad", &first).unwrap(), b"same");
        assert_eq!(receiver.open(b"aad", &first), Err(Error::Rejected));
        assert_eq!(receiver.open(b"aad", &second).unwrap(), b"same");
    }
}

#[test]
fn every_suite_exports_up_to_its_limit() {
    assert_eq!(all_suites().count(), 28);
    for suite in all_suites() {
        let maximum = match suite.ids().0 {
            1 => 8160,
            2 => 12_240,
            3 => 16_320,
            _ => 65_535,
        };
        let (sender, receiver) = pair(suite, b"", None).unwrap();
        let (context, mut sent, mut received) =
            (vec![2; 70_000], vec![0; maximum], vec![1; maximum]);
        sender.export(&context, &mut sent).unwrap();
        receiver.export(&context, &mut received).unwrap();
        assert!(sent == received, "{suite:?}");
        let too_long = Error::AboveMaximum { what: "export", maximum, actual: maximum + 1 };
        assert_eq!(sender.export(b"", &mut vec![0; maximum + 1]), Err(too_long));
        sender.export(b"", &mut []).unwrap();
    }
}

#[test]
fn an_export_only_suite_seals_and_opens_nothing() {
    let (mut sender, mut receiver) = pair(Suite::Shake256ExportOnly, b"", None).unwrap();
    assert_eq!(sender.seal(b"", b""), Err(Error::ExportOnly));
    assert_eq!(receiver.open(b"", &[0; 16]), Err(Error::ExportOnly));
}

#[test]
fn psk_mode_takes_the_same_key_and_identifier_at_both_ends() {
    let psk = |key: &'static [u8; 32], id: &'static [u8]| Some(Psk::new(key, id).unwrap());
    let choices = [None, psk(&[1; 32], b"a"), psk(&[2; 32], b"a"), psk(&[1; 32], b"b")];
    for suite in [Suite::Sha256Aes128Gcm, Suite::Shake128Aes128Gcm] {
        for (sent_with, &psk) in choices.iter().enumerate() {
            let (enc, mut sender) =
                Sender::new(&key().encapsulation_key(), suite, b"", psk).unwrap();
            let ciphertext = sender.seal(b"", b"hello").unwrap();
            for (opened_with, &psk) in choices.iter().enumerate() {
                let mut receiver = Receiver::new(&key(), suite, b"", psk, &enc).unwrap();
                assert_eq!(receiver.open(b"", &ciphertext).is_ok(), sent_with == opened_with);
            }
        }
    }
}

#[test]
fn inputs_that_are_too_short_are_refused() {
    let short = |what, minimum| Error::BelowMinimum { what, minimum, actual: minimum - 1 };
    assert_eq!(Psk::new(&[1; 31], b"id").unwrap_err(), short("pre-shared key", 32));
    assert_eq!(Psk::new(&[1; 32], b"").unwrap_err(), short("pre-shared key's identifier", 1));
    let refused = derive_key(algorithm("X-Wing"), &[1; 31]).unwrap_err();
    assert_eq!(refused, short("keying material", 32));
    let refused = Receiver::new(&key(), Suite::Sha256Aes128Gcm, b"", None, &[0; 767]).unwrap_err();
    assert_eq!(refused, Error::Kem(kemkit::Error::CiphertextLength { expected: 768, actual: 767 }));
}

#[test]
fn a_single_stage_kdf_refuses_a_length_that_it_cannot_encode() {
    let (long, suite) = (&vec![1; 65_536][..], Suite::Shake128Aes128Gcm);
    let longest = &long[1..];
    pair(suite, longest, Some(Psk::new(longest, longest).unwrap())).unwrap();
    for (what, info, psk, id) in [
        ("info", long, longest, longest),
        ("pre-shared key", longest, long, longest),
        ("pre-shared key's identifier", longest, longest, long),
    ] {
        let psk = Some(Psk::new(psk, id).unwrap());
        let too_long = Error::AboveMaximum { what, maximum: 65_535, actual: 65_536 };
        assert_eq!(pair(suite, info, psk).unwrap_err(), too_long);
        assert_eq!(Receiver::new(&key(), suite, info, psk, &[0; 768]).unwrap_err(), too_long);
        pair(Suite::Sha256Aes128Gcm, info, psk).unwrap();
    }
}

#[test]
fn debug_shows_no_secret() {
    let psk = Psk::new(&[1; 32], b"id").unwrap();
    let (sender, receiver) = pair(Suite::Sha256Aes128Gcm, b"", Some(psk)).unwrap();
    assert_eq!(
        format!("{psk:?} {sender:?} {receiver:?}"),
        "Psk(..) Sender { suite: Sha256Aes128Gcm, .. } Receiver { suite: Sha256Aes128Gcm, .. }"
    );
}
