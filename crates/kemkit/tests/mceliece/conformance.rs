//! The submission's known answers, for all ten sets.

use kemkit::mceliece::{DecapsulationKey, EncapsulationKey, Params};
use kemkit_testing::nist::check_records;
use kemkit_testing::{Case, cases, on_each_backend};

fn check<P: Params>(name: &str, cases: &[Case]) {
    let case = cases.iter().find(|case| case.text("parameterSet") == name).unwrap();
    check_records(case, true, |mut rng| {
        let key = DecapsulationKey::<P>::generate_with_rng(&mut rng).unwrap();
        let (public, expanded) = (key.encapsulation_key().unwrap(), key.to_expanded());
        let public = EncapsulationKey::<P>::from_bytes(public.as_bytes()).unwrap();
        let (ciphertext, secret) = public.encapsulate_with_rng(&mut rng).unwrap();
        let key = DecapsulationKey::<P>::from_expanded(&expanded).unwrap();
        assert_eq!(key.decapsulate(ciphertext.as_ref()).unwrap(), secret, "{name}");
        [public.as_bytes(), &expanded, ciphertext.as_ref(), secret.as_bytes()].map(<[u8]>::to_vec)
    });
}

#[test]
fn all_ten_records() {
    on_each_backend(|| {
        let cases = cases("mceliece/kat.json");
        if !cases.is_empty() {
            for_each_set!(|P, name| check::<P>(name, &cases));
        }
    });
}
