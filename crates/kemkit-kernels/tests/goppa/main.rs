//! The Goppa kernels of every back end, against a literal reading of the specification.

mod standard;

use kemkit_kernels::Backend;
use kemkit_kernels::goppa::{Check, Code, ErrorVector};
use kemkit_testing::Stream;
use standard::Set;

fn sets() -> [(Code, Set); 5] {
    let set = |m, n, t, big_f| Set {
        m,
        n,
        t,
        f: if m == 12 { 0x1009 } else { 0x201b },
        big_f,
        form: (32, 64),
    };
    [
        (Code::N3488_T64, set(12, 3488, 64, &[(3, 1), (1, 1), (0, 2)])),
        (Code::N4608_T96, set(13, 4608, 96, &[(10, 1), (9, 1), (6, 1), (0, 1)])),
        (Code::N6688_T128, set(13, 6688, 128, &[(7, 1), (2, 1), (1, 1), (0, 1)])),
        (Code::N6960_T119, set(13, 6960, 119, &[(8, 1), (0, 1)])),
        (Code::N8192_T128, set(13, 8192, 128, &[(7, 1), (2, 1), (1, 1), (0, 1)])),
    ]
    .map(|(code, set)| (code.semi_systematic(), set))
}

#[derive(PartialEq)]
struct Key {
    public: Vec<u8>,
    trapdoor: Vec<u8>,
}

/// One attempt at a key, on which all back ends must agree.
fn attempt(code: &Code, coins: &[u8]) -> Option<Key> {
    let mut keys = Backend::supported().map(|backend| {
        let (mut public, mut trapdoor) =
            (vec![!0; code.public_len()], vec![!0; code.trapdoor_len()]);
        let succeeded = backend.goppa_generate(code, coins, &mut public, &mut trapdoor);
        succeeded.then_some(Key { public, trapdoor })
    });
    let first = keys.next().unwrap();
    assert!(keys.all(|key| key == first), "{code:?}");
    first
}

fn generate(code: &Code, stream: &mut Stream) -> (Vec<u8>, Key) {
    loop {
        let coins = stream.bytes(code.key_coins_len());
        if let Some(key) = attempt(code, &coins) {
            return (coins, key);
        }
    }
}

/// A vector of `weight` ones below `n`, among them those at `positions`.
fn errors(stream: &mut Stream, n: usize, weight: usize, positions: &[usize]) -> ErrorVector {
    let mut positions = std::collections::BTreeSet::from_iter(positions.iter().copied());
    while positions.len() < weight {
        positions.insert(stream.below(n));
    }
    let mut e = [0; 1024];
    positions.iter().for_each(|i| e[i / 8] |= 1 << (i % 8));
    e
}

/// Checks that every back end, under either check, decodes `syndrome` as expected.
fn assert_decodes(code: &Code, key: &Key, syndrome: &[u8], expected: Option<ErrorVector>) {
    for backend in Backend::supported() {
        let (decoder, is_sound) = backend.goppa_decoder(code, &key.trapdoor);
        assert!(is_sound.declassify());
        for check in [Check::Length, Check::Reencode] {
            let mut e = [!0; 1024];
            let decoded = backend.goppa_decode(&decoder, syndrome, check, &mut e).declassify();
            assert!(decoded.then_some(e) == expected, "{backend:?}, {check:?}, {code:?}");
        }
    }
}

#[test]
fn keys_and_decoding_follow_the_specification() {
    let mut stream = Stream::new("goppa keys");
    for (code, set) in sets() {
        let (coins, key, mut pi) = loop {
            let (coins, key) = generate(&code, &mut stream);
            let pi = set.field_ordering(&coins[..4 << set.m]).unwrap();
            if pi[..set.n].contains(&0) {
                break (coins, key, pi);
            }
        };
        let g = set.elements(&key.trapdoor[8..][..2 * set.t]);
        assert!(set.is_root(&g, &set.elements(&coins[4 << set.m..])));
        let (public, selection) = set.mat_gen(&g, &mut pi).unwrap();
        assert!(key.public == public);
        assert_eq!(key.trapdoor[..8], selection.to_le_bytes());
        assert!(key.trapdoor[8 + 2 * set.t..] == standard::pack(standard::control_bits(&pi)));

        let (zero, rows) = (pi.iter().position(|&x| x == 0).unwrap(), code.rows());
        for positions in [&[][..], &[zero], &[0, rows - 1, rows, set.n - 1]] {
            for weight in [0, 1, 2, set.t - 2, set.t - 1, set.t, set.t, set.t + 1, 2 * set.t] {
                let e = errors(&mut stream, set.n, weight, positions);
                let syndrome = set.encode(&key.public, &e);
                assert_decodes(&code, &key, &syndrome, (weight == set.t).then_some(e));
            }
        }
    }
}

#[test]
fn systematic_form_fails_when_the_specification_does() {
    let mut stream = Stream::new("goppa systematic");
    let [(semi_systematic, set), ..] = sets();
    let set = Set { form: (0, 0), ..set };
    let mut outcomes = [0, 0];
    while outcomes.iter().any(|&count| count < 2) {
        let (coins, twin) = generate(&semi_systematic, &mut stream);
        let mut pi = set.field_ordering(&coins[..4 << set.m]).unwrap();
        let expected = set.mat_gen(&set.elements(&twin.trapdoor[8..][..2 * set.t]), &mut pi);
        let key = attempt(&Code::N3488_T64, &coins);
        outcomes[usize::from(key.is_some())] += 1;
        assert!(key.map(|key| (key.public, u32::MAX.into())) == expected);
    }
}

#[test]
fn a_repeated_number_fails_the_attempt() {
    let [(code, _), ..] = sets();
    let (coins, _) = generate(&code, &mut Stream::new("goppa repeats"));
    let mut sorted = coins[..4 << 12].as_chunks::<4>().0.to_vec();
    sorted.sort_by_key(|&bytes| u32::from_le_bytes(bytes));
    // The pairs at the ends, and on each side of the boundary of a word and of a block.
    for rank in [1, 63, 64, 65, 256, 4095] {
        let mut coins = coins.clone();
        let number = coins.as_chunks_mut().0.iter_mut().find(|bytes| **bytes == sorted[rank]);
        *number.unwrap() = sorted[rank - 1];
        assert!(attempt(&code, &coins).is_none(), "rank {rank}");
    }
}

#[test]
fn an_element_of_the_base_field_fails_the_attempt() {
    let [(code, _), ..] = sets();
    let (mut coins, _) = generate(&code, &mut Stream::new("goppa subfield"));
    for constant in [0, 1, 0x5a] {
        coins[4 << 12..].fill(0);
        coins[4 << 12] = constant;
        assert!(attempt(&code, &coins).is_none());
    }
}

#[test]
fn an_error_outside_the_support_does_not_count() {
    // From the same coins, the shorter code is the longer one without its last columns.
    let mut stream = Stream::new("goppa support");
    let [_, _, (short, _), _, (long, set)] = sets();
    let (coins, long_key) = generate(&long, &mut stream);
    let key = attempt(&short, &coins).unwrap();
    for (last, decodes) in [(6687, true), (6688, false), (8191, false)] {
        let e = errors(&mut stream, 6688, 128, &[last]);
        assert_decodes(&short, &key, &set.encode(&long_key.public, &e), decodes.then_some(e));
    }
}

#[test]
fn encode_follows_the_specification() {
    let mut stream = Stream::new("goppa encode");
    for (code, set) in sets() {
        let (public, mut e) = (stream.bytes(code.public_len()), [0; 1024]);
        stream.fill(&mut e[..code.error_len()]);
        let expected = set.encode(&public, &e);
        for backend in Backend::supported() {
            let mut syndrome = vec![!0; code.syndrome_len()];
            backend.goppa_encode(&code, &public, &e, &mut syndrome);
            assert_eq!(syndrome, expected, "{backend:?}, {code:?}");
        }
    }
}

#[test]
fn fixed_weight_follows_the_specification() {
    let mut stream = Stream::new("goppa fixed weight");
    for (code, set) in sets() {
        let len = code.error_coins_len();
        let mut cases: Vec<Vec<u8>> = (0..200).map(|_| stream.bytes(len)).collect();
        cases.extend([vec![0; len], vec![!0; len]]);

        // Distinct candidates with one changed: to each other one, and to the edge of the range.
        let distinct: Vec<u16> = (0..len as u16 / 2).map(|i| 13 * i).collect();
        for i in 0..set.t {
            let values = [distinct[0], distinct[set.t - 1], distinct[i.saturating_sub(1)]];
            for value in values.into_iter().chain([set.n as u16 - 1, set.n as u16]) {
                let mut candidates = distinct.clone();
                candidates[i] = value;
                cases.push(candidates.iter().flat_map(|a| a.to_le_bytes()).collect());
            }
        }

        for coins in cases {
            let mut expected = set.fixed_weight(&coins);
            expected.iter_mut().for_each(|e| e.resize(1024, 0));
            for backend in Backend::supported() {
                let mut e = [!0; 1024];
                let succeeded = backend.fixed_weight(&code, &coins, &mut e);
                assert_eq!(succeeded.then(|| e.to_vec()), expected, "{backend:?}, {code:?}");
            }
        }
    }
}
