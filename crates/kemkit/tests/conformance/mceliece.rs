//! Classic McEliece against its submission's known answers.

use kemkit::mceliece::*;
use kemkit_testing::nist::check_records;
use kemkit_testing::{Case, cases, is_emulated, on_each_backend};

fn check<P: Params>(name: &str, cases: &[Case]) {
    let case = cases.iter().find(|case| case.text("parameterSet") == name).unwrap();
    check_records(case, !is_emulated(), |mut rng| {
        let key = DecapsulationKey::<P>::generate_with_rng(&mut rng).unwrap();
        let (public, expanded) = (key.encapsulation_key(), key.to_expanded());
        let public = EncapsulationKey::<P>::from_bytes(public.as_bytes()).unwrap();
        let (ciphertext, secret) = public.encapsulate_with_rng(&mut rng).unwrap();
        assert_eq!(key.decapsulate(ciphertext.as_ref()).unwrap(), secret, "{name}");
        [public.as_bytes(), &expanded, ciphertext.as_ref(), secret.as_bytes()].map(<[u8]>::to_vec)
    });
}

/// All ten records of all ten sets. In an emulator, the first of two.
#[test]
fn known_answers() {
    on_each_backend(|| {
        let cases = cases("mceliece/kat.json");
        if cases.is_empty() {
            return;
        }
        check::<McEliece348864f>("mceliece348864f", &cases);
        check::<McEliece6960119f>("mceliece6960119f", &cases);
        if !is_emulated() {
            check::<McEliece348864>("mceliece348864", &cases);
            check::<McEliece460896>("mceliece460896", &cases);
            check::<McEliece460896f>("mceliece460896f", &cases);
            check::<McEliece6688128>("mceliece6688128", &cases);
            check::<McEliece6688128f>("mceliece6688128f", &cases);
            check::<McEliece6960119>("mceliece6960119", &cases);
            check::<McEliece8192128>("mceliece8192128", &cases);
            check::<McEliece8192128f>("mceliece8192128f", &cases);
        }
    });
}
