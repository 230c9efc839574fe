//! Names as people type them, and as other software spells them.

use kemkit::any::Algorithm;

use crate::algorithm;

#[test]
fn x_wing_answers_to_its_other_name() {
    for name in ["MLKEM768-X25519", "mlkem768x25519", "ML-KEM-768-X25519", "XWingMLKEM768X25519"] {
        assert_eq!(algorithm(name).name(), "X-Wing");
    }
    assert_eq!(algorithm("mKEM-768-X25519").name(), "mKEM-768-X25519");
}

#[test]
fn another_schemes_name_is_explained_and_gets_no_suggestion() {
    for (name, explanation) in [
        ("Kyber768", "Kyber is not ML-KEM"),
        ("CRYSTALS-Kyber", "Kyber is not ML-KEM"),
        ("X25519Kyber768Draft00", "Kyber is not ML-KEM"),
        ("eFrodoKEM-976-AES", "eFrodoKEM"),
        ("efrodokem640shake", "eFrodoKEM"),
        ("frodo640aes", "oqs-provider"),
        ("X25519MLKEM768", "group of TLS"),
        ("SecP256r1MLKEM768", "group of TLS"),
        ("SecP384r1MLKEM1024", "group of TLS"),
        ("p256_mlkem512", "group of TLS"),
        ("mlkem768x25519-sha256", "SSH"),
        ("mlkem768nistp256-sha256", "SSH"),
        ("mlkem1024nistp384-sha384", "SSH"),
        ("ML-KEM-768+X25519", "OpenPGP"),
        ("id-MLKEM768-X25519-SHA3-256", "composite"),
        ("MLKEM768-ECDH-P256", "composite"),
        ("MLKEM768-P384", "hybrid is not available"),
        ("MLKEM512-X25519", "hybrid is not available"),
        ("MLKEM1024-X448", "hybrid is not available"),
        ("mceliece6688128pc", "plaintext confirmation"),
        ("mceliece6688128pcf", "plaintext confirmation"),
        ("ML-DSA-65", "signature"),
        ("sntrup761x25519-sha512", "another post-quantum KEM"),
        ("ntrulpr761", "another post-quantum KEM"),
        ("ntruhps2048677", "only NTRU-HPS-2048-509"),
        ("uSaber", "variant of Saber"),
        ("LightSaber-90s", "variant of Saber"),
        ("HQC-128", "another post-quantum KEM"),
        ("X25519", "classical"),
    ] {
        let error = name.parse::<Algorithm>().unwrap_err();
        assert_eq!(error.suggestion(), None, "{name}");
        assert!(error.to_string().contains(explanation), "{name}: {error}");
    }
}

#[test]
fn a_typo_gets_a_suggestion_of_its_own_family() {
    for (typed, meant) in [
        ("ML-KEM 768", Some("ML-KEM-768")),
        ("MLKEM768-X2519", Some("X-Wing")),
        ("mKEM-768-X2519", Some("mKEM-768-X25519")),
        ("ml-kem-786", Some("ML-KEM-768")),
        ("lkem768", Some("ML-KEM-768")),
        ("mlkem", Some("ML-KEM-768")),
        ("xwnig", Some("X-Wing")),
        ("Classic-McEliece-348864f", Some("mceliece348864f")),
        ("LightSabre", Some("LightSaber")),
        ("LihgtSaber", Some("LightSaber")),
        ("mKEM-768-P256", None),
        ("nothing like it", None),
        ("", None),
    ] {
        let suggestion = typed.parse::<Algorithm>().unwrap_err().suggestion();
        assert_eq!(suggestion.map(Algorithm::name), meant, "{typed}");
    }
}

#[test]
fn exactly_the_attacked_schemes_have_a_warning() {
    for algorithm in Algorithm::all() {
        let is_warned = algorithm.warning().is_some_and(|warning| warning.contains("category 1"));
        let is_attacked = ["mceliece", "CSIDH"].iter().any(|name| algorithm.name().contains(name));
        assert_eq!(is_warned, is_attacked, "{algorithm}");
        assert_eq!(is_warned, algorithm.warning().is_some());
    }
}

#[test]
fn no_two_algorithms_share_an_identifier() {
    for a in Algorithm::all() {
        for b in Algorithm::all().filter(|b| b.name() != a.name()) {
            assert!(a.code() != b.code());
            assert!(a.oid().is_none() || a.oid() != b.oid());
            assert!(a.hpke_id().is_none() || a.hpke_id() != b.hpke_id());
        }
    }
}
