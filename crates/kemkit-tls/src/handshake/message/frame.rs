//! The type and the length in front of every handshake message.

use kemkit_wire::Writer;

use crate::Error;

pub type Reader<'a> = kemkit_wire::Reader<'a, Error>;

const HEADER_LEN: usize = 4;
/// The limit on a message's body, and so on a certificate chain.
pub const MAX_BODY_LEN: usize = u16::MAX as usize;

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

impl Kind {
    pub fn name(self) -> &'static str {
        name_of(self as u8)
    }
}

fn name_of(code: u8) -> &'static str {
    KINDS
        .iter()
        .find(|&&(kind, _)| kind as u8 == code)
        .map_or("handshake message", |(_, name)| name)
}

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
        let what = name_of(self.0[0]);
        if self.is(awaited) {
            Ok(Reader::new(what, &self.0[HEADER_LEN..]))
        } else {
            Err(Error::Unexpected { what })
        }
    }
}

pub fn encode(kind: Kind, body: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut message = Vec::with_capacity(if kind == Kind::ClientHello { 2560 } else { 64 });
    message.push(kind as u8);
    message.nested::<3>(body);
    message
}
