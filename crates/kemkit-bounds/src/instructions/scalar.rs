//! What the portable back end builds from casts.

use crate::lane::{Lane, WideLane};

pub type Sum = WideLane;

pub fn mulhi(a: Lane, b: i16) -> Lane {
    a.shifted_product(b, 0, 16)
}

pub fn widening_mul(a: Lane, b: Lane) -> Sum {
    WideLane::product(a, b)
}

pub fn halves(sum: Sum) -> [Lane; 2] {
    sum.halves()
}
