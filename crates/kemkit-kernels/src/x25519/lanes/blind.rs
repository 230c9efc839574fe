//! Randomized projective coordinates, from Coron, "Resistance against Differential Power Analysis for
//! Elliptic Curve Cryptosystems".
//!
//! On a Zen 3, the same vector instructions take up to a nanosecond more or less per product, depending on
//! their operands' values. So a product starts from coordinates that are scaled by a random λ, and a scalar
//! that is used again meets other values each time. The last division cancels λ.

use super::element::words_of;
use super::field::Field;
use super::vector::{MAX_LANES, Vector};

/// The factor λ. It is at least 2²⁵³ and below 2²⁵⁴, and so it is not zero modulo p.
pub(in crate::x25519) struct Blind([u64; 4]);

impl Blind {
    pub fn from_bytes(bytes: &[u8; 32]) -> Self {
        let [a, b, c, d] = words_of(bytes);
        Self([a, b, c, d >> 3 | 1 << 61])
    }

    /// λ in every lane.
    #[inline(always)]
    pub(super) fn in_lanes<F: Field>(&self) -> F {
        let [a, b, c, d] = self.0.map(|word| [word; MAX_LANES]);
        F::from_words(&[
            F::Vector::load(&a),
            F::Vector::load(&b),
            F::Vector::load(&c),
            F::Vector::load(&d),
        ])
    }
}
