//! The entries of a Certificate message: a chain, or one bare key.

use kemkit::any::{Algorithm, EncapsulationKey};
use kemkit::keyfile::{self, ReadOptions};
use x509_cert::der::{AnyRef, Decode, Tag, TagNumber, Tagged};
use x509_cert::spki::SubjectPublicKeyInfoRef;

use super::{Certificate, Error};
use crate::handshake::message::MAX_BODY_LEN;

/// The KEMs that have an object identifier, and so can be in a certificate.
pub const KEMS: [Algorithm; 4] = {
    const fn named(name: &str) -> Algorithm {
        Algorithm::from_name(name).unwrap()
    }
    [named("X-Wing"), named("ML-KEM-512"), named("ML-KEM-768"), named("ML-KEM-1024")]
};

pub const MAX_CHAIN_LEN: usize = 10;
/// A search for a path tries the certificates of one subject in every order, before any signature
/// is checked. A rollover or a cross-signature needs two or three.
pub const MAX_PER_SUBJECT: usize = 3;

/// The key in a peer's first entry, and the certificate if it is one.
pub fn decode_leaf(der: &[u8]) -> Result<(EncapsulationKey, Option<Certificate>), Error> {
    // The reader of key files takes much else, and a peer must not make it expand a private key.
    if SubjectPublicKeyInfoRef::from_der(der).is_ok() || is_public_container(der) {
        return Ok((decode_bare(der)?, None));
    }
    let certificate = Certificate::from_der(der)?;
    Ok((certificate.encapsulation_key()?, Some(certificate)))
}

/// Whether `der` is kemkit's container with a version, an algorithm, a public key and nothing else.
fn is_public_container(der: &[u8]) -> bool {
    let public = Tag::ContextSpecific { constructed: false, number: TagNumber(0) };
    Vec::<AnyRef<'_>>::from_der(der).is_ok_and(|fields| {
        fields.iter().map(Tagged::tag).eq([Tag::Integer, Tag::Utf8String, public])
    })
}

pub(super) fn decode_bare(der: &[u8]) -> Result<EncapsulationKey, Error> {
    match keyfile::read(der, &ReadOptions::default()) {
        Ok(file) => Ok(file.encapsulation_key()),
        Err(keyfile::Error::Unsupported { found }) => Err(Error::Unsupported { found }),
        Err(keyfile::Error::Malformed { cause }) => Err(Error::Malformed { cause }),
        Err(error) => Err(Error::malformed(error)),
    }
}

/// The key as a SubjectPublicKeyInfo, or in kemkit's container if it has no object identifier.
pub fn encode_bare(key: &EncapsulationKey) -> Result<Vec<u8>, Error> {
    keyfile::write_public_der(key).map_err(Error::File)
}

/// Whether a leaf and the certificates after it are within what a peer takes.
pub fn ensure_within_limits(leaf: &Certificate, others: &[Certificate]) -> Result<(), Error> {
    let is_crowded = |one: &Certificate| {
        let subject = one.fields().subject();
        others.iter().filter(|other| other.fields().subject() == subject).count() > MAX_PER_SUBJECT
    };
    if others.len() >= MAX_CHAIN_LEN || others.iter().any(is_crowded) {
        return Err(Error::TooMany);
    }
    let entries = others.iter().chain([leaf]).map(|entry| 3 + entry.as_der().len() + 2);
    match 1 + 3 + entries.sum::<usize>() {
        ..=MAX_BODY_LEN => Ok(()),
        actual => Err(Error::TooLong { limit: MAX_BODY_LEN, actual }),
    }
}
