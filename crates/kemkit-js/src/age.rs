//! The native half of `age`. The TypeScript cuts a file into pieces, so that the module's memory, which
//! never shrinks, does not grow with the file.

use kemkit_age::internal::{self, Audience, Keyring};
use wasm_bindgen::prelude::*;

use crate::bytes::Bytes;
use crate::call;
use crate::error::{Failure, Result};
use crate::keys::{PrivateKey, PublicKey};
use crate::memory::ensure_room;

/// The most that is allocated for each byte of a piece, a header or a list of keys.
const GROWTH: usize = 8;

impl From<internal::Failure> for Failure {
    fn from(failure: internal::Failure) -> Self {
        use internal::Failure::*;
        match failure {
            Input(message) => Self::input(message),
            Password(message) => Self::new("PasswordError", message),
            Rejected(message) => Self::new("RejectedError", message),
            OutOfMemory(message) => Self::new("MemoryError", message),
            Kem(error) => error.into(),
        }
    }
}

impl From<kemkit_age::Error> for Failure {
    fn from(error: kemkit_age::Error) -> Self {
        internal::Failure::from(error).into()
    }
}

/// A copy of `bytes`, once there is room for what is made of them.
fn read(bytes: &Bytes) -> Result<Vec<u8>> {
    let copy = bytes.read()?;
    ensure_room(copy.len().saturating_mul(GROWTH)).map(|()| copy)
}

#[wasm_bindgen]
pub struct AgeAudience(Audience);

#[wasm_bindgen]
impl AgeAudience {
    pub fn empty() -> Result<AgeAudience> {
        call(|| Ok(Self(Audience::default())))
    }

    #[wasm_bindgen(js_name = addKey)]
    pub fn add_key(&mut self, key: &PublicKey) -> Result<()> {
        call(|| Ok(self.0.add_key(key.0.plain())?))
    }

    #[wasm_bindgen(js_name = addText)]
    pub fn add_text(&mut self, text: &Bytes) -> Result<()> {
        call(|| Ok(self.0.add_text(&read(text)?)?))
    }

    pub fn encryptor(&self, is_armored: bool) -> Result<AgeEncryptor> {
        ensure_room(self.0.header_len() * GROWTH)?;
        call(|| Ok(AgeEncryptor(internal::Encryptor::new(&self.0, is_armored)?)))
    }
}

#[wasm_bindgen]
pub struct AgeEncryptor(internal::Encryptor);

#[wasm_bindgen]
impl AgeEncryptor {
    pub fn update(&mut self, piece: &Bytes) -> Result<Bytes> {
        call(|| Bytes::new(&self.0.update(&read(piece)?)?))
    }

    pub fn finish(self) -> Result<Bytes> {
        call(|| Bytes::new(&self.0.finish()?))
    }
}

#[wasm_bindgen]
pub struct AgeKeyring(Keyring);

#[wasm_bindgen]
impl AgeKeyring {
    pub fn with(passphrase: Option<Bytes>) -> Result<AgeKeyring> {
        call(|| {
            let mut keyring = Keyring::default();
            if let Some(passphrase) = passphrase {
                keyring.set_passphrase(&passphrase.read_short("passphrase")?);
            }
            Ok(Self(keyring))
        })
    }

    #[wasm_bindgen(js_name = addKey)]
    pub fn add_key(&mut self, key: &PrivateKey) -> Result<()> {
        call(|| Ok(self.0.add_key(key.secret.long_term()?)?))
    }

    #[wasm_bindgen(js_name = addText)]
    pub fn add_text(&mut self, text: &Bytes) -> Result<()> {
        call(|| Ok(self.0.add_text(&text.read_short("file of identities")?)?))
    }

    /// It takes the keys, and leaves the keyring empty.
    pub fn decryptor(&mut self) -> Result<AgeDecryptor> {
        call(|| Ok(AgeDecryptor(internal::Decryptor::new(std::mem::take(&mut self.0))?)))
    }
}

#[wasm_bindgen]
pub struct AgeDecryptor(internal::Decryptor);

#[wasm_bindgen]
impl AgeDecryptor {
    pub fn update(&mut self, piece: &Bytes) -> Result<Bytes> {
        call(|| Bytes::new(&self.0.update(&read(piece)?)?))
    }

    pub fn finish(self) -> Result<Bytes> {
        call(|| Bytes::new(&self.0.finish()?))
    }
}

#[wasm_bindgen(js_name = ageEncodeRecipient)]
pub fn encode_recipient(key: &PublicKey) -> Result<String> {
    call(|| Ok(kemkit_age::encode_recipient(key.0.plain())?))
}

#[wasm_bindgen(js_name = ageEncodeIdentity)]
pub fn encode_identity(key: &PrivateKey) -> Result<String> {
    // The allocator wipes the copy once JavaScript has read it.
    call(|| Ok(kemkit_age::encode_identity(key.secret.long_term()?)?.to_string()))
}

#[wasm_bindgen(js_name = ageDecodeRecipient)]
pub fn decode_recipient(text: &Bytes) -> Result<PublicKey> {
    call(|| Ok(internal::only_recipient(&text.read_short("text")?)?.into()))
}

#[wasm_bindgen(js_name = ageDecodeIdentity)]
pub fn decode_identity(text: &Bytes) -> Result<PrivateKey> {
    call(|| Ok(PrivateKey::new(internal::only_identity(&text.read_short("text")?)?)))
}
