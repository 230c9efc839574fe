//! Finding a file's key in its header.

use kemkit::any::DecapsulationKey;
use kemkit_kernels::protect;

use crate::classical::ClassicalKey;
use crate::file_key::FileKey;
use crate::header::{HEADER_STACK, Header};
use crate::passphrase::Scrypt;
use crate::payload::PayloadKey;
use crate::strings::X_WING;
use crate::{Error, native, stanza, tagged};

impl Header {
    /// The payload's key, by whichever of the keys the file is addressed to.
    pub fn unlock(
        &self,
        keys: &[DecapsulationKey],
        classical: &[ClassicalKey],
    ) -> Result<PayloadKey, Error> {
        if self.scrypt().is_some() {
            return Err(Error::Passphrase);
        }
        let stanzas = &self.stanzas;
        let of = |algorithm| keys.iter().filter(move |key| key.algorithm() == algorithm);
        let shared = || {
            let has_mkem = keys.iter().any(|key| key.algorithm().is_multi_recipient());
            Some(has_mkem.then(|| stanza::unwrap(stanzas, keys))??.or(Err(Error::DamagedHeader)))
        };
        self.unlock_by(&|| {
            shared()
                .or_else(|| of(X_WING).find_map(|key| native::unwrap(stanzas, key)))
                .or_else(|| of(tagged::ALGORITHM).find_map(|key| tagged::unwrap(stanzas, key)))
                .or_else(|| classical.iter().find_map(|key| key.unwrap(stanzas)))
                .unwrap_or(Err(Error::NotAddressed))
        })
    }

    /// The payload's key, by the file's passphrase.
    pub fn unlock_with_passphrase(&self, passphrase: &[u8]) -> Result<PayloadKey, Error> {
        let stanza = Scrypt::parse(self.scrypt().ok_or(Error::NotAddressed)?)?;
        self.unlock_by(&|| stanza.unwrap(passphrase))
    }

    fn unlock_by(&self, unwrap: &dyn Fn() -> Result<FileKey, Error>) -> Result<PayloadKey, Error> {
        protect!(HEADER_STACK, || self.payload_key(&unwrap()?))
    }
}
