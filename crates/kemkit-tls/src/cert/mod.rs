//! X.509 certificates for KEM keys: issuing them, and checking them.
//!
//! Authorities sign with ML-DSA or ECDSA. There is no revocation.

pub(crate) mod authority;
mod signature;
mod verify;

use std::fmt;

pub use authority::Authority;
use kemkit::any::{Algorithm, EncapsulationKey};
use kemkit::keyfile::{self, ReadOptions};
pub use signature::SignatureAlgorithm;
pub(crate) use verify::{Roots, Subject};
use x509_cert::der::pem::{self, LineEnding};
use x509_cert::der::{AnyRef, Decode, Document, Tag, TagNumber, Tagged};
use x509_cert::spki::SubjectPublicKeyInfoRef;

/// The KEMs that have an object identifier, and so can be in a certificate.
pub(crate) const KEMS: [Algorithm; 4] = {
    const fn named(name: &str) -> Algorithm {
        Algorithm::from_name(name).unwrap()
    }
    [named("X-Wing"), named("ML-KEM-512"), named("ML-KEM-768"), named("ML-KEM-1024")]
};

/// A certificate that parses. Nothing in it has been verified.
#[derive(Clone, PartialEq, Eq)]
pub struct Certificate(Vec<u8>);

impl Certificate {
    /// The one or more certificates in a PEM or DER file, in order.
    pub fn read_all(file: &[u8]) -> Result<Vec<Self>, Error> {
        let blocks = keyfile::read_blocks(file, "CERTIFICATE").map_err(Error::invalid)?;
        if blocks.is_empty() {
            return Err(Error::invalid("the file holds no certificate"));
        }
        blocks.iter().map(|der| parse(der).map(|_| Self(der.to_vec()))).collect()
    }

    /// The certificate as DER.
    pub fn as_der(&self) -> &[u8] {
        &self.0
    }

    /// The certificate as PEM.
    pub fn to_pem(&self) -> String {
        pem::encode_string("CERTIFICATE", LineEnding::LF, &self.0).expect("the label is valid")
    }

    /// The KEM key that it is for.
    pub fn encapsulation_key(&self) -> Result<EncapsulationKey, Error> {
        key_in(&self.0).map(|(key, _)| key)
    }
}

impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Certificate(..)")
    }
}

fn parse(der: &[u8]) -> Result<x509_cert::Certificate, Error> {
    x509_cert::Certificate::from_der(der)
        .map_err(|error| Error::invalid(format_args!("not a certificate: {error}")))
}

/// The key in a [`bare`] key or a certificate, and whether it was the latter.
pub(crate) fn key_in(der: &[u8]) -> Result<(EncapsulationKey, bool), Error> {
    // The reader of key files takes much else, and a peer must not make it expand a private key.
    let is_certificate =
        SubjectPublicKeyInfoRef::from_der(der).is_err() && !is_public_container(der);
    if is_certificate {
        parse(der)?;
    }
    let file = keyfile::read(der, &ReadOptions::default()).map_err(Error::invalid)?;
    Ok((file.encapsulation_key(), is_certificate))
}

/// Whether `der` is kemkit's container with a version, an algorithm, a public key and nothing else.
fn is_public_container(der: &[u8]) -> bool {
    let public = Tag::ContextSpecific { constructed: false, number: TagNumber(0) };
    Vec::<AnyRef<'_>>::from_der(der).is_ok_and(|fields| {
        fields.iter().map(Tagged::tag).eq([Tag::Integer, Tag::Utf8String, public])
    })
}

pub(crate) fn spki_of(key: &EncapsulationKey) -> Result<Vec<u8>, Error> {
    if !KEMS.contains(&key.algorithm()) {
        return Err(Error::NoIdentifier { algorithm: key.algorithm() });
    }
    bare(key)
}

/// The key as a SubjectPublicKeyInfo, or in kemkit's container if it has no object identifier.
pub(crate) fn bare(key: &EncapsulationKey) -> Result<Vec<u8>, Error> {
    let pem = keyfile::write_public(key).map_err(Error::invalid)?;
    Ok(Document::from_pem(&pem).map_err(Error::invalid)?.1.into_vec())
}

/// Why a certificate cannot be read, issued or trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // On the fields, whose names say it all.
pub enum Error {
    /// A certificate in the chain has expired.
    Expired,
    /// A certificate in the chain is not valid yet.
    NotYetValid,
    /// The chain leads to no trusted authority.
    UnknownIssuer,
    /// A signature in the chain is wrong.
    BadSignature,
    /// The certificate is not for the name that the client asked for.
    WrongName { expected: String },
    /// A certificate's key usage does not allow what it is used for.
    KeyUsage { missing: &'static str },
    /// The KEM has no object identifier, so its keys can only be pinned.
    NoIdentifier { algorithm: Algorithm },
    /// Anything else that is wrong with a certificate, a name or an authority's key.
    Invalid { cause: String },
}

impl Error {
    fn invalid(cause: impl ToString) -> Self {
        Self::Invalid { cause: cause.to_string() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expired => f.write_str("a certificate has expired"),
            Self::NotYetValid => f.write_str("a certificate is not valid yet"),
            Self::UnknownIssuer => f.write_str("the certificate's issuer is not trusted"),
            Self::BadSignature => f.write_str("a certificate's signature is wrong"),
            Self::WrongName { expected } => write!(f, "the certificate is not for {expected}"),
            Self::KeyUsage { missing } => write!(f, "a certificate's key usage lacks {missing}"),
            Self::NoIdentifier { algorithm } => {
                write!(
                    f,
                    "{algorithm} has no object identifier, so it cannot be in a certificate; pin the key"
                )
            }
            Self::Invalid { cause } => f.write_str(cause),
        }
    }
}

impl std::error::Error for Error {}
