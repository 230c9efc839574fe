//! Decomposable multi-recipient encryption (Katsumata, Kwiatkowski, Pintore and Prest, definition
//! 3.1), and their transform of it into a KEM.

mod decapsulation;
mod encapsulation;
#[cfg(feature = "frodo")]
mod frodo;
mod hybrid;
mod lattice;
mod setup;

pub(crate) use decapsulation::PrivateKey;
pub(crate) use encapsulation::{PreparedKey, Recipient};
#[cfg(feature = "frodo")]
pub(crate) use frodo::Frodo;
pub(crate) use hybrid::Hybrid;
pub(crate) use lattice::Lattice;
pub(crate) use setup::Setup;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret};
use kemkit_kernels::keccak::{Function, Hash};

use crate::Error;
use crate::batch::GROUP;
use crate::error::ensure_length;

/// The length of every scheme's private seed.
pub(crate) const SEED_LEN: usize = 32;

/// The lengths of a scheme's byte strings.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    /// ρ, which fixes the matrix.
    pub rho: usize,
    /// σ, which fixes a key's noise.
    pub sigma: usize,
    pub public: usize,
    /// The shared part of a ciphertext, with the salt at its end.
    pub shared: usize,
    pub salt: usize,
    pub slot: usize,
    /// M, and the secret K.
    pub message: usize,
}

impl Sizes {
    /// M ‖ salt.
    pub const fn coins(self) -> usize {
        self.message + self.salt
    }
}

/// An encryption scheme whose ciphertexts have a shared part, which depends on no recipient, and a
/// slot for each recipient. A value holds the public parameters.
///
/// `shared` is always without its salt here.
pub(crate) trait Mpke: Send + Sync + Sized + 'static {
    /// Separates the schemes' hashes. It never changes.
    const ID: u8;
    const SIZES: Sizes;

    /// A public key in the form that encryption computes with.
    type Public: Send + Sync;
    type Private: Send + Sync;
    /// The sender's ephemeral secret, with scratch space.
    type Sender: Clone + Send + Sync;
    /// What a private key makes of a shared part, with scratch space.
    type Receiver;

    /// mSetup.
    fn setup(backend: Backend, rho: &[u8]) -> Self;

    /// mGen, which also writes ρ into `public`. `more` is further secret randomness.
    fn generate(
        &self,
        backend: Backend,
        sigma: &[u8],
        more: &[u8],
        public: &mut [u8],
    ) -> Self::Private;

    /// Checks a public key of the right length.
    fn check(backend: Backend, public: &[u8]) -> Result<(), Error>;

    /// The ρ in a public key.
    fn rho(public: &[u8]) -> &[u8];

    /// Room for [`decode`](Self::decode).
    fn blank_key() -> Self::Public;

    /// Expands a public key that has been checked.
    fn decode(backend: Backend, public: &[u8], key: &mut Self::Public);

    /// mEncⁱ. It takes what it needs from the start of `r`.
    fn encrypt_shared(&self, backend: Backend, r: &[u8], shared: &mut [u8]) -> Self::Sender;

    /// mEncᵈ, with the randomness `noise`.
    fn encrypt_slot(
        backend: Backend,
        sender: &mut Self::Sender,
        key: &Self::Public,
        m: &[u8],
        noise: &[u8; 128],
        slot: &mut [u8],
    );

    /// Lets a receiver who encrypts to its own key reuse its work. The slot may then differ from a
    /// sender's only if the shared part differs from the one received.
    fn reencrypt_as(_sender: &mut Self::Sender, _receiver: &Self::Receiver) {}

    /// The part of mDec that is the same for every slot. `public` is the key's own.
    fn decrypt_shared(
        &self,
        backend: Backend,
        private: &Self::Private,
        public: &[u8],
        shared: &[u8],
    ) -> Self::Receiver;

    /// The rest of mDec.
    fn decrypt_slot(backend: Backend, receiver: &mut Self::Receiver, slot: &[u8], m: &mut [u8]);

    /// For each of up to [`GROUP`] values of r, whether it may have made `shared`. The one that did
    /// must pass, and it must be infeasible to find two that pass.
    fn screen(&self, backend: Backend, candidates: &[&[u8]], shared: &[u8]) -> [Mask; GROUP];
}

/// Checks a public key's length, and then the rest.
pub(crate) fn check_key<E: Mpke>(public: &[u8]) -> Result<(), Error> {
    ensure_length!(PublicKeyLength, public.len(), E::SIZES.public);
    E::check(Backend::current(), public)
}

/// The uses of the one hash function, X.
#[derive(Clone, Copy)]
enum Tag {
    Key = 0,
    KeyHash = 1,
    Coins = 2,
    SlotNoise = 3,
    Pad = 4,
    Rejection = 5,
}

const X: Function = Function::SHAKE256;

/// Room for the longest of M ‖ salt, K ‖ r and a key's seeds.
type Block = [u8; 96];

/// X(tag, data) = SHAKE256(prefix ‖ data).
#[inline]
fn prefix<E: Mpke>(tag: Tag) -> [u8; 6] {
    [b'm', b'K', b'E', b'M', E::ID, tag as u8]
}

/// Makes a new `hash` X(tag, head ‖ tail).
#[inline]
fn feed_x<'a, E: Mpke>(hash: &mut Hash<'a>, tag: Tag, head: &[u8], tail: &'a [u8]) {
    hash.absorb_now(&prefix::<E>(tag)).absorb_last(head, tail);
}

/// The first `N` bytes of X(tag, head ‖ tail).
#[inline]
fn x<E: Mpke, const N: usize>(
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
