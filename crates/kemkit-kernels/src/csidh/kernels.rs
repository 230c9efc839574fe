//! What a back end supplies for CSIDH.

use super::action::act;
use super::exponents::Exponents;
use super::field::Field;
use super::integer::{Encoded, decode, encode, small};
use super::supersingular::is_supersingular;
use crate::keccak::Hash;
use crate::protect::allowance;

/// a + b, a − b, ab, a², a² + b² + ab + ab + b² as one sum of products, and b if a is zero or else a.
pub type FieldResults = [Encoded; 6];

/// One back end's kernels. Their contracts are on the methods in `dispatch.rs` that call them.
///
/// They are `unsafe` only because they may use instructions that the CPU lacks.
pub(super) struct Kernels {
    pub lanes: usize,
    /// Fewer curves than this are faster one by one.
    pub fewest: usize,
    /// How much stack `act` uses.
    pub stack: usize,
    pub act: unsafe fn(&Exponents, &mut [Encoded], &mut [Hash<'_>]),
    pub is_supersingular: unsafe fn(&Encoded) -> bool,
    pub field: unsafe fn(&[[Encoded; 2]], &mut [FieldResults]),
}

impl Kernels {
    pub const fn over<F: Field>(fewest: usize) -> Self {
        Self {
            lanes: F::LANES,
            fewest,
            stack: allowance(8 + ((160 * size_of::<F>()) >> 10)),
            act: act::<F>,
            is_supersingular: is_supersingular::<F>,
            field: field::<F>,
        }
    }
}

fn field<F: Field>(operands: &[[Encoded; 2]], results: &mut [FieldResults]) {
    let [a, b] = [0, 1].map(|i| {
        F::from_integers(|lane| operands.get(lane).map_or(small(0), |pair| decode(&pair[i])))
    });
    let mut selected = a;
    selected.assign(a.is_zero(), &b);
    let dot = F::dot(&[a, b, a, a, b], &[a, b, b, b, b]);
    let values = [a.add(&b), a.sub(&b), a.mul(&b), a.square(), dot, selected];
    for (lane, results) in results.iter_mut().enumerate() {
        *results = values.each_ref().map(|value| encode(&value.to_integer(lane)));
    }
}
