//! A payload from a sender who has its key, and so can give any chunk a valid tag. The `age` crate
//! must release the same plaintext, and come to the same verdict.
//!
//! The input is two bytes of settings, and then four for each run of chunks.

#![no_main]

use std::io::{ErrorKind, Read};
use std::iter::once;
use std::sync::LazyLock;

use age::Identity;
use age_core::secrecy::ExposeSecret;
use chacha20poly1305::aead::Aead;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit};
use fuzz_age::KEYS;
use fuzz_support::{fuzz_target, sow};
use kemkit_age::Error;
use kemkit_age::internal::decrypt_polling;

const CHUNK: usize = 64 << 10;
/// This is enough to start a thread, and to go on after that.
const MAX_CHUNKS: usize = 24;

const IS_LAST: u8 = 1;
const IS_SHORT: u8 = 2;
const HAS_OTHER_INDEX: u8 = 4;
const IS_ALTERED: u8 = 8;
const IS_CUT: u8 = 16;

struct Sender {
    identity: age::pq::Identity,
    /// The header and the nonce.
    start: Vec<u8>,
    aead: ChaCha20Poly1305,
}

static SENDER: LazyLock<Sender> = LazyLock::new(|| {
    let identity = kemkit_age::encode_identity(&KEYS[2]).unwrap();
    let identity: age::pq::Identity = identity.parse().unwrap();
    let mut start = age::encrypt(&identity.to_public(), b"").unwrap();
    start.truncate(start.len() - 16);
    let stanza = age_core::format::read::age_stanza(&start["age-encryption.org/v1\n".len()..]);
    let file_key = identity.unwrap_stanza(&stanza.unwrap().1.into()).unwrap().unwrap();
    let nonce = &start[start.len() - 16..];
    let key = age_core::primitives::hkdf(nonce, b"payload", file_key.expose_secret());
    Sender { identity, start, aead: ChaCha20Poly1305::new(&key.into()) }
});

fn file(runs: &[[u8; 4]]) -> Vec<u8> {
    let chunks = runs.iter().flat_map(|&[count, flags, low, high]| {
        std::iter::repeat_n((flags, usize::from(u16::from_le_bytes([low, high]))), count.into())
    });
    let mut file = SENDER.start.clone();
    for (index, (flags, number)) in chunks.take(MAX_CHUNKS).enumerate() {
        let has = |flag: u8| flags & flag != 0;
        let plain = vec![index as u8; if has(IS_SHORT) { number } else { CHUNK }];
        let index = if has(HAS_OTHER_INDEX) { number % MAX_CHUNKS } else { index };
        let nonce = ((index as u128) << 8 | u128::from(has(IS_LAST))).to_be_bytes();
        let mut sealed = SENDER.aead.encrypt(nonce[4..].try_into().unwrap(), &plain[..]).unwrap();
        let position = sealed.len() - 1 - number % sealed.len();
        sealed[position] ^= u8::from(has(IS_ALTERED));
        file.extend(if has(IS_CUT) { &sealed[..position] } else { &sealed });
    }
    file
}

fn seeds() -> impl Iterator<Item = [u8; 10]> {
    let ends = [IS_LAST, IS_LAST | IS_SHORT];
    [0, 1, 20].into_iter().flat_map(move |full| ends.map(|end| [0, 0, full, 0, 0, 0, 1, end, 9, 0]))
}

fuzz_target!(init: sow(seeds()), |input: &[u8]| {
    let Some((&[reads_per_wait, cut], runs)) = input.split_first_chunk() else { return };
    let file = file(runs.as_chunks().0);

    let decryptor = age::Decryptor::new_buffered(&file[..]).unwrap();
    let (mut reader, mut expected) = (decryptor.decrypt(once(&SENDER.identity as _)).unwrap(), vec![]);
    let verdict = reader.read_to_end(&mut expected).map_err(|error| error.kind());

    let (first, second) = file.split_at(file.len() * usize::from(cut) / 255);
    let (reads, mut output) = (std::cell::Cell::new(0u8), Vec::new());
    let is_ready = || reads.replace(reads.get().wrapping_add(1)).checked_rem(reads_per_wait) != Some(0);
    let result = decrypt_polling(&KEYS[2..], first.chain(second), &is_ready, &mut output);
    assert!(output == expected);
    match (verdict, result) {
        (Ok(_), Ok(()))
        | (Err(ErrorKind::UnexpectedEof), Err(Error::Truncated))
        | (Err(ErrorKind::InvalidData), Err(Error::DamagedContents)) => {}
        other => panic!("{other:?}"),
    }
});
