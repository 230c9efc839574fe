//! Writing keys as DER and as PEM.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use der::Encode;
use der::asn1::BitStringRef;
use der::pem::{LineEnding, encode_string};
use kemkit_kernels::protect;
use pkcs8::{AlgorithmIdentifierRef, SubjectPublicKeyInfoRef};
use zeroize::Zeroizing;

use super::error::Error;
use super::file::Form;
use super::limits::STACK_LEN;
use super::{container, oid, password, private};
use crate::RandomSource;
use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey};

/// The ASN.1 structure around a key.
#[derive(Clone, Copy)]
pub(super) enum Structure {
    /// PKCS#8 or SubjectPublicKeyInfo.
    Standard(AlgorithmIdentifierRef<'static>),
    Container,
}

impl Structure {
    /// A key under an ISO identifier has no seed, so those algorithms keep the container.
    pub fn default_for(algorithm: Algorithm) -> Self {
        let identifier = oid::identifier_of(algorithm).filter(|_| !algorithm.has_iso_oid());
        identifier.map_or(Self::Container, Self::Standard)
    }

    pub fn with_oid(algorithm: Algorithm) -> Result<Self, Error> {
        oid::identifier_of(algorithm)
            .map(Self::Standard)
            .ok_or(Error::Unwritable { rule: "the algorithm has no object identifier" })
    }

    /// kemkit's container has labels of its own, so that other programs do not take it for PKCS#8.
    pub fn pem(self, label: &str, der: &[u8]) -> Result<String, Error> {
        protect!(STACK_LEN, || {
            let prefix = if matches!(self, Self::Container) { "KEMKIT " } else { "" };
            encode_string(&format!("{prefix}{label}"), LineEnding::LF, der)
                .map_err(Error::malformed)
        })
    }

    pub fn public(self, key: &EncapsulationKey) -> Result<Vec<u8>, Error> {
        let der = match self {
            Self::Standard(algorithm) => {
                BitStringRef::from_bytes(key.as_bytes()).and_then(|subject_public_key| {
                    SubjectPublicKeyInfoRef { algorithm, subject_public_key }.to_der()
                })
            }
            Self::Container => container::encode_public(key),
        };
        der.map_err(Error::malformed)
    }

    pub fn private(self, key: &DecapsulationKey, form: Form) -> Result<Zeroizing<Vec<u8>>, Error> {
        protect!(STACK_LEN, || match self {
            Self::Standard(identifier) => private::encode(key, form, identifier),
            Self::Container => container::encode_private(key, form),
        })
    }
}

fn pem(algorithm: Algorithm, label: &str, der: &[u8]) -> Result<String, Error> {
    Structure::default_for(algorithm).pem(label, der)
}

/// A public key as PEM.
pub fn write_public(key: &EncapsulationKey) -> Result<String, Error> {
    pem(key.algorithm(), "PUBLIC KEY", &write_public_der(key)?)
}

/// A public key as DER: a SubjectPublicKeyInfo for ML-KEM and X-Wing, and otherwise kemkit's container.
pub fn write_public_der(key: &EncapsulationKey) -> Result<Vec<u8>, Error> {
    Structure::default_for(key.algorithm()).public(key)
}

/// A private key as PEM, unprotected.
pub fn write_private(key: &DecapsulationKey, form: Form) -> Result<Zeroizing<String>, Error> {
    pem(key.algorithm(), "PRIVATE KEY", &write_private_der(key, form)?).map(Zeroizing::new)
}

/// A private key as DER, unprotected: PKCS#8 for ML-KEM and X-Wing, and otherwise kemkit's container.
pub fn write_private_der(key: &DecapsulationKey, form: Form) -> Result<Zeroizing<Vec<u8>>, Error> {
    Structure::default_for(key.algorithm()).private(key, form)
}

/// A private key as PEM, under a password: PBKDF2-HMAC-SHA256 and AES-256-CBC.
#[cfg(feature = "getrandom")]
pub fn write_encrypted(
    key: &DecapsulationKey,
    form: Form,
    password: &[u8],
) -> Result<String, Error> {
    write_encrypted_with_rng(key, form, password, &mut crate::OsRandom)
}

/// A private key as DER, under a password as in [`write_encrypted`].
#[cfg(feature = "getrandom")]
pub fn write_encrypted_der(
    key: &DecapsulationKey,
    form: Form,
    password: &[u8],
) -> Result<Vec<u8>, Error> {
    password::encrypt(&write_private_der(key, form)?, password, &mut crate::OsRandom)
}

/// A private key as PEM, under a password, with the salt and the IV from `rng`.
pub fn write_encrypted_with_rng(
    key: &DecapsulationKey,
    form: Form,
    password: &[u8],
    rng: &mut dyn RandomSource,
) -> Result<String, Error> {
    let der = password::encrypt(&write_private_der(key, form)?, password, rng)?;
    pem(key.algorithm(), "ENCRYPTED PRIVATE KEY", &der)
}

/// Puts the PKCS#8 key `der`, of any algorithm, under a password, and returns it as PEM.
///
/// This is for the signing keys of `kemkit-tls`, and is not part of the stable API.
#[doc(hidden)]
pub fn write_encrypted_pkcs8(
    der: &[u8],
    password: &[u8],
    rng: &mut dyn RandomSource,
) -> Result<String, Error> {
    let der = password::encrypt(der, password, rng)?;
    encode_string("ENCRYPTED PRIVATE KEY", LineEnding::LF, &der).map_err(Error::malformed)
}
