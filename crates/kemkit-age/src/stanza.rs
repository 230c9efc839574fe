//! The stanza that all recipients of one mKEM share.
//!
//! ```text
//! -> kemkit-mkem-v1 ALGORITHM base64(shared ‖ slots)
//! ChaCha20-Poly1305(HKDF-SHA256(secret, salt = shared, info = "kemkit-mkem-v1/" ‖ ALGORITHM), file key)
//! ```
//!
//! The ciphertext is an argument and not the body, because the time that the `age` crate takes over
//! a header grows with the square of its lines.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use kemkit::SharedSecret;
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemkit::mkem::{Ciphertext, Setup};
use zeroize::Zeroizing;

use crate::Error;
use crate::file_key::{BODY_LEN, FileKey, hkdf_into, open_body, seal_body};
use crate::format::Stanza;

const TAG: &str = "kemkit-mkem-v1";
/// A header has one stanza of this at most, as no writer makes more. Trying each takes two group actions,
/// so a header full of them would take most of an hour.
pub(crate) const CSIDH: &str = "mKEM-CSIDH-512";

/// The size in bytes of a stanza for `count` keys.
pub(crate) fn len(setup: &Setup, count: usize) -> usize {
    let base64 = |len: usize| (4 * len).div_ceil(3);
    let ciphertext = base64(setup.shared_len() + count * setup.slot_len());
    "->   \n\n".len() + TAG.len() + setup.algorithm().name().len() + ciphertext + base64(BODY_LEN)
}

/// The bytes of an argument that is canonical base64 of exactly `LEN` of them.
pub(crate) fn decode_argument<const LEN: usize>(encoded: impl AsRef<[u8]>) -> Option<[u8; LEN]> {
    BASE64.decode(encoded).ok()?.try_into().ok()
}

fn wrapping_key(ciphertext: &Ciphertext, secret: &SharedSecret) -> Zeroizing<[u8; 32]> {
    let (mut key, info) = (Zeroizing::new([0; 32]), format!("{TAG}/{}", ciphertext.algorithm()));
    hkdf_into(ciphertext.shared(), info.as_bytes(), secret.as_bytes(), &mut key);
    key
}

pub(crate) fn wrap(
    setup: &Setup,
    keys: &[EncapsulationKey],
    file_key: &FileKey,
) -> Result<Stanza, Error> {
    let (ciphertext, secret) = setup.encapsulate(keys)?;
    Ok(Stanza {
        tag: TAG.to_owned(),
        args: vec![setup.algorithm().to_string(), BASE64.encode(ciphertext.as_bytes())],
        body: seal_body(&wrapping_key(&ciphertext, &secret), file_key),
    })
}

/// The positions of the damaged stanzas that have kemkit's tag.
pub(crate) struct Damaged(pub Vec<usize>);

/// A well-formed stanza with kemkit's tag.
struct Parsed<'a> {
    position: usize,
    algorithm: Algorithm,
    ciphertext: Vec<u8>,
    body: &'a [u8],
}

/// Returns `None` for a stanza with another tag, or for an algorithm that a later version added.
fn parse(position: usize, stanza: &Stanza) -> Option<Result<Parsed<'_>, ()>> {
    if stanza.tag != TAG {
        return None;
    }
    let ([name, encoded], BODY_LEN) = (&stanza.args[..], stanza.body.len()) else {
        return Some(Err(()));
    };
    let algorithm = Algorithm::all().find(|a| a.is_multi_recipient() && a.name() == name)?;
    Some(match BASE64.decode(encoded) {
        Ok(ciphertext) if Ciphertext::from_bytes(algorithm, &ciphertext).is_ok() => {
            Ok(Parsed { position, algorithm, ciphertext, body: &stanza.body })
        }
        _ => Err(()),
    })
}

/// The algorithm of a stanza that [`parse`] takes, and the number of its recipients.
pub(crate) fn recipients(stanza: &Stanza) -> Result<Option<(Algorithm, usize)>, Error> {
    let Some(parsed) = parse(0, stanza) else { return Ok(None) };
    let Parsed { algorithm, ciphertext, .. } = parsed.or(Err(Error::DamagedHeader))?;
    Ok(Some((algorithm, Ciphertext::from_bytes(algorithm, &ciphertext)?.recipient_count())))
}

impl Parsed<'_> {
    fn open(&self, key: &DecapsulationKey) -> Option<Result<FileKey, Damaged>> {
        let ciphertext = Ciphertext::from_bytes(self.algorithm, &self.ciphertext).ok()?;
        // The body's tag must have no part in finding the slot: see `Ciphertext::decapsulate`.
        let secret = ciphertext.decapsulate(key).ok()?;
        let file_key = open_body(&wrapping_key(&ciphertext, &secret), self.body);
        Some(file_key.ok_or_else(|| Damaged(vec![self.position])))
    }
}

/// The file key in a header's stanzas, or None if they are for none of `keys`. One malformed stanza
/// spoils the header, whomever it is for.
pub(crate) fn unwrap(
    stanzas: &[Stanza],
    keys: &[DecapsulationKey],
) -> Option<Result<FileKey, Damaged>> {
    let (mut ours, mut damaged, mut has_csidh) = (Vec::new(), Vec::new(), false);
    for (position, stanza) in stanzas.iter().enumerate() {
        match parse(position, stanza) {
            Some(Ok(parsed))
                if parsed.algorithm.name() == CSIDH && std::mem::replace(&mut has_csidh, true) =>
            {
                damaged.push(position)
            }
            Some(Ok(parsed)) => ours.push(parsed),
            Some(Err(())) => damaged.push(position),
            None => {}
        }
    }
    if !damaged.is_empty() {
        return Some(Err(Damaged(damaged)));
    }
    ours.iter().find_map(|stanza| keys.iter().find_map(|key| stanza.open(key)))
}
