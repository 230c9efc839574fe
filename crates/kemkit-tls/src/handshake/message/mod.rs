//! The handshake messages: RFC 8446's, and those of the AuthKEM drafts.

pub mod extension;
mod hello;

use extension::SIGNATURE_ALGORITHMS;
pub use hello::{ClientHello, ServerHello, Share, StoredKey};
use kemkit::any::Algorithm;
use kemkit_wire::Writer;

use crate::Error;

type Reader<'a> = kemkit_wire::Reader<'a, Error>;

const HEADER_LEN: usize = 4;
/// The limit on a message's body, and so on a certificate chain.
pub const MAX_BODY_LEN: usize = u16::MAX as usize;

/// A KEM's private-use code point, both as a group and as a signature scheme.
pub fn code_point(algorithm: Algorithm) -> u16 {
    0xfe00 | u16::from(algorithm.code())
}

pub fn algorithm(code_point: u16) -> Option<Algorithm> {
    let [high, low] = code_point.to_be_bytes();
    Algorithm::from_code(low).filter(|_| high == 0xfe)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    ClientHello = 1,
    ServerHello = 2,
    EncryptedExtensions = 8,
    Certificate = 11,
    CertificateRequest = 13,
    Finished = 20,
    KeyUpdate = 24,
    Encapsulation = 30,
}

const KINDS: [(Kind, &str); 8] = [
    (Kind::ClientHello, "ClientHello"),
    (Kind::ServerHello, "ServerHello"),
    (Kind::EncryptedExtensions, "EncryptedExtensions"),
    (Kind::Certificate, "Certificate"),
    (Kind::CertificateRequest, "CertificateRequest"),
    (Kind::Finished, "Finished"),
    (Kind::KeyUpdate, "KeyUpdate"),
    (Kind::Encapsulation, "KEMEncapsulation"),
];

/// A whole message as it was on the wire.
#[derive(Clone, Copy)]
pub struct Message<'a>(pub &'a [u8]);

impl<'a> Message<'a> {
    /// The first message in `bytes`, once it is whole.
    pub fn first_of(bytes: &'a [u8]) -> Result<Option<Self>, Error> {
        let Some(&[_, high, middle, low]) = bytes.first_chunk() else { return Ok(None) };
        let actual = u32::from_be_bytes([0, high, middle, low]) as usize;
        if actual > MAX_BODY_LEN {
            return Err(Error::MessageTooLong { limit: MAX_BODY_LEN, actual });
        }
        Ok(bytes.get(..HEADER_LEN + actual).map(Self))
    }

    pub fn is(self, kind: Kind) -> bool {
        self.0[0] == kind as u8
    }

    /// The body, if the message is the one that is awaited.
    pub fn body(self, awaited: Kind) -> Result<Reader<'a>, Error> {
        let what = KINDS
            .iter()
            .find(|(kind, _)| self.is(*kind))
            .map_or("handshake message", |(_, name)| name);
        if self.is(awaited) {
            Ok(Reader::new(what, &self.0[HEADER_LEN..]))
        } else {
            Err(Error::Unexpected { what })
        }
    }
}

fn encode(kind: Kind, body: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut message = Vec::with_capacity(if kind == Kind::ClientHello { 2560 } else { 64 });
    message.push(kind as u8);
    message.nested::<3>(body);
    message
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

/// A client has one key, and sends it whatever the list says, so the server can name the problem.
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
