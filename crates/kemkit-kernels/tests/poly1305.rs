//! Poly1305 on every back end against the `poly1305` crate.

use kemkit_kernels::Backend;
use kemkit_testing::Stream;
use poly1305::Poly1305;
use poly1305::universal_hash::KeyInit;

fn check(key: &[u8; 32], message: &[u8]) {
    let expected = Poly1305::new(key.into()).compute_unpadded(message);
    for backend in Backend::supported() {
        assert_eq!(
            backend.poly1305(key, message),
            expected[..],
            "{backend:?}, {} bytes",
            message.len()
        );
    }
}

#[test]
fn random_and_extreme_inputs_of_every_length() {
    let mut stream = Stream::new("poly1305");
    for len in (0..700).chain([768, 1088, 1568, 5000, 65_552]) {
        for key in [stream.array(), [0xff; 32], [0; 32]] {
            for message in [stream.bytes(len), vec![0xff; len], vec![0; len]] {
                check(&key, &message);
            }
        }
    }
}

/// With r = 1 the accumulator is the sum of the blocks, so it can be steered around 2¹³⁰ − 5.
#[test]
fn the_final_reduction_on_both_sides_of_the_prime() {
    let mut key = [0; 32];
    key[0] = 1;
    for blocks in [3, 7, 11, 35] {
        for short in 1..64 {
            let mut message = vec![0; 16 * blocks];
            message[..16].copy_from_slice(&0u128.wrapping_sub(short).to_le_bytes());
            check(&key, &message);
            message.extend([0; 16]);
            check(&key, &message);
        }
    }
}
