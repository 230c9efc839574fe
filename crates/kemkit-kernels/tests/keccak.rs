//! Keccak on every back end: alone, and in every number of lanes.

use kemkit_kernels::Backend;
use kemkit_kernels::keccak::{Background, Function, Hash, MAX_LANES};
use kemkit_testing::{Stream, announce, cases};
use shake::{ExtendableOutput, Shake256, Update, XofReader};

fn output(hash: &mut Hash, len: usize) -> Vec<u8> {
    let mut out = vec![0; len];
    hash.read(&mut out);
    out
}

fn their_shake256(message: &[u8], len: usize) -> Vec<u8> {
    let mut out = vec![0; len];
    Shake256::default().chain(message).finalize_xof().read(&mut out);
    out
}

#[test]
fn the_portable_back_end_is_always_supported() {
    let supported: Vec<_> = Backend::supported().map(Backend::name).collect();
    assert_eq!(supported[0], "portable");
    // An emulator is there for the sake of one back end, so the others are not missed.
    if kemkit_testing::is_emulated() {
        return;
    }
    for name in
        ["avx2", "avx512vl", "avx512", "neon"].iter().filter(|name| !supported.contains(name))
    {
        announce(&format!("SKIPPED: this CPU cannot run the {name} back end"));
    }
}

#[test]
fn conformance_alone_and_side_by_side() {
    let cases = cases("symmetric/sha3.json");
    let messages: Vec<_> = cases.iter().map(|case| case.bytes("msg")).collect();
    for backend in Backend::supported() {
        for share_lanes in [false, true] {
            let mut hashes = Vec::new();
            for (case, message) in cases.iter().zip(&messages) {
                let function = match case.text("alg") {
                    "SHA3-256" => Function::SHA3_256,
                    "SHA3-384" => Function::SHA3_384,
                    "SHA3-512" => Function::SHA3_512,
                    "SHAKE128" => Function::SHAKE128,
                    "SHAKE256" => Function::SHAKE256,
                    other => panic!("unknown function {other}"),
                };
                let mut hash = Hash::new(backend, function);
                hash.absorb(message).close();
                hashes.push(hash);
            }
            if share_lanes {
                backend.run(&mut hashes[..]);
            }
            for (case, hash) in cases.iter().zip(&mut hashes) {
                let expected = case.bytes("out");
                assert_eq!(output(hash, expected.len()), expected, "{backend:?} {case:?}");
            }
        }
    }
}

#[test]
fn any_number_of_hashes_of_any_length_share_the_lanes() {
    let mut stream = Stream::new("lanes");
    for backend in Backend::supported() {
        for count in (0..=2 * MAX_LANES + 1).cycle().take(100) {
            let lens: Vec<_> = (0..count)
                .map(|_| 136 * stream.below(4) + [0, 1, 77, 135][stream.below(4)])
                .collect();
            let messages: Vec<_> = lens.iter().map(|&len| stream.bytes(len)).collect();
            let mut hashes: Vec<_> =
                lens.iter().map(|_| Hash::new(backend, Function::SHAKE256)).collect();
            for (hash, message) in hashes.iter_mut().zip(&messages) {
                hash.absorb(message).close();
            }
            backend.run(&mut hashes[..]);
            for (hash, message) in hashes.iter_mut().zip(&messages) {
                assert_eq!(output(hash, 300), their_shake256(message, 300), "{backend:?}");
            }
        }
    }
}

#[test]
fn input_and_output_may_be_cut_anywhere() {
    let message = Stream::new("cuts").bytes(3 * 136);
    let expected = their_shake256(&message, message.len());
    for backend in Backend::supported() {
        for cut in 0..=message.len() {
            let mut background = Hash::new(backend, Function::SHA3_512);
            let mut hash = Hash::new(backend, Function::SHAKE256);
            hash.absorb(&message[..cut]);
            backend.run((Background(&mut hash), background.close()));
            if cut % 2 == 0 {
                hash.absorb(&message[cut..]);
            } else {
                hash.absorb_now(&message[cut..]);
            }
            let pieces = [output(&mut hash, cut), output(&mut hash, message.len() - cut)];
            assert_eq!(pieces.concat(), expected, "{backend:?} {cut}");
        }
    }
}
