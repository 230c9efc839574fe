//! NewHope-512 as a multi-recipient KEM, with the sizes in table 1 of Katsumata, Kwiatkowski, Pintore and
//! Prest, "Scalable Ciphertext Compression Techniques for Post-Quantum KEMs and their Applications".
//!
//! The ring, the noise, the message's encoding and the compression are those of NewHope's second-round
//! submission. The coins are the transform's, so these are not NewHope's keys or ciphertexts.

mod ring;

use std::error::Error;

use kemkit::kem::{Coins, DecapsulationKey};
use kemkit::transform::multi::{self, Ciphertext, CorrectAndSpread, MultiRecipient, Scheme};
use ring::Poly;

struct NewHope512;

/// Keys and the shared part are in the NTT domain.
impl Scheme for NewHope512 {
    const NAME: &str = "NewHope-512";
    const PUBLIC_KEY_LEN: usize = Poly::LEN;
    const PRIVATE_KEY_LEN: usize = Poly::LEN;
    const EPHEMERAL_KEY_LEN: usize = Poly::LEN;
    const SHARED_LEN: usize = Poly::LEN;
    const SLOT_LEN: usize = Poly::COMPRESSED_LEN;

    /// The polynomial a.
    type Parameters = Poly;

    fn setup(coins: &mut Coins) -> Poly {
        Poly::uniform(coins)
    }

    /// b = a·s + e
    fn generate(a: &Poly, coins: &mut Coins, public: &mut [u8], private: &mut [u8]) {
        let (s, e) = (Poly::noise(coins).ntt(), Poly::noise(coins).ntt());
        a.multiply(&s).add(&e).encode(public);
        s.encode(private);
    }

    fn is_public_key(public: &[u8]) -> bool {
        Poly::is_canonical(public)
    }

    /// u = a·s′ + e′, which has the form of a public key.
    fn encrypt_shared(a: &Poly, coins: &mut Coins, ephemeral: &mut [u8], shared: &mut [u8]) {
        Self::generate(a, coins, shared, ephemeral);
    }

    /// v = b·s′ + e″ + Encode(m)
    fn encrypt_slot(ephemeral: &[u8], public: &[u8], m: &[u8], coins: &mut Coins, slot: &mut [u8]) {
        let product = Poly::decode(public).multiply(&Poly::decode(ephemeral)).inverse_ntt();
        product.add(&Poly::noise(coins)).add(&Poly::from_message(m)).compress(slot);
    }

    /// m = Decode(v − u·s)
    fn decrypt(private: &[u8], shared: &[u8], slot: &[u8], m: &mut [u8]) {
        let product = Poly::decode(shared).multiply(&Poly::decode(private)).inverse_ntt();
        Poly::decompress(slot).subtract(&product).to_message(m);
    }
}

// NewHope's designers bound the probability of a failed decryption by 2⁻²¹³.
impl CorrectAndSpread for NewHope512 {}

fn main() -> Result<(), Box<dyn Error>> {
    multi::check::<NewHope512>()?;

    let keys = (0..100).map(|_| DecapsulationKey::<MultiRecipient<NewHope512>>::generate());
    let keys = keys.collect::<Result<Vec<_>, _>>()?;
    let recipients = Vec::from_iter(keys.iter().map(DecapsulationKey::encapsulation_key));
    let (ciphertext, sent) = Ciphertext::encapsulate(&recipients)?;

    // The first recipient finds its slot in the whole. The last is sent its part alone.
    assert_eq!(ciphertext.decapsulate(&keys[0])?, sent);
    assert_eq!(keys[99].decapsulate(&ciphertext.extract(99).ok_or("no slot")?)?, sent);

    let (shared, slot) = (ciphertext.shared().len(), ciphertext.slot(0).ok_or("no slot")?.len());
    assert_eq!((shared, slot), (896 + 32, 192));
    let (whole, separate) = (ciphertext.as_bytes().len(), keys.len() * (shared + slot));
    println!("NewHope-512: a shared part of {shared} bytes, and {slot} for each recipient");
    println!("100 recipients take {whole} bytes, where separate ciphertexts take {separate}");
    Ok(())
}
