//! kemkit's own structure, for keys of algorithms that have no object identifier.

use alloc::format;
use alloc::vec::Vec;

use der::asn1::{OctetStringRef, Utf8StringRef};
use der::{Decode, Encode, Sequence};
use zeroize::Zeroizing;

use super::{Error, Form, Format, KeyFile, private};
use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey};

const VERSION: u32 = 1;

/// It holds a public key, or else a seed, an expanded key or both.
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
}

pub(super) fn decode(der: &[u8], version: u32) -> Result<KeyFile, Error> {
    if version != VERSION {
        return Err(Error::Unsupported { found: format!("a key container of version {version}") });
    }
    let container = Container::from_der(der).map_err(Error::malformed)?;
    let name = container.algorithm.as_str();
    let algorithm = name.parse().map_err(|_| Error::unsupported("a key of algorithm", name))?;
    let parts = [container.public, container.seed, container.expanded];
    match parts.map(|part| part.map(OctetStringRef::as_bytes)) {
        [Some(public), None, None] => Ok(KeyFile::of_public(
            EncapsulationKey::from_bytes(algorithm, public)?,
            Format::Container,
        )),
        [None, seed, expanded] => Ok(KeyFile::of_private(
            private::from_parts(algorithm, seed, expanded)?,
            Format::Container,
        )),
        _ => Err(Error::malformed("the container has both a public and a private key")),
    }
}

fn encode(algorithm: Algorithm, parts: [Option<&[u8]>; 3]) -> der::Result<Vec<u8>> {
    let [public, seed, expanded] = parts.map(|part| part.map(OctetStringRef::new).transpose());
    let algorithm = Utf8StringRef::new(algorithm.name())?;
    Container { version: VERSION, algorithm, public: public?, seed: seed?, expanded: expanded? }
        .to_der()
}

pub(super) fn encode_public(key: &EncapsulationKey) -> der::Result<Vec<u8>> {
    encode(key.algorithm(), [Some(key.as_bytes()), None, None])
}

pub(super) fn encode_private(
    key: &DecapsulationKey,
    form: Form,
) -> Result<Zeroizing<Vec<u8>>, Error> {
    let (seed, expanded) = private::to_parts(key, form)?;
    let parts = [None, seed, expanded.as_ref().map(|bytes| &bytes[..])];
    encode(key.algorithm(), parts).map(Zeroizing::new).map_err(Error::malformed)
}
