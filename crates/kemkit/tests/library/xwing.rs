//! X-Wing against the draft's key files and the `x-wing` crate.

use kemkit::keyfile::{self, Form, ReadOptions};
use kemkit::xwing::{DecapsulationKey, EncapsulationKey};
use kemkit::{Error, any};
use kemkit_testing::{Stream, flipped, on_each_backend, vector_path};
use x_wing::{Decapsulate, Decapsulator, KeyExport};

use crate::algorithm;

#[test]
fn we_read_and_write_the_drafts_key_files_exactly() {
    let (Some(private), Some(public)) =
        (vector_path("xwing/xwing.priv"), vector_path("xwing/xwing.pub"))
    else {
        return;
    };
    let [private, public] = [private, public].map(|path| std::fs::read_to_string(path).unwrap());
    let read = |pem: &str| keyfile::read(pem.as_bytes(), &ReadOptions::default()).unwrap();
    let key = read(&private).decapsulation_key().unwrap();
    assert_eq!(
        (key.seed(), key.encapsulation_key()),
        (Some(&Vec::from_iter(0..32)[..]), read(&public).encapsulation_key())
    );
    assert_eq!(keyfile::write_private(&key, Form::Seed).unwrap().trim_end(), private.trim_end());
    assert_eq!(
        keyfile::write_public(&key.encapsulation_key()).unwrap().trim_end(),
        public.trim_end()
    );
}

#[test]
fn there_is_no_expanded_form() {
    let key = any::DecapsulationKey::generate(algorithm("X-Wing")).unwrap();
    assert_eq!(
        keyfile::write_private(&key, Form::Both),
        Err(keyfile::Error::Key(Error::NoExpandedForm))
    );
    assert_eq!(
        any::DecapsulationKey::from_expanded(key.algorithm(), &[0; 2464]).err(),
        Some(Error::NoExpandedForm)
    );
}

#[test]
fn exchanges_with_the_x_wing_crate_in_both_directions() {
    on_each_backend(|| {
        let mut stream = Stream::new("X-Wing");
        for round in 0..500 {
            let (seed, coins) = (stream.array::<32>(), stream.array::<64>());
            let (ours, theirs) =
                (DecapsulationKey::from_seed(&seed).unwrap(), x_wing::DecapsulationKey::from(seed));

            let public =
                x_wing::EncapsulationKey::try_from(ours.encapsulation_key().as_bytes()).unwrap();
            let (ciphertext, sent) = public.encapsulate_deterministic(&coins.into());
            assert_eq!(ours.decapsulate(&ciphertext).unwrap().as_bytes(), &sent[..]);

            let public =
                EncapsulationKey::from_bytes(&theirs.encapsulation_key().to_bytes()).unwrap();
            let (ciphertext, sent) = public.encapsulate_with_rng(&mut stream.rng()).unwrap();
            assert_eq!(&theirs.decapsulate(&ciphertext.into())[..], sent.as_bytes());

            // A point of small order makes X25519 give zeros, which is no error.
            let mut altered = flipped(&ciphertext, stream.below(ciphertext.len()));
            if round % 10 == 0 {
                altered[1088..].fill(0);
            }
            assert_eq!(
                ours.decapsulate(&altered).unwrap().as_bytes(),
                &theirs.decapsulate_slice(&altered).unwrap()[..]
            );
        }
    });
}
