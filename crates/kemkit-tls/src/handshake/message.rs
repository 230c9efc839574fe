//! The handshake messages: RFC 8446's, and those of the AuthKEM drafts.

use kemkit::any::Algorithm;
use kemkit_wire::Writer;

use crate::Error;

type Reader<'a> = kemkit_wire::Reader<'a, Error>;

/// A private version in `supported_versions`, so that no ordinary TLS peer takes us for its own.
const VERSION: u16 = 0xff01;
const LEGACY_VERSION: u16 = 0x0303;

pub const HEADER_LEN: usize = 4;
/// The limit on a message's body, and so on a certificate chain.
pub const MAX_BODY_LEN: usize = u16::MAX as usize;

const SUPPORTED_GROUPS: u16 = 10;
const SIGNATURE_ALGORITHMS: u16 = 13;
const SUPPORTED_VERSIONS: u16 = 43;
const KEY_SHARE: u16 = 51;
const STORED_AUTH_KEY: u16 = 0xffa1;
const EARLY_AUTH: u16 = 0xffa2;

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
            return Err(Error::TooLong { what: "handshake message", limit: MAX_BODY_LEN, actual });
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

fn extension(out: &mut Vec<u8>, kind: u16, body: impl FnOnce(&mut Vec<u8>)) {
    out.u16(kind);
    out.nested::<2>(body);
}

/// The `wanted` extensions from the list that ends `message`, and whether it has others.
fn extensions<const N: usize>(
    message: Reader<'_>,
    wanted: [u16; N],
) -> Result<([Option<Reader<'_>>; N], bool), Error> {
    let (mut list, mut found, mut has_others) = (message.last_vector::<2>()?, [None; N], false);
    while !list.is_empty() {
        let (kind, body) = (list.u16()?, list.vector::<2>()?);
        match wanted.iter().position(|&wanted| wanted == kind) {
            Some(i) if found[i].replace(body).is_some() => return Err(list.malformed()),
            Some(_) => {}
            None => has_others = true,
        }
    }
    Ok((found, has_others))
}

const ORDINARY_TLS: Error = Error::Foreign { looks_like: Some("ordinary TLS") };

/// A KEM's code point, with a public key or a ciphertext.
#[derive(Clone, Copy)]
pub struct Share<'a>(pub u16, pub &'a [u8]);

impl<'a> Share<'a> {
    fn encode(self, out: &mut Vec<u8>) {
        out.u16(self.0);
        out.vector::<2>(self.1);
    }

    fn decode(mut reader: Reader<'a>) -> Result<Self, Error> {
        Ok(Self(reader.u16()?, reader.last_vector::<2>()?.rest()))
    }
}

#[derive(Clone, Copy)]
pub struct StoredKey<'a> {
    pub fingerprint: &'a [u8],
    pub ciphertext: &'a [u8],
}

pub struct ClientHello<'a> {
    pub random: &'a [u8],
    pub suites: Vec<u16>,
    pub share: Share<'a>,
    /// The KEMs that the server's long-term key may be of.
    pub server_kems: Vec<u16>,
    pub stored_key: Option<StoredKey<'a>>,
    pub early_auth: bool,
}

impl<'a> ClientHello<'a> {
    pub fn encode(&self) -> Vec<u8> {
        encode(Kind::ClientHello, |out| {
            out.u16(LEGACY_VERSION);
            out.extend(self.random);
            out.vector::<1>(&[]); // No session identifier,
            out.u16s::<2>(&self.suites);
            out.vector::<1>(&[0]); // and no compression.
            out.nested::<2>(|out| {
                extension(out, SUPPORTED_VERSIONS, |out| out.u16s::<1>(&[VERSION]));
                extension(out, SUPPORTED_GROUPS, |out| out.u16s::<2>(&[self.share.0]));
                extension(out, SIGNATURE_ALGORITHMS, |out| out.u16s::<2>(&self.server_kems));
                extension(out, KEY_SHARE, |out| out.nested::<2>(|out| self.share.encode(out)));
                if let Some(stored) = self.stored_key {
                    extension(out, STORED_AUTH_KEY, |out| {
                        out.vector::<1>(stored.fingerprint);
                        out.vector::<2>(stored.ciphertext);
                    });
                }
                if self.early_auth {
                    extension(out, EARLY_AUTH, |_| {});
                }
            });
        })
    }

    pub fn decode(message: Message<'a>) -> Result<Self, Error> {
        let mut body = message.body(Kind::ClientHello)?;
        let (_legacy_version, random, session) = (body.u16()?, body.take(32)?, body.vector::<1>()?);
        let (suites, compression) = (body.vector::<2>()?.u16s()?, body.vector::<1>()?);
        let wanted =
            [SUPPORTED_VERSIONS, SIGNATURE_ALGORITHMS, KEY_SHARE, STORED_AUTH_KEY, EARLY_AUTH];
        let ([versions, server_kems, shares, stored_key, early_auth], _) =
            extensions(body, wanted)?;
        if !versions.ok_or(ORDINARY_TLS)?.last_vector::<1>()?.u16s()?.contains(&VERSION) {
            return Err(ORDINARY_TLS);
        }

        session.end().and(compression.exactly(&[0])).and(early_auth.map_or(Ok(()), Reader::end))?;
        let (Some(server_kems), Some(shares), true) =
            (server_kems, shares, stored_key.is_some() || early_auth.is_none())
        else {
            return Err(body.malformed());
        };
        let stored_key = stored_key.map(|mut stored| {
            Ok::<_, Error>(StoredKey {
                fingerprint: stored.vector::<1>()?.rest(),
                ciphertext: stored.last_vector::<2>()?.rest(),
            })
        });
        Ok(Self {
            random,
            suites,
            share: Share::decode(shares.last_vector::<2>()?)?,
            server_kems: server_kems.last_vector::<2>()?.u16s()?,
            stored_key: stored_key.transpose()?,
            early_auth: early_auth.is_some(),
        })
    }
}

pub struct ServerHello<'a> {
    pub random: &'a [u8],
    pub suite: u16,
    pub share: Share<'a>,
    pub stored_key: bool,
    pub early_auth: bool,
}

impl<'a> ServerHello<'a> {
    pub fn encode(&self) -> Vec<u8> {
        encode(Kind::ServerHello, |out| {
            out.u16(LEGACY_VERSION);
            out.extend(self.random);
            out.vector::<1>(&[]);
            out.u16(self.suite);
            out.push(0);
            out.nested::<2>(|out| {
                extension(out, SUPPORTED_VERSIONS, |out| out.u16(VERSION));
                extension(out, KEY_SHARE, |out| self.share.encode(out));
                if self.stored_key {
                    extension(out, STORED_AUTH_KEY, |out| out.push(1));
                }
                if self.early_auth {
                    extension(out, EARLY_AUTH, |_| {});
                }
            });
        })
    }

    pub fn decode(message: Message<'a>) -> Result<Self, Error> {
        let mut body = message.body(Kind::ServerHello)?;
        let (_legacy_version, random, session) = (body.u16()?, body.take(32)?, body.vector::<1>()?);
        let (suite, compression) = (body.u16()?, body.take(1)?);
        let wanted = [SUPPORTED_VERSIONS, KEY_SHARE, STORED_AUTH_KEY, EARLY_AUTH];
        let ([version, share, stored_key, early_auth], has_others) = extensions(body, wanted)?;
        version.ok_or(ORDINARY_TLS)?.exactly(&VERSION.to_be_bytes()).map_err(|_| ORDINARY_TLS)?;
        if has_others || compression != [0] {
            return Err(Error::NotOffered { what: "an option" });
        }

        session.end().and(early_auth.map_or(Ok(()), Reader::end))?;
        stored_key.map_or(Ok(()), |accepted| accepted.exactly(&[1]))?;
        let share = Share::decode(share.ok_or(body.malformed())?)?;
        Ok(Self {
            random,
            suite,
            share,
            stored_key: stored_key.is_some(),
            early_auth: early_auth.is_some(),
        })
    }
}

pub fn encrypted_extensions() -> Vec<u8> {
    encode(Kind::EncryptedExtensions, |out| out.vector::<2>(&[]))
}

pub fn decode_encrypted_extensions(message: Message<'_>) -> Result<(), Error> {
    message.body(Kind::EncryptedExtensions)?.last_vector::<2>()?.end()
}

pub fn certificate_request(client_kems: &[u16]) -> Vec<u8> {
    encode(Kind::CertificateRequest, |out| {
        out.vector::<1>(&[]);
        out.nested::<2>(|out| {
            extension(out, SIGNATURE_ALGORITHMS, |out| out.u16s::<2>(client_kems))
        });
    })
}

/// The body after its request context, which is always empty.
fn after_context(message: Message<'_>, kind: Kind) -> Result<Reader<'_>, Error> {
    let mut body = message.body(kind)?;
    body.vector::<1>()?.end().map(|()| body)
}

/// A client has one key, and sends it whatever the list says, so the server can name the problem.
pub fn decode_certificate_request(message: Message<'_>) -> Result<(), Error> {
    let body = after_context(message, Kind::CertificateRequest)?;
    let ([client_kems], _) = extensions(body, [SIGNATURE_ALGORITHMS])?;
    client_kems.ok_or(body.malformed())?.last_vector::<2>()?.u16s().map(drop)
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
        entries.push(list.vector::<3>()?.rest());
        list.vector::<2>()?.end()?;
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
        _ => Err(body.malformed()),
    }
}
