//! What a back end with vectors supplies for X25519.

use super::blind::Blind;
use super::inversion::Quotient;
use super::ladder::Operands;
use super::table::Table;

/// One back end's kernels. They leave the last division to the caller, who shares it among them.
///
/// They are `unsafe` only because they may use instructions that the CPU lacks.
pub(super) struct Kernels {
    /// How many products `ladders` takes at most.
    pub lanes: usize,
    pub ladders: unsafe fn(&[Operands<'_>], &Blind, &mut [Quotient]),
    pub ladder: unsafe fn(Operands<'_>, &Blind) -> Quotient,
    pub comb: unsafe fn(&[u8; 32], &Table, &Blind) -> Quotient,
}
