//! Makes 1,000 exchanges in each direction for each set, with fresh keys, and compares the rejections too.

use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use pqcrypto_traits::kem::{Ciphertext, PublicKey, SecretKey, SharedSecret};

const EXCHANGES: usize = 1000;

fn exchange<P: PublicKey + Copy, K: SecretKey + Copy, C: Ciphertext + Copy, S: SharedSecret>(
    name: &str,
    keypair: fn() -> (P, K),
    encapsulate: fn(&P) -> (S, C),
    decapsulate: fn(&C, &K) -> S,
) {
    let algorithm: Algorithm = name.parse().unwrap();
    for round in 0..EXCHANGES {
        // To their key.
        let (their_public, their_key) = keypair();
        let public = EncapsulationKey::from_bytes(algorithm, their_public.as_bytes()).unwrap();
        let (ciphertext, sent) = public.encapsulate().unwrap();
        let received = decapsulate(&C::from_bytes(&ciphertext).unwrap(), &their_key);
        assert_eq!(received.as_bytes(), sent.as_bytes(), "{name}: they decapsulate");

        let imported = DecapsulationKey::from_expanded(algorithm, their_key.as_bytes()).unwrap();
        assert_eq!(imported.encapsulation_key(), public, "{name}: we read their private key");

        // To our key.
        let key = DecapsulationKey::generate(algorithm).unwrap();
        let (sent, ciphertext) =
            encapsulate(&P::from_bytes(key.encapsulation_key().as_bytes()).unwrap());
        let mut ciphertext = ciphertext.as_bytes().to_vec();
        let received = key.decapsulate(&ciphertext).unwrap();
        assert_eq!(received.as_bytes(), sent.as_bytes(), "{name}: we decapsulate");

        // Both reject an altered ciphertext with the same secret, when they hold the same key.
        let position = round * ciphertext.len() / EXCHANGES;
        ciphertext[position] ^= 1 << (round % 8);
        let exported = K::from_bytes(&key.to_expanded().unwrap()).unwrap();
        let theirs = decapsulate(&C::from_bytes(&ciphertext).unwrap(), &exported);
        let ours = key.decapsulate(&ciphertext).unwrap();
        assert_eq!(ours.as_bytes(), theirs.as_bytes(), "{name}: byte {position} altered");
        assert_ne!(ours, received, "{name}: byte {position} altered");
    }
    println!("{name}: {EXCHANGES} exchanges agree in each direction");
}

fn main() {
    macro_rules! each {
        ($($name:literal: $peer:path),+) => {$({
            use $peer as peer;
            exchange($name, peer::keypair, peer::encapsulate, peer::decapsulate);
        })+};
    }
    each!(
        "LightSaber": pqcrypto_saber::lightsaber,
        "Saber": pqcrypto_saber::saber,
        "FireSaber": pqcrypto_saber::firesaber,
        "NTRU-HPS-2048-509": pqcrypto_ntru::ntruhps2048509
    );
}
