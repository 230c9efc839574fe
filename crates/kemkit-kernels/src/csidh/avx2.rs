//! The field's arithmetic on AVX2: four lanes of 18 limbs in radix 2²⁹.

use core::arch::asm;
use core::arch::x86_64::*;

use super::field::{Field, Lanes};
use super::integer::{self, MINUS_P_INVERSE, P, small};
use super::kernels::Kernels;
use super::wide::{Wide, arithmetic_from_module};
use crate::simd::avx2::{load, opaque, store};
use crate::simd::{from_memory, unrolled};

/// Four lanes take about as long as three curves do one by one.
pub(super) const KERNELS: Kernels = Kernels::over::<Element>(3);

#[derive(Clone, Copy)]
struct Avx2;
type Element = Wide<Avx2, 4, LIMBS>;
arithmetic_from_module!(Element, 29);

const LIMBS: usize = 18;
const LOW_BITS: i64 = (1 << 29) - 1;
static MODULUS: Element = Element::splat(&P);
static TWICE_MODULUS: Element = Element::splat(&integer::add(&P, &P));

macro_rules! each_limb {
    ($index:ident, $body:expr) => {{
        unrolled!(for $index in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17] {
            $body
        });
    }};
}

/// Takes uncarried limbs of a value from −2p up to 2p, and adds 2p where it is negative. AVX2 shifts signed
/// numbers only up to 32 bits, which these fit in.
macro_rules! raise {
    (|$i:ident| $limb:expr) => {{
        let (mut limbs, mut top) = ([_mm256_setzero_si256(); LIMBS], _mm256_setzero_si256());
        each_limb!($i, {
            limbs[$i] = $limb;
            top = _mm256_add_epi32(limbs[$i], _mm256_srai_epi32::<29>(top));
        });
        let (is_negative, twice) =
            (opaque(_mm256_srai_epi32::<31>(top)), from_memory(&TWICE_MODULUS));
        let (mut result, mut sum) = (Element::ZERO, _mm256_setzero_si256());
        each_limb!(i, {
            let raised =
                _mm256_add_epi32(limbs[i], _mm256_and_si256(is_negative, load(&twice.0[i])));
            sum = _mm256_add_epi32(raised, _mm256_srai_epi32::<29>(sum));
            store(&mut result.0[i], _mm256_and_si256(sum, _mm256_set1_epi64x(LOW_BITS)));
        });
        result
    }};
}

#[inline(never)]
#[target_feature(enable = "avx2")]
fn add(a: &Element, b: &Element) -> Element {
    let twice = from_memory(&TWICE_MODULUS);
    raise!(|i| _mm256_sub_epi32(_mm256_add_epi32(load(&a.0[i]), load(&b.0[i])), load(&twice.0[i])))
}

#[inline(never)]
#[target_feature(enable = "avx2")]
fn sub(a: &Element, b: &Element) -> Element {
    raise!(|i| _mm256_sub_epi32(load(&a.0[i]), load(&b.0[i])))
}

/// The columns of a product. Each has room for 63 products of limbs, and gets at most 18 from each product
/// of elements and from the reduction.
type Columns = [__m256i; 2 * LIMBS];

/// Six limbs of one factor stay in registers, beside a moving window of six of the other.
const STRIP: usize = 6;
type Strip = [__m256i; STRIP];

/// sum + a·b, on the low 32 bits of a and b. As assembly, the compiler cannot reorder a column's sum.
#[inline]
#[target_feature(enable = "avx2")]
fn multiply_add(mut sum: __m256i, a: __m256i, b: __m256i) -> __m256i {
    // SAFETY: it computes on registers alone, with instructions that the function has.
    unsafe {
        asm!(
            "vpmuludq {product}, {a}, {b}",
            "vpaddq {sum}, {sum}, {product}",
            sum = inout(ymm_reg) sum, a = in(ymm_reg) a, b = in(ymm_reg) b, product = out(ymm_reg) _,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sum
}

/// Adds a strip times the limbs `b` to the columns, from column `FIRST` on.
#[inline(never)]
#[target_feature(enable = "avx2")]
fn add_strip<const FIRST: usize, const N: usize>(
    columns: &mut [__m256i],
    strip: &Strip,
    b: &[[u64; 4]; N],
) {
    let columns = &mut columns[..N + STRIP - 1];
    unrolled!(for k in
        [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22]
    {
        if (FIRST..N + STRIP - 1).contains(&k) {
            let mut sum = columns[k];
            unrolled!(for i in [5, 4, 3, 2, 1, 0] {
                if let Some(limb) = b.get(k.wrapping_sub(i)) {
                    sum = multiply_add(sum, strip[i], load(limb));
                }
            });
            columns[k] = sum;
        }
    });
}

#[inline]
#[target_feature(enable = "avx2")]
fn strip(a: &Element, start: usize) -> Strip {
    let mut strip = [_mm256_setzero_si256(); STRIP];
    unrolled!(for i in [0, 1, 2, 3, 4, 5] {
        strip[i] = load(&a.0[start + i])
    });
    strip
}

/// 2⁻¹⁷⁴ modulo p, which is the weight of one strip relative to the next.
static FOLD: Element = {
    let (mut value, mut halvings) = (small(1), 0);
    while halvings < 29 * STRIP {
        let even = if value[0] & 1 == 1 { integer::add(&value, &P) } else { value };
        let mut i = 0;
        while i < even.len() {
            value[i] = even[i] >> 1 | if i + 1 < even.len() { even[i + 1] << 63 } else { 0 };
            i += 1;
        }
        halvings += 1;
    }
    assert!(value[7] < P[7] - (P[7] >> 5));
    Element::splat(&value)
};

/// Divides the columns by 2⁵²² modulo p.
///
/// Montgomery's method waits for two multiplications in each column, so it takes only the third strip. The
/// first two are multiplied by `FOLD` and added to the columns above. That adds at most `FOLD` to the result,
/// which is below 31p/32. Montgomery's method adds less than p, and five products less than p/64.
#[inline(never)]
#[target_feature(enable = "avx2")]
fn reduce(columns: &mut Columns) -> Element {
    let (zero, low_bits) = (_mm256_setzero_si256(), _mm256_set1_epi64x(LOW_BITS));
    let (mut strip, mut carry) = ([zero; STRIP], zero);
    unrolled!(for start in [0, 6] {
        unrolled!(for k in [0, 1, 2, 3, 4, 5] {
            let sum = _mm256_add_epi64(columns[start + k], carry);
            (strip[k], carry) = (_mm256_and_si256(sum, low_bits), _mm256_srli_epi64::<29>(sum));
        });
        add_strip::<0, LIMBS>(&mut columns[start + STRIP..], &strip, &FOLD.0);
    });

    let (modulus, inverse) = (&from_memory(&MODULUS).0, _mm256_set1_epi64x(MINUS_P_INVERSE as i64));
    let columns = &mut columns[2 * STRIP..];
    unrolled!(for k in [0, 1, 2, 3, 4, 5] {
        let mut sum = columns[k];
        unrolled!(for i in [0, 1, 2, 3, 4] {
            if let Some(j @ 1..) = k.checked_sub(i) {
                sum = multiply_add(sum, strip[i], load(&modulus[j]));
            }
        });
        sum = _mm256_add_epi64(sum, carry);
        strip[k] = _mm256_and_si256(_mm256_mul_epu32(sum, inverse), low_bits);
        carry = _mm256_srli_epi64::<29>(multiply_add(sum, strip[k], load(&modulus[0])));
    });
    add_strip::<STRIP, LIMBS>(columns, &strip, modulus);

    let mut result = Element::ZERO;
    for (limb, &column) in result.0.iter_mut().zip(&columns[STRIP..]) {
        let sum = _mm256_add_epi64(column, carry);
        store(limb, _mm256_and_si256(sum, low_bits));
        carry = _mm256_srli_epi64::<29>(sum);
    }
    result
}

#[inline(never)]
#[target_feature(enable = "avx2")]
fn dot(a: &[Element], b: &[Element]) -> Element {
    // A zero that the compiler could see would become a call of `memset`.
    let mut columns: Columns = [opaque(_mm256_setzero_si256()); _];
    for (count, (a, b)) in a.iter().zip(b).enumerate() {
        // A third product would leave no room for the reduction.
        if count > 0 && count & 1 == 0 {
            for k in (1..columns.len()).rev() {
                columns[k] = _mm256_add_epi64(columns[k], _mm256_srli_epi64::<29>(columns[k - 1]));
                columns[k - 1] = _mm256_and_si256(columns[k - 1], _mm256_set1_epi64x(LOW_BITS));
            }
        }
        unrolled!(for start in [0, 6, 12] {
            add_strip::<0, LIMBS>(&mut columns[start..], &strip(a, start), &b.0);
        });
    }
    reduce(&mut columns)
}

/// A product of two different strips occurs twice, and is computed once.
#[inline(never)]
#[target_feature(enable = "avx2")]
fn square(a: &Element) -> Element {
    let (mut columns, blocks) = ([opaque(_mm256_setzero_si256()); _], a.0.as_chunks::<STRIP>().0);
    unrolled!(for i in [0, 1, 2] {
        let mut strip = strip(a, STRIP * i);
        add_strip::<0, STRIP>(&mut columns[2 * STRIP * i..], &strip, &blocks[i]);
        unrolled!(for k in [0, 1, 2, 3, 4, 5] {
            strip[k] = _mm256_add_epi64(strip[k], strip[k])
        });
        unrolled!(for j in [1, 2] {
            if i < j {
                add_strip::<0, STRIP>(&mut columns[STRIP * (i + j)..], &strip, &blocks[j]);
            }
        });
    });
    reduce(&mut columns)
}

/// Zero has two forms: 0 and p.
#[inline(never)]
#[target_feature(enable = "avx2")]
fn is_zero(a: &Element) -> Lanes {
    let zero = _mm256_setzero_si256();
    let (mut from_zero, mut from_p) = (zero, zero);
    for (limb, modulus) in a.0.iter().zip(&MODULUS.0) {
        from_zero = _mm256_or_si256(from_zero, load(limb));
        from_p = _mm256_or_si256(from_p, _mm256_xor_si256(load(limb), load(modulus)));
    }
    let is_either = _mm256_cmpeq_epi64(opaque(_mm256_min_epu32(from_zero, from_p)), zero);
    Lanes(_mm256_movemask_pd(_mm256_castsi256_pd(is_either)) as u8)
}

#[inline(never)]
#[target_feature(enable = "avx2")]
fn assign(target: &mut Element, lanes: Lanes, source: &Element) {
    let bits = load(&[1u64, 2, 4, 8]);
    let own_bit = _mm256_and_si256(opaque(_mm256_set1_epi64x(lanes.0.into())), bits);
    let mask = opaque(_mm256_cmpeq_epi64(own_bit, bits));
    for (old, new) in target.0.iter_mut().zip(&source.0) {
        let change = _mm256_and_si256(mask, _mm256_xor_si256(load(old), load(new)));
        let chosen = _mm256_xor_si256(load(old), change);
        store(old, chosen);
    }
}
