//! ElGamal on ristretto255 under encrypt-then-MAC. It does not resist a quantum computer.

use std::error::Error;

use curve25519_dalek::ristretto::{CompressedRistretto, RistrettoPoint};
use curve25519_dalek::{Scalar, traits::IsIdentity};
use kemkit::etm::Poly1305;
use kemkit::kem::{Coins, DecapsulationKey, EncapsulationKey, Mask};
use kemkit::transform::etm::{self, EncryptThenMac, OneWayUnderPlaintextChecks, Scheme};

struct ElGamal;

impl Scheme for ElGamal {
    const NAME: &str = "ElGamal-ristretto255";
    const PUBLIC_KEY_LEN: usize = 32;
    const PRIVATE_KEY_LEN: usize = 32;
    const CIPHERTEXT_LEN: usize = 64;
    const MESSAGE_LEN: usize = 32;
    // A message is a point, and the group has about 2²⁵² of them.
    const MESSAGE_ENTROPY: usize = 252;

    fn generate(coins: &mut Coins, public: &mut [u8], private: &mut [u8]) {
        let x = Scalar::from_bytes_mod_order_wide(&coins.array());
        encode(RistrettoPoint::mul_base(&x), public);
        private.copy_from_slice(x.as_bytes());
    }

    fn is_public_key(public: &[u8]) -> bool {
        decode(public).is_some_and(|point| !point.is_identity())
    }

    fn sample_message(coins: &mut Coins, message: &mut [u8]) {
        encode(RistrettoPoint::from_uniform_bytes(&coins.array()), message);
    }

    fn encrypt(public: &[u8], message: &[u8], coins: &mut Coins, ciphertext: &mut [u8]) {
        // Both always decode, so these branches say nothing about the message.
        let (key, m) = (decode(public).unwrap(), decode(message).unwrap());
        let y = Scalar::from_bytes_mod_order_wide(&coins.array());
        encode(RistrettoPoint::mul_base(&y), &mut ciphertext[..32]);
        encode(m + y * key, &mut ciphertext[32..]);
    }

    fn decrypt(private: &[u8], ciphertext: &[u8], message: &mut [u8]) -> Mask {
        // The ciphertext is public, so the code may branch on it.
        let (Some(u), Some(v)) = (decode(&ciphertext[..32]), decode(&ciphertext[32..])) else {
            return Mask::FALSE;
        };
        encode(v - Scalar::from_bytes_mod_order(private.try_into().unwrap()) * u, message);
        Mask::TRUE
    }
}

// This holds if the gap Diffie-Hellman problem is hard. Without it, a key would decapsulate once.
impl OneWayUnderPlaintextChecks for ElGamal {}

fn encode(point: RistrettoPoint, bytes: &mut [u8]) {
    bytes.copy_from_slice(point.compress().as_bytes());
}

fn decode(bytes: &[u8]) -> Option<RistrettoPoint> {
    CompressedRistretto::from_slice(bytes).ok()?.decompress()
}

type ElGamalKem = EncryptThenMac<ElGamal, Poly1305>;

fn main() -> Result<(), Box<dyn Error>> {
    etm::check::<ElGamal>()?;

    let key = DecapsulationKey::<ElGamalKem>::generate()?;
    let public = EncapsulationKey::<ElGamalKem>::from_bytes(key.encapsulation_key().as_bytes())?;
    let (ciphertext, sent) = public.encapsulate()?;
    assert_eq!(key.decapsulate(&ciphertext)?, sent);
    println!("ElGamal under encrypt-then-MAC: {} bytes carry a secret", ciphertext.len());
    Ok(())
}
