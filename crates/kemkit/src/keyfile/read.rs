//! Reading a key file, whose form is recognized from its contents.

use alloc::string::String;
use alloc::vec::Vec;

use der::asn1::AnyRef;
use der::{Decode, Encode, Header, Reader, SliceReader, Tag, Tagged};
use kemkit_kernels::protect;
use pkcs8::SubjectPublicKeyInfoRef;
use x509_cert::Certificate;
use zeroize::Zeroizing;

use super::error::Error;
use super::file::{Format, KeyFile, ReadOptions};
use super::limits::{MAX_LEN, STACK_LEN};
use super::text::{self, Block};
use super::{altered, container, digits, foreign, jwk, oid, password, private};
use crate::any::{Algorithm, EncapsulationKey};

/// Reads a key from a file's bytes, and checks it. The file may be PEM, DER, a JWK or a raw key, and
/// binary forms may be written as hex or base64.
///
/// Of several PEM blocks it takes the private key, or else the public key, or else the first
/// certificate.
pub fn read(bytes: &[u8], options: &ReadOptions<'_>) -> Result<KeyFile, Error> {
    protect!(STACK_LEN, || {
        let file = match as_text(bytes)? {
            Some(text) => from_text(&text, bytes, options)?,
            None => altered::ensure_not_utf8(bytes).and_then(|()| from_binary(bytes, options))?,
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
/// This is for files that hold no KEM key. It accepts the same encodings and layouts of PEM as
/// [`read`].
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
        if let Some(kind) = foreign::of_binary(bytes) {
            return Err(Error::foreign(kind));
        }
        let der = match as_text(bytes)? {
            // `openssl ecparam -genkey` writes a key that suits an authority, once it is converted.
            Some(text) if text::blocks(&text).any(|block| block.label == "EC PRIVATE KEY") => {
                return Err(Error::foreign(foreign::NOT_PKCS8));
            }
            Some(text) => key_block(&text)?.ok_or(Error::NotPrivate)?.der()?,
            None => Zeroizing::new(bytes.to_vec()),
        };
        let (first, second) = first_fields(&der).map_err(Error::malformed)?;
        match (first.tag(), second.tag()) {
            (Tag::Integer, Tag::Sequence) => Ok(der),
            (Tag::Sequence, Tag::OctetString) => Ok(password::decrypt(&der, password)?.to_bytes()),
            (Tag::Sequence, _) => Err(Error::NotPrivate),
            _ => Err(Error::foreign(foreign::NOT_PKCS8)),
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
    // These come before PEM, whose search for dashes would branch on the digits of base64url.
    if jwk::is_one(text) {
        return jwk::decode(text);
    }
    if let Some(kind) = foreign::of_text(text) {
        return Err(Error::foreign(kind));
    }
    if let Some(decoded) = digits::base64(text).transpose()? {
        // Kubernetes and CI systems keep a whole PEM file as base64.
        let pem =
            decoded.starts_with(b"-----BEGIN ").then(|| from_pem(&text::decode(&decoded), options));
        return pem.flatten().unwrap_or_else(|| from_binary(&decoded, options));
    }
    from_pem(text, options)
        .or_else(|| Some(digits::hex(text)?.and_then(|decoded| from_binary(&decoded, options))))
        .unwrap_or_else(|| from_unmarked(text, bytes, options))
}

fn from_pem(text: &str, options: &ReadOptions<'_>) -> Option<Result<KeyFile, Error>> {
    Some(key_block(text).transpose()?.and_then(|block| {
        with_same_key_in(text, &block, from_der(&block.der()?, options.password)?)
    }))
}

/// Reads a file that nothing identifies: a raw key, or a mistake.
fn from_unmarked(text: &str, bytes: &[u8], options: &ReadOptions<'_>) -> Result<KeyFile, Error> {
    // A mistyped hex key may have the length of a raw one.
    let refusal = if text::is_printable(text) {
        Err(Error::NotHexOrBase64)
    } else {
        altered::ensure_not_utf8(bytes)
    };
    match refusal {
        Err(Error::NotHexOrBase64) if options.algorithm.is_none() => {
            return Err(Error::Unrecognized);
        }
        refusal => refusal?,
    }
    let is_right = |len| {
        declared_len(bytes) == Some(len)
            || options.algorithm.is_some_and(|algorithm| is_raw_len(algorithm, len))
    };
    from_binary(bytes, options).map_err(|error| match error {
        Error::RawLength { .. } | Error::Malformed { .. } => {
            altered::explain(bytes, text, is_right).unwrap_or(error)
        }
        // An intact raw key has no right size while its algorithm is not named, and may show any sign.
        Error::Unrecognized if text.starts_with('0') => {
            altered::explain(bytes, text, is_right).unwrap_or(error)
        }
        error => error,
    })
}

/// The size of the DER sequence that `bytes` begins with, by its header.
fn declared_len(bytes: &[u8]) -> Option<usize> {
    let mut reader = SliceReader::new(bytes).ok()?;
    let header = Header::decode(&mut reader).ok().filter(|header| header.tag() == Tag::Sequence)?;
    (reader.position() + header.length()).ok()?.try_into().ok()
}

fn is_raw_len(algorithm: Algorithm, len: usize) -> bool {
    len == algorithm.encapsulation_key_len()
        || algorithm
            .long_term()
            .is_ok_and(|sizes| sizes.is_seed_len(len) || sizes.expanded_len == Some(len))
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
            return Err(Error::named("a PEM block", block.label));
        }
        if kind != "CERTIFICATE" && blocks.next().is_some() {
            return Err(Error::SeveralKeys);
        }
        return Ok(Some(block));
    }
    text::blocks(text)
        .next()
        .map_or(Ok(None), |other| Err(Error::named("a PEM block", other.label)))
}

/// No DER structure has the size of a raw key of its own algorithm, so sizes are tried first.
fn from_binary(bytes: &[u8], options: &ReadOptions<'_>) -> Result<KeyFile, Error> {
    if let Some(file) =
        options.algorithm.map(|algorithm| from_raw(algorithm, bytes)).transpose()?.flatten()
    {
        return Ok(file);
    }
    if let Some(kind) = foreign::of_binary(bytes) {
        return Err(Error::foreign(kind));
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
        (Tag::Integer, Tag::Integer) => Err(Error::foreign(foreign::RSA_OR_DSA)),
        (Tag::Integer, Tag::OctetString) => Err(Error::foreign(foreign::EC)),
        _ => Err(Error::foreign("an unknown DER structure")),
    }
}

fn from_spki(der: &[u8], format: Format) -> Result<KeyFile, Error> {
    let spki = SubjectPublicKeyInfoRef::from_der(der).map_err(Error::malformed)?;
    let algorithm = oid::algorithm_of(spki.algorithm)?;
    let bytes = spki.subject_public_key.as_bytes();
    let bytes = bytes.ok_or_else(|| Error::malformed("the public key is not whole bytes"))?;
    Ok(KeyFile::of_public(EncapsulationKey::from_bytes(algorithm, bytes)?, format))
}
