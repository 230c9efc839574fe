//! A hybrid of FrodoKEM-976-AES and X25519.

use std::error::Error;

use kemkit::frodo::{Frodo976Aes, FrodoKem};
use kemkit::kem::{DecapsulationKey, EncapsulationKey};
use kemkit::transform::hybrid::{Hybrid, Scheme, X25519};

struct FrodoX25519;

// kemkit does not declare FrodoKEM to be `C2pri`, so this keeps the default combiner, which also hashes
// FrodoKEM's ciphertext and public key.
impl Scheme for FrodoX25519 {
    type Kem = FrodoKem<Frodo976Aes>;
    type Group = X25519;
    const LABEL: &[u8] = b"kemkit example FrodoKEM-976-AES-X25519";
}

fn main() -> Result<(), Box<dyn Error>> {
    // FrodoKEM's keys are reusable, so the hybrid's are too.
    let key = DecapsulationKey::<Hybrid<FrodoX25519>>::generate()?;
    let public = key.encapsulation_key();
    let public = EncapsulationKey::<Hybrid<FrodoX25519>>::from_bytes(public.as_bytes())?;

    let (ciphertext, sent) = public.encapsulate()?;
    assert_eq!(key.decapsulate(&ciphertext)?, sent);
    // Changing either half changes the secret.
    for position in [0, ciphertext.len() - 1] {
        let mut changed = ciphertext.clone();
        changed[position] ^= 1;
        assert_ne!(key.decapsulate(&changed)?, sent);
    }
    let (key_len, ciphertext_len) = (public.as_bytes().len(), ciphertext.len());
    println!("FrodoKEM with X25519: keys of {key_len} bytes, ciphertexts of {ciphertext_len}");
    Ok(())
}
