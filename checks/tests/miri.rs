//! One pass through each family, short enough for Miri.

use kemkit::any::{DecapsulationKey, EphemeralKey};
use kemkit::mkem::Setup;
use kemkit::mlkem::{self, MlKem512};
use kemkit_kernels::Backend;
use kemkit_kernels::goppa::{Check, Code};
use kemkit_testing::Stream;

fn exchange(name: &str) {
    let key = EphemeralKey::generate(name.parse().unwrap()).unwrap();
    let (ciphertext, sent) = key.encapsulation_key().encapsulate().unwrap();
    assert_eq!(key.decapsulate_implicit(&ciphertext), Ok(sent), "{name}");
}

#[test]
fn ml_kem() {
    exchange("ML-KEM-1024");
    let mut keys = [None, None];
    mlkem::DecapsulationKey::<MlKem512>::generate_batch(&mut keys).unwrap();
    let expanded = keys[1].as_ref().unwrap().to_expanded();
    let key = DecapsulationKey::from_expanded("ML-KEM-512".parse().unwrap(), &*expanded).unwrap();
    let (ciphertext, sent) = key.encapsulation_key().prepare().encapsulate().unwrap();
    assert_eq!(key.decapsulate(&ciphertext), Ok(sent));
}

#[test]
fn encrypt_then_mac() {
    for mac in ["Poly1305", "GMAC", "CMAC", "KMAC256"] {
        exchange(&format!("ML-KEM-EtM-512-{mac}"));
    }
}

#[test]
fn x_wing() {
    exchange("X-Wing");
}

#[test]
fn multi_recipient() {
    let setup = Setup::new("mKEM-512".parse().unwrap()).unwrap();
    let key = setup.generate().unwrap();
    // Enough keys for some to be prefetched.
    let (ciphertext, sent) =
        setup.encapsulate(&vec![key.encapsulation_key().prepare(); 9]).unwrap();
    assert_eq!(ciphertext.decapsulate(&key), Ok(sent));
}

/// An exchange is too long for Miri, so this has the kernels work on the start of A.
#[test]
fn frodo() {
    use kemkit_kernels::ct::Zeroed;
    use kemkit_kernels::frodo::{Generator, PublicMatrix, Tile};
    for generator in [Generator::Aes128, Generator::Shake128] {
        let mut identity = [Tile::ZERO];
        (0..8).for_each(|i| identity[0].0[i][i] = 1);
        let matrix = || PublicMatrix::new(Backend::current(), generator, &[7; 16]);
        let (mut left, mut right) = ([Tile::ZERO], Vec::new());
        matrix().add_left_product(&identity, &mut left);
        matrix().times(&identity, |square| right.push(*square));
        assert_eq!(left[0].0.map(|row| row[..8].to_vec()), right[0].map(Vec::from));
    }
}

/// Key generation is too long for Miri, so this has the decoder work with a key made of coins.
#[test]
fn classic_mceliece() {
    let (backend, code, mut stream) = (Backend::current(), Code::N3488_T64, Stream::new("Goppa"));
    let (mut e, mut decoded) = ([0; 1024], [0; 1024]);
    // With all errors among the first positions, they are their own syndrome under any key.
    let coins = Vec::from_iter((0..128u16).flat_map(|i| (5 * i).to_le_bytes()));
    assert!(backend.fixed_weight(&code, &coins, &mut e));
    let mut syndrome = vec![0; code.syndrome_len()];
    backend.goppa_encode(&code, &vec![1; code.public_len()], &e, &mut syndrome);

    // g = x^64 + x^3 + x + z defines the extension field, so it is irreducible.
    let mut trapdoor = stream.bytes(code.trapdoor_len());
    trapdoor[8..136].fill(0);
    (trapdoor[8], trapdoor[10], trapdoor[14]) = (2, 1, 1);
    let (decoder, is_sound) = backend.goppa_decoder(&code, &trapdoor);
    let is_decoded = backend.goppa_decode(&decoder, &syndrome, Check::Length, &mut decoded);
    assert!((is_sound & is_decoded).declassify() && decoded == e);
}
