//! The signature algorithms of authorities.

use std::fmt;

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
