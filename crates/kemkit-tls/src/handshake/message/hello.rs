//! ClientHello and ServerHello.

use kemkit_wire::Writer;

use super::extension::{
    self, EARLY_AUTH, KEY_SHARE, SIGNATURE_ALGORITHMS, STORED_AUTH_KEY, SUPPORTED_GROUPS,
    SUPPORTED_VERSIONS,
};
use super::frame::{Kind, Message, Reader, encode};
use crate::Error;

/// A private version in `supported_versions`, so that no ordinary TLS peer takes us for its own.
const VERSION: u16 = 0xff01;
const LEGACY_VERSION: u16 = 0x0303;

const ORDINARY_TLS: Error = Error::Foreign { looks_like: Some("ordinary TLS") };

/// A KEM's code point, with a public key or a ciphertext.
#[derive(Clone, Copy)]
pub struct Share<'a>(pub u16, pub &'a [u8]);

impl<'a> Share<'a> {
    fn encode(self, out: &mut Vec<u8>) {
        out.u16(self.0);
        out.vector::<2>(self.1);
    }

    fn decode(reader: &mut Reader<'a>) -> Result<Self, Error> {
        Ok(Self(reader.u16()?, reader.vector::<2>()?.rest()))
    }
}

#[derive(Clone, Copy)]
pub struct StoredKey<'a> {
    pub fingerprint: &'a [u8],
    pub ciphertext: &'a [u8],
}

impl<'a> StoredKey<'a> {
    fn decode(mut reader: Reader<'a>) -> Result<Self, Error> {
        Ok(Self {
            fingerprint: reader.vector::<1>()?.non_empty()?.rest(),
            ciphertext: reader.last_vector::<2>()?.non_empty()?.rest(),
        })
    }
}

/// Checks that the legacy fields have no session identifier and no compression.
fn ensure_no_legacy(session: Reader<'_>, compression: &[u8]) -> Result<(), Error> {
    if !session.is_empty() {
        return Err(Error::Illegal { what: "session identifier" });
    }
    if compression == [0] { Ok(()) } else { Err(Error::Illegal { what: "compression method" }) }
}

/// The shares must be for some of `groups`, in that order (section 4.2.8).
fn decode_shares<'a>(body: Reader<'a>, groups: Vec<u16>) -> Result<Vec<Share<'a>>, Error> {
    let (mut list, mut groups) = (body.last_vector::<2>()?, groups.into_iter());
    let mut shares = Vec::new();
    while !list.is_empty() {
        let share = Share::decode(&mut list)?;
        if !groups.any(|group| group == share.0) {
            return Err(Error::Illegal { what: "key share" });
        }
        shares.push(share);
    }
    Ok(shares)
}

pub struct ClientHello<'a> {
    pub random: &'a [u8],
    pub suites: Vec<u16>,
    /// The key shares, in order of preference. Our client sends one, but a server accepts several,
    /// so that later versions may send more.
    pub shares: Vec<Share<'a>>,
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
                extension::encode(out, SUPPORTED_VERSIONS, |out| out.u16s::<1>(&[VERSION]));
                extension::encode(out, SUPPORTED_GROUPS, |out| {
                    out.nested::<2>(|out| self.shares.iter().for_each(|share| out.u16(share.0)))
                });
                extension::encode(out, SIGNATURE_ALGORITHMS, |out| {
                    out.u16s::<2>(&self.server_kems)
                });
                extension::encode(out, KEY_SHARE, |out| {
                    out.nested::<2>(|out| self.shares.iter().for_each(|share| share.encode(out)))
                });
                if let Some(stored) = self.stored_key {
                    extension::encode(out, STORED_AUTH_KEY, |out| {
                        out.vector::<1>(stored.fingerprint);
                        out.vector::<2>(stored.ciphertext);
                    });
                }
                if self.early_auth {
                    extension::encode(out, EARLY_AUTH, |_| {});
                }
            });
        })
    }

    pub fn decode(message: Message<'a>) -> Result<Self, Error> {
        let mut body = message.body(Kind::ClientHello)?;
        let (_legacy_version, random, session) = (body.u16()?, body.take(32)?, body.vector::<1>()?);
        let (suites, compression) = (body.vector::<2>()?.non_empty()?.u16s()?, body.vector::<1>()?);
        let wanted = [
            SUPPORTED_VERSIONS,
            SUPPORTED_GROUPS,
            SIGNATURE_ALGORITHMS,
            KEY_SHARE,
            STORED_AUTH_KEY,
            EARLY_AUTH,
        ];
        let ([versions, groups, server_kems, shares, stored_key, early_auth], _) =
            extension::decode(body.last_vector::<2>()?, wanted)?;
        if !versions.ok_or(ORDINARY_TLS)?.last_vector::<1>()?.u16s()?.contains(&VERSION) {
            return Err(ORDINARY_TLS);
        }

        ensure_no_legacy(session, compression.rest())?;
        if let Some(early_auth) = early_auth {
            early_auth.end()?;
            extension::require(stored_key, STORED_AUTH_KEY)?;
        }
        let groups = extension::code_points(groups, SUPPORTED_GROUPS)?;
        Ok(Self {
            random,
            suites,
            shares: decode_shares(extension::require(shares, KEY_SHARE)?, groups)?,
            server_kems: extension::code_points(server_kems, SIGNATURE_ALGORITHMS)?,
            stored_key: stored_key.map(StoredKey::decode).transpose()?,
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
                extension::encode(out, SUPPORTED_VERSIONS, |out| out.u16(VERSION));
                extension::encode(out, KEY_SHARE, |out| self.share.encode(out));
                if self.stored_key {
                    extension::encode(out, STORED_AUTH_KEY, |out| out.push(1));
                }
                if self.early_auth {
                    extension::encode(out, EARLY_AUTH, |_| {});
                }
            });
        })
    }

    pub fn decode(message: Message<'a>) -> Result<Self, Error> {
        let mut body = message.body(Kind::ServerHello)?;
        let (_legacy_version, random, session) = (body.u16()?, body.take(32)?, body.vector::<1>()?);
        let (suite, compression) = (body.u16()?, body.take(1)?);
        let wanted = [SUPPORTED_VERSIONS, KEY_SHARE, STORED_AUTH_KEY, EARLY_AUTH];
        let ([version, key_share, stored_key, early_auth], other) =
            extension::decode(body.last_vector::<2>()?, wanted)?;
        version.ok_or(ORDINARY_TLS)?.exactly(&VERSION.to_be_bytes()).map_err(|_| ORDINARY_TLS)?;

        ensure_no_legacy(session, compression)?;
        extension::refuse(other)?;
        early_auth.map_or(Ok(()), Reader::end)?;
        stored_key.map_or(Ok(()), |accepted| accepted.exactly(&[1]))?;
        let mut key_share = extension::require(key_share, KEY_SHARE)?;
        let share = Share::decode(&mut key_share)?;
        key_share.end()?;
        Ok(Self {
            random,
            suite,
            share,
            stored_key: stored_key.is_some(),
            early_auth: early_auth.is_some(),
        })
    }
}
