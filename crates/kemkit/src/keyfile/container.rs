//! kemkit's own structure, for keys that PKCS#8 and SubjectPublicKeyInfo cannot hold in every form.

use alloc::format;
use alloc::vec::Vec;

use der::asn1::{OctetStringRef, Utf8StringRef};
use der::{Decode, Encode, Sequence};
use kemkit_kernels::ct::Mask;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::error::Error;
use super::file::{Form, Format, KeyFile};
use super::{foreign, private};
use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey};

const VERSION: u32 = 1;

/// It holds a public key, a private key, or a pair: an expanded key, its public key and a checksum.
#[derive(Sequence)]
struct Container<'a> {
    version: u32,
    algorithm: Utf8StringRef<'a>,
    #[asn1(context_specific = "0", tag_mode = "IMPLICIT", optional = "true")]
    public: Option<&'a OctetStringRef>,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", optional = "true")]
    seed: Option<&'a OctetStringRef>,
    #[asn1(context_specific = "2", tag_mode = "IMPLICIT", optional = "true")]
    expanded: Option<&'a OctetStringRef>,
    #[asn1(context_specific = "3", tag_mode = "IMPLICIT", optional = "true")]
    checksum: Option<&'a OctetStringRef>,
}

/// Detects damage to a stored pair. A full check would have to repeat key generation, which is slow.
fn checksum(name: &str, public: &[u8], seed: Option<&[u8]>, expanded: &[u8]) -> [u8; 32] {
    let hash = Sha256::new().chain_update(name).chain_update(public);
    hash.chain_update(seed.unwrap_or_default()).chain_update(expanded).finalize().into()
}

pub(super) fn decode(der: &[u8], version: u32) -> Result<KeyFile, Error> {
    if version != VERSION {
        return Err(Error::Unsupported { found: format!("a key container of version {version}") });
    }
    let container = Container::from_der(der).map_err(Error::malformed)?;
    let name = container.algorithm.as_str();
    let algorithm =
        Algorithm::from_name(name).ok_or_else(|| Error::named(foreign::UNKNOWN_ALGORITHM, name))?;
    let parts = [container.public, container.seed, container.expanded, container.checksum];
    match parts.map(|part| part.map(OctetStringRef::as_bytes)) {
        [Some(public), None, None, None] => Ok(KeyFile::of_public(
            EncapsulationKey::from_bytes(algorithm, public)?,
            Format::Container,
        )),
        [None, seed, expanded, None] => Ok(KeyFile::of_private(
            private::from_parts(algorithm, seed, expanded)?,
            Format::Container,
        )),
        [Some(public), seed, Some(expanded), Some(stored)] => {
            // Whether a file is accepted is public.
            if !Mask::equal(&checksum(name, public, seed, expanded), stored).declassify() {
                return Err(Error::malformed("its checksum is wrong"));
            }
            let key = DecapsulationKey::from_pair(algorithm, seed, expanded, public)
                .ok_or_else(|| Error::named("a stored pair of algorithm", name))??;
            let form = if seed.is_some() { Form::Both } else { Form::Expanded };
            Ok(KeyFile::of_private((key, form), Format::Container))
        }
        _ => Err(Error::malformed("a stored pair needs its public key, expanded key and checksum")),
    }
}

fn encode(algorithm: Algorithm, parts: [Option<&[u8]>; 4]) -> der::Result<Vec<u8>> {
    let [public, seed, expanded, checksum] =
        parts.map(|part| part.map(OctetStringRef::new).transpose());
    let algorithm = Utf8StringRef::new(algorithm.name())?;
    Container {
        version: VERSION,
        algorithm,
        public: public?,
        seed: seed?,
        expanded: expanded?,
        checksum: checksum?,
    }
    .to_der()
}

pub(super) fn encode_public(key: &EncapsulationKey) -> der::Result<Vec<u8>> {
    encode(key.algorithm(), [Some(key.as_bytes()), None, None, None])
}

pub(super) fn encode_private(
    key: &DecapsulationKey,
    form: Form,
) -> Result<Zeroizing<Vec<u8>>, Error> {
    let (seed, expanded) = private::to_parts(key, form)?;
    let der = match expanded.as_ref().map(|bytes| &bytes[..]) {
        Some(expanded) if key.algorithm().is_stored_as_pair() => {
            let public = key.encapsulation_key();
            let checksum = checksum(key.algorithm().name(), public.as_bytes(), seed, expanded);
            encode(
                key.algorithm(),
                [Some(public.as_bytes()), seed, Some(expanded), Some(&checksum)],
            )
        }
        expanded => encode(key.algorithm(), [None, seed, expanded, None]),
    };
    der.map(Zeroizing::new).map_err(Error::malformed)
}
