//! Key files, for the algorithms that OpenSSL cannot read or write itself.

use std::ffi::CStr;
use std::fmt::Write;

use kemkit::keyfile::{self, Form, ReadOptions};
use pkcs8::der::{Decode, Encode, Header, SliceReader};
use pkcs8::{PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use zeroize::Zeroizing;

use crate::error::{Error, Result};
use crate::key::Key;
use crate::material::Material;
use crate::scheme::Scheme;
use crate::stack;
use crate::value::{Selection, Value};

type SecretBytes = Zeroizing<Vec<u8>>;

/// No key of ours comes near this size, with all of its optional fields.
const MAX_DER_LEN: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    PrivateDer,
    PublicDer,
    PrivatePem,
    PublicPem,
    Text,
}

impl Encoding {
    pub const ALL: [Self; 5] =
        [Self::PrivateDer, Self::PublicDer, Self::PrivatePem, Self::PublicPem, Self::Text];

    /// The properties by which OpenSSL finds its encoder.
    pub fn as_output(self) -> &'static str {
        match self {
            Self::PrivateDer => "output=der,structure=PrivateKeyInfo",
            Self::PublicDer => "output=der,structure=SubjectPublicKeyInfo",
            Self::PrivatePem => "output=pem,structure=PrivateKeyInfo",
            Self::PublicPem => "output=pem,structure=SubjectPublicKeyInfo",
            Self::Text => "output=text",
        }
    }

    /// Whether it holds the most that `selection` asks for. An empty selection asks for anything.
    pub fn suits(self, selection: Selection) -> bool {
        selection.0 == 0
            || match self {
                Self::PrivateDer | Self::PrivatePem => selection.has_private(),
                Self::PublicDer | Self::PublicPem => {
                    selection.has_public() && !selection.has_private()
                }
                Self::Text => selection.has_key(),
            }
    }
}

pub struct Encoder {
    encoding: Encoding,
    /// The cipher that the caller asked for. It is judged only when a key is written, so that a caller
    /// who ignores an error here does not get a key in the clear.
    cipher: Option<Vec<u8>>,
}

impl Encoder {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, cipher: None }
    }

    pub fn set_cipher(&mut self, name: &[u8]) {
        self.cipher = (!name.is_empty()).then(|| name.to_ascii_lowercase());
    }

    pub fn encode(
        &self,
        key: &Key,
        selection: Selection,
        ask_password: impl FnOnce() -> Result<SecretBytes>,
    ) -> Result<SecretBytes> {
        let material = key.material()?;
        let is_pem = match self.encoding {
            Encoding::PublicDer => return Ok(keyfile::write_public_der(material.public())?.into()),
            Encoding::PublicPem => {
                return Ok(keyfile::write_public(material.public())?.into_bytes().into());
            }
            Encoding::Text => return describe(key, selection),
            encoding => encoding == Encoding::PrivatePem,
        };
        let password = match self.cipher.as_deref() {
            None => None,
            Some(b"aes-256-cbc" | b"aes256") => Some(ask_password()?),
            Some(_) => return Err(Error::Cipher),
        };
        let key = material.long_term()?;
        let form = Form::default_for(key);
        stack::run(|| {
            Ok(match (password, is_pem) {
                (None, false) => keyfile::write_private_der(key, form)?,
                (None, true) => keyfile::write_private(key, form)?.as_bytes().to_vec().into(),
                (Some(password), false) => {
                    keyfile::write_encrypted_der(key, form, &password)?.into()
                }
                (Some(password), true) => {
                    keyfile::write_encrypted(key, form, &password)?.into_bytes().into()
                }
            })
        })
    }
}

/// What `openssl pkey -text` prints: each selected part, in hexadecimal.
fn describe(key: &Key, selection: Selection) -> Result<SecretBytes> {
    let material = key.material()?;
    let is_private = selection.has_private() && material.has_private();
    // Growing would leave a copy of a private key behind.
    let mut text = Zeroizing::new(String::with_capacity(MAX_DER_LEN));
    let kind = if is_private { "Private" } else { "Public" };
    _ = writeln!(text, "{} {kind}-Key:", material.scheme.exchange.kem());
    for (name, value) in key.export(selection)? {
        let Value::Bytes(bytes) = value else { continue };
        _ = writeln!(text, "{}:", CStr::to_string_lossy(name));
        for line in bytes.chunks(32) {
            let digits = Zeroizing::new(base16ct::lower::encode_string(line));
            _ = writeln!(text, "    {}", *digits);
        }
    }
    Ok(text.as_bytes().to_vec().into())
}

/// Reads one PKCS#8 key or SubjectPublicKeyInfo. OpenSSL offers each input to many decoders, so anything
/// but a key of `scheme` is no error. `read` fills a buffer, or returns false at the end of the input.
pub fn decode(
    scheme: &'static Scheme,
    is_private: bool,
    read: impl FnMut(&mut [u8]) -> bool,
) -> Result<Option<Key>> {
    let Some(der) = read_der(read) else { return Ok(None) };
    let oid = match is_private {
        true => PrivateKeyInfoRef::from_der(&der).map(|info| info.algorithm.oid),
        false => SubjectPublicKeyInfoRef::from_der(&der).map(|info| info.algorithm.oid),
    };
    if !oid.is_ok_and(|oid| scheme.exchange.kem().oid() == Some(&oid.to_string())) {
        return Ok(None);
    }
    stack::run(|| {
        let file = keyfile::read(&der, &ReadOptions::default())?;
        Ok(Some(Key::from(match is_private {
            true => Material::of_private(scheme, file.decapsulation_key()?.into(), None),
            false => Material::of_public(scheme, file.encapsulation_key(), None),
        })))
    })
}

/// Reads one DER value and no more, because another may follow it.
fn read_der(mut read: impl FnMut(&mut [u8]) -> bool) -> Option<SecretBytes> {
    let mut start = [0; 4];
    read(&mut start).then_some(())?;
    let header = Header::decode(&mut SliceReader::new(&start).ok()?).ok()?;
    let len = usize::try_from((header.encoded_len().ok()? + header.length()).ok()?).ok()?;
    (start.len()..=MAX_DER_LEN).contains(&len).then_some(())?;
    let mut der = Zeroizing::new(vec![0; len]);
    der[..start.len()].copy_from_slice(&start);
    read(&mut der[start.len()..]).then_some(der)
}
