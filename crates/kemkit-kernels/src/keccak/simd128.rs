//! Keccak on two states in WebAssembly's vectors. They have no rotation, so it takes three instructions.

use core::arch::wasm32::*;
use core::array::from_fn;

use super::kernels::Kernels;
use super::lanes::Lanes;
use super::permutation::{ROUND_CONSTANTS, Word, Words, round};
use super::portable;

pub(super) const KERNELS: Kernels = Kernels { lanes: 2, permute_lanes, ..portable::KERNELS };

#[inline(never)]
fn permute_lanes(lanes: &mut Lanes<'_>) {
    let Some([a, b]) = lanes.addresses::<u64, 2>() else { return };
    // SAFETY: the addresses come from the exclusive references in `lanes`, to 25 words each.
    let pair = |i| unsafe { v128_load64_lane::<1>(v128_load64_zero(a.add(i)), b.add(i)) };
    let (mut words, mut spare) = (from_fn(pair), [u64x2_splat(0); 25]);
    let parities = words.parities();
    let mut from = InMemory { words: &mut words, parities };
    let mut to = InMemory { words: &mut spare, parities };
    for &constant in &ROUND_CONSTANTS {
        round(&from, &mut to, constant);
        (from, to) = (to, from);
    }
    for i in 0..25 {
        let pair = from.get(i);
        // SAFETY: as above.
        unsafe {
            v128_store64_lane::<0>(pair, a.add(i));
            v128_store64_lane::<1>(pair, b.add(i));
        }
    }
}

/// A state whose words stay in linear memory, while their parities stay in registers.
///
/// Left to itself, V8 does each step of a round on all 25 words before the next step, and spills most of
/// them each time. It keeps loads and stores in order, so these make it finish one row at a time.
struct InMemory<'a> {
    words: &'a mut [v128; 25],
    parities: [v128; 5],
}

impl Words<v128> for InMemory<'_> {
    #[inline(always)]
    fn get(&self, index: usize) -> v128 {
        // SAFETY: the address is that of a reference.
        unsafe { (&raw const self.words[index]).read_volatile() }
    }

    #[inline(always)]
    #[allow(clippy::integer_division_remainder_used)] // The index is a constant.
    fn set(&mut self, index: usize, word: v128) {
        // SAFETY: the address is that of an exclusive reference.
        unsafe { (&raw mut self.words[index]).write_volatile(word) };
        let parity = &mut self.parities[index % 5];
        *parity = if index < 5 { word } else { parity.xor(word) };
    }

    #[inline(always)]
    fn parities(&self) -> [v128; 5] {
        self.parities
    }
}

impl Word for v128 {
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        v128_xor(self, other)
    }

    #[inline(always)]
    fn xor_constant(self, constant: u64) -> Self {
        v128_xor(self, u64x2_splat(constant))
    }

    #[inline(always)]
    fn rotate<const LEFT: i32, const RIGHT: i32>(self) -> Self {
        v128_or(u64x2_shl(self, LEFT as u32), u64x2_shr(self, RIGHT as u32))
    }

    #[inline(always)]
    fn chi(self, b: Self, c: Self) -> Self {
        v128_xor(self, v128_andnot(c, b))
    }
}
