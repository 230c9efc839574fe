//! Reading a key file, whose form is recognized from its contents.

use alloc::string::String;
use alloc::vec::Vec;

use der::asn1::AnyRef;
use der::{Decode, Encode, SliceReader, Tag, Tagged};
use kemkit_kernels::protect;
use pkcs8::SubjectPublicKeyInfoRef;
use x509_cert::Certificate;
use zeroize::Zeroizing;

use super::limits::STACK_LEN;
use super::text::{self, Block};
use super::{Error, Format, KeyFile, MAX_LEN, ReadOptions, container, oid, password, private};
use crate::any::{Algorithm, EncapsulationKey};

/// Reads a key from a file's bytes, whatever its form, and checks it.
///
/// Of several PEM blocks it takes the private key, or else the public key, or else the first
/// certificate.
pub fn read(bytes: &[u8], options: &ReadOptions<'_>) -> Result<KeyFile, Error> {
    protect!(STACK_LEN, || {
        let file = match as_text(bytes)? {
            Some(text) => from_text(&text, bytes, options)?,
            None => from_binary(bytes, options)?,
        };
        match (options.algorithm, file.public.algorithm()) {
            (Some(expected), actual) if expected != actual => {
                Err(Error::OtherAlgorithm { expected, actual })
            }
            _ => Ok(file),
        }
    })
}

/// The DER of each PEM block with this label, such as `CERTIFICATE`, or the file itself if it is DER.
///
/// This is for files that hold no KEM key. It accepts the same encodings and layouts as [`read`].
pub fn read_blocks(bytes: &[u8], label: &str) -> Result<Vec<Zeroizing<Vec<u8>>>, Error> {
    let Some(text) = as_text(bytes)? else {
        return Ok(Vec::from([Zeroizing::new(bytes.to_vec())]));
    };
    text::blocks(&text).filter(|block| block.label == label).map(|block| block.der()).collect()
}

/// The DER of a file's one PKCS#8 key, of any algorithm, decrypted with `password` if need be.
/// A file without a private key gives [`Error::NotPrivate`].
///
/// This is for the signing keys of `kemkit-tls`, and is not part of the stable API.
#[doc(hidden)]
pub fn read_pkcs8(bytes: &[u8], password: Option<&[u8]>) -> Result<Zeroizing<Vec<u8>>, Error> {
    protect!(STACK_LEN, || {
        let der = match as_text(bytes)? {
            Some(text) => key_block(&text)?.ok_or(Error::NotPrivate)?.der()?,
            None => Zeroizing::new(bytes.to_vec()),
        };
        let (first, second) = first_fields(&der).map_err(Error::malformed)?;
        match (first.tag(), second.tag()) {
            (Tag::Integer, Tag::Sequence) => Ok(der),
            (Tag::Sequence, Tag::OctetString) => Ok(password::decrypt(&der, password)?.to_bytes()),
            (Tag::Sequence, _) => Err(Error::NotPrivate),
            _ => Err(Error::Unsupported { found: "a key that is not PKCS#8".into() }),
        }
    })
}

/// Decodes a text file. It returns `None` for DER, so that text inside a certificate is never taken
/// for the file's key.
fn as_text(bytes: &[u8]) -> Result<Option<Zeroizing<String>>, Error> {
    if bytes.len() > MAX_LEN {
        return Err(Error::TooLarge);
    }
    if first_fields(bytes)
        .is_ok_and(|(first, _)| matches!(first.tag(), Tag::Integer | Tag::Sequence))
    {
        return Ok(None);
    }
    let text = text::decode(bytes);
    if text.trim().is_empty() { Err(Error::Empty) } else { Ok(Some(text)) }
}

fn from_text(text: &str, bytes: &[u8], options: &ReadOptions<'_>) -> Result<KeyFile, Error> {
    if let Some(block) = key_block(text)? {
        return with_same_key_in(text, &block, from_der(&block.der()?, options.password)?);
    }
    if let Some(decoded) = text::hex(text) {
        return from_binary(&decoded?, options);
    }
    // A mistyped hex key may have the length of a raw one. No random key is all text.
    let is_printable = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    if options.algorithm.is_some() && bytes.iter().all(is_printable) {
        return Err(Error::malformed("it is text, but neither PEM nor hex"));
    }
    from_binary(bytes, options)
}

/// A public key or a leaf certificate beside the file's key must be for that key.
fn with_same_key_in(text: &str, taken: &Block<'_>, file: KeyFile) -> Result<KeyFile, Error> {
    for kind in
        ["PUBLIC KEY", "CERTIFICATE"].into_iter().filter(|kind| !taken.label.ends_with(kind))
    {
        let Some(block) = text::blocks(text).find(|block| block.label.ends_with(kind)) else {
            continue;
        };
        if from_der(&block.der()?, None).is_ok_and(|other| other.public != file.public) {
            return Err(Error::PublicKeyMismatch);
        }
    }
    Ok(file)
}

fn key_block(text: &str) -> Result<Option<Block<'_>>, Error> {
    for kind in ["PRIVATE KEY", "PUBLIC KEY", "CERTIFICATE"] {
        let mut blocks = text::blocks(text).filter(|block| block.label.ends_with(kind));
        let Some(block) = blocks.next() else { continue };
        if !["", "ENCRYPTED ", "KEMKIT ", "KEMKIT ENCRYPTED "]
            .contains(&block.label.trim_end_matches(kind))
        {
            return Err(Error::unsupported("a PEM block", block.label));
        }
        if kind != "CERTIFICATE" && blocks.next().is_some() {
            return Err(Error::SeveralKeys);
        }
        return Ok(Some(block));
    }
    text::blocks(text)
        .next()
        .map_or(Ok(None), |other| Err(Error::unsupported("a PEM block", other.label)))
}

/// No DER structure has the size of a raw key of its own algorithm, so sizes are tried first.
fn from_binary(bytes: &[u8], options: &ReadOptions<'_>) -> Result<KeyFile, Error> {
    if let Some(file) =
        options.algorithm.map(|algorithm| from_raw(algorithm, bytes)).transpose()?.flatten()
    {
        return Ok(file);
    }
    match (first_fields(bytes), options.algorithm) {
        (Ok(_), _) => from_der(bytes, options.password),
        (Err(_), Some(algorithm)) => Err(Error::RawLength { algorithm, actual: bytes.len() }),
        (Err(error), None)
            if matches!(bytes, [0x30, 0x81..=0x83, ..] | [0x30, _, 0x02, 0x01, ..]) =>
        {
            Err(Error::malformed(error))
        }
        (Err(_), None) => Err(Error::Unrecognized),
    }
}

fn from_raw(algorithm: Algorithm, bytes: &[u8]) -> Result<Option<KeyFile>, Error> {
    if bytes.len() == algorithm.encapsulation_key_len() {
        return Ok(Some(KeyFile::of_public(
            EncapsulationKey::from_bytes(algorithm, bytes)?,
            Format::Raw,
        )));
    }
    Ok(private::from_bare(algorithm, bytes)?.map(|key| KeyFile::of_private(key, Format::Raw)))
}

/// The first two fields of a sequence. Their tags identify each structure that kemkit reads.
fn first_fields(der: &[u8]) -> der::Result<(AnyRef<'_>, AnyRef<'_>)> {
    let sequence = AnyRef::from_der(der)?;
    sequence.tag().assert_eq(Tag::Sequence)?;
    let mut fields = SliceReader::new(sequence.value())?;
    Ok((AnyRef::decode(&mut fields)?, AnyRef::decode(&mut fields)?))
}

fn from_der(der: &[u8], password: Option<&[u8]>) -> Result<KeyFile, Error> {
    let (first, second) = first_fields(der).map_err(Error::malformed)?;
    match (first.tag(), second.tag()) {
        (Tag::Integer, Tag::Sequence) => {
            Ok(KeyFile::of_private(private::decode(der)?, Format::Pkcs8))
        }
        (Tag::Integer, Tag::Utf8String) => {
            container::decode(der, first.decode_as().map_err(Error::malformed)?)
        }
        (Tag::Sequence, Tag::OctetString) => {
            let plain = password::decrypt(der, password)?;
            match from_der(plain.as_bytes(), None) {
                Err(Error::PasswordRequired) => Err(Error::malformed("the key is encrypted twice")),
                file => file.map(KeyFile::encrypted),
            }
        }
        (Tag::Sequence, Tag::BitString) => from_spki(der, Format::Spki),
        (Tag::Sequence, Tag::Sequence) => {
            let certificate = Certificate::from_der(der).map_err(Error::malformed)?;
            let spki = certificate.tbs_certificate().subject_public_key_info().to_der();
            from_spki(&spki.map_err(Error::malformed)?, Format::Certificate)
        }
        (Tag::Integer, Tag::Integer) => {
            Err(Error::Unsupported { found: "an RSA or DSA key".into() })
        }
        (Tag::Integer, Tag::OctetString) => Err(Error::Unsupported { found: "an EC key".into() }),
        _ => Err(Error::Unsupported { found: "an unknown DER structure".into() }),
    }
}

fn from_spki(der: &[u8], format: Format) -> Result<KeyFile, Error> {
    let spki = SubjectPublicKeyInfoRef::from_der(der).map_err(Error::malformed)?;
    let algorithm = oid::algorithm_of(spki.algorithm)?;
    let bytes = spki.subject_public_key.as_bytes();
    let bytes = bytes.ok_or_else(|| Error::malformed("the public key is not whole bytes"))?;
    Ok(KeyFile::of_public(EncapsulationKey::from_bytes(algorithm, bytes)?, format))
}
