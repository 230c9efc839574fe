//! A message's bytes, and its two layers of encryption (RFC 9420, sections 6.3.1 and 6.3.2).

use std::fmt;

use chacha20poly1305::ChaCha20Poly1305;
use chacha20poly1305::aead::{AeadInOut, KeyInit};
use kemkit_kernels::protect;
use kemkit_wire::Writer;
use zeroize::Zeroizing;

use super::keys::MessageKeys;
use crate::format::{self, CHECKSUM_LEN, Digest, HEADER_LEN, read_u64};
use crate::limits::MAX_MESSAGE_LEN;
use crate::parameters::GroupId;
use crate::secret::Secret;
use crate::shape::LeafIndex;
use crate::signature::{SIGNATURE_LEN, Signature};
use crate::{Error, Kind};

const NONCE_LEN: usize = 12;
const TAG_LEN: usize = 16;
const ORIGIN_LEN: usize = 4 + 4 + NONCE_LEN;
/// How many bytes of the content's ciphertext go into the key that hides the origin.
const SAMPLE_LEN: usize = 32;
/// The allowance, in bytes, for the stack that the AEAD uses.
const AEAD_STACK: usize = 16 << 10;

/// Who sent a message, and under which key and nonce. Only members can read it.
pub struct Origin {
    pub sender: LeafIndex,
    pub position: u32,
    /// The whole nonce is RFC 9420's reuse guard. A restored state uses a key again, but not a nonce.
    pub nonce: [u8; NONCE_LEN],
}

impl Origin {
    fn to_bytes(&self) -> Vec<u8> {
        [&self.sender.0.to_be_bytes()[..], &self.position.to_be_bytes(), &self.nonce].concat()
    }

    fn from_bytes([a, b, c, d, e, f, g, h, nonce @ ..]: [u8; ORIGIN_LEN]) -> Self {
        let sender = LeafIndex(u32::from_be_bytes([a, b, c, d]));
        Self { sender, position: u32::from_be_bytes([e, f, g, h]), nonce }
    }

    /// Each message hides its origin under a key of its own, so this needs no nonce.
    fn key(keys: &MessageKeys, ciphertext: &[u8]) -> Secret {
        keys.origin_secret.derive("origin key", &[&ciphertext[..SAMPLE_LEN]], 32)
    }
}

/// A [sealed](crate::Group::seal) message as anyone can read it.
///
/// **Nothing here is verified** until a member has [opened](crate::Group::open) the message.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    group: &'a GroupId,
    epoch: u64,
    pub(crate) seal: &'a Digest,
    associated_data: &'a [u8],
    /// The bytes of the fields above, which both ciphertexts authenticate.
    header: &'a [u8],
    origin: (&'a [u8; ORIGIN_LEN], &'a [u8; TAG_LEN]),
    content: (&'a [u8], &'a [u8; TAG_LEN]),
}

impl<'a> Message<'a> {
    /// Parses a message. That needs no secret.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut input = Kind::Message.open(bytes)?;
        let contents = input.rest();
        let (group, epoch, seal) = (input.array()?, read_u64(&mut input)?, input.array()?);
        let associated_data = input.vector::<2>()?.rest();
        let header = &contents[..contents.len() - input.rest().len()];
        let origin = (input.array()?, input.array()?);
        let tag = format::take_last(&mut input, Kind::Message)?;
        match input.rest().len().checked_sub(SIGNATURE_LEN) {
            None => Err(input.malformed()),
            Some(len) if len > MAX_MESSAGE_LEN => Err(Error::MessageTooLong),
            Some(_) => {
                let content = (input.rest(), tag);
                Ok(Self { group, epoch, seal, associated_data, header, origin, content })
            }
        }
    }

    /// The group's identifier.
    pub fn group_id(&self) -> &'a [u8] {
        self.group
    }

    /// The epoch in which it was sealed.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// The data that its sender signed but did not encrypt.
    pub fn associated_data(&self) -> &'a [u8] {
        self.associated_data
    }

    pub(crate) fn open_origin(&self, keys: &MessageKeys) -> Result<Origin, Error> {
        let ((&(mut origin), tag), key) = (self.origin, Origin::key(keys, self.content.0));
        decrypt(&key, &[0; NONCE_LEN], self.header, &mut origin, tag)?;
        Ok(Origin::from_bytes(origin))
    }

    /// Returns the text and its signature, which has not been verified.
    pub(crate) fn open_content(
        &self,
        origin: &Origin,
        key: &Secret,
    ) -> Result<(Zeroizing<Vec<u8>>, Signature), Error> {
        let mut text = Zeroizing::new(self.content.0.to_vec());
        decrypt(key, &origin.nonce, self.header, &mut text, self.content.1)?;
        let signature = *text.last_chunk().expect("the length was checked in parsing");
        text.truncate(self.content.0.len() - SIGNATURE_LEN);
        Ok((text, signature))
    }
}

/// A message that has been signed, and not yet encrypted.
pub struct Signed<'a> {
    pub group: &'a GroupId,
    pub epoch: u64,
    pub associated_data: &'a [u8],
    pub origin: Origin,
    pub text: &'a [u8],
    pub signature: &'a Signature,
}

impl Signed<'_> {
    /// Encrypts the text and its signature under `key`, and the origin under the epoch's `keys`.
    pub fn seal(self, keys: &MessageKeys, key: &Secret) -> Vec<u8> {
        let Self { group, epoch, associated_data, origin, text, signature } = self;
        let mut bytes = Kind::Message.begin();
        bytes.extend(group);
        bytes.extend(epoch.to_be_bytes());
        bytes.extend(keys.seal);
        bytes.vector::<2>(associated_data);
        let header_end = bytes.len();
        // The buffer gets its final size before the text is in it, so that growing it leaves no copy.
        bytes.reserve_exact(ORIGIN_LEN + text.len() + SIGNATURE_LEN + 2 * TAG_LEN + CHECKSUM_LEN);
        for field in [&origin.to_bytes()[..], &[0; TAG_LEN], text, signature, &[0; TAG_LEN]] {
            bytes.extend_from_slice(field);
        }

        let (header, rest) = bytes[HEADER_LEN..].split_at_mut(header_end - HEADER_LEN);
        let (hidden_origin, content) = rest.split_at_mut(ORIGIN_LEN + TAG_LEN);
        encrypt(key, &origin.nonce, header, content);
        encrypt(&Origin::key(keys, content), &[0; NONCE_LEN], header, hidden_origin);
        format::close(&mut bytes);
        bytes
    }
}

/// Encrypts `buffer` in place, except for its last bytes, which receive the tag.
fn encrypt(key: &Secret, nonce: &[u8; NONCE_LEN], header: &[u8], buffer: &mut [u8]) {
    let (text, tag) = buffer.split_at_mut(buffer.len() - TAG_LEN);
    let computed = protect!(AEAD_STACK, || {
        let cipher = ChaCha20Poly1305::new(key.as_array().into());
        cipher.encrypt_inout_detached(nonce.into(), header, text.into())
    });
    tag.copy_from_slice(&computed.expect("a message is far below the AEAD's limit"));
}

fn decrypt(
    key: &Secret,
    nonce: &[u8; NONCE_LEN],
    header: &[u8],
    text: &mut [u8],
    tag: &[u8; TAG_LEN],
) -> Result<(), Error> {
    let verdict = protect!(AEAD_STACK, || {
        let cipher = ChaCha20Poly1305::new(key.as_array().into());
        cipher.decrypt_inout_detached(nonce.into(), header, text.into(), tag.into())
    });
    verdict.or(Err(Error::BadMessage))
}

impl fmt::Debug for Message<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Message").field("epoch", &self.epoch).finish_non_exhaustive()
    }
}
