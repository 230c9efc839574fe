//! kemkit's side of an exchange, which is the same for every peer.

use kemkit::any::Algorithm;
use kemkit::hpke::{Psk, Receiver, Sender, Suite, derive_key};

pub const IKM: &[u8] = &[0x4b; 40];
pub const INFO: &[u8] = b"interop";
/// It is also the context of the exports.
pub const AAD: &[u8] = b"header";
/// This is more than one hash of any KDF.
pub const EXPORT_LEN: usize = 100;
pub const EXPORT_ONLY: u16 = 0xffff;

/// What a sender transmits.
pub struct Messages {
    pub enc: Vec<u8>,
    pub ciphertexts: Vec<Vec<u8>>,
}

/// A peer derives its key from [`IKM`], opens each message, and seals its reverse under a new context.
pub struct Reply {
    pub receiver_export: Vec<u8>,
    pub sender_export: Vec<u8>,
    pub messages: Messages,
}

/// Sends messages to `peer`, and checks its reply. `ids` are those of the KEM, the KDF and the AEAD.
pub fn exchange(ids: [u16; 3], psk: Option<Psk>, peer: impl FnOnce(Messages) -> Reply) {
    let [kem, kdf, aead] = ids;
    let key = derive_key(algorithm(kem), IKM).unwrap();
    let suite = Suite::from_ids(kdf, aead).unwrap();
    let lengths: &[usize] = if aead == EXPORT_ONLY { &[] } else { &[0, 5, 1000] };
    let plaintexts =
        Vec::from_iter(lengths.iter().map(|&len| Vec::from_iter((0..len).map(|at| at as u8))));

    let (enc, mut sender) = Sender::new(&key.encapsulation_key(), suite, INFO, psk).unwrap();
    let ciphertexts = plaintexts.iter().map(|text| sender.seal(AAD, text).unwrap()).collect();
    let reply = peer(Messages { enc, ciphertexts });

    let mut receiver = Receiver::new(&key, suite, INFO, psk, &reply.messages.enc).unwrap();
    let opened = reply.messages.ciphertexts.iter().map(|ciphertext| {
        let reversed =
            receiver.open(AAD, ciphertext).unwrap_or_else(|error| panic!("{ids:x?}: {error}"));
        Vec::from_iter(reversed.into_iter().rev())
    });
    assert_eq!(Vec::from_iter(opened), plaintexts, "{ids:x?}");
    let mut export = [0; EXPORT_LEN];
    sender.export(AAD, &mut export).unwrap();
    assert_eq!(reply.receiver_export, export, "{ids:x?}");
    receiver.export(AAD, &mut export).unwrap();
    assert_eq!(reply.sender_export, export, "{ids:x?}");
}

pub fn algorithm(kem: u16) -> Algorithm {
    let found = Algorithm::all().find(|algorithm| algorithm.hpke_id() == Some(kem));
    found.unwrap_or_else(|| panic!("kemkit has no KEM {kem:#06x}"))
}
