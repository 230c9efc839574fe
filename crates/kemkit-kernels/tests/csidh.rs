//! CSIDH's field against schoolbook arithmetic, and its action against CTIDH's known answer.

use kemkit_kernels::Backend;
use kemkit_kernels::csidh::{Encoded, Exponents};
use kemkit_kernels::keccak::{Function, Hash};
use kemkit_testing::stack::Residue;
use kemkit_testing::{Stream, cases, is_emulated};

const BASE: Encoded = [0; 64];

fn small(value: u8) -> Encoded {
    std::array::from_fn(|i| if i == 0 { value } else { 0 })
}

fn p() -> Encoded {
    let hex = "7bc8c63305b9811b35a8ac57f41b72c2254f0b1fcc3067510755f367c5c6aaa7\
               cdc92293c6fcfb5a428cc8ed3a082db44a4c3e5ed1b08afcbf890f748f8eb465";
    hex::decode(hex).unwrap().try_into().unwrap()
}

/// a + sign·b over the integers, unless that is negative.
fn combine(a: &Encoded, sign: i128, b: &Encoded) -> Option<Encoded> {
    let (mut result, mut carry) = (*a, 0);
    for (word, b) in result.as_chunks_mut().0.iter_mut().zip(b.as_chunks().0) {
        carry += i128::from(u64::from_le_bytes(*word)) + sign * i128::from(u64::from_le_bytes(*b));
        (*word, carry) = ((carry as u64).to_le_bytes(), carry >> 64);
    }
    (carry == 0).then_some(result)
}

fn add(a: &Encoded, b: &Encoded, p: &Encoded) -> Encoded {
    let sum = combine(a, 1, b).unwrap();
    combine(&sum, -1, p).unwrap_or(sum)
}

fn negate(a: &Encoded, p: &Encoded) -> Encoded {
    add(&combine(p, -1, a).unwrap(), &BASE, p)
}

fn multiply(a: &Encoded, b: &Encoded, p: &Encoded) -> Encoded {
    (0..512).rev().fold(BASE, |product, bit| {
        let doubled = add(&product, &product, p);
        if b[bit / 8] >> (bit % 8) & 1 == 1 { add(&doubled, a, p) } else { doubled }
    })
}

/// a/2ⁿ.
fn halved(a: &Encoded, n: usize, p: &Encoded) -> Encoded {
    (0..n).fold(*a, |a, _| {
        let even = combine(&a, i128::from(a[0] & 1), p).unwrap();
        std::array::from_fn(|i| even[i] >> 1 | even.get(i + 1).map_or(0, |next| next << 7))
    })
}

/// Emulators run only the back end that they were started for.
fn backends() -> impl Iterator<Item = Backend> {
    Backend::supported()
        .filter(|backend| !is_emulated() || backend.name() == Backend::current().name())
}

fn act(backend: Backend, exponents: &Exponents, curves: &[Encoded]) -> Vec<Encoded> {
    let coins = |lane| Hash::of(backend, Function::SHAKE256, &[lane as u8], &[]);
    let (mut curves, mut coins) = (curves.to_vec(), Vec::from_iter((0..curves.len()).map(coins)));
    let ((), residue) = Residue::of(|| backend.csidh_act(exponents, &mut curves, &mut coins));
    let (depth, unwiped) = (residue.depth(), residue.unwiped_below(1 << 10));
    assert!(unwiped <= 160, "{backend:?} leaves {unwiped} bytes, and went {depth} deep");
    curves
}

#[test]
fn the_field_agrees_with_schoolbook_arithmetic() {
    let (p, mut stream) = (&p(), Stream::new("csidh field"));
    let mut ones = [0xff; 64];
    ones[63] = 0x3f;
    let mut edges = vec![BASE, small(1), negate(&small(1), p), ones];
    // The same limbs arise in Montgomery form from these, divided by each back end's factor.
    for bits in [512, 520, 522] {
        edges.extend([edges[2], ones].map(|edge| halved(&edge, bits, p)));
    }
    let mut operands = Vec::from_iter(edges.iter().flat_map(|a| edges.iter().map(|b| [*a, *b])));
    while operands.len() < if is_emulated() { 112 } else { 2048 } {
        let mut pair = [stream.array(), stream.array()];
        pair.iter_mut().for_each(|value: &mut Encoded| value[63] %= p[63]);
        operands.push(pair);
    }
    let expected = Vec::from_iter(operands.iter().map(|[a, b]| {
        let [aa, ab, bb] = [[a, a], [a, b], [b, b]].map(|[x, y]| multiply(x, y, p));
        let dot = [ab, bb, ab, bb].iter().fold(aa, |sum, term| add(&sum, term, p));
        [add(a, b, p), add(a, &negate(b, p), p), ab, aa, dot, if *a == BASE { *b } else { *a }]
    }));
    for backend in backends() {
        for lanes in [1, backend.csidh_lanes()] {
            for (operands, expected) in operands.chunks(lanes).zip(expected.chunks(lanes)) {
                let mut results = vec![[BASE; 6]; lanes];
                backend.csidh_field(operands, &mut results);
                assert_eq!(results, expected, "{backend:?}, {lanes} lanes, {operands:02x?}");
            }
        }
    }
}

/// The file has its curves in Montgomery form. The lanes alternate between two curves.
#[test]
fn the_action_gives_ctidhs_known_answer_in_every_lane() {
    for case in cases("csidh/ctidh-512.json") {
        let alice: [u8; 74] = case.bytes("alice_sk").try_into().unwrap();
        let alice = Exponents::from_public(&alice.map(u8::cast_signed)).unwrap();
        let curve = |name| halved(&case.bytes(name).try_into().unwrap(), 512, &p());
        let inputs = [curve("bob_pk"), BASE].repeat(4);
        let images = [curve("ss"), curve("alice_pk")].repeat(4);
        for backend in backends() {
            assert!(backend.is_supersingular(&inputs[0]), "{backend:?}");
            // The scalar kernels of an emulated back end are the portable ones.
            let scalar = (!is_emulated()).then_some(1);
            for count in scalar.into_iter().chain([backend.csidh_lanes()]) {
                assert_eq!(act(backend, &alice, &inputs[..count]), images[..count], "{backend:?}");
            }
        }
    }
}

/// Between them, these keys use every prime in both directions, each batch's whole bound, and only dummies.
#[test]
fn opposite_exponents_cancel_on_different_curves_side_by_side() {
    let backend = Backend::current();
    let mut stream = Stream::new("curves");
    let mut curves = Vec::from_iter(
        (0..backend.csidh_lanes().max(2))
            .map(|_| act(backend, &Exponents::sample(&stream.array()), &[BASE])[0]),
    );
    // One more is left over for the scalar kernels.
    curves.push(BASE);
    let both_ways = |values: [i8; 74]| {
        [values, values.map(|e| -e)].map(|values| Exponents::from_public(&values).unwrap())
    };
    let pairs = [
        both_ways(std::array::from_fn(|i| if i % 2 == 0 { 1 } else { -1 })),
        [0, 0xff].map(|byte| Exponents::sample(&[byte; _])),
    ];
    for [forth, back] in &pairs {
        let images = act(backend, forth, &curves);
        assert!(images.iter().zip(&curves).all(|(image, curve)| image != curve));
        assert_eq!(images[1], act(backend, forth, &curves[1..2])[0]);
        assert_eq!(act(backend, back, &images), curves);
    }
    assert_eq!(act(backend, &both_ways([0; 74])[0], &curves), curves);
}

#[test]
fn only_supersingular_curves_pass() {
    let (p, mut stream) = (&p(), Stream::new("ordinary"));
    for backend in backends() {
        for curve in [BASE, small(6), negate(&small(6), p)] {
            assert!(backend.is_supersingular(&curve), "{backend:?}");
        }
        let unreduced = [*p, combine(p, 1, &small(6)).unwrap(), [0xff; 64]];
        let mut random: Encoded = stream.array();
        random[63] &= 0x3f;
        let others = [small(2), negate(&small(2), p), small(1), small(3), random];
        for curve in unreduced.iter().chain(&others) {
            assert!(!backend.is_supersingular(curve), "{backend:?}: {curve:02x?}");
        }
    }
}
