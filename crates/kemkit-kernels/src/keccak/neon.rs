//! Keccak on two states in the vector registers, and at the same time on a third in the integer
//! registers.
//!
//! The third state is where the gain comes from: by LLVM's scheduling models, many cores take as
//! long for two states in vectors as for two in turn on their integer units. That holds even with
//! the SHA-3 instructions, which the Neoverse cores run on one pipeline only.

use core::arch::aarch64::*;
use core::array::from_fn;

use super::kernels::Kernels;
use super::lanes::Lanes;
use super::permutation::{Word, permute_words};
use super::portable;

pub(super) const KERNELS: Kernels = Kernels { lanes: 3, permute_lanes, ..portable::KERNELS };

pub(super) const SHA3_KERNELS: Kernels = Kernels {
    // Apple's cores run these instructions on every pipeline, so a third state would slow them down.
    lanes: if cfg!(target_vendor = "apple") { 2 } else { 3 },
    permute_lanes: permute_lanes_with_sha3,
    ..KERNELS
};

#[target_feature(enable = "neon")]
fn permute_lanes(lanes: &mut Lanes<'_>) {
    // SAFETY: without `SHA3`, `permute` needs only NEON, which this function enables.
    unsafe { permute::<false>(lanes) }
}

#[target_feature(enable = "sha3")]
fn permute_lanes_with_sha3(lanes: &mut Lanes<'_>) {
    // SAFETY: this function enables the SHA-3 instructions.
    unsafe { permute::<true>(lanes) }
}

/// # Safety
/// With `SHA3`, the CPU must have those instructions.
#[inline(always)]
unsafe fn permute<const SHA3: bool>(lanes: &mut Lanes<'_>) {
    let Some([a, b, c]) = lanes.addresses::<u64, 3>() else { return };
    // SAFETY: the addresses come from the exclusive references in `lanes`, to 25 words each.
    unsafe {
        let mut pairs: [_; 25] =
            from_fn(|i| Two::<SHA3>(vcombine_u64(vld1_u64(a.add(i)), vld1_u64(b.add(i)))));
        if c == a {
            permute_words(&mut pairs);
        } else {
            let mut words = from_fn(|i| Three(pairs[i], *c.add(i)));
            permute_words(&mut words);
            for (i, Three(pair, third)) in words.into_iter().enumerate() {
                (pairs[i], *c.add(i)) = (pair, third);
            }
        }
        for (i, Two(pair)) in pairs.into_iter().enumerate() {
            vst1q_lane_u64::<0>(a.add(i), pair);
            vst1q_lane_u64::<1>(b.add(i), pair);
        }
    }
}

/// The same word of two states. Only [`permute`] creates this type, so its methods may use the
/// instructions that `permute` requires.
#[derive(Clone, Copy)]
struct Two<const SHA3: bool>(uint64x2_t);

impl<const SHA3: bool> Word for Two<SHA3> {
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { veorq_u64(self.0, other.0) })
    }

    #[inline(always)]
    fn xor_constant(self, constant: u64) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        self.xor(Self(unsafe { vdupq_n_u64(constant) }))
    }

    #[inline(always)]
    fn rotate<const LEFT: i32, const RIGHT: i32>(self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { vsriq_n_u64::<RIGHT>(vshlq_n_u64::<LEFT>(self.0), self.0) })
    }

    #[inline(always)]
    fn chi(self, b: Self, c: Self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        unsafe {
            if SHA3 { Self(bcax(self.0, c.0, b.0)) } else { self.xor(Self(vbicq_u64(c.0, b.0))) }
        }
    }

    #[inline(always)]
    fn xor3(self, b: Self, c: Self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        if SHA3 { Self(unsafe { eor3(self.0, b.0, c.0) }) } else { self.xor(b).xor(c) }
    }

    #[inline(always)]
    fn xor_rotated(self, other: Self) -> Self {
        if SHA3 {
            // SAFETY: a value of this type proves that the CPU has the instructions.
            return Self(unsafe { rax1(self.0, other.0) });
        }
        self.xor(other.rotate::<1, 63>())
    }

    #[inline(always)]
    fn rotate_xor<const LEFT: i32, const RIGHT: i32>(self, other: Self) -> Self {
        if SHA3 {
            // SAFETY: a value of this type proves that the CPU has the instructions.
            return Self(unsafe { xar::<RIGHT>(self.0, other.0) });
        }
        self.xor(other).rotate::<LEFT, RIGHT>()
    }
}

/// The compiler inlines these intrinsics only into a function that enables their feature, which a
/// trait's method cannot do.
macro_rules! inlinable {
    ($($name:ident$(<$constant:ident>)?($($argument:ident),+) = $intrinsic:ident;)+) => {$(
        #[inline]
        #[target_feature(enable = "sha3")]
        fn $name$(<const $constant: i32>)?($($argument: uint64x2_t),+) -> uint64x2_t {
            $intrinsic$(::<$constant>)?($($argument),+)
        }
    )+};
}
inlinable! {
    bcax(a, b, c) = vbcaxq_u64;
    eor3(a, b, c) = veor3q_u64;
    rax1(a, b) = vrax1q_u64;
    xar<RIGHT>(a, b) = vxarq_u64;
}

/// The same word of three states.
#[derive(Clone, Copy)]
struct Three<const SHA3: bool>(Two<SHA3>, u64);

impl<const SHA3: bool> Word for Three<SHA3> {
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(self.0.xor(other.0), self.1.xor(other.1))
    }

    #[inline(always)]
    fn xor_constant(self, constant: u64) -> Self {
        Self(self.0.xor_constant(constant), self.1.xor_constant(constant))
    }

    #[inline(always)]
    fn rotate<const LEFT: i32, const RIGHT: i32>(self) -> Self {
        Self(self.0.rotate::<LEFT, RIGHT>(), self.1.rotate::<LEFT, RIGHT>())
    }

    #[inline(always)]
    fn chi(self, b: Self, c: Self) -> Self {
        Self(self.0.chi(b.0, c.0), self.1.chi(b.1, c.1))
    }

    #[inline(always)]
    fn xor3(self, b: Self, c: Self) -> Self {
        Self(self.0.xor3(b.0, c.0), self.1.xor3(b.1, c.1))
    }

    #[inline(always)]
    fn xor_rotated(self, other: Self) -> Self {
        Self(self.0.xor_rotated(other.0), self.1.xor_rotated(other.1))
    }

    #[inline(always)]
    fn rotate_xor<const LEFT: i32, const RIGHT: i32>(self, other: Self) -> Self {
        Self(self.0.rotate_xor::<LEFT, RIGHT>(other.0), self.1.rotate_xor::<LEFT, RIGHT>(other.1))
    }
}
