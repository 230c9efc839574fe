//! age's stanza for an MLKEM768-P256 key, as the [age specification](https://c2sp.org/age) defines it.
//!
//! ```text
//! -> mlkem768p256tag base64(tag) base64(enc)
//! HPKE's ciphertext of the file key
//! ```
//!
//! Such a key is meant to live in hardware. The tag lets its plugin find the stanza without asking
//! for a touch.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use hmac::{Hmac, KeyInit, Mac};
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemkit::hpke;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::Error;
use crate::file_key::{BODY_LEN, FileKey};
use crate::format::Stanza;
use crate::native::{SUITE, seal};
use crate::stanza::decode_argument;

pub(crate) const ALGORITHM: Algorithm = Algorithm::from_name("MLKEM768-P256").unwrap();
pub(crate) const STANZA_LEN: usize = 1609;
const ENC_LEN: usize = 1153;
/// The P-256 point follows this much of a public key.
const ML_KEM_KEY_LEN: usize = 1184;

#[derive(Clone, Copy)]
enum Version {
    /// What age 1.3 writes. It is written here too, because every plugin reads it.
    One,
    /// What age 1.4 writes, and only plugins made for it read.
    Two,
}

impl Version {
    fn name(self) -> &'static str {
        match self {
            Self::One => "mlkem768p256tag",
            Self::Two => "mlkem768p256tagv2",
        }
    }

    fn of(stanza: &Stanza) -> Option<Self> {
        [Self::One, Self::Two].into_iter().find(|version| version.name() == stanza.tag)
    }

    /// It is HPKE's `info`, and the tag's salt.
    fn label(self) -> String {
        format!("age-encryption.org/{}", self.name())
    }

    fn tag(self, key: &EncapsulationKey, enc: &[u8]) -> [u8; 4] {
        let key_hash = match self {
            Self::One => &Sha256::digest(&key.as_bytes()[ML_KEM_KEY_LEN..])[..4],
            Self::Two => &Sha256::digest(key.as_bytes())[..],
        };
        // HKDF-Extract is HMAC, with the salt as its key.
        let extract = Hmac::<Sha256>::new_from_slice(self.label().as_bytes());
        let extract = extract.expect("HMAC takes a key of any length");
        let digest = extract.chain_update(enc).chain_update(key_hash).finalize().into_bytes();
        std::array::from_fn(|index| digest[index])
    }
}

pub(crate) fn is_tagged(stanza: &Stanza) -> bool {
    Version::of(stanza).is_some()
}

pub(crate) fn wrap(key: &EncapsulationKey, file_key: &FileKey) -> Result<Stanza, Error> {
    let version = Version::One;
    let (enc, body) = seal(key, version.label().as_bytes(), file_key)?;
    let args = vec![BASE64.encode(version.tag(key, &enc)), BASE64.encode(enc)];
    Ok(Stanza { tag: version.name().to_owned(), args, body })
}

/// The file key in `stanzas`, or None if they are not for `key`.
pub(crate) fn unwrap(stanzas: &[Stanza], key: &DecapsulationKey) -> Option<Result<FileKey, Error>> {
    let public = key.encapsulation_key();
    stanzas.iter().find_map(|stanza| {
        let version = Version::of(stanza)?;
        let Some((tag, enc)) = arguments(stanza) else { return Some(Err(Error::DamagedHeader)) };
        if tag != version.tag(&public, &enc) {
            return None;
        }
        // Tags are short, so a stanza that fails to open may still be someone else's.
        let sealed = [&enc[..], &stanza.body].concat();
        let opened = hpke::open(key, SUITE, version.label().as_bytes(), b"", &sealed);
        let opened = Zeroizing::new(opened.ok()?);
        Some(Ok(FileKey::init_with_mut(|key| key.copy_from_slice(&opened))))
    })
}

/// The tag and `enc`, if the stanza is well formed.
fn arguments(stanza: &Stanza) -> Option<([u8; 4], [u8; ENC_LEN])> {
    let ([tag, enc], BODY_LEN) = (&stanza.args[..], stanza.body.len()) else { return None };
    decode_argument(tag).zip(decode_argument(enc))
}
