//! The four MACs that "Faster generic CCA secure KEM transformation using encrypt-then-MAC" measures,
//! each with a 32-byte key and a 16-byte tag.

use core::fmt::Debug;

use aes::Aes256Enc;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use cmac::Mac as _;
use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use kemkit_kernels::Backend;
use kemkit_kernels::keccak::{Function, Hash};
use kemkit_kernels::protect::{KERNEL_STACK, SINGLE_LANE_STACK, allowance};

pub(crate) type Tag = [u8; 16];

/// The `aes` crate keeps its round keys on the stack, once for each block of a vector.
const AES_STACK: usize = allowance(9) >> 1;

/// What the implementation needs of a MAC. Being private, it seals [`Mac`].
pub(crate) trait Compute {
    /// The allowance of stack for it, and for hashes of one Keccak state at a time.
    const STACK_LEN: usize = SINGLE_LANE_STACK;
    /// The same, for hashes in several lanes.
    const LANES_STACK_LEN: usize =
        if Self::STACK_LEN > KERNEL_STACK { Self::STACK_LEN } else { KERNEL_STACK };

    fn tag(backend: Backend, key: &[u8; 32], message: &[u8]) -> Tag;
}

/// A MAC for encrypt-then-MAC: [`Poly1305`], [`Gmac`], [`Cmac`] or [`Kmac256`].
///
/// It is sealed.
#[expect(private_bounds)]
pub trait Mac: Compute + Copy + Debug + Eq + Send + Sync + 'static {}

/// Poly1305 (RFC 8439, section 2.5), bare. The usual choice: it is fast on every CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Poly1305 {}

/// AES-256-GCM with a zero nonce, over associated data only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gmac {}

/// AES-256-CMAC (SP 800-38B).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cmac {}

/// KMAC256 (SP 800-185) with an empty customization string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kmac256 {}

impl Mac for Poly1305 {}
impl Mac for Gmac {}
impl Mac for Cmac {}
impl Mac for Kmac256 {}

impl Compute for Poly1305 {
    #[inline]
    fn tag(backend: Backend, key: &[u8; 32], message: &[u8]) -> Tag {
        backend.poly1305(key, message)
    }
}

impl Compute for Gmac {
    const STACK_LEN: usize = AES_STACK;

    /// SP 800-38D, algorithm 4, with no plaintext. A whole AES-GCM would also set up its counter mode, whose
    /// frames are twice as much stack to wipe.
    fn tag(_: Backend, key: &[u8; 32], message: &[u8]) -> Tag {
        let cipher = Aes256Enc::new(key.into());
        let [h, mask] = [0u128, 1].map(|counter| {
            let mut block = counter.to_be_bytes().into();
            cipher.encrypt_block(&mut block);
            block
        });
        let mut hash = GHash::new(&h);
        hash.update_padded(message);
        // The lengths in bits of the associated data and of the ciphertext.
        hash.update(&[((8 * message.len() as u128) << 64).to_be_bytes().into()]);
        (u128::from_ne_bytes(hash.finalize().into()) ^ u128::from_ne_bytes(mask.into()))
            .to_ne_bytes()
    }
}

impl Compute for Cmac {
    const STACK_LEN: usize = AES_STACK;

    fn tag(_: Backend, key: &[u8; 32], message: &[u8]) -> Tag {
        cmac::Cmac::<Aes256Enc>::new(key.into())
            .chain_update(message)
            .finalize()
            .into_bytes()
            .into()
    }
}

impl Compute for Kmac256 {
    fn tag(backend: Backend, key: &[u8; 32], message: &[u8]) -> Tag {
        let mut tag = [0; 16];
        kmac256(backend, key, b"", message, &mut tag);
        tag
    }
}

/// KMAC256 for a customization string of under 32 bytes, whose length in bits fits one byte.
fn kmac256(backend: Backend, key: &[u8; 32], custom: &[u8], message: &[u8], out: &mut [u8]) {
    const RATE: usize = 136;
    let mut hash = Hash::new(backend, Function::CSHAKE256);
    let mut bytepad = |parts: &[&[u8]]| {
        hash.absorb_now(&[1, RATE as u8]);
        parts.iter().fold(&mut hash, |hash, part| hash.absorb_now(part));
        let len: usize = parts.iter().map(|part| part.len()).sum();
        hash.absorb_now(&[0; RATE][2 + len..]);
    };
    bytepad(&[&[1, 32], b"KMAC", &[1, 8 * custom.len() as u8], custom]);
    bytepad(&[&[2, 1, 0], key]);

    let [high, low] = (8 * out.len() as u16).to_be_bytes();
    let right_encoded: &[u8] = if high == 0 { &[low, 1] } else { &[high, low, 2] };
    hash.absorb_now(message).absorb_now(right_encoded).read(out);
}

#[cfg(test)]
mod tests {
    use kemkit_testing::cases;

    use super::*;

    #[test]
    fn kmac256_conformance() {
        for case in cases("symmetric/kmac256.json") {
            for backend in Backend::supported() {
                let (key, mut out) = (case.bytes("key").try_into().unwrap(), [0; 64]);
                kmac256(backend, &key, &case.bytes("custom"), &case.bytes("msg"), &mut out);
                assert_eq!(out[..], case.bytes("out"), "{backend:?}");
            }
        }
    }

    #[test]
    fn cmac_conformance() {
        for case in cases("symmetric/aes256_cmac.json") {
            for backend in Backend::supported() {
                let key = case.bytes("key").try_into().unwrap();
                assert_eq!(Cmac::tag(backend, &key, &case.bytes("msg"))[..], case.bytes("tag"));
            }
        }
    }
}
