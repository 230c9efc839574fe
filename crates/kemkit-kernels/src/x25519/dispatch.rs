//! The safe calls, and the choice between the vector kernels and sequential code.

#[cfg(any(target_arch = "x86_64", target_feature = "simd128"))]
use super::lanes::{Blind, Lanes, Multiplicand};
use super::point::{Multiples, Point, Product};
use crate::backend::Backend;
use crate::protect::allowance;

/// How much stack any of these calls uses at most, and so how much to wipe after it.
pub const STACK: usize =
    allowance(if cfg!(any(target_arch = "x86_64", target_feature = "simd128")) { 11 } else { 2 });

impl Backend {
    /// X25519(`scalar`, 9).
    pub fn x25519_base(self, scalar: &[u8; 32]) -> [u8; 32] {
        let mut public = [[0; 32]];
        self.x25519_each(&[(scalar, Point::Base)], &mut public);
        public[0]
    }

    /// X25519(`scalar`, `point`). A point of small order gives all zeros, whatever the scalar.
    pub fn x25519(self, scalar: &[u8; 32], point: &[u8; 32], out: &mut [u8; 32]) {
        self.x25519_each(&[(scalar, Point::Encoded(point))], core::slice::from_mut(out));
    }

    /// Puts the result of each product in the same place in `out`.
    pub fn x25519_each(self, products: &[Product<'_>], out: &mut [[u8; 32]]) {
        if !(self.lanes_are_faster(products) && self.x25519_in_lanes(products, out)) {
            self.x25519_sequentially(products, out);
        }
    }

    /// Does [`x25519_each`](Self::x25519_each) in the vector kernels, even where they are slower. If the
    /// back end has none, it returns false.
    pub fn x25519_in_lanes(self, products: &[Product<'_>], out: &mut [[u8; 32]]) -> bool {
        let scalar = products.first().map_or(&[0; 32], |(scalar, _)| scalar);
        self.has_x25519_lanes() && self.x25519_blinded(products, &draw_blind(scalar), out)
    }
}

/// Random bytes to blind a call's coordinates with. Where the system has none, a scalar stands in. The
/// blind then repeats, but a guess at a few of the scalar's bits still predicts no coordinate.
fn draw_blind(scalar: &[u8; 32]) -> [u8; 32] {
    #[cfg(feature = "getrandom")]
    {
        let mut blind = [0; 32];
        if crate::random::fill(&mut blind).is_ok() {
            return blind;
        }
    }
    *scalar
}

#[cfg(any(target_arch = "x86_64", target_feature = "simd128"))]
impl Backend {
    /// Whether the back end has vector kernels for X25519, and so tables.
    pub fn has_x25519_lanes(self) -> bool {
        Lanes::of(self).is_some()
    }

    /// Computes the multiples of `point`, which takes about as long as three products without them.
    pub fn x25519_tabulate(self, point: &[u8; 32], multiples: &mut Multiples) {
        match Lanes::of(self) {
            Some(lanes) => lanes.tabulate(point, &mut multiples.table),
            None => multiples.table = None,
        }
    }

    /// Does [`x25519_in_lanes`](Self::x25519_in_lanes) with the given blind, which changes no result.
    pub fn x25519_blinded(
        self,
        products: &[Product<'_>],
        blind: &[u8; 32],
        out: &mut [[u8; 32]],
    ) -> bool {
        assert_eq!(products.len(), out.len());
        let products = products.iter().map(|&(scalar, point)| (scalar, multiplicand(point)));
        Lanes::of(self)
            .map(|lanes| lanes.multiply(products, &Blind::from_bytes(blind), out))
            .is_some()
    }

    /// Only dalek is the alternative, and it is slower.
    #[cfg(target_feature = "simd128")]
    fn lanes_are_faster(self, _: &[Product<'_>]) -> bool {
        true
    }

    /// Whether the vector kernels beat graviola by enough to be worth using on a cold core too.
    ///
    /// After a core has been idle, vector code slows down more than scalar code does. Intel's cores are the
    /// worst, so in general the vectors need a prepared table or five products. AMD's cores slow less. With
    /// AVX2, a product of the base point or three products is enough there, and IFMA is always faster.
    #[cfg(target_arch = "x86_64")]
    fn lanes_are_faster(self, products: &[Product<'_>]) -> bool {
        use crate::cpu::{Level, cpu_has};

        // Only AMD has SSE4a, and VAES came with Zen 3.
        let is_recent_zen = || cpu_has!("sse4a", "vaes");
        let has_table = |(_, point): &Product<'_>| {
            matches!(point, Point::Tabulated(_, Multiples { table: Some(_) }))
        };
        let has_base = products.iter().any(|(_, point)| matches!(point, Point::Base));
        let is_enough_for_zen = self.level() == Level::Avx512 || has_base || products.len() >= 3;
        products.len() >= 5
            || products.iter().any(has_table)
            || is_enough_for_zen && is_recent_zen()
            || !self.runs_graviola()
    }
}

#[cfg(any(target_arch = "x86_64", target_feature = "simd128"))]
fn multiplicand(point: Point<'_>) -> Multiplicand<'_> {
    match point {
        Point::Base => Multiplicand::base(),
        Point::Tabulated(_, Multiples { table: Some(table) }) => Multiplicand::Table(table),
        Point::Encoded(u) | Point::Tabulated(u, _) => Multiplicand::Coordinate(u),
    }
}

#[cfg(not(any(target_arch = "x86_64", target_feature = "simd128")))]
impl Backend {
    /// Returns false, because this target has no vector kernels for X25519.
    pub fn has_x25519_lanes(self) -> bool {
        false
    }

    /// Does nothing, because this target has no vector kernels to use a table.
    pub fn x25519_tabulate(self, _: &[u8; 32], _: &mut Multiples) {}

    /// Returns false, because this target has no vector kernels.
    pub fn x25519_blinded(self, _: &[Product<'_>], _: &[u8; 32], _: &mut [[u8; 32]]) -> bool {
        false
    }

    fn lanes_are_faster(self, _: &[Product<'_>]) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_call_draws_another_blind() {
        assert_ne!(super::draw_blind(&[1; 32]), super::draw_blind(&[1; 32]));
    }
}
