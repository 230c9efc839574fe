//! Encrypting and decrypting, and each way in which it fails.

use std::io::{self, ErrorKind, Read, Write};

use kemkit::any::EncapsulationKey;
use kemkit::mkem::Setup;
use kemkit_age::internal::suits_go_age;
use kemkit_age::{Error, Recipients};

use crate::{HYBRID, assert_fails, decrypt, encrypt, endless, header_len, key, recipients};
use crate::{strangers, usable_names};

#[test]
fn one_file_opens_for_every_kind_of_key() {
    let keys = Vec::from_iter(usable_names().flat_map(|name| [key(name, "a"), key(name, "b")]));
    let file = encrypt(&recipients(&keys), b"plans");
    for (key, name) in keys.iter().zip(usable_names().flat_map(|name| [name; 2])) {
        assert_eq!(decrypt(key, &file[..]).unwrap(), b"plans");
        assert_fails!(decrypt(&self::key(name, "c"), &file[..]), Error::NotAddressed);
    }
    let header = std::str::from_utf8(&file[..header_len(&file)]).unwrap();
    assert_eq!(header.matches("\n-> kemkit-mkem-v1 ").count(), usable_names().count() - 1);
    assert_eq!(header.matches("\n-> mlkem768x25519 ").count(), 2);
}

#[test]
fn a_thousand_hybrid_recipients_take_under_180_kb_and_count_once() {
    let keys = [key(HYBRID, "a")];
    let mut recipients = recipients(&keys);
    for _ in 0..2 {
        strangers(&keys[0]).take(999).for_each(|key| recipients.add(&key).unwrap());
    }
    assert_eq!(recipients.len(), 1000);
    let file = encrypt(&recipients, b"plans");
    assert!((172_000..173_000).contains(&header_len(&file)));
    assert_eq!(decrypt(&keys[0], &file[..]).unwrap(), b"plans");
}

#[test]
fn the_limit_of_gos_age_is_foreseen() {
    let keys = [key("mKEM-512", "a")];
    let (mut recipients, mut more) = (recipients(&keys), strangers(&keys[0]));
    while suits_go_age(&recipients) {
        recipients.add(&more.next().unwrap()).unwrap();
    }
    // The last key went past the limit, with its 171 bytes.
    let len = header_len(&encrypt(&recipients, b""));
    assert!(len > 2 << 20 && len - 171 <= 2 << 20, "{len}");

    let mut native = Recipients::new();
    for key in strangers(&key("X-Wing", "a")).take(1025) {
        assert!(suits_go_age(&native));
        native.add(&key).unwrap();
    }
    assert!(!suits_go_age(&native));
}

#[test]
fn as_many_recipients_as_are_taken_can_open_the_file() {
    let keys = [key("mKEM-1024", "a")];
    let (mut recipients, more) = (recipients(&keys), strangers(&keys[0]));
    assert_fails!(
        more.take(200_000).try_for_each(|key| recipients.add(&key)),
        Error::TooManyRecipients
    );
    assert!(recipients.len() > 150_000);
    for name in [HYBRID, "X-Wing"] {
        assert_fails!(
            recipients.add(&key(name, "a").encapsulation_key()),
            Error::TooManyRecipients
        );
    }
    assert_eq!(decrypt(&keys[0], &encrypt(&recipients, b"plans")[..]).unwrap(), b"plans");
}

#[test]
fn unusable_recipients_are_refused() {
    let mut recipients = recipients(&[key(HYBRID, "a")]);
    let other = Setup::from_matrix_seed(HYBRID.parse().unwrap(), &[1; 32]).unwrap();
    let other = other.generate().unwrap().encapsulation_key();
    assert_fails!(recipients.add(&other), Error::OtherMatrix { .. });
    let ml_kem = key("ML-KEM-768", "a");
    assert_fails!(recipients.add(&ml_kem.encapsulation_key()), Error::Unusable { .. });
    assert_fails!(decrypt(&ml_kem, io::empty()), Error::Unusable { .. });

    let mut bytes = key("X-Wing", "a").encapsulation_key().as_bytes().to_vec();
    bytes[1184..].fill(0);
    let weak = EncapsulationKey::from_bytes("X-Wing".parse().unwrap(), &bytes).unwrap();
    assert_fails!(recipients.add(&weak), Error::Kem(kemkit::Error::SmallOrderPoint));
    assert_eq!(recipients.len(), 1);
    assert_fails!(
        kemkit_age::encrypt(&Recipients::new(), io::empty(), io::sink()),
        Error::NoRecipient
    );
}

#[test]
fn every_cut_and_every_flipped_byte_is_noticed() {
    let keys = [key("mKEM-512", "a"), key("mKEM-512", "b")];
    let file = encrypt(&recipients(&keys), b"plans");
    for position in 1..file.len() {
        let cut = decrypt(&keys[0], &file[..position]);
        assert_fails!(cut, Error::Truncated | Error::DamagedContents);
        let mut altered = file.clone();
        altered[position] ^= 1 << (position % 8);
        let result = decrypt(&keys[0], &altered[..]);
        match position {
            0..19 => assert_fails!(result, Error::NotAge),
            19..22 => assert_fails!(result, Error::UnknownVersion),
            _ if position >= header_len(&file) => assert_fails!(result, Error::DamagedContents),
            _ => {
                assert_fails!(result, Error::DamagedHeader | Error::NotAddressed | Error::Truncated)
            }
        }
    }
}

#[test]
fn other_inputs_get_their_cause_without_being_read_to_their_end() {
    let key = key(HYBRID, "a");
    let endless = |start: &str, repeated: &[u8]| decrypt(&key, endless(start, repeated));
    let start = "age-encryption.org/v1\n";
    assert_fails!(decrypt(&key, io::empty()), Error::NotAge);
    assert_fails!(endless("", b"\0"), Error::NotAge);
    assert_fails!(endless("", b"\n"), Error::NotAge);
    assert_fails!(endless("age-encryption.org/v2\n", b"x"), Error::UnknownVersion);
    assert_fails!(endless(start, b"-> a\n\n"), Error::HeaderTooLarge);
    assert_fails!(endless(start, b"\n"), Error::DamagedHeader);
    assert_fails!(endless("age-encryption.org/v1\r\n", b"x"), Error::ChangedLineEnds);
    assert_fails!(endless(&format!("{start}->"), b" a"), Error::HeaderTooLarge);
    assert_fails!(endless(&format!("{start}-> a\n\n--- AAAA\n"), b"x"), Error::DamagedHeader);
    let one_byte_over = format!("{start}{}\n", "x".repeat((32 << 20) - start.len()));
    assert_fails!(decrypt(&key, one_byte_over.as_bytes()), Error::HeaderTooLarge);
    let stanzas = |count: usize| {
        format!("{start}{}--- {}\n{:16}", "-> a\n\n".repeat(count), "A".repeat(43), "")
    };
    assert_fails!(decrypt(&key, stanzas(131_071).as_bytes()), Error::NotAddressed);
    assert_fails!(decrypt(&key, stanzas(131_072).as_bytes()), Error::HeaderTooLarge);

    let passphrase = format!("{start}-> scrypt AAAA 18\nAAAA\n--- {}\n{:16}", "A".repeat(43), "");
    assert_fails!(decrypt(&key, passphrase.as_bytes()), Error::Passphrase);
}

#[test]
fn the_callers_own_failures_are_told_from_damage() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::UnexpectedEof.into())
        }
    }
    let keys = [key(HYBRID, "a")];
    let (recipients, mut full) = (recipients(&keys), [0; 2]);
    let file = encrypt(&recipients, b"plans");
    for len in [0, 100, file.len() - 1] {
        assert_fails!(decrypt(&keys[0], file[..len].chain(Broken)), Error::Read(_));
    }
    assert_fails!(kemkit_age::encrypt(&recipients, Broken, io::sink()), Error::Read(_));
    assert_fails!(kemkit_age::encrypt(&recipients, io::empty(), &mut full[..]), Error::Write(_));
    assert_fails!(kemkit_age::decrypt(&keys, &file[..], &mut full[..]), Error::Write(_));
}

/// Like a socket, it moves a few bytes at a time and is interrupted.
struct Halting<T>(T, bool);

impl<T> Halting<T> {
    fn allow(&mut self, len: usize) -> io::Result<usize> {
        self.1 = !self.1;
        if self.1 { Err(ErrorKind::Interrupted.into()) } else { Ok(len.min(7)) }
    }
}

impl<R: Read> Read for Halting<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.allow(out.len()).and_then(|len| self.0.read(&mut out[..len]))
    }
}

impl<W: Write> Write for Halting<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.allow(bytes.len()).and_then(|len| self.0.write(&bytes[..len]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[test]
fn a_long_header_survives_short_writes_and_keeps_the_kind_of_an_error() {
    let keys = [key("mKEM-Frodo-640", "a")];
    let (recipients, mut file) = (recipients(&keys), Vec::new());
    kemkit_age::encrypt(&recipients, Halting(&b"plans"[..], false), Halting(&mut file, false))
        .unwrap();
    assert_eq!(decrypt(&keys[0], Halting(&file[..], false)).unwrap(), b"plans");

    let result = kemkit_age::encrypt(&recipients, io::empty(), &mut [0; 100][..]);
    assert!(matches!(result, Err(Error::Write(error)) if error.kind() == ErrorKind::WriteZero));
    let mut full = [0; 2];
    let buffered = io::BufWriter::new(&mut full[..]);
    assert_fails!(kemkit_age::decrypt(&keys, &file[..], buffered), Error::Write(_));
}
