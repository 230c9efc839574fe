//! Keys, signatures and verdicts are the same as the `ml-dsa` crate's.

use kemkit_mldsa::{ML_DSA_44, ML_DSA_65, ML_DSA_87, ParameterSet};
use kemkit_testing::{Stream, flipped, on_each_backend};
use ml_dsa::{ExpandedSigningKey, MlDsa44, MlDsa65, MlDsa87, MlDsaParams};

fn agrees<P: MlDsaParams>(set: &'static ParameterSet) {
    let mut stream = Stream::new("ML-DSA agreement");
    for (message_len, context_len) in [(0, 0), (32, 19), (69, 1), (70, 0), (136, 255), (3000, 7)] {
        let (seed, rnd) = (stream.array(), stream.array());
        let (message, context) = (stream.bytes(message_len), stream.bytes(context_len));
        let ours = set.key_from_seed(&seed);
        let theirs = ExpandedSigningKey::<P>::from_seed(&seed.into());
        assert_eq!(ours.verifying_key(), &theirs.verifying_key().encode()[..]);

        let signature = ours.sign(&message, &context, &rnd);
        let framed = [&[0, context_len as u8][..], &context, &message];
        assert_eq!(signature, &theirs.sign_internal(&framed, &rnd.into()).encode()[..]);
        assert!(set.verify(ours.verifying_key(), &message, &context, &signature));
    }
}

#[test]
fn seeds_give_the_same_keys_and_signatures() {
    on_each_backend(|| {
        agrees::<MlDsa44>(&ML_DSA_44);
        agrees::<MlDsa65>(&ML_DSA_65);
        agrees::<MlDsa87>(&ML_DSA_87);
    });
}

#[test]
fn any_change_or_wrong_length_is_refused() {
    on_each_backend(|| {
        // A signature ends with its hint, of ω + k bytes.
        for (set, hint_len) in [(&ML_DSA_44, 84), (&ML_DSA_65, 61), (&ML_DSA_87, 83)] {
            let signer = set.key_from_seed(&[1; 32]);
            let (key, good) = (signer.verifying_key(), signer.sign(b"text", b"use", &[2; 32]));
            assert!(set.verify(key, b"text", b"use", &good));
            assert!(!set.verify(key, b"test", b"use", &good));
            assert!(!set.verify(key, b"text", b"", &good));
            assert!(!set.verify(key, b"text", &[0; 256], &good));
            for key in [&key[1..], &[key, &[0]].concat(), &flipped(key, 0), &flipped(key, 40), &[]]
            {
                assert!(!set.verify(key, b"text", b"use", &good));
            }

            let hint = good.len() - hint_len;
            let positions = (0..hint).step_by(211).chain(hint..good.len());
            let mut bad = Vec::from_iter(positions.map(|position| flipped(&good, position)));
            bad.extend([Vec::new(), good[1..].to_vec(), [&good[..], &[0]].concat()]);
            bad.extend([0, 0xff].map(|byte| vec![byte; good.len()]));
            // Indices that rise all the way, under counts that point past them.
            let rising = (0..hint_len as u8).map(|index| index + 170);
            bad.push(good[..hint].iter().copied().chain(rising).collect());
            for signature in bad {
                assert!(!set.verify(key, b"text", b"use", &signature));
            }
        }
    });
}
