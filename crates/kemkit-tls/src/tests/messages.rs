//! Handshake messages that break RFC 8446's rules, each with its error and its alert.

use kemkit_wire::Writer;

use super::*;
use crate::HandshakeKind::{FallBack, Full, PreDistributed};
use crate::handshake::message::extension::{self, *};
use crate::handshake::message::{self, Kind, Message};

type Mode = (HandshakeKind, bool);

/// A hello, taken apart.
struct Hello {
    /// From the session identifier to the compression.
    fields: Vec<u8>,
    extensions: Vec<(u16, Vec<u8>)>,
    trailer: Vec<u8>,
}

impl Hello {
    fn body(&mut self, code: u16) -> &mut Vec<u8> {
        &mut self.extensions.iter_mut().find(|(its, _)| *its == code).unwrap().1
    }

    fn remove(&mut self, code: u16) {
        self.extensions.retain(|(its, _)| *its != code);
    }

    fn add(&mut self, code: u16, body: &[u8]) {
        self.extensions.push((code, body.into()));
    }
}

type Edit = fn(&mut Hello);

/// The end that has just received the edited hello of `side`.
fn after_hello(mode: Mode, side: usize, edit: impl Fn(&mut Hello)) -> Connection {
    let mut pair = Setup::new(mode).start();
    let mut flight = pair.take(0);
    if side == 1 {
        feed(&mut pair.0[1], &flight, usize::MAX);
        flight = pair.take(1);
    }
    let (original, kind) =
        (&records(&flight)[0][5..], [Kind::ClientHello, Kind::ServerHello][side]);
    let mut body = Message(original).body(kind).unwrap();
    let (start, fields) = (body.take(34).unwrap(), body.take([11, 4][side]).unwrap().into());
    let (mut list, mut hello) =
        (body.vector::<2>().unwrap(), Hello { fields, extensions: vec![], trailer: vec![] });
    while !list.is_empty() {
        hello.add(list.u16().unwrap(), list.vector::<2>().unwrap().rest());
    }
    edit(&mut hello);

    let mut body = [start, &hello.fields].concat();
    body.nested::<2>(|out| {
        for (code, body) in &hello.extensions {
            extension::encode(out, *code, |out| out.extend(body));
        }
    });
    body.extend(hello.trailer);
    let mut record = vec![22, 3, 3];
    record.vector::<2>(&framed(kind, &body));
    let mut receiver = pair.0.into_iter().nth(1 - side).unwrap();
    feed(&mut receiver, &record, usize::MAX);
    receiver
}

fn framed(kind: Kind, body: &[u8]) -> Vec<u8> {
    let mut message = vec![kind as u8];
    message.vector::<3>(body);
    message
}

#[track_caller]
fn assert_hello_refused(
    mode: Mode,
    side: usize,
    edit: impl Fn(&mut Hello),
    error: Error,
    alert: u8,
) {
    let receiver = after_hello(mode, side, edit);
    assert_eq!(
        (receiver.check(), receiver.outgoing()),
        (Err(error), &[21, 3, 3, 0, 2, 2, alert][..])
    );
}

#[test]
fn what_neither_hello_may_have() {
    let mode = (PreDistributed, true);
    for (side, what) in [(0, "ClientHello"), (1, "ServerHello")] {
        let illegal: [(Edit, _); 4] = [
            (|it| _ = it.fields.splice(..1, [1, 9]), "session identifier"),
            (|it| *it.fields.last_mut().unwrap() = 1, "compression method"),
            (|it| it.add(EARLY_AUTH, &[]), "repetition of an extension"),
            (
                |it| [7, 8, 7].into_iter().for_each(|code| it.add(code, &[])),
                "repetition of an extension",
            ),
        ];
        for (edit, what) in illegal {
            assert_hello_refused(mode, side, edit, Error::Illegal { what }, 47);
        }
        for code in [KEY_SHARE, STORED_AUTH_KEY, EARLY_AUTH] {
            assert_hello_refused(
                mode,
                side,
                |it| it.body(code).push(0),
                Error::Malformed { what },
                50,
            );
        }
        assert_hello_refused(mode, side, |it| it.trailer.push(0), Error::Malformed { what }, 50);
        let foreign = Error::Foreign { looks_like: Some("ordinary TLS") };
        assert_hello_refused(mode, side, |it| it.remove(SUPPORTED_VERSIONS), foreign, 70);
        let missing = Error::MissingExtension { code: KEY_SHARE };
        assert_hello_refused(mode, side, |it| it.remove(KEY_SHARE), missing, 109);
    }
}

#[test]
fn what_a_client_hello_may_not_have() {
    let mode = (PreDistributed, true);
    for code in [SUPPORTED_GROUPS, SIGNATURE_ALGORITHMS, STORED_AUTH_KEY] {
        assert_hello_refused(mode, 0, |it| it.remove(code), Error::MissingExtension { code }, 109);
    }
    let malformed: [Edit; 7] = [
        |it| it.body(SUPPORTED_VERSIONS).push(0),
        |it| it.body(SUPPORTED_GROUPS).push(0),
        |it| it.fields = vec![0, 0, 0, 1, 0],
        |it| *it.body(SIGNATURE_ALGORITHMS) = vec![0, 0],
        |it| *it.body(SIGNATURE_ALGORITHMS) = vec![0, 3, 1, 2, 3],
        |it| *it.body(STORED_AUTH_KEY) = vec![0, 0, 1, 9],
        |it| *it.body(STORED_AUTH_KEY) = vec![1, 9, 0, 0],
    ];
    for edit in malformed {
        assert_hello_refused(mode, 0, edit, Error::Malformed { what: "ClientHello" }, 50);
    }
    let illegal = Error::Illegal { what: "key share" };
    assert_hello_refused(mode, 0, |it| it.body(SUPPORTED_GROUPS)[3] ^= 1, illegal, 47);
    let other_range =
        |it: &mut Hello| [SUPPORTED_GROUPS, KEY_SHARE].map(|code| it.body(code)[2] = 0)[0];
    assert_hello_refused(mode, 0, other_range, Error::KemNotAccepted { theirs: None }, 40);
    let invalid = Error::Kem(kemkit::Error::ModulusCheck);
    assert_hello_refused(mode, 0, |it| it.body(KEY_SHARE)[6..12].fill(0xff), invalid, 47);
}

#[test]
fn a_server_passes_over_what_a_later_client_may_add() {
    let server = after_hello((PreDistributed, false), 0, |it| {
        it.add(0x1234, b"unknown");
        for (code, first) in [(SUPPORTED_GROUPS, &[0, 29][..]), (KEY_SHARE, &[0, 29, 0, 1, 9])] {
            let list = std::mem::take(it.body(code));
            it.body(code).vector::<2>(&[first, &list[2..]].concat());
        }
    });
    assert_eq!((server.check(), server.handshake_kind()), (Ok(()), Some(PreDistributed)));
}

#[test]
fn a_server_chooses_only_what_was_offered() {
    let unsolicited: [(Mode, u16, &[u8]); 3] = [
        ((Full, false), 0x1234, &[]),
        ((Full, false), STORED_AUTH_KEY, &[1]),
        ((PreDistributed, false), EARLY_AUTH, &[]),
    ];
    for (mode, code, body) in unsolicited {
        assert_hello_refused(
            mode,
            1,
            |it| it.add(code, body),
            Error::UnsolicitedExtension { code },
            110,
        );
    }
    let early = "a form of early authentication";
    let not_offered: [(Mode, Edit, _); 4] = [
        ((Full, false), |it| it.fields[2] = 4, "a cipher suite"),
        ((Full, false), |it| it.body(KEY_SHARE)[1] ^= 1, "a KEM"),
        ((FallBack, true), |it| it.add(EARLY_AUTH, &[]), early),
        ((PreDistributed, true), |it| it.fields[2] = 2, early),
    ];
    for (mode, edit, what) in not_offered {
        assert_hello_refused(mode, 1, edit, Error::NotOffered { what }, 47);
    }

    let mut setup = Setup::new((Full, false));
    let reply = setup.start().settle().remove(1);
    setup.client.suites.remove(0);
    let Pair([mut client, _]) = setup.start();
    feed(&mut client, &reply, usize::MAX);
    assert_eq!(client.check(), Err(Error::NotOffered { what: "a cipher suite" }));
}

/// The client's error when the server's message of `kind` is `forged`.
fn refusal(setup: &Setup, kind: Kind, forged: Vec<u8>) -> Error {
    let mut pair = setup.start();
    pair.0[1].cx.tap.change =
        Some(Box::new(
            move |_, message| {
                if Message(message).is(kind) { forged.clone() } else { message.into() }
            },
        ));
    pair.settle();
    pair.errors()[0].clone().unwrap()
}

#[test]
fn what_the_encrypted_messages_may_not_have() {
    use Kind::*;
    let malformed = |what| (Error::Malformed { what }, 50);
    let unsolicited = (Error::UnsolicitedExtension { code: 5 }, 110);
    let context = (Error::Illegal { what: "request context" }, 47);
    let bare = crate::cert::public_key::encode(&key(KEM, "server").encapsulation_key()).unwrap();
    let setup = Setup::new((Full, true));
    for (kind, body, expected) in [
        (EncryptedExtensions, &[0, 4, 0, 5, 0, 0][..], unsolicited.clone()),
        (EncryptedExtensions, &[0, 0, 0], malformed("EncryptedExtensions")),
        (CertificateRequest, &[0, 0, 0], (Error::MissingExtension { code: 13 }, 109)),
        (CertificateRequest, &[1, 9, 0, 0], context.clone()),
        (Certificate, &[0, 0, 0, 0], malformed("Certificate")),
        (Certificate, &[0, 0, 0, 5, 0, 0, 0, 0, 0], malformed("Certificate")),
        (Certificate, &[0, 0, 0, 10, 0, 0, 1, 9, 0, 4, 0, 5, 0, 0], unsolicited),
        (Certificate, &message::certificate(&[&bare, &bare])[4..], malformed("Certificate")),
        (CertificateRequest, &[0, 0, 0, 9], malformed("CertificateRequest")),
        (
            Certificate,
            &[&message::certificate(&[&bare])[4..], &[9]].concat(),
            malformed("Certificate"),
        ),
        (Encapsulation, &[0, 0, 0, 9], malformed("KEMEncapsulation")),
        (Encapsulation, &[1, 9, 0, 0], context),
        (Finished, &[], (Error::BadFinished, 51)),
    ] {
        let error = refusal(&setup, kind, framed(kind, body));
        assert_eq!((error.clone(), error.alert().unwrap()), expected, "{body:?}");
    }
    for (kind, forged, what) in [
        (CertificateRequest, message::certificate_request(&[1]).repeat(2), "CertificateRequest"),
        (Finished, message::key_update(false), "KeyUpdate"),
        (Finished, vec![4, 0, 0, 0], "handshake message"),
    ] {
        assert_eq!(refusal(&setup, kind, forged), Error::Unexpected { what });
    }
}

#[test]
fn a_client_without_a_key_takes_no_challenge() {
    let mut setup = Setup::new((Full, true));
    setup.client.identity = None;
    let mut pair = setup.start();
    let bare = crate::cert::public_key::encode(&key(KEM, "client").encapsulation_key()).unwrap();
    pair.0[0].cx.tap.change = Some(Box::new(move |_, message| {
        if message[0] == 11 { message::certificate(&[&bare]) } else { message.into() }
    }));
    pair.settle();
    assert_eq!(pair.errors()[0], Some(Error::Unexpected { what: "KEMEncapsulation" }));
}

#[test]
fn a_message_that_changes_the_key_ends_its_record() {
    for kind in [Kind::ServerHello, Kind::Finished] {
        let mut pair = Setup::new((PreDistributed, false)).start();
        pair.0[1].cx.tap.change = Some(Box::new(move |_, message| {
            [message, if Message(message).is(kind) { &[8] } else { &[] }].concat()
        }));
        pair.settle();
        let error = Error::Unexpected { what: "message across a change of key" };
        assert_eq!(pair.errors()[0], Some(error));
    }
}
