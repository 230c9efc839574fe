//! An encryption scheme that is defined in another crate.

use alloc::sync::Arc;
use alloc::vec;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{self, Secret, SecretSlice, declassify};
use kemkit_kernels::keccak::{Function, Hash};

use super::kem::{EncryptThenMac, Pke};
use crate::kem::{Coins, LongTerm, Mask, Stack};
use crate::mac::Mac;
use crate::random::draw;
use crate::secret::halves;
use crate::{Error, RandomSource};

/// Your own public-key encryption, over bytes.
///
/// Every slice has exactly the declared length, and outputs start as zeros. kemkit keeps the private
/// key and the message, and wipes them. The functions must not branch on a secret, or index by one.
pub trait Scheme: 'static {
    /// A name of up to 255 bytes. It makes one seed give unrelated keys in two schemes.
    const NAME: &'static str;
    /// The length of a public key in bytes.
    const PUBLIC_KEY_LEN: usize;
    /// The length of a private key in bytes.
    const PRIVATE_KEY_LEN: usize;
    /// The length of a ciphertext in bytes.
    const CIPHERTEXT_LEN: usize;
    /// The length of a message in bytes.
    const MESSAGE_LEN: usize;
    /// The entropy of a sampled message in bits: at least 128. With less than 256, each ciphertext gets
    /// a 32-byte salt, so that one search cannot attack many ciphertexts.
    const MESSAGE_ENTROPY: usize;
    /// How much stack the functions use at most. That much is wiped after each.
    const STACK_LEN: usize = 32 << 10;

    /// Makes a pair of keys.
    fn generate(coins: &mut Coins, public: &mut [u8], private: &mut [u8]);

    /// Whether a peer's bytes are a public key that is safe to encrypt to.
    fn is_public_key(public: &[u8]) -> bool;

    /// Chooses a random message. By default, any bytes are one.
    fn sample_message(coins: &mut Coins, message: &mut [u8]) {
        coins.fill(message);
    }

    /// Encrypts a message. The coins are fresh, and independent of it.
    fn encrypt(public: &[u8], message: &[u8], coins: &mut Coins, ciphertext: &mut [u8]);

    /// Decrypts any bytes, and returns whether it succeeded. If not, the ciphertext is rejected whatever
    /// its tag is.
    fn decrypt(private: &[u8], ciphertext: &[u8], message: &mut [u8]) -> Mask;
}

/// Declares that a scheme is OW-PCA, which makes its KEM's keys [reusable](LongTerm) (theorem 1).
///
/// It means that a random message cannot be recovered from its ciphertext, even by someone who may ask,
/// of any message and ciphertext, whether the one is the decryption of the other. Nothing checks it.
///
/// RSA has the property, and ElGamal has it if the gap Diffie-Hellman problem is hard. **Lattice
/// schemes, HQC and BIKE do not**: such questions recover their private keys (table 1).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not declared to be one-way under plaintext checks, so its keys decapsulate once",
    note = "use an `EphemeralKey`"
)]
pub trait OneWayUnderPlaintextChecks: Scheme {}

impl<S: OneWayUnderPlaintextChecks, M: Mac> LongTerm for EncryptThenMac<S, M> {}

impl<S: Scheme> Pke for S {
    const PUBLIC_KEY_LEN: usize = <S as Scheme>::PUBLIC_KEY_LEN;
    const CIPHERTEXT_LEN: usize = <S as Scheme>::CIPHERTEXT_LEN;
    const SALT_LEN: usize = match S::MESSAGE_ENTROPY {
        bits if bits > 8 * S::MESSAGE_LEN => panic!("a message cannot have more entropy than bits"),
        0..128 => panic!("a message must have at least 128 bits of entropy"),
        128..256 => 32,
        _ => 0,
    };
    const STACK: Stack = Stack::INLINED.plus(S::STACK_LEN);

    type Public = Arc<[u8]>;
    type Private = (SecretSlice<u8>, Arc<[u8]>);
    type Message = SecretSlice<u8>;

    fn parse(bytes: &[u8]) -> Result<Arc<[u8]>, Error> {
        if S::is_public_key(bytes) { Ok(bytes.into()) } else { Err(Error::PublicKeyCheck) }
    }

    fn derive(seed: &[u8], z: &mut [u8; 32]) -> Result<Self::Private, Error> {
        const { assert!(S::NAME.len() <= 255, "a scheme's name must have at most 255 bytes") };
        // σ ‖ z = SHAKE256("EtM" ‖ the name's length ‖ the name ‖ seed)
        let (mut hash, mut sigma) =
            (Hash::new(Backend::current(), Function::SHAKE256), Secret::<[u8; 32]>::ZERO);
        for part in [b"EtM", &[S::NAME.len() as u8][..], S::NAME.as_bytes(), seed] {
            hash.absorb_now(part);
        }
        hash.read(&mut *sigma);
        hash.read(z);

        let mut public = vec![0; <S as Scheme>::PUBLIC_KEY_LEN];
        let mut private = SecretSlice::zeroed(S::PRIVATE_KEY_LEN);
        S::generate(&mut Coins::new(&*sigma), &mut public, &mut private);
        declassify(&mut public); // It is the finished public key.
        Ok((private, public.into()))
    }

    fn public((_, public): &Self::Private) -> Arc<[u8]> {
        public.clone()
    }

    fn blank_message() -> SecretSlice<u8> {
        SecretSlice::zeroed(S::MESSAGE_LEN)
    }

    fn message_bytes(message: &SecretSlice<u8>) -> &[u8] {
        message
    }

    fn encrypt(
        key: &Arc<[u8]>,
        rng: &mut dyn RandomSource,
        message: &mut SecretSlice<u8>,
        ciphertext: &mut [u8],
    ) -> Result<(), Error> {
        let seeds = draw(rng)?;
        let (for_message, for_encryption) = halves(&seeds);
        S::sample_message(&mut Coins::new(for_message), message);
        <S as Scheme>::encrypt(key, message, &mut Coins::new(for_encryption), ciphertext);
        Ok(())
    }

    fn decrypt(
        (private, _): &Self::Private,
        ciphertext: &[u8],
        message: &mut SecretSlice<u8>,
    ) -> Result<ct::Mask, Error> {
        Ok(<S as Scheme>::decrypt(private, ciphertext, message).0)
    }
}
