//! Key files, and files of ciphertexts. The first byte says what the caller passes besides the file.

#![no_main]

use base64ct::{Base64, Base64UrlUnpadded, Encoding as _};
use fuzz_support::{check_message, fuzz_target, sow};
use kemkit::any::{Algorithm, DecapsulationKey};
use kemkit::keyfile::{self, Encoding, Error, ExportOptions, Form, KeyFile, ReadOptions};

const NAMES: [&str; 8] = [
    "ML-KEM-512",
    "X-Wing",
    "mKEM-512",
    "mKEM-768-X25519",
    "FrodoKEM-640-AES",
    "mceliece348864f",
    "LightSaber",
    "NTRU-HPS-2048-509",
];
const PASSWORD: &[u8] = b"password";

macro_rules! inputs {
    ($($name:literal),*) => {
        [$(include_bytes!(concat!("../../../../../crates/kemkit-cli/tests/inputs/", $name))),*]
    };
}

const OTHER_TOOLS: [&[u8]; 6] = inputs![
    "bc179-mlkem768.der",
    "bc187-frodo976aes.der",
    "bc187-frodo976aes.pub.der",
    "key.p12",
    "key-des3.pem",
    "node-xwing.jwk"
];

fn as_jwk() -> ExportOptions {
    let mut options = ExportOptions::default();
    options.encoding = Encoding::Jwk;
    options
}

fn spellings(bytes: &[u8]) -> [Vec<u8>; 4] {
    [
        bytes.to_vec(),
        base16ct::lower::encode_string(bytes).into(),
        Base64::encode_string(bytes).into(),
        Base64UrlUnpadded::encode_string(bytes).into(),
    ]
}

fn der(pem: &str) -> Vec<u8> {
    let label = pem.split("-----").nth(1).unwrap().trim_start_matches("BEGIN ");
    keyfile::read_blocks(pem.as_bytes(), label).unwrap()[0].to_vec()
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (index, name) in (0..).zip(NAMES) {
        let rng = &mut |bytes: &mut [u8]| bytes.fill(0x90 + index);
        let key = DecapsulationKey::generate_with_rng(name.parse().unwrap(), rng).unwrap();
        let forms = [Form::Seed, Form::Expanded, Form::Both];
        let private = forms.iter().filter_map(|&form| keyfile::write_private(&key, form).ok());
        let mut pems = Vec::from_iter(private.map(|pem| pem.to_string()));
        pems.push(keyfile::write_public(&key.encapsulation_key()).unwrap());
        for pem in &pems {
            seeds.extend([[b"\xff", pem.as_bytes()].concat(), [vec![0xff], der(pem)].concat()]);
        }
        let bundle = format!("\u{feff}A key:\r\n{}{}", pems[0], pems[pems.len() - 1]);
        seeds.push(
            [0xff].into_iter().chain(bundle.encode_utf16().flat_map(u16::to_le_bytes)).collect(),
        );
        let seed = key.seed().unwrap();
        let (ciphertext, _) = key.encapsulation_key().encapsulate().unwrap();
        for bytes in [seed, &ciphertext] {
            seeds.extend(spellings(bytes).map(|file| [vec![index], file].concat()));
        }
        seeds.push([b"\xff", Base64::encode_string(pems[0].as_bytes()).as_bytes()].concat());
        seeds.push([b"\xff", pems[0].replace('\n', "\\n").as_bytes()].concat());
        if let Ok(jwk) = keyfile::export_private(&key, Form::Seed, &as_jwk()) {
            seeds.extend([
                [b"\xff", &jwk[..]].concat(),
                [b"\xff{\"keys\":[", &jwk[..], b"]}"].concat(),
            ]);
        }
    }
    seeds.extend(OTHER_TOOLS.map(|file| [b"\xff", file].concat()));
    let fixture =
        include_str!("../../../../../crates/kemkit/tests/fixtures/ml-kem-512-encrypted.pem");
    seeds.push([vec![0xff], der(fixture)].concat());
    seeds.extend(protected());
    seeds.retain(|seed| seed.len() < 32 << 10);
    seeds
}

/// Keys under each KDF and cipher, at so little cost that they can be decrypted.
fn protected() -> Vec<Vec<u8>> {
    use pkcs8::der::{Encode, asn1::OctetStringRef};
    use pkcs8::pkcs5::{pbes2::Parameters, scrypt};
    let key = DecapsulationKey::from_seed("X-Wing".parse().unwrap(), &[1; 32]).unwrap();
    let plain = der(&keyfile::write_private(&key, Form::Seed).unwrap());
    let cheap = scrypt::Params::new(2, 1, 1).unwrap();
    let schemes = [
        Parameters::generate_pbkdf2_sha256_aes256cbc(2, &[2; 8], [3; 16]),
        Parameters::generate_scrypt_aes128cbc(cheap, &[2; 8], [3; 16]),
    ];
    Vec::from(schemes.map(Result::unwrap).map(|scheme| {
        let encrypted = scheme.encrypt(PASSWORD, &plain).unwrap();
        let encrypted_data = OctetStringRef::new(&encrypted).unwrap();
        let info = pkcs8::EncryptedPrivateKeyInfoRef {
            encryption_algorithm: scheme.into(),
            encrypted_data,
        };
        [vec![0xff], info.to_der().unwrap()].concat()
    }))
}

/// A file may demand seconds of work, which would starve the fuzzer.
fn is_cheap_to_decrypt(file: &[u8]) -> bool {
    use pkcs8::der::Decode;
    use pkcs8::pkcs5::pbes2::Kdf;
    let Ok(info) = pkcs8::EncryptedPrivateKeyInfoRef::from_der(file) else { return false };
    match info.encryption_algorithm.pbes2().map(|scheme| &scheme.kdf) {
        Some(Kdf::Pbkdf2(kdf)) => kdf.iteration_count < 1000,
        Some(Kdf::Scrypt(kdf)) => {
            let blocks = u64::from(kdf.block_size) * u64::from(kdf.parallelization);
            kdf.cost_parameter.saturating_mul(blocks) < 1000
        }
        _ => true,
    }
}

/// An accepted key works, and comes back from being written.
fn check(file: &KeyFile) {
    let (public, options) = (file.encapsulation_key(), ReadOptions::default());
    let (ciphertext, sent) = public.encapsulate().unwrap();
    let written = match file.decapsulation_key() {
        Ok(key) => {
            assert_eq!(key.decapsulate(&ciphertext).unwrap(), sent);
            keyfile::write_private(&key, Form::default_for(&key)).unwrap().to_string()
        }
        Err(_) => keyfile::write_public(&public).unwrap(),
    };
    assert_eq!(keyfile::read(written.as_bytes(), &options).unwrap().encapsulation_key(), public);
    if let Ok(jwk) = keyfile::export_public(&public, &as_jwk()) {
        assert_eq!(keyfile::read(&jwk, &options).unwrap().encapsulation_key(), public);
    }
}

/// An accepted ciphertext has the right size, and is the file itself only if that is not text.
fn check_ciphertext(file: &[u8], algorithm: Algorithm) {
    keyfile::read_ciphertext(file, algorithm).map_or_else(check_message, |ciphertext| {
        assert_eq!(ciphertext.len(), algorithm.ciphertext_len());
        assert!(ciphertext != file || !file.iter().all(u8::is_ascii_graphic));
    });
}

fuzz_target!(init: sow(seeds()), |input: &[u8]| {
    let Some((&choice, file)) = input.split_first() else { return };
    let mut options = ReadOptions::default();
    options.algorithm = NAMES.get(usize::from(choice)).and_then(|name| Algorithm::from_name(name));
    let mut result = keyfile::read(file, &options);
    if matches!(result, Err(Error::PasswordRequired)) && is_cheap_to_decrypt(file) {
        options.password = Some(PASSWORD);
        result = keyfile::read(file, &options);
    }
    result.map_or_else(check_message, |file| check(&file));
    options.algorithm.into_iter().for_each(|algorithm| check_ciphertext(file, algorithm));
    keyfile::read_blocks(file, "CERTIFICATE").map_or_else(check_message, drop);
});
