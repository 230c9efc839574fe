//! Recipients and identities.

use kemkit::mkem::Setup;
use kemkit_age::{Error, decode_identity, decode_recipient, encode_identity, encode_recipient};

use crate::{HYBRID, assert_fails, key, usable_names};

#[test]
fn strings_round_trip_and_agree_with_ages_own() {
    let custom = Setup::from_matrix_seed(HYBRID.parse().unwrap(), &[1; 32]).unwrap().generate();
    for key in usable_names().map(|name| key(name, "a")).chain([custom.unwrap()]) {
        let public = key.encapsulation_key();
        assert_eq!(decode_recipient(&encode_recipient(&public).unwrap()).unwrap(), public);
        let identity = decode_identity(&encode_identity(&key).unwrap()).unwrap();
        assert_eq!(identity.encapsulation_key(), public);
    }
    let ours = key("X-Wing", "a");
    let theirs: age::pq::Identity = encode_identity(&ours).unwrap().parse().unwrap();
    assert_eq!(
        theirs.to_public().to_string(),
        encode_recipient(&ours.encapsulation_key()).unwrap()
    );
}

#[test]
fn bad_strings_get_their_cause() {
    let encode = |prefix, bytes: &[u8]| {
        age_core::primitives::bech32_encode(bech32::Hrp::parse(prefix).unwrap(), bytes)
    };
    let good = encode_recipient(&key(HYBRID, "a").encapsulation_key()).unwrap();
    for (text, cause) in [
        (good[..good.len() - 1].to_owned(), "not valid Bech32"),
        (good.to_uppercase(), "must be in lower case"),
        (good.replacen("kemkit", "KEMKIT", 1), "not valid Bech32"),
        (encode("age1kemkit", &[1, 0x08]), "unknown algorithm"),
        (encode("age", &[9; 32]), "classical"),
        (encode("age1yubikey", &[9; 33]), "another age plugin"),
        (encode("age1tag", &[2; 33]), "classical hardware key"),
        (encode("age1tagpq", &[2; 33]), "expected 1249 bytes, got 33"),
        (encode("age1kemkit", &[2, 0x33]), "unknown version"),
        (encode("age1kemkit", &[1, 0x02]), "unknown algorithm"),
        (encode("age1kemkit", &[1, 0x33, 0]), "expected 1216 bytes, got 1"),
    ] {
        let error = decode_recipient(&text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_identity_is_in_upper_case_and_of_a_usable_key() {
    for name in [HYBRID, "X-Wing"] {
        let lower = encode_identity(&key(name, "a")).unwrap().to_lowercase();
        assert!(decode_identity(&lower).unwrap_err().to_string().contains("in upper case"));
    }
    assert_fails!(encode_identity(&key("ML-KEM-768", "a")), Error::Unusable { .. });
}
