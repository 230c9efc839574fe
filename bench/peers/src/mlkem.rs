//! ML-KEM from aws-lc-rs, graviola, ml-kem and libcrux.

use harness::{Case, KEYS, Suite, seed};

const COINS: &str = "handed its coins";
const CHECKED: &str = "handed its coins; parses and checks the key";
const CACHED: &str = "handed its coins; matrix cached";
const HELD: &str = "key in memory, matrix cached";

/// One exchange, which every peer must reproduce before it is timed.
struct Exchange {
    seed: [u8; 64],
    ek: Vec<u8>,
    dk: Vec<u8>,
    ciphertext: Vec<u8>,
    secret: [u8; 32],
}

macro_rules! exchanges {
    ($set:ident) => {
        Vec::from_iter((0..KEYS).map(|i| {
            let pair = libcrux_ml_kem::$set::generate_key_pair(seed(i));
            let (ciphertext, secret) =
                libcrux_ml_kem::$set::encapsulate(pair.public_key(), seed(i));
            let (ek, dk, ciphertext) =
                (pair.pk().to_vec(), pair.sk().to_vec(), ciphertext.as_slice().to_vec());
            Exchange { seed: seed(i), ek, dk, ciphertext, secret }
        }))
    };
}

macro_rules! libcrux {
    ($cases:ident, $scheme:literal, $set:ident, $backend:ident) => {{
        use libcrux_ml_kem::$set::$backend::{self as kem, unpacked};
        let mut suite = Suite { cases: $cases, scheme: $scheme, implementation: "libcrux" };
        let pairs = || (0..KEYS).map(|i| unpacked::generate_key_pair(seed(i)));
        suite.each("keygen", COINS, (0..KEYS).map(seed), |seed| kem::generate_key_pair(*seed));
        let encoded = pairs().map(|pair| unpacked::key_pair_serialized_public_key(&pair));
        suite.each("encaps", CHECKED, encoded, |key| {
            assert!(kem::validate_public_key(key));
            kem::encapsulate(key, [1; 32])
        });
        let prepared = pairs().map(|pair| pair.public_key().clone());
        suite.each("encaps, prepared", CACHED, prepared, |key| unpacked::encapsulate(key, [1; 32]));
        let held = pairs().map(|pair| (unpacked::encapsulate(pair.public_key(), [1; 32]).0, pair));
        suite.each("decaps", HELD, held, |(ciphertext, pair)| {
            unpacked::decapsulate(pair, ciphertext)
        });
    }};
}

macro_rules! ml_kem {
    ($cases:ident, $scheme:literal, $set:ident, $exchanges:ident) => {{
        use ml_kem::{Decapsulate, KeyExport, TryKeyInit};
        type Private = ml_kem::DecapsulationKey<ml_kem::$set>;
        type Public = ml_kem::EncapsulationKey<ml_kem::$set>;
        let mut suite = Suite { cases: $cases, scheme: $scheme, implementation: "ml-kem" };
        suite.each("keygen", COINS, (0..KEYS).map(seed::<64>), |seed| {
            let key = Private::from_seed((*seed).into());
            (key.encapsulation_key().to_bytes(), key)
        });
        let encaps = |key: &Public| key.encapsulate_deterministic(&[1; 32].into());
        let encoded = || $exchanges.iter().map(|exchange| exchange.ek.clone());
        suite.each("encaps", CHECKED, encoded(), move |ek| {
            encaps(&Public::new_from_slice(ek).unwrap())
        });
        suite.each(
            "encaps, prepared",
            CACHED,
            encoded().map(|ek| Public::new_from_slice(&ek).unwrap()),
            encaps,
        );
        let held = $exchanges.iter().map(|exchange| {
            let key = Private::from_seed(exchange.seed.into());
            let ciphertext = exchange.ciphertext[..].try_into().unwrap();
            assert_eq!(key.decapsulate(&ciphertext), exchange.secret);
            (key, ciphertext)
        });
        suite.each("decaps", HELD, held, |(key, ciphertext)| key.decapsulate(ciphertext));
    }};
}

fn aws_lc(
    cases: &mut Vec<Case>,
    scheme: &str,
    set: &'static aws_lc_rs::kem::Algorithm,
    exchanges: &[Exchange],
) {
    use aws_lc_rs::kem::{DecapsulationKey, EncapsulationKey};
    let mut suite = Suite { cases, scheme, implementation: "aws-lc-rs" };
    suite.each("keygen", "its own generator", 0..KEYS, move |_| {
        let key = DecapsulationKey::generate(set).unwrap();
        (key.encapsulation_key().unwrap().key_bytes().unwrap(), key)
    });
    let encoded = || exchanges.iter().map(|exchange| exchange.ek.clone());
    suite.each("encaps", "its own generator; parses and checks the key", encoded(), move |ek| {
        EncapsulationKey::new(set, ek).unwrap().encapsulate().unwrap()
    });
    let parsed = encoded().map(|ek| EncapsulationKey::new(set, &ek).unwrap());
    suite.each("encaps, prepared", "its own generator; it has no cache", parsed, |key| {
        key.encapsulate().unwrap()
    });
    let held = exchanges.iter().map(|exchange| {
        let key = DecapsulationKey::new(set, &exchange.dk).unwrap();
        assert_eq!(
            key.decapsulate(exchange.ciphertext[..].into()).unwrap().as_ref(),
            exchange.secret
        );
        (key, exchange.ciphertext.clone())
    });
    suite.each("decaps", "key in memory; it has no cache", held, |(key, ciphertext)| {
        key.decapsulate(ciphertext[..].into()).unwrap()
    });
}

/// Through its hidden calls, which take coins and do not consume the private key.
fn graviola(cases: &mut Vec<Case>, exchanges: &[Exchange]) {
    use graviola::key_agreement::mlkem768::{Ciphertext, DecapKey, EncapKey, Message};
    let mut suite = Suite { cases, scheme: "ML-KEM-768", implementation: "graviola" };
    suite.each("keygen", COINS, (0..KEYS).map(seed), |seed| {
        let key = DecapKey::keygen_internal(seed);
        (key.encapsulation_key().as_bytes(), key)
    });
    let encoded = || exchanges.iter().map(|exchange| exchange.ek[..].try_into().unwrap());
    let parse = |ek: &[u8; 1184]| EncapKey::from_bytes(ek).unwrap();
    suite.each("encaps", CHECKED, encoded(), move |ek| parse(ek).encaps_internal(Message([1; 32])));
    suite.each(
        "encaps, prepared",
        "handed its coins; it has no cache",
        encoded().map(|ek| parse(&ek)),
        |key| key.clone().encaps_internal(Message([1; 32])),
    );
    let held = exchanges.iter().map(|exchange| {
        let key = DecapKey::keygen_internal(&exchange.seed);
        let ciphertext =
            Ciphertext::from(<[u8; 1088]>::try_from(&exchange.ciphertext[..]).unwrap());
        assert_eq!(*key.decaps_internal(&ciphertext).as_ref(), exchange.secret);
        (key, ciphertext)
    });
    suite.each("decaps", HELD, held, |(key, ciphertext)| key.decaps_internal(ciphertext));
}

pub fn fastest(cases: &mut Vec<Case>) {
    macro_rules! level {
        ($scheme:literal, $libcrux:ident, $ml_kem:ident, $aws_lc:ident) => {
            let exchanges = exchanges!($libcrux);
            aws_lc(cases, $scheme, &aws_lc_rs::kem::$aws_lc, &exchanges);
            ml_kem!(cases, $scheme, $ml_kem, exchanges);
            #[cfg(target_arch = "x86_64")]
            libcrux!(cases, $scheme, $libcrux, avx2);
            #[cfg(target_arch = "aarch64")]
            libcrux!(cases, $scheme, $libcrux, neon);
        };
    }
    level!("ML-KEM-512", mlkem512, MlKem512, ML_KEM_512);
    level!("ML-KEM-768", mlkem768, MlKem768, ML_KEM_768);
    level!("ML-KEM-1024", mlkem1024, MlKem1024, ML_KEM_1024);
    graviola(cases, &exchanges!(mlkem768));
}

pub fn portable(cases: &mut Vec<Case>) {
    libcrux!(cases, "ML-KEM-512", mlkem512, portable);
    libcrux!(cases, "ML-KEM-768", mlkem768, portable);
    libcrux!(cases, "ML-KEM-1024", mlkem1024, portable);
}
