//! FIPS 203's algorithms, read literally. Slow, and not constant time.

pub const Q: i64 = 3329;

/// Coefficients in 0..q.
pub type Poly = [i64; 256];

pub fn reduce(f: &[i16; 256]) -> Poly {
    f.map(|c| i64::from(c).rem_euclid(Q))
}

fn zeta_to(exponent: usize) -> i64 {
    (0..exponent).fold(1, |power, _| power * 17 % Q)
}

fn bit_rev7(i: usize) -> usize {
    (0..7).map(|bit| (i >> bit & 1) << (6 - bit)).sum()
}

fn bit(bytes: &[u8], i: usize) -> i64 {
    i64::from(bytes[i / 8] >> (i % 8) & 1)
}

/// Formula 4.7.
pub fn compress(d: usize, x: i64) -> i64 {
    ((x << (d + 1)) + Q) / (2 * Q) % (1 << d)
}

/// Formula 4.8.
pub fn decompress(d: usize, y: i64) -> i64 {
    (2 * Q * y + (1 << d)) / (2 << d)
}

/// Algorithm 5.
pub fn byte_encode(d: usize, f: &Poly) -> Vec<u8> {
    let mut bytes = vec![0; 32 * d];
    for i in 0..256 * d {
        bytes[i / 8] |= ((f[i / d] >> (i % d) & 1) as u8) << (i % 8);
    }
    bytes
}

/// Algorithm 7, lines 5 to 15, over the given output of the XOF.
pub fn sample_ntt(stream: &[u8]) -> Vec<i16> {
    let candidates = stream.chunks(3).flat_map(|c| {
        let [c0, c1, c2] = [c[0], c[1], c[2]].map(i16::from);
        [c0 + 256 * (c1 % 16), c1 / 16 + 16 * c2]
    });
    candidates.filter(|&d| i64::from(d) < Q).collect()
}

/// Algorithm 8, without the reduction.
pub fn sample_poly_cbd(eta: usize, bytes: &[u8]) -> [i16; 256] {
    std::array::from_fn(|i| {
        let x: i64 = (0..eta).map(|j| bit(bytes, 2 * i * eta + j)).sum();
        let y: i64 = (0..eta).map(|j| bit(bytes, 2 * i * eta + eta + j)).sum();
        (x - y) as i16
    })
}

/// Algorithm 9.
pub fn ntt(mut f: Poly) -> Poly {
    let mut i = 1;
    for len in [128, 64, 32, 16, 8, 4, 2] {
        for start in (0..256).step_by(2 * len) {
            let zeta = zeta_to(bit_rev7(i));
            i += 1;
            for j in start..start + len {
                let t = zeta * f[j + len];
                f[j + len] = (f[j] - t).rem_euclid(Q);
                f[j] = (f[j] + t) % Q;
            }
        }
    }
    f
}

/// Algorithm 10.
pub fn inverse_ntt(mut f: Poly) -> Poly {
    let mut i = 127;
    for len in [2, 4, 8, 16, 32, 64, 128] {
        for start in (0..256).step_by(2 * len) {
            let zeta = zeta_to(bit_rev7(i));
            i -= 1;
            for j in start..start + len {
                let t = f[j];
                f[j] = (t + f[j + len]) % Q;
                f[j + len] = (zeta * (f[j + len] - t)).rem_euclid(Q);
            }
        }
    }
    f.map(|c| c * 3303 % Q)
}

/// Algorithms 11 and 12.
pub fn multiply_ntts(f: &Poly, g: &Poly) -> Poly {
    let mut h = [0; 256];
    for i in 0..128 {
        let gamma = zeta_to(2 * bit_rev7(i) + 1);
        let (a0, a1, b0, b1) = (f[2 * i], f[2 * i + 1], g[2 * i], g[2 * i + 1]);
        h[2 * i] = (a0 * b0 + a1 * b1 * gamma) % Q;
        h[2 * i + 1] = (a0 * b1 + a1 * b0) % Q;
    }
    h
}
