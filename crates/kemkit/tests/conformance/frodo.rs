//! FrodoKEM against its designers' known answers.

use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemkit_testing::nist::check_records;
use kemkit_testing::{cases, is_emulated, on_each_backend};

/// All 100 records of the quickest set and the first of the others, unless `KEMKIT_ALL_RECORDS`
/// asks for all. In an emulator, the first of each.
#[test]
fn known_answers() {
    on_each_backend(|| {
        let cases = cases("frodokem/kat.json");
        let sets =
            Vec::from_iter(Algorithm::all().filter(|set| set.name().starts_with("FrodoKEM")));
        assert!(!sets.is_empty(), "no algorithm is named FrodoKEM");
        for set in sets.into_iter().filter(|_| !cases.is_empty()) {
            let case = cases.iter().find(|case| case.text("parameterSet") == set.name()).unwrap();
            let all = set.name() == "FrodoKEM-640-AES" && !is_emulated()
                || std::env::var_os("KEMKIT_ALL_RECORDS").is_some();
            check_records(case, all, |mut rng| {
                let key = DecapsulationKey::generate_with_rng(set, &mut rng).unwrap();
                let (public, expanded) = (key.encapsulation_key(), key.to_expanded().unwrap());
                let public = EncapsulationKey::from_bytes(set, public.as_bytes()).unwrap();
                let (ciphertext, secret) = public.encapsulate_with_rng(&mut rng).unwrap();
                assert_eq!(key.decapsulate(&ciphertext).unwrap(), secret, "{set}");
                [public.as_bytes(), &expanded, &ciphertext, secret.as_bytes()].map(<[u8]>::to_vec)
            });
        }
    });
}
