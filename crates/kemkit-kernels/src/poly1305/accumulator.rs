//! Poly1305's arithmetic in 64-bit words. The vector kernels also use it, for the key's powers and
//! for the end of the message.

use crate::ct::hide;

/// The clamped evaluation point.
#[derive(Clone, Copy)]
pub(super) struct Point(pub u128);

impl Point {
    #[inline(always)]
    pub fn of(key: &[u8; 32]) -> Self {
        Self(u128::from_le_bytes(key.as_chunks().0[0]) & 0x0fff_fffc_0fff_fffc_0fff_fffc_0fff_ffff)
    }
}

/// `low + high · 2¹²⁸` mod 2¹³⁰ − 5. Between blocks, `high` is at most 4.
#[derive(Clone, Copy, Default)]
pub(super) struct Accumulator {
    pub low: u128,
    pub high: u64,
}

impl Accumulator {
    #[inline(always)]
    fn plus(self, low: u128, high: u64) -> Self {
        let (sum, overflows) = self.low.overflowing_add(low);
        // WebAssembly has no carry flag. It would get a `select`, which an engine may make a branch of.
        let carry = match cfg!(target_arch = "wasm32") {
            true => ((self.low & low | (self.low | low) & !sum) >> 127) as u64,
            false => u64::from(overflows),
        };
        Self { low: sum, high: self.high + high + carry }
    }

    /// Multiplies by r. `high` may be up to 7.
    #[inline(always)]
    pub fn times(self, Point(r): Point) -> Self {
        let wide = |a: u64, b: u64| u128::from(a) * u128::from(b);
        let (h0, h1, h2) = (self.low as u64, (self.low >> 64) as u64, self.high);
        let (r0, r1) = (r as u64, (r >> 64) as u64);
        // Clamping makes r1 a multiple of 4, so r1 · 2¹²⁸ is r1 · 5/4.
        let wrapped_r1 = r1 + (r1 >> 2);

        let d0 = wide(h0, r0) + wide(h1, wrapped_r1);
        let d1 = wide(h0, r1) + wide(h1, r0) + u128::from(h2 * wrapped_r1) + (d0 >> 64);
        let d2 = h2 * r0 + (d1 >> 64) as u64;

        Self::folded(u128::from(d0 as u64) | d1 << 64, d2)
    }

    /// `low + high · 2¹²⁸`, with the bits from 2¹³⁰ up wrapped around.
    #[inline(always)]
    pub fn folded(low: u128, high: u64) -> Self {
        Self { low, high: high & 3 }.plus(u128::from((high >> 2) + (high & !3)), 0)
    }

    /// Absorbs the end of the message and adds the key's second half.
    #[inline(always)]
    pub fn finish(mut self, key: &[u8; 32], message: &[u8]) -> [u8; 16] {
        let r = Point::of(key);
        let (blocks, partial) = message.as_chunks();
        for block in blocks {
            self = self.plus(u128::from_le_bytes(*block), 1).times(r);
        }
        if !partial.is_empty() {
            let mut block = [0; 16];
            block[..partial.len()].copy_from_slice(partial);
            block[partial.len()] = 1;
            self = self.plus(u128::from_le_bytes(block), 0).times(r);
        }
        // The value is below twice the prime, and reaches the prime if adding 5 reaches 2¹³⁰.
        let mut wraps = self.plus(5, 0).high >> 2;
        hide(&mut wraps);
        let reduced = self.low.wrapping_add(u128::from(5 * wraps));
        let s = u128::from_le_bytes(key.as_chunks().0[1]);
        reduced.wrapping_add(s).to_le_bytes()
    }
}
