//! A KEM that is defined in another crate.

use alloc::sync::Arc;
use alloc::vec;

use kemkit_kernels::ct::{SecretSlice, declassify};

use super::coins::Coins;
use super::operations::{Operations, Place, Stack};
use crate::random::draw;
use crate::{Error, RandomSource, SharedSecret};

/// Your own KEM, over bytes, for use in a [hybrid](crate::transform::hybrid). It makes the type a
/// [`Kem`](super::Kem) with single-use keys.
///
/// Every slice has exactly the declared length, and outputs start as zeros. kemkit keeps the private
/// key, and wipes it. The functions must not branch on a secret, or index by one.
pub trait Scheme: 'static {
    /// The length of a public key in bytes.
    const PUBLIC_KEY_LEN: usize;
    /// The length of a private key in bytes.
    const PRIVATE_KEY_LEN: usize;
    /// The length of a ciphertext in bytes.
    const CIPHERTEXT_LEN: usize;
    /// The length of a shared secret: from 16 to 32 bytes.
    const SECRET_LEN: usize = 32;
    /// How much stack the functions use at most. That much is wiped after each.
    const STACK_LEN: usize = 32 << 10;

    /// Makes a pair of keys.
    fn generate(coins: &mut Coins, public: &mut [u8], private: &mut [u8]);

    /// Whether a peer's bytes are a public key that is safe to encapsulate to.
    fn is_public_key(public: &[u8]) -> bool;

    /// Makes a secret and its ciphertext.
    fn encapsulate(public: &[u8], coins: &mut Coins, ciphertext: &mut [u8], secret: &mut [u8]);

    /// Recovers the secret. A bad ciphertext must give one that nobody else knows.
    fn decapsulate(private: &[u8], ciphertext: &[u8], secret: &mut [u8]);
}

impl<S: Scheme> Operations for S {
    const PUBLIC_KEY_LEN: usize = <S as Scheme>::PUBLIC_KEY_LEN;
    const CIPHERTEXT_LEN: usize = <S as Scheme>::CIPHERTEXT_LEN;
    const SECRET_LEN: usize = match <S as Scheme>::SECRET_LEN {
        len @ 16..=32 => len,
        _ => panic!("a shared secret must have from 16 to 32 bytes"),
    };
    const SEED_LEN: usize = 32;
    const COINS_LEN: Option<usize> = Some(32);
    const STACK: Stack = Stack::INLINED.plus(S::STACK_LEN);

    type Public = Arc<[u8]>;
    type Prepared = Arc<[u8]>;
    type Private = (SecretSlice<u8>, Arc<[u8]>);

    fn parse(bytes: &[u8]) -> Result<Arc<[u8]>, Error> {
        if S::is_public_key(bytes) { Ok(bytes.into()) } else { Err(Error::PublicKeyCheck) }
    }

    fn encoding(key: &Arc<[u8]>) -> &[u8] {
        key
    }

    fn prepare(key: &Arc<[u8]>) -> Arc<[u8]> {
        key.clone()
    }

    fn encapsulate(
        key: &Arc<[u8]>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        let coins = &mut Coins::new(&*draw::<32>(rng)?);
        let mut secret = SharedSecret::zeroed(<S as Operations>::SECRET_LEN);
        <S as Scheme>::encapsulate(key, coins, ciphertext, secret.as_mut_bytes());
        declassify(ciphertext); // It is about to be sent.
        Ok(secret)
    }

    fn encapsulate_prepared(
        key: &Arc<[u8]>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        <S as Operations>::encapsulate(key, rng, ciphertext)
    }

    fn derive(seed: &[u8], key: &mut Place<Self::Private>) -> Result<(), Error> {
        let mut public = vec![0; <S as Scheme>::PUBLIC_KEY_LEN];
        let mut private = SecretSlice::zeroed(S::PRIVATE_KEY_LEN);
        S::generate(&mut Coins::new(seed), &mut public, &mut private);
        declassify(&mut public); // It is the finished public key.
        key.put((private, public.into()));
        Ok(())
    }

    fn public((_, public): &Self::Private) -> Arc<[u8]> {
        public.clone()
    }

    fn decapsulate((private, _): &Self::Private, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        let mut secret = SharedSecret::zeroed(<S as Operations>::SECRET_LEN);
        <S as Scheme>::decapsulate(private, ciphertext, secret.as_mut_bytes());
        Ok(secret)
    }
}
