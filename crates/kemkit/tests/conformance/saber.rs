//! Saber against its designers' known answers.

use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit_testing::nist::check_records;
use kemkit_testing::{cases_where, on_each_backend};

#[test]
fn known_answers() {
    on_each_backend(|| {
        let sets =
            cases_where("round3/kat.json", |case| case.text("parameterSet").ends_with("Saber"));
        for case in sets {
            let set = case.text("parameterSet").parse().unwrap();
            check_records(&case, false, |mut rng| {
                // The specification draws the three parts of the seed one at a time.
                let mut seed = [0; 96];
                seed.chunks_mut(32).for_each(&mut rng);
                let key = DecapsulationKey::from_seed(set, &seed).unwrap();
                let (public, expanded) = (key.encapsulation_key(), key.to_expanded().unwrap());
                let public = EncapsulationKey::from_bytes(set, public.as_bytes()).unwrap();
                let (ciphertext, secret) = public.encapsulate_with_rng(&mut rng).unwrap();
                assert_eq!(key.decapsulate(&ciphertext).unwrap(), secret, "{set}");
                [public.as_bytes(), &expanded, &ciphertext, secret.as_bytes()].map(<[u8]>::to_vec)
            });
        }
    });
}
