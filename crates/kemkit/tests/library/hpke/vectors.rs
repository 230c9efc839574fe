//! The test vectors of draft-ietf-hpke-pq, and those of Go's `crypto/hpke`.

use kemkit::hpke::{Receiver, Sender, Suite, derive_key, open, seal_with_rng};
use kemkit_testing::{Case, cases, on_each_backend, replay};

use super::kems;

fn list(case: &Case, field: &str) -> Vec<Case> {
    let items = case.0[field].as_array().unwrap();
    assert!(!items.is_empty(), "a case has no {field}");
    items.iter().cloned().map(Case).collect()
}

fn check(case: &Case) {
    let [mode, kem, kdf, aead] =
        ["mode", "kem_id", "kdf_id", "aead_id"].map(|id| case.0[id].as_u64().unwrap() as u16);
    assert_eq!(mode, 0);
    let algorithm =
        kems().find(|algorithm| algorithm.hpke_id() == Some(kem)).expect("an unknown KEM");
    let suite = Suite::from_ids(kdf, aead).expect("an unknown suite");
    let key = derive_key(algorithm, &case.bytes("ikmR")).unwrap();
    let public = key.encapsulation_key();
    assert_eq!(key.seed().unwrap(), case.bytes("skRm"));
    assert_eq!(public.as_bytes(), case.bytes("pkRm"));

    let [info, coins] = ["info", "ikmE"].map(|field| case.bytes(field));
    let (enc, mut sender) =
        Sender::new_with_rng(&public, suite, &info, None, &mut replay(&coins)).unwrap();
    assert_eq!(enc, case.bytes("enc"));
    let mut receiver = Receiver::new(&key, suite, &info, None, &enc).unwrap();
    for (index, message) in list(case, "encryptions").iter().enumerate() {
        let [aad, pt, ct] = ["aad", "pt", "ct"].map(|field| message.bytes(field));
        assert_eq!(sender.seal(&aad, &pt).unwrap(), ct);
        assert_eq!(receiver.open(&aad, &ct).unwrap(), pt);
        if index == 0 {
            let sealed =
                seal_with_rng(&public, suite, &info, &aad, &pt, &mut replay(&coins)).unwrap();
            assert_eq!(sealed, [&enc[..], &ct].concat());
            assert_eq!(open(&key, suite, &info, &aad, &sealed), Ok(pt));
        }
    }
    for export in list(case, "exports") {
        let [context, expected] =
            ["exporter_context", "exported_value"].map(|field| export.bytes(field));
        let (mut sent, mut received) = (vec![0; expected.len()], vec![0; expected.len()]);
        sender.export(&context, &mut sent).unwrap();
        receiver.export(&context, &mut received).unwrap();
        assert_eq!([&sent, &received], [&expected; 2]);
    }
}

#[test]
fn conformance_with_ml_kem_and_x_wing() {
    on_each_backend(|| cases("hpke/hpke_pq.json").iter().for_each(check));
}

#[test]
fn conformance_with_the_nist_hybrids() {
    on_each_backend(|| cases("hpke/hpke_nist_hybrids.json").iter().for_each(check));
}
