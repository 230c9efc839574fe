//! The transforms over schemes from another crate, and the checker.

mod toys;

use kemkit::Error;
use kemkit::etm::{Kmac256, MlKemEtm, Poly1305};
use kemkit::kem::{self, DecapsulationKey, EncapsulationKey, EphemeralKey, Fault, LongTerm};
use kemkit::mlkem::{MlKem, MlKem512};
use kemkit::transform::etm::{self, EncryptThenMac};
use kemkit::transform::hybrid::{self, Hybrid};
use kemkit::transform::multi::{self, Ciphertext, CorrectAndSpread, MultiRecipient};
use kemkit_testing::stack::Residue;
use kemkit_testing::{Case, flipped, on_each_backend, replay};
use toys::*;

type Etm<const LEN: usize, const FAULT: u8> = EncryptThenMac<Toy<LEN, FAULT>, Poly1305>;

fn known_answer<K: LongTerm>(case: &Case) {
    let key = DecapsulationKey::<K>::from_seed(&case.bytes("seed")).unwrap();
    assert_eq!(key.encapsulation_key().as_bytes(), case.bytes("ek"), "{case:?}");
    let coins = case.bytes("coins");
    let (ciphertext, sent) =
        key.encapsulation_key().encapsulate_with_rng(&mut replay(&coins)).unwrap();
    assert_eq!(
        (&ciphertext, sent.as_bytes()),
        (&case.bytes("ct"), &case.bytes("ss")[..]),
        "{case:?}"
    );
    assert_eq!(key.decapsulate(&ciphertext), Ok(sent));
    assert_eq!(key.decapsulate(&case.bytes("bad_ct")).unwrap().as_bytes(), case.bytes("bad_ss"));
}

fn known_answer_for_two<S: CorrectAndSpread>(case: &Case) {
    known_answer::<MultiRecipient<S>>(case);
    let keys =
        ["seed", "seed2"].map(|seed| DecapsulationKey::from_seed(&case.bytes(seed)).unwrap());
    let (publics, coins) =
        (keys.each_ref().map(DecapsulationKey::encapsulation_key), case.bytes("coins"));
    let (whole, sent) =
        Ciphertext::<S>::encapsulate_with_rng(&publics, &mut replay(&coins)).unwrap();
    assert_eq!(whole.as_bytes(), case.bytes("ct2"));
    assert_eq!(whole.decapsulate(&keys[1]), Ok(sent));
}

#[test]
fn the_transforms_have_the_bytes_of_a_separate_model() {
    on_each_backend(|| {
        let cases: Vec<_> =
            serde_json::from_str(include_str!("../../../../../vectors/transforms.json")).unwrap();
        assert!(cases.len() >= 7);
        for case in cases.into_iter().map(Case) {
            match case.text("kem") {
                "etm-32-Poly1305" => known_answer::<Etm<32, SOUND>>(&case),
                "etm-16-Poly1305" => known_answer::<Etm<16, SOUND>>(&case),
                "etm-16-KMAC256" => known_answer::<EncryptThenMac<Toy<16>, Kmac256>>(&case),
                "multi-32" => known_answer_for_two::<Toy<32>>(&case),
                "multi-16" => known_answer_for_two::<Toy<16>>(&case),
                "hybrid-universal" => known_answer::<Hybrid<ToyHybrid<false>>>(&case),
                "hybrid-fast" => known_answer::<Hybrid<ToyHybrid<true>>>(&case),
                other => panic!("no toy is called {other}"),
            }
        }
    });
}

struct SingleUseHybrid;

impl hybrid::Scheme for SingleUseHybrid {
    type Kem = MlKemEtm<MlKem512, Poly1305>;
    type Group = hybrid::P256;
    const LABEL: &[u8] = b"single use";
}

#[test]
fn the_checker_passes_sound_schemes() {
    assert_eq!(kem::check::<MlKem<MlKem512>>(), Ok(()));
    assert_eq!(kem::check::<MlKemEtm<MlKem512, Poly1305>>(), Ok(()));
    assert_eq!(etm::check::<Toy<32>>(), Ok(()));
    assert_eq!(etm::check::<Toy<16>>(), Ok(()));
    assert_eq!(hybrid::check::<ToyHybrid<true>>(), Ok(()));
    assert_eq!(multi::check::<Toy<32>>(), Ok(()));
    assert_eq!(multi::check::<Toy<16>>(), Ok(()));
}

#[test]
fn the_checker_finds_each_planted_mistake() {
    let (keygen, encapsulation) = ("key generation", "encapsulation");
    assert_eq!(kem::check::<Etm<32, WRONG_DECRYPTION>>(), Err(Fault::RoundTrip));
    assert_eq!(kem::check::<Etm<32, CONSTANT_KEY>>(), Err(Fault::Constant { function: keygen }));
    assert_eq!(kem::check::<Etm<32, REFUSED_KEY>>(), Err(Fault::Refused(Error::PublicKeyCheck)));
    assert_eq!(kem::check::<ToyKem<REFUSED_KEY>>(), Err(Fault::Refused(Error::PublicKeyCheck)));
    assert_eq!(kem::check::<ToyKem<IGNORED_BYTE>>(), Err(Fault::Malleable { position: 24 }));
    assert_eq!(kem::check::<ToyKem<IGNORED_KEY>>(), Err(Fault::WrongKey));
    assert_eq!(
        etm::check::<Toy<32, CONSTANT_MESSAGE>>(),
        Err(Fault::Constant { function: "sample_message" })
    );
    assert_eq!(etm::check::<Toy<32, IGNORED_KEY>>(), Err(Fault::WrongKey));
    assert_eq!(multi::check::<Toy<32, IGNORED_KEY>>(), Err(Fault::WrongKey));
    assert_eq!(hybrid::check::<ToyHybrid<false, IGNORED_KEY>>(), Err(Fault::WrongKey));
    assert_eq!(hybrid::check::<HalfHybrid>(), Err(Fault::WrongKey));
    assert_eq!(multi::check::<Toy<32, WRONG_DECRYPTION>>(), Err(Fault::RoundTrip));
    assert_eq!(multi::check::<Toy<32, REFUSED_KEY>>(), Err(Fault::Refused(Error::PublicKeyCheck)));
    assert_eq!(
        multi::check::<Toy<32, OWN_RANDOMNESS>>(),
        Err(Fault::Nondeterministic { function: encapsulation })
    );
    assert_eq!(
        multi::check::<Toy<32, CONSTANT_SHARED_PART>>(),
        Err(Fault::Constant { function: "encrypt_shared" })
    );
}

#[test]
fn only_the_universal_combiner_repairs_a_kem_with_second_preimages() {
    assert_eq!(
        kem::check::<Hybrid<ToyHybrid<true, IGNORED_BYTE>>>(),
        Err(Fault::Malleable { position: 24 })
    );
    assert_eq!(kem::check::<Hybrid<ToyHybrid<false, IGNORED_BYTE>>>(), Ok(()));
}

#[test]
fn a_right_tag_does_not_excuse_a_failed_decryption() {
    // This scheme recovers the right message, and so the tag is right, but it reports a failure.
    assert_eq!(kem::check::<Etm<32, FAILED_DECRYPTION>>(), Err(Fault::RoundTrip));
}

#[test]
fn a_hybrid_hides_its_kems_explicit_rejection() {
    let key = EphemeralKey::<Hybrid<SingleUseHybrid>>::generate().unwrap();
    let (ciphertext, sent) = key.encapsulation_key().encapsulate().unwrap();
    assert_ne!(key.decapsulate(&flipped(&ciphertext, 0)).unwrap(), sent);
}

#[test]
fn a_slot_is_found_whatever_comes_before_it() {
    type Key = DecapsulationKey<MultiRecipient<Toy<32>>>;
    let (key, other) = (Key::generate().unwrap(), Key::generate().unwrap());
    let (whole, sent) = Ciphertext::encapsulate([&key.encapsulation_key()]).unwrap();
    let (shared, slot) = (whole.shared(), whole.slot(0).unwrap());
    // A change in the nonce leaves the message as it was, so only the comparison refuses that slot.
    for altered in [flipped(slot, 0), flipped(slot, 4)] {
        let find = |slots: &[&[u8]]| {
            Ciphertext::from_bytes([shared, &slots.concat()].concat()).unwrap().decapsulate(&key)
        };
        assert_eq!(find(&[&altered, slot]), Ok(sent.clone()));
        assert_eq!(find(&[slot, &altered]), Ok(sent.clone()));
        assert_eq!(find(&[&altered]), Err(Error::NotAddressed));
    }
    assert_eq!(whole.decapsulate(&other), Err(Error::NotAddressed));

    let once = EphemeralKey::<MultiRecipient<Toy<32>>>::generate().unwrap();
    let (whole, sent) =
        Ciphertext::encapsulate(&[other.encapsulation_key(), once.encapsulation_key()]).unwrap();
    assert_eq!(whole.decapsulate_once(once), Ok(sent));
}

#[test]
fn malformed_input_names_its_cause() {
    type Public = EncapsulationKey<MultiRecipient<Toy<32>>>;
    let key = DecapsulationKey::<MultiRecipient<Toy<32>>>::generate().unwrap();
    let public = key.encapsulation_key();
    assert_eq!(Public::from_bytes(&flipped(public.as_bytes(), 63)), Err(Error::PublicKeyCheck));
    let error = |keys: &[&Public]| Ciphertext::encapsulate(keys.iter().copied()).err();
    assert_eq!(error(&[]), Some(Error::NoRecipient));
    let endless = std::iter::repeat_n(&public, usize::MAX);
    assert_eq!(Ciphertext::encapsulate(endless).err(), Some(Error::OutOfMemory));

    assert_eq!(
        Public::from_bytes(&[0; 63]),
        Err(Error::PublicKeyLength { expected: 64, actual: 63 })
    );
    assert_eq!(key.decapsulate(&[]), Err(Error::CiphertextLength { expected: 108, actual: 0 }));
    let error = Ciphertext::<Toy<32>>::from_bytes([0; 109]).err();
    assert_eq!(error, Some(Error::SlotsLength { shared: 72, slot: 36, actual: 109 }));
    let error = DecapsulationKey::<Etm<32, SOUND>>::from_seed(&[0; 31]).err();
    assert_eq!(error, Some(Error::PrivateKeyLength { expected: 32, actual: 31 }));
}

fn leaves_nothing<K: LongTerm>() {
    let (key, residue) = Residue::of(DecapsulationKey::<K>::generate);
    let key = key.unwrap();
    assert!(!residue.has(key.seed()));
    let public = key.encapsulation_key();
    let (result, residue) = Residue::of(|| public.encapsulate());
    let (ciphertext, sent) = result.unwrap();
    assert!(!residue.has(sent.as_bytes()));
    assert!(!Residue::of(|| key.decapsulate(&ciphertext)).1.has(sent.as_bytes()));
}

#[test]
fn a_users_scheme_leaves_no_secret_on_the_stack() {
    leaves_nothing::<Etm<32, SOUND>>();
    leaves_nothing::<MultiRecipient<Toy<32>>>();
    leaves_nothing::<Hybrid<ToyHybrid<false>>>();
    leaves_nothing::<ToyKem>();
}
