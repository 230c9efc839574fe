//! What encrypting and decrypting leave on the heap and on the stack.

use std::hint::black_box;
use std::io;

use age_core::secrecy::ExposeSecret;
use kemkit_testing::heap::{Watched, frees_a_copy_of};
use kemkit_testing::stack::Residue;
use kemkit_testing::{Stream, flipped};

use crate::payload::{CHUNK, KEYS, keys_of};
use crate::{encrypt, recipients};

#[global_allocator]
static HEAP: Watched = Watched;

#[test]
fn no_plaintext_or_key_is_freed_unwiped() {
    let plain = Stream::new("a secret").bytes(64).repeat(20 * CHUNK / 64);
    assert!(frees_a_copy_of(&plain, || drop(black_box(plain.clone()))));

    let recipients = recipients(&*KEYS);
    let file = encrypt(&recipients, &plain);
    let (file_key, payload_key) = keys_of(&file);
    let (damaged, mut room) = (flipped(&file, 18 * CHUNK), vec![0; 18 * CHUNK]);
    assert!(!frees_a_copy_of(&plain, || {
        kemkit_age::encrypt(&recipients, &plain[..], io::sink()).unwrap();
        kemkit_age::encrypt(&recipients, &plain[..], &mut room[..]).unwrap_err();
        kemkit_age::decrypt(&*KEYS, &file[..], &mut room[..]).unwrap_err();
        kemkit_age::decrypt(&*KEYS, &damaged[..], io::sink()).unwrap_err();
    }));
    for secret in [&plain[..], file_key.expose_secret(), &payload_key] {
        let decrypt = || kemkit_age::decrypt(&*KEYS, &file[..], io::sink()).unwrap();
        assert!(!frees_a_copy_of(secret, decrypt));
    }
}

#[test]
fn no_plaintext_or_key_is_left_on_the_stack() {
    let (plain, recipients) = (Stream::new("on the stack").bytes(300), recipients(&*KEYS));
    let ((), control) = Residue::of(|| {
        black_box(&<[u8; 300]>::try_from(&plain[..]).unwrap());
    });
    assert!(control.has(&plain));

    let (file, sealing) = Residue::of(|| encrypt(&recipients, &plain));
    let (result, opening) = Residue::of(|| kemkit_age::decrypt(&*KEYS, &file[..], io::sink()));
    result.unwrap();
    let (file_key, payload_key) = keys_of(&file);
    for secret in [&plain[..], file_key.expose_secret(), &payload_key] {
        assert!(!sealing.has(secret) && !opening.has(secret), "{} bytes", secret.len());
    }
}
