//! The `hpke` crate, in PSK mode, which neither Go nor the vectors cover.

use hpke::aead::{Aead, AesGcm128, AesGcm256, ChaCha20Poly1305, ExportOnlyAead};
use hpke::kdf::{
    HkdfSha256, HkdfSha384, HkdfSha512, Kdf, KdfShake128, KdfShake256, KdfTurboShake128,
    KdfTurboShake256,
};
use hpke::kem::{MlKem768, MlKem768P256, MlKem1024, MlKem1024P384, XWing};
use hpke::{Deserializable, Kem, OpModeR, OpModeS, PskBundle, Serializable};
use kemkit::hpke::Psk;

use crate::exchange::{AAD, EXPORT_LEN, IKM, INFO, Messages, Reply, algorithm, exchange};

const PSK: &[u8] = &[0x50; 33];
const PSK_ID: &[u8] = b"device 7";

fn reply<M: Kem, K: Kdf, A: Aead>(sent: Messages) -> Reply {
    let (key, public) = M::derive_keypair(IKM);
    let (psk, enc) =
        (PskBundle::new(PSK, PSK_ID).unwrap(), M::EncappedKey::from_bytes(&sent.enc).unwrap());
    let mut receiver =
        hpke::setup_receiver::<A, K, M>(&OpModeR::Psk(psk), &key, &enc, INFO).unwrap();
    let (enc, mut sender) =
        hpke::setup_sender::<A, K, M>(&OpModeS::Psk(psk), &public, INFO).unwrap();
    let ciphertexts = sent.ciphertexts.iter().map(|ciphertext| {
        let mut plaintext = receiver.open(ciphertext, AAD).unwrap();
        plaintext.reverse();
        sender.seal(&plaintext, AAD).unwrap()
    });
    let messages = Messages { enc: enc.to_bytes().to_vec(), ciphertexts: ciphertexts.collect() };
    let (mut receiver_export, mut sender_export) = (vec![0; EXPORT_LEN], vec![0; EXPORT_LEN]);
    receiver.export(AAD, &mut receiver_export).unwrap();
    sender.export(AAD, &mut sender_export).unwrap();
    Reply { receiver_export, sender_export, messages }
}

fn with_suite<M: Kem, K: Kdf, A: Aead>() {
    let psk = Psk::new(PSK, PSK_ID).unwrap();
    exchange([M::KEM_ID, K::KDF_ID, A::AEAD_ID], Some(psk), reply::<M, K, A>);
}

fn with_kdf<M: Kem, K: Kdf>() {
    with_suite::<M, K, AesGcm128>();
    with_suite::<M, K, AesGcm256>();
    with_suite::<M, K, ChaCha20Poly1305>();
    with_suite::<M, K, ExportOnlyAead>();
}

fn with_kem<M: Kem>() {
    with_kdf::<M, HkdfSha256>();
    with_kdf::<M, HkdfSha384>();
    with_kdf::<M, HkdfSha512>();
    with_kdf::<M, KdfShake128>();
    with_kdf::<M, KdfShake256>();
    with_kdf::<M, KdfTurboShake128>();
    with_kdf::<M, KdfTurboShake256>();
    println!(
        "the hpke crate agrees in both directions on {}, in PSK mode in every suite",
        algorithm(M::KEM_ID)
    );
}

pub fn run() {
    with_kem::<MlKem768>();
    with_kem::<MlKem1024>();
    with_kem::<XWing>();
    with_kem::<MlKem768P256>();
    with_kem::<MlKem1024P384>();
}
