//! The layouts of a private key inside PKCS#8.

use alloc::vec::Vec;

use der::asn1::{AnyRef, OctetStringRef};
use der::{Decode, Encode, Sequence, Tag, TagNumber, Tagged};
use kemkit_kernels::ct::Mask;
use pkcs8::{AlgorithmIdentifierRef, PrivateKeyInfoRef};
use zeroize::Zeroizing;

use super::error::Error;
use super::file::Form;
use super::oid;
use crate::Error::NoExpandedForm;
use crate::any::{Algorithm, DecapsulationKey};

type SecretBytes = Zeroizing<Vec<u8>>;

// ML-KEM's private key is a choice of a tagged seed, a bare OCTET STRING, or this sequence.
const SEED_TAG: Tag = Tag::ContextSpecific { constructed: false, number: TagNumber(0) };

#[derive(Sequence)]
struct Both<'a> {
    seed: &'a OctetStringRef,
    expanded: &'a OctetStringRef,
}

pub(super) fn from_parts(
    algorithm: Algorithm,
    seed: Option<&[u8]>,
    expanded: Option<&[u8]>,
) -> Result<(DecapsulationKey, Form), Error> {
    match (seed, expanded) {
        (Some(seed), None) => Ok((DecapsulationKey::from_seed(algorithm, seed)?, Form::Seed)),
        (None, Some(bytes)) => {
            Ok((DecapsulationKey::from_expanded(algorithm, bytes)?, Form::Expanded))
        }
        (Some(seed), Some(stored)) => {
            let key = DecapsulationKey::from_seed(algorithm, seed)?;
            let derived = key.to_expanded().ok_or(NoExpandedForm)?;
            // Whether a file is accepted is public.
            let consistent = Mask::equal(&derived, stored).declassify();
            consistent.then_some((key, Form::Both)).ok_or(Error::SeedMismatch)
        }
        (None, None) => Err(Error::malformed("there is no key in it")),
    }
}

pub(super) fn to_parts(
    key: &DecapsulationKey,
    form: Form,
) -> Result<(Option<&[u8]>, Option<SecretBytes>), Error> {
    let seed = (form != Form::Expanded).then(|| key.seed().ok_or(Error::NoSeed));
    let expanded = (form != Form::Seed).then(|| key.to_expanded().ok_or(NoExpandedForm));
    Ok((seed.transpose()?, expanded.transpose()?))
}

/// A seed or an expanded key with nothing around it, if `bytes` has the size of one.
pub(super) fn from_bare(
    algorithm: Algorithm,
    bytes: &[u8],
) -> Result<Option<(DecapsulationKey, Form)>, Error> {
    let Ok(sizes) = algorithm.long_term() else { return Ok(None) };
    let seed = Some(bytes).filter(|_| sizes.is_seed_len(bytes.len()));
    let expanded = Some(bytes).filter(|_| Some(bytes.len()) == sizes.expanded_len);
    seed.or(expanded).map(|_| from_parts(algorithm, seed, expanded)).transpose()
}

pub(super) fn decode(der: &[u8]) -> Result<(DecapsulationKey, Form), Error> {
    let info = PrivateKeyInfoRef::from_der(der).map_err(Error::malformed)?;
    let algorithm = oid::algorithm_of(info.algorithm)?;
    let bytes = info.private_key.as_bytes();
    let (key, form) = if algorithm.has_iso_oid() {
        // No other layout is defined, and another program's seed need not give the key that ours does.
        let expanded = <&OctetStringRef>::from_der(bytes).map_err(Error::malformed)?;
        from_parts(algorithm, None, Some(expanded.as_bytes()))?
    } else if let Some(bare) = from_bare(algorithm, bytes)? {
        bare
    } else if has_choice(algorithm) {
        decode_choice(algorithm, bytes)?
    } else {
        from_parts(algorithm, Some(bytes), None)?
    };
    match info.public_key {
        Some(public) => with_public_key((key, form), public.raw_bytes()),
        None => Ok((key, form)),
    }
}

/// Whether the private key is an ASN.1 CHOICE of forms. X-Wing's is not: it is the bare seed.
fn has_choice(algorithm: Algorithm) -> bool {
    algorithm.long_term().is_ok_and(|sizes| sizes.expanded_len.is_some())
}

fn decode_choice(algorithm: Algorithm, der: &[u8]) -> Result<(DecapsulationKey, Form), Error> {
    let choice = AnyRef::from_der(der).map_err(Error::malformed)?;
    match choice.tag() {
        SEED_TAG => from_parts(algorithm, Some(choice.value()), None),
        Tag::Sequence => {
            let both = Both::from_der(der).map_err(Error::malformed)?;
            from_parts(algorithm, Some(both.seed.as_bytes()), Some(both.expanded.as_bytes()))
        }
        // Bouncy Castle 1.79 wraps the seed as if it were the expanded key.
        Tag::OctetString if algorithm.seed_len() == Some(choice.value().len()) => {
            from_parts(algorithm, Some(choice.value()), None)
        }
        Tag::OctetString => {
            // The OQS provider appends the public key.
            let len = algorithm.long_term()?.expanded_len.ok_or(NoExpandedForm)?;
            match choice.value().split_at_checked(len) {
                Some((expanded, public)) if public.len() == algorithm.encapsulation_key_len() => {
                    with_public_key(from_parts(algorithm, None, Some(expanded))?, public)
                }
                _ => from_parts(algorithm, None, Some(choice.value())),
            }
        }
        _ => Err(Error::malformed("the private key has no known layout")),
    }
}

pub(super) fn with_public_key(
    private: (DecapsulationKey, Form),
    public: &[u8],
) -> Result<(DecapsulationKey, Form), Error> {
    let matches = private.0.encapsulation_key().as_bytes() == public;
    matches.then_some(private).ok_or(Error::PublicKeyMismatch)
}

pub(super) fn encode(
    key: &DecapsulationKey,
    form: Form,
    identifier: AlgorithmIdentifierRef<'_>,
) -> Result<SecretBytes, Error> {
    if key.algorithm().has_iso_oid() && form != Form::Expanded {
        return Err(Error::Unwritable {
            rule: "under its ISO identifier, a private key has only the expanded form",
        });
    }
    let (seed, expanded) = to_parts(key, form)?;
    let encoded = || {
        let inner = Zeroizing::new(match (seed, &expanded) {
            (Some(seed), Some(expanded)) => {
                Both { seed: OctetStringRef::new(seed)?, expanded: OctetStringRef::new(expanded)? }
                    .to_der()?
            }
            (None, Some(expanded)) => OctetStringRef::new(expanded)?.to_der()?,
            (seed, None) if !has_choice(key.algorithm()) => seed.unwrap_or_default().to_vec(),
            (seed, None) => AnyRef::new(SEED_TAG, seed.unwrap_or_default())?.to_der()?,
        });
        PrivateKeyInfoRef::new(identifier, OctetStringRef::new(&inner)?).to_der()
    };
    encoded().map(Zeroizing::new).map_err(Error::malformed)
}
