//! Operations whose randomness comes from `Secrets`. The check of WebAssembly runs them too.

use std::error::Error;
use std::hint::black_box;

use kemkit::any::{Algorithm, DecapsulationKey, EphemeralKey};
use kemkit::mkem::{Ciphertext, Setup};
use kemkit::mlkem::{MlKem512, MlKem768, MlKem1024, Params};
use kemkit::{RandomSource, etm, mlkem, xwing};
use kemkit_kernels::Backend;
use kemkit_kernels::x25519::Point;

use crate::Secrets;

pub type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Everything that each of `algorithms` can do, and then the batches and the kernels that no name leads to.
pub fn run(algorithms: impl Iterator<Item = Algorithm>) -> Result {
    for algorithm in algorithms {
        ephemeral_exchanges(algorithm)?;
        if !algorithm.is_single_use() {
            export_and_import(algorithm)?;
        }
        if let Ok(setup) = Setup::new(algorithm) {
            many_recipients(&setup)?;
        }
    }
    batches::<MlKem512>()?;
    batches::<MlKem768>()?;
    batches::<MlKem1024>()?;
    x_wing_batches()?;
    x25519_kernels()?;
    chacha20()
}

fn ephemeral_exchanges(algorithm: Algorithm) -> Result {
    for (is_valid, is_implicit) in [(true, true), (true, false), (false, true), (false, false)] {
        let key = EphemeralKey::generate_with_rng(algorithm, &mut Secrets)?;
        let public =
            if is_valid { key.encapsulation_key() } else { key.encapsulation_key().prepare() };
        let (mut ciphertext, sent) = public.encapsulate_with_rng(&mut Secrets)?;
        ciphertext[0] ^= u8::from(!is_valid);
        let received = if is_implicit {
            key.decapsulate_implicit(&ciphertext)
        } else {
            key.decapsulate(&ciphertext)
        };
        assert_eq!(received == Ok(sent), is_valid, "{algorithm}");
    }
    Ok(())
}

fn export_and_import(algorithm: Algorithm) -> Result {
    let key = DecapsulationKey::generate_with_rng(algorithm, &mut Secrets)?;
    let Some(expanded) = key.to_expanded() else { return Ok(()) };
    let (ciphertext, sent) = key.encapsulation_key().encapsulate_with_rng(&mut Secrets)?;
    assert_eq!(
        DecapsulationKey::from_expanded(algorithm, &expanded)?.decapsulate(&ciphertext)?,
        sent
    );
    Ok(())
}

fn batches<P: Params>() -> Result {
    const SIZE: usize = 5;
    let mut keys = [const { None }; SIZE];
    mlkem::DecapsulationKey::<P>::generate_batch_with_rng(&mut keys, &mut Secrets)?;
    let publics = Vec::from_iter(keys.iter().flatten().map(|key| key.encapsulation_key().clone()));
    let (mut results, mut secrets) = ([const { None }; SIZE], [const { None }; SIZE]);
    mlkem::EncapsulationKey::encapsulate_batch_with_rng(&publics, &mut results, &mut Secrets)?;
    // Only the first ciphertext is for the first key.
    let (ciphertexts, sent): (Vec<_>, Vec<_>) = results.into_iter().flatten().unzip();
    keys[0].as_ref().unwrap().decapsulate_batch(&ciphertexts, &mut secrets)?;
    assert!(secrets[0].as_ref() == Some(&sent[0]) && secrets[1].as_ref() != Some(&sent[1]));

    let (mut keys, mut results) = ([const { None }; SIZE], [const { None }; SIZE]);
    etm::DecapsulationKey::<P, etm::Poly1305>::generate_batch_with_rng(&mut keys, &mut Secrets)?;
    let publics = Vec::from_iter(keys.iter().flatten().map(|key| key.encapsulation_key().clone()));
    Ok(etm::EncapsulationKey::encapsulate_batch_with_rng(&publics, &mut results, &mut Secrets)?)
}

fn x_wing_batches() -> Result {
    // Seven ladders fill some lanes and leave others empty.
    const SIZE: usize = 7;
    let (mut keys, mut results) = ([const { None }; SIZE], [const { None }; SIZE]);
    xwing::DecapsulationKey::generate_batch_with_rng(&mut keys, &mut Secrets)?;
    let publics = Vec::from_iter(keys.iter().flatten().map(|key| key.encapsulation_key().clone()));
    xwing::EncapsulationKey::encapsulate_batch_with_rng(&publics, &mut results, &mut Secrets)?;
    let (ciphertexts, sent): (Vec<_>, Vec<_>) = results.into_iter().flatten().unzip();
    let mut secrets = [const { None }; SIZE];
    keys[0].as_ref().unwrap().decapsulate_batch(&ciphertexts, &mut secrets)?;
    assert!(secrets[0].as_ref() == Some(&sent[0]) && secrets[1].as_ref() != Some(&sent[1]));
    Ok(())
}

/// Each X25519 kernel, whichever of them this CPU chooses. The points and the blind are secret too.
fn x25519_kernels() -> Result {
    let (backend, mut secret) = (Backend::current(), [0; 32]);
    Secrets.fill(&mut secret)?;
    let ladder = (&secret, Point::Encoded(&secret));
    for products in [&[ladder][..], &[ladder; 4], &[(&secret, Point::Base)]] {
        let has_run =
            backend.x25519_blinded(products, &secret, &mut [[0; 32]; 4][..products.len()]);
        assert_eq!(has_run, backend.has_x25519_lanes());
    }
    Ok(())
}

/// The cipher of age's payload, on a message with whole groups of blocks and a tail.
fn chacha20() -> Result {
    let (mut key, mut message) = ([0; 32], [0; 1100]);
    Secrets.fill(&mut key)?;
    Secrets.fill(&mut message)?;
    Backend::current().chacha20(&key, &[0; 12], 1, &mut message);
    black_box(message);
    Ok(())
}

/// Encapsulating to several keys, and finding a slot that is there, altered, or absent.
fn many_recipients(setup: &Setup) -> Result {
    let [own, other] = [(); 2].map(|()| setup.generate_with_rng(&mut Secrets));
    let (own, other) = (own?, other?);
    // There are enough of them for ladders side by side.
    let mut keys = vec![other.encapsulation_key().prepare(); 5];
    keys.push(own.encapsulation_key());
    let (ciphertext, sent) = setup.encapsulate_with_rng(&keys, &mut Secrets)?;
    assert_eq!(ciphertext.decapsulate(&own)?, sent);

    let mut altered = ciphertext.as_bytes().to_vec();
    (0..5).for_each(|slot| altered[setup.shared_len() + slot * setup.slot_len()] ^= 1);
    assert!(Ciphertext::from_bytes(setup.algorithm(), &altered)?.decapsulate(&other).is_err());
    Ok(())
}
