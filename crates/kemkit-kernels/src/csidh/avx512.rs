//! The field with eight lanes, on AVX-512 IFMA: ten limbs in radix 2⁵², in Montgomery form.
//!
//! An element is below 2p and its limbs are below 2⁵². The Montgomery factor is 2⁵²⁰, which exceeds 512p.
//! So a sum of up to 128 products, which is below 512p², reduces to less than 2p with no subtraction.

use core::arch::x86_64::*;
use core::slice::from_ref;

use super::field::{Field, Lanes};
use super::integer::{self, Integer, MINUS_P_INVERSE, P, power_of_two, small};
use super::kernels::Kernels;
use super::scalar::assign_if;
use crate::simd::avx512::{load, opaque, store};
use crate::simd::unrolled;

pub(super) const KERNELS: Kernels = Kernels::over::<Wide>();

const LIMBS: usize = 10;
const LOW_BITS: u64 = (1 << 52) - 1;
const MODULUS: [u64; LIMBS] = split(&P);
const TWICE_MODULUS: [u64; LIMBS] = split(&integer::add(&P, &P));

/// Each limb, for each lane. Only the kernels above name this type, and they run only on a CPU with IFMA.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Wide([[u64; 8]; LIMBS]);

/// Changes the radix from 2⁶⁴ to 2⁵².
const fn split(integer: &Integer) -> [u64; LIMBS] {
    let (mut limbs, mut i) = ([0; LIMBS], 0);
    while i < LIMBS {
        let (word, shift) = ((52 * i) >> 6, (52 * i) & 63);
        let next = if word < 7 { integer[word + 1] } else { 0 };
        limbs[i] = (((next as u128) << 64 | integer[word] as u128) >> shift) as u64 & LOW_BITS;
        i += 1;
    }
    limbs
}

impl Wide {
    const fn splat(integer: &Integer) -> Self {
        let (limbs, mut wide, mut i) = (split(integer), [[0; 8]; LIMBS], 0);
        while i < LIMBS {
            wide[i] = [limbs[i]; 8];
            i += 1;
        }
        Self(wide)
    }
}

/// Implements each method by the function of its name.
macro_rules! with_ifma {
    ($(fn $name:ident($($self:ident: $receiver:ty)? $(,$argument:ident: $type:ty)*) $(-> $result:ty)?;)+) => {$(
        #[inline(always)]
        fn $name($($self: $receiver,)? $($argument: $type),*) $(-> $result)? {
            // SAFETY: the CPU has IFMA, as `Wide` says.
            unsafe { $name($($self,)? $($argument),*) }
        }
    )+};
}

impl Field for Wide {
    const LANES: usize = 8;
    const ZERO: Self = Self::splat(&small(0));
    const ONE: Self = Self::splat(&power_of_two(520));

    fn from_integers(mut integer: impl FnMut(usize) -> Integer) -> Self {
        let mut plain = Self::ZERO;
        for lane in 0..Self::LANES {
            for (limb, value) in plain.0.iter_mut().zip(split(&integer(lane))) {
                limb[lane] = value;
            }
        }
        plain.mul(&const { Self::splat(&power_of_two(2 * 520)) })
    }

    fn to_integer(&self, lane: usize) -> Integer {
        let mut words = [0; 9];
        for (i, limb) in self.mul(&const { Self::splat(&small(1)) }).0.iter().enumerate() {
            let (word, shifted) = ((52 * i) >> 6, u128::from(limb[lane]) << ((52 * i) & 63));
            words[word] |= shifted as u64;
            words[word + 1] |= (shifted >> 64) as u64;
        }
        let [value @ .., _] = words;
        let (mut reduced, was_below) = integer::subtract(&value, &P);
        assign_if(was_below.into(), &mut reduced, &value);
        reduced
    }

    #[inline(always)]
    fn mul(&self, other: &Self) -> Self {
        Self::dot(from_ref(self), from_ref(other))
    }

    with_ifma! {
        fn add(self: &Self, other: &Self) -> Self;
        fn sub(self: &Self, other: &Self) -> Self;
        fn square(self: &Self) -> Self;
        fn dot(, a: &[Self], b: &[Self]) -> Self;
        fn is_zero(self: &Self) -> Lanes;
        fn assign(self: &mut Self, lanes: Lanes, other: &Self);
    }
}

/// Repeats a block for each limb's index, so that arrays of vectors stay in registers.
macro_rules! each_limb {
    ($index:ident, $body:expr) => {{
        unrolled!(for $index in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] {
            $body
        });
    }};
}

#[inline]
#[target_feature(enable = "avx512f")]
fn splat(value: u64) -> __m512i {
    _mm512_set1_epi64(value as i64)
}

/// Carries signed limbs upwards. The highest one keeps the sign.
#[inline]
#[target_feature(enable = "avx512f")]
fn carry(limbs: &mut [__m512i; LIMBS]) {
    unrolled!(for i in [0, 1, 2, 3, 4, 5, 6, 7, 8] {
        limbs[i + 1] = _mm512_add_epi64(limbs[i + 1], _mm512_srai_epi64::<52>(limbs[i]));
        limbs[i] = _mm512_and_si512(limbs[i], splat(LOW_BITS));
    });
}

/// Takes uncarried limbs of a value from 0 up to 2p.
#[inline]
#[target_feature(enable = "avx512f")]
fn finish(limbs: &mut [__m512i; LIMBS]) -> Wide {
    carry(limbs);
    let mut result = Wide::ZERO;
    each_limb!(i, store(&mut result.0[i], limbs[i]));
    result
}

/// Takes uncarried limbs of a value from −2p up to 2p, and adds 2p where it is negative.
#[inline]
#[target_feature(enable = "avx512f")]
fn raise(limbs: &mut [__m512i; LIMBS]) -> Wide {
    let mut top = limbs[0];
    unrolled!(for i in [1, 2, 3, 4, 5, 6, 7, 8, 9] {
        top = _mm512_add_epi64(limbs[i], _mm512_srai_epi64::<52>(top));
    });
    let is_negative = opaque(_mm512_srai_epi64::<63>(top));
    each_limb!(i, {
        limbs[i] =
            _mm512_add_epi64(limbs[i], _mm512_and_si512(is_negative, splat(TWICE_MODULUS[i])));
    });
    finish(limbs)
}

#[inline(never)]
#[target_feature(enable = "avx512f")]
fn add(a: &Wide, b: &Wide) -> Wide {
    let mut limbs = [splat(0); LIMBS];
    each_limb!(i, {
        let sum = _mm512_add_epi64(load(&a.0[i]), load(&b.0[i]));
        limbs[i] = _mm512_sub_epi64(sum, splat(TWICE_MODULUS[i]));
    });
    raise(&mut limbs)
}

#[inline(never)]
#[target_feature(enable = "avx512f")]
fn sub(a: &Wide, b: &Wide) -> Wide {
    let mut limbs = [splat(0); LIMBS];
    each_limb!(i, limbs[i] = _mm512_sub_epi64(load(&a.0[i]), load(&b.0[i])));
    raise(&mut limbs)
}

/// The columns of a product. Each gets at most 20 halves of 52 bits from each product and from the
/// reduction, so that there is room for 100 products.
type Columns = [__m512i; 2 * LIMBS];

/// Adds the two halves of a product to a column and the next.
macro_rules! accumulate {
    ($columns:ident[$i:expr], $a:expr, $b:expr) => {{
        let (i, a, b) = ($i, $a, $b);
        $columns[i] = _mm512_madd52lo_epu64($columns[i], a, b);
        $columns[i + 1] = _mm512_madd52hi_epu64($columns[i + 1], a, b);
    }};
}

/// Divides the columns by 2⁵²⁰ modulo p. It is a macro so that they stay in registers.
macro_rules! reduce {
    ($columns:ident) => {{
        each_limb!(i, {
            let inverse = splat(MINUS_P_INVERSE & LOW_BITS);
            let multiple = _mm512_madd52lo_epu64(splat(0), $columns[i], inverse);
            each_limb!(j, accumulate!($columns[i + j], multiple, splat(MODULUS[j])));
            $columns[i + 1] =
                _mm512_add_epi64($columns[i + 1], _mm512_srli_epi64::<52>($columns[i]));
        });
        let [_, _, _, _, _, _, _, _, _, _, mut high @ ..] = $columns;
        finish(&mut high)
    }};
}

#[inline(never)]
#[target_feature(enable = "avx512ifma")]
fn dot(a: &[Wide], b: &[Wide]) -> Wide {
    let mut columns: Columns = [splat(0); _];
    for (a, b) in a.iter().zip(b) {
        each_limb!(i, each_limb!(j, accumulate!(columns[i + j], load(&a.0[i]), load(&b.0[j]))));
    }
    reduce!(columns)
}

#[inline(never)]
#[target_feature(enable = "avx512ifma")]
fn square(a: &Wide) -> Wide {
    let mut columns: Columns = [splat(0); _];
    each_limb!(i, {
        each_limb!(j, {
            if i < j {
                accumulate!(columns[i + j], load(&a.0[i]), load(&a.0[j]));
            }
        });
    });
    each_limb!(i, {
        columns[2 * i] = _mm512_add_epi64(columns[2 * i], columns[2 * i]);
        columns[2 * i + 1] = _mm512_add_epi64(columns[2 * i + 1], columns[2 * i + 1]);
        accumulate!(columns[2 * i], load(&a.0[i]), load(&a.0[i]));
    });
    reduce!(columns)
}

/// Zero has two forms: 0 and p.
#[inline(never)]
#[target_feature(enable = "avx512f")]
fn is_zero(a: &Wide) -> Lanes {
    let (mut from_zero, mut from_p) = (splat(0), splat(0));
    each_limb!(i, {
        from_zero = _mm512_or_si512(from_zero, load(&a.0[i]));
        from_p = _mm512_or_si512(from_p, _mm512_xor_si512(load(&a.0[i]), splat(MODULUS[i])));
    });
    let least = opaque(_mm512_min_epu64(from_zero, from_p));
    Lanes(_mm512_testn_epi64_mask(least, least))
}

/// A mask register would let the compiler use masked loads and stores, which need not touch the cache for
/// the lanes that they skip. So the mask is a vector.
#[inline(never)]
#[target_feature(enable = "avx512f")]
fn assign(target: &mut Wide, lanes: Lanes, source: &Wide) {
    let on_top =
        _mm512_sllv_epi64(splat(lanes.0.into()), load(&[63u64, 62, 61, 60, 59, 58, 57, 56]));
    let mask = opaque(_mm512_srai_epi64::<63>(opaque(on_top)));
    each_limb!(i, {
        let chosen =
            _mm512_ternarylogic_epi64::<0xca>(mask, load(&source.0[i]), load(&target.0[i]));
        store(&mut target.0[i], chosen);
    });
}
