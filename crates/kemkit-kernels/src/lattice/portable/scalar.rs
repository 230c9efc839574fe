//! The operations that pass between 16 and 32 bits.

/// A sum of products.
pub(super) type Sum = i32;

/// The high half of a product.
#[inline(always)]
pub(super) fn mulhi(a: i16, b: i16) -> i16 {
    halves(widening_mul(a, b))[1]
}

#[inline(always)]
pub(super) fn widening_mul(a: i16, b: i16) -> Sum {
    Sum::from(a) * Sum::from(b)
}

/// The low half and the high half.
#[inline(always)]
pub(super) fn halves(sum: Sum) -> [i16; 2] {
    [sum as i16, (sum >> 16) as i16]
}
