//! The object identifiers in the table of algorithms.

use der::asn1::ObjectIdentifier;
use pkcs8::AlgorithmIdentifierRef;

use super::error::Error;
use super::foreign;
use crate::any::Algorithm;

fn oid_of(algorithm: Algorithm) -> Option<ObjectIdentifier> {
    algorithm.oid().map(ObjectIdentifier::new_unwrap)
}

pub(super) fn identifier_of(algorithm: Algorithm) -> Option<AlgorithmIdentifierRef<'static>> {
    Some(AlgorithmIdentifierRef { oid: oid_of(algorithm)?, parameters: None })
}

pub(super) fn algorithm_of(identifier: AlgorithmIdentifierRef<'_>) -> Result<Algorithm, Error> {
    let algorithm = Algorithm::all()
        .find(|&algorithm| oid_of(algorithm) == Some(identifier.oid))
        .ok_or_else(|| Error::identified(foreign::UNKNOWN_ALGORITHM, identifier.oid))?;
    if identifier.parameters.is_some() {
        return Err(Error::malformed(format_args!("{algorithm} takes no parameters")));
    }
    Ok(algorithm)
}
