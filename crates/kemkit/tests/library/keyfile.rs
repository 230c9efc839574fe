//! Key files: ours, OpenSSL's and the IETF's, clean and as people save them.

use std::fs;
use std::path::Path;

use base64ct::{Base64, Encoding};
use kemkit::any::{DecapsulationKey, EphemeralKey};
use kemkit::keyfile::{self, Error, Form, Format, KeyFile, ReadOptions};
use kemkit_testing::{Stream, cases, flipped, vector_path};

use crate::{algorithm, tlv};

const PASSWORD: &[u8] = b"correct horse";

fn read_with(bytes: &[u8], name: Option<&str>, password: Option<&[u8]>) -> Result<KeyFile, Error> {
    let mut options = ReadOptions::default();
    (options.algorithm, options.password) = (name.map(algorithm), password);
    keyfile::read(bytes, &options)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<KeyFile, Error> {
    read_with(bytes.as_ref(), None, Some(PASSWORD))
}

/// The key of the seed 00 01 02 …, which the fixtures and the conformance files share.
fn counting_key(name: &str) -> DecapsulationKey {
    DecapsulationKey::generate_with_rng(algorithm(name), &mut |seed: &mut [u8]| {
        seed.iter_mut().zip(0..).for_each(|(byte, i)| *byte = i);
    })
    .unwrap()
}

fn der_of(pem: &str) -> Vec<u8> {
    Base64::decode_vec(&pem.lines().filter(|line| !line.starts_with('-')).collect::<String>())
        .unwrap()
}

fn fixture(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name))
        .unwrap()
}

/// The file itself and, if it is text, the ways in which people save it.
fn variants(bytes: &[u8]) -> Vec<Vec<u8>> {
    let Ok(text) = str::from_utf8(bytes) else { return vec![bytes.to_vec()] };
    let utf16 = |bytes_of: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes_of).collect()
    };
    let rewrap = |line: &str| match line.split_at_checked(13) {
        Some((head, tail)) if !line.contains(['-', ' ', ':']) => format!("{head}\n{tail}"),
        _ => format!("{line}\n"),
    };
    let texts = [
        text.to_owned(),
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.replace('\n', "\n\t  "),
        text.replace('\n', "  \n"),
        text.replace('\n', " "),
        text.lines().map(rewrap).collect(),
        text.trim_end().to_owned(),
    ];
    texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
        .collect()
}

#[test]
fn every_openssl_file_reads_however_it_was_saved() {
    for name in ["ml-kem-512", "ml-kem-768", "ml-kem-1024"] {
        let Some(folder) = vector_path(&format!("openssl/{name}")) else { continue };
        let (file, mut keys) = (|name: &str| fs::read(folder.join(name)).unwrap(), 0);
        for entry in fs::read_dir(&folder).unwrap() {
            let file_name = entry.unwrap().file_name().into_string().unwrap();
            if file_name.ends_with(".bin") {
                continue;
            }
            keys += 1;
            for bytes in variants(&file(&file_name)) {
                let read = read(bytes).unwrap_or_else(|error| panic!("{file_name}: {error}"));
                assert_eq!(
                    read.encapsulation_key(),
                    counting_key(name).encapsulation_key(),
                    "{file_name}"
                );
                assert_eq!(read.is_encrypted(), file_name.starts_with("enc"));
                if file_name.starts_with("pub") || file_name.starts_with("cert") {
                    assert_eq!(read.decapsulation_key().err(), Some(Error::NotPrivate));
                    continue;
                }
                for (ciphertext, secret) in [("ct.bin", "ss.bin"), ("ct-zero.bin", "ss-zero.bin")] {
                    assert_eq!(
                        read.decapsulation_key()
                            .unwrap()
                            .decapsulate(&file(ciphertext))
                            .unwrap()
                            .as_bytes(),
                        file(secret)
                    );
                }
            }
        }
        assert_eq!(keys, 25);
    }
}

#[test]
fn we_read_and_write_the_ietf_examples_exactly() {
    for case in cases("lamps/keys.json") {
        let name = case.text("parameterSet");
        let file = |suffix: &str| {
            fs::read_to_string(vector_path(&format!("lamps/{name}{suffix}")).unwrap()).unwrap()
        };
        let key = DecapsulationKey::from_seed(algorithm(name), &case.bytes("seed")).unwrap();
        for form in [Form::Seed, Form::Expanded, Form::Both] {
            let pem = file(&format!("-{form}.priv"));
            assert_eq!(*keyfile::write_private(&key, form).unwrap(), pem);
            for read in variants(pem.as_bytes()).iter().map(|bytes| read(bytes).unwrap()) {
                assert_eq!(
                    (read.form(), &*read.decapsulation_key().unwrap().to_expanded().unwrap()),
                    (Some(form), &case.bytes("dk"))
                );
            }
        }
        assert_eq!(keyfile::write_public(&key.encapsulation_key()).unwrap(), file(".pub"));
        assert_eq!(read(file(".crt")).unwrap().encapsulation_key().as_bytes(), case.bytes("ek"));
    }
}

#[test]
fn the_ietf_bad_keys_are_refused_with_their_causes() {
    use kemkit::Error::{HashCheck, PairwiseCheck};
    for (n, cause) in (1..).zip([
        Error::SeedMismatch,
        Error::Key(PairwiseCheck),
        Error::Key(HashCheck),
        Error::SeedMismatch,
    ]) {
        let Some(path) = vector_path(&format!("lamps/bad-ML-KEM-512-{n}.priv")) else { continue };
        for bytes in variants(&fs::read(path).unwrap()) {
            assert_eq!(read(bytes).unwrap_err(), cause, "key {n}");
        }
    }
}

/// These files stand for what users have stored. They never change.
#[test]
fn stored_files_keep_opening() {
    for (file, name, format, form) in [
        ("ml-kem-512-seed.pem", "ML-KEM-512", Format::Pkcs8, Some(Form::Seed)),
        ("ml-kem-512-expanded.pem", "ML-KEM-512", Format::Pkcs8, Some(Form::Expanded)),
        ("ml-kem-512-both.pem", "ML-KEM-512", Format::Pkcs8, Some(Form::Both)),
        ("ml-kem-512-encrypted.pem", "ML-KEM-512", Format::Pkcs8, Some(Form::Seed)),
        ("ml-kem-512.pub", "ML-KEM-512", Format::Spki, None),
        ("x-wing-seed.pem", "X-Wing", Format::Pkcs8, Some(Form::Seed)),
        ("x-wing.pub", "X-Wing", Format::Spki, None),
        ("mlkem768-p256-seed.pem", "MLKEM768-P256", Format::Container, Some(Form::Seed)),
        ("mlkem768-p256.pub", "MLKEM768-P256", Format::Container, None),
        ("mlkem1024-p384-seed.pem", "MLKEM1024-P384", Format::Container, Some(Form::Seed)),
        ("mlkem1024-p384.pub", "MLKEM1024-P384", Format::Container, None),
        ("frodokem-640-aes-seed.pem", "FrodoKEM-640-AES", Format::Container, Some(Form::Seed)),
        ("frodokem-640-aes-both.pem", "FrodoKEM-640-AES", Format::Container, Some(Form::Both)),
        ("frodokem-640-aes.pub", "FrodoKEM-640-AES", Format::Container, None),
        ("mkem-768-x25519-seed.pem", "mKEM-768-X25519", Format::Container, Some(Form::Seed)),
        ("mkem-768-x25519.pub", "mKEM-768-X25519", Format::Container, None),
        ("mkem-768-x25519-encrypted.pem", "mKEM-768-X25519", Format::Container, Some(Form::Seed)),
        ("mceliece348864f-seed.pem", "mceliece348864f", Format::Container, Some(Form::Seed)),
        (
            "mceliece348864f-expanded.pem",
            "mceliece348864f",
            Format::Container,
            Some(Form::Expanded),
        ),
        ("mceliece348864f-both.pem", "mceliece348864f", Format::Container, Some(Form::Both)),
    ] {
        let read = read(fixture(file)).unwrap();
        assert_eq!(
            (read.encapsulation_key(), read.format(), read.form()),
            (counting_key(name).encapsulation_key(), format, form)
        );
    }
    let own_matrix = read(fixture("mkem-768-own-matrix.pem")).unwrap().encapsulation_key();
    let bytes = Vec::from_iter(0..64);
    let setup = kemkit::mkem::Setup::from_matrix_seed(algorithm("mKEM-768"), &bytes[32..]).unwrap();
    assert_eq!(own_matrix, setup.key_from_seed(&bytes[..32]).unwrap().encapsulation_key());
}

#[test]
fn an_algorithm_without_an_oid_goes_in_a_versioned_container() {
    let key = EphemeralKey::generate(algorithm("ML-KEM-EtM-512-GMAC")).unwrap().encapsulation_key();
    let pem = keyfile::write_public(&key).unwrap();
    assert!(pem.starts_with("-----BEGIN KEMKIT PUBLIC KEY-----\n"));
    assert_eq!(
        read(&pem).map(|file| (file.encapsulation_key(), file.format())),
        Ok((key, Format::Container))
    );

    let der = der_of(&pem);
    assert_eq!(der[4..12], *b"\x02\x01\x01\x0c\x13ML-");
    let with = |at: usize, byte: u8| {
        read([&der[..at], &[byte], &der[at + 1..]].concat()).unwrap_err().to_string()
    };
    assert!(with(6, 2).contains("container of version 2"));
    assert!(with(9, 0x1b).contains(r#"algorithm "\u{1b}L-KEM"#));
}

#[test]
fn raw_and_hex_keys_need_their_algorithm() {
    let key = counting_key("ML-KEM-768");
    let (public, expanded) = (key.encapsulation_key(), key.to_expanded().unwrap());
    for (raw, form) in [
        (public.as_bytes(), None),
        (key.seed().unwrap(), Some(Form::Seed)),
        (&expanded, Some(Form::Expanded)),
    ] {
        let with_colons = Vec::from_iter(raw.iter().map(|byte| format!("{byte:02X}"))).join(":");
        let spelled = [hex::encode(raw) + "\n", format!("0x{}", hex::encode(raw)), with_colons];
        for bytes in spelled.iter().flat_map(|text| variants(text.as_bytes())).chain([raw.to_vec()])
        {
            let file = read_with(&bytes, Some("ML-KEM-768"), None).unwrap();
            assert_eq!(
                (file.encapsulation_key(), file.form(), file.format()),
                (public.clone(), form, Format::Raw)
            );
            assert_eq!(read(&bytes).unwrap_err(), Error::Unrecognized);
        }
    }
    // The hex of 32 bytes is 64 bytes long, and must not pass for a raw seed.
    let error = read_with(hex::encode([1; 32]).as_bytes(), Some("ML-KEM-768"), None).unwrap_err();
    assert!(
        error
            .to_string()
            .ends_with("expected 1184 bytes (public) or 64 (seed) or 2400 (expanded), got 32")
    );
    let mistyped = read_with(format!("O{}", "0".repeat(63)).as_bytes(), Some("ML-KEM-768"), None);
    assert_eq!(mistyped.unwrap_err(), Error::NotHexOrBase64);
    let other = read_with(fixture("ml-kem-512.pub").as_bytes(), Some("ML-KEM-768"), None);
    assert!(matches!(other, Err(Error::OtherAlgorithm { .. })));
}

#[test]
fn the_fields_around_a_key_are_checked() {
    let key = counting_key("ML-KEM-512");
    let (own, other) = (key.encapsulation_key().as_bytes().to_vec(), vec![0; 800]);
    let identifier = |parameters: &[u8]| {
        tlv(0x30, &[&hex::decode("0609608648016503040401").unwrap(), parameters].concat())
    };
    let bits = |tag, unused: u8, bytes: &[u8]| tlv(tag, &[&[unused], bytes].concat());
    let spki = |parameters, unused| {
        read(tlv(0x30, &[identifier(parameters), bits(0x03, unused, &other)].concat())).err()
    };
    assert_eq!(spki(&[], 0), None);
    assert!(spki(&[0x05, 0], 0).unwrap().to_string().contains("takes no parameters"));
    assert!(spki(&[], 1).unwrap().to_string().contains("not whole bytes"));

    let pkcs8 = |version: u8, private: Vec<u8>, public: Vec<u8>| {
        let fields = [tlv(0x02, &[version]), identifier(&[]), tlv(0x04, &private), public];
        read(tlv(0x30, &fields.concat())).err()
    };
    let (seed, expanded) = (tlv(0x80, key.seed().unwrap()), key.to_expanded().unwrap());
    for (public, error) in [(&own, None), (&other, Some(Error::PublicKeyMismatch))] {
        // RFC 5958's field, and the OQS provider's layout.
        assert_eq!(pkcs8(1, seed.clone(), bits(0x81, 0, public)), error);
        assert_eq!(pkcs8(0, tlv(0x04, &[&expanded[..], public].concat()), Vec::new()), error);
    }
}

#[test]
fn a_key_encrypted_twice_is_damaged() {
    use pkcs8::der::{Encode, asn1::OctetStringRef};
    let scheme =
        pkcs8::pkcs5::pbes2::Parameters::generate_pbkdf2_sha256_aes256cbc(1, &[0; 8], [0; 16])
            .unwrap();
    let twice = scheme.encrypt(PASSWORD, &der_of(&fixture("ml-kem-512-encrypted.pem"))).unwrap();
    let (encryption_algorithm, encrypted_data) =
        (scheme.into(), OctetStringRef::new(&twice).unwrap());
    let info = pkcs8::EncryptedPrivateKeyInfoRef { encryption_algorithm, encrypted_data };
    assert!(read(info.to_der().unwrap()).unwrap_err().to_string().contains("encrypted twice"));
}

#[test]
fn pem_inside_der_is_only_data() {
    let (mut der, other) =
        (der_of(&fixture("ml-kem-512-seed.pem")), b"\n-----BEGIN PUBLIC KEY-----\n");
    der[30..30 + other.len()].copy_from_slice(other);
    assert_eq!(read(der).unwrap().form(), Some(Form::Seed));
}

#[test]
fn passwords() {
    let key = counting_key("ML-KEM-768");
    let pem = keyfile::write_encrypted(&key, Form::Both, PASSWORD).unwrap();
    assert_eq!(read(&pem).unwrap().decapsulation_key().unwrap().seed(), key.seed());
    assert_eq!(read_with(pem.as_bytes(), None, None).unwrap_err(), Error::PasswordRequired);
    assert_eq!(
        read_with(pem.as_bytes(), None, Some(b"wrong horse")).unwrap_err(),
        Error::WrongPassword
    );
    assert_eq!(keyfile::write_encrypted(&key, Form::Seed, b""), Err(Error::EmptyPassword));
}

#[test]
fn absurd_kdf_work_is_refused_before_a_password_is_asked_for() {
    use pkcs8::der::{Decode, Encode};
    use pkcs8::pkcs5::pbes2::{Kdf, Pbkdf2Params, ScryptParams};
    let der = der_of(&fixture("ml-kem-512-encrypted.pem"));
    let info = pkcs8::EncryptedPrivateKeyInfoRef::from_der(&der).unwrap();
    let scheme = info.encryption_algorithm.pbes2().unwrap().clone();
    let pbkdf2 = *scheme.kdf.pbkdf2().unwrap();
    let error = |kdf: Kdf| {
        let encryption_algorithm = pkcs8::pkcs5::pbes2::Parameters { kdf, ..scheme.clone() }.into();
        let info = pkcs8::EncryptedPrivateKeyInfoRef { encryption_algorithm, ..info.clone() };
        read_with(&info.to_der().unwrap(), None, None).unwrap_err()
    };
    let scrypt = |cost_parameter, block_size, parallelization| {
        error(
            ScryptParams {
                salt: pbkdf2.salt,
                cost_parameter,
                block_size,
                parallelization,
                key_length: None,
            }
            .into(),
        )
    };
    let iterations = |iteration_count| error(Pbkdf2Params { iteration_count, ..pbkdf2 }.into());

    for error in [
        iterations(10_000_001),
        iterations(u32::MAX),
        scrypt(1 << 21, 8, 1),
        scrypt(1 << 63, 8, 1),
        scrypt(2, 2000, 2000),
    ] {
        assert!(matches!(error, Error::KdfTooCostly { .. }), "{error}");
    }
    assert!([0, 1, 3].iter().all(|&n| matches!(scrypt(n, 8, 1), Error::Malformed { .. })));
    assert_eq!(
        [iterations(10_000_000), scrypt(1 << 20, 8, 1)],
        [Error::PasswordRequired, Error::PasswordRequired]
    );
}

#[test]
fn what_is_not_a_key_is_named() {
    let (private, public) = (fixture("ml-kem-512-seed.pem"), fixture("ml-kem-512.pub"));
    let rsa = hex::decode("3014020100300d06092a864886f70d01010105000400").unwrap();
    for (bytes, cause) in [
        (Vec::new(), "is empty"),
        ("\u{feff} \r\n".into(), "is empty"),
        (vec![b' '; keyfile::MAX_LEN + 1], "too large"),
        ("Dear Bob,".into(), "not PEM, DER or a JWK"),
        (rsa, "an RSA key"),
        (private.replace("PRIVATE", "RSA PRIVATE").into(), "an RSA key"),
        (private.replace("PRIVATE", "OPENSSH PRIVATE").into(), "an SSH key"),
        (hex::decode("300d020100300506032b6570040100").unwrap(), "an Ed25519 key"),
        (hex::decode("300d020100300506032a0304040100").unwrap(), "unknown algorithm (1.2.3.4)"),
        (hex::decode("3080020103308006").unwrap(), "PKCS#12"),
        (hex::decode("feedfeed0000000200000001").unwrap(), "keytool"),
        (private.replace("PRIVATE KEY", "\x1b[2J").into(), r"\u{1b}[2J"),
        (private.replacen("-\n", "-\nProc-Type: 4,ENCRYPTED\n", 1).into(), "legacy PEM encryption"),
        ("abc".into(), "odd number of hex digits"),
        (private[..100].into(), "no END line"),
        (private.replacen('A', "!", 2).replace("PRIV!TE", "PRIVATE").into(), "not valid base64"),
        (der_of(&private)[..50].into(), "damaged"),
        (private.repeat(2).into(), "several keys"),
        (public.repeat(2).into(), "several keys"),
        ((private.clone() + &fixture("x-wing.pub")).into(), "does not match"),
        (
            hex::decode("3016300e060a2a864886f70d010c01030500040400000000").unwrap(),
            "old password cipher of PKCS#12",
        ),
    ] {
        let error = read(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(read(format!("{public}{private}")).unwrap().form(), Some(Form::Seed));
    let expanded = read(fixture("ml-kem-512-expanded.pem")).unwrap().decapsulation_key().unwrap();
    assert_eq!(keyfile::write_private(&expanded, Form::Seed), Err(Error::NoSeed));
}

#[test]
fn a_key_stored_in_both_forms_survives_no_damage() {
    let der = der_of(&fixture("ml-kem-512-both.pem"));
    for position in 0..der.len() {
        assert!(read(flipped(&der, position)).is_err(), "byte {position}");
        assert!(read(&der[..position]).is_err(), "{position} bytes");
    }
}

#[test]
fn random_damage_gives_an_error_or_a_key_that_works() {
    let mut stream = Stream::new("damage");
    for name in ["ml-kem-512-seed.pem", "ml-kem-512-encrypted.pem", "ml-kem-512.pub"] {
        for original in [fixture(name).into_bytes(), der_of(&fixture(name))] {
            for _ in 0..1000 {
                let (mut bytes, at) = (original.clone(), stream.below(80));
                let (removed, inserted) = (stream.below(3), stream.below(3));
                bytes.splice(at..at + removed, stream.bytes(inserted));
                match read_with(&bytes, None, None) {
                    Ok(file) => assert!(file.encapsulation_key().encapsulate().is_ok()),
                    Err(error) => {
                        assert!(!error.to_string().contains(char::is_control), "{error:?}")
                    }
                }
            }
        }
    }
}

#[test]
fn der_is_what_the_pem_holds() {
    for name in ["ML-KEM-512", "mKEM-768-X25519"] {
        let (key, public) = (counting_key(name), counting_key(name).encapsulation_key());
        let pem = keyfile::write_public(&public).unwrap();
        assert_eq!(keyfile::write_public_der(&public).unwrap(), der_of(&pem));
        let pem = keyfile::write_private(&key, Form::Seed).unwrap();
        assert_eq!(*keyfile::write_private_der(&key, Form::Seed).unwrap(), der_of(&pem));
    }
    let key = counting_key("X-Wing");
    let der = keyfile::write_encrypted_der(&key, Form::Seed, PASSWORD).unwrap();
    let file = read(&der).unwrap();
    assert!(der[0] == 0x30 && file.is_encrypted());
    assert_eq!(file.decapsulation_key().unwrap().seed(), key.seed());
}

#[test]
fn a_key_of_another_algorithm_goes_under_a_password_and_comes_back() {
    let ed25519 = tlv(0x30, &tlv(0x06, &[0x2b, 0x65, 0x70]));
    let der = tlv(0x30, &[tlv(0x02, &[0]), ed25519, tlv(0x04, &tlv(0x04, &[7; 32]))].concat());
    let pem = keyfile::write_encrypted_pkcs8(&der, PASSWORD, &mut kemkit::OsRandom).unwrap();
    let read = |file: &[u8], password| keyfile::read_pkcs8(file, password).map(|der| der.to_vec());
    assert_eq!(read(pem.as_bytes(), Some(PASSWORD)), Ok(der.clone()));
    assert_eq!(read(&der_of(&pem), None), Err(Error::PasswordRequired));
    assert_eq!(read(pem.as_bytes(), Some(b"wrong")), Err(Error::WrongPassword));
    assert_eq!(read(&der, None), Ok(der.clone()));
    assert_eq!(read(pem.repeat(2).as_bytes(), None), Err(Error::SeveralKeys));
    assert_eq!(read(fixture("x-wing.pub").as_bytes(), None), Err(Error::NotPrivate));
}
