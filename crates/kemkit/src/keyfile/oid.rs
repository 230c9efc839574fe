//! Object identifiers: ours, and those of keys that people hand us by mistake.

use alloc::format;

use der::asn1::ObjectIdentifier;
use pkcs8::AlgorithmIdentifierRef;

use super::Error;
use crate::any::Algorithm;

const fn oid(dotted: &str) -> ObjectIdentifier {
    ObjectIdentifier::new_unwrap(dotted)
}

const NAMES: &[(ObjectIdentifier, &str)] = &[
    (oid("2.16.840.1.101.3.4.4.1"), "ML-KEM-512"),
    (oid("2.16.840.1.101.3.4.4.2"), "ML-KEM-768"),
    (oid("2.16.840.1.101.3.4.4.3"), "ML-KEM-1024"),
    (oid("1.3.6.1.4.1.62253.25722"), "X-Wing"),
    (oid("1.2.840.113549.1.1.1"), "RSA"),
    (oid("1.2.840.113549.1.1.10"), "RSA-PSS"),
    (oid("1.2.840.10045.2.1"), "EC"),
    (oid("1.3.101.110"), "X25519"),
    (oid("1.3.101.111"), "X448"),
    (oid("1.3.101.112"), "Ed25519"),
    (oid("1.3.101.113"), "Ed448"),
    (oid("2.16.840.1.101.3.4.3.17"), "ML-DSA-44"),
    (oid("2.16.840.1.101.3.4.3.18"), "ML-DSA-65"),
    (oid("2.16.840.1.101.3.4.3.19"), "ML-DSA-87"),
];

pub(super) fn identifier_of(algorithm: Algorithm) -> Option<AlgorithmIdentifierRef<'static>> {
    let &(oid, _) = NAMES.iter().find(|(_, name)| *name == algorithm.name())?;
    Some(AlgorithmIdentifierRef { oid, parameters: None })
}

pub(super) fn algorithm_of(identifier: AlgorithmIdentifierRef<'_>) -> Result<Algorithm, Error> {
    let Some((_, name)) = NAMES.iter().find(|(oid, _)| *oid == identifier.oid) else {
        return Err(Error::Unsupported { found: format!("a key of algorithm {}", identifier.oid) });
    };
    let algorithm = Algorithm::from_name(name)
        .ok_or_else(|| Error::Unsupported { found: format!("an {name} key") })?;
    if identifier.parameters.is_some() {
        return Err(Error::malformed(format_args!("{algorithm} takes no parameters")));
    }
    Ok(algorithm)
}
