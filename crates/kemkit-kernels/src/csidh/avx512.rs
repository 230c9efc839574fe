//! The field's arithmetic on AVX-512 IFMA: eight lanes of ten limbs in radix 2⁵².

use core::arch::x86_64::*;

use super::field::{Field, Lanes};
use super::integer::{self, MINUS_P_INVERSE, P};
use super::kernels::Kernels;
use super::wide::{Wide, arithmetic_from_module};
use crate::simd::avx512::{load, opaque, store};
use crate::simd::unrolled;

/// Eight lanes take about as many multiply instructions as three curves do one by one.
pub(super) const KERNELS: Kernels = Kernels::over::<Element>(3);

#[derive(Clone, Copy)]
struct Ifma;
type Element = Wide<Ifma, 8, LIMBS>;
arithmetic_from_module!(Element, 52);

const LIMBS: usize = 10;
const LOW_BITS: u64 = (1 << 52) - 1;
static MODULUS: Element = Element::splat(&P);
static TWICE_MODULUS: Element = Element::splat(&integer::add(&P, &P));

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
fn finish(limbs: &mut [__m512i; LIMBS]) -> Element {
    carry(limbs);
    let mut result = Element::ZERO;
    each_limb!(i, store(&mut result.0[i], limbs[i]));
    result
}

/// Takes uncarried limbs of a value from −2p up to 2p, and adds 2p where it is negative.
#[inline]
#[target_feature(enable = "avx512f")]
fn raise(limbs: &mut [__m512i; LIMBS]) -> Element {
    let mut top = limbs[0];
    unrolled!(for i in [1, 2, 3, 4, 5, 6, 7, 8, 9] {
        top = _mm512_add_epi64(limbs[i], _mm512_srai_epi64::<52>(top));
    });
    let is_negative = opaque(_mm512_srai_epi64::<63>(top));
    each_limb!(i, {
        limbs[i] =
            _mm512_add_epi64(limbs[i], _mm512_and_si512(is_negative, load(&TWICE_MODULUS.0[i])));
    });
    finish(limbs)
}

#[inline(never)]
#[target_feature(enable = "avx512f")]
fn add(a: &Element, b: &Element) -> Element {
    let mut limbs = [splat(0); LIMBS];
    each_limb!(i, {
        let sum = _mm512_add_epi64(load(&a.0[i]), load(&b.0[i]));
        limbs[i] = _mm512_sub_epi64(sum, load(&TWICE_MODULUS.0[i]));
    });
    raise(&mut limbs)
}

#[inline(never)]
#[target_feature(enable = "avx512f")]
fn sub(a: &Element, b: &Element) -> Element {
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
            each_limb!(j, accumulate!($columns[i + j], multiple, load(&MODULUS.0[j])));
            $columns[i + 1] =
                _mm512_add_epi64($columns[i + 1], _mm512_srli_epi64::<52>($columns[i]));
        });
        let [_, _, _, _, _, _, _, _, _, _, mut high @ ..] = $columns;
        finish(&mut high)
    }};
}

#[inline(never)]
#[target_feature(enable = "avx512ifma")]
fn dot(a: &[Element], b: &[Element]) -> Element {
    let mut columns: Columns = [splat(0); _];
    for (a, b) in a.iter().zip(b) {
        each_limb!(i, each_limb!(j, accumulate!(columns[i + j], load(&a.0[i]), load(&b.0[j]))));
    }
    reduce!(columns)
}

#[inline(never)]
#[target_feature(enable = "avx512ifma")]
fn square(a: &Element) -> Element {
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
fn is_zero(a: &Element) -> Lanes {
    let (mut from_zero, mut from_p) = (splat(0), splat(0));
    each_limb!(i, {
        from_zero = _mm512_or_si512(from_zero, load(&a.0[i]));
        from_p = _mm512_or_si512(from_p, _mm512_xor_si512(load(&a.0[i]), load(&MODULUS.0[i])));
    });
    let least = opaque(_mm512_min_epu64(from_zero, from_p));
    Lanes(_mm512_testn_epi64_mask(least, least))
}

/// A mask register would let the compiler use masked loads and stores, which need not touch the cache for
/// the lanes that they skip. So the mask is a vector.
#[inline(never)]
#[target_feature(enable = "avx512f")]
fn assign(target: &mut Element, lanes: Lanes, source: &Element) {
    let on_top =
        _mm512_sllv_epi64(splat(lanes.0.into()), load(&[63u64, 62, 61, 60, 59, 58, 57, 56]));
    let mask = opaque(_mm512_srai_epi64::<63>(opaque(on_top)));
    each_limb!(i, {
        let chosen =
            _mm512_ternarylogic_epi64::<0xca>(mask, load(&source.0[i]), load(&target.0[i]));
        store(&mut target.0[i], chosen);
    });
}
