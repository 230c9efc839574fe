//! The table of X25519's vector kernels, and sharing a call's products out among them.

use super::blind::Blind;
use super::element::Element;
use super::inversion::{MAX_QUOTIENTS, Quotient, divide};
use super::kernels::Kernels;
use super::ladder::Operands;
use super::table::{BASE, Table};
use super::vector::MAX_LANES;
use crate::backend::Backend;
use crate::cpu::Level;

// SAFETY: the kernels of each row enable only features that its level has.
static KERNELS: crate::table::Table<Option<Kernels>> = unsafe {
    crate::table::Table::new(&[
        (Level::Portable, &None),
        #[cfg(target_arch = "x86_64")]
        (Level::Avx2, &Some(super::avx2::KERNELS)),
        #[cfg(target_arch = "x86_64")]
        (Level::Avx512, &Some(super::avx512::KERNELS)),
        #[cfg(target_feature = "simd128")]
        (Level::Simd128, &Some(super::simd128::KERNELS)),
    ])
};

/// Ladders side by side take the same time however many lanes are used. Fewer than this are faster singly.
const MIN_SIDE_BY_SIDE: usize = 3;

/// A point, in the form that decides its kernel.
#[derive(Clone, Copy)]
pub(in crate::x25519) enum Multiplicand<'a> {
    Coordinate(&'a [u8; 32]),
    Table(&'a Table),
}

impl Multiplicand<'_> {
    pub fn base() -> Self {
        Self::Table(&BASE)
    }
}

/// Vector kernels that this CPU can run.
#[derive(Clone, Copy)]
pub(in crate::x25519) struct Lanes(&'static Kernels);

impl Lanes {
    pub fn of(backend: Backend) -> Option<Self> {
        KERNELS.get(backend).as_ref().map(Self)
    }

    /// Builds the table of the point `u` in place, unless the point is on the twist.
    pub fn tabulate(self, u: &[u8; 32], table: &mut Option<Table>) {
        *table = const { Some(Table::EMPTY) };
        if !table.as_mut().is_some_and(|table| table.fill(Element::from_bytes(u))) {
            *table = None;
        }
    }

    /// Fills `out` with the results of as many products.
    pub fn multiply<'a>(
        self,
        mut products: impl Iterator<Item = (&'a [u8; 32], Multiplicand<'a>)>,
        blind: &Blind,
        mut out: &mut [[u8; 32]],
    ) {
        while let Some(out @ [_, ..]) = out.split_off_mut(..out.len().min(MAX_QUOTIENTS)) {
            let mut quotients = [Quotient::ZERO; MAX_QUOTIENTS];
            let quotients = &mut quotients[..out.len()];
            let mut waiting = Waiting::new(self, blind);
            for (place, (scalar, point)) in (0..out.len()).zip(&mut products) {
                match point {
                    Multiplicand::Coordinate(u) => waiting.push((scalar, u), place, quotients),
                    Multiplicand::Table(table) => {
                        // SAFETY: `self` came from the row of a back end that this CPU has.
                        quotients[place] = unsafe { (self.0.comb)(scalar, table, blind) };
                    }
                }
            }
            waiting.run(quotients);
            divide(quotients, out);
        }
    }
}

/// Ladders that wait for the lanes to fill, each with the place of its result.
struct Waiting<'a> {
    kernels: Lanes,
    blind: &'a Blind,
    operands: [Operands<'a>; MAX_LANES],
    places: [usize; MAX_LANES],
    len: usize,
}

impl<'a> Waiting<'a> {
    fn new(kernels: Lanes, blind: &'a Blind) -> Self {
        Self {
            kernels,
            blind,
            operands: [(&[0; 32], &[0; 32]); MAX_LANES],
            places: [0; MAX_LANES],
            len: 0,
        }
    }

    fn push(&mut self, operands: Operands<'a>, place: usize, quotients: &mut [Quotient]) {
        (self.operands[self.len], self.places[self.len]) = (operands, place);
        self.len += 1;
        if self.len == self.kernels.0.lanes {
            self.run(quotients);
        }
    }

    fn run(&mut self, quotients: &mut [Quotient]) {
        let (Lanes(kernels), operands) = (self.kernels, &self.operands[..self.len]);
        let mut results = [Quotient::ZERO; MAX_LANES];
        if self.len >= MIN_SIDE_BY_SIDE.min(kernels.lanes) {
            // SAFETY: the kernels came from the row of a back end that this CPU has.
            unsafe { (kernels.ladders)(operands, self.blind, &mut results) };
        } else {
            for (&operands, result) in operands.iter().zip(&mut results) {
                // SAFETY: as above.
                *result = unsafe { (kernels.ladder)(operands, self.blind) };
            }
        }
        for (&place, result) in self.places[..self.len].iter().zip(results) {
            quotients[place] = result;
        }
        self.len = 0;
    }
}
