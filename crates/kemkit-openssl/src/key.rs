//! The key behind an `EVP_PKEY`. It starts empty, and is set at most once.

use std::ffi::CStr;
use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};
use crate::material::{Material, Parts};
use crate::scheme::{Family, Scheme};
use crate::value::{Selection, Value, name};

/// `CMS_RECIPINFO_KEM`: a key of this type receives CMS messages as in RFC 9629.
const CMS_KEM_RECIPIENT: u32 = 5;

/// The DER of the algorithm identifier of HKDF-SHA256, 1.2.840.113549.1.9.16.3.28, which ML-KEM uses in CMS.
const CMS_KDF: &[u8] = b"\x30\x0d\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x03\x1c";

pub struct Key {
    scheme: &'static Scheme,
    material: OnceLock<Arc<Material>>,
}

impl From<Material> for Key {
    fn from(material: Material) -> Self {
        Self { scheme: material.scheme, material: Arc::new(material).into() }
    }
}

impl Key {
    pub fn empty(scheme: &'static Scheme) -> Self {
        Self { scheme, material: OnceLock::new() }
    }

    pub fn material(&self) -> Result<&Arc<Material>> {
        self.material.get().ok_or(Error::NoPublicKey)
    }

    /// Checks that the key has the selected parts. Those that it has were validated when it was set.
    pub fn ensure_has(&self, selection: Selection) -> Result {
        let lacks_private = selection.has_key() && !self.material()?.has_private();
        if selection.has_private() && lacks_private { Err(Error::NoPrivateKey) } else { Ok(()) }
    }

    /// Two keys match if their public halves do.
    pub fn matches(&self, other: &Self, selection: Selection) -> bool {
        let public = |key: &Self| key.material.get().map(|material| material.public_bytes());
        self.scheme.exchange == other.scheme.exchange
            && (!selection.has_key() || public(self) == public(other))
    }

    /// The public key counts even if it is not selected, because that is how OpenSSL's own hybrids give
    /// their ML-KEM half.
    pub fn import(&self, selection: Selection, parts: Parts<'_>) -> Result {
        self.set(match selection {
            _ if selection.has_private() => parts,
            _ if selection.has_public() => Parts { public: parts.public, ..Parts::default() },
            _ => Parts::default(),
        })
    }

    pub fn set(&self, parts: Parts<'_>) -> Result {
        let material = Arc::new(Material::import(self.scheme, parts)?);
        self.material.set(material).map_err(|_| Error::KeyIsSet)
    }

    /// Those of the selected parts that the key has.
    pub fn export(&self, selection: Selection) -> Result<Vec<(&'static CStr, Value<'static>)>> {
        self.material()?;
        let mut parts = Vec::new();
        for (name, is_selected) in [
            (name::SEED, selection.has_private()),
            (name::PRIVATE_KEY, selection.has_private()),
            (name::PUBLIC_KEY, selection.has_public()),
        ] {
            if is_selected && let Some(value) = self.parameter(name)? {
                parts.push((name, value));
            }
        }
        Ok(parts)
    }

    /// A key with the selected parts of this one.
    pub fn duplicate(&self, selection: Selection) -> Result<Self> {
        let Some(material) = self.material.get().filter(|_| selection.has_key()) else {
            return Ok(Self::empty(self.scheme));
        };
        if !selection.has_private() {
            return Ok(material.without_private().into());
        }
        if material.has_private() && self.scheme.family == Family::SingleUse {
            return Err(Error::PrivateHalf);
        }
        Ok(Self { scheme: self.scheme, material: self.material.clone() })
    }

    /// The parameter of this name, if the key has it.
    pub fn parameter(&self, name: &CStr) -> Result<Option<Value<'static>>> {
        let (scheme, material) = (self.scheme, self.material.get());
        let is_ml_kem = scheme.family == Family::MlKem;
        Ok(match material {
            _ if name == name::BITS => Some(Value::Number(scheme.bits)),
            _ if name == name::SECURITY_BITS => Some(Value::Number(scheme.security_bits())),
            _ if name == name::SECURITY_CATEGORY => Some(Value::Number(scheme.security_category())),
            _ if name == name::MAX_SIZE => {
                Some(Value::Number(scheme.exchange.server_share_len() as u32))
            }
            _ if name == name::CMS_RECIPIENT_TYPE => {
                is_ml_kem.then_some(Value::Number(CMS_KEM_RECIPIENT))
            }
            _ if name == name::CMS_KDF => is_ml_kem.then(|| CMS_KDF.to_vec().into()),
            Some(key) if name == name::PUBLIC_KEY || name == name::ENCODED_PUBLIC_KEY => {
                Some(key.public_bytes().into())
            }
            Some(key) if name == name::PRIVATE_KEY => key.private_bytes()?.map(Value::Bytes),
            Some(key) if name == name::SEED => key.seed()?.map(Value::Bytes),
            _ => None,
        })
    }
}
