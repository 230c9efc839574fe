//! The entries of a Certificate message: a chain, or one bare key.

use kemkit::any::EncapsulationKey;
use x509_cert::der::{AnyRef, Decode, Tag, TagNumber, Tagged};
use x509_cert::spki::SubjectPublicKeyInfoRef;

use super::certificate::Certificate;
use super::error::Error;
use super::limits::{MAX_CHAIN_LEN, MAX_PER_SUBJECT};
use super::public_key;
use crate::handshake::message::MAX_BODY_LEN;

/// The key in a peer's first entry, and the certificate if it is one.
pub fn decode_leaf(der: &[u8]) -> Result<(EncapsulationKey, Option<Certificate>), Error> {
    // The key file reader accepts many other forms. Only these two reach it, so that a peer cannot
    // make it expand a private key.
    if SubjectPublicKeyInfoRef::from_der(der).is_ok() || is_public_container(der) {
        return Ok((public_key::decode(der)?, None));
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

/// Checks that a peer would accept the number and the size of a leaf and the certificates after it.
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
