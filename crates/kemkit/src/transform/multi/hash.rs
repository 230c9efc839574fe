//! The transform's one hash function: X(tag, data) = SHAKE256("mKEM" ‖ domain ‖ tag ‖ data).

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret};
use kemkit_kernels::keccak::{Function, Hash};

use super::mpke::{Domain, Mpke};
use crate::batch::GROUP;

pub(super) const X: Function = Function::SHAKE256;

/// The uses of X.
#[derive(Clone, Copy)]
pub(super) enum Tag {
    Key = 0,
    KeyHash = 1,
    Coins = 2,
    SlotNoise = 3,
    Pad = 4,
    Rejection = 5,
    Commitment = 6,
    #[cfg(feature = "csidh")]
    ActionCoins = 7,
    #[cfg(feature = "csidh")]
    Exponents = 8,
}

/// Room for the longest of M ‖ salt, K ‖ r and a key's seeds.
pub(super) type Seeds = [u8; 96];

/// With a longer name, the input of a slot's noise would not fit in one block of SHAKE256.
const MAX_NAME_LEN: usize = 32;

/// What X hashes before its data.
pub(super) struct Prefix {
    bytes: [u8; 7 + MAX_NAME_LEN],
    len: usize,
}

impl Prefix {
    const fn without_tag(domain: Domain) -> Self {
        let mut bytes = [0; 7 + MAX_NAME_LEN];
        let (label, rest) = bytes.split_at_mut(4);
        label.copy_from_slice(b"mKEM");
        let domain_len = match domain {
            Domain::Id(id) => {
                rest[0] = id;
                1
            }
            Domain::Name(name) => {
                assert!(name.len() <= MAX_NAME_LEN, "a scheme's name must have at most 32 bytes");
                rest[1] = name.len() as u8;
                rest.split_at_mut(2).1.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
                2 + name.len()
            }
        };
        Self { bytes, len: 4 + domain_len + 1 }
    }

    #[inline]
    pub fn new<E: Mpke>(tag: Tag) -> Self {
        let mut prefix = const { Self::without_tag(E::DOMAIN) };
        prefix.bytes[prefix.len - 1] = tag as u8;
        prefix
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

/// Gives a new `hash` the input of X(tag, head ‖ tail).
#[inline]
pub(super) fn feed_x<'a, E: Mpke>(hash: &mut Hash<'a>, tag: Tag, head: &[u8], tail: &'a [u8]) {
    hash.absorb_now(Prefix::new::<E>(tag).as_bytes()).absorb_last(head, tail);
}

/// The first `N` bytes of X(tag, head ‖ tail).
#[inline]
pub(super) fn x<E: Mpke, const N: usize>(
    backend: Backend,
    tag: Tag,
    head: &[u8],
    tail: &[u8],
) -> Secret<[u8; N]> {
    let (mut hash, mut output) = (Hash::new(backend, X), Secret::<[u8; N]>::ZERO);
    feed_x::<E>(&mut hash, tag, head, tail);
    hash.read(&mut *output);
    output
}

pub(super) const COMMITMENT_LEN: usize = 32;

/// X(6, r, 32). It follows a shared part that need not determine r, or that is slow to compute from r.
pub(super) fn commitment<E: Mpke>(backend: Backend, r: &[u8]) -> Secret<[u8; COMMITMENT_LEN]> {
    x::<E, _>(backend, Tag::Commitment, &r[..32], &[])
}

/// [`Mpke::screen`], for a scheme that sends the [`commitment`].
pub(super) fn match_commitment<E: Mpke>(
    backend: Backend,
    candidates: &[&[u8]],
    sent: &[u8],
) -> [Mask; GROUP] {
    core::array::from_fn(|i| match candidates.get(i) {
        Some(r) => Mask::equal(&*commitment::<E>(backend, r), sent),
        None => Mask::FALSE,
    })
}
