//! Writing keys as PEM.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use der::Encode;
use der::asn1::BitStringRef;
use der::pem::{LineEnding, encode_string};
use pkcs8::SubjectPublicKeyInfoRef;
use zeroize::Zeroizing;

use super::{Error, Form, container, oid, password, private};
use crate::RandomSource;
use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey};

/// Our own container gets its own labels, so that other programs do not take it for theirs.
fn pem(algorithm: Algorithm, label: &str, der: &[u8]) -> Result<String, Error> {
    let prefix = if oid::identifier_of(algorithm).is_some() { "" } else { "KEMKIT " };
    encode_string(&format!("{prefix}{label}"), LineEnding::LF, der).map_err(Error::malformed)
}

/// A public key as PEM.
pub fn write_public(key: &EncapsulationKey) -> Result<String, Error> {
    let der = match oid::identifier_of(key.algorithm()) {
        Some(algorithm) => {
            BitStringRef::from_bytes(key.as_bytes()).and_then(|subject_public_key| {
                SubjectPublicKeyInfoRef { algorithm, subject_public_key }.to_der()
            })
        }
        None => container::encode_public(key),
    };
    pem(key.algorithm(), "PUBLIC KEY", &der.map_err(Error::malformed)?)
}

fn private_der(key: &DecapsulationKey, form: Form) -> Result<Zeroizing<Vec<u8>>, Error> {
    match oid::identifier_of(key.algorithm()) {
        Some(identifier) => private::encode(key, form, identifier),
        None => container::encode_private(key, form),
    }
}

/// A private key as PEM, unprotected.
pub fn write_private(key: &DecapsulationKey, form: Form) -> Result<Zeroizing<String>, Error> {
    pem(key.algorithm(), "PRIVATE KEY", &private_der(key, form)?).map(Zeroizing::new)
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

/// A private key under a password, with the salt and the IV from `rng`.
pub fn write_encrypted_with_rng(
    key: &DecapsulationKey,
    form: Form,
    password: &[u8],
    rng: &mut dyn RandomSource,
) -> Result<String, Error> {
    let der = password::encrypt(&private_der(key, form)?, password, rng)?;
    pem(key.algorithm(), "ENCRYPTED PRIVATE KEY", &der)
}
