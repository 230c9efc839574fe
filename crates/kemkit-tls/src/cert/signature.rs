//! Verifying the authorities' signatures, each only once while it is remembered.

use std::fmt;
use std::str::FromStr;

use p256::ecdsa;
use p256::ecdsa::signature::Verifier as _;
use rustls_pki_types::{
    AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm, alg_id,
};
use sha2::{Digest, Sha256};
use x509_cert::der::asn1::{AnyRef, BitStringRef};
use x509_cert::der::{self, Decode, Reader};

use super::algorithm::{ALGORITHMS, SignatureAlgorithm};
use super::error::Error;
use crate::recent::Recent;

impl FromStr for SignatureAlgorithm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let is_named = |known: &Self| kemkit_wire::same_name(&known.to_string(), name);
        ALGORITHMS.into_iter().find(is_named).ok_or(Error::UnknownAlgorithm)
    }
}

/// Whether the key in `spki` signed `signed`, which is a certificate or a revocation list.
pub fn is_signed_by(signed: &[u8], spki: &[u8]) -> bool {
    let check = || {
        let (key_id, key) = AnyRef::from_der(spki)?.sequence(identified_bits)?;
        let (message, (signature_id, signature)) = AnyRef::from_der(signed)?
            .sequence(|parts| der::Result::Ok((parts.tlv_bytes()?, identified_bits(parts)?)))?;
        der::Result::Ok(Signatures::default().verifiers().iter().any(|verifier| {
            *verifier.public_key_alg_id() == *key_id
                && *verifier.signature_alg_id() == *signature_id
                && verifier.is_valid(key, message, signature)
        }))
    };
    check().unwrap_or(false)
}

/// The contents of an AlgorithmIdentifier, and of the key or the signature after it.
fn identified_bits<'a>(fields: &mut der::SliceReader<'a>) -> der::Result<(&'a [u8], &'a [u8])> {
    let (identifier, bits): (AnyRef<'a>, BitStringRef<'a>) = (fields.decode()?, fields.decode()?);
    Ok((identifier.value(), bits.as_bytes().unwrap_or_default()))
}

/// The signatures that have verified lately. A peer who comes back shows the same ones, and verifying
/// them is most of a handshake. All else about its chain, such as the dates and revocation, is checked each time.
#[derive(Default)]
pub struct Signatures(Recent<()>);

impl Signatures {
    pub fn verifiers(&self) -> [Verifier<'_>; ALGORITHMS.len()] {
        ALGORITHMS.map(|algorithm| Verifier { algorithm, verified: &self.0 })
    }
}

/// A signature algorithm, in the form that `rustls-webpki` takes.
pub struct Verifier<'a> {
    algorithm: SignatureAlgorithm,
    verified: &'a Recent<()>,
}

impl Verifier<'_> {
    /// A hash of all that the verdict depends on.
    fn digest(&self, inputs: [&[u8]; 3]) -> [u8; 32] {
        let mut hash = Sha256::new_with_prefix([self.algorithm as u8]);
        for input in inputs {
            hash.update((input.len() as u64).to_be_bytes());
            hash.update(input);
        }
        hash.finalize().into()
    }

    fn is_valid(&self, key: &[u8], message: &[u8], signature: &[u8]) -> bool {
        match self.algorithm.ml_dsa() {
            Some((set, _)) => set.verify(key, message, b"", signature),
            None => ecdsa::VerifyingKey::from_sec1_bytes(key)
                .and_then(|key| key.verify(message, &ecdsa::Signature::from_der(signature)?))
                .is_ok(),
        }
    }
}

impl SignatureVerificationAlgorithm for Verifier<'_> {
    fn verify_signature(
        &self,
        key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let digest = self.digest([key, message, signature]);
        if self.verified.get(&digest).is_none() {
            if !self.is_valid(key, message, signature) {
                return Err(InvalidSignature);
            }
            self.verified.insert(&digest, ());
        }
        Ok(())
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        match self.algorithm {
            SignatureAlgorithm::EcdsaP256 => alg_id::ECDSA_P256,
            _ => self.signature_alg_id(),
        }
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        match self.algorithm {
            SignatureAlgorithm::MlDsa44 => alg_id::ML_DSA_44,
            SignatureAlgorithm::MlDsa65 => alg_id::ML_DSA_65,
            SignatureAlgorithm::MlDsa87 => alg_id::ML_DSA_87,
            SignatureAlgorithm::EcdsaP256 => alg_id::ECDSA_SHA256,
        }
    }
}

impl fmt::Debug for Verifier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.algorithm.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use kemkit_testing::flipped;

    use super::*;

    #[test]
    fn only_a_signature_that_verified_is_remembered_and_only_for_the_same_inputs() {
        let signer = kemkit_mldsa::ML_DSA_44.key_from_seed(&[1; 32]);
        let (key, signature) = (signer.verifying_key(), &signer.sign(b"text", b"", &[0; 32])[..]);
        let signatures = Signatures::default();
        let [verifier, other, ..] = signatures.verifiers();
        let good = [key, b"text", signature];
        assert!(verifier.verify_signature(key, b"text", signature).is_ok());
        assert!(signatures.0.get(&verifier.digest(good)).is_some());

        let bad: [(_, [&[u8]; 3]); _] = [
            (&other, good),
            (&verifier, [&flipped(key, 0), b"text", signature]),
            (&verifier, [key, b"test", signature]),
            (&verifier, [key, b"text", &flipped(signature, 0)]),
            (&verifier, [key, b"tex", &[b"t", signature].concat()]),
        ];
        for (verifier, [key, message, signature]) in [bad, bad].concat() {
            assert!(verifier.verify_signature(key, message, signature).is_err());
        }
    }
}
