//! Object identifiers: those in the table of algorithms, and those of keys that people hand us by mistake.

use alloc::format;

use der::asn1::ObjectIdentifier;
use pkcs8::AlgorithmIdentifierRef;

use super::Error;
use crate::any::Algorithm;

const fn oid(dotted: &str) -> ObjectIdentifier {
    ObjectIdentifier::new_unwrap(dotted)
}

const OTHER_KEYS: &[(ObjectIdentifier, &str)] = &[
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
    Some(AlgorithmIdentifierRef { oid: oid(algorithm.oid()?), parameters: None })
}

pub(super) fn algorithm_of(identifier: AlgorithmIdentifierRef<'_>) -> Result<Algorithm, Error> {
    let is_named = |algorithm: &Algorithm| algorithm.oid().map(oid) == Some(identifier.oid);
    let Some(algorithm) = Algorithm::all().find(is_named) else {
        let found = match OTHER_KEYS.iter().find(|(oid, _)| *oid == identifier.oid) {
            Some((_, name)) => format!("an {name} key"),
            None => format!("a key of algorithm {}", identifier.oid),
        };
        return Err(Error::Unsupported { found });
    };
    if identifier.parameters.is_some() {
        return Err(Error::malformed(format_args!("{algorithm} takes no parameters")));
    }
    Ok(algorithm)
}
