//! The project's own McEliece-EtM vectors.

use kemkit::etm::{Cmac, Gmac, Kmac256, Mac, Poly1305};
use kemkit::mceliece::{Params, etm::DecapsulationKey};
use kemkit_testing::{Case, on_each_backend, replay};

/// Runs the cases of one algorithm, which share a seed, and returns their number.
fn check<P: Params, M: Mac>(cases: &[[Case; 2]], name: &str) -> usize {
    let cases: Vec<_> = cases.iter().filter(|[request, _]| request.text("alg") == name).collect();
    let key = DecapsulationKey::<P, M>::from_seed(&cases[0][0].bytes("seed")).unwrap();
    for [request, expect] in &cases {
        assert_eq!(key.seed().unwrap(), request.bytes("seed"));
        let secret = if request.text("op") == "encaps" {
            let (public, coins) = (key.encapsulation_key(), request.bytes("coins"));
            let (ciphertext, secret) = public.encapsulate_with_rng(&mut replay(&coins)).unwrap();
            assert_eq!(ciphertext.as_ref(), expect.bytes("ct"), "{request:?}");
            Some(secret)
        } else {
            key.decapsulate(&request.bytes("ct")).ok()
        };
        let expected = expect.0.get("error").is_none().then(|| expect.bytes("ss"));
        assert_eq!(secret.map(|secret| secret.as_bytes().to_vec()), expected, "{request:?}");
    }
    cases.len()
}

#[test]
fn published_vectors() {
    on_each_backend(|| {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../vectors/mceliece-etm.jsonl");
        let text = std::fs::read_to_string(path).unwrap();
        let lines = text.lines().map(|line| Case(line.parse().unwrap()));
        let cases: Vec<_> = lines
            .map(|line| ["request", "expect"].map(|part| Case(line.0[part].clone())))
            .collect();

        let mut checked = 0;
        for_each_set!(|P, name| {
            checked += check::<P, Poly1305>(&cases, &format!("{name}-EtM-Poly1305"))
                + check::<P, Gmac>(&cases, &format!("{name}-EtM-GMAC"))
                + check::<P, Cmac>(&cases, &format!("{name}-EtM-CMAC"))
                + check::<P, Kmac256>(&cases, &format!("{name}-EtM-KMAC256"))
        });
        assert_eq!(checked, cases.len());
    });
}
