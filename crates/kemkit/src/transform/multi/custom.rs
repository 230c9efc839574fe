//! A decomposable encryption scheme that is defined in another crate.

use alloc::boxed::Box;
use alloc::vec;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, SecretSlice};

use super::hash::{COMMITMENT_LEN, commitment, match_commitment};
use super::kem::MultiRecipient;
use super::mpke::{Domain, Mpke, Sizes};
use super::setup::default_rho;
use crate::Error;
use crate::batch::GROUP;
use crate::kem::{Coins, LongTerm, Stack};

/// Your own decomposable encryption (definition 3.1), over bytes: a ciphertext is a shared part, which
/// depends on no recipient, and a slot for each recipient. It must be IND-CPA for many recipients.
///
/// Decapsulation encrypts again and compares, so the functions must be **deterministic**, given their
/// coins. Every slice has exactly the declared length, and outputs start as zeros. kemkit keeps the private
/// key, the ephemeral key and the message, and wipes them. The functions must not branch on a secret, or
/// index by one.
pub trait Scheme: 'static {
    /// A name of up to 32 bytes, which enters every hash.
    const NAME: &'static str;
    /// The length of a public key in bytes.
    const PUBLIC_KEY_LEN: usize;
    /// The length of a private key in bytes.
    const PRIVATE_KEY_LEN: usize;
    /// The length in bytes of the sender's secret, which the shared part and all slots are made with.
    const EPHEMERAL_KEY_LEN: usize;
    /// The length of the shared part in bytes.
    const SHARED_LEN: usize;
    /// The length of a slot in bytes.
    const SLOT_LEN: usize;
    /// The length of a message, and of the KEM's secret: from 16 to 32 bytes, all values of which must
    /// encrypt. With fewer than 32, the shared part gets a 32-byte salt.
    const MESSAGE_LEN: usize = 32;
    /// How much stack the functions use at most. That much is wiped after each.
    const STACK_LEN: usize = 32 << 10;

    /// The public parameters that all keys of one ciphertext share, such as a matrix.
    type Parameters: Send + Sync;

    /// Makes the public parameters (mSetup). These coins are public.
    fn setup(coins: &mut Coins) -> Self::Parameters;

    /// Makes a pair of keys (mGen).
    fn generate(
        parameters: &Self::Parameters,
        coins: &mut Coins,
        public: &mut [u8],
        private: &mut [u8],
    );

    /// Whether a peer's bytes are a public key that is safe to encrypt to.
    fn is_public_key(public: &[u8]) -> bool;

    /// Makes an ephemeral key and the shared part (mEncⁱ).
    fn encrypt_shared(
        parameters: &Self::Parameters,
        coins: &mut Coins,
        ephemeral: &mut [u8],
        shared: &mut [u8],
    );

    /// Encrypts the message to one recipient (mEncᵈ). These coins derive from the message and that
    /// recipient's key: appendix A breaks a scheme whose slots had other randomness.
    fn encrypt_slot(
        ephemeral: &[u8],
        public: &[u8],
        message: &[u8],
        coins: &mut Coins,
        slot: &mut [u8],
    );

    /// Decrypts any bytes (mDec). Where that fails, any message will do, because re-encryption rejects it.
    fn decrypt(private: &[u8], shared: &[u8], slot: &[u8], message: &mut [u8]);
}

/// Declares that a scheme is δ-correct and γ-spread, which makes its KEM's keys [reusable](LongTerm)
/// (theorem 4.1).
///
/// The first means that decryption fails with negligible probability, even for the worst message:
/// failures that a sender can provoke reveal a reused key. The second means that no single ciphertext is
/// likely, for any message. Nothing checks either.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not declared to be correct and well spread, so its keys decapsulate once",
    note = "use an `EphemeralKey`"
)]
pub trait CorrectAndSpread: Scheme {}

impl<S: CorrectAndSpread> LongTerm for MultiRecipient<S> {}

impl<S: Scheme> Mpke for S {
    const DOMAIN: Domain = Domain::Name(S::NAME);
    const SIZES: Sizes = {
        assert!(matches!(S::MESSAGE_LEN, 16..=32), "a message must have from 16 to 32 bytes");
        assert!(S::SLOT_LEN > 0, "a slot cannot be empty");
        let salt = if S::MESSAGE_LEN < 32 { 32 } else { 0 };
        Sizes {
            rho: 32,
            sigma: 32,
            public: S::PUBLIC_KEY_LEN + 32,
            shared: S::SHARED_LEN + COMMITMENT_LEN + salt,
            salt,
            slot: S::SLOT_LEN,
            message: S::MESSAGE_LEN,
        }
    };
    const STACK: Stack = Stack::uniform((16 << 10) + S::STACK_LEN);

    type Parameters = (<S as Scheme>::Parameters, [u8; 32]);
    type Public = Box<[u8]>;
    type Private = SecretSlice<u8>;
    type Sender = SecretSlice<u8>;
    /// The private key, and the scheme's own shared part.
    type Receiver = (SecretSlice<u8>, Box<[u8]>);

    fn setup(_: Backend, rho: &[u8]) -> <S as Mpke>::Parameters {
        (<S as Scheme>::setup(&mut Coins::new(rho)), rho.as_chunks().0[0])
    }

    fn generate(
        (parameters, rho): &<S as Mpke>::Parameters,
        _: Backend,
        sigma: &[u8],
        _: &[u8],
        public: &mut [u8],
    ) -> SecretSlice<u8> {
        let (public, rho_field) = public.split_at_mut(S::PUBLIC_KEY_LEN);
        rho_field.copy_from_slice(rho);
        let mut private = SecretSlice::zeroed(S::PRIVATE_KEY_LEN);
        <S as Scheme>::generate(parameters, &mut Coins::new(sigma), public, &mut private);
        private
    }

    fn check(_: Backend, public: &[u8]) -> Result<(), Error> {
        // With another ρ, the scheme's `setup` would run on coins that a peer has chosen.
        let (public, rho) = public.split_at(S::PUBLIC_KEY_LEN);
        if rho == default_rho() && S::is_public_key(public) {
            Ok(())
        } else {
            Err(Error::PublicKeyCheck)
        }
    }

    fn rho(public: &[u8]) -> &[u8] {
        &public[S::PUBLIC_KEY_LEN..]
    }

    fn blank_key() -> Box<[u8]> {
        vec![0; S::PUBLIC_KEY_LEN].into()
    }

    fn decode(_: Backend, public: &[u8], key: &mut Box<[u8]>) {
        key.copy_from_slice(&public[..S::PUBLIC_KEY_LEN]);
    }

    fn encrypt_shared(
        (parameters, _): &<S as Mpke>::Parameters,
        backend: Backend,
        r: &[u8],
        shared: &mut [u8],
    ) -> SecretSlice<u8> {
        let (own, hash) = shared.split_at_mut(S::SHARED_LEN);
        hash.copy_from_slice(&*commitment::<S>(backend, r));
        let mut ephemeral = SecretSlice::zeroed(S::EPHEMERAL_KEY_LEN);
        <S as Scheme>::encrypt_shared(parameters, &mut Coins::new(&r[..32]), &mut ephemeral, own);
        ephemeral
    }

    fn encrypt_slot(
        _: Backend,
        ephemeral: &mut SecretSlice<u8>,
        key: &Box<[u8]>,
        m: &[u8],
        noise: &[u8; 128],
        slot: &mut [u8],
    ) {
        <S as Scheme>::encrypt_slot(ephemeral, key, m, &mut Coins::new(&noise[..32]), slot);
    }

    fn decrypt_shared(
        _: Backend,
        private: &SecretSlice<u8>,
        _: &[u8],
        shared: &[u8],
        _: &[u8],
    ) -> Self::Receiver {
        (private.clone(), shared[..S::SHARED_LEN].into())
    }

    fn decrypt_slot(_: Backend, (private, shared): &mut Self::Receiver, slot: &[u8], m: &mut [u8]) {
        m.fill(0);
        S::decrypt(private, shared, slot, m);
    }

    fn screen(
        _: &<S as Mpke>::Parameters,
        backend: Backend,
        candidates: &[&[u8]],
        shared: &[u8],
    ) -> [Mask; GROUP] {
        match_commitment::<S>(backend, candidates, &shared[S::SHARED_LEN..])
    }
}
