//! Encrypting and decrypting, and each way in which it fails.

use std::io::{self, Read, Write};

use age::armor::{ArmoredWriter, Format};
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemkit::mkem::Setup;
use kemkit_age::{Error, Recipients, identity_string, parse_identity};
use kemkit_age::{parse_recipient, recipient_string};
use kemkit_testing::Stream;

const HYBRID: &str = "mKEM-768-X25519";
const CHUNK: usize = 64 << 10;

fn key(algorithm: &str, owner: &str) -> DecapsulationKey {
    let mut stream = Stream::new(owner);
    DecapsulationKey::generate_with_rng(algorithm.parse().unwrap(), &mut stream.rng()).unwrap()
}

fn recipients(keys: &[DecapsulationKey]) -> Recipients {
    let mut recipients = Recipients::new();
    keys.iter().for_each(|key| recipients.add(&key.encapsulation_key()).unwrap());
    recipients
}

fn encrypt(recipients: &Recipients, plain: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    kemkit_age::encrypt(recipients, plain, &mut file).unwrap();
    file
}

fn decrypt(key: &DecapsulationKey, file: impl Read) -> Result<Vec<u8>, Error> {
    let mut plain = Vec::new();
    kemkit_age::decrypt(std::slice::from_ref(key), file, &mut plain).map(|()| plain)
}

fn header_len(file: &[u8]) -> usize {
    file.windows(5).position(|window| window == b"\n--- ").unwrap() + 49
}

/// Distinct valid keys that are quick to make. Nobody knows their private keys.
fn strangers(model: &DecapsulationKey) -> impl Iterator<Item = EncapsulationKey> {
    let model = model.encapsulation_key();
    (0u32..).map(move |number| {
        let mut bytes = model.as_bytes().to_vec();
        for (coefficients, byte) in bytes.chunks_mut(3).zip(number.to_le_bytes()) {
            coefficients.copy_from_slice(&[byte, 0, 0]);
        }
        EncapsulationKey::from_bytes(model.algorithm(), &bytes).unwrap()
    })
}

macro_rules! assert_fails {
    ($result:expr, $error:pat) => {{
        let result = $result.map(drop);
        assert!(matches!(result, Err($error)), "{result:?}");
    }};
}

fn usable_names() -> impl Iterator<Item = &'static str> {
    Algorithm::all().filter(|a| a.is_multi_recipient()).map(Algorithm::name).chain(["X-Wing"])
}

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
fn lengths_around_a_chunk() {
    let keys = [key(HYBRID, "a")];
    for len in [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK] {
        let plain = Stream::new("plain").bytes(len);
        let file = encrypt(&recipients(&keys), &plain);
        assert_eq!(decrypt(&keys[0], &file[..]).unwrap(), plain);
        assert!(decrypt(&keys[0], &[&file[..], b"x"].concat()[..]).is_err());
        if len > CHUNK {
            let one_chunk = header_len(&file) + 16 + CHUNK + 16;
            assert_fails!(decrypt(&keys[0], &file[..one_chunk]), Error::Truncated);
        }
    }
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
    while recipients.suits_go_age() {
        recipients.add(&more.next().unwrap()).unwrap();
    }
    // The last key adds 171 bytes, and the grease varies by 180.
    let len = header_len(&encrypt(&recipients, b""));
    assert!(len.abs_diff(2 << 20) <= 180, "{len}");

    let mut native = Recipients::new();
    for key in strangers(&key("X-Wing", "a")).take(1024) {
        assert!(native.suits_go_age());
        native.add(&key).unwrap();
    }
    assert!(!native.suits_go_age());
}

#[test]
fn as_many_recipients_as_are_taken_can_open_the_file() {
    let keys = [key("mKEM-1024", "a")];
    let (mut recipients, mut more) = (recipients(&keys), strangers(&keys[0]));
    assert_fails!(more.try_for_each(|key| recipients.add(&key)), Error::TooManyRecipients);
    assert!(recipients.len() > 150_000);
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
    let endless = |start: &str, repeated: &'static [u8]| {
        struct Cycle(std::iter::Cycle<std::slice::Iter<'static, u8>>);
        impl Read for Cycle {
            fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
                out.iter_mut().zip(&mut self.0).for_each(|(out, byte)| *out = *byte);
                Ok(out.len())
            }
        }
        decrypt(&key, start.as_bytes().chain(Cycle(repeated.iter().cycle())))
    };
    let start = "age-encryption.org/v1\n";
    assert_fails!(decrypt(&key, io::empty()), Error::NotAge);
    assert_fails!(endless("", b"\0"), Error::NotAge);
    assert_fails!(endless("", b"\n"), Error::NotAge);
    assert_fails!(endless("age-encryption.org/v2\n", b"x"), Error::UnknownVersion);
    assert_fails!(endless(start, b"x"), Error::HeaderTooLarge);
    assert_fails!(endless(start, b"-> a\n\n"), Error::HeaderTooLarge);
    assert_fails!(endless("-----BEGIN AGE ENCRYPTED FILE-----\n", b"A"), Error::DamagedContents);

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

#[test]
fn armor_reads_as_people_save_it() {
    let keys = [key(HYBRID, "a")];
    let mut writer = ArmoredWriter::wrap_output(Vec::new(), Format::AsciiArmor).unwrap();
    writer.write_all(&encrypt(&recipients(&keys), b"plans")).unwrap();
    let clean = String::from_utf8(writer.finish().unwrap()).unwrap();

    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    let mail = format!("Dear Alice,\n\n  {}\nBob", clean.replace('\n', " \n\n  "));
    for text in
        [clean.as_bytes(), clean.trim().as_bytes(), windows.as_bytes(), &utf16, mail.as_bytes()]
    {
        assert_eq!(decrypt(&keys[0], text).unwrap(), b"plans");
    }
    assert_fails!(decrypt(&keys[0], clean.repeat(2).as_bytes()), Error::SeveralFiles);
    assert_fails!(decrypt(&keys[0], &clean.as_bytes()[..35 + 65 * 9]), Error::Truncated);
}

#[test]
fn strings_round_trip_and_agree_with_ages_own() {
    let custom = Setup::from_matrix_seed(HYBRID.parse().unwrap(), &[1; 32]).unwrap().generate();
    for key in usable_names().map(|name| key(name, "a")).chain([custom.unwrap()]) {
        let public = key.encapsulation_key();
        assert_eq!(parse_recipient(&recipient_string(&public).unwrap()).unwrap(), public);
        let identity = parse_identity(&identity_string(&key).unwrap()).unwrap();
        assert_eq!(identity.encapsulation_key(), public);
    }
    let ours = key("X-Wing", "a");
    let theirs: age::pq::Identity = identity_string(&ours).unwrap().parse().unwrap();
    assert_eq!(
        theirs.to_public().to_string(),
        recipient_string(&ours.encapsulation_key()).unwrap()
    );
}

#[test]
fn bad_strings_get_their_cause() {
    let encode = |prefix, bytes: &[u8]| {
        age_core::primitives::bech32_encode(bech32::Hrp::parse(prefix).unwrap(), bytes)
    };
    let good = recipient_string(&key(HYBRID, "a").encapsulation_key()).unwrap();
    for (text, cause) in [
        (good[..good.len() - 1].to_owned(), "not valid Bech32"),
        (encode("age", &[9; 32]), "classical"),
        (encode("age1yubikey", &[9; 33]), "begin with age1pq1"),
        (encode("age1kemkit", &[2, 0x33]), "unknown version"),
        (encode("age1kemkit", &[1, 0x02]), "unknown algorithm"),
        (encode("age1kemkit", &[1, 0x33, 0]), "expected 1216 bytes, got 1"),
    ] {
        let error = parse_recipient(&text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// The fixtures stand for what users have stored. Add to them, and never change one.
#[test]
fn stored_files_and_strings_still_open() {
    let identities = include_str!("fixtures/v1-identities.txt").lines();
    let recipients = include_str!("fixtures/v1-recipients.txt").lines();
    let opened = identities.zip(recipients).map(|(identity, recipient)| {
        let key = parse_identity(identity).unwrap();
        assert_eq!(parse_recipient(recipient).unwrap(), key.encapsulation_key());
        decrypt(&key, &include_bytes!("fixtures/v1.age")[..]).unwrap()
    });
    assert_eq!(Vec::from_iter(opened), [b"stored\n"; 8]);
}
