//! The traits of a KEM: the public ones that name its properties, and the private ones that it implements.

// Without an allocator there are no generic keys, and only X-Wing uses a part of this.
#![cfg_attr(not(feature = "alloc"), allow(dead_code))]

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use kemkit_kernels::protect::KERNEL_STACK;
#[cfg(feature = "alloc")]
use zeroize::Zeroizing;

use crate::{Error, RandomSource, SharedSecret};

/// A key encapsulation mechanism. Its keys decapsulate once, unless it is also [`LongTerm`].
///
/// | From | KEMs |
/// |---|---|
/// | kemkit | [`MlKem`](crate::mlkem::MlKem), [`MlKemEtm`](crate::etm::MlKemEtm), [`FrodoKem`](crate::frodo::FrodoKem) |
/// | a transform | [`EncryptThenMac`](crate::transform::etm::EncryptThenMac), [`MultiRecipient`](crate::transform::multi::MultiRecipient), [`Hybrid`](crate::transform::hybrid::Hybrid) |
/// | you | any type that implements [`Scheme`](super::Scheme) |
#[expect(private_bounds)]
pub trait Kem: Operations {}

impl<K: Operations> Kem for K {}

/// A KEM that is IND-CCA2: it stays secure however many chosen ciphertexts a key decapsulates.
///
/// Implementing it for your own [`Scheme`](super::Scheme) declares that, and nothing checks it.
#[diagnostic::on_unimplemented(
    message = "the keys of `{Self}` decapsulate only once",
    note = "use an `EphemeralKey`, or declare the property that makes the scheme's keys reusable"
)]
pub trait LongTerm: Kem {}

/// A KEM with ciphertext second preimage resistance: even the owner of the private key cannot find a
/// second ciphertext that decapsulates to the secret of an honest one.
///
/// This is definition 7 of Barbosa, Connolly, Duarte, Kaiser, Schwabe, Varner and Westerbaan, "X-Wing: The
/// Hybrid KEM You've Been Looking For". It allows the [fast combiner](crate::transform::hybrid::Combiner).
/// Implementing it for your own [`Scheme`](super::Scheme) declares the property, and nothing checks it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not declared to have ciphertext second preimage resistance",
    note = "a hybrid of it must keep the default combiner, which hashes the ciphertext"
)]
pub trait C2pri: Kem {}

/// What a KEM implements. Being private, it seals [`Kem`], and may let a single-use key be borrowed.
///
/// The caller has checked the length of every byte string. It also runs each function that touches a
/// secret under `protect!`, with the allowance in [`STACK`](Self::STACK).
pub(crate) trait Operations: Sized + 'static {
    const PUBLIC_KEY_LEN: usize;
    const CIPHERTEXT_LEN: usize;
    const SECRET_LEN: usize = 32;
    const SEED_LEN: usize;
    /// How many random bytes an encapsulation draws, if it draws them in one request of up to 64. A
    /// hybrid then asks for them together with its own, which saves a system call.
    const COINS_LEN: Option<usize> = None;
    const STACK: Stack;

    type Public: Clone + Send + Sync;
    type Prepared: Send + Sync;
    type Private: Send + Sync;

    /// Checks and takes a public key.
    fn parse(bytes: &[u8]) -> Result<Self::Public, Error>;

    /// The bytes that [`parse`](Self::parse) reads.
    fn encoding(key: &Self::Public) -> &[u8];

    /// Does the part of an encapsulation that depends on the key alone.
    fn prepare(key: &Self::Public) -> Self::Prepared;

    fn encapsulate(
        key: &Self::Public,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error>;

    fn encapsulate_prepared(
        key: &Self::Prepared,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error>;

    /// Expands a seed into a private key.
    fn derive(seed: &[u8], key: &mut Place<Self::Private>) -> Result<(), Error>;

    fn public(key: &Self::Private) -> Self::Public;

    fn decapsulate(key: &Self::Private, ciphertext: &[u8]) -> Result<SharedSecret, Error>;

    /// For a KEM that rejects explicitly, the form that does not.
    #[inline(always)]
    fn decapsulate_implicit(key: &Self::Private, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        Self::decapsulate(key, ciphertext)
    }

    /// Does [`decapsulate_implicit`](Self::decapsulate_implicit) for up to [`GROUP`](crate::batch::GROUP)
    /// ciphertexts, which some KEMs do faster together. A malformed one gives `None`.
    #[inline(always)]
    fn decapsulate_group(
        key: &Self::Private,
        group: &[&[u8]],
        secrets: &mut [Option<SharedSecret>],
    ) {
        for (ciphertext, secret) in group.iter().zip(secrets) {
            *secret = Self::decapsulate_implicit(key, ciphertext).ok();
        }
    }
}

/// The forms in which a long-term key is stored. Every KEM has the seed.
#[cfg(feature = "alloc")]
pub(crate) trait Storage: Operations {
    /// The length of what may follow the seed: a multi-recipient key's matrix seed.
    const MATRIX_SEED_LEN: usize = 0;
    const EXPANDED_LEN: Option<usize> = None;
    /// Whether the public key is so slow to derive that it is stored with the private key.
    const IS_STORED_AS_PAIR: bool = false;

    /// The seed, unless the key was imported expanded.
    fn seed(key: &Self::Private) -> Option<&[u8]>;

    fn to_expanded(_key: &Self::Private) -> Option<Zeroizing<Vec<u8>>> {
        None
    }

    /// Checks and takes an expanded key.
    fn from_expanded(_bytes: &[u8], _key: &mut Place<Self::Private>) -> Result<(), Error> {
        Err(Error::NoExpandedForm)
    }

    /// Checks and takes an expanded key with its public key, of any lengths, without generating either.
    fn from_pair(
        _seed: Option<&[u8]>,
        _expanded: &[u8],
        _public: &[u8],
        _key: &mut Place<Self::Private>,
    ) -> Result<(), Error> {
        Err(Error::NoExpandedForm)
    }
}

/// For each operation, how many bytes of stack it uses in functions that are not always inlined. That
/// much is wiped after it, and `tests/residue.rs` fails if it is too little.
#[derive(Clone, Copy)]
pub(crate) struct Stack {
    /// Making or importing a private key.
    pub derive: usize,
    pub encapsulate: usize,
    pub decapsulate: usize,
}

impl Stack {
    /// For a KEM whose large frames are all inlined, so that `protect!` measures them.
    pub const INLINED: Self = Self::uniform(KERNEL_STACK);

    pub const fn uniform(len: usize) -> Self {
        Self { derive: len, encapsulate: len, decapsulate: len }
    }

    /// Enough for these operations, or for another function that uses `len` bytes.
    #[cfg(all(feature = "etm", feature = "alloc"))]
    pub const fn at_least(self, len: usize) -> Self {
        const fn max(a: usize, b: usize) -> usize {
            if a > b { a } else { b }
        }
        Self {
            derive: max(self.derive, len),
            encapsulate: max(self.encapsulate, len),
            decapsulate: max(self.decapsulate, len),
        }
    }

    /// Enough for `len` more bytes in each operation.
    pub const fn plus(self, len: usize) -> Self {
        Self {
            derive: self.derive + len,
            encapsulate: self.encapsulate + len,
            decapsulate: self.decapsulate + len,
        }
    }
}

/// The memory in which a private key is built and then stays. Moving a key of several kilobytes would
/// take time and stack, and leave a copy to wipe.
#[derive(Clone)]
pub(crate) struct Place<T>(Option<T>);

impl<T> Place<T> {
    #[inline(always)]
    pub const fn empty() -> Self {
        Self(None)
    }

    #[inline(always)]
    pub fn put(&mut self, key: T) -> &mut T {
        self.0.insert(key)
    }

    #[cfg(feature = "xwing")]
    #[inline(always)]
    pub fn get_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("the key was put there first")
    }

    #[inline(always)]
    pub fn get(&self) -> &T {
        self.0.as_ref().expect("a constructor returns a key only after filling its place")
    }
}
