//! The signature algorithms of authorities.

use std::fmt;

use kemkit_mldsa::{ML_DSA_44, ML_DSA_65, ML_DSA_87, ParameterSet};
use x509_cert::der::oid::ObjectIdentifier;
use x509_cert::der::oid::db::fips204::{ID_ML_DSA_44, ID_ML_DSA_65, ID_ML_DSA_87};

/// What an authority signs with. Parse one from its name, ignoring case, `-` and `_`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SignatureAlgorithm {
    /// `ML-DSA-44` (FIPS 204).
    MlDsa44,
    /// `ML-DSA-65`.
    MlDsa65,
    /// `ML-DSA-87`.
    MlDsa87,
    /// `ECDSA-P256`, with SHA-256. Its certificates are small, and a quantum computer can forge them.
    EcdsaP256,
}

pub(super) const ALGORITHMS: [SignatureAlgorithm; 4] = {
    use SignatureAlgorithm::*;
    [MlDsa44, MlDsa65, MlDsa87, EcdsaP256]
};

impl SignatureAlgorithm {
    /// For ML-DSA, the parameter set, and the identifier of both its keys and its signatures (RFC 9881).
    pub(super) fn ml_dsa(self) -> Option<(&'static ParameterSet, ObjectIdentifier)> {
        match self {
            Self::MlDsa44 => Some((&ML_DSA_44, ID_ML_DSA_44)),
            Self::MlDsa65 => Some((&ML_DSA_65, ID_ML_DSA_65)),
            Self::MlDsa87 => Some((&ML_DSA_87, ID_ML_DSA_87)),
            Self::EcdsaP256 => None,
        }
    }
}

impl fmt::Display for SignatureAlgorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::MlDsa44 => "ML-DSA-44",
            Self::MlDsa65 => "ML-DSA-65",
            Self::MlDsa87 => "ML-DSA-87",
            Self::EcdsaP256 => "ECDSA-P256",
        })
    }
}
