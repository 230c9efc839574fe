//! Making a key and signing leave nothing on the stack.

use std::hint::black_box;

use kemkit_mldsa::{ML_DSA_44, ML_DSA_65, ML_DSA_87};
use kemkit_testing::stack::Residue;
use kemkit_testing::{Stream, on_each_backend};

const DEPTH: usize = 512 << 10;
/// The frames of the calls themselves, which hold only pointers.
const TOP: usize = 1024;

#[test]
fn the_wipe_goes_as_deep_as_the_work() {
    on_each_backend(|| {
        let mut stream = Stream::new("ML-DSA residue");
        let (seed, rnd) = (Box::new(stream.array()), Box::new(stream.array()));
        for set in [&ML_DSA_44, &ML_DSA_65, &ML_DSA_87] {
            let (key, making) = Residue::within::<DEPTH, _>(|| set.key_from_seed(&seed));
            let (_, signing) = Residue::within::<DEPTH, _>(|| key.sign(b"text", b"", &rnd));
            for residue in [making, signing] {
                assert!(!residue.has(&*seed) && !residue.has(&*rnd));
                // The wiping functions leave their own return addresses and saved registers.
                let unwiped = residue.unwiped_below(TOP);
                assert!(unwiped < 400, "{unwiped} bytes were not wiped");
            }
        }

        // The control: libcrux alone leaves its secrets.
        let unprotected = || black_box(libcrux_ml_dsa::ml_dsa_44::generate_key_pair(*seed));
        let (pair, residue) = Residue::within::<DEPTH, _>(|| Box::new(unprotected()));
        assert!(residue.has(&pair.signing_key.as_slice()[32..64]));
        assert!(residue.unwiped_below(TOP) > 10_000);
    });
}
