//! ChaCha20 on every back end against the `chacha20` crate.

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};
use kemkit_kernels::Backend;
use kemkit_testing::Stream;

#[test]
fn every_tail_and_each_carry_in_the_counter() {
    let mut stream = Stream::new("chacha20");
    let tails = (0..1100).chain([65_535, 65_536]).map(|len| (1, len));
    let carries = [0, 250, 65_530, (1 << 24) - 3, (1 << 31) - 3, u32::MAX - 24];
    for (counter, len) in tails.chain(carries.map(|counter| (counter, 24 * 64))) {
        let (key, nonce, message) = (stream.array(), stream.array(), stream.bytes(len));
        let (mut cipher, mut expected) =
            (ChaCha20::new(&key.into(), &nonce.into()), message.clone());
        cipher.seek(64 * u64::from(counter));
        cipher.apply_keystream(&mut expected);
        for backend in Backend::supported() {
            let mut ours = message.clone();
            backend.chacha20(&key, &nonce, counter, &mut ours);
            assert!(ours == expected, "{backend:?}, {len} bytes from block {counter}");
        }
    }
}

#[test]
#[should_panic]
fn the_counter_never_wraps() {
    Backend::current().chacha20(&[0; 32], &[0; 12], u32::MAX - 7, &mut [0; 512]);
}
