//! Hex, base64, JWK and raw files: what each is taken for, and what is never guessed.

use base64ct::{Base64, Base64Unpadded, Base64Url, Base64UrlUnpadded, Encoding as _};
use kemkit::any::{Algorithm, DecapsulationKey};
use kemkit::keyfile::{
    self, Encoding, Error, ExportOptions, Form, Format, KeyFile, ReadOptions, read_ciphertext,
};
use kemkit_testing::Stream;
use serde_json::{Value, json};

use crate::{algorithm, lattice_algorithms};

fn read(bytes: impl AsRef<[u8]>, algorithm: Option<Algorithm>) -> Result<KeyFile, Error> {
    let mut options = ReadOptions::default();
    (options.algorithm, options.password) = (algorithm, Some(&b"password"[..]));
    keyfile::read(bytes.as_ref(), &options)
}

fn key_of(algorithm: Algorithm) -> DecapsulationKey {
    DecapsulationKey::generate_with_rng(algorithm, &mut Stream::new("encodings").rng()).unwrap()
}

fn options(encoding: Encoding, use_oid: bool) -> ExportOptions {
    let mut options = ExportOptions::default();
    (options.encoding, options.use_oid) = (encoding, use_oid);
    options
}

fn spellings(bytes: &[u8]) -> [Vec<u8>; 6] {
    let base64 = Base64::encode_string(bytes);
    [
        hex::encode(bytes).into(),
        base64.as_bytes().chunks(20).flat_map(|line| [b"  ", line, b"\r\n"].concat()).collect(),
        base64.into(),
        Base64Unpadded::encode_string(bytes).into(),
        Base64Url::encode_string(bytes).into(),
        Base64UrlUnpadded::encode_string(bytes).into(),
    ]
}

#[test]
fn a_random_seed_is_itself_in_every_spelling() {
    let (mut stream, algorithm) = (Stream::new("seeds"), algorithm("mKEM-512"));
    // Its seeds have two lengths, and the hex of the shorter is as long as the longer.
    for len in [32, 64].repeat(150) {
        let mut seed = stream.bytes(len);
        let start = [&b""[..], b"{", b"\xff\xfe", b"\xef\xbb\xbf", b"\x30\x82"][stream.below(5)];
        seed[..start.len()].copy_from_slice(start);
        for file in spellings(&seed).into_iter().chain([seed.clone()]) {
            let key = read(file, Some(algorithm)).unwrap().decapsulation_key().unwrap();
            assert_eq!(key.seed(), Some(&seed[..]));
        }
    }
}

#[test]
fn what_only_resembles_a_seed_is_refused() {
    let (seed, mkem) = (Stream::new("seed").bytes(32), Some(algorithm("mKEM-512")));
    let hex = hex::encode(&seed);
    let identity = "AGE-PLUGIN-KEMKIT-1QYPQXPQ9QCRSSZG2PVXQ6RSQ";
    let not_digits = [
        // Each of these is valid base64 of 32 bytes.
        format!("O{}0", &hex[..41]),
        "Put the private key of this server here for its tests".into(),
        identity.into(),
        // This has the size of the longer seed.
        format!("\u{201c}{}\u{201d}", &hex[..58]),
    ];
    for text in &not_digits[..3] {
        assert_eq!(Base64UrlUnpadded::decode_vec(&text.replace(' ', "")).unwrap().len(), 32);
    }
    for text in not_digits {
        assert_eq!(read(&text, mkem).unwrap_err(), Error::NotHexOrBase64, "{text}");
    }
    let twice = read(Base64::encode_string(hex.as_bytes()), mkem).unwrap_err();
    assert!(twice.to_string().contains("hex inside base64"));
    // Half of a seed's bytes are above 127, and each of those becomes three.
    let as_text = String::from_utf8_lossy(&[[1, 0xff]; 16].concat()).into_owned();
    assert!(as_text.len() == 64 && matches!(read(as_text, mkem), Err(Error::Altered { .. })));
}

#[test]
fn a_ciphertext_is_itself_in_every_spelling_and_no_other_algorithms() {
    let mut stream = Stream::new("ciphertexts");
    let mut algorithms = Vec::from_iter(Algorithm::all());
    algorithms.sort_by_key(|algorithm| algorithm.ciphertext_len());
    algorithms.dedup_by_key(|algorithm| algorithm.ciphertext_len());
    let mut coincidences = 0;
    for &own in &algorithms {
        let ciphertext = stream.bytes(own.ciphertext_len());
        for file in spellings(&ciphertext).into_iter().chain([ciphertext.clone()]) {
            assert_eq!(read_ciphertext(&file, own).unwrap(), ciphertext);
            for &other in
                algorithms.iter().filter(|it| **it != own && it.ciphertext_len() == file.len())
            {
                assert!(read_ciphertext(&file, other).is_err(), "{own} as {other}");
                coincidences += 1;
            }
        }
    }
    assert!(coincidences > 0);
    assert_eq!(read_ciphertext(&[0; 1088], algorithm("ML-KEM-768")).unwrap(), [0; 1088]);
}

#[test]
fn a_binary_file_that_was_treated_as_text_is_told_so() {
    type Change = fn(&[u8]) -> Vec<u8>;
    fn latin1(bytes: &[u8]) -> String {
        bytes.iter().map(|&byte| char::from(byte)).collect()
    }
    let changes: [(Change, &str); 7] = [
        (|bytes| Vec::from_iter(bytes.split(|&byte| byte == b'\n')).join(&b"\r\n"[..]), "to CRLF"),
        (|bytes| [bytes, b"\r\n"].concat(), "line end was added"),
        (|bytes| bytes.iter().copied().filter(|&byte| byte != 0).collect(), "zero bytes"),
        (|bytes| latin1(bytes).into(), "encoding"),
        (|bytes| String::from_utf8_lossy(bytes).as_bytes().into(), "encoding"),
        (|bytes| latin1(bytes).replace(|c: char| !c.is_ascii(), "?").into(), "encoding"),
        (
            |bytes| {
                format!("\u{feff}{}", latin1(bytes))
                    .encode_utf16()
                    .flat_map(u16::to_le_bytes)
                    .collect()
            },
            "encoding",
        ),
    ];
    let algorithm = algorithm("ML-KEM-1024");
    let public = key_of(algorithm).encapsulation_key();
    let (ciphertext, _) = public.encapsulate_with_rng(&mut Stream::new("coins").rng()).unwrap();
    let der = keyfile::write_public_der(&public).unwrap();
    for (change, sign) in changes {
        for error in [
            read(change(&der), None).unwrap_err(),
            read(change(public.as_bytes()), Some(algorithm)).unwrap_err(),
            read_ciphertext(&change(&ciphertext), algorithm).unwrap_err(),
        ] {
            assert!(
                matches!(error, Error::Altered { how } if how.contains(sign)),
                "{sign}: {error}"
            );
        }
    }
    // A file that is only cut short may hold a CRLF by chance.
    let cut = read_ciphertext(b"\0\xff\r\n\xff", algorithm).unwrap_err();
    assert!(matches!(cut, Error::Key(kemkit::Error::CiphertextLength { actual: 5, .. })));
}

#[test]
fn every_export_comes_back_or_is_refused() {
    let mut counts = [0; 4];
    let encodings = [Encoding::Pem, Encoding::Der, Encoding::Raw, Encoding::Jwk];
    for key in lattice_algorithms().filter(|it| !it.is_single_use()).map(key_of) {
        let (algorithm, public) = (key.algorithm(), key.encapsulation_key());
        for (encoding, count) in encodings.into_iter().zip(&mut counts) {
            let (options, named) =
                (options(encoding, true), (encoding == Encoding::Raw).then_some(algorithm));
            let (form, exported) =
                (options.default_form(&key), keyfile::export_public(&public, &options));
            let Ok(private) = keyfile::export_private(&key, form, &options) else {
                assert!(matches!(exported, Err(Error::Unwritable { .. })), "{algorithm}");
                continue;
            };
            for (file, form) in [(&private[..], Some(form)), (&exported.unwrap(), None)] {
                let file = read(file, named).unwrap();
                assert_eq!((file.encapsulation_key(), file.form()), (public.clone(), form));
                assert_ne!(file.format(), Format::Container);
            }
            *count += 1;
        }
    }
    assert_eq!([counts[0], counts[1], counts[3]], [8, 8, 6]);

    let (key, rng) = (key_of(algorithm("FrodoKEM-976-AES")), &mut kemkit::OsRandom);
    let mut encrypt = |encoding| {
        keyfile::export_encrypted(&key, Form::Expanded, &options(encoding, true), b"password", rng)
    };
    let pem = encrypt(Encoding::Pem).unwrap();
    assert!(pem.starts_with(b"-----BEGIN ENCRYPTED PRIVATE KEY-----\n"));
    assert_eq!(
        read(pem, None).map(|file| (file.format(), file.is_encrypted())),
        Ok((Format::Pkcs8, true))
    );
    assert!(matches!(encrypt(Encoding::Raw), Err(Error::Unwritable { .. })));
    assert!(
        keyfile::write_private(&key, Form::Expanded).unwrap().starts_with("-----BEGIN KEMKIT ")
    );
}

#[test]
fn a_jwk_is_checked_and_its_seed_is_never_quoted() {
    let key = key_of(algorithm("ML-KEM-512"));
    let file = keyfile::export_private(&key, Form::Seed, &options(Encoding::Jwk, false)).unwrap();
    let jwk: Value = serde_json::from_slice(&file).unwrap();
    let seed = jwk["priv"].as_str().unwrap();
    let with = |member: &str, value: Value| {
        let mut jwk = jwk.clone();
        jwk[member] = value;
        jwk.to_string()
    };
    for text in [
        with("alg", json!("MLKEM512+A128KW")),
        with("priv", json!(format!("{seed}=="))),
        with("x", json!([{}])),
    ] {
        assert_eq!(read(text, None).unwrap().decapsulation_key().unwrap().seed(), key.seed());
    }
    let nested = with("x", json!(0)).replace(":0", &format!(":{}", "[".repeat(200_000)));
    for (text, cause) in [
        (with("priv", json!(Base64UrlUnpadded::encode_string(&[7; 64]))), "does not match"),
        (with("priv", json!(seed[..43].to_owned() + "A")), "private key size"),
        (with("priv", json!([seed])), "\"priv\" is not base64url"),
        (with("alg", json!("ML-KEM-768")), "does not match"),
        (with("alg", json!("mKEM-512")), "unknown algorithm \"mKEM-512\""),
        (with("alg", json!("ML-DSA-44")), "an ML-DSA-44 key"),
        (with("alg", Value::Null), "no \"alg\""),
        (with("kty", json!("RSA")), "an RSA key"),
        (with("kty", json!("\x1b[2J")), r"\u{1b}[2J"),
        (with("keys", json!(seed)), "JSON is wrong"),
        (json!({ "keys": [jwk, jwk] }).to_string(), "several keys"),
        (with("x", json!(0)).replace('}', ""), "JSON is wrong at line 1"),
        (nested, "JSON is wrong"),
        (with("x", json!("a".repeat(256 << 10))), "over 256 KiB"),
    ] {
        let error = read(text, None).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains(&seed[..8]), "{cause}: {error}");
    }
}
