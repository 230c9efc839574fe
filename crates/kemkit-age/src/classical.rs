//! Opening age's stanza for an X25519 key, as the [age specification](https://c2sp.org/age) defines it.
//!
//! ```text
//! -> X25519 base64(share)
//! ChaCha20-Poly1305(HKDF-SHA256(X25519(key, share), salt = share ‖ public key, info), file key)
//! ```
//!
//! A quantum computer breaks this stanza, so it is read and never written.

use bech32::Hrp;
use kemkit_kernels::{Backend, protect, x25519};
use secrecy::{ExposeSecret, SecretBox};
use zeroize::Zeroizing;

use crate::file_key::{BODY_LEN, FileKey, hkdf_into, open_body};
use crate::format::Stanza;
use crate::stanza::decode_argument;
use crate::{Error, secret_bech32};

pub(crate) const TAG: &str = "X25519";
const INFO: &[u8] = b"age-encryption.org/v1/X25519";
const PREFIX: Hrp = Hrp::parse_unchecked("AGE-SECRET-KEY-");

/// An X25519 identity, as `age-keygen` makes it without `-pq`.
pub struct ClassicalKey {
    secret: SecretBox<[u8; 32]>,
    public: [u8; 32],
}

impl ClassicalKey {
    /// Reads an `AGE-SECRET-KEY-1…` string.
    pub fn decode(text: &str) -> Result<Self, Error> {
        let invalid = |cause| Error::InvalidString { cause };
        let (prefix, bytes) = secret_bech32::decode(text).ok_or(invalid(secret_bech32::INVALID))?;
        if prefix != PREFIX || bytes.len() != 32 {
            return Err(invalid("the age string is not an X25519 identity"));
        } else if prefix.as_str() != PREFIX.as_str() {
            return Err(invalid("an age identity must be in upper case"));
        }
        let secret = SecretBox::<[u8; 32]>::init_with_mut(|secret| secret.copy_from_slice(&bytes));
        let public =
            protect!(x25519::STACK, || Backend::current().x25519_base(secret.expose_secret()));
        Ok(Self { secret, public })
    }

    /// The file key in `stanzas`, or None if they are not for this key. The caller wipes the stack.
    pub(crate) fn unwrap(&self, stanzas: &[Stanza]) -> Option<Result<FileKey, Error>> {
        let mut classical = stanzas.iter().filter(|stanza| stanza.tag == TAG);
        classical.find_map(|stanza| match share_of(stanza) {
            Some(share) => open_body(&self.wrapping_key(&share), &stanza.body).map(Ok),
            None => Some(Err(Error::DamagedHeader)),
        })
    }

    fn wrapping_key(&self, share: &[u8; 32]) -> Zeroizing<[u8; 32]> {
        let (mut shared, mut key) = (Zeroizing::new([0; 32]), Zeroizing::new([0; 32]));
        let secret = self.secret.expose_secret();
        protect!(x25519::STACK, || Backend::current().x25519(secret, share, &mut shared));
        hkdf_into([*share, self.public].as_flattened(), INFO, &*shared, &mut key);
        key
    }
}

/// The sender's share, if the stanza is well formed. One of small order would give a secret of all
/// zeros, which age forbids.
fn share_of(stanza: &Stanza) -> Option<[u8; 32]> {
    let ([encoded], BODY_LEN) = (&stanza.args[..], stanza.body.len()) else { return None };
    decode_argument(encoded).filter(|share| !x25519::has_small_order(share))
}
