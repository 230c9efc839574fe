//! The points on which X25519 gives all zeros.

/// Whether X25519 gives all zeros on `point`, which it then does for every scalar.
pub fn has_small_order(point: &[u8; 32]) -> bool {
    let halves = point.as_chunks().0;
    let (low, high) = (u128::from_le_bytes(halves[0]), u128::from_le_bytes(halves[1]));
    const TOP: u128 = u128::MAX >> 1;
    const P_LOW: u128 = u128::MAX - 18;
    match (high & TOP, low) {
        // 0, 1 and -1, and the first two again as p and p + 1.
        (0, _) => low <= 1,
        (TOP, _) => low.abs_diff(P_LOW) <= 1,
        // The points of order 8.
        (0x00b8495f16056286fdb1329ceb8d09da, 0x6ac49ff1fae35616aeb8413b7c7aebe0) => true,
        (0x57119fd0dd4e22d8868e1c58c45c4404, 0x5bef839c55b1d0b1248c50a3bc959c5f) => true,
        _ => false,
    }
}
