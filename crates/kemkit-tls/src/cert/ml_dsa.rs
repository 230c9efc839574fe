//! An ML-DSA key in PKCS#8 and X.509 (RFC 9881).

use kemkit::keyfile;
use kemkit_mldsa::{ParameterSet, Seed, SigningKey};
use p256::ecdsa::signature::Keypair;
use p256::pkcs8::{self, EncodePrivateKey, PrivateKeyInfoRef};
use x509_cert::der::asn1::{BitString, OctetStringRef};
use x509_cert::der::oid::ObjectIdentifier;
use x509_cert::der::{Decode, Document, SecretDocument};
use x509_cert::spki::{
    self, AlgorithmIdentifier, AlgorithmIdentifierOwned, DynSignatureAlgorithmIdentifier,
    EncodePublicKey, SubjectPublicKeyInfoOwned,
};
use zeroize::Zeroizing;

use super::algorithm::ALGORITHMS;
use super::error::Error;

/// The tag and the length of `seed [0] OCTET STRING (SIZE (32))`.
const SEED_HEADER: &[u8] = &[0x80, 32];

pub struct Key {
    oid: ObjectIdentifier,
    /// The seed, after its header.
    private_key: Zeroizing<Vec<u8>>,
    expanded: SigningKey,
}

impl Key {
    pub fn from_seed((set, oid): (&'static ParameterSet, ObjectIdentifier), seed: &Seed) -> Self {
        let private_key = [SEED_HEADER, seed].concat().into();
        Self { oid, private_key, expanded: set.key_from_seed(seed) }
    }

    /// Reads the `seed` or the `both` form. It returns `None` for a key of another algorithm.
    pub fn from_pkcs8(der: &[u8]) -> Option<Result<Self, Error>> {
        let info = PrivateKeyInfoRef::try_from(der).ok()?;
        let mut sets = ALGORITHMS.into_iter().filter_map(|algorithm| algorithm.ml_dsa());
        let set = sets.find(|&(_, oid)| info.algorithm == identifier(oid))?;
        Some(parts_of(info.private_key.as_bytes()).and_then(|(seed, expanded)| {
            let key = Self::from_seed(set, seed);
            // Whether a file is accepted is public.
            let matches =
                expanded.is_none_or(|stored| key.expanded.is_encoded_as(stored).declassify());
            matches.then_some(key).ok_or(Error::File(keyfile::Error::SeedMismatch))
        }))
    }

    /// Signs in the deterministic variant. A certificate's serial number, or a list's number, makes each
    /// message new.
    pub fn sign(&self, message: &[u8]) -> Vec<u8> {
        self.expanded.sign(message, b"", &[0; 32])
    }
}

/// The seed in a private key, and the expanded key if that is stored too.
fn parts_of(private_key: &[u8]) -> Result<(&Seed, Option<&[u8]>), Error> {
    let (seed, expanded) = if private_key.len() == size_of::<Seed>() {
        (private_key, None)
    } else if let Ok(&[seed, expanded]) = Vec::<&OctetStringRef>::from_der(private_key).as_deref() {
        (seed.as_bytes(), Some(expanded.as_bytes()))
    } else if let Ok(string) = <&OctetStringRef>::from_der(private_key) {
        // This is the `expanded` form, or else the seed as Bouncy Castle 1.79 wraps it.
        (string.as_bytes(), None)
    } else {
        (private_key.strip_prefix(SEED_HEADER).unwrap_or_default(), None)
    };
    let seed = seed.try_into().map_err(|_| Error::unsupported("an ML-DSA key without its seed"))?;
    Ok((seed, expanded))
}

fn identifier<P>(oid: ObjectIdentifier) -> AlgorithmIdentifier<P> {
    AlgorithmIdentifier { oid, parameters: None }
}

impl EncodePrivateKey for Key {
    fn to_pkcs8_der(&self) -> pkcs8::Result<SecretDocument> {
        let private_key = OctetStringRef::new(&self.private_key)?;
        PrivateKeyInfoRef::new(identifier(self.oid), private_key).try_into()
    }
}

impl DynSignatureAlgorithmIdentifier for Key {
    fn signature_algorithm_identifier(&self) -> spki::Result<AlgorithmIdentifierOwned> {
        Ok(identifier(self.oid))
    }
}

#[derive(Clone)]
pub struct PublicKey(ObjectIdentifier, Vec<u8>);

impl Keypair for Key {
    type VerifyingKey = PublicKey;

    fn verifying_key(&self) -> PublicKey {
        PublicKey(self.oid, self.expanded.verifying_key().into())
    }
}

impl EncodePublicKey for PublicKey {
    fn to_public_key_der(&self) -> spki::Result<Document> {
        let (algorithm, subject_public_key) = (identifier(self.0), BitString::from_bytes(&self.1)?);
        SubjectPublicKeyInfoOwned { algorithm, subject_public_key }.try_into()
    }
}
