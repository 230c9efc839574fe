//! The field's arithmetic in plain Rust.

use super::integer::{self, Integer, MINUS_P_INVERSE, P};
use super::kernels::Kernels;
use super::scalar::{Montgomery, Scalar, assign_if};

pub(super) const KERNELS: Kernels = Kernels::over::<Scalar<Portable>>(1);

#[derive(Clone, Copy)]
pub(super) struct Portable;

/// Takes an integer below 2p.
#[inline(always)]
fn reduce_once(value: &Integer) -> Integer {
    let (mut reduced, was_below) = integer::subtract(value, &P);
    assign_if(was_below.into(), &mut reduced, value);
    reduced
}

/// The low and high halves of a·b + c + d, which cannot overflow.
#[inline(always)]
fn multiply_add(a: u64, b: u64, c: u64, d: u64) -> (u64, u64) {
    let wide = u128::from(a).wrapping_mul(b.into()).wrapping_add(c.into()).wrapping_add(d.into());
    (wide as u64, (wide >> 64) as u64)
}

impl Montgomery for Portable {
    #[inline(never)]
    fn add(a: &Integer, b: &Integer) -> Integer {
        reduce_once(&integer::add(a, b))
    }

    #[inline(never)]
    fn sub(a: &Integer, b: &Integer) -> Integer {
        let (mut difference, is_negative) = integer::subtract(a, b);
        let raised = integer::add(&difference, &P);
        assign_if(is_negative.into(), &mut difference, &raised);
        difference
    }

    /// Each row adds a limb of a times b, and the multiple of p that clears the lowest limb. The total
    /// stays below 2p, and so below 2⁵¹².
    #[inline(never)]
    fn mul(a: &Integer, b: &Integer) -> Integer {
        let mut total = [0; 8];
        for &limb in a {
            let (lowest, mut product_carry) = multiply_add(limb, b[0], total[0], 0);
            let multiple = lowest.wrapping_mul(MINUS_P_INVERSE);
            let (_, mut reduction_carry) = multiply_add(multiple, P[0], lowest, 0);
            let mut i = 1;
            while i < 8 {
                let sum;
                (sum, product_carry) = multiply_add(limb, b[i], total[i], product_carry);
                (total[i - 1], reduction_carry) =
                    multiply_add(multiple, P[i], sum, reduction_carry);
                i += 1;
            }
            total[7] = product_carry.wrapping_add(reduction_carry);
        }
        reduce_once(&total)
    }
}
