//! The key schedule against RFC 8448, and one whole handshake against its published bytes.

use kemkit_testing::{cases, on_each_backend};
use serde_json::{Value, json};

use super::*;
use crate::CipherSuite::Aes128GcmSha256;
use crate::schedule::Block;

#[test]
fn conformance_of_the_key_schedules_steps() {
    for case in cases("tls13/rfc8448_key_schedule.json") {
        let (block, expected) =
            (|field| Block::new(Aes128GcmSha256, &case.bytes(field)), case.bytes("out"));
        let mut out = vec![0; expected.len()];
        match case.text("op") {
            "extract" => out.copy_from_slice(&block("salt").hmac(&case.bytes("ikm"))),
            "finished" => out.copy_from_slice(&block("key").hmac(&case.bytes("transcript_hash"))),
            _ => block("prk").expand_label(
                case.text("label").as_bytes(),
                &case.bytes("context"),
                &mut out,
            ),
        }
        assert_eq!(out, expected, "{}", case.text("step"));
    }
}

#[test]
fn the_published_handshakes() {
    on_each_backend(|| {
        let published: Value =
            serde_json::from_str(include_str!("../../../../vectors/kemtls.json")).unwrap();
        for (name, kind) in
            [("pre-distributed", HandshakeKind::PreDistributed), ("full", HandshakeKind::Full)]
        {
            let mut pair = Setup::new((kind, true)).start();
            let flights = Vec::from_iter(pair.settle().iter().map(hex::encode));
            let data = [(0, b"ping"), (1, b"pong")].map(|(from, data)| {
                pair.0[from].write(data).unwrap();
                hex::encode(pair.take(from))
            });
            let exported = hex::encode(pair.exported()[0].clone().unwrap());
            assert_eq!(
                json!({"flights": flights, "ping": data[0], "pong": data[1], "exported": exported}),
                published[name]
            );
        }
    });
}
