//! ML-DSA-44 signatures at the edges of verification, which an honest signer hardly ever reaches.
//!
//! Under a key with t₁ = 0, the verifier's w′ is Az whatever the challenge is. So any z and any hint
//! can be given the commitment hash that fits, and only the rule under test can refuse them.

use kemkit_mldsa::ML_DSA_44;
use kemkit_testing::on_each_backend;
use ml_dsa::{MlDsa44, Signature, VerifyingKey};
use shake::{ExtendableOutput, Shake128, Shake256, Update, XofReader};

const Q: i64 = 8_380_417;
const GAMMA_1: i64 = 1 << 17;
const GAMMA_2: i64 = (Q - 1) / 88;
const BETA: i64 = 78;
const OMEGA: usize = 80;
/// Both ρ and t₁ are zero.
const KEY: [u8; 1312] = [0; _];

fn shake256<const N: usize>(parts: &[&[u8]]) -> [u8; N] {
    let mut out = [0; N];
    Shake256::default().chain(parts.concat()).finalize_xof().read(&mut out);
    out
}

fn power(base: i64, exponent: i64) -> i64 {
    (0..23).rev().fold(1, |x, bit| x * x % Q * if exponent >> bit & 1 == 1 { base } else { 1 } % Q)
}

/// The coefficients of A's entry in `row` and column 0: algorithm 30, and then the inverse NTT.
fn matrix_entry(row: u8) -> Vec<i64> {
    let mut xof = Shake128::default().chain(&KEY[..32]).chain([0, row]).finalize_xof();
    let candidates = std::iter::repeat_with(|| {
        let mut bytes = [0; 8];
        xof.read(&mut bytes[..3]);
        i64::from_le_bytes(bytes) & 0x7f_ffff
    });
    let values = Vec::from_iter(candidates.filter(|&value| value < Q).take(256));
    // Value i is the polynomial's at ζ^(2·BitRev₈(i) + 1), and ζ = 1753 has order 512.
    let roots = Vec::from_iter((0..512).map(|exponent| power(1753, exponent)));
    let coefficient = |j: usize| {
        let root = |i: u8| roots[(2 * usize::from(i.reverse_bits()) + 1) * (512 - j) % 512];
        let sum: i64 = (0..=255).zip(&values).map(|(i, value)| value * root(i) % Q).sum();
        sum % Q * power(256, Q - 2) % Q
    };
    (0..256).map(coefficient).collect()
}

/// Algorithms 36 and 40.
fn use_hint(hint: bool, r: i64) -> i64 {
    let r1 = (r + GAMMA_2 - 1) / (2 * GAMMA_2);
    let r0 = r - r1 * 2 * GAMMA_2;
    (r1 + i64::from(hint) * if r0 > 0 { 1 } else { -1 }).rem_euclid(44)
}

fn pack(values: impl Iterator<Item = i64>, width: usize) -> Vec<u8> {
    let bits = Vec::from_iter(values.flat_map(|x| (0..width).map(move |bit| (x >> bit & 1) as u8)));
    bits.chunks(8).map(|byte| byte.iter().rfold(0, |sum, bit| 2 * sum + bit)).collect()
}

/// Whether the signature of an empty message verifies, if z's first polynomial is the constant `z`, its
/// others are zero, and the hint lists `indices` for the first polynomial of w′.
fn verifies(z: i64, indices: &[u8]) -> bool {
    let w = (0..4).flat_map(matrix_entry).map(|a| (a * z).rem_euclid(Q));
    let is_hinted = |at: usize| indices.iter().any(|&index| usize::from(index) == at);
    let w1 = pack(w.enumerate().map(|(at, w)| use_hint(is_hinted(at), w)), 6);
    let mu = shake256::<64>(&[&shake256::<64>(&[&KEY]), &[0, 0]]);

    let mut signature = shake256::<32>(&[&mu, &w1]).to_vec();
    signature.extend(pack((0..1024).map(|at| GAMMA_1 - if at == 0 { z } else { 0 }), 18));
    signature.extend(indices.iter().chain([0].iter().cycle()).take(OMEGA));
    signature.extend([indices.len() as u8; 4]);

    let verdict = ML_DSA_44.verify(&KEY, b"", b"", &signature);
    let theirs = Signature::<MlDsa44>::try_from(&signature[..]).is_ok_and(|signature| {
        VerifyingKey::decode(&KEY.into()).verify_with_context(b"", b"", &signature)
    });
    assert_eq!(verdict, theirs);
    verdict
}

#[test]
fn the_response_must_be_below_its_bound() {
    on_each_backend(|| {
        for sign in [1, -1] {
            assert!(verifies(sign * (GAMMA_1 - BETA - 1), &[]));
            assert!(!verifies(sign * (GAMMA_1 - BETA), &[]));
        }
        assert!(!verifies(GAMMA_1, &[]));
    });
}

#[test]
fn a_hint_on_zero_low_bits_steps_down() {
    on_each_backend(|| assert!(verifies(0, &[0, 9, 255])));
}

#[test]
fn a_hint_has_one_encoding() {
    on_each_backend(|| {
        assert!(verifies(5, &[3, 4]));
        assert!(!verifies(5, &[4, 3]));
        assert!(!verifies(5, &[3, 3, 4]));
        assert!(verifies(5, &Vec::from_iter(0..OMEGA as u8)));
    });
}
