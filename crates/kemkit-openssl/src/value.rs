//! What the provider and OpenSSL tell each other about a key.

use std::ffi::CStr;

use zeroize::Zeroizing;

/// The value of a parameter.
pub enum Value<'a> {
    Number(u32),
    Text(&'a CStr),
    Bytes(Zeroizing<Vec<u8>>),
}

impl From<Vec<u8>> for Value<'_> {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(bytes.into())
    }
}

/// The names of parameters, as in `<openssl/core_names.h>`.
pub mod name {
    use std::ffi::CStr;

    pub const BITS: &CStr = c"bits";
    pub const SECURITY_BITS: &CStr = c"security-bits";
    pub const SECURITY_CATEGORY: &CStr = c"security-category";
    pub const MAX_SIZE: &CStr = c"max-size";
    pub const CMS_RECIPIENT_TYPE: &CStr = c"ri-type";
    pub const CMS_KDF: &CStr = c"kemri-kdf-alg";
    pub const PUBLIC_KEY: &CStr = c"pub";
    pub const ENCODED_PUBLIC_KEY: &CStr = c"encoded-pub-key";
    pub const PRIVATE_KEY: &CStr = c"priv";
    pub const SEED: &CStr = c"seed";
    /// The coins of an encapsulation.
    pub const IKME: &CStr = c"ikme";
    pub const CIPHER: &CStr = c"cipher";
    /// Chooses the hashes and ciphers that OpenSSL's own code uses. It is accepted, and has nothing to choose here.
    pub const PROPERTIES: &CStr = c"properties";
}

/// The parts of a key that a call is about, as the bits of `OSSL_KEYMGMT_SELECT_*`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Selection(pub std::ffi::c_int);

impl Selection {
    pub const KEY_PAIR: Self = Self(3);

    pub fn has_private(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn has_public(self) -> bool {
        self.0 & 2 != 0
    }

    /// Whether it asks for more than domain parameters, of which a KEM has none.
    pub fn has_key(self) -> bool {
        self.has_private() || self.has_public()
    }
}
