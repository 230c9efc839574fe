//! Writing keys as DER and as PEM.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use der::Encode;
use der::asn1::BitStringRef;
use der::pem::{LineEnding, encode_string};
use kemkit_kernels::protect;
use pkcs8::SubjectPublicKeyInfoRef;
use zeroize::Zeroizing;

use super::limits::STACK_LEN;
use super::{Error, Form, container, oid, password, private};
use crate::RandomSource;
use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey};

/// kemkit's container has labels of its own, so that other programs do not take it for PKCS#8.
fn pem(algorithm: Algorithm, label: &str, der: &[u8]) -> Result<String, Error> {
    protect!(STACK_LEN, || {
        let prefix = if oid::identifier_of(algorithm).is_some() { "" } else { "KEMKIT " };
        encode_string(&format!("{prefix}{label}"), LineEnding::LF, der).map_err(Error::malformed)
    })
}

/// A public key as PEM.
pub fn write_public(key: &EncapsulationKey) -> Result<String, Error> {
    pem(key.algorithm(), "PUBLIC KEY", &write_public_der(key)?)
}

/// A public key as DER: a SubjectPublicKeyInfo, or kemkit's container if its algorithm has no
/// object identifier.
pub fn write_public_der(key: &EncapsulationKey) -> Result<Vec<u8>, Error> {
    let der = match oid::identifier_of(key.algorithm()) {
        Some(algorithm) => {
            BitStringRef::from_bytes(key.as_bytes()).and_then(|subject_public_key| {
                SubjectPublicKeyInfoRef { algorithm, subject_public_key }.to_der()
            })
        }
        None => container::encode_public(key),
    };
    der.map_err(Error::malformed)
}

/// A private key as PEM, unprotected.
pub fn write_private(key: &DecapsulationKey, form: Form) -> Result<Zeroizing<String>, Error> {
    pem(key.algorithm(), "PRIVATE KEY", &write_private_der(key, form)?).map(Zeroizing::new)
}

/// A private key as DER, unprotected: PKCS#8, or kemkit's container if its algorithm has no
/// object identifier.
pub fn write_private_der(key: &DecapsulationKey, form: Form) -> Result<Zeroizing<Vec<u8>>, Error> {
    protect!(STACK_LEN, || {
        match oid::identifier_of(key.algorithm()) {
            Some(identifier) => private::encode(key, form, identifier),
            None => container::encode_private(key, form),
        }
    })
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
