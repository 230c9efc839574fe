//! Every way of computing X25519 gives dalek's result, on every back end.

use kemkit_kernels::Backend;
use kemkit_kernels::x25519::{Multiples, Point, Product, has_small_order};
use kemkit_testing::{Stream, is_emulated};
use x25519_dalek::{X25519_BASEPOINT_BYTES as BASE, x25519};

type Bytes = [u8; 32];

/// Checks the sequential code, the vector kernels where the back end has them, and the default choice.
#[track_caller]
fn check(backend: Backend, products: &[Product<'_>], expected: &[Bytes]) {
    let mut out = vec![[0xa5; 32]; products.len()];
    // Dalek is the reference, and an emulator has no time to run it again.
    let calls = [Backend::x25519_each, Backend::x25519_sequentially];
    for call in calls.iter().take(if is_emulated() { 1 } else { 2 }) {
        call(backend, products, &mut out);
        assert_eq!(out, expected, "{backend:?}");
        out.fill([0xa5; 32]);
    }
    let has_lanes = backend.x25519_in_lanes(products, &mut out);
    assert_eq!(has_lanes, backend.name().starts_with("avx") || backend.name() == "simd128");
    assert!(!has_lanes || out == expected, "{backend:?}, in lanes");
}

/// Multiplies each point by its scalar: singly, side by side, and from a table. The base point too.
fn check_all_ways(backends: &[Backend], pairs: &[(Bytes, Bytes)]) {
    let shared = Vec::from_iter(pairs.iter().map(|&(scalar, point)| x25519(scalar, point)));
    let public = Vec::from_iter(pairs.iter().map(|&(scalar, _)| x25519(scalar, BASE)));
    let products = Vec::from_iter(pairs.iter().map(|(k, u)| (k, Point::Encoded(u))));
    for &backend in backends {
        check(backend, &products, &shared);
        for (i, (scalar, point)) in pairs.iter().enumerate() {
            check(backend, &products[i..=i], &shared[i..=i]);
            let mut multiples = Multiples::default();
            backend.x25519_tabulate(point, &mut multiples);
            let both = [(scalar, Point::Base), (scalar, Point::Tabulated(point, &multiples))];
            check(backend, &both, &[public[i], shared[i]]);
        }
    }
}

/// An emulator runs only the back end that it is there for.
fn backends() -> Vec<Backend> {
    if is_emulated() { vec![Backend::current()] } else { Backend::supported().collect() }
}

fn on_each_backend(pairs: &[(Bytes, Bytes)]) {
    check_all_ways(&backends(), pairs);
}

fn sample(count: usize) -> usize {
    if is_emulated() { count.div_ceil(16) } else { count }
}

fn near(low: u8, fill: u8, high: u8) -> Bytes {
    let mut bytes = [fill; 32];
    (bytes[0], bytes[31]) = (low, high);
    bytes
}

/// 0, 1, p − 1, p, p + 1 and those of order 8.
fn small_order() -> [Bytes; 7] {
    let decode = |digits| hex::decode(digits).unwrap().try_into().unwrap();
    [
        near(0, 0, 0),
        near(1, 0, 0),
        near(0xec, 0xff, 0x7f),
        near(0xed, 0xff, 0x7f),
        near(0xee, 0xff, 0x7f),
        decode("e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800"),
        decode("5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157"),
    ]
}

/// Half of these are on the twist, and most of the others have a component of small order.
#[test]
fn random_points() {
    let mut stream = Stream::new("x25519");
    let pairs = Vec::from_iter((0..sample(100)).map(|_| (stream.array(), stream.array())));
    assert!(!pairs.iter().any(|(_, point)| has_small_order(point)));
    on_each_backend(&pairs);
}

#[test]
fn points_of_small_order_give_zero_and_spoil_no_neighbour() {
    let (mut stream, mut pairs) = (Stream::new("small order"), Vec::new());
    for mut point in small_order() {
        for _ in 0..2 {
            assert!(has_small_order(&point) && x25519(stream.array(), point) == [0; 32]);
            pairs.push((stream.array(), point));
            // X25519 ignores the top bit.
            point[31] |= 0x80;
        }
        pairs.push((stream.array(), stream.array()));
    }
    on_each_backend(&pairs);
}

#[test]
fn points_from_just_below_p_up() {
    let mut stream = Stream::new("unreduced");
    let points = (0xe8..=0xff).map(|low| near(low, 0xff, if low & 1 == 0 { 0x7f } else { 0xff }));
    let pairs = Vec::from_iter(points.map(|point| (stream.array(), point)));
    for &(scalar, point) in &pairs {
        assert_eq!(has_small_order(&point), x25519(scalar, point) == [0; 32]);
    }
    on_each_backend(&pairs);
}

/// Long runs of ones and of zeros fill whole limbs, so that carries travel far.
#[test]
fn carry_heavy_scalars_and_points() {
    let mut stream = Stream::new("carries");
    let mut runs = || {
        let [flips @ .., count, first]: [u8; 6] = stream.array();
        let bit = |i: usize| {
            let flips = flips[..usize::from(count) % 5].iter();
            (flips.filter(|&&flip| usize::from(flip) <= i).count() as u8 ^ first) & 1
        };
        std::array::from_fn(|byte| (0..8).map(|i| bit(8 * byte + i) << i).sum())
    };
    let extremes = [([0; 32], BASE), ([0xff; 32], BASE)];
    on_each_backend(&Vec::from_iter((0..sample(300)).map(|_| (runs(), runs())).chain(extremes)));
}

/// The ladder's result is then small, or just below p, where the last reduction matters.
#[test]
fn results_at_the_ends_of_the_field() {
    // This scalar is 5ℓ − 1, so it keeps the u-coordinate of each point of prime order.
    let scalar = "a023cdd083ef5bb82f10d62e59e15a6800000000000000000000000000000050";
    let scalar = hex::decode(scalar).unwrap().try_into().unwrap();
    let candidates = (2..=0xeb).flat_map(|low| [near(low, 0, 0), near(low, 0xff, 0x7f)]);
    let fixed = candidates.filter(|&point| x25519(scalar, point) == point).take(sample(32));
    let pairs = Vec::from_iter(fixed.map(|point| (scalar, point)));
    assert!(pairs.len() >= sample(16));
    on_each_backend(&pairs);
}

#[test]
fn any_number_of_products_of_mixed_kinds() {
    let mut stream = Stream::new("mixed");
    let scalars = [(); 35].map(|()| stream.array());
    let points = scalars.map(|_| x25519(stream.array(), BASE));
    for backend in backends() {
        let mut multiples = Multiples::default();
        backend.x25519_tabulate(&points[0], &mut multiples);
        let kinds = (0..scalars.len()).map(|i| match i % 7 {
            2 => (Point::Base, BASE),
            5 => (Point::Tabulated(&points[0], &multiples), points[0]),
            _ => (Point::Encoded(&points[i]), points[i]),
        });
        let (products, expected): (Vec<_>, Vec<_>) =
            scalars.iter().zip(kinds).map(|(k, (point, u))| ((k, point), x25519(*k, u))).unzip();
        for len in (0..=scalars.len()).step_by(if is_emulated() { 11 } else { 1 }) {
            check(backend, &products[..len], &expected[..len]);
        }
    }
}

#[test]
#[ignore = "it takes about ten minutes in a release build"]
fn a_million_seeded_inputs() {
    let backends =
        Vec::from_iter(Backend::supported().filter(|backend| backend.has_x25519_lanes()));
    assert!(!backends.is_empty(), "this CPU has no vector kernels to compare");
    let mut stream = Stream::new("a million");
    for _ in 0..1000 {
        check_all_ways(
            &backends,
            &Vec::from_iter((0..1000).map(|_| (stream.array(), stream.array()))),
        );
    }
}
