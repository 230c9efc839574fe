//! X25519 gives the same results from each crate that a back end may take it from.

use kemkit_kernels::Backend;
use kemkit_kernels::x25519::has_small_order;
use kemkit_testing::Stream;

#[test]
fn random_unreduced_and_small_order_points() {
    let near = |low: u8, fill: u8, high: u8| {
        let mut point = [fill; 32];
        (point[0], point[31]) = (low, high);
        point
    };
    let order_eight = |digits: &str, top: u8| {
        let mut point: [u8; 32] = hex::decode(digits).unwrap().try_into().unwrap();
        point[31] |= top;
        point
    };
    // 0, 1, p − 1, p, p + 1 and those of order 8, with and without the ignored top bit.
    let small_order = [0, 0x80].map(|top| {
        [
            near(0, 0, top),
            near(1, 0, top),
            near(0xec, 0xff, 0x7f | top),
            near(0xed, 0xff, 0x7f | top),
            near(0xee, 0xff, 0x7f | top),
            order_eight("e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800", top),
            order_eight("5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157", top),
        ]
    });
    let others = [near(2, 0, 0), near(0xeb, 0xff, 0x7f), near(0xef, 0xff, 0x7f), [0xff; 32]];
    let mut stream = Stream::new("x25519");
    let random: Vec<_> = (0..50).map(|_| stream.array()).collect();
    for point in small_order.as_flattened().iter().chain(&random).chain(&others) {
        let scalar = stream.array();
        let expected = x25519_dalek::x25519(scalar, *point);
        assert_eq!(expected == [0; 32], small_order.as_flattened().contains(point));
        assert_eq!(expected == [0; 32], has_small_order(point));
        for backend in Backend::supported() {
            let mut shared = [0xa5; 32];
            backend.x25519(&scalar, point, &mut shared);
            assert_eq!(shared, expected, "{backend:?}");
            assert_eq!(
                backend.x25519_base(&scalar),
                x25519_dalek::x25519(scalar, near(9, 0, 0)),
                "{backend:?}"
            );
        }
    }
}
