//! The transform.

use core::marker::PhantomData;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret, declassify};
use kemkit_kernels::keccak::{Function, Hash};

use crate::kem::{Operations, Place, Stack};
use crate::mac::{Mac, Tag};
use crate::secret::halves;
use crate::{Error, RandomSource, SharedSecret};
use kemkit_kernels::protect::allowance;

/// The KEM that encrypt-then-MAC makes of the [`Scheme`](super::Scheme) `S` and the MAC `M`.
///
/// A ciphertext is the scheme's, then a salt if it needs one, and then a 16-byte tag. Rejection is
/// implicit: a bad ciphertext gives a secret that nobody else knows.
pub struct EncryptThenMac<S, M: Mac>(PhantomData<(fn() -> S, M)>);

/// What the transform needs of an encryption scheme. Unlike the public trait, it lets a scheme keep its
/// keys in a form of its own.
pub(crate) trait Pke: 'static {
    const PUBLIC_KEY_LEN: usize;
    const CIPHERTEXT_LEN: usize;
    /// 32 if a message has less than 256 bits of entropy, and otherwise 0.
    const SALT_LEN: usize;
    const STACK: Stack;

    type Public: AsRef<[u8]> + Clone + Send + Sync;
    type Private: Send + Sync;
    /// Room for a message, which is wiped on drop.
    type Message;

    fn parse(bytes: &[u8]) -> Result<Self::Public, Error>;

    /// Expands a 32-byte seed into a private key, and the secret `z` of implicit rejection.
    fn derive(seed: &[u8], z: &mut [u8; 32]) -> Result<Self::Private, Error>;

    fn public(key: &Self::Private) -> Self::Public;

    fn blank_message() -> Self::Message;

    fn message_bytes(message: &Self::Message) -> &[u8];

    /// Samples a message, and encrypts it under coins that are independent of it.
    fn encrypt(
        key: &Self::Public,
        rng: &mut dyn RandomSource,
        message: &mut Self::Message,
        ciphertext: &mut [u8],
    ) -> Result<(), Error>;

    /// Returns whether decryption succeeded. An error may depend on the ciphertext alone.
    fn decrypt(
        key: &Self::Private,
        ciphertext: &[u8],
        message: &mut Self::Message,
    ) -> Result<Mask, Error>;
}

/// The scheme's public key with its hash, which is computed once because the key may be large.
#[derive(Clone)]
pub(crate) struct PublicKey<K> {
    pub pke: K,
    pub h: [u8; 32],
}

impl<K: AsRef<[u8]>> PublicKey<K> {
    pub fn new(pke: K) -> Self {
        let mut h = [0; 32];
        Hash::of(Backend::current(), Function::SHA3_256, &[], pke.as_ref()).read(&mut h);
        Self { pke, h }
    }
}

#[derive(Clone)]
pub(crate) struct PrivateKey<K> {
    pub pke: K,
    pub h: [u8; 32],
    pub z: Secret<[u8; 32]>,
}

impl<E: Pke, M: Mac> Operations for EncryptThenMac<E, M> {
    const PUBLIC_KEY_LEN: usize = E::PUBLIC_KEY_LEN;
    const CIPHERTEXT_LEN: usize = E::CIPHERTEXT_LEN + E::SALT_LEN + size_of::<Tag>();
    const SEED_LEN: usize = 32;
    const STACK: Stack = E::STACK.at_least(M::STACK_LEN + allowance(2));

    type Public = PublicKey<E::Public>;
    type Prepared = PublicKey<E::Public>;
    type Private = PrivateKey<E::Private>;

    fn parse(bytes: &[u8]) -> Result<Self::Public, Error> {
        E::parse(bytes).map(PublicKey::new)
    }

    fn encoding(key: &Self::Public) -> &[u8] {
        key.pke.as_ref()
    }

    fn prepare(key: &Self::Public) -> Self::Prepared {
        key.clone()
    }

    fn encapsulate(
        key: &Self::Public,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        let (body, tag) = ciphertext.split_at_mut(E::CIPHERTEXT_LEN + E::SALT_LEN);
        let (c, salt) = body.split_at_mut(E::CIPHERTEXT_LEN);
        let mut m = E::blank_message();
        E::encrypt(&key.pke, rng, &mut m, c)?;
        if E::SALT_LEN > 0 {
            rng.fill(salt)?;
        }

        let keys = derive_keys(E::message_bytes(&m), salt, &key.h);
        let (k_bar, k) = halves(&keys);
        tag.copy_from_slice(&M::tag(Backend::current(), k, body));
        declassify(ciphertext); // It is about to be sent.
        Ok(session_key(k_bar, ciphertext))
    }

    fn encapsulate_prepared(
        key: &Self::Prepared,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        Self::encapsulate(key, rng, ciphertext)
    }

    fn derive(seed: &[u8], key: &mut Place<Self::Private>) -> Result<(), Error> {
        let mut z = Secret::<[u8; 32]>::ZERO;
        let pke = E::derive(seed, &mut z)?;
        key.put(PrivateKey { h: PublicKey::new(E::public(&pke)).h, pke, z });
        Ok(())
    }

    fn public(key: &Self::Private) -> Self::Public {
        PublicKey { pke: E::public(&key.pke), h: key.h }
    }

    fn decapsulate(key: &Self::Private, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        let (body, tag) = ciphertext.split_at(E::CIPHERTEXT_LEN + E::SALT_LEN);
        let (c, salt) = body.split_at(E::CIPHERTEXT_LEN);
        let mut m = E::blank_message();
        let is_decrypted = E::decrypt(&key.pke, c, &mut m)?;

        let keys = derive_keys(E::message_bytes(&m), salt, &key.h);
        let (k_bar, k) = halves(&keys);
        // The right tag for a forged ciphertext is a secret too.
        let mut expected = Secret::<Tag>::ZERO;
        *expected = M::tag(Backend::current(), k, body);

        // A right tag is not enough. What a failed decryption puts out can often be guessed, and
        // accepting a tag made under it would tell a forger that decryption failed.
        let mut x = key.z.clone();
        (is_decrypted & Mask::equal(&*expected, tag)).copy_if(&mut x, k_bar);
        Ok(session_key(&x, ciphertext))
    }
}

/// K̄ ‖ k = SHAKE256(m ‖ salt ‖ h).
fn derive_keys(m: &[u8], salt: &[u8], h: &[u8; 32]) -> Secret<[u8; 64]> {
    let (mut hash, mut keys) =
        (Hash::new(Backend::current(), Function::SHAKE256), Secret::<[u8; 64]>::ZERO);
    hash.absorb_now(m).absorb_now(salt).absorb_now(h).read(&mut *keys);
    keys
}

/// SHAKE256(X ‖ ciphertext), where X is K̄ for a good ciphertext and z for a bad one.
fn session_key(x: &[u8; 32], ciphertext: &[u8]) -> SharedSecret {
    let mut secret = SharedSecret::ZERO;
    Hash::of(Backend::current(), Function::SHAKE256, x, ciphertext).read(&mut *secret.0);
    secret
}
