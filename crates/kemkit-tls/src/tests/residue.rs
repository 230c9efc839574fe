//! An authority leaves no copy of its key on the stack.

use kemkit_testing::stack::Residue;

use super::*;

fn leaves_nothing<T>(seed: &[u8], call: impl FnOnce() -> T) -> T {
    let (result, residue) = Residue::within::<{ 512 << 10 }, _>(call);
    // P-256's scalars are read big-endian, and held little-endian.
    assert!(!residue.has(seed) && !residue.has(&Vec::from_iter(seed.iter().rev().copied())));
    result
}

#[test]
fn an_authority_wipes_its_key_from_the_stack() {
    let (seed, leaf) = (Stream::new("authority").bytes(32), key(KEM, "server").encapsulation_key());
    for algorithm in [SignatureAlgorithm::MlDsa65, SignatureAlgorithm::EcdsaP256] {
        let coins = [&seed[..], &[1; 16]].concat();
        let authority = leaves_nothing(&seed, || {
            let rng = &mut kemkit_testing::replay(&coins);
            Authority::generate_with_rng(algorithm, "CA", days(0..9), rng).unwrap()
        });
        let (file, root) =
            (leaves_nothing(&seed, || authority.key_pem().unwrap()), authority.certificate());
        leaves_nothing(&seed, || Authority::read(file.as_bytes(), root.clone()).unwrap());
        leaves_nothing(&seed, || authority.issue(&leaf, &[NAME], BOTH, days(0..9)).unwrap());
    }
    // The control: the same search finds what the bare crate leaves.
    let (_, residue) = Residue::of(|| p256::ecdsa::SigningKey::from_slice(&seed).map(Box::new));
    assert!(residue.has(&Vec::from_iter(seed.iter().rev().copied())));
}
