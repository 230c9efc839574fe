//! The handshake messages: RFC 8446's, and those of the AuthKEM drafts.

pub mod extension;
mod frame;
mod hello;

use extension::SIGNATURE_ALGORITHMS;
pub use frame::{Kind, MAX_BODY_LEN, Message};
use frame::{Reader, encode};
pub use hello::{ClientHello, ServerHello, Share, StoredKey};
use kemkit::any::Algorithm;
use kemkit_wire::Writer;

use crate::Error;

/// A KEM's private-use code point, both as a group and as a signature scheme.
pub fn code_point(algorithm: Algorithm) -> u16 {
    0xfe00 | u16::from(algorithm.code())
}

pub fn algorithm(code_point: u16) -> Option<Algorithm> {
    let [high, low] = code_point.to_be_bytes();
    Algorithm::from_code(low).filter(|_| high == 0xfe)
}

/// Checks that a message has room for a public key of `algorithm`.
pub fn ensure_fits(algorithm: Algorithm) -> Result<(), Error> {
    // Half of the message is left for its other fields. No KEM's key is near that size.
    let fits = algorithm.encapsulation_key_len() < MAX_BODY_LEN / 2;
    if fits { Ok(()) } else { Err(Error::KeyTooLarge { algorithm, limit: MAX_BODY_LEN }) }
}

pub fn encrypted_extensions() -> Vec<u8> {
    encode(Kind::EncryptedExtensions, |out| out.vector::<2>(&[]))
}

pub fn decode_encrypted_extensions(message: Message<'_>) -> Result<(), Error> {
    extension::decode_none(message.body(Kind::EncryptedExtensions)?.last_vector::<2>()?)
}

pub fn certificate_request(client_kems: &[u16]) -> Vec<u8> {
    encode(Kind::CertificateRequest, |out| {
        out.vector::<1>(&[]);
        out.nested::<2>(|out| {
            extension::encode(out, SIGNATURE_ALGORITHMS, |out| out.u16s::<2>(client_kems))
        });
    })
}

/// The body after its request context, which is always empty.
fn after_context(message: Message<'_>, kind: Kind) -> Result<Reader<'_>, Error> {
    let mut body = message.body(kind)?;
    if body.vector::<1>()?.is_empty() {
        Ok(body)
    } else {
        Err(Error::Illegal { what: "request context" })
    }
}

/// The list of KEMs is parsed but not used. A client has only one key, and sends it in any case, so
/// that the server can say what is wrong with it.
pub fn decode_certificate_request(message: Message<'_>) -> Result<(), Error> {
    let body = after_context(message, Kind::CertificateRequest)?;
    let ([client_kems], _) = extension::decode(body.last_vector::<2>()?, [SIGNATURE_ALGORITHMS])?;
    extension::code_points(client_kems, SIGNATURE_ALGORITHMS).map(drop)
}

/// The entries are X.509 certificates, leaf first, or one bare key.
pub fn certificate(entries: &[&[u8]]) -> Vec<u8> {
    encode(Kind::Certificate, |out| {
        out.vector::<1>(&[]);
        out.nested::<3>(|out| {
            for entry in entries {
                out.vector::<3>(entry);
                out.vector::<2>(&[]);
            }
        });
    })
}

pub fn decode_certificate(message: Message<'_>) -> Result<Vec<&[u8]>, Error> {
    let (mut list, mut entries) =
        (after_context(message, Kind::Certificate)?.last_vector::<3>()?, Vec::new());
    while !list.is_empty() {
        entries.push(list.vector::<3>()?.non_empty()?.rest());
        extension::decode_none(list.vector::<2>()?)?;
    }
    Ok(entries)
}

pub fn encapsulation(ciphertext: &[u8]) -> Vec<u8> {
    encode(Kind::Encapsulation, |out| {
        out.vector::<1>(&[]);
        out.vector::<2>(ciphertext);
    })
}

pub fn decode_encapsulation(message: Message<'_>) -> Result<&[u8], Error> {
    Ok(after_context(message, Kind::Encapsulation)?.last_vector::<2>()?.rest())
}

pub fn finished(verify_data: &[u8]) -> Vec<u8> {
    encode(Kind::Finished, |out| out.extend(verify_data))
}

pub fn key_update(requests_one: bool) -> Vec<u8> {
    encode(Kind::KeyUpdate, |out| out.push(requests_one.into()))
}

/// Whether the peer asks us to update our key too.
pub fn decode_key_update(message: Message<'_>) -> Result<bool, Error> {
    let body = message.body(Kind::KeyUpdate)?;
    match body.rest() {
        &[request @ (0 | 1)] => Ok(request == 1),
        [_] => Err(Error::Illegal { what: "request in KeyUpdate" }),
        _ => Err(body.malformed()),
    }
}
