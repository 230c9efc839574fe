//! Files that are handed over in pieces, against the same files as streams.

use kemkit::any::DecapsulationKey;
use kemkit_age::internal::{Audience, Decryptor, Encryptor, Failure, Keyring};
use kemkit_testing::heap::frees_a_copy_of;
use kemkit_testing::{Stream, flipped};

use crate::armor::armored;
use crate::payload::{CHUNK, KEYS};
use crate::{decrypt, encrypt, header_len, recipients};

fn decryptor(key: &DecapsulationKey) -> Decryptor {
    let mut keyring = Keyring::default();
    keyring.add_key(key).unwrap();
    Decryptor::new(keyring).unwrap()
}

fn decrypt_in_pieces(key: &DecapsulationKey, file: &[u8], len: usize) -> Result<Vec<u8>, Failure> {
    let (mut decryptor, mut plain) = (decryptor(key), Vec::new());
    for piece in file.chunks(len) {
        plain.extend_from_slice(&decryptor.update(piece)?);
    }
    decryptor.finish().map(|rest| [&plain[..], &rest].concat())
}

/// In pieces of each size, the file must give what it gives as a stream, or fail for the same cause.
pub fn assert_agrees(key: &DecapsulationKey, file: &[u8], lens: &[usize]) {
    let shown = |failure: Failure| format!("{failure:?}");
    let streamed = decrypt(key, file).map_err(|error| shown(error.into()));
    for &len in lens {
        let pieced = decrypt_in_pieces(key, file, len).map_err(shown);
        assert_eq!(pieced.as_ref().err(), streamed.as_ref().err(), "{len}");
        assert!(pieced == streamed, "{len}");
    }
}

#[test]
fn the_age_crate_opens_what_is_encrypted_in_pieces() {
    let identity: age::pq::Identity =
        kemkit_age::encode_identity(&KEYS[0]).unwrap().parse().unwrap();
    let (mut audience, plain) = (Audience::default(), Stream::new("pieces").bytes(2 * CHUNK + 1));
    audience.add_key(&KEYS[0].encapsulation_key()).unwrap();
    for len in [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK, 2 * CHUNK + 1] {
        for (piece_len, is_armored) in [(7, false), (CHUNK, false), (1000, true), (3 * CHUNK, true)]
        {
            let (mut encryptor, mut file) =
                (Encryptor::new(&audience, is_armored).unwrap(), Vec::new());
            for piece in plain[..len].chunks(piece_len).chain([&[][..]]) {
                file.extend(encryptor.update(piece).unwrap());
            }
            file.extend(encryptor.finish().unwrap());
            assert_eq!(file.starts_with(b"-----BEGIN"), is_armored);
            assert!(age::decrypt(&identity, &file).unwrap() == plain[..len], "{len}");
            assert!(
                decrypt_in_pieces(&KEYS[0], &file, piece_len).unwrap() == plain[..len],
                "{len}"
            );
        }
    }
}

#[test]
fn every_encoding_and_every_fault_is_read_as_in_a_stream() {
    let file = encrypt(&recipients(&*KEYS), &[7; 100]);
    let (text, lossy) = (armored(&file), String::from_utf8_lossy(&file));
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let mail = format!("\u{feff}Chère Alice,\r\n  {}Bob", text.replace('\n', "\r\n  "));
    let good = [file.clone(), ["\u{feff}".as_bytes(), &file].concat(), utf16(&mail), mail.into()];
    for file in &good {
        assert_eq!(decrypt_in_pieces(&KEYS[0], file, 1).unwrap(), [7; 100]);
    }
    let bad = [
        lossy.as_bytes().into(),
        lossy.replace('\n', "\r\n").into(),
        lossy.replace("/v1", "/v2").into(),
        utf16(&lossy),
        utf16(&text),
        text.repeat(2).into(),
        [&file[..], b"\0"].concat(),
        vec![b'a'; 100_000],
    ];
    for file in &bad {
        assert!(decrypt(&KEYS[0], &file[..]).is_err());
    }
    for file in good.iter().chain(&bad) {
        assert_agrees(&KEYS[0], file, &[1, 47, 1 << 20]);
    }
    for file in [&file[..], text.as_bytes()] {
        for at in (0..70).chain(file.len() - 250..file.len()) {
            assert_agrees(&KEYS[0], &file[..at], &[13]);
            assert_agrees(&KEYS[0], &flipped(file, at), &[13]);
        }
    }
}

#[test]
fn a_mac_without_its_newline_is_damage_and_not_truncation() {
    let mut file = encrypt(&recipients(&*KEYS), &[7; 100]);
    let newline = header_len(&file) - 1;
    file[newline..].fill(b'a');
    assert!(matches!(decrypt(&KEYS[0], &file[..]), Err(kemkit_age::Error::DamagedHeader)));
    assert_agrees(&KEYS[0], &file, &[13]);
}

#[test]
fn a_fault_is_reported_as_soon_as_it_comes_and_ever_after() {
    let file = encrypt(&recipients(&*KEYS), &[7; 100]);
    let (start, mut stranger) =
        (&file[..header_len(&file) + 16], decryptor(&crate::key("X-Wing", "b")));
    assert!(stranger.update(&start[..start.len() - 1]).unwrap().is_empty());
    assert!(matches!(stranger.update(&start[start.len() - 1..]), Err(Failure::Rejected(_))));
    assert!(stranger.update(b"").is_err() && stranger.finish().is_err());

    let mut decryptor = decryptor(&KEYS[0]);
    decryptor.update(b"age-encryption.org/v1\n-> a ").unwrap();
    let piece = vec![b'a'; 1 << 20];
    let taken = (0..40).take_while(|_| decryptor.update(&piece).is_ok()).count();
    assert_eq!(taken, 31);
    assert!(matches!(decryptor.finish(), Err(Failure::Input(cause)) if cause.contains("32 MiB")));
}

#[test]
fn no_plaintext_is_freed_unwiped() {
    let plain = Stream::new("in pieces").bytes(64).repeat(3 * CHUNK / 64 + 2);
    let file = encrypt(&recipients(&*KEYS), &plain);
    assert!(frees_a_copy_of(&plain, || drop(decrypt_in_pieces(&KEYS[0], &file, 150_000))));
    assert!(!frees_a_copy_of(&plain, || {
        let mut decryptor = decryptor(&KEYS[0]);
        file.chunks(150_000).for_each(|piece| drop(decryptor.update(piece).unwrap()));
        decryptor.finish().unwrap();
    }));
}
