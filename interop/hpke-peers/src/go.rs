//! Go's `crypto/hpke`, in base mode, through the program in `peer.go`.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::exchange::{AAD, EXPORT_ONLY, IKM, INFO, Messages, Reply, algorithm, exchange};

/// Go has neither ML-KEM-512 nor TurboSHAKE.
const KEMS: [u16; 5] = [0x0041, 0x0042, 0x647a, 0x0050, 0x0051];
const KDFS: [u16; 5] = [0x01, 0x02, 0x03, 0x10, 0x11];
const AEADS: [u16; 4] = [1, 2, 3, EXPORT_ONLY];

pub fn run(program: &Path) {
    let mut peer =
        Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut requests = peer.stdin.take().unwrap();
    let mut answers = BufReader::new(peer.stdout.take().unwrap()).lines();
    let mut ask = |[kem, kdf, aead]: [u16; 3], sent: Messages| {
        let fields = [IKM, INFO, AAD, &sent.enc]
            .into_iter()
            .chain(sent.ciphertexts.iter().map(Vec::as_slice));
        writeln!(
            requests,
            "{kem} {kdf} {aead} {}",
            Vec::from_iter(fields.map(hex::encode)).join(" ")
        )
        .unwrap();
        let answer =
            answers.next().unwrap_or_else(|| panic!("Go refused {:x?}", [kem, kdf, aead])).unwrap();
        let mut fields = answer.split(' ').map(|field| hex::decode(field).unwrap());
        let [receiver_export, enc, sender_export] = [(); 3].map(|()| fields.next().unwrap());
        Reply {
            receiver_export,
            sender_export,
            messages: Messages { enc, ciphertexts: fields.collect() },
        }
    };
    for kem in KEMS {
        for ids in KDFS.into_iter().flat_map(|kdf| AEADS.map(|aead| [kem, kdf, aead])) {
            exchange(ids, None, |sent| ask(ids, sent));
        }
        println!(
            "Go agrees in both directions on {}, in {} suites",
            algorithm(kem),
            KDFS.len() * AEADS.len()
        );
    }
    drop(requests);
    assert!(peer.wait().unwrap().success());
}
