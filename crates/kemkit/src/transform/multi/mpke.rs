//! What the transform needs of an encryption scheme. Unlike the public trait, this one lets a scheme keep
//! its keys in a form of its own, and share Keccak lanes.

use kemkit_kernels::Backend;
use kemkit_kernels::ct::Mask;

use crate::Error;
use crate::batch::GROUP;
use crate::kem::Stack;

/// What separates the hashes of two schemes.
#[derive(Clone, Copy)]
pub(crate) enum Domain {
    /// One of kemkit's own schemes. Its number is not zero, and never changes.
    Id(u8),
    /// A user's scheme: a zero byte, the name's length in one byte, and the name.
    Name(&'static str),
}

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

    /// Slot `index` of a whole ciphertext.
    #[inline]
    pub fn slot_in(self, ciphertext: &[u8], index: usize) -> &[u8] {
        &ciphertext[self.shared + index * self.slot..][..self.slot]
    }
}

/// A public key that has been checked, in either form.
pub(crate) enum Key<'a, E: Mpke> {
    Encoded(&'a [u8]),
    Decoded(&'a E::Public),
}

/// A decomposable encryption scheme (definition 3.1): its ciphertexts have a shared part, which depends
/// on no recipient, and a slot for each recipient.
///
/// `shared` is always without its salt here.
pub(crate) trait Mpke: Sized + 'static {
    const DOMAIN: Domain;
    const SIZES: Sizes;
    /// How much stack the transform's operations use with this scheme.
    const STACK: Stack;
    /// Whether a slot has randomness of its own. If not, its `noise` is zeros, and no key is hashed for it.
    const HAS_SLOT_NOISE: bool = true;

    type Parameters: Send + Sync;
    /// A public key in the form that encryption computes with.
    type Public: Send + Sync;
    type Private: Send + Sync;
    /// The sender's ephemeral secret, with scratch space.
    type Sender: Clone + Send + Sync;
    /// The result of applying a private key to a shared part, with scratch space.
    type Receiver;

    /// mSetup.
    fn setup(backend: Backend, rho: &[u8]) -> Self::Parameters;

    /// mGen, which also writes ρ into `public`. `more` is the key's z, and further secret randomness.
    fn generate(
        parameters: &Self::Parameters,
        backend: Backend,
        sigma: &[u8],
        more: &[u8],
        public: &mut [u8],
    ) -> Self::Private;

    /// Checks a public key of the right length.
    fn check(backend: Backend, public: &[u8]) -> Result<(), Error>;

    /// The ρ in a public key.
    fn rho(public: &[u8]) -> &[u8];

    /// An empty key, for [`decode`](Self::decode) to fill.
    fn blank_key() -> Self::Public;

    /// Expands a public key that has been checked.
    fn decode(backend: Backend, public: &[u8], key: &mut Self::Public);

    /// mEncⁱ. It takes what it needs from the start of `r`.
    fn encrypt_shared(
        parameters: &Self::Parameters,
        backend: Backend,
        r: &[u8],
        shared: &mut [u8],
    ) -> Self::Sender;

    /// How many recipients a thread takes at a time: enough to pay for starting it.
    fn chunk_len(_backend: Backend) -> usize {
        256
    }

    /// Tells the sender the position in the whole list of the recipient whose slot comes next.
    fn begin_chunk(_sender: &mut Self::Sender, _position: usize) {}

    /// Does ahead whatever is faster for up to [`GROUP`] recipients together. Their slots are encrypted
    /// next, in the same order.
    fn begin_group<'a>(
        _backend: Backend,
        _sender: &mut Self::Sender,
        _keys: impl Iterator<Item = Key<'a, Self>>,
    ) {
    }

    /// mEncᵈ, with the randomness `noise`.
    fn encrypt_slot(
        backend: Backend,
        sender: &mut Self::Sender,
        key: &Self::Public,
        m: &[u8],
        noise: &[u8; 128],
        slot: &mut [u8],
    );

    /// mEncⁱ for a receiver, who goes on to encrypt to its own key and may reuse its work. The slot may
    /// then differ from a sender's only if the shared part differs from the one received.
    #[inline(always)]
    fn reencrypt_shared(
        parameters: &Self::Parameters,
        backend: Backend,
        _receiver: &mut Self::Receiver,
        r: &[u8],
        shared: &mut [u8],
    ) -> Self::Sender {
        Self::encrypt_shared(parameters, backend, r, shared)
    }

    /// Whether a private key can be applied to this shared part. Anyone can tell, and no sender makes one
    /// that fails.
    fn is_well_formed(_backend: Backend, _shared: &[u8]) -> bool {
        true
    }

    /// The part of mDec that is the same for every slot. `public` is the key's own, `shared` is well formed,
    /// and `ciphertext` is all that was received.
    fn decrypt_shared(
        backend: Backend,
        private: &Self::Private,
        public: &[u8],
        shared: &[u8],
        ciphertext: &[u8],
    ) -> Self::Receiver;

    /// Says that the receiver will search the slots of `ciphertext`, and not decapsulate a given one.
    fn begin_search(_: Backend, _: &Self::Private, _: &mut Self::Receiver, _ciphertext: &[u8]) {}

    /// The rest of mDec.
    fn decrypt_slot(backend: Backend, receiver: &mut Self::Receiver, slot: &[u8], m: &mut [u8]);

    /// For each of up to [`GROUP`] values of r, whether it may have made `shared`. The one that did
    /// must pass, and it must be infeasible to find two that pass.
    fn screen(
        parameters: &Self::Parameters,
        backend: Backend,
        candidates: &[&[u8]],
        shared: &[u8],
    ) -> [Mask; GROUP];

    /// The number of slots in a ciphertext of `len` bytes.
    fn count_slots(len: usize) -> Result<usize, Error> {
        let Sizes { shared, slot, .. } = Self::SIZES;
        // The divisor is a constant, so this compiles to no division.
        #[expect(clippy::integer_division_remainder_used)]
        let count = (len.saturating_sub(shared) / Self::SIZES.slot).max(1);
        if len == shared + count * slot {
            Ok(count)
        } else {
            Err(Error::SlotsLength { shared, slot, actual: len })
        }
    }
}
